//! Nothing is found where there is nothing to find. `benches/scoreboard.rs` does the same on the real cohorts.

use crate::common::{dealt::dealt, *};
use oncowire::study::{Assays, Study};

#[test]
fn dealt_mutations_leave_no_mark_on_expression_or_programmes() {
    let mut session = open_example("simulated");
    let study = session.study().clone();
    session.open_study(Study { assays: Assays::default(), ..Study::clone(&study) }).unwrap();
    keep(&mut session, "corex", &[("genes", "300"), ("factors", "8,2"), ("starts", "2"), ("iterations", "30")]);
    let (mut p, mut runs_with_ties) = (Vec::new(), 0);
    for seed in 0..10 {
        session.open_study(dealt(&study, seed)).unwrap();
        p.extend(numbers(&run(&session, "drivers", &[]).findings.tables[0], "p_expression"));
        runs_with_ties += usize::from(run(&session, "programmes", &[]).findings.table("ties").unwrap().row_count() > 0);
    }
    let share = p.iter().filter(|&&p| p < 0.05).count() as f64 / p.len() as f64;
    assert!((0.03..=0.07).contains(&share), "{share}");
    assert!(runs_with_ties <= 1, "{runs_with_ties}");
}
