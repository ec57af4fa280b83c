//! What was found, in sentences.

use super::{regions::Region, report::Candidate};
use crate::{
    numeric::rank::descending,
    stats::tails::{LEVEL, LnP},
    study::{Link, Place, Statement, Study, Target, listed},
};

const MOST_GENES: usize = 8;
const MOST_REGIONS: usize = 6;
const MOST_NAMED: usize = 20;
const GENES_OF_A_REGION: usize = 4;
/// A sentence cites the tests that are this clear on their own.
const CITED_LEVEL: f64 = 0.01;

fn share(altered: usize, tested: usize) -> String {
    format!("{altered} of {tested} tumours ({:.0}%)", 100.0 * altered as f64 / tested as f64)
}

/// A passenger of one subtype can have a footprint too, so a driver must also be commoner than passengers are.
pub fn is_called(candidate: &Candidate, q: LnP) -> bool {
    let expected = candidate.recurrence.expected;
    q.is_below(LEVEL) && (expected.is_nan() || candidate.altered as f64 > expected)
}

fn signs(candidate: &Candidate) -> Vec<String> {
    let Candidate { truncation, hotspot, expression, .. } = candidate;
    let mut signs = Vec::new();
    if hotspot.p.is_below(CITED_LEVEL) {
        signs.push(format!("cluster at {} in {} tumours", hotspot.site, hotspot.tumours));
    }
    if truncation.p.is_below(CITED_LEVEL) {
        signs.push("often cut the protein short".into());
    }
    if expression.cis().is_below(CITED_LEVEL) {
        signs.push(format!(
            "go with {} expression of the gene",
            if expression.cis_z > 0.0 { "higher" } else { "lower" }
        ));
    }
    if expression.footprint.is_below(CITED_LEVEL) {
        signs.push("leave a footprint on other genes".into());
    }
    signs
}

pub fn of_genes(candidates: &[Candidate], q: &[LnP], study: &Study) -> Vec<Statement> {
    let link = |&at: &usize| {
        let gene = &study.genes[candidates[at].gene];
        Link::new(gene, Target::view(Place::Here, "driver").with("gene", gene))
    };
    let order = descending(&candidates.iter().map(Candidate::score).collect::<Vec<_>>());
    let called: Vec<usize> = order.iter().copied().filter(|&at| is_called(&candidates[at], q[at])).collect();
    let mut statements = Vec::new();
    for at in called.iter().take(MOST_GENES) {
        let candidate = &candidates[*at];
        let signs = signs(candidate);
        let evidence = if signs.is_empty() {
            "Several weak signs agree".into()
        } else {
            format!("Its mutations {}", listed(&signs))
        };
        let by_chance = match candidate.recurrence.expected {
            expected if expected.is_nan() => String::new(),
            ..0.5 => ", where passengers would hit fewer than 1".into(),
            expected => format!(", where passengers would hit about {}", expected.round()),
        };
        let share = share(candidate.altered, candidate.tested);
        let text = format!(" is mutated in {share}{by_chance}. {evidence} (q = {}).", q[*at]);
        statements.push(Statement::new([link(at), Link::plain(text)]));
    }
    if called.is_empty() {
        statements.push(Statement::plain(format!("None of {} mutated genes reaches q < {LEVEL}.", candidates.len())));
    } else if called.len() > MOST_GENES {
        let others = &called[MOST_GENES..];
        let start = format!("Also at q < {LEVEL}, in order of score: ");
        statements.push(Statement::listing(&start, others.iter().map(link), MOST_NAMED));
    }
    let unproven: Vec<usize> = order.into_iter().take(MOST_GENES).filter(|at| !called.contains(at)).collect();
    if !unproven.is_empty() {
        statements.push(Statement::listing(
            "High in the ranking, but not called by the tests: ",
            unproven.iter().map(link),
            MOST_NAMED,
        ));
    }
    statements
}

pub fn of_regions(regions: &[Region], tumours: usize) -> Vec<Statement> {
    let link = |region: &Region, text: &str| {
        Link::new(text, Target::view(Place::Here, "regions").with("region", region.name()))
    };
    let called: Vec<&Region> = regions.iter().filter(|region| region.p.is_below(LEVEL)).collect();
    let mut statements = Vec::new();
    for region in called.iter().take(MOST_REGIONS) {
        let mut genes: Vec<String> = region.genes.iter().take(GENES_OF_A_REGION).cloned().collect();
        if region.genes.len() > GENES_OF_A_REGION {
            genes.push(format!("{} more", region.genes.len() - GENES_OF_A_REGION));
        }
        let altered = region.lesion.kind.levels().altered;
        let share = share(region.altered, tumours);
        let text =
            format!(" is {altered} in {share}, and holds {} (p = {} over the whole genome).", listed(&genes), region.p);
        statements.push(Statement::new([link(region, &region.band), Link::plain(text)]));
    }
    if called.is_empty() {
        statements.push(Statement::plain("No region is amplified or deleted more than chance explains."));
    } else if called.len() > MOST_REGIONS {
        let others = called[MOST_REGIONS..].iter().map(|region| link(region, &region.name()));
        statements.push(Statement::listing(&format!("Also at p < {LEVEL}: "), others, MOST_NAMED));
    }
    statements
}
