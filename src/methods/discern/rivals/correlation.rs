//! LNS (Guan et al. 2013) and the D-score (Wang et al. 2009), in one pass over blocks of correlations.
//!
//! Both need only a few sums for each gene, so no genes-by-genes matrix is ever held.

use std::{f32::consts::LN_2, ops::Range};

use bytemuck::cast;
use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};
use wide::{f32x4, i32x4};

use crate::{
    job::{Job, Shared, Task, Worker, block, block_count, wire::packed},
    methods::discern::conditions::Conditions,
    numeric::{fixed_point::Rows, product::gram, vector::lane_sum},
};

/// Two blocks' correlations in both conditions should stay in the second-level cache.
const BLOCK_GENES: usize = 128;
/// A task is a square of this many blocks a side.
const TILE_BLOCKS: usize = 12;
/// Beyond this, Fisher's z would magnify the rounding of 16-bit correlations, so they are worked out again.
const NEARLY_ONE: f32 = 0.99;
const CLIP: f64 = 1.0 - 1e-7;

/// Over a gene's partners, with a and b the z-values in the two conditions: the sums of a, b, a², b², ab, and of the
/// distance between the standardised correlations.
type Sums<T> = [T; 6];

/// The similarity of each gene's correlations in the two conditions, and their distance.
pub struct Neighbourhoods {
    pub lns: Vec<f64>,
    pub d_score: Vec<f64>,
}

/// The genes in blocks, ready to be correlated.
struct Blocks {
    rows: Vec<[Rows; 2]>,
    /// The D-score's term is |scales[0] r_case - scales[1] r_control - shift|.
    scales: [f32; 2],
    shift: f32,
}

pub(super) fn condition(data: &Conditions, index: usize) -> ArrayView2<'_, f32> {
    let (case, control) = data.values.view().split_at(Axis(1), data.case_count);
    [case, control][index]
}

/// The mean and SD of the correlations of all pairs of standardised rows, from sums over the samples alone.
fn all_pairs(values: ArrayView2<f32>) -> (f64, f64) {
    let (genes, samples) = (values.nrows() as f64, values.ncols() as f64);
    let square = |value: f64| value * value;
    let mut totals = vec![0.0; values.ncols()];
    let mut diagonal = 0.0;
    for row in values.rows() {
        totals.iter_mut().zip(row).for_each(|(total, &value)| *total += f64::from(value));
        diagonal += f64::from(u8::from(row.iter().any(|&value| value != 0.0)));
    }
    // A matrix times its transpose has the same sum of squares either way round.
    let wide = if genes < samples { values } else { values.t() };
    let parts = wide.axis_chunks_iter(Axis(1), 512).map(|part| gram(part, 1.0 / samples as f32));
    let products = parts.reduce(|sum, part| sum + part).unwrap_or_default();
    let pairs = genes * (genes - 1.0);
    let mean = (totals.into_iter().map(square).sum::<f64>() / samples - diagonal) / pairs;
    let squares: f64 = products.iter().map(|&product| square(product.into())).sum();
    (mean, ((squares - diagonal) / pairs - mean * mean).max(1e-12).sqrt())
}

impl Blocks {
    fn new(data: &Conditions) -> Self {
        let gene_count = data.values.nrows();
        let rows = |index: usize| {
            let genes = block(index, gene_count, BLOCK_GENES);
            [0, 1].map(|side| {
                let mut values = Array2::zeros((genes.len().next_multiple_of(4), condition(data, side).ncols()));
                let source = condition(data, side).slice_axis_move(Axis(0), genes.clone().into());
                values.slice_axis_mut(Axis(0), (..genes.len()).into()).assign(&source);
                Rows::new(&values)
            })
        };
        let [(case_mean, case_sd), (control_mean, control_sd)] = [0, 1].map(|side| all_pairs(condition(data, side)));
        Self {
            rows: (0..block_count(gene_count, BLOCK_GENES)).map(rows).collect(),
            scales: [case_sd, control_sd].map(|sd| (1.0 / sd) as f32),
            shift: (case_mean / case_sd - control_mean / control_sd) as f32,
        }
    }

