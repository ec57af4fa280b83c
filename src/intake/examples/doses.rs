//! Dose-response measurements for the simulated study.

use crate::{
    numeric::{random::Random, vector::row},
    stats::regression::Sigmoid,
    study::{Study, Table},
};

/// Tumours that express more of this hub are more sensitive to the first drug. No gene matters for the others.
pub const MARKER: &str = "REG002";
const DRUGS: [&str; 6] = ["drug-A", "drug-B", "drug-C", "drug-D", "drug-E", "drug-F"];
const DOSES: [f64; 8] = [3.3e-9, 1e-8, 3.3e-8, 1e-7, 3.3e-7, 1e-6, 3.3e-6, 1e-5];
const TUMOURS: usize = 60;
/// How far each batch moves the midpoints.
const BATCHES: [(&str, f64); 2] = [("first", -0.25), ("second", 0.25)];

pub fn doses(study: &Study) -> Table {
    let (random, tumours) = (&mut Random::new(1, "simulated doses", 0), study.tumours());
    let treated: Vec<usize> = random.subset(tumours.len(), TUMOURS).into_iter().map(|at| tumours[at]).collect();
    let marker = study.standardised(&[study.gene(MARKER).expect("the marker is simulated")], &treated);
    let mut rows = Vec::new();
    for (at, (&sample, &level)) in treated.iter().zip(row(&marker, 0)).enumerate() {
        let (batch, shift) = BATCHES[at % BATCHES.len()];
        for (drug, effect) in DRUGS.into_iter().zip([-0.45].into_iter().chain(std::iter::repeat(0.0))) {
            let midpoint = -6.3 + effect * f64::from(level) + shift + 0.5 * random.normal();
            let curve = Sigmoid { low: random.between(0.0, 0.3), high: 1.0, slope: random.between(0.8, 1.8), midpoint };
            let mut measure = |dose: f64| ((curve.at(libm::log10(dose)) + 0.04 * random.normal()) * 1e3).round() / 1e3;
            rows.extend(DOSES.map(|dose| (sample, drug, dose, measure(dose), batch)));
        }
    }
    Table::new("simulated-doses", "")
        .samples("sample", "", rows.iter().map(|&(sample, ..)| sample))
        .text("drug", "", rows.iter().map(|&(_, drug, ..)| drug))
        .numbers("dose", "", rows.iter().map(|&(_, _, dose, ..)| dose))
        .numbers("viability", "", rows.iter().map(|&(_, _, _, viability, _)| viability))
        .text("batch", "", rows.iter().map(|&(_, _, _, _, batch)| batch))
}
