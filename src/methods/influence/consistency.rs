//! Genes that recur within a cohort and between cohorts, and the control that shuffles gene labels.

use std::collections::BTreeSet;

use super::{change::Contrast, fit::PatientFit, outcome::Outcome};
use crate::{
    numeric::{random::Random, rank::median},
    stats::enrichment::Overlap,
    study::{Study, Table, rounded},
};

/// The control refits at most this many patients of each cohort.
const CONTROL_PATIENTS: usize = 24;
const MOST_NAMED: usize = 200;

/// How often each column has influence among some patients, and its mean where it has.
pub struct InfluenceCounts {
    counts: Vec<usize>,
    sums: Vec<f64>,
    patients: usize,
}

impl InfluenceCounts {
    pub fn new<'a>(fits: impl IntoIterator<Item = &'a PatientFit>, node_count: usize) -> Self {
        let mut tally = Self { counts: vec![0; 2 * node_count], sums: vec![0.0; 2 * node_count], patients: 0 };
        for fit in fits {
            tally.patients += 1;
            for (column, influence) in fit.terms() {
                tally.counts[column] += 1;
                tally.sums[column] += f64::from(influence);
            }
        }
        tally
    }

    pub fn share(&self, column: usize) -> f64 {
        self.counts[column] as f64 / self.patients as f64
    }

    pub fn mean(&self, column: usize) -> f64 {
        self.sums[column] / self.counts[column].max(1) as f64
    }

    /// The columns that have influence in more than half of the patients, in rising order.
    pub fn recurring(&self) -> Vec<usize> {
        (0..self.counts.len()).filter(|&column| 2 * self.counts[column] > self.patients).collect()
    }

    /// Their nodes.
    pub fn recurring_nodes(&self) -> BTreeSet<usize> {
        self.recurring().into_iter().map(|column| column % (self.counts.len() / 2)).collect()
    }
}

/// One method's nodes in each cohort.
pub struct Listed {
    pub method: &'static str,
    pub lists: Vec<BTreeSet<usize>>,
    pub universe: usize,
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}

/// A row for each method and pair of cohorts.
pub fn overlap_table(methods: &[Listed], cohorts: &[String], genes: &[usize], study: &Study) -> Table {
    let rows: Vec<(&Listed, usize, usize)> =
        pairs(cohorts.len()).flat_map(|(a, b)| methods.iter().map(move |listed| (listed, a, b))).collect();
    let overlap = |&(listed, a, b): &(&Listed, usize, usize)| {
        let (a, b) = (&listed.lists[a], &listed.lists[b]);
        Overlap { hits: a.intersection(b).count(), group: a.len(), set: b.len(), universe: listed.universe }
    };
    let names = |&(listed, a, b): &(&Listed, usize, usize)| {
        name_some(listed.lists[a].intersection(&listed.lists[b]).map(|&node| &study.genes[genes[node]]), MOST_NAMED)
    };
    let overlaps: Vec<Overlap> = rows.iter().map(overlap).collect();
    Table::new("overlap", "Overlap between cohorts")
        .text("method", "What chose the genes", rows.iter().map(|(listed, ..)| listed.method))
        .text("cohort_a", "One cohort", rows.iter().map(|&(_, first, _)| &cohorts[first]))
        .text("cohort_b", "Another", rows.iter().map(|&(_, _, second)| &cohorts[second]))
        .counts("genes_a", "Genes chosen in the first", overlaps.iter().map(|one| one.group))
        .counts("genes_b", "Genes chosen in the second", overlaps.iter().map(|one| one.set))
        .counts("shared", "Genes chosen in both", overlaps.iter().map(|one| one.hits))
        .probabilities(
            "p",
            "Hypergeometric test, which takes all genes as equally likely to be chosen",
            overlaps.iter().map(Overlap::p),
        )
        .text("shared_genes", "Which they are", rows.iter().map(names))
}

