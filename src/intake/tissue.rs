//! Which samples are normal tissue.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Work,
    flags::{NORMAL_COLUMN, NORMAL_VALUES},
    samples::Sample,
};
use crate::{
    Result,
    contract::{Control, Offer, Widget, field::split_list},
    formats::cells::slug,
    study::{Attribute, Clinical, Endpoint, Study, fold, ids::sample_type},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Tissue {
    Tumour,
    Normal,
}

const MAX_RECORDED_LEVELS: usize = 10;
const NORMAL_WORDS: &str =
    "normal normals healthy adjacent nontumor nontumour nontumoral noncancerous nonmalignant nonneoplastic";
const TUMOUR_WORDS: &str = "tumor tumour tumors tumours tumoral cancer carcinoma adenocarcinoma malignant primary \
    metastatic metastasis case cases";
/// The words of a column's name that say it is about the kind of sample.
const COLUMN_WORDS: &str = "group tissue type sample condition class phenotype disease state diagnosis source name \
    status tumor tumour normal histology label category ch1 suffix";

fn has_word(text: &str, words: &str) -> bool {
    text.split('_').any(|part| words.split_whitespace().any(|word| word == part))
}

/// What the words of a value or a file's name say.
pub fn tissue_in(text: &str) -> Option<Tissue> {
    let text = slug(text).replace("non_", "non");
    let is_both = has_word(&text, TUMOUR_WORDS) && has_word(&text, "and vs");
    match () {
        _ if is_both || has_word(&text, "like karyotype cytogenetics") => None,
        _ if has_word(&text, NORMAL_WORDS) => Some(Tissue::Normal),
        _ => has_word(&text, TUMOUR_WORDS).then_some(Tissue::Tumour),
    }
}

/// The values of a column that mean normal tissue.
fn normal_levels(column: &Attribute) -> Vec<String> {
    let levels: Vec<String> = column.levels().into_iter().map(|(level, _)| level.to_string()).collect();
    let has = |words: &str| levels.iter().any(|level| has_word(&slug(level), words));
    let is_letters = levels.len() == 2 && levels.iter().all(|level| ["t", "n"].contains(&fold(level).as_str()));
    // A control arm has tumours too, so "control" is normal tissue only beside tumours.
    let has_tumours = levels.iter().any(|level| tissue_in(level) == Some(Tissue::Tumour));
    let is_normal = |level: &&String| {
        tissue_in(level) == Some(Tissue::Normal)
            || is_letters && fold(level) == "n"
            || has_tumours && has_word(&slug(level), "control controls")
    };
    let is_about_tissue = slug(&column.name).split('_').all(|word| has_word(word, COLUMN_WORDS));
    // "Normal" is also a subtype of breast tumours, and the result of many a test.
    let is_tissue = (is_about_tissue || has_tumours) && !has("basal luma lumb luminal abnormal elevated");
    levels.iter().filter(is_normal).filter(|_| is_tissue).cloned().collect()
}

/// Beside "case", a "control" who is a patient of their own and was followed up has a tumour too.
fn has_patients_as_controls(
    column: &Attribute,
    clinical: &Clinical,
    endpoints: &[Endpoint],
    samples: &[Sample],
) -> bool {
    let levels = column.levels();
    if !levels.iter().all(|(level, _)| has_word(&slug(level), "case cases control controls")) {
        return false;
    }
    let controls: BTreeSet<usize> = normal_levels(column).iter().flat_map(|level| column.samples_with(level)).collect();
    let cases: BTreeSet<&String> =
        (0..samples.len()).filter(|at| !controls.contains(at)).map(|at| &samples[at].patient).collect();
    let events: Vec<&Attribute> =
        endpoints.iter().filter_map(|endpoint| clinical.attribute(&endpoint.event).ok()).collect();
    let is_patient = |&&at: &&usize| {
        !cases.contains(&samples[at].patient) && events.iter().any(|events| events.values[at].is_some())
    };
    2 * controls.iter().filter(is_patient).count() > controls.len()
}

/// Marks the normal samples, and returns the name of the column that tells them from the tumours.
pub fn mark_normals(study: &mut Study, samples: &mut [Sample], work: &mut Work) -> Result<Option<String>> {
    let Study { clinical, endpoints, .. } = study;
    let has_type_codes = samples.iter().all(|sample| sample_type(&sample.key).is_some());
    let is_marked = |sample: &Sample| sample_type(&sample.key).is_some() || sample.is_normal;
    let contradicts = |column: &Attribute| {
        normal_levels(column)
            .iter()
            .flat_map(|level| column.samples_with(level))
            .any(|at| is_marked(&samples[at]) && !samples[at].is_normal)
    };
    let found = clinical
        .attributes
        .iter()
        .filter(|column| !column.has_more_levels(60) && !normal_levels(column).is_empty() && !contradicts(column))
        .filter(|column| !has_patients_as_controls(column, clinical, endpoints, samples));
    let default = found
        .min_by_key(|column| (column.levels().len() == 1, column.levels().len(), fold(&column.name)))
        .filter(|_| !has_type_codes);
    let chosen = work.decisions.column(NORMAL_COLUMN, clinical, Attribute::is_category, default)?;
    if let Some(Control { widget: Widget::Select { offers }, .. }) =
        work.decisions.controls.iter_mut().find(|control| control.key == NORMAL_COLUMN.key)
        && has_type_codes
    {
        offers[0].label = "TCGA barcode".into();
    }
    if let Some(column) = chosen {
        let levels = column.levels();
        // Values that could name samples are recorded by the place of a sample that has them, as in `#12`.
        let spelled = |given: &str| {
            let placed = || column.values.get(given.strip_prefix('#')?.parse::<usize>().ok()?.checked_sub(1)?)?.clone();
            levels
                .iter()
                .find(|&&(level, _)| fold(level) == fold(given))
                .map(|(level, _)| level.to_string())
                .or_else(placed)
        };
        let recorded = |level: &String| match column.samples_with(level)[..] {
            [first, ..] if levels.len() > MAX_RECORDED_LEVELS || !column.is_category() => format!("#{}", first + 1),
            _ => level.clone(),
        };
        let refusal = |given: &str| {
            NORMAL_VALUES.refusal(format!("The column \"{}\" has no \"{given}\". Check its spelling.", column.name))
        };
        let mut normal = normal_levels(column);
        if let Some(given) = work.decisions.raw(NORMAL_VALUES, &column.name) {
            let given = split_list(given, |part| spelled(part).is_some());
            normal = given.iter().map(|given| spelled(given).ok_or_else(|| refusal(given))).collect::<Result<_>>()?;
            work.decisions.record(NORMAL_COLUMN, &column.name);
            work.decisions.record(NORMAL_VALUES, &normal.iter().map(recorded).collect::<Vec<_>>().join(","));
        }
        let offers = levels.iter().map(|(level, count)| Offer::new(*level, format!("{level} ({count})"))).collect();
        let mut control = NORMAL_VALUES.control(&column.name, Widget::Several { offers }, &normal.join(","));
        control.is_optional = true;
        work.decisions.offer(control);
        normal.iter().flat_map(|level| column.samples_with(level)).for_each(|sample| samples[sample].is_normal = true);
    }
    add_sample_types(clinical, samples);
    let normals = samples.iter().filter(|sample| sample.is_normal).count();
    if normals == 0 || normals == samples.len() {
        return Ok(None);
    }
    let is_split_by = |column: &&Attribute| {
        let sides = column.values.iter().zip(&*samples).map(|(value, sample)| (value, sample.is_normal));
        !column.has_more_levels(2) && column.has_more_levels(1) && sides.collect::<BTreeSet<_>>().len() == 2
    };
    if let Some(column) = clinical.attributes.iter().find(is_split_by) {
        return Ok(Some(column.name.clone()));
    }
    let name = ["group", "tissue", "tumour_or_normal"].into_iter().find(|name| clinical.attribute(name).is_err());
    let values = samples.iter().map(|sample| Some(if sample.is_normal { "normal" } else { "tumour" }.into()));
    clinical.attributes.extend(name.map(|name| Attribute { name: name.into(), values: values.collect() }));
    Ok(name.map(String::from))
}

/// Names the barcodes' kinds of sample where tumours are of several kinds, so that survival can prefer the primary one.
fn add_sample_types(clinical: &mut Clinical, samples: &[Sample]) {
    let name = |sample: &Sample| match sample_type(&sample.key)? {
        1 | 3 | 9 => Some("primary tumour"),
        2 | 4 | 40..=42 => Some("recurrent tumour"),
        6 | 7 => Some("metastasis"),
        10..20 => Some("normal"),
        _ => Some("other"),
    };
    let kinds: BTreeSet<_> = samples.iter().filter(|sample| !sample.is_normal).filter_map(name).collect();
    if clinical.attribute("sample_type").is_ok() {
        return;
    }
    let values = match kinds.len() {
        2.. => Some(samples.iter().map(|sample| name(sample).map(String::from)).collect()),
        _ => {
            clinical.attributes.iter().find(|column| tells_primary(column, samples)).map(|column| column.values.clone())
        }
    };
    clinical.attributes.extend(values.map(|values| Attribute { name: "sample_type".into(), values }));
}

/// Whether a column says which of some patient's several tumours is the primary one.
fn tells_primary(column: &Attribute, samples: &[Sample]) -> bool {
    if column.has_more_levels(MAX_RECORDED_LEVELS)
        || !column.levels().iter().any(|(level, _)| fold(level).starts_with("primary"))
    {
        return false;
    }
    let mut first_kinds = BTreeMap::new();
    let tumours = samples.iter().zip(&column.values).filter(|(sample, _)| !sample.is_normal);
    let mut kinds =
        tumours.filter_map(|(sample, value)| Some((&sample.patient, fold(value.as_ref()?).starts_with("primary"))));
    kinds.any(|(patient, is_primary)| *first_kinds.entry(patient).or_insert(is_primary) != is_primary)
}
