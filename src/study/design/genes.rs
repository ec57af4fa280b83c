//! The genes that a design can test.

use super::{Design, Group};
use crate::{
    numeric::vector::{Moments, row},
    stats::basic::{members, pick},
    study::{Study, prepare::counts::CountFilter},
};

/// A gene must differ from its lowest value in this share of the samples. Otherwise a handful would decide its test.
const LEAST_DETECTED_SHARE: f64 = 0.1;

impl Design {
    /// The genes that vary and are seldom missing in each group, and that enough samples express.
    pub fn genes(&self, study: &Study) -> Vec<usize> {
        let groups: Vec<&[usize]> = self.groups.iter().map(|group| group.samples.as_slice()).collect();
        let mut genes = study.usable_genes(&groups);
        self.keep_expressed(study, &mut genes);
        genes
    }

    /// Those of [`Self::genes`] that every stratum has measured, as methods that correlate genes need.
    pub fn genes_of_every_stratum(&self, study: &Study) -> Vec<usize> {
        let (mut genes, samples) = (self.genes(study), self.samples());
        let strata = members(&self.strata_of(&samples), samples.len());
        let is_measured =
            |gene: usize, stratum: &[usize]| stratum.iter().any(|&at| !study.values[[gene, samples[at]]].is_nan());
        genes.retain(|&gene| strata.iter().all(|stratum| is_measured(gene, stratum)));
        genes
    }

    /// Those of the genes that still vary in every group once they are `adjusted`, as a covariate itself does not.
    pub fn varying(&self, adjusted: &Study, mut genes: Vec<usize>) -> Vec<usize> {
        let varies = |gene: usize, group: &Group| Moments::of(&adjusted.expression(gene, &group.samples)).sd > 0.0;
        if !self.terms.is_empty() || !self.strata.labels.is_empty() {
            genes.retain(|&gene| self.groups.iter().all(|group| varies(gene, group)));
        }
        genes
    }

    /// Leaves out genes that few samples express. Of counts, that is edgeR's rule for the design's smallest group.
    pub fn keep_expressed(&self, study: &Study, genes: &mut Vec<usize>) {
        let samples = self.samples();
        let smallest =
            self.groups.iter().map(|group| group.samples.len()).min().unwrap_or(0).min(samples.len().div_ceil(2));
        let filter = CountFilter::of_log_values(study, &samples, smallest);
        genes.retain(|&gene| {
            let values = pick(row(&study.values, gene), &samples);
            is_detected(&values) && filter.as_ref().is_none_or(|filter| filter.passes(&values))
        });
    }
}

fn is_detected(values: &[f32]) -> bool {
    let lowest = values.iter().fold(f32::INFINITY, |lowest, &value| if value < lowest { value } else { lowest });
    let above = values.iter().filter(|&&value| value > lowest).count();
    above as f64 >= LEAST_DETECTED_SHARE * values.len() as f64
}
