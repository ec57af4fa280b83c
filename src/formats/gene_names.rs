//! From any usual gene id to today's symbol.

use std::{cell::OnceCell, cmp::Ordering, collections::HashMap, ops::Range, rc::Rc};

use super::dates::MONTHS;

/// What clinicians call a gene, in upper case without hyphens, where the gene map does not know or cannot tell.
const EVERYDAY: [(&str, &str); 33] = [
    ("AR", "AR"),
    ("BCL2", "BCL2"),
    ("BETACATENIN", "CTNNB1"),
    ("CD20", "MS4A1"),
    ("CD3", "CD3E"),
    ("CD8", "CD8A"),
    ("CK20", "KRT20"),
    ("CK5", "KRT5"),
    ("CK7", "KRT7"),
    ("CMET", "MET"),
    ("CMYC", "MYC"),
    ("COX2", "PTGS2"),
    ("CTLA4", "CTLA4"),
    ("CYCLIND1", "CCND1"),
    ("ECADHERIN", "CDH1"),
    ("ER", "ESR1"),
    ("ERALPHA", "ESR1"),
    ("HER2", "ERBB2"),
    ("HER2NEU", "ERBB2"),
    ("HER3", "ERBB3"),
    ("KI67", "MKI67"),
    ("NCADHERIN", "CDH2"),
    ("P16", "CDKN2A"),
    ("P21", "CDKN1A"),
    ("P53", "TP53"),
    ("P63", "TP63"),
    ("PD1", "PDCD1"),
    ("PDL1", "CD274"),
    ("PDL2", "PDCD1LG2"),
    ("PR", "PGR"),
    ("SURVIVIN", "BIRC5"),
    ("VEGF", "VEGFA"),
    ("VIMENTIN", "VIM"),
];

/// The ids that NCBI's map gives to a coding gene, though at Ensembl they are an overlapping transcript's.
const MISLAID: [(&str, &str); 4] = [
    ("ASPRV1", "ENSG00000179818"),
    ("CRHR1", "ENSG00000263715"),
    ("SEC16B", "ENSG00000254154"),
    ("ZNF177", "ENSG00000270011"),
];

/// How an id led to its symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Symbol,
    Alias,
    Entrez,
    Ensembl,
    /// An Ensembl id that the map also gives to a neighbouring gene.
    SharedEnsembl,
    /// A spreadsheet had turned the symbol into a date.
    Date,
}

/// The gene with the best claim to an id.
struct Owner {
    /// Where its symbol is in the table; nowhere if several genes have an equal claim.
    symbol: Option<Range<usize>>,
    /// The lower the better.
    claim: (u8, u8),
    is_shared: bool,
}

/// By upper-case id.
type Owners = HashMap<String, Owner>;

const ENTREZ: usize = 0;
const ENSEMBL: usize = 1;
const ALIASES: usize = 2;

/// The map of gene ids, and what one study's matrix made of its own. Cheap to clone.
#[derive(Clone, Default)]
pub struct GeneNames {
    /// Lines of symbol, Entrez id, Ensembl ids, aliases, type and name.
    table: Rc<str>,
    /// By upper-case symbol.
    symbols: Rc<HashMap<String, String>>,
    /// For Entrez ids, Ensembl ids and aliases. Each is built when it is first needed.
    others: Rc<[OnceCell<Owners>; 3]>,
    /// What the matrix made of its ids, where that is not what the map alone gives.
    adopted: Rc<HashMap<String, String>>,
}

impl GeneNames {
    pub fn new(table: &str) -> Self {
        let symbols = table.lines().skip(1).filter_map(|line| line.split('\t').next());
        let symbols = symbols.map(|symbol| (symbol.to_ascii_uppercase(), symbol.into())).collect();
        Self { table: table.into(), symbols: Rc::new(symbols), ..Self::default() }
    }

    /// The current symbol. An unknown id is spelled as in the open matrix, or else only trimmed.
    pub fn resolve(&self, id: &str) -> String {
        let (id, adopted) = (id.trim(), &self.adopted);
        let key = id.to_ascii_uppercase();
        let known = self.symbols.get(&key).or_else(|| adopted.get(&key)).map(String::as_str);
        let known = known
            .or_else(|| self.find(id).map(|(symbol, _)| symbol))
            .or_else(|| everyday(id).filter(|gene| self.is_symbol(gene)));
        known.or_else(|| Some(adopted.get(plain(&key))?)).unwrap_or(plain(id)).into()
    }

    /// Makes lists, sets and networks follow a matrix's reading of these (id, gene) pairs.
    pub fn adopt(&mut self, pairs: impl IntoIterator<Item = (String, String)>) {
        self.adopted = Rc::new(pairs.into_iter().map(|(id, gene)| (id.to_ascii_uppercase(), gene)).collect());
    }

