//! From settings to findings.

use super::{
    cohort::{LEAST_TUMOURS, Tumours, altered_count, least_altered},
    footprint::{self, VARIABLE_GENES},
    pairs,
    pattern::{Hotspot, Truncation, truncating_shares},
    recurrence::{Recurrence, allow_for_neighbours, passenger_rates},
    regions::{Landscape, ROTATIONS, Region},
    report::{Candidate, Detail, Leader, gene_columns, leading_gene_columns, region_table},
    statements,
};
use crate::{
    Result,
    contract::{AnalysisInfo, Cohort, Context, Purpose, field, nested},
    error, fail,
    numeric::rank::median,
    settings,
    stats::tails::{LEVEL, LnP, q_values},
    study::{
        Assays, Design, Findings, GenePositions, Kept, Lesion, LesionKind, Mutation, MutationAssay, Pick, Ranking,
        ScoreKind, Statement, Study, counted,
    },
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "drivers",
    name: "Drivers",
    question: "Which mutations and copy-number changes drive these tumours?",
    needs: "mutations or copy number",
    citation: "Oncowire's own design, described in its manual",
    purpose: Purpose::Describe,
    revision: 1,
};

/// For a study none of whose genes has a known coding length.
const USUAL_CODING_LENGTH: f64 = 1500.0;
const PAIRED_GENES: usize = 15;
const PAIRED_REGIONS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    Mutations,
    CopyNumber,
}

impl Wanted {
    fn check(self, assays: &Assays) -> Result<Self> {
        let (lacking, flag) = match self {
            Self::All if assays.is_empty() => ("mutations or copy number", "mutations"),
            Self::Mutations if assays.mutations.is_none() => ("mutations", "mutations"),
            Self::CopyNumber if assays.copy_number.is_none() => ("copy number", "copy-number"),
            _ => return Ok(self),
        };
        Err(error!("The study has no {lacking}. Add such a file.").remedy(flag, "FILE"))
    }
}

settings! {
    pub struct Settings {
        /// Which of the study's assays to analyse.
        lesions: Wanted = field::choice("Lesions", &[
            ("all", "All that the study has", Wanted::All),
            ("mutations", "Mutations", Wanted::Mutations),
            ("copy-number", "Copy number", Wanted::CopyNumber),
        ]).and_then(|wanted, form| wanted.check(&form.scope.study.assays)),
        cohort: Cohort = nested(),
        /// A lesion is a candidate if this many tumours have it, and 2% of those measured.
        altered_in: usize = least_altered(),
        /// Each gene's place on its chromosome, and its coding length.
        positions: Pick<GenePositions> = field::gene_positions().advanced(),
    }
}

