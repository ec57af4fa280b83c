//! Samples that look wrong: failed, outlying, of the other tissue or sex, or copies of each other.

mod look_alikes;
mod sex;

pub use sex::{maleness, stated_as_male};

use ndarray::Array2;

use super::{COHORT, Study, covariates::levels, rounded};
use crate::{
    numeric::{
        rank::{descending, median, quantile, sorted},
        vector::{Moments, dot, row, submatrix},
    },
    stats::basic::{pearson, pick},
};

/// Profiles have this many genes, out of evenly chosen ones, which keeps every check quick at any size.
const GENES: usize = 500;
const CANDIDATES: usize = 2000;
/// With fewer genes or samples, nothing is typical.
const LEAST_GENES: usize = 100;
const LEAST_SAMPLES: usize = 8;
/// A sample is an outlier, or has failed, if it lies this many times as far from the typical profile as most do.
const OUTLYING: f64 = 2.0;
const FAILED: f64 = 3.0;
/// A library has failed if it has less than this share of the median's reads.
const SHALLOW: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Failed,
    Outlier,
    LikeNormal,
    LikeTumour,
    OtherSex,
}

impl Fault {
    pub fn name(self) -> &'static str {
        ["failed", "an outlier", "a tumour among normals", "a normal among tumours", "of the other sex"][self as usize]
    }
}

pub struct Suspect {
    pub sample: usize,
    pub fault: Fault,
    pub evidence: String,
}

/// Each sample at some genes that every cohort has. Missing values take their cohort's mean.
pub struct Profiles {
    /// Samples by evenly chosen genes.
    even: Array2<f32>,
    /// Samples by the genes that vary most within cohorts, the most variable first, centred there.
    variable: Array2<f32>,
    cohorts: Vec<Vec<usize>>,
}

impl Profiles {
    pub fn new(study: &Study) -> Self {
        let everyone = Vec::from_iter(0..study.samples.len());
        let named = study
            .clinical
            .attribute(COHORT)
            .ok()
            .filter(|column| column.is_category() && !column.values.contains(&None));
        let cohorts: Vec<Vec<usize>> = match named {
            Some(column) => levels(column, &everyone).into_iter().map(|(_, samples)| samples).collect(),
            None => vec![everyone.clone()],
        };
        let is_measured = |&gene: &usize| {
            let missing = |cohort: &[usize]| cohort.iter().filter(|&&at| study.values[[gene, at]].is_nan()).count();
            cohorts.iter().all(|cohort| 5 * missing(cohort) <= cohort.len())
        };
        let genes: Vec<usize> = (0..study.genes.len()).filter(|gene| cohorts.len() == 1 || is_measured(gene)).collect();
        let genes: Vec<usize> = evenly(&genes, CANDIDATES).into_iter().filter(is_measured).collect();

        let mut filled = submatrix(&study.values, &genes, &everyone);
        let mut centred = filled.clone();
        for (gene, cohort) in (0..genes.len()).flat_map(|gene| cohorts.iter().map(move |cohort| (gene, cohort))) {
            let mean = Moments::of(&pick(row(&filled, gene), cohort)).mean as f32;
            for &sample in cohort {
                if filled[[gene, sample]].is_nan() {
                    filled[[gene, sample]] = mean;
                }
                centred[[gene, sample]] = filled[[gene, sample]] - mean;
            }
        }
        let squares: Vec<f32> = (0..genes.len()).map(|gene| dot(row(&centred, gene), row(&centred, gene))).collect();
        let most_variable: Vec<usize> =
            descending(&squares).into_iter().take(GENES).filter(|&gene| squares[gene] > 0.0).collect();
        let by_sample = |values: &Array2<f32>, genes: &[usize]| {
            submatrix(values, genes, &everyone).t().as_standard_layout().into_owned()
        };
        Self {
            even: by_sample(&filled, &evenly(&Vec::from_iter(0..genes.len()), GENES)),
            variable: by_sample(&centred, &most_variable),
            cohorts,
        }
    }

