//! One Cox model for each gene.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::MIN_EVENTS;
use crate::{
    Result,
    contract::{AnalysisInfo, Context, EndpointChoice, Purpose},
    fail,
    job::{Shared, Task, Worker, block, block_count, wire},
    numeric::vector::{Moments, row, submatrix},
    stats::{
        survival::{Estimate, RiskSets, Survival},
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
struct Patients {
    #[serde(with = "wire::matrix")]
    expression: Array2<f32>,
    survival: Survival,
}

#[derive(Serialize, Deserialize)]
pub struct FitGenes(Shared<Patients>);

impl Task for FitGenes {
    type Output = Vec<Option<Estimate>>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let Patients { expression, survival } = &*worker.get(self.0);
        let everyone = RiskSets::new(survival);
        let fit = |gene| {
            let values = row(expression, gene);
            let (moments, measured) = (Moments::of(values), (0..values.len()).filter(|&at| !values[at].is_nan()));
            let standard = |at: usize| (f64::from(values[at]) - moments.mean) / moments.sample_sd();
            let covariate: Vec<f64> = measured.clone().map(standard).collect();
            if covariate.len() == values.len() {
                everyone.fit(&covariate)
            } else {
                RiskSets::new(&survival.select(&measured.collect::<Vec<_>>())).fit(&covariate)
            }
        };
        block(index, expression.nrows(), GENES_PER_TASK).map(fit).collect()
    }
}

pub async fn run(endpoint: EndpointChoice, Context { study, job, .. }: Context) -> Result<Findings> {
    let outcomes = endpoint.outcomes(&study)?;
    let (patients, events) = (outcomes.samples.len(), outcomes.survival.event_count());
    if events < MIN_EVENTS {
        fail!("Only {events} of {patients} patients had the event; {MIN_EVENTS} are needed. Try another endpoint.");
    }
    let genes = study.usable_genes(&[&outcomes.samples]);
    let expression = submatrix(&study.values, &genes, &outcomes.samples);
    let task = FitGenes(job.share(Patients { expression, survival: outcomes.survival }));
    let fits = job.stage("Fitting Cox models", 1.0, &task, block_count(genes.len(), GENES_PER_TASK)).await.concat();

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
