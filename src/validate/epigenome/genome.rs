//! The bases of some regions of a genome.

use super::{regions::Regions, scan::Stretch};
use crate::{Result, study::Genome};

impl Genome {
    /// The bases of each region, in the regions' order. Those past a chromosome's end come out short.
    pub(super) fn extract(&self, regions: &Regions) -> Result<Vec<Stretch>> {
        let empty = |(name, start, _): (&str, u32, u32)| Stretch { chromosome: name.into(), start, bases: Vec::new() };
        let mut stretches: Vec<Stretch> = regions.iter().map(empty).collect();
        self.stream(&mut |chromosome, position, bases| {
            let last = position + bases.len() as u32;
            for &(start, end) in regions.touching(chromosome, position, last) {
                let at = stretches
                    .partition_point(|stretch| (stretch.chromosome.as_str(), stretch.start) < (chromosome, start));
                let part = (start.max(position) - position) as usize..(end.min(last) - position) as usize;
                stretches[at].bases.extend_from_slice(&bases[part]);
            }
        })?;
        Ok(stretches)
    }
}
