//! SPARROW from settings to findings.

use std::iter::once;

use super::{
    calling::Chance,
    cohort::{Inputs, Prepared},
    detail::Detail,
    edges::{FitTargets, Pass, RESTARTS, Route, Wiring},
    random_effects, spike,
    stability::Stability,
};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Purpose, field, nested},
    numeric::rank::median,
    settings,
    study::{Findings, GenePositions, Pick, ScoreKind, Study, Table, rounded},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "sparrow",
    name: "SPARROW",
    question: "Which regulators drive expression across tumours?",
    needs: "one cohort",
    citation: "Logsdon et al., Nucleic Acids Res 43:1332, 2015",
    purpose: Purpose::Discover,
    revision: 5,
};

settings! {
    pub struct Settings {
        inputs: Inputs = nested(),
        /// With 2 or more, the fit is repeated with the next seeds to show how stable the ranking and its edges are.
        seeds: usize = field::count("Seeds compared", 1..=20).default(1),
        /// The exact route follows the authors' program step by step, and takes about a hundred times as long.
        route: Route = Route::field().advanced(),
        /// Repeats every seed by the other route too, and compares them.
        both_routes: bool = field::switch("Compare both routes").advanced(),
        /// Each restart visits the regulators in another order. The paper used 12.
        restarts: usize = field::count("Restarts", 1..=100).default(RESTARTS).advanced(),
        /// Each gene's place on its chromosome, by which edges between neighbours are marked.
        positions: Pick<GenePositions> = field::gene_positions().advanced(),
    }
}

pub async fn run(mut settings: Settings, context: Context) -> Result<Findings> {
    let Context { study, seed, job, preview, is_ranking_only, .. } = context;
    if is_ranking_only {
        (settings.seeds, settings.both_routes) = (1, false);
    }
    let prepared = settings.inputs.prepare(&study, seed)?;
    let data = &*prepared.data;
    job.needs_memory(data.memory(2, 6));
    let shared = job.share(prepared.data.clone());

    let other =
        [Route::Fast, Route::Exact].into_iter().filter(|&route| settings.both_routes && route != settings.route);
    let of_route = |route| (seed..).take(settings.seeds).map(move |seed| Pass::new(route, seed));
    let control = Pass::new(settings.route, seed).shuffled(data);
    let passes: Vec<Pass> = once(control).chain(once(settings.route).chain(other).flat_map(of_route)).collect();
    let cost_of = |passes: &[Pass]| passes.iter().map(|pass| pass.cost(data)).sum::<f64>();
    let cost = cost_of(&passes) + 0.01;
    let task = |passes: &[Pass]| FitTargets { data: shared, restarts: settings.restarts, passes: passes.to_vec() };
    let fit = async |passes: &[Pass], label: &str| {
        let share = cost_of(passes) / cost;
        task(passes).all(&job.divided(share > 0.5), label, share, data).await
    };

    // A fast fit is shown before its repeats are made. Exact ones are for shards, which divide a single stage.
    let (early, late) = passes.split_at(if settings.route == Route::Fast { 2 } else { passes.len() });
    let mut reruns = fit(early, "Finding each gene's regulators").await;
    let (shuffled, wiring) = (reruns.remove(0), reruns.remove(0));
    let chance = Chance::measure(&job, &task(early), data, &wiring, shuffled, settings.inputs.edge_rule).await;
    let (wiring, chance_edges) = (chance.call(wiring, data), chance.expected_edges());
    let tops = [(INFO.name.to_string(), wiring.order())];
    let random_effects = random_effects::test(&job, 0.01 / cost, shared, &prepared, &tops).await;
    let (regulators, targets) = (prepared.genes_of(&data.regulators), prepared.genes_of(&data.targets));
    let mut detail = Detail {
        cohorts: vec![prepared.design.samples()],
        regulators,
        targets,
        wiring,
        chance_edges,
        stability: None,
        random_effects,
        joins_neighbours: Vec::new(),
    };
    detail.mark_neighbours(&*settings.positions.load()?, &study);

    if !late.is_empty() {
        preview.replace(Some(detail.findings(&settings, &prepared, &chance, &study)));
        reruns = fit(late, "Repeating the fit").await;
    }
    let reruns: Vec<Wiring> = reruns.into_iter().map(|rerun| chance.call(rerun, data)).collect();
    detail.stability = (!reruns.is_empty()).then(|| Stability::new(&passes[1..], &detail.wiring, &reruns));
    Ok(detail.findings(&settings, &prepared, &chance, &study))
}

