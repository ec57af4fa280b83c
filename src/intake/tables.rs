//! Reading the matrices and the clinical tables, and saying what each holds.

use std::rc::Rc;

use super::{
    Bundle, Work, cls,
    decisions::select,
    flags::MEASURE,
    grid::RoleGrid,
    grouping,
    kinds::{CLINICAL, EXPRESSION, FEW_FILES, Guess, UNUSED, names_samples},
    layout::Layout,
    matrix::{Matrix, Wanted},
    orientation::{self, Oriented},
    parts::Part,
    sheet::Sheet,
    twins,
};
use crate::{
    Result, error,
    study::{counted, ids::Index},
};

pub fn read(
    parts: &[Part],
    guesses: &[Guess],
    bundle: &Bundle,
    work: &mut Work,
) -> Result<(Vec<Oriented>, Vec<Sheet>)> {
    let mut matrices = read_matrices(parts, guesses, bundle, work)?;
    let mut sheets = Vec::new();
    for (part, matrix) in &matrices {
        sheets.extend(Sheet::inside_matrix(part, &matrix.layout));
        matrix.doubt.and_then(|doubt| work.decimals.settle(doubt, matrix.question.clone(), &mut work.decisions));
    }
    if let Some((part, empty)) = matrices.first().filter(|_| matrices.iter().all(|(_, matrix)| matrix.height() == 0)) {
        let problem = error!(
            "{} describes {} samples but holds no values, as is usual for RNA-seq in GEO. Add the matrix from the \
             series' supplementary files; this file then serves as its clinical table.",
            empty.name,
            empty.width()
        );
        return Err(work.review.blame(part, problem));
    }
    for (part, empty) in matrices.extract_if(.., |(_, matrix)| matrix.height() == 0) {
        work.review.file(part.index, "GEO characteristics", format!("{} samples, no values", empty.width()));
    }
    if let Some(layout) = matrices.iter().map(|(_, matrix)| &matrix.layout).find(|layout| layout.measures.len() > 1) {
        work.decisions.offer(MEASURE.control("", select(layout.measures.iter().map(String::as_str)), &layout.measure));
        work.decisions.given(MEASURE).inspect(|_| work.decisions.record(MEASURE, &layout.measure));
    }
    sheets.extend(read_sheets(parts, &matrices, work)?);

    let mut matrices = orientation::orient(matrices, &sheets, work)?;
    describe(&matrices, parts, work);
    if !work.decisions.is_open() {
        grouping::mark_normal_files(&mut matrices, parts, work)?;
        twins::keep_one(&mut matrices, parts, work)?;
    }
    for sheet in sheets.iter().filter(|sheet| matrices.is_empty() && sheet.format == cls::CLS) {
        work.review.set_aside(sheet.part, "It labels the columns of a matrix by position. Add that matrix.");
    }
    sheets.retain(|sheet| work.review.files[sheet.part].kind != UNUSED);
    for sheet in &mut sheets {
        let part = &parts[sheet.part];
        if !work.decisions.is_open() {
            cls::complete(sheet, &matrices, work).map_err(|fault| work.review.blame(part, fault))?;
        }
        sheet.stated = part.column_roles(&sheet.header, &mut work.decisions)?;
        if !sheet.is_inside {
            work.review.files[part.index].grids = vec![RoleGrid::of_sheet(part, sheet, None)];
        }
    }
    sheets.extend(matrices.iter().filter_map(Oriented::sheet_beside));
    for sheet in &sheets {
        parts[sheet.part].check_encoding(sheet.header.iter().chain(sheet.rows.iter().flatten()), work);
    }
    matrices.iter().for_each(|matrix| parts[matrix.part].check_encoding(matrix.samples.iter(), work));
    matrices.first().inspect(|first| work.review.preview(first));
    Ok((matrices, sheets))
}

/// A table that only seemed to be a matrix is set aside if it cannot be read as one, and another can.
fn read_matrices<'a>(
    parts: &'a [Part],
    guesses: &[Guess],
    bundle: &Bundle,
    work: &mut Work,
) -> Result<Vec<(&'a Part, Rc<Matrix>)>> {
    let mut wanted = Vec::new();
    for part in parts.iter().filter(|part| part.kind == EXPRESSION) {
        wanted.push(Wanted { part, stated: part.column_roles(part.peek.headings(), &mut work.decisions)? });
    }
    let read = bundle.parsed.matrices(&wanted, work.decimals.given, work.decisions.given(MEASURE), &work.names);
    let (has_others, mut matrices) = (read.iter().any(Result::is_ok), Vec::new());
    for (Wanted { part, stated }, matrix) in wanted.into_iter().zip(read) {
        match matrix {
            Ok(matrix) => matrices.push((part, matrix)),
            Err(fault) if has_others && !part.is_stated && !guesses[part.index].is_evident => {
                work.review.set_aside(part.index, &fault.message);
            }
            Err(fault) => {
                if part.peek.header.extent > 1 {
                    let layout = Layout::corrected(part, &stated, &work.names);
                    work.review.files[part.index].grids =
                        vec![RoleGrid::of_matrix(part, &layout, None, layout.is_mixed)];
                }
                return Err(work.review.blame(part, fault));
            }
        }
    }
    Ok(matrices)
}

