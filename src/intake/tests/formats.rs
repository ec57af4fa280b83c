//! Each format, in a small file written from its published layout.

use super::*;
use crate::study::{Doses, GeneList, GeneSets, Network, Ranking};

pub const GCT: &str = "#1.2\n2\t3\nName\tDescription\tB\tA\tC\nTP53\tna\t9.5\t2.5\t3.5\nMYC\t7\t6.5\t5.5\t4.5\n";
pub const GCT_13: &str =
    "#1.3\n2\t2\t1\t1\nid\tpr_gene_symbol\tA\tB\ndose\tna\t10\t-666\n1_at\tTP53\t1.5\t2.5\n2_at\tMYC\t3.5\t4.5\n";
pub const SERIES: &str = "!Series_title\t\"A study\"\n\n!Sample_title\t\"one\"\t\"two\"\n!Sample_geo_accession\t\"GSM1\"\t\"GSM2\"\n\
    !Sample_characteristics_ch1\t\"age: 50\"\t\"tissue: adjacent normal\"\n!Sample_characteristics_ch1\t\"tissue: tumor\"\t\"\"\n\
    !series_matrix_table_begin\n\"ID_REF\"\t\"GSM1\"\t\"GSM2\"\n7157\t1.5\t2.5\n4609\t3.5\t4.5\n1956\t5.5\tnull\n2\t0.5\t0.25\n\
    !series_matrix_table_end\n";
pub const PLATFORM: &str = "^PLATFORM = GPL1\n#ID = probe\n!platform_table_begin\nID\tGB_ACC\tGene Symbol\n7157\tX1\tKRAS\n\
    4609\tX2\tKRAS\n1956\tX3\tSEPT2\n2\tX4\tHBA1 /// HBA2\n!platform_table_end\n";
pub const MAF: &str = "#version 2.4\nHugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\nTP53\tMissense_Mutation\tS1\n\
    TP53\tNonsense_Mutation\tS1\nP53\tFrame_Shift_Del\tS2\nMYC\tSilent\tS1\nMYC\tMissense_Mutation\tS2\nKRAS\tSilent\tS4\n";
pub const FIREHOSE: &str = "Hybridization REF\tA\tA\tA\tB\tB\tB\ngene_id\traw_count\tscaled_estimate\ttranscript_id\traw_count\t\
    scaled_estimate\ttranscript_id\n?|100130426\t0\t0\tuc1\t3\t0.5\tuc1\nOLDNAME|7157\t200\t0.25\tuc2\t400\t0.125\tuc2\n";

pub fn star(count: u32) -> String {
    format!(
        "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\ttpm_unstranded\n\
         N_unmapped\t\t\t99999\t99999\t\nENSG00000141510.18\tTP53\tprotein_coding\t{count}\t1\t310.5\n\
         ENSG00000999999.1\tAC000001.1\tlncRNA\t50\t2\t2.5\n"
    )
}

const RAW: &[(&str, &str)] = &[("transform", "none")];

#[test]
fn cls_labels_follow_the_columns_of_the_gct() {
    for labels in ["ALL AML AML", "0 1 1", "x y y"] {
        let study = study(&[("a.cls", &format!("3 2 1\r\n# ALL AML\r\n{labels}\r\n")), ("a.gct", GCT)]);
        assert_eq!(["B", "A", "C"].map(|id| cell(&study, "class", id).unwrap()), ["ALL", "AML", "AML"]);
        assert_eq!(value(&study, "MYC", "B"), 6.5);
    }
    assert_has(&refusal(&[("a.cls", "2 2 1\n# A B\nA B\n"), ("a.gct", GCT)], &[]), "labels 2 samples");
}

#[test]
fn gct_1_3_gives_symbols_and_sample_annotations() {
    let study = study(&[("a.gct", GCT_13)]);
    assert_eq!(
        (value(&study, "MYC", "B"), cell(&study, "dose", "A"), cell(&study, "dose", "B")),
        (4.5, Some("10"), None)
    );
}

#[test]
fn a_series_matrix_gives_characteristics_and_its_numbers_are_probes() {
    let imported = read(&[("GSE1.txt", SERIES), ("list.txt", "7157\n")], &[]);
    let study = &imported.study;
    assert_eq!(study.genes, ["1956", "2", "4609", "7157"]);
    assert_eq!(resource::<GeneList>(&imported).genes, ["7157"]);
    assert_eq!((cell(study, "tissue", "GSM1"), cell(study, "age", "GSM2")), (Some("tumor"), None));
    assert_eq!(study.tumours(), [sample(study, "GSM1")]);
}

