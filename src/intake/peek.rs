//! The first rows of a table: enough to tell its kind and find its header.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow,
};

use super::{columns::Columns, grid::GridRole, mixed::NARROW};
use crate::{
    Result,
    formats::{
        cells::{is_missing, is_named, number, slug},
        gene_names::GeneNames,
        rows::Row,
        source::Source,
    },
    study::Endpoint,
};

const ROWS: usize = 40;
/// A table of patients is seen whole, so that the order of its rows cannot change what a column is taken for.
const PATIENT_ROWS: usize = 5_000;
const MAX_CELLS: usize = 2_000_000;

/// What the cell above the ids is called.
const CORNERS: &str = "gene genes gene_id geneid gene_name gene_symbol symbol hugo_symbol id id_ref name probe probe_id \
    probeset feature ensembl ensembl_id entrez entrez_id sample samples sample_id sampleid patient patient_id";
/// Words that name a clinical column, and never a sample.
const CLINICAL_WORDS: &str = "age sex gender stage grade group batch status event time days months years survival \
    phenotype condition class subtype histology tissue type cohort futime fustat censored treatment diagnosis";

#[derive(Clone, Default)]
pub struct Line {
    pub number: u64,
    pub cells: Vec<String>,
    /// The number of cells up to the last that is filled.
    pub extent: usize,
}

impl Line {
    pub fn of(row: &Row) -> Self {
        Self { number: row.line, cells: row.cells.iter().map(|cell| cell.to_string()).collect(), extent: row.extent() }
    }

