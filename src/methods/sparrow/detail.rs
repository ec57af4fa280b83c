//! All that a run keeps for its views, and its edges as tables and modules.

use std::iter::once;

use serde::{Deserialize, Serialize};

use super::{
    edges::{Edge, Wiring},
    random_effects::RandomEffects,
    stability::Stability,
};
use crate::{
    stats::tails::{LnP, normal_two_sided},
    study::{GenePositions, Module, Modules, Study, Table},
};

/// Genes this many bases apart, or fewer, are mostly gained and lost together.
const NEIGHBOURHOOD: u32 = 10_000_000;

#[derive(Serialize, Deserialize)]
pub struct Detail {
    /// The samples. Version 0.1.0 had a list for each cohort, and stored no design.
    pub cohorts: Vec<Vec<usize>>,
    /// Both are genes of the study, in rising order.
    pub regulators: Vec<usize>,
    pub targets: Vec<usize>,
    pub wiring: Wiring,
    /// How many edges shuffled targets would get.
    pub chance_edges: f64,
    pub stability: Option<Stability>,
    pub random_effects: RandomEffects,
    /// For each edge, whether its genes are neighbours on a chromosome. Version 0.1.0 did not say.
    #[serde(default)]
    pub joins_neighbours: Vec<bool>,
}

impl Detail {
    /// The edges that suit, the strongest first.
    pub fn edges(&self, suits: impl Fn(usize, &Edge) -> bool) -> Vec<Placed> {
        let all = self.wiring.edges().enumerate().filter(|(_, (target, edge))| suits(*target, edge));
        let mut edges: Vec<Placed> = all.map(|(index, (target, &edge))| Placed { index, target, edge }).collect();
        edges.sort_by(|a, b| b.edge.z.abs().total_cmp(&a.edge.z.abs()));
        edges
    }

    pub fn mark_neighbours(&mut self, positions: &GenePositions, study: &Study) {
        let position = |gene: usize| positions.genes.get(&study.genes[gene]);
        let joins_neighbours = |(target, edge): (usize, &Edge)| {
            position(self.regulators[edge.regulator]).zip(position(self.targets[target])).is_some_and(|(from, to)| {
                from.chromosome == to.chromosome && from.start.abs_diff(to.start) <= NEIGHBOURHOOD
            })
        };
        self.joins_neighbours = self.wiring.edges().map(joins_neighbours).collect();
    }

    pub fn is_between_neighbours(&self, placed: &Placed) -> bool {
        self.joins_neighbours.get(placed.index) == Some(&true)
    }

    /// Adds the edges' columns, with or without those that name the regulator and the target.
    pub fn edge_table(&self, mut table: Table, edges: &[Placed], [regulator, target]: [bool; 2]) -> Table {
        if regulator {
            table = table.genes(
                "regulator",
                "The regulator",
                edges.iter().map(|placed| self.regulators[placed.edge.regulator]),
            );
        }
        if target {
            table = table.genes("target", "The gene explained", edges.iter().map(|placed| self.targets[placed.target]));
        }
        let column = |value: fn(&Edge) -> f64| edges.iter().map(move |placed| value(&placed.edge));
        table = table
            .numbers("z", "Model-averaged test statistic", column(|edge| edge.z))
            .probabilities(
                "p",
                "Nominal, as vbsr gives it; the fit inflates Z, so judge by q",
                column(|edge| edge.z).map(normal_two_sided),
            )
            .numbers(
                "coefficient",
                "Change in the target for one SD of the regulator, in SDs",
                column(|edge| edge.coefficient),
            )
            .numbers("inclusion", "Probability that the regulator belongs in the model", column(|edge| edge.inclusion));
        if edges.iter().all(|placed| placed.edge.q.is_some()) {
            let q = column(|edge| edge.q.unwrap_or(f64::NAN)).map(LnP::of);
            table =
                table.probabilities("q", "Share of false edges among those as strong, measured on shuffled genes", q);
        }
        if !self.joins_neighbours.is_empty() {
            let help = "Whether both lie within 10 Mb on one chromosome, and may merely share their copy number";
            let marks = edges.iter().map(|placed| if self.is_between_neighbours(placed) { "yes" } else { "no" });
            table = table.text("neighbours", help, marks);
        }
        match &self.stability {
            Some(Stability { recurrence, .. }) => {
                let shares = edges.iter().map(|placed| recurrence[placed.index]);
                table.numbers("recurs", "Share of the other runs that have this edge", shares)
            }
            None => table,
        }
    }

    /// Each regulator that has targets, followed by them.
    pub fn modules(&self, order: &[usize], universe: &[usize], study: &Study) -> Modules {
        let mut members = vec![Vec::new(); order.len()];
        for Placed { target, edge, .. } in self.edges(|_, _| true) {
            members[edge.regulator].push((self.targets[target], edge.coefficient));
        }
        let module = |&regulator: &usize| {
            let (head, mut targets) = (self.regulators[regulator], members[regulator].clone());
            targets.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
            let (genes, weights): (Vec<usize>, _) = once((head, 1.0)).chain(targets).unzip();
            let edges = (1..genes.len() as u32).map(|at| (0, at)).collect();
            Module { name: study.genes[head].clone(), genes: study.gene_names(&genes), weights, edges }
        };
        Modules {
            name: "SPARROW regulators with their targets".into(),
            universe: study.gene_names(universe),
            modules: order.iter().filter(|&&regulator| !members[regulator].is_empty()).map(module).collect(),
        }
    }
}

/// An edge with its place among all edges, and its target's place.
pub struct Placed {
    pub index: usize,
    pub target: usize,
    pub edge: Edge,
}
