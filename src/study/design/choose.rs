//! The steps from chosen groups to a design. Each counts whom it leaves out.

use std::collections::{BTreeMap, BTreeSet};

use super::{Design, Group, LeftOut, Strata};
use crate::{
    Result, error,
    job::wire,
    stats::{basic::sum_of_products, nuisance::Nuisance},
    study::{
        Attribute, Study,
        covariates::{Covariate, terms},
        fold,
    },
};

/// Covariates that explain more than this share of the difference between the groups leave nothing to test.
const CONFOUNDED_SHARE: f64 = 0.95;
const NORMAL_TISSUE: &str = "normal tissue";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tissue {
    /// Tumours, except in a group that stands for normal tissue.
    Tumour,
    Normal,
    All,
}

impl Design {
    /// These groups as they are. Everyone else is left out.
    pub fn new(study: &Study, groups: Vec<Group>) -> Self {
        let mut design = Self { groups, ..Self::default() };
        let chosen = design.samples();
        let others = (0..study.samples.len()).filter(|sample| chosen.binary_search(sample).is_err());
        let (normals, tumours): (Vec<usize>, Vec<usize>) = others.partition(|&sample| study.is_normal[sample]);
        LeftOut::note(&mut design.left_out, "in no group that was chosen", tumours.len());
        LeftOut::note(&mut design.left_out, NORMAL_TISSUE, normals.len());
        design
    }

    /// The whole study as one group.
    pub fn of_everyone(study: &Study) -> Self {
        Self::new(study, vec![Group { name: "all".into(), samples: (0..study.samples.len()).collect() }])
    }

    pub fn leave_out(&mut self, reason: &str, is_left_out: impl Fn(usize) -> bool) {
        for group in &mut self.groups {
            let count = group.samples.extract_if(.., |sample| is_left_out(*sample)).count();
            LeftOut::note(&mut self.left_out, reason, count);
        }
    }

    /// A patient's trait, such as sex, also marks their normal tissue, which must not enter the trait's groups.
    pub fn keep_tissue(&mut self, study: &Study, tissue: Tissue) {
        let normals_in = |samples: &[usize]| samples.iter().filter(|&&sample| study.is_normal[sample]).count();
        let (all_normals, is_contrast) = (normals_in(&self.samples()), self.groups.len() > 1);
        for group in &mut self.groups {
            let (normals, size) = (normals_in(&group.samples), group.samples.len());
            let stands_for_normal = normals == size || is_contrast && normals == all_normals && 5 * normals >= 4 * size;
            let wants_normal = match tissue {
                Tissue::Tumour => stands_for_normal,
                Tissue::Normal => true,
                Tissue::All => continue,
            };
            let count = group.samples.extract_if(.., |sample| study.is_normal[*sample] != wants_normal).count();
            LeftOut::note(&mut self.left_out, if wants_normal { "tumour tissue" } else { NORMAL_TISSUE }, count);
        }
    }

