//! The files of `data/`, inside the program.

use crate::intake::Bundle;

macro_rules! embed {
    ($($path:literal,)*) => { &[$(($path, include_bytes!(concat!("../../data/", $path)))),*] };
}

static FILES: &[(&str, &[u8])] = embed![
    "resources/cell_markers_mcp.tsv",
    "resources/dependencies_depmap.tsv.gz",
    "resources/drivers_bailey2018.tsv",
    "resources/gene_ids.tsv.gz",
    "resources/genes_grch38.tsv.gz",
    "resources/network_string_v12_800.tsv.gz",
    "resources/pathways_progeny.tsv.gz",
    "resources/regulators.tsv",
    "resources/regulons_collectri.tsv.gz",
    "resources/sets_go_bp.gmt.gz",
    "resources/sets_hallmark.gmt.gz",
    "resources/sets_reactome.gmt.gz",
    "resources/sets_tf_targets_gtrd.gmt.gz",
    "resources/sets_wikipathways.gmt.gz",
    "resources/tss_grch38.tsv.gz",
];

/// The bundled examples and gene resources.
pub fn bundle() -> Bundle {
    Bundle::new(|path| {
        let mut files = FILES.iter().chain(oncowire_examples::FILES);
        let (_, bytes) = files.find(|(name, _)| *name == path).expect("only bundled files are asked for");
        bytes.to_vec()
    })
}