pub async fn run(settings: Settings, context: Context) -> Result<Findings> {
    let study = &*context.study;
    let mut design = Design::new(study, vec![settings.cohort.chosen(study)]);
    design.leave_out("no mutation or copy-number data", |sample| {
        !study.is_normal[sample] && !study.assays.covers(sample)
    });
    let design = settings.cohort.sampling.settle(study, design)?;
    let sequenced =
        Tumours::sequenced(study, &design, settings.altered_in).filter(|_| settings.lesions != Wanted::CopyNumber);
    let with_copy_number = Tumours::with_copy_number(study, &design, settings.altered_in)
        .filter(|_| settings.lesions != Wanted::Mutations);
    if sequenced.is_none() && with_copy_number.is_none() {
        fail!(
            "Drivers are told from passengers in {LEAST_TUMOURS} tumours or more. {} Give more tumours.",
            design.describe(study)
        );
    }
    let positions = settings.positions.load()?;
    let expressed = design.genes(study);

    let (mut findings, mut detail) = (Findings::default(), Detail::default());
    let (mut summary, mut methods) = (Vec::new(), Vec::new());
    let mut leaders: Vec<(Leader, &Tumours)> = Vec::new();
    if let Some((assay, tumours)) = study.assays.mutations.as_ref().zip(sequenced.as_ref()) {
        detail.sequenced.clone_from(&tumours.samples);
        detail.components = footprint::components(study, &design, tumours, &expressed);
        let cohort = Sequenced { assay, tumours, design: &design, expressed: &expressed };
        let candidates = cohort.candidates(&positions, &detail, &context).await;
        let q = q_values(&candidates.iter().map(Candidate::p).collect::<Vec<_>>());
        if !candidates.is_empty() {
            detail.ranks_mutated_genes = true;
            rank_candidates(&mut findings, &candidates, &q, study);
            leaders.extend(
                findings.rankings[0].genes.iter().take(PAIRED_GENES).map(|gene| (Leader::of_gene(gene), tumours)),
            );
        }
        findings.statements.extend(statements::of_genes(&candidates, &q, study));
        let called = candidates.iter().zip(&q).filter(|(candidate, q)| statements::is_called(candidate, **q)).count();
        summary.push(format!(
            "Of {} expressed genes that are mutated in at least {} of {} sequenced tumours, the tests call {called} at q < {LEVEL}.",
            candidates.len(),
            tumours.least_altered,
            tumours.samples.len()
        ));
        methods.push(mutation_methods(tumours, detail.components.nrows()));
    } else if settings.lesions != Wanted::CopyNumber {
        findings.statements.push(not_tested("Mutations were", study.assays.mutations.is_some()));
    }

    if let Some((assay, tumours)) = study.assays.copy_number.as_ref().zip(with_copy_number.as_ref()) {
        detail.with_copy_number.clone_from(&tumours.samples);
        detail.regions = Landscape::new(assay, &positions, &tumours.samples).regions(
            tumours,
            study,
            &design,
            &expressed,
            context.seed,
        );
        if findings.rankings.is_empty() && !detail.regions.is_empty() {
            rank_leading_genes(&mut findings, &detail.regions, study);
        }
        findings.tables.push(region_table(&detail.regions));
        let called: Vec<&Region> = detail.regions.iter().filter(|region| region.p.is_below(LEVEL)).collect();
        leaders.extend(called.iter().take(PAIRED_REGIONS).map(|region| (Leader::of_region(region), tumours)));
        findings.statements.extend(statements::of_regions(&detail.regions, tumours.samples.len()));
        summary.push(format!(
            "In {} tumours with copy number, amplification or deletion exceeds chance in {}.",
            tumours.samples.len(),
            counted(called.len(), "region")
        ));
        methods.push(region_methods(tumours));
    } else if settings.lesions != Wanted::Mutations {
        findings.statements.push(not_tested("Copy number was", study.assays.copy_number.is_some()));
    }
    if findings.rankings.is_empty() {
        let problem = error!(
            "No expressed gene is altered in enough tumours to be tested. Give more tumours, or lower that number."
        );
        return Err(problem.remedy("altered-in", "3"));
    }

    let leaders: Vec<(&Leader, &Tumours)> = leaders.iter().map(|(leader, tumours)| (leader, *tumours)).collect();
    findings.tables.push(pairs::table(&leaders, study));
    findings.summary = summary.join(" ");
    findings.methods = methods.join(" ") + &design.describe_adjustment();
    findings.design = Some(design);
    findings.set_detail(&detail);
    Ok(findings)
}

fn not_tested(subject: &str, has_some: bool) -> Statement {
    let holders = if has_some { format!("fewer than {LEAST_TUMOURS} tumours have") } else { "the study has no".into() };
    Statement::plain(format!("{subject} not tested, since {holders} such data."))
}

struct Sequenced<'a> {
    assay: &'a MutationAssay,
    tumours: &'a Tumours,
    design: &'a Design,
    expressed: &'a [usize],
}

