//! What a gene or a score may follow instead of the tumour's own cells: other cells in the sample, or sex.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    CellMarkers, Study,
    activity::{IMMUNE, STROMAL, cell_content},
    quality::maleness,
};
use crate::{
    numeric::{
        product::dot_rows,
        rank::descending,
        vector::{Moments, row, standardise_rows},
    },
    stats::basic::{correlation_p, pick},
};

/// One thing follows another from this correlation on, if chance is ruled out too.
const LEAST_CORRELATION: f64 = 0.6;
/// Tumour cells express some markers too, so a population counts only for what also goes with its whole compartment.
const LEAST_WITH_COMPARTMENT: f64 = 0.35;
const CHANCE: f64 = 1e-4;
const LEAST_NORMALS: usize = 3;
const MARKERS_OF_NORMAL_TISSUE: usize = 100;

pub fn follows(correlation: f64, samples: usize) -> bool {
    correlation >= LEAST_CORRELATION && correlation_p(correlation, samples).is_below(CHANCE)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Admixture {
    Immune,
    Stromal,
    NormalTissue,
    Sex,
}

impl Admixture {
    /// Reads well after "follows".
    pub fn name(self) -> &'static str {
        match self {
            Self::Immune => "immune content",
            Self::Stromal => "stromal content",
            Self::NormalTissue => "normal tissue",
            Self::Sex => "sex",
        }
    }
}

#[derive(Clone)]
pub struct AdmixtureScore {
    pub admixture: Admixture,
    /// A population of cells, or else the admixture's name.
    pub name: String,
}

/// A score in each of some tumours for everything that the study can tell.
pub struct Admixtures {
    /// A whole compartment comes before its populations.
    sources: Vec<AdmixtureScore>,
    /// Standardised, as sources by tumours.
    scores: Array2<f32>,
}

impl Admixtures {
    pub fn new(study: &Study, tumours: &[usize], markers: &CellMarkers) -> Self {
        let (mut sources, mut scores) = (Vec::new(), Array2::zeros((0, tumours.len())));
        let mut add = |admixture: Admixture, name: &str, values: Vec<f32>| {
            sources.push(AdmixtureScore { admixture, name: name.into() });
            scores.push_row(values.as_slice().into()).expect("there is a value for each tumour");
        };
        let content = cell_content(study, markers);
        for (admixture, compartment) in [(Admixture::Immune, IMMUNE), (Admixture::Stromal, STROMAL)] {
            if let Some(values) = content.of(compartment) {
                add(admixture, admixture.name(), pick(values, tumours));
            }
            for population in markers.populations.iter().filter(|population| population.compartment == compartment) {
                if let Some(values) = content.of(&population.name) {
                    add(admixture, &population.name, pick(values, tumours));
                }
            }
        }
        if let Some(values) = normal_likeness(study, tumours) {
            add(Admixture::NormalTissue, Admixture::NormalTissue.name(), values);
        }
        if let Some(maleness) = maleness(study, tumours) {
            for sign in [1.0, -1.0] {
                add(
                    Admixture::Sex,
                    Admixture::Sex.name(),
                    maleness.iter().map(|value| (sign * value) as f32).collect(),
                );
            }
        }
        standardise_rows(&mut scores);
        Self { sources, scores }
    }

    /// What each standardised row follows most closely, if it follows anything.
    pub fn followed_by(&self, rows: &Array2<f32>) -> Vec<Option<&AdmixtureScore>> {
        if self.sources.is_empty() {
            return vec![None; rows.nrows()];
        }
        let (products, count) = (dot_rows(rows.view(), self.scores.view()), rows.ncols());
        let closest = |index: usize| {
            let products = row(&products, index);
            let is_borne_out = |&source: &usize| {
                let admixture = self.sources[source].admixture;
                let whole = self.sources.iter().position(|first| first.admixture == admixture).unwrap_or(source);
                admixture == Admixture::Sex || f64::from(products[whole]) >= LEAST_WITH_COMPARTMENT * count as f64
            };
            let source =
                (0..products.len()).filter(is_borne_out).max_by(|&a, &b| products[a].total_cmp(&products[b]))?;
            let correlation = (f64::from(products[source]) / count as f64).min(0.999);
            follows(correlation, count).then_some(&self.sources[source])
        };
        (0..rows.nrows()).map(closest).collect()
    }
}

/// Each tumour's mean of the genes that are highest in the study's normal samples.
fn normal_likeness(study: &Study, tumours: &[usize]) -> Option<Vec<f32>> {
    let normals: Vec<usize> = (0..study.samples.len()).filter(|&sample| study.is_normal[sample]).collect();
    // In a small panel the markers would be most of the genes.
    if normals.len() < LEAST_NORMALS || study.genes.len() < 10 * MARKERS_OF_NORMAL_TISSUE {
        return None;
    }
    let mean = |gene: usize, samples: &[usize]| Moments::of(&study.expression(gene, samples)).mean;
    let gaps: Vec<f64> =
        (0..study.genes.len()).map(|gene| (mean(gene, &normals) - mean(gene, tumours)).max(0.0)).collect();
    let mut markers = descending(&gaps);
    markers.truncate(MARKERS_OF_NORMAL_TISSUE);
    // The values are log2, so a gap of 1 means twice as high.
    markers.retain(|&gene| gaps[gene] >= 1.0);
    if markers.len() < MARKERS_OF_NORMAL_TISSUE / 10 {
        return None;
    }
    let values = study.standardised(&markers, tumours);
    Some(values.columns().into_iter().map(|tumour| tumour.iter().sum()).collect())
}
