//! Removes the effects of batches from one drug's summaries.

use std::collections::BTreeMap;

use ndarray::Array2;

use super::curves::{Curve, Summary};
use crate::{
    numeric::vector::Moments,
    study::{Attribute, prepare::combat::combat},
};

/// ComBat learns its priors from the drugs, so it needs a few.
const MIN_DRUGS: usize = 5;

/// The summary of each of one drug's curves, and how it was corrected.
/// A value that is alone in its batch cannot be told from the batch, and becomes missing.
pub fn corrected(of_drug: &[&Curve], all: &[Curve], summary: Summary) -> (Vec<f64>, &'static str) {
    let mut batches = BTreeMap::<&str, Vec<usize>>::new();
    for (at, curve) in of_drug.iter().enumerate().filter(|(_, curve)| !curve.summary(summary).is_nan()) {
        batches.entry(&curve.batch).or_default().push(at);
    }
    batches.retain(|_, members| members.len() > 1);
    let kept: Vec<usize> = batches.values().flatten().copied().collect();
    let curves: Vec<&Curve> = kept.iter().map(|&at| of_drug[at]).collect();
    let (adjusted, how) = match by_combat(&curves, all, summary) {
        Some(adjusted) => (adjusted, "by ComBat across the drugs"),
        None => (centred(&curves, summary), "by moving each batch to the common mean"),
    };
    let mut values = vec![f64::NAN; of_drug.len()];
    kept.into_iter().zip(adjusted).for_each(|(at, value)| values[at] = value);
    (values, how)
}

/// ComBat on all drugs that were given to the same samples in the same batches, if it can adjust this one.
fn by_combat(of_drug: &[&Curve], all: &[Curve], summary: Summary) -> Option<Vec<f64>> {
    let drugs: Vec<&[Curve]> = all.chunk_by(|a, b| a.drug == b.drug).collect();
    let wanted = drugs.iter().position(|curves| Some(&curves[0].drug) == of_drug.first().map(|curve| &curve.drug))?;
    let mut values = Array2::from_shape_fn((drugs.len(), of_drug.len()), |(drug, at)| {
        let found = drugs[drug]
            .binary_search_by_key(&(of_drug[at].sample, &of_drug[at].batch), |curve| (curve.sample, &curve.batch));
        found.map_or(f32::NAN, |found| drugs[drug][found].summary(summary) as f32)
    });
    let batch =
        Attribute { name: "batch".into(), values: of_drug.iter().map(|curve| Some(curve.batch.clone())).collect() };
    let unadjusted = combat(&mut values, &batch, None).ok()?;
    let unadjusted = [unadjusted.constant, unadjusted.sparse].concat();
    let is_adjusted = drugs.len() - unadjusted.len() >= MIN_DRUGS && !unadjusted.contains(&wanted);
    is_adjusted.then(|| values.row(wanted).iter().map(|&value| value.into()).collect())
}

/// `curves` are grouped by batch.
fn centred(curves: &[&Curve], summary: Summary) -> Vec<f64> {
    let mean =
        |curves: &[&Curve]| Moments::of(&curves.iter().map(|curve| curve.summary(summary)).collect::<Vec<_>>()).mean;
    let overall = mean(curves);
    let shifted = |batch: &[&Curve]| {
        let shift = overall - mean(batch);
        batch.iter().map(|curve| curve.summary(summary) + shift).collect::<Vec<_>>()
    };
    curves.chunk_by(|a, b| a.batch == b.batch).flat_map(shifted).collect()
}
