//! IDEA's tables, rankings and modules.

use super::{
    outcome::{MODULE_SIZE, Outcome, Phenotype},
    score::{Call, GeneScore, GeneScores, Level},
    tested::Status,
};
use crate::{
    stats::tails::LnP,
    study::{Findings, Module, Modules, Ranking, ScoreKind, Study, Table},
};

pub fn fill(findings: &mut Findings, outcome: &Outcome, study: &Study) {
    let levels = [outcome.level, outcome.level.other()];
    for level in levels {
        let (table, order, scores) = gene_table(outcome, &outcome.phenotypes, level);
        let suffix = |joint: &str| if level == outcome.level { String::new() } else { joint.to_owned() + level.name() };
        findings.tables.push(Table { name: format!("genes{}", suffix("-")), ..table });
        findings.rankings.push(ranking(format!("IDEA{}", suffix(", ")), outcome, &order, &scores, study));
    }
    if let [only] = &outcome.phenotypes[..] {
        let scored =
            study.genes.iter().zip(&only.differential.ln_p).map(|(gene, &p)| (gene.clone(), LnP(p).minus_log10()));
        findings.rankings.push(Ranking::new("Differential expression", ScoreKind::Significance, scored));
    } else {
        findings.tables.push(scores_by_phenotype(outcome));
    }
    findings.tables.extend([called_edges(outcome, study), phenotype_table(outcome, outcome.level, study)]);

    let modules = outcome.phenotypes.iter().map(|phenotype| module(outcome, phenotype, study));
    let modules: Vec<Module> = modules.filter(|module| !module.genes.is_empty()).collect();
    if !modules.is_empty() {
        let universe = outcome.tested.genes().map(|gene| study.genes[gene].clone()).collect();
        findings.modules.push(Modules { name: "IDEA's top genes".into(), universe, modules });
    }
}

/// The genes that were tested, from the order and the scores that [`gene_table`] gives.
pub fn ranking(name: String, outcome: &Outcome, order: &[usize], scores: &GeneScores, study: &Study) -> Ranking {
    let tested = || order.iter().copied().filter(|&gene| outcome.tested.statuses[gene] == Status::Tested);
    let scored = tested().map(|gene| (study.genes[gene].clone(), scores.of(gene).total()));
    let ranks = scores.ranks(study.genes.len());
    Ranking { ranks: tested().map(|gene| ranks[gene]).collect(), ..Ranking::new(name, ScoreKind::Strength, scored) }
}

/// Every gene of the study, by its mean score in these phenotypes; with that order and those scores.
pub fn gene_table(outcome: &Outcome, phenotypes: &[Phenotype], level: Level) -> (Table, Vec<usize>, GeneScores) {
    let (tested, count) = (&outcome.tested, outcome.tested.statuses.len());
    let each = |level| phenotypes.iter().map(|phenotype| outcome.scores(phenotype, level)).collect::<Vec<_>>();
    let at_level = each(level);
    let (scores, others) = (GeneScores::mean(&at_level), GeneScores::mean(&each(level.other())));
    let (ranks, other_ranks) = (scores.ranks(count), others.ranks(count));
    // Unranked genes follow in the order of the other level, and those that were not tested come last.
    let mut order: Vec<usize> = (0..count).collect();
    let place = |rank: f64| if rank.is_nan() { u32::MAX } else { rank as u32 };
    order.sort_by_key(|&gene| (place(ranks[gene]), place(other_ranks[gene]), tested.statuses[gene] != Status::Tested));

    let genes = || order.iter().copied();
    let column = |scores: &GeneScores, part: fn(&GeneScore) -> f64| -> Vec<f64> {
        let is_tested = |gene: usize| tested.statuses[gene] == Status::Tested;
        genes().map(|gene| if is_tested(gene) { part(&scores.of(gene)) } else { f64::NAN }).collect()
    };
    let (title, score_help) = match phenotypes {
        [only] => {
            (format!("Genes in {}", only.group.name), "How much the called edges gather at the gene; not a p-value")
        }
        _ => ("Genes by mean score".into(), "The mean score over all phenotypes, zeros included; not a p-value"),
    };
    let mut table = Table::new("genes", format!("{title}, {} level", level.name()))
        .selects("gene")
        .genes("gene", "Gene symbol", genes())
        .numbers("rank", "1 is the most notable; genes that score 0 have no rank", genes().map(|gene| ranks[gene]))
        .numbers("score", score_help, column(&scores, GeneScore::total));
    if let [Phenotype { differential, .. }] = phenotypes {
        let (ranks, help) =
            (differential.ranks(), format!("Rank by differential expression against {}", differential.against));
        table = table.numbers("de_rank", &help, genes().map(|gene| ranks[gene]));
    } else {
        let name = |gene| best_phenotype(&at_level, gene).map_or("", |best| &phenotypes[best].group.name);
        table = table.text("top_phenotype", "Where the gene scores highest", genes().map(name));
    }
    let other = level.other().name();
    table = table
        .numbers("gain", "The part of the score from gains of correlation", column(&scores, |score| score.part(true)))
        .numbers("loss", "The part of the score from losses of correlation", column(&scores, |score| score.part(false)))
        .text(
            "status",
            "A gene that was not tested may well be affected",
            genes().map(|gene| tested.statuses[gene].name()),
        )
        .numbers("edges", "The gene's tested edges", genes().map(|gene| tested.degrees[gene][0]))
        .numbers("edges_gained", "Those called as gains", column(&scores, |score| score.counts[0][1].into()))
        .numbers("edges_lost", "Those called as losses", column(&scores, |score| score.counts[0][0].into()));
    if !tested.modulations.is_empty() {
        table = table
            .numbers("modulated", "Tested edges that the gene modulates", genes().map(|gene| tested.degrees[gene][1]))
            .numbers("modulated_gained", "Those called as gains", column(&scores, |score| score.counts[1][1].into()))
            .numbers("modulated_lost", "Those called as losses", column(&scores, |score| score.counts[1][0].into()));
    }
    table = table
        .numbers(&format!("rank_{other}"), &format!("Rank at the {other} level"), genes().map(|gene| other_ranks[gene]))
        .numbers(&format!("score_{other}"), &format!("Score at the {other} level"), column(&others, GeneScore::total));
    if let [Phenotype { differential, .. }] = phenotypes {
        table = table
            .numbers(
                "de_t",
                "Moderated t; positive is higher in the phenotype",
                genes().map(|gene| differential.t[gene]),
            )
            .probabilities("de_p", "Its two-sided p-value", genes().map(|gene| LnP(differential.ln_p[gene])));
    }
    (table, order, scores)
}

