//! Changing the clinical data without changing the file.

use super::{formats::MAF, *};

const TABLE: &str = "id,stage,age,sex,from,to,seen,died\n\
    P1,IA,40,male,2020-01-01,2020-01-31,,1\nP2,Stage X,50,male,2020-01-01,,2020-03-01,0\nP3,IB,64.5,female,2020-01-01,2021-01-01,,1\n\
    P4,IIIA1,65,male.,2020-01-01,,2020-01-02,0\nP5,I,,female,2020-01-01,,,\nP6,IV,80,,2020-01-01,,2020-01-11,0\n";

/// One column of the edited study, which its recipe must give again.
#[track_caller]
fn column(name: &str, decisions: &[(&str, &str)]) -> String {
    let files = [("m", &*matrix_of_samples(&numbered(6))), ("c", TABLE)];
    let imported = read(&files, decisions);
    assert_eq!(replay(&imported, &files).study.clinical.references, imported.study.clinical.references);
    numbered(6).iter().map(|id| cell(&imported.study, name, id).unwrap_or("-")).collect::<Vec<_>>().join("|")
}

fn refused(decisions: &[(&str, &str)]) -> String {
    refusal(&[("m", &matrix_of_samples(&numbered(6))), ("c", TABLE)], decisions)
}

#[test]
fn levels_are_merged_renamed_and_emptied() {
    assert_eq!(column("stage", &[("stages", "merged")]), "I|Stage X|I|III|I|IV");
    assert_eq!(column("stage", &[("levels", "stage: ia, IB = i; stage:Stage X=missing")]), "I|-|I|IIIA1|I|IV");
    assert_eq!(
        column("stage", &[("levels/stage:IV", "late; \"very\" (>=4")]),
        "IA|Stage X|IB|IIIA1|I|late; \"very\" (>=4"
    );
    assert_has(&refused(&[("levels", "stage:V=IV")]), "\"stage:V\"");
}

#[test]
fn a_level_with_a_stray_mark_is_merged_and_a_misspelt_one_pointed_out() {
    assert_eq!(column("sex", &[]), "male|male|female|male|female|-");
    assert_eq!(column("sex", &[("levels/sex:male.", "male.")]), "male|male|female|male.|female|-");
    let levels = |levels: [&str; 2]| {
        let table = sheet("id,group", 8, |at| levels[usize::from(at == 1)].into());
        let imported = read(&[("c", &table)], &[]);
        (imported.study.clinical.attributes[0].levels().len(), review(&imported).contains("beside"))
    };
    assert_eq!([["non-smoker", "Non smoker"], ["female", "femael"]].map(levels), [(1, false), (2, true)]);
    assert_eq!(
        [["ER+", "ER-"], ["LumA", "LumB"], ["II", "III"], ["1.5", "15"], ["ER-PR+", "ER+PR-"]].map(levels),
        [(2, false); 5]
    );
}

#[test]
fn a_stray_text_among_numbers_can_be_mended() {
    let table = sheet("id,age", 20, |at| if at == 1 { ">89".into() } else { (40 + at).to_string() });
    assert!(read(&[("c", &table)], &[("levels/age:>89", "90")]).study.clinical.attributes[0].numbers().is_some());
}

#[test]
fn a_number_is_cut_into_groups() {
    assert_eq!(
        column("g", &[("new-column", "g=age cut at 65, 50")]),
        "under 50|50 to under 65|50 to under 65|65 or more|-|65 or more"
    );
    assert_eq!(
        column("g", &[("new-column/g", "\"age\" cut at median")]),
        "under 64.5|under 64.5|64.5 or more|64.5 or more|-|64.5 or more"
    );
}

#[test]
fn conditions_leave_a_value_missing_only_where_it_matters() {
    let made = |formula: &str| column("new", &[("new-column/new", formula)]);
    assert_eq!(made("sex is female or age >= 65"), "no|no|yes|yes|yes|yes");
    assert_eq!(made("sex is male and age>45"), "no|yes|no|yes|no|-");
    assert_eq!(made("stage is IA or IB or \"Stage X\" and sex is not female"), "yes|yes|no|no|no|no");
    assert_eq!(
        column("a", &[("new-column", "a=z is yes and sex is male;z=age < 60"), ("levels", "a:yes=young man")]),
        "young man|young man|no|no|no|no"
    );
    assert_has(&refused(&[("new-column", "a=sex is other")]), "has no \"other\"");
    assert_has(&refused(&[("new-column", "a=sex")]), "Write it like");
    assert_has(&refused(&[("new-column", "age=sex is male")]), "no other column has");
}

#[test]
fn any_genes_mutations_make_a_column() {
    let imported = read(
        &[("m", MATRIX), ("x.maf", MAF)],
        &[("new-column", "hit=KRAS or MYC mutated"), ("mutation-genes", "TP53")],
    );
    assert_eq!(
        ["S1", "S2", "S3", "S4"].map(|id| cell(&imported.study, "hit", id)),
        [Some("no"), Some("yes"), None, Some("no")]
    );
}

#[test]
fn two_dates_make_a_time_for_an_outcome() {
    let decisions = [
        ("new-column", "lived=days from \"from\" to \"to\" or seen"),
        ("time-of", "died=lived"),
        ("time-from", "none"),
    ];
    assert_eq!(column("lived", &decisions), "30|60|366|1|-|10");
    let study = read(&[("c", TABLE)], &decisions).study;
    assert_eq!((survival(&study).len(), &*study.endpoints[0].unit), (5, "days"));
}

#[test]
fn a_reference_level_is_kept_with_the_study() {
    let imported = read(&[("c", TABLE)], &[("stages", "merged"), ("reference", "STAGE=iii")]);
    let clinical = &imported.study.select_samples(&[0, 1]).clinical;
    assert_eq!(
        (clinical.reference(clinical.attribute("stage").unwrap()), &*imported.decisions["reference"]),
        (Some("III"), "stage=III")
    );
    assert_has(&refused(&[("reference", "sex=other")]), "Choose from: male, female");
}

#[test]
fn no_edit_takes_an_id_into_the_recipe() {
    let table = sheet("sample,patient,age", 30, |at| format!("secret{},{at}", at / 2));
    for decision in
        [("levels", "patient:secret1=x"), ("reference", "patient=secret1"), ("new-column", "a=patient is secret1")]
    {
        assert!(try_read(&[("c", &table)], &[decision]).is_err(), "{decision:?}");
    }
}

#[test]
fn merged_stages_are_spelled_alike_in_all_tables() {
    let (first, second) = ("id,stage\nP1,1A\nP2,1B\nP3,1B\n", "id,stage\nP4,1\nP5,2\nP6,2\n");
    let files = [("m", &*matrix_of_samples(&numbered(6))), ("a", first), ("b", second)];
    let study = read(&files, &[("stages", "merged")]).study;
    assert_eq!(study.clinical.attribute("stage").unwrap().levels(), [("I", 4), ("II", 2)]);
}
