//! Epigenomic evidence from settings to findings.

use std::collections::BTreeMap;

use super::{
    binding::{Binding, Starts},
    evidence::{ChromatinTests, Genes, RankingScores},
    inputs::{Inputs, Named, Settings},
    pathways::{Filtering, RANDOM_FILTERS},
    regions::Regions,
};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Purpose},
    fail,
    job::Job,
    stats::tails::LEVEL,
    study::{Cells, Findings, Peaks, Ranking, Study},
    validate::enrichment::{SetIndex, Universe, choose, mean_expression},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "epigenome",
    name: "Epigenomic evidence",
    question: "Do a ranking's top genes differ in chromatin between two cell lines?",
    needs: "a ranking, and peaks of two cell lines",
    citation: "Grechkin et al., PLoS Comput Biol 12:e1004888, 2016",
    purpose: Purpose::Check,
    revision: 2,
};

const MIN_GENES: usize = 10;

pub async fn run(settings: Settings, Context { study, seed, job, .. }: Context) -> Result<Findings> {
    let (inputs, ranking) = (Inputs::load(&settings)?, settings.ranking.load()?);
    let mut findings = Findings::default();
    let (mut evidence, starts) = place_genes(&ranking, &inputs, &mut findings)?;
    let open = inputs.open.as_ref().map(regions);

    let binding = find_binding(&job, &settings, &inputs, &starts, open.as_ref(), &mut findings).await?;
    evidence.factors = binding.factors.into_iter().map(|(factor, bound)| (factor, Genes::new(&bound))).collect();
    let promoters = open.as_ref().map(|open| starts.open_promoters(open, settings.promoter));
    evidence.promoters = promoters.as_deref().map(Genes::new);
    let (allowance, design) = settings.correlation.allowance(&ranking, &study)?;
    findings.design = design;
    let in_ranking = Universe::new(&ranking.genes);
    for genes in evidence.factors.values_mut().chain(&mut evidence.promoters) {
        genes.least_p = Some(allowance.p(&in_ranking.positions(genes.differential_among(&evidence.genes)), true));
    }
    if !evidence.factors.is_empty() {
        findings.tables.push(evidence.factor_table());
    }
    findings.tables.push(evidence.gene_table(promoters.as_deref()));
    findings.tables.push(evidence.agreement_table(&all_scores(&settings, &evidence, &study)?));
    if let Some(promoters) = &evidence.promoters {
        let window = if settings.promoter { "on either side" } else { "upstream" };
        findings.methods +=
            &format!(" A promoter was open if a peak overlapped the 150 bases {window} of a start site.");
        evidence.filtering = filter_pathways(&settings, &evidence, promoters, seed, &mut findings)?;
    }
    findings.methods += &format!(
        " Genes that differ between the lines were compared with the rest by one-sided Kolmogorov-Smirnov tests. P-values \
         {}, and were adjusted over the factors by the Benjamini-Hochberg method.",
        allowance.describe()
    );
    findings.summary = summary(&evidence, &findings);
    findings.set_detail(&evidence);
    Ok(findings)
}

fn regions(lines: &[Named<Peaks>; 2]) -> [Regions; 2] {
    lines.each_ref().map(|(_, peaks)| Regions::of(peaks))
}

/// Keeps the ranked genes that have a start site on a chromosome that all files cover.
fn place_genes<'a>(
    ranking: &Ranking,
    inputs: &'a Inputs,
    findings: &mut Findings,
) -> Result<(ChromatinTests, Starts<'a>)> {
    let (chromosomes, (source, starts)) = (inputs.chromosomes()?, &inputs.starts);
    let covered = || starts.sites.iter().filter(|site| chromosomes.contains(&site.chromosome));
    let placed = Universe::new(&ranking.genes).positions(covered().map(|site| &site.gene));
    let (count, ranked) = (placed.len(), ranking.genes.len());
    if count < MIN_GENES {
        fail!(
            "Only {count} of the {ranked} ranked genes have a start site in {source} on a chromosome with peaks. Give \
             start sites that use the ranking's gene ids."
        );
    } else if count < ranked {
        findings.cautions.push(format!(
            "{} of the {ranked} ranked genes were left out: they have no start site, or lie on a chromosome that one \
             of the files lacks.",
            ranked - count
        ));
    }
    let (genes, scores): (Vec<String>, _) =
        placed.iter().map(|&at| (ranking.genes[at as usize].clone(), ranking.scores[at as usize])).unzip();
    let universe = Universe::new(&genes);
    let starts = Starts::new(count, covered().filter_map(|site| Some((site, universe.position(&site.gene)? as usize))));
    findings.methods =
        format!("The scores of {count} genes by {} were set against two cell lines' chromatin.", ranking.name);
    Ok((ChromatinTests { ranking: ranking.name.clone(), genes, scores, ..ChromatinTests::default() }, starts))
}

/// One line's ChIP files, each with its factors: those that it names, or else the first word of its own name.
fn with_factors(files: &[Named<Peaks>]) -> Result<Vec<(Vec<String>, &Peaks)>> {
    let (mut named, mut taken) = (Vec::new(), BTreeMap::new());
    for (name, peaks) in files {
        let mut factors = peaks.factors.clone();
        if factors.is_empty() {
            let factor = name.split(['_', '.', ' ']).next().unwrap_or_default().to_uppercase();
            if let Some(other) = taken.insert(factor.clone(), name) {
                fail!(
                    "{other} and {name} would both count as the factor {factor}. Start each file's name with its own \
                     factor, and join replicates in one file."
                );
            }
            factors.push(factor);
        }
        named.push((factors, &**peaks));
    }
    Ok(named)
}

