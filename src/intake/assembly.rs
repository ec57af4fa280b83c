//! From cohorts and clinical tables to one study.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Bundle, Work,
    cohorts::Cohort,
    copy_number,
    editing::{self, levels},
    flags::LEVELS,
    grid::GridRole,
    join::{self, Joined},
    mutations, pairing,
    parts::Part,
    preparation,
    samples::Sample,
    sheet::Sheet,
    summaries::is_summary_label,
    survival, tissue,
};
use crate::{
    Result,
    formats::cells::is_missing,
    study::{Attribute, Entry, Study, fold, ids::patient_of},
};

/// A study, and the list of mutated genes if it has a table of mutations. Without cohorts it has clinical data only.
pub fn assemble(
    cohorts: Vec<Cohort>,
    mut sheets: Vec<Sheet>,
    parts: &[Part],
    bundle: &Bundle,
    work: &mut Work,
) -> Result<(Study, Option<Entry>)> {
    let has_matrix = !cohorts.is_empty();
    let mut samples: Vec<Sample> = cohorts.iter().flat_map(|cohort| cohort.samples.clone()).collect();
    if !has_matrix {
        samples = listed_samples(&mut sheets, parts);
    }
    if samples.is_empty() {
        return without_samples(parts, bundle, work);
    }
    let cohort_names = || samples.iter().map(|sample| Some(cohorts[sample.cohort].name.clone())).collect();
    let cohort = (cohorts.len() > 1).then(|| Attribute { name: "cohort".into(), values: cohort_names() });
    let (mut tables, aliases) = join::join(sheets, parts, &mut samples, work)?;
    for table in &mut tables {
        levels::rename(&mut table.attributes, work)?;
    }
    let mut study = Study { endpoints: survival::endpoints(&mut tables, work)?, ..Study::default() };
    let mut whole = about_all(&tables, samples.len());
    // The cohorts' column must keep its name, but is not the first choice of groups.
    study.clinical.attributes =
        join::merge(cohort.into_iter().chain(tables.into_iter().flat_map(|table| table.attributes)), work);
    study.clinical.attributes.rotate_left(usize::from(cohorts.len() > 1));
    let given_columns = study.clinical.attributes.len();
    let tissue = tissue::mark_normals(&mut study, &mut samples, work)?;

    // Two cohorts may each have a "patient 1", but a barcode is one person anywhere.
    let mut first_samples = BTreeMap::new();
    for (at, sample) in samples.iter().enumerate() {
        let patient =
            patient_of(&sample.patient).map_or_else(|| (sample.cohort, fold(&sample.patient)), |code| (0, code));
        study.patients.push(*first_samples.entry(patient).or_insert(at));
        study.samples.push(sample.id.clone());
        if has_matrix {
            study.keys.push(sample.place);
        }
        study.is_normal.push(sample.is_normal);
    }
    let (genes, values) = if has_matrix {
        preparation::merge(cohorts)?
    } else {
        (Vec::new(), ndarray::Array2::zeros((0, samples.len())))
    };
    (study.genes, study.values) = (genes, values.into());

    let calls = mutations::read(parts, &samples, &aliases, &bundle.memo, work)?;
    let mutated = mutations::add(&calls, &mut study, &samples, work)?;
    copy_number::add(&mut study, parts, &samples, &aliases, bundle, work)?;
    editing::add_columns(&mut study, work)?;
    levels::rename(&mut study.clinical.attributes[given_columns..], work)?;
    work.decisions.refuse_unused(LEVELS, &work.decisions.texts(LEVELS)?, "COLUMN:VALUE like")?;
    whole.attributes = std::mem::take(&mut study.clinical.attributes);
    pairing::settle(&mut whole, &mut study.endpoints, work)?;
    survival::decode_named(&mut whole, work)?;
    study.clinical.attributes = whole.attributes;
    editing::choose_references(&mut study.clinical, work)?;

    if has_matrix {
        preparation::finish(&mut study, tissue.as_deref(), work)?;
    }
    study = study.into_canonical();
    if has_matrix {
        preparation::inspect(&mut study, tissue.as_deref(), work)?;
    }
    Ok((study, mutated))
}

/// Tables of mutations give their list of genes even so.
pub fn without_samples(parts: &[Part], bundle: &Bundle, work: &mut Work) -> Result<(Study, Option<Entry>)> {
    let (calls, mut study) = (mutations::read(parts, &[], &[], &bundle.memo, work)?, Study::default());
    let mutated = mutations::add(&calls, &mut study, &[], work)?;
    Ok((study, mutated))
}

/// What the tables know of their columns, for one table that is to hold them all.
fn about_all(tables: &[Joined], samples: usize) -> Joined {
    let mut whole = Joined { is_listed: vec![tables.is_empty(); samples], ..Joined::default() };
    for table in tables {
        whole.is_listed.iter_mut().zip(&table.is_listed).for_each(|(in_any, in_this)| *in_any |= in_this);
        whole.stated.extend(table.stated.clone());
        whole.counted_from_one.extend(table.counted_from_one.clone());
        whole.decoded.extend(table.decoded.clone());
        whole.has_barcodes |= table.has_barcodes;
        whole.is_cdisc |= table.is_cdisc;
    }
    whole
}

/// Where there is no matrix, the first table says who the samples are.
fn listed_samples(sheets: &mut [Sheet], parts: &[Part]) -> Vec<Sample> {
    join::sort(sheets);
    let Some(sheet) = sheets.first_mut() else { return Vec::new() };
    let marked = sheet.stated.iter().rfind(|(_, role)| **role == GridRole::Id).map(|(at, _)| *at);
    // GDC starts with the project, and repeats each case.
    let named = sheet.named(&["cases_submitter_id", "case_submitter_id", "usubjid", "sample_id"]);
    let found = if sheet.lines.is_empty() { Some(0) } else { named.or(parts[sheet.part].peek.columns.id) };
    let id = marked.or(found).unwrap_or_else(|| {
        sheet.push_column("row".into(), sheet.lines.iter().map(|line| format!("row {line}")).collect::<Vec<_>>());
        sheet.header.len() - 1
    });
    sheet.stated.insert(id, GridRole::Id);
    let mut seen = BTreeSet::new();
    let ids = sheet.column(id).filter(|id| !is_missing(id) && !is_summary_label(id) && seen.insert(fold(id)));
    ids.map(|id| Sample::new(id)).collect()
}
