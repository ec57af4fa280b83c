//! How active regulators and pathways are in each sample, and how much of it is immune and stromal cells.
//!
//! A sample's score depends on its own values alone, unless some are missing. So every sample of the study is scored.

use std::collections::BTreeSet;

use ndarray::Array2;

use super::{CellMarkers, Footprint, MAX_MISSING_SHARE, Scores, Study};
use crate::{
    numeric::vector::row,
    stats::footprint::{Background, complete},
};

/// The compartments of the bundled markers.
pub const IMMUNE: &str = "immune";
pub const STROMAL: &str = "stromal";
/// A footprint with fewer measured genes says more about those genes than about its cause.
pub const LEAST_TARGETS: usize = 5;

/// Named scores for every sample of a study.
#[derive(Clone, Debug)]
pub struct Activities {
    pub labels: Vec<String>,
    /// How many measured genes each score rests on.
    pub sizes: Vec<usize>,
    /// Labels by samples.
    pub values: Array2<f32>,
}

impl Activities {
    fn empty(study: &Study) -> Self {
        Self { labels: Vec::new(), sizes: Vec::new(), values: Array2::zeros((0, study.samples.len())) }
    }

    fn push(&mut self, label: &str, size: usize, values: &[f32]) {
        self.labels.push(label.into());
        self.sizes.push(size);
        self.values.push_row(values.into()).expect("there is a value for each sample");
    }

    /// One label's score in each sample.
    pub fn of(&self, label: &str) -> Option<&[f32]> {
        self.labels.iter().position(|other| other == label).map(|index| row(&self.values, index))
    }

    /// As a result holds them. See [`Scores`] for `subject` and `name`.
    pub fn into_scores(self, subject: &str, name: &str) -> Scores {
        let samples = (0..self.values.ncols()).collect();
        Scores { subject: subject.into(), name: name.into(), labels: self.labels, samples, values: self.values }
    }
}

/// Scores any number of footprints against the genes of one study.
pub struct Scorer<'a> {
    study: &'a Study,
    is_measured: Vec<bool>,
    background: Background<'a>,
}

impl<'a> Scorer<'a> {
    pub fn new(study: &'a Study) -> Self {
        let is_measured: Vec<bool> = (0..study.genes.len()).map(|gene| is_measured(study, gene)).collect();
        let genes: Vec<usize> = (0..study.genes.len()).filter(|&gene| is_measured[gene]).collect();
        Self { study, is_measured, background: Background::new(&study.values, &genes) }
    }

    /// A scorer of the same genes in centred values of the same shape, which sets them against each sample's median.
    pub fn of_centred<'b>(&self, values: &'b Array2<f32>) -> Scorer<'b>
    where
        'a: 'b,
    {
        let genes: Vec<usize> = (0..self.study.genes.len()).filter(|&gene| self.is_measured[gene]).collect();
        Scorer {
            study: self.study,
            is_measured: self.is_measured.clone(),
            background: Background::new(values, &genes).around_medians(&genes),
        }
    }

    /// How many genes the footprints are set against.
    pub fn gene_count(&self) -> usize {
        self.is_measured.iter().filter(|&&is_measured| is_measured).count()
    }

    /// The activity of each footprint that has at least `least_targets` measured genes with a weight other than 0.
    pub fn activities(&self, footprints: &[Footprint], least_targets: usize) -> Activities {
        let mut activities = Activities::empty(self.study);
        for footprint in footprints {
            let measured = |(name, weight): &(String, f64)| {
                let gene = self.study.gene(name)?;
                (self.is_measured[gene] && *weight != 0.0).then_some((gene, *weight))
            };
            let weights: Vec<(usize, f64)> = footprint.genes.iter().filter_map(measured).collect();
            if weights.len() >= least_targets && weights.len() < self.study.genes.len() {
                activities.push(&footprint.name, weights.len(), &self.background.t_statistics(&weights));
            }
        }
        activities
    }
}

/// Whether a gene is seldom missing, and not zero throughout.
#[inline(never)]
fn is_measured(study: &Study, gene: usize) -> bool {
    let values = row(&study.values, gene);
    let missing: u32 = values.iter().map(|value| u32::from(value.is_nan())).sum();
    f64::from(missing) <= MAX_MISSING_SHARE * values.len() as f64 && values.iter().any(|value| value.abs() > 0.0)
}

/// Each compartment, such as [`IMMUNE`] and [`STROMAL`], and then each population that has a measured marker.
///
/// A population's score is the mean log expression of its markers (Becht et al., Genome Biol 17:218, 2016), and a
/// compartment's is the mean of its populations. Scores compare samples, and not one population with another.
pub fn cell_content(study: &Study, markers: &CellMarkers) -> Activities {
    let mut populations = Activities::empty(study);
    let mut compartments: Vec<&str> = Vec::new();
    for population in &markers.populations {
        let mut genes = study.genes_among(&population.markers);
        genes.retain(|&gene| is_measured(study, gene));
        if !genes.is_empty() {
            populations.push(&population.name, genes.len(), &mean_of_rows(&study.values, &genes));
            compartments.push(&population.compartment);
        }
    }
    let mut content = Activities::empty(study);
    for &compartment in BTreeSet::from_iter(&compartments).into_iter().filter(|name| !name.is_empty()) {
        let members: Vec<usize> = (0..compartments.len()).filter(|&at| compartments[at] == compartment).collect();
        if populations.of(compartment).is_none() {
            let size = members.iter().map(|&member| populations.sizes[member]).sum();
            content.push(compartment, size, &mean_of_rows(&populations.values, &members));
        }
    }
    for (index, label) in populations.labels.iter().enumerate() {
        content.push(label, populations.sizes[index], row(&populations.values, index));
    }
    content
}

fn mean_of_rows(matrix: &Array2<f32>, rows: &[usize]) -> Vec<f32> {
    let mut sums = vec![0.0; matrix.ncols()];
    let mut filled = Vec::new();
    for &index in rows {
        for (sum, &value) in sums.iter_mut().zip(complete(row(matrix, index), &mut filled)) {
            *sum += f64::from(value);
        }
    }
    sums.into_iter().map(|sum| (sum / rows.len() as f64) as f32).collect()
}