/// The fit, in the words of a methods section.
pub fn methods(prepared: &Prepared, chance: &Chance, route: Route, restarts: usize) -> String {
    let data = &prepared.data;
    format!(
        "Each target was regressed on the regulators, itself excepted, by variational Bayes spike regression ({} \
         route, penalty {:.3}, {restarts} restarts with model averaging, seed {}). An edge needed p < {} (|Z| > {:.2}){}, \
         and a regulator's score is its number of edges.",
        route.name(),
        spike::penalty(data.samples(), data.regulators.len()),
        data.seed,
        rounded(data.level),
        spike::z_cutoff(data.level),
        chance.describe(),
    )
}

/// What a reader must be told about a fit: targets that are copies, or no edge at all.
pub fn cautions(wiring: &Wiring, prepared: &Prepared, study: &Study) -> Vec<String> {
    let (data, mut cautions) = (&prepared.data, Vec::new());
    let name = |row: usize| &study.genes[prepared.genes[row]];
    let copies: Vec<String> = (wiring.targets.iter().zip(&data.targets))
        .filter_map(|(found, &row)| Some(format!("{} by {}", name(row), name(data.regulators[found.copy_of?]))))
        .collect();
    if !copies.is_empty() {
        cautions.push(format!(
            "Duplicated genes: {} are reproduced exactly by regulators (such as {}), and got no edges. Remove one of \
             each pair from the matrix and run again.",
            copies.len(),
            copies[..copies.len().min(3)].join(", ")
        ));
    }
    if wiring.edge_count() == 0 {
        cautions.push(
            "No significant edge: none stands out from chance, so the ranking says nothing. Try more samples (add another \
             cohort), fewer genes and regulators, or check that the values are on a log scale."
                .into(),
        );
    }
    cautions
}

impl Detail {
    fn findings(&self, settings: &Settings, prepared: &Prepared, chance: &Chance, study: &Study) -> Findings {
        let Wiring { targets, scores, strengths } = &self.wiring;
        let per_gene: Vec<f64> = targets.iter().map(|target| target.edges.len() as f64).collect();
        let mut summary = format!(
            "{} edges link {} regulators to {} genes in {}: a median of {} regulators for each gene, and {} genes for \
             each regulator. Edges that shuffled genes would get: about {:.0}.",
            self.wiring.edge_count(),
            scores.len(),
            targets.len(),
            prepared.samples,
            median(&per_gene),
            median(scores),
            self.chance_edges
        );
        let between_neighbours = self.joins_neighbours.iter().filter(|&&joins| joins).count();
        if between_neighbours > 0 {
            summary += &format!(" Edges between neighbours on a chromosome, which are marked: {between_neighbours}.");
        }
        let methods =
            format!("{} {}", prepared.methods(), methods(prepared, chance, settings.route, settings.restarts));
        let mut findings = Findings::new(summary, methods);
        findings.cautions = [prepared.cautions.clone(), cautions(&self.wiring, prepared, study)].concat();
        if self.wiring.edge_count() > 0 {
            if 3.0 * self.chance_edges >= self.wiring.edge_count() as f64 {
                findings.cautions.push(
                    "No significant edge can be trusted under vbsr's rule: shuffled genes get a third as many or more. \
                     Call edges by the shuffled genes instead."
                        .into(),
                );
            }
            findings.cautions.push(match &self.stability {
                Some(stability) => stability.verdict(),
                None => "Single edges change with the seed: they are one plausible wiring. Raise \"Seeds compared\" \
                         to measure how stable the ranking is."
                    .into(),
            });
        }

        let order = self.wiring.order();
        let (genes, listed) = prepared.with_twins(&order);
        let ordered = |values: &[f64]| listed.iter().map(|&regulator| values[regulator]).collect::<Vec<_>>();
        let mut columns = Table::new("genes", "Regulators by number of targets")
            .numbers("score", "Number of genes that it helps to explain", ordered(scores))
            .numbers("sum_z2", "Sum of Z squared over its edges, which breaks ties", ordered(strengths));
        if let Some(stability) = &self.stability {
            columns = columns.numbers("best_rank", "Its best rank in any run", ordered(&stability.best_ranks)).numbers(
                "worst_rank",
                "Its worst rank in any run",
                ordered(&stability.worst_ranks),
            );
        }
        findings.design = Some(prepared.design.clone());
        findings.rank_genes(INFO.name, ScoreKind::Strength, study, &genes, columns);
        findings.break_ties_by(&ordered(strengths));
        findings.modules.push(self.modules(&order, &prepared.genes_of(&prepared.data.rows_in_use()), study));
        findings.tables.push(self.edge_table(Table::new("edges", "All edges"), &self.edges(|_, _| true), [true; 2]));
        findings.tables.push(self.random_effects.table());
        findings.set_detail(self);
        findings
    }
}