impl Sequenced<'_> {
    async fn candidates(&self, positions: &GenePositions, detail: &Detail, context: &Context) -> Vec<Candidate> {
        let (Self { assay, tumours, design, expressed }, study) = (self, &*context.study);
        let genes = tumours.candidates(study, expressed);
        let status_of = |&gene: &usize| tumours.status(&Lesion::new(&study.genes[gene], LesionKind::Mutation), study);
        let status: Vec<Vec<Option<bool>>> = genes.iter().map(status_of).collect();
        let expression = design.values(study, &genes, &tumours.samples, Kept::Nothing);
        let tests = footprint::test_genes(&context.job, tumours, &detail.components, expression, &status).await;

        let lengths = coding_lengths(study, positions);
        let mut rates = passenger_rates(study, assay, tumours, expressed, &lengths);
        if assay.is_exome() {
            allow_for_neighbours(&mut rates, study, assay, tumours, positions);
        }
        let shares = truncating_shares(assay);
        let candidate = |(at, gene): (usize, usize)| {
            let takes_part = |mutation: &Mutation| tumours.samples.binary_search(&(mutation.sample as usize)).is_ok();
            let mutations: Vec<Mutation> = assay.of_gene(&study.genes[gene]).copied().filter(takes_part).collect();
            let mut recurrence = Recurrence::new(&status[at], &tumours.burdens, rates[gene]);
            if !assay.is_exome() {
                recurrence.expected = f64::NAN;
            }
            Candidate {
                gene,
                altered: altered_count(&status[at]),
                tested: status[at].iter().flatten().count(),
                recurrence,
                truncation: Truncation::new(&mutations, &shares),
                hotspot: Hotspot::new(&mutations, lengths[gene]),
                expression: tests[at],
            }
        };
        genes.into_iter().enumerate().map(candidate).collect()
    }
}

/// For each gene of the study. Where it is not known, it is the median of the others.
fn coding_lengths(study: &Study, positions: &GenePositions) -> Vec<f64> {
    let length_of = |gene: &String| positions.genes.get(gene)?.coding_length.filter(|&length| length > 0);
    let known: Vec<u32> = study.genes.iter().filter_map(length_of).collect();
    let usual = if known.is_empty() { USUAL_CODING_LENGTH } else { median(&known) };
    study.genes.iter().map(|gene| length_of(gene).map_or(usual, f64::from)).collect()
}

fn rank_candidates(findings: &mut Findings, candidates: &[Candidate], q: &[LnP], study: &Study) {
    let genes: Vec<usize> = candidates.iter().map(|candidate| candidate.gene).collect();
    findings.rank_genes(INFO.name, ScoreKind::Strength, study, &genes, gene_columns(candidates, q));
    let by = |name: &str, score: fn(&Candidate) -> f64| {
        Ranking::new(name, ScoreKind::Strength, study.gene_names(&genes).into_iter().zip(candidates.iter().map(score)))
    };
    findings.rankings.push(by("Mutations' mark on expression", |candidate| candidate.p_expression().minus_log10()));
    findings.rankings.push(by("Mutation frequency", |candidate| candidate.altered as f64));
}

fn rank_leading_genes(findings: &mut Findings, regions: &[Region], study: &Study) {
    let (mut genes, mut led) = (Vec::new(), Vec::new());
    for region in regions {
        // A gene can lead both an amplification and a deletion.
        if let Some(gene) = study.gene(&region.lesion.gene).filter(|gene| !genes.contains(gene)) {
            genes.push(gene);
            led.push(region);
        }
    }
    findings.rank_genes(INFO.name, ScoreKind::Strength, study, &genes, leading_gene_columns(&led));
}

fn mutation_methods(tumours: &Tumours, components: usize) -> String {
    format!(
        "Expressed genes with a protein-changing mutation in at least {} of {} tumours were scored for recurrence, given \
         coding length, level of expression, neighbouring genes and each tumour's burden. They were tested for truncating sites and for a \
         hotspot by binomial tests, and against {components} principal components of the {VARIABLE_GENES} most variable \
         genes and their own expression by logistic score tests on normal scores, allowing for burden and sex. The four \
         tests were combined by Fisher's method, with Benjamini and Hochberg's correction.",
        tumours.least_altered,
        tumours.samples.len()
    )
}

fn region_methods(tumours: &Tumours) -> String {
    format!(
        "In {} tumours, log2 ratios beyond 0.8 were summed at each gene. Peaks were peeled off one by one, tested against \
         the highest peak of {ROTATIONS} cyclic shifts of each genome, and ranked by height times the correlation of copy \
         number with expression.",
        tumours.samples.len()
    )
}
