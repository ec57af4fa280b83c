//! The commands of `tests/data/cases`, run as they stand.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::common::assert_has;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/cases")
}

/// What a shell makes of a word with one star.
fn expanded(folder: &Path, word: &str) -> Vec<String> {
    let Some((start, rest)) = word.split_once('*') else { return vec![word.into()] };
    let (end, inside) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut paths: Vec<String> =
        names.filter(|name| name.starts_with(start) && name.ends_with(end)).map(|name| name + inside).collect();
    paths.sort();
    paths
}

/// Whether a case's command succeeds with these further flags, and all that it prints and draws.
fn run(case: &str, flags: &[&str]) -> (bool, String) {
    let (folder, scratch) = (folder().join(case), tempfile::tempdir().unwrap());
    let (line, out) = (fs::read_to_string(folder.join("command")).unwrap(), scratch.path().join("out"));
    let words = line.replace(" --out out", "");
    let words = words.split_whitespace().skip(1).flat_map(|word| expanded(&folder, word));
    let mut command = Command::new(env!("CARGO_BIN_EXE_oncowire"));
    let output = command.current_dir(&folder).args(words).args(flags).arg("--out").arg(&out).output().unwrap();
    let mut text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    for file in fs::read_dir(out).into_iter().flatten() {
        text += &fs::read_to_string(file.unwrap().path()).unwrap_or_default();
    }
    (output.status.success(), text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn gives(case: &str, flags: &[&str], parts: &[&str]) {
    let (has_succeeded, text) = run(case, flags);
    assert!(has_succeeded, "{text}");
    parts.iter().for_each(|part| assert_has(&text, part));
}

#[track_caller]
fn asks(case: &str, parts: &[&str]) {
    let (has_succeeded, text) = run(case, &[]);
    assert!(!has_succeeded, "{text}");
    parts.iter().for_each(|part| assert_has(&text, part));
}

const IN_DAYS: &[&str] = &["Low 20 19 174", "High 20 10 1080", "per SD 0.614", "0.0073", "p = 7.9e-4"];
const IN_MONTHS: &[&str] = &["Low 20 19 5.70", "High 20 10 35.5", "per SD 0.616", "0.0076", "p = 8.4e-4", "months"];
const RELAPSES: &[&str] = &["Low 60 21", "High 60 36", "High against Low, 2.18", "p = 0.0037"];

macro_rules! cases {
    ($($name:ident: $check:expr,)*) => {
        $(#[test]
        fn $name() {
            let check: fn(&str) = $check;
            check(&stringify!($name).replace('_', "-"));
        })*

        #[test]
        fn every_case_is_run() {
            let names = [$(stringify!($name).replace('_', "-")),*];
            for case in fs::read_dir(folder()).unwrap().map(Result::unwrap).filter(|case| case.path().is_dir()) {
                assert!(names.contains(&case.file_name().into_string().unwrap()), "{case:?}");
            }
        }
    };
}

cases! {
    bam_names_trimmed_featurecounts: |case| gives(case, &[], &["8 8 by \"run\"", "control (4), treated (4)"]),
    cbio_entrez: |case| gives(case, &[], &["Low 12 12"]),
    cbio_zscores: |case| {
        asks(case, &["hold the same samples", "--matrix"]);
        gives(case, &["--matrix", "data_mrna_agilent_microarray.txt"], &["Samples: 8\nScale"]);
    },
    cdisc_cnsr: |case| gives(case, &[], IN_DAYS),
    chinese_gbk_sheet: |case| {
        asks(case, &["not UTF-8", "--encoding", "gbk"]);
        assert_has(&run(case, &["--encoding", "gbk"]).1, "What is \"死亡\", in 29 samples?");
        gives(case, &["--encoding", "gbk", "--event-codes", "死亡=event,存活=censored"], IN_MONTHS);
    },
    clinical_score_as_gene: |case| gives(case, &[], &["Genes: 310\nSamples: 8", "nottingham_prognostic_index 8 numbers"]),
    cls_order: |case| {
        asks(case, &["GenePattern", "GSEA", "--cls-labels"]);
        gives(case, &["--cls-labels", "by-appearance", "--file", "numeric.cls"], &["dose 6 numbers", "time 6 numbers"]);
    },
    depmap: |case| gives(case, &[], &["Samples: 7", "7 7 by \"ModelID\"", "not the model's default profile"]),
    depmap_gene_headings: |case| gives(case, &[], &["Genes: 60\nSamples: 12", "60 by Entrez id", "Log values"]),
    deseq2_ranking: |case| gives(case, &["--example", "simulated", "--gene-sets", "hallmark"], &["HALLMARK_E2F_TARGETS"]),
    gct_666: |case| gives(case, &[], &["a.gct 4 4 by", "os_days os_event days 4 2"]),
    gdc_follow_up_as_matrix: |case| gives(case, &[], IN_DAYS),
    gdc_follow_up_table: |case| gives(case, &[], IN_DAYS),
    gdc_pooled: |case| gives(case, &[], &["Tumours: 4\nNormal: 4\nPatients: 4"]),
    gdc_primary: |case| gives(case, &[], &["Low 12 8"]),
    gdc_primary_diagnosis: |case| gives(case, &[], &["Low 20 19", "High 20 10", "per SD 0.619", "0.0093"]),
    gdc_tar_gz: |case| gives(case, &[], IN_DAYS),
    gene_column_not_first: |case| gives(case, &[], &["Genes: 60\nSamples: 8", "60 by symbol", "counts"]),
    geo_header_transposed: |case| gives(case, &[], IN_DAYS),
    geo_library_name: |case| gives(case, &[], &["Tumours: 4\nNormal: 4", "8 8 by \"Library name\""]),
    geo_packed_characteristics: |case| gives(case, &[], IN_DAYS),
    legend_with_commas: |case| gives(case, &[], IN_DAYS),
    maf_fusions: |case| {
        gives(case, &[], &["data_fusions.txt is set aside", "TP53_mutation 4 mutated (4)\n"]);
        assert!(!run(case, &[]).1.contains("ALK_mutation"));
    },
    maf_samples: |case| gives(case, &[], &["ESR1_mutation 8 mutated (4), wild type (4)"]),
    maf_sequenced_samples: |case| gives(case, &[], &["mutated 15 10", "wild type 25 19"]),
    maf_status: |case| gives(case, &[], &["TP53_mutation 8 wild type (7), mutated (1)", "KMT2D_mutation 8 mutated (5), wild type (3)"]),
    mouse_entrez_ids: |case| gives(case, &[], &["Samples: 8", "only human genes are mapped"]),
    named_event_unknown_codes: |case| gives(case, &[], IN_DAYS),
    nanostring_rcc: |case| gives(case, &[], &["Genes: 60\nSamples: 3", "NanoString RCC", "counts"]),
    ncbi_annot: |case| gives(case, &[], &["Genes: 80\nSamples: 6"]),
    no_gene_named: |case| gives(case, &[], &["High 20 10", "Low 20 19", "p = 7.9e-4"]),
    os_m_death_1: |case| gives(case, &[], IN_MONTHS),
    reference_level: |case| gives(case, &["--reference", "stage=I"], &["stage: II against I ", "stage: III against I "]),
    salmon_gencode: |case| gives(case, &[], &["Low 12 12"]),
    shared_ensembl_id: |case| gives(case, &[], IN_DAYS),
    sheet_blank_means_no: |case| {
        asks(case, &["What is a blank, in 63 samples?"]);
        gives(case, &["--event-codes", "blank=censored"], RELAPSES);
    },
    sheet_case_control_patients: |case| gives(case, &[], RELAPSES),
    sheet_censored_without_time: |case| gives(case, &[], &["45 samples, all censored", "biases the curves"]),
    sheet_everyday_gene_names: |case| gives(case, &[], &["Genes: 3\nSamples: 120", "gene 3 ER, PR, HER2"]),
    sheet_id_in_third_column: |case| gives(case, &[], RELAPSES),
    sheet_mean_row: |case| gives(case, &[], &["Samples: 120"]),
    sheet_one_yes_two_no: |case| {
        asks(case, &["holds 1 and 2"]);
        gives(case, &["--event-codes", "1=event,2=censored"], RELAPSES);
    },
    string_api: |case| gives(case, &[], &["network 3 edges among 5 genes"]),
    summary_columns_as_samples: |case| gives(case, &[], &["Genes: 60\nSamples: 8"]),
    survival_from_dates: |case| gives(case, &[], IN_DAYS),
    tcga_control: |case| gives(case, &[], &["Tumours: 4\nNormal: 2"]),
    value_and_call_columns: |case| gives(case, &[], &["Genes: 60\nSamples: 8", "id 1 Gene Accession Number", "8 8 by \"patient\""]),
    workbook_same_matrix_twice: |case| gives(case, &[], IN_DAYS),
    xena_probemap: |case| gives(case, &[], &["Genes: 3", "of several p3"]),
    xlsx_merged: |case| gives(case, &[], &["Tumours: 4\nNormal: 4", "formulas that were saved without their values: 8"]),
}
