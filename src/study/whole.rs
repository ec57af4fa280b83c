//! A study: assays and clinical data on the same samples.

use ndarray::Array2;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use super::{
    Assays, Attribute, Clinical, Endpoint,
    prepare::{Preparation, counts::Depth, keep_columns},
};
use crate::{
    Result, fail,
    job::wire,
    numeric::vector::{Moments, row, standardise_rows, submatrix},
    stats::basic::{most_variable, pick},
};

/// The clinical column that tells the cohorts of a merged study apart.
pub const COHORT: &str = "cohort";

/// Genes with more than this share of missing values in a group are left out of its analyses.
pub const MAX_MISSING_SHARE: f64 = 0.2;

/// Expression and clinical data in canonical form: genes in order of name, samples in order of their values.
///
/// So a study that is saved another way, shuffled or given other sample ids yields the same numbers.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Study {
    /// The genes' names, in the order of the matrix's rows.
    pub genes: Vec<String>,
    /// The samples' ids, in the order of its columns.
    pub samples: Vec<String>,
    /// Each sample's place in canonical order before any was left out. It is the same in every result of the study.
    #[serde(default)]
    pub keys: Vec<u32>,
    /// Expression, as genes by samples on a log scale; NaN where missing.
    #[serde(with = "wire::shared_matrix")]
    pub values: Arc<Array2<f32>>,
    /// What else was measured in the same samples.
    #[serde(default)]
    pub assays: Assays,
    /// What is known of each sample.
    pub clinical: Clinical,
    /// For each sample, the first sample of the same patient.
    pub patients: Vec<usize>,
    /// Whether each sample was recognised as normal tissue.
    pub is_normal: Vec<bool>,
    /// The pairs of columns that hold survival.
    pub endpoints: Vec<Endpoint>,
    /// For each sample whose values are log-CPM, how its counts became those. Empty if none are.
    #[serde(default)]
    pub depths: Vec<Option<Depth>>,
    /// What was done to the values of the file.
    #[serde(default)]
    pub preparation: Preparation,
}

impl Study {
    /// A study from a matrix in memory, of genes by samples on a log scale. Each sample is one patient's tumour.
    ///
    /// ```
    /// use oncowire::study::{Attribute, Study};
    ///
    /// let names = |names: [&str; 2]| names.map(String::from).to_vec();
    /// let stage = Attribute { name: "stage".into(), values: vec![Some("II".into()), None] };
    /// let values = ndarray::array![[7.1, 6.2], [3.0, 4.5]];
    /// let study = Study::new(names(["TP53", "MYC"]), names(["a", "b"]), values, vec![stage])?;
    /// assert_eq!(study.genes, ["MYC", "TP53"]);
    /// # Ok::<(), oncowire::Error>(())
    /// ```
    pub fn new(genes: Vec<String>, samples: Vec<String>, values: Array2<f32>, columns: Vec<Attribute>) -> Result<Self> {
        let count = samples.len();
        let (clinical, values) = (Clinical::new(columns), Arc::new(values));
        let (patients, is_normal) = ((0..count).collect(), vec![false; count]);
        Self { genes, samples, values, clinical, patients, is_normal, ..Self::default() }.checked()
    }

    /// The study in canonical form, if its parts fit together.
    pub(crate) fn checked(self) -> Result<Self> {
        self.check_sizes()?;
        if self.values.iter().any(|value| value.is_infinite()) {
            fail!("The matrix holds an infinite value. Give NaN where a value is missing.");
        }
        let columns: Vec<String> = self.clinical.attributes.iter().map(|column| super::fold(&column.name)).collect();
        for (what, names) in [("gene", &self.genes), ("sample", &self.samples), ("column", &columns)] {
            let mut seen = BTreeSet::new();
            if let Some(repeated) = names.iter().find(|name| !seen.insert(*name)) {
                fail!("The {what} \"{repeated}\" is given twice. Give each a name of its own.");
            }
        }
        for endpoint in &self.endpoints {
            self.clinical.attribute(&endpoint.time)?;
            self.clinical.attribute(&endpoint.event)?;
        }
        Ok(self.into_canonical())
    }

