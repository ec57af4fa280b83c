//! From any usual gene id to today's symbol.

use std::{cell::OnceCell, collections::HashMap, ops::Range, rc::Rc};

const MONTHS: [&str; 12] = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];

/// How an id led to its symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Symbol,
    Alias,
    Entrez,
    Ensembl,
    /// A spreadsheet had turned the symbol into a date.
    Date,
}

/// Where in the table the symbol of each upper-case id is; nowhere if genes share the id.
type Owners = HashMap<String, Option<Range<usize>>>;

/// The map of gene ids, and what one study's matrix made of its own. Cheap to clone.
#[derive(Clone, Default)]
pub struct GeneNames {
    /// Lines of symbol, Entrez id, Ensembl ids and aliases.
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
        let known = known.or_else(|| Some(self.find(id)?.0));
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
        let parts = key.split(['|', '(', ')']).map(str::trim).filter(|part| !part.is_empty());
        let mut found: Vec<_> = parts.filter_map(|part| self.find_plain(part)).collect();
        found.sort_by_key(|(_, route)| !matches!(route, Route::Entrez | Route::Ensembl));
        let is_stable = |found: &(&str, Route)| matches!(found.1, Route::Entrez | Route::Ensembl);
        let is_id_pair = key.split(['|', '(']).skip(1).all(|part| is_number(part.trim_end_matches(')')));
        found.first().copied().filter(|found| is_stable(found) || is_id_pair)
    }

    fn find_plain(&self, key: &str) -> Option<(&str, Route)> {
        if let Some(symbol) = self.symbols.get(key) {
            return Some((symbol, Route::Symbol));
        }
        let (stem, route, kind) = match key {
            _ if is_number(key) => (key, Route::Entrez, 0),
            _ if key.starts_with("ENSG0") => (key.split(['.', '_']).next()?, Route::Ensembl, 1),
            _ => (key, Route::Alias, 2),
        };
        // SEPT2 is also an alias of SEPTIN6, but until 2020 it was the official symbol of SEPTIN2.
        if let Some(symbol) = key.strip_prefix("SEPT").and_then(|number| self.symbols.get(&format!("SEPTIN{number}"))) {
            return Some((symbol, route));
        } else if let Some(symbol) = self.owners(kind).get(stem) {
            return Some((&self.table[symbol.clone()?], route));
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
                for id in cells.nth(kind).unwrap_or_default().split('|').filter(|id| !id.is_empty() && symbol.start > 0)
                {
                    let owner = owners.entry(id.to_ascii_uppercase()).or_insert(Some(symbol.clone()));
                    owner.take_if(|owner| *owner != symbol);
                }
            }
            owners
        })
    }
}

/// An unknown id without the version of an Ensembl id, or the number in `SYMBOL|7157`.
pub fn plain(id: &str) -> &str {
    let stem = id.split_once(if is_ensembl(id) { '.' } else { '|' });
    stem.filter(|(stem, rest)| stem.len() > 1 && is_number(rest)).map_or(id, |parts| parts.0)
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
    let month = |part: &str| (1..).zip(MONTHS).find(|month| month.1 == part).map(|month| month.0);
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
