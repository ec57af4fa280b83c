//! Edges and modulators learnt from the study's own expression.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    aracne::{KernelInformation, independence},
    mindy::{self, END_SHARE, INDEPENDENCE_LEVEL, Triple},
};
use crate::{
    Result, fail,
    job::{Job, Shared},
    methods::idea::ranked::{Ranked, rankable_genes},
    stats::{
        aracne::{self, DirectLink, Pruned},
        information::{Kernel, Tail},
        tails::LEVEL,
    },
    study::{
        Design, GeneList, Kept, Study,
        interactome::{EvidenceSource, Interactome, Kind},
        rounded,
    },
};

const MIN_SAMPLES: usize = 40;
/// Tests times samples: some tens of minutes on one core.
const MAX_WORK: u64 = 60_000_000_000;

pub struct Learner {
    /// As the design has adjusted it.
    study: Study,
    samples: Vec<usize>,
    genes: Vec<usize>,
    kernel: Shared<Kernel>,
    independence: Tail,
    seed: u64,
}

impl Learner {
    /// Works on the `count` most variable genes.
    pub async fn new(job: &Job, study: &Study, design: &Design, count: usize, seed: u64) -> Result<Self> {
        let taking_part = design.samples();
        let samples = taking_part.len();
        if samples < MIN_SAMPLES {
            fail!(
                "Learning edges needs {MIN_SAMPLES} samples, and the study has {samples}. Turn ARACNE and MINDy off."
            );
        }
        let adjusted = design.adjusted(study, Kept::Nothing);
        let genes = adjusted.most_variable(&rankable_genes(design, study, &adjusted), &taking_part, count);
        let kernel = job.share(Kernel::new(samples));
        job.needs_memory(12 * genes.len() as u64 * samples as u64);
        let independence = independence(job, kernel, seed).await;
        Ok(Self { study: adjusted, samples: taking_part, genes, kernel, independence, seed })
    }

    fn rows_among(&self, ranked: &Ranked, list: &GeneList, role: &str, partners: usize) -> Result<Vec<u32>> {
        let (rows, genes) = (ranked.rows_among(list, &self.study), self.genes.len());
        if rows.is_empty() {
            fail!("None of the {role} is among the {genes} most variable genes. Use more genes, or another list.");
        } else if rows.len() as u64 * partners as u64 * ranked.samples() as u64 > MAX_WORK {
            fail!("Testing {} {role} {partners} times each would take hours. Use fewer {role} or genes.", rows.len());
        }
        Ok(rows)
    }

    /// The direct links with their information, and a sentence on how they were found.
    pub async fn aracne(&self, job: &Job, factors: &GeneList, tolerance: f64) -> Result<(EvidenceSource, String)> {
        let ranked = Arc::new(Ranked::new(&self.study, &self.samples, &[], &self.genes, self.seed));
        let factors = self.rows_among(&ranked, factors, "factors", self.genes.len())?;
        let threshold = self.independence.critical_value(LEVEL / (factors.len() as f64 * self.genes.len() as f64));
        let estimator = KernelInformation { data: job.share(ranked.clone()), kernel: self.kernel, threshold };
        let factors: Vec<usize> = factors.into_iter().map(|row| row as usize).collect();
        let rows = Vec::from_iter(0..ranked.genes.len());
        job.needs_memory(12 * rows.len() as u64 * ranked.samples() as u64 + aracne::memory(factors.len()));
        let Pruned { significant, direct: mut links } =
            aracne::find_links(job, estimator, &factors, &rows, tolerance as f32).await;
        job.release(estimator.data);
        links.sort_by_key(|link| link.regulator);
        let methods = format!(
            "ARACNE tested {} factors against the {} most variable genes in {} samples; {significant} pairs had a kernel \
             mutual information above {} (Bonferroni's bound at 0.05, from shuffles), and {} survived pruning at a tolerance \
             of {tolerance}.",
            factors.len(),
            self.genes.len(),
            ranked.samples(),
            rounded(threshold),
            links.len(),
        );
        let name = |row: usize| self.study.genes[ranked.genes[row]].clone();
        let pair = |link: &DirectLink| {
            (Kind::Dna, [factors[link.regulator], link.gene].map(name), link.information.to_string())
        };
        Ok((
            EvidenceSource { name: "ARACNE".into(), is_learnt: true, pairs: links.iter().map(pair).collect() },
            methods,
        ))
    }

    /// The modulators of a network's protein-DNA edges, and a sentence on how they were found.
    pub async fn mindy(
        &self,
        job: &Job,
        network: &Interactome,
        modulators: &GeneList,
    ) -> Result<(Vec<Triple>, String)> {
        let is_used = |gene: &usize| self.genes.binary_search(gene).is_ok();
        let used: Vec<_> = network.genes.iter().map(|gene| self.study.gene(gene).filter(is_used)).collect();
        let directed = network.interactions.iter().filter(|one| one.kind == Kind::Dna);
        let pair = |[a, b]: [u32; 2]| Some([used[a as usize]? as u32, used[b as usize]? as u32]);
        let pairs = Vec::from_iter(directed.filter_map(|one| pair(one.ends)).collect::<BTreeSet<_>>());
        if pairs.is_empty() {
            return Ok((Vec::new(), "MINDy had no protein-DNA edge among the genes used, and tested nothing.".into()));
        }
        let ranked = Arc::new(Ranked::new(&self.study, &self.samples, &pairs, &self.genes, self.seed));
        let rows = self.rows_among(&ranked, modulators, "modulators", pairs.len())?;
        let candidates = rows.len();
        let (tested, triples) = mindy::find(job, ranked, rows, self.independence, self.seed).await;
        let methods = format!(
            "MINDy compared the information of {} protein-DNA edges between the highest and the lowest {:.0}% of samples \
             by each of {candidates} modulators that did not depend on the factor (p > {INDEPENDENCE_LEVEL}); {} of \
             {tested} triples passed Bonferroni's bound at 0.05.",
            pairs.len(),
            100.0 * END_SHARE,
            triples.len(),
        );
        Ok((triples, methods))
    }
}
