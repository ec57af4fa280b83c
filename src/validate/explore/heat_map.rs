//! Heat maps of genes or scores by samples, under bands of clinical columns.

use ndarray::Array2;

use super::by_group::{drawn_groups, is_drawable, levels_in_order};
use crate::{
    contract::{Colour, Field, Form, HeatMap, Offer, Ramp, Strip, covariates::is_explanatory, field},
    numeric::{
        rank::ascending,
        vector::{standardise_rows, submatrix},
    },
    stats::{
        cluster::{Dendrogram, Distance},
        pca::principal_components,
    },
    study::{Attribute, Design, Study},
};

/// Colours stop at this many standard deviations.
const LIMIT: f64 = 2.5;
/// By default, bands are added while they have no more levels in all than there are colours.
const DEFAULT_LEVELS: usize = 8;

pub fn annotations() -> Field<Vec<Attribute>> {
    fn columns<'a>(form: &Form<'a>) -> Vec<&'a Attribute> {
        let all = form.scope.study.clinical.attributes.iter();
        all.filter(|column| is_drawable(column) && is_explanatory(column, form)).collect()
    }
    let offers = |form: &Form| columns(form).iter().map(|column| Offer::new(&column.name, &column.name)).collect();
    let default = |form: &Form| {
        let (mut names, mut levels) = (Vec::new(), 0);
        for column in columns(form) {
            if levels + column.levels().len() <= DEFAULT_LEVELS {
                levels += column.levels().len();
                names.push(column.name.as_str());
            }
        }
        Some(names.join(","))
    };
    field::several_of("Annotations", offers).default_from(default).and_then(|chosen, form| {
        let columns = columns(form);
        Ok(chosen.into_iter().map(|index| columns[index].clone()).collect())
    })
}

/// `values` has a row for each of `names`, and a column for each of [`Design::samples`]. `column` names the groups.
pub fn of_samples(
    study: &Study,
    design: &Design,
    column: &str,
    names: Vec<String>,
    mut values: Array2<f32>,
    annotations: &[Attribute],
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
    let mut colours = (0..).map(Colour::series);
    if groups.len() > 1 {
        let levels = groups.iter().map(|group| group.name.clone()).zip(&mut colours).collect();
        let columns = samples.iter().map(|&sample| group_of(sample)).collect();
        strips.push(Strip { name: column.into(), levels, columns });
    }
    for annotation in annotations.iter().filter(|annotation| annotation.name != column) {
        let levels = levels_in_order(annotation);
        let level_of =
            |&sample: &usize| levels.iter().position(|&level| annotation.values[sample].as_deref() == Some(level));
        strips.push(Strip {
            name: annotation.name.clone(),
            levels: levels.iter().map(|level| level.to_string()).zip(&mut colours).collect(),
            columns: samples.iter().map(level_of).collect(),
        });
    }
    let order = if groups.len() > 1 { "by group and then " } else { "" };
    HeatMap {
        rows: rows.iter().map(|&row| names[row].clone()).collect(),
        columns: samples.iter().map(|&sample| study.samples[sample].clone()).collect(),
        columns_label: format!("{} samples, {order}along the first principal component of these rows", samples.len()),
        values: submatrix(&values, &rows, &columns),
        values_label: "Standard deviations from the mean".into(),
        ramp: Ramp::Diverging(LIMIT),
        strips,
    }
}

/// An order of the columns in which neighbours are alike. Clustering them would take seconds in a large cohort.
fn along_first_component(values: &Array2<f32>) -> Vec<usize> {
    let components = principal_components(values.view(), 1);
    match components.scores.rows().into_iter().next() {
        Some(scores) => ascending(&scores.to_vec()),
        None => (0..values.ncols()).collect(),
    }
}
