//! The raw measures of perturbation, and their permutation p-values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{correlation::Neighbourhoods, plsnet};
use crate::{
    job::{Job, Shared, Task, Worker, block, block_count},
    methods::discern::{
        conditions::{Conditions, Predictors},
        score::{TargetFit, fit_genes},
    },
    numeric::{random::Random, vector::submatrix},
    stats::tails::LnP,
};

/// Permuted scores matter only through which side of the observed one they fall.
const PERMUTED_TOLERANCE: f32 = 1e-3;
const GENES_AT_ONCE: usize = 192;

/// Each is oriented so that larger means more perturbed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Measure {
    Discern,
    D0,
    Lns,
    DScore,
    Plsnet,
}

/// A way to rank genes: by a measure, or by the measure's permutation p-value.
#[derive(Clone, Copy)]
pub struct Method {
    pub id: &'static str,
    pub name: &'static str,
    pub measure: Measure,
    pub is_permuted: bool,
}

/// The eight of the paper's simulation.
pub const METHODS: [Method; 8] = [
    Method { id: "discern", name: "DISCERN", measure: Measure::Discern, is_permuted: false },
    Method { id: "d0", name: "D0", measure: Measure::D0, is_permuted: false },
    Method { id: "lns", name: "LNS", measure: Measure::Lns, is_permuted: false },
    Method { id: "d-score", name: "D-score", measure: Measure::DScore, is_permuted: false },
    Method { id: "plsnet", name: "PLSNet", measure: Measure::Plsnet, is_permuted: true },
    Method { id: "pd0", name: "pD0", measure: Measure::D0, is_permuted: true },
    Method { id: "plns", name: "pLNS", measure: Measure::Lns, is_permuted: true },
    Method { id: "pd-score", name: "pD-score", measure: Measure::DScore, is_permuted: true },
];

/// The values of some measures for each gene.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Measured {
    pub values: BTreeMap<Measure, Vec<f64>>,
}

impl Measure {
    pub fn needs_lasso(self) -> bool {
        matches!(self, Self::Discern | Self::D0)
    }

    pub fn needs_correlations(self) -> bool {
        matches!(self, Self::Lns | Self::DScore)
    }
}

impl Measured {
    /// Works out at least the `wanted` measures, within one task.
    pub fn of(data: &Conditions, wanted: &[Measure], lambdas: [f32; 2], tolerance: f32) -> Self {
        let mut measured = Self::default();
        if wanted.iter().any(|measure| measure.needs_lasso()) {
            let predictors = data.samples().map(|samples| Predictors::new(data, &samples));
            for index in 0..block_count(data.values.nrows(), GENES_AT_ONCE) {
                let genes: Vec<usize> = block(index, data.values.nrows(), GENES_AT_ONCE).collect();
                let targets = data.samples().map(|samples| submatrix(&data.values, &genes, &samples));
                measured.add_fits(&fit_genes(data, &genes, &predictors, &targets, lambdas, tolerance));
            }
        }
        if wanted.iter().any(|measure| measure.needs_correlations()) {
            measured.add_neighbourhoods(Neighbourhoods::of(data));
        }
        if wanted.contains(&Measure::Plsnet) {
            measured.values.insert(Measure::Plsnet, plsnet::statistic(data));
        }
        measured
    }

    /// Adds the next genes' fits.
    pub fn add_fits(&mut self, fits: &[TargetFit]) {
        self.values.entry(Measure::Discern).or_default().extend(fits.iter().map(TargetFit::score));
        self.values.entry(Measure::D0).or_default().extend(fits.iter().map(TargetFit::d0));
    }

    pub fn add_neighbourhoods(&mut self, Neighbourhoods { lns, d_score }: Neighbourhoods) {
        self.values.insert(Measure::Lns, lns.into_iter().map(|similarity| -similarity).collect());
        self.values.insert(Measure::DScore, d_score);
    }

