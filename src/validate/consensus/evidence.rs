//! What all the methods say of one gene, and how far they agree overall.

use std::collections::BTreeMap;

use ndarray::Array2;

use super::aggregate::{Consensus, Ranks};
use crate::{
    Result,
    contract::{
        Arrow, Colour, Edge, Exhibit, Fact, Graph, HeatMap, Key, Layout, Node, Ramp, Scope, Shape, ViewInfo, field,
    },
    settings,
    stats::basic::spearman,
    study::{Study, Table},
};

pub const GENE: ViewInfo =
    ViewInfo { id: "evidence", tab: "Gene", title: "Evidence from every method", applies: is_consensus };
pub const AGREEMENT: ViewInfo =
    ViewInfo { id: "agreement", tab: "Agreement", title: "Agreement between methods", applies: is_consensus };

const NEIGHBOURS_PER_METHOD: usize = 10;
const TOP_GENES: usize = 100;
/// Genes of one module are often all linked, which would draw as a blot.
const EDGES_PER_GENE: usize = 4;

fn is_consensus(scope: &Scope) -> bool {
    scope.analysis == super::aggregate::INFO.id
}

settings! {
    pub struct Settings {
        /// The gene whose evidence is shown.
        gene: usize = field::gene("Gene"),
    }
}

pub fn show_gene(Settings { gene }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, evidence, table) = (&scope.study, scope.findings.detail::<Consensus>()?, &scope.findings.tables[0]);
    let name = &study.genes[gene];
    let Some(row) = table.find_row(name, study) else {
        return Ok(vec![Exhibit::Note(format!("No method could score {name}."))]);
    };
    let facts =
        table.columns[1..].iter().map(|column| Fact::new(&column.name, column.cells.display(row, study), &column.help));

    let mut shown = vec![gene];
    for links in &evidence.links {
        let ends = links.edges.iter().filter(|edge| edge.contains(&(gene as u32))).flatten().map(|&end| end as usize);
        for neighbour in ends.filter(|&end| end != gene).take(NEIGHBOURS_PER_METHOD) {
            if !shown.contains(&neighbour) {
                shown.push(neighbour);
            }
        }
    }
    let mut graph = merged_network(&evidence, &shown, study);
    graph.edges.retain(|edge| edge.source == 0);
    graph.edges.iter().for_each(|edge| graph.nodes[edge.target].detail.clone_from(&edge.kind));
    graph.layout = Layout::Rings;
    graph.nodes[0] = Node { radius: 12.0, shape: Shape::Diamond, ..Node::new(name, Colour::FOCUS) };
    let network = if graph.edges.is_empty() {
        Exhibit::Note(format!("No method's modules link {name} to another gene."))
    } else {
        let caption = format!("Up to {NEIGHBOURS_PER_METHOD} neighbours from each method's modules.");
        Exhibit::figure("network", format!("Edges around {name}, by method"), caption, graph)
    };
    Ok(vec![Exhibit::Facts(facts.collect()), network])
}

/// The edges among some genes, each in the colour of the method that found it.
fn merged_network(evidence: &Consensus, genes: &[usize], study: &Study) -> Graph {
    let places: BTreeMap<u32, usize> = genes.iter().map(|&gene| gene as u32).zip(0..).collect();
    let mut finders = BTreeMap::<(usize, usize), Vec<usize>>::new();
    for (method, links) in evidence.links.iter().enumerate() {
        for (&a, &b) in links.edges.iter().filter_map(|[a, b]| places.get(a).zip(places.get(b))).filter(|(a, b)| a != b)
        {
            let methods = finders.entry((a.min(b), a.max(b))).or_default();
            if !methods.contains(&method) {
                methods.push(method);
            }
        }
    }
    let edge = |(&(a, b), methods): (&(usize, usize), &Vec<usize>)| {
        let (colour, width) = if let [only] = methods[..] { (Colour::series(only), 1.3) } else { (Colour::INK, 2.0) };
        let names: Vec<&str> = methods.iter().map(|&method| evidence.links[method].method.as_str()).collect();
        Edge { colour, width, weight: Some(methods.len() as f64), ..Edge::new(a, b, names.join(" and ")) }
    };
    let key = |name: &str, colour| Key::Edge { name: name.into(), colour, is_dashed: false, arrow: Arrow::None };
    let methods = evidence.links.iter().enumerate().map(|(method, links)| key(&links.method, Colour::series(method)));
    Graph {
        nodes: genes
            .iter()
            .map(|&gene| Node { level: 1, radius: 6.0, ..Node::new(&study.genes[gene], Colour::FAINT) })
            .collect(),
        edges: finders.iter().map(edge).collect(),
        legend: methods.chain([key("Several methods", Colour::INK)]).collect(),
        selects: Some("gene".into()),
        ..Graph::default()
    }
}