    pub(super) fn check_sizes(&self) -> Result<()> {
        let count = self.samples.len();
        if self.values.dim() != (self.genes.len(), count) {
            let (rows, columns) = self.values.dim();
            fail!("The matrix is {rows} by {columns}, but there are {} genes and {count} samples.", self.genes.len());
        }
        let columns = self.clinical.attributes.iter().map(|column| (column.name.as_str(), column.values.len()));
        let assays = self.assays.sizes();
        let marks = [("patients", self.patients.len()), ("is_normal", self.is_normal.len())];
        if let Some((name, length)) = columns.chain(assays).chain(marks).find(|&(_, length)| length != count) {
            fail!("\"{name}\" has {length} values, but there are {count} samples.");
        }
        Ok(())
    }

    /// Brings a study whose genes are distinct into canonical form. Any numbers that tell patients apart will do.
    pub(crate) fn into_canonical(mut self) -> Self {
        let mut genes: Vec<usize> = (0..self.genes.len()).collect();
        genes.sort_by(|&a, &b| self.genes[a].cmp(&self.genes[b]));
        let mut samples: Vec<usize> = (0..self.samples.len()).collect();
        samples.sort_by(|&a, &b| {
            let by_value = genes.iter().map(|&gene| self.values[[gene, a]].total_cmp(&self.values[[gene, b]]));
            let by_clinical = self.clinical.attributes.iter().map(|column| column.values[a].cmp(&column.values[b]));
            by_value.chain(by_clinical).find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        if self.keys.len() != samples.len() {
            self.keys = vec![0; samples.len()];
            samples.iter().zip(0..).for_each(|(&sample, key)| self.keys[sample] = key);
        }
        if !genes.is_sorted() || !self.values.is_standard_layout() {
            return self.select(&genes, &samples);
        }
        // A second copy of a large matrix might not fit.
        keep_columns(Arc::make_mut(&mut self.values), &samples);
        Self { values: self.values.clone(), genes: std::mem::take(&mut self.genes), ..self.select(&[], &samples) }
    }

    /// Whether both have the same genes with the same values, to the bit.
    pub(crate) fn has_expression_of(&self, other: &Self) -> bool {
        let is_equal = || {
            self.values.dim() == other.values.dim()
                && self.values.iter().zip(other.values.iter()).all(|(a, b)| a.to_bits() == b.to_bits())
        };
        self.genes == other.genes && (Arc::ptr_eq(&self.values, &other.values) || is_equal())
    }

    /// Whether this is the `earlier` study, at most with more columns, endpoints or assays.
    pub(crate) fn extends(&self, earlier: &Self) -> bool {
        let has_columns = || {
            let columns: HashMap<&String, &Attribute> =
                self.clinical.attributes.iter().map(|column| (&column.name, column)).collect();
            earlier.clinical.attributes.iter().all(|column| columns.get(&column.name) == Some(&column))
        };
        (&self.keys, &self.patients, &self.is_normal) == (&earlier.keys, &earlier.patients, &earlier.is_normal)
            && self.has_expression_of(earlier)
            && has_columns()
            && earlier.endpoints.iter().all(|endpoint| self.endpoints.contains(endpoint))
            && self.assays.extends(&earlier.assays)
    }

    /// This study, or part of one, with the columns, endpoints and assays that the whole study gained `later`.
    pub(crate) fn with_additions(&self, later: &Self) -> Self {
        let samples = later.samples_with_keys(&self.keys).expect("a study that extends another has its samples");
        let Self { clinical, endpoints, assays, .. } = later.select(&[], &samples);
        let mut extended = Self { assays, ..self.clone() };
        let names: BTreeSet<&String> = self.clinical.attributes.iter().map(|column| &column.name).collect();
        extended.clinical.attributes.extend(clinical.attributes.into_iter().filter(|new| !names.contains(&new.name)));
        extended.endpoints.extend(endpoints.into_iter().filter(|new| !self.endpoints.contains(new)));
        extended
    }

    /// The samples that have these keys, if the study has them all.
    pub(crate) fn samples_with_keys(&self, keys: &[u32]) -> Option<Vec<usize>> {
        let samples: HashMap<u32, usize> = self.keys.iter().copied().zip(0..).collect();
        keys.iter().map(|key| samples.get(key).copied()).collect()
    }

    /// The study cut down to these samples.
    pub(crate) fn select_samples(&self, samples: &[usize]) -> Self {
        self.select(&(0..self.genes.len()).collect::<Vec<_>>(), samples)
    }

    /// The study cut down to these genes and samples.
    pub(crate) fn select(&self, genes: &[usize], samples: &[usize]) -> Self {
        let mut first_samples = BTreeMap::new();
        let first_of_patient =
            |(at, &sample): (usize, &usize)| *first_samples.entry(self.patients[sample]).or_insert(at);
        Self {
            genes: self.gene_names(genes),
            samples: samples.iter().map(|&sample| self.samples[sample].clone()).collect(),
            keys: samples.iter().map(|&sample| self.keys[sample]).collect(),
            values: Arc::new(submatrix(&self.values, genes, samples)),
            assays: self.assays.select(samples),
            clinical: self.clinical.select(samples),
            patients: samples.iter().enumerate().map(first_of_patient).collect(),
            is_normal: samples.iter().map(|&sample| self.is_normal[sample]).collect(),
            endpoints: self.endpoints.clone(),
            depths: samples.iter().filter_map(|&sample| self.depths.get(sample).copied()).collect(),
            preparation: self.preparation.clone(),
        }
    }

    /// Identifies the expression data, whatever its samples are called.
    pub(crate) fn expression_digest(&self) -> String {
        let values = self.values.as_slice().expect("matrices are row-major");
        wire::digest(&(&self.genes, serde_bytes::Bytes::new(bytemuck::cast_slice(values))))
    }

    /// Finds a gene by its exact name.
    pub fn gene(&self, name: &str) -> Option<usize> {
        self.genes.binary_search_by(|gene| gene.as_str().cmp(name)).ok()
    }

    /// The named genes that were measured, in canonical order.
    pub(crate) fn genes_among(&self, names: &[String]) -> Vec<usize> {
        let found: BTreeSet<usize> = names.iter().filter_map(|name| self.gene(name)).collect();
        found.into_iter().collect()
    }

    pub(crate) fn gene_names(&self, genes: &[usize]) -> Vec<String> {
        genes.iter().map(|&gene| self.genes[gene].clone()).collect()
    }

    /// Every sample that is not known to be normal tissue.
    pub(crate) fn tumours(&self) -> Vec<usize> {
        (0..self.samples.len()).filter(|&sample| !self.is_normal[sample]).collect()
    }

    /// How deeply a sample was sequenced, if its values are log-CPM.
    pub(crate) fn depth(&self, sample: usize) -> Option<Depth> {
        self.depths.get(sample).copied().flatten()
    }

    pub(crate) fn expression(&self, gene: usize, samples: &[usize]) -> Vec<f32> {
        let values = row(&self.values, gene);
        samples.iter().map(|&sample| values[sample]).collect()
    }

    /// Up to `count` of these genes, by their spread in these samples, in their own order.
    pub(crate) fn most_variable(&self, genes: &[usize], samples: &[usize], count: usize) -> Vec<usize> {
        let spreads: Vec<f64> = genes.iter().map(|&gene| Moments::of(&self.expression(gene, samples)).sd).collect();
        pick(genes, &most_variable(&spreads, count))
    }

    /// The genes that vary, and are seldom missing, within each of the groups of samples.
    pub(crate) fn usable_genes(&self, groups: &[&[usize]]) -> Vec<usize> {
        let is_usable = |gene: usize, samples: &[usize]| {
            let moments = Moments::of(&self.expression(gene, samples));
            moments.sd > 0.0 && (samples.len() - moments.count) as f64 <= MAX_MISSING_SHARE * samples.len() as f64
        };
        (0..self.genes.len()).filter(|&gene| groups.iter().all(|samples| is_usable(gene, samples))).collect()
    }

    /// Genes by samples with mean 0 and variance 1 (divisor n) in each row; missing values take the mean.
    pub(crate) fn standardised(&self, genes: &[usize], samples: &[usize]) -> Array2<f32> {
        let mut values = submatrix(&self.values, genes, samples);
        standardise_rows(&mut values);
        values
    }
}
