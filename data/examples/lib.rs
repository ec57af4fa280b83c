//! The example studies of Oncowire, whose `data/README.md` has their credits.

macro_rules! embed {
    ($($path:literal,)*) => { &[$((concat!("examples/", $path), include_bytes!($path))),*] };
}

/// Each file's path within Oncowire's data, with its bytes.
pub static FILES: &[(&str, &[u8])] = embed![
    "all-chiaretti/clinical.tsv",
    "all-chiaretti/expression.tsv.gz",
    "bladder-gse3167/clinical.tsv",
    "bladder-gse3167/expression.tsv.gz",
    "endometrial-cptac/clinical.tsv",
    "endometrial-cptac/copy_number.tsv.gz",
    "endometrial-cptac/expression.tsv.gz",
    "endometrial-cptac/mutations.maf.tsv.gz",
];
