//! The part of a network that a study can test.

use serde::{Deserialize, Serialize};

use crate::{
    job::wire::packed,
    study::{
        Study,
        interactome::{Interactome, Kind},
    },
};

const PROTEIN: u8 = 1;
/// Set when the first, or the second, gene of an edge is a factor that binds the other.
const BINDS: [u8; 2] = [2, 4];

/// Whether a gene has a score and, if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    Tested,
    Absent,
    Filtered,
    Alone,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["tested", "not in the network", "mostly tied or missing", "no partner measured"][self as usize]
    }
}

/// Genes are the study's. A pair is one edge, however many kinds of interaction join it.
#[derive(Serialize, Deserialize)]
pub struct Tested {
    /// The smaller gene first, in rising order.
    #[serde(with = "packed")]
    pub edges: Vec<[u32; 2]>,
    #[serde(with = "packed")]
    kinds: Vec<u8>,
    /// Edge, modulator and factor, in rising order.
    #[serde(with = "packed")]
    pub modulations: Vec<[u32; 3]>,
    /// For each gene, the number of its own edges and of those that it modulates.
    #[serde(with = "packed")]
    pub degrees: Vec<[u32; 2]>,
    pub statuses: Vec<Status>,
    pub is_factor: Vec<bool>,
    /// How many of the interactions were inferred from expression.
    pub learnt: usize,
}

impl Tested {
    pub fn new(network: &Interactome, study: &Study, confidence: f32, is_usable: impl Fn(usize) -> bool) -> Self {
        let measured: Vec<Option<usize>> = network.genes.iter().map(|gene| study.gene(gene)).collect();
        let (mut statuses, mut is_factor) = (vec![Status::Absent; study.genes.len()], vec![false; study.genes.len()]);
        for &gene in measured.iter().flatten() {
            statuses[gene] = if is_usable(gene) { Status::Alone } else { Status::Filtered };
        }
        let (mut listed, mut triples, mut learnt) = (Vec::new(), Vec::new(), 0);
        for one in network.interactions.iter().filter(|one| one.confidence >= confidence) {
            let one = one.map(|&gene| measured[gene as usize]);
            one.ends[0].into_iter().for_each(|first| is_factor[first] |= one.kind != Kind::Protein);
            let usable = one.ends.map(|end| end.filter(|&gene| statuses[gene] == Status::Alone));
            let [Some(first), Some(second)] = usable.map(|end| end.map(|gene| gene as u32)) else { continue };
            let edge = [first.min(second), first.max(second)];
            listed.push((edge, [PROTEIN, BINDS[usize::from(first > second)], 0][one.kind as usize]));
            let modulator = one.modulator.flatten().map(|gene| gene as u32).filter(|gene| !edge.contains(gene));
            triples.extend(modulator.map(|modulator| (edge, modulator, first)));
            learnt += usize::from(one.is_learnt);
        }
        listed.sort_unstable();
        let merge = |same: &[([u32; 2], u8)]| {
            let (ends, _) = same[0];
            (ends, same.iter().fold(0, |kinds, &(_, kind)| kinds | kind))
        };
        let (edges, kinds): (Vec<_>, _) = listed.chunk_by(|(a, _), (b, _)| *a == *b).map(merge).unzip();
        triples.sort_unstable();
        triples.dedup_by_key(|(ends, modulator, _)| (*ends, *modulator));
        let number =
            |(edge, modulator, factor)| [edges.partition_point(|listed| *listed < edge) as u32, modulator, factor];
        let modulations: Vec<[u32; 3]> = triples.into_iter().map(number).collect();

        let mut degrees = vec![[0; 2]; study.genes.len()];
        let direct = edges.iter().flatten().map(|&gene| (gene, 0));
        for (gene, route) in direct.chain(modulations.iter().map(|triple| (triple[1], 1))) {
            degrees[gene as usize][route] += 1;
            statuses[gene as usize] = Status::Tested;
        }
        Self { edges, kinds, modulations, degrees, statuses, is_factor, learnt }
    }

    pub fn genes(&self) -> impl Iterator<Item = usize> {
        (0..self.statuses.len()).filter(|&gene| self.statuses[gene] == Status::Tested)
    }

    pub fn modulators_of(&self, edge: u32) -> impl Iterator<Item = u32> {
        let start = self.modulations.partition_point(|triple| triple[0] < edge);
        self.modulations[start..].iter().take_while(move |triple| triple[0] == edge).map(|triple| triple[1])
    }

    /// The gene's own edges, then those that it modulates.
    pub fn edges_around(&self, gene: usize) -> Vec<usize> {
        let direct = (0..self.edges.len()).filter(|&edge| self.edges[edge].contains(&(gene as u32)));
        let modulated = self.modulations.iter().filter(|triple| triple[1] == gene as u32);
        direct.chain(modulated.map(|triple| triple[0] as usize)).collect()
    }

    /// The interactions that make up an edge, each with its genes in order. A modulated edge may have none.
    pub fn interactions(&self, edge: usize) -> impl Iterator<Item = (Kind, [u32; 2])> {
        let ([a, b], kinds) = (self.edges[edge], self.kinds[edge]);
        let possible = [(PROTEIN, Kind::Protein, [a, b]), (BINDS[0], Kind::Dna, [a, b]), (BINDS[1], Kind::Dna, [b, a])];
        possible.into_iter().filter(move |&(bit, ..)| kinds & bit != 0).map(|(_, kind, ends)| (kind, ends))
    }

    /// An edge's genes, a factor before its target.
    pub fn ends(&self, edge: usize) -> [usize; 2] {
        self.interactions(edge).last().map_or(self.edges[edge], |(_, ends)| ends).map(|gene| gene as usize)
    }

    pub fn type_of(&self, edge: usize) -> String {
        let modulated = self.modulators_of(edge as u32).next().map(|_| Kind::Modulation);
        let mut codes: Vec<&str> =
            self.interactions(edge).map(|(kind, _)| kind).chain(modulated).map(Kind::code).collect();
        codes.dedup();
        codes.join(", ")
    }
}
