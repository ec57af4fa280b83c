//! The regulators, pathways and gene sets that a programme's own genes belong to.
//!
//! Scoring regulons on a factor's correlation with all genes would put immune regulators first nearly everywhere.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::{
    stats::tails::{LEVEL, LnP, hypergeometric_upper, q_values},
    study::{Footprint, GeneSets, Modules, readable},
};

/// A smaller footprint can hardly reach significance, and only adds to the number of tests.
const LEAST_TARGETS: usize = 5;
const LEAST_HITS: usize = 3;
/// A name is read as a fact, so it needs more evidence than a place in a list.
const NAMING_LEVEL: f64 = 0.01;
const MOST_KEPT: usize = 10;

/// A programme's genes, each with 1 if it rises with the programme and -1 if it falls.
pub type Directions = Vec<(String, f64)>;

/// A footprint's share in a programme.
#[derive(Clone, Serialize, Deserialize)]
pub struct Support {
    pub name: String,
    /// The programme's genes that move as the footprint says.
    pub genes: Vec<String>,
    /// The footprint's genes among all that CorEx was given.
    pub size: usize,
    /// Whether its cause is active where the programme is high, and not where it is low.
    pub is_active: bool,
    pub q: LnP,
}

impl Support {
    /// The label, with "low" before it if the programme is high where this is not active.
    pub fn signed(&self, label: &str) -> String {
        signed(label, self.is_active)
    }
}

/// A programme's name must not suggest the opposite of what a high score means.
pub fn signed(label: &str, rises: bool) -> String {
    if rises { label.into() } else { format!("low {label}") }
}

/// A footprint's genes in one programme, by whether they move with its weights. Those without a sign are in both.
#[derive(Default)]
struct Hits<'a> {
    along: Vec<&'a String>,
    against: Vec<&'a String>,
}

/// For each programme, the footprints that are enriched in it by Fisher's test, with a false discovery rate over all pairs.
pub fn enriched(programmes: &[Directions], footprints: &[Footprint], universe: &[String]) -> Vec<Vec<Support>> {
    let mut weights_of: HashMap<&String, Vec<(usize, f64)>> = universe.iter().map(|gene| (gene, Vec::new())).collect();
    let mut tested: Vec<(&Footprint, usize)> = Vec::new();
    for footprint in footprints {
        let size = footprint.genes.iter().filter(|(gene, _)| weights_of.contains_key(gene)).count();
        if size >= LEAST_TARGETS {
            for (gene, weight) in &footprint.genes {
                weights_of.entry(gene).and_modify(|weights| weights.push((tested.len(), *weight)));
            }
            tested.push((footprint, size));
        }
    }

    let mut p = vec![LnP::of(1.0); programmes.len() * tested.len()];
    let mut found = Vec::new();
    for (programme, directions) in programmes.iter().enumerate() {
        let mut hits = BTreeMap::<usize, Hits>::new();
        for (gene, direction) in directions {
            for &(footprint, weight) in weights_of.get(gene).into_iter().flatten() {
                let Hits { along, against } = hits.entry(footprint).or_default();
                if weight * direction >= 0.0 {
                    along.push(gene);
                }
                if weight * direction <= 0.0 {
                    against.push(gene);
                }
            }
        }
        for (footprint, Hits { along, against }) in hits {
            // A set without signs is active where most of its genes are high.
            let falling = directions.iter().filter(|(gene, direction)| *direction < 0.0 && along.contains(&gene));
            let is_active =
                if along == against { 2 * falling.count() <= along.len() } else { along.len() >= against.len() };
            let genes = if is_active { along } else { against };
            let (Footprint { name, .. }, size) = tested[footprint];
            if genes.len() >= LEAST_HITS {
                let test = programme * tested.len() + footprint;
                p[test] = hypergeometric_upper(genes.len(), universe.len(), size, directions.len());
                let genes = genes.into_iter().cloned().collect();
                found.push((test, Support { name: name.clone(), genes, size, is_active, q: LnP::MISSING }));
            }
        }
    }

    let q = q_values(&p);
    found.sort_by(|(a, _), (b, _)| p[*b].minus_log10().total_cmp(&p[*a].minus_log10()));
    let mut by_programme = vec![Vec::new(); programmes.len()];
    for (test, overlap) in found.into_iter().filter(|(test, _)| q[*test].is_below(LEVEL)) {
        by_programme[test / tested.len()].push(Support { q: q[test], ..overlap });
    }
    by_programme.iter_mut().for_each(|overlaps| overlaps.truncate(MOST_KEPT));
    by_programme
}

/// Gene sets as footprints without signs.
pub fn of_sets(collection: &GeneSets) -> Vec<Footprint> {
    let genes = |members: &[u32]| members.iter().map(|&gene| (collection.genes[gene as usize].clone(), 0.0)).collect();
    let sets = collection.sets.iter().map(|set| (readable(&set.name), genes(&set.members)));
    Footprint::from_weights(sets.collect())
}

/// SPARROW's modules, each of which is a regulator followed by its targets.
pub fn of_modules(found: &Modules) -> Vec<Footprint> {
    let regulons = found.modules.iter().map(|module| {
        let targets = module.genes.iter().cloned().zip(module.weights.iter().copied());
        (module.name.clone(), targets.filter(|(gene, _)| *gene != module.name).collect())
    });
    Footprint::from_weights(regulons.collect())
}

/// The best supported of a programme's first regulator, pathway and gene set.
pub fn best_name(regulators: &[Support], pathways: &[Support], gene_sets: &[Support]) -> String {
    let names = [
        regulators.first().map(|first| (first.signed(&format!("{} targets", first.name)), first.q)),
        pathways.first().map(|first| (first.signed(&format!("{} pathway", first.name)), first.q)),
        gene_sets.first().map(|first| (first.signed(&first.name), first.q)),
    ];
    let best = names.into_iter().flatten().min_by(|(_, a), (_, b)| b.minus_log10().total_cmp(&a.minus_log10()));
    best.filter(|(_, q)| q.is_below(NAMING_LEVEL)).map(|(name, _)| name).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_when_its_genes_fall_as_the_score_rises() {
        let universe: Vec<String> = (0..1000).map(|gene| format!("G{gene}")).collect();
        let with = |sign: f64| -> Directions { universe[..10].iter().map(|gene| (gene.clone(), sign)).collect() };
        let found = |weight: f64| {
            let footprints = [Footprint { name: "Hypoxia".into(), genes: with(weight) }];
            enriched(&[with(1.0), with(-1.0)], &footprints, &universe)
        };
        let of_pathway: Vec<String> = found(1.0).iter().map(|pathways| best_name(&[], pathways, &[])).collect();
        assert_eq!(of_pathway, ["Hypoxia pathway", "low Hypoxia pathway"]);
        let of_set: Vec<String> = found(0.0).iter().map(|sets| best_name(&[], &[], sets)).collect();
        assert_eq!(of_set, ["Hypoxia", "low Hypoxia"]);
    }
}
