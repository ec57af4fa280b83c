//! Weighing the evidence for one kind of interaction against a gold standard.

use std::collections::{BTreeMap, BTreeSet};

use super::bayes::{BinCounts, Binned, Examples, MAX_CATEGORIES, Rates, merge_correlated};
use crate::{
    Result, error, fail,
    numeric::random::Random,
    study::interactome::{EvidenceSource, Interaction, Interactome, Kind},
};

/// Each class of the gold standard needs this many pairs.
const MIN_GOLD: f64 = 10.0;

pub struct GoldStandard<'a> {
    pub positives: &'a Interactome,
    /// Without curated negatives, every other pair of the positives' genes counts as one.
    pub negatives: Option<&'a Interactome>,
}

pub struct Integration<'a> {
    pub kind: Kind,
    pub prior_odds: f64,
    pub examples: Examples,
    pub model: BinCounts,
    pub curve: Vec<Rates>,
    /// The pairs with evidence whose odds pass 1, with their posterior probability as confidence.
    pub accepted: Vec<Interaction<&'a str>>,
}

impl<'a> Integration<'a> {
    pub fn new(
        kind: Kind,
        sources: &[&'a EvidenceSource],
        standard: &GoldStandard<'a>,
        (prior_odds, bins): (f64, usize),
        seed: u64,
    ) -> Result<Self> {
        let of_kind = |network: &'a Interactome| -> BTreeSet<[&str; 2]> {
            network.named().filter(|one| one.kind == kind).map(|one| one.ends).collect()
        };
        let (positives, negatives) = (of_kind(standard.positives), standard.negatives.map(of_kind).unwrap_or_default());
        let listed = |source: &'a EvidenceSource| {
            let of_kind = source.pairs.iter().filter(move |&&(listed, ..)| listed == kind);
            of_kind.map(|(_, ends, value)| (ends.each_ref().map(String::as_str), value.as_str()))
        };
        let all = sources.iter().flat_map(|source| listed(source)).map(|(ends, _)| ends);
        let mut numbers: BTreeMap<_, _> =
            all.chain(positives.iter().chain(&negatives).copied()).map(|pair| (pair, 0)).collect();
        numbers.values_mut().zip(0..).for_each(|(number, next)| *number = next);

        let (mut binned, mut is_learnt) = (Vec::new(), vec![false; numbers.len()]);
        for source in sources {
            let values: Vec<(usize, &str)> = listed(source).map(|(pair, value)| (numbers[&pair], value)).collect();
            values.iter().for_each(|&(pair, _)| is_learnt[pair] |= source.is_learnt);
            if !values.is_empty() {
                binned.push(Binned::new(&source.name, numbers.len(), &values, bins).ok_or_else(|| {
                    error!(
                        "The evidence \"{}\" has over {MAX_CATEGORIES} values, and not all are numbers. Mend or remove \
                         that column.",
                        source.name
                    )
                })?);
            }
        }
        let (is_positive, silent_negatives) = label(kind, &numbers, &positives, &negatives);
        let examples = Examples { sources: merge_correlated(binned, &is_positive), is_positive, silent_negatives };
        if let [negatives, positives] = examples.totals()
            && negatives.min(positives) < MIN_GOLD
        {
            fail!(
                "The gold standard has {positives} positive and {negatives} negative {} pairs, and needs {MIN_GOLD} of \
                 each. Add some with the type {}, or remove that evidence.",
                kind.name(),
                kind.code()
            );
        }
        let model = examples.train();
        let ratios = model.ratios(&examples);
        let accept = |(&ends, &pair): (&[&'a str; 2], &usize)| {
            let odds = prior_odds * ratios[pair];
            let is_excluded = negatives.contains(&ends) && !positives.contains(&ends);
            let one = Interaction { confidence: (odds / (1.0 + odds)) as f32, ..Interaction::new(kind, ends) };
            (odds > 1.0 && !is_excluded).then(|| one.learnt(is_learnt[pair]))
        };
        let accepted = numbers.iter().filter_map(accept).collect();
        let curve = examples.cross_validate(&mut Random::new(seed, "evidence folds", kind as usize));
        Ok(Self { kind, prior_odds, examples, model, curve, accepted })
    }

    /// Held-out precision and recall of the rule that the odds must pass 1.
    pub fn accuracy(&self) -> [f64; 2] {
        let passed = self.curve.iter().rfind(|rates| rates.ratio * self.prior_odds > 1.0);
        passed.map_or([f64::NAN, 0.0], |rates| [rates.precision(self.prior_odds), rates.recall])
    }
}

type Pairs<'a> = BTreeSet<[&'a str; 2]>;

/// What the gold standard says of each listed pair, and how many negatives are not listed.
fn label(
    kind: Kind,
    listed: &BTreeMap<[&str; 2], usize>,
    positives: &Pairs,
    negatives: &Pairs,
) -> (Vec<Option<bool>>, f64) {
    let genes_at =
        |ends: &[usize]| BTreeSet::from_iter(positives.iter().flat_map(|pair| ends.iter().map(|&end| pair[end])));
    let (firsts, seconds) = (genes_at(if kind == Kind::Protein { &[0, 1] } else { &[0] }), genes_at(&[0, 1]));
    let is_negative = |pair: &[&str; 2]| match negatives.is_empty() {
        true => firsts.contains(pair[0]) && seconds.contains(pair[1]),
        false => negatives.contains(pair),
    };
    let label = |pair| if positives.contains(pair) { Some(true) } else { is_negative(pair).then_some(false) };
    let labels: Vec<Option<bool>> = listed.keys().map(label).collect();
    let possible = firsts.len() as f64 * (seconds.len() as f64 - 1.0) / if kind == Kind::Protein { 2.0 } else { 1.0 };
    let silent = if negatives.is_empty() { possible - labels.iter().flatten().count() as f64 } else { 0.0 };
    (labels, silent)
}
