//! How specific each term of an ontology is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::readable;
use crate::resource;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OntologyTerm {
    pub name: String,
    pub parents: Vec<String>,
}

/// Terms by id.
#[derive(Serialize, Deserialize)]
pub struct Ontology {
    terms: BTreeMap<String, OntologyTerm>,
    by_name: BTreeMap<String, String>,
    specificities: BTreeMap<String, f64>,
}
resource!(Ontology, "OBO ontology", |ontology| (&ontology.terms,));

impl Ontology {
    pub fn new(terms: BTreeMap<String, OntologyTerm>) -> Self {
        let ids: Vec<&String> = terms.keys().collect();
        let known = |term: &OntologyTerm| term.parents.iter().filter_map(|id| ids.binary_search(&id).ok()).collect();
        let parents: Vec<Vec<usize>> = terms.values().map(known).collect();
        let mut descendants = vec![0u32; ids.len()];
        for_each_ancestor(&parents, |_, ancestor| descendants[ancestor] += 1);
        let mut under_root = descendants.clone();
        for_each_ancestor(&parents, |term, ancestor| under_root[term] = under_root[term].max(descendants[ancestor]));
        let specificity =
            |at: usize| (ids[at].clone(), libm::log(f64::from(under_root[at]) / f64::from(descendants[at])));
        Self {
            specificities: (0..ids.len()).map(specificity).collect(),
            by_name: terms.iter().map(|(id, term)| (plain(&term.name), id.clone())).collect(),
            terms,
        }
    }

    /// Minus the logarithm of the share of its root's terms that descend from a term, itself included.
    /// The term is found by a gene set's id, or else by its name.
    pub fn specificity(&self, id: &str, name: &str) -> Option<f64> {
        let by_name = || self.specificities.get(self.by_name.get(&plain(name))?);
        self.specificities.get(id).or_else(by_name).copied()
    }
}

fn plain(name: &str) -> String {
    readable(name).chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Calls `visit` once for every term and each of its ancestors, itself included. Cycles do no harm.
fn for_each_ancestor(parents: &[Vec<usize>], mut visit: impl FnMut(usize, usize)) {
    let (mut reached_from, mut waiting) = (vec![usize::MAX; parents.len()], Vec::new());
    for term in 0..parents.len() {
        waiting.push(term);
        while let Some(ancestor) = waiting.pop() {
            if std::mem::replace(&mut reached_from[ancestor], term) != term {
                visit(term, ancestor);
                waiting.extend(&parents[ancestor]);
            }
        }
    }
}
