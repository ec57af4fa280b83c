//! Where a matrix keeps its ids and values, in each format.

use super::{
    flags::MEASURE,
    mixed,
    naming::share_of_genes,
    peek::{Line, Peek, heads_genes, is_clinical_name, is_corner},
};
use crate::{
    Result, fail,
    formats::{
        cells::{Notation, is_missing, is_named, number, slug},
        gene_names::{GeneNames, is_number},
        source::Source,
    },
    study::fold,
};

pub const SYMBOL_COLUMNS: [&str; 10] = [
    "gene_symbol",
    "symbol",
    "hugo_symbol",
    "hgnc_symbol",
    "pr_gene_symbol",
    "gene_name",
    "external_gene_name",
    "genesymbol",
    "genesymbols",
    "gene",
];
pub const ENTREZ_COLUMNS: [&str; 7] =
    ["entrez_gene_id", "entrez_id", "entrez", "entrezid", "entrez_gene", "pr_gene_id", "entrezgene_id"];
const ANNOTATION_COLUMNS: &str = "description chr chrom chromosome start end strand length gene_length effective_length \
    eff_length effectivelength gene_type gene_biotype biotype gene_id geneid transcript_id_s gb_acc gene_title name id";
/// The columns of a file that holds one sample, the default first: GDC STAR, RSEM, Salmon and kallisto.
const MEASURES: [&str; 11] = [
    "unstranded",
    "stranded_first",
    "stranded_second",
    "tpm_unstranded",
    "fpkm_unstranded",
    "fpkm_uq_unstranded",
    "tpm",
    "fpkm",
    "expected_count",
    "numreads",
    "est_counts",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Id,
    Value,
    /// About the gene.
    Annotation,
    /// About the sample, if samples are rows.
    Clinical,
    Empty,
}

#[derive(Clone, Default)]
pub struct Layout {
    pub format: &'static str,
    /// Whether the format itself says that rows are genes.
    pub is_oriented: bool,
    /// Whether genes were found among clinical columns, so that rows are samples.
    pub is_mixed: bool,
    /// The line after which the values begin.
    pub last_header_line: u64,
    pub header: Line,
    pub id: usize,
    pub symbol: Option<usize>,
    pub entrez: Option<usize>,
    /// Each column of values with its name.
    pub values: Vec<(usize, String)>,
    pub clinical: Vec<usize>,
    /// The names of the columns that hold no values.
    pub skipped: Vec<String>,
    /// What the file offers for each sample, and the one that is read.
    pub measures: Vec<String>,
    pub measure: String,
    /// Whether the sample takes the file's name.
    pub is_one_sample: bool,
    pub stated_rows: Option<usize>,
}

/// One sample without a header.
pub fn is_count_file(peek: &Peek, names: &GeneNames) -> bool {
    let (first, id) = (&peek.header, peek.header.cell(0));
    let is_gene = || id.starts_with("ENS") || !is_number(id) && names.find(id).is_some();
    number(first.cell(1)).is_some() && (id == "N_unmapped" || first.extent == 2 && is_gene() && !is_corner(id))
}

