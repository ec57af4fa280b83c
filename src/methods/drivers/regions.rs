//! Stretches of a chromosome that are amplified or deleted again and again.
//!
//! Neighbours are gained and lost together, so the unit is a region, and its genes are candidates within it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cohort::{Tumours, altered_count};
use crate::{
    numeric::{random::Random, rank::descending, vector::row},
    stats::{
        basic::{correlation_p, pearson, pick},
        tails::LnP,
    },
    study::{CopyNumberAssay, Design, GenePositions, HIGH_LEVEL, Kept, Lesion, LesionKind, Position, Study},
};

/// Two regions of one kind lie at least this many bases apart.
const LEAST_DISTANCE: u32 = 5_000_000;
/// A region holds the genes around its peak that reach this share of its height.
const SHOULDER: f64 = 0.8;
/// It also holds those that are altered in this share of as many tumours, since a few deep lesions can shift a peak.
const AS_COMMON: f64 = 0.9;
const MOST_PEAKS: usize = 60;
pub const ROTATIONS: usize = 400;

#[derive(Clone, Serialize, Deserialize)]
pub struct Region {
    /// Such as "7p11.2".
    pub band: String,
    /// That of the gene whose expression follows its copy number most, weighed by height. It need not be the driver.
    pub lesion: Lesion,
    pub score: f64,
    /// The sum over the tumours of the log2 ratio beyond the threshold, at the peak.
    pub height: f64,
    pub altered: usize,
    /// Of the leading gene's copy number with its expression.
    pub correlation: f64,
    pub p_expression: LnP,
    /// The chance of so high a peak anywhere in the genome.
    pub p: LnP,
    pub chromosome: String,
    pub start: u32,
    pub end: u32,
    /// The expressed ones by falling score, and then the others.
    pub genes: Vec<String>,
}

impl Region {
    /// Such as "7p11.2 amplification".
    pub fn name(&self) -> String {
        format!("{} {}", self.band, self.lesion.kind.noun())
    }
}

struct Locus<'a> {
    name: &'a str,
    position: &'a Position,
    /// In each tumour.
    ratios: Vec<f32>,
}

/// The genes that have a position, in the order of the genome.
pub struct Landscape<'a> {
    loci: Vec<Locus<'a>>,
    tumour_count: usize,
}

/// One tumour's log2 ratio beyond the threshold at one locus.
#[derive(Clone, Copy)]
struct Excess {
    locus: usize,
    size: f64,
}

impl<'a> Landscape<'a> {
    /// Y is left out, since only men have it.
    pub fn new(assay: &'a CopyNumberAssay, positions: &'a GenePositions, samples: &[usize]) -> Self {
        let locus = |(gene, name): (usize, &'a String)| {
            let position = positions.genes.get(name).filter(|position| position.chromosome != "Y")?;
            Some(Locus { name, position, ratios: pick(row(&assay.values, gene), samples) })
        };
        let mut loci: Vec<Locus> = assay.genes.iter().enumerate().filter_map(locus).collect();
        loci.sort_by_cached_key(|Locus { position, .. }| {
            (position.chromosome.parse().unwrap_or(u32::MAX), &position.chromosome, position.start)
        });
        Self { loci, tumour_count: samples.len() }
    }

    /// Each locus's position, with the share of the tumours that have this kind of lesion there.
    pub fn frequencies(&self, kind: LesionKind) -> impl Iterator<Item = (&Position, f64)> {
        self.loci.iter().map(move |locus| {
            let altered = locus.ratios.iter().filter(|&&ratio| excess(ratio, kind) > 0.0).count();
            (locus.position, altered as f64 / locus.ratios.len() as f64)
        })
    }

