//! The survival views: one for each kind of thing that can split patients.

use ndarray::Array2;

use super::{
    explorer::{Explorer, Subject, is_nearly_constant},
    patients::Patients,
    screen, signature,
};
use crate::{
    Result,
    contract::{Catalogue, Exhibit, Form, Offer, Scope, ViewInfo, covariates::is_explanatory, field, nested},
    error, fail,
    numeric::{
        rank::ascending,
        vector::{row, submatrix},
    },
    settings,
    stats::{
        survival::Estimate,
        tails::{LnP, q_values},
    },
    study::{Attribute, COHORT, Module, Pick, Ranking, Scores, Signature, Table, fold, is_event},
    validate::enrichment::Universe,
    validate::enrichment::choose::no_module,
};

pub fn register(catalogue: &mut Catalogue) {
    let view = |id, tab, title, applies| ViewInfo { id, tab, title, applies };
    catalogue.add_view(
        view("kaplan-meier", "Gene", "Survival by expression", |scope| {
            has_outcomes(scope) && (scope.analysis.is_empty() || !scope.findings.rankings.is_empty())
        }),
        by_gene,
    );
    catalogue.add_view(
        view("score-survival", "Survival", "Survival by a gene's score in each patient", |scope| {
            has_outcomes(scope) && scores_of(scope, "gene").is_some()
        }),
        by_gene_score,
    );
    catalogue.add_view(
        view("module-survival", "Survival", "Survival by module", |scope| {
            has_outcomes(scope) && !module_names(scope).is_empty()
        }),
        by_module,
    );
    catalogue.add_view(
        view("survival", "Survival", "Survival by signature or clinical column", |scope| {
            has_outcomes(scope) && scope.analysis.is_empty()
        }),
        by_signature_or_column,
    );
}

/// When the study itself is explored, the user can also name columns that were not recognised.
fn has_outcomes(scope: &Scope) -> bool {
    let columns = &scope.study.clinical.attributes;
    let has_times = || columns.iter().any(|column| column.numbers().is_some() && column.has_more_levels(2));
    let is_code = |&(level, _): &(&str, usize)| is_event("", level, true).is_some();
    let has_events = || columns.iter().any(|column| column.is_category() && column.levels().iter().all(is_code));
    !scope.study.endpoints.is_empty()
        || scope.analysis == screen::INFO.id
        || scope.analysis.is_empty() && has_times() && has_events()
}

fn scores_of<'a>(scope: &'a Scope, subject: &str) -> Option<&'a Scores> {
    scope.findings.scores.iter().find(|scores| scores.subject == subject)
}

/// Some rows of the scores by patient, NaN for those who were not scored.
fn by_patient(scores: &Scores, rows: impl ExactSizeIterator<Item = usize>, patients: &Patients) -> Array2<f32> {
    let columns: std::collections::BTreeMap<usize, usize> = scores.samples.iter().copied().zip(0..).collect();
    let columns: Vec<Option<usize>> = patients.samples.iter().map(|sample| columns.get(sample).copied()).collect();
    let shape = (rows.len(), columns.len());
    let values = rows
        .flat_map(|at| columns.iter().map(move |column| column.map_or(f32::NAN, |column| scores.values[[at, column]])));
    Array2::from_shape_vec(shape, values.collect()).expect("the shape was just filled")
}

settings! {
    struct ByGene {
        /// The gene that splits the patients.
        gene: usize = field::gene("Gene"),
        explorer: Explorer = nested(),
    }
}

settings! {
    struct ByExpression {
        by_gene: ByGene = nested(),
        /// The Cox screen whose q-value for the gene is shown. By default the latest of the same patients and endpoint.
        q_from: Option<Pick<Ranking>> = screen::of_these_outcomes().advanced(),
    }
}

fn by_gene(
    ByExpression { by_gene: ByGene { gene, explorer }, q_from }: ByExpression,
    scope: &Scope,
) -> Result<Vec<Exhibit>> {
    let (patients, name) = (explorer.patients(&scope.study)?, &scope.study.genes[gene]);
    let subject = Subject {
        file: "kaplan-meier",
        name: format!("{name} expression"),
        scores: scope.study.expression(gene, &patients.samples),
        notes: q_from.map(|screen| screen::q_note(&screen, name, scope)).transpose()?.into_iter().flatten().collect(),
    };
    explorer.show_score(&patients, subject, scope)
}

