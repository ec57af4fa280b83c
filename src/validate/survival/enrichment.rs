//! Are a ranking's top genes more often linked to survival than its other genes?

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    patients::{Patients, Stratified},
    screen,
};
use crate::{
    Result,
    contract::{
        AnalysisInfo, Axis, Catalogue, Chart, Colour, Context, Exhibit, Fact, Field, Layer, Mark, Purpose, Scope,
        ViewInfo, field, nested,
    },
    error, fail,
    job::{Shared, Task, Worker, block, block_count, wire},
    numeric::{
        product::Packed,
        random::Random,
        rank::sorted,
        vector::{geometric_grid, row, row_mut},
    },
    settings,
    stats::{
        basic::{members, pick, spearman},
        enrichment::Overlap,
        roc::Roc,
        survival::Baseline,
        tails::{LEVEL, LnP},
    },
    study::{Cells, Findings, Pick, Ranking, ScoreKind, Study, Table, rounded},
    validate::enrichment::choose::default_ranking,
};

const INFO: AnalysisInfo = AnalysisInfo {
    id: "survival-enrichment",
    name: "Survival enrichment",
    question: "Are a ranking's top genes linked to survival more than its others?",
    needs: "a ranking and survival times",
    citation: "Logsdon et al., Nucleic Acids Res 43:1332, 2015; Grechkin et al., PLoS Comput Biol 12:e1004888, 2016",
    purpose: Purpose::Check,
    revision: 2,
};

const MIN_GENES: usize = 20;
const LARGEST_TOP: usize = 5000;
const SHUFFLES_PER_TASK: usize = 100;
/// No method that is blind to outcomes agrees with a Cox screen this well.
const TELLTALE_CORRELATION: f64 = 0.8;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run);
    catalogue.add_task::<Shuffle>();
    let applies = |scope: &Scope| scope.analysis == INFO.id;
    catalogue.add_view(ViewInfo { id: INFO.id, tab: "Survival", title: "Survival enrichment", applies }, show);
}

/// A ranking made without a look at outcomes; by default the first of the latest result.
pub(super) fn blind_ranking() -> Field<Pick<Ranking>> {
    let field = field::resource::<Ranking>("Ranking", "");
    let field = field.default_from(|form| default_ranking(form, |ranking| !ranking.is_by_survival()));
    // A file may be another cohort's screen, which is fair. `check_blind` finds out.
    field.and_then(|pick, _| match pick.load()?.kind {
        ScoreKind::Survival(Some(_)) => Err(circular()),
        _ => Ok(pick),
    })
}

/// Refuses a ranking that is evidently a screen of these outcomes, whatever it is called.
pub(super) fn check_blind(study: &Study, patients: &Patients, genes: &[usize], scores: &[f64]) -> Result<()> {
    let unadjusted = Baseline { covariates: Vec::new(), ..patients.baseline.clone() };
    for baseline in [&unadjusted, &patients.baseline].into_iter().take(1 + patients.terms.len().min(1)) {
        let sizes = baseline.associations(patients.expression(study, genes)).unwrap_or_default();
        let sizes: Vec<f64> = sizes.into_iter().map(f64::abs).collect();
        if genes.len() >= MIN_GENES && sizes.len() == genes.len() && spearman(scores, &sizes) > TELLTALE_CORRELATION {
            return Err(circular());
        }
    }
    Ok(())
}

fn circular() -> crate::Error {
    error!(
        "This ranking is itself a survival screen, so outcomes would be used twice. Choose one that was made without \
         them. Prognosis can screen genes by itself, on another cohort or inside its folds."
    )
}

/// The ranked genes that are among `usable`, from the top, with their scores.
pub(super) fn ranked_among(ranking: &Ranking, study: &Study, usable: &[usize]) -> (Vec<usize>, Vec<f64>) {
    let found = ranking.genes.iter().zip(&ranking.scores).filter_map(|(gene, &score)| Some((study.gene(gene)?, score)));
    found.filter(|(gene, _)| usable.binary_search(gene).is_ok()).unzip()
}

settings! {
    struct Settings {
        /// The ranking to test: an earlier result, or a file.
        ranking: Pick<Ranking> = blind_ranking(),
        /// The number of top genes for the main test. Fix it beforehand; other numbers are shown with it.
        top: usize = field::count("Top genes", 5..=LARGEST_TOP).default(100),
        model: Stratified = nested(),
        /// A gene counts as a survival gene if its Cox p-value is below this.
        level: f64 = field::number("Survival genes at p below", 1e-12..=0.5).default(0.01).advanced(),
        /// Shuffles of the outcomes. More allow smaller p-values.
        permutations: usize = field::count("Permutations", 19..=100_000).default(10_000).advanced(),
    }
}

#[derive(Serialize, Deserialize)]
struct Adjusted {
    /// Genes in the ranking's order, by patients.
    #[serde(with = "wire::matrix")]
    rows: Array2<f32>,
}

