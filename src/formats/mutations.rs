//! Mutation tables (MAF), as GDC and cBioPortal describe them.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::ControlFlow,
};

use super::{
    cells::{is_missing, slug},
    gene_names::GeneNames,
    rows::Row,
    source::Source,
};
use crate::{
    Result, error, fail,
    study::{
        Effect, GeneList, LEAST_GENES_OF_AN_EXOME, Mutation,
        ids::{loose, patient_of},
    },
};

pub const DEFAULT_PATIENTS: usize = 3;
/// The classes that leave the protein as it is, in the words of the MAF format, the Sequence Ontology and ANNOVAR.
const SILENT: &str = "silent intron 3_utr 5_utr 3_flank 5_flank igr rna lincrna splice_region synonymous \
    synonymous_snv synonymous_variant intron_variant 3_prime_utr_variant 5_prime_utr_variant upstream_gene_variant \
    stop_retained_variant start_retained_variant splice_polypyrimidine_tract_variant \
    downstream_gene_variant intergenic_variant splice_region_variant non_coding_transcript_exon_variant \
    non_coding_transcript_variant nmd_transcript_variant splice_donor_region_variant intronic intergenic utr3 utr5 \
    upstream downstream ncrna_exonic ncrna_intronic";
/// What a class of each effect has in its name, in either vocabulary. The first that fits counts.
const EFFECT_WORDS: [(Effect, &str); 3] = [
    (Effect::InFrame, "in_frame inframe nonframeshift"),
    (Effect::Truncating, "nonsense frame_shift frameshift splic stop start_lost start_site startloss truncat"),
    (Effect::Missense, "missense nonsynonymous non_synonymous"),
];
/// How cBioPortal lists the sequenced samples: above the header, or in `cases_sequenced.txt`.
const SEQUENCED: [&str; 2] = ["#sequenced_samples:", "case_list_ids:"];

/// The headings of each column, the most telling first. Those of the MAF format lead.
const GENE: [&str; 5] = ["hugo_symbol", "gene", "gene_symbol", "symbol", "gene_refgene"];
const SAMPLE: [&str; 6] = ["tumor_sample_barcode", "sample", "sample_id", "sampleid", "patient", "patient_id"];
const CLASS: [&str; 6] =
    ["variant_classification", "effect", "consequence", "mutation_type", "variant_class", "exonicfunc_refgene"];
const PROTEIN_CHANGE: [&str; 6] =
    ["hgvsp_short", "protein_change", "amino_acid_change", "aachange", "hgvsp", "aachange_refgene"];
/// A table of patients may name each one's mutation too.
const OF_PATIENTS: [&str; 8] = ["age", "sex", "gender", "stage", "os", "survival", "months", "days"];

/// The header of a table of mutations, as a slug.
fn maf_header(head: &str) -> Option<String> {
    let is_header = |line: &&str| {
        let words = slug(line);
        let is_of_patients = || words.split('_').any(|word| OF_PATIENTS.contains(&word));
        let cells: Vec<&str> = line.split(['\t', ',', ';']).collect();
        words.contains(GENE[0]) && words.contains(SAMPLE[0])
            || ["sample", "gene", "effect", "amino_acid_change"].iter().all(|xena| words.contains(xena))
            || Columns::of(&cells).is_some() && !is_of_patients()
    };
    head.lines().find(is_header).map(slug)
}

/// cBioPortal's table of fusions has the MAF's first columns, but no class of variant.
pub fn is_fusion_table(head: &str) -> bool {
    maf_header(head).is_some_and(|header| header.contains("fusion") && !header.contains("variant_classification"))
}

pub fn is_maf(head: &str) -> bool {
    let head = head.to_lowercase();
    let is_case_list =
        head.lines().take(8).any(|line| line.starts_with("stable_id:") && line.trim().ends_with("_sequenced"));
    // The list of samples can be longer than the head.
    (maf_header(&head).is_some() || head.contains(SEQUENCED[0]) || is_case_list) && !is_fusion_table(&head)
}

