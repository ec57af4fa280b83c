//! The evidence for each gene and region, as tables and as the views keep it.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    footprint::ExpressionTests,
    pattern::{Hotspot, Truncation},
    recurrence::Recurrence,
    regions::{ROTATIONS, Region},
};
use crate::{
    job::wire,
    stats::tails::{LEVEL, LnP, chi_square_upper},
    study::{Lesion, LesionKind, Table},
};

/// A gene that is mutated often enough to be tested.
pub struct Candidate {
    pub gene: usize,
    pub altered: usize,
    /// The tumours whose status in it is known.
    pub tested: usize,
    pub recurrence: Recurrence,
    pub truncation: Truncation,
    pub hotspot: Hotspot,
    pub expression: ExpressionTests,
}

/// Fisher's combination of those of some independent tests that were made.
fn combined(tests: &[LnP]) -> LnP {
    let logarithms: Vec<f64> = tests.iter().map(|&LnP(ln)| ln).filter(|ln| !ln.is_nan()).collect();
    if logarithms.is_empty() {
        return LnP::MISSING;
    }
    chi_square_upper(-2.0 * logarithms.iter().sum::<f64>(), 2.0 * logarithms.len() as f64)
}

/// What a piece of evidence adds to a score: log10(1 + 0.05 / p), given minus log10 of p.
///
/// A driver need not show every sign. A piece that is no more than noise so adds next to nothing, and a strong one adds
/// all its strength.
fn weight(strength: f64) -> f64 {
    let beyond_level = strength + libm::log10(LEVEL);
    if strength.is_nan() { 0.0 } else { beyond_level.max(0.0) + libm::log10(1.0 + libm::exp10(-beyond_level.abs())) }
}

impl Candidate {
    fn tests(&self) -> [LnP; 4] {
        [self.truncation.p, self.hotspot.p, self.expression.cis(), self.expression.footprint]
    }

    pub fn score(&self) -> f64 {
        weight(self.recurrence.score) + self.tests().iter().map(|p| weight(p.minus_log10())).sum::<f64>()
    }

    pub fn p_expression(&self) -> LnP {
        combined(&[self.expression.cis(), self.expression.footprint])
    }

    /// Recurrence is no test, and has no part in it.
    pub fn p(&self) -> LnP {
        combined(&self.tests())
    }
}

/// The columns of `genes.tsv` from `score` on.
pub fn gene_columns(candidates: &[Candidate], q: &[LnP]) -> Table {
    let all = || candidates.iter();
    Table::new("genes", "Mutated genes")
        .numbers(
            "score",
            "The five pieces of evidence together, each weighed by its strength",
            all().map(Candidate::score),
        )
        .counts("altered", "Tumours with a mutation that changes the protein", all().map(|gene| gene.altered))
        .probabilities("q", "False discovery rate at which the gene is called, from p", q.to_vec())
        .probabilities(
            "p_expression",
            "The tests of its own expression and of its footprint together",
            all().map(Candidate::p_expression),
        )
        .numbers("expected", "Tumours that passengers alone would hit", all().map(|gene| gene.recurrence.expected))
        .numbers("recurrence", "How far it exceeds that; a score, and no test", all().map(|gene| gene.recurrence.score))
        .counts("truncating", "Mutations that cut the protein short", all().map(|gene| gene.truncation.mutations))
        .probabilities(
            "p_truncating",
            "Test that more of its sites are truncating than is usual in its tumours",
            all().map(|gene| gene.truncation.p),
        )
        .text("hotspot", "The commonest site of missense and in-frame mutations", all().map(|gene| &gene.hotspot.site))
        .counts("at_hotspot", "Tumours with a mutation there", all().map(|gene| gene.hotspot.tumours))
        .probabilities(
            "p_hotspot",
            "Test of so many at one site, given the gene's length",
            all().map(|gene| gene.hotspot.p),
        )
        .numbers(
            "z_cis",
            "Its own expression where it is mutated; above 0 is higher",
            all().map(|gene| gene.expression.cis_z),
        )
        .probabilities(
            "p_cis",
            "Test of that, given the principal components and burden",
            all().map(|gene| gene.expression.cis()),
        )
        .probabilities(
            "p_footprint",
            "Test of its mutation against the principal components, given burden",
            all().map(|gene| gene.expression.footprint),
        )
        .probabilities("p", "The four tests together, by Fisher's method", all().map(Candidate::p))
}

/// The same where there is copy number alone: each region's leading gene.
pub fn leading_gene_columns(regions: &[&Region]) -> Table {
    let all = || regions.iter();
    Table::new("genes", "The leading gene of each region")
        .numbers("score", "Its region's score", all().map(|region| region.score))
        .counts("altered", "Tumours in which it is amplified or deleted", all().map(|region| region.altered))
        .probabilities(
            "p_expression",
            "Test that its expression follows its copy number",
            all().map(|region| region.p_expression),
        )
        .text("region", "Any of the region's genes may be the driver", all().map(|region| region.name()))
}

pub fn region_table(regions: &[Region]) -> Table {
    let all = || regions.iter();
    let chance = format!("The chance of so high a peak anywhere, from {ROTATIONS} rotations of each tumour's genome");
    Table::new("regions", "Amplified and deleted regions")
        .text("region", "The band of its peak", all().map(Region::name))
        .counts("rank", "1 is the most notable", 1..=regions.len())
        .numbers(
            "score",
            "The height at its leading gene times that gene's correlation",
            all().map(|region| region.score),
        )
        .counts(
            "altered",
            "Tumours in which its leading gene is amplified or deleted",
            all().map(|region| region.altered),
        )
        .probabilities("p", &chance, all().map(|region| region.p))
        .text(
            "genes",
            "Any may be the driver. Those whose expression follows their copy number come first",
            all().map(|region| region.genes.join(", ")),
        )
        .numbers(
            "height",
            "The log2 ratios beyond 0.8 at its peak, summed over the tumours",
            all().map(|region| region.height),
        )
        .numbers(
            "correlation",
            "Of its leading gene's copy number and expression",
            all().map(|region| region.correlation),
        )
        .probabilities("p_expression", "Test of that correlation", all().map(|region| region.p_expression))
        .text("chromosome", "On GRCh38", all().map(|region| &region.chromosome))
        .numbers("start", "Where its first gene starts", all().map(|region| region.start))
        .numbers("end", "Where its last gene ends", all().map(|region| region.end))
        .selects("region")
}

/// A lesion near the top of its list.
#[derive(Clone, Serialize, Deserialize)]
pub struct Leader {
    /// A gene, or a region.
    pub name: String,
    pub lesion: Lesion,
}

impl Leader {
    pub fn of_gene(gene: &str) -> Self {
        Self { name: gene.into(), lesion: Lesion::new(gene, LesionKind::Mutation) }
    }

    /// Such as "KRAS mutation" or "7p11.2 amplification".
    pub fn describe(&self) -> String {
        if self.lesion.kind == LesionKind::Mutation { format!("{} mutation", self.name) } else { self.name.clone() }
    }

    pub fn of_region(region: &Region) -> Self {
        Self { name: region.name(), lesion: region.lesion.clone() }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Detail {
    /// The samples that were sequenced, and those with copy number.
    pub sequenced: Vec<usize>,
    pub with_copy_number: Vec<usize>,
    /// The principal components, by sequenced tumour.
    #[serde(with = "wire::matrix")]
    pub components: Array2<f32>,
    pub regions: Vec<Region>,
    /// Otherwise the ranking holds each region's leading gene.
    pub ranks_mutated_genes: bool,
}
