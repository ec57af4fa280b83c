//! WGCNA's soft threshold: the power of the correlations at which connectivities look most scale-free.

use libm::log10;

use crate::stats::regression::Line;

pub const POWERS: [usize; 15] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 20];
const BINS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum PowerRule {
    /// The best fit among falling lines, as the paper asks.
    BestFit,
    /// The package's own: the first fit above 0.85.
    FirstGoodFit,
}

impl PowerRule {
    /// The place of the chosen power among the fits, if any qualifies.
    pub fn choose(self, fits: &[Line]) -> Option<usize> {
        let falling = (0..fits.len()).rev().filter(|&at| fits[at].slope < 0.0 && !fits[at].r_squared.is_nan());
        match self {
            Self::BestFit => falling.max_by(|&a, &b| fits[a].r_squared.total_cmp(&fits[b].r_squared)),
            Self::FirstGoodFit => fits.iter().position(|fit| fit.r_squared > 0.85),
        }
    }
}

/// The line of log frequency on log connectivity, over ten equal bins.
pub fn scale_free_fit(connectivities: &[f64]) -> Line {
    let (low, high) = connectivities.iter().fold((f64::INFINITY, 0.0), |(low, high), &k| (k.min(low), k.max(high)));
    let (width, mut bins) = ((high - low) / BINS as f64, [(0.0, 0.0); BINS]);
    for &connectivity in connectivities {
        let (count, sum) = &mut bins[(((connectivity - low) / width).ceil() as usize).clamp(1, BINS) - 1];
        *count += 1.0;
        *sum += connectivity;
    }
    let point = |(at, (count, sum)): (usize, (f64, f64))| {
        let mean = if sum > 0.0 { sum / count } else { low + width * (at as f64 + 0.5) };
        (log10(mean), log10(count / connectivities.len() as f64 + 1e-9))
    };
    let (x, y): (Vec<f64>, Vec<f64>) = bins.into_iter().enumerate().map(point).unzip();
    Line::fit(&x, &y)
}
