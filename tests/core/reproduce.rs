use std::{fs, path::Path};

use oncowire::{
    analysis::{Keeping, Session, output_files},
    cli::{self, Driver},
    contract::Values,
    intake::examples::example,
    job::{Step, Worker},
    stats::aggregation::robust_score,
};

use crate::common::*;

const STUDY: &str = "--expression @/expression.tsv --clinical @/clinical.tsv";

/// The simulated study as files, and a DISCERN result of it in `first`.
fn analysed() -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    for source in example("simulated").unwrap().files(&cli::bundle()).iter().take(4) {
        fs::write(scratch.path().join(&source.name), std::io::read_to_string(source.text().unwrap()).unwrap()).unwrap();
    }
    let settings = "--regulators @/simulated-regulators.tsv --lambda 0.1,0.2 --shuffles 12 --seed 5";
    command(scratch.path(), &format!("discern {STUDY} {settings} --out @/first")).unwrap();
    scratch
}

fn edit(path: &Path, change: impl Fn(String) -> String) {
    fs::write(path, change(fs::read_to_string(path).unwrap())).unwrap();
}

#[test]
fn verify_ignores_form_and_notices_content() {
    let scratch = analysed();
    let folder = scratch.path();
    let verify = |list: &str| command(folder, &format!("verify @/first/recipe.json {STUDY}{list}"));
    let with_list = || verify(" @/simulated-regulators.tsv");
    assert_eq!(verify(" --regulators @/simulated-regulators.tsv").unwrap(), "identical\n");
    assert!(verify("").unwrap_err().contains("--regulators"));

    for name in ["expression.tsv", "clinical.tsv"] {
        edit(&folder.join(name), |text| {
            let (header, rows) = text.split_once('\n').unwrap();
            let reversed = [header].into_iter().chain(rows.lines().rev()).collect::<Vec<_>>().join("\r\n");
            reversed.replace("SAMPLE-", "X").replace('\t', ";").replace('.', ",")
        });
    }
    assert_eq!(with_list().unwrap(), "identical\n");

    edit(&folder.join("first/recipe.json"), |text| text.replace("\"seed\": \"5\"", "\"seed\": \"6\""));
    assert!(with_list().unwrap_err().contains("These tables differ from the recipe's: genes.tsv."));
    edit(&folder.join("first/recipe.json"), |text| text.replace(env!("CARGO_PKG_VERSION"), "0.0.1"));
    assert!(with_list().unwrap_err().contains("version 0.0.1"));
    edit(&folder.join("clinical.tsv"), |text| text.replacen("normal", "tumour", 1));
    assert!(with_list().unwrap_err().contains("The clinical input differs"));
    edit(&folder.join("expression.tsv"), |text| text.replacen(",1", ",2", 1));
    assert!(with_list().unwrap_err().contains("The expression input differs"));
}

#[test]
fn shards_merge_to_the_same_bytes() {
    let scratch = analysed();
    let run = |rest: &str| {
        command(scratch.path(), &format!("run @/first/recipe.json {STUDY} @/simulated-regulators.tsv {rest}")).unwrap()
    };
    let merge = |shards: &str| command(scratch.path(), &format!("merge {shards} --out @/merged"));
    for shard in ["1/3 --out @/a", "2/3 --out @/b", "3/3 --out @/c", "2/2 --out @/other"] {
        run(&format!("--shard {shard}"));
    }
    assert!(merge("@/a @/c").unwrap_err().contains("Shard 2/3 is missing"));
    assert!(merge("@/a @/b @/b @/c").unwrap_err().contains("given twice"));
    assert!(merge("@/a @/other @/c").unwrap_err().contains("another run"));
    assert!(!scratch.path().join("merged").exists());
    merge("@/c @/a @/b").unwrap();
    run("--out @/again");
    for name in ["genes.tsv", "regulators.tsv", "recipe.json"] {
        let [first, merged, again] =
            ["first", "merged", "again"].map(|folder| fs::read(scratch.path().join(folder).join(name)).unwrap());
        assert!(first == merged && first == again, "{name}");
    }
}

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
    changed[17] = b'9';
    assert!(refusal(&changed).contains("newer Oncowire"));
    assert!(refusal(b"gene\tA\n").contains("not an Oncowire project"));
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

#[test]
fn the_robust_score_is_the_least_likely_order_statistic() {
    // Two or more of three uniform ranks are at most 0.02 with chance 3 (0.02)^2 (0.98) + (0.02)^3.
    assert_close(robust_score(vec![0.9, 0.01, 0.02]), -libm::log10(3.0 * 0.001_184), 1e-9);
    assert_close(robust_score(vec![0.1]), 1.0, 1e-9);
}