/// What each column holds, by its name and its first cells.
pub fn columns_of(peek: &Peek) -> Vec<Column> {
    let body = peek.body();
    let classify = |(at, name): (usize, &String)| {
        let cells = || body.iter().map(|line| line.cell(at)).filter(|cell| !is_missing(cell) && *cell != "None");
        let is_text = cells().next().is_some()
            && 2 * cells().filter(|cell| Notation::default().read(cell).is_none()).count() > cells().count();
        let slug = slug(name);
        let mut known = SYMBOL_COLUMNS.into_iter().chain(ENTREZ_COLUMNS).chain(ANNOTATION_COLUMNS.split_whitespace());
        match () {
            _ if name.is_empty() && cells().next().is_none() => Column::Empty,
            _ if known.any(|known| known == slug) => Column::Annotation,
            _ if is_text || is_clinical_name(name) => Column::Clinical,
            _ => Column::Value,
        }
    };
    let mut columns: Vec<Column> = peek.header.cells[..peek.header.extent].iter().enumerate().map(classify).collect();
    let Some(mut id) = columns.iter().position(|&column| column != Column::Empty) else { return columns };
    // R and pandas put row numbers before the ids.
    let is_index = is_named(peek.header.cell(id), &["", "x", "unnamed_0", "index"])
        && body.iter().all(|line| is_number(line.cell(id)));
    let is_text = |at: usize| body.iter().any(|line| number(line.cell(at)).is_none());
    if is_index
        && columns.get(id + 1).is_some_and(|&next| next != Column::Value)
        && (is_corner(peek.header.cell(id + 1)) || is_text(id + 1))
    {
        columns[id] = Column::Empty;
        id += 1;
    }
    // The ids need not come first. Whole numbers there may be probes, unless genes are named only in the last column.
    let names_ids = |&at: &usize| columns[at] != Column::Value && is_corner(peek.header.cell(at)) && is_text(at);
    let heading = slug(peek.header.cell(id));
    let is_id_heading =
        heading.is_empty() || is_corner(&heading) || heading.contains("probe") || heading.ends_with("id");
    let could_be_counts = !is_text(id) && !is_id_heading;
    if let Some(named) = (id + 1..columns.len()).find(names_ids)
        && columns[id] == Column::Value
        && (holds_fractions(body, id) || named + 1 == columns.len() && named > id + 1 && could_be_counts)
    {
        id = named;
    }
    columns[id] = Column::Id;
    columns
}

fn is_numeric(body: &[Line], at: usize) -> bool {
    body.iter().all(|line| is_missing(line.cell(at)) || number(line.cell(at)).is_some())
}

fn holds_fractions(body: &[Line], at: usize) -> bool {
    2 * body.iter().filter(|line| number(line.cell(at)).is_some_and(|value| value.fract() != 0.0)).count() > body.len()
}

