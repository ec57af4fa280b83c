//! Tables of genes by samples that hold another assay than expression.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use super::{
    Work,
    columns::{Column, filled},
    grid::{GridRole, RoleGrid},
    kinds::MUTATIONS,
    link::Alias,
    matrix::{Parsed, Wanted},
    memo::Memo,
    naming::{Naming, share_of_genes},
    orientation::Oriented,
    parts::Part,
    peek::Peek,
    samples::Sample,
    summaries::is_test_column,
};
use crate::{
    Result,
    formats::{
        cells::{is_mutated, number},
        gene_names::GeneNames,
    },
    study::ids::{Index, barcode, patient_of, starts},
};

pub struct GeneTable {
    pub values: Oriented,
    /// Each gene's rows.
    pub genes: BTreeMap<String, Vec<usize>>,
}

impl GeneTable {
    pub fn read(part: &Part, memo: &Memo, work: &mut Work) -> Result<Self> {
        let mut stated = part.column_roles(part.peek.headings(), &mut work.decisions)?;
        // A quiet tumour is 0 in every gene, and would pass for a column of medians.
        if part.peek.columns.has_gene_rows {
            for at in part.peek.columns.places(Column::Value) {
                let role = if holds_a_sample(&part.peek, at) { GridRole::Sample } else { GridRole::Ignored };
                stated.entry(at).or_insert(role);
            }
        }
        if part.kind == MUTATIONS {
            for at in status_columns(&part.peek, &work.names) {
                stated.entry(at).or_insert(GridRole::Sample);
            }
        }
        let (marks, how) =
            (work.decimals.given, format!("{:?}", (&part.kind, &stated, &part.rows, work.decimals.given)));
        let parse = || Parsed::default().matrices(&[Wanted { part, stated }], marks, None, &work.names).remove(0);
        let matrix = memo.recall(&part.source, how, parse).map_err(|fault| work.review.blame(part, fault))?;
        let matrix = Rc::clone(&*matrix);

        let down = &matrix.labels.ids;
        let across: Vec<String> = matrix.layout.values.iter().map(|(_, heading)| heading.clone()).collect();
        let gene_share = |ids: &[String]| share_of_genes(ids.iter().take(2_000).map(String::as_str), &work.names);
        let is_transposed = gene_share(&across) > gene_share(down);
        let samples = if is_transposed { down.clone() } else { across };
        let grid = RoleGrid::of_matrix(part, &matrix.layout, Some(&matrix), is_transposed);
        work.review.files[part.index].grids = vec![grid];

        let values = Oriented { part: part.index, matrix, is_transposed, samples, is_normal: false };
        let hints = if is_transposed { &[] } else { &values.matrix.labels.hints[..] };
        let names = Naming::default().genes(&values.gene_ids(), hints, &values.matrix.layout, work)?;
        let mut genes = BTreeMap::<String, Vec<usize>>::new();
        for (row, name) in names.into_iter().enumerate() {
            if let Some(name) = name {
                genes.entry(name).or_default().push(row);
            }
        }
        Ok(Self { values, genes })
    }
}

/// GISTIC heads the genes' numbers "Locus ID" or "Gene ID".
fn holds_a_sample(peek: &Peek, column: usize) -> bool {
    !peek.header.cell(column).to_lowercase().ends_with(" id") && !is_test_column(peek, column)
}

/// The columns of a table of genes and samples that say mutated or wild type, as 1 and 0 or in words.
pub fn status_columns(peek: &Peek, names: &GeneNames) -> Vec<usize> {
    let is_status = |cell: &str| is_mutated(cell).is_some() || matches!(number(cell), Some(0.0 | 1.0));
    let holds_statuses = |&at: &usize| {
        let is_in_table = peek.columns.has_gene_rows || names.find(peek.header.cell(at)).is_some();
        // A word that is not understood is refused later, by name.
        let has_other_numbers = filled(peek, at).any(|cell| !is_status(cell) && number(cell).is_some());
        Some(at) != peek.columns.id && is_in_table && filled(peek, at).any(is_status) && !has_other_numbers
    };
    (0..peek.header.extent).filter(holds_statuses).collect()
}

