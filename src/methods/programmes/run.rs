//! From CorEx's factors to findings.

use ndarray::Array2;

use super::{
    naming::{Directions, best_name, enriched, of_modules, of_sets},
    origin::Origin,
    outcome::{self, AnyEndpoint},
    programme::{Programme, table},
    statements,
    ties::{self, Candidates},
};
use crate::{
    Result,
    contract::{AnalysisInfo, Cohort, Context, Field, Form, Purpose, field, nested},
    error, fail,
    methods::{
        corex,
        drivers::{
            Leader,
            cohort::{LEAST_TUMOURS, Tumours, least_altered},
            regions::Landscape,
        },
    },
    numeric::vector::{dot, row, row_mut, standardise_rows},
    settings,
    stats::tails::LEVEL,
    study::{
        CellMarkers, Design, Findings, GenePositions, GeneSets, Kept, Module, Modules, PathwayWeights, Pick, Regulons,
        Resource, SampleScores, Scores, Standing, Study, Table,
        admixture::{Admixture, Admixtures},
    },
    validate::survival::patients::{Model, Stratified},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "programmes",
    name: "Programmes",
    question: "What are the cohort's gene modules, and which lesions and outcomes go with them?",
    needs: "a result of CorEx",
    citation: "Oncowire's own design, described in its manual",
    purpose: Purpose::Describe,
    revision: 1,
};

/// A long tail of light genes would dilute the tests of a programme's regulators.
const TESTED_GENES: usize = 100;

settings! {
    pub struct Settings {
        /// CorEx's factors that beat its shuffled null.
        factors: Pick<Modules> = latest_of("Factors", |analysis, output| analysis == corex::INFO.id && output == corex::PROGRAMMES)
            .and_then(|factors, _| factors.ok_or_else(|| error!("There are no factors yet. Run CorEx first, with its shuffled null."))),
        /// The same result's scores for each sample.
        factor_scores: Pick<SampleScores> = field::resource("Their scores", "").default_from(scores_of_factors).advanced(),
        /// SPARROW's regulators with their targets, which are tested like the regulons.
        learnt_regulons: Option<Pick<Modules>> = latest_of("Learnt regulons", |analysis, _| analysis == "sparrow").advanced(),
        cohort: Cohort = nested(),
        endpoint: AnyEndpoint = nested(),
        /// A lesion is a candidate if this many tumours have it, and 2% of those measured.
        altered_in: usize = least_altered(),
        /// Each regulator's targets, with signs.
        regulons: Pick<Regulons> = field::regulons().advanced(),
        /// The genes that respond to each pathway.
        pathway_weights: Pick<PathwayWeights> = field::pathway_weights().advanced(),
        /// Further gene sets that a programme can be named after.
        gene_sets: Pick<GeneSets> = field::resource("Gene sets", "hallmark").advanced(),
        /// The gene sets that name a programme if nothing else does.
        fallback_sets: Pick<GeneSets> = field::resource("Fallback gene sets", "go-bp").advanced(),
        /// The genes that show each type of cell.
        cell_markers: Pick<CellMarkers> = field::cell_markers().advanced(),
        /// Each gene's place on its chromosome.
        positions: Pick<GenePositions> = field::gene_positions().advanced(),
    }
}

/// By default the study's latest output whose analysis and name pass the test.
fn latest_of<T: Resource>(label: &'static str, suits: fn(&str, &str) -> bool) -> Field<Option<Pick<T>>> {
    field::resource(label, "").optional().default_from(move |form| {
        let is_suitable =
            |pick: &Pick<T>| pick.entry.maker().is_some_and(|maker| suits(&maker.analysis, &maker.output));
        Some(form.scope.library.at_hand().filter(is_suitable).last()?.name())
    })
}

fn scores_of_factors(form: &Form) -> Option<String> {
    let library = &form.scope.library;
    let factors = library.find::<Modules>(form.value("factors"))?;
    let is_theirs =
        |scores: &Pick<SampleScores>| scores.entry.recipe.is_some() && scores.entry.recipe == factors.entry.recipe;
    Some(library.offered().find(is_theirs)?.name())
}

