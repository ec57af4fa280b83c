//! A screen of scores against all clinical columns.

mod views;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::characteristics::{describable, measurements, offers};
use crate::{
    Result,
    contract::{AnalysisInfo, Catalogue, Cohort, Context, Form, Purpose, field, nested},
    fail,
    job::wire,
    numeric::{
        rank::{ascending, mid_ranks},
        vector::row,
    },
    settings,
    stats::{
        basic::pick,
        moderated::{ModeratedFit, Solver},
        tails::{LEVEL, LnP, q_values},
    },
    study::{
        Attribute, CellMarkers, Design, Findings, PathwayWeights, Pick, SampleScores, Standing, Study, Table,
        activity::{LEAST_TARGETS, Scorer, cell_content},
        covariates::levels,
    },
};

const INFO: AnalysisInfo = AnalysisInfo {
    id: "association",
    name: "Clinical association",
    question: "Which scores go with which clinical features?",
    needs: "a clinical table",
    citation: "Conover and Iman, Am Stat 35:124, 1981",
    purpose: Purpose::Check,
    revision: 1,
};

/// A level with fewer patients is left out of its column's tests. So is a score that fewer differ in.
const LEAST_PATIENTS: usize = 5;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run);
    views::register(catalogue);
}

settings! {
    pub struct Settings {
        /// The results whose scores are screened. Without any, cell content and pathways are scored.
        scores: Vec<Pick<SampleScores>> = field::resources("Scores").default_from(latest_scores).and_then(|sets, _| {
            if sets.iter().any(|set| matches!(set.standing, Standing::Foreign(_))) {
                fail!("These scores are of another study's samples. Choose a result of this one.");
            }
            Ok(sets)
        }),
        /// Genes whose expression is screened too, separated by commas.
        screened_genes: Vec<usize> = field::text("Genes").optional().and_then(|text, form| {
            let names = text.iter().flat_map(|text| text.split([',', ' '])).filter(|name| !name.is_empty());
            names.map(|name| field::find_gene(name, form)).collect()
        }),
        /// The clinical columns, separated by commas. By default all but ids and outcomes, which need a Cox model.
        clinical_columns: Vec<Attribute> = field::several_of("Clinical columns", offers)
            .and_then(|chosen, form| {
                let all = describable(form);
                if all.is_empty() {
                    fail!("This needs a clinical table with a category or a number that varies. Add one.");
                }
                let is_chosen = |index: &usize| chosen.is_empty() || chosen.contains(index);
                Ok((0..all.len()).filter(is_chosen).map(|index| all[index].clone()).collect())
            })
            .advanced(),
        /// A table with the columns population and gene.
        cell_markers: Pick<CellMarkers> = field::cell_markers().shown_if(has_no_scores).advanced(),
        /// A table with the columns pathway, gene and weight.
        pathway_weights: Pick<PathwayWeights> = field::pathway_weights().shown_if(has_no_scores).advanced(),
        cohort: Cohort = nested(),
    }
}

fn has_no_scores(form: &Form) -> bool {
    form.value("scores").is_empty()
}

/// Every set of scores of the study's latest result that has any.
fn latest_scores(form: &Form) -> Option<String> {
    let made_by = |set: &Pick<SampleScores>| set.entry.maker().and_then(|maker| maker.result);
    let sets = || form.scope.library.at_hand::<SampleScores>();
    let latest = sets().filter_map(|set| made_by(&set)).max()?;
    Some(sets().filter(|set| made_by(set) == Some(latest)).map(|set| set.name()).collect::<Vec<_>>().join(","))
}

/// The scores that were screened.
#[derive(Serialize, Deserialize)]
struct Detail {
    /// No two are alike.
    labels: Vec<String>,
    /// Labels by the study's samples.
    #[serde(with = "wire::matrix")]
    values: Array2<f32>,
}

