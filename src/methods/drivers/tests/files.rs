//! Mutations and copy number, as people give them.

use crate::{
    analysis::Session,
    cli,
    formats::source::Source,
    intake::{COPY_NUMBER, MUTATIONS},
    study::{Lesion, LesionKind},
    testing::*,
};

const MATRIX: &str =
    "gene\tS1\tS2\tS3\tS4\nEGFR\t1.5\t2.5\t3.5\t4.5\nKRAS\t5.1\t2.2\t7.3\t3.9\nTP53\t6.1\t4.2\t2.3\t5.9\n";
const MAF: &str = "Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\nKRAS\tMissense_Mutation\tS1\n\
                   TP53\tNonsense_Mutation\tS2\nKRAS\tSilent\tS3\n";
const SEGMENTS: &str = "ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean\nS1\tchr7\t54000000\t56000000\t9\t2.1\n\
                        S2\tchr7\t1\t150000000\t900\t0.3\nS3\tchr7\t1\t50000000\t300\t1.5\n";

fn with(name: &str, text: &str, kind: Option<&str>) -> Vec<Source> {
    let source = Source::from_bytes(name, text);
    vec![Source::from_bytes("a.tsv", MATRIX), kind.map_or(source.clone(), |kind| source.with_kind(kind))]
}

/// A letter for each of S1 to S4: yes, no or unknown.
fn status(session: &Session, gene: &str, kind: LesionKind) -> String {
    let status = Lesion::new(gene, kind).status(&session.study().assays).unwrap();
    status.iter().map(|known| known.map_or('?', |has| if has { 'y' } else { 'n' })).collect()
}

#[test]
fn a_tumour_that_was_not_sequenced_is_unknown() {
    let session = open(&with("b.tsv", MAF, None));
    assert_eq!(
        [status(&session, "KRAS", LesionKind::Mutation), status(&session, "TP53", LesionKind::Mutation)],
        ["ynn?", "nyn?"]
    );
}

#[test]
fn a_table_of_zeros_and_ones_is_read_either_way_round() {
    let by_gene = "gene\tS1\tS2\tS3\tS4\nKRAS\t1\t0\t0\tNA\nTP53\t0\t1\tNA\tNA\n";
    let by_sample = "sample\tKRAS\tTP53\nS3\t0\t\nS2\t0\t1\nS1\t1\t0\n";
    for sources in [
        with("b.tsv", by_gene, None),
        with("b.tsv", by_gene, Some(MUTATIONS)),
        with("b.tsv", by_sample, Some(MUTATIONS)),
    ] {
        let session = open(&sources);
        assert_eq!(
            [status(&session, "KRAS", LesionKind::Mutation), status(&session, "TP53", LesionKind::Mutation)],
            ["ynn?", "ny??"]
        );
        assert_eq!(session.study().samples.len(), 4);
    }
    let refusal =
        Session::new(cli::bundle()).unwrap().open(&with("b.tsv", MATRIX, Some(MUTATIONS)), &values(&[])).unwrap_err();
    assert!(refusal.message.contains("no table of mutations"), "{refusal}");
}

#[test]
fn copy_number_gives_the_same_lesions_on_every_scale() {
    let ratios = "Hugo_Symbol\tEntrez_Gene_Id\tS1\tS2\tS3\nEGFR\t1956\t1.9\t0.3\t-0.1\nCDKN2A\t1029\t-0.2\t-1.4\tNA\nMYC\t4609\t0\t0.1\t0\n";
    let calls = "Gene Symbol\tLocus ID\tCytoband\tS1\tS2\tS3\nEGFR\t1956\t7p11.2\t2\t1\t-1\nCDKN2A\t1029\t9p21.3\t-1\t-2\tNA\nMYC\t4609\t8q24\t0\t1\t-1\n";
    let changes = "gene\tS1\tS2\tS3\nEGFR\t3.657\t0.9\t0.1\nCDKN2A\t-0.7\t-1.293\tNA\nMYC\t0\t0.1\t0\n";
    let copies = "gene\tS1\tS2\tS3\nEGFR\t9\t3\t2\nCDKN2A\t2\t0\t\nMYC\t2\t2\t2\n";
    for sources in [
        with("data_log2_cna.txt", ratios, None),
        with("gistic.txt", calls, None),
        with("b.tsv", changes, Some(COPY_NUMBER)),
        with("b.tsv", copies, Some(COPY_NUMBER)),
    ] {
        let session = open(&sources);
        assert_eq!(status(&session, "EGFR", LesionKind::Amplification), "ynn?");
        assert_eq!(status(&session, "CDKN2A", LesionKind::Deletion), "ny??");
    }
}

