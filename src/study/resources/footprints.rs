//! The genes by which a regulator, a pathway or a type of cell shows itself in expression.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::resource;

/// The genes that answer to one cause. A gene with a negative weight falls as the cause rises.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pub name: String,
    /// Distinct genes with their weights, in order of name. A weight of 0 marks a target of unknown direction.
    pub genes: Vec<(String, f64)>,
}

impl Footprint {
    /// Footprints in order of name, from each one's weight for each gene.
    pub fn from_weights(weights: BTreeMap<String, BTreeMap<String, f64>>) -> Vec<Self> {
        weights.into_iter().map(|(name, genes)| Self { name, genes: genes.into_iter().collect() }).collect()
    }

    pub fn weight(&self, gene: &str) -> Option<f64> {
        let place = self.genes.binary_search_by(|(name, _)| name.as_str().cmp(gene)).ok()?;
        let (_, weight) = self.genes[place];
        Some(weight)
    }
}

/// Each regulator's targets, with the sign of its effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regulons {
    pub footprints: Vec<Footprint>,
}
resource!(Regulons, "set of regulons");

/// How strongly genes respond to each signalling pathway.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathwayWeights {
    pub footprints: Vec<Footprint>,
}
resource!(PathwayWeights, "table of pathway weights");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Population {
    pub name: String,
    /// The larger part of a tissue that it belongs to, such as "immune" or "stromal"; or empty.
    pub compartment: String,
    /// In order of name.
    pub markers: Vec<String>,
}

/// The genes that only one type of cell expresses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellMarkers {
    /// In order of name.
    pub populations: Vec<Population>,
}
resource!(CellMarkers, "table of cell markers");

impl CellMarkers {
    /// The population that a gene marks.
    pub fn marked_by(&self, gene: &str) -> Option<&Population> {
        self.populations.iter().find(|population| population.markers.iter().any(|marker| marker == gene))
    }
}
