//! Survival by factor and by pairs of factors. No p-value leaves here without its permutation false discovery rate.

pub mod search;

use ndarray::Array2;
use search::{FOLDS, MOST_PAIRED, PairSearch, Permute, SplitTest, false_discovery_rates};
use serde::{Deserialize, Serialize};

use super::{
    annotation::Annotation,
    projection::{Application, Applied},
    report::{scores, top_genes},
    rivals::{groups::Rival, mean_size},
};
use crate::{
    Result,
    contract::{
        AnalysisInfo, Catalogue, Context, EndpointChoice, Exhibit, Offer, Purpose, Scope, ViewInfo, field, nested,
    },
    fail,
    numeric::vector::{row_mut, submatrix},
    settings,
    stats::survival::{MIN_EVENTS, Survival},
    study::{Design, Findings, GeneSets, Modules, Pick, Table, fold, rounded},
    validate::survival::{curves, patients::Patients},
};

const INFO: AnalysisInfo = AnalysisInfo {
    id: "corex-survival",
    name: "Survival by CorEx factors",
    question: "Which modules, alone or in pairs, go with survival?",
    needs: "a CorEx model and survival",
    citation: super::CITATION,
    purpose: Purpose::Check,
    revision: 2,
};
const VIEW: ViewInfo = ViewInfo {
    id: "corex-split",
    tab: "Split",
    title: "Survival by a factor or a pair",
    applies: |scope| scope.analysis == INFO.id,
};

/// The paper's candidates have fewer genes than this, and a gene set enriched below this q-value.
const SMALL_GROUP: usize = 100;
const CANDIDATE_Q: f64 = 0.01;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run);
    catalogue.add_task::<Permute>();
    catalogue.add_view(VIEW, show);
}

settings! {
    struct Settings {
        application: Application = nested(),
        endpoint: EndpointChoice = nested(),
        /// What is tested: the model's first layer, or as many principal components of its genes.
        tested_scores: bool = field::choice("Scores", &[("factors", "CorEx factors", false), ("components", "Principal components", true)]),
        /// The paper tested only groups of under 100 genes that are enriched in a gene set at q < 0.01.
        candidates: bool = field::choice("Candidates", &[("all", "All", false), ("enriched", "Small and enriched, as in the paper", true)]),
        /// Factors to leave out, separated by commas, such as those that only reflect a place on a chromosome.
        leave_out: Option<String> = field::text("Leave out").optional().advanced(),
        /// The gene sets that decide which groups count as enriched.
        gene_sets: Pick<GeneSets> = field::resource("Gene sets", "go-bp").shown_if(|form| fold(form.value("candidates")) == "enriched").advanced(),
        /// Risk fitted on the same patients gives curves that part even when nothing is there.
        pair_risk: bool = field::choice("Risk of a pair", &[("held-out", "Cross-validated", true), ("fitted", "Fitted, as in the paper", false)]).advanced(),
        /// How often the whole search is repeated on permuted data.
        permutations: usize = field::count("Permutations", 20..=100_000).default(200).advanced(),
        /// Permuting all scores together keeps their correlation.
        permute: bool = field::choice("Permute", &[("together", "All scores together", false), ("apart", "Each on its own, as in the paper", true)]).advanced(),
    }
}

#[derive(Serialize, Deserialize)]
struct TestedScore {
    name: String,
    trial: SplitTest,
    rate: f64,
}

#[derive(Serialize, Deserialize)]
struct Detail {
    rows: Vec<TestedScore>,
    survival: Survival,
    time: String,
    unit: String,
    #[serde(default)]
    notes: Vec<String>,
    is_cross_validated: bool,
}