#[test]
fn segments_need_their_build() {
    let sources = with("b.seg", SEGMENTS, Some(COPY_NUMBER));
    let question = |build: &str| {
        let session = open_with(&sources, &[("genome-build", build)]);
        session.imported.controls.iter().find_map(|control| control.problem.clone()).unwrap()
    };
    assert!(question("").contains("Which genome build"));
    assert!(question("hg19").contains("are on GRCh37 (hg19)"));
    let session = open_with(&sources, &[("genome-build", "hg38")]);
    assert_eq!(status(&session, "EGFR", LesionKind::Amplification), "yn??");

    // A file that was merely in the folder must not hold up the rest.
    let dropped = open(&with("b.seg", SEGMENTS, None));
    assert!(dropped.study().samples.len() == 4 && dropped.study().assays.is_empty());
    assert_eq!(dropped.imported.doubts[0].key, "genome-build");
}

#[test]
fn lesions_of_both_assays_make_one_column() {
    let mut sources = with("b.tsv", MAF, None);
    sources.push(Source::from_bytes("c.seg", SEGMENTS.replace("S1", "S4")));
    let session =
        open_with(&sources, &[("genome-build", "GRCh38"), ("new-column", "hit=KRAS mutated or EGFR amplified")]);
    let study = session.study().with_lesions_named(["kras_mutation+EGFR_amplification".to_string()].iter()).unwrap();
    let levels = |name: &str| -> Vec<&str> {
        study.clinical.attribute(name).unwrap().values.iter().map(|value| value.as_deref().unwrap_or("?")).collect()
    };
    assert_eq!(levels("hit"), ["yes", "no", "?", "yes"]);
    assert_eq!(levels("KRAS_mutation+EGFR_amplification"), ["altered", "unaltered", "?", "altered"]);
}

#[test]
fn a_tumour_never_takes_the_mutations_of_a_sample_that_is_named_like_its_patient() {
    let mut sources = with("b.tsv", MAF, None);
    sources.push(Source::from_bytes("clinical.tsv", "sample\tpatient\nS1\tS1\nS2\tS2\nS3\tS3\nS4\tS1\n"));
    assert_eq!(status(&open(&sources), "KRAS", LesionKind::Mutation), "ynn?");
}

#[test]
fn a_barcode_spelt_at_several_lengths_is_one_tumour() {
    let barcodes = |text: &str, end: &str| {
        (1..=4).fold(text.to_string(), |text, at| text.replace(&format!("S{at}"), &format!("TCGA-AA-000{at}{end}")))
    };
    for (listed, in_rows) in [("-01", "-01A-11D-1234-08"), ("-01A", ""), ("", "-01A")] {
        let maf = barcodes("#sequenced_samples: S1 S2 S3 S4\n", listed) + &barcodes(MAF, in_rows);
        let session = open(&[Source::from_bytes("a.tsv", barcodes(MATRIX, "-01")), Source::from_bytes("b.tsv", maf)]);
        assert_eq!(status(&session, "KRAS", LesionKind::Mutation), "ynnn", "{listed} {in_rows}");
    }
}

#[test]
fn tables_of_mutations_are_read_in_their_other_forms() {
    let joined = "Hugo_Symbol\tTumor_Sample_Barcode\tMutation_Status\nKRAS\tS1\tSomatic\nKRAS\tS2\tGermline\n\
                  Tumor_Sample_Barcode\tHugo_Symbol\tHGVSp_Short\nS3\tKRAS\tp.G12G\n";
    let xena = "sample\tchr\tstart\tend\tgene\teffect\tAmino_Acid_Change\nS1\t12\t5\t5\tKRAS\tMissense_Mutation\tp.G12D\n\
                S2\t17\t9\t9\tTP53\tNonsense_Mutation\tp.R213*\nS3\t12\t7\t7\tKRAS\tSilent\tp.G13G\n";
    for text in [joined, xena] {
        assert_eq!(status(&open(&with("b.tsv", text, None)), "KRAS", LesionKind::Mutation), "ynn?");
    }
    let ones = with("b.tsv", "gene\tS1\tS2\tS3\nKRAS\t1\t\t1\nTP53\t\t1\t1\n", Some(MUTATIONS));
    assert!(Session::new(cli::bundle()).unwrap().open(&ones, &values(&[])).unwrap_err().message.contains("has no 0"));
}

