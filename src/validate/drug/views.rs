//! A gene against the response, and the curves behind it.

use super::{
    association::Association,
    curves::{self, Curve, Summary},
    run::Detail,
};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Field, Form, Layer, Mark, Offer, Scope, ViewInfo, field},
    fail,
    numeric::{rank::sorted, vector::Moments},
    settings,
    stats::{regression::Coefficient, survival::Split},
    study::{Table, rounded},
};

pub const ASSOCIATION: ViewInfo =
    ViewInfo { id: "drug-association", tab: "Response", title: "Gene and response", applies };
pub const CURVES: ViewInfo = ViewInfo { id: "dose-curves", tab: "Curves", title: "Dose-response curves", applies };

const METHODS: [&str; 2] = ["Least squares", "Huber"];

pub fn applies(scope: &Scope) -> bool {
    scope.analysis == super::run::INFO.id
}

settings! {
    pub struct AssociationSettings {
        /// The gene to set against the response.
        gene: usize = field::gene("Gene"),
    }
}

pub fn show_association(AssociationSettings { gene }: AssociationSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (detail, study) = (scope.findings.detail::<Detail>()?, &scope.study);
    let (name, summary, genes) = (&study.genes[gene], detail.summary, &scope.findings.tables[0]);
    let association = detail.responses.associate(study, gene, summary, true);
    if association.fits[0].is_none() {
        fail!("{name} cannot be tested: it is constant, or too often missing, in these samples.");
    }
    let mut chart = Chart::new(
        Axis::new(format!("{name} expression")),
        Axis::new(format!("{} of {}", summary.label(), detail.drug)),
    );
    let is_censored = &detail.responses.summaries[summary as usize].is_censored;
    for (censored, colour, label) in
        [(false, Colour::MAIN, "Sample"), (true, Colour::FOCUS, "Censored at the tested range")]
    {
        let shown: Vec<usize> =
            (0..association.places.len()).filter(|&at| is_censored[association.places[at]] == censored).collect();
        let layer = Layer::new(
            Mark::Points,
            colour,
            shown.iter().map(|&at| (association.expression[at], association.response[at])),
        );
        if !shown.is_empty() {
            chart.layers.push(layer.named(label));
        }
    }
    let (order, mean) = (sorted(&association.expression), Moments::of(&association.expression).mean);
    for (method, (mark, colour, column)) in
        [(Mark::Line, Colour::INK, "q"), (Mark::Dashed, Colour::CONTRAST, "huber_q")].into_iter().enumerate()
    {
        let Some([level, slope]) = association.fits[method] else { continue };
        let ends = [order[0], order[order.len() - 1]].map(|x| (x, level.estimate + slope.estimate * (x - mean)));
        let q = genes.find_row(name, study).zip(genes.cells(column));
        let q = q.map_or(String::new(), |(row, q)| {
            format!(", q = {} among {} genes", q.display(row, study), genes.row_count())
        });
        let ([low, high], estimate) = (slope.interval().map(rounded), rounded(slope.estimate));
        chart = chart
            .note(format!("{}: slope {estimate} (95% CI {low} to {high}), p = {}{q}", METHODS[method], slope.p()))
            .layer(Layer::new(mark, colour, ends).named(METHODS[method]));
    }
    let adjusted = match detail.adjusted_for.as_str() {
        "" => String::new(),
        names => format!(" The lines are adjusted for {names}."),
    };
    let caption =
        format!("{}. Values are shown as tested, after any correction and winsorising.{adjusted}", summary.meaning());
    let figure =
        Exhibit::figure("response-scatter", format!("{name} and the response to {}", detail.drug), caption, chart);
    Ok(vec![figure.of_patients(), Exhibit::Table(all_summaries(&detail, gene, scope))])
}

fn all_summaries(detail: &Detail, gene: usize, scope: &Scope) -> Table {
    let models = [("nothing", false), (detail.adjusted_for.as_str(), true)];
    let mut rows: Vec<(&str, &str, Association)> = Vec::new();
    for (_, label, summary) in Summary::ALL {
        for (model, is_adjusted) in models.into_iter().filter(|(covariates, _)| !covariates.is_empty()) {
            rows.push((label, model, detail.responses.associate(&scope.study, gene, summary, is_adjusted)));
        }
    }
    let slopes = |method| {
        rows.iter().map(move |(_, _, association)| {
            association.slope(method).map_or(f64::NAN, |coefficient: Coefficient| coefficient.estimate)
        })
    };
    Table::new("gene-summaries", format!("{} against every summary", scope.study.genes[gene]))
        .text("summary", "The number that stands for a curve", rows.iter().map(|&(summary, ..)| summary))
        .text("adjusted_for", "The covariates", rows.iter().map(|&(_, covariates, _)| covariates))
        .counts("samples", "Samples in the test", rows.iter().map(|(_, _, association)| association.places.len()))
        .numbers("slope", "By least squares", slopes(0))
        .probabilities(
            "p",
            "By least squares, not corrected for trying several",
            rows.iter().map(|(_, _, association)| association.p(0)),
        )
        .numbers("huber_slope", "By Huber regression", slopes(1))
        .probabilities(
            "huber_p",
            "By Huber regression, not corrected",
            rows.iter().map(|(_, _, association)| association.p(1)),
        )
}