impl Settings {
    /// The candidates' groups, and their scores by the applied samples.
    fn candidates(&self, applied: &Applied) -> Result<(Modules, Array2<f32>)> {
        let (mut groups, standard) = applied.first_layer();
        let values = if self.tested_scores {
            let found = standard.components(groups.modules.len(), mean_size(&groups.modules));
            (groups.name, groups.modules) =
                (Rival::Components.name().into(), Rival::Components.modules(&found, &groups.universe));
            found.scores
        } else {
            let readings = applied.model.read(applied.values.clone());
            Array2::from_shape_fn((groups.modules.len(), applied.values.ncols()), |(factor, at)| {
                readings[factor].scores[at]
            })
        };
        let mut kept: Vec<usize> = (0..groups.modules.len())
            .filter(|&at| self.tested_scores || !groups.modules[at].genes.is_empty())
            .collect();
        for name in self.leave_out.iter().flat_map(|list| list.split([',', ';', ' '])).filter(|name| !name.is_empty()) {
            let Some(named) = groups.modules.iter().position(|module| module.name.eq_ignore_ascii_case(name)) else {
                fail!("There is no \"{name}\" to leave out. Use names such as {}.", groups.modules[0].name);
            };
            kept.retain(|&at| at != named);
        }
        if self.candidates {
            let annotation = Annotation::new(&groups, &*self.gene_sets.load()?, "");
            let is_enriched = |at: usize| annotation.best(at).is_some_and(|(_, q)| q.is_below(CANDIDATE_Q));
            kept.retain(|&at| groups.modules[at].genes.len() < SMALL_GROUP && is_enriched(at));
        }
        if kept.is_empty() {
            fail!("No group is left to test. Choose all candidates, and leave fewer out.");
        }
        groups.modules = kept.iter().map(|&at| groups.modules[at].clone()).collect();
        Ok((groups, values.select(ndarray::Axis(0), &kept)))
    }

    fn methods(&self, candidates: usize, survival: &Survival) -> String {
        format!(
            "{candidates} {}{} each split {} patients ({} events) 30/40/30, and the outer groups were compared by the \
             log-rank test. Those with p < 0.05, at most {MOST_PAIRED}, were paired in Cox models, and patients were split in the \
             same way by {}. False discovery rates come from repeating the whole search, selection included, on {} \
             permutations of {}, for single scores and pairs separately.",
            if self.tested_scores { "principal components" } else { "CorEx factors" },
            if self.candidates {
                format!(" with under {SMALL_GROUP} genes and a set of {} at q < {CANDIDATE_Q}", self.gene_sets.title())
            } else {
                String::new()
            },
            survival.times.len(),
            survival.event_count(),
            if self.pair_risk {
                format!("their risk in {FOLDS}-fold cross-validation")
            } else {
                "their fitted risk".into()
            },
            self.permutations,
            if self.permute { "each score on its own" } else { "the patients" },
        )
    }
}