    /// By falling score. `tumours` are those of the genome, and `expressed` are genes of the study, in rising order.
    pub fn regions(
        &self,
        tumours: &Tumours,
        study: &Study,
        design: &Design,
        expressed: &[usize],
        seed: u64,
    ) -> Vec<Region> {
        let mut regions = Vec::new();
        for kind in [LesionKind::Amplification, LesionKind::Deletion] {
            let mut by_tumour = self.excesses(kind);
            let chance_heights = self.highest_by_chance(&by_tumour, &mut Random::new(seed, kind.noun(), 0));
            for _ in 0..MOST_PEAKS {
                let heights = self.heights(&by_tumour, std::iter::repeat(0));
                let Some(peak) = highest(&heights) else { break };
                let carriers = by_tumour.iter().filter(|excesses| place_of(excesses, peak).is_some()).count();
                let as_high = chance_heights.iter().filter(|&&height| height >= heights[peak]).count();
                let found = RegionPeak { kind, locus: peak, heights, p: LnP::of_permutations(as_high, ROTATIONS) };
                if carriers >= tumours.least_altered {
                    regions.extend(self.region(&found, tumours, study, design, expressed));
                }
                self.peel(&mut by_tumour, peak);
            }
        }
        regions.sort_by(|a, b| b.score.total_cmp(&a.score));
        regions
    }

    fn excesses(&self, kind: LesionKind) -> Vec<Vec<Excess>> {
        let mut by_tumour = vec![Vec::new(); self.tumour_count];
        for (locus, Locus { ratios, .. }) in self.loci.iter().enumerate() {
            for (excesses, &ratio) in by_tumour.iter_mut().zip(ratios) {
                if excess(ratio, kind) > 0.0 {
                    excesses.push(Excess { locus, size: excess(ratio, kind).into() });
                }
            }
        }
        by_tumour
    }

    /// The sum at each locus, once each tumour's genome has been turned like a ring by its shift.
    #[inline(never)]
    fn heights(&self, by_tumour: &[Vec<Excess>], shifts: impl Iterator<Item = usize>) -> Vec<f64> {
        let count = self.loci.len();
        let mut heights = vec![0.0; count];
        for (excesses, shift) in by_tumour.iter().zip(shifts) {
            for Excess { locus, size } in excesses {
                let turned = locus + shift;
                heights[if turned < count { turned } else { turned - count }] += size;
            }
        }
        heights
    }

    /// Turning keeps each tumour's lesions, and moves them (Walter et al., Bioinformatics 27:678, 2011).
    fn highest_by_chance(&self, by_tumour: &[Vec<Excess>], random: &mut Random) -> Vec<f64> {
        let mut draw = || {
            let shifts = std::iter::repeat_with(|| random.below(self.loci.len().max(1)));
            self.heights(by_tumour, shifts).into_iter().fold(0.0, f64::max)
        };
        (0..ROTATIONS).map(|_| draw()).collect()
    }

    /// The unbroken run of loci around one, on its chromosome, that pass a test.
    fn run_around(&self, locus: usize, passes: impl Fn(usize) -> bool) -> Range<usize> {
        // In a panel, the next gene can be a whole arm away.
        let adjoins_next = |locus: usize| {
            let (first, second) = (self.loci[locus].position, self.loci[locus + 1].position);
            first.chromosome == second.chromosome && second.start - first.start < LEAST_DISTANCE
        };
        let before = (0..locus).rev().take_while(|&other| adjoins_next(other) && passes(other)).count();
        let after = (locus + 1..self.loci.len()).take_while(|&other| adjoins_next(other - 1) && passes(other)).count();
        locus - before..locus + after + 1
    }

    /// Takes away the lesions that cover a peak, and all that is near it, so that its flanks make no further peaks.
    fn peel(&self, by_tumour: &mut [Vec<Excess>], peak: usize) {
        let start = self.loci[peak].position.start;
        let near = self.run_around(peak, |locus| self.loci[locus].position.start.abs_diff(start) < LEAST_DISTANCE);
        for excesses in by_tumour {
            let lesion = match place_of(excesses, peak) {
                Some(_) => self.run_around(peak, |locus| place_of(excesses, locus).is_some()),
                None => 0..0,
            };
            excesses.retain(|excess| !near.contains(&excess.locus) && !lesion.contains(&excess.locus));
        }
    }

