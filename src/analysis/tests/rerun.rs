//! A result again with other settings, and on halves of the patients.

use crate::{
    analysis::Session,
    numeric::random::Random,
    study::{Design, tests::number},
    testing::{assert_has, draft::Draft, *},
};

fn again(session: &mut Session, index: usize, changes: &crate::contract::Values) -> usize {
    let order = session.order_again(index, changes).unwrap();
    carry_out(session, [order].into());
    *session.run_indices().last().unwrap()
}

#[test]
fn a_real_gene_recurs_in_halves_and_noise_does_not() {
    let mut session = Draft::with_one_prognostic_gene().open();
    let first = keep(&mut session, "survival", &[("covariates", "age")]);
    let offer = session.reruns(first).remove(0);
    let second = again(&mut session, first, &offer.changes);
    let (plain, halved) = (session.run(first), session.run(second));
    assert_eq!(exports(&session, first)["genes.tsv"], exports(&session, second)["genes.tsv"]);
    assert_eq!(plain.compared(), halved.compared());
    assert!(session.reruns(second).is_empty());

    assert_eq!(number(halved, "halves", "MADEUP0", "recurs"), 1.0);
    let shares = numbers(halved.findings.table("halves").unwrap(), "recurs");
    assert!(shares.len() == 50 && shares[10..].iter().sum::<f64>() / 40.0 < 0.6, "{shares:?}");
    assert_eq!(exports(&session, second), exports(&save_and_reopen(&session), second));
}

#[test]
fn a_result_is_rerun_on_its_own_study_after_another_was_opened() {
    let mut session = Draft::with_one_prognostic_gene().open();
    let first = keep(&mut session, "survival", &[]);
    session.open(&Draft::new(50, 40).with_survival().files(), &values(&[])).unwrap();
    let second = again(&mut session, first, &values(&[("covariates", "age")]));
    assert_has(&session.run(second).compared().unwrap(), "120 samples, adjusted for age");
}

#[test]
fn halves_keep_a_patient_whole_and_share_out_the_rest() {
    let session = Draft::new(20, 90).column("patient", |sample| format!("P{}", sample % 60)).open();
    let study = session.study();
    let [first, second] = Design::of_everyone(study).halves(study, &mut Random::new(1, "halves", 0));
    assert_eq!((first.len(), second.len()), (45, 45));
    assert!(first.iter().all(|&a| second.iter().all(|&b| study.patients[a] != study.patients[b])));
}
