//! The figures of the review: how values are spread, and how samples differ.

use super::flags::COLOUR_BY;
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark},
    intake::Work,
    numeric::{
        rank::{descending, quantile, sorted},
        vector::{Moments, row, submatrix},
    },
    stats::pca::principal_components,
    study::{Attribute, Study, rounded},
};

/// Both figures use this many genes, which keeps them quick at any size.
const GENES: usize = 500;
const MAX_COLOURS: usize = 10;

pub fn add(study: &Study, tissue: Option<&str>, work: &mut Work) -> Result<()> {
    let (clinical, width) = (&study.clinical, study.samples.len());
    let default = ["cohort", tissue.unwrap_or("group")].into_iter().find_map(|name| clinical.attribute(name).ok());
    let varies = |column: &Attribute| column.has_more_levels(1);
    let default = default
        .filter(|column| varies(column))
        .or_else(|| clinical.attributes.iter().find(|column| column.is_category() && varies(column)));
    let column = work.decisions.column(COLOUR_BY, clinical, varies, default)?;
    work.decisions.recorded.remove(COLOUR_BY.key);
    let groups = groups(column, width);

    let moments: Vec<Moments> = (0..study.genes.len()).map(|gene| moments_of(row(&study.values, gene))).collect();
    let constant = study.genes.iter().zip(&moments).filter(|(_, of_gene)| of_gene.sd == 0.0 && width > 1);
    work.review.list("Genes", "Constant; analyses leave them out", constant.map(|(gene, _)| gene.clone()));
    distributions(study, &groups, work);
    // Genes that a cohort lacks would only show where the gaps are.
    let spreads: Vec<f64> =
        moments.iter().map(|of_gene| if 5 * of_gene.count >= 4 * width { of_gene.sd } else { 0.0 }).collect();
    let genes: Vec<usize> = descending(&spreads).into_iter().take(GENES).filter(|&gene| spreads[gene] > 0.0).collect();
    work.review.figures.extend(components(study, &genes, &groups));
    Ok(())
}

// Alone, so that a browser optimises it while the genes are gone through.
#[inline(never)]
fn moments_of(gene: &[f32]) -> Moments {
    Moments::of(gene)
}

struct ColouredSamples {
    name: String,
    colour: Colour,
    samples: Vec<usize>,
}

/// A column's commonest levels, or its quarters if it holds numbers.
fn groups(column: Option<&Attribute>, count: usize) -> Vec<ColouredSamples> {
    let Some(column) = column else {
        return vec![ColouredSamples { name: String::new(), colour: Colour::MAIN, samples: (0..count).collect() }];
    };
    let mut groups = Vec::new();
    if let Some(numbers) = column.numbers().filter(|_| !column.is_category()) {
        let known = sorted(&numbers.iter().copied().filter(|number| !number.is_nan()).collect::<Vec<_>>());
        let cuts = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&known, share));
        for quarter in 0..4 {
            let is_in =
                |&at: &usize| !numbers[at].is_nan() && cuts[1..4].partition_point(|&cut| cut < numbers[at]) == quarter;
            let name = format!("{} to {}", rounded(cuts[quarter]), rounded(cuts[quarter + 1]));
            let colour = Colour::SOFT.towards(Colour::INK, quarter as f64 / 3.0);
            groups.push(ColouredSamples { name, colour, samples: (0..count).filter(is_in).collect() });
        }
    } else {
        for (index, (level, _)) in column.levels().into_iter().take(MAX_COLOURS).enumerate() {
            groups.push(ColouredSamples {
                name: level.into(),
                colour: Colour::series(index),
                samples: column.samples_with(level),
            });
        }
    }
    let rest =
        (0..count).filter(|sample| groups.iter().all(|group| group.samples.binary_search(sample).is_err())).collect();
    groups.push(ColouredSamples { name: "other or missing".into(), colour: Colour::MUTED, samples: rest });
    groups.retain(|group| !group.samples.is_empty());
    groups
}

