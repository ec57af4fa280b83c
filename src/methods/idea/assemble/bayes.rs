//! Naive Bayes on binned evidence.

use std::collections::BTreeMap;

use ndarray::Array2;

use crate::{
    numeric::{
        random::Random,
        rank::{descending, quantile, sorted},
        vector::row,
    },
    stats::basic::pearson,
};

/// Sources that correlate more than this among the gold positives count as one.
pub const MERGED_ABOVE: f64 = 0.7;
pub const FOLDS: usize = 5;
/// A source with more categories is more likely a column of ids or remarks.
pub const MAX_CATEGORIES: usize = 50;

/// One source's verdict on every pair. Bin 0 stands for no evidence.
#[derive(Clone)]
pub struct Binned {
    pub name: String,
    pub labels: Vec<String>,
    pub bins: Vec<u32>,
}

impl Binned {
    /// From the pairs that have a value. Numbers with many values are cut at `count` quantiles; of several for one
    /// pair the highest counts. There is none if the values are too many categories.
    pub fn new(name: &str, pairs: usize, values: &[(usize, &str)], count: usize) -> Option<Self> {
        let finite = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        let (labels, found): (Vec<String>, Vec<usize>) = match values.iter().map(|&(_, value)| finite(value)).collect()
        {
            Some::<Vec<f64>>(numbers) => {
                let (cuts, labels) = cut(&sorted(&numbers), count);
                (labels, numbers.iter().map(|number| cuts.partition_point(|cut| cut < number)).collect())
            }
            None => {
                let mut labels: Vec<&str> = values.iter().map(|&(_, value)| value).collect();
                labels.sort_unstable();
                labels.dedup();
                let found = values.iter().map(|&(_, value)| labels.partition_point(|&label| label < value)).collect();
                (labels.into_iter().map(String::from).collect(), found)
            }
        };
        let mut bins = vec![0; pairs];
        values.iter().zip(found).for_each(|((pair, _), bin)| bins[*pair] = bins[*pair].max(bin as u32 + 1));
        let is_usable = labels.len() <= MAX_CATEGORIES;
        is_usable.then(|| Self {
            name: name.into(),
            labels: ["absent".into()].into_iter().chain(labels).collect(),
            bins,
        })
    }

    /// One source whose bins are the combinations that occur.
    fn joined(&self, other: &Self) -> Self {
        let both = || self.bins.iter().zip(&other.bins).map(|(&a, &b)| (a as usize, b as usize));
        let mut numbers: BTreeMap<_, u32> = both().chain([(0, 0)]).map(|pair| (pair, 0)).collect();
        numbers.values_mut().zip(0..).for_each(|(number, next)| *number = next);
        Self {
            name: format!("{} + {}", self.name, other.name),
            labels: numbers.keys().map(|&(a, b)| format!("{} + {}", self.labels[a], other.labels[b])).collect(),
            bins: both().map(|pair| numbers[&pair]).collect(),
        }
    }
}

/// The upper ends of the bins, and their names.
fn cut(sorted: &[f64], count: usize) -> (Vec<f64>, Vec<String>) {
    let mut cuts = sorted.to_vec();
    cuts.dedup();
    if cuts.len() <= count {
        return (cuts.clone(), cuts.iter().map(f64::to_string).collect());
    }
    cuts = (1..=count).map(|step| quantile(sorted, step as f64 / count as f64)).collect();
    cuts.dedup();
    (cuts.clone(), cuts.iter().map(|cut| format!("up to {}", *cut as f32)).collect())
}

/// Joins sources that say the same, since naive Bayes would count them twice.
pub fn merge_correlated(sources: Vec<Binned>, is_positive: &[Option<bool>]) -> Vec<Binned> {
    let in_positives = |source: &Binned| -> Vec<u32> {
        source.bins.iter().zip(is_positive).filter(|&(_, class)| *class == Some(true)).map(|(&bin, _)| bin).collect()
    };
    let mut merged: Vec<(Binned, Vec<Vec<u32>>)> = Vec::new();
    for source in sources {
        let bins = in_positives(&source);
        let is_alike = |other: &Vec<u32>| *other == bins || pearson(other, &bins).abs() > MERGED_ABOVE;
        let varies = bins.iter().any(|&bin| bin != 0);
        match merged.iter_mut().find(|(_, members)| varies && members.iter().any(is_alike)) {
            Some((joined, members)) => {
                *joined = joined.joined(&source);
                members.push(bins);
            }
            None => merged.push((source, vec![bins])),
        }
    }
    merged.into_iter().map(|(source, _)| source).collect()
}

