//! The decisions about values, and the steps that carry them out.

mod depths;
pub mod flags;
mod plots;
mod quality;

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
    stats::basic::most_variable,
    study::{
        Attribute, Clinical, Endpoint, Study, fold,
        prepare::{
            GeneFilter, Repeats, Scale, Transform, collapse,
            combat::combat,
            count_missing,
            counts::{CountFilter, LEAST_TOTAL},
            disguise, is_mixed, keep_genes, levels, library_sizes,
        },
        rounded,
    },
};

/// Fewer genes may have been chosen for rising and falling together, which moves a sample's level too.
const LEAST_UNSELECTED: usize = 500;

/// Brings a cohort to one row for each gene, on the scale that analyses use.
pub fn prepare(cohort: &mut Cohort, work: &mut Work) -> Result<()> {
    quality::drop_samples(cohort, work);
    let Some((given_scale, transform)) = scale_and_transform(cohort, work)? else { return Ok(()) };
    let Cohort { genes, values, samples, .. } = cohort;
    let scale = if given_scale == Scale::LogCounts { Scale::Counts } else { given_scale };
    if given_scale == Scale::LogCounts {
        values.mapv_inplace(count_of_log);
    }
    let mut missing = Missing::Keep;
    if count_missing(values) > 0 {
        missing = work.decisions.settle_or(&MISSING, "", missing)?;
    }
    if missing == Missing::Zero {
        values.mapv_inplace(|value| if value.is_nan() { 0.0 } else { value });
    }

    let has_repeats = genes.windows(2).any(|pair| pair[0] == pair[1]);
    let rule = has_repeats.then(|| work.decisions.settle_or(&REPEATS, "", Repeats::HighestMean)).transpose()?;
    if rule == Some(Repeats::Sum) && scale == Scale::Log {
        return Err(REPEATS.flag.refusal("Log values cannot be added up. Choose another rule."));
    }
    let join_repeats = |genes: &mut Vec<String>, values: &mut Array2<f32>, work: &mut Work| {
        if let Some(rule) = rule {
            let why = format!("Had several rows: {}", REPEATS.spelling(rule).label.to_lowercase());
            work.review.list("Genes", &why, collapse(genes, values, rule));
        }
    };
    let totals = if scale == Scale::Counts || transform == Transform::LogCpm {
        library_sizes(values, 0..genes.len())
    } else {
        Vec::new()
    };
    // Parts of a gene are counted as a whole. Otherwise every row has its say in the library sizes, as in edgeR.
    if rule == Some(Repeats::Sum) {
        join_repeats(genes, values, work);
    }
    let (filter, count_filter) = filters(scale, &totals, work)?;
    let is_counted = |gene: &[f32]| {
        let total = || gene.iter().map(|&count| f64::from(count.max(0.0))).sum::<f64>();
        count_filter.as_ref().is_none_or(|filter| filter.passes(gene) && total() >= LEAST_TOTAL)
    };
    let mut depths = Vec::new();
    if transform == Transform::LogCpm {
        let counted: Vec<usize> = (0..genes.len()).filter(|&gene| is_counted(row(values, gene))).collect();
        depths = depths::measure(values, &counted, &totals, samples, work)?;
    }
    join_repeats(genes, values, work);

    let objection = |gene: &[f32]| {
        let has_gap = missing == Missing::Drop && gene.iter().any(|value| value.is_nan());
        filter
            .objection(gene, scale)
            .or((!is_counted(gene)).then_some("Low expression"))
            .or(has_gap.then_some("Missing values"))
    };
    let objections: Vec<_> = (0..genes.len()).map(|gene| objection(row(values, gene))).collect();
    for why in objections.iter().flatten().collect::<BTreeSet<_>>() {
        let dropped = genes
            .iter()
            .zip(&objections)
            .filter(|(_, objection)| **objection == Some(why))
            .map(|(gene, _)| gene.clone());
        work.review.list("Genes", &format!("Left out: {}", why.to_lowercase()), dropped);
    }
    // Before the filter takes effect, so that a percentile is among all genes.
    transform.apply(values, &depths);
    if matches!((scale, transform), (Scale::Linear, Transform::Log2) | (Scale::Log, Transform::None)) {
        even_levels(values, &cohort.name, work)?;
    }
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

/// Samples that lie higher or lower in nearly all genes would otherwise differ in every gene.
fn even_levels(values: &mut Array2<f32>, cohort: &str, work: &mut Work) -> Result<()> {
    let Some(sample_levels) = levels::uneven_levels(values) else { return Ok(()) };
    let is_technical = values.nrows() >= LEAST_UNSELECTED;
    let whose = if cohort.is_empty() { String::new() } else { format!(" of {cohort}") };
    // A recipe that says nothing of this was made without it.
    if work.decisions.settle_or(&SAMPLE_LEVELS, cohort, is_technical && !work.decisions.is_replay())? {
        levels::subtract(values, &sample_levels);
        work.review.caution(format!(
            "The samples{whose} differed in the level of nearly all genes, as before normalisation, and were brought to \
             one level."
        ));
    } else if !is_technical {
        work.review.caution(format!(
            "The samples{whose} differ in the level of nearly all genes. Unless these genes were chosen for rising \
             together, the values are not normalised: even out the sample levels."
        ));
    }
    Ok(())
}

/// The count behind log2(count + 1). Rounding the logarithm has moved it a little, so one near a whole number is that.
fn count_of_log(log: f32) -> f32 {
    let count = libm::exp2(log.into()) - 1.0;
    if log.is_nan() {
        log
    } else if (count - count.round()).abs() < 0.004 * (count + 1.0) {
        count.round() as f32
    } else {
        count as f32
    }
}

/// The scale by the range of the values, then by the name of their column and by a closer look.
fn evident_scale(cohort: &Cohort) -> Option<Scale> {
    let may_hold_strays = cohort.had_samples_in_rows && is_mixed(&cohort.values);
    let names = |words: &[&str]| words.iter().any(|word| fold(&cohort.measure).contains(word));
    match cohort.evidence.scale().filter(|&scale| scale != Scale::Linear || !may_hold_strays)? {
        Scale::Linear if names(&["tpm", "fpkm", "rpkm", "normalized"]) => Some(Scale::Linear),
        Scale::Linear if names(&["count", "reads"]) => Some(Scale::Counts),
        by_range => disguise::look_closer(&cohort.values, by_range),
    }
}

fn scale_and_transform(cohort: &Cohort, work: &mut Work) -> Result<Option<(Scale, Transform)>> {
    let (name, evidence) = (cohort.name.as_str(), &cohort.evidence);
    let whose = if name.is_empty() { String::new() } else { format!(" of {name}") };
    let Some(scale) = work.decisions.settle(&SCALE, name, evident_scale(cohort))? else {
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
        format!("to {}", TRANSFORM.spelling(transform).label)
    };
    work.review.scales.push((format!("Scale{whose}"), format!("{}, {done}", SCALE.spelling(scale).label)));
    Ok(Some((scale, transform)))
}

/// The user's filters and, for counts in libraries of these `totals`, edgeR's.
fn filters(scale: Scale, totals: &[f64], work: &mut Work) -> Result<(GeneFilter, Option<CountFilter>)> {
    let takes_default = scale == Scale::Counts && work.decisions.given(MIN_VALUE).is_none();
    let is_like_edger = takes_default && work.decisions.settle_or(&COUNT_FILTER, "", true)?;
    let least_value = work.decisions.number(MIN_VALUE, -1e9..=1e9, (takes_default && !is_like_edger).then_some(1.0))?;
    let has_share = least_value.is_some() || is_like_edger;
    let least_share =
        if has_share { work.decisions.number(MIN_SHARE, 0.0..=1.0, least_value.and(Some(0.1)))? } else { None };
    let count_filter = is_like_edger.then(|| {
        // No groups are known yet. Each analysis filters again for its own, so this only has to allow the smallest.
        let mut filter = CountFilter::of_counts(totals, (totals.len() / 10).max(10).min(totals.len().div_ceil(2)));
        filter.least_samples = least_share.map_or(filter.least_samples, |share| share * totals.len() as f64);
        filter
    });
    let least_mean = work.decisions.number(MIN_MEAN, 0.0..=1e9, None)?;
    let least_variation = work.decisions.number(MIN_CV, 0.0..=100.0, None)?;
    let is_either_enough =
        least_mean.and(least_variation).is_some() && work.decisions.settle_or(&FILTER_RULE, "", false)?;
    let least_share = least_share.unwrap_or(0.0);
    Ok((GeneFilter { least_value, least_share, least_mean, least_variation, is_either_enough }, count_filter))
}

/// All cohorts side by side. A gene is missing in a cohort that did not measure it.
pub fn merge(mut cohorts: Vec<Cohort>) -> Result<(Vec<String>, Array2<f32>)> {
    if let [only] = &mut cohorts[..] {
        return Ok((std::mem::take(&mut only.genes), std::mem::take(&mut only.values)));
    }
    let genes: BTreeSet<&String> = cohorts.iter().flat_map(|cohort| &cohort.genes).collect();
    let genes: Vec<String> = genes.into_iter().cloned().collect();
    let (mut values, mut start) =
        (all_missing(genes.len(), cohorts.iter().map(|cohort| cohort.samples.len()).sum())?, 0);
    for cohort in cohorts {
        let end = start + cohort.samples.len();
        for (in_cohort, gene) in cohort.genes.iter().enumerate() {
            let at = genes.partition_point(|other| other < gene);
            row_mut(&mut values, at)[start..end].copy_from_slice(row(&cohort.values, in_cohort));
        }
        start = end;
    }
    Ok((genes, values))
}

/// The steps that span the cohorts or need the clinical table. `tissue` is the column that tells normal samples.
pub fn finish(study: &mut Study, tissue: Option<&str>, work: &mut Work) -> Result<()> {
    study.depths = depths::of_study(study, work);
    let is_like_edger = work
        .decisions
        .recorded
        .get(COUNT_FILTER.flag.key)
        .is_some_and(|filter| filter == COUNT_FILTER.spelling(true).value);
    study.preparation.has_count_filter = is_like_edger && work.decisions.given(MIN_SHARE).is_none();
    let Study { genes, values, clinical, endpoints, preparation, .. } = study;
    let values = std::sync::Arc::make_mut(values);
    let has_groups = |column: &Attribute| column.is_category() && column.has_more_levels(1);
    if let Some(batch) = work.decisions.column(BATCH, clinical, has_groups, None)? {
        let groups = || clinical.attributes.iter().filter(|column| column.name != batch.name && has_groups(column));
        let usual =
            || groups().find(|column| is_named(&column.name, &["group", "phenotype", "class", "condition", "subtype"]));
        let default = groups().find(|column| Some(column.name.as_str()) == tissue).or_else(usual);
        let kept = work.decisions.column(BATCH_KEEP, clinical, has_groups, default)?;
        if kept.is_none() && groups().next().is_some() && work.decisions.given(BATCH_KEEP).is_none() {
            work.decisions.controls.last_mut().into_iter().for_each(|control| control.value.clear());
            work.decisions
                .ask("Which column holds the groups that you will compare? ComBat must keep their differences.".into());
            return Ok(());
        }
        work.decisions.record(BATCH_KEEP, kept.map_or("none", |kept| &kept.name));
        if let Some(kept) = kept {
            refuse_outcome(kept, clinical, endpoints)?;
            if is_unbalanced(batch, kept) {
                work.review.caution(format!(
                    "The groups of \"{}\" are spread unevenly over the batches, so ComBat leaves the error of its estimates between \
                     them. Analyses therefore still compare samples only within each {}.",
                    kept.name, batch.name
                ));
            }
        }
        (preparation.batch, preparation.preserved) = (Some(batch.name.clone()), kept.map(|kept| kept.name.clone()));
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
        let spreads: Vec<f64> = (0..values.nrows()).map(|gene| Moments::of(row(values, gene)).sd).collect();
        most_variable(&spreads, count as usize).into_iter().for_each(|gene| is_kept[gene] = true);
        work.review.list("Genes", "Left out: not among the most variable", keep_genes(genes, values, &is_kept));
    }
    Ok(())
}

/// ComBat writes the groups that it preserves into every gene, where a model of survival would find them again.
fn refuse_outcome(kept: &Attribute, clinical: &Clinical, endpoints: &[Endpoint]) -> Result<()> {
    let is_named = |endpoint: &&Endpoint| [&endpoint.time, &endpoint.event].contains(&&kept.name);
    let is_copy = |endpoint: &&Endpoint| {
        let Ok(event) = clinical.attribute(&endpoint.event) else { return false };
        let known = kept.values.iter().zip(&event.values).filter(|(_, event)| event.is_some());
        event.has_more_levels(1)
            && kept.has_more_levels(1)
            && known.collect::<BTreeSet<_>>().len() == 2
            && kept.values.len() >= 20
    };
    match endpoints.iter().find(|endpoint| is_named(endpoint) || is_copy(endpoint)) {
        None => Ok(()),
        Some(_) => Err(BATCH_KEEP.refusal(format!(
            "\"{}\" is an outcome. ComBat would write it into every gene, and pure noise would then predict survival. Preserve \
             another column, or none.",
            kept.name
        ))),
    }
}

/// Whether some group's share of some batch is over a tenth from its share of the study.
fn is_unbalanced(batch: &Attribute, kept: &Attribute) -> bool {
    let levels = kept.levels();
    batch.levels().iter().any(|(name, size)| {
        let members = batch.samples_with(name);
        levels.iter().any(|(level, count)| {
            let within = members.iter().filter(|&&sample| kept.values[sample].as_deref() == Some(level)).count();
            (within as f64 / *size as f64 - *count as f64 / kept.values.len() as f64).abs() > 0.1
        })
    })
}

/// Looks over the study once it is in canonical form.
pub fn inspect(study: &mut Study, tissue: Option<&str>, work: &mut Work) -> Result<()> {
    quality::inspect(study, work)?;
    plots::add(study, tissue, work)
}
