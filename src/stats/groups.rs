//! Tests of whether groups differ that assume nothing of the values' distribution.

use super::tails::{LnP, chi_square_upper, hypergeometric_upper};
use crate::numeric::{random::Random, rank::mid_ranks, vector::Moments};

/// Up to this many values, and in sparse tables, the chi-square distribution is too rough.
const FEW_VALUES: usize = 30;
const LEAST_EXPECTED: f64 = 5.0;
const SHUFFLES: usize = 2000;

#[derive(Clone, Copy)]
pub struct Verdict {
    pub p: LnP,
    pub test: &'static str,
}

fn sizes(labels: &[usize]) -> Vec<usize> {
    let mut sizes = vec![0; labels.iter().max().map_or(0, |last| last + 1)];
    labels.iter().for_each(|&label| sizes[label] += 1);
    sizes
}

fn present(sizes: &[usize]) -> Vec<usize> {
    (0..sizes.len()).filter(|&label| sizes[label] > 0).collect()
}

fn by_shuffling(groups: &[usize], statistic: impl Fn(&[usize]) -> f64, random: &mut Random) -> LnP {
    let (observed, mut shuffled) = (statistic(groups), groups.to_vec());
    let mut extreme = 0;
    for _ in 0..SHUFFLES {
        random.shuffle(&mut shuffled);
        extreme += usize::from(statistic(&shuffled) >= observed * (1.0 - 1e-9));
    }
    LnP::of_permutations(extreme, SHUFFLES)
}

/// The Kruskal-Wallis test, which for two groups is Wilcoxon's rank-sum test. Nothing if values or groups are all one.
pub fn compare_ranks(values: &[f64], groups: &[usize], random: &mut Random) -> Option<Verdict> {
    let (ranks, sizes) = (mid_ranks(values), sizes(groups));
    let (moments, present) = (Moments::of(&ranks), present(&sizes));
    if present.len() < 2 || moments.sd == 0.0 {
        return None;
    }
    let statistic = |groups: &[usize]| {
        let mut sums = vec![0.0; sizes.len()];
        groups.iter().zip(&ranks).for_each(|(&group, rank)| sums[group] += rank - moments.mean);
        let between: f64 = present.iter().map(|&group| sums[group] * sums[group] / sizes[group] as f64).sum();
        between / (moments.sample_sd() * moments.sample_sd())
    };
    let is_of_two = present.len() == 2;
    Some(if values.len() <= FEW_VALUES {
        let test = if is_of_two { "Wilcoxon, by shuffles" } else { "Kruskal-Wallis, by shuffles" };
        Verdict { p: by_shuffling(groups, statistic, random), test }
    } else {
        let test = if is_of_two { "Wilcoxon" } else { "Kruskal-Wallis" };
        Verdict { p: chi_square_upper(statistic(groups), present.len() as f64 - 1.0), test }
    })
}

/// Whether two labels of the same items are independent. Nothing if either is the same throughout.
pub fn compare_shares(levels: &[usize], groups: &[usize], random: &mut Random) -> Option<Verdict> {
    let (level_sizes, group_sizes, total) = (sizes(levels), sizes(groups), levels.len());
    let (rows, columns) = (present(&level_sizes), present(&group_sizes));
    if rows.len() < 2 || columns.len() < 2 {
        return None;
    } else if rows.len() == 2 && columns.len() == 2 {
        let hits =
            levels.iter().zip(groups).filter(|&(&level, &group)| level == rows[0] && group == columns[0]).count();
        return Some(Verdict { p: fisher(hits, total, level_sizes[rows[0]], group_sizes[columns[0]]), test: "Fisher" });
    }
    let cells = || rows.iter().flat_map(|&level| columns.iter().map(move |&group| (level, group)));
    let expected = |level: usize, group: usize| level_sizes[level] as f64 * group_sizes[group] as f64 / total as f64;
    let statistic = |groups: &[usize]| {
        let mut counts = ndarray::Array2::<f64>::zeros((level_sizes.len(), group_sizes.len()));
        levels.iter().zip(groups).for_each(|(&level, &group)| counts[[level, group]] += 1.0);
        let term = |(level, group): (usize, usize)| {
            let excess = counts[[level, group]] - expected(level, group);
            excess * excess / expected(level, group)
        };
        cells().map(term).sum::<f64>()
    };
    Some(if cells().all(|(level, group)| expected(level, group) >= LEAST_EXPECTED) {
        let degrees = (rows.len() - 1) * (columns.len() - 1);
        Verdict { p: chi_square_upper(statistic(groups), degrees as f64), test: "chi-square" }
    } else {
        Verdict { p: by_shuffling(groups, statistic, random), test: "chi-square, by shuffles" }
    })
}

/// Two-sided: the chance of every table that is no more likely than the one seen.
fn fisher(hits: usize, total: usize, marked: usize, drawn: usize) -> LnP {
    let ln_factorial = |count: usize| libm::lgamma(count as f64 + 1.0);
    let ln_weight = |hits: usize| {
        -[hits, marked - hits, drawn - hits, total + hits - marked - drawn].map(ln_factorial).iter().sum::<f64>()
    };
    let mut possible = (marked + drawn).saturating_sub(total)..=marked.min(drawn);
    let is_more_likely = |other: &usize| ln_weight(*other) > ln_weight(hits) + 1e-7;
    let (Some(first), Some(last)) = (possible.clone().find(is_more_likely), possible.rfind(is_more_likely)) else {
        return LnP(0.0);
    };
    let LnP(upper) = hypergeometric_upper(last + 1, total, marked, drawn);
    let LnP(lower) = hypergeometric_upper(drawn + 1 - first, total, total - marked, drawn);
    let larger = upper.max(lower);
    LnP((larger + libm::log(libm::exp(upper - larger) + libm::exp(lower - larger))).min(0.0))
}
