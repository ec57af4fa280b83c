//! Genes, samples and outcomes.

use super::*;
use crate::study::GeneList;

fn matrix_of(ids: &[&str]) -> String {
    let rows = ids.iter().zip(1..).map(|(id, row)| format!("{id}\t{row}.5\t0.5\n"));
    format!("gene\tA\tB\n{}", rows.collect::<String>())
}

fn with_samples(ids: &[&str]) -> String {
    let values: String = (0..ids.len()).map(|at| format!("\t{at}.5")).collect();
    format!("gene\t{}\nTP53{values}\nMYC{values}\n", ids.join("\t"))
}

#[test]
fn every_kind_of_id_leads_to_the_symbol() {
    let names = BUNDLE.with(Bundle::gene_names).unwrap();
    for id in
        [" tp53 ", "P53", "7157", "ENSG00000141510.17", "TP53|7157", "MYC|7157", "TP53 (7157)", "ENSG00000141510|TP53"]
    {
        assert_eq!(names.resolve(id), "TP53", "{id}");
    }
    for id in ["SEPT2", "2-Sep", "Sep-02", "02-Sep-21", "2021-09-02", "9/2/2021", "02.09.2021", "44441", "43710"] {
        assert_eq!(names.resolve(id), "SEPTIN2", "{id}");
    }
    assert_eq!(
        ["c1ORF112", "HLA.A", "1-Mar", "5-Mar", "?|1234567890"].map(|id| names.resolve(id)),
        ["C1orf112", "HLA-A", "1-Mar", "MARCHF5", "?|1234567890"]
    );
}

#[test]
fn dates_are_restored_or_reported() {
    let imported = read(&[("a", &matrix_of(&["TP53", "2-Sep", "1-Mar"]))], &[]);
    assert_eq!(imported.study.genes, ["1-Mar", "SEPTIN2", "TP53"]);
    assert_has(&review(&imported), "MARCHF1 or MTARC1");
    assert_has(&review(&imported), "2-Sep as SEPTIN2");
}

#[test]
fn an_alias_never_displaces_the_gene_itself() {
    let study = study(&[("a", &matrix_of(&["TP53", "P53"]))]);
    assert_eq!((value(&study, "TP53", "A"), value(&study, "P53", "A")), (1.5, 2.5));
}

#[test]
fn ids_of_another_scheme_are_not_taken_for_aliases() {
    assert_eq!(study(&[("a", &matrix_of(&["R110", "R111", "R112"]))]).genes, ["R110", "R111", "R112"]);
    assert_eq!(study(&[("a", &matrix_of(&["MYC", "R111"]))]).genes, ["MYC", "PPP1R10"]);
}

#[test]
fn groups_that_spell_genes_do_not_make_a_gene_list() {
    let study = study(&[("a", super::MATRIX), ("b", "sample\tgroup\nS1\tmet\nS2\tmet\nS3\trest\nS4\trest\n")]);
    assert_eq!(study.clinical.attribute("group").unwrap().levels().len(), 2);
}

#[test]
fn numbers_are_entrez_ids_unless_they_count_rows() {
    assert_eq!(study(&[("a", &matrix_of(&["7157", "4609", "1956"]))]).genes, ["EGFR", "MYC", "TP53"]);
    assert_eq!(study(&[("a", &matrix_of(&["12", "13", "14", "15"]))]).genes, ["12", "13", "14", "15"]);
    assert_eq!(read(&[("a", &matrix_of(&["7157"]))], &[("numeric-ids", "probes")]).study.genes, ["7157"]);
}

#[test]
fn lists_follow_the_matrix_in_unknown_ids() {
    let matrix = matrix_of(&["ENSMUSG00000059552.13", "Gm12345", "Gm99"]);
    let imported = read(&[("a", &matrix), ("list", "ENSMUSG00000059552.9\nGM12345\n")], &[]);
    assert_eq!(imported.study.genes_among(&resource::<GeneList>(&imported).genes), [0, 1]);
}

#[test]
fn samples_match_by_id_after_r_has_rewritten_them() {
    let imported =
        read(&[("m", &with_samples(&["X1.a", "X02.b", "lost"])), ("c", "age\tid\n1\textra\n60\t02-B\n50\t1-a\n")], &[]);
    assert_eq!(["X1.a", "X02.b", "lost"].map(|id| cell(&imported.study, "age", id)), [Some("50"), Some("60"), None]);
    assert_has(&review(&imported), "lost\tSamples\tIn no clinical table");
    assert_has(&review(&imported), "extra\tClinical rows");
}

#[test]
fn a_table_of_other_samples_is_never_joined_by_position() {
    let other = Source::from_bytes("c", CLINICAL.replace('S', "Q")).with_kind("clinical");
    assert_has(
        &try_sources(&[Source::from_bytes("m", MATRIX), other], &[]).err().unwrap().to_string(),
        "Give both the same ids",
    );
}