fn by_gene_score(ByGene { gene, explorer }: ByGene, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (patients, name) = (explorer.patients(&scope.study)?, &scope.study.genes[gene]);
    let scores = scores_of(scope, "gene").ok_or_else(|| error!("This result has no scores for genes."))?;
    let Some(at) = scores.labels.iter().position(|label| label == name) else {
        fail!("{name} has no {} in any patient. Choose a gene from the top of the table.", scores.name);
    };
    let subject = Subject {
        file: "score-survival",
        name: format!("the {} of {name}", scores.name),
        scores: row(&by_patient(scores, at..at + 1, &patients), 0).to_vec(),
        notes: Vec::new(),
    };
    explorer.show_score(&patients, subject, scope)
}

fn modules(scope: &Scope) -> &[Module] {
    scope.findings.modules.first().map_or(&[], |found| &found.modules)
}

/// Those that the method scored itself, or else those that are scored here as signatures.
fn module_names(scope: &Scope) -> Vec<&String> {
    let scored = scores_of(scope, "module").map(|scores| scores.labels.iter().collect());
    scored.unwrap_or_else(|| modules(scope).iter().map(|module| &module.name).collect())
}

settings! {
    struct ByModule {
        /// The gene whose module splits the patients, where each module belongs to one gene.
        gene: Option<usize> = field::gene("Gene")
            .optional()
            .and_then(|gene, form| Ok(gene.filter(|_| follows_gene(form))))
            .shown_if(follows_gene),
        /// The module, factor or component that splits the patients.
        module: usize = field::one_of("Module", |form| {
            module_names(form.scope).into_iter().map(|name| Offer::new(name, name)).collect()
        })
        .shown_if(|form| !follows_gene(form)),
        explorer: Explorer = nested(),
    }
}

/// Whether the chosen gene decides the module. A module that is asked for without a gene prevails.
fn follows_gene(form: &Form) -> bool {
    !modules(form.scope).is_empty()
        && form.scope.findings.has_module_for_each_gene()
        && (form.given("module").is_none() || form.given("gene").is_some())
}

fn by_module(ByModule { gene, module, explorer }: ByModule, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, names) = (&scope.study, module_names(scope));
    let module = match gene.map(|gene| &study.genes[gene]) {
        Some(gene) => names.iter().position(|name| *name == gene).ok_or_else(|| no_module(gene))?,
        None => module,
    };
    let (patients, own_scores) = (explorer.patients(study)?, scores_of(scope, "module"));
    let measured = Universe::new(&study.genes);
    let weights = |module: &Module| -> Vec<(usize, f64)> {
        let weights = module.weights.iter().copied().chain(std::iter::repeat(1.0));
        module
            .genes
            .iter()
            .zip(weights)
            .filter_map(|(gene, weight)| Some((measured.position(gene)? as usize, weight)))
            .collect()
    };
    let scores = match own_scores {
        Some(scores) => by_patient(scores, 0..names.len(), &patients),
        None => signature::score_each(study, &patients, &modules(scope).iter().map(weights).collect::<Vec<_>>()),
    };
    let modelled = patients.clone().for_cox(&explorer.covariates());
    let kept = patients.positions(|sample| modelled.samples.binary_search(&sample).is_ok());
    let all: Vec<usize> = (0..names.len()).collect();
    let fits = fit_scores(&modelled, submatrix(&patients.across_cohorts(scores.clone()), &all, &kept));
    let p: Vec<LnP> = fits.iter().map(|fit| fit.map_or(LnP::MISSING, |fit| fit.p())).collect();
    let count = fits.iter().flatten().count();
    let q = q_values(&p);
    let note = format!("Among the Cox models of {count} modules, q = {}", q[module]);
    let subject = Subject {
        file: "module-survival",
        // A module is often named after one of its genes.
        name: if own_scores.is_some() { names[module].clone() } else { format!("the module {}", names[module]) },
        scores: row(&scores, module).to_vec(),
        notes: if count > 1 && fits[module].is_some() { vec![note] } else { Vec::new() },
    };
    let mut exhibits = explorer.show_score(&patients, subject, scope)?;
    if own_scores.is_none() {
        exhibits.push(Exhibit::Note("A module's score is the weighted sum of its standardised genes.".into()));
        let weights = weights(&modules(scope)[module]);
        exhibits.extend(signature::beside_random("module-survival", study, &modelled, &weights, scope.seed));
    }
    let order = ascending(&p.iter().map(|p| p.sort_key()).collect::<Vec<_>>());
    let table = Table::new("module-survival-all", "Every module")
        .text("module", "", names)
        .numbers(
            "hazard_ratio",
            "Per standard deviation",
            fits.iter().map(|fit| fit.map_or(f64::NAN, |fit| fit.hazard_ratio()[0])),
        )
        .probabilities("p", "Wald test of the Cox model", p)
        .probabilities("q", "False discovery rate at which the module is called", q);
    if count > 1 {
        exhibits.push(Exhibit::Table(table.selects(if gene.is_some() { "gene" } else { "module" }).select(&order)));
    }
    Ok(exhibits)
}

