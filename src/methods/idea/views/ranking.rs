//! The top genes with the parts of their scores.

use super::{Focus, GAIN, LOSS, is_idea};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Fact, Layer, Mark, Scope, ViewInfo, nested},
    methods::idea::{
        outcome::{MODULE_SIZE, Outcome, Phenotype},
        score::{GeneScores, Level},
        tables::gene_table,
    },
    settings,
    study::{Study, Table, rounded},
};

pub const INFO: ViewInfo = ViewInfo { id: "idea-ranking", tab: "Ranking", title: "Top genes", applies: is_idea };

settings! {
    pub struct Settings {
        focus: Focus = nested(),
    }
}

pub fn show(Settings { focus: Focus { level, phenotype: at } }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let outcome = scope.findings.detail::<Outcome>()?;
    let phenotype = &outcome.phenotypes[at];
    if let Some(message) = outcome.without_calls(phenotype, level) {
        return Ok(vec![Exhibit::Caution(message)]);
    }
    let (scores, [losses, gains]) = (outcome.scores(phenotype, level), outcome.call_counts(phenotype, level));
    let ranked = scores.ranked().len();
    let mut facts = vec![
        Fact::new("Gains", gains, "Edges whose genes depend on each other more with the phenotype than without"),
        Fact::new("Losses", losses, "Edges whose genes depend on each other less with the phenotype than without"),
        Fact::new("Genes ranked", ranked, "Genes with at least one called edge"),
    ];
    if !phenotype.chance.is_empty() {
        let counts = phenotype.chance.iter().map(|one| one.call_counts[level as usize]);
        let mean = counts.sum::<usize>() as f64 / phenotype.chance.len() as f64;
        facts.push(Fact::new("Calls by chance", rounded(mean), "The mean in random phenotypes of the same size"));
    }
    let caption = "The score is a ranking, not a p-value. It responds strongly to a shift in a gene's level, so each \
                   gene's rank by differential expression (DE) stands beside it. A gene that only comes loose from its \
                   partners usually needs the sensitive level.";
    let title = format!("Top genes in {}", phenotype.group.name);
    let mut exhibits = vec![Exhibit::Facts(facts)];
    if ranked > 0 {
        exhibits.push(Exhibit::figure("top-genes", title, caption, bars(phenotype, scores, level, &scope.study)));
    }
    if level != outcome.level || outcome.phenotypes.len() > 1 {
        let (table, ..) = gene_table(&outcome, &outcome.phenotypes[at..=at], level);
        let table = table.select(&Vec::from_iter(0..ranked));
        exhibits.push(Exhibit::Table(Table { name: "genes-shown".into(), ..table }));
    }
    Ok(exhibits)
}

fn bars(phenotype: &Phenotype, scores: &GeneScores, level: Level, study: &Study) -> Chart {
    let genes: Vec<usize> = scores.ranked().into_iter().take(MODULE_SIZE).collect();
    let baseline = phenotype.differential.ranks();
    let names = genes.iter().map(|&gene| format!("{} (DE {})", study.genes[gene], rounded(baseline[gene])));
    let mut chart = Chart::new(Axis::new("Score"), Axis::new("").categories(names)).note(format!(
        "Edges called at the {} level; DE against {}",
        level.name(),
        phenotype.differential.against
    ));
    let mut ends = vec![0.0; genes.len()];
    for (name, route, change) in [("Gain", 0, 1), ("Modulated gain", 1, 1), ("Loss", 0, 0), ("Modulated loss", 1, 0)] {
        let mut corners = Vec::new();
        for (row, (&gene, end)) in genes.iter().zip(&mut ends).enumerate() {
            let part = scores.of(gene).parts[route][change];
            if part > 0.0 {
                corners.extend([(*end, row as f64 - 0.35), (*end + part, row as f64 + 0.35)]);
                *end += part;
            }
        }
        if !corners.is_empty() {
            let colour = [LOSS, GAIN][change].towards(Colour::INK, 0.6 * route as f64);
            chart = chart.layer(Layer::new(Mark::Boxes, colour, corners).named(name));
        }
    }
    if phenotype.chance.is_empty() {
        return chart;
    }
    let (reference, tried) = (phenotype.reference(level), phenotype.chance.len());
    let which = if tried < 20 { "highest" } else { "95th percentile" };
    let name = format!("Top score by chance: {} ({which} of {tried} random phenotypes)", rounded(reference));
    chart.layer(Layer::new(Mark::VerticalRule, Colour::INK, [(reference, 0.0)]).named(name))
}
