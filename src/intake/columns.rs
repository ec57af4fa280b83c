//! What each column of a plain table holds, going by its first cells and its name.

use std::collections::BTreeSet;

use super::{
    mixed::NARROW,
    naming::share_of_genes,
    peek::{Peek, heads_genes, is_clinical_name, is_corner},
};
use crate::formats::{
    cells::{Notation, is_id_name, is_missing, is_named, number, slug},
    gene_names::{GeneNames, is_number, is_transcript},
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
pub const ENTREZ_COLUMNS: [&str; 8] =
    ["entrez_gene_id", "entrez_id", "entrez", "entrezid", "entrez_gene", "pr_gene_id", "entrezgene_id", "entrezgeneid"];
const ANNOTATION_COLUMNS: &str = "description chr chrom chromosome start end stop strand length gene_length width \
    effective_length eff_length effectivelength gene_type gene_biotype biotype gene_id geneid transcript_id_s gb_acc \
    gene_title name id chrstart chrstop chromstart chromend gene_start gene_end start_position end_position \
    transcript_length isopct gc gc_content taxid tax_id array_address_id probe_id";
/// The share of a column's cells from which it counts as one of genes.
pub const GENE_SHARE: f64 = 0.4;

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
pub struct Columns {
    pub kinds: Vec<Column>,
    /// Nothing in a table of patients that does not name them.
    pub id: Option<usize>,
    /// Other columns that name each row's gene.
    pub symbol: Option<usize>,
    pub entrez: Option<usize>,
    /// Whether the cells of some column show that rows are genes.
    pub has_genes: bool,
    /// Whether that, or the heading of the ids, says so.
    pub has_gene_rows: bool,
}

impl Columns {
    /// `stated_id` is the column that the user marked as the ids.
    pub fn of(peek: &Peek, names: &GeneNames, stated_id: Option<usize>) -> Self {
        let mut kinds: Vec<Column> = (0..peek.header.extent).map(|at| classify(peek, at)).collect();
        let Some(leading) = leading_id(peek, &mut kinds) else { return Self { kinds, ..Self::default() } };
        let id = stated_id.or_else(|| better_id(peek, &kinds, leading, names));
        let Some(id) = id else { return Self { kinds, ..Self::default() } };
        kinds[id] = Column::Id;

        let genes_in = |at: usize| share_of_genes(peek.cells(at), names);
        let names_samples = is_id_name(peek.header.cell(id)) && !is_named(peek.header.cell(id), &["id"]) && {
            let heading = slug(peek.header.cell(id));
            ["sample", "patient", "case", "subject"].iter().any(|word| heading.starts_with(word))
        };
        let are_transcripts = slug(peek.header.cell(id)).starts_with("transcript")
            || 2 * peek.cells(id).filter(|cell| is_transcript(cell)).count() > peek.body().len();
        let evident = || {
            let is_of_genes = |&at: &usize| genes_in(at) >= 0.6 && (are_transcripts || distinct_share(peek, at) > 0.5);
            let texts = (0..kinds.len()).filter(|&at| matches!(kinds[at], Column::Annotation | Column::Clinical));
            texts
                .take(30)
                .find(is_of_genes)
                .filter(|_| !names_samples && (are_transcripts || genes_in(id) < GENE_SHARE))
        };
        let symbol = peek.column(&SYMBOL_COLUMNS).filter(|&at| at != id).or_else(evident);
        let has_genes =
            genes_in(id) >= GENE_SHARE || !names_samples && symbol.is_some_and(|at| genes_in(at) >= GENE_SHARE);
        let has_gene_rows = has_genes || heads_genes(peek.header.cell(id));
        Self { kinds, id: Some(id), symbol, entrez: peek.column(&ENTREZ_COLUMNS), has_genes, has_gene_rows }
    }

    pub fn places(&self, wanted: Column) -> impl Iterator<Item = usize> + Clone {
        (0..self.kinds.len()).filter(move |&at| self.kinds[at] == wanted)
    }
}

pub fn filled(peek: &Peek, at: usize) -> impl Iterator<Item = &str> + Clone {
    peek.cells(at).filter(|cell| !is_missing(cell) && *cell != "None")
}

fn classify(peek: &Peek, at: usize) -> Column {
    let (name, slug) = (peek.header.cell(at), slug(peek.header.cell(at)));
    let (mut count, mut texts) = (0, 0);
    for cell in filled(peek, at) {
        count += 1;
        texts += usize::from(Notation::default().read(cell).is_none());
    }
    let mut known = SYMBOL_COLUMNS.into_iter().chain(ENTREZ_COLUMNS).chain(ANNOTATION_COLUMNS.split_whitespace());
    match () {
        _ if name.is_empty() && count == 0 => Column::Empty,
        _ if known.any(|known| known == slug) => Column::Annotation,
        _ if 2 * texts > count || is_clinical_name(name) => Column::Clinical,
        _ => Column::Value,
    }
}

fn has_text(peek: &Peek, at: usize) -> bool {
    peek.cells(at).any(|cell| number(cell).is_none())
}

pub fn holds_fractions(peek: &Peek, at: usize) -> bool {
    2 * peek.cells(at).filter(|cell| number(cell).is_some_and(|value| value.fract() != 0.0)).count() > peek.body().len()
}

fn distinct_share(peek: &Peek, at: usize) -> f64 {
    // A row of units under the header has neither an id nor a number.
    let first = peek.body().first();
    let has_units =
        first.is_some_and(|line| line.cell(at).is_empty() && line.cells.iter().all(|cell| number(cell).is_none()));
    let rows = peek.body().len() - usize::from(has_units);
    filled(peek, at).collect::<BTreeSet<_>>().len() as f64 / rows.max(1) as f64
}

/// The column in the place where ids usually are.
fn leading_id(peek: &Peek, kinds: &mut [Column]) -> Option<usize> {
    let mut id = kinds.iter().position(|&column| column != Column::Empty)?;
    // R and pandas put row numbers before the ids.
    let is_index = is_named(peek.header.cell(id), &["", "x", "unnamed_0", "index"]) && peek.cells(id).all(is_number);
    if is_index
        && kinds.get(id + 1).is_some_and(|&next| next != Column::Value)
        && (is_corner(peek.header.cell(id + 1)) || has_text(peek, id + 1))
    {
        kinds[id] = Column::Empty;
        id += 1;
    }
    // The ids need not come first. Whole numbers there may be probes, unless genes are named only in the last column.
    let names_ids = |&at: &usize| kinds[at] != Column::Value && is_corner(peek.header.cell(at)) && has_text(peek, at);
    let heading = slug(peek.header.cell(id));
    let is_id_heading =
        heading.is_empty() || is_corner(&heading) || heading.contains("probe") || heading.ends_with("id");
    let could_be_counts = !has_text(peek, id) && !is_id_heading;
    match (id + 1..kinds.len()).find(names_ids) {
        Some(named) if kinds[id] == Column::Value && holds_fractions(peek, id) => Some(named),
        Some(named) if kinds[id] == Column::Value && named + 1 == kinds.len() && named > id + 1 && could_be_counts => {
            Some(named)
        }
        _ => Some(id),
    }
}

/// The `leading` column if it can name the rows, and otherwise one that does: of genes, or with each value once.
fn better_id(peek: &Peek, kinds: &[Column], leading: usize, names: &GeneNames) -> Option<usize> {
    // DepMap lists each sequencing, and its other tables know only the model.
    if peek.column(&["isdefaultentryformodel"]).is_some() {
        return peek.column(&["modelid"]).or(Some(leading));
    }
    let heading = |at: usize| peek.header.cell(at);
    let is_of_genes = |at: usize| share_of_genes(peek.cells(at), names) >= GENE_SHARE && distinct_share(peek, at) > 0.2;
    let is_named_id =
        |at: usize| is_id_name(heading(at)) || is_corner(heading(at)) || is_named(heading(at), &ENTREZ_COLUMNS);
    let is_prose =
        |at: usize| 2 * peek.cells(at).filter(|cell| cell.split(' ').count() > 2).count() > peek.body().len();
    let is_measured = |at: usize| {
        !is_named_id(at) && (holds_fractions(peek, at) || is_clinical_name(heading(at)) && !has_text(peek, at))
    };
    let is_distinct = |at: usize| distinct_share(peek, at) > 0.9 && !is_measured(at) && !is_prose(at);
    if is_distinct(leading) || is_of_genes(leading) || is_corner(heading(leading)) && heads_genes(heading(leading)) {
        return Some(leading);
    }
    let is_candidate = |&at: &usize| {
        let is_text = filled(peek, at).next().is_some_and(|cell| number(cell).is_none());
        (is_text || is_named_id(at)) && (is_of_genes(at) || is_distinct(at))
    };
    let candidates = (0..kinds.len()).filter(|&at| at < NARROW || kinds[at] != Column::Value).take(2 * NARROW);
    let best = candidates.filter(is_candidate).min_by_key(|&at| (!is_of_genes(at), !is_named_id(at)));
    let is_of_patients = peek.headings().iter().take(NARROW).any(|name| is_clinical_name(name));
    let is_unnamed = is_of_patients && !is_named_id(leading) && !heading(leading).is_empty() && !is_prose(leading);
    best.or((!is_unnamed).then_some(leading))
}
