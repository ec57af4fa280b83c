//! Network assembly from settings to findings.

use super::{
    bayes::{FOLDS, MERGED_ABOVE},
    integrate::{GoldStandard, Integration},
    learn::Learner,
    report,
};
use crate::{
    Result,
    contract::{AnalysisInfo, Cohort, Context, Form, Purpose, field, nested},
    fail,
    methods::idea::CITATION,
    settings,
    study::{
        Design, Findings, GeneList, Pick,
        interactome::{Evidence, EvidenceSource, Interaction, Interactome, Kind},
    },
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "assemble",
    name: "Network assembly",
    question: "Which interactions do my evidence and this study support?",
    needs: "40 samples, or evidence and a gold standard",
    citation: CITATION,
    purpose: Purpose::Check,
    revision: 2,
};

settings! {
    pub struct Settings {
        /// Tables of pairs with a column for each source of evidence, to be weighed by naive Bayes.
        evidence: Vec<Pick<Evidence>> = field::resources("Evidence").default_from(own_evidence),
        /// Interactions known to be real. Evidence is weighed against them, and they stay in the network.
        gold: Option<Pick<Interactome>> = field::named_resource("Gold standard")
            .and_then(|gold, form| match gold {
                None if !form.value("evidence").is_empty() => fail!("Evidence needs known interactions. Add a file of them."),
                gold => Ok(gold),
            }),
        /// Pairs known not to interact. Otherwise all other pairs of the gold standard's genes serve.
        negatives: Option<Pick<Interactome>> = field::named_resource("Gold negatives").advanced(),
        /// A network whose interactions are all kept, and whose protein-DNA edges MINDy tests too.
        base: Option<Pick<Interactome>> = field::resource("Start from", "").default("").optional(),
        /// Learn protein-DNA edges from the study. A gold standard with such edges weighs them like other evidence.
        aracne: bool = field::switch("ARACNE edges").default_from(learns_by_default),
        /// Learn from the study which genes modulate the protein-DNA edges.
        mindy: bool = field::switch("MINDy modulators").default_from(learns_by_default),
        cohort: Cohort = nested(),
        /// ARACNE and MINDy use this many of the most variable genes.
        genes: usize = field::count("Genes", 10..=30_000).default(3000).advanced(),
        /// The genes whose targets ARACNE looks for.
        factors: Pick<GeneList> = field::resource_or_role("Factors", "regulators", "transcription-factors").advanced(),
        /// The genes that MINDy tries as modulators.
        modulators: Pick<GeneList> = field::resource_or_role("Modulators", "regulators", "signalling").advanced(),
        /// The weakest edge of a triangle goes if it falls short of the next by more than this share.
        tolerance: f64 = field::number("Pruning tolerance", 0.0..=1.0).default(0.1).advanced(),
        /// Before any evidence, the odds against two proteins interacting are this many to one.
        prior_pp: f64 = field::number("Odds against protein-protein", 0.01..=1e6).default(800).advanced(),
        /// The same for a factor and a target.
        prior_pd: f64 = field::number("Odds against protein-DNA", 0.01..=1e6).default(1000).advanced(),
        /// Numeric evidence is cut at this many quantiles.
        bins: usize = field::count("Bins", 2..=20).default(4).advanced(),
    }
}

fn own_evidence(form: &Form) -> Option<String> {
    Some(form.scope.library.given_for::<Evidence>(form.key()).map(|pick| pick.name()).collect::<Vec<_>>().join(","))
}

/// Someone who brings evidence may well want a network that is independent of the study.
fn learns_by_default(form: &Form) -> Option<String> {
    Some(form.value("evidence").is_empty().to_string())
}

