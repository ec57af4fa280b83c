//! Marks on the genes of a ranking that follow something other than the tumour's own regulation.

use crate::{
    Result,
    contract::{Catalogue, Exhibit, Fact, Scope, ViewInfo, field, nested},
    numeric::vector::row,
    settings,
    stats::basic::{pearson, pick},
    study::{
        CellMarkers, Design, Pick, Table,
        admixture::{Admixtures, follows},
    },
};

const OWN_COPY_NUMBER: &str = "its copy number";
/// Genes are standardised this many at a time, so that a large study needs no second copy.
const GENES_PER_BLOCK: usize = 2048;
const SHOWN_GENES: usize = 500;

pub fn register(catalogue: &mut Catalogue) {
    let applies = |scope: &Scope| !scope.findings.rankings.is_empty() && !scope.study.genes.is_empty();
    catalogue
        .add_view(ViewInfo { id: "marks", tab: "Admixture", title: "What else the top genes follow", applies }, show);
}

/// What each of some genes follows among a result's tumours, in words that read well after "follows"; or nothing.
pub fn marks(scope: &Scope, genes: &[usize], markers: &CellMarkers) -> Vec<&'static str> {
    let study = &*scope.study;
    let mut tumours = scope.findings.design.as_ref().map_or_else(|| study.tumours(), Design::samples);
    tumours.retain(|&sample| !study.is_normal[sample]);
    if tumours.len() < 3 {
        return vec![""; genes.len()];
    }
    let admixtures = Admixtures::new(study, &tumours, markers);
    let follows_copy_number = |gene: usize, expression: &[f32]| {
        let Some(ratios) = study.assays.copy_number.as_ref().and_then(|assay| assay.of_gene(&study.genes[gene])) else {
            return false;
        };
        let ratios = pick(ratios, &tumours);
        let known: Vec<usize> = (0..ratios.len()).filter(|&at| !ratios[at].is_nan()).collect();
        follows(pearson(&pick(&ratios, &known), &pick(expression, &known)).min(0.999), known.len())
    };
    let mut marks = Vec::new();
    for block in genes.chunks(GENES_PER_BLOCK) {
        let values = study.standardised(block, &tumours);
        for (at, source) in admixtures.followed_by(&values).into_iter().enumerate() {
            marks.push(match source {
                Some(source) => source.admixture.name(),
                None if follows_copy_number(block[at], row(&values, at)) => OWN_COPY_NUMBER,
                None => "",
            });
        }
    }
    marks
}

const HELP: &str = "What its expression follows across the tumours, with a correlation of 0.6 or more";

settings! {
    pub struct Markers {
        /// The genes that show each type of cell.
        cell_markers: Pick<CellMarkers> = field::cell_markers().advanced(),
    }
}

settings! {
    struct Settings {
        /// Leaves out the genes that follow immune or stromal content, normal tissue, sex or their own copy number.
        hide_marked: bool = field::switch("Hide marked genes"),
        markers: Markers = nested(),
    }
}

fn show(Settings { hide_marked, markers }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, ranking) = (&scope.study, &scope.findings.rankings[0]);
    let places: Vec<usize> =
        (0..ranking.genes.len()).filter(|&at| study.gene(&ranking.genes[at]).is_some()).take(SHOWN_GENES).collect();
    let genes: Vec<usize> = places.iter().filter_map(|&at| study.gene(&ranking.genes[at])).collect();
    let marks = marks(scope, &genes, &*markers.cell_markers.load()?);

    let mut kinds: Vec<&str> = marks.iter().copied().filter(|mark| !mark.is_empty()).collect();
    kinds.sort_unstable();
    let count = |same: &[&str]| Fact::new(format!("Follow {}", same[0].replace("its", "their")), same.len(), HELP);
    let mut facts = vec![Fact::new("Top genes", genes.len(), "The first genes of the ranking")];
    facts.extend(kinds.chunk_by(|a, b| a == b).map(count));
    let shown: Vec<usize> = (0..genes.len()).filter(|&at| !hide_marked || marks[at].is_empty()).collect();
    let table = Table::new("marks", "The top genes")
        .genes("gene", "Gene symbol", genes)
        .numbers("rank", "1 is the most notable", pick(&ranking.ranks, &places))
        .text("follows", HELP, marks)
        .selects("gene");
    Ok(vec![Exhibit::Facts(facts), Exhibit::Table(table.select(&shown))])
}