/// Where a gene scores highest, if it scores at all.
pub fn best_phenotype(scores: &[&GeneScores], gene: usize) -> Option<usize> {
    let total = |phenotype: usize| scores[phenotype].of(gene).total();
    (0..scores.len()).filter(|&at| total(at) > 0.0).min_by(|&a, &b| total(b).total_cmp(&total(a)))
}

fn scores_by_phenotype(outcome: &Outcome) -> Table {
    let mut rows = Vec::new();
    for phenotype in &outcome.phenotypes {
        let baseline = phenotype.differential.ranks();
        for level in Level::ALL {
            let scores = outcome.scores(phenotype, level);
            let ranks = scores.ranks(baseline.len());
            let row = |gene: usize| (gene, &phenotype.group.name, level, ranks[gene], scores.of(gene), baseline[gene]);
            rows.extend(scores.ranked().into_iter().map(row));
        }
    }
    Table::new("genes-by-phenotype", "Ranked genes of each phenotype")
        .genes("gene", "Gene symbol", rows.iter().map(|&(gene, ..)| gene))
        .text("phenotype", "The phenotype removed", rows.iter().map(|&(_, phenotype, ..)| phenotype))
        .text("level", "The level at which edges were called", rows.iter().map(|(_, _, level, ..)| level.name()))
        .numbers("rank", "1 is the most notable", rows.iter().map(|&(_, _, _, rank, ..)| rank))
        .numbers("score", "The gene's score there", rows.iter().map(|(_, _, _, _, score, _)| score.total()))
        .numbers(
            "gain",
            "The part from gains of correlation",
            rows.iter().map(|(_, _, _, _, score, _)| score.part(true)),
        )
        .numbers(
            "loss",
            "The part from losses of correlation",
            rows.iter().map(|(_, _, _, _, score, _)| score.part(false)),
        )
        .numbers("de_rank", "Rank by differential expression", rows.iter().map(|&(_, _, _, _, _, de_rank)| de_rank))
}

