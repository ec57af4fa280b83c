//! Mixed networks, and the tables of evidence from which they can be assembled.

use std::{borrow::Borrow, collections::HashMap};

use serde::{Deserialize, Serialize};

use crate::{
    resource,
    study::{GeneList, Network},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    /// Two proteins that bind, in no order.
    Protein,
    /// A transcription factor, then its target.
    Dna,
    /// A factor and a target whose dependence a third gene controls.
    Modulation,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Protein, Self::Dna, Self::Modulation];

    /// As files spell it.
    pub fn code(self) -> &'static str {
        ["pp", "pd", "modulation"][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["protein-protein", "protein-DNA", "modulation"][self as usize]
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.replace(['_', ' '], "-");
        Self::ALL
            .into_iter()
            .find(|kind| [kind.code(), kind.name()].iter().any(|spelling| spelling.eq_ignore_ascii_case(&text)))
    }
}

/// One interaction between genes that are given by name or by number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interaction<Gene> {
    pub kind: Kind,
    pub ends: [Gene; 2],
    /// Present exactly when the kind is [`Kind::Modulation`].
    pub modulator: Option<Gene>,
    /// Whether it was inferred from expression, and so may not be independent of the study.
    pub is_learnt: bool,
    pub confidence: f32,
}

impl<Gene> Interaction<Gene> {
    pub fn new(kind: Kind, ends: [Gene; 2]) -> Self {
        Self { kind, ends, modulator: None, is_learnt: false, confidence: 1.0 }
    }

    pub fn modulation(modulator: Gene, ends: [Gene; 2]) -> Self {
        Self { modulator: Some(modulator), ..Self::new(Kind::Modulation, ends) }
    }

    pub fn learnt(self, is_learnt: bool) -> Self {
        Self { is_learnt, ..self }
    }

    pub fn genes(&self) -> impl Iterator<Item = &Gene> {
        self.ends.iter().chain(&self.modulator)
    }

    pub fn map<'a, New>(&'a self, mut rename: impl FnMut(&'a Gene) -> New) -> Interaction<New> {
        let (ends, modulator) = (self.ends.each_ref().map(&mut rename), self.modulator.as_ref().map(rename));
        Interaction { kind: self.kind, ends, modulator, is_learnt: self.is_learnt, confidence: self.confidence }
    }
}

/// A network of protein-protein edges, directed protein-DNA edges and modulator triples, without loops or repeats.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interactome {
    /// In order of name.
    pub genes: Vec<String>,
    /// By kind, then by genes.
    pub interactions: Vec<Interaction<u32>>,
}
resource!(Interactome, "mixed network");

impl Interactome {
    /// Of repeats, one that was not learnt prevails, and then the most confident.
    pub fn new<Name: Borrow<str>>(listed: impl IntoIterator<Item = Interaction<Name>>) -> Self {
        let listed: Vec<_> = listed.into_iter().filter(|one| one.ends[0].borrow() != one.ends[1].borrow()).collect();
        let mut numbers: HashMap<&str, u32> =
            listed.iter().flat_map(Interaction::genes).map(|gene| (gene.borrow(), 0)).collect();
        let genes = GeneList::new(numbers.keys().map(|gene| gene.to_string())).genes;
        numbers.extend(genes.iter().map(String::as_str).zip(0..));
        let mut interactions: Vec<_> = listed.iter().map(|one| one.map(|gene| numbers[gene.borrow()])).collect();
        interactions.iter_mut().filter(|one| one.kind == Kind::Protein).for_each(|one| one.ends.sort_unstable());
        let key = |one: &Interaction<u32>| (one.kind, one.ends, one.modulator);
        interactions.sort_by(|a, b| {
            (key(a), a.is_learnt).cmp(&(key(b), b.is_learnt)).then(b.confidence.total_cmp(&a.confidence))
        });
        interactions.dedup_by_key(|one| key(one));
        Self { genes, interactions }
    }

    pub fn named(&self) -> impl Iterator<Item = Interaction<&str>> {
        self.interactions.iter().map(|one| one.map(|&gene| self.genes[gene as usize].as_str()))
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.interactions.iter().filter(|one| one.kind == kind).count()
    }

    /// A plain network's edges, taken as protein-protein interactions.
    pub fn edges_of(network: &Network) -> impl Iterator<Item = Interaction<&str>> {
        network.edges.iter().enumerate().map(|(edge, &(a, b))| Interaction {
            confidence: network.confidences.get(edge).copied().unwrap_or(1.0),
            ..Interaction::new(Kind::Protein, [a, b].map(|gene| network.genes[gene as usize].as_str()))
        })
    }
}

/// What some sources say about pairs of genes, in order of source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub sources: Vec<EvidenceSource>,
}
resource!(Evidence, "table of evidence");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvidenceSource {
    pub name: String,
    /// Whether it comes from the study's own expression.
    pub is_learnt: bool,
    /// The pairs about which it says something, in order, each with a number or a category.
    pub pairs: Vec<(Kind, [String; 2], String)>,
}
