//! Whether a gene is mutated more often than passengers are, and in tumours that have few passengers.
//!
//! In a tumour of burden b, a gene gets passengers at `rate * speed * b`. The rate follows from its length, its level
//! of expression and its neighbours; its own speed is unknown, with a gamma prior. A driver is also mutated at a rate that is the
//! same in every tumour. So a mutation in a hypermutated tumour says little, and one in a quiet tumour says much.

use super::cohort::Tumours;
use crate::{
    numeric::{rank::ascending, vector::Moments},
    stats::tails::normal_upper,
    study::{GenePositions, MutationAssay, Position, Study},
};

/// The shape of the prior of a gene's speed, whose mean is 1. Its standard deviation is then about a third.
const SPEED_SHAPE: f64 = 8.0;
/// Highly expressed genes are repaired better, so each of these classes by mean expression has a rate of its own.
const EXPRESSION_CLASSES: usize = 5;
const LEAST_GENES_IN_A_CLASS: usize = 200;
/// On each side of a gene.
const NEIGHBOURS: usize = 5;
const MOST_EXCESS: f64 = 3.0;
const MOST_ROUNDS: usize = 200;

/// For each gene of the study, the passengers expected for each unit of burden; NaN for those not among `genes`.
pub fn passenger_rates(
    study: &Study,
    assay: &MutationAssay,
    tumours: &Tumours,
    genes: &[usize],
    lengths: &[f64],
) -> Vec<f64> {
    let mut sequenced = genes.to_vec();
    sequenced.retain(|&gene| assay.is_exome() || assay.gene(&study.genes[gene]).is_some());
    let means: Vec<f64> =
        sequenced.iter().map(|&gene| Moments::of(&study.expression(gene, &tumours.samples)).mean).collect();
    let by_expression: Vec<usize> = ascending(&means).into_iter().map(|at| sequenced[at]).collect();
    let classes = (sequenced.len() / LEAST_GENES_IN_A_CLASS).clamp(1, EXPRESSION_CLASSES);

    let total_burden: f64 = tumours.burdens.iter().sum();
    let mut rates = vec![f64::NAN; study.genes.len()];
    for class in by_expression.chunks(sequenced.len().div_ceil(classes).max(1)) {
        let count: usize = class.iter().map(|&gene| mutation_count(&study.genes[gene], assay, tumours)).sum();
        let length: f64 = class.iter().map(|&gene| lengths[gene]).sum();
        for &gene in class {
            rates[gene] = count as f64 / total_burden * lengths[gene] / length;
        }
    }
    rates
}

fn mutation_count(gene: &str, assay: &MutationAssay, tumours: &Tumours) -> usize {
    assay.of_gene(gene).filter(|mutation| tumours.samples.binary_search(&(mutation.sample as usize)).is_ok()).count()
}

/// Stretches of a chromosome that are copied late, or gained, mutate faster. So each rate is scaled by how many
/// mutations the gene's neighbours have, against those expected.
pub fn allow_for_neighbours(
    rates: &mut [f64],
    study: &Study,
    assay: &MutationAssay,
    tumours: &Tumours,
    positions: &GenePositions,
) {
    struct Neighbour<'a> {
        gene: usize,
        position: &'a Position,
        expected: f64,
        observed: f64,
    }
    let total_burden: f64 = tumours.burdens.iter().sum();
    let neighbour = |gene: usize| {
        let (name, expected) = (&study.genes[gene], rates[gene] * total_burden);
        // A driver must not make its neighbours look mutable.
        let observed = (mutation_count(name, assay, tumours) as f64).min(MOST_EXCESS * (expected + 1.0));
        Some(Neighbour {
            gene,
            position: positions.genes.get(name).filter(|_| !expected.is_nan())?,
            expected,
            observed,
        })
    };
    let mut genome: Vec<Neighbour> = (0..rates.len()).filter_map(neighbour).collect();
    genome.sort_by_key(|neighbour| (&neighbour.position.chromosome, neighbour.position.start));
    for chromosome in genome.chunk_by(|a, b| a.position.chromosome == b.position.chromosome) {
        for (at, Neighbour { gene, .. }) in chromosome.iter().enumerate() {
            let others =
                || chromosome[..at].iter().rev().take(NEIGHBOURS).chain(chromosome[at + 1..].iter().take(NEIGHBOURS));
            let observed: f64 = others().map(|other| other.observed).sum();
            let expected: f64 = others().map(|other| other.expected).sum();
            rates[*gene] *= (observed + SPEED_SHAPE) / (expected + SPEED_SHAPE);
        }
    }
}

pub struct Recurrence {
    /// The tumours that passengers alone would hit. NaN in a panel, whose genes were chosen for being drivers.
    pub expected: f64,
    /// The likelihood ratio, on the scale of minus log10 of a p-value. It is not calibrated as one, since genes' rates
    /// vary in ways that length and expression do not show.
    pub score: f64,
}

impl Recurrence {
    pub fn new(status: &[Option<bool>], burdens: &[f64], rate: f64) -> Self {
        let loads_of = |is_mutated: bool| -> Vec<f64> {
            let matching = status.iter().zip(burdens).filter(|(known, _)| **known == Some(is_mutated));
            matching.map(|(_, burden)| rate * burden).collect()
        };
        let (mutated, wild_type) = (loads_of(true), loads_of(false));
        let expected = mutated.iter().chain(&wild_type).map(|load| -libm::expm1(-load)).sum();
        let as_passenger = best_log_likelihood(&mutated, &wild_type, 0.0);
        let as_driver = best_log_likelihood(&mutated, &wild_type, 0.5 * mutated.len() as f64 / status.len() as f64);
        let z = (2.0 * (as_driver - as_passenger).max(0.0)).sqrt();
        Self { expected, score: normal_upper(z).minus_log10() }
    }
}

/// By expectation and maximisation. A load is a tumour's expected passengers at speed 1. A driver rate that starts at 0
/// stays there.
fn best_log_likelihood(mutated: &[f64], wild_type: &[f64], mut driver_rate: f64) -> f64 {
    let wild_load: f64 = wild_type.iter().sum();
    let total_load = wild_load + mutated.iter().sum::<f64>();
    let mut speed = 1.0;
    let mut best = f64::NEG_INFINITY;
    for _ in 0..MOST_ROUNDS {
        let prior = SPEED_SHAPE * (libm::log(speed) - speed);
        let mut log_likelihood = prior - speed * wild_load - driver_rate * wild_type.len() as f64;
        let (mut passengers, mut drivers) = (0.0, 0.0);
        for load in mutated {
            let chance = -libm::expm1(-speed * load - driver_rate);
            log_likelihood += libm::log(chance);
            passengers += speed * load / chance;
            drivers += driver_rate / chance;
        }
        if log_likelihood < best + 1e-4 {
            return log_likelihood;
        }
        best = log_likelihood;
        speed = (passengers + SPEED_SHAPE) / (total_load + SPEED_SHAPE);
        driver_rate = drivers / (mutated.len() + wild_type.len()) as f64;
    }
    best
}
