//! The decisions about values, and the steps that carry them out.

pub mod flags;
mod plots;

use std::collections::BTreeSet;

use ndarray::Array2;

use self::flags::*;
use super::{
    Work,
    cohorts::{Cohort, all_missing},
};
use crate::{
    Result, fail,
    formats::cells::is_named,
    numeric::vector::{Moments, row, row_mut},
    study::{
        Attribute, Study,
        prepare::{
            Filter, Repeats, Scale, Transform, collapse, combat::combat, count_missing, is_mixed, keep_genes,
            library_sizes, most_variable,
        },
        rounded,
    },
};

/// Brings a cohort to one row for each gene, on the scale that analyses use.
pub fn prepare(cohort: &mut Cohort, work: &mut Work) -> Result<()> {
    let Some((scale, transform)) = scale_and_transform(cohort, work)? else { return Ok(()) };
    let Cohort { genes, values, .. } = cohort;
    let mut missing = Missing::Keep;
    if count_missing(values) > 0 {
        missing = work.decisions.settle_or(&MISSING, "", missing)?;
    }
    if missing == Missing::Zero {
        values.mapv_inplace(|value| if value.is_nan() { 0.0 } else { value });
    }
    let sizes = if transform == Transform::LogCpm { library_sizes(values) } else { Vec::new() };
    if genes.windows(2).any(|pair| pair[0] == pair[1]) {
        let rule = work.decisions.settle_or(&REPEATS, "", Repeats::HighestMean)?;
        if rule == Repeats::Sum && scale == Scale::Log {
            return Err(REPEATS.flag.refusal("Log values cannot be added up. Choose another rule."));
        }
        let why = format!("Had several rows: {}", REPEATS.spelling(rule).1.to_lowercase());
        work.review.list("Genes", &why, collapse(genes, values, rule));
    }

    let filter = filter(scale, work)?;
    let objection = |gene: &[f32]| {
        let has_gap = missing == Missing::Drop && gene.iter().any(|value| value.is_nan());
        filter.objection(gene, scale).or(has_gap.then_some("Missing values"))
    };
    let objections: Vec<_> = (0..genes.len()).map(|gene| objection(row(values, gene))).collect();
    for why in objections.iter().flatten().collect::<BTreeSet<_>>() {
        let dropped = genes.iter().zip(&objections).filter(|own| *own.1 == Some(why)).map(|own| own.0.clone());
        work.review.list("Genes", &format!("Left out: {}", why.to_lowercase()), dropped);
    }
    // Before the filter takes effect, so that a percentile is among all genes.
    transform.apply(values, &sizes);
    keep_genes(genes, values, &objections.iter().map(Option::is_none).collect::<Vec<_>>());
    for gene in (0..genes.len()).filter(|_| missing == Missing::Mean) {
        let mean = Moments::of(row(values, gene)).mean as f32;
        row_mut(values, gene).iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = mean);
    }
    if genes.is_empty() && !cohort.samples.is_empty() {
        fail!("No gene is left after filtering. Loosen the filters, or check the scale.");
    }
    Ok(())
}

fn scale_and_transform(cohort: &Cohort, work: &mut Work) -> Result<Option<(Scale, Transform)>> {
    let (name, evidence) = (cohort.name.as_str(), &cohort.evidence);
    let whose = if name.is_empty() { String::new() } else { format!(" of {name}") };
    let may_hold_strays = cohort.had_samples_in_rows && is_mixed(&cohort.values);
    let evident = evidence.scale().filter(|&scale| scale != Scale::Linear || !may_hold_strays);
    let Some(scale) = work.decisions.settle(&SCALE, name, evident)? else {
        let largest = rounded(evidence.largest.into());
        work.decisions.ask(format!(
            "The values{whose} reach {largest}, and could be log values, linear values or counts. Which are they?"
        ));
        return Ok(None);
    };
    let transform = work.decisions.settle_or(&TRANSFORM, name, Transform::suited_to(scale, cohort.genes.len()))?;
    if scale == Scale::Log && transform.takes_logs() {
        return Err(TRANSFORM
            .flag
            .refusal(format!("The values{whose} are log values already. If they are not, change their scale too."))
            .remedy("scale", ""));
    } else if transform.takes_logs() && evidence.negative > 0 {
        let count = evidence.negative;
        work.review.caution(format!("{count} values{whose} are negative, and count as 0 when logs are taken."));
    } else if scale != Scale::Log && transform == Transform::None {
        work.review.caution(format!("The values{whose} are not logged. The methods expect log values."));
    }
    let done = if transform == Transform::None {
        "used as they are".into()
    } else {
        format!("to {}", TRANSFORM.spelling(transform).1)
    };
    work.review.scales.push((format!("Scale{whose}"), format!("{}, {done}", SCALE.spelling(scale).1)));
    Ok(Some((scale, transform)))
}

