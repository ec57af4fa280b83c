//! Shards divide the bulk of CorEx, of exact SPARROW and of EGO, and merge to the bytes of a single run.

use crate::{
    Result,
    analysis::{Run, Session},
    job::{Journal, Running, Shard, Step, Worker, wire},
    methods::corex::tests::open_reference,
    testing::{open_example, values},
};

/// The number of tasks that were run, and the result unless the job stopped short of it.
fn drive(session: &Session, running: &mut Running<Result<Run>>) -> (usize, Option<Run>) {
    let (worker, mut tasks) = (Worker::default(), 0);
    loop {
        let stage = match running.advance_shard() {
            Some(Step::Stage(stage)) => stage,
            Some(Step::Done(run)) => return (tasks, Some(run.unwrap())),
            None => return (tasks, None),
        };
        stage.released.into_iter().for_each(|id| worker.release(id));
        stage.parcels.into_iter().for_each(|parcel| worker.receive(parcel));
        let run_task = session.catalogue.tasks.runner(stage.task, &stage.input).unwrap();
        tasks += stage.pending.len();
        stage.pending.into_iter().for_each(|index| running.finish_task(index, run_task(index, &worker)));
    }
}

/// The tasks of each shard, and those left to the merge, having checked that none is done twice and the bytes agree.
fn divide(session: &Session, analysis: &str, settings: &[(&str, &str)], count: usize) -> (Vec<usize>, usize) {
    let start = || session.start(analysis, &values(settings)).unwrap().running;
    let mut merging = start();
    let run_shard = |number| {
        let mut running = start();
        running.limit_to(Shard { number, count });
        let (tasks, _) = drive(session, &mut running);
        merging.journal.merge(wire::decode::<Journal>(&wire::encode(&running.journal)).unwrap());
        tasks
    };
    let shares: Vec<usize> = (1..=count).map(run_shard).collect();
    let ((left, merged), (all, single)) = (drive(session, &mut merging), drive(session, &mut start()));
    assert_eq!(wire::digest(&*merged.unwrap().findings), wire::digest(&*single.unwrap().findings));
    assert_eq!(shares.iter().sum::<usize>() + left, all);
    (shares, left)
}

#[test]
fn corex_starts_and_the_null_are_dealt_out() {
    let (session, settings) = (open_reference(), [("factors", "4"), ("starts", "3"), ("iterations", "8")]);
    // Here a start has one task in each half of an iteration, and the best one is described in one more.
    assert_eq!(divide(&session, "corex", &settings, 2), (vec![32, 32], 1));
    assert_eq!(divide(&session, "corex", &settings, 5), (vec![16, 16, 16, 16, 0], 1));
    divide(&session, "corex", &[("starts", "4"), ("iterations", "2"), ("shuffled-null", "false")], 3);
}

#[test]
fn every_seed_of_exact_sparrow_and_its_control_are_divided() {
    let settings = [("route", "exact"), ("seeds", "2"), ("targets", "16"), ("restarts", "1")];
    // Four tasks for each seed and four for the control; the random-effects test is left.
    assert_eq!(divide(&open_example("simulated"), "sparrow", &settings, 3), (vec![4, 4, 4], 1));
}

#[test]
fn the_patients_of_ego_are_divided() {
    let settings = [("mixing", "1"), ("shuffles", "2")];
    // 240 patients and twice 24 for the control, eight to a task.
    assert_eq!(divide(&open_example("simulated"), "influence", &settings, 3), (vec![12, 12, 12], 0));
}