impl Detail {
    fn gather(settings: &Settings, study: &Study) -> Result<Self> {
        let mut detail = Self { labels: Vec::new(), values: Array2::zeros((0, study.samples.len())) };
        for set in &settings.scores {
            let scores = set.load()?;
            for (index, label) in scores.labels.iter().enumerate() {
                detail.add(label, &scores.by_sample(index, study));
            }
        }
        if settings.scores.is_empty() {
            let pathways = Scorer::new(study).activities(&settings.pathway_weights.load()?.footprints, LEAST_TARGETS);
            for scored in [cell_content(study, &*settings.cell_markers.load()?), pathways] {
                for (index, label) in scored.labels.iter().enumerate() {
                    detail.add(label, row(&scored.values, index));
                }
            }
        }
        for &gene in &settings.screened_genes {
            detail.add(&format!("{} expression", study.genes[gene]), row(&study.values, gene));
        }
        Ok(detail)
    }

    fn add(&mut self, label: &str, values: &[f32]) {
        let mut names = std::iter::once(label.to_string()).chain((2..).map(|number| format!("{label} ({number})")));
        let free = names.find(|name| !self.labels.contains(name)).expect("numbers have no end");
        self.labels.push(free);
        self.values.push_row(values.into()).expect("there is a value for each sample");
    }
}

/// One column, ready to be tested against any score.
struct TestedColumn<'a> {
    design: Design,
    /// Each has a value for each of the design's samples.
    columns: Vec<Vec<f64>>,
    /// Of a category, the first level and then that of each column; otherwise nothing.
    levels: Vec<&'a str>,
}

impl<'a> TestedColumn<'a> {
    fn new(column: &'a Attribute, design: &Design) -> Self {
        let mut design = design.clone();
        design.require([column]);
        if let Some(numbers) = measurements(column) {
            let columns = vec![mid_ranks(&pick(&numbers, &design.samples()))];
            return Self { design, columns, levels: Vec::new() };
        }
        let mut common = levels(column, &design.samples());
        common.retain(|(_, members)| members.len() >= LEAST_PATIENTS);
        let mut levels: Vec<&str> = common.into_iter().map(|(level, _)| level).collect();
        levels.sort_unstable();
        let level_of = |sample: usize| column.values[sample].as_deref().unwrap_or_default();
        design.leave_out("in a rare group", |sample| !levels.contains(&level_of(sample)));
        let samples = design.samples();
        let indicator = |&level: &&str| samples.iter().map(|&sample| f64::from(level_of(sample) == level)).collect();
        Self { design, columns: levels.iter().skip(1).map(indicator).collect(), levels }
    }

    fn direction(&self, fit: &ModeratedFit) -> String {
        if self.levels.is_empty() {
            return if fit.estimate() > 0.0 { "rises with it" } else { "falls with it" }.into();
        }
        let levels = self.levels.iter().zip([0.0].iter().chain(&fit.estimates)).filter(|(_, mean)| !mean.is_nan());
        levels.max_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(String::new(), |(level, _)| format!("highest in {level}"))
    }
}

struct ScoreAndColumn {
    score: usize,
    column: usize,
    patients: usize,
    correlation: f64,
    direction: String,
    p: LnP,
}

/// The mid-rank of each value that `takes_part`, and otherwise NaN. `order` has the known values from the smallest.
/// Nothing if nearly all of them are tied.
fn ranks_among(values: &[f32], order: &[usize], takes_part: &[bool]) -> Option<Vec<f64>> {
    let order: Vec<usize> = order.iter().copied().filter(|&sample| takes_part[sample]).collect();
    let mut ranks = vec![f64::NAN; values.len()];
    let (mut below, mut most_tied) = (0, 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&sample| ranks[sample] = below as f64 + (tied.len() + 1) as f64 / 2.0);
        below += tied.len();
        most_tied = most_tied.max(tied.len());
    }
    (order.len() - most_tied >= LEAST_PATIENTS).then_some(ranks)
}

