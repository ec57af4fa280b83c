//! The elastic net, by coordinate descent on a working set.
//!
//! Minimises `w'Gw / 2 - c'w + l1 |w|_1 + l2 |w|^2 / 2`, where `G` is the Gram matrix of the predictors and `c`
//! holds their products with the response. The working set's block of `G` is copied out so that descent stays in
//! the cache. It is solved loosely while many predictors outside it violate optimality, then tightly.

use ndarray::Array2;
use wide::f32x4;

use super::vector::{add_scaled, row};

/// The predictors, seen only through their Gram matrix, which need not be held in memory.
pub trait Design {
    /// Writes `G[predictor, others[i]]` to `entries[i]`.
    fn gram_entries(&self, predictor: usize, others: &[u32], entries: &mut [f32]);

    /// `gradient -= G w`, for the sparse `w` given as (predictor, weight) pairs.
    fn subtract_fitted(&self, weights: &[(u32, f32)], gradient: &mut [f32]);
}

/// A Gram matrix held whole.
impl Design for Array2<f32> {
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

const MAX_SWEEPS: usize = 10_000;
/// Steps overshoot by this factor, which cuts the sweeps on correlated predictors severalfold.
const OVER_RELAXATION: f32 = 1.4;

/// A solver with its buffers. It starts each solve from its last solution, which suits a path of penalties; call
/// [`Self::reset`] before another response or design.
#[derive(Default)]
pub struct ElasticNet {
    members: Vec<u32>,
    coefficients: Vec<f32>,
    /// The members' Gram matrix, with rows of `stride` values.
    block: Vec<f32>,
    stride: usize,
    member_gradient: Vec<f32>,
    /// `c - G w` for all predictors; empty until known.
    gradient: Vec<f32>,
    weights: Vec<(u32, f32)>,
    violators: Vec<(u32, f32)>,
    spare_block: Vec<f32>,
}

impl ElasticNet {
    pub fn reset(&mut self) {
        self.start_from(&[]);
    }

    /// Like [`Self::reset`], with a guess at the solution.
    pub fn start_from(&mut self, weights: &[(u32, f32)]) {
        self.members.clear();
        self.coefficients.clear();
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
            self.violators.clone_from(&self.weights);
            self.regroup(problem, false);
            self.coefficients = self.weights.iter().map(|pair| pair.1).collect();
        }
        let (mut is_tight, mut converged) = (false, true);
        for round in 0.. {
            let violations = self.find_violators(problem, penalty.l1);
            if violations == 0 && is_tight {
                break;
            }
            // Once solutions are tight nobody leaves, so the loop must end.
            self.regroup(problem, !is_tight);
            is_tight |= violations <= self.violators.len() || round > 50;
            let loose = tolerance.max(0.1 * penalty.l1);
            converged = self.descend(problem.unpenalised, penalty, if is_tight { tolerance } else { loose });
            self.weights.clear();
            let pairs = self.members.iter().copied().zip(self.coefficients.iter().copied());
            self.weights.extend(pairs.filter(|pair| pair.1 != 0.0));
            self.update_gradient(problem);
        }
        converged
    }

    fn update_gradient(&mut self, problem: &Problem<impl Design>) {
        self.gradient.clear();
        self.gradient.extend_from_slice(problem.products);
        problem.design.subtract_fitted(&self.weights, &mut self.gradient);
    }

    /// Counts the outsiders that violate optimality, and keeps the worst of them in `violators`.
    #[inline(never)]
    fn find_violators(&mut self, problem: &Problem<impl Design>, l1: f32) -> usize {
        let mut sizes: Vec<f32> = self.gradient.iter().map(|value| value.abs()).collect();
        sizes[..problem.unpenalised].fill(f32::INFINITY);
        for member in self.members.iter().map(|&member| member as usize).chain(problem.excluded) {
            sizes[member] = 0.0;
        }
        self.violators.clear();
        self.violators.extend((0..).zip(sizes).filter(|pair| pair.1 > l1));
        let violations = self.violators.len();
        let worst_first = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        let room = self.weights.len().max(32);
        if violations > room {
            self.violators.select_nth_unstable_by(room, worst_first);
            self.violators.truncate(room);
        }
        self.violators.sort_unstable_by(worst_first);
        violations
    }

