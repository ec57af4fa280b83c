//! Which way round a matrix is, and what its samples are called.

use std::rc::Rc;

use super::{
    Work, form,
    matrix::Matrix,
    naming::share_of_genes,
    peek::heads_genes,
    sheet::{CLS, Sheet},
};
use crate::{
    Result, fail,
    formats::{
        cells::{is_id_name, is_missing, is_named, number, slug},
        source::file_name,
    },
    study::ids::{Index, barcode},
};

/// A matrix seen as genes by samples.
pub struct Oriented {
    pub matrix: Rc<Matrix>,
    pub is_transposed: bool,
    pub samples: Vec<String>,
}

/// A file's name without folders or the endings of formats.
pub fn stem(path: &str) -> &str {
    let endings = "gz zip txt tsv csv tab xlsx gct cls counts count htseq fpkm fpkm-uq rna_seq augmented_star_gene_counts \
                   results genes sf out readspergene";
    let mut name = file_name(path);
    while let Some((start, ending)) = name.rsplit_once('.')
        && !start.is_empty()
        && endings.split_whitespace().any(|own| own.eq_ignore_ascii_case(ending))
    {
        name = start;
    }
    name
}

pub fn folder(path: &str) -> &str {
    path.rsplit(['/', '\\']).nth(1).unwrap_or_default()
}

impl Oriented {
    pub fn gene_ids(&self) -> Vec<&str> {
        if self.is_transposed { columns(&self.matrix) } else { rows(&self.matrix) }
    }

    pub fn value(&self, gene: usize, sample: usize) -> f32 {
        if self.is_transposed { self.matrix.row(sample)[gene] } else { self.matrix.row(gene)[sample] }
    }

    /// The clinical columns that stand beside the genes when samples are rows.
    pub fn sheet_beside(&self) -> Option<Sheet> {
        let (matrix, layout) = (&self.matrix, &self.matrix.layout);
        let id = Some(layout.header.cell(layout.id)).filter(|name| is_id_name(name)).unwrap_or("id");
        let header = [id].into_iter().chain(layout.clinical.iter().map(|&at| layout.header.cell(at))).map(String::from);
        let rows =
            self.samples.iter().zip(&matrix.beside).map(|(id, cells)| [id].into_iter().chain(cells).cloned().collect());
        (self.is_transposed && !layout.clinical.is_empty())
            .then(|| Sheet::new(&matrix.name, "columns of the matrix", header.collect(), rows.collect()))
    }
}

fn rows(matrix: &Matrix) -> Vec<&str> {
    matrix.labels.ids.iter().map(String::as_str).collect()
}

fn columns(matrix: &Matrix) -> Vec<&str> {
    matrix.layout.values.iter().map(|value| value.1.as_str()).collect()
}

pub fn orient(matrices: Vec<Rc<Matrix>>, sheets: &[Sheet], work: &mut Work) -> Result<Vec<Oriented>> {
    let mut oriented = Vec::new();
    for matrix in matrices {
        let mut is_transposed = false;
        if !matrix.layout.is_oriented {
            let found = if matrix.layout.is_mixed { Some(true) } else { has_samples_in_rows(&matrix, sheets, work) };
            let settled = form::orientation(&rows(&matrix), &columns(&matrix), found, &mut work.decisions)?;
            if settled.is_none() {
                let (name, row, column) = (&matrix.name, &matrix.labels.ids[0], &matrix.layout.values[0].1);
                work.decisions.ask(format!(
                    "Are the genes of {name} its rows (such as \"{row}\") or its columns (such as \"{column}\")?"
                ));
            } else if settled == Some(false) {
                check_no_sample_is_lost(&matrix)?;
            }
            is_transposed = settled == Some(true);
        }
        let samples = if is_transposed { rows(&matrix) } else { columns(&matrix) };
        oriented.push(Oriented { samples: samples.into_iter().map(String::from).collect(), matrix, is_transposed });
    }
    name_by_files(&mut oriented, sheets, work);
    Ok(oriented)
}

/// Before it was known that rows are genes, a sample called "Treatment A" may have passed for a clinical column.
fn check_no_sample_is_lost(matrix: &Matrix) -> Result<()> {
    for (place, &at) in matrix.layout.clinical.iter().enumerate() {
        let mut cells = matrix.beside.iter().map(|row| &row[place]).filter(|cell| !is_missing(cell)).peekable();
        if cells.peek().is_some() && cells.all(|cell| number(cell).is_some()) {
            fail!(
                "In {}, the column \"{}\" could be a sample or a clinical column. If it is a sample, head the column \
                 of ids \"gene\"; otherwise remove it.",
                matrix.name,
                matrix.layout.header.cell(at)
            );
        }
    }
    Ok(())
}

