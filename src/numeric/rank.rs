//! Orders, ranks and quantiles. Ties keep their original order, and values must not be missing.

/// Indices from the smallest value to the largest.
pub fn ascending<T: Copy + Into<f64>>(values: &[T]) -> Vec<usize> {
    order_by_key(values.iter().map(|&value| value.into()).collect())
}

/// Indices from the largest value to the smallest.
pub fn descending<T: Copy + Into<f64>>(values: &[T]) -> Vec<usize> {
    order_by_key(values.iter().map(|&value| -value.into()).collect())
}

fn order_by_key(keys: Vec<f64>) -> Vec<usize> {
    // Adding zero makes -0 and 0 one value.
    let mut pairs: Vec<(f64, usize)> = keys.into_iter().map(|key| key + 0.0).zip(0..).collect();
    pairs.sort_unstable_by(|(a, a_index), (b, b_index)| a.total_cmp(b).then(a_index.cmp(b_index)));
    pairs.into_iter().map(|(_, index)| index).collect()
}

/// Ranks from 1, smallest first; tied values share the mean of their ranks.
pub fn mid_ranks<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in ascending(values).chunk_by(|&a, &b| values[a].into() == values[b].into()) {
        for &index in tied {
            ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0;
        }
        below += tied.len();
    }
    ranks
}

pub fn sorted<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
    let mut values: Vec<f64> = values.iter().map(|&value| value.into()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The quantile of sorted values by linear interpolation (R's default); NaN if there are none.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = share * last as f64;
    let below = position as usize;
    sorted[below] + (position - below as f64) * (sorted[last.min(below + 1)] - sorted[below])
}

pub fn median<T: Copy + Into<f64>>(values: &[T]) -> f64 {
    quantile(&sorted(values), 0.5)
}

/// The rank from 1 of each of some keys that are in order. Equal keys share the mean of their places.
pub fn ranks_in_order<Key: PartialEq>(keys: &[Key]) -> Vec<f64> {
    let mut ranks = Vec::with_capacity(keys.len());
    for tied in keys.chunk_by(|a, b| a == b) {
        let rank = ranks.len() as f64 + (tied.len() + 1) as f64 / 2.0;
        ranks.extend(std::iter::repeat_n(rank, tied.len()));
    }
    ranks
}
