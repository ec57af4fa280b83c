//! Whether a gene's mutations are of the kinds, and in the places, that selection leaves.
//!
//! Both tests take the number of mutations as given, so they do not depend on how mutable the gene is.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    stats::tails::{LnP, beta_lower},
    study::{Effect, Mutation, MutationAssay},
};

/// Some codons mutate far more readily than others, so a gene counts as one site for this many bases, and not for three.
const BASES_PER_SITE: f64 = 10.0;
/// A tumour's share of truncating mutations is pulled towards the cohort's as if by this many more mutations.
const PRIOR_MUTATIONS: f64 = 20.0;

/// The chance of at least this many successes.
fn binomial_upper(successes: usize, trials: usize, chance: f64) -> LnP {
    if successes == 0 { LnP::of(1.0) } else { beta_lower(chance, successes as f64, (trials - successes + 1) as f64) }
}

fn is_classified(mutation: &Mutation) -> bool {
    mutation.effect != Effect::Other
}

/// Each sample's share of truncating mutations, which is high where mismatch repair has failed.
pub fn truncating_shares(assay: &MutationAssay) -> Vec<f64> {
    let mut classified = vec![0.0; assay.is_sequenced.len()];
    let mut truncating = classified.clone();
    for mutation in assay.all().filter(|mutation| is_classified(mutation)) {
        classified[mutation.sample as usize] += 1.0;
        truncating[mutation.sample as usize] += f64::from(mutation.effect == Effect::Truncating);
    }
    let overall = truncating.iter().sum::<f64>() / classified.iter().sum::<f64>();
    let share = |(truncating, all): (f64, f64)| (truncating + PRIOR_MUTATIONS * overall) / (all + PRIOR_MUTATIONS);
    truncating.into_iter().zip(classified).map(share).collect()
}

pub struct Truncation {
    pub mutations: usize,
    pub p: LnP,
}

impl Truncation {
    /// A site counts once, since a run of one base slips again and again without any selection.
    pub fn new(mutations: &[Mutation], shares: &[f64]) -> Self {
        let mut seen = BTreeSet::new();
        let (mut sites, mut truncating_sites, mut expected) = (0, 0, 0.0);
        for mutation in mutations.iter().filter(|mutation| is_classified(mutation)) {
            let is_truncating = mutation.effect == Effect::Truncating;
            if mutation.codon.or(mutation.base).is_none_or(|site| seen.insert((is_truncating, site))) {
                sites += 1;
                truncating_sites += usize::from(is_truncating);
                expected += shares[mutation.sample as usize];
            }
        }
        Self {
            mutations: mutations.iter().filter(|mutation| mutation.effect == Effect::Truncating).count(),
            p: if sites == 0 { LnP::MISSING } else { binomial_upper(truncating_sites, sites, expected / sites as f64) },
        }
    }
}

pub struct Hotspot {
    /// Such as "codon 12"; empty unless two tumours share a site.
    pub site: String,
    pub tumours: usize,
    pub p: LnP,
}

impl Hotspot {
    /// The commonest site of missense and in-frame mutations.
    pub fn new(mutations: &[Mutation], coding_length: f64) -> Self {
        let local = || mutations.iter().filter(|mutation| mutation.effect.is_local());
        let has_codons = local().any(|mutation| mutation.codon.is_some());
        let mut tumours_at = BTreeMap::<u32, BTreeSet<u32>>::new();
        for mutation in local() {
            if let Some(site) = if has_codons { mutation.codon } else { mutation.base } {
                tumours_at.entry(site).or_default().insert(mutation.sample);
            }
        }
        let Some((site, tumours)) =
            tumours_at.iter().map(|(site, at)| (site, at.len())).max_by_key(|&(_, count)| count)
        else {
            return Self { site: String::new(), tumours: 0, p: LnP::MISSING };
        };
        if tumours == 1 {
            return Self { site: String::new(), tumours, p: LnP::of(1.0) };
        }
        let sites = (coding_length / BASES_PER_SITE).max(2.0);
        let LnP(at_one_site) = binomial_upper(tumours, tumours_at.values().map(BTreeSet::len).sum(), 1.0 / sites);
        let site = format!("{} {site}", if has_codons { "codon" } else { "base" });
        Self { site, tumours, p: LnP((at_one_site + libm::log(sites)).min(0.0)) }
    }
}
