use proptest::prelude::*;

use crate::{numeric::random::Random, stats::aracne::Information, testing::seeded};

const REGULATORS: usize = 6;
const GENES: usize = 14;

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn pruning_follows_its_definition(tolerance in prop_oneof![Just(0.0_f32), 0.0..0.5_f32], both_ways: bool, seed: u64) {
        let (random, mut links) = (&mut Random::new(seed, "test", 0), [[0.0_f32; REGULATORS]; GENES]);
        for (regulator, gene) in (0..REGULATORS).flat_map(|a| (a + 1..GENES).map(move |b| (a, b))) {
            if random.uniform() < 0.6 {
                links[gene][regulator] = (1 + random.below(8)) as f32;
            }
            if both_ways && gene < REGULATORS {
                links[regulator][gene] = links[gene][regulator];
            }
        }
        let between = |regulator: usize, gene: usize| {
            links[gene][regulator].max(if gene < REGULATORS { links[regulator][gene] } else { 0.0 })
        };
        let among_regulators = Information { regulator_count: REGULATORS, values: links[..REGULATORS].concat() };
        for (gene, links) in links.iter().enumerate() {
            let stays = |&regulator: &usize| {
                let through = |other: usize| between(regulator, other).min(between(other, gene));
                links[regulator] > 0.0 && !(0..REGULATORS).any(|other| links[regulator] < (1.0 - tolerance) * through(other))
            };
            let found = among_regulators.direct_regulators(links, (gene < REGULATORS).then_some(gene), tolerance);
            assert_eq!(found, Vec::from_iter((0..REGULATORS).filter(stays)));
        }
    }
}
