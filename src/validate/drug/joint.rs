//! Which genes go with both the response to the drug and survival?

use super::run::Detail;
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark, Scope, ViewInfo, nested},
    numeric::{rank::descending, vector::row},
    settings,
    stats::{
        basic::pick,
        tails::{LEVEL, LnP, chi_square_upper, q_values},
    },
    study::Table,
    validate::survival::patients::Stratified,
};

pub const INFO: ViewInfo = ViewInfo {
    id: "drug-survival",
    tab: "With survival",
    title: "Joint test with survival",
    applies: |scope| super::views::applies(scope) && !scope.study.endpoints.is_empty(),
};

const LABELLED: usize = 10;

settings! {
    pub struct Settings {
        model: Stratified = nested(),
    }
}

pub fn show(Settings { model }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (detail, study) = (scope.findings.detail::<Detail>()?, &scope.study);
    let patients = model.patients(study)?;
    patients.fit()?;
    let expression = patients.expression(study, &detail.tested.iter().map(|&(gene, _)| gene).collect::<Vec<_>>());
    let hazards = patients.baseline.screen((0..expression.nrows()).map(|at| row(&expression, at)));
    let both = detail.tested.iter().zip(hazards).filter(|((_, p), _)| !p.is_missing());
    let rows: Vec<_> = both.filter_map(|(&(gene, drug), hazard)| Some((gene, drug, hazard?))).collect();
    let fisher = |drug: LnP, survival: LnP| chi_square_upper(-2.0 * (drug.ln() + survival.ln()), 4.0);
    let rows = pick(
        &rows,
        &descending(
            &rows.iter().map(|(_, response, survival)| -fisher(*response, survival.p()).ln()).collect::<Vec<_>>(),
        ),
    );
    let joint: Vec<LnP> = rows.iter().map(|(_, response, survival)| fisher(*response, survival.p())).collect();
    let weaker: Vec<LnP> =
        rows.iter().map(|(_, LnP(response), survival)| LnP(response.max(survival.p().ln()))).collect();

    let points = || rows.iter().map(|(_, response, survival)| (response.minus_log10(), survival.p().minus_log10()));
    let names = || rows.iter().map(|(gene, ..)| &study.genes[*gene]);
    let level = LnP::of(LEVEL).minus_log10();
    let mut chart =
        Chart::new(Axis::new(format!("−log10 p, response to {}", detail.drug)), Axis::new("−log10 p, survival"))
            .note(format!("Cox models in {}{}", patients.size(), model.describe()))
            .layer(Layer::new(Mark::VerticalRule, Colour::MUTED, [(level, level)]))
            .layer(Layer::new(Mark::HorizontalRule, Colour::MUTED, [(level, level)]))
            .layer(Layer::new(Mark::Points, Colour::MAIN, points()).labelled(names()))
            .layer(Layer::new(Mark::Labels, Colour::INK, points().take(LABELLED)).labelled(names().take(LABELLED)));
    chart.notes.extend(patients.notes());
    let caption = "Genes at the upper right go with both; the dashed lines mark p = 0.05. Fisher's joint p can be small \
                   from one test alone, and is too small if response and survival are related in patients who enter \
                   both tests. The column both_q has neither weakness.";
    let table = Table::new("joint", "Response and survival together")
        .genes("gene", "Gene symbol", rows.iter().map(|(gene, ..)| *gene))
        .probabilities("response_p", "By least squares", rows.iter().map(|(_, response, _)| *response))
        .numbers(
            "log_hr",
            "Log hazard ratio for one standard deviation",
            rows.iter().map(|(.., survival)| survival.log_hr),
        )
        .probabilities("survival_p", "Wald's test in a Cox model", rows.iter().map(|(.., survival)| survival.p()))
        .probabilities("joint_p", "Fisher's combination of the two", joint.clone())
        .probabilities("joint_q", "Its false discovery rate", q_values(&joint))
        .probabilities("both_q", "False discovery rate for going with both, from the larger p", q_values(&weaker))
        .selects("gene");
    let figure = Exhibit::figure("joint", "Response against survival", caption, chart);
    Ok(patients.biases().into_iter().map(Exhibit::Caution).chain([figure, Exhibit::Table(table)]).collect())
}