/// Shuffle 0 leaves the outcomes in place.
#[derive(Serialize, Deserialize)]
struct Shuffle {
    genes: Shared<Adjusted>,
    residuals: Vec<f32>,
    strata: Vec<Vec<usize>>,
    tops: Vec<usize>,
    count: usize,
    seed: u64,
}

impl Task for Shuffle {
    /// For each shuffle, the excess at each number of top genes.
    type Output = Vec<Vec<f32>>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let (shuffles, mut random) =
            (block(index, self.count, SHUFFLES_PER_TASK), Random::new(self.seed, "survival enrichment", index));
        let mut outcomes = Array2::zeros((shuffles.len(), self.residuals.len()));
        for (at, shuffle) in shuffles.enumerate() {
            for stratum in &self.strata {
                let mut residuals = pick(&self.residuals, stratum);
                if shuffle > 0 {
                    random.shuffle(&mut residuals);
                }
                stratum
                    .iter()
                    .zip(residuals)
                    .for_each(|(&patient, residual)| row_mut(&mut outcomes, at)[patient] = residual);
            }
        }
        let genes = worker.derived(self.genes, |genes| Packed::new(genes.rows.view()));
        let associations = genes.dot_rows(outcomes.view(), 1.0);
        (0..associations.nrows()).map(|at| excesses(row(&associations, at), &self.tops)).collect()
    }
}

/// For each of the rising `tops`, the most by which the distribution function of the first genes' p-values exceeds
/// that of all genes: Kolmogorov and Smirnov's one-sided statistic. Larger associations have smaller p-values.
#[inline(never)]
fn excesses(associations: &[f32], tops: &[usize]) -> Vec<f32> {
    let key = |(value, place): (&f32, u64)| u64::from(!value.abs().to_bits()) << 32 | place;
    let mut keys: Vec<u64> = associations.iter().zip(0..).map(key).collect();
    keys.sort_unstable();
    let mut kept: Vec<(u32, f32)> = keys.iter().zip(1..).map(|(&key, rank)| (key as u32, rank as f32)).collect();
    let mut excesses = vec![0.0; tops.len()];
    for (excess, &top) in excesses.iter_mut().zip(tops).rev() {
        kept.retain(|&(place, _)| (place as usize) < top);
        let gaps = kept.iter().zip(1..).map(|((_, key), place)| place as f32 / top as f32 - key / keys.len() as f32);
        *excess = gaps.fold(0.0, |largest, gap| if gap > largest { gap } else { largest });
    }
    excesses
}

/// The p-value at each number of top genes, and that of the smallest of them (Westfall and Young's correction).
fn permutation_p(draws: &[Vec<f32>]) -> (Vec<LnP>, LnP) {
    let (mut pointwise, mut fewest) = (Vec::new(), vec![usize::MAX; draws.len()]);
    for top in 0..draws[0].len() {
        let excesses: Vec<f64> = draws.iter().map(|draw| draw[top].into()).collect();
        let order = sorted(&excesses);
        let reaching = |excess: f64| order.len() - order.partition_point(|&other| other < excess);
        fewest.iter_mut().zip(&excesses).for_each(|(fewest, &excess)| *fewest = reaching(excess).min(*fewest));
        pointwise.push(LnP::of_permutations(reaching(excesses[0]) - 1, draws.len() - 1));
    }
    (pointwise, LnP::of_permutations(fewest[1..].iter().filter(|&&count| count <= fewest[0]).count(), draws.len() - 1))
}

#[derive(Serialize, Deserialize)]
struct Detail {
    name: String,
    top: usize,
    corrected: LnP,
    auc: f64,
    definition: String,
}

