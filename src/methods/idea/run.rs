//! IDEA from settings to findings.

use super::{
    changes::Trial,
    outcome::Outcome,
    ranked::rankable_genes,
    score::{GeneScores, Level},
    settings::{Settings, rest},
    tables,
    tested::{Status, Tested},
};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Purpose},
    fail,
    numeric::vector::row,
    stats::information::Anchor,
    study::{
        Design, Findings, Group, Kept, Origin, Study,
        interactome::{Interactome, Kind},
        rounded,
    },
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "idea",
    name: "IDEA",
    question: "Around which genes do interactions break in one phenotype?",
    needs: "several phenotypes and a network",
    citation: super::CITATION,
    purpose: Purpose::Discover,
    revision: 4,
};

const AMPLE_SAMPLES: usize = 100;
const MAX_EDGES: usize = 2_000_000;
/// Beyond this many edges times samples times phenotypes, the random phenotypes are not waited for.
const PREVIEW_WORK: u64 = 20_000_000;
/// Factors that a reader would expect a cancer network to have targets for.
const MAJOR_FACTORS: [&str; 20] = [
    "AR", "BCL6", "CTNNB1", "E2F1", "ERG", "ESR1", "FOXA1", "FOXM1", "GATA3", "HIF1A", "JUN", "MYC", "MYCN", "NFKB1",
    "PAX5", "RELA", "RUNX1", "SMAD4", "STAT3", "TP53",
];

pub async fn run(mut settings: Settings, context: Context) -> Result<Findings> {
    let Context { study, seed, job, preview, is_ranking_only, .. } = context;
    if is_ranking_only {
        settings.random_phenotypes = 0;
    }
    let (network, (design, phenotypes)) = (settings.network.load()?, settings.design(&study)?);
    let (adjusted, samples) = (design.adjusted(&study, Kept::Nothing), design.samples());
    let expressed = rankable_genes(&design, &study, &adjusted);
    let is_usable = |gene: usize| expressed.binary_search(&gene).is_ok() && is_seen(&phenotypes, &study, gene);
    let tested = Tested::new(&network, &study, settings.confidence as f32, is_usable);
    check_size(&tested, &network, &study)?;

    let work = tested.edges.len() as u64 * samples.len() as u64 * phenotypes.len() as u64;
    let contrasts = phenotypes.iter().map(|case| contrast(case, settings.control.as_ref(), &samples)).collect();
    let mut trial = Trial::start(&job, &adjusted, &design, tested, contrasts, settings.random_phenotypes, seed).await;
    trial.outcome.level = settings.level;
    if work > PREVIEW_WORK && settings.random_phenotypes > 0 {
        preview.replace(Some(findings(&trial.outcome, &settings, &design, &network, &study)));
    }
    Ok(findings(&trial.finish().await, &settings, &design, &network, &study))
}

/// A phenotype with what its expression is compared with: those of the samples that are in the control, if that is
/// another group, or else all the rest.
pub fn contrast(case: &Group, control: Option<&Group>, samples: &[usize]) -> (Group, Group) {
    let Some(mut control) = control.filter(|control| control.name != case.name).cloned() else {
        return (case.clone(), rest(case, samples));
    };
    control.samples.retain(|sample| samples.binary_search(sample).is_ok());
    (case.clone(), control)
}

/// Missing values take random ranks, which throughout a phenotype would pass for a loss of correlation.
fn is_seen(phenotypes: &[Group], study: &Study, gene: usize) -> bool {
    let values = row(&study.values, gene);
    let missing = |case: &Group| case.samples.iter().filter(|&&at| values[at].is_nan()).count();
    phenotypes.iter().all(|case| 2 * missing(case) <= case.samples.len())
}

fn check_size(tested: &Tested, network: &Interactome, study: &Study) -> Result<()> {
    let examples = |genes: &[String]| genes[..genes.len().min(3)].join(", ");
    match tested.edges.len() {
        0 if network.interactions.is_empty() => fail!("The network has no edge between two genes. Give another."),
        0 if tested.statuses.iter().all(|&status| status == Status::Absent) => fail!(
            "None of the network's genes (such as {}) is in the matrix (such as {}). Give a network that uses the \
             matrix's own ids.",
            examples(&network.genes),
            examples(&study.genes)
        ),
        0 => fail!("No trusted edge joins two genes that vary in the matrix. Give a larger network."),
        count if count > MAX_EDGES => {
            fail!("{count} edges could be tested, and the limit is {MAX_EDGES}. Raise the least confidence.")
        }
        _ => Ok(()),
    }
}

fn findings(outcome: &Outcome, settings: &Settings, design: &Design, network: &Interactome, study: &Study) -> Findings {
    let samples = design.samples().len();
    let mut findings = Findings::new(summary(outcome, samples, study), methods(outcome, settings, samples));
    findings.methods += &design.describe_adjustment();
    findings.cautions = cautions(outcome, settings, samples, study);
    findings.design = Some(design.clone());
    if settings.network.entry.origin == Origin::Bundled {
        findings.cautions.push(lacking_factors(network));
    }
    tables::fill(&mut findings, outcome, study);
    findings.set_detail(outcome);
    findings
}