#[test]
fn survival_takes_one_primary_tumour_of_each_patient() {
    let ids = [
        "TCGA.AA.0001.06A",
        "TCGA.AA.0001.11A.01R",
        "TCGA.AA.0001.01A.11R.A1.07",
        "tcga-aa-0002-01",
        "TCGA-AA-0003-11",
    ];
    let clinical = "bcr_patient_barcode\tOS.time\tOS\nTCGA-AA-0003\t30\t1\nTCGA-AA-0002\t20\t0\nTCGA-AA-0001\t10\t1\n";
    let study = study(&[("m", &with_samples(&ids)), ("c", clinical)]);
    assert_eq!(ids.map(|id| cell(&study, "group", id).unwrap()), ["tumour", "normal", "tumour", "tumour", "normal"]);
    assert_eq!(survival(&study), [(ids[2], 10.0, true), (ids[3], 20.0, false)]);
    assert_eq!(study.endpoints[0].unit, "days");
}

#[test]
fn a_sample_s_row_is_not_lent_to_the_patient_s_other_samples() {
    let ids = ["TCGA-AA-0001-01A", "TCGA-AA-0001-06A", "TCGA-AA-0002-01A"];
    let table = "PATIENT_ID\tSAMPLE_ID\tsubtype\nTCGA-AA-0001\tTCGA-AA-0001-01\tx\nTCGA-AA-0002\tTCGA-AA-0002-01\ty\n";
    let study = study(&[("m", &with_samples(&ids)), ("c", table)]);
    assert_eq!(ids.map(|id| cell(&study, "subtype", id)), [Some("x"), None, Some("y")]);
}

#[test]
fn normal_tissue_is_told_from_the_normal_subtype_and_a_control_arm() {
    let normals = |column: &str, [a, b]: [&str; 2], decisions| {
        let clinical = format!("sample\t{column}\nA\t{a}\nB\t{b}\n");
        2 - read(&[("m", &with_samples(&["A", "B"])), ("c", &clinical)], decisions).study.tumours().len()
    };
    assert_eq!(normals("Tissue", ["Non-Tumor", "HCC"], &[]), 1);
    assert_eq!(normals("anything", ["control", "cancer"], &[]), 1);
    assert_eq!(normals("group", ["Normal", "Basal"], &[]), 0);
    assert_eq!(normals("group", ["control", "treated"], &[]), 0);
    assert_eq!(normals("bmi class", ["normal", "obese"], &[]), 0);
    assert_eq!(normals("group", ["normal", "tumour"], &[("normal-column", "none")]), 0);
    assert_eq!(normals("kind", ["p", "q"], &[("normal-column", "Kind"), ("normal-values", "Q")]), 1);
}

fn coded(column: &str, codes: [&str; 2], decisions: &[(&str, &str)]) -> Imported {
    let clinical = format!("sample\tOS (months)\t{column}\nA\t1\t{}\nB\t2\t{}\n", codes[0], codes[1]);
    try_read(&[("m", &with_samples(&["A", "B"])), ("c", &clinical)], decisions).unwrap()
}

#[test]
fn event_codes_are_read_by_their_whole_value() {
    let pairs = [
        ["1:DECEASED", "0:LIVING"],
        ["Dead", "alive"],
        ["TRUE", "FALSE"],
        ["1.0", "0.0"],
        ["DEAD WITH TUMOR", "ALIVE OR DEAD TUMOR FREE"],
    ];
    for codes in pairs {
        assert_eq!(
            survival(&coded("vital_status", codes, &[]).study),
            [("A", 1.0, true), ("B", 2.0, false)],
            "{codes:?}"
        );
    }
    assert_has(&review(&coded("OS_STATUS", pairs[0], &[])), "OS_STATUS\t1:DECEASED\tEvent\t1");
}

#[test]
fn an_unknown_code_withholds_survival_until_it_is_explained() {
    let codes = ["Dead", "Dead, other cause"];
    let refused = |column: &str, codes| {
        let imported = coded(column, codes, &[]);
        let problem = imported.study.outcomes(&imported.study.endpoints[0].time, column).err().expect("a refusal");
        assert!(doubts(&imported)[0].starts_with("event-codes/"));
        cli::describe(&problem)
    };
    assert_has(&refused("status", codes), "--event-codes \"status:Dead, other cause=");
    for column in ["os_censored", "survival", "status (0, morto; 1, vivo)"] {
        assert_has(&refused(column, ["1", "0"]), "holds \"0\" and \"1\"");
    }
    let answered = coded("status", codes, &[("event-codes/status:Dead, other cause", "censored")]);
    assert_eq!(survival(&answered.study), [("A", 1.0, true), ("B", 2.0, false)]);
    let replayed = coded("status", codes, &[("event-codes", &answered.decisions["event-codes"])]);
    assert_eq!(digests(&replayed.study), digests(&answered.study));
    let inverted = coded("os_censored", ["1", "0"], &[("event-codes", "0=event,1=censored")]);
    assert_eq!(survival(&inverted.study), [("A", 1.0, false), ("B", 2.0, true)]);
}

