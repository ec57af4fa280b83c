//! Every decision of an import, declared once for the page, the command line and the recipe.

use super::{
    codes::Meaning,
    copy_number::{Build, CopyScale},
    decisions::{Choice, Flag, select},
    grid::GridRole,
    kinds, preparation, roles,
    tissue::Tissue,
};
use crate::{
    contract::{Control, Widget},
    formats::{cells::Mark, dates::DateOrder},
};

pub const ORIENTATION: Choice<bool> = Flag::new(
    "orientation",
    "Layout",
    "Whether each row of a matrix is a gene or a sample. For one file: FILE=LAYOUT.",
)
.of(&[("genes-in-rows", "Genes in rows", false), ("samples-in-rows", "Samples in rows", true)]);
pub const DECIMAL: Choice<Mark> =
    Flag::new("decimal", "Decimal mark", "Settles whether 1,234 and 1.234 are about one or about a thousand.")
        .of(&[("point", "Point (1,234.5)", Mark::Point), ("comma", "Comma (1.234,5)", Mark::Comma)]);
pub const MEASURE: Flag =
    Flag::new("measure", "Measure", "The column to read where a file has several for each sample.");
pub const NUMERIC_IDS: Choice<bool> =
    Flag::new("numeric-ids", "Numeric gene ids", "What gene ids that are bare numbers stand for.")
        .of(&[("entrez", "Entrez ids", true), ("probes", "Probe or row numbers", false)]);
pub const ENSEMBL_IDS: Choice<bool> =
    Flag::new("ensembl-ids", "Ensembl ids", "Symbols match the bundled resources, but several ids can share one.")
        .of(&[("symbols", "Turn into symbols", false), ("as-given", "Leave as they are", true)]);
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
pub const EVENT_CODES: Choice<Meaning> = Flag::new(
    "event-codes",
    "Event code",
    "What a code means. As a flag: VALUE=MEANING or COLUMN:VALUE=MEANING, separated by commas.",
)
.of(&[
    ("event", "Event", Meaning::Event),
    ("censored", "Censored", Meaning::Censored),
    ("missing", "Not known", Meaning::Missing),
    ("undecided", "", Meaning::Undecided),
]);
/// The column that a command names as its event, so that codes given without a column apply to it.
pub const EVENT_COLUMN: Flag = Flag::new("event-column", "", "");
pub const TIME_OF: Flag = Flag::new(
    "time-of",
    "Time of",
    "Pairs a column of events with its column of times, or with none. As a flag: EVENT=TIME, separated by semicolons.",
);
pub const TIME_FROM: Flag = Flag::new(
    "time-from",
    "Follow-up starts at",
    "The column of dates that survival is counted from, in a table that has dates and no times; or \"none\".",
);
pub const DATE_ORDER: Choice<DateOrder> = Flag::new("date-order", "Dates", "How to read a date such as 01/02/2020.")
    .of(&[
        ("day-first", "Day, month, year", DateOrder::DayFirst),
        ("month-first", "Month, day, year", DateOrder::MonthFirst),
    ]);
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
pub const COPY_NUMBER_SCALE: Choice<CopyScale> = Flag::new(
    "copy-number-scale",
    "Copy number is",
    "What the values of copy number stand for. For one file: FILE=SCALE.",
)
.of(&[
    ("log2-ratio", "Log2 ratios", CopyScale::Log2Ratio),
    ("ratio", "Ratios, with 1 for no change", CopyScale::Ratio),
    ("copy-change", "Copies less 2, as GISTIC gives them", CopyScale::CopyChange),
    ("calls", "GISTIC's calls, from -2 to 2", CopyScale::Calls),
    ("copies", "Numbers of copies", CopyScale::Copies),
]);
pub const GENOME_BUILD: Choice<Build> =
    Flag::new("genome-build", "Genome build", "The build that segments of copy number are on.").of(&[
        ("GRCh38", "GRCh38 (hg38)", Build::Grch38),
        ("GRCh37", "GRCh37 (hg19)", Build::Grch37),
        ("hg38", "", Build::Grch38),
        ("hg19", "", Build::Grch37),
    ]);
pub const KIND: Flag =
    Flag::new("kind", "Read as", "What a file or a sheet is. As a flag: FILE=KIND, separated by commas.");
pub const ROLE: Flag = Flag::new(
    "role",
    "Use as",
    "The setting that takes a list, network or peak file unless you choose another. As a flag: FILE=ROLE.",
);
pub const MATRIX: Flag =
    Flag::new("matrix", "Matrix to use", "The file or sheet to use where several hold the same samples.");
pub const ENCODING: Flag = Flag::new(
    "encoding",
    "Text encoding",
    "The encoding of the files that are not UTF-8, such as windows-1252 or gbk. For one file: FILE=ENCODING.",
);
pub const FILE_TISSUE: Choice<Tissue> = Flag::new(
    "file-tissue",
    "Samples are",
    "Whether one of several matrices holds normal tissue only. As a flag: FILE=TISSUE.",
)
.of(&[("tumour", "Tumours, or of both kinds", Tissue::Tumour), ("normal", "All normal tissue", Tissue::Normal)]);
pub const RANK_BY: Flag = Flag::new(
    "rank-by",
    "Rank by",
    "The column that ranks the genes in a table of results. By default its test statistic.",
);
pub const COLUMNS: Choice<GridRole> = Flag::new(
    "columns",
    "Column",
    "What a column holds. As a flag: COLUMN=ROLE or FILE:COLUMN=ROLE, separated by commas; #3 is the third column.",
)
.of(&[
    ("id", "Id", GridRole::Id),
    ("gene", "Gene", GridRole::Gene),
    ("sample", "Sample", GridRole::Sample),
    ("clinical", "Clinical", GridRole::Clinical),
    ("time", "Time", GridRole::Time),
    ("event", "Event", GridRole::Event),
    ("ignored", "Ignored", GridRole::Ignored),
]);
pub const ROWS: Choice<GridRole> =
    Flag::new("rows", "Row", "What a row holds. As a flag: FILE:LINE=ROLE, separated by commas.").of(&[
        ("header", "Header", GridRole::Header),
        ("gene", "Gene", GridRole::Gene),
        ("sample", "Sample", GridRole::Sample),
        ("clinical", "Clinical", GridRole::Clinical),
        ("ignored", "Ignored", GridRole::Ignored),
    ]);