pub async fn run(settings: Settings, Context { study, seed, job, .. }: Context) -> Result<Findings> {
    let load = |pick: &Option<Pick<Interactome>>| pick.as_ref().map(Pick::load).transpose();
    let (gold, negatives, base) = (load(&settings.gold)?, load(&settings.negatives)?, load(&settings.base)?);
    let evidence = settings.evidence.iter().map(Pick::load).collect::<Result<Vec<_>>>()?;
    let mut sources: Vec<&EvidenceSource> = evidence.iter().flat_map(|table| &table.sources).collect();
    sources.sort_by(|a, b| (&a.name, &a.pairs).cmp(&(&b.name, &b.pairs)));
    let design = (settings.aracne || settings.mindy).then(|| settings.cohort.design(&study)).transpose()?;
    let learner = match &design {
        Some(design) => Some(Learner::new(&job.portion(0.04), &study, design, settings.genes, seed).await?),
        None => None,
    };
    let (mut methods, mut links) = (Vec::new(), None);
    if let Some(learner) = learner.as_ref().filter(|_| settings.aracne) {
        let (source, sentence) =
            learner.aracne(&job.portion(0.56), &*settings.factors.load()?, settings.tolerance).await?;
        methods.push(sentence);
        links = Some(source);
    }

    let mut listed: Vec<Interaction<&str>> = base.iter().chain(&gold).flat_map(|network| network.named()).collect();
    if gold.as_ref().is_some_and(|gold| gold.count(Kind::Dna) > 0) {
        sources.extend(&links);
    } else {
        let pairs = links.iter().flat_map(|source| &source.pairs);
        listed.extend(
            pairs.map(|(_, ends, _)| Interaction::new(Kind::Dna, ends.each_ref().map(String::as_str)).learnt(true)),
        );
    }
    let mut integrations = Vec::new();
    for (kind, against) in [(Kind::Protein, settings.prior_pp), (Kind::Dna, settings.prior_pd)] {
        let has_evidence = sources.iter().flat_map(|source| &source.pairs).any(|&(listed, ..)| listed == kind);
        if let Some(positives) = gold.as_deref().filter(|_| has_evidence) {
            let standard = GoldStandard { positives, negatives: negatives.as_deref() };
            let integration = Integration::new(kind, &sources, &standard, (1.0 / against, settings.bins), seed)?;
            methods.push(describe(&integration, against));
            listed.extend(&integration.accepted);
            integrations.push(integration);
        }
    }

    let mut triples = Vec::new();
    if let Some(learner) = learner.as_ref().filter(|_| settings.mindy) {
        let (network, modulators) = (Interactome::new(listed.iter().copied()), settings.modulators.load()?);
        let sentence;
        (triples, sentence) = learner.mindy(&job.portion(0.4), &network, &modulators).await?;
        methods.push(sentence);
    }
    let name = |gene: usize| study.genes[gene].as_str();
    let modulations =
        triples.iter().map(|one| Interaction::modulation(name(one.modulator), [one.factor, one.target].map(name)));
    let network = Interactome::new(listed.into_iter().chain(modulations.map(|one| one.learnt(true))));
    if network.interactions.is_empty() {
        fail!(
            "No interaction was found. Give evidence with a gold standard, or turn ARACNE on with more genes or samples."
        );
    }
    let mut findings = report::findings(&network, &integrations, &triples);
    findings.methods = if methods.is_empty() { "The given networks were joined.".into() } else { methods.join(" ") };
    findings.methods.extend(design.as_ref().map(Design::describe_adjustment));
    findings.design = design;
    Ok(findings)
}

fn describe(integration: &Integration, against: f64) -> String {
    let [negatives, positives] = integration.examples.totals();
    format!(
        "Naive Bayes weighed {} sources of {} evidence (merged where they correlated above {MERGED_ABOVE}) against \
         {positives} gold positives and {negatives} negatives, and kept pairs with posterior odds above 1 at prior odds \
         of 1 to {against}; precision at those odds and recall come from {FOLDS}-fold cross-validation.",
        integration.examples.sources.len(),
        integration.kind.name(),
    )
}
