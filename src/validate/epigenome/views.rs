//! The epigenomic evidence, drawn.

use super::{
    evidence::{ChromatinTests, Genes, correlate},
    run::INFO,
};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Fact, Form, Layer, Mark, Offer, Scope, ViewInfo, field},
    numeric::rank::{mid_ranks, sorted},
    settings,
    stats::tails::LnP,
    study::{Cells, Findings, Table, rounded},
    validate::enrichment::evidence_bars,
};

pub const FACTORS: ViewInfo = ViewInfo {
    id: "epigenome-factors",
    tab: "Factors",
    title: "Differential binding",
    applies: |scope| has_table(scope, "factors"),
};

pub const GENES: ViewInfo = ViewInfo {
    id: "epigenome-genes",
    tab: "Genes",
    title: "Promoters and regulators",
    applies: |scope| has_table(scope, "agreement"),
};

pub const PATHWAYS: ViewInfo = ViewInfo {
    id: "epigenome-pathways",
    tab: "Pathways",
    title: "Pathways before and after filtering",
    applies: |scope| has_table(scope, "pathways"),
};

const GENES_DRAWN: usize = 2000;

fn has_table(scope: &Scope, name: &str) -> bool {
    scope.analysis == INFO.id && scope.findings.table(name).is_some()
}

fn text<'a>(findings: &'a Findings, table: &str, column: &str) -> &'a [String] {
    match findings.table(table).and_then(|table| table.cells(column)) {
        Some(Cells::Text(cells)) => cells,
        _ => &[],
    }
}

fn probabilities<'a>(findings: &'a Findings, table: &str, column: &str) -> &'a [LnP] {
    match findings.table(table).and_then(|table| table.cells(column)) {
        Some(Cells::Probability(cells)) => cells,
        _ => &[],
    }
}

fn numbers<'a>(findings: &'a Findings, table: &str, column: &str) -> &'a [f64] {
    match findings.table(table).and_then(|table| table.cells(column)) {
        Some(Cells::Number(cells)) => cells,
        _ => &[],
    }
}

/// The cumulative distributions that the Kolmogorov-Smirnov tests compare, over the scores' percentiles.
fn distributions(evidence: &ChromatinTests, genes: &Genes, state: &str) -> Chart {
    let count = evidence.scores.len() as f64;
    let percentiles: Vec<f64> = mid_ranks(&evidence.scores).into_iter().map(|rank| 100.0 * rank / count).collect();
    let line = |name: String, colour, values: &[f64]| {
        let values = sorted(values);
        let share =
            |step: u32| values.partition_point(|&value| value <= f64::from(step) / 4.0) as f64 / values.len() as f64;
        let points = (0..=400).filter(|_| !values.is_empty()).map(|step| (f64::from(step) / 4.0, share(step)));
        Layer::new(Mark::Line, colour, points).named(format!("{name} ({})", values.len()))
    };
    let ([differential, others, shared], [test, strict]) = (genes.scores(&percentiles), genes.tests(&evidence.scores));
    let x = Axis::new(format!("Percentile by {}", evidence.ranking)).range(0.0, 100.0);
    Chart::new(x, Axis::new("Share of genes at or below").range(0.0, 1.0))
        .note(format!(
            "Against all others D = {}, p = {}; against those {state} in both lines p = {}",
            rounded(test.statistic),
            test.p,
            strict.p
        ))
        .layer(line("All others".into(), Colour::MUTED, &others))
        .layer(line(format!("Those {state} in both lines"), Colour::MAIN, &shared))
        .layer(line(format!("Genes {state} in one line"), Colour::CONTRAST, &differential))
}

const DISTRIBUTIONS: &str = "A curve that lies lower holds higher scores. Active genes may score higher whether or not \
                             they change, so the comparison with those active in both lines is the stricter.";

settings! {
    pub struct FactorSettings {
        /// The factor whose targets are shown.
        factor: usize = field::one_of("Factor", |form: &Form| {
            text(&form.scope.findings, "factors", "factor").iter().map(|name| Offer::new(name, name)).collect()
        }),
    }
}

