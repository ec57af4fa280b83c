//! One Cox model for each gene.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::patients::{Patients, Stratified};
use crate::{
    Result,
    contract::{
        AnalysisInfo, Axis, Chart, Colour, Context, Exhibit, Field, Layer, Mark, Purpose, Scope, Values, ViewInfo,
    },
    fail,
    job::{Job, Shared, Task, Worker, block, block_count, wire},
    numeric::vector::row,
    stats::{
        survival::{Baseline, Estimate},
        tails::{LnP, q_values},
    },
    study::{Cells, Findings, Pick, Ranking, ScoreKind, Screened, Study, Table},
    validate::enrichment::choose,
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "survival",
    name: "Cox screen",
    question: "Which genes go with shorter or longer survival?",
    needs: "survival times",
    citation: "Cox, J R Stat Soc B 34:187, 1972",
    purpose: Purpose::Check,
    revision: 2,
};

const GENES_PER_TASK: usize = 1024;
/// Every worker gets a copy of a stage's values, so a large study is screened in several.
const VALUES_PER_STAGE: usize = 1 << 25;

#[derive(Serialize, Deserialize)]
struct Fitted {
    #[serde(with = "wire::matrix")]
    expression: Array2<f32>,
    baseline: Baseline,
}

#[derive(Serialize, Deserialize)]
pub struct FitGenes(Shared<Fitted>);

impl Task for FitGenes {
    type Output = Vec<Option<Estimate>>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let Fitted { expression, baseline } = &*worker.get(self.0);
        baseline.screen(block(index, expression.nrows(), GENES_PER_TASK).map(|gene| row(expression, gene)))
    }
}

/// A stage that adds each row of `expression` (genes by patients) in turn to the baseline's Cox model. Estimates are
/// per standard deviation; a gene whose fit does not converge has none.
pub async fn fit_genes(job: &Job, weight: f64, expression: Array2<f32>, baseline: Baseline) -> Vec<Option<Estimate>> {
    let count = block_count(expression.nrows(), GENES_PER_TASK);
    let shared = job.share(Fitted { expression, baseline });
    let fits = job.stage("Fitting Cox models", weight, &FitGenes(shared), count).await.concat();
    job.release(shared);
    fits
}

/// Every usable one of `genes`, screened in these patients.
pub(super) async fn fit_study(
    job: &Job,
    weight: f64,
    study: &Study,
    patients: &Patients,
    genes: &[usize],
) -> Result<Vec<Option<Estimate>>> {
    patients.fit()?;
    if genes.is_empty() {
        fail!("No gene varies, and is measured, in these patients. Check the matrix, or choose other patients.");
    }
    let (count, mut fits) = (patients.samples.len(), Vec::new());
    let per_stage = GENES_PER_TASK * (VALUES_PER_STAGE / GENES_PER_TASK / count).max(1);
    job.needs_memory(8 * genes.len().min(per_stage) as u64 * count as u64);
    for part in genes.chunks(per_stage) {
        let share = weight * part.len() as f64 / genes.len() as f64;
        fits.extend(fit_genes(job, share, patients.expression(study, part), patients.baseline.clone()).await);
    }
    Ok(fits)
}

pub(super) fn p_values(fits: &[Option<Estimate>]) -> Vec<LnP> {
    fits.iter().map(|fit| fit.map_or(LnP::MISSING, |fit| fit.p())).collect()
}

pub async fn run(settings: Stratified, Context { study, job, .. }: Context) -> Result<Findings> {
    let patients = settings.patients(&study)?.for_cox(&settings.model.covariates());
    let genes = study.usable_genes(&[&patients.samples]);
    let fits = fit_study(&job, 1.0, &study, &patients, &genes).await?;

    let p = p_values(&fits);
    let q = q_values(&p);
    let (called, size) = (q.iter().filter(|q| q.is_below(0.05)).count(), patients.size());
    let mut findings = Findings::new(
        format!("{called} of {} genes reach q < 0.05, in {size}.", genes.len()),
        format!(
            "A Cox model (Efron ties, Wald test) of {}{} was fitted to each gene's standardised expression in {size}, \
             and p-values were adjusted by the Benjamini-Hochberg method.",
            patients.time,
            settings.describe()
        ),
    );
    findings.cautions.clone_from(&patients.notes);
    let unfitted = fits.iter().filter(|fit| fit.is_none()).count();
    if unfitted > 0 {
        findings.cautions.push(format!(
            "No p-value for {unfitted} of the genes: the fit does not converge, or their patients had too few events."
        ));
    }
    let estimates = |part: fn(Estimate) -> f64| fits.iter().map(move |fit| fit.map_or(f64::NAN, part));
    let columns = Table::new("genes", "Genes by association with survival")
        .numbers("score", "Strength of the evidence: minus log10 of p", p.iter().map(|p| p.minus_log10()))
        .numbers("log_hr", "Log hazard ratio per standard deviation; above 0 is worse", estimates(|fit| fit.log_hr))
        .numbers("se", "Standard error of the log hazard ratio", estimates(|fit| fit.se))
        .probabilities("p", "Wald test", p.clone())
        .probabilities("q", "False discovery rate at which the gene is called", q);
    let kind = ScoreKind::Survival(Some(settings.model.endpoint.screened(&study)?));
    findings.rank_genes("Survival", kind, &study, &genes, columns);
    findings.set_detail(&settings.values());
    Ok(findings)
}

