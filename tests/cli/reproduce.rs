use std::{fs, path::Path};

use crate::{
    command,
    common::{draft::Draft, *},
};
use oncowire::{analysis::example, cli};

const STUDY: &str = "--expression @/expression.tsv --clinical @/clinical.tsv";

/// The simulated study as files, and a DISCERN result of it in `first`.
fn analysed() -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    write_files(scratch.path(), &example("simulated").unwrap().files(&cli::bundle())[..4]);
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
fn the_command_line_reruns_a_folder_and_the_new_recipe_verifies() {
    let scratch = tempfile::tempdir().unwrap();
    write_files(scratch.path(), &Draft::with_one_prognostic_gene().files());
    let on_study = |line: &str| command(scratch.path(), &format!("{line} --file @/expression.tsv @/clinical.tsv"));
    on_study("survival --censor-at 900 --out @/first").unwrap();
    let printed = on_study("rerun --result @/first --half-splits 2 --covariates age --out @/second").unwrap();
    assert_has(&printed, "Two halves of the patients share");
    assert_has(&printed, "adjusted for age");
    assert_has(&fs::read_to_string(scratch.path().join("second/recipe.json")).unwrap(), "\"censor-at\": \"900\"");
    assert!(scratch.path().join("second/halves.tsv").exists());
    on_study("verify @/second/recipe.json").unwrap();
}