#[test]
fn a_platform_table_maps_probes() {
    let imported = read(&[("GPL1.txt", PLATFORM), ("GSE1.txt", SERIES)], &[]);
    assert_eq!(imported.study.genes, ["KRAS", "SEPTIN2"]);
    assert_eq!(value(&imported.study, "KRAS", "GSM1"), 3.5);
    assert_has(&review(&imported), "2\tRows\tLeft out: of no gene, or of several");
}

#[test]
fn a_series_without_values_describes_the_samples_of_another_matrix() {
    let empty = format!("{}!series_matrix_table_end\n", SERIES.split("7157").next().unwrap());
    assert_has(&refusal(&[("GSE1.txt", &empty)], &[]), "holds no values");
    let study = study(&[("GSE1.txt", &empty), ("m.csv", "gene,two,one\nTP53,1.5,2.5\nMYC,1.5,3.5\n")]);
    assert_eq!(cell(&study, "age", "one"), Some("50"));
}

#[test]
fn firehose_gives_one_measure_of_each_sample() {
    assert_eq!(value(&read(&[("a", FIREHOSE)], RAW).study, "TP53", "B"), 400.0);
    assert_eq!(value(&read(&[("a", FIREHOSE)], &[("measure", "scaled_estimate")]).study, "TP53", "B"), 0.125);
    assert_has(&refusal(&[("a", FIREHOSE)], &[("measure", "tpm")]), "raw_count, scaled_estimate");
}

#[test]
fn feature_counts_are_named_after_their_bam_files() {
    let text = "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\t/a/one/x.bam\t/a/two/x.bam\nTP53\t17\t1\t9\t-\t9\t61\t97\n";
    let study = read(&[("counts.txt", text)], RAW).study;
    assert_eq!((study.samples.len(), value(&study, "TP53", "two")), (2, 97.0));
}

#[test]
fn gdc_files_join_through_their_sample_sheet_even_in_a_zip() {
    let sheet = "File ID\tFile Name\tCase ID\tSample ID\tSample Type\nf1\tu1.rna_seq.augmented_star_gene_counts.tsv\tTCGA-AA-0001\t\
                 TCGA-AA-0001-01A\tPrimary Tumor\nf2\tu2.rna_seq.augmented_star_gene_counts.tsv\tTCGA-AA-0001\tTCGA-AA-0001-11A\tSolid Tissue Normal\n";
    let archive = zipped(&[
        ("MANIFEST.txt", b"id\tfilename\tsize\nf1\tu1\t5\n"),
        ("f2/u2.rna_seq.augmented_star_gene_counts.tsv", star(200).as_bytes()),
        ("f1/u1.rna_seq.augmented_star_gene_counts.tsv.gz", &gzipped(star(100).as_bytes())),
        ("logo.png", b"\x89PNG\0\0"),
    ]);
    let sources = [Source::from_bytes("cart.zip", archive), Source::from_bytes("gdc_sample_sheet.tsv", sheet)];
    let study = try_sources(&sources, RAW).unwrap().study;
    assert_eq!(study.genes, ["AC000001.1", "TP53"]);
    assert_eq!((value(&study, "TP53", "TCGA-AA-0001-01A"), value(&study, "TP53", "TCGA-AA-0001-11A")), (100.0, 200.0));
    assert_eq!((study.tumours().len(), &study.patients), (1, &vec![0, 0]));
    let tpm = try_sources(&sources, &[("measure", "tpm_unstranded"), RAW[0]]).unwrap().study;
    assert_eq!(value(&tpm, "TP53", "TCGA-AA-0001-01A"), 310.5);
}

#[test]
fn htseq_files_are_samples_and_their_summaries_are_not_genes() {
    let first = "ENSG00000141510.5\t100\nENSG00000136997.1\t299\n__no_feature\t5000\n";
    let files = [("A.htseq.counts", first), ("B.htseq.counts", "ENSG00000136997.1\t70\nENSG00000141510.5\t80\n")];
    let study = read(&files, &[("transform", "log-cpm")]).study;
    assert_eq!(study.genes, ["MYC", "TP53"]);
    testing::assert_close(value(&study, "TP53", "A").into(), libm::log2(100.5 / 400.0 * 1e6), 1e-5);
    testing::assert_close(value(&study, "TP53", "B").into(), libm::log2(80.5 / 151.0 * 1e6), 1e-5);
}

#[test]
fn a_workbook_gives_a_matrix_and_a_clinical_table() {
    let study = try_sources(&[stored("study.xlsx")], &[]).unwrap().study;
    assert_eq!(study.genes, ["MYC", "SEPTIN2", "TP53"]);
    assert!(value(&study, "SEPTIN2", "S3").is_nan());
    assert_eq!((value(&study, "TP53", "S2"), survival(&study)), (2.25, vec![("S1", 10.0, true), ("S2", 20.0, false)]));
}