fn called_edges(outcome: &Outcome, study: &Study) -> Table {
    let mut rows: Vec<(&Phenotype, usize)> = Vec::new();
    for phenotype in &outcome.phenotypes {
        let mut calls = phenotype.calls.clone();
        calls.sort_by(|a, b| a.p.ln().total_cmp(&b.p.ln()));
        rows.extend(calls.iter().map(|call| (phenotype, call.edge as usize)));
    }
    let end = |end: usize| rows.iter().map(move |&(_, edge)| outcome.tested.ends(edge)[end]);
    let modulators = |edge: usize| {
        let names = outcome.tested.modulators_of(edge as u32).map(|gene| study.genes[gene as usize].as_str());
        names.collect::<Vec<_>>().join(", ")
    };
    let level = |&(phenotype, edge): &(&Phenotype, usize)| {
        outcome.call(phenotype, edge, Level::Strict).map_or(Level::Sensitive, |_| Level::Strict).name()
    };
    let table = Table::new("edges", "Called edges")
        .genes("gene_a", "The factor, if the edge has one", end(0))
        .genes("gene_b", "Its partner or target", end(1))
        .text("phenotype", "The phenotype removed", rows.iter().map(|(phenotype, _)| &phenotype.group.name))
        .text("level", "The strictest level at which the edge is called", rows.iter().map(level));
    let table = edge_columns(table, outcome, &rows, Level::Sensitive);
    table.text("modulators", "The genes that modulate the edge", rows.iter().map(|&(_, edge)| modulators(edge)))
}

pub fn edge_columns(table: Table, outcome: &Outcome, rows: &[(&Phenotype, usize)], level: Level) -> Table {
    let rows = || rows.iter().copied();
    let call = |(phenotype, edge)| outcome.call(phenotype, edge, level).map_or("", Call::name);
    table
        .text("call", "Gain or loss of correlation in the phenotype", rows().map(call))
        .text("type", "pp is protein-protein, pd protein-DNA", rows().map(|(_, edge)| outcome.tested.type_of(edge)))
        .numbers("information", "Mutual information in all samples", rows().map(|(_, edge)| outcome.information[edge]))
        .numbers(
            "delta",
            "That, less the information without the phenotype",
            rows().map(|(phenotype, edge)| outcome.change(phenotype, edge)),
        )
        .numbers(
            "z",
            "Delta in units of chance changes; not normally distributed",
            rows().map(|(phenotype, edge)| outcome.z(phenotype, edge)),
        )
        .probabilities(
            "p",
            "Two-sided; above 0.04 it is rounded up",
            rows().map(|(phenotype, edge)| outcome.p(phenotype, edge)),
        )
}

pub fn phenotype_table(outcome: &Outcome, level: Level, study: &Study) -> Table {
    let (all, scores) = (|| outcome.phenotypes.iter(), outcome.all_scores(level));
    let top = |scores: &GeneScores| scores.ranked().first().map_or("", |&gene| &study.genes[gene]);
    Table::new("phenotypes", format!("Phenotypes, {} level", level.name()))
        .text("phenotype", "The phenotype removed", all().map(|one| &one.group.name))
        .counts("samples", "Its size", all().map(|one| one.group.samples.len()))
        .counts("gains", "Edges called as gains of correlation", all().map(|one| outcome.call_counts(one, level)[1]))
        .counts("losses", "Edges called as losses of correlation", all().map(|one| outcome.call_counts(one, level)[0]))
        .text("top_gene", "The gene that scores highest", scores.iter().copied().map(top))
        .numbers("top_score", "Its score", scores.iter().copied().map(GeneScores::top))
        .numbers("random_top_score", "Passed by one random phenotype in twenty", all().map(|one| one.reference(level)))
        .counts("random_tried", "Random phenotypes of this size", all().map(|one| one.chance.len()))
        .counts("random_called", "Those with any call at the strict level", all().map(Phenotype::random_with_calls))
}

/// The edges among some genes, each with the positions of its two genes.
pub fn edges_among(outcome: &Outcome, genes: &[usize]) -> Vec<(usize, [usize; 2])> {
    let mut positions = vec![None; outcome.tested.statuses.len()];
    genes.iter().enumerate().for_each(|(at, &gene)| positions[gene] = Some(at));
    let among = |(edge, [a, b]): (usize, &[u32; 2])| Some((edge, [positions[*a as usize]?, positions[*b as usize]?]));
    outcome.tested.edges.iter().enumerate().filter_map(among).collect()
}

fn module(outcome: &Outcome, phenotype: &Phenotype, study: &Study) -> Module {
    let scores = outcome.scores(phenotype, outcome.level);
    let genes: Vec<usize> = scores.ranked().into_iter().take(MODULE_SIZE).collect();
    Module {
        name: phenotype.group.name.clone(),
        genes: study.gene_names(&genes),
        weights: genes.iter().map(|&gene| scores.of(gene).total()).collect(),
        edges: edges_among(outcome, &genes).into_iter().map(|(_, [a, b])| (a as u32, b as u32)).collect(),
    }
}
