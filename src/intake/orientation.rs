//! Which way round a matrix is, and what its samples are called.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    rc::Rc,
};

use super::{
    Work,
    flags::ORIENTATION,
    form,
    grid::GridRole,
    matrix::Matrix,
    naming::share_of_genes,
    parts::Part,
    sheet::{BESIDE, Sheet},
};
use crate::{
    Result, error,
    formats::{
        cells::{is_id_name, is_missing, is_named, number, slug},
        gene_names::is_transcript,
        source::file_name,
    },
    study::ids::{Index, barcode},
};

/// A matrix seen as genes by samples.
pub struct Oriented {
    /// The index of its part.
    pub part: usize,
    pub matrix: Rc<Matrix>,
    pub is_transposed: bool,
    pub samples: Vec<String>,
    /// Whether all its samples are normal tissue, by the file's name or the user's word.
    pub is_normal: bool,
}

/// A file's name without folders or the endings of formats.
pub fn stem(path: &str) -> &str {
    let endings = "gz zip txt tsv csv tab xlsx gct cls counts count htseq fpkm fpkm-uq rna_seq augmented_star_gene_counts \
                   results genes isoforms sf out readspergene rcc xls";
    let mut name = file_name(path);
    while let Some((start, ending)) = name.rsplit_once('.')
        && !start.is_empty()
        && endings.split_whitespace().any(|known| known.eq_ignore_ascii_case(ending))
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

    /// Whether its rows are transcripts, of which a gene has several.
    pub fn has_transcripts(&self) -> bool {
        let ids = self.gene_ids();
        let some = ids.iter().step_by(ids.len().div_ceil(100).max(1));
        // An array's probes are named after RefSeq's transcripts too, and must not be added up.
        let is_counted =
            |id: &str| is_transcript(id) && (id.starts_with("ENS") || !self.matrix.layout.measure.is_empty());
        is_named(self.matrix.layout.corner(), &["transcript_id", "transcript", "tx", "tx_id", "isoform_id"])
            || 2 * some.clone().filter(|id| is_counted(id)).count() > some.count()
    }

    /// The clinical data that stand beside the genes: in columns when samples are rows, and otherwise in rows.
    pub fn sheet_beside(&self) -> Option<Sheet> {
        let (matrix, layout) = (&self.matrix, &self.matrix.layout);
        let id = Some(layout.corner()).filter(|name| is_id_name(name) && self.is_transposed).unwrap_or("id");
        let mut header = vec![id.to_string()];
        let mut rows: Vec<Vec<String>> = self.samples.iter().map(|id| vec![id.clone()]).collect();
        let mut stated = BTreeMap::from([(0, GridRole::Id)]);
        if self.is_transposed {
            header.extend(layout.clinical.iter().map(|&at| layout.header.cell(at).into()));
            rows.iter_mut().zip(&matrix.beside).for_each(|(row, cells)| row.extend_from_slice(cells));
            stated.extend(
                layout.clinical.iter().zip(1..).filter_map(|(at, place)| Some((place, *layout.stated.get(at)?))),
            );
        }
        for line in matrix.clinical_rows.iter().filter(|_| !self.is_transposed) {
            let label =
                layout.id.map(|id| line.cell(id)).filter(|label| !label.is_empty() && *label != layout.corner());
            header.push(label.unwrap_or("group").into());
            rows.iter_mut().zip(&layout.values).for_each(|(row, (at, _))| row.push(line.cell(*at).into()));
        }
        let has_columns = header.len() > 1;
        has_columns.then(|| Sheet {
            stated,
            is_inside: true,
            ..Sheet::new(self.part, &matrix.name, BESIDE, header, rows)
        })
    }
}

fn rows(matrix: &Matrix) -> Vec<&str> {
    matrix.labels.ids.iter().map(String::as_str).collect()
}

fn columns(matrix: &Matrix) -> Vec<&str> {
    matrix.layout.values.iter().map(|(_, heading)| heading.as_str()).collect()
}

