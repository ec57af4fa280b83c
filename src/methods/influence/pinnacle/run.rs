//! PinnacleZ from settings to findings.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::search::{Limits, Profiles, SAMPLED_STARTS, Search, ShuffleLabels, Starts, Subnetwork};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Purpose, field, nested},
    fail,
    job::{Job, wire::packed},
    methods::influence::{
        cohorts::{Cohort, Inputs, Setup},
        consistency::{Listed, overlap_table},
    },
    numeric::{rank::sorted, vector::Moments},
    settings,
    stats::tails::{LEVEL, LnP, gamma_upper},
    study::{Findings, Kept, Module, Modules, ScoreKind, Study, Table},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "pinnaclez",
    name: "PinnacleZ",
    question: "Which small subnetworks tell cases from controls?",
    needs: "two groups and a network",
    citation: "Chuang et al., Mol Syst Biol 3:140, 2007",
    purpose: Purpose::Rival,
    revision: 3,
};

const MIN_SAMPLES: usize = 3;

settings! {
    pub struct Settings {
        inputs: Inputs = nested(),
        limits: Limits = nested(),
        /// How often the search is repeated with expression profiles reassigned to genes at random.
        rounds: usize = field::count("Random rounds", 10..=1000).default(100).advanced(),
        /// A module must score higher than under every one of this many shuffles of the classes.
        shuffles: usize = field::count("Shuffles", 100..=1_000_000).default(20_000).advanced(),
        /// A module must also beat the whole search under each of this many shuffles. With 0, as in the paper, the search finds modules in noise.
        search_shuffles: usize = field::count("Shuffles of the search", 0..=1000).default(20).advanced(),
    }
}

/// What the views need: each node's gene, and its mean log ratio in each cohort.
#[derive(Serialize, Deserialize)]
pub struct Ratios {
    pub genes: Vec<usize>,
    /// Cohort by cohort.
    #[serde(with = "packed")]
    pub values: Vec<f32>,
    /// The cohort of each module.
    pub cohorts: Vec<usize>,
}

/// A subnetwork that passed all tests.
struct Passed {
    cohort: usize,
    found: Subnetwork,
    global: LnP,
    local: LnP,
}

pub async fn run(settings: Settings, Context { study, seed, job, .. }: Context) -> Result<Findings> {
    let setup = settings.inputs.set_up(&study, seed)?;
    if let Some(small) = setup.cohorts.iter().find(|one| one.cases.len().min(one.controls.len()) < MIN_SAMPLES) {
        let (name, cases, controls) = (&small.name, small.cases.len(), small.controls.len());
        fail!(
            "\"{name}\" has {cases} cases and {controls} controls, and PinnacleZ needs {MIN_SAMPLES} of each. Choose larger groups."
        );
    }
    job.needs_memory(8 * setup.genes.len() as u64 * study.samples.len() as u64);
    let (mut passed, mut survivors, adjusted) = (Vec::new(), [0; 5], setup.design.adjusted(&study, Kept::Nothing));
    for (index, Cohort { cases, controls, .. }) in setup.cohorts.iter().enumerate() {
        let samples = [&cases[..], controls].concat();
        let (values, blocks) = (adjusted.standardised(&setup.genes, &samples), setup.design.blocks(&study, &samples));
        let profiles = Profiles { topology: setup.topology.clone(), values, cases: cases.len(), blocks };
        let portion = job.portion(1.0 / setup.cohorts.len() as f64);
        passed.extend(search(&portion, profiles, index, &settings, seed, &mut survivors, setup.cohorts.len()).await);
    }
    passed.sort_by(|a, b| b.found.score.total_cmp(&a.found.score));
    let mut seen = BTreeSet::new();
    passed.retain(|one| seen.insert((one.cohort, BTreeSet::from_iter(one.found.nodes.clone()))));
    Ok(findings(&passed, survivors, &settings, &setup, &study))
}

