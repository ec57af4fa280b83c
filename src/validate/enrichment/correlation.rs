//! Allows for the correlation between a set's genes.
//!
//! Fisher's test and GSEA compare a set with random genes. But a set's genes rise and fall together, so chance in the
//! samples moves them as one, and a ranking by pure noise has whole sets at its top. A set must therefore pass a second
//! test too: that its genes' statistics lie further out than chance takes genes that are so correlated.

use std::cell::OnceCell;

use ndarray::Array2;

use crate::{
    contract::{Cohort, Field, Form, Scope, Values, field},
    numeric::{
        product::gram,
        rank::ranks_in_order,
        vector::{Moments, add_scaled, dot, row},
    },
    stats::{
        nuisance::Nuisance,
        tails::{LnP, gamma_lower, gamma_upper, normal_size, normal_upper, student_two_sided},
    },
    study::{Design, Ranking, ScoreKind, Study},
};

/// The mean correlation that a set's genes are taken to have where no study shows it.
pub const ASSUMED: f64 = 0.1;
/// With fewer degrees of freedom, a study says too little about correlations.
const LEAST_DEGREES: usize = 10;
/// The correlations within a larger set are estimated from this many of its genes.
const MOST_GENES: usize = 96;
/// This many genes stand for the whole ranking.
const BACKGROUND_GENES: usize = 512;

/// A correlation to assume in place of the study's.
pub fn setting() -> Field<Option<f64>> {
    field::number("Correlation within sets", 0.0..=1.0).optional().advanced()
}

/// The second test, for one ranking. Genes are known by their positions in it.
pub struct Allowance<'a> {
    is_signed: bool,
    /// Each gene's statistic by its rank alone: normal if the ranking is signed, and otherwise a normal's square.
    by_rank: Vec<f64>,
    /// The same from its p-value, which keeps the strength of a real signal; or else by its rank.
    by_evidence: Vec<f64>,
    measured: Option<Residuals<'a>>,
    assumed: f64,
}

/// The ranked genes' residuals in a study.
struct Residuals<'a> {
    study: &'a Study,
    samples: Vec<usize>,
    nuisance: Nuisance,
    genes: Vec<Option<usize>>,
    /// Standardised, once they are needed.
    rows: Vec<OnceCell<Vec<f32>>>,
    background: OnceCell<Vec<f32>>,
}

impl<'a> Residuals<'a> {
    fn new(ranking: &Ranking, study: &'a Study, design: &Design) -> Option<Self> {
        let genes: Vec<Option<usize>> = ranking.genes.iter().map(|gene| study.gene(gene)).collect();
        let samples = design.samples();
        let nuisance = design.nuisance_with_groups(study, &samples);
        let is_enough =
            samples.len() >= nuisance.degrees() + LEAST_DEGREES && 2 * genes.iter().flatten().count() >= genes.len();
        let rows = vec![OnceCell::new(); genes.len()];
        is_enough.then_some(Self { study, samples, nuisance, genes, rows, background: OnceCell::new() })
    }

    /// The rows of at most `most` of these genes, evenly chosen among those that the study has.
    fn rows(&self, genes: impl Iterator<Item = usize>, most: usize) -> Vec<&[f32]> {
        // In the study's order, so that the choice does not depend on the ranking.
        let mut present: Vec<(usize, usize)> = genes.filter_map(|at| Some((self.genes[at]?, at))).collect();
        present.sort_unstable();
        let residuals = |gene: usize| {
            let mut values = self.study.expression(gene, &self.samples);
            self.nuisance.standardise(&mut values);
            values
        };
        let count = present.len().min(most);
        let chosen = (0..count).map(|step| present[step * present.len() / count]);
        chosen.map(|(gene, at)| self.rows[at].get_or_init(|| residuals(gene)).as_slice()).collect()
    }

    fn mean_row(&self, rows: &[&[f32]]) -> Vec<f32> {
        let mut mean = vec![0.0; self.samples.len()];
        rows.iter().for_each(|row| add_scaled(&mut mean, 1.0 / rows.len() as f32, row));
        mean
    }

    /// The variance of a set's mean z less that of all genes.
    fn variance_of_mean(&self, members: &[u32]) -> Option<f64> {
        let rows = self.rows(members.iter().map(|&at| at as usize), usize::MAX);
        let background =
            self.background.get_or_init(|| self.mean_row(&self.rows(0..self.genes.len(), BACKGROUND_GENES)));
        let mut difference = self.mean_row(&rows);
        add_scaled(&mut difference, -1.0, background);
        (!rows.is_empty()).then(|| f64::from(dot(&difference, &difference)) / self.samples.len() as f64)
    }

    fn dependence(&self, members: &[u32]) -> Option<Dependence> {
        let rows = self.rows(members.iter().map(|&at| at as usize), MOST_GENES);
        if rows.len() < 2 {
            return None;
        }
        let values = Array2::from_shape_vec((rows.len(), self.samples.len()), rows.concat()).expect("rows are whole");
        let correlations = gram(values.view(), 1.0 / self.samples.len() as f32);
        let (count, squares) = (rows.len() as f64, correlations.iter().map(|&r| f64::from(r * r)).sum::<f64>());
        Some(Dependence {
            mean_square: ((squares - count) / (count * (count - 1.0))).max(0.0),
            leading: ((largest_eigenvalue(&correlations) - 1.0) / (count - 1.0)).max(0.0),
        })
    }
}

/// How the genes of a set go together, whatever their signs.
struct Dependence {
    /// The mean squared correlation of two of them.
    mean_square: f64,
    /// The correlation that they would all need, to have as large a first eigenvalue.
    leading: f64,
}

