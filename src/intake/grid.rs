//! Each file as the review shows it: what it was read as, and the role of its rows and columns.

use std::collections::BTreeMap;

use serde::Serialize;
use tsify::Tsify;

use super::{
    decisions::Spelling,
    flags::{COLUMNS, ROWS},
    layout::Layout,
    matrix::Matrix,
    parts::{Part, column_subjects},
    peek::Line,
    sheet::Sheet,
};
use crate::{
    contract::{Control, Offer},
    study::fold,
};

/// The cells of this many columns are shown, and of as many more that have an unusual role.
const COLUMNS_SHOWN: usize = 150;
const CELLS_SHOWN: usize = 3_000;
const FEWEST_ROWS: usize = 5;
const MOST_ODD_ROWS: usize = 12;
const LONGEST_CELL: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum GridRole {
    Header,
    Id,
    Gene,
    Sample,
    Clinical,
    Time,
    Event,
    Ignored,
}

/// A file, a member of an archive or a sheet of a workbook.
#[derive(Clone, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct FileView {
    /// Without folders, unless those tell it from another.
    pub name: String,
    /// The name of the file that the user gave, which holds it.
    pub file: String,
    pub kind: String,
    /// The format, if it follows one.
    pub format: String,
    pub content: String,
    /// Why it was set aside, if that was not the user's choice.
    pub reason: String,
    /// Whether reading stopped at it.
    pub is_faulty: bool,
    /// Whether it is one of many files of one sample, for which an earlier one stands.
    pub is_folded: bool,
    pub controls: Vec<Control>,
    pub grids: Vec<RoleGrid>,
}

#[derive(Clone, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RoleGrid {
    /// With a column's subject after it, the key of the decision on that column's role.
    pub column_key: String,
    /// The same with a row's line, if rows can be given a role.
    pub row_key: Option<String>,
    pub column_offers: Vec<Offer>,
    pub row_offers: Vec<Offer>,
    pub rows: Vec<GridLine>,
    pub columns: Vec<GridField>,
    /// The subjects of the columns whose cells are not shown, by their role.
    #[tsify(type = "[GridRole, string[]][]")]
    pub unshown: Vec<(GridRole, Vec<String>)>,
}

#[derive(Clone, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct GridLine {
    pub line: u32,
    pub role: GridRole,
    /// Whether it is shown before the user asks for more rows.
    pub is_in_sight: bool,
}

#[derive(Clone, Serialize, Tsify)]
pub struct GridField {
    pub subject: String,
    pub role: GridRole,
    /// One for each row of the grid.
    pub cells: Vec<String>,
}

/// What a grid is made from.
struct Marked<'a> {
    header: &'a Line,
    columns: Vec<GridRole>,
    /// What an ordinary row is, and the first and last of those.
    body_role: GridRole,
    body: Vec<Line>,
    odd_rows: Vec<(&'a Line, GridRole)>,
    has_lines: bool,
}

fn rows_shown(width: usize) -> usize {
    (CELLS_SHOWN / width.clamp(1, COLUMNS_SHOWN)).clamp(FEWEST_ROWS, 200)
}

impl RoleGrid {
    /// `matrix` is absent if it could not be read.
    pub fn of_matrix(part: &Part, layout: &Layout, matrix: Option<&Matrix>, is_transposed: bool) -> Self {
        let (of_values, body_role) =
            if is_transposed { (GridRole::Gene, GridRole::Sample) } else { (GridRole::Sample, GridRole::Gene) };
        let mut columns = vec![GridRole::Ignored; layout.header.extent];
        let mut mark = |at: usize, role: GridRole| columns.get_mut(at).into_iter().for_each(|column| *column = role);
        for &at in layout.clinical.iter().filter(|_| is_transposed) {
            mark(at, layout.stated.get(&at).copied().unwrap_or(GridRole::Clinical));
        }
        layout.symbol.into_iter().chain(layout.entrez).for_each(|at| mark(at, GridRole::Gene));
        layout.values.iter().for_each(|(at, _)| mark(*at, of_values));
        layout.id.into_iter().for_each(|at| mark(at, GridRole::Id));

        let peek = &part.peek;
        let is_head = |line: &&Line| line.number <= layout.last_header_line;
        let mut odd_rows: Vec<(&Line, GridRole)> = Vec::new();
        odd_rows.extend(matrix.iter().flat_map(|matrix| &matrix.clinical_rows).map(|line| (line, GridRole::Clinical)));
        odd_rows.extend(peek.body().iter().take_while(is_head).map(|line| (line, GridRole::Header)));
        odd_rows.extend(matrix.iter().flat_map(|matrix| &matrix.skipped_rows).map(|line| (line, GridRole::Ignored)));
        let has_header = layout.last_header_line >= layout.header.number;
        let body = &peek.lines[peek.lines.partition_point(|line| line.number <= layout.last_header_line)..];
        let last = body.last().filter(|_| peek.is_whole);
        let body = body.iter().take(rows_shown(columns.len())).chain(last).cloned().collect();
        let mut grid =
            Self::new(part, Marked { header: &layout.header, columns, body_role, body, odd_rows, has_lines: true });
        for row in grid.rows.iter_mut().filter(|row| !has_header && row.role == GridRole::Header) {
            row.role = body_role;
        }
        use GridRole::*;
        grid.column_offers = offers(if is_transposed {
            &[Id, Gene, Clinical, Time, Event, Ignored]
        } else {
            &[Id, Gene, Sample, Ignored]
        });
        grid.row_offers =
            offers(if is_transposed { &[Header, Sample, Ignored] } else { &[Header, Gene, Clinical, Ignored] });
        grid
    }