fn has_samples_in_rows(matrix: &Matrix, sheets: &[Sheet], work: &Work) -> Option<bool> {
    let sides = [columns(matrix), rows(matrix)];
    let some = |ids: &[&'_ str]| -> Vec<String> {
        ids.iter().step_by(ids.len().div_ceil(2_000)).map(|id| id.to_string()).collect()
    };
    let sides = sides.each_ref().map(|side| some(side));
    // Whether the rows, and not the columns, are the side that mostly passes a test.
    let are_rows = |share: &dyn Fn(&[String]) -> f64| {
        let [columns, rows] = sides.each_ref().map(|side| share(side));
        (columns.max(rows) >= 0.4 && columns.min(rows) < 0.5 * columns.max(rows)).then_some(rows > columns)
    };
    let share = |ids: &[String], test: &dyn Fn(&str) -> bool| {
        ids.iter().filter(|id| test(id)).count() as f64 / ids.len() as f64
    };
    let by_genes = are_rows(&|ids| share_of_genes(ids.iter().map(String::as_str), &work.names)).map(|are| !are);
    let by_clinical = || {
        let listed = Index::new(sheets.iter().flat_map(|sheet| sheet.rows.iter().flat_map(|row| row.iter().take(2))));
        are_rows(&|ids| share(ids, &|id| !listed.rows(id).is_empty()))
    };
    let by_ids = || {
        are_rows(&|ids| {
            share(ids, &|id| barcode(id).is_some() || id.starts_with("GSM") || slug(id).starts_with("sample"))
        })
    };
    let names_genes = heads_genes(matrix.layout.header.cell(matrix.layout.id));
    let (height, width) = (matrix.height(), matrix.width());
    let by_shape = (height >= 1_000 && height > 5 * width || width >= 5_000 && width > 5 * height || width == 1)
        .then_some(width > height);
    by_genes.or_else(by_clinical).or_else(by_ids).or(names_genes.then_some(false)).or(by_shape)
}

/// A file of one sample takes its id from GDC's sample sheet, or else from its own name or folder.
fn name_by_files(matrices: &mut [Oriented], sheets: &[Sheet], work: &mut Work) {
    let mut listed = std::collections::HashMap::new();
    for sheet in sheets {
        let column = |names: &[&str]| sheet.header.iter().position(|name| is_named(name, names));
        if let Some((file, sample)) = column(&["file_name", "filename", "file"]).zip(column(&["sample_id", "sample"])) {
            // GDC repeats the id, after a comma, for a file made from several aliquots.
            listed.extend(
                sheet
                    .rows
                    .iter()
                    .map(|row| (stem(&row[file]).to_lowercase(), row[sample].split(',').next().unwrap_or_default())),
            );
        }
    }
    let mut single: Vec<&mut Oriented> = matrices.iter_mut().filter(|own| own.matrix.layout.is_one_sample).collect();
    let are_alike = single.len() > 1 && single.iter().all(|own| stem(&own.matrix.name) == stem(&single[0].matrix.name));
    let mut unlisted = Vec::new();
    for own in &mut single {
        let path = &own.matrix.name;
        let name = if are_alike && !folder(path).is_empty() { folder(path) } else { stem(path) };
        let id = listed.get(&name.to_lowercase()).copied();
        unlisted.extend((id.is_none() && !listed.is_empty()).then(|| name.to_string()));
        own.samples = vec![id.unwrap_or(name).into()];
    }
    work.review.list("Files", "Not in the sample sheet; named after themselves", unlisted);
}

/// Gives a CLS file's labels the ids of the matrix with as many samples, and of the same name if there are several.
pub fn label_by_position(sheet: &mut Sheet, matrices: &[Oriented]) -> Result<()> {
    if sheet.format != CLS {
        return Ok(());
    }
    let mut fitting: Vec<&Oriented> = matrices.iter().filter(|own| own.samples.len() == sheet.rows.len()).collect();
    if fitting.len() > 1 {
        fitting.retain(|own| stem(&own.matrix.name) == stem(&sheet.name));
    }
    let [matrix] = fitting[..] else {
        let (name, count) = (&sheet.name, sheet.rows.len());
        fail!(
            "{name} labels {count} samples by position, and no single matrix has that many. Give it with its \
             own matrix, under the same name."
        );
    };
    sheet.header.insert(0, "sample".into());
    sheet.rows.iter_mut().zip(&matrix.samples).for_each(|(row, id)| row.insert(0, id.clone()));
    Ok(())
}
