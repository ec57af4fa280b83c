//! Projects: stopping, saving and reopening.

use std::rc::Rc;

use crate::{
    analysis::{Keeping, Session, output_files},
    cli::Driver,
    contract::Values,
    job::{Step, Worker, wire},
    study::{Cells, Findings},
    testing::*,
};

#[test]
fn a_stopped_run_goes_on_after_saving_and_reopening() {
    let (mut session, settings) = (open_example("simulated"), [("shuffles", "9")]);
    let (mut started, worker) = (session.start("discern", &values(&settings)).unwrap(), Worker::default());
    while let Step::Stage(stage) = started.running.advance() {
        stage.parcels.into_iter().for_each(|parcel| worker.receive(parcel));
        let (run_task, is_null) =
            (session.catalogue.tasks.runner(stage.task, &stage.input).unwrap(), stage.task.ends_with("Shuffle"));
        for &index in stage.pending.iter().filter(|&index| !is_null || index % 2 == 0) {
            started.running.finish_task(index, run_task(index, &worker));
        }
        if is_null {
            break;
        }
    }
    session.set_aside([started.pause(None)].into());

    let reopened = save_and_reopen(&session);
    let resume = || reopened.begin(reopened.paused[0][0].clone()).unwrap().running;
    let Step::Stage(stage) = resume().advance() else { panic!("work is left") };
    assert_eq!(stage.pending, [1, 3, 5, 7]);
    let finished = Driver::quiet(2).unwrap().drive(&reopened.catalogue.tasks, &mut resume()).unwrap().unwrap();
    assert_eq!(finished.recipe, run(&session, "discern", &settings).recipe);
}

#[test]
fn a_damaged_or_newer_project_is_refused() {
    let session = open_example("simulated");
    let saved = session.to_project("state".into(), Keeping::AllFiles);
    let refusal = |bytes: &[u8]| session.reopen(bytes).err().unwrap().to_string();
    assert_eq!(session.reopen(&saved).unwrap().state, "state");
    for end in [18, 19, 21, 1000, saved.len() - 1] {
        assert!(refusal(&saved[..end]).contains("damaged"));
    }
    let mut changed = saved.clone();
    changed[saved.len() / 2] ^= 1;
    assert!(refusal(&changed).contains("damaged"));
    let mut huge = [&saved[..saved.len() - 12], &u64::MAX.to_le_bytes()].concat();
    huge.extend(wire::checksum(&huge).to_le_bytes());
    assert!(refusal(&huge).contains("its stated size is impossible"));
    changed[17] = b'9';
    assert!(refusal(&changed).contains("newer Oncowire"));
    assert!(refusal(b"gene\tA\n").contains("not an Oncowire project"));
}

#[test]
fn a_project_whose_parts_do_not_fit_is_refused_despite_its_checksum() {
    let faults: [fn(&mut Findings); 4] = [
        |findings| findings.design.as_mut().unwrap().groups[0].samples.push(9999),
        |findings| findings.tables[0].columns[0].cells = Cells::Gene(vec![0]),
        |findings| _ = findings.rankings[0].scores.pop(),
        |findings| _ = findings.rankings[0].q.pop(),
    ];
    let mut session = open_example("simulated");
    let whole = run(&session, "differential", &[]);
    let index = session.keep(None, whole.clone()).unwrap();
    for fault in faults {
        let mut changed = whole.clone();
        changed.findings = Rc::new(wire::decode(&wire::encode(&whole.findings)).unwrap());
        fault(Rc::get_mut(&mut changed.findings).unwrap());
        session.kept.get_mut(&index).unwrap().run = changed;
        assert_refused(session.reopen(&session.to_project(String::new(), Keeping::AllFiles)), "damaged");
    }

    session.close(index);
    Rc::make_mut(&mut Rc::make_mut(&mut session.reading).study).patients[0] = 9999;
    assert_refused(session.reopen(&session.to_project(String::new(), Keeping::AllFiles)), "damaged");
}

#[test]
fn each_format_has_a_valid_seed_for_fuzzing() {
    for seed in ["paused.oncowire", "finished.uncompressed"] {
        crate::fuzzing::open_project(&std::fs::read(format!("fuzz/seeds/project/{seed}")).unwrap()).unwrap();
    }
}

#[test]
fn all_methods_reopen_whole_and_export_without_ids() {
    let mut session = open_example("simulated");
    let (plan, _) = session.plan_all(|_| values(&[("shuffles", "2")])).unwrap();
    carry_out(&mut session, plan);
    let consensus = &session.run(session.run_indices().len() - 2).findings.tables[0];
    let columns: Vec<&str> = consensus.columns.iter().map(|column| column.name.as_str()).collect();
    assert_eq!((columns.len(), columns[3], &columns[8..]), (10, "DISCERN", &["driver", "survival_p"][..]));

    let mut reopened = session.reopen(&session.to_project(String::new(), Keeping::AllFiles)).unwrap().session;
    let texts = |session: &Session| -> Vec<(String, String)> {
        let files =
            session.run_indices().into_iter().flat_map(|index| output_files(session, index, &Values::new()).unwrap());
        files.map(|file| (file.name, String::from_utf8_lossy(&file.bytes).into())).collect()
    };
    let original = texts(&session);
    assert!(original == texts(&reopened));
    assert!(original.iter().any(|(_, text)| text.contains("SAMPLE-")));
    assert!(original.iter().all(|(name, text)| name != "recipe.json" || !text.contains("SAMPLE-")));
    reopened.hides_ids = true;
    texts(&reopened).iter().for_each(|(name, text)| assert!(!text.contains("SAMPLE-"), "{name}"));
}
