//! The screen's fast path: four Cox models of one covariate each, side by side in vector lanes.

use wide::f64x4;

use super::{Estimate, RiskSets};

const MAX_STEPS: usize = 7;
const SMALLEST_STEP: f64 = 2e-6;
/// [`exp`] is accurate to about 1e-9 up to here.
const LARGEST_EXPONENT: f64 = 10.0;

impl RiskSets {
    /// Estimates per standard deviation. A score that has gaps, or needs more than plain Newton steps, gets none.
    #[inline(never)]
    pub(super) fn fit_four(&self, scores: [&[f32]; 4]) -> [Option<Estimate>; 4] {
        let gather = |&patient: &usize| f64x4::from(scores.map(|score| f64::from(score[patient])));
        let mut values: Vec<f64x4> = self.order.iter().map(gather).collect();
        let reach = standardise(&mut values);
        let observed = self.events.iter().fold(f64x4::ZERO, |sum, &place| sum + values[place]);
        let (mut risks, mut log_hr, mut estimates) = (vec![f64x4::ONE; values.len()], f64x4::ZERO, [None; 4]);
        for _ in 0..MAX_STEPS {
            let (expected, information) = self.moments(&values, &risks);
            let step = (observed - expected) / information;
            log_hr += step;
            let mut is_finished = true;
            for (lane, estimate) in estimates.iter_mut().enumerate().filter(|(_, estimate)| estimate.is_none()) {
                let [log_hr, step, information, reach] =
                    [log_hr, step, information, reach].map(|all| all.to_array()[lane]);
                let is_sound = information > 1e-6 && log_hr.abs() * reach < LARGEST_EXPONENT;
                if is_sound && step.abs() < SMALLEST_STEP {
                    *estimate = Some(Estimate { log_hr, se: 1.0 / information.sqrt() });
                } else if is_sound {
                    is_finished = false;
                }
            }
            if is_finished {
                break;
            }
            risks.iter_mut().zip(&values).for_each(|(risk, &value)| *risk = exp(log_hr * value));
        }
        estimates
    }

    /// The sums over events of the mean and of the variance among those at risk.
    #[inline(never)]
    fn moments(&self, values: &[f64x4], risks: &[f64x4]) -> (f64x4, f64x4) {
        let add = |[total, first, second]: [f64x4; 3], (&value, &risk): (&f64x4, &f64x4)| {
            [total + risk, first + risk * value, second + risk * value * value]
        };
        let sum = |start, places: &std::ops::Range<usize>| {
            values[places.clone()].iter().zip(&risks[places.clone()]).fold(start, add)
        };
        let (mut at_risk, mut means, mut variances) = ([f64x4::ZERO; 3], f64x4::ZERO, f64x4::ZERO);
        let mut shares = self.shares.iter();
        for time in &self.times {
            at_risk = sum(if time.starts_stratum { [f64x4::ZERO; 3] } else { at_risk }, &time.joined);
            let tied = sum([f64x4::ZERO; 3], &time.failed);
            for &share in shares.by_ref().take(time.failed.len()) {
                let jump = f64x4::ONE / (at_risk[0] + tied[0] * share);
                let mean = (at_risk[1] + tied[1] * share) * jump;
                means += mean;
                variances += (at_risk[2] + tied[2] * share) * jump - mean * mean;
            }
            at_risk = [at_risk[0] + tied[0], at_risk[1] + tied[1], at_risk[2] + tied[2]];
        }
        (means, variances)
    }
}

/// Brings each lane to mean 0 and variance 1 (divisor n - 1), and returns its largest size.
fn standardise(values: &mut [f64x4]) -> f64x4 {
    let count = values.len() as f64;
    let mean = values.iter().fold(f64x4::ZERO, |sum, &value| sum + value) / count;
    let (squares, largest) = values.iter().fold((f64x4::ZERO, f64x4::ZERO), |(squares, largest), &value| {
        (squares + (value - mean) * (value - mean), largest.fast_max((value - mean).abs()))
    });
    let scale = f64x4::ONE / (squares / (count - 1.0)).sqrt();
    values.iter_mut().for_each(|value| *value = (*value - mean) * scale);
    largest * scale
}

/// Taylor's series at a 64th of the exponent, squared six times. Unlike `libm`, it has no branches.
#[inline(always)]
fn exp(exponent: f64x4) -> f64x4 {
    let x = exponent * (1.0 / 64.0);
    let square = x * x;
    let low = (x + 1.0) + square * (x * (1.0 / 6.0) + 0.5);
    let high = (x * (1.0 / 120.0) + 1.0 / 24.0) + square * (x * (1.0 / 5040.0) + 1.0 / 720.0);
    (0..6).fold(low + square * square * high, |power, _| power * power)
}