    /// Nothing if no gene of it is expressed, as with most of the copy number that people are born with.
    fn region(
        &self,
        peak: &RegionPeak,
        tumours: &Tumours,
        study: &Study,
        design: &Design,
        expressed: &[usize],
    ) -> Option<Region> {
        let RegionPeak { kind, heights, .. } = peak;
        let carriers =
            |locus: usize| self.loci[locus].ratios.iter().filter(|&&ratio| excess(ratio, *kind) > 0.0).count() as f64;
        let is_as_common = |locus: usize| heights[locus] > 0.0 && carriers(locus) >= AS_COMMON * carriers(peak.locus);
        let run = self
            .run_around(peak.locus, |locus| heights[locus] >= SHOULDER * heights[peak.locus] || is_as_common(locus));
        let loci = &self.loci[run.clone()];
        let gene_of = |locus: &Locus| study.gene(locus.name).filter(|gene| expressed.binary_search(gene).is_ok());
        let measured: Vec<usize> = (0..loci.len()).filter(|&at| gene_of(&loci[at]).is_some()).collect();
        let genes: Vec<usize> = loci.iter().filter_map(gene_of).collect();
        let expression = design.values(study, &genes, &tumours.samples, Kept::Nothing);
        let dosages: Vec<Dosage> = measured
            .iter()
            .enumerate()
            .map(|(gene, &at)| Dosage::new(&loci[at].ratios, row(&expression, gene)))
            .collect();
        let score = |(&at, dosage): (&usize, &Dosage)| heights[run.start + at] * dosage.correlation.max(0.0);
        let scores: Vec<f64> = measured.iter().zip(&dosages).map(score).collect();
        let order = descending(&scores);
        let first = *order.first()?;

        let lesion = Lesion::new(loci[measured[first]].name, *kind);
        let silent = loci.iter().filter(|locus| gene_of(locus).is_none());
        let position = self.loci[peak.locus].position;
        Some(Region {
            band: position.cytoband.clone().unwrap_or_else(|| format!("chromosome {}", position.chromosome)),
            altered: altered_count(&tumours.status(&lesion, study)),
            lesion,
            score: scores[first],
            height: heights[peak.locus],
            correlation: dosages[first].correlation,
            p_expression: dosages[first].p,
            p: peak.p,
            chromosome: position.chromosome.clone(),
            start: loci[0].position.start,
            end: loci.iter().map(|locus| locus.position.end).max()?,
            genes: order.iter().map(|&at| &loci[measured[at]]).chain(silent).map(|locus| locus.name.into()).collect(),
        })
    }
}

struct RegionPeak {
    kind: LesionKind,
    locus: usize,
    /// At every locus, without the peaks before this one.
    heights: Vec<f64>,
    p: LnP,
}

/// How a gene's expression follows its copy number.
struct Dosage {
    correlation: f64,
    p: LnP,
}

impl Dosage {
    fn new(ratios: &[f32], expression: &[f32]) -> Self {
        let known: Vec<usize> = (0..ratios.len()).filter(|&at| !(ratios[at] + expression[at]).is_nan()).collect();
        let correlation = pearson(&pick(ratios, &known), &pick(expression, &known));
        Self {
            correlation,
            p: if correlation.is_nan() { LnP::MISSING } else { correlation_p(correlation, known.len()) },
        }
    }
}

/// Above 0 where a log2 ratio is a lesion of this kind.
fn excess(ratio: f32, kind: LesionKind) -> f32 {
    (if kind == LesionKind::Deletion { -ratio } else { ratio }) - HIGH_LEVEL
}

fn place_of(excesses: &[Excess], locus: usize) -> Option<usize> {
    excesses.binary_search_by_key(&locus, |excess| excess.locus).ok()
}

fn highest(heights: &[f64]) -> Option<usize> {
    (0..heights.len()).filter(|&locus| heights[locus] > 0.0).max_by(|&a, &b| heights[a].total_cmp(&heights[b]))
}
