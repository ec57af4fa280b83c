//! Any rankings and lists side by side, judged by survival genes and by known genes.

use std::{collections::BTreeSet, rc::Rc};

use super::{Allowance, Universe, choose, recovery::Recovery};
use crate::{
    Result,
    contract::{Colour, Exhibit, Field, Form, Scope, ViewInfo, field},
    fail, settings,
    stats::{
        basic::spearman,
        roc::Roc,
        tails::{LEVEL, LnP},
    },
    study::{Entry, GeneList, Pick, Ranking, ScoreKind, rounded},
};

pub const INFO: ViewInfo = ViewInfo {
    id: "compare",
    tab: "Compare",
    title: "Rankings side by side",
    applies: |scope| !scope.findings.rankings.is_empty(),
};

/// As many as there are colours.
const MOST_BY_DEFAULT: usize = 10;

fn is_same(a: &Ranking, b: &Ranking) -> bool {
    a.scores == b.scores && a.genes == b.genes
}

/// Whether two rankings would draw one curve, as the t-tests that several methods offer do. A sample of genes tells.
/// `genes_of_b` is the universe of `b`.
fn is_alike(a: &Ranking, b: &Ranking, genes_of_b: &Universe) -> bool {
    const SAMPLED: usize = 200;
    let places = (0..a.genes.len()).step_by(a.genes.len() / SAMPLED + 1);
    let pairs = places.filter_map(|at| Some((a.scores[at], b.scores[genes_of_b.position(&a.genes[at])? as usize])));
    let (first, second): (Vec<f64>, Vec<f64>) = pairs.filter(|(_, other)| !other.is_nan()).unzip();
    is_same(a, b) || (2 * first.len() > SAMPLED && spearman(&first, &second) > 0.9995)
}

/// The result's own rankings and the study's others, without repeats: either those that cover most of the result's
/// genes, or those that do not. Each method's main ranking comes before any of the baselines that methods offer.
fn default_rankings(form: &Form, wants_covering: bool) -> Option<String> {
    let first = form.scope.findings.rankings.first()?;
    let mut candidates: Vec<Pick<Ranking>> = form.scope.library.at_hand().collect();
    candidates.retain(|pick| pick.entry.role.as_deref() != Some("screen"));
    let mut seen = BTreeSet::new();
    let mut is_main = |pick: &Pick<Ranking>| pick.entry.maker().is_none_or(|maker| seen.insert(maker.result));
    let mut candidates: Vec<(bool, Pick<Ranking>)> =
        candidates.into_iter().map(|pick| (is_main(&pick), pick)).collect();
    candidates.sort_by_key(|(is_main, pick)| (!form.scope.is_output(&pick.entry), !is_main));
    let (universe, mut names, mut chosen) = (Universe::new(&first.genes), Vec::new(), Vec::<Rc<Ranking>>::new());
    for (is_main, pick) in candidates {
        let Ok(ranking) = pick.load() else { continue };
        let covers =
            form.scope.is_output(&pick.entry) || 2 * universe.positions(&ranking.genes).len() > first.genes.len();
        let is_wanted = if wants_covering { covers } else { !covers && is_main && pick.entry.maker().is_some() };
        let is_judge = pick.entry.maker().is_some() && ranking.is_by_survival() && !is_same(&ranking, first);
        if !is_wanted || is_judge || names.len() == MOST_BY_DEFAULT {
            continue;
        }
        // A file of the user's is wanted even if it is much like a result.
        let (genes, is_result) = (Universe::new(&ranking.genes), pick.entry.maker().is_some());
        let repeats =
            |earlier| if is_result { is_alike(earlier, &ranking, &genes) } else { is_same(earlier, &ranking) };
        if !chosen.iter().map(Rc::as_ref).any(repeats) {
            names.push(pick.name());
            chosen.push(ranking);
        }
    }
    Some(names.join(","))
}

pub fn rankings() -> Field<Vec<Pick<Ranking>>> {
    field::resources("Rankings").default_from(|form| default_rankings(form, true))
}