async fn find_binding<'a>(
    job: &Job,
    settings: &Settings,
    inputs: &Inputs,
    starts: &'a Starts<'a>,
    open: Option<&[Regions; 2]>,
    findings: &mut Findings,
) -> Result<Binding<'a>> {
    let mut left_out = |factors: Vec<String>, why: &str| {
        let named = Universe::new(&factors).list(0..factors.len() as u32);
        if !factors.is_empty() {
            findings.cautions.push(format!("Left out, {why}: {named}."));
        }
    };
    let mut binding = Binding::new(starts, inputs.marked.as_ref().map(regions));
    let in_one_line = binding.add_chip([with_factors(&inputs.chip[0])?, with_factors(&inputs.chip[1])?])?;
    left_out(in_one_line, "with ChIP peaks for one line only");
    let mut sources = Vec::from_iter((!binding.factors.is_empty()).then(|| "a ChIP peak".to_string()));
    if let (Some((motifs, (_, genome))), Some(open)) = (&inputs.scan, open) {
        let vague = binding.add_motifs(job, (motifs, settings.motif_p), genome, open).await?;
        left_out(vague, &format!("with motifs too short or vague ever to reach p = {:e}", settings.motif_p));
        sources.push(format!("a motif site (p ≤ {:e}, both strands) that overlaps open chromatin", settings.motif_p));
    }
    if !binding.factors.is_empty() {
        findings.methods += &format!(
            " Each of {} factors bound a gene if the centre of {} lay within {} kb of a start site{}.",
            binding.factors.len(),
            sources.join(" or, lacking those, of "),
            binding.reach / 1000,
            if inputs.marked.is_some() { " and in that line's H3K27ac regions" } else { "" }
        );
    }
    Ok(binding)
}

/// The tested ranking, the others, and mean expression, each over the evidence's genes.
fn all_scores(settings: &Settings, evidence: &ChromatinTests, study: &Study) -> Result<Vec<RankingScores>> {
    let (universe, promoters) = (Universe::new(&evidence.genes), evidence.promoters.as_ref());
    let least_p = promoters.and_then(|promoters| promoters.least_p);
    let mut all = vec![RankingScores { name: evidence.ranking.clone(), scores: evidence.scores.clone(), least_p }];
    for pick in &settings.rankings {
        let ranking = pick.load()?;
        // File names stay out of results, so imported rankings are told apart by their place.
        let is_taken = all.iter().any(|earlier| earlier.name == ranking.name);
        let name = if is_taken { format!("{} {}", ranking.name, all.len() + 1) } else { ranking.name.clone() };
        let (allowance, _) = settings.correlation.allowance(&ranking, study)?;
        let members =
            |genes: &Genes| Universe::new(&ranking.genes).positions(genes.differential_among(&evidence.genes));
        let least_p = promoters.map(|promoters| allowance.p(&members(promoters), true));
        all.push(RankingScores { name, scores: universe.scores(&ranking), least_p });
    }
    all.push(RankingScores {
        name: "Mean expression".into(),
        scores: mean_expression(study, &evidence.genes),
        least_p: None,
    });
    Ok(all)
}

fn filter_pathways(
    settings: &Settings,
    evidence: &ChromatinTests,
    promoters: &Genes,
    seed: u64,
    findings: &mut Findings,
) -> Result<Option<Filtering>> {
    let (collection, ranking) = (settings.gene_sets.load()?, settings.ranking.load()?);
    let wanted = settings.top_genes.unwrap_or(choose::about_a_tenth(ranking.genes.len()));
    // The cut is made in the whole ranking, so that it does not depend on which genes have start sites.
    let top = choose::top_count(&ranking.scores, wanted);
    let placed_top = evidence.scores.partition_point(|&score| score > ranking.scores[top]);
    let index = SetIndex::new(&collection, &evidence.genes);
    let Some((filtering, table)) = Filtering::new(&index, &promoters.differential, placed_top, seed) else {
        findings.cautions.push(
            "Too few genes with a differential promoter are top genes, or in a pathway, to compare folds.".into(),
        );
        return Ok(None);
    };
    findings.methods += &format!(
        " Fold enrichment in {} sets of {} was computed for the genes with a differential promoter, and for those of \
         them in the top {top}; the two were compared by Wilcoxon's signed-rank test and with {RANDOM_FILTERS} random \
         filters.",
        table.row_count(),
        settings.gene_sets.title()
    );
    findings.tables.push(table);
    Ok(Some(filtering))
}

fn summary(evidence: &ChromatinTests, findings: &Findings) -> String {
    let mut sentences = Vec::new();
    if let Some(Cells::Probability(q)) = findings.table("factors").and_then(|table| table.cells("q")) {
        sentences.push(format!(
            "For {} of {} factors, the genes bound in one line only score higher than the rest, at q < 0.05.",
            q.iter().filter(|q| q.is_below(LEVEL)).count(),
            q.len()
        ));
    }
    if let Some(promoters) = &evidence.promoters {
        let (count, [test, _]) = (promoters.differential.len(), promoters.tests(&evidence.scores));
        let tested =
            if test.p.is_missing() { String::new() } else { format!("; that they score higher has p = {}", test.p) };
        sentences
            .push(format!("{count} of {} genes have a promoter open in one line only{tested}.", evidence.genes.len()));
    }
    sentences.join(" ")
}
