//! The tables in the user's files, and the decisions that are about one of them.
//!
//! The page and a flag name a table by its file. A recipe names it by a token such as `@3fa9c01b22d4`, which comes
//! from its cells: it fits any copy, and tells nothing to someone who has none.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    io::Read,
    ops::ControlFlow,
    rc::Rc,
};

use encoding_rs::Encoding;

use super::{
    Work,
    decisions::{Decisions, Flag, Given},
    flags::{COLUMNS, ENCODING, KIND, ROWS},
    grid::GridRole,
    kinds::{self, CLINICAL, EXPRESSION, UNUSED},
    memo::Memo,
    peek::{Line, Peek, is_aside},
};
use crate::{
    Error, Result,
    contract::{Control, Offer, Widget},
    formats::{
        packing,
        rows::Row,
        source::{Source, Visibility},
    },
    job::wire,
    study::fold,
};

/// A token comes from this many cells at most.
const TOKEN_CELLS: usize = 300_000;
const ENCODINGS: [(&str, &str); 12] = [
    ("utf-8", "Unicode (UTF-8)"),
    ("windows-1252", "Western European (Windows)"),
    ("macintosh", "Western European (Mac)"),
    ("windows-1250", "Central European"),
    ("windows-1251", "Cyrillic"),
    ("windows-1253", "Greek"),
    ("windows-1254", "Turkish"),
    ("gbk", "Simplified Chinese (GBK)"),
    ("big5", "Traditional Chinese (Big5)"),
    ("shift_jis", "Japanese (Shift JIS)"),
    ("euc-kr", "Korean"),
    ("utf-16le", "Unicode (UTF-16)"),
];

/// A file, a member of an archive or a sheet of a workbook.
pub struct Part {
    /// Its place among the parts, which is also that of its entry in the review.
    pub index: usize,
    pub source: Source,
    /// The place of its file among those given.
    pub file: usize,
    /// Empty until it is settled.
    pub kind: String,
    /// Whether the user said what it is.
    pub is_stated: bool,
    /// The first rows, if it was tried as a table.
    pub peek: Rc<Peek>,
    /// The roles that the user gave to rows, by their lines.
    pub rows: BTreeMap<u64, GridRole>,
    /// Why it cannot be read at all.
    pub fault: Option<Error>,
    /// The row at which reading it failed.
    pub faulty_row: RefCell<Option<Line>>,
    cell_sum: OnceCell<u64>,
}

