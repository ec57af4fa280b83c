//! Whether a programme is the tumour's own.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    stats::{
        basic::{pick, sum_of_products},
        nuisance::Nuisance,
    },
    study::{
        Attribute, GenePositions, Study,
        admixture::{Admixture, AdmixtureScore, follows},
        covariates::levels,
        fold,
    },
};

/// A programme lies on one arm if this share of its first genes do, and at least so many.
const ARM_SHARE: f64 = 0.6;
const FIRST_GENES: usize = 20;
const LEAST_GENES_ON_AN_ARM: usize = 4;
const BATCH_WORDS: [&str; 4] = ["cohort", "batch", "plate", "platform"];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    TumourCells,
    Admixture(Admixture),
    /// An arm, such as "7p". Its genes share their copy number, or are one cluster.
    Chromosome(String),
    /// The clinical column that names a cohort or a batch.
    Batch(String),
}

impl Origin {
    /// `scores` has a value for each of the `tumours`, and `followed` is the admixture that they follow.
    pub fn new(
        genes: &[String],
        scores: &[f32],
        followed: Option<&AdmixtureScore>,
        tumours: &[usize],
        study: &Study,
        positions: &GenePositions,
    ) -> Self {
        let mut batches = study.clinical.attributes.iter().filter(|column| names_batches(column, study));
        if let Some(column) = batches.find(|column| follows_category(scores, column, tumours)) {
            return Self::Batch(column.name.clone());
        }
        match (followed, commonest_arm(genes, positions)) {
            (Some(source), _) => Self::Admixture(source.admixture),
            (None, Some(arm)) if arm.starts_with('Y') => Self::Admixture(Admixture::Sex),
            (None, Some(arm)) => Self::Chromosome(arm),
            (None, None) => Self::TumourCells,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::TumourCells => "tumour cells".into(),
            Self::Admixture(admixture) => admixture.name().into(),
            Self::Chromosome(arm) => format!("chromosome {arm}"),
            Self::Batch(column) => format!("the column {column}"),
        }
    }
}

fn names_batches(column: &Attribute, study: &Study) -> bool {
    let name = fold(&column.name);
    let is_named = name.split(|letter: char| !letter.is_alphabetic()).any(|word| BATCH_WORDS.contains(&word));
    (is_named || study.preparation.batch.as_ref() == Some(&column.name)) && column.is_category()
}

fn follows_category(scores: &[f32], column: &Attribute, tumours: &[usize]) -> bool {
    let groups = levels(column, tumours);
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    for (label, (_, members)) in groups.iter().enumerate() {
        values.extend(pick(scores, members).into_iter().map(f64::from));
        labels.resize(values.len(), label);
    }
    if groups.len() < 2 || values.len() <= groups.len() {
        return false;
    }
    let variance_within = |labels: &[usize]| {
        let (nuisance, mut residuals) = (Nuisance::new(values.len(), labels, &[]), values.clone());
        nuisance.remove(&mut residuals);
        sum_of_products(&residuals, &residuals) / (values.len() - nuisance.degrees()) as f64
    };
    let explained = 1.0 - variance_within(&labels) / variance_within(&[]);
    follows(explained.clamp(0.0, 0.999).sqrt(), values.len() - groups.len())
}

fn commonest_arm(genes: &[String], positions: &GenePositions) -> Option<String> {
    let first = &genes[..genes.len().min(FIRST_GENES)];
    let mut counts = BTreeMap::<&str, usize>::new();
    for band in first.iter().filter_map(|gene| positions.genes.get(gene)?.cytoband.as_ref()) {
        // The few genes of Y lie on both arms.
        let end = if band.starts_with('Y') { 0 } else { band.find(['p', 'q']).unwrap_or(0) };
        *counts.entry(band.get(..=end)?).or_default() += 1;
    }
    let (arm, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    (count >= LEAST_GENES_ON_AN_ARM && count as f64 >= ARM_SHARE * first.len() as f64).then(|| arm.into())
}
