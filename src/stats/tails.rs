//! Tail probabilities, as logarithms so that the smallest stay numbers.

use std::f64::consts::{LN_2, SQRT_2};

use libm::{erfc, exp, lgamma, log, log1p};
use serde::{Deserialize, Serialize};

/// The level below which a p-value or a q-value counts as significant.
pub const LEVEL: f64 = 0.05;

/// The natural logarithm of a probability. NaN stands for "no test was made".
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct LnP(pub f64);

impl LnP {
    pub(crate) const MISSING: Self = Self(f64::NAN);

    pub(crate) fn of(probability: f64) -> Self {
        Self(log(probability))
    }

    /// The p-value of a permutation test in which `extreme` of `draws` reached the observed statistic.
    pub(crate) fn of_permutations(extreme: usize, draws: usize) -> Self {
        Self::of((1 + extreme) as f64 / (1 + draws) as f64)
    }

    /// The natural logarithm; NaN if it is missing.
    pub fn ln(self) -> f64 {
        self.0
    }

    /// Orders tests from the most significant, with the missing ones last.
    pub(crate) fn sort_key(self) -> f64 {
        if self.is_missing() { f64::INFINITY } else { self.ln() }
    }

    /// Whether there was no test.
    pub fn is_missing(self) -> bool {
        self.ln().is_nan()
    }

    /// The probability itself, which is 0 if it is too small for an `f64`.
    pub fn probability(self) -> f64 {
        exp(self.ln())
    }

    /// Its negative logarithm to base 10.
    pub fn minus_log10(self) -> f64 {
        0.0 - self.ln() / std::f64::consts::LN_10
    }

    /// The larger of two: the test that both hold. It is missing if this one is.
    pub(crate) fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// Whether it is less than `level`.
    pub fn is_below(self, level: f64) -> bool {
        self.ln() < log(level)
    }

    /// The probability to `digits` significant digits, however small it is.
    pub(crate) fn to_text(self, digits: usize) -> String {
        if !self.ln().is_finite() {
            return if self.is_missing() { "NA" } else { "0" }.into();
        }
        let power = (-self.minus_log10()).floor();
        let scientific = format!("{:.*e}", digits - 1, libm::exp10(-self.minus_log10() - power));
        // Rounding can carry the mantissa to 10.
        let (mantissa, carry) = scientific.split_once('e').expect("written with an exponent");
        let power = power as i64 + carry.parse::<i64>().expect("an exponent is a whole number");
        if power >= -3 {
            format!("{:.*}", (digits as i64 - 1 - power).max(0) as usize, self.probability())
        } else {
            format!("{mantissa}e{power}")
        }
    }
}

impl std::fmt::Display for LnP {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.to_text(2))
    }
}

pub fn normal_cdf(z: f64) -> f64 {
    0.5 * erfc(-z / SQRT_2)
}

pub fn normal_two_sided(z: f64) -> LnP {
    if z.abs() < 30.0 { LnP::of(erfc(z.abs() / SQRT_2)) } else { chi_square_upper(z * z, 1.0) }
}

pub fn normal_upper(z: f64) -> LnP {
    if z > 0.0 { LnP(normal_two_sided(z).ln() - LN_2) } else { LnP(log1p(-normal_cdf(z))) }
}

/// The size of z that has this two-sided p-value, to 5e-4 (Abramowitz and Stegun 26.2.23).
pub fn normal_size(p: LnP) -> f64 {
    let t = (2.0 * (std::f64::consts::LN_2 - p.ln())).sqrt();
    (t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308)))).max(0.0)
}

pub fn chi_square_upper(statistic: f64, degrees: f64) -> LnP {
    gamma_upper(statistic / 2.0, degrees / 2.0)
}

pub fn student_two_sided(t: f64, degrees: f64) -> LnP {
    f_upper(t * t, 1.0, degrees)
}

pub fn f_upper(statistic: f64, numerator: f64, denominator: f64) -> LnP {
    beta_lower(denominator / (denominator + numerator * statistic), denominator / 2.0, numerator / 2.0)
}

/// P(X >= count) for a Poisson variable.
pub fn poisson_upper(count: usize, mean: f64) -> LnP {
    if count == 0 { LnP(0.0) } else { gamma_lower(mean, count as f64) }
}

/// The upper tail of the gamma distribution with unit scale.
pub fn gamma_upper(x: f64, shape: f64) -> LnP {
    let (_, upper) = gamma_tails(x, shape);
    LnP(upper)
}

/// Its lower tail.
pub fn gamma_lower(x: f64, shape: f64) -> LnP {
    let (lower, _) = gamma_tails(x, shape);
    LnP(lower)
}

