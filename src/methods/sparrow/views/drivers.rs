//! The ranked regulators, with known drivers marked.

use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo, field},
    settings,
    study::{GeneList, Pick},
};

pub const INFO: ViewInfo = ViewInfo {
    id: "ranked-regulators",
    tab: "Known genes",
    title: "Known genes in the ranking",
    applies: super::applies,
};

const LABELLED: usize = 15;

settings! {
    pub struct Settings {
        /// The genes to mark.
        known: Pick<GeneList> = field::known_genes(),
    }
}

pub fn show(Settings { known }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (ranking, list) = (&scope.findings.rankings[0], known.load()?);
    let marked: Vec<usize> = (0..ranking.genes.len()).filter(|&at| list.contains(&ranking.genes[at])).collect();
    let layer = |mark, colour, places: &[usize]| {
        let points = places.iter().map(|&at| ((at + 1) as f64, ranking.scores[at]));
        Layer::new(mark, colour, points).labelled(places.iter().map(|&at| &ranking.genes[at]))
    };
    let chart = Chart::new(Axis::new("Rank").log(), Axis::new("Targets"))
        .note(format!("{}: {} of the {} regulators", known.title(), marked.len(), ranking.genes.len()))
        .layer(layer(Mark::Points, Colour::MUTED, &(0..ranking.genes.len()).collect::<Vec<_>>()).named("Regulator"))
        .layer(layer(Mark::Points, Colour::CONTRAST, &marked).named("Known"))
        .layer(layer(Mark::Labels, Colour::INK, &marked[..marked.len().min(LABELLED)]));
    let caption = "Every regulator by its number of targets. The highest of the known genes are named.";
    let mut table = scope.findings.tables[0].select(&marked);
    (table.name, table.title) = ("known-regulators".into(), "Known genes among the regulators".into());
    let figure = Exhibit::figure("ranked-regulators", "Ranked regulators", caption, chart);
    Ok([figure].into_iter().chain((!marked.is_empty()).then_some(Exhibit::Table(table))).collect())
}
