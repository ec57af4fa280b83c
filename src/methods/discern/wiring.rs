//! Each gene's regulators in the two conditions: gained, lost and kept.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    change::{Change, Judged},
    score::TargetFit,
};
use crate::{
    Result,
    contract::{Arrow, Colour, Edge, Exhibit, Fact, Graph, Key, Layout, Node, Scope, Shape, ViewInfo, field},
    error,
    job::wire::packed,
    settings,
    stats::tails::LnP,
    study::{Cells, Module, Modules, Ranking, Study, Table, rounded},
};

pub const INFO: ViewInfo =
    ViewInfo { id: "wiring", tab: "Gene", title: "Regulators", applies: |scope| scope.analysis == "discern" };

/// The top genes become modules, each with its strongest regulators.
const MODULE_COUNT: usize = 100;
const MODULE_REGULATORS: usize = 24;

/// One row for each gene and regulator with a weight in either condition: by gene, then by falling strength.
#[derive(Default, Serialize, Deserialize)]
pub struct Wiring {
    conditions: [String; 2],
    #[serde(with = "packed")]
    genes: Vec<u32>,
    #[serde(with = "packed")]
    regulators: Vec<u32>,
    #[serde(with = "packed")]
    weights: Vec<[f32; 2]>,
    /// How many regulators the lasso chose from. Version 0.1.0 did not say.
    #[serde(default)]
    candidates: usize,
}

fn strength([case, control]: [f32; 2]) -> f32 {
    case.abs().max(control.abs())
}

impl Wiring {
    pub fn new(conditions: [&String; 2], genes: &[usize], regulators: &[usize], fits: &[TargetFit]) -> Self {
        let mut wiring =
            Self { conditions: conditions.map(String::clone), candidates: regulators.len(), ..Self::default() };
        let mut pairs = vec![[0.0; 2]; regulators.len()];
        for (&gene, fit) in genes.iter().zip(fits) {
            for (condition, weights) in fit.weights.iter().enumerate() {
                weights.iter().for_each(|&(regulator, weight)| pairs[regulator as usize][condition] = weight);
            }
            let taken = fit
                .weights
                .iter()
                .flatten()
                .map(|&(regulator, _)| (regulator, std::mem::take(&mut pairs[regulator as usize])));
            let mut links: Vec<_> = taken.filter(|(_, weights)| *weights != [0.0; 2]).collect();
            links.sort_unstable_by_key(|(regulator, weights)| {
                u64::from(!strength(*weights).to_bits()) << 32 | u64::from(*regulator)
            });
            wiring.genes.extend(links.iter().map(|_| gene as u32));
            wiring.regulators.extend(links.iter().map(|&(regulator, _)| regulators[regulator as usize] as u32));
            wiring.weights.extend(links.iter().map(|(_, weights)| *weights));
        }
        wiring
    }

    fn rows_of(&self, gene: usize) -> std::ops::Range<usize> {
        let gene = gene as u32;
        self.genes.partition_point(|&listed| listed < gene)..self.genes.partition_point(|&listed| listed <= gene)
    }

    /// The `most` strongest regulators of every gene.
    pub fn table(&self, most: usize) -> Table {
        let is_listed = |&row: &usize| row < most || self.genes[row - most] != self.genes[row];
        let rows: Vec<usize> = (0..self.genes.len()).filter(is_listed).collect();
        let genes = rows.iter().map(|&row| self.genes[row] as usize);
        self.add_columns(
            Table::new("regulators", "Every gene's regulators").genes("gene", "The gene predicted", genes),
            &rows,
        )
    }

    fn add_columns(&self, table: Table, rows: &[usize]) -> Table {
        let weights = |condition: usize| rows.iter().map(move |&row| self.weights[row][condition]);
        table
            .genes("regulator", "A gene that predicts it", rows.iter().map(|&row| self.regulators[row] as usize))
            .numbers("weight_case", &format!("Lasso weight in {}", self.conditions[0]), weights(0))
            .numbers("weight_control", &format!("Lasso weight in {}", self.conditions[1]), weights(1))
    }

    pub fn modules(&self, ranking: &Ranking, study: &Study) -> Modules {
        let module = |name: &String| {
            let rows = self.rows_of(study.gene(name).expect("ranked genes are the study's")).take(MODULE_REGULATORS);
            let regulators = rows.map(|row| (&study.genes[self.regulators[row] as usize], strength(self.weights[row])));
            let members =
                [(name, 1.0)].into_iter().chain(regulators).map(|(gene, weight)| (gene.clone(), f64::from(weight)));
            let (genes, weights): (Vec<_>, _) = members.unzip();
            Module { name: name.clone(), edges: (1..genes.len() as u32).map(|at| (at, 0)).collect(), genes, weights }
        };
        let modules = ranking.genes.iter().take(MODULE_COUNT).map(module).collect();
        Modules { name: "DISCERN genes with their regulators".into(), universe: ranking.genes.clone(), modules }
    }

    /// What became of each of a gene's regulators. `q` is the gene's own, if it was tested.
    fn changes(&self, gene: usize, q: Option<LnP>, scope: &Scope) -> Vec<Change> {
        let rows = self.rows_of(gene);
        let regulators: Vec<usize> = rows.clone().map(|row| self.regulators[row] as usize).collect();
        let candidates = match self.candidates {
            0 => self.regulators.iter().collect::<BTreeSet<_>>().len(),
            known => known,
        };
        let judged = Judged { gene, q, regulators: &regulators, weights: &self.weights[rows], candidates };
        judged.changes(scope)
    }

