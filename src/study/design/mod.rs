//! Who is compared: which tissue, which sample of each patient, pairs, cohorts and covariates.
//!
//! Every analysis of samples gets a [`Design`] from its settings, and picks no samples of its own. It then honours
//! strata and covariates in one of two ways: as terms of its model ([`Design::nuisance`]), or by working on values
//! from which they were removed ([`Design::adjusted`]). Shuffles stay within [`Design::blocks`].

mod adjust;
mod choose;
mod describe;
mod genes;
mod units;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use adjust::Kept;
pub use choose::Tissue;
pub use describe::LeftOut;

use super::{Study, covariates::Term};
use crate::{
    numeric::random::Random,
    stats::{
        basic::{members, pick},
        nuisance::Nuisance,
    },
};

/// Some samples, in rising order, under a name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub samples: Vec<usize>,
}

/// Samples are compared only with those of their stratum, such as their cohort.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Strata {
    /// The clinical columns that make them.
    pub columns: Vec<String>,
    /// For each sample of the study; empty if there are no strata.
    pub labels: Vec<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Design {
    /// One cohort, the cases and then the controls, or several phenotypes. No patient is in a group twice.
    pub groups: Vec<Group>,
    pub left_out: Vec<LeftOut>,
    pub strata: Strata,
    /// The covariates' terms, each with a value for every sample of the study.
    pub terms: Vec<(Term, Vec<f64>)>,
    /// Whether each case is compared with the same patient's control.
    pub is_paired: bool,
    /// What the samples were used for, if that is only a part of the analysis: "Spreads are those of".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub used_for: Option<String>,
}

impl Design {
    /// Everyone who takes part, in rising order.
    pub fn samples(&self) -> Vec<usize> {
        let mut samples = self.samples_by_group();
        samples.sort_unstable();
        samples
    }

    /// Everyone who takes part, one group after another.
    pub fn samples_by_group(&self) -> Vec<usize> {
        self.groups.iter().flat_map(|group| group.samples.iter().copied()).collect()
    }

    /// The first of two groups.
    pub fn case(&self) -> &Group {
        &self.groups[0]
    }

    /// The second of two groups.
    pub fn control(&self) -> &Group {
        &self.groups[1]
    }

    /// The strata of these samples; nothing if there are none.
    pub fn strata_of(&self, samples: &[usize]) -> Vec<usize> {
        if self.strata.labels.is_empty() { Vec::new() } else { pick(&self.strata.labels, samples) }
    }

    /// Each term's values in these samples.
    pub fn covariates_of(&self, samples: &[usize]) -> Vec<Vec<f64>> {
        self.terms.iter().map(|(_, values)| pick(values, samples)).collect()
    }

    /// The same, and an indicator of each stratum but the first, for a model that has its own intercept.
    pub fn model_columns(&self, samples: &[usize]) -> Vec<Vec<f64>> {
        let strata = self.strata_of(samples);
        let indicator = |stratum: &usize| strata.iter().map(|other| f64::from(other == stratum)).collect();
        let mut columns = self.covariates_of(samples);
        columns.extend(BTreeSet::from_iter(&strata).into_iter().skip(1).map(indicator));
        columns
    }

    /// What a linear model of these samples must allow for: covariates, and strata or else the pairs.
    pub fn nuisance(&self, study: &Study, samples: &[usize]) -> Nuisance {
        let strata = if self.is_paired { pick(&study.patients, samples) } else { self.strata_of(samples) };
        Nuisance::new(samples.len(), &strata, &self.covariates_of(samples))
    }

    /// The same and the groups too, so that only chance is left of a gene.
    pub fn nuisance_with_groups(&self, study: &Study, samples: &[usize]) -> Nuisance {
        let mut with_groups = self.clone();
        let term = |group: &Group| (Term::default(), group.indicator(&Vec::from_iter(0..study.samples.len())));
        with_groups.terms.extend(self.groups.iter().map(term));
        with_groups.nuisance(study, samples)
    }

    /// The positions in `samples` among which labels may be shuffled: strata, and within them patients who are in both
    /// groups. Where those are few, swapping them would hardly mix the groups. They are then shuffled like the rest,
    /// which errs on the safe side, since pairs make the real groups more alike than shuffled ones.
    pub fn blocks(&self, study: &Study, samples: &[usize]) -> Vec<Vec<usize>> {
        let mut pairs = self.patients_in_several_groups(study);
        if self.groups.iter().any(|group| 2 * pairs.len() < group.samples.len()) {
            pairs.clear();
        }
        let block = |&sample: &usize| match study.patients[sample] {
            patient if pairs.contains(&patient) => study.samples.len() + patient,
            _ => self.strata.labels.get(sample).copied().unwrap_or(0),
        };
        members(&samples.iter().map(block).collect::<Vec<_>>(), samples.len())
    }

    fn patients_in_several_groups(&self, study: &Study) -> BTreeSet<usize> {
        let (mut seen, mut several) = (BTreeSet::new(), BTreeSet::new());
        for group in &self.groups {
            let patients: BTreeSet<usize> = group.samples.iter().map(|&sample| study.patients[sample]).collect();
            several.extend(patients.intersection(&seen));
            seen.extend(patients);
        }
        several
    }

    /// Whether every patient has a sample in both of two groups.
    pub fn has_only_pairs(&self, study: &Study) -> bool {
        let pairs = self.patients_in_several_groups(study).len();
        pairs > 1 && self.groups.iter().all(|group| group.samples.len() == pairs)
    }

    /// Splits all samples of the study in two at random. A patient's samples stay together, and both halves get
    /// equal shares of each group and stratum.
    pub fn halves(&self, study: &Study, random: &mut Random) -> [Vec<usize>; 2] {
        let mut roles: BTreeMap<usize, Vec<[usize; 2]>> =
            study.patients.iter().map(|&patient| (patient, Vec::new())).collect();
        for (index, group) in self.groups.iter().enumerate() {
            for &sample in &group.samples {
                let stratum = self.strata.labels.get(sample).copied().unwrap_or(0);
                roles.entry(study.patients[sample]).or_default().push([stratum, index]);
            }
        }
        let mut patients: Vec<usize> = roles.keys().copied().collect();
        random.shuffle(&mut patients);
        patients.sort_by_key(|patient| &roles[patient]);
        let first_half: BTreeSet<usize> = patients.into_iter().step_by(2).collect();
        (0..study.samples.len()).partition(|&sample| first_half.contains(&study.patients[sample])).into()
    }
}
