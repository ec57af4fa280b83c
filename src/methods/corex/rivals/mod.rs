//! CorEx beside k-means, hierarchical clustering and principal components, by the share of groups that are enriched.

pub mod groups;
mod testing;

use groups::{MAX_GENES, RIVALS, StandardRows, find_groups};
use ndarray::{Array2, Axis as Along};
use serde::{Deserialize, Serialize};
use testing::{TestedGroup, test_groups};

use super::{
    annotation::{ENRICHED_Q, Knowledge, add_edges, gmt},
    projection::{Application, Applied},
    report::{scores, top_genes},
    run::MIN_SAMPLES,
};
use crate::{
    Result,
    contract::{
        AnalysisInfo, Axis, Catalogue, Chart, Colour, Context, Exhibit, Layer, Mark, Purpose, Scope, ViewInfo, field,
        nested,
    },
    fail, settings,
    study::{Findings, Module, Modules, Table, readable},
};

const INFO: AnalysisInfo = AnalysisInfo {
    id: "corex-rivals",
    name: "CorEx's rivals",
    question: "Do clustering and principal components find modules as meaningful as CorEx's?",
    needs: "a CorEx model",
    citation: super::CITATION,
    purpose: Purpose::Rival,
    revision: 2,
};
const VIEW: ViewInfo = ViewInfo {
    id: "corex-rivals",
    tab: "Compare",
    title: "Share of groups that are enriched",
    applies: |scope| scope.analysis == INFO.id,
};

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run);
    catalogue.add_task::<groups::FindGroups>();
    catalogue.add_task::<testing::TestGroups>();
    catalogue.add_view(VIEW, show);
}

settings! {
    struct Settings {
        application: Application = nested(),
        /// How often each method's groups are replaced by random ones of the same sizes.
        random_draws: usize = field::count("Random draws", 1..=1000).default(10).advanced(),
        knowledge: Knowledge = nested(),
    }
}

/// How many of one method's groups pass one kind of test.
#[derive(Serialize, Deserialize)]
struct GroupCounts {
    method: String,
    groups: usize,
    mean_size: f64,
    /// For gene sets, then for interactions.
    passing: [usize; 2],
    by_chance: [f64; 2],
}

const EVIDENCE: [(&str, &str); 2] =
    [("sets", "Enriched in a gene set, q < 0.05"), ("edges", "Enriched in interactions, p < 0.05")];

impl GroupCounts {
    fn new(method: &Modules, tests: &[Vec<TestedGroup>]) -> Self {
        let passes = |test: &TestedGroup, kind: usize| [test.set_q, test.edge_p][kind].is_below(ENRICHED_Q);
        let count =
            |tests: &[Vec<TestedGroup>], kind: usize| tests.iter().flatten().filter(|test| passes(test, kind)).count();
        Self {
            method: method.name.clone(),
            groups: method.modules.len(),
            mean_size: mean_size(&method.modules),
            passing: [0, 1].map(|kind| count(&tests[..1], kind)),
            by_chance: [0, 1].map(|kind| count(&tests[1..], kind) as f64 / (tests.len() - 1) as f64),
        }
    }
}

pub fn mean_size(modules: &[Module]) -> f64 {
    modules.iter().map(|module| module.genes.len()).sum::<usize>() as f64 / modules.len() as f64
}

impl Applied {
    /// The first layer's groups, cut down to the genes that are measured here, and those genes' values.
    pub fn first_layer(&self) -> (Modules, StandardRows) {
        let measured = self.measured_genes();
        let universe: Vec<String> = measured.iter().map(|&gene| self.model.genes[gene].name.clone()).collect();
        let cut = |Module { name, genes, weights, edges }| {
            let (genes, weights) =
                genes.into_iter().zip(weights).filter(|(gene, _)| universe.binary_search(gene).is_ok()).unzip();
            Module { name, genes, weights, edges }
        };
        let modules = self.model.modules().into_iter().take(self.model.layers[0].len()).map(cut).collect();
        (
            Modules { name: "CorEx".into(), universe, modules },
            StandardRows::new(self.values.select(Along(0), &measured)),
        )
    }
}