fn screen(detail: &Detail, columns: &[Attribute], design: &Design, study: &Study) -> Vec<ScoreAndColumn> {
    let order_of = |score: usize| {
        let values = row(&detail.values, score);
        ascending(values).into_iter().filter(|&sample| !values[sample].is_nan()).collect()
    };
    let orders: Vec<Vec<usize>> = (0..detail.labels.len()).map(order_of).collect();
    let mut pairs = Vec::new();
    for (column, attribute) in columns.iter().enumerate() {
        let tested = TestedColumn::new(attribute, design);
        let samples = tested.design.samples();
        let mut takes_part = vec![false; study.samples.len()];
        samples.iter().for_each(|&sample| takes_part[sample] = true);
        let model = tested.design.model(study, &samples, &tested.columns);
        let mut solver = Solver::new(&model);
        for (score, order) in orders.iter().enumerate() {
            let Some(ranks) = ranks_among(row(&detail.values, score), order, &takes_part) else { continue };
            let fit = solver.fit(&ranks);
            if fit.is_testable() {
                let patients = ranks.iter().filter(|rank| !rank.is_nan()).count();
                let direction = tested.direction(&fit);
                pairs.push(ScoreAndColumn {
                    score,
                    column,
                    patients,
                    correlation: fit.correlation(),
                    direction,
                    p: fit.joint_p(),
                });
            }
        }
    }
    pairs.sort_by(|a, b| a.p.ln().total_cmp(&b.p.ln()));
    pairs
}

async fn run(settings: Settings, Context { study, .. }: Context) -> Result<Findings> {
    let design = settings.cohort.design(&study)?;
    let detail = Detail::gather(&settings, &study)?;
    if detail.labels.is_empty() {
        fail!("There are no scores to screen. Run an analysis that scores samples, or name some genes.");
    }
    let mut columns = settings.clinical_columns;
    columns.retain(|column| !design.adjusted_for().contains(&column.name.as_str()));
    let pairs = screen(&detail, &columns, &design, &study);
    if pairs.is_empty() {
        fail!("No column can be tested: each group needs {LEAST_PATIENTS} patients. Merge levels, or add samples.");
    }
    let q = q_values(&pairs.iter().map(|pair| pair.p).collect::<Vec<_>>());
    let called = q.iter().filter(|q| q.is_below(LEVEL)).count();
    let names = design.adjusted_for().join(", ");
    let adjusted = if names.is_empty() { String::new() } else { format!(", with terms for {names}") };
    let mut findings = Findings::new(
        format!(
            "{called} of {} tests reach q < {LEVEL}, among {} scores and {} clinical columns.",
            pairs.len(),
            detail.labels.len(),
            columns.len()
        ),
        format!(
            "The ranks of each score were regressed on each clinical column{adjusted}: on the ranks of a number, or on \
             the levels of a category that had {LEAST_PATIENTS} patients or more. The p-values of all F tests were adjusted \
             together by the Benjamini-Hochberg method."
        ),
    );
    let score = |pair: &ScoreAndColumn| &detail.labels[pair.score];
    let column = |pair: &ScoreAndColumn| &columns[pair.column].name;
    let pair_names: Vec<String> = pairs.iter().map(|pair| format!("{} ~ {}", score(pair), column(pair))).collect();
    let table = Table::new("associations", "Scores against clinical columns")
        .text("pair", "The score, and then the column", &pair_names)
        .numbers(
            "r",
            "Partial correlation of ranks; it has no sign for three levels or more",
            pairs.iter().map(|pair| pair.correlation),
        )
        .probabilities("p", "F test", pairs.iter().map(|pair| pair.p))
        .probabilities("q", "False discovery rate among all the tests", q)
        .text("direction", "What the score does", pairs.iter().map(|pair| &pair.direction))
        .counts("patients", "Those who have both", pairs.iter().map(|pair| pair.patients))
        .text("name", "The score", pairs.iter().map(score))
        .text("column", "The clinical column", pairs.iter().map(column))
        .selects("pair");
    findings.tables.push(table);
    findings.set_detail(&detail);
    findings.design = Some(design);
    Ok(findings)
}
