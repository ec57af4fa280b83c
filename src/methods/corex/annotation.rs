//! What is known about each module's genes: enriched gene sets, and interactions.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::{
    contract::field,
    settings,
    stats::tails::LnP,
    study::{GeneSets, Module, Modules, Network, Pick, Product, inert, readable},
    validate::enrichment::SetIndex,
};

/// A set counts as enriched in a module below this false discovery rate.
pub const ENRICHED_Q: f64 = 0.05;

settings! {
    pub struct Knowledge {
        /// The gene sets that modules are tested against, and named after.
        gene_sets: Pick<GeneSets> = field::resource("Gene sets", "go-bp").advanced(),
        /// Known interactions between genes. They play no part in finding modules.
        network: Pick<Network> = field::resource("Network", "string").advanced(),
    }
}

#[derive(Serialize, Deserialize)]
pub struct Term {
    pub name: String,
    pub id: String,
    /// Its genes among the model's.
    pub size: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Hit {
    /// An index into [`Annotation::terms`].
    pub term: usize,
    pub p: LnP,
    pub q: LnP,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Annotation {
    pub collection: String,
    pub terms: Vec<Term>,
    /// For each module, its enriched terms from the smallest p-value up.
    pub hits: Vec<Vec<Hit>>,
}

impl Annotation {
    pub fn new(modules: &Modules, sets: &GeneSets, collection: &str) -> Self {
        let index = SetIndex::new(sets, &modules.universe);
        let (mut annotation, mut places) = (Self { collection: collection.into(), ..Self::default() }, BTreeMap::new());
        for module in &modules.modules {
            let mut hits = Vec::new();
            for row in index.test(&index.universe.positions(&module.genes)) {
                if row.q.is_below(ENRICHED_Q) {
                    let term = *places.entry(row.set).or_insert_with(|| {
                        let set = index.sets[row.set].set;
                        annotation.terms.push(Term {
                            name: set.name.clone(),
                            id: set.id.clone(),
                            size: row.overlap.set,
                        });
                        annotation.terms.len() - 1
                    });
                    hits.push(Hit { term, p: row.p, q: row.q });
                }
            }
            annotation.hits.push(hits);
        }
        annotation
    }

    /// The name of a module's best enriched term, and its q-value.
    pub fn best(&self, module: usize) -> Option<(String, LnP)> {
        self.hits[module].first().map(|hit| (readable(&self.terms[hit.term].name), hit.q))
    }

    pub fn find(&self, module: usize, term: usize) -> Option<&Hit> {
        self.hits[module].iter().find(|hit| hit.term == term)
    }
}

pub fn add_edges(modules: &mut [Module], network: &Network) {
    let positions: HashMap<&str, u32> = network.genes.iter().map(String::as_str).zip(0..).collect();
    for module in modules {
        let position = |(gene, place): (&String, u32)| Some((*positions.get(gene.as_str())?, place));
        let places: BTreeMap<u32, u32> = module.genes.iter().zip(0..).filter_map(position).collect();
        for (&gene, &place) in &places {
            let onward = network.edges[network.edges.partition_point(|&(first, _)| first < gene)..].iter();
            let others = onward.take_while(|&&(first, _)| first == gene).filter_map(|(_, second)| places.get(second));
            module.edges.extend(others.map(|&other| (place, other)));
        }
    }
}

/// The modules that have genes, as gene sets.
pub fn gmt(file_name: &str, modules: &Modules) -> Product {
    let line = |module: &Module| {
        let cells = [&module.name, &modules.name].into_iter().chain(&module.genes);
        cells.map(|cell| inert(cell)).collect::<Vec<_>>().join("\t") + "\n"
    };
    let text = modules.modules.iter().filter(|module| !module.genes.is_empty()).map(line).collect();
    Product { file_name: file_name.into(), text }
}
