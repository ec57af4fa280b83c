//! What the values of copy number stand for, and turning them into log2 ratios.

use std::collections::BTreeMap;

use ndarray::ArrayView1;

use super::FileValues;
use crate::{
    Result, formats::cells::slug, intake::flags::COPY_NUMBER_SCALE, numeric::rank::median, study::GenePositions,
};

/// The log2 ratios that stand for GISTIC's calls from -2 to 2, so that only the outer two are lesions.
const RATIOS_OF_CALLS: [f32; 5] = [-1.3, -0.4, 0.0, 0.4, 1.3];
/// A gene with no copy left has no logarithm. Programs write -30 or so for it, and one such value would decide a test.
const LOWEST_RATIO: f32 = -3.0;
/// GISTIC caps log2 ratios at -1.5, which is this change in copies.
const GISTIC_FLOOR: f32 = -1.293;
/// Fewer genes were chosen for being altered, so their median is not a tumour's, or a chromosome's, usual number.
const LEAST_GENES_FOR_A_MEDIAN: usize = 30;
/// Whole numbers of copies are those of the tumour's own cells. Ratios are measured among normal cells, and the limits of
/// a lesion assume that. At this share of tumour, a diploid genome's lesions are no copy, and five or more.
const USUAL_PURITY: f32 = 0.6;

/// In the order of preference, where files overlap.
#[derive(Clone, Copy, PartialEq)]
pub enum CopyScale {
    Log2Ratio,
    Ratio,
    /// The number of copies less 2, as GISTIC writes `all_data_by_genes.txt`.
    CopyChange,
    Calls,
    Copies,
}

/// cBioPortal writes -1.5 for a gene of which a part is deleted.
pub fn is_whole(value: f32) -> bool {
    value.fract() == 0.0 || value == -1.5
}

/// Whether these genes stand for the whole genome, so that most of them are unchanged in a tumour.
pub fn spans_genome(genes: &[String], positions: &GenePositions) -> bool {
    let mut counts = BTreeMap::<&str, usize>::new();
    for position in genes.iter().filter_map(|gene| positions.genes.get(gene)) {
        *counts.entry(&position.chromosome).or_default() += 1;
    }
    genes.len() >= LEAST_GENES_FOR_A_MEDIAN && counts.values().all(|count| 3 * count <= genes.len())
}

/// The median, unless too few are known. Where most are missing, only the altered ones may have been listed.
pub fn usual_value(values: ArrayView1<f32>) -> Option<f32> {
    let known: Vec<f32> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    (known.len() >= LEAST_GENES_FOR_A_MEDIAN && 2 * known.len() >= values.len()).then(|| median(&known) as f32)
}

/// The scale, unless the values fit several.
pub fn guess(measured: &FileValues, file_name: &str) -> Option<CopyScale> {
    let known = || measured.values.iter().copied().filter(|value| !value.is_nan());
    let count = known().count();
    let (lowest, highest) = (known().fold(0.0, f32::min), known().fold(0.0, f32::max));
    if lowest == highest {
        return Some(CopyScale::Log2Ratio);
    }
    let some: Vec<f32> = known().step_by(count / 10_007 + 1).collect();
    let is_mostly_unchanged = measured.spans_genome && 2 * count >= measured.genes.len() * measured.sample_count();
    let unchanged = if is_mostly_unchanged { Some(median(&some) as f32) } else { commonest_level(&some) };
    let is_about = |level: f32| unchanged.is_some_and(|unchanged| (unchanged - level).abs() < 0.4);
    let is_copies = unchanged.is_some_and(|unchanged| unchanged >= 1.4);

    if measured.is_whole {
        return match (lowest < 0.0, lowest >= -2.0 && highest <= 2.0) {
            (true, true) => Some(CopyScale::Calls),
            (true, false) => None,
            (false, false) => (!is_about(0.0)).then_some(CopyScale::Copies),
            (false, true) if is_about(0.0) => Some(CopyScale::Calls),
            (false, true) => (is_mostly_unchanged && is_copies).then_some(CopyScale::Copies),
        };
    }
    // Some programs estimate a little under no copy, but never for many genes.
    let has_losses = lowest < -0.5 || 20 * some.iter().filter(|value| **value < 0.0).count() > some.len();
    let is_named_copy_change = ["all_data_by_genes", "linear_cna"].iter().any(|words| slug(file_name).contains(words));
    if measured.is_named_log && !is_mostly_unchanged {
        Some(CopyScale::Log2Ratio)
    } else if is_copies && (is_mostly_unchanged || !has_losses) {
        Some(CopyScale::Copies)
    } else if is_about(1.0) && !has_losses {
        Some(CopyScale::Ratio)
    } else if (is_named_copy_change || (lowest - GISTIC_FLOOR).abs() < 1e-3) && lowest >= -2.0 {
        Some(CopyScale::CopyChange)
    } else {
        (has_losses || is_about(0.0) && lowest < 0.0).then_some(CopyScale::Log2Ratio)
    }
}

/// An unchanged gene has a log2 ratio of 0, a ratio of 1 and 2 copies. Genes that were chosen for being altered show
/// which it is only if most values lie at one of these, and hardly any at the others.
fn commonest_level(values: &[f32]) -> Option<f32> {
    let levels = [0.0, 1.0, 2.0];
    let count_at = |level: f32| values.iter().filter(|value| (*value - level).abs() < 0.25).count();
    let at_any: usize = levels.into_iter().map(count_at).sum();
    levels.into_iter().find(|&level| 2 * count_at(level) > values.len() && 10 * count_at(level) >= 9 * at_any)
}

pub fn to_log2_ratios(measured: &mut FileValues, scale: CopyScale) -> Result<()> {
    let values = &mut measured.values;
    match scale {
        CopyScale::Log2Ratio => {}
        CopyScale::Ratio => values.mapv_inplace(|ratio| log2_ratio(ratio, 1.0, 1.0)),
        CopyScale::CopyChange | CopyScale::Copies => {
            let purity = if measured.is_whole { USUAL_PURITY } else { 1.0 };
            for mut sample in values.columns_mut() {
                if scale == CopyScale::CopyChange {
                    sample.mapv_inplace(|change| log2_ratio(change + 2.0, 2.0, purity));
                } else {
                    let usual = usual_value(sample.view()).filter(|&usual| measured.spans_genome && usual > 0.0);
                    sample.mapv_inplace(|copies| log2_ratio(copies, usual.unwrap_or(2.0), purity));
                }
            }
        }
        CopyScale::Calls => {
            for value in values.iter_mut().filter(|value| !value.is_nan()) {
                if value.abs() > 2.0 {
                    let problem =
                        format!("GISTIC's calls run from -2 to 2, and the table has {value}. Choose another scale.");
                    return Err(COPY_NUMBER_SCALE.flag.refusal(problem));
                }
                *value = RATIOS_OF_CALLS[(value.round() + 2.0) as usize];
            }
        }
    }
    values.mapv_inplace(|ratio| if ratio < LOWEST_RATIO { LOWEST_RATIO } else { ratio });
    Ok(())
}

/// As it is measured where `purity` is the share of tumour, and the other cells have two copies.
fn log2_ratio(copies: f32, usual: f32, purity: f32) -> f32 {
    let among_normal_cells = |copies: f32| purity * copies.max(0.0) + (1.0 - purity) * 2.0;
    if copies.is_nan() { f32::NAN } else { libm::log2f(among_normal_cells(copies) / among_normal_cells(usual)) }
}
