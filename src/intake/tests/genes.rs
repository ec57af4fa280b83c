//! Gene ids in matrices, mutation tables, rankings and signatures.

use super::*;
use crate::{
    formats::mutations::Mutations,
    study::{Ranking, Signature},
};

const RAW: &[(&str, &str)] = &[("transform", "none")];

fn genes_of(ids: &[&str]) -> String {
    let rows: String = ids.iter().map(|id| format!("{id}\t1.5\t2.5\n")).collect();
    study(&[("m", &format!("gene\tA\tB\n{rows}"))]).genes.join(" ")
}

#[test]
fn every_named_coding_gene_keeps_its_own_ensembl_id_unless_a_copy_has_the_same_claim() {
    let (names, table) = BUNDLE
        .with(|bundle| (bundle.gene_names().unwrap(), bundle.source("resources/gene_ids.tsv.gz").rows().unwrap()));
    let is_named_coding = |cells: &[String]| {
        cells[4] == "protein-coding" && !cells[0].starts_with("LOC") && !cells[5].contains("readthrough")
    };
    let genes = table.iter().map(|row| &row.cells).filter(|cells| is_named_coding(cells) && !cells[2].is_empty());
    let lost: Vec<&String> = genes
        .filter(|cells| names.resolve(cells[2].split('|').next().unwrap()) != cells[0])
        .map(|cells| &cells[0])
        .collect();
    assert!(
        lost.iter().all(|gene| gene.starts_with("GAGE") || ["ASPRV1", "TMEM276", "ZFTRAF1"].contains(&gene.as_str())),
        "{lost:?}"
    );
    assert_eq!(genes_of(&["ENSG00000204209.13", "ENSG00000143384", "ENSG00000205571"]), "DAXX MCL1 SMN2");
}

#[test]
fn symbols_are_found_inside_compound_ids() {
    for ids in [
        ["NM_000546:TP53", "NM_002467:MYC"],
        ["TP53_7157", "MYC_4609"],
        ["TP53..7157.", "MYC..4609."],
        ["TP53-201", "MYC-204"],
        ["1_at|TP53|chr17|1559", "2_at|MYC|chr8|12"],
    ] {
        assert_eq!(genes_of(&ids), "MYC TP53");
    }
    assert_eq!(genes_of(&["TP53", "EGFR", "MYC_like"]), "EGFR MYC_like TP53");
}

#[test]
fn transcripts_are_added_up() {
    let gencode =
        |length: u32| format!("ENST0000000{length}.1|ENSG00000141510.1|-|-|TP53-201|TP53|{length}|protein_coding|");
    let salmon = format!(
        "Name\tLength\tEffectiveLength\tTPM\tNumReads\n{}\t1\t1\t200.5\t9\n{}\t1\t1\t100\t9\n",
        gencode(1559),
        gencode(1956)
    );
    let rsem = "transcript_id\tgene_id\tlength\texpected_count\tTPM\tIsoPct\nuc1\tENSG00000141510.1\t1\t9\t200.5\t60\nuc2\tENSG00000141510.1\t1\t9\t100\t40\n";
    let bare = "tx\ts\tt\nENST00000000001.2\t200.5\t1\nENST00000000002.1\t100\t1\n";
    let map = "ENST00000000001\tENSG00000141510\nENST00000000002\tENSG00000141510\nENST00000000003\tENSG00000141510\n";
    for files in [&[("s.sf", &*salmon)][..], &[("s.isoforms.results", rsem)], &[("m", bare), ("tx2gene", map)]] {
        let study = read(files, RAW).study;
        assert_eq!((study.genes.len(), value(&study, "TP53", "s")), (1, 300.5), "{files:?}");
    }
    assert_eq!(value(&read(&[("s.sf", &salmon)], &[RAW[0], ("repeats", "highest-mean")]).study, "TP53", "s"), 200.5);
}

#[test]
fn everyday_names_are_genes_in_a_sheet_of_patients_unless_they_hold_codes() {
    let text = sheet("id,age,Ki-67,PD-L1 expression,p53,Her2/neu,ER", 6, |at| {
        format!("{},1.{at},2.{at},3.{at},4.{at},{}", 50 + at, at % 2)
    });
    let session = testing::open(&[Source::from_bytes("a", text)]);
    assert_eq!(session.study().genes, ["CD274", "ERBB2", "MKI67", "TP53"]);
    assert_eq!(session.scope(None).gene("Ki67"), Some(2));
}

#[test]
fn a_mutation_table_keeps_each_mutation_and_who_was_sequenced() {
    let text = "#sequenced_samples:\tA\tB C\nHugo_Symbol\tEntrez_Gene_Id\tVariant_Classification\tTumor_Sample_Barcode\tHGVSp_Short\n\
                MLL2\t8085\tNonsense_Mutation\tB\tp.Q10*\nTP53\t0\tSilent\tD\t\nALK\t238\tFusion\tE\tEML4-ALK\n";
    let table = Mutations::read(&Source::from_bytes("a", text), &BUNDLE.with(Bundle::gene_names).unwrap()).unwrap();
    let described = table.mutations.iter().map(|row| {
        let [sample, gene, class] =
            [(&table.samples, row.sample), (&table.genes, row.gene), (&table.classes, row.class)]
                .map(|(all, at)| &all.names[at as usize]);
        format!("{sample} {gene} {class} {:?}", row.codon)
    });
    assert_eq!(described.collect::<Vec<_>>(), ["B KMT2D Nonsense_Mutation Some(10)", "D TP53 Silent None"]);
    assert_eq!((table.samples.names.join(""), table.coding().count()), ("ABCD".into(), 1));
}

