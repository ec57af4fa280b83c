//! From the user's files to a study.

use std::{collections::BTreeMap, rc::Rc};

use ndarray::Array2;

use super::{bundle::Bundle, readers, source::Source};
use crate::{
    Result,
    contract::{Control, Exhibit, Fact, Values},
    fail,
    study::{Attribute, Clinical, Endpoint, Entry, Origin, Study, fold},
};

/// What was made of the files.
#[derive(Default)]
pub struct Imported {
    /// Empty until there is a matrix and no question is open.
    pub study: Rc<Study>,
    pub entries: Vec<Rc<Entry>>,
    /// The decisions that the user can change. One with a problem is an open question.
    pub controls: Vec<Control>,
    /// The decisions for the recipe, without ids or paths.
    pub decisions: Values,
    /// What was understood, for the review screen and `oncowire inspect`.
    pub review: Vec<Exhibit>,
}

/// Every decision that the command line can settle with a flag.
pub fn flags() -> Vec<Control> {
    Vec::new()
}

pub fn import(sources: &[Source], _decisions: &Values, bundle: &Bundle) -> Result<Imported> {
    let (mut imported, mut tables) = (Imported::default(), Vec::new());
    for source in sources {
        match readers::entries(source, bundle, Origin::User)? {
            entries if entries.is_empty() => tables.push(source),
            entries => imported.entries.extend(entries),
        }
    }
    let is_clinical = |source: &&Source| source.role.as_deref().unwrap_or(source.file_name()).contains("clinical");
    let (clinical, matrices): (Vec<&Source>, Vec<&Source>) = tables.into_iter().partition(is_clinical);
    let Some(matrix) = matrices.first() else { return Ok(imported) };
    let mut study = read_matrix(matrix)?;
    if let Some(source) = clinical.first() {
        join_clinical(&mut study, source)?;
    }
    let facts = vec![Fact::new("Genes", study.genes.len(), ""), Fact::new("Samples", study.samples.len(), "")];
    Ok(Imported { study: Rc::new(study.into_canonical()), review: vec![Exhibit::Facts(facts)], ..imported })
}

fn is_missing(cell: &str) -> bool {
    matches!(cell, "" | "NA")
}

fn read_matrix(source: &Source) -> Result<Study> {
    let (mut study, mut values) = (Study::default(), Vec::new());
    source.for_each_row(|line, cells| {
        if study.samples.is_empty() {
            study.samples = cells[1..].iter().map(|cell| cell.to_string()).collect();
            return Ok(());
        } else if cells.len() != study.samples.len() + 1 {
            return Err(source.fault(line, cells.len(), "the row and the header differ in length. Mend the row."));
        }
        study.genes.push(cells[0].into());
        for (column, &cell) in (2..).zip(&cells[1..]) {
            let value = if is_missing(cell) { Ok(f32::NAN) } else { cell.parse() };
            values
                .push(value.map_err(|_| source.fault(line, column, format!("\"{cell}\" is not a number. Mend it.")))?);
        }
        Ok(())
    })?;
    if values.is_empty() {
        fail!("{} has no values. Give a table of genes by samples.", source.name);
    }
    study.values = Array2::from_shape_vec((study.genes.len(), study.samples.len()), values).expect("rows were checked");
    study.patients = (0..study.samples.len()).collect();
    study.is_normal = vec![false; study.samples.len()];
    Ok(study)
}

fn join_clinical(study: &mut Study, source: &Source) -> Result<()> {
    let mut rows: Vec<Vec<String>> = Vec::new();
    source.for_each_row(|_, cells| {
        rows.push(cells.iter().map(|cell| cell.to_string()).collect());
        Ok(())
    })?;
    let by_sample: BTreeMap<&String, &Vec<String>> = rows.iter().map(|row| (&row[0], row)).collect();
    let attribute = |(column, name): (usize, &String)| {
        let cell = |sample| by_sample.get(sample)?.get(column).filter(|cell| !is_missing(cell)).cloned();
        Attribute { name: name.clone(), values: study.samples.iter().map(cell).collect() }
    };
    study.clinical =
        Clinical { attributes: rows.iter().take(1).flatten().enumerate().skip(1).map(attribute).collect() };
    for sample in study.clinical.attribute("group").map(|group| group.samples_with("normal")).unwrap_or_default() {
        study.is_normal[sample] = true;
    }
    for time in &study.clinical.attributes {
        let unit = Endpoint::unit_in(&time.name);
        if let (false, Ok(event)) =
            (unit.is_empty(), study.clinical.attribute(&fold(&time.name).replace(unit, "event")))
        {
            study.endpoints.push(Endpoint { time: time.name.clone(), event: event.name.clone(), unit: unit.into() });
        }
    }
    Ok(())
}
