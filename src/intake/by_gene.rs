//! Tables of genes by samples that hold another assay than expression.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    Work,
    columns::Column,
    grid::RoleGrid,
    link::Alias,
    matrix::{Parsed, Wanted},
    memo::Memo,
    naming::{Naming, share_of_genes},
    orientation::Oriented,
    parts::Part,
    peek::Peek,
    samples::Sample,
};
use crate::{
    Result,
    formats::cells::number,
    study::ids::{Index, patient_of, starts},
};

pub struct GeneTable {
    pub values: Oriented,
    /// Each gene's rows.
    pub genes: BTreeMap<String, Vec<usize>>,
}

impl GeneTable {
    pub fn read(part: &Part, memo: &Memo, work: &mut Work) -> Result<Self> {
        let stated = part.column_roles(part.peek.headings(), &mut work.decisions)?;
        let (marks, how) = (work.decimals.given, format!("{:?}", (&stated, &part.rows, work.decimals.given)));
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

/// The numbers in the first rows of a table.
pub fn first_values(peek: &Peek) -> Vec<Vec<f64>> {
    // GISTIC heads the genes' numbers "Locus ID".
    let is_sample = |&at: &usize| !peek.header.cell(at).to_lowercase().ends_with(" id");
    let columns: Vec<usize> = peek.columns.places(Column::Value).filter(is_sample).collect();
    peek.body().iter().map(|line| columns.iter().filter_map(|&at| number(line.cell(at))).collect()).collect()
}

/// For each of the study's samples, its places among a table's `ids`.
///
/// A sample has its own data, or its patient's if the table names only the patient. It never has those of the
/// patient's other tumours, and a normal sample has none.
pub fn match_samples<'a>(ids: &[String], samples: &'a [Sample], aliases: &'a [Alias]) -> Vec<Vec<usize>> {
    let index = Index::new(ids.iter());
    let find = |names: &dyn Fn(usize) -> Vec<&'a str>| -> Vec<Vec<usize>> {
        let rows = |at: usize| names(at).into_iter().map(|id| index.rows(id)).find(|rows| !rows.is_empty());
        (0..samples.len()).map(|at| rows(at).filter(|_| !samples[at].is_normal).unwrap_or_default().to_vec()).collect()
    };
    let count = |places: &Vec<Vec<usize>>| places.iter().filter(|rows| !rows.is_empty()).count();
    let is_plain = |at: usize| patient_of(&samples[at].key).is_none();
    let by_id =
        find(&|at| if is_plain(at) { vec![&samples[at].key, &samples[at].patient] } else { vec![&samples[at].key] });
    if count(&by_id) > 0 {
        return by_id;
    }
    let by_alias =
        aliases.iter().map(|alias| find(&|at| Vec::from_iter(alias.ids[at].as_deref().filter(|_| is_plain(at)))));
    let by_start = find(&|at| starts(&samples[at].key).filter(|_| is_plain(at)).collect());
    let is_convincing = |found: &Vec<Vec<usize>>| 2 * count(found) >= samples.len().min(ids.len());
    by_alias.chain([by_start]).filter(is_convincing).max_by_key(count).unwrap_or(by_id)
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
