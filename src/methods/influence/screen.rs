//! The few columns that are likely to matter for one patient, as a design for the solver.

use std::cell::{OnceCell, RefCell};

use wide::f32x8;

use super::{design::Matrix, topology::Lists};
use crate::numeric::{elastic_net::Design, simd::set_bits};

/// The solver counts predictors by their place in `columns`. Gram rows are sparse, and made on first use.
pub struct Screen<'a> {
    matrix: &'a Matrix,
    pub columns: Vec<u32>,
    /// Each column's product with the patient's changes.
    pub products: Vec<f32>,
    /// For each row of each order, the places of the columns that have it.
    holders: Lists,
    gram: Vec<OnceCell<Vec<(u32, f32)>>>,
    /// A value for each place; all zero between calls.
    scratch: RefCell<Vec<f32>>,
}

impl<'a> Screen<'a> {
    pub fn new(matrix: &'a Matrix, columns: Vec<u32>, all_products: &[f32]) -> Self {
        let held = columns.iter().zip(0..).flat_map(|(&column, place)| {
            let first = column - column % matrix.node_count as u32;
            matrix.rows(column as usize).iter().map(move |&row| (first + row, place))
        });
        Self {
            matrix,
            holders: Lists::from_pairs(matrix.column_count(), held),
            products: columns.iter().map(|&column| all_products[column as usize]).collect(),
            gram: vec![OnceCell::new(); columns.len()],
            scratch: RefCell::new(vec![0.0; columns.len().next_multiple_of(8)]),
            columns,
        }
    }

    #[inline]
    fn gram_row(&self, place: usize) -> &[(u32, f32)] {
        self.gram[place].get_or_init(|| self.multiply(self.columns[place] as usize))
    }

    #[inline(never)]
    fn multiply(&self, column: usize) -> Vec<(u32, f32)> {
        let sums = &mut self.scratch.borrow_mut()[..];
        for first in (0..self.matrix.column_count()).step_by(self.matrix.node_count) {
            let scales = self.matrix.row_scales(first);
            for (row, entry) in self.matrix.entries(column) {
                let share = entry * scales[row];
                self.holders.get(first + row).iter().for_each(|&place| sums[place as usize] += share);
            }
        }
        let mut entries = Vec::with_capacity(sums.iter().filter(|&&sum| sum != 0.0).count());
        for (first, block) in (0..).step_by(8).zip(sums.as_chunks_mut::<8>().0) {
            for lane in set_bits(f32x8::from(*block).simd_gt(f32x8::ZERO).to_bitmask().into()) {
                let scale = self.matrix.column_scale(self.columns[first + lane] as usize);
                entries.push(((first + lane) as u32, block[lane] * scale));
            }
            *block = [0.0; 8];
        }
        entries
    }
}

impl Design for Screen<'_> {
    #[inline(never)]
    fn gram_entries(&self, predictor: usize, others: &[u32], entries: &mut [f32]) {
        let row = self.gram_row(predictor);
        let dense = &mut self.scratch.borrow_mut()[..];
        row.iter().for_each(|&(place, entry)| dense[place as usize] = entry);
        entries.iter_mut().zip(others).for_each(|(entry, &other)| *entry = dense[other as usize]);
        row.iter().for_each(|&(place, _)| dense[place as usize] = 0.0);
    }

    #[inline(never)]
    fn subtract_fitted(&self, weights: &[(u32, f32)], gradient: &mut [f32]) {
        for &(predictor, weight) in weights {
            for &(place, entry) in self.gram_row(predictor as usize) {
                gradient[place as usize] -= weight * entry;
            }
        }
    }
}