/// The first few names, and how many more there are.
pub fn name_some<'a>(mut names: impl Iterator<Item = &'a String>, most: usize) -> String {
    let named = names.by_ref().take(most).map(String::as_str).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// The patients whom the control refits: a few of each cohort, and none if there are too few for consistency.
pub fn control_patients(contrast: &Contrast, seed: u64) -> Vec<usize> {
    let draw = |cohort: usize| {
        let members = contrast.members(cohort);
        Random::new(seed, "control patients", cohort)
            .subset(members.len(), CONTROL_PATIENTS)
            .into_iter()
            .map(move |at| members[at])
    };
    if contrast.patients.len() < 3 { Vec::new() } else { (0..contrast.cohort_names.len()).flat_map(draw).collect() }
}

/// The same patients with their real gene labels, then under each shuffle.
pub struct Control {
    patients: usize,
    rounds: Vec<Round>,
}

struct Round {
    median_genes: f64,
    median_explained: f64,
    /// Means over the cohorts, and over their pairs.
    consistent: f64,
    shared: f64,
}

impl Control {
    pub fn new(outcome: &Outcome, patients: &[usize], shuffled: &[PatientFit]) -> Self {
        let cohorts = outcome.contrast.cohort_names.len();
        let round = |fits: &[PatientFit]| {
            let list = |cohort: usize| {
                let of_cohort = fits
                    .iter()
                    .zip(patients)
                    .filter(|(_, patient)| outcome.contrast.patients[**patient].cohort == cohort);
                outcome.as_groups(
                    InfluenceCounts::new(of_cohort.map(|(fit, _)| fit), outcome.genes.len()).recurring_nodes(),
                )
            };
            let lists: Vec<BTreeSet<usize>> = (0..cohorts).map(list).collect();
            let shared: usize = pairs(cohorts).map(|(a, b)| lists[a].intersection(&lists[b]).count()).sum();
            Round {
                median_genes: median(&fits.iter().map(|fit| outcome.size(fit) as f64).collect::<Vec<_>>()),
                median_explained: median(&fits.iter().map(|fit| fit.explained).collect::<Vec<f64>>()),
                consistent: lists.iter().map(BTreeSet::len).sum::<usize>() as f64 / cohorts as f64,
                shared: shared as f64 / pairs(cohorts).count() as f64,
            }
        };
        let real: Vec<PatientFit> = patients.iter().map(|&patient| outcome.fits[patient].clone()).collect();
        let rounds = [&real[..]].into_iter().chain(shuffled.chunks(patients.len())).map(round).collect();
        Self { patients: patients.len(), rounds }
    }

    pub fn table(&self) -> Table {
        let label = |round: usize| if round == 0 { "Real".into() } else { format!("Shuffle {round}") };
        let all = || self.rounds.iter();
        let table = Table::new("control", format!("The same {} patients with gene labels shuffled", self.patients))
            .text("labels", "One shuffle is used for all patients", (0..self.rounds.len()).map(label))
            .numbers("genes_per_patient", "The median; twins count once", all().map(|round| round.median_genes))
            .numbers("explained", "Median share of changes explained", all().map(|round| round.median_explained))
            .numbers(
                "consistent",
                "Genes in over half of a cohort, on average, before any test",
                all().map(|round| round.consistent),
            );
        if self.rounds[0].shared.is_nan() {
            return table;
        }
        table.numbers("shared", "Consistent in both of two cohorts, on average", all().map(|round| round.shared))
    }

    /// A warning, if the shuffles reach half of the real labels' consistent genes and of what those explain. Counts
    /// alone mislead: one true driver's changed neighbours, once scattered, make several genes consistent.
    pub fn caution(&self) -> Option<String> {
        let (unshuffled, shuffled) = (&self.rounds[0], &self.rounds[1..]);
        let mean_of = |value: fn(&Round) -> f64| shuffled.iter().map(value).sum::<f64>() / shuffled.len() as f64;
        let (real, mean) = (unshuffled.consistent, mean_of(|round| round.consistent));
        let explains_alike = 2.0 * mean_of(|round| round.median_explained) >= unshuffled.median_explained;
        (real > 0.0 && 2.0 * mean >= real && explains_alike).then(|| {
            format!(
                "In {} patients, shuffled gene labels give {} consistent genes on average, and the real ones {}. Much of \
                 the consistency may come from changes that all patients share, whatever the network.",
                self.patients,
                rounded(mean),
                rounded(real)
            )
        })
    }
}
