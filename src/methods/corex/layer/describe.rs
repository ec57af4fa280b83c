//! From a finished start to factors that can be read and applied: mutual information, and states in order.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    STATES,
    evidence::StateOdds,
    inputs::Inputs,
    marginals::{Odds, Quadratics, Sums},
    mixture::LogPrior,
    posterior::{Posterior, Summary, likeliest},
    structure::Links,
    training::{Data, Plan, Start},
};
use crate::{
    job::{Job, Shared, Task, Worker, block, block_count},
    methods::corex::model::{Factor, Link},
    numeric::{random::Random, vector::dot},
};

const PERMUTATIONS: usize = 20;

/// The start's factors, in its own order.
pub async fn describe(job: &Job, inputs: &Arc<Inputs>, plan: &Plan, start: &Start) -> Vec<Factor> {
    let data = Data::share(job, inputs);
    let (posteriors, links) = start.last_step.clone().expect("training ends every start");
    let (posteriors, size) = (job.share(posteriors), data.per_task(inputs.count()));
    let task = DescribeFactors { inputs: data.shared, posteriors, links, size, plan: plan.clone() };
    let factors = job.stage("Measuring mutual information", 1.0, &task, block_count(plan.factors, size)).await;
    job.release(posteriors);
    job.release(data.shared);
    factors.into_iter().flatten().collect()
}

#[derive(Serialize, Deserialize)]
pub struct DescribeFactors {
    inputs: Shared<Inputs>,
    posteriors: Shared<Vec<Posterior>>,
    links: Vec<Links>,
    size: usize,
    plan: Plan,
}

impl Task for DescribeFactors {
    type Output = Vec<Factor>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Factor> {
        let (inputs, posteriors) = (worker.get(self.inputs), worker.get(self.posteriors));
        let describe = |factor: usize| {
            let random = &mut Random::new(self.plan.seed, &format!("{}, information", self.plan.name), factor);
            describe_factor(&inputs, &Summary::new(posteriors[factor].clone()), &self.links[factor], random)
        };
        block(index, self.links.len(), self.size).map(describe).collect()
    }
}

fn describe_factor(inputs: &Inputs, before: &Summary, links: &Links, random: &mut Random) -> Factor {
    let evidence = StateOdds::gather(inputs, before, links);
    let (posterior, tc) = evidence.conclude(before.posterior.states);
    let permuted: Vec<Summary> = (0..PERMUTATIONS).map(|_| Summary::new(posterior.permuted(random))).collect();
    let (after, prior) = (Summary::new(posterior), LogPrior::new(before.prior));
    let link = |(input, alpha): (usize, f32)| {
        let odds = before.marginals(inputs, input).odds();
        let raw = raw_information(inputs, input, &after, prior, Some(odds));
        let mut by_chance: Vec<f64> =
            permuted.iter().map(|shuffled| raw_information(inputs, input, shuffled, prior, None)).collect();
        by_chance.sort_by(f64::total_cmp);
        let excess = raw - by_chance.iter().sum::<f64>() / PERMUTATIONS as f64;
        let information = if raw > by_chance[PERMUTATIONS - 2] { excess.max(0.0) as f32 } else { 0.0 };
        Link { input, alpha, information, odds }
    };
    let mut links: Vec<Link> = links.iter().map(link).collect();
    links.sort_by(|a, b| b.weight().total_cmp(&a.weight()));

    let logs = evidence.log_odds();
    let mut sizes = [0; STATES];
    logs.iter().for_each(|&logs| sizes[likeliest(logs)] += 1);
    let [mut low, mut high] = end_states(&logs, sizes, before.posterior.states);
    if let Some(top) = links.first() {
        let scores: Vec<f32> = logs.iter().map(|logs| logs[high] - logs[low]).collect();
        let centred = |x: f32| if x.is_nan() { 0.0 } else { x - inputs.profiles[top.input].mean };
        if dot(&scores, &inputs.values(top.input).into_iter().map(centred).collect::<Vec<_>>()) < 0.0 {
            (low, high) = (high, low);
        }
    }
    let order = [low, STATES - low - high, high];
    for link in &mut links {
        let terms = [[0.0; 3], link.odds[0], link.odds[1]];
        link.odds = [order[1], high].map(|state| std::array::from_fn(|term| terms[state][term] - terms[low][term]));
    }
    Factor { tc, prior: order.map(|state| before.prior[state]), sizes: order.map(|state| sizes[state]), links }
}

/// An input's mutual information with a factor, under the given marginals or else those that the posterior implies.
pub fn raw_information(inputs: &Inputs, input: usize, summary: &Summary, prior: LogPrior, odds: Option<Odds>) -> f64 {
    let (sums @ Sums { first, second }, weights) = (summary.sums(inputs, input), summary.weights(inputs, input));
    let odds = odds.unwrap_or_else(|| Quadratics::estimate(inputs, input, sums, &weights).odds());
    let mut expected = 0.0;
    for (terms, state) in odds.iter().zip(1..) {
        for (&term, total) in terms.iter().zip([weights.size, first, second]) {
            expected += f64::from(term) * f64::from(total.as_array()[state]);
        }
    }
    (expected - prior.mixture(inputs, input, &odds)) / f64::from(inputs.profiles[input].count)
}

/// The two states that are least often confused. A state without samples is confused with none, but is no end.
fn end_states(logs: &[[f32; STATES]], sizes: [usize; STATES], states: usize) -> [usize; 2] {
    let overlap = |[one, other]: [usize; 2]| {
        let in_sample = |logs: &[f32; STATES]| {
            let shares = logs.map(|log| libm::exp(f64::from(log) - f64::from(logs[likeliest(*logs)])));
            let total: f64 = shares.iter().sum();
            shares[one] * shares[other] / (total * total)
        };
        logs.iter().map(in_sample).sum::<f64>()
    };
    let pairs = [[0, 1], [0, 2], [1, 2]].into_iter().filter(|pair| pair[1] < states);
    let rated = pairs.map(|pair| (pair.iter().filter(|&&state| sizes[state] == 0).count(), overlap(pair), pair));
    let best = rated.min_by(|(a_empty, a_overlap, _), (b_empty, b_overlap, _)| {
        a_empty.cmp(b_empty).then(a_overlap.total_cmp(b_overlap))
    });
    let (_, _, pair) = best.expect("a factor has two states");
    pair
}
