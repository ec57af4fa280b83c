//! The paper's synthetic benchmark: eight methods on pairs of data sets whose perturbed variables are known.

use serde::{Deserialize, Serialize};

use super::{
    claims,
    measure::{Counts, METHODS, Measured, PermutationPlan},
    race::race,
    synthetic::{VARIABLES, draw_pair},
};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Purpose, field},
    job::{Task, Worker},
    methods::discern::{lambda, score::TOLERANCE},
    numeric::random::Random,
    settings,
    stats::roc::Roc,
    study::{Findings, Table},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "simulate-discern",
    name: "DISCERN simulation",
    question: "Does DISCERN find planted changes in a network better than its rivals?",
    needs: "nothing",
    citation: "Grechkin et al., PLoS Comput Biol 12:e1004888, 2016",
    purpose: Purpose::Simulate,
    revision: 2,
};

/// Curves are averaged at false-positive rates this many steps apart.
pub const STEPS: usize = 100;

settings! {
    pub struct Settings {
        /// Pairs of data sets. The paper has 100.
        pairs: usize = field::count("Pairs", 2..=2000).default(100),
        /// Shuffles of the labels for the four methods that rank by a p-value. The paper has 1,000.
        permutations: usize = field::count("Permutations", 10..=10_000).default(100),
    }
}

/// One method's ROC curve on one pair.
#[derive(Serialize, Deserialize)]
pub struct RocCurve {
    auc: f64,
    sensitivities: Vec<f64>,
}

/// For each of [`METHODS`], its AUC in each pair and its mean curve.
#[derive(Serialize, Deserialize)]
pub struct Accuracy {
    pub aucs: Vec<Vec<f64>>,
    pub curves: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct ScorePair {
    plans: Vec<PermutationPlan>,
}

fn stream(seed: u64, pair: usize) -> Random {
    Random::new(seed, "discern simulation", pair)
}

impl Task for ScorePair {
    type Output = Vec<RocCurve>;

    fn run(&self, index: usize, _: &Worker) -> Vec<RocCurve> {
        let PermutationPlan { lambdas, permutations, seed } = self.plans[index];
        let random = &mut stream(seed, index);
        let pair = draw_pair(random);
        let observed = Measured::of(&pair.conditions, &METHODS.map(|method| method.measure), lambdas, TOLERANCE);
        let mut counts = Counts::new(&METHODS, VARIABLES);
        for _ in 0..permutations {
            counts.add(&observed.reached(&pair.conditions, counts.measures(), lambdas, random));
        }
        let is_perturbed: Vec<bool> = (0..VARIABLES).map(|variable| variable < pair.perturbed).collect();
        let curve = |method| {
            let roc = Roc::new(&counts.scores(method, &observed), &is_perturbed).expect("some variables are perturbed");
            let sensitivities = (0..=STEPS).map(|step| roc.sensitivity_at(step as f64 / STEPS as f64)).collect();
            RocCurve { auc: roc.auc, sensitivities }
        };
        METHODS.iter().map(curve).collect()
    }
}

pub async fn run(Settings { pairs, permutations }: Settings, Context { seed, job, .. }: Context) -> Result<Findings> {
    job.needs_memory(60_000_000);
    let (racing, job) = (job.portion(0.2), job.portion(0.8));
    let choosing_share = 30.0 / (30.0 + permutations as f64);
    let mut plans = Vec::new();
    for pair in 0..pairs {
        let data = job.share(draw_pair(&mut stream(seed, pair)).conditions);
        let chosen = lambda::choose(&job.portion(choosing_share / pairs as f64), data, seed).await;
        job.release(data);
        plans.push(PermutationPlan { lambdas: chosen.map(|one| one.lambda), permutations, seed });
    }
    let done = job
        .divided(true)
        .stage("Scoring each pair eight ways", 1.0 - choosing_share, &ScorePair { plans }, pairs)
        .await;

    let mean_curve = |method: usize| -> Vec<f64> {
        let mean = |step: usize| done.iter().map(|pair| pair[method].sensitivities[step]).sum::<f64>() / pairs as f64;
        (0..=STEPS).map(mean).collect()
    };
    let outcome = Accuracy {
        aucs: (0..METHODS.len()).map(|method| done.iter().map(|pair| pair[method].auc).collect()).collect(),
        curves: (0..METHODS.len()).map(mean_curve).collect(),
    };
    let aucs: Vec<_> = outcome.aucs.iter().map(|aucs| claims::mean_with_error(aucs)).collect();
    let best_rival =
        (1..METHODS.len()).max_by(|&a, &b| aucs[a].mean.total_cmp(&aucs[b].mean)).expect("there are rivals");
    let mut findings = Findings::new(
        format!(
            "Over {pairs} pairs, DISCERN's mean AUC is {:.2}; its best rival, {}, has {:.2}.",
            aucs[0].mean, METHODS[best_rival].name, aucs[best_rival].mean
        ),
        format!(
            "Each of {pairs} pairs of data sets had {VARIABLES} Gaussian variables in 100 to 110 and in 16 to 26 \
             samples. A block of 5 to 15 variables had a new precision matrix in each condition, half of the rest \
             shared one, and the others were independent. Noise with an SD from 0.5 to 5 was added to the data. \
             Penalties were chosen by five-fold cross-validation, and p-values came from {permutations} permutations."
        ),
    );
    findings.cautions.push(
        "A reconstruction. The paper adds its noise to the precision matrices, which leaves every method at chance; \
         here it is added to the data. That reading was chosen after seeing the results."
            .into(),
    );
    let methods = Table::new("methods", "Mean AUC of each method")
        .text("method", "A score, or its permutation p-value", METHODS.map(|method| method.name))
        .numbers("auc", "Mean area under the ROC curve", aucs.iter().map(|auc| auc.mean))
        .numbers("se", "Its standard error", aucs.iter().map(|auc| auc.error));
    let each = Table::new("pairs", "AUC in each pair").counts("pair", "The pair of data sets", 1..=pairs);
    let column = |table: Table, at: usize| table.numbers(METHODS[at].name, "AUC", outcome.aucs[at].iter().copied());
    findings.tables = vec![methods, (0..METHODS.len()).fold(each, column)];
    findings.set_detail(&outcome);
    findings.timing = race(&racing, seed).await;
    Ok(findings)
}
