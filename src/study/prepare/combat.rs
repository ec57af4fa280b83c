//! ComBat with parametric priors (Johnson, Li and Rabinovic, Biostatistics 8:118, 2007).

use ndarray::Array2;

use super::scale::one_nan;
use crate::{
    Result, fail,
    numeric::vector::{Moments, row, row_mut},
    stats::linear::Cholesky,
    study::Attribute,
};

/// The stopping rule of the sva package, whose results these then equal.
const TOLERANCE: f64 = 1e-4;
const MAX_ROUNDS: usize = 1_000;
const MAX_LEVELS: usize = 200;

/// The genes that were not adjusted.
#[derive(Default)]
pub struct Unadjusted {
    /// Constant within some batch. They keep their values, as in sva.
    pub constant: Vec<usize>,
    /// Too often missing to estimate every batch's effect.
    pub sparse: Vec<usize>,
}

/// Each sample's batch, and its group counted from 0. Group 0 is the reference.
struct Batches {
    batches: Vec<usize>,
    groups: Vec<usize>,
    sizes: Vec<usize>,
    terms: usize,
}

/// A gene without its batch effects: the level of each group, and the spread around it.
struct BatchFit {
    gene: usize,
    levels: Vec<f64>,
    sd: f64,
    /// The standardised values within each batch.
    batches: Vec<Moments>,
}

/// Removes the batches' effects, and keeps the differences between the groups of `kept`.
pub fn combat(values: &mut Array2<f32>, batch: &Attribute, kept: Option<&Attribute>) -> Result<Unadjusted> {
    let design = Batches::new(batch, kept)?;
    let Some(whole) = design.factor(|_| true) else {
        fail!(
            "The batches of \"{}\" are confounded with the groups of \"{}\": removing one would remove the other. \
             Do not correct for this batch.",
            batch.name,
            kept.map_or("", |kept| &kept.name)
        );
    };
    let (mut unadjusted, mut usable) = (Unadjusted::default(), Vec::new());
    for gene in 0..values.nrows() {
        let batches = design.by_batch(|sample| values[[gene, sample]].into());
        match () {
            _ if batches.iter().any(|batch| batch.count < 2) => unadjusted.sparse.push(gene),
            _ if batches.iter().any(|batch| batch.sd == 0.0) => unadjusted.constant.push(gene),
            _ => usable.push(gene),
        }
    }
    let has_gaps = usable.iter().any(|&gene| row(values, gene).iter().any(|value| value.is_nan()));
    let mut fits = Vec::new();
    for gene in usable {
        match design.fit(gene, row(values, gene), &whole, has_gaps) {
            Some(fit) if fit.sd > 0.0 => fits.push(fit),
            Some(_) => unadjusted.constant.push(gene),
            None => unadjusted.sparse.push(gene),
        }
    }
    if fits.len() < 2 {
        fail!("Too few genes vary within every batch of \"{}\". Do not correct for this batch.", batch.name);
    }
    let effects: Vec<_> = (0..design.sizes.len()).map(|batch| shrunken_effects(&fits, batch)).collect();
    for (index, fit) in fits.iter().enumerate() {
        for (sample, value) in row_mut(values, fit.gene).iter_mut().enumerate() {
            let ((shift, variance), level) =
                (effects[design.batches[sample]][index], fit.levels[design.groups[sample]]);
            *value = one_nan((f64::from(*value) - level - shift * fit.sd) / variance.sqrt() + level);
        }
    }
    Ok(unadjusted)
}

/// Each sample's level as a number; samples without one share the last.
fn numbered(column: &Attribute) -> Result<Vec<usize>> {
    let levels = column.levels();
    if levels.len() > MAX_LEVELS {
        fail!("The column \"{}\" has more than {MAX_LEVELS} values. Choose one that names groups.", column.name);
    }
    let number = |value: &Option<String>| levels.iter().position(|&(level, _)| Some(level) == value.as_deref());
    Ok(column.values.iter().map(|value| number(value).unwrap_or(levels.len())).collect())
}

impl Batches {
    fn new(batch: &Attribute, kept: Option<&Attribute>) -> Result<Self> {
        let (levels, name) = (batch.levels(), &batch.name);
        let without = batch.values.iter().filter(|value| value.is_none()).count();
        if without > 0 {
            fail!("{without} samples have no \"{name}\". Give them a batch, or leave them out.");
        } else if levels.len() < 2 {
            fail!("All samples have the same \"{name}\". Choose a column with two batches or more.");
        } else if let Some((level, _)) = levels.iter().find(|&&(_, size)| size < 2) {
            fail!("The batch \"{level}\" of \"{name}\" has one sample. Leave it out, or join it to another batch.");
        }
        let groups = kept.map_or(Ok(vec![0; batch.values.len()]), numbered)?;
        let terms = levels.len() + groups.iter().max().unwrap_or(&0);
        Ok(Self { batches: numbered(batch)?, groups, sizes: levels.iter().map(|&(_, size)| size).collect(), terms })
    }

