//! Every decision of an import, declared once for the page, the command line and the recipe.

use super::decisions::{Choice, Flag};
use crate::{
    contract::{Control, Widget},
    formats::cells::Mark,
    study::prepare::{Repeats, Scale, Transform},
};

pub const ORIENTATION: Choice<bool> =
    Flag::new("orientation", "Layout", "Whether each row of a matrix is a gene or a sample.")
        .of(&[("genes-in-rows", "Genes in rows", false), ("samples-in-rows", "Samples in rows", true)]);
pub const DECIMAL: Choice<Mark> =
    Flag::new("decimal", "Decimal mark", "Settles whether 1,234 and 1.234 are about one or about a thousand.")
        .of(&[("point", "Point (1,234.5)", Mark::Point), ("comma", "Comma (1.234,5)", Mark::Comma)]);
pub const MEASURE: Flag =
    Flag::new("measure", "Measure", "The column to read where a file has several for each sample.");
pub const NUMERIC_IDS: Choice<bool> =
    Flag::new("numeric-ids", "Numeric gene ids", "What gene ids that are bare numbers stand for.")
        .of(&[("entrez", "Entrez ids", true), ("probes", "Probe or row numbers", false)]);
pub const MATRICES: Choice<bool> =
    Flag::new("matrices", "Several matrices", "Cohorts are prepared one by one, and named in a column \"cohort\".")
        .of(&[("join", "Parts of one cohort", true), ("cohorts", "Separate cohorts", false)]);
pub const COHORT_NAMES: Flag = Flag::new(
    "cohort-names",
    "Cohort names",
    "One for each cohort, in the order of the files, separated by commas. They go into the recipe.",
);
pub const ID_COLUMN: Flag = Flag::new(
    "id-column",
    "Sample ids",
    "The clinical column that names the samples or patients. By default the one that matches most.",
);
/// What a recipe keeps of [`ID_COLUMN`]: a table without such a column is joined as usual.
pub const PREFERRED_IDS: Flag = Flag::new("preferred-id-column", "", "");
pub const NORMAL_COLUMN: Flag = Flag::new(
    "normal-column",
    "Normal tissue by",
    "The clinical column that tells normal tissue from tumours, or \"none\".",
);
pub const NORMAL_VALUES: Flag = Flag::new(
    "normal-values",
    "Normal values",
    "The values of that column that mean normal tissue, separated by commas.",
);
pub const EVENT_CODES: Choice<Option<bool>> = Flag::new(
    "event-codes",
    "Event code",
    "What a code means. As a flag: VALUE=MEANING or COLUMN:VALUE=MEANING, separated by commas.",
)
.of(&[("event", "Event", Some(true)), ("censored", "Censored", Some(false)), ("missing", "Not known", None)]);
pub const TIME_UNIT: Choice<&str> =
    Flag::new("time-unit", "Time unit", "The unit of survival times. As a flag: UNIT, or COLUMN=UNIT.").of(&[
        ("days", "Days", "days"),
        ("weeks", "Weeks", "weeks"),
        ("months", "Months", "months"),
        ("years", "Years", "years"),
    ]);
pub const EXCLUDE: Flag = Flag::new(
    "exclude",
    "Samples left out",
    "Sample ids, separated by commas. The recipe gives their places, such as #12.",
);
pub const SCALE: Choice<Scale> =
    Flag::new("scale", "Scale of the file", "What the values are as given. For one cohort: COHORT=SCALE.")
        .always_recorded()
        .of(&[
            ("log", "Log values", Scale::Log),
            ("linear", "Linear (TPM, FPKM, intensities)", Scale::Linear),
            ("counts", "Read counts", Scale::Counts),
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
pub const MIN_VALUE: Flag = Flag::new(
    "min-value",
    "Least value",
    "Keep genes that reach this value, in the file's units. By default 1 for counts.",
);
pub const MIN_SHARE: Flag = Flag::new(
    "min-share",
    "In a share of samples",
    "The share of samples, from 0 to 1, that must reach the least value.",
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
pub const MUTATED_IN: Flag = Flag::new(
    "mutated-in",
    "Mutated in at least",
    "A mutation table gives the list of genes that are mutated in this many patients.",
);
pub const MUTATION_GENES: Flag = Flag::new(
    "mutation-genes",
    "Mutation status of",
    "Genes whose status becomes a clinical column. By default the five most often mutated.",
);
pub const COLOUR_BY: Flag =
    Flag::new("colour-by", "Colour by", "The clinical column that colours the principal components.");
/// In the page only. The command line has a flag for each kind of file.
pub const KIND: Flag = Flag::new("kind", "Read as", "What this file is.");

#[derive(Clone, Copy, PartialEq)]
pub enum Missing {
    Keep,
    Mean,
    Zero,
    Drop,
}

/// Every decision that the command line can settle with a flag.
pub fn flags() -> Vec<Control> {
    let text = |flag: Flag| flag.control("", Widget::Text, "");
    let mut controls = vec![
        ORIENTATION.control("", None),
        DECIMAL.control("", None),
        text(MEASURE),
        NUMERIC_IDS.control("", None),
        MATRICES.control("", None),
    ];
    controls.extend([COHORT_NAMES, ID_COLUMN, NORMAL_COLUMN, NORMAL_VALUES, EXCLUDE].map(text));
    controls.extend([
        EVENT_CODES.control("", None),
        TIME_UNIT.control("", None),
        SCALE.control("", None),
        TRANSFORM.control("", None),
    ]);
    controls.extend([REPEATS.control("", None), MISSING.control("", None)]);
    controls.extend([MIN_VALUE, MIN_SHARE, MIN_MEAN, MIN_CV].map(text));
    controls.push(FILTER_RULE.control("", None));
    controls.extend([MOST_VARIABLE, BATCH, BATCH_KEEP, MUTATED_IN, MUTATION_GENES, COLOUR_BY].map(text));
    controls
}
