//! Decisions about files, as flags.

use crate::{
    command,
    common::{
        small::{noise, sheet},
        *,
    },
    oncowire,
};

#[test]
fn an_unclear_layout_names_its_flag() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "id\tb1\tb2\na1\t1.5\t2.5\na2\t3.5\t4.5\n").unwrap();
    let inspect =
        |more: &[&str]| oncowire(&[&["inspect", "--expression", file.path().to_str().unwrap()], more].concat());
    assert_has(&String::from_utf8_lossy(&inspect(&[]).stderr), "--orientation genes-in-rows|samples-in-rows");
    assert_has(&String::from_utf8_lossy(&inspect(&["--orientation", "genes-in-rows"]).stdout), "Genes: 2");
}

#[test]
fn an_unclear_scale_names_its_flag() {
    let asked = oncowire(&["inspect", "--file", "tests/data/design/cases/small-fpkm-as-log/risk.txt"]);
    assert_has(&String::from_utf8(asked.stderr).unwrap(), "Settle it with --scale");
}

#[test]
fn the_command_line_verifies_a_corrected_study_in_a_folder() {
    let scratch = tempfile::tempdir().unwrap();
    let text = sheet("who,age,marker,second,lasted,ended", 40, |at| {
        format!("{},{:.2},{:.2},{},{}", 40 + at, noise(0, at), noise(1, at), at * 7 % 41, 1 + at % 2)
    });
    std::fs::create_dir_all(scratch.path().join("study/inner")).unwrap();
    std::fs::write(scratch.path().join("study/inner/secret.csv"), text).unwrap();
    std::fs::write(scratch.path().join("study/photo.jpg"), b"\xFF\xD8\0").unwrap();
    let flags = "--columns marker=gene --columns second=gene --time-of ended=lasted --event-codes 1=event,2=censored --rows secret.csv:5=ignored";
    command(scratch.path(), &format!("survival --file @/study {flags} --out @/study/out")).unwrap();
    assert!(!std::fs::read_to_string(scratch.path().join("study/out/recipe.json")).unwrap().contains("secret"));
    assert_has(&command(scratch.path(), "verify @/study/out/recipe.json --file @/study").unwrap(), "identical");
}
