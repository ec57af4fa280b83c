//! Where a matrix keeps its ids and values, in each format.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    columns::{Column, Columns, GENE_SHARE, SYMBOL_COLUMNS, holds_fractions},
    flags::MEASURE,
    grid::GridRole,
    mixed,
    naming::share_of_genes,
    parts::Part,
    peek::{Line, Peek, is_clinical_name, is_corner},
    summaries::{summary_columns, summary_rows},
};
use crate::{
    Result, fail,
    formats::{
        cells::{is_id_name, is_missing, is_named, number, slug},
        gene_names::{GeneNames, is_number},
        rcc,
        source::Source,
    },
    study::fold,
};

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

/// What stands before or after a sample's name where each has several columns, the default first.
const AFFIXES: &str = "raw_count read_count expected_count readcount counts count numreads avg_signal signal tpm fpkm \
    rpkm cpm normalized normalised min_signal max_signal bead_stderr bead_stdev avg_nbeads narrays array_stdev coverage";

/// A column whose value can say that its row is of no gene or sample.
#[derive(Clone, Copy)]
pub struct RowFilter {
    pub column: usize,
    pub is_left_out: fn(&str) -> bool,
    pub reason: &'static str,
}

#[derive(Clone, Default)]
pub struct Layout {
    pub format: &'static str,
    /// Whether the format itself says that rows are genes.
    pub is_oriented: bool,
    /// Whether the cells or the heading of the ids say so.
    pub has_gene_rows: bool,
    /// Whether genes were found among clinical columns, so that rows are samples.
    pub is_mixed: bool,
    /// The line after which the values begin.
    pub last_header_line: u64,
    pub header: Line,
    /// Nothing if rows go by their lines.
    pub id: Option<usize>,
    pub symbol: Option<usize>,
    pub entrez: Option<usize>,
    /// Each column of values with its name.
    pub values: Vec<(usize, String)>,
    pub clinical: Vec<usize>,
    /// The columns of numbers that were found to be no samples.
    pub summaries: Vec<usize>,
    /// The roles that the user gave to columns.
    pub stated: BTreeMap<usize, GridRole>,
    /// By line, the rows that hold no values: clinical ones, and those to ignore.
    pub odd_rows: BTreeMap<u64, GridRole>,
    pub filter: Option<RowFilter>,
    /// What the file offers for each sample, and the one that is read.
    pub measures: Vec<String>,
    pub measure: String,
    /// Whether the sample takes the file's name.
    pub is_one_sample: bool,
    /// What a file of one sample itself calls it.
    pub inner_name: String,
    pub stated_rows: Option<usize>,
}

/// One sample without a header.
pub fn is_count_file(peek: &Peek, names: &GeneNames) -> bool {
    let (first, id) = (&peek.header, peek.header.cell(0));
    let is_gene = || id.starts_with("ENS") || !is_number(id) && names.find(id).is_some();
    number(first.cell(1)).is_some() && (id == "N_unmapped" || first.extent == 2 && is_gene() && !is_corner(id))
}

/// Whether the columns of numbers are those of a program that measures one sample.
pub fn has_only_measures(peek: &Peek) -> bool {
    let mut values = peek.columns.places(Column::Value).peekable();
    values.peek().is_some() && values.all(|at| is_named(peek.header.cell(at), &MEASURES))
}

fn is_numeric<'a>(body: impl IntoIterator<Item = &'a Line>, at: usize) -> bool {
    body.into_iter().all(|line| is_missing(line.cell(at)) || number(line.cell(at)).is_some())
}