async fn run(
    Settings { application, random_draws, knowledge }: Settings,
    Context { study, seed, job, .. }: Context,
) -> Result<Findings> {
    let applied = application.prepare(&study)?;
    let (sets, network) = (knowledge.gene_sets.load()?, knowledge.network.load()?);
    let (corex, values) = applied.first_layer();
    let (genes, samples, count) = (corex.universe.clone(), &applied.group.samples, corex.modules.len());
    if genes.len() > MAX_GENES {
        fail!("The model has {} genes, and clustering takes {MAX_GENES}. Fit CorEx on fewer genes.", genes.len());
    } else if samples.len() < MIN_SAMPLES {
        fail!("There are {}, and the rivals need {MIN_SAMPLES}. Choose a larger group.", applied.group.counted());
    }
    job.needs_memory(groups::memory((genes.len(), samples.len()), count));
    let found = find_groups(&job.portion(0.5), values, count, mean_size(&corex.modules), seed).await;
    let mut methods = vec![corex];
    for (rival, groups) in RIVALS.into_iter().zip(&found) {
        let mut modules = rival.modules(groups, &genes);
        add_edges(&mut modules, &network);
        methods.push(Modules { name: rival.name().into(), universe: genes.clone(), modules });
    }
    let tests = test_groups(&job.portion(0.5), &methods, &sets, &network, random_draws, seed).await;
    let tests: Vec<&[Vec<TestedGroup>]> = tests.chunks(1 + random_draws).collect();
    let tallies: Vec<GroupCounts> =
        methods.iter().zip(&tests).map(|(method, tests)| GroupCounts::new(method, tests)).collect();

    let counts: Vec<String> =
        tallies.iter().map(|tally| format!("{} {} of {}", tally.method, tally.passing[0], tally.groups)).collect();
    let text = format!(
        "On {} genes in {}, {count} groups were sought by k-means (best of three starts), by average-linkage clustering \
         on 1 - |r|, and from principal components, whose genes passed one threshold on the size of their loadings, set \
         to match CorEx's mean group size. Groups were cut to their 400 weightiest genes and tested against {} \
         (Fisher's test, q < 0.05 within a group) and {} (Poisson test, p < 0.05), as were {random_draws} draws of random \
         groups of the same sizes.",
        genes.len(),
        applied.group.counted(),
        knowledge.gene_sets.title(),
        knowledge.network.title(),
    );
    let mut findings = Findings::new(format!("Groups enriched in a gene set: {}.", counts.join("; ")), text);
    findings.modules = methods.split_off(1);
    findings.tables = vec![group_table(&findings.modules, &tests[1..]), tally_table(&tallies)];
    findings.products = findings
        .modules
        .iter()
        .map(|all| gmt(&format!("{}.gmt", all.name.to_lowercase().replace(' ', "-")), all))
        .collect();
    let stacked: Vec<f32> = found.iter().flat_map(|groups| groups.scores.iter().copied()).collect();
    let stacked =
        Array2::from_shape_vec((stacked.len() / samples.len(), samples.len()), stacked).expect("rows are whole");
    findings.scores.push(scores(findings.modules.iter().flat_map(|all| &all.modules), samples, stacked));
    findings.methods += &applied.design.describe_adjustment();
    findings.design = Some(applied.design);
    findings.set_detail(&tallies);
    Ok(findings)
}

fn group_table(methods: &[Modules], tests: &[&[Vec<TestedGroup>]]) -> Table {
    let modules = || methods.iter().flat_map(|all| &all.modules);
    let tests = || tests.iter().flat_map(|of_method| &of_method[0]);
    Table::new("groups", "The rivals' groups")
        .text(
            "module",
            "K is k-means, H hierarchical clustering, PC a principal component",
            modules().map(|module| &module.name),
        )
        .counts("genes", "At most 400", modules().map(|module| module.genes.len()))
        .text("top_genes", "Its weightiest genes", modules().map(|module| top_genes(module, 4)))
        .text(
            "best_set",
            "The gene set most enriched in it, if any reaches q < 0.05",
            tests().map(|test| readable(if test.set_q.is_below(ENRICHED_Q) { &test.set } else { "" })),
        )
        .probabilities(
            "set_q",
            "The smallest false discovery rate of a set within the group",
            tests().map(|test| test.set_q),
        )
        .numbers("edge_fold", "Interactions within the group, over those expected", tests().map(|test| test.edge_fold))
        .probabilities("edge_p", "Poisson test of that excess", tests().map(|test| test.edge_p))
        .selects("module")
}

fn tally_table(tallies: &[GroupCounts]) -> Table {
    let mut table = Table::new("comparison", "Enriched groups by method")
        .text("method", "The method", tallies.iter().map(|tally| &tally.method))
        .counts("groups", "Groups found", tallies.iter().map(|tally| tally.groups))
        .numbers("mean_size", "Genes in a group", tallies.iter().map(|tally| tally.mean_size));
    for (kind, (name, help)) in EVIDENCE.into_iter().enumerate() {
        let rate = |tally: &GroupCounts| {
            if tally.passing[kind] > 0 {
                (tally.by_chance[kind] / tally.passing[kind] as f64).min(1.0)
            } else {
                f64::NAN
            }
        };
        table = table
            .counts(name, help, tallies.iter().map(|tally| tally.passing[kind]))
            .numbers(
                &format!("{name}_random"),
                "The same for random groups, on average",
                tallies.iter().map(|tally| tally.by_chance[kind]),
            )
            .numbers(&format!("{name}_fdr"), "Random groups that pass, over real ones", tallies.iter().map(rate));
    }
    table
}

fn show(_: (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let tallies = scope.findings.detail::<Vec<GroupCounts>>()?;
    let figure = |(kind, (name, title)): (usize, (&str, &str))| {
        let bars = |colour, offset: f64, count: &dyn Fn(&GroupCounts) -> f64| {
            let bar = |(tally, at): (&GroupCounts, u8)| {
                [(0.0, f64::from(at) + offset), (count(tally) / tally.groups as f64, f64::from(at) + offset + 0.35)]
            };
            Layer::new(Mark::Boxes, colour, tallies.iter().zip(0..).flat_map(bar))
        };
        let chart = Chart::new(
            Axis::new("Share of groups").range(0.0, 1.0),
            Axis::new("").categories(tallies.iter().map(|tally| &tally.method)),
        )
        .layer(bars(Colour::MAIN, -0.35, &|tally| tally.passing[kind] as f64).named("Groups found"))
        .layer(bars(Colour::MUTED, 0.0, &|tally| tally.by_chance[kind]).named("Random groups of the same sizes"));
        let caption = "Larger groups pass more easily, and overlapping groups can pass on the same genes; the table gives the sizes.";
        Exhibit::figure(&format!("enriched-share-{name}"), title, caption, chart)
    };
    Ok(EVIDENCE.into_iter().enumerate().map(figure).chain([Exhibit::Table(tally_table(&tallies))]).collect())
}