#[test]
fn a_tumour_without_any_change_is_no_column_of_medians() {
    let ids: Vec<String> = (1..=7).map(|number| format!("S{number}")).collect();
    let table = |row: &dyn Fn(usize) -> String| {
        let rows =
            ["EGFR", "KRAS", "TP53", "MYC"].iter().enumerate().map(|(at, gene)| format!("{gene}\t{}\n", row(at)));
        format!("gene\t{}\n{}", ids.join("\t"), rows.collect::<String>())
    };
    let matrix = table(&|gene| {
        (0..7).map(|sample| format!("{sample}.{}", (gene * 3 + sample * sample) % 7 + 1)).collect::<Vec<_>>().join("\t")
    });
    let calls = Source::from_bytes("b.tsv", table(&|_| "2\t-2\t0\t0\t1\t-1\t0".into())).with_kind(COPY_NUMBER);
    assert_eq!(
        status(&open(&[Source::from_bytes("a.tsv", matrix), calls]), "EGFR", LesionKind::Amplification),
        "ynnnnnn"
    );
}

/// Genes by S1 to S4.
fn table(rows: &[(&str, &str)]) -> String {
    let lines = rows.iter().map(|(gene, values)| format!("{gene}\t{}\n", values.replace(' ', "\t")));
    format!("gene\tS1\tS2\tS3\tS4\n{}", lines.collect::<String>())
}

fn question(session: &Session) -> Option<String> {
    session.imported.controls.iter().find_map(|control| control.problem.clone())
}

#[test]
fn plain_ratios_of_a_few_genes_are_not_copies() {
    let ratios = table(&[("EGFR", "4.2 1.05 0.95 1.1"), ("CDKN2A", "1.02 0.3 0.9 1"), ("MYC", "1.1 0.97 1.3 1")]);
    let session = open(&with("b.tsv", &ratios, Some(COPY_NUMBER)));
    assert_eq!(status(&session, "EGFR", LesionKind::Amplification), "ynnn");
    assert_eq!(status(&session, "CDKN2A", LesionKind::Deletion), "nynn");
}

#[test]
fn values_that_fit_several_scales_are_asked_about() {
    for values in ["1.1 2.1 3.5 1.9", "0.9 1.4 2.6 0.1", "2 2 1 2", "-1 0 3 0"] {
        let sources = with("b.tsv", &table(&[("EGFR", values), ("MYC", values)]), Some(COPY_NUMBER));
        assert!(question(&open(&sources)).unwrap().contains("more than one scale"), "{values}");
    }
    let unclear = table(&[("EGFR", "1.1 2.1 3.7 1.9"), ("MYC", "1 2 2 1")]);
    let dropped = open(&with("cna.tsv", &unclear, None));
    assert!(dropped.study().samples.len() == 4 && dropped.study().assays.is_empty());
    let key = dropped.imported.doubts[0].key.as_str();
    for (scale, expected) in [("ratio", "nyyy"), ("copies", "nnyn")] {
        let answered = open_with(&with("cna.tsv", &unclear, None), &[(key, scale)]);
        assert_eq!(status(&answered, "EGFR", LesionKind::Amplification), expected);
    }
}

#[test]
fn each_file_of_copy_number_has_its_own_scale_and_the_recipe_keeps_it() {
    let files = |first: &str, second: &str| {
        let mut sources = with(first, &table(&[("EGFR", "1.1 2.1 3.7 1.9")]), Some(COPY_NUMBER));
        sources.push(Source::from_bytes(second, table(&[("MYC", "1.1 2.1 3.7 1.9")])).with_kind(COPY_NUMBER));
        sources
    };
    let session = open_with(&files("b.tsv", "c.tsv"), &[("copy-number-scale", "b.tsv=ratio,c.tsv=copies")]);
    let recorded = &session.imported.decisions["copy-number-scale"];
    assert!(!recorded.contains(".tsv"));
    for session in [&session, &open_with(&files("x.tsv", "y.tsv"), &[("copy-number-scale", recorded)])] {
        assert_eq!(["EGFR", "MYC"].map(|gene| status(session, gene, LesionKind::Amplification)), ["nyyy", "nnyn"]);
    }
}

#[test]
fn the_genes_of_one_amplicon_do_not_give_the_usual_number_of_copies() {
    let positions = cli::bundle().gene_positions().unwrap();
    let in_band = positions.genes.iter().filter(|(_, position)| position.cytoband.as_deref() == Some("17q12"));
    let rows: Vec<(&str, &str)> = in_band.map(|(gene, _)| (gene.as_str(), "12 2 3 2")).collect();
    assert!(rows.len() > 30);
    let session = open(&with("b.tsv", &table(&rows), Some(COPY_NUMBER)));
    assert_eq!(status(&session, "ERBB2", LesionKind::Amplification), "ynnn");
}