    /// The worst first. A sample is named once.
    pub fn suspects(&self, study: &Study) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        for cohort in &self.cohorts {
            suspects.extend(shallow(study, cohort));
            suspects.extend(sex::mismatches(study, cohort));
            if self.variable.ncols() >= LEAST_GENES {
                let (normals, tumours): (Vec<usize>, Vec<usize>) =
                    cohort.iter().partition(|&&sample| study.is_normal[sample]);
                suspects.extend(self.outliers(&tumours, &normals));
                suspects.extend(self.of_other_tissue(&tumours, &normals));
            }
        }
        suspects.sort_by_key(|suspect| (suspect.sample, suspect.fault));
        suspects.dedup_by_key(|suspect| suspect.sample);
        suspects.sort_by_key(|suspect| suspect.fault);
        suspects
    }

    /// Each tissue has its typical profile. Normal tissue varies less, so it is held to the tumours' distances.
    fn outliers(&self, tumours: &[usize], normals: &[usize]) -> Vec<Suspect> {
        let (mut suspects, mut usual_distance) = (Vec::new(), 0.0_f64);
        for samples in [tumours, normals].into_iter().filter(|samples| samples.len() >= LEAST_SAMPLES) {
            let typical = typical_profile(&self.even, samples);
            let distance = |&sample: &usize| {
                let squares = row(&self.even, sample).iter().zip(&typical).map(|(a, b)| f64::from((a - b) * (a - b)));
                squares.sum::<f64>().sqrt()
            };
            let distances: Vec<f64> = samples.iter().map(distance).collect();
            // Not the median: a large second subtype is no failure.
            usual_distance = usual_distance.max(quantile(&sorted(&distances), 0.75));
            for (&sample, distance) in
                samples.iter().zip(&distances).filter(|(_, distance)| **distance > OUTLYING * usual_distance)
            {
                let (times, correlation) = (distance / usual_distance, pearson(row(&self.even, sample), &typical));
                let evidence = format!(
                    "It lies {} times as far from the typical profile as most samples, and correlates with it at {}",
                    rounded(times),
                    rounded(correlation)
                );
                suspects.push(Suspect {
                    sample,
                    fault: if times > FAILED { Fault::Failed } else { Fault::Outlier },
                    evidence,
                });
            }
        }
        suspects
    }

    /// Places each sample on the line from the typical normal, at 0, to the typical tumour, at 1.
    fn of_other_tissue(&self, tumours: &[usize], normals: &[usize]) -> Vec<Suspect> {
        if tumours.len().min(normals.len()) < 5 {
            return Vec::new();
        }
        let [tumour, normal] = [tumours, normals].map(|samples| typical_profile(&self.variable, samples));
        let line: Vec<f32> = tumour.iter().zip(&normal).map(|(a, b)| a - b).collect();
        let place = |&sample: &usize| {
            f64::from((dot(row(&self.variable, sample), &line) - dot(&normal, &line)) / dot(&line, &line))
        };
        let normal_spread = 1.4826 * median(&normals.iter().map(|sample| place(sample).abs()).collect::<Vec<_>>());
        // If the normal samples scatter widely, the two tissues overlap and no sample can be called misplaced.
        if normal_spread > 0.15 || normal_spread.is_nan() {
            return Vec::new();
        }
        let like_normal = tumours.iter().filter(|sample| place(sample) < (2.5 * normal_spread).clamp(0.15, 0.3));
        let like_tumour = normals.iter().filter(|sample| place(sample) > 0.6);
        let suspect = |&sample: &usize, fault| {
            let evidence = format!(
                "On a line from the typical normal (0) to the typical tumour (1), it lies at {:.2}",
                place(&sample)
            );
            Suspect { sample, fault, evidence }
        };
        like_normal
            .map(|sample| suspect(sample, Fault::LikeNormal))
            .chain(like_tumour.map(|sample| suspect(sample, Fault::LikeTumour)))
            .collect()
    }
}

fn evenly(items: &[usize], most: usize) -> Vec<usize> {
    items.iter().copied().step_by(items.len().div_ceil(most).max(1)).collect()
}

/// Each gene's median, in up to a hundred of the samples.
fn typical_profile(profiles: &Array2<f32>, samples: &[usize]) -> Vec<f32> {
    let some = evenly(samples, 100);
    (0..profiles.ncols())
        .map(|gene| median(&some.iter().map(|&at| profiles[[at, gene]]).collect::<Vec<_>>()) as f32)
        .collect()
}

fn shallow(study: &Study, cohort: &[usize]) -> Vec<Suspect> {
    let reads: Vec<(usize, f64)> =
        cohort.iter().filter_map(|&sample| Some((sample, study.depth(sample)?.total))).collect();
    let typical = median(&reads.iter().map(|(_, total)| *total).collect::<Vec<_>>());
    let suspect = |(sample, total): (usize, f64)| Suspect {
        sample,
        fault: Fault::Failed,
        evidence: format!("It has {total:.0} reads, and the median library {typical:.0}"),
    };
    reads.into_iter().filter(|(_, total)| *total < SHALLOW * typical).map(suspect).collect()
}