pub async fn run(settings: Settings, context: Context) -> Result<Findings> {
    let study = &*context.study;
    let (factors, positions) = (settings.factors.load()?, settings.positions.load()?);
    if matches!(settings.factor_scores.standing, Standing::Foreign(_)) {
        fail!("These factors were scored in another study. Run CorEx on this one.");
    } else if factors.modules.is_empty() {
        fail!(
            "None of CorEx's factors beats its shuffled null, so there is no programme. A larger cohort may have some."
        );
    }
    let by_sample = scores_by_sample(&factors, &*settings.factor_scores.load()?, study)?;
    let mut design = Design::new(study, vec![settings.cohort.chosen(study)]);
    design.leave_out("not scored by CorEx", |sample| !study.is_normal[sample] && by_sample[0][sample].is_nan());
    let mut design = settings.cohort.sampling.settle(study, design)?;
    design.leave_out("not scored by CorEx", |sample| by_sample[0][sample].is_nan());
    let samples = design.samples();
    if samples.len() < LEAST_TUMOURS {
        fail!(
            "Programmes are described in {LEAST_TUMOURS} samples or more. {} Choose a larger group.",
            design.describe(study)
        );
    }
    let mut scores =
        Array2::from_shape_fn((by_sample.len(), samples.len()), |(factor, at)| by_sample[factor][samples[at]]);
    standardise_rows(&mut scores);
    let directions: Vec<Directions> = factors
        .modules
        .iter()
        .enumerate()
        .map(|(at, module)| orient(module, row_mut(&mut scores, at), &design, study))
        .collect();

    let universe = &factors.universe;
    let regulators = enriched(&directions, &settings.regulons.load()?.footprints, universe);
    let pathways = enriched(&directions, &settings.pathway_weights.load()?.footprints, universe);
    let gene_sets = enriched(&directions, &of_sets(&*settings.gene_sets.load()?), universe);
    let fallback_sets = enriched(&directions, &of_sets(&*settings.fallback_sets.load()?), universe);
    let learnt = settings.learnt_regulons.as_ref().map(Pick::load).transpose()?;
    let learnt = enriched(&directions, &learnt.as_deref().map(of_modules).unwrap_or_default(), universe);
    let admixtures = Admixtures::new(study, &samples, &*settings.cell_markers.load()?);
    let followed = admixtures.followed_by(&scores);
    let candidates = candidate_lesions(&design, &positions, settings.altered_in, &context);
    let ties = ties::find(&context.job, &candidates, &scores, &samples, study).await;
    let methods = methods(&settings, &candidates);
    let (AnyEndpoint(endpoint), sampling) = (settings.endpoint, settings.cohort.sampling);
    let model = endpoint.map(|endpoint| Stratified {
        model: Model { endpoint, covariates: sampling.covariates },
        strata: sampling.strata,
    });
    let outcomes = match &model {
        Some(model) => outcome::test(&scores, model, &design, study)?,
        None => vec![None; scores.nrows()],
    };

    let programme = |(at, module): (usize, &Module)| {
        let origin = Origin::new(&module.genes, row(&scores, at), followed[at], &samples, study, &positions);
        let gene_sets = if regulators[at].len() + pathways[at].len() + gene_sets[at].len() > 0 {
            &gene_sets[at]
        } else {
            &fallback_sets[at]
        };
        // The tests allow for sex, so of a programme that is sex they see only a remainder.
        let ties = if origin == Origin::Admixture(Admixture::Sex) { Vec::new() } else { ties[at].clone() };
        let name = match (&origin, followed[at]) {
            (Origin::TumourCells, _) => best_name(&regulators[at], &pathways[at], gene_sets),
            (Origin::Admixture(_), Some(source)) => source.name.clone(),
            (origin, _) => origin.describe(),
        };
        Programme {
            factor: module.name.clone(),
            origin,
            name,
            genes: module.genes.clone(),
            falling: directions[at].iter().filter(|(_, sign)| *sign < 0.0).map(|(gene, _)| gene.clone()).collect(),
            regulators: regulators[at].clone(),
            learnt_regulators: learnt[at].clone(),
            pathways: pathways[at].clone(),
            gene_sets: gene_sets.clone(),
            ties,
            outcome: outcomes[at].clone(),
        }
    };
    let programmes: Vec<Programme> = factors.modules.iter().enumerate().map(programme).collect();
    let mut order: Vec<usize> = (0..programmes.len()).collect();
    let leading = statements::leading(&programmes);
    let place =
        |at: usize| leading.iter().position(|first| first.factor == programmes[at].factor).unwrap_or(usize::MAX);
    order.sort_by_key(|&at| (place(at), !programmes[at].is_of_tumour()));
    let programmes: Vec<Programme> = order.iter().map(|&at| programmes[at].clone()).collect();

    let mut findings = Findings::new(summary(&programmes, samples.len(), !candidates.is_empty()), methods);
    findings.statements = statements::of_programmes(&programmes, !candidates.is_empty());
    findings.tables = vec![table(&programmes), tie_table(&programmes)];
    let labels = programmes.iter().map(|programme| programme.factor.clone()).collect();
    let values = scores.select(ndarray::Axis(0), &order);
    findings.scores.push(Scores { subject: "module".into(), name: "score".into(), labels, samples, values });
    let modules = order.iter().map(|&at| factors.modules[at].clone()).collect();
    findings.modules.push(Modules { name: INFO.name.into(), universe: universe.clone(), modules });
    findings.design = Some(design);
    findings.set_detail(&programmes);
    Ok(findings)
}

fn scores_by_sample(factors: &Modules, scores: &SampleScores, study: &Study) -> Result<Vec<Vec<f32>>> {
    let of_factor = |module: &Module| {
        let label = scores.labels.iter().position(|label| *label == module.name);
        let label = label.ok_or_else(|| {
            error!("These scores lack {}. Choose those of the same result as the factors.", module.name)
        })?;
        Ok(scores.by_sample(label, study))
    };
    factors.modules.iter().map(of_factor).collect()
}

