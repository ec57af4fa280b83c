//! Mutual information by adaptive partitioning of the plane of ranks, as in ARACNE.
//!
//! Cells are always halved at the same ranks. So a gene is stored as one set of samples for each depth, those that
//! fall in the upper half there, and a cell's counts are counts of bits.

/// A cell is split when chi-square over its quarters exceeds this many tenths. Whole numbers keep ties exact.
const CRITICAL: u64 = 78;

/// One gene's ranks.
pub struct Halves {
    planes: Vec<u64>,
}

pub struct Partitioner {
    samples: usize,
    words: usize,
    depths: usize,
    logs: Vec<f64>,
    /// The samples of the cell at each depth of the descent.
    cells: Vec<u64>,
}

impl Partitioner {
    pub fn new(samples: usize) -> Self {
        let (words, depths) = (samples.div_ceil(64), samples.next_power_of_two().ilog2() as usize);
        let logs = (0..=samples).map(|count| libm::log(count.max(1) as f64)).collect();
        let mut cells = vec![0; words * (depths + 1)];
        (0..samples).for_each(|sample| cells[sample / 64] |= 1 << (sample % 64));
        Self { samples, words, depths, logs, cells }
    }

    /// From each sample's rank, counted from 0 and without ties.
    pub fn halves(&self, ranks: &[u32]) -> Halves {
        let mut planes = vec![0; self.words * self.depths];
        for (sample, &rank) in ranks.iter().enumerate() {
            let (mut place, mut width) = (rank as usize, self.samples);
            for plane in planes.chunks_mut(self.words) {
                let lower = width.div_ceil(2);
                plane[sample / 64] |= u64::from(place >= lower) << (sample % 64);
                (place, width) = if place >= lower { (place - lower, width - lower) } else { (place, lower) };
            }
        }
        Halves { planes }
    }

    /// In nats.
    #[inline(never)]
    pub fn information(&mut self, x: &Halves, y: &Halves) -> f64 {
        let Self { samples, words, logs, cells, .. } = self;
        let (root, deeper) = cells.split_at_mut(*words);
        let counts = quarters(root, &x.planes, &y.planes, *samples);
        split(logs, root, deeper, [&x.planes, &y.planes], [*samples; 2], counts) / *samples as f64 + logs[*samples]
    }
}

/// The cell's `count` samples by quarter: bit 0 of the index is the upper half in x, and bit 1 in y.
#[inline(always)]
fn quarters(cell: &[u64], x: &[u64], y: &[u64], count: usize) -> [usize; 4] {
    let (mut right, mut top, mut both) = (0, 0, 0);
    for ((cell, x), y) in cell.iter().zip(x).zip(y) {
        right += u64::from((cell & x).count_ones());
        top += u64::from((cell & y).count_ones());
        both += u64::from((cell & x & y).count_ones());
    }
    let [right, top, both] = [right, top, both].map(|value| value as usize);
    [count + both - right - top, right - both, top - both, both]
}

/// The sum of `count * log(count / area)` over the leaves below a cell that is split.
fn split(
    logs: &[f64],
    cell: &[u64],
    deeper: &mut [u64],
    planes: [&[u64]; 2],
    widths: [usize; 2],
    counts: [usize; 4],
) -> f64 {
    let (child, deeper) = deeper.split_at_mut(cell.len());
    let [(x, next_x), (y, next_y)] = planes.map(|planes| planes.split_at(cell.len()));
    let mut sum = 0.0;
    for (quarter, count) in counts.into_iter().enumerate() {
        let is_upper = [quarter & 1, quarter >> 1];
        let widths = [0, 1].map(|axis| (widths[axis] + 1 - is_upper[axis]) / 2);
        if count > 2 {
            let [flip_x, flip_y] = is_upper.map(|upper| (upper as u64).wrapping_sub(1));
            for (((child, cell), x), y) in child.iter_mut().zip(cell).zip(x).zip(y) {
                *child = cell & (x ^ flip_x) & (y ^ flip_y);
            }
            let counts = quarters(child, next_x, next_y, count);
            let (squares, total) = (counts.iter().map(|&size| size as u64 * size as u64).sum::<u64>(), count as u64);
            if 40 * squares > total * (10 * total + CRITICAL) {
                sum += split(logs, child, deeper, [next_x, next_y], widths, counts);
                continue;
            }
        }
        sum += count as f64 * (logs[count] - logs[widths[0]] - logs[widths[1]]);
    }
    sum
}
