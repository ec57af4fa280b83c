//! Simulated patients, and how well their planted genes are recovered.

use serde::{Deserialize, Serialize};

use super::graphs::damage;
use crate::{
    job::{Shared, Task, Worker, block},
    methods::influence::{
        design::{LANES, Matrix, Model, Scaling},
        fit::{PatientFit, Rule, Selection},
        topology::Topology,
    },
    numeric::random::Random,
    stats::roc::Roc,
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub planted: usize,
    pub data: Model,
    pub fitted: Model,
    /// The percentage of false edges in the fitted network or, if negative, of missing ones.
    pub damage: i32,
}

/// How changes come about.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Planting {
    /// Influences are uniform between a fifth of this and all of it.
    pub strength: f64,
    pub noise: f64,
}

impl Planting {
    /// Which nodes were planted, and the changes that they cause with noise added.
    pub fn draw(self, matrix: &Matrix, planted: usize, orders: usize, random: &mut Random) -> (Vec<bool>, Vec<f32>) {
        let nodes = matrix.node_count;
        let mut changes: Vec<f32> = (0..nodes).map(|_| (self.noise * random.normal()) as f32).collect();
        let mut is_planted = vec![false; nodes];
        for node in random.subset(nodes, planted) {
            is_planted[node] = true;
            let influences = [(); 2].map(|()| (self.strength * random.between(0.2, 1.0)) as f32);
            for (column, influence) in [node, nodes + node].into_iter().zip(influences).take(orders) {
                matrix.entries(column).for_each(|(row, entry)| changes[row] += influence * entry / matrix.unit(column));
            }
        }
        (is_planted, changes)
    }
}

/// One simulated patient under one way of choosing the mixing value.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recovery {
    pub area: f64,
    /// The best precision at a recall of at least 0, 0.05, ... 1.
    pub precisions: Vec<f64>,
}

pub const RECALL_STEPS: usize = 20;

impl Recovery {
    pub fn new(fit: &PatientFit, is_planted: &[bool]) -> Self {
        let mut scores = vec![0.0; is_planted.len()];
        fit.terms().for_each(|(column, influence)| scores[column % is_planted.len()] += f64::from(influence.abs()));
        let curve = Roc::new(&scores, is_planted).expect("some genes are planted and some not").precision_recall();
        let precision = |step: usize| {
            let beyond = curve.points.iter().filter(|&&(recall, _)| recall + 1e-9 >= step as f64 / RECALL_STEPS as f64);
            beyond.fold(0.0, |best, (_, precision)| precision.max(best))
        };
        Self { area: curve.area, precisions: (0..=RECALL_STEPS).map(precision).collect() }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    /// With the rule in force.
    pub chosen: Recovery,
    /// The area with the best BIC, with the most genes, and then with each mixing value alone.
    pub alternatives: Vec<f64>,
}

/// The true network.
#[derive(Serialize, Deserialize)]
pub struct World {
    pub topology: Topology,
    pub scaling: Scaling,
}

impl World {
    fn matrix(&self, topology: &Topology, model: Model) -> Matrix {
        Matrix::new(topology, model, self.scaling).expect("simulated networks are small")
    }
}

/// Eight repeats of one condition to a task. Conditions with as many planted genes share their patients.
#[derive(Serialize, Deserialize)]
pub struct Trials {
    pub world: Shared<World>,
    pub planting: Planting,
    pub selection: Selection,
    pub conditions: Vec<Condition>,
    pub repeats: usize,
    pub seed: u64,
}

impl Task for Trials {
    type Output = Vec<Trial>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Trial> {
        let (world, parts) = (worker.get(self.world), self.repeats.div_ceil(LANES));
        let truth = worker.derived(self.world, |world| world.matrix(&world.topology, Model::Ego));
        let condition = self.conditions[index / parts];
        let draw = |repeat: usize| {
            let random = &mut Random::new(self.seed, &format!("{} planted genes", condition.planted), repeat);
            self.planting.draw(&truth, condition.planted, condition.data.orders(), random)
        };
        let (planted, changes): (Vec<_>, Vec<_>) = block(index % parts, self.repeats, LANES).map(draw).unzip();
        let other = (condition.damage != 0 || condition.fitted != Model::Ego).then(|| {
            let random = &mut Random::new(self.seed, "damaged edges", index % parts);
            world.matrix(&damage(&world.topology, condition.damage, random), condition.fitted)
        });
        let matrix = other.as_ref().unwrap_or(&truth);
        let trial = |(paths, is_planted): (&Vec<_>, &Vec<bool>)| {
            let recovery = |paths, rule| Recovery::new(&PatientFit::choose(paths, rule, matrix), is_planted);
            let rules = [Rule::BestBic, Rule::MostGenes].map(|rule| (&paths[..], rule));
            let ways = rules.into_iter().chain(paths.chunks(1).map(|alone| (alone, Rule::BestBic)));
            let alternatives = ways.take(if condition == Condition::CENTRAL { usize::MAX } else { 0 });
            Trial {
                chosen: recovery(paths, self.selection.mixing_rule),
                alternatives: alternatives.map(|(paths, rule)| recovery(paths, rule).area).collect(),
            }
        };
        self.selection.paths(matrix, &changes).iter().zip(&planted).map(trial).collect()
    }
}

impl Condition {
    /// The one from which the others depart.
    pub const CENTRAL: Self = Self { planted: 30, data: Model::Ego, fitted: Model::Ego, damage: 0 };
}
