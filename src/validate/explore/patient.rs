//! One patient's page: clinical data and scores, each placed among the rest of the cohort.

use std::collections::BTreeMap;

use super::gene::result_name;
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Field, Finished, Form, Layer, Mark, Offer, Scope, Widget, field},
    error,
    numeric::{
        rank::{quantile, sorted},
        vector::{Moments, row},
    },
    settings,
    study::{
        Attribute, COHORT, CellMarkers, Design, GeneList, Link, PathwayWeights, Pick, Regulons, Scores, Study, Table,
        Target,
        activity::{LEAST_TARGETS, Scorer, cell_content},
        fold,
    },
};

/// Of a longer list of scores, the figure has this many from each end.
const DRAWN_AT_EACH_END: usize = 8;
/// With fewer others, a place among them means little.
const LEAST_PEERS: usize = 3;

settings! {
    pub struct Settings {
        /// The sample to show, by its id.
        sample: usize = sample(),
        /// The genes whose mutations are listed.
        known: Pick<GeneList> = field::known_genes().advanced(),
        /// A table with the columns population and gene.
        cell_markers: Pick<CellMarkers> = field::cell_markers().advanced(),
        /// A table with the columns pathway, gene and weight.
        pathway_weights: Pick<PathwayWeights> = field::pathway_weights().advanced(),
        /// A table with the columns regulator, target and sign.
        regulons: Pick<Regulons> = field::regulons().advanced(),
    }
}

fn sample() -> Field<usize> {
    let widget = |form: &Form| {
        let mut ids = form.scope.study.samples.clone();
        ids.sort();
        Widget::Select { offers: ids.iter().map(|id| Offer::new(id, id)).collect() }
    };
    let parse = |text: &str, form: &Form| {
        let ids = &form.scope.study.samples;
        let found = ids.iter().position(|id| id == text).or_else(|| ids.iter().position(|id| fold(id) == fold(text)));
        found.ok_or_else(|| error!("The study has no sample \"{text}\". Check its spelling."))
    };
    Field::new("Sample", widget, parse).default_from(|form| {
        let study = &form.scope.study;
        let first = (0..study.samples.len()).min_by_key(|&sample| (study.is_normal[sample], &study.samples[sample]));
        first.map(|sample| study.samples[sample].clone())
    })
}

/// The samples of the same tissue and cohort, one of each patient, with this one for its patient.
fn peers(study: &Study, sample: usize) -> Vec<usize> {
    let mut design = Design::of_everyone(study);
    let cohorts = study.clinical.attribute(COHORT).ok();
    design.leave_out("", |other| {
        study.is_normal[other] != study.is_normal[sample]
            || cohorts.is_some_and(|cohorts| cohorts.values[other] != cohorts.values[sample])
    });
    design.keep_one_per_patient(study, |other| other == sample);
    design.samples()
}

pub fn show(settings: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, sample) = (&scope.study, settings.sample);
    let peers = peers(study, sample);
    let mut exhibits = vec![introduction(study, sample, &peers)];
    if !study.clinical.attributes.is_empty() {
        exhibits.push(Exhibit::Table(clinical(study, sample, &peers)));
    }
    exhibits.extend(mutations(study, sample, &peers, &*settings.known.load()?));
    if peers.len() < LEAST_PEERS {
        return Ok(exhibits);
    }
    let scorer = Scorer::new(study);
    let computed = [
        ("cells", "Cell content", cell_content(study, &*settings.cell_markers.load()?)),
        ("pathways", "Pathways", scorer.activities(&settings.pathway_weights.load()?.footprints, LEAST_TARGETS)),
        ("regulators", "Regulators", scorer.activities(&settings.regulons.load()?.footprints, LEAST_TARGETS)),
    ];
    let id = &study.samples[sample];
    for (file, title, scored) in computed {
        let scores = scored.into_scores("", "");
        exhibits.extend(placed_exhibits(&format!("patient-{file}"), title, id, place(&scores, sample, &peers)));
    }
    for result in &scope.results {
        exhibits.extend(of_result(result, study, sample, &peers));
    }
    Ok(exhibits)
}

fn introduction(study: &Study, sample: usize, peers: &[usize]) -> Exhibit {
    let has_both = study.is_normal.contains(&true) && study.is_normal.contains(&false);
    let tissue = match study.is_normal[sample] {
        true => "normal samples",
        false if has_both => "tumours",
        false => "samples",
    };
    let id = &study.samples[sample];
    let mut parts = vec![Link::plain(format!("{id} is placed among the {} {tissue} of its cohort.", peers.len()))];
    for other in
        (0..study.samples.len()).filter(|&other| other != sample && study.patients[other] == study.patients[sample])
    {
        let other = &study.samples[other];
        parts.extend([
            Link::plain(" The same patient gave "),
            Link::new(other, Target::patient(other)),
            Link::plain("."),
        ]);
    }
    Exhibit::Sentence(parts)
}