settings! {
    pub struct Settings {
        /// The rankings to compare: results, or tables of genes and scores.
        rankings: Vec<Pick<Ranking>> = rankings(),
        /// Rankings of few genes, such as regulators alone. Each gets a dashed ROC curve over its own genes.
        narrow_rankings: Vec<Pick<Ranking>> = field::resources("Rankings of fewer genes").default_from(|form| default_rankings(form, false)).advanced(),
        /// Plain gene lists to set beside them.
        lists: Vec<Pick<GeneList>> = field::resources("Gene lists"),
        /// How many of each ranking's first genes to test.
        top_genes: usize = choose::top_genes(),
        /// The genes that a good ranking would put first.
        known: Pick<GeneList> = field::known_genes(),
        /// The Cox screen that says which genes go with survival, best from another cohort.
        screen: Option<Pick<Ranking>> = choose::screen("Cox screen", |_, _| true),
        /// Survival genes have a p-value below this in the screen.
        screen_p: f64 = field::number("Survival genes' p-value", 1e-12..=0.5).default(0.01).advanced(),
    }
}

/// Rankings over the genes that they all have.
pub struct Aligned {
    pub names: Vec<String>,
    pub genes: Vec<String>,
    /// For each ranking, the score of each gene.
    pub scores: Vec<Vec<f64>>,
}

impl Aligned {
    pub fn new(picks: &[Pick<Ranking>]) -> Result<Self> {
        let rankings = picks.iter().map(Pick::load).collect::<Result<Vec<_>>>()?;
        let Some(first) = rankings.first() else { fail!("Choose at least one ranking.") };
        let universe = Universe::new(&first.genes);
        let all = Self {
            names: picks.iter().map(|pick| short_name(&pick.entry, picks)).collect(),
            genes: first.genes.clone(),
            scores: rankings.iter().map(|ranking| universe.scores(ranking)).collect(),
        };
        let common = all.select(|gene| all.scores.iter().all(|scores| !scores[gene].is_nan()));
        if common.genes.len() < 3 {
            fail!("These rankings have {} genes in common. Choose rankings of the same genes.", common.genes.len());
        }
        Ok(common)
    }

    fn select(&self, keeps: impl Fn(usize) -> bool) -> Self {
        let kept: Vec<usize> = (0..self.genes.len()).filter(|&gene| keeps(gene)).collect();
        Self {
            names: self.names.clone(),
            genes: kept.iter().map(|&gene| self.genes[gene].clone()).collect(),
            scores: self.scores.iter().map(|scores| kept.iter().map(|&gene| scores[gene]).collect()).collect(),
        }
    }
}

/// The entry's own name, unless another of those compared has it too.
fn short_name(entry: &Entry, picks: &[Pick<Ranking>]) -> String {
    let short = |entry: &Entry| entry.maker().map_or(&entry.title, |maker| &maker.output).clone();
    match picks.iter().filter(|pick| short(&pick.entry) == short(entry)).count() {
        1 => short(entry),
        _ => entry.name.clone(),
    }
}

