//! Parts of a genome.

use std::collections::BTreeMap;

use crate::study::Peaks;

/// Each chromosome's disjoint (start, end), in order.
#[derive(Default)]
pub struct Regions {
    pub by_chromosome: BTreeMap<String, Vec<(u32, u32)>>,
}

impl Regions {
    pub fn new<'a>(intervals: impl IntoIterator<Item = (&'a str, u32, u32)>) -> Self {
        let mut by_chromosome = BTreeMap::<&str, Vec<_>>::new();
        for (chromosome, start, end) in intervals.into_iter().filter(|&(_, start, end)| start < end) {
            by_chromosome.entry(chromosome).or_default().push((start, end));
        }
        let merged = |(chromosome, mut intervals): (&str, Vec<(u32, u32)>)| {
            intervals.sort_unstable();
            intervals.dedup_by(|(start, end), (_, kept_end)| {
                let touches = *start <= *kept_end;
                if touches {
                    *kept_end = u32::max(*kept_end, *end);
                }
                touches
            });
            (chromosome.to_string(), intervals)
        };
        Self { by_chromosome: by_chromosome.into_iter().map(merged).collect() }
    }

    pub fn of(peaks: &Peaks) -> Self {
        let all = peaks.chromosomes.iter();
        Self::new(all.flat_map(|(name, peaks)| peaks.iter().map(move |peak| (name.as_str(), peak.start, peak.end))))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u32, u32)> {
        self.by_chromosome
            .iter()
            .flat_map(|(name, intervals)| intervals.iter().map(move |&(start, end)| (name.as_str(), start, end)))
    }

    /// The intervals that share a base with this one.
    pub fn touching(&self, chromosome: &str, start: u32, end: u32) -> &[(u32, u32)] {
        let intervals = self.by_chromosome.get(chromosome).map_or(&[][..], Vec::as_slice);
        let later = &intervals[intervals.partition_point(|&(_, to)| to <= start)..];
        &later[..later.partition_point(|&(from, _)| from < end)]
    }

    pub fn overlaps(&self, chromosome: &str, start: u32, end: u32) -> bool {
        start < end && !self.touching(chromosome, start, end).is_empty()
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self::new(self.iter().flat_map(|(name, start, end)| {
            other.touching(name, start, end).iter().map(move |&(from, to)| (name, start.max(from), end.min(to)))
        }))
    }

    pub fn base_count(&self) -> u64 {
        self.iter().map(|(_, start, end)| u64::from(end - start)).sum()
    }
}