#[test]
fn an_unknown_code_stops_nothing_else_and_no_other_outcome_steps_in() {
    let matrix = with_samples(&["A", "B"]);
    for first in ["os_days\tos_status", "days_to_death\tvital_status"] {
        let clinical = format!("id\t{first}\tpfs_days\tpfs_status\nA\t5\tDead\t1\t1\nB\t6\tMoved\t2\t0\n");
        let study = study(&[("m", &matrix), ("c", &clinical)]);
        let outcomes = |at: usize| study.outcomes(&study.endpoints[at].time, &study.endpoints[at].event);
        assert_has(&outcomes(0).err().expect("a refusal").message, "\"Moved\"");
        assert_eq!(outcomes(1).unwrap().survival.events, [true, false]);
        assert_eq!(cell(&study, &study.endpoints[0].event, "A"), Some("Dead"));
    }
}

#[test]
fn a_legend_in_the_column_s_name_explains_its_codes() {
    let legends = [
        ("Status (0=dead, 1=alive)", ["0", "1"]),
        ("Death (1 = yes 2 = no)", ["1", "2"]),
        ("Status (0=dead)", ["0", "1"]),
        ("Status (dead=1)", ["1", "0"]),
        ("Status [dead: 2, alive: 1]", ["2", "1"]),
        ("Status (0, dead; 1, alive)", ["0", "1"]),
        ("Status (1-alive / 2-dead)", ["2", "1"]),
        ("Status 0=dead 1=alive", ["0", "1"]),
        ("Alive (1=yes, 0=no)", ["0", "1"]),
        ("Death (5 years)", ["1", "0"]),
    ];
    for (column, codes) in legends {
        assert_eq!(survival(&coded(column, codes, &[]).study), [("A", 1.0, true), ("B", 2.0, false)], "{column}");
    }
    let answered = coded("Status (1=dead)", ["1", "9"], &[("event-codes", "Status (1=dead):9=censored")]);
    assert_eq!(survival(&answered.study), [("A", 1.0, true), ("B", 2.0, false)]);
}

#[test]
fn time_may_be_split_over_death_and_last_contact() {
    let clinical = "case_id\tvital_status\tdays_to_death\tdays_to_last_follow_up\tyear_of_death\nA\tDead\t100\t50\t2001\n\
                    B\tAlive\t'--\t200\t'--\nC\tAlive\t30\t20\t'--\nD\tDead\t'--\t40\t'--\n";
    let imported = read(&[("m", &with_samples(&["A", "B", "C", "D"])), ("c", clinical)], &[]);
    assert_eq!(survival(&imported.study), [("A", 100.0, true), ("B", 200.0, false), ("C", 30.0, true)]);
    assert_has(&review(&imported), "marked alive but have a time of death");
    assert_has(&review(&imported), "os_days\tos_event\tdays\t3\t2");
}

#[test]
fn repeated_rows_count_only_where_they_agree() {
    let imported =
        read(&[("m", &with_samples(&["A", "B"])), ("c", "id\tsex\tdrug\nA\tMale\tx\nA\tmale \ty\nB\tMale\tz\n")], &[]);
    assert_eq!((cell(&imported.study, "sex", "A"), cell(&imported.study, "drug", "A")), (Some("Male"), None));
    assert_has(&review(&imported), "disagree");
}

#[test]
fn the_recipe_leaves_samples_out_by_place() {
    let imported = read(&[("m", MATRIX)], &[("exclude", "s3, S1")]);
    assert_eq!(
        (&imported.study.samples, &*imported.decisions["exclude"]),
        (&vec!["S4".to_string(), "S2".into()], "#2,#4")
    );
    assert_eq!(read(&[("m", &MATRIX.replace("\tS", "\tX"))], &[("exclude", "#2,#4")]).study.samples, ["X4", "X2"]);
    assert_has(&refusal(&[("m", MATRIX)], &[("exclude", "S9")]), "no sample \"S9\"");
}

#[test]
fn names_stay_text_in_figures_and_tables() {
    let (matrix, clinical) =
        (MATRIX.replace("MYC", "=1+1").replace("S2", "@SUM(1)"), CLINICAL.replace("tumour", "<img onerror=x>"));
    let imported = read(&[("m", &matrix), ("c", &clinical)], &[("colour-by", "group")]);
    let files = crate::analysis::panel_files(&crate::analysis::Panel::render(imported.review.iter(), &imported.study));
    let texts = |ending: &'static str| {
        files.iter().filter(move |file| file.name.ends_with(ending)).map(|file| String::from_utf8_lossy(&file.bytes))
    };
    assert!(texts(".svg").any(|svg| svg.contains("&lt;img")) && texts(".svg").all(|svg| !svg.contains("<img")));
    assert!(texts(".tsv").any(|table| table.contains("'=1+1")));
    assert!(texts(".tsv").all(|table| table.split(['\t', '\n']).all(|cell| !cell.starts_with(['=', '@']))));
}