async fn run(settings: Settings, Context { study, job, seed, .. }: Context) -> Result<Findings> {
    let Settings { ranking, top, model, level, permutations } = settings;
    let (ranking, patients) = (ranking.load()?, model.patients(&study)?);
    patients.fit()?;
    let (genes, scores) = ranked_among(&ranking, &study, &patients.design(&study).genes(&study));
    if genes.len() < MIN_GENES {
        fail!(
            "Only {} ranked genes vary in these patients, and {MIN_GENES} are needed. Check the gene ids.",
            genes.len()
        );
    }
    check_blind(&study, &patients, &genes, &scores)?;
    let p = screen::p_values(&screen::fit_study(&job, 0.1, &study, &patients, &genes).await?);
    let is_linked: Vec<bool> = p.iter().map(|p| p.is_below(level)).collect();

    let largest = (genes.len() / 2).min(LARGEST_TOP);
    let top = top.min(largest);
    let mut tops: Vec<usize> = geometric_grid(5.0, largest as f64, 30).iter().map(|top| top.round() as usize).collect();
    tops.push(top);
    tops.sort_unstable();
    tops.dedup();
    let mut rows = patients.expression(&study, &genes);
    patients.baseline.adjust(&mut rows);
    job.needs_memory(4 * genes.len() as u64 * (3 * patients.samples.len() + SHUFFLES_PER_TASK) as u64);
    let task = Shuffle {
        genes: job.share(Adjusted { rows }),
        residuals: patients.baseline.residuals().expect("the covariates were just fitted"),
        strata: members(&patients.baseline.strata, patients.samples.len()),
        tops: tops.clone(),
        count: 1 + permutations,
        seed,
    };
    let draws = job
        .divided(true)
        .stage("Shuffling outcomes", 0.9, &task, block_count(task.count, SHUFFLES_PER_TASK))
        .await
        .concat();
    let (pointwise, corrected) = permutation_p(&draws);

    let linked_among = |top: usize| is_linked[..top].iter().filter(|&&linked| linked).count();
    let (set, universe) = (linked_among(genes.len()), genes.len());
    let overlaps: Vec<Overlap> =
        tops.iter().map(|&group| Overlap { hits: linked_among(group), group, set, universe }).collect();
    let (main, definition) = (tops.partition_point(|&size| size < top), format!("Cox p < {level}"));
    let mut findings = Findings::new(
        format!(
            "{} of the top {top} genes of {} have {definition}, where {} are expected; permutation p = {}.",
            overlaps[main].hits,
            ranking.name,
            rounded(overlaps[main].expected()),
            pointwise[main]
        ),
        format!(
            "A Cox model of {}{} was fitted to each of {universe} ranked genes in {}; {set} had {definition}. The top \
             genes' associations with the martingale residuals were compared with all genes' by the one-sided \
             Kolmogorov-Smirnov statistic, against {permutations} permutations of the outcomes.",
            patients.time,
            model.describe(),
            patients.size()
        ),
    );
    findings.cautions = patients.cautions();
    findings.design = Some(patients.design(&study));
    if scores[top - 1] == scores[top] {
        findings.cautions.push(format!("The ranking has a tie at gene {top}, so its order there is arbitrary."));
    }
    let table = Table::new("survival-enrichment", "Survival genes among the top genes")
        .counts("top", "The number of top genes", tops)
        .counts("hits", "Survival genes among them", overlaps.iter().map(|overlap| overlap.hits))
        .numbers("fold", "Hits over those expected by chance", overlaps.iter().map(Overlap::fold))
        .probabilities("p", "Permutation test, for this number of genes alone", pointwise)
        .numbers("excess", "The Kolmogorov-Smirnov statistic that it tests", draws[0].iter().copied())
        .probabilities(
            "fisher_p",
            "Fisher's test; optimistic, as genes are correlated",
            overlaps.iter().map(Overlap::p),
        );
    findings.tables.push(table);
    let auc = Roc::new(&scores, &is_linked).map_or(f64::NAN, |roc| roc.auc);
    findings.set_detail(&Detail { name: ranking.name.clone(), top, corrected, auc, definition });
    Ok(findings)
}

fn show((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let (detail, table) = (scope.findings.detail::<Detail>()?, &scope.findings.tables[0]);
    let column = |name: &str| match table.cells(name) {
        Some(Cells::Number(cells)) => cells.clone(),
        Some(Cells::Probability(cells)) => cells.iter().map(|p| p.minus_log10()).collect(),
        _ => Vec::new(),
    };
    let curve = |name: &str, label: &str, (level, meaning): (f64, &str)| {
        let highest = column(name).into_iter().fold(level, f64::max) * 1.08;
        let axes =
            Chart::new(Axis::new(format!("Top genes of {}", detail.name)).log(), Axis::new(label).range(0.0, highest));
        Chart { notes: super::left_out(scope), ..axes }
            .layer(Layer::new(Mark::HorizontalRule, Colour::MUTED, [(1.0, level)]).named(meaning))
            .layer(Layer::new(Mark::VerticalRule, Colour::CONTRAST, [(detail.top as f64, 0.0)]).named("Main test"))
            .layer(Layer::new(Mark::Line, Colour::MAIN, column("top").into_iter().zip(column(name))))
    };
    let significance = (LnP::of(LEVEL).minus_log10(), "p = 0.05");
    Ok(vec![
        Exhibit::Facts(vec![
            Fact::new(
                "Best number of genes, corrected p",
                detail.corrected,
                "The curve's peak, paid for by its search",
            ),
            Fact::new("AUC for survival genes", rounded(detail.auc), "0.5 is guessing and 1 is perfect"),
        ]),
        Exhibit::figure(
            "survival-permutation",
            "Permutation test",
            "Shuffling outcomes keeps the correlation between genes. Each point is a test of its own: the peak is not a p-value.",
            curve("p", "Minus log10 of p", significance)
                .note(format!("Corrected for the search, p = {}", detail.corrected)),
        ),
        Exhibit::figure(
            "survival-fold",
            format!("Genes with {} among the top genes", detail.definition),
            "How many times more survival genes the top holds than chance would give.",
            curve("fold", "Fold enrichment", (1.0, "Chance")),
        ),
        Exhibit::figure(
            "survival-fisher",
            "Fisher's test of that enrichment",
            "The papers' curve, for comparison with them. It takes genes to be independent, which they are not, so it is no \
             test: the permutation test above is.",
            curve("fisher_p", "Minus log10 of p", significance),
        ),
    ])
}
