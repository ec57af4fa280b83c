//! The volcano plot, the heat map, one gene, and the checks of the model.

use super::run::{Detail, INFO};
use crate::{
    Result,
    contract::{Axis, Catalogue, Chart, Colour, Exhibit, Layer, Mark, Scope, Tracks, ViewInfo, field, nested},
    numeric::vector::row,
    settings,
    stats::tails::LEVEL,
    study::{Link, Ranking, Table, Target, rounded},
    validate::explore::{Compared, Volcano, by_group, heat_map},
};

pub fn register(catalogue: &mut Catalogue) {
    let view = |id, tab, title| ViewInfo { id, tab, title, applies: |scope| scope.analysis == INFO.id };
    catalogue.add_view(view("volcano", "Volcano", "Volcano plot"), volcano);
    catalogue.add_view(view("heat-map", "Heat map", "Heat map of the top genes"), top_genes);
    catalogue.add_view(view("expression", "Gene", "Expression by group"), one_gene);
    catalogue.add_view(view("differential-checks", "Checks", "Checks of the model"), checks);
}

fn genes_table(scope: &Scope) -> &Table {
    scope.findings.table("genes").expect("every such result has this table")
}

fn compared(scope: &Scope) -> Vec<Compared<'_>> {
    Compared::in_table(genes_table(scope), "log_fc", &scope.study)
}

settings! {
    struct Labelling {
        /// How many of the top genes to name, half from each side.
        labels: usize = field::count("Genes named", 0..=100).default(20),
        /// Only genes that differ by at least this much, in log2, are coloured and named. The q-values do not change.
        least_change: f64 = field::number("Least log2 fold change", 0.0..=20.0).default(0),
        /// A gene to mark.
        gene: usize = field::gene("Gene"),
    }
}

fn volcano(Labelling { labels, least_change, gene }: Labelling, scope: &Scope) -> Result<Vec<Exhibit>> {
    let design = by_group::design_of(scope)?;
    let plot = Volcano {
        rows: &compared(scope),
        design,
        change_label: "Log2 fold change",
        least_change,
        named: labels,
        marked: &scope.study.genes[gene],
    };
    Ok(vec![plot.figure("volcano", "gene"), Exhibit::Buttons(gsea_links(scope))])
}

fn gsea_links(scope: &Scope) -> Vec<Link> {
    let mut outputs = scope.library.at_hand::<Ranking>().filter(|pick| scope.is_output(&pick.entry));
    let Some(signed) = outputs.find(|pick| pick.load().is_ok_and(|ranking| ranking.is_signed())) else {
        return Vec::new();
    };
    let link = |(sets, title): (&str, &str)| {
        let target = Target::analysis("gsea").with("ranking", signed.name()).with("gene-sets", sets);
        Link::new(format!("Signed GSEA of {title}"), target)
    };
    [("hallmark", "the hallmarks"), ("reactome", "Reactome"), ("go-bp", "Gene Ontology")].map(link).into()
}

settings! {
    struct TopGenes {
        /// How many of the top genes to draw, half from each side.
        drawn: usize = field::count("Genes drawn", 2..=200).default(50),
        tracks: Tracks = nested(),
    }
}

fn top_genes(TopGenes { drawn, tracks }: TopGenes, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, design, detail) = (&scope.study, by_group::design_of(scope)?, scope.findings.detail::<Detail>()?);
    let compared = compared(scope);
    let top = Compared::top_of_both_sides(compared.iter(), drawn);
    let genes: Vec<usize> = top.iter().filter_map(|row| study.gene(row.name)).collect();
    let values = scope.findings.expression(study, &genes, &design.samples());
    let map = heat_map::of_samples(study, design, &detail.column, study.gene_names(&genes), values, &tracks);
    let called = top.iter().filter(|row| row.q.is_below(LEVEL)).count();
    let caption = format!(
        "The top genes of each direction, of which {called} reach q < {LEVEL}. They were chosen for their difference, so \
         they part the groups even where that is chance.{}",
        design.describe_adjustment()
    );
    Ok(vec![Exhibit::figure("heat-map", format!("The top {} genes", genes.len()), caption, map).of_patients()])
}

settings! {
    struct OneGene {
        /// The gene to draw.
        gene: usize = field::gene("Gene"),
    }
}

fn one_gene(OneGene { gene }: OneGene, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, design, detail) = (&scope.study, by_group::design_of(scope)?, scope.findings.detail::<Detail>()?);
    let name = &study.genes[gene];
    let note = match compared(scope).iter().find(|row| row.name == name) {
        Some(row) => format!("Log2 fold change {}, moderated p = {}, q = {}", rounded(row.change), row.p, row.q),
        None => "Not tested: it is constant, mostly missing, or expressed in few samples".into(),
    };
    let plot = by_group::Plot { study, design, column: &detail.column, values: row(&study.values, gene) };
    Ok(vec![
        plot.figure("expression", name, by_group::expression_label(study), vec![note]),
        Exhibit::Sentence(vec![Link::plain("The page of "), Link::gene(name), Link::plain(" has all else about it.")]),
    ])
}

fn checks((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    const BINS: usize = 20;
    let detail = scope.findings.detail::<Detail>()?;
    let p: Vec<f64> = compared(scope).iter().map(|row| row.p.probability()).collect();
    let histogram = Chart::new(Axis::new("p").range(0.0, 1.0), Axis::new("Share of the genes"))
        .layer(Layer::histogram(Colour::MAIN, &p, (0.0, 1.0), BINS))
        .layer(Layer::new(Mark::HorizontalRule, Colour::INK, [(0.0, 1.0 / BINS as f64)]));
    let histogram_caption = "Chance alone gives the dashed level, and real differences add a peak at the left. A hump \
        or a rise to the right suggests that the model lacks something, such as a batch.";

    let spreads = || detail.spreads.iter();
    let trend = Chart::new(Axis::new("Mean log2 expression"), Axis::new("Square root of the residual SD"))
        .layer(Layer::new(Mark::Points, Colour::MUTED, spreads().map(|&[mean, sd, _]| (mean, sd.sqrt()))))
        .layer(Layer::new(Mark::Line, Colour::CONTRAST, spreads().map(|&[mean, _, sd]| (mean, sd.sqrt()))));
    let trend_caption = match detail.has_counts {
        true => "Each point is a gene, of an even selection. The line gives each count its weight.",
        false => "Each point is a gene, of an even selection. Its variance is drawn towards the line.",
    };
    Ok(vec![
        Exhibit::figure("p-values", "The genes' p-values", histogram_caption, histogram),
        Exhibit::figure("mean-variance", "Variance by mean", trend_caption, trend),
    ])
}
