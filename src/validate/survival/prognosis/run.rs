//! From settings to findings.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Settings,
    cohorts::{Cohorts, OUTER_FOLDS},
    evaluate::{COVARIATES, Predictor, TestedCohort, accuracy_table, risk_table, tests_table},
    learn::{AllPatients, Course, Learned},
};
use crate::{
    Result,
    contract::Context,
    fail,
    numeric::{rank::descending, vector::standardise_rows},
    stats::{basic::pick, survival::RiskModel},
    study::{Findings, GeneSets, Library, Study, Table, rounded},
    validate::survival::{
        enrichment::{check_blind, ranked_among},
        screen,
    },
};

const PROLIFERATION: &str = "HALLMARK_G2M_CHECKPOINT";

#[derive(Serialize, Deserialize)]
pub struct Detail {
    pub tested: Vec<TestedCohort>,
    /// Cross-validated folds teach each other, so p-values come from these predictions instead.
    pub forward: Option<TestedCohort>,
    /// The model of the whole training cohort, with weights by the study's genes.
    pub learned: Learned,
}

/// A signature to compare with.
struct Known {
    name: String,
    /// By position among the common genes.
    weights: Vec<(usize, f64)>,
    has_weights: bool,
}

pub async fn run(settings: Settings, context: Context) -> Result<Findings> {
    let Context { study, job, seed, library, .. } = &context;
    let cohorts = Cohorts::new(&settings, study)?;
    let (genes, schedule) = (cohorts.common_genes(study), cohorts.schedule(*seed));
    let (candidates, choice) = candidates(&settings, &cohorts, &genes, &context).await?;
    let known = known(&settings, &cohorts, &genes, study, library)?;

    let mut expression = cohorts.patients.expression(study, &genes);
    standardise_rows(&mut expression);
    let (offered, count) = (candidates.len().min(settings.top) as u64, expression.ncols() as u64);
    let active = offered.min(4 * count);
    job.needs_memory(4 * ((2 * genes.len() as u64 + offered) * count + 3 * active * active));
    let pool = Arc::new(AllPatients { expression, baseline: cohorts.patients.baseline.clone() });
    let course = Course {
        pool: job.share(pool.clone()),
        groups: schedule.groups.clone(),
        candidates,
        keep: settings.top,
        alpha: settings.alpha,
        folds: settings.folds,
        penalties: settings.penalties,
        is_whole_path: settings.whole_path,
        seed: *seed,
    };
    let has_covariates = !cohorts.patients.terms.is_empty();
    let predictor = |name: &str, learned: &[Learned]| Predictor {
        name: format!("{name}{}", if has_covariates { " and covariates" } else { "" }),
        models: learned.iter().map(|learnt| learnt.model.clone()).collect(),
    };
    let mut learned = course.learn(&job.portion(0.75), &pool).await?;
    let mut predictors = vec![predictor("Chosen genes", &learned)];
    if has_covariates {
        let models = course.groups.iter().map(|group| course.training(&pool).covariates_alone(group)).collect();
        predictors.push(Predictor { name: COVARIATES.into(), models });
    }
    if let Some(Known { name, weights, has_weights }) = known.as_ref().filter(|known| !known.weights.is_empty()) {
        let candidates: Vec<usize> = weights.iter().map(|&(gene, _)| gene).collect();
        let refitted = Course { keep: candidates.len(), candidates, ..course.clone() };
        predictors.push(predictor(&format!("Refitted {name}"), &refitted.learn(&job.portion(0.2), &pool).await?));
        if *has_weights {
            let model = RiskModel { covariates: Vec::new(), weights: weights.clone() };
            predictors
                .push(Predictor { name: "Known signature, as given".into(), models: vec![model; course.groups.len()] });
        }
    }

    let test = |name: &str, trials: &[_]| TestedCohort::new(name, trials, &cohorts.patients, &pool, &predictors);
    let mut learned = learned.swap_remove(0);
    learned.model.weights.iter_mut().for_each(|(gene, _)| *gene = genes[*gene]);
    let detail = Detail {
        tested: schedule.tested.iter().map(|(name, trials)| test(name, trials)).collect(),
        forward: (!schedule.forward.is_empty()).then(|| test("", &schedule.forward)),
        learned,
    };
    let mut findings =
        Findings::new(summary(&detail, &cohorts), methods(&settings, &detail, &cohorts, genes.len(), &choice));
    findings.cautions = cautions(&detail, &cohorts);
    findings.design = Some(cohorts.design(study));
    if let Some(Known { name, weights, .. }) = &known {
        match weights.len() {
            0 if settings.signature.is_none() => {}
            0 => findings.cautions.push(format!("No gene of {name} is measured in every cohort, so it is left out.")),
            size => {
                findings.methods +=
                    &format!(" For comparison, the same model was fitted to the {size} measured genes of {name}.")
            }
        }
    }
    let witnesses = if detail.forward.is_some() { detail.forward.as_slice() } else { &detail.tested };
    let weights = &detail.learned.model.weights;
    let weights = pick(weights, &descending(&weights.iter().map(|(_, weight)| weight.abs()).collect::<Vec<_>>()));
    findings.tables = vec![
        Table::new("signature", "Genes of the model")
            .genes("gene", "Gene symbol", weights.iter().map(|&(gene, _)| gene))
            .numbers(
                "weight",
                "Log hazard ratio per standard deviation; above 0 is worse",
                weights.iter().map(|&(_, weight)| weight),
            )
            .text(
                "fitted_on",
                "Keeps this signature from being tested on its own patients",
                vec![cohorts.fitted_on.join(" "); weights.len()],
            ),
        accuracy_table(&detail.tested),
        tests_table(&detail.tested, witnesses),
        risk_table(&detail.tested),
    ];
    findings.set_detail(&detail);
    Ok(findings)
}