/// A table that cannot be read is set aside if it names none of the samples.
fn read_sheets(parts: &[Part], matrices: &[(&Part, Rc<Matrix>)], work: &mut Work) -> Result<Vec<Sheet>> {
    let mut sheets = Vec::new();
    for part in parts.iter().filter(|part| part.kind == CLINICAL) {
        let is_stray = || {
            let ids = matrices
                .iter()
                .flat_map(|(_, matrix)| matrix.layout.values.iter().map(|(_, name)| name).chain(&matrix.labels.ids));
            let has_named_samples = matrices.iter().any(|(_, matrix)| !matrix.layout.is_one_sample);
            !part.is_stated
                && has_named_samples
                && !cls::is_cls(&part.peek)
                && !names_samples(&part.peek, &Index::new(ids))
        };
        match Sheet::read(part) {
            Ok(sheet) => {
                let content =
                    format!("{}, {}", counted(sheet.rows.len(), "row"), counted(sheet.header.len(), "column"));
                work.review.file(part.index, sheet.format, content);
                sheets.push(sheet);
            }
            Err(fault) if is_stray() => work.review.set_aside(part.index, &fault.message),
            Err(fault) => {
                if part.peek.header.extent > 1 {
                    let stated = part.column_roles(part.peek.headings(), &mut work.decisions)?;
                    work.review.files[part.index].grids = vec![RoleGrid::of_unread(part, &stated)];
                }
                return Err(work.review.blame(part, fault));
            }
        }
    }
    Ok(sheets)
}

fn describe(matrices: &[Oriented], parts: &[Part], work: &mut Work) {
    let is_one_of_many = |a: &Oriented, b: &Oriented| {
        (matrices.len() > FEW_FILES || a.matrix.layout.is_one_sample)
            && a.matrix.layout.format == b.matrix.layout.format
            && a.samples.len() == b.samples.len()
    };
    for run in matrices.chunk_by(is_one_of_many) {
        let (first, layout) = (&run[0], &run[0].matrix.layout);
        let measure = if layout.measures.len() > 1 { format!(", column {}", layout.measure) } else { String::new() };
        let side = if first.is_transposed { "column" } else { "row" };
        let samples = counted(run.iter().map(|matrix| matrix.samples.len()).sum(), "sample");
        let files = if run.len() > 1 {
            format!(", in this and {} more", counted(run.len() - 1, "file"))
        } else {
            String::new()
        };
        let content = format!("{} of genes, {samples}{measure}{files}", counted(first.gene_ids().len(), side));
        work.review.file(first.part, if layout.format == "matrix" { "" } else { layout.format }, content);
        let grid = RoleGrid::of_matrix(&parts[first.part], layout, Some(&first.matrix), first.is_transposed);
        work.review.files[first.part].grids = vec![grid];
        run[1..].iter().for_each(|other| work.review.files[other.part].is_folded = true);
    }
    for Oriented { part, matrix, is_transposed, .. } in matrices {
        let (layout, stated_rows) = (&matrix.layout, &parts[*part].rows);
        let unread = matrix.skipped_rows.iter().filter(|line| !stated_rows.contains_key(&line.number));
        let labels = unread.map(|line| {
            layout.id.map(|id| line.cell(id)).filter(|id| !id.is_empty()).unwrap_or(line.cell(0)).to_string()
        });
        let (filtered, others): (Vec<String>, Vec<String>) = labels.partition(|label| matrix.filtered.contains(label));
        work.review.list("Rows", "Left out: summaries and notes", others);
        if let Some(filter) = layout.filter.filter(|_| !filtered.is_empty()) {
            work.review.list("Rows", filter.reason, matrix.filtered.clone());
        }
        let headings =
            |columns: &[usize]| columns.iter().map(|&at| layout.header.cell(at).to_string()).collect::<Vec<_>>();
        let why = if *is_transposed { "Read as clinical data, not as genes" } else { "Not read as values" };
        work.review.list("Columns", why, headings(&layout.clinical));
        work.review.list("Columns", "Left out: summaries and tests, not samples", headings(&layout.summaries));
    }
    let infinite: u64 = matrices.iter().map(|oriented| oriented.matrix.infinite).sum();
    if infinite > 0 {
        work.review.caution(format!("{infinite} values are infinite, as the log of 0 is. They count as missing."));
    }
}
