//! An assembled network as a file and as tables, and its view.

use super::{integrate::Integration, mindy::Triple};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo},
    study::{
        Findings, Product, Table, inert,
        interactome::{Interactome, Kind},
    },
};

pub const INFO: ViewInfo = ViewInfo {
    id: "assembly",
    tab: "Network",
    title: "The assembled network",
    applies: |scope| scope.analysis == super::run::INFO.id,
};

/// For each kind: its name, recall and precision at every threshold, and those at the threshold used.
type Curves = Vec<(String, Vec<(f64, f64)>, Option<(f64, f64)>)>;

pub fn findings(network: &Interactome, integrations: &[Integration], triples: &[Triple]) -> Findings {
    let [proteins, targets, modulations] = Kind::ALL.map(|kind| network.count(kind));
    let mut summary = format!(
        "{proteins} protein-protein edges, {targets} protein-DNA edges and {modulations} modulator triples among {} genes.",
        network.genes.len()
    );
    let mut curves = Curves::new();
    for one in integrations {
        let (kind, [precision, recall]) = (one.kind.name(), one.accuracy());
        summary += &match precision.is_nan() {
            true => format!(" No held-out {kind} pair has evidence enough to pass the prior odds."),
            false => format!(" Held-out {kind} precision {precision:.2}, recall {recall:.2}."),
        };
        let points = one.curve.iter().map(|rates| (rates.recall, rates.precision(one.prior_odds)));
        let used = (!precision.is_nan()).then_some((recall, precision));
        curves.push((kind.into(), points.filter(|(_, precision)| !precision.is_nan()).collect(), used));
    }
    let mut findings = Findings::new(summary, "");
    let learnt = network.interactions.iter().filter(|one| one.is_learnt).count();
    if learnt > 0 {
        findings.cautions.push(format!(
            "{learnt} interactions were learnt from expression, and are labelled so. They are not independent of this \
             study: what they show about it is not separate evidence."
        ));
    }
    findings.tables.push(hubs(network));
    if !integrations.is_empty() {
        findings.tables.extend([accuracy(integrations), likelihood_ratios(integrations), posteriors(integrations)]);
    }
    if !triples.is_empty() {
        findings.tables.push(modulators(triples));
    }
    findings.products.push(Product { file_name: "network.tsv".into(), text: text(network) });
    findings.set_detail(&curves);
    findings
}

fn text(network: &Interactome) -> String {
    let rows = network.named().map(|one| {
        let origin = if one.is_learnt { "learnt" } else { "given" };
        [one.ends[0], one.ends[1], one.kind.code(), one.modulator.unwrap_or_default(), origin]
    });
    let lines = [["gene_a", "gene_b", "type", "modulator", "origin"]].into_iter().chain(rows);
    lines.map(|cells| cells.map(inert).join("\t") + "\n").collect()
}

fn hubs(network: &Interactome) -> Table {
    let mut counts = vec![[0; 4]; network.genes.len()];
    for one in &network.interactions {
        let roles = match (one.kind, one.modulator) {
            (_, Some(modulator)) => vec![(modulator, 3)],
            (Kind::Dna, _) => vec![(one.ends[0], 1), (one.ends[1], 2)],
            _ => vec![(one.ends[0], 0), (one.ends[1], 0)],
        };
        roles.into_iter().for_each(|(gene, role)| counts[gene as usize][role] += 1);
    }
    let mut rows: Vec<(&String, [usize; 4])> = network.genes.iter().zip(counts).collect();
    rows.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.iter().sum::<usize>()));
    let column = |role: usize| rows.iter().map(move |(_, counts)| counts[role]);
    Table::new("hubs", "Genes by their interactions")
        .text("gene", "Gene symbol", rows.iter().map(|&(gene, _)| gene))
        .counts("partners", "Protein-protein edges", column(0))
        .counts("targets", "Genes that it binds as a factor", column(1))
        .counts("factors", "Factors that bind it", column(2))
        .counts("modulated", "Edges that it modulates", column(3))
}

