//! Which matrices make up a cohort, and what the cohorts are called.

use std::{cmp::Reverse, collections::BTreeSet};

use super::{
    Work,
    cohorts::Cohort,
    flags::{COHORT_NAMES, FILE_TISSUE, MATRICES},
    orientation::{Oriented, folder, stem},
    parts::Part,
    tissue::{Tissue, tissue_in},
};
use crate::{
    Result,
    contract::Widget,
    formats::cells::slug,
    study::{
        fold,
        ids::{is_normal_barcode, sample_type},
    },
};

/// Settles which of several matrices hold normal tissue only.
pub fn mark_normal_files(matrices: &mut [Oriented], parts: &[Part], work: &mut Work) -> Result<()> {
    let (all, is_alone) = (work.decisions.choices(FILE_TISSUE.flag, &FILE_TISSUE.values())?, matrices.len() == 1);
    for matrix in matrices.iter_mut().filter(|_| !is_alone) {
        let (part, name) = (&parts[matrix.part], slug(stem(&matrix.matrix.name)));
        // In "zscores_ref_normal_samples" the normals are what the tumours were compared with.
        let is_relative = name.split('_').any(|word| ["ref", "vs", "zscore", "zscores", "relative"].contains(&word));
        let lacks_types = matrix.samples.iter().any(|id| sample_type(id).is_none());
        let mut tissue = tissue_in(&name).filter(|_| lacks_types && !is_relative).unwrap_or(Tissue::Tumour);
        if let Some(given) = part.among(FILE_TISSUE.flag, &all, &mut work.decisions) {
            tissue = FILE_TISSUE.meaning(&given.value)?;
            part.record(FILE_TISSUE.flag, &given.value, &mut work.decisions);
        }
        matrix.is_normal = tissue == Tissue::Normal;
        if lacks_types {
            let general = FILE_TISSUE.control("", Some(tissue));
            work.review.files[part.index].controls.push(part.control(FILE_TISSUE.flag, general.widget, &general.value));
        }
    }
    work.decisions.refuse_unused(FILE_TISSUE.flag, &all, "such file among several matrices as")
}

/// The matrices of each cohort.
pub fn group<'a>(matrices: &'a [Oriented], work: &mut Work) -> Result<Vec<Vec<&'a Oriented>>> {
    // Files whose names differ only in words for tumour and normal belong together, as do files of one sample.
    let family = |matrix: &Oriented| {
        let name = slug(stem(&matrix.matrix.name));
        let words: Vec<&str> = name.split('_').filter(|word| tissue_in(word).is_none() && *word != "non").collect();
        (matrix.samples.len() > 1).then(|| (words.join("_"), folder(&matrix.matrix.name).to_string()))
    };
    let is_normal = |matrix: &Oriented| matrix.is_normal || matrix.samples.iter().all(|id| is_normal_barcode(id));
    let (normals, others): (Vec<&Oriented>, Vec<&Oriented>) =
        matrices.iter().partition(|oriented| oriented.samples.len() > 1 && is_normal(oriented));
    let mut groups = Vec::<Vec<&Oriented>>::new();
    for matrix in others.into_iter().chain(normals) {
        let is_control = matrix.samples.len() > 1 && is_normal(matrix);
        let alike = groups
            .iter()
            .position(|group| family(group[0]) == family(matrix) && (is_control || matrix.samples.len() == 1));
        match alike.or((is_control && groups.len() == 1).then_some(0)) {
            Some(at) => groups[at].push(matrix),
            None => groups.push(vec![matrix]),
        }
    }
    if groups.len() == 1 && matrices.iter().filter(|oriented| oriented.samples.len() > 1).count() < 2 {
        return Ok(groups);
    }
    // One column of numbers beside a matrix is as likely to be a ranking as a sample.
    let lone = groups.iter().find(|group| group.len() == 1 && group[0].samples.len() == 1);
    match (work.decisions.settle(&MATRICES, "", lone.is_none().then_some(groups.len() == 1))?, lone) {
        (None, Some(lone)) => work.decisions.ask(format!(
            "{} has one column of numbers. If it is a ranking, have it read as one. If it is a sample, does it \
             belong with the others?",
            lone[0].matrix.name
        )),
        (Some(true), _) => groups = vec![matrices.iter().collect()],
        _ if groups.len() == 1 => groups = matrices.iter().map(|oriented| vec![oriented]).collect(),
        _ => {}
    }
    Ok(groups)
}

/// Puts the cohorts of these groups in order, the largest first, and numbers them unless the user has named them.
///
/// Their names reach recipes and results, so they never come from a file's.
pub fn name(cohorts: Vec<Cohort>, groups: &[Vec<&Oriented>], work: &mut Work) -> Result<Vec<Cohort>> {
    if cohorts.len() == 1 {
        return Ok(cohorts);
    }
    let mut cohorts: Vec<(usize, Cohort)> = cohorts.into_iter().enumerate().collect();
    cohorts.sort_by(|(_, a), (_, b)| {
        let by_value =
            || a.values.iter().map(|value| value.to_bits()).cmp(b.values.iter().map(|value| value.to_bits()));
        Reverse(a.samples.len()).cmp(&Reverse(b.samples.len())).then_with(by_value)
    });
    let given: Option<Vec<&str>> = work.decisions.given(COHORT_NAMES).map(|given| given.split(',').collect());
    let mut names = vec![String::new(); cohorts.len()];
    for (place, (group, cohort)) in cohorts.iter_mut().enumerate() {
        let numbered = format!("cohort-{}", place + 1);
        cohort.name = given.as_ref().map_or(numbered.clone(), |given| {
            // A recipe says `cohort-1=NAME`, which holds in any order of the files.
            let recorded = given.iter().find_map(|item| item.strip_prefix(&numbered)?.strip_prefix('='));
            recorded.or(given.get(*group).copied()).unwrap_or_default().trim().replace(['=', '/', '\\', ':'], "_")
        });
        if given.is_some() {
            work.decisions.record(COHORT_NAMES, &format!("{numbered}={}", cohort.name));
        }
        cohort.samples.iter_mut().for_each(|sample| sample.cohort = place);
        work.review.files[groups[*group][0].part].content += &format!("; {}", cohort.name);
        names[*group].clone_from(&cohort.name);
    }
    let distinct: BTreeSet<String> = names.iter().map(|name| fold(name)).filter(|name| !name.is_empty()).collect();
    if distinct.len() != names.len() || given.is_some_and(|given| given.len() != names.len()) {
        return Err(COHORT_NAMES.refusal(format!("Give {} different names.", names.len())));
    }
    work.decisions.offer(COHORT_NAMES.control("", Widget::Text, &names.join(",")));
    Ok(cohorts.into_iter().map(|(_, cohort)| cohort).collect())
}
