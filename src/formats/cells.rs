//! What a cell says: missing, a number in either notation, or a name.

const MISSING: [&str; 30] = [
    "na",
    "n/a",
    "n.a.",
    "nan",
    "-nan",
    "null",
    "<na>",
    "nd",
    "n.d.",
    ".",
    "-",
    "--",
    "---",
    "'--",
    "–",
    "—",
    "?",
    "missing",
    "unknown",
    "not available",
    "not applicable",
    "not reported",
    "not evaluated",
    "discrepancy",
    "pending",
    "#n/a",
    "#na",
    "#num!",
    "#div/0!",
    "#value!",
];

pub fn is_missing(cell: &str) -> bool {
    let cell = cell.strip_prefix('[').and_then(|cell| cell.strip_suffix(']')).unwrap_or(cell);
    cell.is_empty() || MISSING.iter().any(|spelling| cell.eq_ignore_ascii_case(spelling))
}

/// Whether a word in a table of mutations says mutated or wild type.
pub fn is_mutated(cell: &str) -> Option<bool> {
    match slug(cell).replace('_', "").as_str() {
        "mut" | "mt" | "mutant" | "mutated" | "mutation" | "true" | "t" | "yes" | "y" | "pos" | "positive"
        | "present" | "detected" => Some(true),
        "wt" | "wild" | "wildtype" | "unmutated" | "nonmutated" | "notmutated" | "nomutation" | "false" | "f"
        | "no" | "n" | "neg" | "negative" | "absent" | "notdetected" => Some(false),
        _ => None,
    }
}

