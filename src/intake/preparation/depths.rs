//! Library sizes. They go into a table of the review while each cohort is prepared, and from there into the study.

use std::collections::HashMap;

use ndarray::Array2;

use super::flags::NORMALISE;
use crate::{
    Result,
    contract::Exhibit,
    intake::{Work, samples::Sample},
    study::{
        Cells, Study, Table,
        prepare::{
            SMALLEST_LIBRARY,
            counts::{Depth, tmm_factors},
            library_sizes,
        },
    },
};

const TABLE: &str = "library-sizes";

/// The depth of each of a cohort's samples. `counted` are the rows that pass the filter.
pub fn measure(
    counts: &Array2<f32>,
    counted: &[usize],
    totals: &[f64],
    samples: &[Sample],
    work: &mut Work,
) -> Result<Vec<Depth>> {
    let (mut sizes, mut factors) = (totals.to_vec(), vec![1.0; totals.len()]);
    if work.decisions.settle_or(&NORMALISE, "", counts.nrows() >= SMALLEST_LIBRARY)? {
        sizes = library_sizes(counts, counted.iter().copied());
        factors = tmm_factors(counts, counted, &sizes);
    }
    let table = Table::new(TABLE, "Library sizes")
        .of_patients()
        .text("sample", "", samples.iter().map(|sample| &sample.id))
        .numbers("place", "As a recipe numbers it", samples.iter().map(|sample| sample.place + 1))
        .numbers("reads", "Of all genes in the file", totals.iter().copied())
        .numbers("size", "Of the genes that pass the filter, if TMM is used", sizes.iter().copied())
        .numbers("factor", "The TMM factor; log-CPM divides by the size times this", factors.iter().copied());
    work.review.figures.push(Exhibit::Table(table));
    Ok((0..totals.len()).map(|at| Depth { total: totals[at], size: sizes[at], factor: factors[at] }).collect())
}

/// What [`measure`] found for each sample of the study, or nothing if no cohort became log-CPM. Joins its tables.
pub fn of_study(study: &Study, work: &mut Work) -> Vec<Option<Depth>> {
    let is_of_depths = |exhibit: &mut Exhibit| matches!(exhibit, Exhibit::Table(table) if table.name == TABLE);
    let tables = work.review.figures.extract_if(.., is_of_depths).filter_map(|exhibit| match exhibit {
        Exhibit::Table(table) => Some(table),
        _ => None,
    });
    let Some(table) = tables.reduce(Table::followed_by) else { return Vec::new() };
    let numbers = |column: &str| match table.cells(column) {
        Some(Cells::Number(cells)) => cells.clone(),
        _ => Vec::new(),
    };
    let [places, totals, sizes, factors] = ["place", "reads", "size", "factor"].map(numbers);
    let depth = |at: usize| (places[at] as u32 - 1, Depth { total: totals[at], size: sizes[at], factor: factors[at] });
    let by_key: HashMap<u32, Depth> = (0..places.len()).map(depth).collect();
    work.review.figures.push(Exhibit::Table(table));
    study.keys.iter().map(|key| by_key.get(key).copied()).collect()
}
