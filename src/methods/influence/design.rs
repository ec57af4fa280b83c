//! The design matrix: a column for each gene's first neighbours and, in EGO, one for its second neighbours.
//!
//! Only the pattern is stored. An entry is the scale of its row times the scale of its column.

use std::collections::BTreeMap;

use fearless_simd::{f32x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::topology::{Lists, Topology};
use crate::{Result, error, job::wire::packed, numeric::simd::widest};

/// Four bytes each, and held twice while a worker receives them.
const MAX_SECOND_ORDER_ENTRIES: usize = 36_000_000;

/// One pass over the matrix serves this many vectors.
pub const LANES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Model {
    /// First and second neighbours.
    Ego,
    /// First neighbours only.
    Fd,
}

impl Model {
    pub fn name(self) -> &'static str {
        ["EGO", "FD"][self as usize]
    }

    pub fn orders(self) -> usize {
        [2, 1][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scaling {
    /// Divides each entry by the root of its row's and its column's number of entries.
    pub by_degree: bool,
    /// Fits on columns of length one.
    pub standardised: bool,
}

/// Column `node` is that node's first order, and column `node_count + node` its second.
#[derive(Serialize, Deserialize)]
pub struct Matrix {
    pub node_count: usize,
    columns: Lists,
    /// The scale of each row of each order, indexed like the columns.
    #[serde(with = "packed")]
    row_scales: Vec<f32>,
    #[serde(with = "packed")]
    column_scales: Vec<f32>,
    /// For each column, the first of its order that is the same.
    #[serde(with = "packed")]
    pub twins: Vec<u32>,
    /// The mean squared length of the first-order columns.
    pub curvature: f32,
}

impl Matrix {
    pub fn new(topology: &Topology, model: Model, scaling: Scaling) -> Result<Self> {
        let nodes = 0..topology.node_count();
        let second_entries = if model == Model::Ego { count_second_order(topology)? } else { 0 };
        let mut columns = Lists::with_capacity(2 * topology.edge_count() + second_entries);
        nodes.clone().for_each(|node| columns.push(topology.neighbours(node).iter().copied()));
        if model == Model::Ego {
            nodes.clone().for_each(|node| columns.push(topology.second_neighbours(node)));
        }
        let all = 0..columns.count();
        let scale =
            |column| if scaling.by_degree { (columns.get(column).len().max(1) as f32).sqrt().recip() } else { 1.0 };
        let row_scales: Vec<f32> = all.clone().map(scale).collect();
        let mut firsts = BTreeMap::new();
        let first_twin = |column: usize| match columns.get(column) {
            [] => column as u32,
            rows => *firsts.entry((column / nodes.end, rows.len(), rows)).or_insert(column as u32),
        };
        let twins = all.clone().map(first_twin).collect();
        let column_scales = row_scales.clone();
        let mut matrix = Self { node_count: nodes.end, columns, row_scales, column_scales, twins, curvature: 1.0 };
        let squares = |column| matrix.entries(column).map(|(_, entry)| entry * entry).sum::<f32>();
        if scaling.standardised {
            let standard = |column: usize| matrix.column_scales[column] / squares(column).sqrt().max(1e-9);
            matrix.column_scales = all.map(standard).collect();
        } else {
            matrix.curvature = nodes.clone().map(squares).sum::<f32>() / nodes.end as f32;
        }
        Ok(matrix)
    }

    pub fn column_count(&self) -> usize {
        self.columns.count()
    }

    pub fn bytes(&self) -> u64 {
        4 * self.columns.item_count() as u64
    }

    pub fn rows(&self, column: usize) -> &[u32] {
        self.columns.get(column)
    }

    /// The scales of the rows in this column's order.
    pub fn row_scales(&self, column: usize) -> &[f32] {
        &self.row_scales[column - column % self.node_count..][..self.node_count]
    }

    pub fn column_scale(&self, column: usize) -> f32 {
        self.column_scales[column]
    }

    /// What turns a weight of this column into one of the column before it was standardised.
    pub fn unit(&self, column: usize) -> f32 {
        self.column_scales[column] / self.row_scales[column]
    }

    /// A column's (row, entry) pairs.
    pub fn entries(&self, column: usize) -> impl Iterator<Item = (usize, f32)> {
        let (scales, scale) = (self.row_scales(column), self.column_scales[column]);
        self.rows(column).iter().map(move |&row| (row as usize, scales[row as usize] * scale))
    }

    /// The products of some columns, in rising order, with eight vectors that are given side by side.
    pub fn products(&self, columns: impl Iterator<Item = usize>, vectors: &[[f32; LANES]]) -> Vec<[f32; LANES]> {
        let (mut scaled, mut order) = (Vec::with_capacity(vectors.len()), usize::MAX);
        let product = |column: usize| {
            if column / self.node_count != order {
                order = column / self.node_count;
                scale_rows(vectors, self.row_scales(column), &mut scaled);
            }
            sum_rows(self.rows(column), &scaled, self.column_scales[column])
        };
        columns.map(product).collect()
    }
}

/// Eight values that do not straddle two cache lines.
type Aligned = wide::f32x8;

#[inline(never)]
fn scale_rows(vectors: &[[f32; LANES]], scales: &[f32], scaled: &mut Vec<Aligned>) {
    scaled.clear();
    scaled.extend(vectors.iter().zip(scales).map(|(&values, &scale)| Aligned::from_array(values) * scale));
}

#[inline(never)]
fn sum_rows(rows: &[u32], vectors: &[Aligned], scale: f32) -> [f32; LANES] {
    let (fours, rest) = rows.as_chunks::<4>();
    widest!(simd => {
        let at = |row: u32| f32x8::load_array_ref(simd, vectors[row as usize].as_array());
        let mut sum = f32x8::splat(simd, 0.0);
        for &[a, b, c, d] in fours {
            sum += (at(a) + at(b)) + (at(c) + at(d));
        }
        for &row in rest {
            sum += at(row);
        }
        (sum * scale).to_array()
    })
}

/// Counts one column at a time, so that a matrix that is too large is never allocated.
fn count_second_order(topology: &Topology) -> Result<usize> {
    let mut entries = 0;
    for node in 0..topology.node_count() {
        entries += topology.second_neighbours(node).len();
        if entries > MAX_SECOND_ORDER_ENTRIES {
            let problem = error!(
                "The network is too dense for EGO: its second-order matrix has over {} million entries, which would not \
                 fit in a worker's memory. Choose FD, or a higher confidence cut.",
                MAX_SECOND_ORDER_ENTRIES / 1_000_000
            );
            return Err(problem.remedy("model", "fd").remedy("confidence", ""));
        }
    }
    Ok(entries)
}
