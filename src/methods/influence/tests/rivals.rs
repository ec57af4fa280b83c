use proptest::prelude::*;

use super::studies::{GENES, name, network, open, topology};
use crate::{
    methods::influence::{
        baselines::{RESTART, random_walk},
        pinnacle::score::Scorer,
        topology::Topology,
    },
    numeric::random::Random,
    testing::{assert_close, displayed, run, seeded},
};

#[test]
fn a_walk_on_a_star_has_its_closed_form() {
    let shares = random_walk(&Topology::new(5, (1..5).map(|leaf| (0, leaf))), &[3.0, 0.0, 0.0, 0.0, 0.0]);
    assert_close(shares[0], 1.0 / (2.0 - RESTART), 1e-10);
    assert_close(shares.iter().sum(), 1.0, 1e-10);
}

fn plain_score(activity: &[f32], cases: usize) -> f64 {
    let (count, bins) = (activity.len() as f64, activity.len().ilog2() as usize + 1);
    let [low, high] = [f32::min, f32::max].map(|pick| f64::from(activity.iter().copied().reduce(pick).unwrap()));
    let margin = (high - low) / (2.0 * (count - 1.0));
    let mut joint = vec![[0.0; 2]; bins];
    for (sample, &value) in activity.iter().enumerate() {
        let bin = (f64::from(value) - low + margin) / (high - low + 2.0 * margin) * bins as f64;
        joint[bin as usize][usize::from(sample >= cases)] += 1.0 / count;
    }
    let classes = [cases as f64 / count, 1.0 - cases as f64 / count];
    let cells = joint.iter().flat_map(|bin| [0, 1].map(|class| (bin[class], (bin[0] + bin[1]) * classes[class])));
    let information: f64 =
        cells.filter(|&(both, _)| both > 0.0).map(|(both, apart)| both * libm::log(both / apart)).sum();
    (information - (bins - 1) as f64 / (2.0 * count)).max(0.0)
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_score_is_the_binned_mutual_information(seed: u64, cases in 3..60_usize, controls in 3..60_usize, gap in 0.0..3.0) {
        let mut random = Random::new(seed, "case", 0);
        let shifts = (0..cases + controls).map(|sample| if sample < cases { gap } else { 0.0 });
        let activity: Vec<f32> = shifts.map(|shift: f64| (shift + random.normal()) as f32).collect();
        let score = Scorer::new(activity.len(), cases).score(&activity, &vec![0.0; activity.len()]);
        assert_close(score, plain_score(&activity, cases), 1e-9);
    }
}

#[test]
fn pinnaclez_finds_a_planted_subnetwork_and_little_in_noise() {
    let topology = topology();
    let planted =
        Vec::from_iter([300].into_iter().chain(topology.neighbours(300).iter().take(4).map(|&node| node as usize)));
    let search = |gap: f64| {
        let shift = |node, _, is_tumour| if is_tumour && planted.contains(&node) { gap } else { 0.0 };
        run(&open(GENES, [40, 40], &network(topology.edges()), shift), "pinnaclez", &[("rounds", "30")])
    };
    let found = search(0.4);
    let best = &displayed(found.findings.table("subnetworks").unwrap(), "genes", &found.study)[0];
    assert!(planted.iter().filter(|&&node| best.contains(&name(node))).count() >= 3, "{best}");
    let modules = &found.findings.modules[0].modules;
    assert!(modules.iter().all(|module| module.edges.len() + 1 >= module.genes.len()));
    assert!(search(0.0).findings.table("subnetworks").unwrap().row_count() <= GENES / 20);
}