pub fn show_factors(FactorSettings { factor }: FactorSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (evidence, names) = (scope.findings.detail::<ChromatinTests>()?, text(&scope.findings, "factors", "factor"));
    let q = probabilities(&scope.findings, "factors", "q");
    let (name, genes) = (&names[factor], &evidence.factors[&names[factor]]);
    let chart =
        distributions(&evidence, genes, "bound").note(format!("Over all {} factors, q = {}", names.len(), q[factor]));
    let targets = || genes.differential.iter().map(|&gene| gene as usize);
    let table = Table::new("differential-targets", format!("Genes that {name} binds in one line only"))
        .text("gene", "Gene symbol", targets().map(|gene| &evidence.genes[gene]))
        .numbers("score", &format!("By {}", evidence.ranking), targets().map(|gene| evidence.scores[gene]));
    let mut exhibits = vec![Exhibit::figure("factor-targets", format!("Targets of {name}"), DISTRIBUTIONS, chart)];
    if q.iter().any(|q| !q.is_missing()) {
        let bars = evidence_bars(names.iter().map(String::as_str).zip(q.iter().copied()));
        let caption = "Whether the genes that a factor binds in one line only score higher than all other genes.";
        exhibits.push(Exhibit::figure("factors", "Strongest factors", caption, bars));
    }
    exhibits.push(Exhibit::Table(table));
    Ok(exhibits)
}

pub fn show_genes((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let evidence = scope.findings.detail::<ChromatinTests>()?;
    let mut exhibits = Vec::from_iter(scope.findings.table("agreement").cloned().map(Exhibit::Table));
    if let Some(promoters) = &evidence.promoters {
        let chart = distributions(&evidence, promoters, "open");
        exhibits.push(Exhibit::figure("promoters", "Promoter accessibility", DISTRIBUTIONS, chart));
    }
    if !evidence.factors.is_empty() {
        let shares = evidence.regulator_scores();
        let bound: Vec<usize> = (0..shares.len()).filter(|&gene| !shares[gene].is_nan()).collect();
        let (test, step) = (correlate(&evidence.scores, &shares), bound.len().div_ceil(GENES_DRAWN).max(1));
        let drawn = || bound.iter().step_by(step);
        let points = Layer::new(Mark::Points, Colour::MAIN, drawn().map(|&gene| (shares[gene], evidence.scores[gene])));
        let thinned = if step > 1 { format!("; one in {step} is drawn") } else { String::new() };
        let chart = Chart::new(Axis::new("Differential regulator score"), Axis::new(&evidence.ranking))
            .note(format!(
                "Pearson's r = {}, p = {}, over {} genes{thinned}",
                rounded(test.statistic),
                test.p,
                bound.len()
            ))
            .layer(points.labelled(drawn().map(|&gene| &evidence.genes[gene])));
        let caption = "Of the factors that bind a gene in either line, the share that bind it in one line only.";
        exhibits.push(Exhibit::figure("regulator-score", "Differential regulators", caption, chart));
    }
    Ok(exhibits)
}

pub fn show_pathways((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let (evidence, findings) = (scope.findings.detail::<ChromatinTests>()?, &scope.findings);
    let Some(filtering) = &evidence.filtering else { return Ok(Vec::new()) };
    let ([genes_before, genes_after], [fold_before, fold_after]) =
        (filtering.gene_counts, filtering.mean_folds.map(rounded));
    let facts = vec![
        Fact::new(
            "Genes",
            format!("{genes_before} → {genes_after}"),
            "With a differential promoter; and also top genes",
        ),
        Fact::new(
            "Mean fold",
            format!("{fold_before} → {fold_after}"),
            "Over the pathways, before and after filtering",
        ),
        Fact::new("p against random filters", filtering.control_p(), "Share that raise the mean fold as much"),
        Fact::new("Signed-rank p", filtering.signed_rank_p, "The paper's test of the paired folds, two-sided"),
    ];
    let warning = format!(
        "The signed-rank test takes pathways to be independent and their folds to be symmetric. It is below 0.05 for {} \
         of {} random filters, so rely on the comparison with those.",
        filtering.random_calls,
        filtering.random_folds.len()
    );
    let [before, after] = ["fold_before", "fold_after"].map(|column| numbers(findings, "pathways", column));
    let (points, names) = (|| before.iter().copied().zip(after.iter().copied()), text(findings, "pathways", "set"));
    let highest = before.iter().copied().fold(1.0, f64::max);
    let chart = Chart::new(Axis::new("Fold before filtering"), Axis::new("Fold after filtering"))
        .layer(Layer::new(Mark::Dashed, Colour::MUTED, [(0.0, 0.0), (highest, highest)]).named("No change"))
        .layer(Layer::new(Mark::Points, Colour::MAIN, points()).labelled(names))
        .layer(Layer::new(Mark::Labels, Colour::INK, points().take(3)).labelled(names.iter().take(3)));
    let caption = "Each point is a pathway. Fewer genes remain after filtering, so those folds are much noisier.";
    let figure = Exhibit::figure("pathway-folds", "Fold enrichment of each pathway", caption, chart);
    let table = findings.table("pathways").cloned().map(Exhibit::Table);
    Ok([Exhibit::Facts(facts), Exhibit::Note(warning), figure].into_iter().chain(table).collect())
}
