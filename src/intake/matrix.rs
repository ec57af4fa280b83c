//! A file's values, as they stand in it.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use super::{
    form::{Marks, two_readings},
    grid::GridRole,
    kinds::MUTATIONS,
    layout::Layout,
    parts::Part,
    peek::Line,
    summaries::is_summary_label,
};
use crate::{
    Result, fail,
    formats::{
        cells::{Mark, Notation, Verdict, is_missing, is_mutated, is_summary_row, number, quoted},
        gene_names::GeneNames,
        rows::Row,
        source::Source,
    },
    study::prepare::ScaleClues,
};

pub const MAX_VALUES: u64 = 200_000_000;
const MAX_ROWS: usize = 2_000_000;
/// Values are kept in blocks, since one list that doubles as it grows would take three times their size.
const BLOCK_VALUES: usize = 1 << 18;

/// The id of each row, and what its other columns say of the gene, as `SYMBOL|entrez`.
#[derive(Default, PartialEq)]
pub struct Labels {
    pub ids: Vec<String>,
    pub hints: Vec<String>,
}

#[derive(Default)]
pub struct Matrix {
    pub name: String,
    pub layout: Layout,
    /// Files of one sample each share theirs.
    pub labels: Rc<Labels>,
    /// The rows that are about the samples, and not of a gene.
    pub clinical_rows: Vec<Line>,
    /// The text of [`Layout::clinical`] in each row.
    pub beside: Vec<Vec<String>>,
    pub evidence: ScaleClues,
    pub infinite: u64,
    /// The first of the summaries, notes and other rows that were not read.
    pub skipped_rows: Vec<Line>,
    /// The ids of the rows that [`Layout::filter`] left out.
    pub filtered: Vec<String>,
    /// What the numbers leave open about their decimal mark, and the question to ask if that is too much to assume.
    pub doubt: Option<usize>,
    pub question: Option<String>,
    blocks: Vec<Vec<f32>>,
}

/// The matrices of the last import, so that a changed decision does not parse them again.
#[derive(Default)]
pub struct Parsed {
    matrices: RefCell<BTreeMap<String, Rc<Matrix>>>,
}

/// A table to read as a matrix, with the roles that the user gave to its columns.
pub struct Wanted<'a> {
    pub part: &'a Part,
    pub stated: BTreeMap<usize, GridRole>,
}

impl Parsed {
    /// A matrix or a failure for each table.
    pub(super) fn matrices(
        &self,
        tables: &[Wanted],
        marks: Marks,
        measure: Option<&str>,
        names: &GeneNames,
    ) -> Vec<Result<Rc<Matrix>>> {
        let key = |Wanted { part, stated }: &Wanted| {
            let Source { name, stamp, encoding, .. } = &part.source;
            Some(format!("{:?}", (name, stamp.as_ref()?, encoding, &part.rows, stated, marks, measure)))
        };
        let mut earlier = self.matrices.take();
        let kept: Vec<_> = tables.iter().map(|table| earlier.remove(&key(table)?)).collect();
        drop(earlier);
        let (mut matrices, mut room) = (Vec::<Result<Rc<Matrix>>>::new(), MAX_VALUES);
        for (table, kept) in tables.iter().zip(kept) {
            let read = || {
                let mut matrix = Matrix::read(table, marks, measure, names, room)?;
                if let Some(last) = matrices.iter().flatten().next_back().filter(|last| last.labels == matrix.labels) {
                    matrix.labels = last.labels.clone();
                }
                Ok(Rc::new(matrix))
            };
            let matrix = kept.map_or_else(read, Ok);
            if let Ok(matrix) = &matrix {
                room = room.saturating_sub(matrix.height() as u64 * matrix.width() as u64);
                self.matrices.borrow_mut().extend(key(table).map(|key| (key, matrix.clone())));
            }
            matrices.push(matrix);
        }
        matrices
    }
}

impl Matrix {
    pub fn height(&self) -> usize {
        self.labels.ids.len()
    }

    pub fn width(&self) -> usize {
        self.layout.values.len()
    }

    fn rows_in_block(&self) -> usize {
        BLOCK_VALUES.div_ceil(self.width())
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.blocks[index / self.rows_in_block()][index % self.rows_in_block() * self.width()..][..self.width()]
    }

