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

#[test]
fn every_width_of_vector_gives_the_same_bytes() {
    let scratch = tempfile::tempdir().unwrap();
    let analyses = [
        "discern --example simulated --shuffles 3",
        "sparrow --example simulated --targets 100",
        "influence --example simulated --shuffles 0 --mixing 1",
        "idea --example simulated --random-phenotypes 2",
        "corex --example simulated --genes 600 --factors 20,3 --starts 1 --iterations 8",
    ];
    for analysis in analyses {
        let recipe = |bits: &str| {
            let out = scratch.path().join(bits).join(&analysis[..4]);
            let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_oncowire"));
            let output =
                program.args(analysis.split(' ')).arg("--out").arg(&out).env("ONCOWIRE_VECTOR_BITS", bits).output();
            assert!(output.unwrap().status.success(), "{analysis}");
            fs::read_to_string(out.join("recipe.json")).unwrap()
        };
        let narrowest = recipe("128");
        assert_eq!(recipe("256"), narrowest);
        assert_eq!(recipe("512"), narrowest);
    }
}

#[test]
fn the_table_of_a_difference_is_a_ranking_with_a_direction() {
    let scratch = tempfile::tempdir().unwrap();
    let run = |line: &str| command(scratch.path(), line).unwrap();
    run("differential --example bladder --out @/differences");
    run("gsea --ranking @/differences/genes.tsv --permutations 100 --out @/default");
    run("gsea --ranking @/differences/genes.tsv --rank-by t --permutations 100 --out @/by-t");
    let sets = |folder: &str| fs::read(scratch.path().join(folder).join("gene-sets.tsv")).unwrap();
    assert!(sets("default") == sets("by-t"));
}
