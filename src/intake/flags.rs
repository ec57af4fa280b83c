//! Every decision of an import, declared once for the page, the command line and the recipe.

use super::{
    decisions::{Choice, Flag},
    preparation,
};
use crate::{
    contract::{Control, Widget},
    formats::cells::Mark,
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
/// In the page only. The command line has a flag for each kind of file.
pub const KIND: Flag = Flag::new("kind", "Read as", "What this file is.");

/// In the page only. The command line has a flag for each role, such as that of the regulators.
pub const ROLE: Flag = Flag::new("role", "Use as", "The setting that takes this file unless you choose another.");

/// Whether a decision names a file, and so is in no recipe.
pub fn is_about_a_file(key: &str) -> bool {
    key.split_once('/').is_some_and(|(flag, _)| [KIND.key, ROLE.key].contains(&flag))
}

/// Whether a recipe can hold a decision of this key.
pub fn is_decision(key: &str) -> bool {
    key == PREFERRED_IDS.key || flags().iter().any(|flag| flag.key == key)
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
    controls.extend([EVENT_CODES.control("", None), TIME_UNIT.control("", None)]);
    controls.extend(preparation::flags::all());
    controls.extend([MUTATED_IN, MUTATION_GENES].map(text));
    controls
}
