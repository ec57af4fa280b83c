//! The genes that a model learns from.

use ndarray::Array2;

use super::model::{Gene, Model};
use crate::{
    numeric::{
        rank::mid_ranks,
        vector::{row, submatrix},
    },
    stats::basic::most_variable,
    study::{Design, GeneList, Kept, Study},
};

/// A gene that sits at its lowest value in more samples than this is mostly undetected, and would get a factor for that.
const MOST_UNDETECTED: f64 = 0.3;

pub struct Selection<'a> {
    pub most_variable: usize,
    pub extra: Option<&'a GeneList>,
    pub uses_percentiles: bool,
}

impl Selection<'_> {
    /// A model with its genes and no layers yet, and the number of genes that were unfit to be chosen.
    pub fn choose(&self, study: &Study, design: &Design) -> (Model, usize) {
        let samples = &design.samples();
        let mut usable = study.usable_genes(&[samples]);
        design.keep_expressed(study, &mut usable);
        let mut used = submatrix(&study.values, &usable, samples);
        if self.uses_percentiles {
            used = percentiles(used);
        }
        design.adjust(&mut used, Kept::Groups);
        let measure = |(at, &gene): (usize, &usize)| {
            is_detected(&study.expression(gene, samples)).then(|| Gene::measure(&study.genes[gene], row(&used, at)))
        };
        let candidates: Vec<Gene> =
            usable.iter().enumerate().filter_map(measure).filter(|gene| gene.sd > 0.0).collect();

        let variable = most_variable(&candidates.iter().map(|gene| gene.sd).collect::<Vec<_>>(), self.most_variable);
        let is_listed = |at: usize| self.extra.is_some_and(|list| list.contains(&candidates[at].name));
        let chosen = (0..candidates.len()).filter(|&at| variable.binary_search(&at).is_ok() || is_listed(at));
        let model = Model {
            samples: samples.len(),
            is_pooled: samples.iter().any(|&sample| study.is_normal[sample]),
            ranked_genes: if self.uses_percentiles { study.gene_names(&usable) } else { Vec::new() },
            genes: chosen.map(|at| candidates[at].clone()).collect(),
            layers: Vec::new(),
        };
        (model, study.genes.len() - candidates.len())
    }
}

fn is_detected(values: &[f32]) -> bool {
    let lowest = values.iter().copied().fold(f32::INFINITY, f32::min);
    values.iter().filter(|&&value| value == lowest).count() as f64 <= MOST_UNDETECTED * values.len() as f64
}

/// Replaces each value of genes by samples with its mid-rank within the sample, over the number of values there.
pub fn percentiles(mut values: Array2<f32>) -> Array2<f32> {
    for mut sample in values.columns_mut() {
        let ranks = mid_ranks(&sample.iter().copied().filter(|value| !value.is_nan()).collect::<Vec<_>>());
        for (value, rank) in sample.iter_mut().filter(|value| !value.is_nan()).zip(&ranks) {
            *value = (rank / ranks.len() as f64) as f32;
        }
    }
    values
}