    pub fn is_symbol(&self, id: &str) -> bool {
        self.symbols.contains_key(&id.to_ascii_uppercase())
    }

    /// Aliases and numbers do not count, since sample ids look like those.
    pub fn is_surely_gene(&self, id: &str) -> bool {
        id.len() > 2 && (is_ensembl(id) || self.is_symbol(plain(id)) || id.starts_with("?|"))
    }

    pub fn find(&self, id: &str) -> Option<(&str, Route)> {
        let key = id.trim().to_ascii_uppercase();
        if !key.contains(['|', '(']) {
            return self.find_plain(&key);
        }
        // In `SYMBOL|7157` and `SYMBOL (7157)` the stable id outranks the symbol, which may have moved to another gene.
        let parts: Vec<&str> = key.split(['|', '(', ')']).map(str::trim).filter(|part| !part.is_empty()).collect();
        // Among more fields, as in GENCODE's names of transcripts, a number is a length or a position.
        let has_entrez = parts.len() <= 3
            && parts.iter().filter(|part| is_number(part)).count() == 1
            && !parts.iter().any(|part| is_transcript(part));
        let usable = parts.iter().filter(|part| has_entrez || !is_number(part));
        let found: Vec<(&str, Route)> = usable.filter_map(|part| self.find_plain(part)).collect();
        let stable = found.iter().find(|(_, route)| matches!(route, Route::Entrez | Route::Ensembl));
        let shared = found.iter().find(|(_, route)| *route == Route::SharedEnsembl);
        let is_id_pair = parts.iter().skip(1).all(|part| is_number(part));
        let symbol = found.iter().find(|(_, route)| *route == Route::Symbol && shared.is_some());
        stable.or(symbol).or(shared).or(found.first().filter(|_| is_id_pair)).copied()
    }

    /// The one gene that a compound id names in any of its fields, as `NM_000546:TP53` or `TP53-201` does.
    pub fn find_inside(&self, id: &str) -> Option<&str> {
        let key = id.trim().to_ascii_uppercase().replace("..", "|");
        let gene = |field: &str| {
            // Ensembl numbers a gene's transcripts from 201, and some tools write `gene-TP53`.
            let unnumbered = field.rsplit_once('-').filter(|(_, number)| number.len() == 3 && is_number(number));
            let forms = [Some(field), unnumbered.map(|(gene, _)| gene), field.strip_prefix("GENE-")];
            let sure = forms.into_iter().flatten().filter(|form| self.is_surely_gene(form));
            sure.filter_map(|form| self.find_plain(form)).next().map(|(symbol, _)| symbol)
        };
        let mut genes = key.split(['|', '_', ':', ';', ',', '/', ' ', '(', ')', '=', '~']).filter_map(gene);
        let first = genes.next()?;
        genes.all(|other| other == first).then_some(first)
    }

    fn find_plain(&self, key: &str) -> Option<(&str, Route)> {
        if let Some(symbol) = self.symbols.get(key) {
            return Some((symbol, Route::Symbol));
        }
        let (stem, route, kind) = match key {
            _ if is_number(key) => (key, Route::Entrez, ENTREZ),
            _ if key.starts_with("ENSG0") => (key.split(['.', '_']).next()?, Route::Ensembl, ENSEMBL),
            _ => (key, Route::Alias, ALIASES),
        };
        // SEPT2 is also an alias of SEPTIN6, but until 2020 it was the official symbol of SEPTIN2.
        if let Some(symbol) = key.strip_prefix("SEPT").and_then(|number| self.symbols.get(&format!("SEPTIN{number}"))) {
            return Some((symbol, route));
        } else if let Some(owner) = self.owners(kind).get(stem) {
            return Some((
                &self.table[owner.symbol.clone()?],
                if owner.is_shared { Route::SharedEnsembl } else { route },
            ));
        }
        match genes_of_date(key).as_slice() {
            [gene] => Some((self.symbols.get(gene)?, Route::Date)),
            // R writes HLA-A as HLA.A when genes are columns.
            _ => Some((self.symbols.get(&key.replace('.', "-"))?, Route::Symbol)),
        }
    }