fn summary(outcome: &Outcome, samples: usize, study: &Study) -> String {
    let (level, edges) = (outcome.level, outcome.information.len());
    let leaders = GeneScores::mean(&outcome.all_scores(level)).ranked().into_iter().take(3).collect::<Vec<_>>();
    let (leaders, at_level) = (study.gene_names(&leaders).join(", "), format!("at the {} level", level.name()));
    match &outcome.phenotypes[..] {
        [only] => {
            let place = format!("{} ({} of {} samples)", only.group.name, only.group.samples.len(), samples);
            match outcome.call_counts(only, level) {
                [0, 0] => format!("No edge is called {at_level} in {place}, of {edges} tested."),
                [losses, gains] => format!(
                    "Of {edges} edges, {gains} gain and {losses} lose correlation in {place}, {at_level}. Ranked first: \
                     {leaders}."
                ),
            }
        }
        all if leaders.is_empty() => format!("No edge is called {at_level} in any of {} phenotypes.", all.len()),
        all => format!("{edges} edges tested in {} phenotypes, {at_level}. Highest mean score: {leaders}.", all.len()),
    }
}

fn methods(outcome: &Outcome, settings: &Settings, samples: usize) -> String {
    let (tested, edges) = (&outcome.tested, outcome.information.len());
    let sizes = outcome.phenotypes.iter().map(|one| format!("{} ({})", one.group.name, one.group.samples.len()));
    let mut text = format!(
        "IDEA tested {edges} edges among {} genes, with {} modulator triples, in {} samples. Mutual information was \
         estimated from ranks with a Gaussian kernel, with and without each phenotype: {}. Each change was compared \
         with {} random removals at each of up to {} levels of information, whose tails were modelled as exponential, \
         and called at a two-sided p below {}. Genes were scored by one-sided Fisher's tests of the gains and the \
         losses among their own and their modulated edges. Differential expression is a moderated t-test against {}.",
        tested.genes().count(),
        tested.modulations.len(),
        samples,
        sizes.collect::<Vec<_>>().join(", "),
        Anchor::DRAWS,
        Anchor::MOST,
        rounded(outcome.level.threshold(edges)),
        settings.control.as_ref().map_or("all other samples", |control| &control.name),
    );
    if settings.confidence > 0.0 {
        text += &format!(" Edges needed a confidence of {}.", settings.confidence);
    }
    if outcome.phenotypes.iter().any(|phenotype| !phenotype.chance.is_empty()) {
        text +=
            &format!(" The reference score comes from {} random phenotypes of each size.", settings.random_phenotypes);
    }
    text
}

fn cautions(outcome: &Outcome, settings: &Settings, samples: usize, study: &Study) -> Vec<String> {
    let (tested, phenotypes) = (&outcome.tested, &outcome.phenotypes);
    let mut cautions = Vec::new();
    let silent: Vec<_> = phenotypes.iter().filter(|one| outcome.call_counts(one, outcome.level) == [0, 0]).collect();
    match silent[..] {
        [] => {}
        [only] => cautions.extend(outcome.without_calls(only, outcome.level)),
        _ if outcome.level == Level::Sensitive => {
            cautions.extend(silent.iter().filter_map(|one| outcome.without_calls(one, outcome.level)));
        }
        _ => cautions.push(format!(
            "No edge is called in {}. The sensitive level needs no new run: choose it under \"Level\" in a view.",
            silent.iter().map(|one| one.group.name.as_str()).collect::<Vec<_>>().join(", ")
        )),
    }
    if tested.learnt > 0 {
        cautions.push(format!(
            "{} of the tested interactions were learnt from expression. If that was this study, they are not \
             independent of it, and the calls on them are not independent evidence.",
            tested.learnt
        ));
    }
    if samples < AMPLE_SAMPLES {
        cautions.push(format!("IDEA was made for hundreds of samples of many phenotypes; this study has {samples}."));
    }
    for large in phenotypes.iter().filter(|one| 2 * one.group.samples.len() > samples) {
        cautions
            .push(format!("\"{}\" is most of the study, so its calls say as much about the rest.", large.group.name));
    }
    let skipped = settings.group.levels().len() - phenotypes.len();
    if phenotypes.len() > 1 && skipped > 0 {
        cautions.push(format!("{skipped} phenotypes are too small or too large to test, or cannot be told from their cohort; they stay in the background."));
    }
    let untested = study.genes.len() - tested.genes().count();
    if untested > 0 {
        cautions.push(format!(
            "{untested} of {} genes were not tested, which does not make them unaffected; the column \"status\" says why.",
            study.genes.len()
        ));
    }
    cautions
}

fn lacking_factors(network: &Interactome) -> String {
    let mut factors: Vec<&str> = network.named().filter(|one| one.kind == Kind::Dna).map(|one| one.ends[0]).collect();
    factors.dedup();
    let lacking: Vec<&str> = MAJOR_FACTORS.into_iter().filter(|major| !factors.contains(major)).collect();
    let mut caution = String::from("The bundled network suits no tissue in particular, and has no modulators.");
    if !lacking.is_empty() {
        caution +=
            &format!(" It lacks the targets of {}, and knows them by their other edges alone.", lacking.join(", "));
    }
    caution
}
