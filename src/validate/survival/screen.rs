//! One Cox model for each gene.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    left_out,
    patients::{Patients, Stratified},
};
use crate::{
    Result,
    contract::{
        AnalysisInfo, Axis, Chart, Colour, Context, EndpointChoice, Exhibit, Field, Form, Layer, Mark, Purpose, Scope,
        Values, ViewInfo, endpoint,
    },
    fail,
    job::{Job, Shared, Task, Worker, block, block_count, wire},
    numeric::vector::row,
    stats::{
        survival::{Baseline, Estimate, heterogeneity},
        tails::{LEVEL, LnP, q_values},
    },
    study::{Cells, Findings, Pick, Ranking, ScoreKind, Study, Table},
    validate::enrichment::choose,
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "survival",
    name: "Cox screen",
    question: "Which genes go with shorter or longer survival?",
    needs: "survival times",
    citation: "Cox, J R Stat Soc B 34:187, 1972",
    purpose: Purpose::Check,
    revision: 3,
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

/// A gene's estimate per standard deviation.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct GeneFit {
    pub estimate: Estimate,
    /// Wald's p-value or, if that could be called, the larger of it and the likelihood ratio's.
    pub checked_p: LnP,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct FitGenes {
    data: Shared<Fitted>,
}

impl Task for FitGenes {
    type Output = Vec<Option<GeneFit>>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let Fitted { expression, baseline } = &*worker.get(self.data);
        let rows = || block(index, expression.nrows(), GENES_PER_TASK).map(|gene| row(expression, gene));
        let estimates = baseline.screen(rows());
        let is_notable = |estimate: &Estimate| estimate.p().is_below(LEVEL);
        let notable =
            rows().zip(&estimates).filter_map(|(values, estimate)| Some((values, estimate.filter(is_notable)?)));
        let mut checks = baseline.likelihood_ratio_tests(notable).into_iter();
        let mut checked = |estimate: Estimate| {
            let check = if is_notable(&estimate) { checks.next() } else { None };
            GeneFit { estimate, checked_p: estimate.p().max(check.unwrap_or(LnP::MISSING)) }
        };
        estimates.into_iter().map(|estimate| estimate.map(&mut checked)).collect()
    }
}