pub const CLS_LABELS: Choice<bool> =
    Flag::new("cls-labels", "CLS labels", "How the numbers in a CLS file take the names above them.")
        .always_recorded()
        .of(&[
            ("by-number", "0 is the first name (GenePattern)", true),
            ("by-appearance", "The first label is the first name (GSEA)", false),
        ]);
pub const REPEATED_ROWS: Choice<bool> =
    Flag::new("repeated-rows", "Repeated rows", "Which of a patient's rows counts where they disagree.")
        .always_recorded()
        .of(&[
            ("primary-or-latest", "The primary diagnosis, or the latest visit", true),
            ("agreeing", "None: the value is missing", false),
        ]);
pub const PLUS_SIGNS: Choice<bool> =
    Flag::new("plus-signs", "Times such as 12+", "What a plus sign after a time means.")
        .always_recorded()
        .of(&[("censored", "The time is censored", true), ("text", "Nothing: the column is text", false)]);
pub const WRITTEN_UNITS: Choice<bool> =
    Flag::new("written-units", "Times such as 12 months", "What a word after a time means.")
        .always_recorded()
        .of(&[("read", "It is the time's unit", true), ("text", "Nothing: the column is text", false)]);
pub const CONTROL_SAMPLES: Choice<bool> =
    Flag::new("control-samples", "Control analytes", "TCGA's samples of type 20, which come from no patient.")
        .always_recorded()
        .of(&[("left-out", "Leave out", false), ("kept", "Keep", true)]);
pub const LEVELS: Flag = Flag::new(
    "levels",
    "New name",
    "Renames or merges values. As a flag: COLUMN:OLD,OLD=NEW, separated by semicolons. \"missing\" empties a value.",
);
pub const STAGES: Choice<bool> =
    Flag::new("stages", "Stages", "Whether IA and IB become I. For one column: COLUMN=merged.")
        .of(&[("as-given", "Keep apart (IA, IB)", false), ("merged", "Merge (IA and IB become I)", true)]);
pub const REFERENCE: Flag = Flag::new(
    "reference",
    "Reference level",
    "The level that models compare the others with. As a flag: COLUMN=LEVEL, separated by semicolons.",
);
pub const NEW_COLUMN: Flag = Flag::new(
    "new-column",
    "New column",
    "NAME=FORMULA, such as \"old=age cut at 65\", \"hit=KEAP1 or NFE2L2 mutated\" or \"os_days=days from Surgery to \
     Last visit\", separated by semicolons.",
);

/// What parts the items of a flag that can be given several times.
pub fn separator(key: &str) -> Option<&'static str> {
    let by_commas = [
        KIND,
        ROLE,
        MATRIX,
        ENCODING,
        FILE_TISSUE.flag,
        COLUMNS.flag,
        ROWS.flag,
        EVENT_CODES.flag,
        STAGES.flag,
        COPY_NUMBER_SCALE.flag,
    ];
    let is_among = |flags: &[Flag]| flags.iter().any(|flag| flag.key == key);
    match () {
        _ if is_among(&[LEVELS, REFERENCE, NEW_COLUMN, TIME_OF]) => Some(";"),
        _ => is_among(&by_commas).then_some(","),
    }
}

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
    let one_of = |flag: Flag, values: Vec<&str>| flag.control("", select(values), "");
    let mut controls = vec![
        one_of(KIND, kinds::all()),
        one_of(ROLE, roles::all()),
        text(MATRIX),
        text(ENCODING),
        COLUMNS.control("", None),
        ROWS.control("", None),
        ORIENTATION.control("", None),
        DECIMAL.control("", None),
        text(MEASURE),
        NUMERIC_IDS.control("", None),
        ENSEMBL_IDS.control("", None),
        MATRICES.control("", None),
        FILE_TISSUE.control("", None),
        CLS_LABELS.control("", None),
        text(RANK_BY),
    ];
    controls.extend([COHORT_NAMES, ID_COLUMN, NORMAL_COLUMN, NORMAL_VALUES, EXCLUDE].map(text));
    controls.extend([CONTROL_SAMPLES.control("", None), REPEATED_ROWS.control("", None), STAGES.control("", None)]);
    controls.extend([LEVELS, REFERENCE, NEW_COLUMN, TIME_OF, TIME_FROM].map(text));
    controls.extend([DATE_ORDER.control("", None), EVENT_CODES.control("", None), TIME_UNIT.control("", None)]);
    controls.extend([PLUS_SIGNS, WRITTEN_UNITS].map(|choice| choice.control("", None)));
    controls.extend(preparation::flags::all());
    controls.extend([MUTATED_IN, MUTATION_GENES].map(text));
    controls.extend([COPY_NUMBER_SCALE.control("", None), GENOME_BUILD.control("", None)]);
    controls
}