pub fn fit_scores(patients: &Patients, scores: Array2<f32>) -> Vec<Option<Estimate>> {
    let rows = || (0..scores.nrows()).map(|at| row(&scores, at));
    let known =
        |scores: &[f32]| scores.iter().filter(|score| !score.is_nan()).map(|&score| score.into()).collect::<Vec<_>>();
    let has_events = patients.fit().is_ok();
    let fits = patients.baseline.screen(rows()).into_iter().zip(rows());
    fits.map(|(fit, scores)| fit.filter(|_| has_events && !is_nearly_constant(&known(scores)))).collect()
}

settings! {
    struct BySignatureOrColumn {
        /// Genes with their weights, in two columns headed gene and weight. A plain list weighs all genes alike.
        signature: Option<Pick<Signature>> = field::resource("Signature", "").optional().default_from(own_signature),
        /// Without a signature, the clinical column whose categories split the patients.
        category: Option<Attribute> = field::column("Clinical category", Attribute::is_category)
            .optional()
            .default_from(default_category)
            .shown_if(|form| form.value("signature").is_empty()),
        explorer: Explorer = nested(),
    }
}

/// The user's latest, unless a category is asked for.
fn own_signature(form: &Form) -> Option<String> {
    let latest = form.scope.library.given_for::<Signature>(form.key()).last()?;
    form.given("category").is_none_or(str::is_empty).then(|| latest.name())
}

fn default_category(form: &Form) -> Option<String> {
    let suits = |column: &&Attribute| {
        column.is_category()
            && is_explanatory(column, form)
            && fold(&column.name) != COHORT
            && !column.has_more_levels(10)
    };
    let column = form.scope.study.clinical.attributes.iter().find(suits).filter(|_| form.value("signature").is_empty());
    column.map(|column| column.name.clone())
}

fn by_signature_or_column(settings: BySignatureOrColumn, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, explorer) = (&scope.study, &settings.explorer);
    let patients = explorer.patients(study)?;
    let pick = match (&settings.signature, &settings.category) {
        (Some(pick), _) => pick,
        (None, Some(column)) => return explorer.show_category("category-survival", patients, column),
        (None, None) => fail!("Choose a signature or a clinical category."),
    };
    let signature = pick.load()?;
    let is_fitted = signature.fitted_samples(study, &patients);
    let patients = patients.without(|sample| is_fitted[sample], "a part in fitting the signature");
    if patients.samples.is_empty() {
        fail!(
            "The signature was fitted on these patients, and would flatter itself. Open another cohort, or see the \
             cross-validated curves of the prognosis that made it."
        );
    }
    let weights = signature.weights_in(study);
    let (scores, used) = signature::score(study, &patients, &weights)?;
    let mut notes = vec![format!("{} of the signature's {} genes were measured", used.len(), signature.genes.len())];
    if !signature.fitted_on.is_empty() && !is_fitted.contains(&true) {
        notes.push("It was fitted to outcomes: the p-values hold only if none of these patients was among them".into());
    }
    let subject = Subject { file: "signature-survival", name: pick.title().into(), scores, notes };
    let mut exhibits = explorer.show_score(&patients, subject, scope)?;
    let modelled = patients.for_cox(&explorer.covariates());
    let random = signature::beside_random("signature-survival", study, &modelled, &weights, scope.seed);
    let after_curves = exhibits.iter().position(|exhibit| matches!(exhibit, Exhibit::Figure(_))).map_or(0, |at| at + 1);
    exhibits.splice(after_curves..after_curves, random);
    Ok(exhibits)
}
