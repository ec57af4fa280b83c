//! Rankings against each other and against mean expression.

use super::compare::{self, Aligned};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Field, Form, Layer, Mark, Offer, Scope, ViewInfo, field},
    numeric::{
        rank::{descending, mid_ranks},
        vector::{Moments, row},
    },
    settings,
    stats::basic::pearson,
    study::{Pick, Ranking, Study, Table},
};

pub const INFO: ViewInfo = ViewInfo { id: "compare-scores", title: "Scores against each other", ..compare::INFO };

const MEAN_EXPRESSION: &str = "Mean expression";
const POINTS: usize = 2000;
const NAMED: usize = 10;

/// One of the compared rankings; by default the one at `place`, or else the first.
fn compared(label: &'static str, place: usize) -> Field<Option<usize>> {
    fn offers(form: &Form) -> Vec<Offer> {
        let compared = form.inputs.iter().filter(|input| input.role == "rankings");
        compared.map(|input| Offer::new(&input.entry.name, &input.entry.title)).collect()
    }
    field::one_of(label, offers)
        .optional()
        .default_from(move |form| offers(form).into_iter().nth(place).map(|offer| offer.value))
        .shown_if(|form| offers(form).len() > 1)
}

settings! {
    pub struct Settings {
        /// The rankings to compare: results, or tables of genes and scores.
        rankings: Vec<Pick<Ranking>> = compare::rankings(),
        /// The ranking on the upright axis.
        plotted: Option<usize> = compared("Plot", 0),
        /// The ranking that it is plotted against.
        against: Option<usize> = compared("Against", 1),
    }
}

/// Each gene's mean over the study's samples; NaN for a gene that was not measured.
pub fn mean_expression(study: &Study, genes: &[String]) -> Vec<f64> {
    let mean = |gene: usize| Moments::of(row(&study.values, gene)).mean;
    genes.iter().map(|gene| study.gene(gene).map_or(f64::NAN, mean)).collect()
}

/// One value for each gene, with its rank if no value is missing.
struct GeneValues<'a> {
    name: &'a str,
    values: &'a [f64],
    ranks: Option<Vec<f64>>,
}

impl<'a> GeneValues<'a> {
    fn new(name: &'a str, values: &'a [f64]) -> Self {
        Self { name, values, ranks: values.iter().all(|value| !value.is_nan()).then(|| mid_ranks(values)) }
    }

    fn spearman(&self, other: &Self) -> f64 {
        if let (Some(first), Some(other)) = (&self.ranks, &other.ranks) {
            return pearson(first, other);
        }
        let pairs = self.values.iter().zip(other.values).filter(|(a, b)| !a.is_nan() && !b.is_nan());
        let (first, other): (Vec<f64>, Vec<f64>) = pairs.unzip();
        pearson(&mid_ranks(&first), &mid_ranks(&other))
    }

    fn against(&self, other: &Self, genes: &[String], name: &str, caption: &str) -> Exhibit {
        let order = descending(self.values);
        let (top, rest) = order.split_at(order.len().min(NAMED));
        let step = rest.len().div_ceil(POINTS).max(1);
        let layer = |mark, colour, shown: &mut dyn Iterator<Item = &usize>| {
            let (points, labels): (Vec<_>, Vec<_>) =
                shown.map(|&gene| ((other.values[gene], self.values[gene]), &genes[gene])).unzip();
            Layer::new(mark, colour, points).labelled(labels)
        };
        let thinned = if step > 1 { format!("; one in {step} is drawn") } else { String::new() };
        let chart = Chart::new(Axis::new(other.name), Axis::new(self.name))
            .note(format!("Spearman's correlation {:.2} over {} genes{thinned}", self.spearman(other), genes.len()))
            .layer(layer(Mark::Points, Colour::MAIN, &mut rest.iter().step_by(step)))
            .layer(layer(Mark::Points, Colour::CONTRAST, &mut top.iter()))
            .layer(layer(Mark::Labels, Colour::INK, &mut top.iter()));
        Exhibit::figure(name, format!("{} against {}", self.name, other.name), caption, chart)
    }
}

pub fn show(Settings { rankings, plotted, against }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let Aligned { names, genes, scores } = Aligned::new(&rankings)?;
    let means = mean_expression(&scope.study, &genes);
    let level = GeneValues::new(MEAN_EXPRESSION, &means);
    let all: Vec<GeneValues> = names.iter().zip(&scores).map(|(name, scores)| GeneValues::new(name, scores)).collect();
    let plotted = &all[plotted.unwrap_or(0)];
    let caption = "Each point is a gene. The less two scores agree, the more each adds to the other.";
    let mut exhibits =
        Vec::from_iter(against.map(|other| plotted.against(&all[other], &genes, "compare-scores", caption)));
    let caption = "A score that follows the level of expression may seem enriched for that reason alone: well-known \
                   genes tend to be highly expressed.";
    exhibits.push(plotted.against(&level, &genes, "score-and-expression", caption));
    if all.len() > 1 {
        let mut table = Table::new("compare-correlations", "Spearman's correlations").text("ranking", "", &names);
        for column in [&level].into_iter().chain(&all) {
            table = table.numbers(column.name, "", all.iter().map(|series| series.spearman(column)));
        }
        exhibits.push(Exhibit::Table(table));
    }
    Ok(exhibits)
}
