//! One Cox model for each gene.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    contract::{AnalysisInfo, Context, EndpointChoice, Purpose},
    fail,
    job::{Job, Shared, Task, Worker, block, block_count, wire},
    numeric::vector::{row, submatrix},
    stats::{
        survival::{Baseline, Estimate, MIN_EVENTS},
        tails::{LnP, q_values},
    },
    study::{Findings, Table},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "survival",
    name: "Cox screen",
    question: "Which genes go with shorter or longer survival?",
    needs: "survival times",
    citation: "Cox, J R Stat Soc B 34:187, 1972",
    purpose: Purpose::Check,
};

const GENES_PER_TASK: usize = 1024;

#[derive(Serialize, Deserialize)]
struct Screened {
    #[serde(with = "wire::matrix")]
    expression: Array2<f32>,
    baseline: Baseline,
}

#[derive(Serialize, Deserialize)]
pub struct FitGenes(Shared<Screened>);

impl Task for FitGenes {
    type Output = Vec<Option<Estimate>>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let Screened { expression, baseline } = &*worker.get(self.0);
        baseline.screen(block(index, expression.nrows(), GENES_PER_TASK).map(|gene| row(expression, gene)))
    }
}

/// A stage that adds each row of `expression` (genes by patients) in turn to the baseline's Cox model. Estimates are
/// per standard deviation; a gene whose fit does not converge has none.
pub async fn fit_genes(job: &Job, weight: f64, expression: Array2<f32>, baseline: Baseline) -> Vec<Option<Estimate>> {
    let count = block_count(expression.nrows(), GENES_PER_TASK);
    let shared = job.share(Screened { expression, baseline });
    let fits = job.stage("Fitting Cox models", weight, &FitGenes(shared), count).await.concat();
    job.release(shared);
    fits
}

pub async fn run(endpoint: EndpointChoice, Context { study, job, .. }: Context) -> Result<Findings> {
    let outcomes = endpoint.outcomes(&study)?;
    let (patients, events) = (outcomes.samples.len(), outcomes.survival.event_count());
    if events < MIN_EVENTS {
        fail!("Only {events} of {patients} patients had the event; {MIN_EVENTS} are needed. Try another endpoint.");
    }
    let genes = study.usable_genes(&[&outcomes.samples]);
    let expression = submatrix(&study.values, &genes, &outcomes.samples);
    let fits = fit_genes(&job, 1.0, expression, Baseline::new(outcomes.survival)).await;

    let p: Vec<LnP> = fits.iter().map(|fit| fit.map_or(LnP::MISSING, |fit| fit.p())).collect();
    let q = q_values(&p);
    let called = q.iter().filter(|q| q.is_below(0.05)).count();
    let mut findings = Findings::new(
        format!("{called} of {} genes reach q < 0.05, in {patients} patients with {events} events.", genes.len()),
        format!(
            "A Cox model (Efron ties, Wald test) of {} was fitted to each gene's standardised expression in {patients} \
             patients, and p-values were adjusted by the Benjamini-Hochberg method.",
            endpoint.time.name
        ),
    );
    let estimates = |part: fn(Estimate) -> f64| fits.iter().map(move |fit| fit.map_or(f64::NAN, part));
    let columns = Table::new("genes", "Genes by association with survival")
        .numbers("score", "Strength of the evidence: minus log10 of p", p.iter().map(|p| p.minus_log10()))
        .numbers("log_hr", "Log hazard ratio per standard deviation; above 0 is worse", estimates(|fit| fit.log_hr))
        .numbers("se", "Standard error of the log hazard ratio", estimates(|fit| fit.se))
        .probabilities("p", "Wald test", p.clone())
        .probabilities("q", "False discovery rate at which the gene is called", q);
    findings.rank_genes("Survival", &study, &genes, columns);
    Ok(findings)
}
