//! Text to rows of cells: the separator, line numbers and limits. The csv crate's core reads the lines with quotes.

use std::{collections::VecDeque, io::BufRead, ops::ControlFlow};

use wide::u8x16;

use super::source::Source;
use crate::{ErrorKind, Result, error, numeric::simd::set_bits};

const MAX_LINE_BYTES: usize = 16 << 20;
const MAX_COLUMNS: usize = 250_000;
/// The separator is judged by this many lines, or by fewer if they are long.
const SAMPLE_LINES: usize = 60;
const SAMPLE_BYTES: usize = 1 << 19;
const UNCLOSED: &str = "a quotation mark opens here and takes in the rows below. Remove it, or get the whole file.";

pub struct Row<'a> {
    pub line: u64,
    /// Trimmed, and not all empty.
    pub cells: &'a [&'a str],
    /// A space stands for any run of spaces.
    pub separator: u8,
    /// False for a last line that has no line ending.
    pub is_ended: bool,
    /// Whether the first lines are mostly rows of several cells.
    is_in_table: bool,
}

impl Row<'_> {
    /// The number of cells up to the last that is filled.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_comment(&self) -> bool {
        is_comment(self.cells[0])
    }

    pub fn is_title(&self) -> bool {
        self.is_in_table && self.extent() == 1
    }
}

/// A spreadsheet's errors also start with `#`.
fn is_comment(start: &str) -> bool {
    const ERRORS: [&str; 7] = ["#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"];
    start.starts_with('#') && !ERRORS.iter().any(|error| start.starts_with(error))
}

/// Visits each row of a file's text that is not blank.
pub(super) fn scan(
    source: &Source,
    text: Box<dyn BufRead>,
    mut visit: impl FnMut(&Row) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut lines = Lines { source, text, count: 0, is_after_return: false, unended: None };
    let ahead = lines.sample()?;
    let (separator, is_in_table) = find_separator(&ahead);
    let quotes = csv_core::ReaderBuilder::new().delimiter(separator).build();
    let mut table = Splitter { lines, ahead, separator, quotes, line: 0 };
    while let Some(mut text) = table.next_line()? {
        let line = table.line;
        let cells = if has_quotes(&text) {
            let ends = table.unquote(&mut text)?;
            cut(&text, &ends, 0)
        } else {
            cut(&text, &cell_ends(text.as_bytes(), separator), 1)
        };
        if cells.len() > MAX_COLUMNS {
            return Err(source.fault(line, cells.len(), "the row is past the limit of 250,000 columns. Give fewer."));
        }
        let row = Row { line, cells: &cells, separator, is_ended: table.lines.unended != Some(line), is_in_table };
        if row.extent() > 0 && visit(&row)?.is_break() {
            break;
        }
    }
    Ok(())
}

/// Where each separator is, and then the end. Cells are too short for `memchr` to pay, and the csv crate is no faster.
#[inline(never)]
fn cell_ends(line: &[u8], separator: u8) -> Vec<usize> {
    let ((blocks, rest), mut ends) = (line.as_chunks::<64>(), Vec::with_capacity(line.len() / 4));
    let marks = |part: &[u8; 16]| u64::from(u8x16::from_array(*part).simd_eq(u8x16::splat(separator)).to_bitmask());
    for (start, block) in (0..).step_by(64).zip(blocks) {
        let found = block.as_chunks().0.iter().rev().fold(0, |found, part| found << 16 | marks(part));
        set_bits(found).for_each(|at| ends.push(start + at));
    }
    ends.extend((line.len() - rest.len()..line.len()).filter(|&at| line[at] == separator).chain([line.len()]));
    ends
}

/// The trimmed cells that end at these places, with `gap` bytes between them.
#[inline(never)]
fn cut<'a>(text: &'a str, ends: &[usize], gap: usize) -> Vec<&'a str> {
    let is_blank = |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '\x1a');
    let mut start = 0;
    let cell = |&end: &usize| {
        let cell = &text[std::mem::replace(&mut start, end.wrapping_add(gap))..end];
        match (cell.as_bytes().first(), cell.as_bytes().last()) {
            (Some(b'!'..=b'~'), Some(b'!'..=b'~')) => cell,
            _ => cell.trim_matches(is_blank),
        }
    };
    ends.iter().take(MAX_COLUMNS + 1).map(cell).collect()
}

/// The separator, and whether most lines have several cells.
fn find_separator(lines: &VecDeque<String>) -> (u8, bool) {
    const SEPARATORS: [char; 4] = ['\t', ';', ',', ' '];
    let [tab, semicolon, comma, space] = [0, 1, 2, 3];
    let unquoted = |line: &String| line.trim_matches(' ').split('"').step_by(2).collect::<Vec<_>>().join("q");
    let rows: Vec<String> = lines.iter().filter(|line| has_content(line)).map(unquoted).collect();
    let counts: Vec<[usize; 4]> =
        rows.iter().map(|row| SEPARATORS.map(|separator| row.matches(separator).count())).collect();
    let lines_with = |which: usize| counts.iter().filter(|count| count[which] > 0).count();
    // The most lines that have equally many. Decimal commas and lists within a cell are less regular than separators.
    let regular = |which: usize| {
        let alike = |counted: &[usize; 4]| counts.iter().filter(|other| other[which] == counted[which]).count();
        counts.iter().filter(|count| count[which] > 0).map(alike).max().unwrap_or(0)
    };
    let is_as_common = lines_with(semicolon) >= lines_with(comma) && regular(semicolon) + 1 >= regular(comma);
    let mark = if is_as_common || regular(semicolon) > regular(comma) { semicolon } else { comma };
    let [tabs, marks, spaces] = [tab, mark, space].map(lines_with);
    let which = match () {
        _ if tabs > 0 && 2 * tabs >= marks && 4 * tabs >= spaces => tab,
        _ if 2 * spaces > counts.len() && spaces > 2 * marks => space,
        _ if spaces > marks && regular(space) > regular(mark).max(2) => space,
        _ if marks > 0 => mark,
        _ => tab,
    };
    let has_several =
        |row: &&String| row.split(SEPARATORS[which]).filter(|cell| !cell.trim().is_empty()).nth(1).is_some();
    (SEPARATORS[which] as u8, 2 * rows.iter().filter(has_several).count() > rows.len())
}

