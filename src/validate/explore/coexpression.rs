//! A gene against another gene, a score or a clinical number, and the genes that move with it.

use super::by_group::expression_label;
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Field, Form, Layer, Mark, Sampling, Scope, cell_content, field, nested},
    error,
    numeric::{
        rank::descending,
        vector::{Moments, add_scaled, dot, row},
    },
    settings,
    stats::{
        basic::{pick, spearman},
        footprint::complete,
        moderated::Solver,
        nuisance::Nuisance,
        regression::Line,
    },
    study::{Design, Link, Place, SampleScores, Study, Table, Target, fold, rounded},
};

const LISTED: usize = 30;

/// Something with a value in each sample.
pub struct Variable {
    name: String,
    values: Vec<f32>,
}

settings! {
    pub struct Settings {
        /// A gene's symbol, alias or id.
        gene: usize = field::gene("Gene"),
        /// A gene, a clinical number, cells:immune, or a result's score as score:NAME. Left empty, the most correlated gene.
        against: Option<Variable> = variable("Against").optional(),
        sampling: Sampling = nested(),
    }
}

fn variable(label: &'static str) -> Field<Variable> {
    field::text(label).and_then(|name, form: &Form| {
        let scope = form.scope;
        let of_column = || {
            let column = scope.study.clinical.attribute(&name).ok()?;
            Some((column.name.clone(), column.numbers()?.into_iter().map(|value| value as f32).collect()))
        };
        let of_gene =
            || scope.gene(&name).map(|gene| (scope.study.genes[gene].clone(), scope.study.values.row(gene).to_vec()));
        let found = of_column().or_else(of_gene).or_else(|| of_result(&name, scope));
        let found = found.or_else(|| cell_content::find(&name, scope));
        let found = found.or_else(|| cell_content::find(&format!("{}{name}", cell_content::PREFIX), scope));
        found.map(|(name, values)| Variable { name, values }).ok_or_else(|| {
            error!("The study has no gene, score or column of numbers called \"{name}\". Check its spelling.")
        })
    })
}

/// The score of the latest result that has one of this name.
fn of_result(name: &str, scope: &Scope) -> Option<(String, Vec<f32>)> {
    let wanted = fold(name.strip_prefix("score:").unwrap_or(name));
    let sets: Vec<_> = scope.library.at_hand::<SampleScores>().collect();
    sets.iter().rev().find_map(|set| {
        let scores = set.load().ok()?;
        let label = scores.labels.iter().position(|label| fold(label) == wanted)?;
        Some((format!("{}, of {}", scores.labels[label], set.title()), scores.by_sample(label, &scope.study)))
    })
}

pub fn show(Settings { gene, against, sampling }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let study = &scope.study;
    let name = &study.genes[gene];
    let mut design = sampling.design(study, vec![sampling.everyone(study)])?;
    design.leave_out(&format!("no value for {name}"), |sample| study.values[[gene, sample]].is_nan());
    let correlations = correlations(study, &design, gene, &Vec::from_iter(0..study.genes.len()));
    let mut closest = descending(&correlations.iter().map(|r| r.abs()).collect::<Vec<_>>());
    closest.retain(|&other| other != gene && correlations[other] != 0.0);
    closest.truncate(LISTED);

    let is_searched = against.is_none();
    let of_gene =
        |&other: &usize| Variable { name: study.genes[other].clone(), values: study.values.row(other).to_vec() };
    let Some(against) = against.or(closest.first().map(of_gene)) else {
        return Ok(vec![Exhibit::Note(format!("No gene varies with {name} in these samples."))]);
    };
    let mut exhibits = vec![scatter(study, design, gene, &against, is_searched)];
    let mut links = vec![Link::plain("Plot it against ")];
    for offer in cell_content::offers(scope) {
        links.push(Link::new(offer.label, Target::view(Place::Here, "coexpression").with("against", offer.value)));
        links.push(Link::plain(", "));
    }
    if links.len() > 1 {
        links.push(Link::plain("or a gene from this table."));
        exhibits.push(Exhibit::Sentence(links));
    }
    let table = Table::new("coexpressed", format!("The genes most correlated with {name}"))
        .genes("gene", "Gene symbol", closest.iter().copied())
        .numbers("r", "Pearson's correlation, after any adjustment", pick(&correlations, &closest))
        .selects("against");
    exhibits.push(Exhibit::Table(table));
    Ok(exhibits)
}