/// Distinct names, each known by its place.
#[derive(Default)]
pub struct Names {
    pub names: Vec<String>,
    places: HashMap<String, u32>,
}

impl Names {
    fn place(&mut self, name: &str) -> u32 {
        self.places.get(name).copied().unwrap_or_else(|| {
            self.places.insert(name.into(), self.names.len() as u32);
            self.names.push(name.into());
            self.names.len() as u32 - 1
        })
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.places.get(name).copied()
    }
}

/// One row. Its sample, gene and class are places among those of its table.
pub struct Call {
    pub sample: u32,
    pub gene: u32,
    pub class: u32,
    pub codon: Option<u32>,
    base: Option<u32>,
}

/// Every mutation that was not withdrawn, silent ones too.
#[derive(Default)]
pub struct Mutations {
    /// Every sample that was sequenced, as the file names it.
    pub samples: Names,
    /// Today's symbols.
    pub genes: Names,
    pub classes: Names,
    pub mutations: Vec<Call>,
    /// The rows that the table itself marks as no mutation, or as not confirmed.
    pub withdrawn: usize,
    /// Whether it gives a status for each gene and sample, and so lists every gene that was tested.
    pub is_by_gene: bool,
    /// The places of the gene and the sample where such a table has no value.
    pub untested: BTreeSet<(u32, u32)>,
}

/// The first number in a protein change, such as `p.R175H` or `TP53:NM_000546:exon5:c.G524A:p.R175H`.
fn codon_of(change: &str) -> Option<u32> {
    let change = change.split_once("p.").map_or(change, |(_, protein)| protein);
    let number = change.split(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty());
    number.filter(|_| !change.contains("c."))?.parse().ok()
}

/// For a table without classes. Empty unless the protein change says.
fn class_of_change(change: &str) -> &'static str {
    let (before, after) = change.rsplit_once(|letter: char| letter.is_ascii_digit()).unwrap_or_default();
    let original = before.trim_start_matches("p.").trim_end_matches(|letter: char| letter.is_ascii_digit());
    let has_any = |marks: &[&str]| marks.iter().any(|mark| change.contains(mark));
    if codon_of(change).is_none() {
        ""
    } else if after == "=" || after == original {
        "Silent"
    } else if has_any(&["*", "fs", "Ter", "splice"]) {
        "Truncating"
    } else if has_any(&["del", "ins", "dup"]) {
        "In_Frame"
    } else {
        "Missense"
    }
}

/// Nothing for a class that leaves the protein as it is. Of several, as VEP joins them, the first other one counts.
fn effect_of(classes: &str) -> Option<Effect> {
    let is_silent = |class: &String| SILENT.split_whitespace().any(|silent| silent == class);
    let class = classes.split(['&', ',', ';', '+']).map(slug).find(|class| !is_silent(class))?;
    let found = EFFECT_WORDS.iter().find(|(_, words)| words.split(' ').any(|word| class.contains(word)));
    Some(found.map_or(Effect::Other, |(effect, _)| *effect))
}

struct Columns {
    gene: usize,
    sample: usize,
    entrez: Option<usize>,
    class: Option<usize>,
    protein_change: Option<usize>,
    start: Option<usize>,
    status: Option<usize>,
    validation: Option<usize>,
}

impl Columns {
    fn of(header: &[&str]) -> Option<Self> {
        // Numbers are not headings, and a matrix has rows of thousands.
        let name = |cell: &&str| if cell.contains(char::is_alphabetic) { slug(cell) } else { String::new() };
        let names: Vec<String> = header.iter().map(name).collect();
        let column = |wanted: &str| names.iter().position(|name| name == wanted);
        let (class, protein_change) = (CLASS.into_iter().find_map(column), PROTEIN_CHANGE.into_iter().find_map(column));
        // Many tables have genes and samples, so plainer headings count only beside a column about the mutation.
        let accepted = if class.or(protein_change).is_some() { usize::MAX } else { 1 };
        Some(Self {
            gene: GENE.into_iter().take(accepted).find_map(column)?,
            sample: SAMPLE.into_iter().take(accepted).find_map(column)?,
            entrez: column("entrez_gene_id"),
            class,
            protein_change,
            start: column("start_position").or(column("start")),
            status: column("mutation_status"),
            validation: column("validation_status"),
        })
    }
}