/// Pairs with their evidence and, for some, the truth.
pub struct Examples {
    pub sources: Vec<Binned>,
    pub is_positive: Vec<Option<bool>>,
    /// Further negatives about which no source says anything. They are counted and not listed.
    pub silent_negatives: f64,
}

/// For each source, its bins by the negatives and the positives in them.
pub struct BinCounts {
    pub counts: Vec<Array2<f64>>,
}

impl BinCounts {
    pub fn ratio(&self, source: usize, bin: usize) -> f64 {
        let counts = &self.counts[source];
        let share = |class: usize| {
            (counts[[class, bin]] + 1.0) / (row(counts, class).iter().sum::<f64>() + counts.ncols() as f64)
        };
        let ratio = share(1) / share(0);
        // Negatives far outnumber positives, so the added ones alone would make a rare bin look like strong evidence.
        if counts[[1, bin]] == 0.0 { ratio.min(1.0) } else { ratio }
    }

    /// The product of the likelihood ratios of each pair and, last, of a pair without evidence.
    pub fn ratios(&self, examples: &Examples) -> Vec<f64> {
        let mut products = vec![1.0; examples.is_positive.len() + 1];
        for (at, source) in examples.sources.iter().enumerate() {
            let ratios: Vec<f64> = (0..source.labels.len()).map(|bin| self.ratio(at, bin)).collect();
            products
                .iter_mut()
                .zip(source.bins.iter().chain(&[0]))
                .for_each(|(product, &bin)| *product *= ratios[bin as usize]);
        }
        products
    }
}

/// The pairs whose held-out likelihood ratio is at least `ratio`, as shares of all positives and of all negatives.
#[derive(Clone, Copy)]
pub struct Rates {
    pub ratio: f64,
    pub recall: f64,
    pub false_positive: f64,
}

impl Rates {
    /// At these prior odds, and not at the gold standard's own.
    pub fn precision(self, prior_odds: f64) -> f64 {
        self.recall * prior_odds / (self.recall * prior_odds + self.false_positive)
    }
}

impl Examples {
    /// The numbers of negatives and of positives.
    pub fn totals(&self) -> [f64; 2] {
        let count = |class| self.is_positive.iter().filter(|&&label| label == Some(class)).count() as f64;
        [count(false) + self.silent_negatives, count(true)]
    }

    pub fn train(&self) -> BinCounts {
        self.train_on(|_| true, 1.0)
    }

    fn train_on(&self, is_used: impl Fn(usize) -> bool, silent_share: f64) -> BinCounts {
        let count = |source: &Binned| {
            let mut counts = Array2::zeros((2, source.labels.len()));
            counts[[0, 0]] = silent_share * self.silent_negatives;
            for (pair, class) in self.known().filter(|&(pair, _)| is_used(pair)) {
                counts[[usize::from(class), source.bins[pair] as usize]] += 1.0;
            }
            counts
        };
        BinCounts { counts: self.sources.iter().map(count).collect() }
    }

    fn known(&self) -> impl Iterator<Item = (usize, bool)> {
        self.is_positive.iter().enumerate().filter_map(|(pair, class)| Some((pair, (*class)?)))
    }

    /// The rates at each held-out ratio, from the highest.
    pub fn cross_validate(&self, random: &mut Random) -> Vec<Rates> {
        let (place, share) = (random.permutation(self.is_positive.len()), 1.0 / FOLDS as f64);
        let (mut ratios, mut examples) = (Vec::new(), Vec::new());
        for fold in 0..FOLDS {
            let predicted = self.train_on(|pair| place[pair] % FOLDS != fold, 1.0 - share).ratios(self);
            let held_out = self.known().filter(|&(pair, _)| place[pair] % FOLDS == fold);
            let silent = (place.len(), false, share * self.silent_negatives);
            for (pair, class, weight) in held_out.map(|(pair, class)| (pair, class, 1.0)).chain([silent]) {
                ratios.push(predicted[pair]);
                examples.push((class, weight));
            }
        }
        let (totals, mut passed) = (self.totals(), [0.0; 2]);
        let rates = |tied: &[usize]| {
            for (is_positive, weight) in tied.iter().map(|&at| examples[at]) {
                passed[usize::from(is_positive)] += weight;
            }
            Rates { ratio: ratios[tied[0]], recall: passed[1] / totals[1], false_positive: passed[0] / totals[0] }
        };
        descending(&ratios).chunk_by(|&a, &b| ratios[a] == ratios[b]).map(rates).collect()
    }
}
