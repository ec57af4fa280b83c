//! Heat maps of genes or scores by samples, under bands of clinical columns.

use ndarray::Array2;

use super::by_group::drawn_groups;
use crate::{
    contract::{Colour, HeatMap, Ramp, Strip, Tracks},
    numeric::{
        rank::ascending,
        vector::{standardise_rows, submatrix},
    },
    stats::{
        cluster::{Dendrogram, Distance},
        pca::principal_components,
    },
    study::{Design, Study},
};

/// Colours stop at this many standard deviations.
const LIMIT: f64 = 2.5;

/// `values` has a row for each of `names`, and a column for each of [`Design::samples`]. `column` names the groups.
pub fn of_samples(
    study: &Study,
    design: &Design,
    column: &str,
    names: Vec<String>,
    mut values: Array2<f32>,
    tracks: &Tracks,
) -> HeatMap {
    standardise_rows(&mut values);
    let everyone = design.samples();
    let groups = drawn_groups(design);
    let group_of = |sample: usize| groups.iter().position(|group| group.samples.binary_search(&sample).is_ok());
    let rows = Dendrogram::of_rows(values.view(), Distance::Correlation).leaf_order();
    let mut columns = along_first_component(&values);
    columns.sort_by_key(|&place| group_of(everyone[place]));
    let samples: Vec<usize> = columns.iter().map(|&place| everyone[place]).collect();

    let mut strips = Vec::new();
    if groups.len() > 1 {
        let levels = groups.iter().map(|group| group.name.clone()).zip((0..).map(Colour::series)).collect();
        let columns = samples.iter().map(|&sample| group_of(sample)).collect();
        strips.push(Strip { name: column.into(), levels, columns });
    }
    let order = if groups.len() > 1 { "by group and then " } else { "" };
    let map = HeatMap {
        rows: rows.iter().map(|&row| names[row].clone()).collect(),
        columns: Vec::new(),
        columns_label: format!("{} samples, {order}along the first principal component of these rows", samples.len()),
        values: submatrix(&values, &rows, &columns),
        values_label: "Standard deviations from the mean".into(),
        ramp: Ramp::Diverging(LIMIT),
        strips: Vec::new(),
    };
    let mut map = map.of_samples(study, &samples, tracks);
    map.strips.retain(|strip| strip.name != column);
    map.strips.extend(strips);
    map
}

/// An order of the columns in which neighbours are alike. Clustering them would take seconds in a large cohort.
fn along_first_component(values: &Array2<f32>) -> Vec<usize> {
    let components = principal_components(values.view(), 1);
    match components.scores.rows().into_iter().next() {
        Some(scores) => ascending(&scores.to_vec()),
        None => (0..values.ncols()).collect(),
    }
}
