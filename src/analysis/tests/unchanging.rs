//! Whatever the user does, a finished result exports the same bytes.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::{
    analysis::Session,
    contract::Values,
    job::{Step, Worker},
    testing::{small, *},
};

const ANALYSES: &[(&str, &[(&str, &str)])] = &[
    ("discern", small::DISCERN),
    ("sparrow", &[]),
    ("survival", &[]),
    ("survival", &[("time", "pfs_months"), ("subset-column", "arm"), ("subset", "A")]),
    ("corex", &[("factors", "2,1"), ("starts", "1"), ("iterations", "10")]),
    ("consensus", &[]),
];

#[derive(Clone, Debug)]
enum Action {
    Open(u64),
    /// Reads the open study again, with or without a column more and a sample less.
    Review {
        has_site: bool,
        excludes: bool,
    },
    Paste {
        role: &'static str,
        first: usize,
    },
    AddNetwork(usize),
    RemoveAdded,
    Run(usize),
    Cancel,
    GoOn,
    Close(usize),
    SaveAndReopen,
}

fn action() -> impl Strategy<Value = Action> {
    let role = proptest::sample::select(&["known", "regulators"][..]);
    prop_oneof![
        1 => (1..3_u64).prop_map(Action::Open),
        2 => any::<(bool, bool)>().prop_map(|(has_site, excludes)| Action::Review { has_site, excludes }),
        2 => (role, 0..40_usize).prop_map(|(role, first)| Action::Paste { role, first }),
        1 => (2..9_usize).prop_map(Action::AddNetwork),
        1 => Just(Action::RemoveAdded),
        6 => (0..ANALYSES.len()).prop_map(Action::Run),
        1 => Just(Action::Cancel),
        1 => Just(Action::GoOn),
        1 => (0..4_usize).prop_map(Action::Close),
        2 => Just(Action::SaveAndReopen),
    ]
}

/// Stops DISCERN at its shuffles, and keeps its early findings as the page does.
pub fn cancel(session: &mut Session) -> usize {
    let (mut started, worker) = (session.start("discern", &values(small::DISCERN)).unwrap(), Worker::default());
    while let Step::Stage(stage) = started.running.advance() {
        if let Some(early) = started.take_preview() {
            let index = session.keep(None, early).unwrap();
            session.set_aside([started.pause(Some(index))].into());
            return index;
        }
        stage.parcels.into_iter().for_each(|parcel| worker.receive(parcel));
        let run_task = session.catalogue.tasks.runner(stage.task, &stage.input).unwrap();
        stage.pending.iter().for_each(|&index| started.running.finish_task(index, run_task(index, &worker)));
    }
    panic!("DISCERN has early findings");
}

fn act(session: &mut Session, seed: &mut u64, action: Action) {
    match action {
        Action::Open(new_seed) => {
            *seed = new_seed;
            session.open(&small::files(new_seed, false), &Values::new()).unwrap();
        }
        Action::Review { has_site, excludes } => {
            let decisions = values(&[("exclude", if excludes { "CASE-03" } else { "" })]);
            session.review(&small::files(*seed, has_site), &decisions).unwrap();
        }
        Action::Paste { role, first } => {
            session.add_for(Some(role), &small::list("Pasted gene list", first..first + 12), None).unwrap();
        }
        Action::AddNetwork(step) => drop(session.add_for(Some("edges-from"), &small::network(step), None).unwrap()),
        Action::RemoveAdded => {
            for kind in ["gene list", "network"] {
                session.added_files(kind).iter().take(1).for_each(|file| session.remove(kind, &file.value));
            }
        }
        Action::Run(choice) => match (ANALYSES[choice], try_run(session, ANALYSES[choice].0, ANALYSES[choice].1)) {
            (("consensus", _), Err(error)) => assert!(error.message.contains("two rankings"), "{error}"),
            (_, run) => drop(session.keep(None, run.unwrap()).unwrap()),
        },
        Action::Cancel => drop(cancel(session)),
        Action::GoOn => {
            let plan = session.take_paused(0).unwrap_or_default();
            carry_out(session, plan);
        }
        Action::Close(place) => session.run_indices().get(place).into_iter().for_each(|&index| session.close(index)),
        Action::SaveAndReopen => *session = save_and_reopen(session),
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn no_action_changes_a_finished_result(actions in proptest::collection::vec(action(), 12..18)) {
        let (mut session, mut seed, mut first_exports) = (open(&small::files(1, false)), 1, BTreeMap::new());
        for action in actions {
            act(&mut session, &mut seed, action.clone());
            for index in session.run_indices().into_iter().filter(|&index| session.run(index).is_complete) {
                let now = exports(&session, index);
                let first = first_exports.entry(index).or_insert_with(|| now.clone());
                let changed: Vec<&String> = now.keys().chain(first.keys()).filter(|name| now.get(*name) != first.get(*name)).collect();
                prop_assert!(changed.is_empty(), "{action:?} changed {changed:?} of result {index}");
            }
        }
    }
}