/// What says which genes a good ranking would put first.
#[derive(Clone, Copy)]
enum Judge<'a> {
    Screen(&'a Ranking),
    Known(&'a [String]),
}

impl Settings {
    /// Enters the rankings, other than the judge itself, and the lists.
    fn enter(&self, recovery: &mut Recovery, aligned: &Aligned, judge: Judge, scope: &Scope) -> Result<()> {
        let screen = match judge {
            Judge::Screen(screen) => Some((Universe::new(&screen.genes), Allowance::in_view(screen, scope, None))),
            Judge::Known(_) => None,
        };
        // Tests whether these genes go with survival more than equally correlated genes would by chance.
        let by_survival = |genes: &[String]| {
            screen.as_ref().map(|(screened, allowance)| allowance.p(&screened.positions(genes), true))
        };
        for (at, pick) in self.rankings.iter().enumerate() {
            let ranking = pick.load()?;
            let least_p = match judge {
                Judge::Screen(screen) if is_same(screen, &ranking) => continue,
                Judge::Screen(_) => by_survival(&ranking.genes[..self.top_genes.min(ranking.genes.len())]),
                Judge::Known(known) => Some(
                    Allowance::in_view(&ranking, scope, None).p(&Universe::new(&ranking.genes).positions(known), true),
                ),
            };
            let (name, least_p) = (&aligned.names[at], least_p.unwrap_or(LnP::MISSING));
            recovery.add_ranking(name, Colour::series(at), &aligned.scores[at], self.top_genes, least_p);
        }
        let universe = Universe::new(&aligned.genes);
        for (at, list) in (self.rankings.len()..).zip(&self.lists) {
            let genes = &list.load()?.genes;
            recovery.add_list(
                list.title(),
                Colour::series(at),
                &universe.positions(genes),
                by_survival(genes).unwrap_or(LnP::MISSING),
            );
        }
        Ok(())
    }

    fn by_survival(&self, aligned: &Aligned, scope: &Scope) -> Result<Vec<Exhibit>> {
        let Some(pick) = &self.screen else {
            return Ok(vec![Exhibit::Note(
                "To compare by survival genes as well, run the Cox screen and choose it here.".into(),
            )]);
        };
        let screen = pick.load()?;
        let p = Universe::new(&aligned.genes).spread(&screen.genes, &screen.p, LnP::MISSING);
        let tested = aligned.select(|gene| !p[gene].is_missing());
        let is_target = p.iter().filter(|p| !p.is_missing()).map(|p| p.is_below(self.screen_p)).collect();
        let source = match &screen.kind {
            ScoreKind::Survival(Some(screened)) => {
                format!("Survival genes, with Cox p < {} for {}", self.screen_p, screened.endpoint.time)
            }
            _ => format!("Survival genes, with p < {} in {}", self.screen_p, pick.title()),
        };
        let Some(mut recovery) = Recovery::new("survival genes", &source, is_target) else {
            let note = "The screen's threshold passes none of these genes, or all, so survival cannot judge them.";
            return Ok(vec![Exhibit::Note(note.into())]);
        };
        self.enter(&mut recovery, &tested, Judge::Screen(&screen), scope)?;
        if recovery.contenders.is_empty() {
            return Ok(Vec::new());
        }
        let mut exhibits =
            vec![verdict(&recovery, "survival genes"), Exhibit::Table(recovery.table("compare-survival"))];
        exhibits.extend(recovery.over_top("compare-survival", self.top_genes));
        Ok(exhibits)
    }

    fn by_known_genes(&self, aligned: &Aligned, scope: &Scope) -> Result<Vec<Exhibit>> {
        let (list, title) = (self.known.load()?, self.known.title());
        let is_target = aligned.genes.iter().map(|gene| list.contains(gene)).collect();
        let Some(mut recovery) = Recovery::new("known genes", title, is_target) else {
            return Ok(vec![Exhibit::Note(format!("{title} holds none of these genes, or all. Choose another list."))]);
        };
        self.enter(&mut recovery, aligned, Judge::Known(&list.genes), scope)?;
        let mut narrow = Vec::new();
        for pick in &self.narrow_rankings {
            let ranking = pick.load()?;
            let is_known: Vec<bool> = ranking.genes.iter().map(|gene| list.contains(gene)).collect();
            narrow.push((short_name(&pick.entry, &self.narrow_rankings), Roc::new(&ranking.scores, &is_known)));
        }
        if recovery.contenders.len() + narrow.iter().filter(|(_, roc)| roc.is_some()).count() < 2 {
            let note = "To compare by known genes, choose a second ranking: another result, or one of your own.";
            return Ok(vec![Exhibit::Note(note.into())]);
        }
        let [fold, _] = recovery.over_top("compare-known", self.top_genes);
        Ok(vec![
            verdict(&recovery, "known genes"),
            Exhibit::Table(recovery.table("compare-known")),
            recovery.roc("compare-roc", &narrow),
            recovery.precision_recall("compare-precision-recall"),
            fold,
        ])
    }
}

/// The order of the rankings in words, whichever of them comes out ahead.
fn verdict(recovery: &Recovery, target: &str) -> Exhibit {
    let mut order: Vec<_> = recovery.contenders.iter().filter(|one| one.top.group > 0).collect();
    order.sort_by(|a, b| b.top.fold().total_cmp(&a.top.fold()));
    let folds: Vec<String> = order.iter().map(|one| format!("{} {}", one.name, rounded(one.top.fold()))).collect();
    let chance = if order.iter().any(|one| one.p().is_below(LEVEL)) { "" } else { " None is beyond chance." };
    Exhibit::Note(format!("Fold enrichment of {target} among the top genes, best first: {}.{chance}", folds.join(", ")))
}

pub fn show(settings: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (aligned, mut exhibits) = (Aligned::new(&settings.rankings)?, Vec::new());
    let lengths = settings.rankings.iter().map(|pick| Ok(pick.load()?.genes.len())).collect::<Result<Vec<_>>>()?;
    if lengths.iter().any(|&length| length > aligned.genes.len()) {
        let common = aligned.genes.len();
        exhibits.push(Exhibit::Caution(format!("Only the {common} genes that all these rankings have are compared.")));
    }
    exhibits.extend(settings.by_survival(&aligned, scope)?);
    exhibits.extend(settings.by_known_genes(&aligned, scope)?);
    Ok(exhibits)
}
