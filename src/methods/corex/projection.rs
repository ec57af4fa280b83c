//! A fitted model applied to another cohort, or to a single sample.

use std::rc::Rc;

use ndarray::Array2;

use super::{
    annotation::Knowledge,
    fit::Diagnostics,
    layer::training::IDLE_TC,
    model::{Model, Reading, Scaling},
    report::Report,
    run::{MIN_SAMPLES, choose_samples, count_samples},
};
use crate::{
    Result,
    contract::{AnalysisInfo, Cohort, Context, Group, Purpose, field, nested},
    fail,
    numeric::{rank::median, vector::row},
    settings,
    study::{Findings, Pick, Study, Table, rounded},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "corex-apply",
    name: "Apply a CorEx model",
    question: "Do the modules of one cohort hold in another, or in one patient?",
    needs: "a CorEx model",
    citation: super::CITATION,
    purpose: Purpose::Check,
    revision: 1,
};

/// Samples whose typical gene lies this many training standard deviations from its mean are on another scale.
const FOREIGN_DISTANCE: f64 = 2.0;

settings! {
    /// A model, and the samples that it is applied to.
    pub struct Application {
        /// The corex-model.json of an earlier result.
        model: Pick<Model> = Model::field(),
        cohort: Cohort = nested(),
        /// The cohort's own means and spreads bridge platforms. Those of the training data suit a few samples from
        /// the same platform, or a cohort of another make-up.
        scaling: Option<Scaling> = field::choice("Scale genes", &[
            ("auto", "Within the cohort if it has 20 samples", None),
            ("cohort", "Within the cohort", Some(Scaling::Cohort)),
            ("training", "As in the training data", Some(Scaling::Training)),
        ]).advanced(),
    }
}

settings! {
    pub struct Settings {
        application: Application = nested(),
        knowledge: Knowledge = nested(),
    }
}

/// A model with its genes in this study's samples.
pub struct Applied {
    pub model: Rc<Model>,
    pub group: Group,
    pub scaling: Scaling,
    /// The model's genes by samples, standardised.
    pub values: Array2<f32>,
}

impl Application {
    pub fn prepare(&self, study: &Study) -> Result<Applied> {
        let model = self.model.load()?;
        let group = choose_samples(&self.cohort, model.is_pooled && self.cohort.case.is_none(), study);
        let (samples, counted) = (&group.samples, count_samples(&group));
        let scaling = match (self.scaling, samples.len()) {
            (_, 0) => fail!("The study has no tumour samples. Choose a group to apply the model to."),
            (Some(Scaling::Cohort), ..MIN_SAMPLES) => {
                fail!(
                    "Scaling within the cohort needs {MIN_SAMPLES} samples, and there are {counted}. Scale as in the training data."
                )
            }
            (Some(Scaling::Training), _) | (None, ..MIN_SAMPLES) => Scaling::Training,
            _ => Scaling::Cohort,
        };
        let values = model.standardised(study, samples, scaling)?;
        let distance = typical_distance(&values);
        if distance > FOREIGN_DISTANCE {
            fail!(
                "These samples are on another scale than the training data: their typical gene lies {} standard deviations \
             from its mean there. Process them as the training data were, or scale within a cohort of {MIN_SAMPLES} or more.",
                rounded(distance)
            );
        }
        Ok(Applied { model, group, scaling, values })
    }
}

impl Applied {
    /// The model's genes that have any value here.
    pub fn measured_genes(&self) -> Vec<usize> {
        (0..self.values.nrows()).filter(|&gene| row(&self.values, gene).iter().any(|value| !value.is_nan())).collect()
    }
}

pub async fn run(settings: Settings, Context { study, .. }: Context) -> Result<Findings> {
    let applied = settings.application.prepare(&study)?;
    let measured = applied.measured_genes().len();
    let Applied { model, group, scaling, values } = applied;
    let (readings, samples, counted) = (model.read(values), &group.samples, count_samples(&group));

    let transfers = |reading: &Reading| reading.tc > IDLE_TC;
    let mut columns = Table::new("", "")
        .numbers(
            "tc_training",
            "Its total correlation in the training samples",
            model.factors().map(|factor| factor.tc),
        )
        .numbers("coverage", "The share of its weight on inputs measured here", readings.iter().map(|own| own.coverage))
        .text(
            "transfers",
            "Whether it explains more than 0.01 nats here",
            readings.iter().map(|own| if transfers(own) { "yes" } else { "no" }),
        );
    if let [only] = samples[..] {
        // The total correlations are then one patient's, and the table must be marked so.
        columns = columns.samples("sample", "The only sample", readings.iter().map(|_| only));
    }
    let (knowledge, diagnostics) = (&settings.knowledge, Diagnostics::default());
    let mut findings =
        Report { model: &model, readings: &readings, samples, knowledge, diagnostics, columns }.findings()?;

    let (first, genes) = (&readings[..model.layers[0].len()], model.genes.len());
    let holding = first.iter().filter(|own| transfers(own)).count();
    findings.summary = format!("{holding} of {} factors explain dependence among the genes of {counted}.", first.len());
    findings.methods = format!(
        "A CorEx model of {genes} genes, fitted on {} samples, was applied unchanged to {counted}. {measured} of its \
         genes were measured, and were standardised {}; the others counted as missing. A factor transfers if its total \
         correlation in these samples exceeds 0.01 nats.",
        model.samples,
        if scaling == Scaling::Cohort { "within this cohort" } else { "as in the training data" },
    );
    if measured < genes {
        findings.cautions.push(format!(
            "{} of the model's {genes} genes are not measured here, which shrinks scores and total correlations; see the column \"coverage\".",
            genes - measured
        ));
    }
    if samples.len() < MIN_SAMPLES {
        findings.cautions.push(
            "With so few samples, total correlation shows how typical they are, not whether a factor transfers.".into(),
        );
    }
    Ok(findings)
}

fn typical_distance(values: &Array2<f32>) -> f64 {
    let known = values.iter().step_by(values.len() / 100_000 + 1).filter(|value| !value.is_nan());
    median(&known.map(|value| value.abs()).collect::<Vec<_>>())
}
