//! A model and its readings as findings, whether it was fitted on these samples or on others.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    annotation::{Annotation, Knowledge, add_edges},
    fit::Diagnostics,
    model::{Model, Node, Reading},
};
use crate::{
    Result,
    job::wire,
    stats::tails::LnP,
    study::{Findings, Module, Modules, Scores, Table},
};

/// What the views need. Nodes are in the order of the findings' modules and scores.
#[derive(Default, Serialize, Deserialize)]
pub struct Detail {
    pub nodes: Vec<Node>,
    /// In these samples, and in the training samples.
    pub tcs: Vec<[f64; 2]>,
    /// Nodes by samples.
    #[serde(with = "wire::matrix")]
    pub states: Array2<u8>,
    pub annotation: Annotation,
    pub diagnostics: Diagnostics,
}

pub struct Report<'a> {
    pub model: &'a Model,
    pub readings: &'a [Reading],
    pub samples: &'a [usize],
    pub knowledge: &'a Knowledge,
    pub diagnostics: Diagnostics,
    /// Further columns for `factors.tsv`, with a row for each node.
    pub columns: Table,
}

impl Report<'_> {
    /// Findings without summary or methods.
    pub fn findings(self) -> Result<Findings> {
        let Self { model, readings, samples, knowledge, diagnostics, columns } = self;
        let mut modules =
            Modules { name: "CorEx factors".into(), universe: model.gene_names(), modules: model.modules() };
        add_edges(&mut modules.modules, &*knowledge.network.load()?);
        let detail = Detail {
            nodes: model.nodes(),
            tcs: readings.iter().zip(model.factors()).map(|(reading, factor)| [reading.tc, factor.tc]).collect(),
            states: Array2::from_shape_fn((readings.len(), samples.len()), |(node, at)| readings[node].states[at]),
            annotation: Annotation::new(&modules, &*knowledge.gene_sets.load()?, knowledge.gene_sets.title()),
            diagnostics,
        };

        let mut by_sample = [("scores", "Each sample's scores"), ("states", "Each sample's states")]
            .map(|(name, title)| Table::new(name, title).samples("sample", "The sample", samples.iter().copied()));
        for (Node { name, .. }, reading) in detail.nodes.iter().zip(readings) {
            let [scores, states] = by_sample;
            by_sample = [
                scores.numbers(name, "Log odds of the high state against the low", reading.scores.iter().copied()),
                states.numbers(
                    name,
                    "-1 is low, 0 middle, 1 high",
                    reading.states.iter().map(|&state| f64::from(state) - 1.0),
                ),
            ];
        }
        let mut findings = Findings::default();
        findings.tables = vec![factor_table(&detail, &modules.modules, columns), module_table(model, &detail.nodes)];
        findings.tables.extend(by_sample);
        let values = Array2::from_shape_fn(detail.states.dim(), |(node, at)| readings[node].scores[at]);
        findings.scores.push(scores(&modules.modules, samples, values));
        findings.modules.push(modules);
        findings.set_detail(&detail);
        Ok(findings)
    }
}

pub fn scores<'a>(modules: impl IntoIterator<Item = &'a Module>, samples: &[usize], values: Array2<f32>) -> Scores {
    Scores {
        subject: "module".into(),
        name: "score".into(),
        labels: modules.into_iter().map(|module| module.name.clone()).collect(),
        samples: samples.to_vec(),
        values,
    }
}

pub fn top_genes(module: &Module, count: usize) -> String {
    module.genes[..module.genes.len().min(count)].join(", ")
}

fn factor_table(Detail { nodes, tcs, annotation, .. }: &Detail, modules: &[Module], more: Table) -> Table {
    let best = || (0..nodes.len()).map(|node| annotation.best(node).unwrap_or((String::new(), LnP::MISSING)));
    let parent = |node: &Node| node.parent.map_or("", |(parent, _)| &nodes[parent].name);
    let mut table = Table::new("factors", "Factors by total correlation")
        .text(
            "factor",
            "F1 is the first factor of the first layer, L2F1 of the second",
            nodes.iter().map(|node| &node.name),
        )
        .counts(
            "layer",
            "Layer 1 explains genes; each other layer explains the one below",
            nodes.iter().map(|node| node.layer),
        )
        .numbers(
            "tc",
            "Total correlation: the dependence that it explains in these samples, in nats",
            tcs.iter().map(|tc| tc[0]),
        )
        .text("top_genes", "Its weightiest genes", modules.iter().map(|module| top_genes(module, 4)))
        .text("best_set", "The gene set most enriched in it, if any reaches q < 0.05", best().map(|(set, _)| set))
        .probabilities("set_q", "That set's false discovery rate within the factor", best().map(|(_, q)| q))
        .counts(
            "genes",
            "Genes above a weight of 0.002, at most 400; above layer 1, its children's",
            modules.iter().map(|module| module.genes.len()),
        )
        .text("parent", "The factor above that gives it the most weight", nodes.iter().map(parent))
        .selects("module");
    table.columns.extend(more.columns);
    table
}

fn module_table(model: &Model, nodes: &[Node]) -> Table {
    let links =
        model.layers[0].iter().zip(nodes).flat_map(|(factor, node)| factor.links.iter().map(move |link| (node, link)));
    let rows: Vec<_> = links.filter(|(_, link)| link.weight() > 0.0).collect();
    Table::new("modules", "Every factor's genes")
        .text("factor", "A factor of the first layer", rows.iter().map(|(node, _)| &node.name))
        .text("gene", "A gene can be in several factors", rows.iter().map(|(_, link)| &model.genes[link.input].name))
        .numbers("weight", "Alpha times mutual information", rows.iter().map(|(_, link)| link.weight()))
        .numbers(
            "alpha",
            "The share of the gene's information that no better factor has",
            rows.iter().map(|(_, link)| link.alpha),
        )
        .numbers(
            "mi",
            "Mutual information with the factor in nats, less what chance gives",
            rows.iter().map(|(_, link)| link.information),
        )
        .selects("module")
}
