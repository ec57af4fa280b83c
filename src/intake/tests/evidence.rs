//! Kinds, ids and samples, told by what joins and by what the values are like.

use super::*;
use crate::study::{GeneList, Network};

const IDS: [&str; 6] = ["A1", "A2", "A3", "B1", "B2", "B3"];

/// The matrix with more cells before and after each row's values. `cells` gets those values.
fn widened(before: &str, after: &str, cells: impl Fn(&[f64]) -> (String, String)) -> String {
    let row = |(row, gene): (usize, &str)| {
        let values: Vec<f64> = (0..IDS.len()).map(|at| noise(row, at)).collect();
        let ((before, after), values) = (cells(&values), values.iter().map(|value| format!("\t{value:.2}")));
        format!("{gene}{before}{}{after}\n", values.collect::<String>())
    };
    format!("gene{before}\t{}{after}\n{}", IDS.join("\t"), GENES.into_iter().enumerate().map(row).collect::<String>())
}

#[track_caller]
fn assert_is_plain(text: &str) {
    assert_eq!(digests(&study(&[("m", text)])), digests(&study(&[("m", &matrix_of_samples(&IDS))])), "{text}");
}

#[test]
fn summaries_are_no_samples_whatever_they_are_called() {
    let sum = |values: &[f64]| values.iter().sum::<f64>();
    let most = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
    assert_is_plain(&widened("", "\tMittelwert\tHöchstwert", |values| {
        (String::new(), format!("\t{:.3}\t{:.2}", sum(values) / 6.0, most(values)))
    }));
    assert_is_plain(&widened("\tSomme", "", |values| (format!("\t{:.2}", sum(values)), String::new())));
    assert_is_plain(&widened("\tMean of A", "\tlog2FC\tP.Value\tadj.P.Val", |_| {
        ("\t3.5".into(), "\t1.5\t0.5\t0.75".into())
    }));
    assert_eq!(study(&[("m", &matrix_of_samples(&["0_min", "30_min", "SD1", "Total_RNA_1"]))]).samples.len(), 4);
}

#[test]
fn of_several_columns_for_each_sample_one_is_read() {
    let with = |headings: &dyn Fn(&str) -> String, more: &str| {
        let row = |(row, gene): (usize, &str)| {
            format!("{gene}{}\n", (0..IDS.len()).map(|at| format!("\t{:.2}{more}", noise(row, at))).collect::<String>())
        };
        format!(
            "gene\t{}\n{}",
            IDS.map(headings).join("\t"),
            GENES.into_iter().enumerate().map(row).collect::<String>()
        )
    };
    assert_is_plain(&with(&|id| format!("{id}\tDetection Pval"), "\t0.01"));
    assert_is_plain(&with(&|id| format!("{id}\t{id}.x"), "\t0.25"));
    assert_is_plain(&with(&|id| format!("{id}\tABS_CALL"), "\tP"));
    assert_is_plain(&with(&|id| format!("{id}.AVG_Signal\t{id}.Detection Pval\t{id}.BEAD_STDERR"), "\t0.01\t7.5"));
    let both = with(&|id| format!("count_{id}\tFPKM_{id}"), "\t7.5");
    assert_is_plain(&both);
    assert_eq!(value(&read(&[("m", &both)], &[("measure", "fpkm")]).study, "MYC", "B2"), 7.5);
}

#[test]
fn the_column_of_genes_need_not_be_first_or_be_named() {
    let plain = matrix_of_samples(&IDS);
    for (heading, cell) in [("Class", "Endogenous"), ("Pathway", "the cell cycle"), ("chr", "17")] {
        let lines =
            plain.lines().enumerate().map(|(at, line)| format!("{}\t{line}\n", if at == 0 { heading } else { cell }));
        assert_is_plain(&lines.collect::<String>().replace("gene\t", "Target\t"));
    }
    let probes = plain.lines().enumerate().map(|(at, line)| format!("{at}_at\t{line}\n")).collect::<String>();
    assert_is_plain(&probes.replace("0_at\tgene", "spot\twhat"));
}

