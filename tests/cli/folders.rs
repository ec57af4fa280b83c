//! The command line's output folder, and what it does with earlier results.

use std::{fs, path::Path, process::Command};

use crate::{command, common::*};

const STUDY: &str = "--expression @/expression.tsv --clinical @/clinical.tsv";

fn scratch() -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    write_files(scratch.path(), &small::files(1, false));
    scratch
}

/// The text of every file below a folder.
fn all_text(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| all_text(&entry.unwrap().path())).collect();
    }
    String::from_utf8_lossy(&fs::read(path).unwrap()).into()
}

#[test]
fn a_folder_holds_one_run_and_the_users_files_are_left_alone() {
    let scratch = scratch();
    let (folder, out) = (scratch.path(), scratch.path().join("out"));
    command(folder, &format!("all {STUDY} --regulators @/tfs.txt --out @/out")).unwrap();
    assert!(all_text(&out).contains("CASE-"));
    fs::write(out.join("notes.txt"), "mine").unwrap();
    command(folder, &format!("survival {STUDY} --neutral-ids --out @/out")).unwrap();
    assert!(!all_text(&out).contains("CASE-") && !out.join("corex").exists());
    assert_eq!(all_text(&out.join("notes.txt")), "mine");

    let refusal = command(folder, &format!("view kaplan-meier {STUDY} --gene G01 --out @/out")).unwrap_err();
    assert!(refusal.contains("holds a result"), "{refusal}");
    let refusal = command(folder, &format!("gsea {STUDY} --ranking @/out/genes.tsv --out @/out")).unwrap_err();
    assert!(refusal.contains("overwrite an input"), "{refusal}");

    fs::create_dir(folder.join("mine")).unwrap();
    fs::write(folder.join("mine/genes.tsv"), "mine").unwrap();
    assert!(command(folder, &format!("survival {STUDY} --out @/mine")).unwrap_err().contains("may be yours"));
    assert_eq!(all_text(&folder.join("mine")), "mine");
}

#[test]
fn a_wrong_or_pointless_flag_fails_and_writes_nothing() {
    let scratch = scratch();
    let refusal = |line: &str| command(scratch.path(), &format!("{line} {STUDY} --out @/out")).unwrap_err();
    assert!(refusal("all --regulators absent.txt").contains("Regulators (--regulators): There is no \"absent.txt\""));
    assert!(refusal("view kaplan-meier --gene G01 --cut-value 8").contains("See --split."));
    assert!(!scratch.path().join("out").exists());
}

#[test]
fn a_recipe_that_took_a_results_table_verifies_in_one_step() {
    let scratch = scratch();
    let folder = scratch.path();
    fs::write(
        folder.join("sets.gmt"),
        format!("first\t{}\n", (0..20).map(|gene| format!("\tG{gene:02}")).collect::<String>()),
    )
    .unwrap();
    command(folder, &format!("discern {STUDY} --group arm --regulators @/tfs.txt --shuffles 0 --out @/first")).unwrap();
    command(folder, &format!("gsea {STUDY} --ranking @/first/genes.tsv --gene-sets @/sets.gmt --out @/second"))
        .unwrap();
    fs::remove_dir_all(folder.join("first")).unwrap();
    assert_eq!(
        command(folder, &format!("verify @/second/recipe.json @/tfs.txt @/sets.gmt {STUDY}")).unwrap(),
        "identical\n"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_survives_a_full_disk_behind_its_messages() {
    let scratch = scratch();
    let full = || fs::File::create("/dev/full").unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_oncowire"));
    program.current_dir(scratch.path()).stdout(full()).stderr(full());
    assert!(program.args(["survival", "--file", "expression.tsv", "clinical.tsv"]).status().unwrap().success());
    assert!(scratch.path().join("oncowire-survival/recipe.json").exists());
    assert_eq!(program.args(["--time", "absent"]).status().unwrap().code(), Some(1));
}