impl Layout {
    pub fn new(source: &Source, peek: &Peek, measure: Option<&str>, names: &GeneNames) -> Result<Self> {
        let header = &peek.header;
        if header.extent < 2 {
            let line = peek.lines.first().map_or(1, |line| line.number);
            let problem = "there is no table here. Give genes by samples, separated by tabs, commas or semicolons.";
            return Err(source.fault(line, 1, problem));
        }
        let mut columns = columns_of(peek);
        // Where rows are genes, a column of numbers is a sample even if it is called "Treatment A".
        let first = columns.iter().position(|&column| column == Column::Id).unwrap_or(0);
        let has_genes = share_of_genes(peek.body().iter().map(|line| line.cell(first)), names) >= 0.4
            || heads_genes(header.cell(first));
        let genes = mixed::gene_columns(peek, &columns, names).filter(|_| !has_genes);
        let is_gene = |at: usize, genes: &[(usize, String)]| genes.binary_search_by_key(&at, |gene| gene.0).is_ok();
        for (at, column) in columns.iter_mut().enumerate() {
            match (*column, &genes) {
                (Column::Clinical, _) if has_genes && is_numeric(peek.body(), at) => *column = Column::Value,
                (Column::Value, Some(genes)) if !is_gene(at, genes) => *column = Column::Clinical,
                _ => {}
            }
        }
        let named = |at: usize| (at, header.cells[at].clone());
        let of_kind = |wanted: Column| (0..columns.len()).filter(|&at| columns[at] == wanted).collect::<Vec<_>>();
        let id = of_kind(Column::Id).first().copied().unwrap_or(0);
        let mut layout = Self {
            format: "matrix",
            last_header_line: header.number,
            header: header.clone(),
            id,
            symbol: peek.column(&SYMBOL_COLUMNS).filter(|&at| at != id),
            entrez: peek.column(&ENTREZ_COLUMNS),
            is_mixed: genes.is_some(),
            values: genes.unwrap_or_else(|| of_kind(Column::Value).into_iter().map(named).collect()),
            clinical: of_kind(Column::Clinical),
            ..Self::default()
        };
        if peek.is_gct() {
            layout.read_gct(source, peek)?;
        } else if peek.is_series_matrix() {
            layout.name("GEO series matrix");
        } else if is_count_file(peek, names) {
            layout.name(if header.extent == 2 { "HTSeq" } else { "STAR" });
            layout.last_header_line -= 1;
            let named = (1..header.extent.min(4)).map(|at| (at, MEASURES[at - 1].to_string(), String::new()));
            layout.choose_measure(named.collect(), measure.filter(|_| header.extent > 2))?;
        } else if is_named(header.cell(0), &["hybridization_ref"])
            && peek.body().first().is_some_and(|line| !line.has_numbers())
        {
            layout.read_firehose(peek, measure)?;
        } else if layout.values.iter().all(|value| is_named(&value.1, &MEASURES)) && !layout.values.is_empty() {
            layout.name(if peek.column(&["unstranded"]).is_some() { "GDC STAR counts" } else { "one sample" });
            let mut named: Vec<_> = layout.values.iter().map(|(at, name)| (*at, slug(name), String::new())).collect();
            named.sort_by_key(|own| MEASURES.iter().position(|measure| *measure == own.1));
            layout.choose_measure(named, measure)?;
        } else if peek.column(&["geneid"]) == Some(0) && peek.column(&["strand"]).is_some() {
            layout.name("featureCounts");
            layout.shorten_paths();
        } else if peek.column(&["hugo_symbol", "entrez_gene_id"]) == Some(0) {
            layout.name("cBioPortal");
        } else if names.is_symbol(header.cell(id)) && layout.values.iter().all(|value| number(&value.1).is_some()) {
            return Err(source.fault(
                header.number,
                1,
                "the first row holds values. Add a header with the sample ids.",
            ));
        }
        if !layout.is_oriented && holds_fractions(peek.body(), id) {
            return Err(source.fault(header.number, id + 1, "the column holds values. Put a column of ids first."));
        }
        layout.check(source)?;
        Ok(layout)
    }

    fn name(&mut self, format: &'static str) {
        (self.format, self.is_oriented) = (format, true);
    }

    fn check(&mut self, source: &Source) -> Result<()> {
        if self.values.is_empty() {
            let problem =
                "no column holds numbers. Give a table of genes by samples, or give this file as clinical data.";
            return Err(source.fault(self.header.number, 2, problem));
        } else if let Some((at, _)) = self.values.iter().find(|value| value.1.is_empty() && !self.is_one_sample) {
            return Err(source.fault(self.header.number, at + 1, "the column has no name. Name it, or remove it."));
        }
        if self.measures.is_empty() && !self.is_one_sample {
            let is_read = |at: usize| at == self.id || self.values.binary_search_by_key(&at, |value| value.0).is_ok();
            let named = self.header.cells.iter().enumerate().filter(|(at, name)| !is_read(*at) && !name.is_empty());
            self.skipped = named.map(|(_, name)| name.clone()).collect();
        }
        Ok(())
    }