/// The positions among `genes` that may enter the model, and a clause on how they are narrowed down.
async fn candidates(
    settings: &Settings,
    cohorts: &Cohorts,
    genes: &[usize],
    context: &Context,
) -> Result<(Vec<usize>, String)> {
    let (study, top) = (&context.study, settings.top);
    let mut offered = genes.to_vec();
    let mut choice = String::new();
    if let Some(pick) = &settings.candidates {
        let list = pick.load()?;
        offered.retain(|&gene| list.contains(&study.genes[gene]));
        choice = format!("{} were in the list of candidates, and ", offered.len());
    }
    if let Some(pick) = &settings.ranking {
        let (ranking, patients) = (pick.load()?, &cohorts.patients);
        if cohorts.choose.is_some() {
            fail!("Genes come from a ranking or from a screen on one cohort, not from both. Clear one of the two.");
        }
        let (ranked, scores) = ranked_among(&ranking, study, &offered);
        check_blind(study, patients, &ranked, &scores)?;
        for group in &cohorts.tests {
            check_blind(study, &patients.select(&group.samples), &ranked, &scores)?;
        }
        offered = ranked.into_iter().take(top).collect();
        choice += &format!("the top {} of {} were offered", offered.len(), ranking.name);
    } else if let Some(group) = cohorts.choose.as_ref().filter(|_| !offered.is_empty()) {
        let patients = cohorts.patients.select(&group.samples);
        let fits = screen::fit_study(&context.job, 0.05, study, &patients, &offered).await?;
        let evidence: Vec<f64> = screen::p_values(&fits).iter().map(|p| p.minus_log10().max(-1.0)).collect();
        offered = pick(&offered, &descending(&evidence)[..top.min(offered.len())]);
        choice += &format!("the top {} of a Cox screen in {} were offered", offered.len(), group.name);
    } else if offered.len() > top {
        choice += &format!("the {top} with the largest Cox score were offered, chosen anew inside every fold");
    } else {
        choice += "all were offered";
    }
    if offered.is_empty() {
        fail!("No candidate gene varies, and is measured, in every cohort. Check the gene ids, or use fewer cohorts.");
    }
    Ok((offered.iter().map(|gene| genes.partition_point(|listed| listed < gene)).collect(), choice))
}