    /// Admits the violators to the working set, and if `prune` drops the members whose weight is zero.
    #[inline(never)]
    fn regroup(&mut self, problem: &Problem<impl Design>, prune: bool) {
        let staying: Vec<usize> =
            (0..self.members.len()).filter(|&at| !prune || self.coefficients[at] != 0.0).collect();
        let size = staying.len() + self.violators.len();
        let stride = size.next_multiple_of(8);
        let block = &mut self.spare_block;
        block.clear();
        block.resize(size * stride, 0.0);
        for (new, &old) in staying.iter().enumerate() {
            let source = &self.block[old * self.stride..][..self.stride];
            for (entry, &other) in block[new * stride..].iter_mut().zip(&staying) {
                *entry = source[other];
            }
            self.members[new] = self.members[old];
            self.coefficients[new] = self.coefficients[old];
        }
        self.members.truncate(staying.len());
        self.members.extend(self.violators.iter().map(|pair| pair.0));
        self.coefficients.truncate(staying.len());
        self.coefficients.resize(size, 0.0);
        for new in staying.len()..size {
            let entries = &mut block[new * stride..][..=new];
            problem.design.gram_entries(self.members[new] as usize, &self.members[..=new], entries);
            for other in 0..new {
                block[other * stride + new] = block[new * stride + other];
            }
        }
        std::mem::swap(&mut self.block, block);
        self.stride = stride;
        self.member_gradient.clear();
        self.member_gradient.extend(self.members.iter().map(|&member| self.gradient[member as usize]));
        self.member_gradient.resize(stride, 0.0);
    }

    #[inline(never)]
    fn descend(&mut self, unpenalised: usize, penalty: Penalty, tolerance: f32) -> bool {
        if self.members.is_empty() {
            return true;
        }
        let steps: Vec<(f32, f32, f32)> = (self.members.iter().enumerate())
            .map(|(at, &member)| {
                let Penalty { l1, l2 } = if (member as usize) < unpenalised { Penalty::lasso(0.0) } else { penalty };
                let curvature = self.block[at * self.stride + at] + l2;
                let step = if curvature > 0.0 { OVER_RELAXATION / curvature } else { 0.0 };
                (step, 1.0 - step * l2, step * l1)
            })
            .collect();
        (0..MAX_SWEEPS).any(|_| {
            let mut largest_change = 0.0;
            let columns = self.block.chunks_exact(self.stride);
            for (at, ((weight, &(step, keep, threshold)), column)) in
                self.coefficients.iter_mut().zip(&steps).zip(columns).enumerate()
            {
                let target = keep * *weight + step * self.member_gradient[at];
                if *weight == 0.0 && target.abs() <= threshold {
                    continue;
                }
                let updated = if target.abs() > threshold { target - threshold.copysign(target) } else { 0.0 };
                let change = updated - *weight;
                *weight = updated;
                if change.abs() > largest_change {
                    largest_change = change.abs();
                }
                subtract_column(&mut self.member_gradient, change, column);
            }
            largest_change <= tolerance
        })
    }
}

#[inline(always)]
fn subtract_column(gradient: &mut [f32], factor: f32, column: &[f32]) {
    let factor = f32x4::splat(factor);
    for (gradient, &column) in gradient.as_chunks_mut::<8>().0.iter_mut().zip(column.as_chunks::<8>().0) {
        let ([a, b], [c, d]): ([f32x4; 2], [f32x4; 2]) = (bytemuck::cast(*gradient), bytemuck::cast(column));
        *gradient = bytemuck::cast([a - factor * c, b - factor * d]);
    }
}