async fn run(settings: Settings, Context { study, seed, job, .. }: Context) -> Result<Findings> {
    let applied = settings.application.prepare(&study)?;
    let patients = Patients::of(&settings.endpoint, &study, applied.design.clone())?;
    let (samples, survival) = (&applied.group.samples, patients.baseline.survival.clone());
    let columns: Vec<usize> =
        patients.samples.iter().map(|sample| samples.partition_point(|other| other < sample)).collect();
    if survival.event_count() < MIN_EVENTS {
        fail!(
            "These patients have {} events, and a test needs {MIN_EVENTS}. Choose another endpoint or a larger group.",
            survival.event_count()
        );
    }
    let (groups, values) = settings.candidates(&applied)?;
    let mut standard = submatrix(&values, &(0..values.nrows()).collect::<Vec<_>>(), &columns);
    // A factor can follow a cohort or a covariate even though no single gene does any longer.
    let nuisance = applied.design.nuisance(&study, &patients.samples);
    (0..standard.nrows()).for_each(|factor| nuisance.standardise(row_mut(&mut standard, factor)));
    job.needs_memory(40 * standard.len() as u64);
    let search = PairSearch {
        scores: standard,
        survival: survival.clone(),
        cross_validates: settings.pair_risk,
        permutes_apart: settings.permute,
        seed,
    };
    let real = search.trials(0);
    let permuted = job
        .divided(true)
        .stage("Searching permuted data", 1.0, &Permute { search: job.share(search) }, settings.permutations)
        .await;

    let (mut rows, mut counts) = (Vec::new(), Vec::new());
    for (kind, trials) in real.into_iter().enumerate() {
        let p: Vec<_> = trials.iter().map(|trial| trial.p).collect();
        let rates = false_discovery_rates(
            &p,
            permuted.iter().flat_map(|of_round| of_round[kind].iter().copied()),
            settings.permutations,
        );
        counts.push(format!("{} of {}", rates.iter().filter(|&&rate| rate < 0.1).count(), rates.len()));
        let name = |trial: &SplitTest| {
            trial.scores.iter().map(|&at| &groups.modules[at].name[..]).collect::<Vec<_>>().join("+")
        };
        rows.extend(trials.into_iter().zip(rates).map(|(trial, rate)| TestedScore { name: name(&trial), trial, rate }));
    }
    rows.sort_by(|a, b| {
        a.rate.min(2.0).total_cmp(&b.rate.min(2.0)).then(a.trial.p.sort_key().total_cmp(&b.trial.p.sort_key()))
    });

    let summary = format!(
        "{} single scores and {} pairs go with survival at a false discovery rate below 0.1.",
        counts[0], counts[1]
    );
    let mut findings = Findings::new(summary, settings.methods(groups.modules.len(), &survival));
    findings.cautions.push("Pairs are chosen for their survival, so most reach p < 0.05 by chance. Judge them by the false discovery rate alone.".into());
    let genes = |row: &TestedScore| {
        row.trial.scores.iter().map(|&at| top_genes(&groups.modules[at], 3)).collect::<Vec<_>>().join(" + ")
    };
    let table = Table::new("splits", "Factors and pairs by survival")
        .text("split", "One score, or a pair", rows.iter().map(|row| &row.name))
        .numbers("fdr", "False discovery rate from permutations, selection included", rows.iter().map(|row| row.rate))
        .probabilities(
            "p",
            "Log-rank test of the outer groups, with no allowance for the search",
            rows.iter().map(|row| row.trial.p),
        )
        .text("top_genes", "The weightiest genes of each", rows.iter().map(genes))
        .selects("factor-split");
    findings.tables.push(table);
    findings.scores.push(scores(&groups.modules, samples, values));
    findings.modules.push(groups);
    findings.methods += &applied.design.describe_adjustment();
    findings.cautions.extend(patients.cautions());
    findings.design =
        Some(Design { strata: applied.design.strata, terms: applied.design.terms, ..patients.design(&study) });
    let (notes, time, unit) = (patients.notes(), patients.time, patients.unit);
    findings.set_detail(&Detail { rows, survival, time, unit, notes, is_cross_validated: settings.pair_risk });
    Ok(findings)
}

settings! {
    struct ViewSettings {
        /// A factor, or a pair such as F3+F7.
        factor_split: usize = field::one_of("Split by", |form| {
            let Ok(detail) = form.scope.findings.detail::<Detail>() else { return Vec::new() };
            detail.rows.iter().map(|row| Offer::new(&row.name, format!("{} (FDR {})", row.name, rounded(row.rate)))).collect()
        }),
    }
}

fn show(ViewSettings { factor_split }: ViewSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let Detail { rows, survival, time, unit, notes, is_cross_validated } = &*scope.findings.detail()?;
    let TestedScore { name, trial, rate } = &rows[factor_split];
    if rate.is_nan() {
        return Ok(vec![Exhibit::Note(format!("{name} does not split these patients, so there is no test."))]);
    }
    let mut chart = curves::chart(survival, &trial.arms, time, unit).note(format!(
        "False discovery rate {}, search included; log-rank p = {} before that allowance",
        rounded(*rate),
        trial.p
    ));
    chart.notes.extend_from_slice(notes);
    let caption = match (trial.scores.len(), is_cross_validated) {
        (1, _) => {
            "The lowest 30%, the middle 40% and the highest 30% of the score. The test compares the outer groups."
        }
        (_, true) => {
            "Split 30/40/30 by cross-validated risk. Both scores were chosen on these patients, so the curves lie further apart than they would in new ones."
        }
        (_, false) => {
            "Split 30/40/30 by risk that was fitted on these patients, from scores chosen on them. Such curves part even when nothing is there."
        }
    };
    Ok(vec![Exhibit::figure("factor-split", format!("Survival by {name}"), caption, chart).of_patients()])
}
