//! The part that each patient plays in a prognosis.

use super::Settings;
use crate::{
    Result, fail,
    numeric::{random::Random, vector::Moments},
    stats::{basic::pick, survival::MIN_EVENTS},
    study::{Design, Group, Study},
    validate::survival::{patients::Patients, signature::fingerprint},
};

/// Without a second cohort, each of this many folds is predicted from the others.
pub const OUTER_FOLDS: usize = 5;
const MIN_TRAINING_EVENTS: usize = 2 * MIN_EVENTS;

/// Groups here hold positions in `patients`.
pub struct Cohorts {
    pub patients: Patients,
    pub train: Group,
    /// Where genes are screened, if not inside the training folds.
    pub choose: Option<Group>,
    /// Empty if the model is cross-validated.
    pub tests: Vec<Group>,
    /// Fingerprints of the outcomes that the model will have seen.
    pub fitted_on: Vec<String>,
}

/// Patients whose risk is predicted by the model of one of the [`Schedule::groups`].
#[derive(Clone)]
pub struct Prediction {
    pub model: usize,
    pub patients: Vec<usize>,
}

/// Who is trained on, and who is predicted. The first group is the whole training cohort.
pub struct Schedule {
    pub groups: Vec<Vec<usize>>,
    /// For each set of tested patients: its name and its parts.
    pub tested: Vec<(String, Vec<Prediction>)>,
    /// In cross-validation, each fold but the first as predicted from those before it.
    pub forward: Vec<Prediction>,
}

impl Cohorts {
    pub fn new(settings: &Settings, study: &Study) -> Result<Self> {
        let everyone = Patients::of(&settings.model.endpoint, study, Design::of_everyone(study))?;
        let covariates = settings.model.covariates.beside(settings.cohort_column.as_slice());
        let whole = Group { name: "all patients".into(), samples: everyone.samples.clone() };
        let train = settings.train.as_ref().unwrap_or(&whole);
        let choose = settings.choose_on.as_ref().filter(|choose| choose.name != train.name);
        let seen: Vec<&Group> = [train].into_iter().chain(choose).collect();
        if let Some(both) = settings.test.iter().find(|test| seen.iter().any(|trained| trained.name == test.name)) {
            fail!(
                "{} cannot test a model that was chosen or trained on it. Test on another cohort, or on none to \
                 cross-validate.",
                both.name
            );
        }
        let within = |patients: &Patients, group: &Group| {
            patients.positions(|sample| group.samples.binary_search(&sample).is_ok())
        };
        let outcomes = |group: &&Group| fingerprint(&everyone.baseline.survival.select(&within(&everyone, group)));

        let taking_part = || seen.iter().copied().chain(&settings.test);
        let is_in = |sample| taking_part().any(|group| group.samples.binary_search(&sample).is_ok());
        let mut patients =
            everyone.without(|sample| !is_in(sample), "a cohort that was not chosen").adjusted(&covariates);
        patients.cohorts = patients.labels(settings.cohort_column.as_slice());
        let placed = |group: &Group, needed: usize| {
            let of_cohort = patients.select(&within(&patients, group));
            if of_cohort.baseline.survival.event_count() < needed {
                let lacking = covariates
                    .iter()
                    .map(|covariate| covariate.column)
                    .find(|column| everyone.select(&within(&everyone, group)).levels(column).is_empty());
                match lacking.filter(|_| !within(&everyone, group).is_empty()) {
                    Some(column) => fail!(
                        "Nobody in {} has a value for {}. Leave out that covariate, or that cohort.",
                        group.name,
                        column.name
                    ),
                    None => fail!(
                        "Too few events in {}: there are {}, and {needed} events are needed. Choose other cohorts or another endpoint.",
                        group.name,
                        of_cohort.size()
                    ),
                }
            }
            Ok(Group { name: group.name.clone(), samples: within(&patients, group) })
        };
        let cohorts = Self {
            train: placed(train, MIN_TRAINING_EVENTS)?,
            choose: choose.map(|group| placed(group, MIN_EVENTS)).transpose()?,
            tests: settings.test.iter().map(|group| placed(group, 1)).collect::<Result<_>>()?,
            fitted_on: seen.iter().map(outcomes).collect(),
            patients: patients.clone(),
        };
        cohorts.check_terms()?;
        Ok(cohorts)
    }