/// The settings of the open result, if it is a screen.
pub(super) fn settings_used(scope: &Scope) -> Values {
    let used = (scope.analysis == INFO.id).then(|| scope.findings.detail::<Values>().ok()).flatten();
    used.as_deref().cloned().unwrap_or_default()
}

/// The screen whose q-value stands beside a gene: by default one of the very outcomes that are shown.
pub(super) fn of_these_outcomes() -> Field<Option<Pick<Ranking>>> {
    choose::screen("q-value from", |screen, form| {
        let shown = Screened::new(&form.scope.study, form.value("time"), form.value("event"));
        form.value("patients").is_empty() && shown.is_ok_and(|shown| screen.kind == ScoreKind::Survival(Some(shown)))
    })
}

/// Words for a gene's q-value in a screen: whoever has seen a screen picks from it.
pub(super) fn q_note(screen: &Pick<Ranking>, gene: &str, scope: &Scope) -> Result<Option<String>> {
    let ranking = screen.load()?;
    let Some(position) = ranking.position(gene) else { return Ok(None) };
    let q = ranking.q.get(position).copied().unwrap_or_else(|| q_values(&ranking.p)[position]);
    let name = if scope.is_output(&screen.entry) { "this screen" } else { screen.title() };
    Ok(Some(format!("Among the {} genes of {name}, q = {q}", ranking.genes.len())))
}

pub const OVERVIEW: ViewInfo =
    ViewInfo { id: "cox-screen", tab: "Survival", title: "All genes", applies: |scope| scope.analysis == INFO.id };

pub fn overview((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let (table, ranking) = (&scope.findings.tables[0], &scope.findings.rankings[0]);
    let (Some(Cells::Number(log_hr)), Some(Cells::Probability(p)), Some(Cells::Probability(q))) =
        (table.cells("log_hr"), table.cells("p"), table.cells("q"))
    else {
        fail!("This view belongs to another method.");
    };
    let (tested, called) = (ranking.genes.len(), q.iter().filter(|q| q.is_below(0.05)).count());
    let layer = |mark, colour, rows: std::ops::Range<usize>| {
        Layer::new(mark, colour, rows.clone().map(|at| (log_hr[at], ranking.scores[at]))).labelled(&ranking.genes[rows])
    };
    let volcano = Chart::new(Axis::new("Log hazard ratio per standard deviation"), Axis::new("Minus log10 of p"))
        .layer(layer(Mark::Points, Colour::GREY, called..tested).named("Other genes"))
        .layer(layer(Mark::Points, Colour::VERMILION, 0..called).named(format!("q < 0.05: {called} genes")))
        .layer(layer(Mark::Labels, Colour::INK, 0..tested.min(12)));
    let p: Vec<f64> = p[..tested].iter().map(|p| p.probability()).collect();
    let histogram = Chart::new(Axis::new("p-value").range(0.0, 1.0), Axis::new("Share of genes"))
        .layer(Layer::histogram(Colour::BLUE, &p, (0.0, 1.0), 20))
        .layer(Layer::new(Mark::HorizontalRule, Colour::INK, [(0.0, 0.05)]).named("Expected by chance"));
    Ok(vec![
        Exhibit::figure(
            "volcano",
            "Effect and evidence",
            "On the right, high expression goes with earlier events.",
            volcano,
        ),
        Exhibit::figure("p-values", "P-values of all genes", "A peak on the left means more than chance.", histogram),
    ])
}
