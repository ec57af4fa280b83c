//! From settings to the standardised cohort.

use std::{collections::BTreeMap, sync::Arc};

use ndarray::Array2;

use super::data::Data;
use crate::{
    Result,
    contract::{Cohort, Group, field, nested},
    error, fail,
    numeric::{
        random::Random,
        vector::{row, row_mut},
    },
    settings,
    study::{Attribute, GeneList, Pick, Study},
    validate::survival::patients::cohort_column,
};

/// With fewer samples, a gene of pure noise gets a false edge one time in ten or twenty.
const MIN_SAMPLES: usize = 40;
const AMPLE_SAMPLES: usize = 100;
/// Fewer samples than this give no usable mean and spread.
const MIN_STACKED: usize = 5;

settings! {
    pub struct Inputs {
        cohort: Cohort = nested(),
        /// The genes that may drive others.
        regulators: Pick<GeneList> = field::regulators(),
        /// The clinical column that names several cohorts. Each gene is standardised within each before they are stacked.
        stack: Option<Attribute> = field::column("Stack cohorts by", Attribute::is_category)
            .default_from(cohort_column)
            .optional()
            .advanced(),
        /// For a quick look, explain only this many genes: a random sample that is the same for every seed.
        targets: Option<usize> = field::count("Target genes", 1..=1_000_000).optional().advanced(),
    }
}

pub struct Prepared {
    pub data: Arc<Data>,
    /// The study's gene for each row of the data.
    pub genes: Vec<usize>,
    /// The samples of each stacked cohort.
    pub cohorts: Vec<Vec<usize>>,
    /// Such as "513 tumour samples".
    pub samples: String,
    pub cautions: Vec<String>,
}

impl Inputs {
    pub fn prepare(&self, study: &Study, seed: u64) -> Result<Prepared> {
        let (group, mut cautions) = (self.cohort.samples(study), Vec::new());
        let cohorts = self.split(&group, &mut cautions)?;
        let count: usize = cohorts.iter().map(Vec::len).sum();
        let samples = match group.name.as_str() {
            "all" => format!("{count} samples"),
            name => format!("{count} {name} samples"),
        };
        if count < MIN_SAMPLES {
            fail!(
                "Too few samples: there are {samples}, and SPARROW needs {MIN_SAMPLES}. Choose a larger group, or \
                 add another cohort's matrix to stack them."
            );
        } else if count < AMPLE_SAMPLES {
            cautions
                .push(format!("With only {count} samples, just the strongest edges can be found, and more are false."));
        }

        let usable = study.usable_genes(&cohorts.iter().map(Vec::as_slice).collect::<Vec<_>>());
        if usable.len() < study.genes.len() {
            let (dropped, place) =
                (study.genes.len() - usable.len(), if cohorts.len() > 1 { " in a cohort" } else { "" });
            cautions.push(format!("{dropped} genes were left out: constant, or over 20% missing{place}."));
        }
        let list = self.regulators.load()?;
        let mut values = stacked(study, &usable, &cohorts);
        let genes = without_copies(study, &usable, &values, &list, &mut cautions);
        if genes.len() < usable.len() {
            // Two large matrices might not fit.
            drop(values);
            values = stacked(study, &genes, &cohorts);
        }
        let regulators = list.as_regulators(study, &genes)?;
        let targets = Random::new(0, "sparrow targets", 0).subset(genes.len(), self.targets.unwrap_or(genes.len()));
        if targets.len() < genes.len() {
            let (some, all) = (targets.len(), genes.len());
            cautions.push(format!(
                "Only a random {some} of the {all} genes were explained, so scores are lower and rougher."
            ));
        }
        let level = 0.05 / (regulators.len() as f64 * genes.len() as f64);
        let data = Arc::new(Data { values, regulators, targets, level, seed });
        Ok(Prepared { data, genes, cohorts, samples, cautions })
    }

    fn split(&self, group: &Group, cautions: &mut Vec<String>) -> Result<Vec<Vec<usize>>> {
        let Some(column) = &self.stack else { return Ok(vec![group.samples.clone()]) };
        let mut cohorts = BTreeMap::<Option<&String>, Vec<usize>>::new();
        group.samples.iter().for_each(|&at| cohorts.entry(column.values[at].as_ref()).or_default().push(at));
        if let Some(unnamed) = cohorts.remove(&None) {
            cautions.push(format!("{} samples without a value in \"{}\" were left out.", unnamed.len(), column.name));
        }
        if let Some((Some(name), few)) = cohorts.iter().find(|cohort| cohort.1.len() < MIN_STACKED) {
            let problem = error!(
                "Too few samples: the cohort \"{name}\" has {}, and {MIN_STACKED} are needed to standardise it. Leave \
                 it out, or empty \"Stack cohorts by\".",
                few.len()
            );
            return Err(problem.remedy("subset", "").remedy("stack", ""));
        }
        // By their first samples, so that the cohorts' names play no part.
        let mut cohorts: Vec<Vec<usize>> = cohorts.into_values().collect();
        cohorts.sort();
        Ok(cohorts)
    }
}

impl Prepared {
    /// The study's genes for some rows of the data.
    pub fn genes_of(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().map(|&row| self.genes[row]).collect()
    }

    pub fn methods(&self) -> String {
        let within = match self.cohorts.len() {
            1 => String::new(),
            count => format!(" within each of {count} cohorts, which were then stacked"),
        };
        format!(
            "Genes were standardised over {}{within}. {} of {} genes were taken as targets of {} candidate regulators.",
            self.samples,
            self.data.targets.len(),
            self.genes.len(),
            self.data.regulators.len()
        )
    }
}

/// The genes standardised within each cohort, with the cohorts side by side.
pub fn stacked(study: &Study, genes: &[usize], cohorts: &[Vec<usize>]) -> Array2<f32> {
    let (mut values, mut first) = (Array2::zeros((genes.len(), cohorts.iter().map(Vec::len).sum())), 0);
    for samples in cohorts {
        for (at, &gene) in genes.iter().enumerate() {
            row_mut(&mut values, at)[first..][..samples.len()]
                .copy_from_slice(row(&study.standardised(&[gene], samples), 0));
        }
        first += samples.len();
    }
    values
}

/// Of genes with identical values keeps one, a regulator if possible: copies would share its edges out at random.
fn without_copies(
    study: &Study,
    genes: &[usize],
    values: &Array2<f32>,
    regulators: &GeneList,
    cautions: &mut Vec<String>,
) -> Vec<usize> {
    let name = |at: usize| &study.genes[genes[at]];
    let mut order: Vec<usize> = (0..genes.len()).collect();
    order.sort_by_cached_key(|&at| !regulators.contains(name(at)));
    let (mut originals, mut copies) = (BTreeMap::<&[u32], usize>::new(), Vec::new());
    for at in order {
        let original = *originals.entry(bytemuck::cast_slice(row(values, at))).or_insert(at);
        copies.extend((original != at).then(|| format!("{}, a copy of {}", name(at), name(original))));
    }
    if copies.is_empty() {
        return genes.to_vec();
    }
    cautions.push(format!(
        "Duplicated genes: {} with the very values of another were left out (such as {}). Remove the copies from the \
         matrix to choose which name stays.",
        copies.len(),
        copies[..copies.len().min(3)].join("; ")
    ));
    let mut kept: Vec<usize> = originals.into_values().map(|at| genes[at]).collect();
    kept.sort_unstable();
    kept
}