#[test]
fn cbioportal_s_patients_reach_samples_through_the_sample_table() {
    let matrix = "Hugo_Symbol\tEntrez_Gene_Id\tA\tB\tC\nTP53\t7157\t1.5\t2.5\t3.5\n\t4609\t1.5\t2.5\t3.5\n";
    let patients =
        "#Id\tStatus\tTime\n#1\t1\t1\nPATIENT_ID\tOS_STATUS\tOS_MONTHS\nP2\t0:LIVING\t9\nP1\t1:DECEASED\t3.5\n";
    let samples =
        "#Id\tId\tType\nPATIENT_ID\tSAMPLE_ID\tSAMPLE_TYPE\nP1\tA\tMetastasis\nP1\tB\tPrimary\nP2\tC\tPrimary\n";
    let study = study(&[("p.txt", patients), ("m.txt", matrix), ("s.txt", samples)]);
    assert_eq!(study.genes, ["MYC", "TP53"]);
    assert_eq!(survival(&study), [("B", 3.5, true), ("C", 9.0, false)]);
}

#[test]
fn clinical_columns_may_stand_beside_the_genes() {
    let study =
        study(&[("a.csv", "sample,group,age,TP53,MYC,EGFR\nA,tumour,61,1.5,2.5,3.5\nB,normal,70,4.5,5.5,6.5\n")]);
    assert_eq!((study.genes.len(), cell(&study, "age", "B"), study.tumours().len()), (3, Some("70"), 1));
}

#[test]
fn a_sample_may_be_named_like_a_clinical_column() {
    assert_eq!(study(&[("a.csv", "gene,Control A,Treatment A\nTP53,1.5,2.5\nMYC,3.5,4.5\n")]).samples.len(), 2);
}

#[test]
fn tumours_and_normals_may_come_as_two_matrices() {
    let tumours = "gene\tP1\tP2\nTP53\t1.5\t2.5\nMYC\t3.5\t4.5\n";
    let normals = "gene\tP1\tP3\nENSG00000136997\t5.5\t6.5\nENSG00000141510\t7.5\t8.5\n";
    let clinical = "patient\tos_days\tos_event\nP1\t5\t1\nP2\t6\t0\nP3\t7\t1\n";
    let study = study(&[("lung_normal.tsv", normals), ("lung_tumor.tsv", tumours), ("c.tsv", clinical)]);
    assert_eq!((value(&study, "TP53", "P1-normal"), cell(&study, "group", "P3")), (7.5, Some("normal")));
    assert_eq!(study.patients[sample(&study, "P1-normal")], study.patients[sample(&study, "P1")]);
    assert_eq!(survival(&study), [("P1", 5.0, true), ("P2", 6.0, false)]);
    let linear = normals.replace("8.5", "850.5");
    assert_has(&refusal(&[("normal.tsv", &linear), ("tumor.tsv", tumours)], &[]), "one scale");
}

#[test]
fn cohorts_are_prepared_apart_and_share_one_outcome() {
    let (matrix, clinical) =
        ("gene\tA\tB\nTP53\t255\t0.5\nKRAS\t1\t3\n", "id\tos_years\tos_status\nA\t2\t1\nB\t0.5\t0\n");
    let files = [("/home/x/first.tsv", MATRIX), ("/home/x/second.tsv", matrix), ("c1", CLINICAL), ("c2", clinical)];
    let imported = read(&files, &[]);
    let study = &imported.study;
    assert_eq!(
        (value(study, "TP53", "A"), value(study, "TP53", "S1"), cell(study, "cohort", "A")),
        (8.0, 1.5, Some("cohort-2"))
    );
    assert!(value(study, "KRAS", "S1").is_nan());
    assert_eq!(survival(study), [("A", 24.0, true), ("B", 6.0, false), ("S1", 1.5, true), ("S2", 20.0, false)]);
    assert_eq!(imported.decisions["scale"], "cohort-1=log,cohort-2=linear");
    let recorded: Vec<(&str, &str)> = imported.decisions.iter().map(|(key, value)| (&**key, &**value)).collect();
    let renamed = [("x", MATRIX), ("y", matrix), files[2], files[3]];
    assert_eq!(digests(&read(&renamed, &recorded).study), digests(study));
}

#[test]
fn a_mutation_table_gives_a_list_and_a_status() {
    let imported = read(&[("m", MATRIX), ("c", CLINICAL), ("x.maf", MAF)], &[("mutated-in", "2")]);
    assert_eq!(resource::<GeneList>(&imported).genes, ["TP53"]);
    let status = ["S1", "S2", "S3", "S4"].map(|id| cell(&imported.study, "MYC_mutation", id));
    assert_eq!(status, [Some("wild type"), Some("mutated"), None, None]);
}