fn scatter(study: &Study, mut design: Design, gene: usize, against: &Variable, is_searched: bool) -> Exhibit {
    let name = &study.genes[gene];
    design.leave_out(&format!("no value for {}", against.name), |sample| against.values[sample].is_nan());
    let samples = design.samples();
    let across: Vec<f64> = samples.iter().map(|&sample| against.values[sample].into()).collect();
    let up: Vec<f64> = study.expression(gene, &samples).into_iter().map(f64::from).collect();
    let fit = Solver::new(&design.model(study, &samples, std::slice::from_ref(&across))).fit(row(&study.values, gene));

    let y = Axis::new(format!("{name}: {}", expression_label(study).to_lowercase()));
    let points = Layer::new(Mark::Points, Colour::MAIN, across.iter().copied().zip(up.iter().copied()));
    let mut chart =
        Chart::new(Axis::new(&against.name), y).layer(points.labelled(samples.iter().map(|&at| &study.samples[at])));
    if fit.is_testable() {
        // The best of thousands of correlations has no honest p-value of its own.
        let test = if is_searched { ", the strongest of all genes".into() } else { format!(", p = {}", fit.joint_p()) };
        let r = rounded(fit.correlation());
        chart = chart.note(match design.adjusted_for().join(", ").as_str() {
            "" => format!("Pearson's r = {r}{test}; Spearman's is {}", rounded(spearman(&across, &up))),
            names => format!("Partial correlation {r}{test}, adjusted for {names}; the values drawn are not adjusted"),
        });
        let line = Line::fit(&across, &up);
        let ends = [f64::min, f64::max].map(|further| across.iter().copied().fold(across[0], further));
        chart = chart.layer(Layer::new(Mark::Dashed, Colour::INK, ends.map(|x| (x, line.at(x)))));
    }
    let caption = format!("Each point is a sample, and the line is that of least squares. {}", design.describe(study));
    Exhibit::figure("coexpression", format!("{name} against {}", against.name), caption, chart).of_patients()
}

/// The partial correlation of each of `others` with a gene, or 0 if it has none. A missing value takes its gene's mean.
///
/// A page must be drawn at once, so this reads the matrix's rows whole and gives those who take no part a weight of 0.
pub fn correlations(study: &Study, design: &Design, gene: usize, others: &[usize]) -> Vec<f32> {
    let samples = design.samples();
    let spread = |values: &[f64]| {
        let length = values.iter().map(|value| value * value).sum::<f64>().sqrt();
        let mut by_sample = vec![0.0; study.samples.len()];
        samples.iter().zip(values).for_each(|(&sample, value)| by_sample[sample] = (value / length) as f32);
        (length > 0.0).then_some(by_sample)
    };
    // At right angles to each other: what is allowed for, and then the gene.
    let mut columns = design.model_columns(&samples);
    columns.push(study.expression(gene, &samples).into_iter().map(f64::from).collect());
    let axis = |index: usize| {
        let mut column = columns[index].clone();
        Nuisance::new(samples.len(), &[], &columns[..index]).remove(&mut column);
        spread(&column)
    };
    let Some(of_gene) = axis(columns.len() - 1) else { return vec![0.0; others.len()] };
    let allowed_for: Vec<Vec<f32>> = (0..columns.len() - 1).filter_map(axis).collect();
    let mut takes_part = vec![0.0; study.samples.len()];
    samples.iter().for_each(|&sample| takes_part[sample] = 1.0);

    let (mut filled, mut residuals) = (Vec::new(), takes_part.clone());
    let correlation = |&other: &usize| {
        let mut values = row(&study.values, other);
        let mut sum = dot(values, &takes_part);
        if sum.is_nan() {
            if 2 * Moments::of(&pick(values, &samples)).count < samples.len() {
                return 0.0;
            }
            values = complete(values, &mut filled);
            sum = dot(values, &takes_part);
        }
        let mean = sum / samples.len() as f32;
        centre(values, mean, &takes_part, &mut residuals);
        for axis in &allowed_for {
            let slope = dot(&residuals, axis);
            add_scaled(&mut residuals, -slope, axis);
        }
        let squares = dot(&residuals, &residuals);
        let is_constant = squares <= 1e-9 * mean * sum;
        if is_constant { 0.0 } else { dot(&residuals, &of_gene) / squares.sqrt() }
    };
    others.iter().map(correlation).collect()
}

#[inline(never)]
fn centre(values: &[f32], mean: f32, weights: &[f32], centred: &mut [f32]) {
    for ((centred, value), weight) in centred.iter_mut().zip(values).zip(weights) {
        *centred = (value - mean) * weight;
    }
}
