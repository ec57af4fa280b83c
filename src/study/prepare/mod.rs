//! From the values in a file to those that analyses use. Every step works in place, since a matrix can fill the memory.

pub mod combat;
pub mod counts;
pub mod disguise;
mod filter;
pub mod levels;
mod repeats;
mod scale;

pub use filter::GeneFilter;
use ndarray::Array2;
pub use repeats::{Repeats, collapse};
pub use scale::{LARGEST_LOG, SMALLEST_LIBRARY, Scale, ScaleClues, Transform, is_mixed, library_sizes};

/// What was done to a study's values that its analyses must allow for.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Preparation {
    /// Whether counts passed edgeR's filter, which each analysis then applies to its own groups.
    pub has_count_filter: bool,
    /// The column whose batches ComBat removed, and the one whose differences it preserved.
    pub batch: Option<String>,
    pub preserved: Option<String>,
    /// The keys of the samples that look failed.
    pub failed: Vec<u32>,
}

/// Keeps these columns, in this order. None may be named twice.
pub fn keep_columns(matrix: &mut Array2<f32>, columns: &[usize]) {
    let (height, width) = matrix.dim();
    if columns.iter().copied().eq(0..width) {
        return;
    }
    let (mut values, mut kept) = (take_values(matrix), vec![0.0; columns.len()]);
    for row in 0..height {
        pick(&values[row * width..][..width], columns, &mut kept);
        values[row * kept.len()..][..kept.len()].copy_from_slice(&kept);
    }
    *matrix = reshaped(values, height, columns.len());
}

// A browser optimises a function only between calls, so loops over one row stand alone.
#[inline(never)]
fn pick(row: &[f32], columns: &[usize], picked: &mut [f32]) {
    picked.iter_mut().zip(columns).for_each(|(value, &column)| *value = row[column]);
}

pub fn count_missing(matrix: &Array2<f32>) -> usize {
    #[inline(never)]
    fn in_part(values: &[f32]) -> usize {
        values.iter().fold(0u32, |count, value| count.wrapping_add(value.is_nan().into())) as usize
    }
    matrix.as_slice().expect("matrices are row-major").chunks(1 << 12).map(in_part).sum()
}

/// Keeps the marked genes and their rows, and returns the others' names.
pub fn keep_genes(genes: &mut Vec<String>, matrix: &mut Array2<f32>, is_kept: &[bool]) -> Vec<String> {
    let (width, mut dropped) = (matrix.ncols(), Vec::new());
    let mut values = take_values(matrix);
    for (row, gene) in std::mem::take(genes).into_iter().enumerate() {
        if is_kept[row] && !dropped.is_empty() {
            values.copy_within(row * width..(row + 1) * width, genes.len() * width);
        }
        (if is_kept[row] { &mut *genes } else { &mut dropped }).push(gene);
    }
    *matrix = reshaped(values, genes.len(), width);
    dropped
}

fn take_values(matrix: &mut Array2<f32>) -> Vec<f32> {
    let (values, _) = std::mem::take(matrix).into_raw_vec_and_offset();
    values
}

fn reshaped(mut values: Vec<f32>, height: usize, width: usize) -> Array2<f32> {
    values.truncate(height * width);
    Array2::from_shape_vec((height, width), values).expect("the values were cut to this shape")
}