    fn read_gct(&mut self, source: &Source, peek: &Peek) -> Result<()> {
        let sizes = &peek.lines[0];
        let numbers: Option<Vec<usize>> =
            sizes.cells.iter().flat_map(|cell| cell.split_whitespace()).map(|cell| cell.parse().ok()).collect();
        let (rows, samples, about_genes, about_samples) = match numbers.as_deref() {
            Some(&[rows, samples]) => (rows, samples, 1, 0),
            Some(&[rows, samples, about_genes, about_samples]) => (rows, samples, about_genes, about_samples),
            _ => {
                return Err(source.fault(
                    sizes.number,
                    1,
                    "a GCT file gives its numbers of rows and samples here. Add them.",
                ));
            }
        };
        let found = (self.header.extent - 1).saturating_sub(about_genes);
        if found != samples || samples == 0 {
            let problem =
                format!("there are {found} samples, and line {} says {samples}. Mend one of them.", sizes.number);
            return Err(source.fault(self.header.number, self.header.extent, problem));
        }
        // Rows about samples say nothing of a gene. Real files that were cut down overstate how many there are.
        let is_about_samples =
            |line: &&Line| line.cells.iter().skip(1).take(about_genes).all(|cell| is_missing(cell) || cell == "-666");
        let about_samples = peek.body().iter().take(about_samples).take_while(is_about_samples).count();
        let Some(last_header) = peek.lines.get(about_samples + 1) else {
            fail!("{} ends before its values begin. Get the whole file.", source.name);
        };
        self.name(if sizes.filled() > 2 { "GCT 1.3" } else { "GCT 1.2" });
        self.values = (1 + about_genes..self.header.extent).map(|at| (at, self.header.cells[at].clone())).collect();
        (self.id, self.last_header_line, self.stated_rows) = (0, last_header.number, Some(rows));
        self.clinical.clear();
        Ok(())
    }

    fn read_firehose(&mut self, peek: &Peek, measure: Option<&str>) -> Result<()> {
        let second = &peek.body()[0];
        let numeric = |name: &str| {
            (1..second.extent).find(|&at| second.cell(at) == name).is_some_and(|at| is_numeric(&peek.body()[1..], at))
        };
        let mut kinds: Vec<&str> = second.cells.iter().skip(1).take(12).map(String::as_str).collect();
        kinds.retain(|name| numeric(name));
        let columns = (1..self.header.extent).filter(|&at| kinds.contains(&second.cell(at)));
        let named = columns.map(|at| (at, second.cell(at).to_string(), self.header.cells[at].clone())).collect();
        self.name("Firehose");
        self.last_header_line = second.number;
        self.choose_measure(named, measure)
    }

    /// From (column, measure, sample), where the first measure is the default.
    fn choose_measure(&mut self, columns: Vec<(usize, String, String)>, wanted: Option<&str>) -> Result<()> {
        for (_, measure, _) in &columns {
            if !self.measures.contains(measure) {
                self.measures.push(measure.clone());
            }
        }
        let is_wanted =
            |own: &&String| wanted.is_none_or(|wanted| self.measures.len() == 1 || fold(wanted) == fold(own));
        let refusal = || MEASURE.refusal(format!("Choose from: {}.", self.measures.join(", ")));
        self.measure = self.measures.iter().find(is_wanted).ok_or_else(refusal)?.clone();
        self.values = columns.into_iter().filter(|own| own.1 == self.measure).map(|own| (own.0, own.2)).collect();
        self.is_one_sample = self.values.len() == 1 && self.values[0].1.is_empty();
        self.clinical.clear();
        Ok(())
    }

    /// featureCounts names samples by their BAM files. If those are all called alike, their folders tell them apart.
    fn shorten_paths(&mut self) {
        for depth in 0..3 {
            let short = |path: &str| {
                let part = path.rsplit(['/', '\\']).nth(depth).unwrap_or(path);
                let endings = [".bam", ".sam", ".sorted", "Aligned.sortedByCoord.out", "Aligned.out"];
                endings
                    .iter()
                    .fold(part, |part, ending| part.trim_end_matches(ending))
                    .trim_end_matches(['.', '_'])
                    .to_string()
            };
            let names: Vec<String> = self.values.iter().map(|value| short(&value.1)).collect();
            if names.iter().filter(|name| !name.is_empty()).collect::<std::collections::BTreeSet<_>>().len()
                == names.len()
            {
                return self.values.iter_mut().zip(names).for_each(|(value, name)| value.1 = name);
            }
        }
    }
}
