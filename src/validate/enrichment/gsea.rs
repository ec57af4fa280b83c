//! Preranked GSEA of a whole collection.

use serde::{Deserialize, Serialize};

use super::{Correlation, RunningSum, SetIndex, Universe, choose, sets::IndexedSet};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Exhibit, Purpose, Scope, ViewInfo, field, nested},
    error, fail,
    job::{Shared, Task, Worker, block, block_count, wire::packed},
    numeric::{random::Random, rank::ranks_in_order},
    settings,
    stats::{
        enrichment::{Tally, Walk},
        tails::{LEVEL, LnP, q_values},
    },
    study::{Findings, GeneSets, Pick, Ranking, Table},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "gsea",
    name: "GSEA",
    question: "Which gene sets gather at either end of a ranking?",
    needs: "a ranking",
    citation: "Subramanian et al., PNAS 102:15545, 2005",
    purpose: Purpose::Check,
    revision: 2,
};

pub const VIEW: ViewInfo =
    ViewInfo { id: "gsea-set", tab: "Enrichment", title: "Running sum", applies: |scope| scope.analysis == INFO.id };

const DRAWS_PER_TASK: usize = 500;

settings! {
    pub struct Settings {
        /// An earlier result, or a table of genes and scores.
        ranking: Pick<Ranking> = choose::any_ranking().default_from(choose::signed_ranking),
        /// A bundled collection, or your own GMT file.
        gene_sets: Pick<GeneSets> = field::resource("Gene sets", "hallmark"),
        /// Random sets that each real one is compared with. More allow smaller p-values.
        permutations: usize = field::count("Permutations", 100..=100_000).default(10_000).advanced(),
        /// Sets with fewer ranked genes are not tested.
        min_size: usize = field::count("Smallest set", 1..=5000).default(15).advanced(),
        /// Sets with more ranked genes are not tested.
        max_size: usize = field::count("Largest set", 1..=5000).default(500).advanced(),
        /// Whether a member counts by the size of its score, or only its place matters.
        weighting: Option<bool> = field::choice("Weighting", &[
            ("auto", "By score if scores have both signs", None),
            ("score", "By score", Some(true)),
            ("none", "Order only", Some(false)),
        ]).advanced(),
        correlation: Correlation = nested(),
    }
}

#[derive(Serialize, Deserialize)]
struct ScoredSets {
    walk: Walk,
    /// Each set's size and enrichment score, in order of size.
    real: Vec<(usize, f64)>,
}

#[derive(Serialize, Deserialize)]
pub struct DrawSets {
    scored: Shared<ScoredSets>,
    draws: usize,
    seed: u64,
}

impl Task for DrawSets {
    type Output = Vec<Tally>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Tally> {
        let (scored, draws) = (worker.get(self.scored), block(index, self.draws, DRAWS_PER_TASK).len());
        scored.walk.tally(&scored.real, draws, &mut Random::new(self.seed, "gsea", index))
    }
}

#[derive(Serialize, Deserialize)]
struct TestedSet {
    name: String,
    #[serde(with = "packed")]
    members: Vec<u32>,
    score: f64,
    tally: Tally,
    /// Version 0.1.0 had only that of the tally.
    #[serde(default)]
    p: Option<LnP>,
}

impl TestedSet {
    fn p(&self) -> LnP {
        self.p.unwrap_or(self.tally.p())
    }
}

#[derive(Serialize, Deserialize)]
struct Detail {
    ranking: Ranking,
    is_weighted: bool,
    /// In the order of the table.
    sets: Vec<TestedSet>,
}