#[test]
fn rows_of_clinical_data_in_a_matrix_are_no_genes() {
    let plain = matrix_of_samples(&IDS);
    let (header, body) = plain.split_once('\n').unwrap();
    let groups = "\ttumour\ttumour\ttumour\tnormal\tnormal\tnormal\n";
    for text in [format!("{header}\ngroup{groups}age\t50\t51\t52\t53\t54\t55\n{body}"), format!("{groups}{plain}")] {
        let study = study(&[("m", &text)]);
        assert_eq!(
            (study.genes.len(), study.tumours().len(), cell(&study, "group", "B1")),
            (12, 3, Some("normal")),
            "{text}"
        );
    }
}

#[test]
fn summary_rows_and_units_are_no_patients() {
    let genes = |number: usize| [0, 1, 2].map(|gene| noise(gene, number));
    let patients = sheet("id,stage,ESR1,MYC,TP53", 20, |number| {
        format!("II,{}", genes(number).map(|value| format!("{value:.2}")).join(","))
    });
    let means = [0, 1, 2]
        .map(|gene| format!("{:.2}", (1..=20).map(|number| genes(number)[gene]).sum::<f64>() / 20.0))
        .join(",");
    let texts = [
        format!("{patients}Mittelwert,,{means}\n"),
        format!("{patients},,{means}\n"),
        format!("{patients}Median,,1,2,3\nStd. dev.,,1,1,1\nMAX,,9,9,9\n"),
        patients.replacen('\n', "\n,,log2,log2,log2\n", 1),
    ];
    for text in texts {
        assert_eq!(digests(&study(&[("a", &text)])), digests(&study(&[("a", &patients)])), "{text}");
    }
    assert!(study(&[("m", &MATRIX.replace("MYC", "MAX"))]).gene("MAX").is_some());
}

#[test]
fn a_sheet_of_patients_needs_no_column_of_ids() {
    let rows: String =
        (0..20).map(|at| format!("{},II,{:.2},{},{}\n", 50 + at % 3, noise(0, at), at + 1, at % 2)).collect();
    let study = study(&[("a", &format!("age,stage,ESR1,os_months,os_event\n{rows}"))]);
    assert_eq!((survival(&study).len(), cell(&study, "age", "row 3")), (20, Some("51")));
}

#[test]
fn ids_join_by_a_shared_start_on_either_side() {
    let files = ["GSM11_liver.CEL.gz", "data/GSM1_b.CEL.gz", "star/GSM12/Aligned.out"];
    let long = study(&[("m", &matrix_of_samples(&files)), ("c", "acc,age\nGSM1,1\nGSM11,11\nGSM12,12\n")]);
    assert_eq!(files.map(|id| cell(&long, "age", id).unwrap()), ["11", "1", "12"]);
    let short = study(&[
        ("m", &matrix_of_samples(&["S1", "S11", "S2"])),
        ("c", "file,age\nS11_L1.fq,11\nS1_L1.fq,1\nS2_L1.fq,2\n"),
    ]);
    assert_eq!(["S1", "S11", "S2"].map(|id| cell(&short, "age", id).unwrap()), ["1", "11", "2"]);
}

#[test]
fn samples_that_start_with_one_patient_s_id_are_that_patient_s() {
    let matrix = matrix_of_samples(&["P1_T", "P1_N", "P2_T", "P2_N"]);
    let study = study(&[("m", &matrix), ("c", "patient,os_days,os_event\nP1,5,1\nP2,6,0\n")]);
    assert_eq!(survival(&study), [("P1_T", 5.0, true), ("P2_T", 6.0, false)]);
}