    /// `id` is the column that joins it to the samples.
    pub fn of_sheet(part: &Part, sheet: &Sheet, id: Option<usize>) -> Self {
        let role = |at: usize| if Some(at) == id { GridRole::Id } else { sheet.role(at) };
        let has_lines = !sheet.lines.is_empty();
        let line = |number: u64, cells: &[String]| Line { number, cells: cells.to_vec(), extent: cells.len() };
        let header = line(if has_lines { part.peek.header.number } else { 1 }, &sheet.header);
        let rows = (0..sheet.rows.len()).take(rows_shown(sheet.header.len())).chain(sheet.rows.len().checked_sub(1));
        let body =
            rows.map(|row| line(sheet.lines.get(row).copied().unwrap_or(row as u64 + 2), &sheet.rows[row])).collect();
        let odd_rows = sheet.skipped.iter().map(|line| (line, GridRole::Ignored)).collect();
        let columns = (0..sheet.header.len()).map(role).collect();
        Self::new(part, Marked { header: &header, columns, body_role: GridRole::Sample, body, odd_rows, has_lines })
    }

    /// A table that was not read, with no roles but those that the user gave.
    pub fn of_unread(part: &Part, stated: &BTreeMap<usize, GridRole>) -> Self {
        let peek = &part.peek;
        let columns =
            (0..peek.header.extent).map(|at| stated.get(&at).copied().unwrap_or(GridRole::Clinical)).collect();
        let body = peek.body().iter().take(FEWEST_ROWS).cloned().collect();
        Self::new(
            part,
            Marked {
                header: &peek.header,
                columns,
                body_role: GridRole::Sample,
                body,
                odd_rows: Vec::new(),
                has_lines: true,
            },
        )
    }

    fn new(part: &Part, Marked { header, columns, body_role, body, odd_rows, has_lines }: Marked) -> Self {
        let (peek, faulty) = (&part.peek, part.faulty_row.borrow());
        let mut rows = BTreeMap::<u64, (&Line, GridRole, bool)>::new();
        for (at, line) in body.iter().enumerate() {
            let is_in_sight = at < FEWEST_ROWS - 1 || part.rows.contains_key(&line.number);
            rows.entry(line.number).or_insert((line, body_role, is_in_sight));
        }
        if has_lines {
            let comments = peek.preamble.iter().filter(|line| line.cell(0).starts_with('#')).rev().take(4);
            let unread = comments.chain(peek.above().iter().rev().take(MOST_ODD_ROWS)).chain(&peek.ignored);
            rows.extend(unread.map(|line| (line.number, (line, GridRole::Ignored, true))));
            rows.extend(faulty.iter().map(|line| (line.number, (line, body_role, true))));
        }
        for (at, (line, role)) in odd_rows.into_iter().enumerate() {
            rows.insert(line.number, (line, role, at < MOST_ODD_ROWS));
        }
        rows.insert(header.number, (header, GridRole::Header, true));

        let mut counts = BTreeMap::<GridRole, usize>::new();
        let (mut fields, mut unshown) = (Vec::new(), BTreeMap::<GridRole, Vec<String>>::new());
        for (at, subject) in column_subjects(&header.cells[..columns.len()]).into_iter().enumerate() {
            let count = counts.entry(columns[at]).or_default();
            *count += 1;
            if *count > COLUMNS_SHOWN {
                unshown.entry(columns[at]).or_default().push(subject);
                continue;
            }
            let cells = rows.values().map(|(line, ..)| line.cell(at).chars().take(LONGEST_CELL).collect()).collect();
            fields.push(GridField { subject, role: columns[at], cells });
        }
        use GridRole::*;
        let key = format!("{}:", part.source.name);
        Self {
            column_key: COLUMNS.flag.key_of(&key),
            row_key: has_lines.then(|| ROWS.flag.key_of(&key)),
            column_offers: offers(&[Id, Gene, Clinical, Time, Event, Ignored]),
            row_offers: offers(&[Header, Sample, Ignored]),
            rows: rows
                .iter()
                .map(|(&line, &(_, role, is_in_sight))| GridLine { line: line as u32, role, is_in_sight })
                .collect(),
            columns: fields,
            unshown: unshown.into_iter().collect(),
        }
    }

    /// Marks the clinical columns that turned out to be times and events. `roles` goes by folded names.
    pub fn mark_outcomes(&mut self, roles: &BTreeMap<String, GridRole>) {
        for column in self.columns.iter_mut().filter(|column| column.role == GridRole::Clinical) {
            column.role = roles.get(&fold(&column.subject)).copied().unwrap_or(GridRole::Clinical);
        }
    }

    /// The subjects of all columns, by their role.
    pub fn by_role(&self) -> BTreeMap<GridRole, Vec<&str>> {
        let mut subjects = BTreeMap::<_, Vec<&str>>::new();
        self.columns.iter().for_each(|column| subjects.entry(column.role).or_default().push(&column.subject));
        for (role, more) in &self.unshown {
            subjects.entry(*role).or_default().extend(more.iter().map(String::as_str));
        }
        subjects
    }
}

fn offers(roles: &[GridRole]) -> Vec<Offer> {
    let offer = |&role: &GridRole| {
        let Spelling { value, label } =
            if role == GridRole::Header { ROWS.spelling(role) } else { COLUMNS.spelling(role) };
        Offer::new(value, label)
    };
    roles.iter().map(offer).collect()
}
