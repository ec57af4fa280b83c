//! The kinds of prior knowledge that the library can hold, each in a canonical form.

mod annotation;
mod chromatin;
mod doses;
mod footprints;
mod genes;
mod genome;
pub mod interactome;
pub mod ontology;
mod signature;

pub use annotation::{Dependencies, Dependency, GenePositions, Position};
pub use chromatin::{LONGEST_MOTIF, Motif, Motifs, Peak, Peaks, StartSite, StartSites, chromosome_name};
pub use doses::{Doses, Series};
pub use footprints::{CellMarkers, Footprint, PathwayWeights, Population, Regulons};
pub use genes::{GeneList, GeneSet, GeneSets, Network, readable};
pub use genome::{Genome, Visit};
pub use signature::Signature;
