//! Tells the review of samples that look wrong, and lets the user leave each out with one click.

use std::collections::BTreeSet;

use super::flags::{DROP, LOOK_ALIKES};
use crate::{
    Result,
    contract::{Exhibit, Widget},
    intake::{Work, cohorts::Cohort, flags::EXCLUDE},
    study::{
        Study, Table, counted,
        prepare::keep_columns,
        quality::{Fault, Profiles, Suspect},
    },
};

/// More suspects than this are listed, but get no switch of their own.
const MOST_SWITCHES: usize = 30;

/// Leaves out the samples whose switch is on. The recipe has them among those that the user excluded.
pub fn drop_samples(cohort: &mut Cohort, work: &mut Work) {
    let is_dropped = |at: &usize| work.decisions.raw(DROP, &cohort.samples[*at].id) == Some("true");
    let (dropped, kept): (Vec<usize>, Vec<usize>) = (0..cohort.samples.len()).partition(is_dropped);
    for sample in dropped.iter().map(|&at| &cohort.samples[at]) {
        work.decisions.record(EXCLUDE, &format!("#{}", sample.place + 1));
        work.decisions.offer(DROP.control(&sample.id, Widget::Switch, "true"));
        work.review.list("Samples", "Left out by you", [sample.id.clone()]);
    }
    keep_columns(&mut cohort.values, &kept);
    cohort.samples = kept.iter().map(|&at| cohort.samples[at].clone()).collect();
}

pub fn inspect(study: &mut Study, work: &mut Work) -> Result<()> {
    let profiles = Profiles::new(study);
    let (suspects, look_alikes) = (profiles.suspects(study), profiles.look_alikes(study));
    report_suspects(&suspects, study, work);
    let failed = suspects.iter().filter(|suspect| suspect.fault == Fault::Failed);
    study.preparation.failed = failed.map(|suspect| study.keys[suspect.sample]).collect();
    if look_alikes.is_empty() {
        return Ok(());
    }

    let table = Table::new("look-alikes", "Near-identical samples")
        .samples("sample", "", look_alikes.iter().map(|[sample, _]| *sample))
        .samples(
            "resembles",
            "Far more than either resembles any other sample",
            look_alikes.iter().map(|[_, other]| *other),
        );
    work.review.figures.push(Exhibit::Table(table));
    if work.decisions.settle_or(&LOOK_ALIKES, "", true)? {
        let before = study.patients.iter().collect::<BTreeSet<_>>().len();
        for [sample, other] in look_alikes {
            let (first, second) =
                (study.patients[sample].min(study.patients[other]), study.patients[sample].max(study.patients[other]));
            study.patients.iter_mut().filter(|patient| **patient == second).for_each(|patient| *patient = first);
        }
        let joined = counted(before - study.patients.iter().collect::<BTreeSet<_>>().len(), "sample");
        work.review.caution(format!(
            "Near-identical to another, and so taken to be of the same patient: {joined}. Analyses use one of each in a group. \
             If they are independent replicates, say that they are of different patients."
        ));
    }
    Ok(())
}

fn report_suspects(suspects: &[Suspect], study: &Study, work: &mut Work) {
    if suspects.is_empty() {
        return;
    }
    for Suspect { sample, fault, evidence } in suspects.iter().take(MOST_SWITCHES) {
        let mut switch = DROP.control(&study.samples[*sample], Widget::Switch, "false");
        (switch.label, switch.help) = (format!("{} ({})", switch.label, fault.name()), evidence.clone());
        work.decisions.offer(switch);
    }
    let table = Table::new("suspects", "Samples to check")
        .samples("sample", "", suspects.iter().map(|suspect| suspect.sample))
        .text("seems", "", suspects.iter().map(|suspect| suspect.fault.name()))
        .text("evidence", "", suspects.iter().map(|suspect| &suspect.evidence));
    work.review.figures.push(Exhibit::Table(table));
    let kinds: BTreeSet<&str> = suspects.iter().map(|suspect| suspect.fault.name()).collect();
    work.review.caution(format!(
        "To check: {} ({}). They are named under \"Samples to check\", and stay in until you leave them out.",
        counted(suspects.len(), "sample"),
        Vec::from_iter(kinds).join("; ")
    ));
}