    /// Leaves out those who lack a value in any of the columns.
    pub fn require<'a>(&mut self, columns: impl IntoIterator<Item = &'a Attribute>) {
        for column in columns {
            self.leave_out(&format!("no {}", column.name), |sample| column.values[sample].is_none());
        }
    }

    /// Keeps one sample of each patient and tissue in each group: one that `is_usable`, and the primary tumour if a
    /// column `sample_type` names it.
    pub fn keep_one_per_patient(&mut self, study: &Study, is_usable: impl Fn(usize) -> bool) {
        let kinds = study.clinical.attribute("sample_type").ok();
        let is_primary = |sample: usize| {
            kinds.and_then(|kinds| kinds.values[sample].as_ref()).is_some_and(|kind| fold(kind).starts_with("primary"))
        };
        // Samples are in order of their values, so taking the first would bias the first gene downwards.
        let lot = |sample: usize| {
            let values = study.values.column(sample).into_iter().take(64);
            wire::checksum(&values.flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>())
        };
        let merit = |&sample: &usize| (is_usable(sample), is_primary(sample), lot(sample));
        let mut seconds = BTreeSet::new();
        for group in &self.groups {
            let mut by_patient = BTreeMap::<_, Vec<usize>>::new();
            for &sample in &group.samples {
                by_patient.entry((study.patients[sample], study.is_normal[sample])).or_default().push(sample);
            }
            for mut samples in by_patient.into_values().filter(|samples| samples.len() > 1) {
                samples.sort_by_cached_key(merit);
                samples.pop();
                seconds.extend(samples);
            }
        }
        self.leave_out("second sample of a patient", |sample| seconds.contains(&sample));
    }

    /// Keeps the patients who are in both groups, and compares each with themselves.
    pub fn pair(&mut self, study: &Study) -> Result<()> {
        let pairs = self.patients_in_several_groups(study);
        if pairs.is_empty() {
            let problem = error!(
                "No case in \"{}\" has a control from the same patient. Add a column \"patient\" to the clinical table, \
                 or compare the groups without pairing.",
                self.case().name
            );
            return Err(problem.remedy("paired", "false"));
        }
        self.leave_out("not one of a pair", |sample| !pairs.contains(&study.patients[sample]));
        self.is_paired = true;
        Ok(())
    }

    /// Makes a stratum of each combination of the columns' values. Everyone must have those.
    pub fn stratify(&mut self, study: &Study, columns: &[Attribute]) {
        // Numbered by their first samples, so that the cohorts' names play no part.
        let mut numbers = BTreeMap::new();
        let label = |sample: usize| {
            let (values, next) = (columns.iter().map(|column| &column.values[sample]), numbers.len());
            *numbers.entry(values.collect::<Vec<_>>()).or_insert(next)
        };
        let labels: Vec<usize> = (0..study.samples.len()).map(label).collect();
        let present: BTreeSet<usize> = self.samples().into_iter().map(|sample| labels[sample]).collect();
        if present.len() > 1 {
            self.strata = Strata { columns: columns.iter().map(|column| column.name.clone()).collect(), labels };
        }
    }

    /// Leaves out the strata that lack one of two groups, and so have nothing to compare. Fails if all do.
    pub fn keep_shared_strata(&mut self) -> Result<()> {
        let Strata { columns, labels } = self.strata.clone();
        if labels.is_empty() {
            return Ok(());
        }
        let [of_cases, of_controls] =
            [self.case(), self.control()].map(|group| BTreeSet::from_iter(self.strata_of(&group.samples)));
        let columns = columns.join(" and ");
        if of_cases.is_disjoint(&of_controls) {
            let problem = error!(
                "\"{}\" and \"{}\" never share a {columns}, so their difference cannot be told from that of {columns}. \
                 Add samples of both groups from one {columns}, or group by {columns} if that is your question.",
                self.case().name,
                self.control().name
            );
            return Err(problem.remedy("group", ""));
        }
        let is_shared = |sample: usize| of_cases.contains(&labels[sample]) && of_controls.contains(&labels[sample]);
        self.leave_out(&format!("in a {columns} without the other group"), |sample| !is_shared(sample));
        Ok(())
    }

    /// Everyone must have every covariate.
    pub fn adjust_for(&mut self, study: &Study, covariates: &[Covariate]) -> Result<()> {
        let samples = self.samples();
        for (term, values) in terms(covariates, &samples, &study.clinical.references) {
            let mut by_sample = vec![f64::NAN; study.samples.len()];
            samples.iter().zip(values).for_each(|(&sample, value)| by_sample[sample] = value);
            self.terms.push((term, by_sample));
        }
        let degrees = Nuisance::new(samples.len(), &self.strata_of(&samples), &self.covariates_of(&samples)).degrees();
        if degrees > 1 && 2 * degrees > samples.len() {
            let problem = error!(
                "Strata and covariates take {degrees} numbers to describe, which is too many for {} samples. Adjust \
                 for less, or merge rare levels.",
                samples.len()
            );
            return Err(problem.remedy("covariates", ""));
        }
        Ok(())
    }

    /// Fails if being in a group follows from the strata and the covariates.
    pub fn check_is_separable(&self, group: &Group) -> Result<()> {
        let samples = self.samples();
        let unexplained = |covariates: &[Vec<f64>]| {
            let mut members = group.indicator(&samples);
            Nuisance::new(samples.len(), &self.strata_of(&samples), covariates).remove(&mut members);
            sum_of_products(&members, &members)
        };
        let within_strata = unexplained(&[]);
        let (culprits, setting) = if within_strata == 0.0 && !self.strata.columns.is_empty() {
            (self.strata.columns.join(" and "), "group")
        } else if unexplained(&self.covariates_of(&samples)) < (1.0 - CONFOUNDED_SHARE) * within_strata {
            (self.covariate_names().join(" and "), "covariates")
        } else {
            return Ok(());
        };
        let problem = error!(
            "Being in \"{}\" follows from {culprits}, so the two cannot be told apart. Compare other groups, or group by \
             {culprits} if that is your question.",
            group.name
        );
        Err(problem.remedy(setting, ""))
    }
}

impl Group {
    /// For each of the samples, 1 if it is in this group and 0 if not.
    pub fn indicator(&self, samples: &[usize]) -> Vec<f64> {
        samples.iter().map(|sample| f64::from(self.samples.binary_search(sample).is_ok())).collect()
    }
}