pub fn orient(matrices: Vec<(&Part, Rc<Matrix>)>, sheets: &[Sheet], work: &mut Work) -> Result<Vec<Oriented>> {
    let mut oriented = Vec::new();
    for (part, matrix) in matrices {
        let mut is_transposed = false;
        if !matrix.layout.is_oriented {
            let has_stated = |role: GridRole| matrix.layout.stated.values().any(|stated| *stated == role);
            let found = match () {
                _ if matrix.layout.is_mixed => Some(true),
                _ if has_stated(GridRole::Sample) || has_stated(GridRole::Gene) => Some(!matrix.layout.has_gene_rows),
                _ => has_samples_in_rows(&matrix, sheets, work),
            };
            let settled = form::orientation(part, &rows(&matrix), &columns(&matrix), found, &mut work.decisions)?;
            let general = ORIENTATION.control("", settled);
            let control = part.control(ORIENTATION.flag, general.widget, &general.value);
            if settled.is_none() {
                let (name, row, (_, column)) = (&matrix.name, &matrix.labels.ids[0], &matrix.layout.values[0]);
                work.decisions.offer(control);
                work.decisions.ask(format!(
                    "Are the genes of {name} its rows (such as \"{row}\") or its columns (such as \"{column}\")?"
                ));
            } else {
                work.review.files[part.index].controls.push(control);
            }
            if settled == Some(false) {
                check_no_sample_is_lost(&matrix).map_err(|fault| work.review.blame(part, fault))?;
            }
            is_transposed = settled == Some(true);
        }
        let samples = if is_transposed { rows(&matrix) } else { columns(&matrix) };
        let samples = samples.into_iter().map(String::from).collect();
        oriented.push(Oriented { part: part.index, samples, matrix, is_transposed, is_normal: false });
    }
    name_by_files(&mut oriented, sheets, work);
    Ok(oriented)
}

/// Before it was known that rows are genes, a sample called "Treatment A" may have passed for a clinical column.
fn check_no_sample_is_lost(matrix: &Matrix) -> Result<()> {
    for (place, &at) in matrix.layout.clinical.iter().enumerate() {
        let mut cells = matrix.beside.iter().map(|row| &row[place]).filter(|cell| !is_missing(cell)).peekable();
        if cells.peek().is_some() && cells.all(|cell| number(cell).is_some()) {
            let heading = matrix.layout.header.cell(at);
            let problem = error!(
                "In {}, the column \"{heading}\" could be a sample. Mark it as one, or as ignored.",
                matrix.name
            );
            return Err(problem.remedy("columns", &format!("{heading}=sample|ignored")));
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
        let could_be_id = |(at, cell): &(usize, &String)| *at < 2 || number(cell).is_none();
        let rows = sheets.iter().flat_map(|sheet| &sheet.rows);
        let listed =
            Index::new(rows.flat_map(|row| row.iter().take(30).enumerate().filter(could_be_id)).map(|(_, cell)| cell));
        are_rows(&|ids| share(ids, &|id| !listed.rows(id).is_empty()))
    };
    let by_ids = || {
        are_rows(&|ids| {
            share(ids, &|id| barcode(id).is_some() || id.starts_with("GSM") || slug(id).starts_with("sample"))
        })
    };
    let names_genes = matrix.layout.has_gene_rows;
    let (height, width) = (matrix.height(), matrix.width());
    let by_shape = (height >= 1_000 && height > 5 * width || width >= 5_000 && width > 5 * height || width == 1)
        .then_some(width > height);
    by_genes.or_else(by_clinical).or_else(by_ids).or(names_genes.then_some(false)).or(by_shape)
}

/// A file of one sample takes its id from GDC's sample sheet, or else from its own name or folder.
fn name_by_files(matrices: &mut [Oriented], sheets: &[Sheet], work: &mut Work) {
    let mut listed = HashMap::new();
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
    let mut single: Vec<&mut Oriented> =
        matrices.iter_mut().filter(|oriented| oriented.matrix.layout.is_one_sample).collect();
    let mut folders = HashMap::<String, BTreeSet<String>>::new();
    for path in single.iter().map(|file| &file.matrix.name) {
        folders.entry(stem(path).into()).or_default().insert(folder(path).into());
    }
    // An RCC file names its sample too. That name counts if it tells the files apart, unless a table lists the files.
    let inner_names: BTreeSet<&String> = single.iter().map(|file| &file.matrix.layout.inner_name).collect();
    let is_listed = |name: &str| sheets.iter().flat_map(|sheet| &sheet.rows).flatten().any(|cell| stem(cell) == name);
    let by_inner_name = inner_names.len() == single.len()
        && !inner_names.contains(&String::new())
        && !single.iter().take(3).any(|file| is_listed(stem(&file.matrix.name)));
    let mut unlisted = Vec::new();
    for file in &mut single {
        let path = &file.matrix.name;
        // Salmon and kallisto give every sample's file one name, in a folder of its own.
        let is_common =
            folders[stem(path)].len() > 1 && (folders.len() == 1 || ["quant", "abundance"].contains(&stem(path)));
        let name = match () {
            _ if by_inner_name => &file.matrix.layout.inner_name,
            _ if is_common && !folder(path).is_empty() => folder(path),
            _ => stem(path),
        };
        let id = listed.get(&name.to_lowercase()).copied();
        if id.is_none() && !listed.is_empty() {
            unlisted.push(name.to_string());
        }
        file.samples = vec![id.unwrap_or(name).into()];
    }
    work.review.list("Files", "Not in the sample sheet; named after themselves", unlisted);
}
