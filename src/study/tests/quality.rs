//! Samples that Review names, and leaving them out.

use crate::{
    analysis::Session,
    numeric::random::Random,
    study::quality::{Fault, Profiles},
    testing::{assert_has, draft::Draft, *},
};

fn suspects(session: &Session) -> Vec<(&str, Fault)> {
    let study = session.study();
    let found = Profiles::new(study).suspects(study);
    found.iter().map(|suspect| (study.samples[suspect.sample].as_str(), suspect.fault)).collect()
}

fn clean() -> Draft {
    let mut draft = Draft::new(400, 80)
        .column("tissue", |sample| if sample < 60 { "tumour" } else { "normal" })
        .column("sex", |sample| ["female", "male"][sample % 2])
        .with_survival()
        .shifted(|gene, sample| match gene {
            0 => 5.0 * f64::from(sample % 2 == 0),
            1 => 5.0 * f64::from(sample % 2 == 1),
            _ => f64::from(sample >= 60 && gene % 3 == 0),
        });
    (draft.genes[0], draft.genes[1]) = ("XIST".into(), "RPS4Y1".into());
    draft
}

#[test]
fn each_kind_of_suspect_is_named_and_nobody_else() {
    let mut draft = clean();
    assert_eq!(suspects(&draft.open()), []);
    Random::new(1, "failure", 0).shuffle(&mut draft.profiles[3]);
    draft.profiles[10].iter_mut().step_by(3).skip(1).for_each(|value| *value += 1.0);
    draft.profiles[20][0] -= 5.0;
    draft.profiles[20][1] += 5.0;
    let expected = [("S3", Fault::Failed), ("S10", Fault::LikeNormal), ("S20", Fault::OtherSex)];
    assert_eq!(suspects(&draft.open()), expected);
}

#[test]
fn a_switch_leaves_a_sample_out_and_the_recipe_remembers() {
    let mut draft = clean();
    Random::new(1, "failure", 0).shuffle(&mut draft.profiles[3]);
    assert_has(&run(&draft.open(), "survival", &[]).cautions().concat(), "failed");

    let screen = run(&open_with(&draft.files(), &[("drop/S3", "true")]), "survival", &[]);
    assert_has(&screen.compared().unwrap(), "59 tumour samples");
    assert!(!screen.cautions().concat().contains("failed") && !screen.recipe.to_json().contains("S3"));
    let mut again = Session::new(crate::cli::bundle()).unwrap();
    again.open(&draft.files(), &crate::intake::replaying(&screen.recipe.import)).unwrap();
    assert_eq!(again.study().expression_digest(), screen.recipe.inputs["expression"]);
}

#[test]
fn look_alikes_are_one_patient_unless_the_user_says_otherwise() {
    let (mut draft, random) = (clean(), &mut Random::new(1, "copies", 0));
    for sample in 0..10 {
        draft.profiles[sample + 30] =
            draft.profiles[sample].iter().map(|value| value + 0.1 * random.normal()).collect();
    }
    let analysed = |decisions| run(&open_with(&draft.files(), decisions), "survival", &[]).compared().unwrap();
    assert_has(&analysed(&[]), "50 tumour samples");
    assert_has(&analysed(&[("look-alikes", "separate")]), "60 tumour samples");
}
