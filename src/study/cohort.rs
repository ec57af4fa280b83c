use ndarray::Array2;

use super::{Clinical, Endpoint, prepare::keep_columns};
use crate::{
    job::wire,
    numeric::vector::{Moments, row, standardise_rows, submatrix},
};

/// Genes with more than this share of missing values in a group are left out of its analyses.
const MAX_MISSING_SHARE: f64 = 0.2;

/// Expression and clinical data in canonical form: genes in order of name, samples in order of their values.
///
/// So a study that is saved another way, shuffled or given other sample ids yields the same numbers.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Study {
    pub genes: Vec<String>,
    pub samples: Vec<String>,
    /// Genes by samples, on a log scale; NaN where missing.
    #[serde(with = "wire::matrix")]
    pub values: Array2<f32>,
    pub clinical: Clinical,
    /// For each sample, the first sample of the same patient.
    pub patients: Vec<usize>,
    /// Whether each sample was recognised as normal tissue.
    pub is_normal: Vec<bool>,
    pub endpoints: Vec<Endpoint>,
}

impl Study {
    /// Brings a study whose genes are distinct into canonical form. Any numbers that tell patients apart will do.
    pub fn into_canonical(mut self) -> Self {
        let mut genes: Vec<usize> = (0..self.genes.len()).collect();
        genes.sort_by(|&a, &b| self.genes[a].cmp(&self.genes[b]));
        let mut samples: Vec<usize> = (0..self.samples.len()).collect();
        samples.sort_by(|&a, &b| {
            let by_value = genes.iter().map(|&gene| self.values[[gene, a]].total_cmp(&self.values[[gene, b]]));
            let by_clinical = self.clinical.attributes.iter().map(|column| column.values[a].cmp(&column.values[b]));
            by_value.chain(by_clinical).find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        if !genes.is_sorted() || !self.values.is_standard_layout() {
            return self.select(&genes, &samples);
        }
        // A second copy of a large matrix might not fit.
        keep_columns(&mut self.values, &samples);
        Self {
            values: std::mem::take(&mut self.values),
            genes: std::mem::take(&mut self.genes),
            ..self.select(&[], &samples)
        }
    }

    /// Whether `part` is this study or some of its samples, going by the genes, the ids and the first gene's values.
    pub fn holds(&self, part: &Self) -> bool {
        fn marks(study: &Study) -> std::collections::BTreeSet<(&String, u32)> {
            study.samples.iter().zip(study.values.iter().map(|value| value.to_bits())).collect()
        }
        self.genes == part.genes && marks(part).is_subset(&marks(self))
    }

    /// The study cut down to these genes and samples.
    pub fn select(&self, genes: &[usize], samples: &[usize]) -> Self {
        let mut first_samples = std::collections::BTreeMap::new();
        let first_of_patient =
            |(at, &sample): (usize, &usize)| *first_samples.entry(self.patients[sample]).or_insert(at);
        Self {
            genes: self.gene_names(genes),
            samples: samples.iter().map(|&sample| self.samples[sample].clone()).collect(),
            values: submatrix(&self.values, genes, samples),
            clinical: self.clinical.select(samples),
            patients: samples.iter().enumerate().map(first_of_patient).collect(),
            is_normal: samples.iter().map(|&sample| self.is_normal[sample]).collect(),
            endpoints: self.endpoints.clone(),
        }
    }

    /// Identifies the expression data, whatever its samples are called.
    pub fn expression_digest(&self) -> String {
        let values = self.values.as_slice().expect("matrices are row-major");
        wire::digest(&(&self.genes, serde_bytes::Bytes::new(bytemuck::cast_slice(values))))
    }

    /// Finds a gene by its exact name.
    pub fn gene(&self, name: &str) -> Option<usize> {
        self.genes.binary_search_by(|gene| gene.as_str().cmp(name)).ok()
    }

    /// The named genes that were measured, in canonical order.
    pub fn genes_among(&self, names: &[String]) -> Vec<usize> {
        let found: std::collections::BTreeSet<usize> = names.iter().filter_map(|name| self.gene(name)).collect();
        found.into_iter().collect()
    }

    pub fn gene_names(&self, genes: &[usize]) -> Vec<String> {
        genes.iter().map(|&gene| self.genes[gene].clone()).collect()
    }

    /// Every sample that is not known to be normal tissue.
    pub fn tumours(&self) -> Vec<usize> {
        (0..self.samples.len()).filter(|&sample| !self.is_normal[sample]).collect()
    }

    pub fn expression(&self, gene: usize, samples: &[usize]) -> Vec<f32> {
        let values = row(&self.values, gene);
        samples.iter().map(|&sample| values[sample]).collect()
    }

    /// The genes that vary, and are seldom missing, within each of the groups of samples.
    pub fn usable_genes(&self, groups: &[&[usize]]) -> Vec<usize> {
        let is_usable = |gene: usize, samples: &[usize]| {
            let moments = Moments::of(&self.expression(gene, samples));
            moments.sd > 0.0 && (samples.len() - moments.count) as f64 <= MAX_MISSING_SHARE * samples.len() as f64
        };
        (0..self.genes.len()).filter(|&gene| groups.iter().all(|samples| is_usable(gene, samples))).collect()
    }

    /// Genes by samples with mean 0 and variance 1 (divisor n) in each row; missing values take the mean.
    pub fn standardised(&self, genes: &[usize], samples: &[usize]) -> Array2<f32> {
        let mut values = submatrix(&self.values, genes, samples);
        standardise_rows(&mut values);
        values
    }
}
