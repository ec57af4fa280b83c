//! Footprints from other things than tables of weights.

use std::collections::BTreeMap;

use crate::{
    numeric::vector::{dot, row, standardise_rows},
    study::{
        Design, Footprint, GeneSets, Kept, Modules, Study,
        interactome::{Interactome, Kind},
    },
};

type Weights = BTreeMap<String, BTreeMap<String, f64>>;

/// Each module's genes with the signs of their weights. A regulator is no target of its own.
pub fn of_modules(modules: &Modules) -> Vec<Footprint> {
    let mut weights = Weights::new();
    for module in &modules.modules {
        let signs = module.weights.iter().map(|weight| weight.signum()).chain(std::iter::repeat(1.0));
        let targets = module.genes.iter().cloned().zip(signs).filter(|(gene, _)| *gene != module.name);
        weights.insert(module.name.clone(), targets.collect());
    }
    Footprint::from_weights(weights)
}

/// The protein-DNA edges, or only the learnt ones if there are any. An edge has the sign of its genes' correlation.
pub fn of_network(network: &Interactome, study: &Study, design: &Design) -> Vec<Footprint> {
    let bound = || network.named().filter(|edge| edge.kind == Kind::Dna);
    let has_learnt = bound().any(|edge| edge.is_learnt);
    let genes = study.genes_among(&network.genes);
    let mut values = design.values(study, &genes, &design.samples(), Kept::Nothing);
    standardise_rows(&mut values);
    let values_of = |name: &str| Some(row(&values, genes.binary_search(&study.gene(name)?).ok()?));
    let mut weights = Weights::new();
    for edge in bound().filter(|edge| edge.is_learnt == has_learnt) {
        let [regulator, target] = edge.ends;
        let product = values_of(regulator).zip(values_of(target)).map_or(0.0, |(a, b)| dot(a, b));
        if product != 0.0 {
            weights.entry(regulator.into()).or_default().insert(target.into(), product.signum().into());
        }
    }
    Footprint::from_weights(weights)
}

/// Every member weighs 1.
pub fn of_gene_sets(collection: &GeneSets) -> Vec<Footprint> {
    let member = |&gene: &u32| (collection.genes[gene as usize].clone(), 1.0);
    let footprints = collection
        .sets
        .iter()
        .map(|set| Footprint { name: set.name.clone(), genes: set.members.iter().map(member).collect() });
    footprints.collect()
}
