//! Text to rows of cells. The csv crate splits them; this finds the separator, counts lines and sets the limits.

use std::{
    collections::VecDeque,
    io::{self, BufRead, Read},
    ops::ControlFlow,
};

use super::source::Source;
use crate::{Error, Result, fail};

const MAX_LINE_BYTES: usize = 16 << 20;
const MAX_COLUMNS: usize = 250_000;
/// The separator is judged by this many lines, or by fewer if they are long.
const SAMPLE_LINES: usize = 60;
const SAMPLE_BYTES: usize = 1 << 19;
/// A line that no text holds. It follows the last, and shows inside a cell if a quotation is never closed.
const END: &str = "\0";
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
    start.starts_with('#') && !["#N/A", "#NAME?", "#REF!", "#VALUE!"].iter().any(|error| start.starts_with(error))
}

/// Visits each row that is not blank.
pub fn scan(source: &Source, mut visit: impl FnMut(&Row) -> Result<ControlFlow<()>>) -> Result<()> {
    let mut lines = Lines { source, text: source.text()?, count: 0, is_after_return: false, unended: None };
    let ahead = lines.sample()?;
    let (separator, is_in_table) = find_separator(&ahead);
    let feed = Feed { lines, ahead, separator, line: io::Cursor::default(), in_row: 0, is_over: false };
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(feed);
    let mut record = csv::StringRecord::new();
    loop {
        let line = reader.position().line();
        reader.get_mut().in_row = 0;
        reader.read_record(&mut record).map_err(|cause| {
            match cause.kind() {
                csv::ErrorKind::Io(cause) => cause.get_ref().and_then(|own| own.downcast_ref::<Error>()).cloned(),
                _ => None,
            }
            .unwrap_or_else(|| source.fault(line, 1, UNCLOSED))
        })?;
        if record.len() > MAX_COLUMNS {
            return Err(source.fault(
                line,
                MAX_COLUMNS + 1,
                "the row is past the limit of 250,000 columns. Give fewer.",
            ));
        } else if record.as_slice() == END || record.is_empty() {
            return Ok(());
        } else if reader.position().line() > line + 1 {
            record = on_one_line(&record, separator).map_err(|column| source.fault(line, column + 1, UNCLOSED))?;
        }
        let cells = trimmed(&record);
        let is_ended = reader.get_ref().lines.unended != Some(line);
        let row = Row { line, cells: &cells, separator, is_ended, is_in_table };
        if row.extent() > 0 && visit(&row)?.is_break() {
            return Ok(());
        }
    }
}

/// A row whose cells span lines, or the column of one that holds whole rows.
fn on_one_line(record: &csv::StringRecord, separator: u8) -> Result<csv::StringRecord, usize> {
    let holds_rows = |cell: &str| {
        cell.contains(END)
            || cell.contains('\n') && cell.matches(char::from(separator)).count() >= record.len().max(2) - 1
    };
    record
        .iter()
        .position(holds_rows)
        .map_or_else(|| Ok(record.iter().map(|cell| cell.replace('\n', " ")).collect()), Err)
}

#[inline(never)]
fn trimmed(record: &csv::StringRecord) -> Vec<&str> {
    let is_blank = |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '\x1a');
    let mut cells = Vec::with_capacity(record.len());
    cells.extend(record.iter().map(|cell| match (cell.as_bytes().first(), cell.as_bytes().last()) {
        (Some(b'!'..=b'~'), Some(b'!'..=b'~')) => cell,
        _ => cell.trim_matches(is_blank),
    }));
    cells
}

/// The separator, and whether most lines have several cells.
fn find_separator(lines: &VecDeque<String>) -> (u8, bool) {
    const SEPARATORS: [char; 4] = ['\t', ';', ',', ' '];
    let [tab, semicolon, comma, space] = [0, 1, 2, 3];
    let unquoted = |line: &String| line.trim_matches(' ').split('"').step_by(2).collect::<Vec<_>>().join("q");
    let rows: Vec<String> = lines.iter().filter(|line| has_content(line)).map(unquoted).collect();
    let counts: Vec<[usize; 4]> = rows.iter().map(|row| SEPARATORS.map(|own| row.matches(own).count())).collect();
    let lines_with = |which: usize| counts.iter().filter(|count| count[which] > 0).count();
    // The most lines that have equally many. Decimal commas and lists within a cell are less regular than separators.
    let regular = |which: usize| {
        let alike = |own: &[usize; 4]| counts.iter().filter(|other| other[which] == own[which]).count();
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

fn has_content(line: &str) -> bool {
    !is_comment(line) && !line.trim_matches([' ', '\t', ',', ';']).is_empty()
}

/// The lines as the csv crate counts and splits them rightly: none is empty, and each ends in a line feed.
struct Feed<'a> {
    lines: Lines<'a>,
    ahead: VecDeque<String>,
    separator: u8,
    line: io::Cursor<String>,
    /// The bytes given since the last row ended.
    in_row: usize,
    is_over: bool,
}

impl Feed<'_> {
    fn tidy(&self, mut line: String) -> String {
        let separator = char::from(self.separator);
        if separator == ' ' {
            line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        } else if line.contains('"') {
            line = line.replace(&format!("{separator} \""), &format!("{separator}\""));
        }
        if is_comment(&line) && !line.matches('"').count().is_multiple_of(2) {
            line = line.replace('"', "");
        }
        let end = if line.is_empty() { " \n" } else { "\n" };
        line + end
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 && !self.is_over {
            let next = self.ahead.pop_front().map_or_else(|| self.lines.next(), |line| Ok(Some(line)));
            let next = next.map_err(io::Error::other)?;
            self.is_over = next.is_none();
            self.line = io::Cursor::new(self.tidy(next.unwrap_or_else(|| END.into())));
        }
        let count = self.line.read(buffer)?;
        self.in_row += count;
        if self.in_row > 2 * MAX_LINE_BYTES { Err(io::ErrorKind::InvalidData.into()) } else { Ok(count) }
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
            bytes.reserve(part.len() + 2);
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
            Some(0) => fail!(
                "{}, line {number}: this is not text. The file is damaged or of another kind, such as xls, tar or \
                 RData. Save the table as xlsx or as UTF-8 text.",
                self.source.name
            ),
            Some(_) => {}
        }
        self.count = number;
        Ok(Some(String::from_utf8(bytes).unwrap_or_else(|fault| String::from_utf8_lossy(fault.as_bytes()).into())))
    }
}
