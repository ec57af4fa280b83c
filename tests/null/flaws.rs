//! A small version of the null benchmark, on bundled cohorts. `benches/null.rs` is the full one.

use crate::{
    checks::{CHECKS, COMMON_FLAWS, Tester},
    common::open_example,
    studies::{Cohort, Flaw, Material, Variant, choose_genes},
};

const GENES: usize = 150;
const PATIENTS: usize = 120;

fn material() -> Material {
    let [leukaemia, bladder] = ["leukaemia", "bladder"].map(|id| open_example(id).study().clone());
    let genes = choose_genes(&[&leukaemia, &bladder], GENES);
    let platforms = [&leukaemia, &bladder].map(|study| Cohort::of(study, &genes));
    let logs = Cohort { normals: platforms[1].tumours[..20].to_vec(), ..platforms[0].clone() };
    let mut counts = logs.clone();
    counts.tumours.iter_mut().flatten().for_each(|value| *value = libm::exp2(1.5 * *value - 3.0).round());
    let genome = Cohort::of(&leukaemia, &choose_genes(&[&leukaemia], 3000));
    Material::new(logs, genome, platforms, counts, PATIENTS)
}

/// Each cell runs once, so chance alone has about one in twenty make a call. A flaw that gets through makes many.
#[test]
fn few_cells_make_a_call_and_every_analysis_finds_a_planted_signal() {
    let tester = Tester::new(material(), 2);
    let (mut cell_count, mut calling) = (0, Vec::new());
    for check in CHECKS {
        for flaw in [COMMON_FLAWS, check.flaws].concat() {
            let calls = tester.calls(check, flaw, Variant::Null, 1).unwrap();
            for ((name, _), count) in check.calls.iter().zip(calls) {
                cell_count += 1;
                if count > 0 {
                    calling.push((name, flaw, count));
                }
            }
        }
        let planted = tester.calls(check, Flaw::Normals, Variant::Planted, 1).unwrap();
        assert!(planted.iter().all(|&count| count > 0), "{:?} is silent", check.steps);
    }
    assert!(10 * calling.len() <= cell_count && calling.iter().all(|&(_, _, count)| count <= 5), "{calling:?}");
}
