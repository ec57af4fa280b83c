//! Preranked GSEA of one gene set.

use super::{Allowance, Universe};
use crate::{
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark},
    numeric::random::Random,
    stats::{
        enrichment::{Tally, Walk},
        tails::LnP,
    },
    study::{Ranking, rounded},
};

pub struct RunningSum {
    /// The members' rising positions in the ranking.
    pub members: Vec<u32>,
    pub leading_edge: Vec<u32>,
    /// The enrichment score.
    pub score: f64,
    pub tally: Tally,
    /// Against random sets, and allowing for the correlation of its genes.
    pub p: LnP,
    pub path: Vec<(f64, f64)>,
}

impl RunningSum {
    /// Few enough random sets for a view.
    pub const QUICK_DRAWS: usize = 1000;

    /// Whether members should count by the size of their scores. If those have one sign, random sets never reach the
    /// bottom; if most are zero, a single member makes a peak.
    pub fn suits_weights(ranking: &Ranking) -> bool {
        ranking.is_signed() && 2 * ranking.scores.iter().filter(|&&score| score == 0.0).count() < ranking.scores.len()
    }

    /// Against `draws` random sets. There is none if no ranked gene, or each, is a member.
    pub fn test(ranking: &Ranking, genes: &[String], allowance: &Allowance, draws: usize, seed: u64) -> Option<Self> {
        let members = Universe::new(&ranking.genes).positions(genes);
        let walk = Walk::new(&ranking.scores, Self::suits_weights(ranking));
        (1..ranking.genes.len()).contains(&members.len()).then(|| {
            let score = walk.score(&members);
            let tally = walk.tally(&[(members.len(), score)], draws, &mut Random::new(seed, "running sum", 0))[0];
            let p = tally.p().max(allowance.p(&members, score >= 0.0));
            Self::new(&walk, members, tally, p)
        })
    }

    pub fn new(walk: &Walk, members: Vec<u32>, tally: Tally, p: LnP) -> Self {
        let leading_edge = walk.leading_edge(&members).to_vec();
        Self { score: walk.score(&members), path: walk.path(&members), leading_edge, members, tally, p }
    }

    pub fn figure(&self, name: &str, set_name: &str, ranking: &Ranking) -> Exhibit {
        let caption = "Going down the ranking, the sum rises at each member and falls at every other gene, so an early \
                       peak means that members gather at the top. The p-value is for this set alone: it does not allow \
                       for the set being picked from many.";
        Exhibit::figure(name, format!("GSEA: {set_name}"), caption, self.chart(ranking))
    }

    /// The running sum above a tick for each member, with the test in a note.
    pub fn chart(&self, ranking: &Ranking) -> Chart {
        let (low, high) =
            self.path.iter().fold((0.0_f64, 0.0_f64), |(low, high), &(_, height)| (low.min(height), high.max(height)));
        let rug = self.members.iter().map(|&member| (f64::from(member) + 1.0, low - 0.08 * (high - low)));
        let peak = self.path.iter().copied().find(|&(_, height)| height == self.score);
        let ranks = Axis::new(format!("Rank by {}", ranking.name)).range(0.0, ranking.genes.len() as f64);
        Chart::new(ranks, Axis::new("Running sum"))
            .note(format!(
                "{} genes: enrichment score {}, normalised {}, p {} {}",
                self.members.len(),
                rounded(self.score),
                rounded(self.tally.normalise(self.score)),
                if self.tally.extreme == 0 && self.p == self.tally.p() { "≤" } else { "=" },
                self.p,
            ))
            .layer(Layer::new(Mark::HorizontalRule, Colour::MUTED, [(0.0, 0.0)]))
            .layer(Layer::new(Mark::Line, Colour::THIRD, self.path.iter().copied()).named("Running sum"))
            .layer(Layer::new(Mark::VerticalRule, Colour::CONTRAST, peak).named("Enrichment score"))
            .layer(Layer::new(Mark::Ticks, Colour::INK, rug).named("Members"))
    }
}
