//! Text to rows of cells.
//!
//! A general CSV reader takes an unclosed quote to run to the end of the file, has no limit on a line, and counts
//! lines by one kind of ending. Here each of those must give an error at the right line.

use std::{collections::VecDeque, io::BufRead, ops::ControlFlow};

use super::source::Source;
use crate::{Result, fail};

const MAX_LINE_BYTES: usize = 16 << 20;
const MAX_COLUMNS: usize = 250_000;
/// The separator is judged by this many lines, or by fewer if they are long.
const SAMPLE_LINES: usize = 60;
const SAMPLE_BYTES: usize = 1 << 19;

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
pub fn is_comment(start: &str) -> bool {
    start.starts_with('#') && !["#N/A", "#NAME?", "#REF!", "#VALUE!"].iter().any(|error| start.starts_with(error))
}

/// Visits each row that is not blank.
pub fn scan(source: &Source, mut visit: impl FnMut(&Row) -> Result<ControlFlow<()>>) -> Result<()> {
    let mut lines = Lines { source, text: source.text()?, ahead: VecDeque::new(), count: 0, is_after_return: false };
    let (separator, is_in_table) = lines.find_separator()?;
    let (mut text, mut unquoted, mut capacity) = (String::new(), Unquoted::default(), 0);
    while let Some((line, mut is_ended)) = lines.next(&mut text)? {
        let mut cells = Vec::with_capacity(capacity);
        if text.contains('"') && (!is_comment(&text) || closes_its_quotes(&text)) {
            unquoted.clear();
            while unquoted.add(&text, separator) {
                let next = if unquoted.text.len() < MAX_LINE_BYTES { lines.next(&mut text)? } else { None };
                let problem = "a quotation mark opens here and never closes. Remove it, or get the whole file.";
                is_ended = next.ok_or_else(|| source.fault(line, unquoted.ends.len() + 1, problem))?.1;
            }
            if unquoted.swallows_rows {
                let problem = "a quotation mark here takes in the rows below it. Remove the mark.";
                return Err(source.fault(line, unquoted.ends.len(), problem));
            }
            cells.extend(unquoted.cells());
        } else {
            split(&text, separator, &mut cells);
        }
        if cells.len() > MAX_COLUMNS {
            return Err(source.fault(line, MAX_COLUMNS + 1, "the row is past the limit on columns. Give fewer."));
        }
        capacity = cells.len();
        let row = Row { line, cells: &cells, separator, is_ended, is_in_table };
        if row.extent() > 0 && visit(&row)?.is_break() {
            break;
        }
    }
    Ok(())
}

fn closes_its_quotes(line: &str) -> bool {
    line.matches('"').count().is_multiple_of(2)
}

#[inline]
fn trim(cell: &str) -> &str {
    match (cell.as_bytes().first(), cell.as_bytes().last()) {
        (Some(b'!'..=b'~'), Some(b'!'..=b'~')) => cell,
        _ => cell
            .trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '\x1a')),
    }
}

fn split<'a>(line: &'a str, separator: u8, cells: &mut Vec<&'a str>) {
    if separator == b' ' {
        return cells.extend(line.split_whitespace());
    }
    let mut start = 0;
    for (at, &byte) in line.as_bytes().iter().enumerate() {
        if byte == separator {
            cells.push(trim(&line[start..at]));
            start = at + 1;
        }
    }
    cells.push(trim(&line[start..]));
}

/// The cells of a row with quotation marks, end to end.
#[derive(Default)]
struct Unquoted {
    text: String,
    ends: Vec<usize>,
    is_open: bool,
    /// Whether a cell that spans lines ends where no cell can.
    swallows_rows: bool,
}

impl Unquoted {
    fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
        self.swallows_rows = false;
    }

    /// Adds a line, and tells whether its last cell goes on in the next.
    fn add(&mut self, mut rest: &str, separator: u8) -> bool {
        let (separator, mut is_continued) = (char::from(separator), self.is_open);
        loop {
            if !self.is_open {
                rest = rest.trim_start_matches(' ');
                self.is_open = rest.starts_with('"');
                rest = &rest[usize::from(self.is_open)..];
            }
            while self.is_open {
                let Some((inside, after)) = rest.split_once('"') else {
                    self.text.extend([rest, " "]);
                    return true;
                };
                self.is_open = after.starts_with('"');
                self.text.extend([inside, if self.is_open { "\"" } else { "" }]);
                rest = &after[usize::from(self.is_open)..];
            }
            let (plain, after) = rest.split_once(separator).map_or((rest, None), |(plain, after)| (plain, Some(after)));
            self.swallows_rows |= std::mem::take(&mut is_continued) && !plain.trim().is_empty();
            self.text += plain;
            self.ends.push(self.text.len());
            let Some(after) = after else { return false };
            rest = after;
        }
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        [&0].into_iter().chain(&self.ends).zip(&self.ends).map(|(&start, &end)| trim(&self.text[start..end]))
    }
}

