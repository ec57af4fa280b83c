//! Expression without the effects of strata and covariates.

use std::sync::Arc;

use ndarray::Array2;

use super::Design;
use crate::{
    numeric::vector::{Moments, row, row_mut, submatrix},
    stats::{
        basic::{pick, sum_of_products},
        nuisance::Nuisance,
        tails::{LnP, f_upper},
    },
    study::Study,
};

/// A smaller stratum's spread is too rough to divide by.
const LEAST_SCALED: usize = 10;

/// What adjusting leaves in the values.
#[derive(Clone, Copy, PartialEq)]
pub enum Kept {
    /// The groups play no part, so their labels can still be shuffled.
    Nothing,
    /// The difference between two groups, even where it runs along a covariate.
    Groups,
    /// That, and each stratum's own spread, so that log ratios keep their size.
    GroupsAndSpreads,
}

/// The F test of two groups' means.
#[derive(Clone, Copy)]
pub struct MeanDifference {
    pub f: f64,
    pub p: LnP,
}

struct Adjuster {
    nuisance: Nuisance,
    evens_spreads: bool,
    /// If the groups' difference is kept: who is a case, centred, and the residuals of that.
    cases: Option<[Vec<f64>; 2]>,
}

impl Adjuster {
    /// Keeps the gene's mean, and about its spread within the strata.
    fn apply(&self, gene: &mut [f32]) {
        let mut values: Vec<f64> = gene.iter().map(|&value| value.into()).collect();
        let mean = Moments::of(&values).mean;
        if self.evens_spreads {
            even_spreads(&mut values, &self.nuisance.strata);
        }
        self.nuisance.remove(&mut values);
        if let Some([cases, unexplained]) = &self.cases {
            let difference = sum_of_products(&values, unexplained) / sum_of_products(unexplained, unexplained);
            for (at, value) in values.iter_mut().enumerate() {
                *value += difference * (cases[at] - unexplained[at]);
            }
        }
        gene.iter_mut().zip(values).for_each(|(value, residual)| *value = (mean + residual) as f32);
    }
}

/// Platforms differ in spread as well as in level.
fn even_spreads(values: &mut [f64], strata: &[Vec<usize>]) {
    let moments: Vec<Moments> = strata.iter().map(|stratum| Moments::of(&pick(values, stratum))).collect();
    let squares: f64 = moments.iter().map(|stratum| stratum.count as f64 * stratum.sd * stratum.sd).sum();
    let pooled = (squares / moments.iter().map(|stratum| stratum.count).sum::<usize>() as f64).sqrt();
    for (stratum, Moments { count, mean, sd }) in strata.iter().zip(moments) {
        if count >= LEAST_SCALED && sd > 0.0 {
            stratum.iter().for_each(|&at| values[at] = mean + (values[at] - mean) * pooled / sd);
        }
    }
}

impl Design {
    fn adjuster(&self, samples: &[usize], kept: Kept) -> Option<Adjuster> {
        let nuisance = Nuisance::new(samples.len(), &self.strata_of(samples), &self.covariates_of(samples));
        let cases = (kept != Kept::Nothing && self.groups.len() == 2).then(|| {
            let mut cases = self.case().indicator(samples);
            Nuisance::new(samples.len(), &[], &[]).remove(&mut cases);
            let mut unexplained = cases.clone();
            nuisance.remove(&mut unexplained);
            [cases, unexplained]
        });
        let cases = cases.filter(|[_, unexplained]| sum_of_products(unexplained, unexplained) > 0.0);
        let evens_spreads = kept != Kept::GroupsAndSpreads && nuisance.strata.len() > 1;
        (nuisance.degrees() > 1).then_some(Adjuster { nuisance, evens_spreads, cases })
    }

    /// Adjusts rows that have a value for each of [`Self::samples`].
    pub fn adjust(&self, rows: &mut Array2<f32>, kept: Kept) {
        if let Some(adjuster) = self.adjuster(&self.samples(), kept) {
            (0..rows.nrows()).for_each(|index| adjuster.apply(row_mut(rows, index)));
        }
    }

    /// The study with adjusted values in the samples that take part. A gene that is itself a covariate becomes constant.
    pub fn adjusted(&self, study: &Study, kept: Kept) -> Study {
        let (mut adjusted, samples) = (study.clone(), self.samples());
        if let Some(adjuster) = self.adjuster(&samples, kept) {
            let values = Arc::make_mut(&mut adjusted.values);
            for gene in 0..values.nrows() {
                let mut taking_part = pick(row(values, gene), &samples);
                adjuster.apply(&mut taking_part);
                samples.iter().zip(taking_part).for_each(|(&sample, value)| values[[gene, sample]] = value);
            }
        }
        adjusted
    }

    /// Some genes' adjusted values in some of the samples that take part, in any order.
    pub fn values(&self, study: &Study, genes: &[usize], samples: &[usize], kept: Kept) -> Array2<f32> {
        let everyone = self.samples();
        let mut rows = submatrix(&study.values, genes, &everyone);
        self.adjust(&mut rows, kept);
        let places: Vec<usize> =
            samples.iter().map(|sample| everyone.partition_point(|other| other < sample)).collect();
        submatrix(&rows, &Vec::from_iter(0..genes.len()), &places)
    }

    /// Tests each gene for a difference between two groups, in a linear model with all that the design allows for.
    pub fn compare_means(&self, study: &Study, genes: &[usize]) -> Vec<MeanDifference> {
        let model = |samples: &[usize]| {
            let (nuisance, mut cases) = (self.nuisance(study, samples), self.case().indicator(samples));
            nuisance.remove(&mut cases);
            (nuisance, cases)
        };
        let test = |(nuisance, cases): &(Nuisance, Vec<f64>), mut values: Vec<f64>| {
            if !self.is_paired && nuisance.strata.len() > 1 {
                even_spreads(&mut values, &nuisance.strata);
            }
            nuisance.remove(&mut values);
            let (product, degrees) =
                (sum_of_products(&values, cases), values.len() as f64 - nuisance.degrees() as f64 - 1.0);
            let explained = product * product / sum_of_products(cases, cases);
            let f = explained / ((sum_of_products(&values, &values) - explained) / degrees);
            MeanDifference { f, p: if f >= 0.0 { f_upper(f, 1.0, degrees) } else { LnP::MISSING } }
        };
        let everyone = self.samples();
        let complete = model(&everyone);
        let compare = |&gene: &usize| {
            let measured: Vec<usize> =
                everyone.iter().copied().filter(|&at| !study.values[[gene, at]].is_nan()).collect();
            let values = study.expression(gene, &measured).into_iter().map(f64::from).collect();
            if measured.len() == everyone.len() { test(&complete, values) } else { test(&model(&measured), values) }
        };
        genes.iter().map(compare).collect()
    }
}