fn filter(scale: Scale, work: &mut Work) -> Result<Filter> {
    // The log-CPM of a gene that is hardly ever counted shows only the size of each library.
    let least_value = work.decisions.number(MIN_VALUE, -1e9..=1e9, (scale == Scale::Counts).then_some(1.0))?;
    let least_share = least_value.map_or(Ok(None), |_| work.decisions.number(MIN_SHARE, 0.0..=1.0, Some(0.1)))?;
    let least_mean = work.decisions.number(MIN_MEAN, 0.0..=1e9, None)?;
    let least_variation = work.decisions.number(MIN_CV, 0.0..=100.0, None)?;
    let is_either_enough =
        least_mean.and(least_variation).is_some() && work.decisions.settle_or(&FILTER_RULE, "", false)?;
    Ok(Filter { least_value, least_share: least_share.unwrap_or(0.0), least_mean, least_variation, is_either_enough })
}

/// All cohorts side by side. A gene is missing in a cohort that did not measure it.
pub fn merge(mut cohorts: Vec<Cohort>) -> Result<(Vec<String>, Array2<f32>)> {
    if let [only] = &mut cohorts[..] {
        return Ok((std::mem::take(&mut only.genes), std::mem::take(&mut only.values)));
    }
    let genes: BTreeSet<&String> = cohorts.iter().flat_map(|cohort| &cohort.genes).collect();
    let genes: Vec<String> = genes.into_iter().cloned().collect();
    let (mut values, mut start) = (all_missing(genes.len(), cohorts.iter().map(|own| own.samples.len()).sum())?, 0);
    for cohort in cohorts {
        let end = start + cohort.samples.len();
        for (own, gene) in cohort.genes.iter().enumerate() {
            let at = genes.partition_point(|other| other < gene);
            row_mut(&mut values, at)[start..end].copy_from_slice(row(&cohort.values, own));
        }
        start = end;
    }
    Ok((genes, values))
}

/// The steps that span the cohorts or need the clinical table. `tissue` is the column that tells normal samples.
pub fn finish(study: &mut Study, tissue: Option<&str>, work: &mut Work) -> Result<()> {
    let Study { genes, values, clinical, .. } = study;
    let values = std::sync::Arc::make_mut(values);
    let has_groups = |column: &Attribute| column.is_category() && column.has_more_levels(1);
    if let Some(batch) = work.decisions.column(BATCH, clinical, has_groups, None)? {
        let groups = || clinical.attributes.iter().filter(|own| own.name != batch.name && has_groups(own));
        let usual =
            || groups().find(|own| is_named(&own.name, &["group", "phenotype", "class", "condition", "subtype"]));
        let default = groups().find(|own| Some(own.name.as_str()) == tissue).or_else(usual);
        let kept = work.decisions.column(BATCH_KEEP, clinical, has_groups, default)?;
        if kept.is_none() && groups().next().is_some() && work.decisions.given(BATCH_KEEP).is_none() {
            work.decisions.controls.last_mut().into_iter().for_each(|control| control.value.clear());
            work.decisions
                .ask("Which column holds the groups that you will compare? ComBat must keep their differences.".into());
            return Ok(());
        }
        work.decisions.record(BATCH_KEEP, kept.map_or("none", |kept| &kept.name));
        let unadjusted = combat(values, batch, kept)?;
        work.review.scales.push(("Batch effects".into(), format!("Removed with ComBat, by {}", batch.name)));
        work.review.list(
            "Genes",
            "Constant within a batch; not adjusted",
            unadjusted.constant.iter().map(|&gene| genes[gene].clone()),
        );
        let mut is_kept = vec![true; genes.len()];
        unadjusted.sparse.iter().for_each(|&gene| is_kept[gene] = false);
        work.review.list("Genes", "Left out: too few values in some batch", keep_genes(genes, values, &is_kept));
    }
    if let Some(count) = work.decisions.number(MOST_VARIABLE, 1.0..=2e6, None)? {
        let mut is_kept = vec![false; genes.len()];
        most_variable(values, count as usize).into_iter().for_each(|gene| is_kept[gene] = true);
        work.review.list("Genes", "Left out: not among the most variable", keep_genes(genes, values, &is_kept));
    }
    Ok(())
}

/// Looks over the study once it is in canonical form.
pub fn inspect(study: &mut Study, tissue: Option<&str>, work: &mut Work) -> Result<()> {
    plots::add(study, tissue, work)
}
