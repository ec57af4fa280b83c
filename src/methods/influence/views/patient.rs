//! One patient's page.

use super::{applies, by_group, column_label};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Fact, Layer, Mark, Scope, ViewInfo},
    methods::influence::{consistency::InfluenceCounts, outcome::Outcome, tables::of_sample},
    settings,
    study::{Table, rounded},
};

pub const INFO: ViewInfo = ViewInfo { id: "patient", tab: "Patient", title: "One patient's genes", applies };

const BARS: usize = 20;

settings! {
    pub struct Settings {
        /// The patient to show, by the id of the case sample.
        sample: usize = super::patient(),
    }
}

pub fn show(Settings { sample: patient }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, outcome) = (&scope.study, scope.findings.detail::<Outcome>()?);
    let (fit, count) = (&outcome.fits[patient], outcome.genes.len());
    let sample = outcome.contrast.patients[patient].sample;
    let facts = Exhibit::Facts(vec![
        Fact::new("genes", outcome.size(fit), "Genes of influence; twins count once"),
        Fact::new(
            "explained",
            format!("{}%", rounded(100.0 * fit.explained)),
            "Share of the squared changes that they explain",
        ),
        Fact::new("mixing", fit.mixing, "The elastic net's mixing value; 1 is the lasso"),
        Fact::new("lambda", rounded(fit.lambda), "Its penalty"),
    ]);
    if fit.columns.is_empty() {
        return Ok(vec![
            facts,
            Exhibit::Note("No gene explains enough of this patient's changes to be chosen.".into()),
        ]);
    }

    let mut terms = Vec::from_iter(by_group(&outcome, patient));
    terms.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
    terms.truncate(BARS);
    let bars = |colour, name: &str, sign: f32| {
        let signed = terms.iter().zip(0..).filter(|((_, term), _)| *term * sign > 0.0);
        let corners =
            signed.flat_map(|(&(_, term), row)| [(0.0, f64::from(row) - 0.35), (term.into(), f64::from(row) + 0.35)]);
        Layer::new(Mark::Boxes, colour, corners).named(name)
    };
    let names = terms.iter().map(|&(column, _)| column_label(&outcome, column, scope));
    let chart = Chart::new(Axis::new("Influence"), Axis::new("").categories(names))
        .layer(bars(Colour::CONTRAST, "Neighbours raised", 1.0))
        .layer(bars(Colour::MAIN, "Neighbours lowered", -1.0));
    let caption = "The strongest influences, on first or second neighbours. \"+2\" adds two twins: genes that the network \
                   cannot tell apart. This is a sparse description of the patient's changes, and no proof of cause.";

    let strength = |node: usize| fit.orders(node, count).map(f32::abs).iter().sum::<f32>();
    let mut nodes = fit.nodes(count);
    nodes.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
    let tally = InfluenceCounts::new(&outcome.fits, count);
    let table = Table::new("patient-genes", "This patient's genes of influence").genes(
        "gene",
        "Gene symbol",
        nodes.iter().map(|&node| outcome.genes[node]),
    );
    let table = outcome.add_influences(table, &nodes.iter().map(|&node| (patient, node)).collect::<Vec<_>>()).numbers(
        "share",
        "Share of all patients with the gene's commoner order",
        nodes.iter().map(|&node| tally.share(node).max(tally.share(count + node))),
    );
    let table = outcome.add_surroundings(table, &nodes, &super::changes(&outcome, patient, scope), study);
    let title = format!("Genes of influence in {}", study.samples[sample]);
    Ok(vec![
        facts,
        Exhibit::figure("patient-influence", title, caption, chart).of_patients(),
        Exhibit::Table(of_sample(table, sample).selects("gene")),
    ])
}
