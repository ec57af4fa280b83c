//! The mutations that change a protein, in each sample that was sequenced.

use serde::{Deserialize, Serialize};

/// With fewer mutated genes than this, the data come from a panel, and say nothing of the other genes.
pub const LEAST_GENES_OF_AN_EXOME: usize = 1000;

/// From the mildest to the most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Effect {
    /// No mutation: the sample was sequenced, but this gene's status in it is not known.
    Untested,
    /// The table does not say, or names a rare class.
    Other,
    Missense,
    InFrame,
    /// A stop, a frameshift, a lost start or a broken splice site.
    Truncating,
}

impl Effect {
    /// Whether the protein is still made, with a local change.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Missense | Self::InFrame)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Mutation {
    /// A place among the assay's genes.
    pub gene: u32,
    pub sample: u32,
    pub effect: Effect,
    /// The first amino acid that it changes, from 1.
    pub codon: Option<u32>,
    /// Where it starts on the chromosome, on whichever build the table has.
    pub base: Option<u32>,
}

/// There can be millions, so they are stored without their fields' names.
type Packed = (u32, u32, u8, Option<u32>, Option<u32>);
const EFFECTS: [Effect; 5] = [Effect::Untested, Effect::Other, Effect::Missense, Effect::InFrame, Effect::Truncating];

impl From<Mutation> for Packed {
    fn from(Mutation { gene, sample, effect, codon, base }: Mutation) -> Self {
        (gene, sample, effect as u8, codon, base)
    }
}

impl From<Packed> for Mutation {
    fn from((gene, sample, effect, codon, base): Packed) -> Self {
        let effect = EFFECTS.get(usize::from(effect)).copied().unwrap_or(Effect::Other);
        Self { gene, sample, effect, codon, base }
    }
}

/// The mutations of a study's samples.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MutationAssay {
    /// In order of name. They need not be genes of the expression matrix.
    pub(crate) genes: Vec<String>,
    /// A sample that was not sequenced is unknown in every gene.
    pub is_sequenced: Vec<bool>,
    /// Distinct, and in order.
    mutations: Vec<Mutation>,
}

impl MutationAssay {
    /// `genes` must be in order of name. A mutation that is listed twice counts once.
    pub(crate) fn new(genes: Vec<String>, is_sequenced: Vec<bool>, mut mutations: Vec<Mutation>) -> Self {
        mutations.sort_unstable();
        mutations.dedup();
        Self { genes, is_sequenced, mutations }
    }

    /// Whether every mutation is in one of its genes and samples.
    pub(crate) fn is_sound(&self) -> bool {
        self.mutations.iter().all(|&Mutation { gene, sample, .. }| {
            (gene as usize) < self.genes.len() && (sample as usize) < self.is_sequenced.len()
        })
    }

    pub(crate) fn gene(&self, name: &str) -> Option<usize> {
        self.genes.binary_search_by(|gene| gene.as_str().cmp(name)).ok()
    }

    /// Whether a gene that the assay does not list can be taken for wild type.
    pub(crate) fn is_exome(&self) -> bool {
        self.genes.len() >= LEAST_GENES_OF_AN_EXOME
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Mutation> {
        self.mutations.iter().filter(|mutation| mutation.effect != Effect::Untested)
    }

    /// A gene's mutations, by sample.
    pub(crate) fn of_gene(&self, name: &str) -> impl Iterator<Item = &Mutation> {
        self.rows_of(name).iter().filter(|mutation| mutation.effect != Effect::Untested)
    }

    fn rows_of(&self, name: &str) -> &[Mutation] {
        let Some(gene) = self.gene(name) else { return &[] };
        let start = self.mutations.partition_point(|mutation| (mutation.gene as usize) < gene);
        let end = self.mutations.partition_point(|mutation| mutation.gene as usize <= gene);
        &self.mutations[start..end]
    }

    /// Whether the gene is mutated in each sample, where that is known.
    pub(crate) fn status(&self, name: &str) -> Vec<Option<bool>> {
        let mut status: Vec<Option<bool>> =
            self.is_sequenced.iter().map(|is_known| is_known.then_some(false)).collect();
        // Within a sample, `Untested` sorts first, so a mutation from another table prevails.
        for mutation in self.rows_of(name) {
            status[mutation.sample as usize] = (mutation.effect != Effect::Untested).then_some(true);
        }
        status
    }

    /// Each sample's number of mutations.
    pub fn burdens(&self) -> Vec<usize> {
        let mut burdens = vec![0; self.is_sequenced.len()];
        for mutation in self.all() {
            burdens[mutation.sample as usize] += 1;
        }
        burdens
    }

    /// The mutations of these samples, in this order.
    pub fn select(&self, samples: &[usize]) -> Self {
        let mut places = vec![Vec::new(); self.is_sequenced.len()];
        for (place, &sample) in (0..).zip(samples) {
            places[sample].push(place);
        }
        let moved = self.mutations.iter().flat_map(|&mutation| {
            places[mutation.sample as usize].iter().map(move |&sample| Mutation { sample, ..mutation })
        });
        let is_sequenced = samples.iter().map(|&sample| self.is_sequenced[sample]).collect();
        Self::new(self.genes.clone(), is_sequenced, moved.collect())
    }
}
