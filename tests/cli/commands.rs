use std::fs;

use crate::{command, oncowire};

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn a_result_can_be_viewed_later() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().to_str().unwrap();
    assert!(oncowire(&words(&format!("discern --example simulated --shuffles 0 --out {folder}/a"))).status.success());
    let view = |example| {
        oncowire(&words(&format!("view wiring --gene sim007 --result {folder}/a --example {example} --out {folder}/b")))
    };
    assert!(String::from_utf8(view("bladder").stderr).unwrap().contains("expression input differs"));
    assert!(view("simulated").status.success());
    assert!(fs::read_to_string(format!("{folder}/b/network.svg")).unwrap().contains("Regulators of SIM007"));
}

#[test]
fn a_failure_gives_one_message_and_no_files() {
    let scratch = tempfile::tempdir().unwrap();
    let out = scratch.path().join("out");
    for (arguments, expected) in [
        ("discern --expression absent.tsv", "absent.tsv"),
        ("discern", "--expression"),
        ("survival --example bladder", "--time"),
    ] {
        let output = oncowire(&words(&format!("{arguments} --out {}", out.display())));
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && message.lines().count() == 1 && message.contains(expected), "{message}");
        assert!(!out.exists());
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, list) = (scratch.path().display(), scratch.path().join("regulators.tsv"));
    fs::write(&list, "REG001\nREG002\n").unwrap();
    let output = oncowire(&words(&format!(
        "discern --example simulated --shuffles 0 --regulators {} --out {folder}",
        list.display()
    )));
    assert!(String::from_utf8(output.stderr).unwrap().contains("would overwrite an input"));
    assert_eq!(fs::read_to_string(list).unwrap(), "REG001\nREG002\n");
}

#[test]
fn the_command_line_draws_a_page_from_every_result_that_it_is_given() {
    let scratch = tempfile::tempdir().unwrap();
    let run = |line: &str| command(scratch.path(), &format!("{line} --example simulated")).unwrap();
    run("differential --out @/a");
    run("survival --out @/b");
    let page = run("view gene --gene SIM007 --result @/a --result @/b --out @/page");
    assert!(page.contains("1. Differential expression") && page.contains("2. "), "{page}");

    run("all --out @/all");
    let page = run("view gene --gene SIM007 --result @/all --out @/page");
    assert!(page.contains(". DISCERN") && page.contains(". SPARROW"), "{page}");
    run("view patient --result @/all --out @/page");
    let written = fs::read_to_string(scratch.path().join("page/contents.txt")).unwrap();
    assert!(written.contains("patient-result-"), "{written}");
    run("view oncoplot --result @/all --out @/page");
}