    /// The sums for the genes of the tile's rows, then for those of its columns.
    fn tile(&self, data: &Conditions, [rows, columns]: [Range<usize>; 2]) -> Vec<Sums<f32>> {
        let mut of_rows = vec![[0.0; 6]; rows.len() * BLOCK_GENES];
        let mut of_columns = vec![[f32x4::ZERO; 6]; columns.len() * BLOCK_GENES / 4];
        let mut mirrored = [[f32x4::ZERO; 6]; BLOCK_GENES / 4];
        for (row, of_rows) in rows.zip(of_rows.chunks_mut(BLOCK_GENES)) {
            for (column, of_columns) in columns.clone().zip(of_columns.chunks_mut(BLOCK_GENES / 4)) {
                if column >= row {
                    // A block on the diagonal holds each of its pairs twice, and its rows count them all.
                    self.add_block(
                        data,
                        [row, column],
                        of_rows,
                        if column == row { &mut mirrored } else { of_columns },
                    );
                }
            }
        }
        let lanes = |sums: &Sums<f32x4>| [0, 1, 2, 3].map(|lane| sums.map(|sum| sum.to_array()[lane]));
        of_rows.extend(of_columns.iter().flat_map(lanes));
        of_rows
    }

    fn add_block(&self, data: &Conditions, at: [usize; 2], of_rows: &mut [Sums<f32>], of_columns: &mut [Sums<f32x4>]) {
        let pair = [0, 1].map(|side| {
            let mut correlations = self.rows[at[1]][side].correlate(&self.rows[at[0]][side]);
            if at[0] == at[1] {
                correlations.diag_mut().fill(0.0);
            }
            let width = correlations.ncols();
            let (correlations, _) = correlations.into_raw_vec_and_offset();
            let (mut z, is_near_one) = fisher_z(&correlations);
            if is_near_one {
                for entry in (0..z.len()).filter(|&entry| correlations[entry].abs() > NEARLY_ONE) {
                    let genes = [at[0] * BLOCK_GENES + entry / width, at[1] * BLOCK_GENES + entry % width];
                    z[entry] = exact_z(condition(data, side), genes);
                }
            }
            (correlations, z, width)
        });
        let [(case, case_z, width), (control, control_z, _)] = &pair;
        for (first, sums) in (0..case.len()).step_by(*width).zip(of_rows) {
            let row = [case, control, case_z, control_z].map(|values| values[first..first + width].as_chunks().0);
            let added = self.add_row(row, of_columns);
            sums.iter_mut().zip(added).for_each(|(sum, added)| *sum += lane_sum(added));
        }
    }

    #[inline(never)]
    fn add_row(&self, [case, control, a, b]: [&[[f32; 4]]; 4], of_columns: &mut [Sums<f32x4>]) -> Sums<f32x4> {
        let ([case_scale, control_scale], shift) = (self.scales.map(f32x4::splat), f32x4::splat(self.shift));
        let mut of_row = [f32x4::ZERO; 6];
        for ((((&case, &control), &a), &b), of_column) in case.iter().zip(control).zip(a).zip(b).zip(of_columns) {
            let (a, b) = (f32x4::from_array(a), f32x4::from_array(b));
            let distance = f32x4::from_array(case) * case_scale - f32x4::from_array(control) * control_scale - shift;
            let terms = [a, b, a * a, b * b, a * b, distance.abs()];
            for at in 0..6 {
                of_row[at] += terms[at];
                of_column[at] += terms[at];
            }
        }
        of_row
    }
}

/// atanh of each correlation to 1e-5, and whether any is beyond [`NEARLY_ONE`], where it is not to be trusted.
///
/// atanh r is half the logarithm of (1 + r) / (1 - r). The floats' bits give that ratio's nearest power of two, and
/// a short series does the rest.
#[inline(never)]
fn fisher_z(correlations: &[f32]) -> (Vec<f32>, bool) {
    let (mut z, mut largest) = (vec![0.0; correlations.len()], f32x4::ZERO);
    for (z, &r) in z.as_chunks_mut::<4>().0.iter_mut().zip(correlations.as_chunks::<4>().0) {
        let r = f32x4::from_array(r);
        largest = largest.fast_max(r.abs());
        let (above, below) = (f32x4::ONE + r, cast::<_, i32x4>(f32x4::ONE - r));
        let power = (cast::<_, i32x4>(above) - below + i32x4::splat(1 << 22)) & i32x4::splat(-1 << 23);
        let below: f32x4 = cast(below + power);
        let rest = (above - below) / (above + below);
        let square = rest * rest;
        let series = rest + rest * square * (square * 0.2 + 1.0 / 3.0);
        *z = (power.round_float() * (LN_2 / (1 << 24) as f32) + series).to_array();
    }
    (z, largest.to_array().iter().any(|&size| size > NEARLY_ONE))
}