/// The samples that a row lists as sequenced, if it is such a list.
fn sequenced_in<'a>(row: &'a Row) -> Option<impl Iterator<Item = &'a str>> {
    let first = row.cells[0];
    let starts = |mark: &&str| first.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark));
    let cells = [&first[SEQUENCED.into_iter().find(starts)?.len()..]].into_iter().chain(row.cells[1..].iter().copied());
    Some(cells.flat_map(str::split_whitespace))
}

impl Mutations {
    pub fn read(source: &Source, names: &GeneNames) -> Result<Self> {
        let (mut table, mut columns) = (Self::default(), None);
        // The gene of each pair of symbol and Entrez id, which a table repeats many times.
        let (mut genes, mut pair) = (HashMap::<String, u32>::new(), String::new());
        source.scan(|row| {
            if let Some(samples) = sequenced_in(row) {
                samples.for_each(|sample| _ = table.samples.place(sample));
                return Ok(ControlFlow::Continue(()));
            }
            // Tables that were joined end to end each have a header, and their columns may differ.
            let is_header = |cell: &&str| GENE.iter().any(|heading| cell.eq_ignore_ascii_case(heading));
            if (columns.is_none() || row.cells.iter().any(is_header))
                && let Some(found) = Columns::of(row.cells)
            {
                columns = Some(found);
                return Ok(ControlFlow::Continue(()));
            }
            let Some(columns) = columns.as_ref().filter(|_| !row.is_comment()) else {
                return Ok(ControlFlow::Continue(()));
            };
            if row.cells.len() <= columns.gene.max(columns.sample).max(columns.class.unwrap_or(0)) {
                let problem = "the row ends early. Mend it, or get the whole file.";
                return Err(source.fault(row.line, row.cells.len() + 1, problem));
            }
            let cell = |column: Option<usize>| column.and_then(|at| row.cells.get(at)).copied().unwrap_or_default();
            let is_any = |column, words: &[&str]| words.iter().any(|word| cell(column).eq_ignore_ascii_case(word));
            let (symbol, sample) = (row.cells[columns.gene], row.cells[columns.sample]);
            // A fusion says nothing of who was sequenced.
            if is_missing(sample) || is_any(columns.class, &["fusion"]) {
                return Ok(ControlFlow::Continue(()));
            }
            let sample = table.samples.place(sample);
            if is_any(columns.status, &["none", "loh", "wildtype", "germline"])
                || is_any(columns.validation, &["invalid", "redacted"])
            {
                table.withdrawn += 1;
                return Ok(ControlFlow::Continue(()));
            }
            pair.clear();
            pair.extend([symbol, "|", cell(columns.entrez)]);
            if !genes.contains_key(&pair) {
                // The Entrez id outranks the symbol, which may have moved to another gene.
                let gene = match names.find(cell(columns.entrez).trim_end_matches(".0")) {
                    Some((gene, _)) => gene.into(),
                    None if is_missing(symbol) => return Ok(ControlFlow::Continue(())),
                    None => names.resolve(symbol.trim_end_matches('.')),
                };
                genes.insert(pair.clone(), table.genes.place(&gene));
            }
            let class = Some(cell(columns.class)).filter(|class| !is_missing(class));
            let class = table.classes.place(class.unwrap_or_else(|| class_of_change(cell(columns.protein_change))));
            let (codon, base) =
                (codon_of(cell(columns.protein_change)), cell(columns.start).trim_end_matches(".0").parse().ok());
            table.mutations.push(Call { sample, gene: genes[&pair], class, codon, base });
            Ok(ControlFlow::Continue(()))
        })?;
        if table.samples.names.is_empty() {
            fail!(
                "{} lists no mutations. Give the columns Hugo_Symbol and Tumor_Sample_Barcode, or a table of genes by samples with 1 for mutated and 0 for wild type.",
                source.name
            );
        }
        table.mutations.shrink_to_fit();
        Ok(table)
    }

