//! Pairs of lesions, and the ranking against known drivers.

use std::collections::HashMap;

use crate::{
    Result,
    contract::{Arrow, Colour, Edge, Exhibit, Graph, Key, Node, Scope, field},
    fail, settings,
    stats::tails::{LEVEL, LnP},
    study::{Cells, GeneList, Pick},
    validate::enrichment::Recovery,
};

pub fn pairs((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let table = scope.findings.table("pairs");
    let columns = table.map(|table| ["first", "second", "tend_to", "q"].map(|name| table.cells(name)));
    let Some(
        [
            Some(Cells::Text(first)),
            Some(Cells::Text(second)),
            Some(Cells::Text(relations)),
            Some(Cells::Probability(q)),
        ],
    ) = columns
    else {
        fail!("This view belongs to another method.");
    };
    let styles = [("exclude", Colour::MAIN, true), ("accompany", Colour::CONTRAST, false)];
    let mut graph = Graph::default();
    for (relation, colour, is_dashed) in styles {
        for pair in (0..q.len()).filter(|&pair| q[pair].is_below(LEVEL) && relations[pair] == relation) {
            let [source, target] =
                [&first[pair], &second[pair]].map(|name| graph.place_of(Node::new(name, Colour::SOFT)));
            let width = (1.0 + q[pair].minus_log10() / 3.0).min(4.0);
            graph.edges.push(Edge { colour, is_dashed, width, ..Edge::new(source, target, relation) });
        }
        graph.legend.push(Key::Edge { name: format!("{relation} each other"), colour, is_dashed, arrow: Arrow::None });
    }
    let caption = format!(
        "Pairs at q < {LEVEL}, given each tumour's burden; thicker lines have more evidence. Lesions also exclude each other \
         when they belong to different subtypes, and accompany each other when they lie on one chromosome."
    );
    let shown = if graph.edges.is_empty() {
        Exhibit::Note(format!("No pair of the leading lesions reaches q < {LEVEL}."))
    } else {
        Exhibit::figure("lesion-pairs", "Lesions that exclude or accompany each other", caption, graph)
    };
    Ok([shown].into_iter().chain(table.cloned().map(Exhibit::Table)).collect())
}

settings! {
    pub struct RocSettings {
        /// The genes that a good ranking would put first. They play no part in any score.
        known: Pick<GeneList> = field::known_genes(),
        /// How many of each ranking's first genes to count.
        top_genes: usize = field::count("Top genes", 1..=10_000).default(20),
    }
}

pub fn roc(RocSettings { known, top_genes }: RocSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (list, rankings) = (known.load()?, &scope.findings.rankings);
    let candidates = &rankings[0].genes;
    let is_known = candidates.iter().map(|gene| list.contains(gene)).collect();
    let Some(mut recovery) = Recovery::new("known drivers", known.title(), is_known) else {
        fail!(
            "None or all of the {} candidates are in this list, so there is no curve. Choose another.",
            candidates.len()
        );
    };
    for (at, ranking) in rankings.iter().enumerate() {
        let scores: HashMap<&String, f64> = ranking.genes.iter().zip(ranking.scores.iter().copied()).collect();
        let scores: Vec<f64> = candidates.iter().map(|gene| scores.get(gene).copied().unwrap_or(0.0)).collect();
        recovery.add_ranking(&ranking.name, Colour::series(at), &scores, top_genes, LnP::of(0.0));
    }
    let note = "Lists of known drivers were mostly made from mutations, so they favour that evidence over expression.";
    Ok(vec![recovery.roc("roc", &[]), Exhibit::Table(recovery.table("known-drivers")), Exhibit::Note(note.into())])
}
