//! How well two ways of sorting the same things agree.

/// The adjusted Rand index of two labellings: 1 if they make the same groups, and 0 on average by chance.
pub fn adjusted_rand(first: &[usize], second: &[usize]) -> f64 {
    let [height, width] = [first, second].map(|labels| labels.iter().max().map_or(1, |largest| largest + 1));
    let mut table = vec![0u32; height * width];
    first.iter().zip(second).for_each(|(row, column)| table[row * width + column] += 1);
    let pairs = |count: u32| f64::from(count) * (f64::from(count) - 1.0) / 2.0;
    let in_both: f64 = table.iter().copied().map(pairs).sum();
    let in_first: f64 = table.chunks(width).map(|row| pairs(row.iter().sum())).sum();
    let in_second: f64 = (0..width).map(|column| pairs(table[column..].iter().step_by(width).sum())).sum();
    let by_chance = in_first * in_second / pairs(first.len() as u32);
    let room = (in_first + in_second) / 2.0 - by_chance;
    if room > 0.0 { (in_both - by_chance) / room } else { 0.0 }
}

/// The agreement of a labelling with the closest of some others.
pub fn best_agreement(labels: &[usize], others: &[Vec<usize>]) -> f64 {
    others.iter().map(|other| adjusted_rand(labels, other)).fold(0.0, f64::max)
}

/// For each of `count` items, the group that gives it the most weight, numbered from 1; 0 if it is in none.
pub fn partition(count: usize, groups: impl Iterator<Item = Vec<(usize, f32)>>) -> Vec<usize> {
    let mut best = vec![(0, 0.0); count];
    for (members, group) in groups.zip(1..) {
        for (item, weight) in members {
            let (_, heaviest) = best[item];
            if weight > heaviest {
                best[item] = (group, weight);
            }
        }
    }
    best.into_iter().map(|(factor, _)| factor).collect()
}
