//! A fitted model applied to another cohort, or to a single sample.

use std::rc::Rc;

use ndarray::Array2;

use super::{
    annotation::Knowledge,
    fit::Diagnostics,
    layer::training::IDLE_TC,
    model::{Model, Reading, Scaling},
    report::Report,
    run::{MIN_SAMPLES, choose_samples, pooled},
};
use crate::{
    Result,
    contract::{AnalysisInfo, Cohort, Context, Purpose, field, nested},
    fail,
    numeric::{rank::median, vector::row},
    settings,
    study::{Design, Findings, Group, Pick, Study, Table, rounded},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "corex-apply",
    name: "Apply a CorEx model",
    question: "Do the modules of one cohort hold in another, or in one patient?",
    needs: "a CorEx model",
    citation: super::CITATION,
    purpose: Purpose::Check,
    revision: 2,
};

const YES: &str = "yes";
pub const CANNOT_TELL: &str = "cannot tell";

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
    pub design: Design,
    pub group: Group,
    pub scaling: Scaling,
    /// The model's genes by samples, standardised.
    pub values: Array2<f32>,
}

impl Application {
    pub fn prepare(&self, study: &Study) -> Result<Applied> {
        let model = self.model.load()?;
        let design = choose_samples(&self.cohort, model.is_pooled && self.cohort.case.is_none(), study)?;
        let group = pooled(&design);
        let (samples, counted) = (&group.samples, group.counted());
        let scaling = match (self.scaling, samples.len()) {
            (Some(Scaling::Cohort), ..MIN_SAMPLES) => {
                fail!(
                    "Scaling within the cohort needs {MIN_SAMPLES} samples, and there are {counted}. Scale as in the training data."
                )
            }
            (Some(Scaling::Training), _) | (None, ..MIN_SAMPLES) => Scaling::Training,
            _ => Scaling::Cohort,
        };
        let values = model.standardised(study, &design, scaling)?;
        let distance = typical_distance(&values);
        if distance > FOREIGN_DISTANCE {
            fail!(
                "These samples are on another scale than the training data: their typical gene lies {} standard deviations \
             from its mean there. Process them as the training data were, or scale within a cohort of {MIN_SAMPLES} or more.",
                rounded(distance)
            );
        }
        Ok(Applied { model, design, group, scaling, values })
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
    let Applied { model, design, group, scaling, values } = applied;
    let (readings, samples, counted) = (model.read(values), &group.samples, group.counted());

    let verdicts = verdicts(&model, &readings, samples.len());
    let mut columns = Table::new("", "")
        .numbers(
            "tc_training",
            "Its total correlation in the training samples",
            model.factors().map(|factor| factor.tc),
        )
        .numbers(
            "coverage",
            "The share of its weight on inputs measured here",
            readings.iter().map(|reading| reading.coverage),
        )
        .text(
            "transfers",
            "Whether it explains more than 0.01 nats here; if not, that can be for lack of its genes or of samples",
            verdicts.iter().copied(),
        );
    if let [only] = samples[..] {
        // The total correlations are then one patient's, and the table must be marked so.
        columns = columns.samples("sample", "The only sample", readings.iter().map(|_| only));
    }
    let (knowledge, diagnostics) = (&settings.knowledge, Diagnostics::default());
    let mut findings =
        Report { model: &model, readings: &readings, samples, knowledge, diagnostics, columns }.findings()?;

    let (first, genes) = (&verdicts[..model.layers[0].len()], model.genes.len());
    let [holding, open] = [YES, CANNOT_TELL].map(|wanted| first.iter().filter(|&&verdict| verdict == wanted).count());
    findings.summary = format!("{holding} of {} factors explain dependence among the genes of {counted}.", first.len());
    if open > 0 {
        findings.summary +=
            &format!(" For {open} more there is no telling, as too few of their genes or too few samples are here.");
    }
    findings.methods = format!(
        "A CorEx model of {genes} genes, fitted on {} samples, was applied unchanged to {counted}. {measured} of its \
         genes were measured, and were standardised {}; the others counted as missing. A factor transfers if its total \
         correlation in these samples exceeds 0.01 nats.",
        model.samples,
        if scaling == Scaling::Cohort { "within this cohort" } else { "as in the training data" },
    );
    findings.methods += &design.describe_adjustment();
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
    findings.design = Some(design);
    Ok(findings)
}

/// Whether each factor transfers. One that explains nothing here is only said not to, if it had the chance: if the
/// weight of its missing genes is under half of its total correlation in training, and so is that of its children.
fn verdicts(model: &Model, readings: &[Reading], samples: usize) -> Vec<&'static str> {
    let (nodes, mut verdicts) = (model.nodes(), Vec::new());
    for (at, (factor, reading)) in model.factors().zip(readings).enumerate() {
        let weight: f64 = factor.links.iter().map(|link| f64::from(link.weight())).sum();
        let lacks_genes = reading.coverage < 1.0 && weight * (1.0 - reading.coverage) >= factor.tc / 2.0;
        let is_child = |child: usize| nodes[child].parent.is_some_and(|(parent, _)| parent == at);
        let lacks_children = (0..at).any(|child| is_child(child) && verdicts[child] == CANNOT_TELL);
        verdicts.push(if reading.tc > IDLE_TC {
            YES
        } else if lacks_genes || lacks_children || samples < MIN_SAMPLES {
            CANNOT_TELL
        } else {
            "no"
        });
    }
    verdicts
}

fn typical_distance(values: &Array2<f32>) -> f64 {
    let known = values.iter().step_by(values.len() / 100_000 + 1).filter(|value| !value.is_nan());
    median(&known.map(|value| value.abs()).collect::<Vec<_>>())
}