#[test]
fn a_table_joins_through_any_column_of_another() {
    let matrix = matrix_of_samples(&["SRR1", "SRR2", "SRR3"]);
    let (runs, ages) = ("run,geo\nSRR1,GSM7\nSRR2,GSM8\nSRR3,GSM9\n", "accession,age\nGSM9,30\nGSM8,20\nGSM7,10\n");
    for files in [[("m", &*matrix), ("a", runs), ("b", ages)], [("b", ages), ("a", runs), ("m", &matrix)]] {
        assert_eq!(cell(&study(&files), "age", "SRR3"), Some("30"));
    }
}

#[test]
fn a_table_of_numbers_about_the_samples_is_clinical() {
    let scores =
        sheet("name,purity,ploidy,score_a,score_b", 6, |number| format!("0.{number},2.{number},1.5,{number}.5"));
    let study = study(&[("m", &matrix_of_samples(&numbered(6))), ("scores", &scores)]);
    assert_eq!((study.samples.len(), cell(&study, "purity", "P3")), (6, Some("0.3")));
}

#[test]
fn fields_are_taken_from_key_and_value() {
    let cells = ["age: 50; sex: F", "age=51, sex=M", "sex: F, age: 52"];
    let text = sheet("id,characteristics_ch1", 3, |number| format!("\"{}\"", cells[number - 1]));
    let study = study(&[("m", &matrix_of_samples(&numbered(3))), ("c", &text)]);
    assert_eq!(["P1", "P2", "P3"].map(|id| cell(&study, "age", id).unwrap()), ["50", "51", "52"]);
}

#[test]
fn strays_are_set_aside_by_name_and_block_nothing() {
    let strays = [
        ("paper.pdf", "%PDF-1.4\n\0\0"),
        ("empty.txt", ""),
        ("notes.txt", "Ask Anna\nabout batch two\n"),
        ("log.json", "{\n \"version\": \"1.4\",\n \"threads\": 8\n}\n"),
        ("prices.csv", "item,north,south\nbolts,1.5,2.5\nnuts,3.5,4.5\nnails,1,2\n"),
        ("other.csv", "patient,age,sex\nQ1,50,F\nQ2,60,M\n"),
        ("ragged.csv", "room,status,floor\na,free\nb,used,2,3\n"),
        ("counts.tsv", "UniqueCount\tAmbigCount\n0\t0\n0\t0\n5\t1\n"),
        ("data_methylation.txt", "gene\tS1\tS2\tS3\tS4\nTP53\t0.1\t0.8\t0.3\t0.2\nMYC\t0.9\t0.7\t0.4\t0.1\n"),
    ];
    let clean = digests(&study(&[("m", MATRIX), ("c", CLINICAL)]));
    for stray in strays {
        let imported = read(&[stray, ("m", MATRIX), ("c", CLINICAL)], &[]);
        assert_eq!((digests(&imported.study), imported.entries.len()), (clean.clone(), 0), "{stray:?}");
        assert_has(&review(&imported), &format!("{} is set aside", stray.0));
    }
}

#[test]
fn a_damaged_table_of_the_samples_is_no_stray() {
    assert_has(&refusal(&[("m", MATRIX), ("c", &CLINICAL.replace("\t20\t", "\t20\t\t\t"))], &[]), "line 3");
    let second = MATRIX.replace("\tS", "\tX").replace("10.5", "1o.5");
    assert_has(&refusal(&[("m", MATRIX), ("n", &second)], &[]), "n, line 4");
}

#[test]
fn of_matrices_with_the_same_samples_one_is_used() {
    let (other, clean) = (MATRIX.replace("1.5\t2", "6.5\t2"), digests(&study(&[("m", MATRIX)])));
    assert_eq!(digests(&study(&[("a", MATRIX), ("b", &transposed(MATRIX))])), clean);
    let files = [("a", &*other), ("b", MATRIX)];
    assert_eq!(question(&try_read(&files, &[]).unwrap()), Some("matrix"));
    let chosen = read(&files, &[("matrix", "b")]);
    assert_eq!(digests(&chosen.study), clean);
    replay(&chosen, &[("x", MATRIX), ("y", &other)]);
    replay(&chosen, &[("x", MATRIX)]);
}

