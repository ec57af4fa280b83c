//! Finds the sites of motifs on both strands, with cutoffs after Grant et al. 2011 and a uniform background.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};
use wide::i16x8;

use crate::{
    job::{Job, Shared, Task, Worker},
    study::{LONGEST_MOTIF, Motif},
};

const LEVELS: usize = 1000;
const PSEUDOCOUNT: f64 = 0.1;
/// Bases that one look-up covers.
const WORD: usize = 4;
/// Bases times motifs in a task.
const TASK_WORK: usize = 100_000_000;

/// A motif as whole numbers: how far each base falls short of its position's best.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pattern {
    shortfalls: Vec<[i16; 4]>,
    /// The largest total that a site may have.
    allowance: i16,
}

impl Pattern {
    /// There is none if even the best word is more likely than `p` by chance.
    pub fn new(motif: &Motif, p: f64) -> Option<Self> {
        let weight = |counts: &[f64; 4]| {
            let total = counts.iter().sum::<f64>() + PSEUDOCOUNT;
            counts.map(|count| libm::log2((count + PSEUDOCOUNT / 4.0) / total * 4.0))
        };
        let weights: Vec<[f64; 4]> = motif.counts.iter().map(weight).collect();
        let (low, high) =
            weights.iter().flatten().fold((0.0_f64, 0.0_f64), |(least, most), &one| (least.min(one), most.max(one)));
        let scale = LEVELS.min(i16::MAX as usize / weights.len()) as f64 / (high - low).max(1e-9);
        let shortfall = |weights: &[f64; 4]| {
            let levels = weights.map(|weight| ((weight - low) * scale).round() as i16);
            levels.map(|level| levels.into_iter().fold(0, i16::max) - level)
        };
        let shortfalls: Vec<[i16; 4]> = weights.iter().map(shortfall).collect();

        let mut chances = vec![1.0];
        for position in &shortfalls {
            let mut next = vec![0.0; chances.len() + position.iter().copied().fold(0, i16::max) as usize];
            for &shortfall in position {
                next[shortfall as usize..].iter_mut().zip(&chances).for_each(|(next, chance)| *next += chance / 4.0);
            }
            chances = next;
        }
        let tails = chances.iter().scan(0.0, |tail, chance| {
            *tail += chance;
            Some(*tail)
        });
        let passing = tails.take_while(|&tail| tail <= p).count();
        Some(Self { shortfalls, allowance: passing.checked_sub(1)? as i16 })
    }

    pub fn length(&self) -> usize {
        self.shortfalls.len()
    }

    /// Past the motif's end, no base falls short.
    fn shortfall(&self, is_reverse: bool, position: usize, base: usize) -> i16 {
        match (position < self.length(), is_reverse) {
            (false, _) => 0,
            (true, false) => self.shortfalls[position][base],
            (true, true) => self.shortfalls[self.length() - 1 - position][3 - base],
        }
    }
}

/// Four patterns on two strands, one in each lane, with a table for each word of their length.
struct Lanes {
    patterns: Vec<usize>,
    /// Just below minus the allowances, so that a site's total stays negative.
    start: i16x8,
    tables: Vec<[i16x8; 256]>,
}

impl Lanes {
    fn all(patterns: &[Pattern]) -> Vec<Self> {
        let mut by_length: Vec<usize> = (0..patterns.len()).collect();
        by_length.sort_by_key(|&at| patterns[at].length());
        by_length.chunks(4).map(|chosen| Self::new(patterns, chosen)).collect()
    }

    fn new(patterns: &[Pattern], chosen: &[usize]) -> Self {
        let lanes = |value: &dyn Fn(&Pattern, bool) -> i16| {
            let lane = |lane: usize| chosen.get(lane / 2).map_or(0, |&at| value(&patterns[at], lane % 2 == 1));
            i16x8::from_array(std::array::from_fn(lane))
        };
        let entry = |first: usize, word: usize| {
            lanes(&|pattern, is_reverse| {
                (0..WORD).map(|at| pattern.shortfall(is_reverse, first + at, word >> (2 * at) & 3)).sum()
            })
        };
        let longest = patterns[chosen[chosen.len() - 1]].length();
        let tables = (0..longest).step_by(WORD).map(|first| std::array::from_fn(|word| entry(first, word))).collect();
        Self { patterns: chosen.to_vec(), start: lanes(&|pattern, _| -1 - pattern.allowance), tables }
    }