/// Each test is made only for modules that passed those before. `survivors` counts the starts and who passes each.
async fn search(
    job: &Job,
    profiles: Profiles,
    cohort: usize,
    settings: &Settings,
    seed: u64,
    survivors: &mut [usize; 5],
    cohorts: usize,
) -> Vec<Passed> {
    let &Settings { limits, rounds, shuffles, search_shuffles, .. } = settings;
    let is_start = |&node: &usize| profiles.topology.degree(node) <= limits.max_degree;
    let starts: Vec<usize> = (0..profiles.topology.node_count()).filter(is_start).collect();
    let profiles = job.share(profiles);
    let from = |starts| Search { profiles, limits, starts, seed };
    let real = from(Starts::Real(starts.clone())).all(job, "Growing subnetworks", 0.04).await;
    survivors[0] += real.len();

    let pool = from(Starts::Sampled(starts.clone(), rounds)).all(job, "Searching random data", 0.04).await;
    let pool = sorted(&pool.iter().map(|random| random.score).collect::<Vec<_>>());
    let test = |found: Subnetwork| {
        let reached = pool.len() - pool.partition_point(|&score| score < found.score);
        Passed { cohort, found, global: LnP::of_permutations(reached, pool.len()), local: LnP::MISSING }
    };
    let mut passed: Vec<Passed> = real.into_iter().map(test).filter(|one| one.global.is_below(LEVEL)).collect();
    survivors[1] += passed.len();

    let same_starts = Starts::Each(passed.iter().map(|one| one.found.nodes[0]).collect(), rounds);
    let (shuffled, count) =
        (from(same_starts).all(job, "Searching random data from the same genes", 0.2).await, passed.len());
    for (at, one) in passed.iter_mut().enumerate() {
        let scores: Vec<f64> = shuffled[at..].iter().step_by(count).map(|random| random.score).collect();
        one.local = gamma_tail(one.found.score, &scores);
    }
    passed.retain(|one| one.local.is_below(LEVEL));
    survivors[2] += passed.len();

    let modules = passed.iter().map(|one| one.found.clone()).collect();
    let verdicts = ShuffleLabels { profiles, modules, shuffles, seed }.all(job, 0.02).await;
    let mut passed: Vec<Passed> =
        passed.into_iter().zip(verdicts).filter_map(|(one, passes)| passes.then_some(one)).collect();
    survivors[3] += passed.len();

    // The tests above judge one module at a time, but the search tried thousands. So it is repeated on shuffled classes.
    let repeats = if passed.is_empty() { 0 } else { search_shuffles * cohorts };
    let shuffled = from(Starts::Relabelled(starts, repeats)).all(job, "Searching under shuffled classes", 0.7).await;
    let best_by_chance = shuffled.iter().map(|random| random.score).fold(0.0, f64::max);
    passed.retain(|one| one.found.score > best_by_chance);
    survivors[4] += passed.len();
    job.release(profiles);
    passed
}

/// The upper tail at `score` of the gamma distribution with the mean and variance of `random`.
fn gamma_tail(score: f64, random: &[f64]) -> LnP {
    let moments = Moments::of(random);
    if moments.sd < 1e-3 * moments.mean || moments.mean == 0.0 {
        return LnP::of_permutations(random.iter().filter(|&&other| other >= score).count(), random.len());
    }
    let scale = moments.sample_sd() * moments.sample_sd() / moments.mean;
    gamma_upper(score / scale, moments.mean / scale)
}

fn findings(passed: &[Passed], survivors: [usize; 5], settings: &Settings, setup: &Setup, study: &Study) -> Findings {
    let (mut best, mut counts) = (vec![0.0_f64; setup.genes.len()], vec![0; setup.genes.len()]);
    let mut lists = vec![BTreeSet::new(); setup.cohorts.len()];
    for (one, &node) in passed.iter().flat_map(|one| one.found.nodes.iter().map(move |node| (one, node))) {
        best[node] = best[node].max(one.found.score);
        counts[node] += 1;
        lists[one.cohort].insert(node);
    }
    let [starts, global, local, classes, all] = survivors;
    let summary = format!(
        "{} distinct subnetworks with {} genes pass all tests. Of {starts} searches, {global} beat random data, \
         {local} also random data from the same gene, {classes} also shuffled classes, and {all} also the \
         whole search under those.",
        passed.len(),
        counts.iter().filter(|&&count| count > 0).count(),
    );
    let mut findings = Findings::new(summary, methods(settings, setup));
    findings.methods += &setup.design.describe_adjustment();
    findings.design = Some(setup.design.clone());
    findings.cautions.clone_from(&setup.cautions);
    if passed.is_empty() {
        findings.cautions.push(
            "No subnetwork passes. That is expected if groups are small or alike, and also if they differ so widely that \
             random subnetworks tell them apart too."
                .into(),
        );
    }
    let columns = Table::new("genes", "Genes by their best subnetwork")
        .numbers("score", "Mutual information with the class of the best passing subnetwork that has the gene", best)
        .counts("modules", "How many passing subnetworks have it", counts);
    findings.rank_genes(INFO.name, ScoreKind::Strength, study, &setup.genes, columns);
    add_modules(&mut findings, passed, setup, study);
    if lists.len() > 1 {
        let names: Vec<String> = setup.cohorts.iter().map(|cohort| cohort.name.clone()).collect();
        let listed = Listed { method: INFO.name, lists, universe: setup.genes.len() };
        findings.tables.push(overlap_table(&[listed], &names, &setup.genes, study));
    }
    findings
}