/// The share of values below this one, in per cent. Ties count half.
fn percentile(value: f64, values: &[f64]) -> f64 {
    let below: f64 = values.iter().map(|&other| f64::from(other < value) + 0.5 * f64::from(other == value)).sum();
    (100.0 * below / values.len() as f64).round()
}

fn clinical(study: &Study, sample: usize, peers: &[usize]) -> Table {
    let columns = &study.clinical.attributes;
    let standing = |column: &Attribute| {
        let Some(value) = &column.values[sample] else { return String::new() };
        let known: Vec<usize> = peers.iter().copied().filter(|&peer| column.values[peer].is_some()).collect();
        if column.is_category() {
            let alike = known.iter().filter(|&&peer| column.values[peer].as_ref() == Some(value)).count();
            return format!("{alike} of {} have this value", known.len());
        }
        // A censored time has no place among the others.
        let is_time = study.endpoints.iter().any(|endpoint| endpoint.time == column.name);
        let Some(numbers) = column.numbers().filter(|_| !is_time) else { return String::new() };
        let values: Vec<f64> = known.iter().map(|&peer| numbers[peer]).collect();
        format!("percentile {} among {}", percentile(numbers[sample], &values), known.len())
    };
    Table::new("patient-clinical", "Clinical data")
        .text("column", "", columns.iter().map(|column| &column.name))
        .text("value", "", columns.iter().map(|column| column.values[sample].as_deref().unwrap_or("NA")))
        .text("in_cohort", "Among those whose value is known", columns.iter().map(standing))
        .of_patients()
}

/// The known drivers that are mutated in the sample, if it was sequenced.
fn mutations(study: &Study, sample: usize, peers: &[usize], known: &GeneList) -> Option<Exhibit> {
    let assay = study.assays.mutations.as_ref().filter(|assay| assay.is_sequenced[sample])?;
    let is_mutated = |gene: &&String| assay.status(gene)[sample] == Some(true);
    let genes: Vec<&String> = known.genes.iter().filter(is_mutated).collect();
    if genes.is_empty() {
        return Some(Exhibit::Note("No known driver is mutated in this sample.".into()));
    }
    let standing = |gene: &&String| {
        let status = assay.status(gene);
        let sequenced: Vec<bool> = peers.iter().filter_map(|&peer| status[peer]).collect();
        format!("mutated in {} of {}", sequenced.iter().filter(|&&is_mutated| is_mutated).count(), sequenced.len())
    };
    let table = Table::new("patient-mutations", "Known drivers that are mutated")
        .gene_names("gene", "Gene symbol", genes.iter().copied())
        .text("in_cohort", "Among those who were sequenced", genes.iter().map(standing));
    Some(Exhibit::Table(table.of_patients()))
}

/// One score of the sample, beside its peers'.
struct Placed<'a> {
    label: &'a str,
    value: f64,
    /// In standard deviations from the peers' mean.
    z: f64,
    /// The peers' scores, with the sample's own.
    values: Vec<f64>,
}

/// Every score that the sample has and that varies, from its highest to its lowest.
fn place<'a>(scores: &'a Scores, sample: usize, peers: &[usize]) -> Vec<Placed<'a>> {
    let columns: BTreeMap<usize, usize> = scores.samples.iter().copied().zip(0..).collect();
    let Some(&column) = columns.get(&sample) else { return Vec::new() };
    let of_peers: Vec<usize> = peers.iter().filter_map(|peer| columns.get(peer).copied()).collect();
    let mut placed = Vec::new();
    for (index, label) in scores.labels.iter().enumerate() {
        let all = row(&scores.values, index);
        let values: Vec<f64> = of_peers.iter().map(|&at| f64::from(all[at])).filter(|value| !value.is_nan()).collect();
        let (moments, value) = (Moments::of(&values), f64::from(all[column]));
        let z = (value - moments.mean) / moments.sample_sd();
        if z.is_finite() {
            placed.push(Placed { label, value, z, values });
        }
    }
    placed.sort_by(|a, b| b.z.total_cmp(&a.z));
    placed
}