/// By power iteration, from the row that has most in common with the others.
fn largest_eigenvalue(matrix: &Array2<f32>) -> f64 {
    let rows = || (0..matrix.nrows()).map(|at| row(matrix, at));
    let start = rows().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b)));
    let (mut vector, mut eigenvalue) = (start.unwrap_or_default().to_vec(), 0.0);
    for _ in 0..8 {
        let length = dot(&vector, &vector).sqrt();
        vector = rows().map(|row| dot(row, &vector) / length).collect();
        eigenvalue = dot(&vector, &vector).sqrt();
    }
    eigenvalue.into()
}

impl<'a> Allowance<'a> {
    /// Correlations are `given`, or else those of the design's samples, or else [`ASSUMED`].
    pub fn new(ranking: &Ranking, study: &'a Study, design: Option<&Design>, given: Option<f64>) -> Self {
        let (is_signed, count) = (ranking.is_signed(), ranking.genes.len() as f64);
        let statistic = |p: LnP, sign: f64| match normal_size(p) {
            size if is_signed => size.copysign(sign),
            size => size * size,
        };
        let of_rank = |rank: f64| match (rank - 0.5) / count {
            share if is_signed => statistic(LnP::of(2.0 * share.min(1.0 - share)), 0.5 - share),
            share => statistic(LnP::of(share), 1.0),
        };
        let mut by_rank: Vec<f64> = ranks_in_order(&ranking.scores).into_iter().map(of_rank).collect();
        if !is_signed {
            // Tied ranks pull the mean of the squares below 1, so it is restored.
            let mean = Moments::of(&by_rank).mean;
            by_rank.iter_mut().for_each(|square| *square /= mean);
        }
        let p: Vec<LnP> = match ranking.kind {
            ScoreKind::Significance => {
                ranking.scores.iter().map(|score| LnP(-score * std::f64::consts::LN_10)).collect()
            }
            _ => ranking.p.clone(),
        };
        let mut by_evidence: Vec<f64> = if p.is_empty() || p.iter().any(|p| !p.ln().is_finite()) {
            by_rank.clone()
        } else {
            p.iter().zip(&ranking.scores).map(|(&p, &score)| statistic(p, score)).collect()
        };
        if is_signed {
            let mean = Moments::of(&by_evidence).mean;
            by_evidence.iter_mut().for_each(|z| *z -= mean);
        }
        let measured = design.filter(|_| given.is_none()).and_then(|design| Residuals::new(ranking, study, design));
        Self { is_signed, by_rank, by_evidence, measured, assumed: given.unwrap_or(ASSUMED) }
    }

    /// In a view: by the open result's samples, or else by the study's tumours.
    pub fn in_view(ranking: &Ranking, scope: &'a Scope, given: Option<f64>) -> Self {
        let of_tumours = || Form::new(scope, &Values::new()).check::<Cohort>().ok()?.design(&scope.study).ok();
        Self::new(ranking, &scope.study, scope.findings.design.clone().or_else(of_tumours).as_ref(), given)
    }

    /// The p-value of a set's lying towards the top, or the bottom. It is 0 if genes are taken to be independent.
    pub fn p(&self, members: &[u32], is_at_top: bool) -> LnP {
        let size = members.len() as f64;
        let sum = |statistics: &[f64]| members.iter().map(|&at| statistics[at as usize]).sum::<f64>();
        if self.assumed == 0.0 || members.is_empty() {
            return LnP(f64::NEG_INFINITY);
        } else if self.is_signed {
            let mean = sum(&self.by_evidence) / size * if is_at_top { 1.0 } else { -1.0 };
            let measured =
                self.measured.as_ref().and_then(|measured| Some((measured, measured.variance_of_mean(members)?)));
            return match measured {
                _ if mean <= 0.0 => LnP::of(1.0),
                Some((measured, variance)) => student_two_sided(
                    mean / variance.sqrt(),
                    (measured.samples.len() - measured.nuisance.degrees()) as f64,
                ),
                None => LnP(normal_upper(mean * (size / (1.0 + (size - 1.0) * self.assumed)).sqrt()).ln()
                    + std::f64::consts::LN_2),
            };
        }
        // A sum of correlated squares is a sum of independent ones, weighted by the correlations' eigenvalues.
        let Dependence { mean_square, leading } =
            (self.measured.as_ref().and_then(|measured| measured.dependence(members)))
                .unwrap_or(Dependence { mean_square: self.assumed * self.assumed, leading: self.assumed });
        let squared_eigenvalues = size + size * (size - 1.0) * mean_square;
        if !is_at_top {
            let scale = 2.0 * squared_eigenvalues / size;
            return gamma_lower(sum(&self.by_rank) / scale, size / scale);
        }
        // The far tail is set by the largest eigenvalue. So the sum is approximated by a shifted gamma distribution with
        // the scale of that eigenvalue, and with the sum's own mean and variance.
        let scale = 2.0 * (1.0 + (size - 1.0) * leading);
        let shape = 2.0 * squared_eigenvalues / (scale * scale);
        let excess = (sum(&self.by_evidence) - size) / scale + shape;
        if excess > 0.0 { gamma_upper(excess, shape) } else { LnP::of(1.0) }
    }

    pub fn is_measured(&self) -> bool {
        self.measured.is_some()
    }

    /// Completes "p-values ...".
    pub fn describe(&self) -> String {
        match &self.measured {
            _ if self.assumed == 0.0 => "take genes to be independent, and so are too small".into(),
            Some(measured) => {
                format!("allow for the correlation between each set's genes in {} samples", measured.samples.len())
            }
            None => format!("allow for an assumed correlation of {} between each set's genes", self.assumed),
        }
    }
}