/// A column's name as lower-case words joined by `_`, so that `OS.time`, `OS Time` and `_os_time` are one.
pub fn slug(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

pub fn is_named(name: &str, slugs: &[&str]) -> bool {
    slugs.contains(&slug(name).as_str())
}

/// Whether a column's name says that it holds ids: `sample`, `Patient no` or `tumour_id`, but not `patient age`.
pub fn is_id_name(name: &str) -> bool {
    const OWNERS: [&str; 6] = ["sample", "patient", "case", "subject", "donor", "individual"];
    const ENDINGS: [&str; 9] = ["", "s", "id", "no", "nr", "num", "number", "code", "name"];
    let name = slug(name);
    name.split('_').any(|word| ["id", "ids", "barcode", "accession", "mrn"].contains(&word))
        || OWNERS
            .iter()
            .filter_map(|owner| name.strip_prefix(owner))
            .any(|end| ENDINGS.contains(&end.trim_matches('_')))
}

/// The first lines of a file as headers, each without its empty cells: any of them may stand below titles.
pub fn possible_headers(head: &str) -> impl Iterator<Item = Vec<String>> {
    let names = |line: &str| line.split(['\t', ',', ';']).take(40).map(slug).filter(|name| !name.is_empty()).collect();
    head.lines().take(12).map(names)
}

/// A spreadsheet's sums, or HTSeq's and STAR's counts of reads that belong to no gene.
pub fn is_summary_row(id: &str) -> bool {
    let names = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"];
    id.starts_with("__")
        || id.eq_ignore_ascii_case("total")
        || names.contains(&id)
        || ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"].contains(&id)
}

/// A cell as a message quotes it.
pub fn quoted(cell: &str) -> String {
    let start: String = cell.chars().take(40).collect();
    format!("\"{start}{}\"", if start.len() < cell.len() { "…" } else { "" })
}

/// A finite number. A lone comma or point is its decimal mark.
pub fn number(cell: &str) -> Option<f64> {
    Notation::default().read(cell).filter(|number| number.is_finite())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

/// The ways in which a table can leave its decimal mark open. The first two are in the order of [`Mark`].
pub const DOUBTS: [&str; 3] = ["1.234", "1,234", "1.234 and 1,234"];

/// Reads numbers, and gathers the evidence on whether `1,234` and `1.234` are about one or about a thousand.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notation {
    /// The decimal mark, once it is known. Until then either mark is taken for it.
    pub decimal: Option<Mark>,
    /// For each mark, whether it was seen where it can only be decimal, and where it could also group thousands.
    is_sure: [bool; 2],
    is_unsure: [bool; 2],
    /// Whole numbers of three digits are what grouped thousands would stand among; longer ones rule grouping out.
    has_hundreds: bool,
    has_plain_thousands: bool,
}

/// What the evidence says of the numbers read so far.
#[derive(PartialEq)]
pub enum Verdict {
    Right,
    ReadAgain(Mark),
    Ambiguous,
}

impl Verdict {
    pub fn mark(&self) -> Option<Mark> {
        if let Self::ReadAgain(mark) = self { Some(*mark) } else { None }
    }
}

impl Notation {
    pub fn with(decimal: Option<Mark>) -> Self {
        Self { decimal, ..Self::default() }
    }

    #[inline]
    pub fn read(&mut self, cell: &str) -> Option<f64> {
        const POWERS: [f64; 16] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        let ([b'-', digits @ ..] | digits) = cell.as_bytes();
        if !(1..=15).contains(&digits.len()) {
            return self.read_unusual(cell);
        }
        let (mut whole, mut mark_at) = (0, None);
        for (at, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => whole = i64::wrapping_mul(whole, 10).wrapping_add((byte & 15).into()),
                b'.' | b',' if mark_at.is_none() && digits.len() > 1 => mark_at = Some(at),
                _ => return self.read_unusual(cell),
            }
        }
        let mut decimals = 0;
        if let Some(at) = mark_at {
            let mark = if digits[at] == b'.' { Mark::Point } else { Mark::Comma };
            decimals = digits.len() - 1 - at;
            let could_group = decimals == 3 && (1..=3).contains(&at) && digits[0] != b'0';
            (if could_group { &mut self.is_unsure } else { &mut self.is_sure })[mark as usize] = true;
            if could_group && self.decimal.is_some_and(|decimal| decimal != mark) {
                decimals = 0;
            }
        } else {
            self.has_hundreds |= digits.len() == 3;
            self.has_plain_thousands |= digits.len() > 3;
        }
        // Both operands are exact, so the quotient is what `str::parse` gives, in less time.
        let size = whole as f64 / POWERS[decimals];
        Some(if digits.len() < cell.len() { 0.0 - size } else { size })
    }

    /// Exponents, long numbers, signs of other kinds, and thousands grouped beyond doubt.
    #[cold]
    fn read_unusual(&mut self, cell: &str) -> Option<f64> {
        if let Ok(number) = cell.parse::<f64>() {
            self.is_sure[Mark::Point as usize] |= cell.contains('.') && !cell.starts_with('+');
            return Some(number + 0.0).filter(|number| !number.is_nan());
        }
        let cell = cell.replace('−', "-").replace(['\u{a0}', '\u{202f}', '\'', '’'], " ");
        let last = cell.rfind(['.', ',']).filter(|&at| cell.matches(&cell[at..=at]).count() == 1);
        let (whole, fraction) = last.map_or((cell.as_str(), ""), |at| (&cell[..at], &cell[at + 1..]));
        let groups: Vec<&str> = whole.split(['.', ',', ' ']).collect();
        let is_grouped = (1..=3).contains(&groups[0].trim_start_matches(['-', '+']).len())
            && groups[1..].iter().all(|group| group.len() == 3);
        let number: f64 =
            format!("{}.{fraction}", groups.concat()).parse().ok().filter(|_| groups.len() == 1 || is_grouped)?;
        match last {
            Some(at) if groups.len() > 1 || fraction.len() != 3 => {
                self.is_sure[usize::from(&cell[at..=at] == ",")] = true
            }
            None if cell.contains(['.', ',']) => self.is_sure[usize::from(cell.contains('.'))] = true,
            _ => {}
        }
        Some(number + 0.0)
    }

    pub fn has_doubt(&self) -> bool {
        self.is_unsure.contains(&true)
    }

    /// Which of [`DOUBTS`] the numbers leave open, if any.
    pub fn doubt(&self) -> Option<usize> {
        match self.is_unsure {
            _ if self.is_sure[0] != self.is_sure[1] => None,
            [true, true] => Some(2),
            marks => marks.iter().position(|&is_seen| is_seen),
        }
    }

    /// Whether the cell's mark could be decimal or group thousands.
    pub fn is_doubtful(cell: &str) -> bool {
        let mut notation = Self::default();
        notation.read(cell).is_some() && notation.has_doubt()
    }

    /// Takes in what other columns of the same file have proved.
    pub fn learn(&mut self, other: &Self) {
        if self.is_sure == [false; 2] {
            self.is_sure = other.is_sure;
        }
    }

    /// For numbers that were read before their decimal mark was known.
    pub fn verdict(&self) -> Verdict {
        match (self.is_sure, self.is_unsure) {
            ([true, false], [_, true]) => Verdict::ReadAgain(Mark::Point),
            ([false, true], [true, _]) => Verdict::ReadAgain(Mark::Comma),
            ([true, true], [true, _] | [_, true]) | ([false, false], [true, true]) => Verdict::Ambiguous,
            ([false, false], [true, _] | [_, true]) if self.has_hundreds && !self.has_plain_thousands => {
                Verdict::Ambiguous
            }
            _ => Verdict::Right,
        }
    }
}
