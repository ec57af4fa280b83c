//! A made-up study with three planted hubs and a planted modulator.

use ndarray::Array2;

use crate::{
    numeric::random::Random,
    study::{
        GeneList, Group, Study,
        interactome::{Interaction, Interactome, Kind},
    },
};

const GENES: usize = 2_000;
const MODULES: usize = 10;
const EDGES: usize = 8_000;
const HUB_EDGES: usize = 30;
/// The modulator's edges are shared among this many factors, so that it stands out above any one of them.
const FACTORS: usize = 3;
const DECOYS: usize = 30;
/// The correlation of a hub with the targets that follow it.
const COUPLING: f64 = 0.8;

pub const MODULATOR: &str = "MODULATOR";
/// Each planted gene with what happens to it in the phenotype.
pub const LESIONS: [(&str, &str); 4] = [
    ("HUB-GAIN", "raised, and unrelated targets follow it"),
    ("HUB-LOSS", "raised, and loose from its targets"),
    ("HUB-QUIET", "loose from its targets, at the same level"),
    (MODULATOR, "raised; targets follow their factors only where it is high"),
];

pub struct Planted {
    pub study: Study,
    pub phenotype: Group,
    pub network: Interactome,
    /// The planted modulator, and decoys whose triples are drawn at random.
    pub modulators: GeneList,
}

struct Builder {
    random: Random,
    samples: usize,
    /// The phenotype is the first this many samples.
    size: usize,
    genes: Vec<(String, Vec<f64>)>,
    interactions: Vec<Interaction<String>>,
}

/// `shift` is how far the raised genes rise in the phenotype, in standard deviations.
pub fn plant(samples: usize, size: usize, shift: f64, seed: u64) -> Planted {
    let random = Random::new(seed, "idea simulation", 0);
    let mut builder = Builder { random, samples, size, genes: Vec::new(), interactions: Vec::new() };
    let decoys = builder.add_background();
    builder.add_hubs(shift);
    builder.add_modulator(shift);
    let Builder { mut genes, interactions, .. } = builder;
    genes.sort_by(|(a, _), (b, _)| a.cmp(b));
    let (genes, rows): (Vec<String>, Vec<Vec<f64>>) = genes.into_iter().unzip();
    let study = Study {
        values: Array2::from_shape_fn((genes.len(), samples), |(gene, sample)| 8.0 + rows[gene][sample] as f32).into(),
        genes,
        samples: (1..=samples).map(|number| format!("SAMPLE-{number:04}")).collect(),
        keys: (0..samples as u32).collect(),
        patients: (0..samples).collect(),
        is_normal: vec![false; samples],
        ..Study::default()
    };
    Planted {
        study,
        phenotype: Group { name: "lesion".into(), samples: (0..size).collect() },
        network: Interactome::new(interactions),
        modulators: GeneList::new(decoys.into_iter().chain([MODULATOR.into()])),
    }
}

impl Builder {
    /// Standard normal values, raised in the phenotype.
    fn noise(&mut self, shift: f64) -> Vec<f64> {
        (0..self.samples).map(|sample| self.random.normal() + if sample < self.size { shift } else { 0.0 }).collect()
    }

    /// Values whose correlation with `leader` in each sample is `coupling`.
    fn follower(&mut self, leader: &[f64], coupling: impl Fn(usize) -> f64) -> Vec<f64> {
        let follow = |(sample, value): (usize, &f64)| {
            let coupling = coupling(sample);
            coupling * value + (1.0 - coupling * coupling).sqrt() * self.random.normal()
        };
        leader.iter().enumerate().map(follow).collect()
    }

    /// Modules of correlated genes, with half the edges inside them. Gives the decoy modulators.
    fn add_background(&mut self) -> Vec<String> {
        let programmes: Vec<Vec<f64>> = (0..MODULES).map(|_| self.noise(0.0)).collect();
        let name = |gene: usize| format!("SIM{gene:04}");
        for gene in 0..GENES {
            let loading = self.random.between(0.3, 0.95);
            let values = self.follower(&programmes[gene % MODULES], |_| loading);
            self.genes.push((name(gene), values));
        }
        let decoys: Vec<String> = self.random.subset(GENES, DECOYS).into_iter().map(name).collect();
        for edge in 0..EDGES {
            let (first, other) = (self.random.below(GENES), self.random.below(GENES));
            let ends = [first, if edge % 2 == 0 { other - other % MODULES + first % MODULES } else { other }].map(name);
            let decoy = decoys.get(edge / HUB_EDGES);
            self.interactions.extend(decoy.map(|decoy| Interaction::modulation(decoy.clone(), ends.clone())));
            self.interactions.push(Interaction::new(if decoy.is_some() { Kind::Dna } else { Kind::Protein }, ends));
        }
        decoys
    }

    fn add_targets(&mut self, hub: &str, leader: &[f64], count: usize, coupling: impl Fn(usize) -> f64) {
        for number in 1..=count {
            let (target, values) = (format!("{hub}-T{number:02}"), self.follower(leader, &coupling));
            self.interactions.push(Interaction::new(Kind::Dna, [hub.into(), target.clone()]));
            self.genes.push((target, values));
        }
    }

    fn add_hubs(&mut self, shift: f64) {
        let size = self.size;
        for ((hub, _), shift, follow_inside) in
            [(LESIONS[0], shift, true), (LESIONS[1], shift, false), (LESIONS[2], 0.0, false)]
        {
            let values = self.noise(shift);
            self.add_targets(
                hub,
                &values,
                HUB_EDGES,
                |sample| if (sample < size) == follow_inside { COUPLING } else { 0.0 },
            );
            self.genes.push((hub.into(), values));
        }
    }

    fn add_modulator(&mut self, shift: f64) {
        let levels = self.noise(shift);
        let first = self.interactions.len();
        for number in 1..=FACTORS {
            // The factors spread more in the phenotype without rising, so they do not depend on the modulator.
            let mut values = self.noise(0.0);
            values[..self.size].iter_mut().for_each(|value| *value *= 1.0 + shift);
            let factor = format!("FACTOR{number}");
            self.add_targets(
                &factor,
                &values,
                HUB_EDGES / FACTORS,
                |sample| if levels[sample] > 0.5 { 0.95 } else { 0.0 },
            );
            self.genes.push((factor, values));
        }
        let triples =
            self.interactions[first..].iter().map(|one| Interaction::modulation(MODULATOR.into(), one.ends.clone()));
        self.interactions.extend(triples.collect::<Vec<_>>());
        self.genes.push((MODULATOR.into(), levels));
    }
}
