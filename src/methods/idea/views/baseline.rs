//! The paper's test of a ranking: GSEA of known genes among those that score, beside differential expression.

use super::{Focus, is_idea};
use crate::{
    Result,
    contract::{Exhibit, Scope, ViewInfo, field, nested},
    methods::idea::outcome::{MODULE_SIZE, Outcome},
    settings,
    stats::{enrichment::Overlap, tails::LnP},
    study::{GeneList, Pick, Ranking, ScoreKind, Table},
    validate::enrichment::{Allowance, RunningSum},
};

pub const INFO: ViewInfo =
    ViewInfo { id: "idea-baseline", tab: "Known genes", title: "Beside differential expression", applies: is_idea };

const DRAWS: usize = 1000;
const METHODS: [&str; 2] = ["IDEA", "differential expression"];

settings! {
    pub struct Settings {
        /// The genes that a good ranking would put first, such as a lesion's signature.
        known: Pick<GeneList> = field::known_genes(),
        focus: Focus = nested(),
    }
}

pub fn show(Settings { known, focus }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, outcome, list) = (&scope.study, scope.findings.detail::<Outcome>()?, known.load()?);
    let phenotype = &outcome.phenotypes[focus.phenotype];
    if let Some(message) = outcome.without_calls(phenotype, focus.level) {
        return Ok(vec![Exhibit::Caution(message)]);
    }
    let (scores, differential) = (outcome.scores(phenotype, focus.level), &phenotype.differential);
    let (by_idea, universe) = (scores.ranked(), Vec::from_iter(outcome.tested.genes()));
    let is_tested = |gene: &usize| universe.binary_search(gene).is_ok();
    let baseline: Vec<usize> = differential.order().into_iter().filter(is_tested).take(by_idea.len()).collect();
    let named = |gene: usize, weight: f64| (study.genes[gene].clone(), weight);
    let rankings = [
        Ranking::new(METHODS[0], ScoreKind::Strength, by_idea.iter().map(|&gene| named(gene, scores.of(gene).total()))),
        Ranking::new(
            METHODS[1],
            ScoreKind::Strength,
            baseline.iter().map(|&gene| named(gene, differential.t[gene].abs())),
        ),
    ];
    let sums = rankings.each_ref().map(|ranking| {
        RunningSum::test(ranking, &list.genes, &Allowance::in_view(ranking, scope, None), DRAWS, scope.seed)
    });
    let members = |genes: &[usize]| genes.iter().filter(|&&gene| list.contains(&study.genes[gene])).count();
    let tops = [&by_idea, &baseline].map(|genes| {
        let top = &genes[..genes.len().min(MODULE_SIZE)];
        Overlap { hits: members(top), group: top.len(), set: members(&universe), universe: universe.len() }
    });
    let tests = || sums.iter().map(Option::as_ref);
    let summary = Table::new("baseline", format!("{} in {}", known.title(), phenotype.group.name))
        .text("method", "Both rank the genes that IDEA tested", METHODS)
        .counts(
            "genes",
            "Those that IDEA scores, and as many by differential expression",
            [by_idea.len(), baseline.len()],
        )
        .counts("known", "Known genes among them", [members(&by_idea), members(&baseline)])
        .numbers("es", "GSEA's enrichment score", tests().map(|sum| sum.map_or(f64::NAN, |sum| sum.score)))
        .probabilities(
            "p",
            "From random sets, allowing for correlated genes",
            tests().map(|sum| sum.map_or(LnP::MISSING, |sum| sum.p)),
        )
        .counts("top_25", "Known genes among the top 25", tops.iter().map(|top| top.hits))
        .probabilities("p_top_25", "Fisher's test of that count", tops.iter().map(Overlap::p));

    let mut exhibits = vec![Exhibit::Table(summary)];
    for ((ranking, sum), name) in rankings.iter().zip(&sums).zip(["gsea-idea", "gsea-baseline"]) {
        let title = format!("GSEA of the top {} genes by {}", ranking.genes.len(), ranking.name);
        exhibits.push(match sum {
            Some(sum) => Exhibit::figure(name, title, "An early peak puts known genes at the top.", sum.chart(ranking)),
            None => Exhibit::Note(format!("{title} needs both known and other genes among them.")),
        });
    }
    let (ranks, baseline_ranks) = (scores.ranks(study.genes.len()), differential.ranks());
    let mut genes = study.genes_among(&list.genes);
    genes.sort_by_key(|&gene| (ranks[gene].is_nan(), ranks[gene] as usize));
    let table = Table::new("known-ranks", "Ranks of the known genes")
        .selects("gene")
        .genes("gene", "Gene symbol", genes.iter().copied())
        .numbers("rank", "By IDEA; genes that score 0 have none", genes.iter().map(|&gene| ranks[gene]))
        .numbers(
            "de_rank",
            "By differential expression, among all genes",
            genes.iter().map(|&gene| baseline_ranks[gene]),
        )
        .text("status", "Whether IDEA could test it", genes.iter().map(|&gene| outcome.tested.statuses[gene].name()));
    exhibits.push(Exhibit::Table(table));
    Ok(exhibits)
}