    /// A level that only the tested patients have would pass for the reference level.
    fn check_terms(&self) -> Result<()> {
        for (term, values) in self.patients.terms.iter().zip(&self.patients.baseline.covariates) {
            if Moments::of(&pick(values, &self.train.samples)).sd == 0.0 {
                fail!(
                    "\"{}\" does not vary in {}, so its effect cannot be learned. Spell the values of {} alike in all \
                     cohorts, or leave it out.",
                    term.label,
                    self.train.name,
                    term.source
                );
            }
        }
        Ok(())
    }

    /// A group for each part that a cohort plays.
    pub fn design(&self, study: &Study) -> Design {
        let mut design = self.patients.design(study);
        if self.choose.is_some() || !self.tests.is_empty() {
            let mut parts = vec![(&self.train, "training")];
            parts.extend(self.choose.iter().map(|group| (group, "screening")));
            parts.extend(self.tests.iter().map(|group| (group, "testing")));
            let group = |(group, part): (&Group, &str)| Group {
                name: format!("{} for {part}", group.name),
                samples: pick(&self.patients.samples, &group.samples),
            };
            design.groups = parts.into_iter().map(group).collect();
        }
        design
    }

    /// The cohorts whose outcomes judge the model.
    pub fn judges(&self) -> &[Group] {
        if self.tests.is_empty() { std::slice::from_ref(&self.train) } else { &self.tests }
    }

    /// The genes that vary, and are seldom missing, in every cohort.
    pub fn common_genes(&self, study: &Study) -> Vec<usize> {
        let groups = [&self.train].into_iter().chain(&self.choose).chain(&self.tests);
        let samples: Vec<Vec<usize>> = groups.map(|group| pick(&self.patients.samples, &group.samples)).collect();
        let mut genes = study.usable_genes(&samples.iter().map(Vec::as_slice).collect::<Vec<_>>());
        self.patients.design(study).keep_expressed(study, &mut genes);
        genes
    }

    pub fn schedule(&self, seed: u64) -> Schedule {
        let train = &self.train.samples;
        let mut groups = vec![train.clone()];
        if !self.tests.is_empty() {
            let whole =
                |test: &Group| (test.name.clone(), vec![Prediction { model: 0, patients: test.samples.clone() }]);
            return Schedule { groups, tested: self.tests.iter().map(whole).collect(), forward: Vec::new() };
        }
        let folds = Random::new(seed, "outer folds", 0).folds(train.len(), OUTER_FOLDS);
        let folds: Vec<Vec<usize>> = folds.iter().map(|fold| pick(train, &fold.held_out)).collect();
        let mut trial = |tested: usize, is_seen: &dyn Fn(usize) -> bool| {
            let seen: Vec<usize> =
                (0..OUTER_FOLDS).filter(|&fold| is_seen(fold)).flat_map(|fold| folds[fold].clone()).collect();
            let model = groups.iter().position(|group| *group == seen).unwrap_or(groups.len());
            if model == groups.len() {
                groups.push(seen);
            }
            Prediction { model, patients: folds[tested].clone() }
        };
        let crossed = (0..OUTER_FOLDS).map(|tested| trial(tested, &|fold| fold != tested)).collect();
        let forward = (1..OUTER_FOLDS).map(|tested| trial(tested, &|fold| fold < tested)).collect();
        Schedule { groups, tested: vec![(format!("{}, cross-validated", self.train.name), crossed)], forward }
    }
}