    fn read(table: &Wanted, marks: Marks, measure: Option<&str>, names: &GeneNames, room: u64) -> Result<Self> {
        let (part, source) = (table.part, &table.part.source);
        let layout = Layout::new(part, &table.stated, measure, names)?;
        if layout.stated_rows.is_some_and(|rows| (rows as u64).saturating_mul(layout.values.len() as u64) > room) {
            fail!("{}", too_many_values(source));
        }
        let mut reading = MatrixReader::new(part, layout.clone(), None, room).finish()?;
        let (doubt, verdict) = (reading.notation.doubt(), reading.notation.verdict());
        let question = reading.matrix.question.take().filter(|_| verdict == Verdict::Ambiguous);
        let given = doubt.and_then(|doubt| marks[doubt].filter(|&mark| mark as usize != doubt));
        if let Some(mark) = verdict.mark().or(given) {
            drop(reading);
            reading = MatrixReader::new(part, layout, Some(mark), room).finish()?;
        }
        Ok(Self { doubt, question, labels: Rc::new(reading.labels), ..reading.matrix })
    }
}

fn too_many_values(source: &Source) -> String {
    format!(
        "With {} the study is past the limit of 200 million values or 2 million rows. Give a part of it.",
        source.name
    )
}

struct MatrixReader<'a> {
    part: &'a Part,
    matrix: Matrix,
    labels: Labels,
    notation: Notation,
    room: u64,
    /// A row of one cell. It is a note if no values follow.
    note: Option<Line>,
}

impl<'a> MatrixReader<'a> {
    fn new(part: &'a Part, layout: Layout, decimal: Option<Mark>, room: u64) -> Self {
        let is_clinical = |line: &&Line| layout.odd_rows.get(&line.number) == Some(&GridRole::Clinical);
        let clinical_rows = part.peek.above().iter().filter(is_clinical).cloned().collect();
        let matrix = Matrix { name: part.source.name.clone(), layout, clinical_rows, ..Matrix::default() };
        let (labels, notation) = (Labels::default(), Notation::with(decimal));
        Self { part, matrix, labels, notation, room, note: None }
    }

    fn finish(mut self) -> Result<Self> {
        let (part, source, mut skipped) = (self.part, &self.part.source, Vec::new());
        let mut last_line = self.matrix.layout.last_header_line;
        part.scan_below(last_line, &mut skipped, |row| {
            last_line = row.line;
            self.add(row)
        })?;
        let end = skipped.iter().position(|line| line.cell(0).eq_ignore_ascii_case("!series_matrix_table_end"));
        let is_closed = end.map(|end| skipped.remove(end)).is_some();
        let ruled_out = skipped.iter().filter(|line| part.rows.contains_key(&line.number)).count();
        self.matrix.skipped_rows = skipped;
        let (layout, found) = (&self.matrix.layout, self.labels.ids.len());
        if let Some(stated) =
            layout.stated_rows.filter(|&stated| stated != found + ruled_out + self.matrix.clinical_rows.len())
        {
            let problem = format!(
                "the file ends after {found} rows, and its start says {stated}. Get the whole file, or mend that number."
            );
            return Err(source.fault(last_line, 1, problem));
        } else if layout.format.starts_with("GEO") && !is_closed {
            return Err(source.fault(
                last_line,
                1,
                "the file ends before !series_matrix_table_end. Get the whole file.",
            ));
        } else if found == 0 && !is_closed {
            return Err(source.fault(last_line, 1, "no rows of values follow the header. Get the whole file."));
        }
        self.matrix.blocks.last_mut().map(Vec::shrink_to_fit);
        self.matrix.blocks.iter().for_each(|block| self.matrix.evidence.add(block));
        Ok(self)
    }