/// A stage that adds each row of `expression` (genes by patients) in turn to the baseline's Cox model. A gene whose fit
/// does not converge has none.
pub async fn fit_genes(job: &Job, weight: f64, expression: Array2<f32>, baseline: Baseline) -> Vec<Option<GeneFit>> {
    let count = block_count(expression.nrows(), GENES_PER_TASK);
    let shared = job.share(Fitted { expression, baseline });
    let fits = job.stage("Fitting Cox models", weight, &FitGenes { data: shared }, count).await.concat();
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
) -> Result<Vec<Option<GeneFit>>> {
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

/// By Wald's test.
pub(super) fn p_values(fits: &[Option<GeneFit>]) -> Vec<LnP> {
    fits.iter().map(|fit| fit.map_or(LnP::MISSING, |fit| fit.estimate.p())).collect()
}

pub async fn run(settings: Stratified, Context { study, job, is_ranking_only, .. }: Context) -> Result<Findings> {
    let patients = settings.patients(&study)?;
    let design = patients.design(&study);
    let genes = design.genes(&study);
    let cohorts = if is_ranking_only { Vec::new() } else { patients.by_cohort() };
    let pooled_share = if cohorts.is_empty() { 1.0 } else { 0.5 };
    let fits = fit_study(&job, pooled_share, &study, &patients, &genes).await?;

    let p = p_values(&fits);
    let checked: Vec<LnP> = fits.iter().map(|fit| fit.map_or(LnP::MISSING, |fit| fit.checked_p)).collect();
    let q = q_values(&checked);
    let (called, size) = (q.iter().filter(|q| q.is_below(LEVEL)).count(), patients.size());
    let mut findings = Findings::new(
        format!("{called} of {} genes reach q < 0.05, in {size}.", genes.len()),
        format!(
            "A Cox model (Efron ties, Wald test) of {}{} was fitted to each gene's standardised expression in {size}, \
             and p-values were adjusted by the Benjamini-Hochberg method, each below 0.05 being first replaced by the \
             likelihood ratio's if that was larger.",
            patients.time,
            settings.describe()
        ),
    );
    findings.cautions = patients.cautions();
    if genes.len() < study.genes.len() {
        findings.methods += &format!(
            " {} genes were not tested: constant, often missing, or expressed in few patients.",
            study.genes.len() - genes.len()
        );
    }
    let unfitted = fits.iter().filter(|fit| fit.is_none()).count();
    if unfitted > 0 {
        findings.cautions.push(format!(
            "No p-value for {unfitted} of the genes: the fit does not converge, or their patients had too few events."
        ));
    }
    let estimates =
        |part: fn(Estimate) -> f64| fits.iter().map(move |fit| fit.map_or(f64::NAN, |fit| part(fit.estimate)));
    let mut columns = Table::new("genes", "Genes by association with survival")
        .numbers("score", "Strength of the evidence: minus log10 of p", p.iter().map(|p| p.minus_log10()))
        .numbers("log_hr", "Log hazard ratio per standard deviation; above 0 is worse", estimates(|fit| fit.log_hr))
        .numbers("se", "Standard error of the log hazard ratio", estimates(|fit| fit.se))
        .probabilities("p", "Wald test", p.clone())
        .probabilities("q", "False discovery rate at which the gene is called, from checked_p", q)
        .probabilities(
            "checked_p",
            "Below 0.05, the larger of p and the likelihood ratio's, which a few extreme values fool less",
            checked,
        );
    if !cohorts.is_empty() {
        columns = add_cohorts(columns, &job.portion(1.0 - pooled_share), &study, &cohorts, &genes).await;
    }
    findings.design = Some(design);
    let kind = ScoreKind::Survival(Some(settings.model.endpoint.screened(&study)?));
    findings.rank_genes("Survival", kind, &study, &genes, columns);
    findings.set_detail(&settings.values());
    Ok(findings)
}

/// Adds each gene's estimate in each cohort, and the test that those agree.
async fn add_cohorts(
    mut table: Table,
    job: &Job,
    study: &Study,
    cohorts: &[(&str, Patients)],
    genes: &[usize],
) -> Table {
    let mut by_gene = vec![Vec::new(); genes.len()];
    for (name, patients) in cohorts {
        let fits = fit_study(job, 1.0 / cohorts.len() as f64, study, patients, genes).await;
        let fits = fits.unwrap_or_else(|_| vec![None; genes.len()]);
        by_gene.iter_mut().zip(&fits).for_each(|(estimates, fit)| estimates.extend(fit.map(|fit| fit.estimate)));
        let estimates = fits.iter().map(|fit| fit.map_or(f64::NAN, |fit| fit.estimate.log_hr));
        table =
            table.numbers(&format!("log_hr_{name}"), "In this cohort alone; NA if it has too few events", estimates);
    }
    let help = "Cochran's test that the cohorts agree; if it is small, the pooled ratio describes none of them";
    table.probabilities("heterogeneity_p", help, by_gene.iter().map(|estimates| heterogeneity(estimates)))
}

/// The settings of the open result, if it is a screen.
pub(super) fn settings_used(scope: &Scope) -> Values {
    let used = (scope.analysis == INFO.id).then(|| scope.findings.detail::<Values>().ok()).flatten();
    used.as_deref().cloned().unwrap_or_default()
}

/// The screen whose q-value stands beside a gene: by default one of the very outcomes that are shown.
pub(super) fn of_these_outcomes() -> Field<Option<Pick<Ranking>>> {
    choose::screen("q-value from", |screen, form| {
        let chosen = endpoint::KEYS.map(|key| (key.to_string(), form.value(key).to_string())).into();
        let endpoint = Form::new(form.scope, &chosen).check::<EndpointChoice>();
        let shown = endpoint.and_then(|endpoint| endpoint.screened(&form.scope.study));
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
    let tested = ranking.genes.len();
    let (called, others): (Vec<usize>, Vec<usize>) = (0..tested).partition(|&row| q[row].is_below(LEVEL));
    let layer = |mark, colour, rows: &[usize]| {
        let points = rows.iter().map(|&at| (log_hr[at], ranking.scores[at]));
        Layer::new(mark, colour, points).labelled(rows.iter().map(|&at| &ranking.genes[at]))
    };
    let axes = Chart::new(Axis::new("Log hazard ratio per standard deviation"), Axis::new("Minus log10 of p"));
    let volcano = Chart { notes: left_out(scope), ..axes }
        .layer(layer(Mark::Points, Colour::MUTED, &others).named("Other genes"))
        .layer(layer(Mark::Points, Colour::CONTRAST, &called).named(format!("q < 0.05: {} genes", called.len())))
        .layer(layer(Mark::Labels, Colour::INK, &Vec::from_iter(0..tested.min(12))));
    let p: Vec<f64> = p[..tested].iter().map(|p| p.probability()).collect();
    let axes = Chart::new(Axis::new("p-value").range(0.0, 1.0), Axis::new("Share of genes"));
    let histogram = Chart { notes: left_out(scope), ..axes }
        .layer(Layer::histogram(Colour::MAIN, &p, (0.0, 1.0), 20))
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