    fn graph(&self, gene: usize, shown: usize, changes: &[Change], study: &Study) -> Graph {
        let change_of = |row: usize| changes[row - self.rows_of(gene).start];
        let mut rows: Vec<usize> = self.rows_of(gene).take(shown).collect();
        let strongest = rows.first().map_or(1.0, |&row| strength(self.weights[row]));
        rows.sort_by_key(|&row| change_of(row));
        let centre = Node { radius: 13.0, shape: Shape::Diamond, ..Node::new(&study.genes[gene], Colour::FOCUS) };
        let mut graph =
            Graph { nodes: vec![centre], layout: Layout::Rings, selects: Some("gene".into()), ..Graph::default() };
        let [case, control] = &self.conditions;
        for row in rows {
            let (pair, change) = (self.weights[row], change_of(row));
            let [in_case, in_control] = pair.map(|weight| rounded(weight.into()));
            let is_negative = pair.iter().any(|&weight| weight == -strength(pair));
            graph.edges.push(Edge {
                colour: change.colour(),
                width: 0.8 + 3.7 * f64::from(strength(pair) / strongest),
                is_dashed: change == Change::Lost,
                weight: Some(f64::from(if is_negative { -strength(pair) } else { strength(pair) })),
                arrow: if is_negative { Arrow::Tee } else { Arrow::Triangle },
                ..Edge::new(graph.nodes.len(), 0, change.name())
            });
            let detail = format!("{}: weight {in_case} in {case}, {in_control} in {control}", change.name());
            graph.nodes.push(Node {
                level: 1,
                detail,
                ..Node::new(&study.genes[self.regulators[row] as usize], change.colour())
            });
        }
        let key = |name: String, colour, is_dashed, arrow| Key::Edge { name, colour, is_dashed, arrow };
        graph.legend = vec![
            key(format!("Gained in {case}"), Change::Gained.colour(), false, Arrow::None),
            key(format!("Lost from {control}"), Change::Lost.colour(), true, Arrow::None),
            key("Kept".into(), Change::Kept.colour(), false, Arrow::None),
            key("In one fit, within chance".into(), Change::Unclear.colour(), false, Arrow::None),
            key("Positive".into(), Colour::INK, false, Arrow::Triangle),
            key("Negative".into(), Colour::INK, false, Arrow::Tee),
        ];
        graph
    }
}

settings! {
    pub struct Settings {
        /// The gene whose regulators are shown.
        gene: usize = field::gene("Gene"),
        /// How many of the strongest regulators to draw.
        drawn: usize = field::count("Regulators drawn", 1..=200).default(MODULE_REGULATORS),
    }
}

pub fn show(Settings { gene, drawn }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, wiring, genes) = (&scope.study, scope.findings.detail::<Wiring>()?, &scope.findings.tables[0]);
    let name = &study.genes[gene];
    let row = genes
        .find_row(name, study)
        .ok_or_else(|| error!("{name} was not scored: it is constant or too often missing."))?;
    let rows = wiring.rows_of(gene);
    let q = if let Some(Cells::Probability(q)) = genes.cells("q") { Some(q[row]) } else { None };
    let changes = wiring.changes(gene, q, scope);

    let shown = genes.columns.iter().filter(|column| ["rank", "score", "q"].contains(&column.name.as_str()));
    let mut facts: Vec<Fact> =
        shown.map(|column| Fact::new(&column.name, column.cells.display(row, study), &column.help)).collect();
    let [case, control] = &wiring.conditions;
    for (change, help) in [
        (
            Change::Gained,
            format!("Regulators with a weight in {case} only, and a stronger correlation there beyond chance"),
        ),
        (
            Change::Lost,
            format!("Regulators with a weight in {control} only, and a stronger correlation there beyond chance"),
        ),
        (Change::Kept, "Regulators with a weight in both groups".into()),
        (Change::Unclear, "Regulators with a weight in one group only, as two random groups would give too".into()),
    ] {
        facts.push(Fact::new(change.name(), changes.iter().filter(|&&other| other == change).count(), help));
    }
    if rows.is_empty() {
        return Ok(vec![
            Exhibit::Facts(facts),
            Exhibit::Note(format!("No regulator predicts {name} in either group.")),
        ]);
    }
    let caption = format!(
        "The {} strongest of {} regulators; wider edges are larger weights. Correlated regulators can stand in for each \
         other, so read this as one possible explanation.",
        drawn.min(rows.len()),
        rows.len()
    );
    let table = wiring
        .add_columns(Table::new("gene-regulators", format!("All regulators of {name}")), &rows.collect::<Vec<_>>());
    Ok(vec![
        Exhibit::Facts(facts),
        Exhibit::figure(
            "network",
            format!("Regulators of {name}"),
            caption,
            wiring.graph(gene, drawn, &changes, study),
        ),
        Exhibit::Table(table.text(
            "change",
            "Gained or lost in the case group, kept, or unclear: in one fit only, but within chance",
            changes.iter().map(|change| change.name()),
        )),
    ])
}