    /// The terms that are 1 for a sample.
    fn terms_of(&self, sample: usize) -> impl Iterator<Item = usize> + Clone {
        let group = self.groups[sample].checked_sub(1).map(|group| self.sizes.len() + group);
        [self.batches[sample]].into_iter().chain(group)
    }

    fn factor(&self, is_present: impl Fn(usize) -> bool) -> Option<Cholesky> {
        let mut products = Array2::zeros((self.terms, self.terms));
        for terms in (0..self.batches.len()).filter(|&sample| is_present(sample)).map(|sample| self.terms_of(sample)) {
            terms.clone().for_each(|a| terms.clone().for_each(|b| products[[a, b]] += 1.0));
        }
        Cholesky::new(&products).ok()
    }

    fn by_batch(&self, value: impl Fn(usize) -> f64) -> Vec<Moments> {
        let mut parts: Vec<Vec<f64>> = self.sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
        self.batches.iter().enumerate().for_each(|(sample, &batch)| parts[batch].push(value(sample)));
        parts.iter().map(|part| Moments::of(part)).collect()
    }

    /// Like sva, takes variances with divisor n - 1 if the matrix `has_gaps`, and n otherwise.
    fn fit(&self, gene: usize, values: &[f32], whole: &Cholesky, has_gaps: bool) -> Option<BatchFit> {
        let mut sums = vec![0.0; self.terms];
        for (sample, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            self.terms_of(sample).for_each(|term| sums[term] += f64::from(value));
        }
        let is_whole = values.iter().all(|value| !value.is_nan());
        let effects =
            if is_whole { whole.solve(&sums) } else { self.factor(|sample| !values[sample].is_nan())?.solve(&sums) };
        let residual =
            |sample: usize| f64::from(values[sample]) - self.terms_of(sample).map(|at| effects[at]).sum::<f64>();
        let residuals = Moments::of(&(0..values.len()).map(residual).collect::<Vec<_>>());
        let sd = if has_gaps { residuals.sample_sd() } else { residuals.sd };
        let grand = self.sizes.iter().zip(&effects).map(|(&size, effect)| size as f64 * effect).sum::<f64>()
            / values.len() as f64;
        let levels: Vec<f64> =
            [&0.0].into_iter().chain(&effects[self.sizes.len()..]).map(|effect| grand + effect).collect();
        let batches = self.by_batch(|sample| (f64::from(values[sample]) - levels[self.groups[sample]]) / sd);
        Some(BatchFit { gene, levels, sd, batches })
    }
}

/// Each gene's shift and variance in one batch, drawn towards those of all genes.
fn shrunken_effects(fits: &[BatchFit], batch: usize) -> Vec<(f64, f64)> {
    let square = |value: f64| value * value;
    let seen: Vec<(f64, f64)> =
        fits.iter().map(|fit| (fit.batches[batch].mean, square(fit.batches[batch].sample_sd()))).collect();
    let (shifts, variances): (Vec<f64>, Vec<f64>) = seen.iter().copied().unzip();
    let (shifts, variances) = (Moments::of(&shifts), Moments::of(&variances));
    let (shift_spread, variance_spread) = (square(shifts.sample_sd()), square(variances.sample_sd()));
    if variance_spread == 0.0 {
        return seen;
    }
    let shape = 2.0 + square(variances.mean) / variance_spread;
    let rate = variances.mean * (shape - 1.0);
    let mut effects = seen.clone();
    for _ in 0..MAX_ROUNDS {
        let mut change = 0.0f64;
        for ((effect, &(shift, variance)), fit) in effects.iter_mut().zip(&seen).zip(fits) {
            let (count, (old_shift, old_variance)) = (fit.batches[batch].count as f64, *effect);
            let new_shift =
                (shift_spread * count * shift + old_variance * shifts.mean) / (shift_spread * count + old_variance);
            let squares = (count - 1.0) * variance + count * square(shift - new_shift);
            let new_variance = (0.5 * squares + rate) / (count / 2.0 + shape - 1.0);
            change = change
                .max((new_shift - old_shift).abs() / old_shift)
                .max((new_variance - old_variance).abs() / old_variance);
            *effect = (new_shift, new_variance);
        }
        if change <= TOLERANCE {
            break;
        }
    }
    effects
}