fn drug_drawn() -> Field<String> {
    fn offers(form: &Form) -> Vec<Offer> {
        let Ok(detail) = form.scope.findings.detail::<Detail>() else { return Vec::new() };
        detail
            .curves
            .chunk_by(|a, b| a.drug == b.drug)
            .map(|of_drug| Offer::new(&of_drug[0].drug, &of_drug[0].drug))
            .collect()
    }
    field::one_of("Drug", offers)
        .default_from(|form| Some(form.scope.findings.detail::<Detail>().ok()?.drug.clone()))
        .and_then(|at, form| Ok(offers(form).swap_remove(at).value))
}

settings! {
    pub struct CurveSettings {
        /// The drug whose curves are drawn.
        drug_drawn: String = drug_drawn(),
        /// The gene whose expression colours the curves.
        gene: usize = field::gene("Gene"),
        /// A sample to show with its measurements. A click on a row of the table sets it.
        sample: Option<String> = field::text("Sample").optional(),
    }
}

fn line(curve: &Curve) -> Vec<(f64, f64)> {
    let (first, last) = curve.range();
    (0..=40)
        .map(|step| first + (last - first) * f64::from(step) / 40.0)
        .map(|dose| (dose, curve.fit.at(dose)))
        .collect()
}

pub fn show_curves(
    CurveSettings { drug_drawn: drug, gene, sample }: CurveSettings,
    scope: &Scope,
) -> Result<Vec<Exhibit>> {
    let (detail, study) = (scope.findings.detail::<Detail>()?, &scope.study);
    let curves: Vec<&Curve> = detail.curves.iter().filter(|curve| curve.drug == drug).collect();
    let (lowest_dose, _) = curves[0].range();
    let mut chart = Chart::new(Axis::new(format!("log10 dose of {drug}")), Axis::new("Viability (control = 1)"))
        .layer(Layer::new(Mark::HorizontalRule, Colour::MUTED, [(lowest_dose, 0.5)]));
    let expression: Vec<f64> = curves.iter().map(|curve| study.values[[gene, curve.sample]].into()).collect();
    let (arms, mut is_named) = (Split::Median.arms(&expression), Vec::new());
    for (at, curve) in curves.iter().enumerate() {
        let arm = arms.iter().position(|arm| arm.patients.contains(&at));
        let colour = arm.map_or(Colour::MUTED, Colour::series).towards(Colour::PAPER, 0.4);
        let mut layer = Layer::new(Mark::Line, colour, line(curve));
        if !is_named.contains(&arm) {
            is_named.push(arm);
            layer = layer.named(format!("{} {}", arm.map_or("Unknown", |arm| &arms[arm].name), study.genes[gene]));
        }
        chart.layers.push(layer);
    }
    let is_chosen =
        |curve: &&&Curve| sample.as_ref().is_none_or(|id| study.samples[curve.sample].eq_ignore_ascii_case(id));
    let mut exhibits = Vec::new();
    match curves.iter().find(is_chosen) {
        Some(first) => {
            for curve in curves.iter().filter(|curve| curve.sample == first.sample) {
                chart.layers.push(Layer::new(Mark::Line, Colour::INK, line(curve)));
                chart.layers.push(
                    Layer::new(Mark::Points, Colour::INK, curve.points.clone()).named(&study.samples[curve.sample]),
                );
            }
        }
        None => {
            exhibits.push(Exhibit::Caution(format!("That sample has no curve for {drug}. Choose one of the table.")))
        }
    }
    let caption = "One fitted curve for each sample, before any batch correction, coloured by the gene's halves. The IC50 \
                   is where a curve crosses the dashed line. One sample is shown in black with its measurements.";
    exhibits.push(Exhibit::figure("dose-curves", format!("Response to {drug}"), caption, chart).of_patients());
    exhibits
        .push(Exhibit::Table(curves::table("drug-curves", &format!("Summaries of {drug}"), &curves).selects("sample")));
    Ok(exhibits)
}