fn accuracy(integrations: &[Integration]) -> Table {
    let all = || integrations.iter();
    Table::new("accuracy", "Cross-validated accuracy")
        .text("type", "The kind of interaction", all().map(|one| one.kind.code()))
        .numbers("positives", "In the gold standard", all().map(|one| one.examples.totals()[1]))
        .numbers("negatives", "Given, or all other pairs of its genes", all().map(|one| one.examples.totals()[0]))
        .counts("accepted", "Pairs whose odds pass 1", all().map(|one| one.accepted.len()))
        .numbers(
            "precision",
            "The share of accepted pairs that are real, at the prior odds",
            all().map(|one| one.accuracy()[0]),
        )
        .numbers("recall", "The share of held-out positives that are accepted", all().map(|one| one.accuracy()[1]))
}

fn likelihood_ratios(integrations: &[Integration]) -> Table {
    let mut rows = Vec::new();
    for one in integrations {
        for (at, source) in one.examples.sources.iter().enumerate() {
            rows.extend((0..source.labels.len()).map(|bin| (one, at, source, bin)));
        }
    }
    let count = |class: usize| rows.iter().map(move |&(one, at, _, bin)| one.model.counts[at][[class, bin]]);
    Table::new("likelihood-ratios", "The weight of each kind of evidence")
        .text("type", "The kind of interaction", rows.iter().map(|(integration, ..)| integration.kind.code()))
        .text("source", "Correlated sources are joined by a plus", rows.iter().map(|(_, _, source, _)| &source.name))
        .text("bin", "What the source says", rows.iter().map(|&(_, _, source, bin)| &source.labels[bin]))
        .numbers("positives", "Gold positives in the bin", count(1))
        .numbers("negatives", "Negatives in the bin", count(0))
        .numbers(
            "ratio",
            "The factor by which it multiplies the odds",
            rows.iter().map(|&(integration, at, _, bin)| integration.model.ratio(at, bin)),
        )
}

fn posteriors(integrations: &[Integration]) -> Table {
    let all = || integrations.iter().flat_map(|one| &one.accepted);
    Table::new("posteriors", "Accepted pairs")
        .text("gene_a", "The factor, if there is one", all().map(|one| one.ends[0]))
        .text("gene_b", "Its partner or target", all().map(|one| one.ends[1]))
        .text("type", "The kind of interaction", all().map(|one| one.kind.code()))
        .numbers("posterior", "The probability that it is real", all().map(|one| one.confidence))
}

fn modulators(triples: &[Triple]) -> Table {
    let mut triples: Vec<&Triple> = triples.iter().collect();
    triples.sort_by(|a, b| a.p.ln().total_cmp(&b.p.ln()));
    let all = || triples.iter();
    Table::new("modulators", "Modulator triples, learnt from this study")
        .genes("modulator", "The gene by which the samples were split", all().map(|one| one.modulator))
        .genes("factor", "The transcription factor", all().map(|one| one.factor))
        .genes("target", "Its target", all().map(|one| one.target))
        .numbers("delta", "Positive if the modulator strengthens their dependence", all().map(|one| one.change))
        .probabilities("p", "Two-sided, before Bonferroni's correction", all().map(|one| one.p))
}

pub fn show((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let (findings, curves) = (&scope.findings, scope.findings.detail::<Curves>()?);
    let mut exhibits = vec![Exhibit::Note(
        "The network is the file network.tsv among this result's downloads. IDEA and EGO can take it as their \
         network."
            .into(),
    )];
    exhibits.push(Exhibit::Note(findings.methods.clone()));
    if !curves.is_empty() {
        let axis = |label: &str| Axis::new(label).range(0.0, 1.0);
        let mut chart = Chart::new(axis("Recall"), axis("Precision at the prior odds")).square();
        for (at, (kind, points, used)) in curves.iter().enumerate() {
            chart = chart.layer(Layer::new(Mark::Line, Colour::series(at), points.iter().copied()).named(kind));
            chart = chart.layer(Layer::new(Mark::Points, Colour::series(at), *used));
        }
        let caption = "On gold pairs held out of training. The dot marks the threshold used. Without curated negatives, \
                       real interactions that the gold standard lacks count as errors.";
        exhibits.push(Exhibit::figure("precision-recall", "Cross-validated precision and recall", caption, chart));
    }
    let tables = ["accuracy", "likelihood-ratios", "modulators"].into_iter().filter_map(|name| findings.table(name));
    exhibits.extend(tables.cloned().map(Exhibit::Table));
    Ok(exhibits)
}