/// The logarithms of the lower and the upper tail.
fn gamma_tails(x: f64, shape: f64) -> (f64, f64) {
    if x.is_nan() {
        return (x, x);
    } else if x <= 0.0 {
        return (f64::NEG_INFINITY, 0.0);
    } else if x.is_infinite() {
        return (0.0, f64::NEG_INFINITY);
    }
    let front = shape * log(x) - x - lgamma(shape);
    if x < shape + 1.0 {
        let lower = front + log(falling_series(|step| x / (shape + step)) / shape);
        (lower, complement(lower))
    } else {
        let fraction = continued_fraction(x + 1.0 - shape, |k| (-k * (k - shape), x + 1.0 - shape + 2.0 * k));
        let upper = front - log(fraction);
        (complement(upper), upper)
    }
}

/// The lower tail of the beta distribution.
pub fn beta_lower(x: f64, a: f64, b: f64) -> LnP {
    if x.is_nan() {
        return LnP::MISSING;
    } else if x <= 0.0 || x >= 1.0 {
        return LnP::of(x.clamp(0.0, 1.0));
    }
    let direct = |x: f64, a: f64, b: f64| {
        let fraction = continued_fraction(1.0, |k| {
            let m = (k / 2.0).floor();
            let top = if k == 2.0 * m { m * (b - m) } else { -(a + m) * (a + b + m) };
            (top * x / ((a + k - 1.0) * (a + k)), 1.0)
        });
        lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x) - log(a * fraction)
    };
    LnP(if x < (a + 1.0) / (a + b + 2.0) { direct(x, a, b) } else { complement(direct(1.0 - x, b, a)) })
}

/// P(X >= hits) when `drawn` items are taken from `total`, of which `marked` are marked: one-sided Fisher's test.
pub fn hypergeometric_upper(hits: usize, total: usize, marked: usize, drawn: usize) -> LnP {
    if hits <= (marked + drawn).saturating_sub(total) {
        return LnP(0.0);
    } else if hits > marked.min(drawn) {
        return LnP(f64::NEG_INFINITY);
    }
    let [x, total, marked, drawn] = [hits, total, marked, drawn].map(|count| count as f64);
    // Always sum away from the mode, so that the terms fall.
    let tail = |x: f64, marked: f64| {
        let first = ln_choose(marked, x) + ln_choose(total - marked, drawn - x) - ln_choose(total, drawn);
        let ratio = |k: f64| (marked - k + 1.0) * (drawn - k + 1.0) / (k * (total - marked - drawn + k));
        first + log(falling_series(|step| ratio(x + step)))
    };
    LnP(if x * total > marked * drawn { tail(x, marked) } else { complement(tail(drawn - x + 1.0, total - marked)) })
}

/// The statistic at which a falling `tail` reaches `level`, by bisection over the non-negative numbers.
pub fn critical_value(level: LnP, tail: impl Fn(f64) -> LnP) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    while tail(high) > level {
        (low, high) = (high, 2.0 * high);
    }
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        *(if tail(middle) > level { &mut low } else { &mut high }) = middle;
    }
    high
}

/// Benjamini-Hochberg q-values. Missing tests stay missing and are not counted.
pub fn q_values(p: &[LnP]) -> Vec<LnP> {
    let mut order: Vec<usize> = (0..p.len()).filter(|&index| !p[index].is_missing()).collect();
    order.sort_by(|&a, &b| p[a].ln().total_cmp(&p[b].ln()));
    let mut q = vec![LnP::MISSING; p.len()];
    let mut smallest = 0.0_f64;
    for (rank, &index) in order.iter().enumerate().rev() {
        smallest = smallest.min(p[index].ln() + log(order.len() as f64 / (rank + 1) as f64));
        q[index] = LnP(smallest);
    }
    q
}

fn ln_choose(n: f64, k: f64) -> f64 {
    lgamma(n + 1.0) - lgamma(k + 1.0) - lgamma(n - k + 1.0)
}

fn complement(ln_p: f64) -> f64 {
    log1p(-exp(ln_p).min(1.0))
}

/// 1 + r(1) + r(1) r(2) + ...
fn falling_series(ratio: impl Fn(f64) -> f64) -> f64 {
    let (mut term, mut sum, mut step) = (1.0, 1.0, 1.0);
    while term > sum * f64::EPSILON {
        term *= ratio(step);
        sum += term;
        step += 1.0;
    }
    sum
}

/// `first + a1 / (b1 + a2 / (b2 + ...))` by Lentz's method, where `terms(k)` is `(ak, bk)`.
fn continued_fraction(first: f64, terms: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |value: f64| if value == 0.0 { 1e-300 } else { value };
    let (mut value, mut c, mut d) = (first, first, 0.0);
    for k in 1..100_000 {
        let (a, b) = terms(f64::from(k));
        d = 1.0 / nonzero(b + a * d);
        c = nonzero(b + a / c);
        value *= c * d;
        if (c * d - 1.0).abs() < 1e-15 {
            break;
        }
    }
    value
}