    /// Each (position, pattern) where either strand passes.
    #[inline(never)]
    fn scan(&self, words: &[u8], found: &mut Vec<(usize, usize)>) {
        for (position, window) in words.windows(WORD * self.tables.len()).enumerate() {
            let looked_up = self.tables.iter().zip(window.as_chunks::<WORD>().0);
            let passed =
                looked_up.fold(self.start, |total, (table, word)| total + table[usize::from(word[0])]).to_bitmask();
            if passed != 0 {
                let passing = self.patterns.iter().enumerate().filter(|(at, _)| passed >> (2 * at) & 3 != 0);
                found.extend(passing.map(|(_, &pattern)| (position, pattern)));
            }
        }
    }
}

fn code(base: u8) -> Option<u8> {
    match base {
        b'A' => Some(0),
        b'C' => Some(1),
        b'G' => Some(2),
        b'T' => Some(3),
        _ => None,
    }
}

/// The word that starts at each base, and room for the longest motif after the last.
#[inline(never)]
fn words(bases: &[u8]) -> Vec<u8> {
    let mut words = vec![0; bases.len() + LONGEST_MOTIF];
    for (at, &base) in bases.iter().enumerate().rev() {
        words[at] = words[at + 1] << 2 | code(base).unwrap_or(0);
    }
    words
}

#[derive(Serialize, Deserialize)]
pub struct Stretch {
    pub chromosome: String,
    pub start: u32,
    #[serde(with = "serde_bytes")]
    pub bases: Vec<u8>,
}

/// A stretch, the position on its chromosome, and a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub stretch: usize,
    pub start: u32,
    pub pattern: usize,
}

#[derive(Serialize, Deserialize)]
pub struct MotifSearch {
    pub patterns: Vec<Pattern>,
    pub stretches: Vec<Stretch>,
}

impl MotifSearch {
    /// The sites in some of the stretches. A window with an unknown base is never one.
    fn sites(&self, lanes: &[Lanes], stretches: Range<usize>) -> Vec<Site> {
        // Joined by an unknown base, short stretches are scanned as one.
        let (mut joined, mut offsets, mut found) = (Vec::new(), Vec::new(), Vec::new());
        for stretch in &self.stretches[stretches.clone()] {
            offsets.push(joined.len());
            joined.extend(stretch.bases.iter().chain(b"N"));
        }
        let words = words(&joined);
        lanes.iter().for_each(|lanes| lanes.scan(&words, &mut found));
        let site = |(position, pattern): (usize, usize)| {
            let window = joined.get(position..position + self.patterns[pattern].length())?;
            let at = offsets.partition_point(|&offset| offset <= position) - 1;
            let start = self.stretches[stretches.start + at].start + (position - offsets[at]) as u32;
            window.iter().all(|&base| code(base).is_some()).then_some(Site {
                stretch: stretches.start + at,
                start,
                pattern,
            })
        };
        found.into_iter().filter_map(site).collect()
    }

    /// Every site, within one call.
    #[cfg(test)]
    pub fn all_sites(&self) -> Vec<Site> {
        self.sites(&Lanes::all(&self.patterns), 0..self.stretches.len())
    }

    pub async fn run(self: &Arc<Self>, job: &Job) -> Vec<Site> {
        let (mut ends, mut work) = (vec![0], 0_u64);
        for (count, stretch) in (1..).zip(&self.stretches) {
            work += stretch.bases.len() as u64 * (self.patterns.len() as u64 + 20);
            if work >= TASK_WORK as u64 || count == self.stretches.len() {
                ends.push(count);
                work = 0;
            }
        }
        let task = ScanStretches { search: job.share(self.clone()), ends };
        job.divided(true).stage("Scanning for motifs", 1.0, &task, task.ends.len() - 1).await.concat()
    }
}

#[derive(Serialize, Deserialize)]
pub struct ScanStretches {
    search: Shared<MotifSearch>,
    ends: Vec<usize>,
}

impl Task for ScanStretches {
    type Output = Vec<Site>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<Site> {
        let lanes = worker.derived(self.search, |search| Lanes::all(&search.patterns));
        worker.get(self.search).sites(&lanes, self.ends[index]..self.ends[index + 1])
    }
}
