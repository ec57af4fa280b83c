//! Robust locally weighted regression (Cleveland, J Am Stat Assoc 74:829, 1979).

use crate::numeric::rank::median;

const ROBUST_ROUNDS: usize = 3;
/// Local lines are fitted about this share of the range apart, and joined.
const ANCHOR_GAP: f64 = 0.01;
/// Residuals of this many times their median size get no weight.
const OUTLYING: f64 = 6.0;
const STEPS: usize = 4096;

/// A smooth curve, held at even steps so that it is quick to read millions of times. It is level beyond its ends.
pub struct Curve {
    start: f64,
    steps_per_unit: f64,
    heights: Vec<f64>,
}

impl Curve {
    /// Each local line is fitted to the nearest share `span` of the points, of which there must be two or more.
    pub fn lowess(mut points: Vec<(f64, f64)>, span: f64) -> Self {
        points.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let (xs, ys): (Vec<f64>, Vec<f64>) = points.into_iter().unzip();
        let (start, range) = (xs[0], xs[xs.len() - 1] - xs[0]);
        let neighbours = ((span * xs.len() as f64 + 1e-7) as usize).clamp(2, xs.len());
        let anchors = anchors(&xs, ANCHOR_GAP * range);
        let mut trust = vec![1.0; xs.len()];
        let fit = |trust: &[f64]| -> Vec<f64> {
            anchors.iter().map(|&anchor| local_line(&xs, &ys, trust, anchor, neighbours)).collect()
        };
        let mut heights = fit(&trust);
        for _ in 0..ROBUST_ROUNDS {
            let sizes: Vec<f64> = xs.iter().zip(&ys).map(|(&x, y)| (y - joined(&anchors, &heights, x)).abs()).collect();
            let limit = OUTLYING * median(&sizes);
            if limit == 0.0 {
                break;
            }
            for (trust, size) in trust.iter_mut().zip(sizes) {
                let root = (1.0 - (size / limit) * (size / limit)).max(0.0);
                *trust = root * root;
            }
            heights = fit(&trust);
        }
        let height = |step: usize| joined(&anchors, &heights, start + range * step as f64 / STEPS as f64);
        let steps_per_unit = if range > 0.0 { STEPS as f64 / range } else { 0.0 };
        Self { start, steps_per_unit, heights: (0..=STEPS + 1).map(height).collect() }
    }

    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        let position = ((x - self.start) * self.steps_per_unit).clamp(0.0, STEPS as f64);
        let step = position as u32;
        let (left, right) = (self.heights[step as usize], self.heights[step as usize + 1]);
        left + (position - f64::from(step)) * (right - left)
    }

    pub fn is_positive(&self) -> bool {
        self.heights.iter().all(|&height| height > 0.0)
    }
}

/// From the first value, each next is the last within `gap` or, if there is none, the first beyond.
fn anchors(xs: &[f64], gap: f64) -> Vec<f64> {
    let mut anchors = vec![xs[0]];
    let mut latest = xs[0];
    while latest < xs[xs.len() - 1] {
        let beyond = xs.partition_point(|&x| x <= latest + gap);
        latest = if xs[beyond - 1] > latest { xs[beyond - 1] } else { xs[beyond] };
        anchors.push(latest);
    }
    anchors
}

fn joined(anchors: &[f64], heights: &[f64], x: f64) -> f64 {
    let next = anchors.partition_point(|&anchor| anchor <= x).max(1);
    if next == anchors.len() {
        return heights[next - 1];
    }
    let share = (x - anchors[next - 1]) / (anchors[next] - anchors[next - 1]);
    heights[next - 1] + share * (heights[next] - heights[next - 1])
}

/// The height at `centre` of the line through its nearest points, with tricube weights.
#[inline(never)]
fn local_line(xs: &[f64], ys: &[f64], trust: &[f64], centre: f64, neighbours: usize) -> f64 {
    let mut first = 0;
    while first + neighbours < xs.len() && centre - xs[first] > xs[first + neighbours] - centre {
        first += 1;
    }
    let radius = (centre - xs[first]).max(xs[first + neighbours - 1] - centre).max(f64::MIN_POSITIVE);
    let [mut total, mut sum_x, mut sum_y, mut sum_xx, mut sum_xy] = [0.0; 5];
    for at in first..first + neighbours {
        let x = (xs[at] - centre) / radius;
        let root = 1.0 - (x * x * x).abs();
        let weight = trust[at] * root * root * root;
        total += weight;
        sum_x += weight * x;
        sum_y += weight * ys[at];
        sum_xx += weight * x * x;
        sum_xy += weight * x * ys[at];
    }
    if total <= 0.0 {
        return ys[xs.partition_point(|&x| x < centre)];
    }
    let (mean_x, mean_y) = (sum_x / total, sum_y / total);
    let spread = sum_xx / total - mean_x * mean_x;
    let slope = if spread > 1e-6 { (sum_xy / total - mean_x * mean_y) / spread } else { 0.0 };
    mean_y - slope * mean_x
}
