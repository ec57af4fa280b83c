//! Files as their programs wrote them.

use super::*;
use crate::study::{GeneSets, Network};

fn open(names: &[&str], decisions: &[(&str, &str)]) -> Result<Imported> {
    try_sources(
        &names.iter().map(|name| testing::file(&testing::data("formats").join(name))).collect::<Vec<_>>(),
        decisions,
    )
}

fn count(study: &Study, column: &str, level: &str) -> usize {
    study.clinical.attribute(column).unwrap().samples_with(level).len()
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn matrices_have_their_known_sizes_scales_and_values() {
    let modzs = "CPC004_PC3_24H:BRD-A51714012-001-03-1:10";
    let files = [
        ("GSE42872_series_matrix.txt.gz", 33_297, 6, "log", "7892501", "GSM1052615", 7.24559),
        ("GSE14520-GPL571_series_matrix.txt.gz", 22_268, 43, "log", "1007_s_at", "GSM362947", 6.471),
        ("all_aml_train.gct", 7_129, 38, "linear", "AFFX-BioB-5_at", "ALL_19769_B-cell", -214.0),
        ("Leukemia_hgu95av2.trim.gct", 9_020, 48, "linear", "AADAC", "ALL_1", -121.2),
        ("modzs_n25x50.gct", 50, 25, "log", "NOS3", modzs, 0.64),
        ("cbioportal_data_expression_median.txt", 6, 526, "log", "CREB3L1", "TCGA-A1-A0SD-01", 1.4345),
        ("xena_KIRC_miRNA_HiSeq_gene.gz", 2_048, 311, "log", "MIMAT0019868", "TCGA-CZ-4863-01", 1.0552),
        ("firehose_KIRC-FFPE_miRNA.txt", 1_046, 4, "counts", "hsa-let-7a-1", "TCGA-B2-3923-01B-10R-A27D-13", 16_656.0),
        ("reconstructed_firehose_rsem.txt.gz", 20_531, 1, "linear", "ALB", "TCGA-W5-AA2Q-11A-11R-A41I-07", 5_298_777.0),
        ("gdc_star_counts.tsv.gz", 96, 1, "counts", "TSPAN6", "gdc_star_counts", 429.0),
        ("gdc_dfe06359.htseq.counts.gz", 60_483, 1, "counts", "TSPAN6", "gdc_dfe06359", 16_108.0),
        ("featureCounts.txt", 1_378, 6, "counts", "XBP1", "UHR_1", 1_047.0),
    ];
    for (name, rows, samples, scale, gene, id, expected) in files {
        let imported = open(&[name], &[("transform", "none")]).unwrap();
        assert_has(&review(&imported), &format!("{rows} rows of genes, {samples} sample"));
        let gene = BUNDLE.with(Bundle::gene_names).unwrap().resolve(gene);
        assert_eq!((&*imported.decisions["scale"], value(&imported.study, &gene, id)), (scale, expected), "{name}");
    }
    assert_has(
        &open(&["GSE99709_series_matrix.txt.gz"], &[]).err().unwrap().to_string(),
        "12 samples but holds no values",
    );
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn clinical_tables_join_their_matrices() {
    let liver = open(&["GSE14520-GPL571_series_matrix.txt.gz"], &[]).unwrap().study;
    assert_eq!((liver.tumours().len(), count(&liver, "Tissue", "Liver Non-Tumor Tissue")), (22, 19));
    let leukaemia = open(&["Leukemia.cls", "Leukemia_hgu95av2.trim.gct"], &[]).unwrap().study;
    assert_eq!((count(&leukaemia, "class", "AML"), cell(&leukaemia, "class", "ALL_24")), (24, Some("ALL")));

    let files = ["clinical_patients", "clinical_samples", "expression_median"]
        .map(|name| format!("cbioportal_data_{name}.txt"));
    let breast = open(&files.each_ref().map(String::as_str), &[]).unwrap().study;
    assert!(survival(&breast).contains(&("TCGA-A1-A0SK-01", 31.77, true)));
    assert_eq!(cell(&breast, "SUBTYPE", "TCGA-A2-A04P-01"), Some("basal-like"));

    let kidney = open(&["xena_KIRC_clinicalMatrix.gz", "xena_KIRC_miRNA_HiSeq_gene.gz"], &[]).unwrap().study;
    assert_eq!(
        (kidney.tumours().len(), &*kidney.endpoints[0].time, &*kidney.endpoints[0].unit),
        (241, "OS.time", "days")
    );
    assert!(survival(&kidney).contains(&("TCGA-3Z-A93Z-01", 385.0, false)));

    let sources = ["studies/tcga-luad/expression.tsv.gz", "formats/xena_TCGA-LUAD.survival.tsv"];
    let lung = try_sources(&sources.map(|path| testing::file(&testing::data(path))), &[]).unwrap().study;
    assert_eq!((&*lung.endpoints[0].time, &*lung.endpoints[0].event, lung.tumours().len()), ("_OS", "_OS_IND", 513));
    assert!(survival(&lung).contains(&("TCGA-NJ-A4YI-01", 4.0, true)));
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn sets_and_networks_have_their_known_sizes() {
    assert_eq!(resource::<GeneSets>(&open(&["h.all.v7.0.symbols.gmt"], &[]).unwrap()).sets.len(), 50);
    let networks = [
        ("tca_cycle.sif", 24, ["IDH3A", "IDH3G"], None),
        ("string_interactions.tsv", 891, ["AKT1", "MAPK1"], Some(0.988)),
        ("string_protein.links.detailed.txt", 14, ["10090.ENSMUSP00000000001", "10090.ENSMUSP00000017460"], Some(0.9)),
    ];
    for (name, edges, first, confidence) in networks {
        let network = resource::<Network>(&open(&[name], &[]).unwrap());
        let at =
            network.edges.iter().position(|&(a, b)| [a, b].map(|gene| &network.genes[gene as usize]) == first).unwrap();
        assert_eq!((network.edges.len(), network.confidences.get(at).copied()), (edges, confidence));
    }
}