pub async fn run(settings: Settings, Context { study, seed, job, .. }: Context) -> Result<Findings> {
    let Settings { permutations, min_size, max_size, .. } = settings;
    let (ranking, collection) = (settings.ranking.load()?, settings.gene_sets.load()?);
    let sizes = min_size..=max_size.min(ranking.genes.len().saturating_sub(1));
    let SetIndex { universe, mut sets, .. } = SetIndex::with_sizes(&collection, &ranking.genes, sizes);
    if sets.is_empty() {
        fail!(
            "No set has {min_size} to {max_size} of the {} ranked genes. Widen those limits, or choose sets that use \
             the ranking's gene ids.",
            ranking.genes.len()
        );
    }
    sets.sort_by_key(|set| set.members.len());
    let weighting = settings.weighting.unwrap_or(RunningSum::suits_weights(&ranking));
    let (allowance, design) = settings.correlation.allowance(&ranking, &study)?;
    let walk = Walk::new(&ranking.scores, weighting);
    let real = sets.iter().map(|set| (set.members.len(), walk.score(&set.members))).collect();
    let scored = std::sync::Arc::new(ScoredSets { walk, real });
    job.needs_memory(32 * ranking.genes.len() as u64 + 200 * sets.len() as u64);
    let task = DrawSets { scored: job.share(scored.clone()), draws: permutations, seed };
    let parts =
        job.divided(true).stage("Drawing random sets", 1.0, &task, block_count(permutations, DRAWS_PER_TASK)).await;

    let tested = |at: usize| {
        let mut tally = Tally::default();
        parts.iter().for_each(|part| tally.add(&part[at]));
        let (IndexedSet { set, members }, (_, score)) = (&sets[at], scored.real[at]);
        let p = Some(tally.p().max(allowance.p(members, score >= 0.0)));
        TestedSet { name: set.name.clone(), members: members.clone(), score, tally, p }
    };
    let mut sets: Vec<TestedSet> = (0..sets.len()).map(tested).collect();
    // Many sets can share the smallest possible p-value, so the normalised score sets the order.
    let strength = |set: &TestedSet| set.tally.normalise(set.score).abs().max(0.0);
    sets.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    let q = q_values(&sets.iter().map(TestedSet::p).collect::<Vec<_>>());
    let mut rows: Vec<(TestedSet, LnP)> = sets.into_iter().zip(q).collect();
    rows.sort_by_key(|(_, q)| !q.is_below(LEVEL));
    let (sets, q): (Vec<TestedSet>, Vec<LnP>) = rows.into_iter().unzip();
    let called = |sign: f64| sets.iter().zip(&q).filter(|(set, q)| q.is_below(LEVEL) && set.score * sign > 0.0).count();
    let mut findings = Findings::new(
        format!(
            "Of {} sets, q < 0.05 for {} at the top of the ranking and {} at the bottom.",
            sets.len(),
            called(1.0),
            called(-1.0)
        ),
        format!(
            "Preranked GSEA ({}) tested the {} sets of {} that hold {min_size} to {max_size} of the {} genes ranked by \
             {}. Each was compared with {permutations} random sets of its size. P-values {}, and were adjusted by the \
             Benjamini-Hochberg method.",
            if weighting { "weighted by score" } else { "unweighted" },
            sets.len(),
            settings.gene_sets.title(),
            ranking.genes.len(),
            ranking.name,
            allowance.describe()
        ),
    );
    findings.design = design;
    if findings.design.is_none() {
        findings.cautions.push(format!("The p-values {}.", allowance.describe()));
    }
    let untested = sets.iter().filter(|set| set.p().is_missing()).count();
    if untested > 0 {
        findings.cautions.push(format!(
            "{untested} sets have no p-value: weighted by these scores, no random set lies on their side. Weight by order only."
        ));
    }
    let unbeaten = sets.iter().filter(|set| set.tally.extreme == 0 && set.p() == set.tally.p()).count();
    if unbeaten > 0 {
        findings.cautions.push(format!(
            "{unbeaten} sets beat every random set, so their p-values are upper bounds; more permutations lower them."
        ));
    }
    findings.tables.push(table(&sets, q, &scored.walk, &universe));
    findings.set_detail(&Detail { ranking: (*ranking).clone(), is_weighted: weighting, sets });
    Ok(findings)
}

fn table(sets: &[TestedSet], q: Vec<LnP>, walk: &Walk, universe: &Universe) -> Table {
    let edge = |set: &TestedSet| {
        let names: Vec<&str> =
            walk.leading_edge(&set.members).iter().map(|&at| universe.genes[at as usize].as_str()).collect();
        names.join(", ")
    };
    let normalised = sets.iter().map(|set| set.tally.normalise(set.score));
    Table::new("gene-sets", "Gene sets by enrichment")
        .text("set", "The gene set", sets.iter().map(|set| &set.name))
        .counts("size", "Its genes in the ranking", sets.iter().map(|set| set.members.len()))
        .numbers("es", "Enrichment score; above 0 at the top of the ranking", sets.iter().map(|set| set.score))
        .numbers("nes", "The score over the mean of random sets of its size and sign", normalised)
        .probabilities(
            "p",
            "The larger of p_random and the test that allows for the genes' correlation",
            sets.iter().map(TestedSet::p),
        )
        .probabilities("q", "False discovery rate at which the set is called", q)
        .text("leading_edge", "The members that make up the score", sets.iter().map(edge))
        .probabilities(
            "p_random",
            "Share of those random sets that score as far from 0",
            sets.iter().map(|set| set.tally.p()),
        )
        .selects("gene-set")
}

settings! {
    pub struct ViewSettings {
        /// The set to draw; by default the first of the table.
        gene_set: Option<String> = field::text("Gene set").optional(),
    }
}

pub fn show(ViewSettings { gene_set }: ViewSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let Detail { ranking, is_weighted, sets } = &*scope.findings.detail::<Detail>()?;
    let name = gene_set.as_deref().unwrap_or(&sets[0].name);
    let set = sets.iter().find(|set| set.name.eq_ignore_ascii_case(name));
    let set = set.ok_or_else(|| error!("No set called \"{name}\" was tested. Choose one of the table."))?;
    let sum = RunningSum::new(&Walk::new(&ranking.scores, *is_weighted), set.members.clone(), set.tally, set.p());
    // Version 0.1.0 stored no ranks.
    let ranks = if ranking.ranks.is_empty() { &ranks_in_order(&ranking.scores) } else { &ranking.ranks };
    let members = || set.members.iter().map(|&at| at as usize);
    let leads = |at: &u32| if sum.leading_edge.binary_search(at).is_ok() { "yes" } else { "no" };
    let table = Table::new("members", "The set's genes")
        .text("gene", "Gene symbol", members().map(|at| &ranking.genes[at]))
        .numbers("rank", "1 is the most notable", members().map(|at| ranks[at]))
        .numbers("score", &format!("By {}", ranking.name), members().map(|at| ranking.scores[at]))
        .text("leading_edge", "Whether it helps to make up the enrichment score", set.members.iter().map(leads));
    Ok(vec![sum.figure("running-sum", &set.name, ranking), Exhibit::Table(table)])
}
