//! From peaks and sites to genes: whose promoter is open, and which factor binds whom, in each of two cell lines.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    regions::Regions,
    scan::{MotifSearch, Pattern, Site},
};
use crate::{
    Result, fail,
    job::Job,
    study::{Genome, Motifs, Peaks, StartSite},
};

const PROMOTER_BASES: u32 = 150;
/// Each worker holds the sequence that is scanned.
const MAX_SCANNED: u64 = 300_000_000;
const MAX_FACTORS: usize = 5000;

/// Whether something holds in the case's line, and in the control's.
pub type InLines = [bool; 2];

pub fn is_differential([case, control]: InLines) -> bool {
    case != control
}

/// The start sites of the genes under study, which are known by their positions in a list.
pub struct Starts<'a> {
    gene_count: usize,
    /// Each chromosome's sites in order, each with its gene.
    chromosomes: BTreeMap<&'a str, Vec<(&'a StartSite, usize)>>,
}

impl<'a> Starts<'a> {
    pub fn new(gene_count: usize, sites: impl Iterator<Item = (&'a StartSite, usize)>) -> Self {
        let mut chromosomes = BTreeMap::<&str, Vec<_>>::new();
        for (site, gene) in sites {
            chromosomes.entry(&site.chromosome).or_default().push((site, gene));
        }
        chromosomes.values_mut().for_each(|sites| sites.sort_by_key(|(site, _)| site.position));
        Self { gene_count, chromosomes }
    }

    fn all(&self) -> impl Iterator<Item = (&'a StartSite, usize)> {
        self.chromosomes.values().flatten().copied()
    }

    fn genes_near(&self, chromosome: &str, position: u32, reach: u32) -> impl Iterator<Item = usize> {
        let sites = self.chromosomes.get(chromosome).map_or(&[][..], Vec::as_slice);
        let later = &sites[sites.partition_point(|(site, _)| site.position + reach < position)..];
        later.iter().take_while(move |(site, _)| site.position <= position + reach).map(|&(_, gene)| gene)
    }

    /// For each gene, whether a peak overlaps the bases just upstream of a start site or, if `is_around`, either side.
    pub fn open_promoters(&self, open: &[Regions; 2], is_around: bool) -> Vec<InLines> {
        let mut is_open = vec![[false; 2]; self.gene_count];
        for (&StartSite { ref chromosome, position, is_forward, .. }, gene) in self.all() {
            let (before, after) = (position.saturating_sub(PROMOTER_BASES), position + 1 + PROMOTER_BASES);
            let (start, end) = match (is_around, is_forward) {
                (true, _) => (before, after),
                (false, true) => (before, position),
                (false, false) => (position + 1, after),
            };
            (0..2).for_each(|line| is_open[gene][line] |= open[line].overlaps(chromosome, start, end));
        }
        is_open
    }
}

/// Which genes each factor binds.
pub struct Binding<'a> {
    starts: &'a Starts<'a>,
    /// The furthest that a site's centre may lie from a start site.
    pub reach: u32,
    /// Each line's H3K27ac regions, if the centre must also lie in one.
    marked: Option<[Regions; 2]>,
    pub factors: BTreeMap<String, Vec<InLines>>,
}

impl<'a> Binding<'a> {
    /// The paper's first rule if there are H3K27ac regions, and otherwise its second.
    pub fn new(starts: &'a Starts, marked: Option<[Regions; 2]>) -> Self {
        Self { starts, reach: if marked.is_some() { 15_000 } else { 5000 }, marked, factors: BTreeMap::new() }
    }

    fn add_factor(&mut self, factor: &str) -> Result<()> {
        self.factors.insert(factor.into(), vec![[false; 2]; self.starts.gene_count]);
        if self.factors.len() > MAX_FACTORS {
            fail!("There are over {MAX_FACTORS} factors, which is the limit. Give fewer motifs or ChIP files.");
        }
        Ok(())
    }

    /// Sites of factors that were not added are passed over.
    fn add_site(&mut self, factor: &str, line: usize, chromosome: &str, start: u32, end: u32) {
        let centre = start.midpoint(end);
        let is_marked = self.marked.as_ref().is_none_or(|marked| marked[line].overlaps(chromosome, centre, centre + 1));
        if let (true, Some(bound)) = (is_marked, self.factors.get_mut(factor)) {
            self.starts.genes_near(chromosome, centre, self.reach).for_each(|gene| bound[gene][line] = true);
        }
    }