    /// Returns whether the row was read.
    fn add(&mut self, row: &Row) -> Result<bool> {
        let (source, layout, cells) = (&self.part.source, &self.matrix.layout, row.cells);
        let id = layout.id.map(|id| cells.get(id).copied().unwrap_or_default());
        let is_note = row.extent() == 1 && cells[0].contains(' ') && !self.labels.ids.is_empty();
        // MAX is a gene.
        let is_summary = |id: &str| {
            is_summary_row(id) || is_summary_label(id) && (layout.is_mixed || !id.eq_ignore_ascii_case("max"))
        };
        let is_of_units = self.labels.ids.is_empty()
            && id == Some("")
            && layout.stated_rows.is_none()
            && cells.iter().all(|cell| number(cell).is_none());
        let is_filtered =
            layout.filter.filter(|filter| cells.get(filter.column).is_some_and(|cell| (filter.is_left_out)(cell)));
        match layout.odd_rows.get(&row.line) {
            Some(GridRole::Clinical) => {
                self.matrix.clinical_rows.push(Line::of(row));
                return Ok(true);
            }
            Some(_) => return Ok(false),
            None if self.part.rows.contains_key(&row.line) => {}
            None if is_filtered.is_some() => {
                self.matrix.filtered.push(id.unwrap_or_default().into());
                return Ok(false);
            }
            None if is_note || is_of_units || is_summary(id.filter(|id| !id.is_empty()).unwrap_or(cells[0])) => {
                self.note = self.note.take().or(is_note.then(|| Line::of(row)));
                return Ok(false);
            }
            None => {}
        }
        let expected = layout.header.extent;
        // A cell of text takes the memory of about ten values.
        let size = (layout.values.len() + 10 * layout.clinical.len()) as u64;
        if let Some(note) = &self.note {
            self.part.faulty_row.replace(Some(note.clone()));
            return Err(source.fault(note.number, 2, "the row has no values. Mend it, or mark it as ignored."));
        } else if cells.len() < expected {
            let problem = format!(
                "the row has {} cells and the header {expected}. Mend the row, or get the whole file.",
                cells.len()
            );
            return Err(source.fault(row.line, cells.len() + 1, problem));
        } else if row.extent() > expected {
            let problem =
                format!("the row has {} cells and the header {expected}. Mend the row or the header.", row.extent());
            return Err(source.fault(row.line, expected + 1, problem));
        } else if self.room < size || self.labels.ids.len() == MAX_ROWS {
            fail!("{}", too_many_values(source));
        }
        self.room -= size;
        self.labels.ids.push(id.map_or_else(|| format!("row {}", row.line), String::from));
        if layout.symbol.or(layout.entrez).is_some() {
            let hint = [layout.symbol, layout.entrez].map(|at| at.map(|at| cells[at]).filter(|cell| !is_missing(cell)));
            // pandas writes `7157.0` in a column that has gaps.
            let entrez = hint[1].unwrap_or_default().trim_end_matches(".0");
            self.labels.hints.push(format!("{}|{entrez}", hint[0].unwrap_or_default()));
        }
        if !layout.clinical.is_empty() {
            self.matrix.beside.push(layout.clinical.iter().map(|&at| cells[at].into()).collect());
        }
        self.add_values(row).map(|()| true)
    }

    // A browser optimises a function only between calls, so the loop over cells stands alone.
    #[inline(never)]
    fn add_values(&mut self, row: &Row) -> Result<()> {
        let size = self.matrix.rows_in_block() * self.matrix.width();
        let Matrix { blocks, layout, infinite, question, .. } = &mut self.matrix;
        if blocks.last().is_none_or(|block| block.len() == size) {
            blocks.push(Vec::with_capacity(size));
        }
        let block = blocks.last_mut().expect("a block was just added");
        let (start, mut notation) = (block.len(), self.notation);
        block.resize(start + layout.values.len(), 0.0);
        for (value, &(at, _)) in block[start..].iter_mut().zip(&layout.values) {
            let cell = row.cells[at];
            *value = match notation.read(cell).map(|number| number as f32) {
                Some(value) if value.is_finite() => value + 0.0,
                Some(_) if cell.to_lowercase().contains("inf") => {
                    *infinite += 1;
                    f32::NAN
                }
                None if is_missing(cell) || cell.eq_ignore_ascii_case("none") => f32::NAN,
                None if self.part.kind == MUTATIONS => is_mutated(cell).map(f32::from).ok_or_else(|| {
                    let problem = format!("{} could be mutated or wild type. Write 1, 0 or NA.", quoted(cell));
                    self.part.source.fault(row.line, at + 1, problem)
                })?,
                _ => {
                    let problem = format!("{} is not a number that can be used. Mend it, or write NA.", quoted(cell));
                    return Err(self.part.source.fault(row.line, at + 1, problem));
                }
            };
        }
        self.notation = notation;
        if question.is_none() && self.notation.has_doubt() {
            let (at, _) = layout
                .values
                .iter()
                .find(|&&(column, _)| Notation::is_doubtful(row.cells[column]))
                .unwrap_or(&layout.values[0]);
            *question = Some(self.part.source.fault(row.line, at + 1, two_readings(row.cells[*at])).message);
        }
        Ok(())
    }
}