    fn owners(&self, kind: usize) -> &Owners {
        self.others[kind].get_or_init(|| {
            let (mut owners, mut start) = (Owners::with_capacity(2 * self.symbols.len()), 0);
            for line in self.table.split_inclusive('\n') {
                let mut cells = line.trim_end().split('\t');
                let symbol = start..start + cells.next().unwrap_or_default().len();
                start += line.len();
                let ids = cells.nth(kind).unwrap_or_default().split('|');
                let ids = ids.filter(|&id| !MISLAID.contains(&(&self.table[symbol.clone()], id)));
                for (id, place) in ids.zip(0..=u8::MAX).filter(|(id, _)| !id.is_empty() && symbol.start > 0) {
                    // A gene's own Ensembl id comes first in its list, before those that it shares with neighbours.
                    let claim = if kind == ENSEMBL { (standing(line), place) } else { (0, 0) };
                    let new = || Owner { symbol: Some(symbol.clone()), claim, is_shared: false };
                    let owner = owners.entry(id.to_ascii_uppercase()).or_insert_with(new);
                    if owner.symbol.as_ref() != Some(&symbol) {
                        match claim.cmp(&owner.claim) {
                            Ordering::Less => *owner = new(),
                            Ordering::Equal => owner.symbol = None,
                            Ordering::Greater => {}
                        }
                        owner.is_shared = true;
                    }
                }
            }
            owners
        })
    }
}

/// A named coding gene comes first; then any other; last what merely overlaps a gene, or has no name yet.
fn standing(line: &str) -> u8 {
    let name = line.rsplit('\t').next().unwrap_or_default();
    if line.starts_with("LOC") || name.contains("readthrough") || name.contains("antisense") {
        2
    } else {
        u8::from(!line.contains("\tprotein-coding\t"))
    }
}

/// The gene that clinicians mean by `ER`, `Ki-67` or `PD-L1`.
pub fn everyday(name: &str) -> Option<&'static str> {
    if name.len() > 14 {
        return None;
    }
    let key = name.replace(['-', ' ', '.', '_', '/'], "").to_ascii_uppercase();
    EVERYDAY.iter().find(|(everyday, _)| *everyday == key).map(|(_, symbol)| *symbol)
}

/// Whether an id is a transcript's, at Ensembl or RefSeq.
pub fn is_transcript(id: &str) -> bool {
    let stem = id.split(|letter: char| letter.is_ascii_digit()).next().unwrap_or_default();
    stem.len() < id.len()
        && (["NM_", "NR_", "XM_", "XR_"].contains(&stem) || stem.starts_with("ENS") && stem.ends_with('T'))
}

/// An unknown id without the version of an Ensembl id, or the number in `SYMBOL|7157`.
pub fn plain(id: &str) -> &str {
    let stem = id.split_once(if is_ensembl(id) { '.' } else { '|' });
    stem.filter(|(stem, rest)| stem.len() > 1 && is_number(rest)).map_or(id, |(stem, _)| stem)
}

/// Of any species.
pub fn is_ensembl(id: &str) -> bool {
    id.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("ENS")) && id.contains("000")
}

pub fn is_number(id: &str) -> bool {
    !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit())
}

/// The genes whose former symbols a spreadsheet shows as this date: `2-Sep`, `Sep-02`, `2021-09-02` or day 44441.
pub fn genes_of_date(id: &str) -> Vec<String> {
    let id = id.to_ascii_uppercase();
    let parts: Vec<&str> =
        id.trim_end_matches("00:00:00").split(['-', '/', '.', ' ']).filter(|part| !part.is_empty()).collect();
    let number = |part: &str| part.parse::<u32>().ok();
    let month = |part: &str| (1..).zip(MONTHS).find(|&(_, name)| name == part).map(|(number, _)| number);
    let readings = match parts[..] {
        [serial] => vec![number(serial).and_then(month_and_day)],
        [a, b] => vec![month(b).zip(number(a)), month(a).zip(number(b))],
        [year, a, b] if year.len() == 4 => vec![number(a).zip(number(b))],
        [a, b, year] if is_number(year) => {
            vec![month(b).or(number(b)).zip(number(a)), month(a).or(number(a)).zip(number(b))]
        }
        _ => Vec::new(),
    };
    let genes = |(month, day): (u32, u32)| match (month, day) {
        (3, 1..=2) => vec![format!("MARCHF{day}"), format!("MTARC{day}")],
        (3, 3..=11) => vec![format!("MARCHF{day}")],
        (9, 1..=14) => vec![format!("SEPTIN{day}")],
        (9, 15) => vec!["SELENOF".into()],
        (12, 1) => vec!["DELEC1".into()],
        _ => Vec::new(),
    };
    let mut genes: Vec<String> = readings.into_iter().flatten().flat_map(genes).collect();
    genes.dedup();
    genes
}

/// Of a spreadsheet's day number, from March 2000 to 2036.
fn month_and_day(serial: u32) -> Option<(u32, u32)> {
    const FIRST_OF_MARCH_2000: u32 = 36_586;
    let in_leap_cycle = serial.checked_sub(FIRST_OF_MARCH_2000).filter(|&days| days < 13_400)? % 1461;
    let since_march = in_leap_cycle - 365 * (in_leap_cycle / 365).min(3);
    let months = (5 * since_march + 2) / 153;
    Some((months + 3, since_march - (153 * months + 2) / 5 + 1))
}