fn has_quotes(line: &str) -> bool {
    memchr::memchr(b'"', line.as_bytes()).is_some()
}

fn has_content(line: &str) -> bool {
    !is_comment(line) && !line.trim_matches([' ', '\t', ',', ';']).is_empty()
}

struct Splitter<'a> {
    lines: Lines<'a>,
    /// The lines that the separator was judged by.
    ahead: VecDeque<String>,
    separator: u8,
    quotes: csv_core::Reader,
    /// The number of the line that was given last.
    line: u64,
}

impl Splitter<'_> {
    fn next_line(&mut self) -> Result<Option<String>> {
        let next = self.ahead.pop_front().map_or_else(|| self.lines.next(), |line| Ok(Some(line)));
        let (Some(mut line), separator) = (next?, char::from(self.separator)) else { return Ok(None) };
        self.line += 1;
        if separator == ' ' {
            line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        } else if has_quotes(&line) {
            line = line.replace(&format!("{separator} \""), &format!("{separator}\""));
        }
        if is_comment(&line) && !line.matches('"').count().is_multiple_of(2) {
            line = line.replace('"', "");
        }
        Ok(Some(line))
    }

    /// Turns a line into its cells' text, reading on while a quotation is open, and returns where each cell ends.
    fn unquote(&mut self, text: &mut String) -> Result<Vec<usize>> {
        let (source, first) = (self.lines.source, self.line);
        let (mut line, mut bytes, mut ends) = (std::mem::take(text), Vec::new(), Vec::new());
        loop {
            line.push('\n');
            let (written, ended) = (bytes.len(), ends.len());
            bytes.resize(written + line.len(), 0);
            ends.resize(ended + 1 + memchr::memchr_iter(self.separator, line.as_bytes()).count(), 0);
            let (state, _, more, new) =
                self.quotes.read_record(line.as_bytes(), &mut bytes[written..], &mut ends[ended..]);
            bytes.truncate(written + more);
            ends.truncate(ended + new);
            if state == csv_core::ReadRecordResult::Record {
                break;
            }
            let next = self.next_line()?.filter(|_| bytes.len() <= MAX_LINE_BYTES);
            line = next.ok_or_else(|| source.fault(first, ends.len() + 1, UNCLOSED))?;
        }
        *text = String::from_utf8(bytes).expect("only quotes and separators were taken out");
        if self.line > first {
            let holds_rows = |cell: &str| {
                cell.contains('\n') && cell.matches(char::from(self.separator)).count() >= ends.len().max(2) - 1
            };
            let starts = [&0].into_iter().chain(&ends);
            if let Some(column) = starts.zip(&ends).position(|(&start, &end)| holds_rows(&text[start..end])) {
                return Err(source.fault(first, column + 1, UNCLOSED));
            }
            *text = text.replace('\n', " ");
        }
        Ok(ends)
    }
}

struct Lines<'a> {
    source: &'a Source,
    text: Box<dyn BufRead>,
    count: u64,
    is_after_return: bool,
    /// The number of the last line, once it is known to have no ending.
    unended: Option<u64>,
}

impl Lines<'_> {
    fn sample(&mut self) -> Result<VecDeque<String>> {
        let (mut lines, mut rows, mut size) = (VecDeque::new(), 0, 0);
        while rows < SAMPLE_LINES && lines.len() < 5_000 && size < if rows < 3 { MAX_LINE_BYTES } else { SAMPLE_BYTES }
        {
            let Some(line) = self.next()? else { break };
            (rows, size) = (rows + usize::from(has_content(&line)), size + line.len());
            lines.push_back(line);
        }
        Ok(lines)
    }

    fn next(&mut self) -> Result<Option<String>> {
        let (mut bytes, mut ending, number) = (Vec::new(), None, self.count + 1);
        while ending.is_none() {
            let buffer = self.text.fill_buf().map_err(|cause| self.source.unreadable(cause))?;
            let Some(&first) = buffer.first() else { break };
            let skipped = usize::from(self.is_after_return && first == b'\n');
            let end = memchr::memchr3(b'\n', b'\r', 0, &buffer[skipped..]).map(|end| skipped + end);
            let part = &buffer[skipped..end.unwrap_or(buffer.len())];
            bytes.extend_from_slice(part);
            let used = end.map_or(buffer.len(), |end| end + 1);
            ending = end.map(|end| buffer[end]);
            self.is_after_return = ending == Some(b'\r');
            self.text.consume(used);
            if bytes.len() > MAX_LINE_BYTES {
                return Err(self.source.fault(number, 1, "the line is past the limit of 16 MB. Give a table."));
            }
        }
        match ending {
            None if bytes.is_empty() => return Ok(None),
            None => self.unended = Some(number),
            Some(0) => {
                let problem = error!(
                    "{}, line {number}: this is not text. The file is damaged or of another kind, such as RData, \
                     HDF5 or a picture. Save the table as xlsx or as text.",
                    self.source.name
                );
                return Err(problem.of_kind(ErrorKind::NotText));
            }
            Some(_) => {}
        }
        self.count = number;
        Ok(Some(String::from_utf8(bytes).unwrap_or_else(|fault| String::from_utf8_lossy(fault.as_bytes()).into())))
    }
}