/// Turns the scores so that most of the genes' weight rises with them, and says how each gene then moves.
fn orient(module: &Module, scores: &mut [f32], design: &Design, study: &Study) -> Directions {
    let first = module.genes.iter().zip(&module.weights).take(TESTED_GENES);
    let (genes, weights): (Vec<usize>, Vec<f64>) =
        first.filter_map(|(gene, weight)| Some((study.gene(gene)?, *weight))).unzip();
    let mut values = design.values(study, &genes, &design.samples(), Kept::Nothing);
    standardise_rows(&mut values);
    let signs: Vec<f64> = (0..genes.len()).map(|at| f64::from(dot(row(&values, at), scores)).signum()).collect();
    let turn = signs.iter().zip(&weights).map(|(sign, weight)| sign * weight).sum::<f64>().signum();
    scores.iter_mut().for_each(|score| *score *= turn as f32);
    study.gene_names(&genes).into_iter().zip(signs.iter().map(|sign| sign * turn)).collect()
}

/// Every gene that is mutated often enough, and every region that exceeds chance.
///
/// They are sought in these tumours, which need not be those of any result of `drivers`.
fn candidate_lesions(
    design: &Design,
    positions: &GenePositions,
    least_altered: usize,
    context: &Context,
) -> Vec<Candidates> {
    let (study, mut candidates) = (&*context.study, Vec::new());
    let expressed = if study.assays.is_empty() { Vec::new() } else { design.genes(study) };
    if let Some(tumours) = Tumours::sequenced(study, design, least_altered) {
        let genes = tumours.candidates(study, &expressed);
        candidates.push(Candidates {
            leaders: genes.iter().map(|&gene| Leader::of_gene(&study.genes[gene])).collect(),
            tumours,
        });
    }
    if let Some((assay, tumours)) =
        study.assays.copy_number.as_ref().zip(Tumours::with_copy_number(study, design, least_altered))
    {
        let regions = Landscape::new(assay, positions, &tumours.samples).regions(
            &tumours,
            study,
            design,
            &expressed,
            context.seed,
        );
        let called = regions.iter().filter(|region| region.p.is_below(LEVEL));
        candidates.push(Candidates { leaders: called.map(Leader::of_region).collect(), tumours });
    }
    candidates.retain(|candidates| !candidates.leaders.is_empty());
    candidates
}

fn tie_table(programmes: &[Programme]) -> Table {
    let mut ties: Vec<_> =
        programmes.iter().flat_map(|programme| programme.ties.iter().map(move |tie| (programme, tie))).collect();
    ties.sort_by(|(_, a), (_, b)| b.z.abs().total_cmp(&a.z.abs()));
    let (programmes, ties): (Vec<_>, Vec<_>) = ties.into_iter().unzip();
    let factors = Table::new("ties", "Lesions that go with programmes")
        .text("programme", "CorEx's name for the factor", programmes.iter().map(|programme| &programme.factor))
        .text("name", "The programme's name", programmes.iter().map(|programme| &programme.name));
    ties::columns(factors, &ties).selects("module")
}

fn summary(programmes: &[Programme], samples: usize, has_lesions: bool) -> String {
    let of_tumour = programmes.iter().filter(|programme| programme.is_of_tumour());
    let mut summary = format!(
        "Of {} programmes in {samples} samples, {} are the tumour's own.",
        programmes.len(),
        of_tumour.clone().count()
    );
    if has_lesions {
        let tied = of_tumour.filter(|programme| !programme.ties.is_empty()).count();
        summary += &format!(" Of those, {tied} go with a lesion at q < {LEVEL}.");
    }
    summary
}

fn methods(settings: &Settings, candidates: &[Candidates]) -> String {
    let mut methods = format!(
        "Programmes are CorEx's first-layer factors that beat its shuffled null. One was set apart if it had a correlation \
         of 0.6 or more with a cell population of {}, with normal tissue, sex or a batch, or if most of its first genes lay \
         on one chromosome arm. Its first {TESTED_GENES} genes were tested against {}, {} and {} by Fisher's exact test, \
         counting only genes that move as their signs say. Where none of those was enriched, it was tested against {}.",
        settings.cell_markers.title(),
        settings.regulons.title(),
        settings.pathway_weights.title(),
        settings.gene_sets.title(),
        settings.fallback_sets.title(),
    );
    let lesions: usize = candidates.iter().map(|candidates| candidates.leaders.len()).sum();
    if lesions > 0 {
        methods += &format!(
            " Each of {lesions} lesions was tested against each programme by a logistic score test, allowing for burden and sex."
        );
    }
    if let AnyEndpoint(Some(endpoint)) = &settings.endpoint {
        methods += &format!(" Each programme was put in a Cox model of {}, with the covariates.", endpoint.time.name);
    }
    methods + " False discovery rates are Benjamini and Hochberg's, over all tests of a kind."
}