impl Layout {
    /// `stated` has the roles that the user gave to columns.
    pub fn new(
        part: &Part,
        stated: &BTreeMap<usize, GridRole>,
        measure: Option<&str>,
        names: &GeneNames,
    ) -> Result<Self> {
        let (source, peek, header) = (&part.source, &*part.peek, &part.peek.header);
        if header.extent < 2 {
            let line = peek.lines.first().map_or(1, |line| line.number);
            let problem = "there is no table here. Give genes by samples, separated by tabs, commas or semicolons.";
            return Err(source.fault(line, 1, problem));
        }
        let mut layout = Self::plain(part, stated, names);
        let is_bam = |(_, name): &(usize, String)| name.ends_with(".bam") || name.ends_with(".sam");
        if peek.is_gct() {
            layout.read_gct(source, peek)?;
        } else if peek.is_series_matrix() {
            layout.name("GEO series matrix");
        } else if peek.has_preamble(rcc::MARK) {
            layout.name("NanoString RCC");
            if let [(_, name)] = &mut layout.values[..] {
                name.clear();
                (layout.is_one_sample, layout.inner_name) = (true, peek.preamble[0].cell(1).into());
            }
        } else if is_count_file(peek, names) && !part.rows.contains_key(&header.number) {
            layout.name(if header.extent == 2 { "HTSeq" } else { "STAR" });
            layout.last_header_line -= 1;
            layout.id = Some(0);
            let named = (1..header.extent.min(4)).map(|at| (at, MEASURES[at - 1].to_string(), String::new()));
            layout.choose_measure(named.collect(), measure.filter(|_| header.extent > 2))?;
        } else if is_named(header.cell(0), &["hybridization_ref"])
            && peek.body().first().is_some_and(|line| !line.has_numbers())
        {
            layout.read_firehose(peek, measure)?;
        } else if has_only_measures(peek) && !layout.values.is_empty() {
            layout.name(if peek.column(&["unstranded"]).is_some() { "GDC STAR counts" } else { "one sample" });
            let mut named: Vec<_> = layout.values.iter().map(|(at, name)| (*at, slug(name), String::new())).collect();
            named.sort_by_key(|(_, name, _)| MEASURES.iter().position(|measure| measure == name));
            layout.choose_measure(named, measure)?;
        } else if peek.column(&["geneid"]) == Some(0) && peek.column(&["strand"]).is_some()
            || !layout.values.is_empty() && layout.values.iter().all(is_bam)
        {
            layout.name("featureCounts");
            layout.shorten_paths();
        } else if peek.column(&["hugo_symbol", "entrez_gene_id"]) == Some(0) {
            layout.name("cBioPortal");
        } else if layout.id.is_some_and(|id| names.is_symbol(header.cell(id)))
            && layout.values.iter().all(|(_, name)| number(name).is_some())
        {
            return Err(source.fault(
                header.number,
                1,
                "the first row holds values. Add a header with the sample ids.",
            ));
        } else if let Some(named) = layout.measures_of_each_sample() {
            layout.has_gene_rows = true;
            layout.choose_measure(named, measure)?;
        }
        if let Some(id) =
            layout.id.filter(|&id| !layout.is_oriented && holds_fractions(peek, id) && !stated.contains_key(&id))
        {
            return Err(source.fault(header.number, id + 1, "the column holds values. Put a column of ids first."));
        }
        layout.correct(peek);
        layout.check(source)?;
        Ok(layout)
    }

    /// What can be shown of a table that could not be read.
    pub fn corrected(part: &Part, stated: &BTreeMap<usize, GridRole>, names: &GeneNames) -> Self {
        let mut layout = Self::plain(part, stated, names);
        layout.correct(&part.peek);
        layout
    }

    /// The layout of a table that follows no format.
    fn plain(part: &Part, stated: &BTreeMap<usize, GridRole>, names: &GeneNames) -> Self {
        let (peek, header) = (&*part.peek, &part.peek.header);
        let stated_id = stated.iter().rfind(|(_, role)| **role == GridRole::Id).map(|(at, _)| *at);
        let mut columns = if stated_id.is_some() { Columns::of(peek, names, stated_id) } else { peek.columns.clone() };
        let holds_values = |at: usize| peek.cells(at).any(|cell| number(cell).is_some());
        let has_stated = |wanted: GridRole| stated.iter().any(|(&at, &role)| role == wanted && holds_values(at));
        columns.has_gene_rows |= has_stated(GridRole::Sample);
        let odd_rows = odd_rows(part, &columns, names);
        let body: Vec<&Line> = peek.body().iter().filter(|line| !odd_rows.contains_key(&line.number)).collect();

        let mut genes = mixed::gene_columns(peek, &columns.kinds, names).filter(|_| !columns.has_gene_rows);
        let gene_headings = || share_of_genes(columns.places(Column::Value).map(|at| header.cell(at)), names);
        let has_gene_columns = !columns.has_gene_rows && (genes.is_some() || gene_headings() >= GENE_SHARE);
        if !columns.has_gene_rows && !has_gene_columns && has_stated(GridRole::Gene) {
            genes = Some(Vec::new());
        }
        let is_gene =
            |at: usize, genes: &[(usize, String)]| genes.binary_search_by_key(&at, |&(column, _)| column).is_ok();
        for (at, column) in columns.kinds.iter_mut().enumerate() {
            match (*column, &genes) {
                // Where rows are genes, a column of numbers is a sample even if it is called "Treatment A".
                (Column::Clinical, _) if columns.has_gene_rows && is_numeric(body.iter().copied(), at) => {
                    *column = Column::Value
                }
                (Column::Value, Some(genes)) if !is_gene(at, genes) => *column = Column::Clinical,
                // Other tables may know the samples by this column.
                (Column::Annotation, _) if has_gene_columns && is_id_name(header.cell(at)) => {
                    *column = Column::Clinical
                }
                _ => {}
            }
        }
        let values: Vec<usize> = columns.places(Column::Value).collect();
        let mut layout = Self {
            format: "matrix",
            has_gene_rows: columns.has_gene_rows,
            is_mixed: genes.is_some(),
            last_header_line: header.number,
            header: header.clone(),
            id: columns.id,
            symbol: columns.symbol.filter(|_| !has_gene_columns),
            entrez: columns.entrez,
            values: genes.unwrap_or_else(|| values.iter().map(|&at| (at, header.cells[at].clone())).collect()),
            clinical: columns.places(Column::Clinical).collect(),
            stated: stated.clone(),
            odd_rows,
            filter: row_filter(peek),
            ..Self::default()
        };
        if !has_gene_columns && !layout.is_mixed && layout.measures_of_each_sample().is_none() {
            layout.summaries = summary_columns(peek, &body, &values);
            let summaries = BTreeSet::from_iter(&layout.summaries);
            layout.values.retain(|(at, _)| !summaries.contains(at));
        } else if peek.is_whole && !layout.has_gene_rows {
            let lines = summary_rows(&body, &values).into_iter().filter(|line| !part.rows.contains_key(line));
            layout.odd_rows.extend(lines.map(|line| (line, GridRole::Ignored)));
        }
        layout
    }