fn add_modules(findings: &mut Findings, passed: &[Passed], setup: &Setup, study: &Study) {
    let mean = |gene: usize, samples: &[usize]| Moments::of(&study.expression(gene, samples)).mean;
    let ratio = |cohort: &Cohort, gene: usize| {
        Some(mean(gene, &cohort.cases) - mean(gene, &cohort.controls)).filter(|ratio| !ratio.is_nan())
    };
    let values = setup
        .cohorts
        .iter()
        .flat_map(|cohort| setup.genes.iter().map(move |&gene| ratio(cohort, gene).unwrap_or(0.0) as f32));
    let cohorts = passed.iter().map(|one| one.cohort).collect();
    findings.set_detail(&Ratios { genes: setup.genes.clone(), values: values.collect(), cohorts });

    let module = |Passed { cohort, found, .. }: &Passed| {
        let genes: Vec<String> = found.nodes.iter().map(|&node| study.genes[setup.genes[node]].clone()).collect();
        let place =
            if setup.cohorts.len() > 1 { format!(" in {}", setup.cohorts[*cohort].name) } else { String::new() };
        Module {
            name: format!("From {}{place}", genes[0]),
            weights: vec![1.0; genes.len()],
            edges: setup.topology.edges_among(&found.nodes),
            genes,
        }
    };
    let modules: Vec<Module> = passed.iter().map(module).collect();
    let table = Table::new("subnetworks", "Subnetworks that pass all tests")
        .text("module", "Named after the gene at which its search started", modules.iter().map(|module| &module.name))
        .numbers("score", "Mutual information of activity and class, in nats", passed.iter().map(|one| one.found.score))
        .probabilities(
            "p_global",
            "Against subnetworks from any gene in random data",
            passed.iter().map(|one| one.global),
        )
        .probabilities(
            "p_local",
            "Against subnetworks from the same gene in random data",
            passed.iter().map(|one| one.local),
        )
        .text("genes", "In the order in which they joined", modules.iter().map(|module| module.genes.join(", ")));
    findings.tables.insert(0, table.selects("module"));
    if !modules.is_empty() {
        findings.modules.push(Modules {
            name: "PinnacleZ subnetworks".into(),
            universe: study.gene_names(&setup.genes),
            modules,
        });
    }
}

fn methods(settings: &Settings, setup: &Setup) -> String {
    let (Limits { improvement, radius, max_genes, max_degree }, Settings { rounds, shuffles, search_shuffles, .. }) =
        (settings.limits, settings);
    format!(
        "PinnacleZ's search compared {}. From each gene of degree up to {max_degree}, a subnetwork of up to {max_genes} \
         genes within {radius} steps was grown while the mutual information of its summed standardised expression with \
         the class rose by more than {improvement} of itself. Profiles were reassigned to genes at random {rounds} \
         times. A subnetwork was kept at p < {LEVEL} against searches from up to {SAMPLED_STARTS} random genes in each \
         round, p < {LEVEL} against a gamma distribution fitted to those from its own gene, and if none of {shuffles} \
         shuffles of the classes scored as high. It had also to beat every subnetwork of the whole search under \
         {search_shuffles} shuffles of the classes for each cohort.",
        settings.inputs.describe(setup)
    )
}
