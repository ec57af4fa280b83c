//! Columns that are no samples and rows that are no patients, told by their names or by how they follow from the rest.

use super::peek::{Line, Peek};
use crate::{
    formats::{
        cells::{number, slug},
        ranking::is_result_column,
    },
    numeric::{
        rank::{quantile, sorted},
        vector::Moments,
    },
};

const STATISTICS: &str = "mean means avg average median min minimum max maximum sum total totals sd stdev stddev std \
    deviation sem variance cv range iqr rowmeans rowsums basemean aveexpr";
const TESTS: &str =
    "detection pval pvalue pvalues padj fdr qvalue logfc log2fc log2foldchange foldchange lfcse threshold";
/// At most this many summaries are looked for at either end.
const MOST_AT_AN_END: usize = 5;
/// A summary must be seen to follow from the rest this many times.
const FEWEST_AGREEING: usize = 3;

fn has_word(name: &str, words: &str) -> bool {
    slug(name).split('_').any(|word| words.split_whitespace().any(|known| known == word))
}

/// Whether a row's label is a statistic, such as `Mean` or `Std. dev.`.
pub fn is_summary_label(label: &str) -> bool {
    let is_filler = |word: &str| ["", "dev", "standard", "grand", "overall", "of", "all", "patients"].contains(&word);
    label.len() < 30
        && !label.contains(|letter: char| letter.is_ascii_digit())
        && has_word(label, STATISTICS)
        && slug(label).split('_').all(|word| is_filler(word) || has_word(word, STATISTICS))
}

/// Whether a heading is that of a test of each gene.
pub fn is_result(name: &str) -> bool {
    is_result_column(name) || has_word(name, "logfc log2fc log2foldchange")
}

/// Whether a column's heading says that it sums up or tests the samples.
pub fn is_test_column(peek: &Peek, at: usize) -> bool {
    let (name, words) = (peek.header.cell(at), slug(peek.header.cell(at)));
    // A sample can be called `30_min_1`, so a statistic's name counts only without digits.
    let has_digits = name.replace("log2", "").contains(|letter: char| letter.is_ascii_digit());
    // `T` or `voom_t` is a statistic only beside `logFC` or `voom_logFC`.
    let (start, last) = words.split_at(words.rfind('_').map_or(0, |mark| mark + 1));
    let has_fold_change = || {
        peek.headings().iter().take(60).any(|other| {
            is_result(other) && slug(other).strip_prefix(start).is_some_and(|rest| rest.starts_with("log"))
        })
    };
    name.starts_with('%')
        || has_word(name, TESTS)
        || words.contains("p_val")
        || is_result_column(name)
        || !has_digits && has_word(name, STATISTICS)
        || at < 60 && ["t", "b", "f", "z", "p", "q", "lr", "se", "logcpm"].contains(&last) && has_fold_change()
}

/// Whether a cell is one of the usual statistics of these numbers, as far as it has digits.
fn is_statistic_of(cell: &str, statistics: &[f64; 6]) -> [bool; 6] {
    let decimals = cell.rfind(['.', ',']).map_or(0, |mark| cell.len() - mark - 1);
    let rounding = 0.5 * libm::pow(10.0, -(decimals as f64));
    let value = number(cell).unwrap_or(f64::NAN);
    statistics.map(|statistic| (value - statistic).abs() <= rounding + 1e-6 * statistic.abs())
}

fn statistics<'a>(cells: impl Iterator<Item = &'a str>) -> Option<[f64; 6]> {
    let numbers = sorted(&cells.filter_map(number).collect::<Vec<_>>());
    let [least, _, _, .., most] = numbers[..] else { return None };
    let moments = Moments::of(&numbers);
    let sum = moments.mean * numbers.len() as f64;
    // Where the numbers hardly differ, any of them passes for their mean.
    (most - least > 2.0).then(|| [moments.mean, sum, least, most, quantile(&numbers, 0.5), moments.sample_sd()])
}

/// Whether each of the `suspects` places is one statistic of the `rest`, in every one of the series that shows any.
fn follow_from<'a>(suspects: &[usize], rest: &[usize], series: usize, cell: impl Fn(usize, usize) -> &'a str) -> bool {
    let (mut fits, mut agreeing) = (vec![[true; 6]; suspects.len()], 0);
    for one in 0..series {
        let Some(statistics) = statistics(rest.iter().map(|&place| cell(one, place))) else { continue };
        for (fits, &place) in fits.iter_mut().zip(suspects) {
            let found = is_statistic_of(cell(one, place), &statistics);
            fits.iter_mut().zip(found).for_each(|(fits, found)| *fits &= found);
            if !fits.contains(&true) {
                return false;
            }
        }
        agreeing += 1;
    }
    agreeing >= FEWEST_AGREEING
}

/// Those of a matrix's columns of numbers that are no samples.
pub fn summary_columns(peek: &Peek, body: &[&Line], values: &[usize]) -> Vec<usize> {
    let (mut found, mut rest): (Vec<usize>, Vec<usize>) = values.iter().partition(|&&at| is_test_column(peek, at));
    if rest.is_empty() {
        return Vec::new();
    }
    let numbers = |at: usize| body.iter().filter_map(move |line| number(line.cell(at)));
    // Detection p-values stand after each sample.
    let is_share = |at: usize| numbers(at).all(|value| (0.0..=1.0).contains(&value));
    let is_large = |at: usize| 2 * numbers(at).filter(|&value| value > 2.0).count() > body.len();
    if let (pairs @ [_, _, ..], []) = rest.as_chunks::<2>()
        && body.len() >= 10
        && pairs.iter().all(|&[sample, test]| is_share(test) && is_large(sample))
    {
        found.extend(pairs.iter().map(|[_, test]| test));
        rest = pairs.iter().map(|[sample, _]| *sample).collect();
    }
    // With few rows a sample could pass for a summary by chance.
    let rows = if body.len() >= 10 { body.len().min(20) } else { 0 };
    let mut ends: Vec<(usize, usize)> = (0..=MOST_AT_AN_END).flat_map(|count| [(count, 0), (0, count)]).collect();
    ends.retain(|(first, last)| (1..rest.len().saturating_sub(3)).contains(&(first + last)));
    for (first, last) in ends.into_iter().rev() {
        let suspects = [&rest[..first], &rest[rest.len() - last..]].concat();
        if follow_from(&suspects, &rest[first..rest.len() - last], rows, |row, column| body[row].cell(column)) {
            found.extend(suspects);
            break;
        }
    }
    found
}

/// The lines at the end of a whole table of patients that sum up those above.
pub fn summary_rows(body: &[&Line], values: &[usize]) -> Vec<u64> {
    let places: Vec<usize> = (0..body.len()).collect();
    let is_summary = |count: &usize| {
        let (rest, suspects) = places.split_at(body.len() - count);
        // A patient's rounded values can be near the means by chance, but hardly with the same blanks as a summary.
        let is_unlike = |&row: &usize| body[row].filled() < body[rest[rest.len() - 1]].filled() || values.len() >= 8;
        rest.len() >= 8
            && suspects.iter().all(is_unlike)
            && follow_from(suspects, rest, values.len().min(20), |column, row| body[row].cell(values[column]))
    };
    let count = (1..=MOST_AT_AN_END.min(body.len())).rev().find(is_summary).unwrap_or(0);
    body[body.len() - count..].iter().map(|line| line.number).collect()
}