#[test]
fn gene_lists_come_in_many_shapes() {
    let lists = [
        "TP53\nMYC\n",
        "tp53, c-Myc",
        "TP53 MYC\n",
        "Targets of KRAS\nTP53\nMYC\n",
        "My favourite genes\nGene\n7157\nENSG00000136997.3\n",
        "symbol\trole\nTP53\tsuppressor\nMYC\toncogene\n",
        "\"\",\"x\"\n\"1\",\"TP53\"\n\"2\",\"MYC\"\n",
    ];
    for list in lists {
        assert_eq!(resource::<GeneList>(&read(&[("list.txt", list)], &[])).genes, ["MYC", "TP53"], "{list}");
    }
    let sets = resource::<GeneSets>(&read(&[("a.gmt", "ONE\t\tp53\tMYC\t\nTWO\tabout, it\t1956\n")], &[]));
    assert_eq!((sets.genes.join(" "), &sets.sets[0].members), ("EGFR MYC TP53".into(), &vec![1, 2]));
}

#[test]
fn networks_come_in_many_shapes() {
    let networks = [
        ("a.txt", "TP53\tMYC\nTP53\tEGFR\nMYC\tTP53\n", vec![]),
        ("a.csv", "Source,Target\np53,MYC\nTP53,1956\n", vec![]),
        ("a.sif", "TP53 pp MYC EGFR\nKRAS\n", vec![]),
        ("a.txt", "TP53\tin-complex-with\tMYC\nEGFR\tcontrols\tTP53\n", vec![]),
        ("a.txt", "TP53\tMYC\t0,5\nTP53\tEGFR\t0,25\n", vec![0.25, 0.5]),
        ("a.tsv", "#node1\tnode2\thomology\tcombined_score\nTP53\tMYC\t0\t0.5\nEGFR\tTP53\t1\t0.25\n", vec![0.25, 0.5]),
        ("a.txt", "protein1 protein2 combined_score\nTP53 MYC 500\nEGFR TP53 250\n", vec![0.25, 0.5]),
    ];
    for (name, text, confidences) in networks {
        let expected = Network {
            genes: ["EGFR", "MYC", "TP53"].map(String::from).into(),
            edges: vec![(0, 2), (1, 2)],
            confidences,
        };
        assert_eq!(*resource::<Network>(&read(&[(name, text)], &[])), expected, "{text}");
    }
}

#[test]
fn the_page_can_say_what_a_file_is() {
    let files = [("a", MATRIX), ("b", CLINICAL)];
    assert!(read(&files, &[("kind/b", "not used")]).study.clinical.attributes.is_empty());
    assert_eq!(resource::<GeneList>(&read(&files[..1], &[("kind/a", "gene list")])).genes, ["EGFR", "MYC", "TP53"]);
}

#[test]
fn a_table_of_results_never_becomes_a_sample() {
    for results in ["Lung study\n\"gene\",\"score\"\nTP53,2\nMYC,1\n", ",logFC\nTP53,2\nMYC,1\n"] {
        let imported = read(&[("m", MATRIX), ("results.csv", results)], &[]);
        assert_eq!((imported.study.samples.len(), &resource::<Ranking>(&imported).scores), (4, &vec![2.0, 1.0]));
    }
    assert_eq!(question(&try_read(&[("m", MATRIX), ("r", "TP53\t2\nMYC\t1\n")], &[]).unwrap()), Some("matrices"));
}

#[test]
fn a_sample_named_like_a_clinical_column_is_never_dropped() {
    let matrix = "\tSample A\tSample B\tTreatment A\n1_at\t1.5\t2.5\t3.5\n2_at\t4.5\t5.5\t6.5\n";
    assert_has(&refusal(&[("m", matrix)], &[("kind/m", "expression")]), "\"Treatment A\" could be a sample");
    assert_eq!(read(&[("m", &format!("ID_REF{matrix}"))], &[("kind/m", "expression")]).study.samples.len(), 3);
}

#[test]
fn a_dose_of_a_thousand_is_not_read_as_one() {
    let table = |low: &str| format!("sample;drug;dose;viability\nS1;a;100;{low}\nS1;a;1,000;50\n");
    assert_eq!(resource::<Doses>(&read(&[("d", &table("90.5"))], &[])).series[0].points, [(2.0, 0.905), (3.0, 0.5)]);
    assert_has(&refusal(&[("d", &table("90"))], &[]), "line 3, column 3: the mark in \"1,000\"");
}