    /// Adds each line's (factors, peaks). Returns the factors left out, because only one line was measured for them.
    pub fn add_chip(&mut self, lines: [Vec<(Vec<String>, &Peaks)>; 2]) -> Result<Vec<String>> {
        let mut measured = BTreeMap::<&str, InLines>::new();
        for (line, files) in lines.iter().enumerate() {
            files
                .iter()
                .flat_map(|(factors, _)| factors)
                .for_each(|factor| measured.entry(factor).or_default()[line] = true);
        }
        let (in_one, in_both): (Vec<_>, Vec<_>) =
            measured.into_iter().partition(|(_, in_lines)| is_differential(*in_lines));
        let in_one: Vec<String> = in_one.into_iter().map(|(factor, _)| factor.into()).collect();
        if in_both.is_empty() && !in_one.is_empty() {
            fail!(
                "No factor has ChIP peaks in both lines; the files name {}. Start each file's name with its factor, as \
                 in CTCF_tumour.bed, or name the factors in the fourth column.",
                in_one[..in_one.len().min(6)].join(", ")
            );
        }
        in_both.into_iter().try_for_each(|(factor, _)| self.add_factor(factor))?;
        for (line, files) in lines.iter().enumerate() {
            for (factors, peaks) in files {
                for (chromosome, peak) in
                    peaks.chromosomes.iter().flat_map(|(name, all)| all.iter().map(move |one| (name, one)))
                {
                    self.add_site(&factors[peak.factor as usize], line, chromosome, peak.start, peak.end);
                }
            }
        }
        Ok(in_one)
    }

    /// Adds the motif sites that overlap each line's open chromatin, for the factors that have no ChIP peaks.
    /// Returns the factors left out, because their motifs are too short or vague to reach `p`.
    pub async fn add_motifs(
        &mut self,
        job: &Job,
        (motifs, p): (&Motifs, f64),
        genome: &Genome,
        open: &[Regions; 2],
    ) -> Result<Vec<String>> {
        let needed: Vec<_> = motifs.motifs.iter().filter(|motif| !self.factors.contains_key(&motif.factor)).collect();
        let (factors, patterns): (Vec<&String>, Vec<Pattern>) =
            needed.iter().filter_map(|motif| Some((&motif.factor, Pattern::new(motif, p)?))).unzip();
        factors.iter().try_for_each(|factor| self.add_factor(factor))?;
        if let Some(longest) = patterns.iter().map(|pattern| pattern.length() as u32).max() {
            let regions = self.worth_scanning(open, longest)?;
            job.needs_memory(2 * regions.base_count() + 20_000 * patterns.len() as u64 + (32 << 20));
            let search = Arc::new(MotifSearch { patterns, stretches: genome.extract(&regions)? });
            for Site { stretch, start, pattern } in search.run(job).await {
                let (chromosome, end) =
                    (&search.stretches[stretch].chromosome, start + search.patterns[pattern].length() as u32);
                for line in (0..2).filter(|&line| open[line].overlaps(chromosome, start, end)) {
                    self.add_site(factors[pattern], line, chromosome, start, end);
                }
            }
        }
        let mut vague: Vec<String> = needed.iter().map(|motif| motif.factor.clone()).collect();
        vague.retain(|factor| !self.factors.contains_key(factor));
        vague.dedup();
        Ok(vague)
    }

    /// All that a site can cover if it overlaps a peak and is within reach of a gene.
    fn worth_scanning(&self, open: &[Regions; 2], longest: u32) -> Result<Regions> {
        let widened = |by: u32| move |(name, start, end)| (name, u32::saturating_sub(start, by), end + by);
        let peaks = open.iter().flat_map(Regions::iter).map(widened(longest));
        let sites = self.starts.all().map(|(site, _)| (site.chromosome.as_str(), site.position, site.position + 1));
        let regions = Regions::new(peaks).intersection(&Regions::new(sites.map(widened(self.reach + longest))));
        if regions.base_count() > MAX_SCANNED {
            fail!(
                "The peaks cover {} million bases near genes, and the limit is {}. Give narrower or fewer peaks.",
                regions.base_count() / 1_000_000,
                MAX_SCANNED / 1_000_000
            );
        }
        Ok(regions)
    }
}