fn exact_z(values: ArrayView2<f32>, genes: [usize; 2]) -> f32 {
    let [a, b] = genes.map(|gene| values.row(gene));
    let (mut aa, mut bb, mut ab) = (0.0, 0.0, 0.0);
    for (a, b) in a.iter().zip(b).map(|(&a, &b)| (f64::from(a), f64::from(b))) {
        (aa, bb, ab) = (aa + a * a, bb + b * b, ab + a * b);
    }
    libm::atanh((ab / (aa * bb).sqrt()).clamp(-CLIP, CLIP)) as f32
}

/// The blocks of the rows and of the columns of each tile on or above the diagonal.
fn tiles(gene_count: usize) -> Vec<[Range<usize>; 2]> {
    let blocks = block_count(gene_count, BLOCK_GENES);
    let side = block_count(blocks, TILE_BLOCKS);
    (0..side)
        .flat_map(|row| (row..side).map(move |column| [row, column].map(|at| block(at, blocks, TILE_BLOCKS))))
        .collect()
}

#[derive(Serialize, Deserialize)]
pub struct Tile {
    #[serde(with = "packed")]
    sums: Vec<Sums<f32>>,
    shift: f32,
}

impl Neighbourhoods {
    /// Within one task.
    pub fn of(data: &Conditions) -> Self {
        let (blocks, gene_count) = (Blocks::new(data), data.values.nrows());
        let tile = |place| Tile { sums: blocks.tile(data, place), shift: blocks.shift };
        Self::from_tiles(gene_count, tiles(gene_count).into_iter().map(tile))
    }

    pub async fn compute(job: &Job, data: Shared<Conditions>, gene_count: usize) -> Self {
        let done = job.stage("Correlating all pairs of genes", 1.0, &SumTile { data }, tiles(gene_count).len()).await;
        Self::from_tiles(gene_count, done.into_iter())
    }

    fn from_tiles(gene_count: usize, done: impl Iterator<Item = Tile>) -> Self {
        let (mut totals, mut shift) = (vec![[0.0; 6]; gene_count.next_multiple_of(BLOCK_GENES)], 0.0);
        for (place, tile) in tiles(gene_count).into_iter().zip(done) {
            let genes = place.into_iter().flat_map(|blocks| blocks.start * BLOCK_GENES..blocks.end * BLOCK_GENES);
            for (gene, sums) in genes.zip(tile.sums) {
                totals[gene].iter_mut().zip(sums).for_each(|(total, sum)| *total += f64::from(sum));
            }
            shift = f64::from(tile.shift);
        }
        let partners = gene_count as f64 - 1.0;
        // A gene itself and the rows of padding entered as correlations of 0, which add only to the distance.
        let surplus = (gene_count.next_multiple_of(4) as f64 - partners) * shift.abs();
        let scores = |&[a, b, aa, bb, ab, distance]: &Sums<f64>| {
            let spread = ((aa - a * a / partners) * (bb - b * b / partners)).sqrt();
            ((ab - a * b / partners) / spread, distance - surplus)
        };
        let (lns, d_score) = totals[..gene_count].iter().map(scores).unzip();
        Self { lns, d_score }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct SumTile {
    data: Shared<Conditions>,
}

impl Task for SumTile {
    type Output = Tile;

    fn run(&self, index: usize, worker: &Worker) -> Tile {
        let (data, blocks) = (worker.get(self.data), worker.derived(self.data, Blocks::new));
        Tile { sums: blocks.tile(&data, tiles(data.values.nrows()).swap_remove(index)), shift: blocks.shift }
    }
}
