//! Do the genes whose chromatin differs score higher than the others?

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    binding::{InLines, is_differential},
    pathways::Filtering,
};
use crate::{
    job::wire::packed,
    stats::{
        basic::{correlation_p, pearson},
        enrichment::{Comparison, kolmogorov_smirnov_greater},
        roc::Roc,
        tails::{LnP, q_values},
    },
    study::Table,
};

/// With fewer genes on either side there is no test.
const MIN_GENES: usize = 5;

/// The genes for which something holds in one line only, and in both.
#[derive(Default, Serialize, Deserialize)]
pub struct Genes {
    #[serde(with = "packed")]
    pub differential: Vec<u32>,
    #[serde(with = "packed")]
    pub shared: Vec<u32>,
    /// The differential genes' test that allows for their correlation. Version 0.1.0 had none.
    #[serde(default)]
    pub least_p: Option<LnP>,
}

impl Genes {
    pub fn new(states: &[InLines]) -> Self {
        let with = |test: fn(InLines) -> bool| {
            (0..).zip(states).filter(|&(_, state)| test(*state)).map(|(gene, _)| gene).collect()
        };
        Self { differential: with(is_differential), shared: with(|state| state == [true; 2]), least_p: None }
    }

    pub fn differential_among<'a>(&self, names: &'a [String]) -> Vec<&'a String> {
        self.differential.iter().map(|&gene| &names[gene as usize]).collect()
    }

    /// The scores of the differential genes, of all others, and of the shared ones. Genes without one are left out.
    pub fn scores(&self, scores: &[f64]) -> [Vec<f64>; 3] {
        let mut others = scores.to_vec();
        self.differential.iter().for_each(|&gene| others[gene as usize] = f64::NAN);
        let of = |genes: &[u32]| genes.iter().map(|&gene| scores[gene as usize]).collect();
        [of(&self.differential), others, of(&self.shared)].map(|mut part: Vec<f64>| {
            part.retain(|score| !score.is_nan());
            part
        })
    }

    /// For the tested ranking's scores: against all other genes, and against the shared ones.
    pub fn tests(&self, scores: &[f64]) -> [Comparison; 2] {
        self.tests_with(scores, self.least_p)
    }

    fn tests_with(&self, scores: &[f64], least_p: Option<LnP>) -> [Comparison; 2] {
        let [differential, others, shared] = self.scores(scores);
        [others, shared].map(|rest| {
            let is_differential: Vec<bool> =
                (0..differential.len() + rest.len()).map(|at| at < differential.len()).collect();
            let roc = Roc::new(&[&differential[..], &rest].concat(), &is_differential);
            let enough = roc.filter(|roc| roc.positives.min(roc.negatives) >= MIN_GENES);
            let Some(roc) = enough else { return Comparison { statistic: f64::NAN, p: LnP::MISSING } };
            let test = kolmogorov_smirnov_greater(&roc);
            Comparison { p: least_p.map_or(test.p, |least| test.p.max(least)), ..test }
        })
    }
}

/// A ranking's score of each of the evidence's genes.
pub struct RankingScores {
    pub name: String,
    pub scores: Vec<f64>,
    /// As [`Genes::least_p`], for the differential promoters.
    pub least_p: Option<LnP>,
}

/// All that was found, for the tables and the views.
#[derive(Default, Serialize, Deserialize)]
pub struct ChromatinTests {
    pub ranking: String,
    /// The ranked genes that could be judged, in the ranking's order, and their scores.
    pub genes: Vec<String>,
    #[serde(with = "packed")]
    pub scores: Vec<f64>,
    pub factors: BTreeMap<String, Genes>,
    pub promoters: Option<Genes>,
    pub filtering: Option<Filtering>,
}

impl ChromatinTests {
    /// For each gene, the factors that bind it in one line only, and in either.
    fn factor_counts(&self) -> Vec<FactorCounts> {
        let mut counts = vec![FactorCounts::default(); self.genes.len()];
        for Genes { differential, shared, .. } in self.factors.values() {
            differential.iter().for_each(|&gene| counts[gene as usize].in_one_line += 1);
            differential.iter().chain(shared).for_each(|&gene| counts[gene as usize].in_either_line += 1);
        }
        counts
    }

    /// The differential regulator score of each gene; NaN where nothing binds.
    pub fn regulator_scores(&self) -> Vec<f64> {
        self.factor_counts().into_iter().map(|count| count.in_one_line as f64 / count.in_either_line as f64).collect()
    }

