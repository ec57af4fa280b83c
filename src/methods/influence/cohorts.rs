//! What EGO and its rivals are given: a network, and cohorts of cases with their controls.

use std::collections::BTreeMap;

use super::topology::{Topology, few_shared};
use crate::{
    Result,
    contract::{Groups, field, nested},
    fail,
    numeric::random::Random,
    settings,
    study::{Attribute, Design, Network, Pick, Study},
};

/// A cohort with fewer controls of its own is compared with all controls.
const MIN_OWN_CONTROLS: usize = 3;
const MAX_COHORTS: usize = 20;

settings! {
    pub struct Inputs {
        groups: Groups = nested(),
        /// The interactions along which influence spreads. Directions are ignored.
        network: Pick<Network> = field::resource("Network", "string"),
        /// A clinical column that sorts the samples into cohorts, whose genes are then compared.
        cohorts: Option<Attribute> = field::column("Cohorts", Attribute::is_category)
            .optional()
            .default_from(|form| {
                let column = form.scope.study.clinical.attribute("cohort").ok()?;
                (column.name != form.value("group") && column.levels().len() <= MAX_COHORTS).then(|| column.name.clone())
            }),
        /// Splits cases and controls at random into two independent halves, to see which genes recur.
        halves: bool = field::switch("Split into halves"),
        /// Edges below this confidence are left out, where the network gives one.
        confidence: f64 = field::number("Confidence cut", 0.0..=1.0).default(0).advanced(),
    }
}

pub struct Cohort {
    pub name: String,
    pub cases: Vec<usize>,
    pub controls: Vec<usize>,
}

/// The inputs, matched to a study.
pub struct Setup {
    pub topology: Topology,
    /// The study's gene at each node, in rising order.
    pub genes: Vec<usize>,
    pub cohorts: Vec<Cohort>,
    pub design: Design,
    pub cautions: Vec<String>,
}

impl Inputs {
    pub fn set_up(&self, study: &Study, seed: u64) -> Result<Setup> {
        let network = self.network.load()?;
        if self.confidence > 0.0 && network.confidences.is_empty() {
            fail!("This network gives no confidences. Set the confidence cut to 0, or give a network that has them.");
        }
        let mut design = self.groups.design(study)?;
        let (topology, genes) = Topology::in_study(&network, study, self.confidence as f32)?;
        let mut cautions = Vec::from_iter(few_shared(&network, study));
        let mut cohorts = self.named_cohorts(&mut design)?;
        if self.halves {
            cohorts = halve(&cohorts, study, seed)?;
        }
        let shares_controls = |at: usize| {
            cohorts[..at].iter().any(|earlier| earlier.controls.iter().any(|one| cohorts[at].controls.contains(one)))
        };
        if (0..cohorts.len()).any(shares_controls) {
            cautions.push("Cohorts share their controls, so any quirk of those controls inflates the overlap.".into());
        }
        Ok(Setup { topology, genes, cohorts, design, cautions })
    }

    fn named_cohorts(&self, design: &mut Design) -> Result<Vec<Cohort>> {
        if let Some(column) = &self.cohorts {
            let cases = design.case().samples.clone();
            let lacks_cohort = |sample: usize| column.values[sample].is_none() && cases.binary_search(&sample).is_ok();
            design.leave_out(&format!("no {}", column.name), lacks_cohort);
        }
        let (case, control) = (design.case(), design.control());
        let Some(column) = &self.cohorts else {
            let (name, cases, controls) = (case.name.clone(), case.samples.clone(), control.samples.clone());
            return Ok(vec![Cohort { name, cases, controls }]);
        };
        let mut cases = BTreeMap::<&String, Vec<usize>>::new();
        for &sample in &case.samples {
            column.values[sample].iter().for_each(|name| cases.entry(name).or_default().push(sample));
        }
        if !(1..=MAX_COHORTS).contains(&cases.len()) {
            let (name, count) = (&column.name, cases.len());
            fail!("\"{name}\" sorts the cases into {count} cohorts. Choose a column that makes 1 to {MAX_COHORTS}.");
        }
        let cohort = |(name, cases): (&String, Vec<usize>)| {
            let mut of_cohort = control.samples.clone();
            of_cohort.retain(|&sample| column.values[sample].as_ref() == Some(name));
            // Another stratum's controls would differ for that reason alone.
            let controls = if of_cohort.len() >= MIN_OWN_CONTROLS || design.strata.columns.contains(&column.name) {
                of_cohort
            } else {
                control.samples.clone()
            };
            Cohort { name: name.clone(), cases, controls }
        };
        Ok(cases.into_iter().map(cohort).collect())
    }

    /// For a methods section.
    pub fn describe(&self, setup: &Setup) -> String {
        let (case, control) = (setup.design.case(), setup.design.control());
        let sizes = |cohort: &Cohort| format!("{} against {}", cohort.cases.len(), cohort.controls.len());
        let samples = match &setup.cohorts[..] {
            [only] => sizes(only),
            all => all.iter().map(|one| format!("{}: {}", one.name, sizes(one))).collect::<Vec<_>>().join("; "),
        };
        let cut =
            if self.confidence > 0.0 { format!(", confidence {} or more", self.confidence) } else { String::new() };
        let (nodes, edges) = (setup.topology.node_count(), setup.topology.edge_count());
        format!(
            "{} with {} ({samples}) on a network of {nodes} measured genes and {edges} edges{cut}",
            case.name, control.name
        )
    }
}

/// A patient's samples stay together, and the halves get equal shares of patients with cases, controls or both.
fn halve(cohorts: &[Cohort], study: &Study, seed: u64) -> Result<Vec<Cohort>> {
    let mut halves = Vec::new();
    for cohort in cohorts {
        let mut kinds = BTreeMap::<usize, usize>::new();
        for (samples, kind) in [(&cohort.cases, 1), (&cohort.controls, 2)] {
            samples.iter().for_each(|&sample| *kinds.entry(study.patients[sample]).or_default() |= kind);
        }
        let mut patients: Vec<usize> = kinds.keys().copied().collect();
        Random::new(seed, "halves", 0).shuffle(&mut patients);
        // Cases only, both, controls only: so the patients with cases stand together, as do those with controls.
        patients.sort_by_key(|patient| [0, 0, 2, 1][kinds[patient]]);
        let sides: BTreeMap<usize, usize> = patients.into_iter().zip([0, 1].into_iter().cycle()).collect();
        for side in 0..2 {
            let [cases, controls] = [&cohort.cases, &cohort.controls].map(|all| {
                all.iter().copied().filter(|&sample| sides[&study.patients[sample]] == side).collect::<Vec<_>>()
            });
            if cases.is_empty() || controls.is_empty() {
                fail!(
                    "\"{}\" cannot be halved without cases and controls from two patients each. Leave it whole.",
                    cohort.name
                );
            }
            let name = if cohorts.len() > 1 { format!("{}, half", cohort.name) } else { "Half".into() };
            halves.push(Cohort { name: format!("{name} {}", side + 1), cases, controls });
        }
    }
    Ok(halves)
}
