//! The decisions about values and about the quality of samples.

use crate::{
    contract::{Control, Widget},
    intake::decisions::{Choice, Flag},
    study::prepare::{Repeats, Scale, Transform},
};

pub const SCALE: Choice<Scale> =
    Flag::new("scale", "Scale of the file", "What the values are as given. For one cohort: COHORT=SCALE.")
        .always_recorded()
        .of(&[
            ("log", "Log values", Scale::Log),
            ("linear", "Linear (TPM, FPKM, intensities)", Scale::Linear),
            ("counts", "Read counts", Scale::Counts),
            ("log-counts", "Logged counts, log2(count + 1)", Scale::LogCounts),
        ]);
pub const TRANSFORM: Choice<Transform> = Flag::new(
    "transform",
    "Transform",
    "By default counts of 50 genes or more become log-CPM, other linear values log2(x + 1), and log values stay.",
)
.always_recorded()
.of(&[
    ("none", "None", Transform::None),
    ("log2", "log2(x + 1)", Transform::Log2),
    ("log-cpm", "Log-CPM (voom)", Transform::LogCpm),
    ("percentiles", "Percentiles within each sample", Transform::Percentiles),
]);
pub const REPEATS: Choice<Repeats> =
    Flag::new("repeats", "Repeated genes", "How several rows or probes of one gene become one.").always_recorded().of(
        &[
            ("highest-mean", "Keep the highest mean", Repeats::HighestMean),
            ("correlated", "Average those correlated above 0.7", Repeats::Correlated),
            ("mean", "Average all", Repeats::Mean),
            ("sum", "Add up", Repeats::Sum),
        ],
    );
pub const MISSING: Choice<Missing> =
    Flag::new("missing", "Missing values", "If kept, an analysis leaves out genes that lack over a fifth of a group.")
        .always_recorded()
        .of(&[
            ("keep", "Keep as missing", Missing::Keep),
            ("mean", "Fill with the gene's mean", Missing::Mean),
            ("zero", "Read as zero", Missing::Zero),
            ("drop", "Leave out those genes", Missing::Drop),
        ]);
pub const NORMALISE: Choice<bool> = Flag::new(
    "normalise",
    "Library sizes",
    "Without TMM, one gene that takes many reads makes all others seem to fall.",
)
.always_recorded()
.of(&[("tmm", "With TMM factors, as in edgeR", true), ("total", "Plain totals", false)]);
pub const SAMPLE_LEVELS: Choice<bool> = Flag::new(
    "sample-levels",
    "Sample levels",
    "For log values whose samples lie higher or lower in nearly all genes, as they do before normalisation.",
)
.always_recorded()
.of(&[("even", "Even out", true), ("as-given", "Keep as given", false)]);
pub const COUNT_FILTER: Choice<bool> = Flag::new(
    "count-filter",
    "Filter of counts",
    "The log-CPM of a gene with few reads mostly shows how deep each library is.",
)
.always_recorded()
.of(&[("edger", "About 10 reads, as in edgeR", true), ("detected", "One read in a tenth of the samples", false)]);
pub const LOOK_ALIKES: Choice<bool> =
    Flag::new("look-alikes", "Near-identical samples", "Two samples of one tumour are no independent evidence.")
        .of(&[("one-patient", "Are of one patient", true), ("separate", "Are of different patients", false)]);
/// In the page only, with a sample's id as its subject. A recipe and the command line name it under `exclude`.
pub const DROP: Flag = Flag::new("drop", "Leave out", "");
pub const MIN_VALUE: Flag = Flag::new(
    "min-value",
    "Least value",
    "Keep genes that reach this value, in the file's units. It takes the place of the filter of counts.",
);
pub const MIN_SHARE: Flag = Flag::new(
    "min-share",
    "In a share of samples",
    "The share of samples, from 0 to 1, that must reach the least value, or pass the filter of counts.",
);
pub const MIN_MEAN: Flag =
    Flag::new("min-mean", "Least mean", "Keep genes with this mean on the linear scale. The IDEA paper used 50.");
pub const MIN_CV: Flag = Flag::new(
    "min-cv",
    "Least variation",
    "Keep genes with this SD over mean on the linear scale. The IDEA paper used 0.3.",
);
pub const FILTER_RULE: Choice<bool> =
    Flag::new("filter-rule", "Mean and variation", "Whether a gene must pass both of those filters.")
        .of(&[("both", "Must pass both", false), ("either", "One is enough", true)]);
pub const MOST_VARIABLE: Flag = Flag::new(
    "most-variable",
    "Most variable genes",
    "Keep this many genes, those with the largest SD after the other steps.",
);
pub const BATCH: Flag =
    Flag::new("batch", "Remove batch (ComBat)", "The clinical column that names each sample's batch.");
pub const BATCH_KEEP: Flag = Flag::new(
    "batch-keep",
    "Groups to preserve",
    "The clinical column whose differences ComBat must keep, or \"none\".",
);
pub const COLOUR_BY: Flag =
    Flag::new("colour-by", "Colour by", "The clinical column that colours the principal components.");

#[derive(Clone, Copy, PartialEq)]
pub enum Missing {
    Keep,
    Mean,
    Zero,
    Drop,
}

pub fn all() -> Vec<Control> {
    let text = |flag: Flag| flag.control("", Widget::Text, "");
    let mut controls = vec![
        SCALE.control("", None),
        TRANSFORM.control("", None),
        REPEATS.control("", None),
        MISSING.control("", None),
        NORMALISE.control("", None),
        SAMPLE_LEVELS.control("", None),
        COUNT_FILTER.control("", None),
        LOOK_ALIKES.control("", None),
    ];
    controls.extend([MIN_VALUE, MIN_SHARE, MIN_MEAN, MIN_CV].map(text));
    controls.push(FILTER_RULE.control("", None));
    controls.extend([MOST_VARIABLE, BATCH, BATCH_KEEP, COLOUR_BY].map(text));
    controls
}
