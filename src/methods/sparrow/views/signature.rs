//! Do the top regulators rise with a signature more often than other genes do?

use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Fact, Layer, Scope, ViewInfo, field},
    fail,
    methods::sparrow::{cohort::stacked, detail::Detail},
    numeric::{
        rank::descending,
        vector::{Moments, add_scaled, dot, row},
    },
    settings,
    stats::{basic::correlation_p, enrichment::Overlap, survival::pick},
    study::{Pick, Signature, Table},
    validate::enrichment::choose::top_count,
};

pub const INFO: ViewInfo = ViewInfo {
    id: "signature-correlation",
    tab: "Checks",
    title: "Correlation with a signature",
    applies: super::applies,
};

/// Genes are standardised this many at a time, so that the matrix is never copied whole.
const BLOCK: usize = 256;

settings! {
    pub struct Settings {
        /// Genes with weights, such as a stem-cell score.
        signature: Option<Pick<Signature>> = field::resource("Signature", "").optional(),
        /// How many of the first regulators to correlate with it. The paper took 400.
        top_regulators: usize = field::count("Top regulators", 1..=8_000)
            .default_from(|form| Some((form.scope.findings.rankings.first()?.genes.len() / 4).clamp(1, 400).to_string())),
    }
}

pub fn show(Settings { signature, top_regulators }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let Some(chosen) = signature else {
        return Ok(vec![Exhibit::Note(
            "Add a table of genes and weights to see which top regulators rise with it.".into(),
        )]);
    };
    let (detail, study, signature) = (scope.findings.detail::<Detail>()?, &scope.study, chosen.load()?);
    let (members, weights): (Vec<usize>, Vec<f64>) = signature.weights_in(study).into_iter().unzip();
    let values = stacked(scope, &members, &detail.cohorts);
    let mut score = vec![0.0; values.ncols()];
    weights.iter().enumerate().for_each(|(at, &weight)| add_scaled(&mut score, weight as f32, row(&values, at)));
    let moments = Moments::of(&score);
    if moments.sd == 0.0 {
        fail!("None of the signature's genes varies in these samples. Check that it uses the matrix's gene ids.");
    }
    moments.standardise(&mut score);
    let correlate = |genes: &[usize]| -> Vec<f64> {
        let block = |genes: &[usize]| {
            let values = stacked(scope, genes, &detail.cohorts);
            (0..genes.len())
                .map(|at| f64::from(dot(row(&values, at), &score) / score.len() as f32).clamp(-1.0, 1.0))
                .collect::<Vec<_>>()
        };
        genes.chunks(BLOCK).flat_map(block).collect()
    };

    let ranking = &scope.findings.rankings[0];
    let count = if top_regulators < ranking.genes.len() {
        top_count(&ranking.scores, top_regulators)
    } else {
        ranking.genes.len()
    };
    if count == 0 {
        fail!("All regulators have the same score, so there are no top ones to test.");
    }
    let top = study.genes_among(&ranking.genes[..count]);
    let [of_top, of_regulators, of_all] = [&top, &detail.regulators, &detail.targets].map(|genes| correlate(genes));
    let rises = |r: &&f64| **r > 0.0 && correlation_p(**r, score.len()).is_below(0.05 / count as f64);
    let [hits, set, anywhere] = [&of_top, &of_regulators, &of_all].map(|own| own.iter().filter(rises).count());
    let share = |part: usize, whole: usize| format!("{:.0}%", 100.0 * part as f64 / whole as f64);
    let help = format!("Share with a positive correlation at p < 0.05 / {count}");
    let overlap = Overlap { hits, group: count, set, universe: of_regulators.len() };
    let facts = vec![
        Fact::new(format!("Top {count} regulators"), share(hits, count), &help),
        Fact::new("All regulators", share(set, of_regulators.len()), &help),
        Fact::new("All genes", share(anywhere, of_all.len()), &help),
        Fact::new(
            "p",
            overlap.p(),
            "Fisher's test of the top against the other regulators; it takes genes as independent",
        ),
    ];
    let histogram = |colour, values: &[f64]| Layer::histogram(colour, values, (-1.0, 1.0), 40);
    let chart = Chart::new(Axis::new("Correlation with the signature").range(-1.0, 1.0), Axis::new("Share"))
        .note(format!("{}: {} of its {} genes were measured", chosen.title(), members.len(), signature.genes.len()))
        .layer(histogram(Colour::GREY, &of_all).named("All genes"))
        .layer(histogram(Colour::VERMILION, &of_top).named(format!("Top {count} regulators")));
    let caption = "A sample's score is the weighted sum of the signature's standardised genes.";
    let order = descending(&of_top);
    let table = Table::new("signature-correlations", "Top regulators and the signature")
        .genes("gene", "Gene symbol", pick(&top, &order))
        .numbers("r", "Pearson's correlation with the score", pick(&of_top, &order))
        .probabilities(
            "p",
            "Two-sided, before correction",
            order.iter().map(|&at| correlation_p(of_top[at], score.len())),
        )
        .selects("gene");
    let figure = Exhibit::figure("signature-correlation", "Correlation with the signature", caption, chart);
    Ok(vec![Exhibit::Facts(facts), figure, Exhibit::Table(table)])
}
