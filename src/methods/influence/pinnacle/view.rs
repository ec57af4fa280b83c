//! One subnetwork, drawn like a gene's neighbourhood, and the overlap between cohorts.

use super::run::{INFO, Ratios};
use crate::{
    Result,
    contract::{Exhibit, Graph, Node, Offer, Scope, Shape, ViewInfo, field},
    methods::influence::views::neighbourhood::ChangeColours,
    settings,
};

pub const MODULE: ViewInfo = ViewInfo {
    id: "subnetwork",
    tab: "Module",
    title: "Subnetwork",
    applies: |scope| scope.analysis == INFO.id && !scope.findings.modules.is_empty(),
};

pub const OVERLAP: ViewInfo = ViewInfo {
    id: "subnetwork-overlap",
    tab: "Cohort",
    title: "Overlap between cohorts",
    applies: |scope| scope.analysis == INFO.id && scope.findings.table("overlap").is_some(),
};

settings! {
    pub struct Settings {
        /// The subnetwork to draw.
        module: usize = field::one_of("Module", |form| {
            let modules = form.scope.findings.modules.iter().flat_map(|all| &all.modules);
            modules.map(|module| Offer::new(&module.name, &module.name)).collect()
        }),
    }
}

pub fn show_module(Settings { module: index }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (ratios, module) = (scope.findings.detail::<Ratios>()?, &scope.findings.modules[0].modules[index]);
    let palette =
        ChangeColours::new(&ratios.values[ratios.cohorts[index] * ratios.genes.len()..][..ratios.genes.len()]);
    let paint = |name: &String| {
        let node = ratios.genes.binary_search(&scope.study.gene(name)?).ok()?;
        let shape = if *name == module.genes[0] { Shape::Diamond } else { Shape::Circle };
        Some(Node { shape, radius: 11.0, ..palette.node(node, name) })
    };
    let nodes = module.genes.iter().filter_map(paint).collect();
    let graph = Graph { nodes, legend: palette.legend(), ..Graph::of_module(module, module.genes.len()) };
    let caption = "Genes are coloured by their mean log ratio of cases to controls. The search started at the diamond.";
    Ok(vec![Exhibit::figure("subnetwork", format!("Subnetwork: {}", module.name), caption, graph)])
}

pub fn show_overlap((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    Ok(Vec::from_iter(scope.findings.table("overlap").cloned().map(Exhibit::Table)))
}