impl Part {
    /// What a recipe calls this table or, with a heading, one of its columns.
    pub fn token(&self, heading: &str) -> String {
        let sum = self.cell_sum.get_or_init(|| {
            // A sum does not depend on the order of rows and columns.
            let (mut sum, mut count, mut source) = (0u64, 0, self.source.clone());
            source.encoding = None;
            let scanned = source.scan(|row| {
                sum = row.cells.iter().fold(sum, |sum, cell| sum.wrapping_add(hash(cell)));
                count += row.cells.len();
                Ok(if count < TOKEN_CELLS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            });
            sum.wrapping_add(scanned.is_err().into())
        });
        format!("@{}", &wire::digest(&(sum, fold(heading)))[..12])
    }

    /// A flag may leave out folders, and may name the workbook or the archive.
    fn is_called(&self, subject: &str, is_listed: bool) -> bool {
        let name = self.source.name.replace('\\', "/");
        let wanted = format!("/{}/", subject.replace('\\', "/").trim_end_matches('/'));
        self.source.name == subject
            || is_listed
                && (format!("/{name}/").contains(&wanted) || subject.starts_with('@') && subject == self.token(""))
    }

    /// The last of these decisions that names this table.
    pub fn among<'a>(&self, flag: Flag, all: &'a [Given], decisions: &mut Decisions) -> Option<&'a Given> {
        let mut last = None;
        for given in
            all.iter().filter(|given| !given.subject.is_empty() && self.is_called(&given.subject, given.is_listed))
        {
            decisions.mark_used(flag, given);
            last = Some(given);
        }
        last
    }

    /// What follows `FILE:` in a subject, if that is this table's file.
    fn within<'a>(&self, given: &'a Given) -> Option<&'a str> {
        let mut ends = given.subject.match_indices(':').map(|(at, _)| at);
        ends.find(|&at| at > 0 && self.is_called(&given.subject[..at], given.is_listed))
            .map(|at| &given.subject[at + 1..])
    }

    pub fn record(&self, flag: Flag, value: &str, decisions: &mut Decisions) {
        decisions.record(flag, &format!("{}={value}", self.token("")));
    }

    /// A control for a decision about this table.
    pub fn control(&self, flag: Flag, widget: Widget, value: &str) -> Control {
        Control { key: flag.key_of(&self.source.name), ..flag.control("", widget, value) }
    }

    /// The roles that the user gave to some of these columns.
    pub fn column_roles(&self, headings: &[String], decisions: &mut Decisions) -> Result<BTreeMap<usize, GridRole>> {
        let (all, mut roles) = (decisions.choices(COLUMNS.flag, &COLUMNS.values())?, BTreeMap::new());
        if all.is_empty() {
            return Ok(roles);
        }
        let (subjects, tokens) = (column_subjects(headings), OnceCell::<Vec<String>>::new());
        let folded: Vec<String> = headings.iter().map(|heading| fold(heading)).collect();
        for given in &all {
            let Some(named) = self.within(given).or(given.is_listed.then_some(&given.subject)) else { continue };
            let wanted = fold(named);
            let is_named = |&at: &usize| {
                let token = || &tokens.get_or_init(|| subjects.iter().map(|subject| self.token(subject)).collect())[at];
                !named.is_empty() && folded[at] == wanted
                    || named.strip_prefix('#').is_some_and(|place| place.parse() == Ok(at + 1))
                    || named.starts_with('@') && named == token()
            };
            for at in (0..headings.len()).filter(is_named) {
                roles.insert(at, COLUMNS.meaning(&given.value)?);
                decisions.mark_used(COLUMNS.flag, given);
            }
        }
        for (&at, &role) in &roles {
            decisions.record(COLUMNS.flag, &format!("{}={}", self.token(&subjects[at]), COLUMNS.spelling(role).value));
        }
        Ok(roles)
    }

    /// Visits the rows below a line. Comments and the rows that the user ruled out go to `skipped`.
    pub fn scan_below(
        &self,
        line: u64,
        skipped: &mut Vec<Line>,
        mut visit: impl FnMut(&Row) -> Result<bool>,
    ) -> Result<()> {
        const MOST_SKIPPED: usize = 100;
        self.source.scan(|row| {
            if row.line > line {
                let stated = self.rows.get(&row.line);
                let is_wanted = stated.map_or(!is_aside(row), |role| *role != GridRole::Ignored);
                let is_read = is_wanted
                    && visit(row).inspect_err(|_| _ = self.faulty_row.borrow_mut().get_or_insert(Line::of(row)))?;
                if !is_read && (skipped.len() < MOST_SKIPPED || stated.is_some()) {
                    skipped.push(Line::of(row));
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    pub(super) fn look(&mut self, memo: &Memo, work: &Work) -> Result<()> {
        self.peek = memo.recall(&self.source, &self.rows, || Peek::new(&self.source, &self.rows, &work.names))?;
        Ok(())
    }

    /// Offers the encodings if some of these cells are not UTF-8. Where whole words are lost, that is a question.
    pub(super) fn check_encoding<'a>(&self, cells: impl Iterator<Item = &'a String>, work: &mut Work) {
        const LOST: char = char::REPLACEMENT_CHARACTER;
        let damaged: Vec<&String> = cells.filter(|cell| cell.contains(LOST)).collect();
        let control = self.encoding_control("");
        if damaged.is_empty() || work.review.files[self.index].controls.iter().any(|known| known.key == control.key) {
            return;
        }
        let name = work.review.name(&self.source.name);
        let question = format!("{name} is not UTF-8, so some letters show as {LOST}. Which encoding was it saved in?");
        let is_unreadable = |cell: &&String| !cell.contains(|letter: char| letter.is_ascii_alphabetic());
        if damaged.iter().any(is_unreadable) && !work.decisions.is_replay() {
            work.decisions.offer(control);
            work.decisions.ask(question);
        } else {
            work.decisions.doubt(control, question);
        }
    }

    fn encoding_control(&self, value: &str) -> Control {
        let offers = ENCODINGS.iter().map(|(value, label)| Offer::new(*value, *label)).collect();
        self.control(ENCODING, Widget::Select { offers }, value)
    }

    fn settle_encoding(&mut self, all: &[Given], work: &mut Work) -> Result<()> {
        let general = || all.iter().rfind(|given| given.subject.is_empty()).filter(|_| !is_utf8(&self.source));
        let Some(given) = self.among(ENCODING, all, &mut work.decisions).or_else(general) else { return Ok(()) };
        let known = || ENCODINGS.map(|(value, _)| value).join(", ");
        let refusal = || ENCODING.refusal(format!("There is no \"{}\". Choose from: {}.", given.value, known()));
        let encoding = Encoding::for_label_no_replacement(given.value.as_bytes()).ok_or_else(refusal)?;
        let value = encoding.name().to_lowercase();
        self.record(ENCODING, &value, &mut work.decisions);
        work.review.files[self.index].controls.push(self.encoding_control(&value));
        self.source.encoding = Some(encoding);
        Ok(())
    }

    fn settle_rows(&mut self, all: &[Given], work: &mut Work) -> Result<()> {
        for given in all {
            let Some(line) = self.within(given).and_then(|line| line.trim().parse().ok()) else { continue };
            let role = ROWS.meaning(&given.value)?;
            self.rows.retain(|_, earlier| role != GridRole::Header || *earlier != role);
            self.rows.insert(line, role);
            work.decisions.mark_used(ROWS.flag, given);
        }
        for (line, &role) in &self.rows {
            work.decisions.record(ROWS.flag, &format!("{}:{line}={}", self.token(""), ROWS.spelling(role).value));
        }
        Ok(())
    }
}

/// What a decision calls each column: its heading, or its place if that is empty or repeated.
pub fn column_subjects(headings: &[String]) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    headings.iter().for_each(|heading| *counts.entry(fold(heading)).or_default() += 1);
    let subject = |(at, heading): (usize, &String)| {
        let is_plain = !heading.is_empty() && counts[&fold(heading)] == 1;
        if is_plain { heading.clone() } else { format!("#{}", at + 1) }
    };
    headings.iter().enumerate().map(subject).collect()
}

/// The same for any letter case and decimal mark, and 0 for an empty cell.
fn hash(cell: &str) -> u64 {
    let bytes = cell.bytes().map(|byte| if byte == b',' { b'.' } else { byte.to_ascii_lowercase() });
    let mix = |hash: u64| (hash ^ hash >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    mix(bytes.fold(0, |hash, byte| mix(hash ^ u64::from(byte))))
}

/// As far as its first megabytes show.
fn is_utf8(source: &Source) -> bool {
    let mut start = Vec::new();
    source.text().is_ok_and(|text| text.take(8 << 20).read_to_end(&mut start).is_ok())
        && std::str::from_utf8(&start).err().is_none_or(|fault| fault.error_len().is_none())
}

/// Takes the files apart, and gives each part the decisions that say how to read it.
pub fn open(sources: &[Source], memo: &Memo, work: &mut Work) -> Result<Vec<Part>> {
    let kinds = work.decisions.choices(KIND, &kinds::all())?;
    let mut parts = Vec::new();
    for (file, source) in sources.iter().enumerate() {
        let is_resource = source.kind.as_deref().is_some_and(|kind| ![EXPRESSION, CLINICAL].contains(&kind));
        let unpack = || if is_resource { Ok(vec![source.clone()]) } else { packing::parts(source) };
        let (inside, fault) = match memo.recall(source, (), unpack) {
            Ok(inside) => (inside, None),
            Err(error) => (Rc::new(vec![source.clone()]), Some(error)),
        };
        let is_shown = |source: &&Source| source.sheet != Some(Visibility::Hidden);
        let is_alone = inside.iter().filter(is_shown).count() == 1;
        for mut source in inside.iter().cloned() {
            let stated = source.kind.take().filter(|_| is_alone && is_shown(&&source));
            parts.push(Part {
                index: parts.len(),
                source,
                file,
                is_stated: stated.is_some(),
                kind: stated.unwrap_or_default(),
                peek: Rc::default(),
                rows: BTreeMap::new(),
                fault: fault.clone(),
                faulty_row: RefCell::default(),
                cell_sum: OnceCell::new(),
            });
        }
    }
    work.review.list_files(&parts, sources);

    let (rows, encodings) = (work.decisions.choices(ROWS.flag, &ROWS.values())?, encodings(&work.decisions));
    for part in &mut parts {
        let given = part.among(KIND, &kinds, &mut work.decisions);
        // What a flag says of a file outranks a recipe.
        if let Some(given) = given.filter(|given| !(part.is_stated && given.subject.starts_with('@'))) {
            (part.kind, part.is_stated) = (given.value.clone(), true);
        }
        if part.kind != UNUSED {
            part.settle_encoding(&encodings, work)?;
            part.settle_rows(&rows, work)?;
        }
    }
    work.decisions.refuse_unused(KIND, &kinds, "file or sheet")?;
    work.decisions.refuse_unused(ENCODING, &encodings, "file")?;
    work.decisions.refuse_unused(ROWS.flag, &rows, "FILE:LINE like")?;
    Ok(parts)
}

/// Any label of an encoding will do, so the values are no fixed list.
fn encodings(decisions: &Decisions) -> Vec<Given> {
    let items = decisions.given(ENCODING).into_iter().flat_map(|text| text.split(','));
    let listed = items.map(|item| item.rsplit_once('=').unwrap_or(("", item)));
    let listed = listed.map(|(subject, value)| Given {
        subject: subject.trim().into(),
        value: value.trim().into(),
        is_listed: true,
    });
    listed.chain(decisions.keyed(ENCODING)).collect()
}