    pub fn factor_table(&self) -> Table {
        let mut rows: Vec<_> =
            self.factors.iter().map(|(name, genes)| (name, genes, genes.tests(&self.scores))).collect();
        rows.sort_by(|(_, _, a), (_, _, b)| a[0].p.sort_key().total_cmp(&b[0].p.sort_key()));
        let [p, strict] = [0, 1].map(|test| rows.iter().map(|(_, _, tests)| tests[test].p).collect::<Vec<_>>());
        Table::new("factors", "Factors by their differential targets' scores")
            .text("factor", "The transcription factor", rows.iter().map(|&(factor, ..)| factor))
            .counts(
                "differential",
                "Genes bound in one line only",
                rows.iter().map(|(_, genes, _)| genes.differential.len()),
            )
            .numbers(
                "d",
                "Kolmogorov-Smirnov distance from all other genes",
                rows.iter().map(|(_, _, tests)| tests[0].statistic),
            )
            .probabilities("p", "One-sided test that the differential genes score higher", p.clone())
            .probabilities("q", "False discovery rate at which the factor is called", q_values(&p))
            .counts("shared", "Genes bound in both lines", rows.iter().map(|(_, genes, _)| genes.shared.len()))
            .probabilities("strict_p", "The same test against the shared genes alone", strict.clone())
            .probabilities("strict_q", "Its false discovery rate", q_values(&strict))
            .selects("factor")
    }

    pub fn gene_table(&self, promoters: Option<&[InLines]>) -> Table {
        let mut table = Table::new("chromatin", "Each gene's chromatin")
            .text("gene", "Gene symbol", &self.genes)
            .numbers("score", &format!("By {}", self.ranking), self.scores.iter().copied());
        if let Some(promoters) = promoters {
            let word = |is_open: &InLines| match is_open {
                [true, true] => "both",
                [true, false] => "case",
                [false, true] => "control",
                [false, false] => "neither",
            };
            table = table.text("promoter_open", "The lines in which its promoter is open", promoters.iter().map(word));
        }
        if !self.factors.is_empty() {
            let counts = self.factor_counts();
            table = table
                .counts(
                    "factors_bound",
                    "Factors that bind it in either line",
                    counts.iter().map(|count| count.in_either_line),
                )
                .counts(
                    "factors_differential",
                    "Those that bind it in one line only",
                    counts.iter().map(|count| count.in_one_line),
                )
                .numbers("regulator_score", "Their share: the differential regulator score", self.regulator_scores());
        }
        table
    }

    /// How each of some named scores of the genes agrees with the chromatin.
    pub fn agreement_table(&self, scored: &[RankingScores]) -> Table {
        let mut table = Table::new("agreement", "Agreement of each score with the chromatin");
        table = table.text(
            "score",
            "A ranking, or the level of expression as a control",
            scored.iter().map(|one| &one.name),
        );
        if !self.factors.is_empty() {
            let regulator_scores = self.regulator_scores();
            let tests: Vec<Comparison> = scored.iter().map(|one| correlate(&one.scores, &regulator_scores)).collect();
            table = table
                .numbers(
                    "r",
                    "Pearson's correlation with the differential regulator score",
                    tests.iter().map(|test| test.statistic),
                )
                .probabilities(
                    "r_p",
                    "Its t-test, as in the paper; it takes genes to be independent",
                    tests.iter().map(|test| test.p),
                );
        }
        if let Some(promoters) = &self.promoters {
            let tests: Vec<[Comparison; 2]> =
                scored.iter().map(|one| promoters.tests_with(&one.scores, one.least_p)).collect();
            table = table
                .numbers(
                    "promoter_d",
                    "Kolmogorov-Smirnov distance of the differential promoters",
                    tests.iter().map(|test| test[0].statistic),
                )
                .probabilities(
                    "promoter_p",
                    "One-sided test that their genes score higher",
                    tests.iter().map(|test| test[0].p),
                )
                .probabilities(
                    "promoter_strict_p",
                    "The same against promoters open in both lines",
                    tests.iter().map(|test| test[1].p),
                );
        }
        table
    }
}

/// Pearson's test over the pairs of finite values.
pub fn correlate(a: &[f64], b: &[f64]) -> Comparison {
    let (a, b): (Vec<f64>, Vec<f64>) = a.iter().zip(b).filter(|(a, b)| a.is_finite() && b.is_finite()).unzip();
    let statistic = if a.len() >= MIN_GENES { pearson(&a, &b) } else { f64::NAN };
    Comparison { statistic, p: correlation_p(statistic, a.len()) }
}

/// How many factors bind one gene.
#[derive(Clone, Default)]
struct FactorCounts {
    in_one_line: usize,
    in_either_line: usize,
}
