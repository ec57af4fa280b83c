//! A made-up study whose truth is known.
//!
//! Regulators share a few hidden programmes, and every other gene follows three regulators. In the tumours the
//! planted genes follow three others instead, with the same mean and spread, so only their wiring gives them away.

use ndarray::Array2;

use super::{Attribute, Clinical, Endpoint, GeneList, Network, Study};
use crate::numeric::{
    random::Random,
    vector::{row, row_mut},
};

const TUMOURS: usize = 240;
const NORMALS: usize = 80;
const PROGRAMMES: usize = 8;
const REGULATORS: usize = 150;
const TARGETS: usize = 850;
const REWIRED: usize = 40;
/// This many of the rewired genes also shorten survival.
const PROGNOSTIC: usize = 4;

pub struct Simulated {
    pub study: Study,
    pub regulators: GeneList,
    pub rewired: GeneList,
    /// The wiring of the normal samples.
    pub network: Network,
}

pub fn simulate(seed: u64) -> Simulated {
    let random = &mut Random::new(seed, "simulated study", 0);
    let sample_count = TUMOURS + NORMALS;
    let regulator_names = (1..=REGULATORS).map(|number| format!("REG{number:03}"));
    let genes: Vec<String> = regulator_names.chain((1..=TARGETS).map(|number| format!("SIM{number:03}"))).collect();
    let programmes = Array2::from_shape_simple_fn((PROGRAMMES, sample_count), || random.normal() as f32);
    let mut values = Array2::from_shape_simple_fn((genes.len(), sample_count), || random.normal() as f32);
    for regulator in 0..REGULATORS {
        for (value, shared) in row_mut(&mut values, regulator).iter_mut().zip(row(&programmes, regulator % PROGRAMMES))
        {
            *value = 0.8 * *value + 0.6 * shared;
        }
    }

    let rewired: Vec<usize> = random.subset(TARGETS, REWIRED).into_iter().map(|target| REGULATORS + target).collect();
    let mut edges = Vec::new();
    for gene in REGULATORS..genes.len() {
        let normal = draw_wiring(random);
        let mut tumour = normal.clone();
        if rewired.contains(&gene) {
            let exchanged = 1 + random.below(tumour.len());
            tumour[..exchanged].copy_from_slice(&draw_wiring(random)[..exchanged]);
        }
        for sample in 0..sample_count {
            let wiring = if sample < TUMOURS { &tumour } else { &normal };
            let signal: f32 = wiring.iter().map(|&(regulator, weight)| weight * values[[regulator, sample]]).sum();
            values[[gene, sample]] = 0.7 * values[[gene, sample]] + signal;
        }
        edges.extend(normal.iter().map(|&(regulator, _)| (genes[regulator].clone(), genes[gene].clone(), None)));
    }

    let risks =
        (0..TUMOURS).map(|sample| rewired[..PROGNOSTIC].iter().map(|&gene| 0.35 * values[[gene, sample]]).sum());
    let clinical = draw_clinical(&risks.collect::<Vec<f32>>(), random);
    for mut gene in values.rows_mut() {
        gene += random.between(6.0, 11.0) as f32;
    }
    Simulated {
        regulators: GeneList::new(genes[..REGULATORS].to_vec()),
        rewired: GeneList::new(rewired.iter().map(|&gene| genes[gene].clone())),
        network: Network::new(edges),
        study: Study {
            genes,
            samples: (1..=sample_count).map(|number| format!("SAMPLE-{number:03}")).collect(),
            values: values.into(),
            clinical,
            patients: (0..sample_count).collect(),
            is_normal: (0..sample_count).map(|sample| sample >= TUMOURS).collect(),
            endpoints: vec![Endpoint { time: "os_months".into(), event: "os_event".into(), unit: "months".into() }],
            ..Study::default()
        }
        .into_canonical(),
    }
}

/// Three regulators with their weights. Those with low numbers are chosen more often, and become hubs.
fn draw_wiring(random: &mut Random) -> Vec<(usize, f32)> {
    let mut draw = || {
        let regulator = (random.uniform() * random.uniform() * REGULATORS as f64) as usize;
        let sign = if random.uniform() < 0.7 { 1.0 } else { -1.0 };
        (regulator, sign * random.between(0.4, 0.8) as f32)
    };
    vec![draw(), draw(), draw()]
}

fn draw_clinical(risks: &[f32], random: &mut Random) -> Clinical {
    let mut columns: [Vec<Option<String>>; 5] = Default::default();
    for sample in 0..TUMOURS + NORMALS {
        let (age, stage) = (random.between(40.0, 85.0).floor(), random.below(3));
        let outcome = risks.get(sample).map(|&risk| {
            let hazard = libm::exp(f64::from(risk) + 0.02 * (age - 62.0) + 0.3 * stage as f64) / 90.0;
            (random.exponential() / hazard, random.between(24.0, 120.0))
        });
        let cells = [
            Some(if outcome.is_some() { "tumour" } else { "normal" }.into()),
            Some(age.to_string()),
            outcome.map(|_| ["I", "II", "III"][stage].into()),
            outcome.map(|(death, last_seen)| format!("{:.1}", death.min(last_seen))),
            outcome.map(|(death, last_seen)| u8::from(death <= last_seen).to_string()),
        ];
        for (column, cell) in columns.iter_mut().zip(cells) {
            column.push(cell);
        }
    }
    let named = ["group", "age", "stage", "os_months", "os_event"].into_iter().zip(columns);
    Clinical::new(named.map(|(name, values)| Attribute { name: name.into(), values }).collect())
}