pub fn show_agreement((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, evidence) = (&scope.study, scope.findings.detail::<Consensus>()?);
    let (ranks, names) =
        (&evidence.ranks, evidence.ranks.iter().map(|ranked| ranked.method.clone()).collect::<Vec<_>>());
    let both_scored = |a: &Ranks, b: &Ranks| -> (Vec<f64>, Vec<f64>) {
        a.ranks.iter().zip(&b.ranks).filter(|(a, b)| !a.is_nan() && !b.is_nan()).unzip()
    };
    let pairs: Vec<(usize, usize)> = (0..ranks.len()).flat_map(|a| (a + 1..ranks.len()).map(move |b| (a, b))).collect();
    let (mut correlations, mut common, mut shared_top) = (Array2::eye(ranks.len()), Vec::new(), Vec::new());
    for &(a, b) in &pairs {
        let (first, second) = both_scored(&ranks[a], &ranks[b]);
        correlations[[a, b]] = spearman(&first, &second) as f32;
        correlations[[b, a]] = correlations[[a, b]];
        shared_top.push(first.iter().zip(&second).filter(|(a, b)| a.max(**b) <= TOP_GENES as f64).count());
        common.push(first.len());
    }
    let table = Table::new("agreement", "Pairs of methods")
        .text("method", "One method", pairs.iter().map(|&(method, _)| &names[method]))
        .text("other", "The other", pairs.iter().map(|&(_, other)| &names[other]))
        .counts("genes", "Genes that both scored", common)
        .numbers("spearman", "Correlation of their ranks", pairs.iter().map(|&pair| correlations[pair]))
        .counts("shared_top", &format!("Genes in the top {TOP_GENES} of both"), shared_top);
    let map = HeatMap {
        rows: names.clone(),
        columns: names,
        columns_label: String::new(),
        values: correlations,
        values_label: "Spearman correlation".into(),
        ramp: Ramp::Diverging(1.0),
        strips: Vec::new(),
    };
    let mut exhibits = vec![
        Exhibit::figure(
            "agreement",
            "Agreement between methods",
            "Each pair is compared on the genes that both scored.",
            map,
        ),
        Exhibit::Table(table),
    ];

    let top = study.genes_among(&scope.findings.rankings[0].genes.iter().take(TOP_GENES).cloned().collect::<Vec<_>>());
    let ends =
        merged_network(&evidence, &top, study).edges.into_iter().flat_map(|edge| [top[edge.source], top[edge.target]]);
    let linked: Vec<usize> = ends.collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    if !linked.is_empty() {
        let mut graph = merged_network(&evidence, &linked, study);
        let all = graph.edges.len();
        let edges = edge_table(&graph);
        thin(&mut graph);
        let ranking = &scope.findings.rankings[0].genes;
        for node in &mut graph.nodes {
            let place = ranking.iter().position(|gene| *gene == node.id).expect("it is among the top genes");
            node.radius = 9.0 - 5.0 * (place as f64 / TOP_GENES as f64).sqrt();
            node.detail = format!("rank {}", place + 1);
        }
        let caption = format!(
            "{} of the {all} edges that the methods found among the top {TOP_GENES} genes of the consensus. Where genes \
             have many, those found by several methods are drawn first; the table has them all. Genes that any \
             path joins stay joined, and larger ones rank higher.",
            graph.edges.len()
        );
        exhibits.extend([Exhibit::figure("merged-network", "Merged network", caption, graph), Exhibit::Table(edges)]);
    }
    Ok(exhibits)
}

fn edge_table(Graph { nodes, edges, .. }: &Graph) -> Table {
    Table::new("merged-edges", "Edges of the merged network")
        .text("gene_a", "One end", edges.iter().map(|edge| &nodes[edge.source].id))
        .text("gene_b", "The other", edges.iter().map(|edge| &nodes[edge.target].id))
        .text("found_by", "The methods whose modules have this edge", edges.iter().map(|edge| &edge.kind))
}

/// Keeps enough edges to join whatever was joined, so that no module falls apart, and then more while both ends have
/// few, so that no gene is made a hub. The widest go first.
fn thin(graph: &mut Graph) {
    let mut rest = std::mem::take(&mut graph.edges);
    rest.sort_by(|a, b| b.width.total_cmp(&a.width));
    let mut degrees = vec![0; graph.nodes.len()];
    let mut components: Vec<usize> = (0..graph.nodes.len()).collect();
    let join = |components: &mut [usize], edge: &Edge| {
        let (kept, merged) = (components[edge.source], components[edge.target]);
        components.iter_mut().filter(|component| **component == merged).for_each(|component| *component = kept);
    };
    // The limit rises by one at a time, so that the joins are spread over many genes.
    for limit in 2..=graph.nodes.len() {
        graph.edges.extend(rest.extract_if(.., |edge| {
            let joins = components[edge.source] != components[edge.target];
            let is_kept = joins && degrees[edge.source].max(degrees[edge.target]) < limit;
            if is_kept {
                join(&mut components, edge);
                degrees[edge.source] += 1;
                degrees[edge.target] += 1;
            }
            is_kept
        }));
    }
    for edge in rest {
        if degrees[edge.source].max(degrees[edge.target]) < EDGES_PER_GENE {
            degrees[edge.source] += 1;
            degrees[edge.target] += 1;
            graph.edges.push(edge);
        }
    }
}