    /// Shuffles the labels once. For each of the measures in turn and each gene, tells whether the permuted value
    /// reaches this one. A value that cannot be worked out counts as reaching it.
    pub fn reached(&self, data: &Conditions, measures: &[Measure], lambdas: [f32; 2], random: &mut Random) -> Vec<u8> {
        let (order, genes) = (data.shuffled(random), Vec::from_iter(0..data.values.nrows()));
        let groups: [&[usize]; 2] = order.split_at(data.case_count).into();
        let [(case, _), (control, _)] = groups.map(|samples| data.restandardised(&genes, samples));
        let permuted =
            Self::of(&Conditions::new(&case, &control, data.regulators.clone()), measures, lambdas, PERMUTED_TOLERANCE);
        let pairs = measures.iter().flat_map(|measure| permuted.values[measure].iter().zip(&self.values[measure]));
        pairs
            .map(|(permuted, observed)| u8::from(permuted.partial_cmp(observed) != Some(std::cmp::Ordering::Less)))
            .collect()
    }
}

/// How often each gene's own permuted values reached its observed one.
pub struct Counts {
    measures: Vec<Measure>,
    reached: Vec<usize>,
    draws: usize,
}

impl Counts {
    pub fn new(methods: &[Method], gene_count: usize) -> Self {
        let measures: Vec<Measure> = methods.iter().filter(|one| one.is_permuted).map(|one| one.measure).collect();
        Self { reached: vec![0; measures.len() * gene_count], measures, draws: 0 }
    }

    pub fn measures(&self) -> &[Measure] {
        &self.measures
    }

    /// Adds what [`Measured::reached`] gave for [`Self::measures`].
    pub fn add(&mut self, reached: &[u8]) {
        self.reached.iter_mut().zip(reached).for_each(|(count, &reached)| *count += usize::from(reached));
        self.draws += 1;
    }

    pub fn p(&self, measure: Measure) -> Vec<LnP> {
        let place = self.measures.iter().position(|&listed| listed == measure).expect("the measure was permuted");
        let counts = &self.reached[block(place, self.reached.len(), self.reached.len() / self.measures.len())];
        counts.iter().map(|&count| LnP::of_permutations(count, self.draws)).collect()
    }

    /// What a method ranks by.
    pub fn scores(&self, method: &Method, observed: &Measured) -> Vec<f64> {
        if method.is_permuted {
            self.p(method.measure).into_iter().map(LnP::minus_log10).collect()
        } else {
            observed.values[&method.measure].clone()
        }
    }

    pub async fn permute(&mut self, job: &Job, data: Shared<Conditions>, observed: &Measured, plan: PermutationPlan) {
        let (observed, measures) = (job.share(observed.clone()), self.measures.clone());
        // A stage's outputs are all held at once, so many permutations take several.
        for index in 0..block_count(plan.permutations, PERMUTATIONS_PER_STAGE) {
            let part = block(index, plan.permutations, PERMUTATIONS_PER_STAGE);
            let task = Permute { data, observed, measures: measures.clone(), plan, first: part.start };
            let weight = part.len() as f64 / plan.permutations as f64;
            job.divided(true)
                .stage("Permuting the labels", weight, &task, part.len())
                .await
                .iter()
                .for_each(|one| self.add(one));
        }
    }
}

const PERMUTATIONS_PER_STAGE: usize = 1000;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PermutationPlan {
    pub lambdas: [f32; 2],
    pub permutations: usize,
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Permute {
    data: Shared<Conditions>,
    observed: Shared<Measured>,
    measures: Vec<Measure>,
    plan: PermutationPlan,
    first: usize,
}

impl Task for Permute {
    type Output = serde_bytes::ByteBuf;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let random = &mut Random::new(self.plan.seed, "rival permutation", self.first + index);
        worker.get(self.observed).reached(&worker.get(self.data), &self.measures, self.plan.lambdas, random).into()
    }
}

/// PLSNet's observed statistic.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Connect {
    pub data: Shared<Conditions>,
}

impl Task for Connect {
    type Output = Vec<f64>;

    fn run(&self, _: usize, worker: &Worker) -> Vec<f64> {
        plsnet::statistic(&worker.get(self.data))
    }
}
