//! The elastic net, by coordinate descent on a working set.
//!
//! Minimises `w'Gw / 2 - c'w + l1 |w|_1 + l2 |w|^2 / 2`, where `G` is the Gram matrix of the predictors and `c`
//! holds their products with the response. The working set is solved loosely while many predictors outside it
//! violate optimality, then tightly.

use ndarray::Array2;
use wide::f32x4;

use super::{
    simd::set_bits,
    vector::{add_scaled, row},
    working_set::WorkingSet,
};

/// The predictors, seen only through their Gram matrix, which need not be held in memory.
pub trait Design {
    /// Whether entries are only looked up, so that the cost lies in which rows are in the cache.
    const IS_STORED: bool = false;

    /// Writes `G[predictor, others[i]]` to `entries[i]`.
    fn gram_entries(&self, predictor: usize, others: &[u32], entries: &mut [f32]);

    /// `gradient -= G w`, for the sparse `w` given as (predictor, weight) pairs.
    fn subtract_fitted(&self, weights: &[(u32, f32)], gradient: &mut [f32]);
}

/// A Gram matrix held whole.
impl Design for Array2<f32> {
    const IS_STORED: bool = true;

    fn gram_entries(&self, predictor: usize, others: &[u32], entries: &mut [f32]) {
        let source = row(self, predictor);
        for (entry, &other) in entries.iter_mut().zip(others) {
            *entry = source[other as usize];
        }
    }