    /// Gives the columns the roles that the user stated.
    fn correct(&mut self, peek: &Peek) {
        for (at, role) in self.stated.clone() {
            let is_value = self.values.iter().any(|(column, _)| *column == at);
            let has_gene_rows = self.has_gene_rows || self.is_oriented;
            let is_text = !peek.cells(at).any(|cell| number(cell).is_some());
            let names_genes = role == GridRole::Gene && (has_gene_rows || is_text);
            let holds_values = matches!(role, GridRole::Gene | GridRole::Sample) && !names_genes;
            self.values.retain(|(column, _)| *column != at || holds_values);
            self.clinical.retain(|&column| column != at);
            self.summaries.retain(|&column| column != at);
            self.symbol.take_if(|column| *column == at);
            self.entrez.take_if(|column| *column == at);
            match role {
                GridRole::Id => self.id = Some(at),
                _ if names_genes && Some(at) == self.id => self.has_gene_rows = true,
                _ if names_genes => (self.symbol, self.has_gene_rows) = (Some(at), true),
                _ if holds_values && !is_value => {
                    let heading = self.header.cell(at);
                    self.values
                        .push((at, if role == GridRole::Gene { mixed::gene_in(heading) } else { heading }.into()));
                }
                GridRole::Clinical | GridRole::Time | GridRole::Event => self.clinical.push(at),
                _ => {}
            }
            self.id.take_if(|id| *id == at && role != GridRole::Id && !names_genes);
        }
        self.values.sort();
        self.clinical.sort_unstable();
    }

    /// The heading of the ids.
    pub fn corner(&self) -> &str {
        self.id.map_or("", |id| self.header.cell(id))
    }

    /// A format whose rows are genes.
    fn name(&mut self, format: &'static str) {
        (self.format, self.is_oriented, self.has_gene_rows) = (format, true, true);
    }

    fn check(&self, source: &Source) -> Result<()> {
        if self.values.is_empty() {
            let problem =
                "no column holds numbers. Give a table of genes by samples, or give this file as clinical data.";
            return Err(source.fault(self.header.number, 2, problem).remedy("kind", ""));
        } else if let Some((at, _)) = self.values.iter().find(|(_, name)| name.is_empty() && !self.is_one_sample) {
            let problem = "the column has no name. Name it, or mark it as ignored.";
            return Err(source
                .fault(self.header.number, at + 1, problem)
                .remedy("columns", &format!("#{}=ignored", at + 1)));
        }
        Ok(())
    }