#[test]
fn a_sample_has_only_its_own_mutations_and_a_case_list_says_who_has_none() {
    let ids = ["TCGA-AA-0001-01A", "TCGA-AA-0001-06A", "TCGA-AA-0002-01A", "TCGA-AA-0003-01A"];
    let maf = "Hugo_Symbol\tTumor_Sample_Barcode\nTP53\tTCGA-AA-0001-01B-11D\nTP53\tTCGA-AA-0002\n";
    let cases = "cancer_study_identifier: x\nstable_id: x_sequenced\ncase_list_name: Sequenced samples\ncase_list_ids: TCGA-AA-0001-01\tTCGA-AA-0003-01\n";
    let study = study(&[("m", &matrix_of_samples(&ids)), ("a.maf", maf), ("cases_sequenced.txt", cases)]);
    assert_eq!(
        ids.map(|id| cell(&study, "TP53_mutation", id)),
        [Some("mutated"), None, Some("mutated"), Some("wild type")]
    );
}

#[test]
fn a_table_of_tests_ranks_by_its_signed_statistic() {
    let tables = [
        "logFC\tAveExpr\tt\tP.Value\tadj.P.Val\tB\nTP53\t-1\t5\t-3\t0.001\t0.01\t9\nMYC\t4\t5\t2\t0.01\t0.1\t1\n",
        "gene,logFC,logCPM,F,PValue,FDR\nTP53,-1,5,9,0.001,0.01\nMYC,4,5,4,0.01,0.1\n",
        ",logFC,logCPM,PValue,FDR\nTP53,-1,5,0.001,0.01\nMYC,4,5,0.01,0.1\n",
        ",baseMean,log2FoldChange,lfcSE,stat,pvalue,padj\nTP53,9,-1,1,-3,0.001,NA\nMYC,9,4,1,2,0.01,0.1\nEGFR,0,NA,NA,NA,NA,NA\n",
        ",baseMean,log2FoldChange,lfcSE,stat,pvalue,padj\nTP53,9,-1,1,9,0.001,NA\nMYC,9,4,1,4,0.01,0.1\n",
        "Details,Values,,\n,log2FoldChange,stat,pvalue\nTP53,-1,-3,0.001\nMYC,4,2,0.01\n",
        "pvalue,stat,log2FoldChange,\n0.001,-3,-1,TP53\n0.01,2,4,MYC\n",
    ];
    for table in tables {
        let ranking = resource::<Ranking>(&read(&[("r", table)], &[]));
        assert_eq!((ranking.genes.join(" "), &ranking.scores), ("MYC TP53".into(), &vec![2.0, -3.0]), "{table}");
    }
    assert_eq!(resource::<Ranking>(&read(&[("r", tables[0])], &[("rank-by", "logfc")])).scores, [4.0, -1.0]);
    assert_has(&refusal(&[("r", tables[0])], &[("rank-by", "stat")]), "has no column \"stat\"");
}

#[test]
fn a_pasted_signature_understands_up_and_down_and_names_what_is_not_found() {
    let texts = [
        "up: TP53, EGFR\ndown: MYC",
        "Up-regulated genes\nTP53\nEGFR\n\nDown-regulated genes\nMYC\n",
        "TP53 up\nMYC down\nEGFR up\n",
        "TP53 (up), MYC (down), EGFR (up)",
        "gene\tdirection\nTP53\t+\nMYC\t-\nEGFR\t+\n",
        "down,up\nMYC,TP53\n,EGFR\n",
        "+TP53 -MYC +EGFR",
    ];
    let signature = |text: &str| Source::from_bytes("pasted", text).with_kind("signature");
    for text in texts {
        let genes = &resource::<Signature>(&try_sources(&[signature(text)], &[]).unwrap()).genes;
        assert_eq!(*genes, [("EGFR".into(), 1.0), ("MYC".into(), -1.0), ("TP53".into(), 1.0)], "{text}");
    }
    let mut session = testing::open(&[Source::from_bytes("m", MATRIX), Source::from_bytes("c", CLINICAL)]);
    assert_has(&session.add(&signature("TP53 up\nMYC\n")).unwrap_err().message, "MYC is neither up nor down");
    session.add(&signature("up: TP53 KRAS\ndown: MYK")).unwrap();
    let panels = session.show(None, "survival", &Default::default()).unwrap().panels;
    assert!(matches!(&panels[0], crate::analysis::Panel::Caution { text } if text.ends_with("KRAS, MYK.")));
}

#[test]
fn an_overlapping_transcript_never_stands_in_for_a_gene_with_an_id_of_its_own() {
    assert_eq!(genes_of(&["ENSG00000179818", "ENSG00000244617"]), "ASPRV1 PCBP1-AS1");
    assert_eq!(genes_of(&["ENSG00000120341", "ENSG00000254154"]), "ENSG00000254154 SEC16B");
}

#[test]
fn entrez_ids_may_be_written_as_decimals() {
    let matrix = "Hugo_Symbol\tEntrez_Gene_Id\tA\tB\nMLL2\t8085.0\t1.5\t2.5\nTP53\t\t3.5\t1.5\nMYC\t4609.0\t2.5\t4.5\n";
    assert_eq!(study(&[("m", matrix)]).genes, ["KMT2D", "MYC", "TP53"]);
}
