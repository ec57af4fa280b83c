//! One ranking against a list of known genes.

use super::{Allowance, RunningSum, choose, recovery::Recovery};
use crate::{
    Result,
    contract::{Colour, Exhibit, Fact, Scope, ViewInfo, field},
    fail, settings,
    study::{GeneList, Pick, Ranking, Table, rounded},
};

pub const INFO: ViewInfo = ViewInfo {
    id: "roc",
    tab: "Known genes",
    title: "Recovery of known genes",
    applies: |scope| !scope.findings.rankings.is_empty(),
};

settings! {
    pub struct Settings {
        /// Which of the result's rankings to test.
        ranked_by: usize = choose::own_ranking(),
        /// The genes that a good ranking would put first.
        known: Pick<GeneList> = field::known_genes(),
        /// How many of the ranking's first genes to test.
        top_genes: usize = choose::top_genes(),
    }
}

pub fn show(Settings { ranked_by, known, top_genes }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    recovery(&scope.findings.rankings[ranked_by], &known, top_genes, scope)
}

/// How well a ranking finds the known genes.
pub fn recovery(ranking: &Ranking, known: &Pick<GeneList>, top_genes: usize, scope: &Scope) -> Result<Vec<Exhibit>> {
    let list = known.load()?;
    let is_known: Vec<bool> = ranking.genes.iter().map(|gene| list.contains(gene)).collect();
    let found: Vec<usize> = (0..is_known.len()).filter(|&at| is_known[at]).collect();
    let Some(mut recovery) = Recovery::new("known genes", known.title(), is_known) else {
        let (found, ranked) = (found.len(), ranking.genes.len());
        fail!("{found} of the {ranked} ranked genes are in this list, so there is no curve. Choose another.");
    };
    let allowance = Allowance::in_view(ranking, scope, None);
    let least_p = allowance.p(&found.iter().map(|&at| at as u32).collect::<Vec<_>>(), true);
    recovery.add_ranking(&ranking.name, Colour::MAIN, &ranking.scores, top_genes, least_p);
    let (top, p) = (recovery.contenders[0].top, recovery.contenders[0].p());
    let facts = vec![
        Fact::new("Known genes ranked", format!("{} of {}", found.len(), list.genes.len()), "The rest play no part"),
        Fact::new(format!("In the top {}", top.group), top.hits, "Tied genes are never parted"),
        Fact::new("Fold", rounded(top.fold()), "Those found over those expected by chance"),
        Fact::new("p", p, "One-sided Fisher's exact test against all ranked genes, allowing for correlated genes"),
    ];
    let mut exhibits =
        vec![Exhibit::Facts(facts), recovery.roc("roc", &[]), recovery.precision_recall("precision-recall")];
    exhibits.extend(recovery.over_top("known", top.group));
    let sum = RunningSum::test(ranking, &list.genes, &allowance, RunningSum::QUICK_DRAWS, scope.seed);
    exhibits.extend(sum.map(|sum| sum.figure("known-running-sum", known.title(), ranking)));
    let table = Table::new("known-genes", "Where the known genes rank")
        .text("gene", "Gene symbol", found.iter().map(|&at| &ranking.genes[at]))
        .numbers("rank", "1 is the most notable", found.iter().map(|&at| ranking.ranks[at]))
        .numbers("score", &format!("By {}", ranking.name), found.iter().map(|&at| ranking.scores[at]));
    exhibits.push(Exhibit::Table(table.selects("gene")));
    Ok(exhibits)
}
