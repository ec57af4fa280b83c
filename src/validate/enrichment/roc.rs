//! The ROC curve of a ranking against a list of known genes.

use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo, field},
    fail, settings,
    stats::roc::Roc,
    study::{GeneList, Pick},
};

pub const INFO: ViewInfo = ViewInfo {
    id: "roc",
    tab: "Known genes",
    title: "Recovery of known genes",
    applies: |scope| !scope.findings.rankings.is_empty(),
};

settings! {
    pub struct Settings {
        /// The genes that a good ranking would put first.
        known: Pick<GeneList> = field::known_genes(),
    }
}

pub fn show(Settings { known }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (ranking, list) = (&scope.findings.rankings[0], known.load()?);
    let is_known: Vec<bool> = ranking.genes.iter().map(|gene| list.contains(gene)).collect();
    let found = is_known.iter().filter(|&&known| known).count();
    let Some(roc) = Roc::new(&ranking.scores, &is_known) else {
        fail!("{found} of the {} ranked genes are in this list, so there is no curve. Choose another.", is_known.len());
    };
    let axis = |label: &str| Axis::new(label).range(0.0, 1.0);
    let chart = Chart::new(axis("False-positive rate"), axis("True-positive rate"))
        .square()
        .note(format!("{}: {found} of its {} genes were ranked", known.title(), list.genes.len()))
        .layer(Layer::new(Mark::Dashed, Colour::GREY, [(0.0, 0.0), (1.0, 1.0)]).named("Chance"))
        .layer(Layer::new(Mark::Line, Colour::BLUE, roc.points).named(format!("{}, AUC {:.3}", ranking.name, roc.auc)));
    let caption = "The AUC is the chance that a known gene ranks above another gene: 0.5 is guessing and 1 is perfect.";
    Ok(vec![Exhibit::figure("roc", "ROC curve", caption, chart)])
}