fn distributions(study: &Study, groups: &[ColouredSamples], work: &mut Work) {
    let genes: Vec<usize> = (0..study.genes.len()).step_by(study.genes.len().div_ceil(GENES)).collect();
    let values = submatrix(&study.values, &genes, &Vec::from_iter(0..study.samples.len()));
    let present = |sample: usize| {
        values.column(sample).into_iter().map(|&value| f64::from(value)).filter(|value| !value.is_nan())
    };
    let some = |samples: &[usize]| -> Vec<f64> {
        samples.iter().step_by(samples.len().div_ceil(100)).flat_map(|&at| present(at)).collect()
    };
    let parts: Vec<Vec<f64>> = groups.iter().map(|group| some(&group.samples)).collect();
    let all = sorted(&parts.concat());
    let [low, first, median, third, high] = [0.001, 0.25, 0.5, 0.75, 0.999].map(|share| quantile(&all, share));
    if all.is_empty() || low >= high {
        return;
    }
    work.review.scales.push(("Quartiles".into(), [first, median, third].map(rounded).join(", ")));
    let mut chart = Chart::new(Axis::new("Value, as analyses will see it"), Axis::new("Share of values"));
    for (group, part) in groups.iter().zip(&parts) {
        let bars = Layer::histogram(group.colour, part, (low, high), 40).points;
        let tops = bars.as_chunks::<2>().0.iter().map(|[(left, _), (right, height)]| ((*left + *right) / 2.0, *height));
        chart = chart.layer(Layer::new(Mark::Line, group.colour, tops).named(&group.name));
    }
    let caption = format!("Of {} evenly chosen genes. Groups that were measured alike have curves alike.", genes.len());
    work.review.figures.push(Exhibit::figure("distribution", "Distribution of values", caption, chart));

    let mut chart = Chart::new(Axis::new("Median of the sample"), Axis::new("Interquartile range of the sample"));
    for group in groups {
        let point = |&sample: &usize| {
            let ordered = sorted(&present(sample).collect::<Vec<_>>());
            (!ordered.is_empty()).then(|| {
                ((quantile(&ordered, 0.5), quantile(&ordered, 0.75) - quantile(&ordered, 0.25)), &study.samples[sample])
            })
        };
        let (points, ids): (Vec<_>, Vec<_>) = group.samples.iter().filter_map(point).unzip();
        chart = chart.layer(Layer::new(Mark::Points, group.colour, points).named(&group.name).labelled(ids));
    }
    let caption = "A sample far from the rest may have failed, or be on another scale.";
    work.review
        .figures
        .push(Exhibit::figure("sample-spread", "Level and spread of each sample", caption, chart).of_patients());
}

fn components(study: &Study, genes: &[usize], groups: &[ColouredSamples]) -> Option<Exhibit> {
    let samples = Vec::from_iter(0..study.samples.len());
    let found = (genes.len() > 1 && samples.len() > 2)
        .then(|| principal_components(submatrix(&study.values, genes, &samples).view(), 2))?;
    let axis = |at: usize| {
        Some(Axis::new(format!("Component {} ({:.0}% of variance)", at + 1, 100.0 * found.shares.get(at)?)))
    };
    let mut chart = Chart::new(axis(0)?, axis(1)?);
    for group in groups {
        let points =
            group.samples.iter().map(|&sample| (found.scores[[0, sample]].into(), found.scores[[1, sample]].into()));
        let ids = group.samples.iter().map(|&sample| &study.samples[sample]);
        chart = chart.layer(Layer::new(Mark::Points, group.colour, points).named(&group.name).labelled(ids));
    }
    let caption = format!(
        "Of the {} most variable genes. Look for batches, outliers and samples in the wrong group.",
        genes.len()
    );
    Some(Exhibit::figure("pca", "Principal components", caption, chart).of_patients())
}
