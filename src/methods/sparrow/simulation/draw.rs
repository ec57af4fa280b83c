//! Made-up regulators, and genes that follow a few of them.

use ndarray::{Array2, Axis};

use crate::{
    methods::sparrow::data::Data,
    numeric::{
        random::Random,
        vector::{Moments, add_scaled, row, row_mut, standardise_rows},
    },
    stats::{nuisance::Nuisance, tails::LEVEL},
};

const PROGRAMMES: usize = 30;

pub struct Scenario {
    pub name: &'static str,
    planted: f64,
    /// The noise's share of the signal's variance; otherwise the noise has variance 1.
    relative_noise: Option<f64>,
}

pub const SCENARIOS: [Scenario; 3] = [
    Scenario { name: "12", planted: 12.0, relative_noise: None },
    Scenario { name: "50", planted: 50.0, relative_noise: None },
    Scenario { name: "50, R² 0.8", planted: 50.0, relative_noise: Some(0.25) },
];

pub struct Truth {
    /// Of each regulator.
    pub effects: Vec<f64>,
    /// The gene's spread before it was standardised.
    pub sd: f64,
}

/// Standardised regulators. Each owes 20 to 80% of its variance to three hidden programmes, some far commoner than
/// others, as in a real cohort.
pub fn regulators(count: usize, samples: usize, seed: u64) -> Array2<f32> {
    let random = &mut Random::new(seed, "sparrow simulated regulators", 0);
    let programmes = Array2::from_shape_simple_fn((PROGRAMMES, samples), || random.normal() as f32);
    let mut values = Array2::from_shape_simple_fn((count, samples), || random.normal() as f32);
    for regulator in 0..count {
        let mut shared = vec![0.0; samples];
        for _ in 0..3 {
            let programme = (random.uniform() * random.uniform() * PROGRAMMES as f64) as usize;
            add_scaled(&mut shared, random.normal() as f32, row(&programmes, programme));
        }
        let share = random.between(0.2, 0.8);
        let weight = (share / (1.0 - share)).sqrt() / Moments::of(&shared).sd;
        add_scaled(row_mut(&mut values, regulator), weight as f32, &shared);
    }
    standardise_rows(&mut values);
    values
}

/// The regulators followed by each scenario's genes, and the truth about those.
pub fn targets(regulators: Array2<f32>, replicates: usize, seed: u64) -> (Data, Vec<Truth>) {
    let ((width, samples), count) = (regulators.dim(), SCENARIOS.len() * replicates);
    let mut values = Array2::zeros((width + count, samples));
    values.slice_axis_mut(Axis(0), (..width).into()).assign(&regulators);
    let draw = |at: usize| {
        let (scenario, gene) = (&SCENARIOS[at / replicates], row_mut(&mut values, width + at));
        let random = &mut Random::new(seed, "sparrow simulated gene", at);
        let mut effect = |_| if random.uniform() < scenario.planted / width as f64 { random.normal() } else { 0.0 };
        let effects: Vec<f64> = (0..width).map(&mut effect).collect();
        for (regulator, &effect) in effects.iter().enumerate().filter(|&(_, &effect)| effect != 0.0) {
            add_scaled(gene, effect as f32, row(&regulators, regulator));
        }
        let noise = scenario.relative_noise.map_or(1.0, |share| share.sqrt() * Moments::of(gene).sd);
        gene.iter_mut().for_each(|value| *value += (noise * random.normal()) as f32);
        let moments = Moments::of(gene);
        moments.standardise(gene);
        Truth { effects, sd: moments.sd }
    };
    let truths = (0..count).map(draw).collect();
    let (regulators, targets) = ((0..width).collect(), (width..width + count).collect());
    let nuisance = Nuisance::new(values.ncols(), &[], &[]);
    (Data { values, regulators, targets, level: LEVEL / width as f64, seed, nuisance }, truths)
}