    /// Whether only the genes that it lists were sequenced. The exomes of a few tumours list few genes too, but hit
    /// nearly each of them once.
    pub fn is_panel(&self) -> bool {
        let genes = self.genes.names.len();
        self.is_by_gene
            || genes < LEAST_GENES_OF_AN_EXOME && self.samples.names.len() >= 10 && self.mutations.len() >= 2 * genes
    }

    /// Adds one cell of a table by gene.
    pub fn add_status(&mut self, sample: &str, gene: &str, is_mutated: Option<bool>) {
        let (sample, gene) = (self.samples.place(sample), self.genes.place(gene));
        self.is_by_gene = true;
        match is_mutated {
            Some(true) => {
                self.mutations.push(Call { sample, gene, class: self.classes.place(""), codon: None, base: None })
            }
            Some(false) => {}
            None => _ = self.untested.insert((gene, sample)),
        }
    }

    /// The mutations that change a protein, with this table's places for their genes and samples.
    pub fn coding(&self) -> impl Iterator<Item = Mutation> {
        let effects: Vec<Option<Effect>> = self.classes.names.iter().map(|class| effect_of(class)).collect();
        self.mutations.iter().filter_map(move |&Call { sample, gene, class, codon, base }| {
            Some(Mutation { gene, sample, effect: effects[class as usize]?, codon, base })
        })
    }
}

/// In how many patients each gene has a mutation that changes its protein.
pub struct Recurrence {
    patients_by_gene: BTreeMap<String, usize>,
}

pub fn patient_key(id: &str) -> String {
    loose(&patient_of(id).unwrap_or(id.into()))
}

impl Recurrence {
    /// `patient` gives the patient of a sample that a table names.
    pub fn of(tables: &[&Mutations], patient: impl Fn(&str) -> String) -> Self {
        let (mut patients, mut by_gene) = (Names::default(), BTreeMap::<&String, Vec<u32>>::new());
        for table in tables {
            let owners: Vec<u32> = table.samples.names.iter().map(|sample| patients.place(&patient(sample))).collect();
            let mut mutated = vec![Vec::new(); table.genes.names.len()];
            table.coding().for_each(|mutation| mutated[mutation.gene as usize].push(owners[mutation.sample as usize]));
            for (gene, patients) in table.genes.names.iter().zip(mutated).filter(|(_, patients)| !patients.is_empty()) {
                by_gene.entry(gene).or_default().extend(patients);
            }
        }
        let counts = by_gene.into_iter().map(|(gene, patients)| (gene.clone(), BTreeSet::from_iter(patients).len()));
        Self { patients_by_gene: counts.collect() }
    }

    pub fn in_at_least(&self, patients: usize) -> Result<GeneList> {
        let list = GeneList::new(
            self.patients_by_gene.iter().filter(|(_, count)| **count >= patients).map(|(gene, _)| gene.clone()),
        );
        if list.genes.is_empty() {
            let problem = error!(
                "No gene is mutated in {patients} patients or more. Give the table with the study, and lower that number."
            );
            return Err(problem.remedy("mutated-in", ""));
        }
        Ok(list)
    }

    pub fn commonest(&self, count: usize) -> Vec<String> {
        let mut genes: Vec<_> = self.patients_by_gene.iter().collect();
        genes.sort_by_key(|(_, patients)| std::cmp::Reverse(**patients));
        genes.into_iter().take(count).map(|(gene, _)| gene.clone()).collect()
    }
}
