//! Samples whose expression is that of the other sex than the clinical table gives.

use super::{Fault, Suspect};
use crate::{
    numeric::{rank::median, vector::Moments},
    study::{Attribute, Study, fold},
};

const Y_GENES: [&str; 6] = ["RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "UTY", "USP9Y"];
const LEAST_OF_EACH_SEX: usize = 3;
/// A marker is of use if the sexes' medians lie this far apart, in log2.
const LEAST_GAP: f64 = 1.0;

fn is_male(value: &str) -> Option<bool> {
    match fold(value).as_str() {
        "m" | "male" | "man" | "men" => Some(true),
        "f" | "female" | "woman" | "women" | "w" => Some(false),
        _ => None,
    }
}

fn sex_column(study: &Study) -> Option<&Attribute> {
    let names_sex = |name: &str| {
        fold(name).split(|letter: char| !letter.is_alphabetic()).any(|word| ["sex", "gender"].contains(&word))
    };
    study.clinical.attributes.iter().find(|column| names_sex(&column.name))
}

/// For each sample, whether the clinical table says that it is a man's.
pub fn stated_as_male(study: &Study) -> Vec<Option<bool>> {
    let column = sex_column(study);
    (0..study.samples.len()).map(|sample| is_male(column?.values[sample].as_ref()?)).collect()
}

/// How male each of some samples is, on any scale: by the Y chromosome's genes, or else by the clinical table. A sample
/// that neither tells takes the mean. Nothing if all are alike.
pub fn maleness(study: &Study, samples: &[usize]) -> Option<Vec<f64>> {
    let genes: Vec<usize> = Y_GENES.iter().filter_map(|name| study.gene(name)).collect();
    let level =
        |&sample: &usize| Moments::of(&genes.iter().map(|&gene| study.values[[gene, sample]]).collect::<Vec<_>>()).mean;
    let mut levels: Vec<f64> = samples.iter().map(level).collect();
    if genes.is_empty() || Moments::of(&levels).sd < LEAST_GAP {
        let column = sex_column(study)?;
        let stated = |&sample: &usize| column.values[sample].as_deref().and_then(is_male).map_or(f64::NAN, f64::from);
        levels = samples.iter().map(stated).collect();
    }
    let Moments { mean, sd, .. } = Moments::of(&levels);
    (sd > 0.0).then(|| levels.into_iter().map(|level| if level.is_nan() { mean } else { level }).collect())
}

pub fn mismatches(study: &Study, cohort: &[usize]) -> Vec<Suspect> {
    let Some(column) = sex_column(study) else { return Vec::new() };
    let stated: Vec<(usize, bool)> =
        cohort.iter().filter_map(|&at| Some((at, is_male(column.values[at].as_ref()?)?))).collect();

    // Each sample's place from the median woman, at 0, to the median man, at 1.
    let maleness = |names: &[&str], sign: f64| -> Option<Vec<f64>> {
        let genes: Vec<usize> = names.iter().filter_map(|name| study.gene(name)).collect();
        let level = |&(sample, _): &(usize, bool)| {
            sign * Moments::of(&genes.iter().map(|&gene| study.values[[gene, sample]]).collect::<Vec<_>>()).mean
        };
        let [women, men] = [false, true].map(|sex| {
            let levels = stated.iter().filter(|(_, is_male)| *is_male == sex).map(level);
            levels.filter(|level| !level.is_nan()).collect::<Vec<f64>>()
        });
        let (woman, gap) = (median(&women), median(&men) - median(&women));
        let is_telling = women.len().min(men.len()) >= LEAST_OF_EACH_SEX && gap >= LEAST_GAP;
        is_telling.then(|| stated.iter().map(|sample| (level(sample) - woman) / gap).collect())
    };
    let markers = [("the Y chromosome's genes", maleness(&Y_GENES, 1.0)), ("XIST", maleness(&["XIST"], -1.0))];
    let markers: Vec<(&str, Vec<f64>)> =
        markers.into_iter().filter_map(|(name, places)| Some((name, places?))).collect();

    // Tumours lose the Y chromosome and XIST, so all markers must agree, and a mere absence must be complete.
    let is_mismatch = |&(at, &(_, is_male)): &(usize, &(usize, bool))| {
        let has_crossed = |(_, places): &(&str, Vec<f64>)| if is_male { places[at] < 0.1 } else { places[at] > 0.7 };
        !markers.is_empty() && markers.iter().all(has_crossed)
    };
    let suspect = |(_, &(sample, is_male)): (usize, &(usize, bool))| {
        let [stated, seen] = if is_male { ["male", "a woman's"] } else { ["female", "a man's"] };
        let names = markers.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" and ");
        Suspect {
            sample,
            fault: Fault::OtherSex,
            evidence: format!("It is listed as {stated}, but its level of {names} is {seen}"),
        }
    };
    stated.iter().enumerate().filter(is_mismatch).map(suspect).collect()
}