/// The numbers in the first rows of a table.
pub fn first_values(peek: &Peek) -> Vec<Vec<f64>> {
    let columns: Vec<usize> = peek.columns.places(Column::Value).filter(|&at| holds_a_sample(peek, at)).collect();
    peek.body().iter().map(|line| columns.iter().filter_map(|&at| number(line.cell(at))).collect()).collect()
}

/// For each of the study's samples, its places among a table's `ids`.
///
/// A sample has its own data, or its patient's if the table names only the patient. It never has those of the
/// patient's other tumours, and a normal sample has none.
pub fn match_samples<'a>(ids: &[String], samples: &'a [Sample], aliases: &'a [Alias]) -> Vec<Vec<usize>> {
    // One table can spell a tumour's barcode at several lengths.
    let shortened: Vec<String> = ids.iter().map(|id| sample_barcode(id).unwrap_or(id.clone())).collect();
    let index = Index::new(shortened.iter());
    let find = |names: &dyn Fn(usize) -> Vec<&'a str>| -> Vec<Vec<usize>> {
        let rows = |at: usize| names(at).into_iter().map(|id| index.rows(id)).find(|rows| !rows.is_empty());
        (0..samples.len()).map(|at| rows(at).filter(|_| !samples[at].is_normal).unwrap_or_default().to_vec()).collect()
    };
    let count = |places: &Vec<Vec<usize>>| places.iter().filter(|rows| !rows.is_empty()).count();
    let is_plain = |at: usize| patient_of(&samples[at].key).is_none();

    let mut by_id = find(&|at| vec![&samples[at].key]);
    let taken: BTreeSet<usize> = by_id.iter().flatten().copied().collect();
    for (at, places) in by_id.iter_mut().enumerate().filter(|(at, _)| !samples[*at].is_normal) {
        let patient = patient_of(&samples[at].key).unwrap_or(samples[at].patient.clone());
        let names_only_patient = |place: &usize| match is_plain(at) {
            true => !taken.contains(place),
            false => sample_barcode(&ids[*place]).is_none(),
        };
        if places.is_empty() || !is_plain(at) {
            places.extend(index.rows(&patient).iter().copied().filter(names_only_patient));
            places.sort_unstable();
            places.dedup();
        }
    }
    if count(&by_id) > 0 {
        return by_id;
    }
    let by_alias =
        aliases.iter().map(|alias| find(&|at| Vec::from_iter(alias.ids[at].as_deref().filter(|_| is_plain(at)))));
    let by_start = find(&|at| starts(&samples[at].key).filter(|_| is_plain(at)).collect());
    let is_convincing = |found: &Vec<Vec<usize>>| 2 * count(found) >= samples.len().min(ids.len());
    by_alias.chain([by_start]).filter(is_convincing).max_by_key(count).unwrap_or(by_id)
}

/// A barcode up to its type of sample, such as `TCGA-02-0047-01`, if it goes that far.
fn sample_barcode(id: &str) -> Option<String> {
    Some(barcode(id)?.get(..patient_of(id)?.len() + "-01".len())?.into())
}

/// Says how many tumours an assay covers, and cautions if it is none.
pub fn report_coverage(assay: &str, covered: usize, example_id: &str, samples: &[Sample], work: &mut Work) {
    let tumours = samples.iter().filter(|sample| !sample.is_normal).count();
    work.review.matched(&format!("Tumours with {assay} data"), covered, tumours, "by sample");
    if let (0, Some(sample)) = (covered, samples.first()) {
        work.review.caution(format!(
            "No sample with {assay} data (such as \"{example_id}\") is one of the study's (such as \"{}\"). Give both the \
             same ids.",
            sample.key
        ));
    }
}
