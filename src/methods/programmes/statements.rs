//! What was found, in sentences.

use super::{
    naming::Support,
    origin::Origin,
    programme::{NAMED_GENES, NAMED_REGULATORS, Programme},
    ties::Tie,
};
use crate::{
    stats::tails::LEVEL,
    study::{Link, Place, Statement, Target, listed, rounded},
};

const MOST_WITH_LESIONS: usize = 6;
const MOST_WITHOUT: usize = 3;
const NAMED_LESIONS: usize = 2;
const MOST_LISTED: usize = 4;

fn link(programme: &Programme) -> Link {
    Link::new(programme.title(), Target::view(Place::Here, "programme").with("module", &programme.factor))
}

/// A programme's ties to the lesions that go with no other of the tumour's programmes more clearly. TP53 goes with dozens.
fn closest_ties<'a>(programme: &'a Programme, all: &[Programme]) -> Vec<&'a Tie> {
    let rivals = || all.iter().filter(|other| other.is_of_tumour()).flat_map(|other| &other.ties);
    let is_closest =
        |tie: &&Tie| rivals().all(|rival| rival.leader.lesion != tie.leader.lesion || rival.z.abs() <= tie.z.abs());
    programme.ties.iter().filter(is_closest).collect()
}

/// Its closest ties or, if it has none, all of them.
pub fn telling_ties<'a>(programme: &'a Programme, all: &[Programme]) -> Vec<&'a Tie> {
    let closest = closest_ties(programme, all);
    if closest.is_empty() { programme.ties.iter().collect() } else { closest }
}

/// The tumour's own programmes that deserve a sentence: the closest to the clearest lesions, and then the strongest.
pub fn leading(all: &[Programme]) -> Vec<&Programme> {
    let clearest = |programme: &Programme| closest_ties(programme, all).first().map_or(0.0, |tie| tie.z.abs());
    let of_tumour = all.iter().filter(|programme| programme.is_of_tumour());
    let (mut tied, others): (Vec<&Programme>, Vec<&Programme>) =
        of_tumour.partition(|programme| clearest(programme) > 0.0);
    tied.sort_by(|a, b| clearest(b).total_cmp(&clearest(a)));
    tied.truncate(MOST_WITH_LESIONS);
    for programme in others.into_iter().filter(|programme| !programme.name.is_empty()) {
        // CorEx splits a large programme, such as the cell cycle, into several factors.
        let is_new = |earlier: &&Programme| earlier.name != programme.name && !earlier.has_regulator_of(programme);
        if tied.len() < MOST_WITH_LESIONS + MOST_WITHOUT && tied.iter().all(is_new) {
            tied.push(programme);
        }
    }
    tied
}

/// Its genes, its regulators and these of its lesions.
pub fn describe(programme: &Programme, ties: &[&Tie]) -> Statement {
    let mut text = format!(" is led by {}.", programme.top_genes(NAMED_GENES));
    if let Some(first) = programme.regulators.first() {
        let name = |found: &Support| {
            if found.is_active { found.name.clone() } else { format!("less active {}", found.name) }
        };
        let names: Vec<String> = programme.regulators.iter().take(NAMED_REGULATORS).map(name).collect();
        let whose = if names.len() > 1 { " for the first" } else { "" };
        text += &format!(" It is rich in targets of {} (q = {}{whose}).", listed(&names), first.q);
    }
    let clause =
        |tie: &&Tie| format!("{} with {} (AUC {:.2}, q = {})", tie.direction(), tie.leader.describe(), tie.auc, tie.q);
    if !ties.is_empty() {
        text += &format!(" It is {}.", listed(&ties.iter().take(NAMED_LESIONS).map(clause).collect::<Vec<_>>()));
    }
    Statement::new([link(programme), Link::plain(text)])
}

pub fn of_programmes(all: &[Programme], has_lesions: bool) -> Vec<Statement> {
    let mut statements: Vec<Statement> =
        leading(all).into_iter().map(|programme| describe(programme, &telling_ties(programme, all))).collect();
    if has_lesions && all.iter().all(|programme| programme.ties.is_empty()) {
        statements.push(Statement::plain(format!("No lesion goes with any programme at q < {LEVEL}.")));
    }
    let cause = |programme: &Programme| match &programme.origin {
        Origin::Chromosome(_) => "one arm of a chromosome".into(),
        origin => origin.describe(),
    };
    let mut causes: Vec<String> = Vec::new();
    for programme in all.iter().filter(|programme| !programme.is_of_tumour()) {
        if !causes.contains(&cause(programme)) {
            causes.push(cause(programme));
        }
    }
    for followed in causes {
        let members = all.iter().filter(|programme| cause(programme) == followed).map(link);
        statements.push(Statement::listing(&format!("Set apart, as following {followed}: "), members, MOST_LISTED));
    }
    statements
}

/// Nothing if no programme was in a Cox model.
pub fn of_outcome(all: &[Programme]) -> Vec<Statement> {
    let mut tested: Vec<_> =
        all.iter().filter_map(|programme| Some((programme, programme.outcome.as_ref()?))).collect();
    tested.sort_by(|(_, a), (_, b)| b.q.minus_log10().total_cmp(&a.q.minus_log10()));
    let called = tested.iter().filter(|(_, outcome)| outcome.q.is_below(LEVEL)).count();
    let mut statements = Vec::new();
    if !tested.is_empty() {
        statements.push(Statement::plain(format!(
            "Of {} programmes, {called} go with outcome at q < {LEVEL}.",
            tested.len()
        )));
    }
    for (programme, outcome) in tested.into_iter().take(called.min(MOST_LISTED)) {
        let [ratio, lower, upper] = [outcome.hazard_ratio, outcome.lower, outcome.upper].map(rounded);
        let course = if outcome.hazard_ratio > 1.0 { "earlier" } else { "later" };
        let origin = if programme.is_of_tumour() {
            String::new()
        } else {
            format!(", which follows {},", programme.origin.describe())
        };
        let text = format!(
            "{origin} goes with {course} events: the hazard ratio is {ratio} per standard deviation (95% CI {lower} to {upper}; q = {}).",
            outcome.q
        );
        let target = Target::view(Place::Here, "module-survival").with("module", &programme.factor);
        statements.push(Statement::new([Link::new(programme.title(), target), Link::plain(text)]));
    }
    statements
}