#[test]
fn a_network_s_genes_need_not_come_first() {
    let edges =
        "edge\tleft\tright\tscore\tsupport\ne1\tTP53\tMYC\t0.5\t3\ne2\tEGFR\tTP53\t0.25\t4\ne3\tMYC\tEGFR\t0.75\t1\n";
    let network = resource::<Network>(&read(&[("m", MATRIX), ("n", edges)], &[]));
    assert_eq!((network.edges.len(), network.confidences.len()), (3, 3));
}

#[test]
fn an_annotation_is_a_platform_only_if_it_covers_the_matrix() {
    let matrix = "probe\tA\tB\np1\t1.5\t2.5\np2\t3.5\t4.5\np3\t1\t2\n";
    let annotation = "feature\tgene\np1\tTP53\np2\tMYC\np3\tEGFR\n";
    assert_eq!(study(&[("m", matrix), ("a", annotation)]).genes, ["EGFR", "MYC", "TP53"]);
    assert_eq!(resource::<GeneList>(&read(&[("m", MATRIX), ("a", annotation)], &[])).genes.len(), 3);
}

#[test]
fn controls_without_follow_up_are_still_normal_tissue() {
    let clinical = sheet("id,group,os_days,os_event", 8, |number| {
        if number > 4 { "control,,".into() } else { format!("case,{number},{}", number % 2) }
    });
    assert_eq!(study(&[("m", &matrix_of_samples(&numbered(8))), ("c", &clinical)]).tumours().len(), 4);
}

#[test]
fn thousands_of_clinical_columns_stay_clinical() {
    let header: Vec<String> = (0..2_000).map(|at| format!("v{at}")).collect();
    let clinical = sheet(&format!("id,{}", header.join(",")), 6, |number| {
        (0..2_000).map(|at| (at * number % 7).to_string()).collect::<Vec<_>>().join(",")
    });
    let study = study(&[("m", &matrix_of_samples(&numbered(6))), ("c", &clinical)]);
    assert_eq!((study.genes.len(), study.clinical.attributes.len()), (12, 2_000));
}

#[test]
fn an_edge_list_of_unknown_genes_is_no_clinical_table() {
    let matrix = "gene\tS1\tS2\tS3\nG001\t1.5\t2\t3\nG002\t2.5\t1\t4\nG003\t3.5\t5\t1\n";
    for header in ["gene_a\tgene_b\ttype", "source\ttarget\ttype", "from\tto\tgroup"] {
        let edges = format!("{header}\nG001\tG002\tpp\nG002\tG003\tpd\nG003\tG001\tpp\n");
        assert_eq!(read(&[("m", matrix), ("e", &edges)], &[]).files[1].kind, "network");
    }
    let sheet = "patient\tfrom\tto\tstatus\nS1\tward\thome\tAlive\nS2\tward\thospice\tDead\n";
    assert_eq!(read(&[("c", sheet)], &[]).files[0].kind, "clinical");
}

#[test]
fn documents_and_labels_without_their_matrix_are_set_aside() {
    let notes = "# Source\n\n| file | rows |\n|---|---|\nIt came from GEO.\n";
    let shown = review(&read(&[("m", MATRIX), ("SOURCE.md", notes)], &[]));
    assert_has(&shown, "SOURCE.md is set aside. It is a document");
    let labels = read(&[("a.cls", "3 2 1\n# A B\n0 1 1\n")], &[]);
    assert!(labels.study.samples.is_empty());
    assert_has(&review(&labels), "Add that matrix");
}

#[test]
fn a_row_of_units_is_no_patient_and_a_spreadsheet_error_is_no_comment() {
    let sheet = "Age,Patient,ESR1,Stage\nyears,,log2,\n61,P1,7.5,II\n#DIV/0!,P2,8.25,I\n55,P3,6.5,II\n70,P4,9.5,I\n";
    let mut samples = study(&[("patients.csv", sheet)]).samples.clone();
    samples.sort();
    assert_eq!(samples, ["P1", "P2", "P3", "P4"]);
}
