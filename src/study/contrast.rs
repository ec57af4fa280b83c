//! A design as a linear model, and the moderated tests of genes in it.

use super::{Design, Group, Study};
use crate::{
    numeric::vector::row,
    stats::{
        basic::pick,
        moderated::{Model, Test, Tests, Variances, test_rows},
    },
};

/// A gene that few samples express is still tested if this share of one group does.
const EXPRESSING_SHARE: f64 = 0.7;
const LEAST_EXPRESSING: usize = 3;

/// The moderated test of each gene between two sets of samples, in a study that needs no further adjustment. It is the
/// baseline that other methods are read against.
pub fn compare_levels(study: &Study, genes: &[usize], sides: [&[usize]; 2], is_paired: bool) -> Vec<Test> {
    let group = |samples: &[usize]| {
        let mut samples = samples.to_vec();
        samples.sort_unstable();
        Group { name: String::new(), samples }
    };
    let design = Design { groups: sides.map(group).into(), is_paired, ..Design::default() };
    design.test_genes(study, genes, &design.model_of_groups(study)).rows
}

impl Design {
    /// A model of some samples that allows for covariates, and for pairs or else strata. `tested` has a value for each.
    pub fn model(&self, study: &Study, samples: &[usize], tested: &[Vec<f64>]) -> Model {
        let strata = if self.is_paired { pick(&study.patients, samples) } else { self.strata_of(samples) };
        Model::new(samples, &strata, &self.covariates_of(samples), tested)
    }

    /// Tests each group against the controls: any further groups in their order, and the cases last.
    pub fn model_of_groups(&self, study: &Study) -> Model {
        let samples = self.samples();
        let tested = self.groups[2..].iter().chain([self.case()]).map(|group| group.indicator(&samples));
        self.model(study, &samples, &tested.collect::<Vec<_>>())
    }

    /// The genes whose levels can be compared. Unlike [`Self::genes`], it keeps those that are off in one group.
    pub fn genes_to_compare(&self, study: &Study) -> Vec<usize> {
        let all = 0..study.genes.len();
        let mut genes = Vec::from_iter(all.clone());
        self.keep_expressed(study, &mut genes);
        if !study.preparation.has_count_filter {
            let rare = all.filter(|gene| genes.binary_search(gene).is_err());
            let specific: Vec<usize> = rare.filter(|&gene| self.is_on_in_one_group(row(&study.values, gene))).collect();
            genes.extend(specific);
            genes.sort_unstable();
        }
        genes.retain(|&gene| self.is_mostly_measured(row(&study.values, gene)));
        genes
    }

    fn is_on_in_one_group(&self, values: &[f32]) -> bool {
        let everyone = self.groups.iter().flat_map(|group| &group.samples).map(|&sample| values[sample]);
        let lowest = everyone.fold(f32::INFINITY, |lowest, value| if value < lowest { value } else { lowest });
        self.groups.iter().any(|group| {
            let expressing = group.samples.iter().filter(|&&sample| values[sample] > lowest).count();
            expressing >= LEAST_EXPRESSING && expressing as f64 >= EXPRESSING_SHARE * group.samples.len() as f64
        })
    }

    #[inline(never)]
    fn is_mostly_measured(&self, values: &[f32]) -> bool {
        let has_gap = values.iter().fold(false, |has_gap, value| has_gap | value.is_nan());
        !has_gap
            || self.groups.iter().all(|group| {
                2 * group.samples.iter().filter(|&&sample| values[sample].is_nan()).count() <= group.samples.len()
            })
    }

    /// Whether every sample that takes part was given as read counts.
    pub fn has_counts(&self, study: &Study) -> bool {
        self.groups.iter().flat_map(|group| &group.samples).all(|&sample| study.depth(sample).is_some())
    }

    /// Moderated tests of genes: with precision weights for counts, and otherwise with a trend in the variances.
    pub fn test_genes(&self, study: &Study, genes: &[usize], model: &Model) -> Tests {
        let offset =
            |sample| study.depth(sample).map_or(f64::NAN, |depth| libm::log2((depth.effective_size() + 1.0) / 1e6));
        let offsets: Vec<f64> = (0..study.samples.len()).map(offset).collect();
        let variances = if self.has_counts(study) { Variances::Counts { offsets: &offsets } } else { Variances::Trend };
        test_rows(&study.values, genes, model, variances)
    }
}