/// A figure and, if that cannot show all scores, a table.
fn placed_exhibits(file: &str, title: &str, id: &str, placed: Vec<Placed>) -> Vec<Exhibit> {
    if placed.is_empty() {
        return Vec::new();
    } else if placed.len() <= 2 * DRAWN_AT_EACH_END {
        return vec![figure(file, format!("{title} in {id}"), &Vec::from_iter(&placed))];
    }
    let ends = placed[..DRAWN_AT_EACH_END].iter().chain(&placed[placed.len() - DRAWN_AT_EACH_END..]);
    let table = Table::new(format!("{file}-all"), format!("{title}: all scores of {id}"))
        .text("name", "", placed.iter().map(|score| score.label))
        .numbers("score", "In the method's own units", placed.iter().map(|score| score.value))
        .numbers("z", "Standard deviations from the cohort's mean", placed.iter().map(|score| score.z))
        .numbers("percentile", "In the cohort", placed.iter().map(|score| percentile(score.value, &score.values)));
    vec![
        figure(file, format!("{title}: the highest and lowest in {id}"), &Vec::from_iter(ends)),
        Exhibit::Table(table.of_patients()),
    ]
}

fn figure(file: &str, title: String, placed: &[&Placed]) -> Exhibit {
    let (mut boxes, mut whiskers, mut points) = (Vec::new(), Vec::new(), Vec::new());
    for (index, score) in placed.iter().enumerate() {
        let (moments, values, y) = (Moments::of(&score.values), sorted(&score.values), index as f64);
        let at = |share: f64| (quantile(&values, share) - moments.mean) / moments.sample_sd();
        boxes.extend([(at(0.25), y - 0.3), (at(0.75), y + 0.3)]);
        whiskers.extend([(at(0.05), y), (at(0.25), y), (at(0.75), y), (at(0.95), y)]);
        points.push((score.z, y));
    }
    let labels = placed.iter().map(|score| format!("percentile {}", percentile(score.value, &score.values)));
    let rows = Axis::new("").categories(placed.iter().map(|score| score.label));
    let chart = Chart::new(Axis::new("Standard deviations from the cohort's mean"), rows)
        .layer(Layer::new(Mark::Segments, Colour::MUTED, whiskers))
        .layer(Layer::new(Mark::Boxes, Colour::MUTED, boxes))
        .layer(Layer::new(Mark::Points, Colour::CONTRAST, points).labelled(labels));
    let caption = "The point is this sample. A box spans the middle half of the cohort, and its lines the middle 90%.";
    Exhibit::figure(file, title, caption, chart).of_patients()
}

/// A result's programmes and genes of influence.
fn of_result(result: &Finished, study: &Study, sample: usize, peers: &[usize]) -> Vec<Exhibit> {
    // The result may have seen only a part of the study.
    let places: BTreeMap<u32, usize> = result.study.keys.iter().copied().zip(0..).collect();
    let Some(&place_there) = places.get(&study.keys[sample]) else { return Vec::new() };
    let peers: Vec<usize> = peers.iter().filter_map(|&peer| places.get(&study.keys[peer]).copied()).collect();
    let mut exhibits = Vec::new();
    for (index, scores) in result.findings.scores.iter().enumerate() {
        let file = format!("patient-result-{}-{}", result.index + 1, index + 1);
        let placed = || place(scores, place_there, &peers);
        match scores.subject.as_str() {
            "gene" => exhibits.extend(genes_of_influence(&file, result, scores, placed())),
            "module" => {
                let title = format!("Programmes of result {}", result_name(result));
                exhibits.extend(placed_exhibits(&file, &title, &study.samples[sample], placed()));
            }
            _ => {}
        }
    }
    exhibits
}

fn genes_of_influence(file: &str, result: &Finished, scores: &Scores, mut placed: Vec<Placed>) -> Option<Exhibit> {
    placed.retain(|gene| gene.value != 0.0);
    placed.sort_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
    let alike = |gene: &Placed| gene.values.iter().filter(|&&other| other * gene.value > 0.0).count();
    let table = Table::new(file, format!("Genes of {}, by result {}", scores.name, result_name(result)))
        .gene_names("gene", "Gene symbol", placed.iter().map(|gene| gene.label))
        .numbers(&scores.name, "In this sample", placed.iter().map(|gene| gene.value))
        .counts("patients", "Those of the cohort in whom it has the same sign", placed.iter().map(alike))
        .numbers("percentile", "In the cohort", placed.iter().map(|gene| percentile(gene.value, &gene.values)));
    (!placed.is_empty()).then(|| Exhibit::Table(table.of_patients()))
}
