//! Dose-response measurements, their curves and the five summaries of a curve.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    Result, fail,
    job::{Job, Shared, Task, Worker, block, block_count},
    stats::regression::Sigmoid,
    study::{Doses, Series, Study, Table, ids::Index},
};

/// Four parameters need four doses, and their test one more point.
const MIN_DOSES: usize = 4;
const MIN_POINTS: usize = 5;
const CURVES_PER_TASK: usize = 128;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Summary {
    Ic50,
    Ec50,
    Amax,
    Auc,
    ActivityArea,
}

impl Summary {
    /// Name in files and flags, label, and the summary.
    pub const ALL: [(&str, &str, Self); 5] = [
        ("ic50", "log10 IC50", Self::Ic50),
        ("ec50", "log10 EC50", Self::Ec50),
        ("amax", "Amax", Self::Amax),
        ("auc", "AUC", Self::Auc),
        ("activity_area", "Activity area", Self::ActivityArea),
    ];

    pub fn label(self) -> &'static str {
        let (_, label, _) = Self::ALL[self as usize];
        label
    }

    pub fn meaning(self) -> &'static str {
        [
            "Log10 of the dose that halves viability; lower is more sensitive",
            "Log10 of the dose with half of the full effect; lower is more sensitive",
            "Viability lost at the top dose; higher is more sensitive",
            "Mean viability over the doses; lower is more sensitive",
            "Viability lost, summed over the doses; higher is more sensitive",
        ][self as usize]
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Curve {
    pub drug: String,
    pub sample: usize,
    pub batch: String,
    pub points: Vec<(f64, f64)>,
    pub fit: Sigmoid,
}

impl Curve {
    pub fn range(&self) -> (f64, f64) {
        let ((lowest, _), (highest, _)) = (self.points[0], self.points[self.points.len() - 1]);
        (lowest, highest)
    }

    fn unclipped(&self, summary: Summary) -> f64 {
        let (first, last) = self.range();
        let lost = |same: &[(f64, f64)]| {
            (1.0 - same.iter().map(|&(_, viability)| viability).sum::<f64>() / same.len() as f64).max(0.0)
        };
        match summary {
            Summary::Ic50 => self.fit.dose_at(0.5),
            Summary::Ec50 if self.fit.is_flat() => f64::NAN,
            Summary::Ec50 => self.fit.midpoint,
            Summary::Amax => 1.0 - self.fit.at(last),
            Summary::Auc => self.fit.mean(first, last),
            Summary::ActivityArea => self.points.chunk_by(|&(a, _), &(b, _)| a == b).map(lost).sum(),
        }
    }

    /// Doses are clipped to the tested range.
    pub fn summary(&self, summary: Summary) -> f64 {
        let ((first, last), value) = (self.range(), self.unclipped(summary));
        if matches!(summary, Summary::Ic50 | Summary::Ec50) { value.clamp(first, last) } else { value }
    }

    /// Whether the summary is only a bound.
    pub fn is_censored(&self, summary: Summary) -> bool {
        (self.summary(summary) - self.unclipped(summary)).abs() > 0.0
    }

    pub fn flags(&self) -> String {
        let censored = [(Summary::Ic50, "IC50"), (Summary::Ec50, "EC50")]
            .into_iter()
            .filter(|(summary, _)| self.is_censored(*summary));
        let (_, highest_dose) = self.range();
        let side = |summary| if self.unclipped(summary) > highest_dose { "above" } else { "below" };
        let flags = censored.map(|(summary, name)| format!("{name} {} range", side(summary)));
        self.fit.is_flat().then(|| "flat".into()).into_iter().chain(flags).collect::<Vec<_>>().join("; ")
    }
}

/// The curves' summaries before any correction.
pub fn table(name: &str, title: &str, curves: &[&Curve]) -> Table {
    let table = Table::new(name, title)
        .samples("sample", "The sample treated", curves.iter().map(|curve| curve.sample))
        .text("drug", "The drug", curves.iter().map(|curve| &curve.drug))
        .text("batch", "The batch that it was measured in", curves.iter().map(|curve| &curve.batch));
    let add = |table: Table, (name, _, summary): (&str, &str, Summary)| {
        table.numbers(name, summary.meaning(), curves.iter().map(|curve| curve.summary(summary)))
    };
    let help = "A dose outside the tested range is censored at its end; a flat curve has no EC50";
    Summary::ALL.into_iter().fold(table, add).text("flags", help, curves.iter().map(|curve| curve.flags()))
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct FitCurves {
    points: Shared<Vec<Vec<(f64, f64)>>>,
}

impl Task for FitCurves {
    type Output = Vec<Sigmoid>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Sigmoid> {
        let series = worker.get(self.points);
        series[block(index, series.len(), CURVES_PER_TASK)].iter().map(|points| Sigmoid::fit(points)).collect()
    }
}

/// The curves of the study's samples, by drug, sample and batch.
pub async fn fit_all(job: &Job, doses: &Doses, study: &Study, cautions: &mut Vec<String>) -> Result<Vec<Curve>> {
    let samples = Index::new(study.samples.iter());
    let (mut matched, mut unknown) = (Vec::new(), BTreeSet::new());
    for series in &doses.series {
        match samples.rows(&series.sample) {
            &[sample] => matched.push((sample, series)),
            _ => drop(unknown.insert(&series.sample)),
        }
    }
    if matched.is_empty() {
        let (listed, other) = (&doses.series[0].sample, &study.samples[0]);
        fail!(
            "No sample of the dose table (such as \"{listed}\") is in the matrix (such as \"{other}\"). Use the same ids in both."
        );
    } else if !unknown.is_empty() {
        cautions.push(format!(
            "{} samples of the dose table match no single sample of the study, and were left out.",
            unknown.len()
        ));
    }
    let is_short = |(_, series): &mut (usize, &Series)| {
        series.points.len() < MIN_POINTS || series.points.chunk_by(|&(a, _), &(b, _)| a == b).count() < MIN_DOSES
    };
    let short = matched.extract_if(.., is_short).count();
    if matched.is_empty() {
        fail!(
            "No sample has {MIN_POINTS} measurements at {MIN_DOSES} doses of a drug, which a curve needs. Give the whole series."
        );
    } else if short > 0 {
        cautions.push(format!(
            "{short} series were left out: a curve needs {MIN_POINTS} measurements at {MIN_DOSES} doses."
        ));
    }
    matched.sort_by_key(|&(sample, series)| (&series.drug, sample, &series.batch));
    let task =
        FitCurves { points: job.share(matched.iter().map(|(_, series)| series.points.clone()).collect::<Vec<_>>()) };
    let fits = job.stage("Fitting curves", 1.0, &task, block_count(matched.len(), CURVES_PER_TASK)).await.concat();
    let curve = |((sample, series), fit): ((usize, &Series), Sigmoid)| {
        let Series { drug, batch, points, .. } = series.clone();
        Curve { drug, sample, batch, points, fit }
    };
    Ok(matched.into_iter().zip(fits).map(curve).collect())
}