#[test]
fn one_copy_more_or_less_is_no_lesion_on_any_scale() {
    // The mean of a gene's two calls is no whole number.
    let calls = table(&[("EGFR", "1 2 -1 -2"), ("MYC", "1 0 0 0"), ("MYC", "0 0 -1 0")]);
    for text in [calls, table(&[("EGFR", "3 5 1 0"), ("MYC", "2 2 2 2")])] {
        let session = open(&with("b.tsv", &text, Some(COPY_NUMBER)));
        assert_eq!(status(&session, "EGFR", LesionKind::Amplification), "nynn");
        assert_eq!(status(&session, "EGFR", LesionKind::Deletion), "nnny");
    }
}

#[test]
fn segments_of_gains_alone_are_not_taken_against_their_own_median() {
    let segments =
        "ID\tchrom\tstart\tend\tseg.mean\nS1\t7.0\t40000000\t70000000\t2.1\nS2\tX\t50000000\t80000000\t1.2\n";
    let unnamed = with("b.seg", &segments.replace("seg.mean", "value"), Some(COPY_NUMBER));
    assert!(question(&open_with(&unnamed, &[("genome-build", "hg38")])).unwrap().contains("more than one scale"));
    let session = open_with(&with("b.seg", segments, Some(COPY_NUMBER)), &[("genome-build", "hg38")]);
    assert_eq!(["EGFR", "AR"].map(|gene| status(&session, gene, LesionKind::Amplification)), ["y???", "?y??"]);
}

#[test]
fn a_mans_single_x_is_no_deletion_in_a_small_table() {
    let ratios = table(&[("KDM6A", "-1.02 -2.6 -1.1 0.1"), ("ATRX", "-0.95 -1 0 0.05"), ("MYC", "0.1 0 0.2 -0.1")]);
    let mut sources = with("b.tsv", &ratios, Some(COPY_NUMBER));
    assert_eq!(status(&open(&sources), "KDM6A", LesionKind::Deletion), "?y?n");
    sources.push(Source::from_bytes("clinical.tsv", "sample\tsex\nS1\tmale\nS2\tmale\nS3\tfemale\nS4\tfemale\n"));
    assert_eq!(status(&open(&sources), "KDM6A", LesionKind::Deletion), "nyyn");
}

#[test]
fn words_say_mutated_and_wild_type() {
    for (yes, no) in [("TRUE", "FALSE"), ("yes", "No"), ("MUT", "WT"), ("Mutant", "Wild-type"), ("1", "0")] {
        let by_gene = table(&[("KRAS", &format!("{yes} {no} {no} NA")), ("TP53", &format!("{no} {yes} NA {no}"))]);
        let by_sample = format!("sample\tKRAS\tTP53\nS1\t{yes}\t{no}\nS2\t{no}\t{yes}\nS3\t{no}\t\nS4\tNA\t{no}\n");
        for sources in [
            with("b.tsv", &by_gene, None),
            with("b.tsv", &by_gene, Some(MUTATIONS)),
            with("b.tsv", &by_sample, Some(MUTATIONS)),
            with("mutations.tsv", &by_sample, None),
        ] {
            let session = open(&sources);
            let found = ["KRAS", "TP53"].map(|gene| status(&session, gene, LesionKind::Mutation));
            assert_eq!(found, ["ynn?", "ny?n"], "{yes}");
        }
    }
    let unclear = with("b.tsv", &table(&[("KRAS", "MUT WT WT VUS"), ("TP53", "WT WT MUT WT")]), Some(MUTATIONS));
    let refusal = Session::new(cli::bundle()).unwrap().open(&unclear, &values(&[])).unwrap_err();
    assert!(refusal.message.contains("\"VUS\" could be mutated or wild type"), "{refusal}");
}

#[test]
fn a_table_of_lesions_never_becomes_the_list_of_known_genes() {
    let worded = MAF.replace("Hugo_Symbol", "Hugo Symbol").replace("Tumor_Sample_Barcode", "Tumor Sample Barcode");
    let plain = "Sample ID,Gene,Consequence\nS1,KRAS,missense_variant&splice_region_variant\nS2,TP53,stop_gained\n\
                 S3,KRAS,splice_region_variant&intron_variant\n";
    for text in [&worded, plain] {
        assert_eq!(status(&open(&with("b.txt", text, None)), "KRAS", LesionKind::Mutation), "ynn?");
    }
    let calls = table(&[("EGFR", "AMP Diploid Gain AMP"), ("PTEN", "HOMDEL Diploid Diploid Gain")]);
    assert_eq!(open(&with("b.tsv", &calls, None)).imported.files[1].kind, "not used");
    let annotated = "gene\toncogene\tsuppressor\nKRAS\tyes\tno\nTP53\tno\tyes\nMYC\tyes\tno\n";
    assert_eq!(open(&with("b.tsv", annotated, None)).imported.files[1].kind, "gene list");
}
