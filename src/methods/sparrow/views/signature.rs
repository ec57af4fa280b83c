//! Do the top regulators rise with a signature more often than other genes do?

use ndarray::Array2;

use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Fact, Layer, Scope, ViewInfo, field},
    fail,
    methods::sparrow::{cohort::stacked, detail::Detail},
    numeric::{
        product::Packed,
        random::Random,
        rank::descending,
        vector::{Moments, add_scaled, dot, row, row_mut},
    },
    settings,
    stats::{
        basic::{correlation_p, pick},
        tails::{LEVEL, LnP},
    },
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
const RANDOM_SIGNATURES: usize = 199;
/// They draw on at least this many genes.
const POOL: usize = 500;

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
    let least_r = least_correlation(score.len(), LEVEL / count as f64);
    let rises = |r: &&f64| **r >= least_r;
    let [hits, set, anywhere] = [&of_top, &of_regulators, &of_all].map(|genes| genes.iter().filter(rises).count());
    let share = |part: usize, whole: usize| format!("{:.0}%", 100.0 * part as f64 / whole as f64);
    let help = format!("Share with a positive correlation at p < 0.05 / {count}");
    let by_chance = excesses_by_chance(scope, &detail, &weights, &top, least_r);
    let real = excess(hits, count, set, of_regulators.len());
    let p = (1 + by_chance.iter().filter(|&&excess| excess >= real).count()) as f64 / (1 + by_chance.len()) as f64;
    let facts = vec![
        Fact::new(format!("Top {count} regulators"), share(hits, count), &help),
        Fact::new("All regulators", share(set, of_regulators.len()), &help),
        Fact::new("All genes", share(anywhere, of_all.len()), &help),
        Fact::new(
            "p",
            LnP::of(p),
            format!("The top's lead over all regulators, against {RANDOM_SIGNATURES} signatures of random genes"),
        ),
    ];
    let histogram = |colour, values: &[f64]| Layer::histogram(colour, values, (-1.0, 1.0), 40);
    let chart = Chart::new(Axis::new("Correlation with the signature").range(-1.0, 1.0), Axis::new("Share"))
        .note(format!("{}: {} of its {} genes were measured", chosen.title(), members.len(), signature.genes.len()))
        .layer(histogram(Colour::MUTED, &of_all).named("All genes"))
        .layer(histogram(Colour::CONTRAST, &of_top).named(format!("Top {count} regulators")));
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

/// The correlation that has this p-value, by bisection.
fn least_correlation(samples: usize, p: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        if correlation_p(middle, samples).is_below(p) { high = middle } else { low = middle }
    }
    high
}

/// How many more of the top regulators rise with a signature than their number would give.
fn excess(top_rising: usize, top: usize, all_rising: usize, all: usize) -> f64 {
    top_rising as f64 - (top * all_rising) as f64 / all as f64
}

/// The same for signatures that give the weights to random genes. Top regulators go with many genes, and so with many
/// signatures, which Fisher's test would take for a finding.
fn excesses_by_chance(scope: &Scope, detail: &Detail, weights: &[f64], top: &[usize], least_r: f64) -> Vec<f64> {
    let random = &mut Random::new(scope.seed, "random signatures", 0);
    let pool = pick(&detail.targets, &random.subset(detail.targets.len(), POOL.max(2 * weights.len())));
    let pool = stacked(scope, &pool, &detail.cohorts);
    let mut scores = Array2::zeros((RANDOM_SIGNATURES, pool.ncols()));
    for signature in 0..RANDOM_SIGNATURES {
        let score = row_mut(&mut scores, signature);
        for (gene, &weight) in random.permutation(pool.nrows()).into_iter().zip(weights) {
            add_scaled(score, weight as f32, row(&pool, gene));
        }
        Moments::of(score).standardise(score);
    }
    let scores = Packed::new(scores.view());
    let rising = |genes: &[usize]| {
        let mut counts = vec![0; RANDOM_SIGNATURES];
        for block in genes.chunks(BLOCK) {
            let correlations =
                scores.dot_rows(stacked(scope, block, &detail.cohorts).view(), 1.0 / pool.ncols() as f32);
            for ((_, signature), &r) in correlations.indexed_iter() {
                counts[signature] += usize::from(f64::from(r) >= least_r);
            }
        }
        counts
    };
    let counts = rising(top).into_iter().zip(rising(&detail.regulators));
    counts.map(|(of_top, of_all)| excess(of_top, top.len(), of_all, detail.regulators.len())).collect()
}