fn known(
    settings: &Settings,
    cohorts: &Cohorts,
    genes: &[usize],
    study: &Study,
    library: &Library,
) -> Result<Option<Known>> {
    let (name, weights) = match &settings.signature {
        _ if !settings.compare_known => return Ok(None),
        Some(pick) => {
            let signature = pick.load()?;
            let is_fitted = signature.fitted_samples(study, &cohorts.patients);
            if let Some(group) = cohorts
                .judges()
                .iter()
                .find(|group| group.samples.iter().any(|&at| is_fitted[cohorts.patients.samples[at]]))
            {
                fail!(
                    "The known signature was fitted on {}, and would flatter itself there. Choose another.",
                    group.name
                );
            }
            // A file's name is no part of a recipe, so it must not reach the tables.
            ("known signature", signature.weights_in(study))
        }
        None => {
            let Some(hallmarks) = library.find::<GeneSets>("hallmark") else { return Ok(None) };
            let hallmarks = hallmarks.load()?;
            let members = hallmarks.sets.iter().filter(|set| set.name == PROLIFERATION).flat_map(|set| &set.members);
            let measured = members.filter_map(|&gene| study.gene(&hallmarks.genes[gene as usize]));
            ("proliferation signature", measured.map(|gene| (gene, 1.0)).collect())
        }
    };
    let has_weights = weights.iter().any(|&(_, weight)| weight != 1.0);
    let weights = weights.into_iter().filter_map(|(gene, weight)| Some((genes.binary_search(&gene).ok()?, weight)));
    Ok(Some(Known { name: name.into(), weights: weights.collect(), has_weights }))
}

fn summary(detail: &Detail, cohorts: &Cohorts) -> String {
    let verdict = |tested: &TestedCohort| match tested.concordances().first() {
        Some((_, concordance)) => format!("{:.3} (SE {:.3}) in {}", concordance.index, concordance.se(), tested.name),
        None => format!("not given in {}, which has too few events", tested.name),
    };
    format!(
        "A model of {} genes was trained on {}. Its c-index is {}.",
        detail.learned.model.weights.len(),
        cohorts.train.name,
        detail.tested.iter().map(verdict).collect::<Vec<_>>().join(" and ")
    )
}

fn methods(settings: &Settings, detail: &Detail, cohorts: &Cohorts, common: usize, choice: &str) -> String {
    let Learned { curve, chosen, .. } = &detail.learned;
    let mut sources: Vec<&str> = cohorts.patients.terms.iter().map(|term| &*term.source).collect();
    sources.dedup();
    let covariates =
        if sources.is_empty() { String::new() } else { format!(", with {} unpenalised", sources.join(", ")) };
    let judged = match &detail.forward {
        None => "It was then applied unchanged to the test cohorts.".into(),
        Some(_) => format!(
            "The whole procedure was repeated in {OUTER_FOLDS} outer folds to predict held-out patients; p-values come \
             from predicting each fold from the folds before it."
        ),
    };
    format!(
        "Of {common} genes measured in every cohort and standardised within each, {choice}. An elastic-net Cox model of \
         {} (alpha {}, Breslow ties{covariates}) was fitted in {} ({}), at the penalty with the least deviance in \
         {}-fold cross-validation (lambda {}). {judged} Accuracy is Harrell's c-index, with its standard error by the \
         infinitesimal jackknife.",
        cohorts.patients.time,
        settings.alpha,
        cohorts.train.name,
        cohorts.patients.select(&cohorts.train.samples).size(),
        settings.folds,
        rounded(curve.get(*chosen).map_or(f64::NAN, |&(lambda, _)| lambda)),
    )
}

fn cautions(detail: &Detail, cohorts: &Cohorts) -> Vec<String> {
    let (mut cautions, Learned { curve, chosen, .. }) = (cohorts.patients.cautions(), &detail.learned);
    if curve.get(*chosen).zip(curve.first()).is_none_or(|((_, deviance), (_, without_genes))| deviance >= without_genes)
    {
        cautions.push(
            "In training, cross-validation found no model better than one without genes. The smallest is tested."
                .into(),
        );
    }
    if detail.forward.is_some() {
        cautions.push(
            "There is no independent cohort. Cross-validation shows how the procedure does on patients like these, and \
             its standard errors run somewhat small."
                .into(),
        );
    }
    cautions
}
