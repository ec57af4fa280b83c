//! From settings to the standardised cohort.

use std::{collections::BTreeMap, sync::Arc};

use ndarray::Array2;

use super::{calling::EdgeRule, data::Data};
use crate::{
    Result,
    contract::{Cohort, Scope, field, nested},
    fail,
    numeric::{random::Random, vector::row},
    settings,
    stats::{basic::standardise_within, tails::LEVEL},
    study::{Design, GeneList, Kept, Pick, Study},
};

/// With fewer samples, hardly an edge can be told from chance.
const MIN_SAMPLES: usize = 40;
const AMPLE_SAMPLES: usize = 100;

settings! {
    pub struct Inputs {
        cohort: Cohort = nested(),
        /// The genes that may drive others.
        regulators: Pick<GeneList> = field::regulators(),
        /// The authors' cutoff takes Z at its word, and so lets through false edges, above all in few samples.
        edge_rule: EdgeRule = field::choice("Edges are called", &[
            ("shuffled", "At 5% false, measured on shuffled genes", EdgeRule::Shuffled),
            ("vbsr", "At Bonferroni's level, as in vbsr", EdgeRule::Nominal),
        ]).advanced(),
        /// For a quick look, explain only this many genes: a random sample that is the same for every seed.
        targets: Option<usize> = field::count("Target genes", 1..=1_000_000).optional().advanced(),
    }
}

pub struct Prepared {
    pub data: Arc<Data>,
    /// The study's gene for each row of the data.
    pub genes: Vec<usize>,
    pub design: Design,
    /// Regulators that were left out as copies of another, each with the place of that among the data's regulators.
    pub twins: Vec<(usize, usize)>,
    /// Such as "513 tumour samples".
    pub samples: String,
    pub cautions: Vec<String>,
}

impl Inputs {
    pub fn prepare(&self, study: &Study, seed: u64) -> Result<Prepared> {
        let (design, mut cautions) = (self.cohort.design(study)?, Vec::new());
        let (samples, count) = (design.groups[0].counted(), design.samples().len());
        if count < MIN_SAMPLES {
            fail!(
                "Too few samples: there are {samples}, and SPARROW needs {MIN_SAMPLES}. Choose a larger group, or \
                 add another cohort's matrix to stack them."
            );
        } else if count < AMPLE_SAMPLES {
            cautions.push(format!("With only {count} samples, just the strongest edges can be found."));
        }
        let adjusted = design.adjusted(study, Kept::Nothing);
        let usable = design.varying(&adjusted, design.genes_of_every_stratum(study));
        if usable.len() < study.genes.len() {
            let dropped = study.genes.len() - usable.len();
            cautions
                .push(format!("{dropped} genes were left out: constant, often missing, or expressed in few samples."));
        }
        let list = self.regulators.load()?;
        let mut values = adjusted.standardised(&usable, &design.samples());
        let copies = copies(study, &usable, &values, &list);
        let genes: Vec<usize> = usable.into_iter().filter(|gene| !copies.contains_key(gene)).collect();
        if !copies.is_empty() {
            cautions.push(copies_caution(&copies, study));
            // Two large matrices might not fit.
            drop(values);
            values = adjusted.standardised(&genes, &design.samples());
        }
        let regulators = list.as_regulators(study, &genes)?;
        let twin = |(&copy, original): (&usize, &usize)| {
            let place = regulators.iter().position(|&row| genes[row] == *original)?;
            list.contains(&study.genes[copy]).then_some((copy, place))
        };
        let twins = copies.iter().filter_map(twin).collect();
        let targets = Random::new(0, "sparrow targets", 0).subset(genes.len(), self.targets.unwrap_or(genes.len()));
        if targets.len() < genes.len() {
            let (some, all) = (targets.len(), genes.len());
            cautions.push(format!(
                "Only a random {some} of the {all} genes were explained, so scores are lower and rougher."
            ));
        }
        let level = LEVEL / (regulators.len() as f64 * genes.len() as f64);
        let nuisance = design.nuisance(study, &design.samples());
        let data = Arc::new(Data { values, regulators, targets, level, seed, nuisance });
        Ok(Prepared { data, genes, design, twins, samples, cautions })
    }
}

impl Prepared {
    /// The study's genes for some rows of the data.
    pub fn genes_of(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().map(|&row| self.genes[row]).collect()
    }

    /// The genes of some regulators, given by their places, with those places. Each is followed by its twins.
    pub fn with_twins(&self, regulators: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let family = |&place: &usize| {
            let twins = self.twins.iter().copied().filter(move |&(_, original)| original == place);
            [(self.genes[self.data.regulators[place]], place)].into_iter().chain(twins)
        };
        regulators.iter().flat_map(family).unzip()
    }

    pub fn methods(&self) -> String {
        format!(
            "Genes were standardised over {}.{} {} of {} genes were taken as targets of {} candidate regulators.",
            self.samples,
            self.design.describe_adjustment(),
            self.data.targets.len(),
            self.genes.len(),
            self.data.regulators.len()
        )
    }
}

/// For a view: the genes as the fit had them, standardised within each of its cohorts, with those side by side.
pub fn stacked(scope: &Scope, genes: &[usize], cohorts: &[Vec<usize>]) -> Array2<f32> {
    let mut values = scope.findings.expression(&scope.study, genes, &cohorts.concat());
    let mut columns = 0..;
    let side_by_side: Vec<Vec<usize>> =
        cohorts.iter().map(|cohort| columns.by_ref().take(cohort.len()).collect()).collect();
    standardise_within(&mut values, &side_by_side);
    values.mapv_into(|value| if value.is_nan() { 0.0 } else { value })
}

/// Each gene with the very values of another, and that other: a regulator if possible. Fitted side by side, copies
/// would share their edges out at random.
fn copies(study: &Study, genes: &[usize], values: &Array2<f32>, regulators: &GeneList) -> BTreeMap<usize, usize> {
    let mut order: Vec<usize> = (0..genes.len()).collect();
    order.sort_by_cached_key(|&at| !regulators.contains(&study.genes[genes[at]]));
    let (mut originals, mut copies) = (BTreeMap::<&[u32], usize>::new(), BTreeMap::new());
    for at in order {
        let original = *originals.entry(bytemuck::cast_slice(row(values, at))).or_insert(at);
        if original != at {
            copies.insert(genes[at], genes[original]);
        }
    }
    copies
}

fn copies_caution(copies: &BTreeMap<usize, usize>, study: &Study) -> String {
    let example =
        |(&copy, &original): (&usize, &usize)| format!("{}, a copy of {}", study.genes[copy], study.genes[original]);
    format!(
        "Duplicated genes: {} have the very values of another (such as {}). Each was fitted once, and regulators that are \
         copies share their score.",
        copies.len(),
        copies.iter().take(3).map(example).collect::<Vec<_>>().join("; ")
    )
}