    /// The (column, measure, sample) of headings such as `S1_count` and `S1_FPKM`, if every sample has the same few.
    fn measures_of_each_sample(&self) -> Option<Vec<(usize, String, String)>> {
        let split = |(at, heading): &(usize, String)| {
            let plain = heading
                .to_ascii_lowercase()
                .replace(|letter: char| letter.is_ascii_punctuation() || letter == ' ', "_");
            let fitting = AFFIXES.split_whitespace().enumerate().filter_map(|(rank, affix)| {
                let before = plain
                    .strip_suffix(affix)
                    .and_then(|rest| rest.strip_suffix('_'))
                    .map(|rest| &heading[..rest.len()]);
                let after = || Some(&heading[heading.len() - plain.strip_prefix(affix)?.strip_prefix('_')?.len()..]);
                Some((rank, affix, before.or_else(after)?))
            });
            let (rank, affix, sample) = fitting.max_by_key(|(_, affix, _)| affix.len())?;
            Some((rank, (*at, affix.to_string(), sample.to_string())))
        };
        let measured = self.values.iter().filter(|(_, heading)| !heading.to_lowercase().contains("detection"));
        let mut named = measured.map(split).collect::<Option<Vec<_>>>()?;
        named.sort();
        let samples = |run: &[(usize, (usize, String, String))]| {
            BTreeSet::from_iter(run.iter().map(|(_, (.., sample))| sample.clone()))
        };
        let runs: Vec<BTreeSet<String>> = named.chunk_by(|&(a, _), &(b, _)| a == b).map(samples).collect();
        let has_several = runs.len() > 1 || !runs.is_empty() && named.len() < self.values.len();
        (has_several && runs.iter().all(|run| *run == runs[0]))
            .then(|| named.into_iter().map(|(_, named)| named).collect())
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
        (self.id, self.last_header_line, self.stated_rows) = (Some(0), last_header.number, Some(rows));
        // The format says which columns and rows are which.
        self.symbol = peek.column(&SYMBOL_COLUMNS).filter(|&at| at > 0);
        (self.clinical, self.summaries, self.odd_rows) = Default::default();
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
        (self.id, self.last_header_line) = (Some(0), second.number);
        self.odd_rows.clear();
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
            |name: &&String| wanted.is_none_or(|wanted| self.measures.len() == 1 || fold(wanted) == fold(name));
        let refusal = || MEASURE.refusal(format!("Choose from: {}.", self.measures.join(", ")));
        self.measure = self.measures.iter().find(is_wanted).ok_or_else(refusal)?.clone();
        self.values = columns
            .into_iter()
            .filter(|(_, measure, _)| *measure == self.measure)
            .map(|(at, _, sample)| (at, sample))
            .collect();
        self.is_one_sample = matches!(&self.values[..], [(_, heading)] if heading.is_empty());
        (self.clinical, self.summaries) = Default::default();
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
            let names: Vec<String> = self.values.iter().map(|(_, heading)| short(heading)).collect();
            if names.iter().filter(|name| !name.is_empty()).collect::<BTreeSet<_>>().len() == names.len() {
                return self.values.iter_mut().zip(names).for_each(|((_, heading), name)| *heading = name);
            }
        }
    }
}

/// The rows that hold no values: those that the user marked, and text or clinical data at the top.
fn odd_rows(part: &Part, columns: &Columns, names: &GeneNames) -> BTreeMap<u64, GridRole> {
    let (peek, mut rows) = (&part.peek, BTreeMap::new());
    let values: Vec<usize> = columns.places(Column::Value).take(mixed::NARROW).collect();
    let is_text = |line: &Line| {
        let texts = values.iter().filter(|&&at| !is_missing(line.cell(at)) && number(line.cell(at)).is_none()).count();
        2 * texts > values.len() && values.iter().all(|&at| number(line.cell(at)).is_none())
    };
    let label = |line: &'_ Line| columns.id.map_or(String::new(), |id| line.cell(id).into());
    let is_gene = |line: &Line| names.is_surely_gene(&label(line));
    let is_clinical = |line: &&Line| columns.has_genes && is_clinical_name(&label(line)) && !is_gene(line);
    for line in peek.body().iter().take_while(|line| is_text(line) && !is_gene(line) || is_clinical(line)) {
        rows.insert(line.number, if columns.has_gene_rows { GridRole::Clinical } else { GridRole::Ignored });
    }
    // The upper row of a header in two rows.
    let groups = peek.above().last().filter(|line| columns.has_gene_rows && values.len() > 1 && is_text(line));
    if let Some(line) = groups.filter(|line| values.iter().all(|&at| !line.cell(at).is_empty())) {
        rows.insert(line.number, GridRole::Clinical);
    }
    for (&line, &role) in &part.rows {
        rows.remove(&line);
        if role == GridRole::Clinical {
            rows.insert(line, role);
        }
    }
    rows
}

fn row_filter(peek: &Peek) -> Option<RowFilter> {
    if let Some(column) = peek.column(&["isdefaultentryformodel"]) {
        let is_left_out = |cell: &str| is_named(cell, &["no", "false"]);
        return Some(RowFilter { column, is_left_out, reason: "Left out: not the model's default profile" });
    }
    let column = peek.column(&["codeclass", "code_class", "class_name"])?;
    Some(RowFilter { column, is_left_out: rcc::is_control, reason: "Left out: NanoString's control probes" })
}