    /// Whether two cells after the first say the same, as in a row of groups.
    fn has_repeats(&self) -> bool {
        let mut seen = BTreeSet::new();
        self.cells.iter().skip(1).any(|cell| !cell.is_empty() && !seen.insert(cell))
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// Whether a cell after the first is a number.
    pub fn has_numbers(&self) -> bool {
        self.cells.iter().skip(1).any(|cell| number(cell).is_some())
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

#[derive(Default)]
pub struct Peek {
    /// The lines before the table that start with `#`, or in GEO's files with `!` or `^`.
    pub preamble: Vec<Line>,
    /// The rows from the first title on.
    pub lines: Vec<Line>,
    /// The columns' names. It has no cells if the file has one column.
    pub header: Line,
    /// What each column seems to hold.
    pub columns: Columns,
    /// Whether `lines` runs to the end of the file.
    pub is_whole: bool,
    /// The rows that the user ruled out.
    pub ignored: Vec<Line>,
}

pub fn is_aside(row: &Row) -> bool {
    // The head of a series matrix is often pasted with a row for each sample.
    let is_turned = || row.cells.get(1).is_some_and(|cell| cell.starts_with('!'));
    row.is_comment() || row.cells[0].starts_with(['!', '^']) && !is_turned()
}

pub fn is_corner(name: &str) -> bool {
    CORNERS.split_whitespace().any(|corner| corner == slug(name))
}

/// Whether the cell above the ids says that they are genes.
pub fn heads_genes(name: &str) -> bool {
    let starts_with = |words: &[&str]| words.iter().any(|word| slug(name).starts_with(word));
    starts_with(&["gene", "probe", "entrez", "ensembl", "transcript"]) && !starts_with(&["genetic", "genera"])
        || is_corner(name) && !is_named(name, &["id", "name"]) && !starts_with(&["sample", "patient"])
}

/// A name such as `age` or `os_time`, but not `group_1`.
pub fn is_clinical_name(name: &str) -> bool {
    let has_word = || slug(name).split('_').any(|part| CLINICAL_WORDS.split_whitespace().any(|word| word == part));
    let without_unit = name.split_once(['(', '[']).filter(|(_, unit)| !Endpoint::unit_in(unit).is_empty());
    let stem = without_unit.map_or(name, |(stem, _)| stem);
    name.len() < 40
        && !name.contains(|letter: char| letter.is_ascii_digit())
        && (has_word() || is_named(stem, &["os", "pfs", "dfs", "rfs", "relapse", "recurrence"]))
}

impl Peek {
    /// `stated` has the roles that the user gave to rows.
    pub fn new(source: &Source, stated: &BTreeMap<u64, GridRole>, names: &GeneNames) -> Result<Self> {
        let (mut peek, mut cells, mut wanted) = (Self::default(), 0, ROWS);
        let header_line = stated.iter().find(|(_, role)| **role == GridRole::Header).map(|(line, _)| *line);
        peek.is_whole = true;
        source.scan(|row| {
            let (line, role) = (Line::of(row), stated.get(&row.line));
            if role == Some(&GridRole::Ignored) {
                peek.ignored.push(line);
            } else if role.is_some() || !is_aside(row) {
                if peek.lines.is_empty() && peek.is_gct() {
                    wanted += line.cell(3).parse::<usize>().unwrap_or(0).min(10_000);
                } else if (peek.lines.len() < 5 || header_line == Some(row.line))
                    && line.extent <= NARROW
                    && row.cells.iter().any(|cell| is_clinical_name(cell))
                {
                    wanted = wanted.max(PATIENT_ROWS);
                }
                wanted += usize::from(header_line.is_some_and(|header| row.line < header));
                peek.lines.push(line);
            } else if peek.lines.len() < 5 {
                peek.preamble.push(line);
            }
            cells += row.cells.len();
            let is_enough = peek.lines.len() >= wanted || cells > MAX_CELLS;
            peek.is_whole = !is_enough;
            Ok(if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        peek.header = match peek.lines.iter().position(|line| Some(line.number) == header_line) {
            Some(at) => with_corner(peek.lines[at].clone(), &peek.lines[at + 1..]),
            None => peek.find_header().unwrap_or_default(),
        };
        peek.columns = Columns::of(&peek, names, None);
        Ok(peek)
    }

    pub fn is_gct(&self) -> bool {
        self.preamble.iter().any(|line| ["#1.2", "#1.3"].contains(&line.cell(0)))
    }

    pub fn has_preamble(&self, start: &str) -> bool {
        self.preamble.iter().any(|line| line.cell(0).to_lowercase().starts_with(start))
    }

    pub fn is_series_matrix(&self) -> bool {
        self.has_preamble("!series_matrix_table_begin") || self.has_preamble("!sample_geo_accession")
    }

    /// The rows below the header.
    pub fn body(&self) -> &[Line] {
        &self.lines[self.lines.partition_point(|line| line.number <= self.header.number)..]
    }

    /// The rows above the header, such as titles.
    pub fn above(&self) -> &[Line] {
        &self.lines[..self.lines.partition_point(|line| line.number < self.header.number)]
    }

    pub fn headings(&self) -> &[String] {
        &self.header.cells[..self.header.extent]
    }

    /// One column's cells below the header.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.body().iter().map(move |line| line.cell(column))
    }

    pub fn column(&self, names: &[&str]) -> Option<usize> {
        let slugs: Vec<String> = self.header.cells.iter().take(300).map(|name| slug(name)).collect();
        names.iter().find_map(|name| slugs.iter().position(|heading| heading == name))
    }

    fn find_header(&self) -> Option<Line> {
        if self.is_gct() {
            return self.lines.get(1).cloned();
        }
        let mut extents: Vec<usize> = self.lines.iter().map(|line| line.extent).filter(|&extent| extent > 1).collect();
        extents.sort_unstable();
        let width = *extents.get(extents.len() / 2)?;
        let is_wide = |line: &Line| {
            line.extent + 1 >= width
                && (line.filled() > 1
                    || width == 2
                        && (line.extent == 2 || is_clinical_name(line.cell(0)) && !line.cell(0).contains(' ')))
        };
        let at = self.lines.iter().position(is_wide)?;
        let (first, below) = (&self.lines[at], &self.lines[at + 1..]);
        if let [next, third, ..] = below
            && first.extent < width
            && (is_corner(next.cell(0))
                || !next.has_numbers()
                    && third.has_numbers()
                    && next.filled() + 1 >= width
                    && next.cells[1..].iter().all(|cell| !is_missing(cell)))
        {
            return Some(next.clone());
        }
        if let [next, third, ..] = below
            && first.has_repeats()
            && !is_named(first.cell(0), &["hybridization_ref"])
            && !first.has_numbers()
            && !next.has_numbers()
            && third.has_numbers()
            && next.filled() + 1 >= width
            && (is_corner(next.cell(0))
                || next.cell(0) == first.cell(0)
                || first.cell(0).is_empty() && !next.has_repeats())
        {
            return Some(under_groups(first, next));
        }
        let above = self.preamble.iter().rfind(|line| line.number < first.number);
        if let Some(above) = above.filter(|above| above.extent == width && above.cell(0).starts_with('#'))
            && (first.has_numbers() && !above.has_numbers() || is_corner(above.cell(0)))
            && !is_corner(first.cell(0))
        {
            let mut header = above.clone();
            header.cells[0] = header.cells[0].trim_start_matches(['#', ' ']).into();
            return Some(header);
        }
        Some(with_corner(first.clone(), below))
    }
}

/// R writes no heading above its row names.
fn with_corner(mut header: Line, below: &[Line]) -> Line {
    let longer = below.iter().filter(|line| line.extent == header.extent + 1).count();
    let is_short = if header.cells.len() == header.extent {
        longer > 0 && 2 * below.iter().filter(|line| line.cells.len() > header.extent).count() > below.len()
    } else {
        2 * longer > below.len() && !is_corner(header.cell(0))
    };
    if is_short && !header.cell(0).is_empty() {
        header.cells.insert(0, String::new());
        header.extent += 1;
    }
    header
}

/// The lower row of a header whose upper row groups the columns. Names that are repeated take their group's too.
fn under_groups(groups: &Line, names: &Line) -> Line {
    let mut header = names.clone();
    if names.has_repeats() {
        for (name, group) in header.cells.iter_mut().zip(&groups.cells).filter(|(name, group)| name != group) {
            *name = format!("{group} {name}").trim().into();
        }
    }
    header
}