/// A line's number, and whether it has a line ending.
type Place = (u64, bool);

struct Lines<'a> {
    source: &'a Source,
    text: Box<dyn BufRead>,
    ahead: VecDeque<(Place, String)>,
    count: u64,
    is_after_return: bool,
}

impl Lines<'_> {
    fn next(&mut self, line: &mut String) -> Result<Option<Place>> {
        let Some((place, text)) = self.ahead.pop_front() else { return self.read(line) };
        *line = text;
        Ok(Some(place))
    }

    fn read(&mut self, line: &mut String) -> Result<Option<Place>> {
        let mut bytes = std::mem::take(line).into_bytes();
        bytes.clear();
        let mut is_ended = false;
        while !is_ended {
            let buffer = self.text.fill_buf().map_err(|cause| self.source.unreadable(cause))?;
            let Some(&first) = buffer.first() else { break };
            let skipped = usize::from(std::mem::take(&mut self.is_after_return) && first == b'\n');
            let end = memchr::memchr3(b'\n', b'\r', 0, &buffer[skipped..]).map(|end| skipped + end);
            bytes.extend_from_slice(&buffer[skipped..end.unwrap_or(buffer.len())]);
            let (ending, used) = (end.map(|end| buffer[end]), end.map_or(buffer.len(), |end| end + 1));
            (is_ended, self.is_after_return) = (ending.is_some(), ending == Some(b'\r'));
            if ending == Some(0) {
                fail!(
                    "{}, line {}: this is not text. The file is damaged or of another kind, such as xls, tar or RData. \
                     Save the table as xlsx or as UTF-8 text.",
                    self.source.name,
                    self.count + 1
                );
            } else if bytes.len() > MAX_LINE_BYTES {
                return Err(self.source.fault(self.count + 1, 1, "the line is past the limit of 16 MB. Give a table."));
            }
            self.text.consume(used);
        }
        self.count += 1;
        let place = (is_ended || !bytes.is_empty()).then_some((self.count, is_ended));
        *line = String::from_utf8(bytes).unwrap_or_else(|fault| String::from_utf8_lossy(fault.as_bytes()).into());
        Ok(place)
    }

    /// The separator, and whether most lines have it.
    fn find_separator(&mut self) -> Result<(u8, bool)> {
        let (mut counts, mut size) = (Vec::<[usize; 4]>::new(), 0);
        while counts.len() < SAMPLE_LINES && self.ahead.len() < 5_000 && (size < SAMPLE_BYTES || counts.len() < 3) {
            let mut line = String::new();
            let Some(place) = self.read(&mut line)? else { break };
            size += line.len();
            if !is_comment(&line) && !line.trim_matches([' ', '\t', ',', ';']).is_empty() {
                let outside: String = line.trim_matches(' ').split('"').step_by(2).collect::<Vec<_>>().join("q");
                counts.push(['\t', ';', ',', ' '].map(|separator| outside.matches(separator).count()));
            }
            self.ahead.push_back((place, line));
            if size > 4 * MAX_LINE_BYTES {
                break;
            }
        }
        let lines_with = |which: usize| counts.iter().filter(|count| count[which] > 0).count();
        // The lines that have as many as most others do. Decimal commas and lists in a cell are less regular.
        let regular = |which: usize| {
            let alike = |own: &[usize; 4]| counts.iter().filter(|other| other[which] == own[which]).count();
            counts.iter().filter(|count| count[which] > 0).map(alike).max().unwrap_or(0)
        };
        let mark = if lines_with(1) >= lines_with(2) && regular(1) + 1 >= regular(2) || regular(1) > regular(2) {
            1
        } else {
            2
        };
        let which = match () {
            _ if lines_with(0) > 0 && 2 * lines_with(0) >= lines_with(mark) && 4 * lines_with(0) >= lines_with(3) => 0,
            _ if 2 * lines_with(3) > counts.len() && lines_with(3) > 2 * lines_with(mark) => 3,
            _ if lines_with(3) > lines_with(mark) && regular(3) > regular(mark) && regular(3) > 2 => 3,
            _ if lines_with(mark) > 0 => mark,
            _ => 0,
        };
        let separator = b"\t;, "[which];
        let has_several = |(_, line): &&(Place, String)| {
            !is_comment(line)
                && line.split(char::from(separator)).filter(|cell| !cell.trim().is_empty()).nth(1).is_some()
        };
        Ok((separator, 2 * self.ahead.iter().filter(has_several).count() > counts.len()))
    }
}