    #[inline(never)]
    fn subtract_fitted(&self, weights: &[(u32, f32)], gradient: &mut [f32]) {
        // Four rows a pass: a quarter of the stores, and four streams for the prefetcher.
        let (fours, rest) = weights.as_chunks::<4>();
        for four in fours {
            let [a, b, c, d] = four.map(|(predictor, _)| &row(self, predictor as usize)[..gradient.len()]);
            let [wa, wb, wc, wd] = four.map(|(_, weight)| weight);
            for (index, value) in gradient.iter_mut().enumerate() {
                *value -= (wa * a[index] + wb * b[index]) + (wc * c[index] + wd * d[index]);
            }
        }
        for &(predictor, weight) in rest {
            add_scaled(gradient, -weight, row(self, predictor as usize));
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Penalty {
    pub l1: f32,
    pub l2: f32,
}

impl Penalty {
    pub fn lasso(lambda: f32) -> Self {
        Self { l1: lambda, l2: 0.0 }
    }
}

/// One regression to solve.
pub struct Problem<'a, D> {
    pub design: &'a D,
    /// Each predictor's product with the response, scaled like the Gram matrix.
    pub products: &'a [f32],
    /// A predictor that must stay out, such as the response itself.
    pub excluded: Option<usize>,
    /// How many of the first predictors carry no penalty.
    pub unpenalised: usize,
}

/// At least this many predictors may join the working set at once, or else two thirds as many as have a weight.
const LEAST_INTAKE: usize = 32;
/// A loose solve stops at changes of this share of the penalty.
const LOOSENESS: f32 = 0.15;
/// Predictors this close to entering join the others, which often spares a round.
const NEAR_MISS: f32 = 0.92;
/// With no more violators than this, the working set is probably complete.
const FEW_VIOLATIONS: usize = 16;

/// A solver with its buffers. It starts each solve from its last solution, which suits a path of penalties; call
/// [`Self::reset`] before another response or design.
#[derive(Default)]
pub struct ElasticNet {
    set: WorkingSet,
    /// `c - G w` for all predictors; empty until known.
    gradient: Vec<f32>,
    weights: Vec<(u32, f32)>,
    /// The size of each candidate's gradient in the high half and its index in the low, so that they sort as integers.
    candidates: Vec<u64>,
}

impl ElasticNet {
    pub fn reset(&mut self) {
        self.start_from(&[]);
    }

    /// Like [`Self::reset`], with a guess at the solution.
    pub fn start_from(&mut self, weights: &[(u32, f32)]) {
        self.set.clear();
        self.gradient.clear();
        self.weights.clear();
        self.weights.extend_from_slice(weights);
    }

    /// The non-zero weights of the last solution as (predictor, weight), in no particular order.
    pub fn weights(&self) -> &[(u32, f32)] {
        &self.weights
    }

    /// `c - G w` at the last solution.
    pub fn gradient(&self) -> &[f32] {
        &self.gradient
    }

    /// Descends until no weight moves by more than `tolerance` and no other predictor would enter.
    /// Returns whether that point was reached.
    pub fn solve(&mut self, problem: &Problem<impl Design>, penalty: Penalty, tolerance: f32) -> bool {
        if self.gradient.is_empty() {
            self.update_gradient(problem);
            self.set.admit(problem.design, self.weights.iter().copied());
        }
        let loose = tolerance.max(LOOSENESS * penalty.l1);
        let (mut is_tight, mut converged) = (false, true);
        for round in 0.. {
            let violations = self.find_candidates(problem, penalty.l1);
            if violations == 0 && is_tight {
                break;
            }
            // Once solutions are tight nobody leaves, so the loop must end.
            if !is_tight {
                self.set.dismiss_idle(problem.unpenalised, NEAR_MISS * penalty.l1);
            }
            self.set.admit(problem.design, self.candidates.iter().map(|&key| (key as u32, 0.0)));
            is_tight |= violations <= FEW_VIOLATIONS || round > 50;
            converged = self.set.descend(
                problem.products,
                problem.unpenalised,
                penalty,
                if is_tight { tolerance } else { loose },
            );
            self.weights.clear();
            self.weights.extend(self.set.weights().filter(|&(_, weight)| weight != 0.0));
            self.update_gradient(problem);
        }
        converged
    }

    fn update_gradient(&mut self, problem: &Problem<impl Design>) {
        self.gradient.clear();
        self.gradient.extend_from_slice(problem.products);
        problem.design.subtract_fitted(&self.weights, &mut self.gradient);
    }

    /// Counts the outsiders that violate optimality, and keeps those most likely to enter in `candidates`.
    fn find_candidates(&mut self, problem: &Problem<impl Design>, l1: f32) -> usize {
        let mut sizes = self.gradient.clone();
        sizes[..problem.unpenalised].fill(f32::INFINITY);
        for insider in self.set.weights().map(|(predictor, _)| predictor as usize).chain(problem.excluded) {
            sizes[insider] = 0.0;
        }
        let intake = LEAST_INTAKE.max(2 * self.weights.len() / 3) + problem.unpenalised;
        strongest(sizes, NEAR_MISS * l1, intake, &mut self.candidates);
        self.candidates.iter().filter(|&&key| f32::from_bits((key >> 32) as u32) > l1).count()
    }
}

/// Finds the `count` values of largest size above `floor`, and gives their keys from the largest down.
#[inline(never)]
fn strongest(mut values: Vec<f32>, floor: f32, count: usize, keys: &mut Vec<u64>) {
    values.resize(values.len().next_multiple_of(16), 0.0);
    let blocks = values.as_chunks::<16>().0;
    let quarters = |block: &[f32; 16]| bytemuck::cast::<_, [f32x4; 4]>(*block).map(f32x4::abs);
    // If `count` blocks reach some size, so do `count` values: that rules most of the others out at once.
    let peak = |block| {
        let [a, b, c, d] = quarters(block);
        a.fast_max(b).fast_max(c.fast_max(d)).to_array().map(f32::to_bits).into_iter().max().unwrap_or_default()
    };
    let mut peaks: Vec<u32> = blocks.iter().map(peak).collect();
    let reached = peaks.len().checked_sub(count + 1).map_or(0, |rank| {
        let (_, peak, _) = peaks.select_nth_unstable(rank);
        *peak
    });
    let floor = f32x4::splat(floor.max(f32::from_bits(reached).next_down()));
    keys.clear();
    for (first, block) in (0_u64..).step_by(16).zip(blocks) {
        let [a, b, c, d] = quarters(block).map(|sizes| sizes.simd_gt(floor).to_bitmask());
        for lane in set_bits((a | b << 4 | c << 8 | d << 12).into()) {
            keys.push(u64::from(block[lane].abs().to_bits()) << 32 | (first + lane as u64));
        }
    }
    keys.sort_unstable_by_key(|&key| !key);
    keys.truncate(count);
}
