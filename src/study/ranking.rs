//! Genes in order of a score.

use serde::{Deserialize, Serialize};

use super::{Endpoint, Study};
use crate::{
    Result, fail,
    job::wire,
    numeric::rank::ranks_in_order,
    resource,
    stats::{survival::Survival, tails::LnP},
};

/// What a ranking's scores are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ScoreKind {
    /// From a file that does not say.
    #[default]
    Unstated,
    /// Higher is more notable, and there is no direction.
    Strength,
    /// The sign is a direction, such as up or down, so both ends are notable.
    Signed,
    /// Minus log10 of the p-value of a test that saw no outcome.
    Significance,
    /// Evidence that a gene goes with survival. Of a file, it is not known whose.
    Survival(Option<Screened>),
    /// Evidence that a gene goes with the response to a drug.
    DrugResponse,
}

/// Whose outcomes a Cox screen saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screened {
    pub endpoint: Endpoint,
    /// A digest of the patients' times and events.
    pub outcomes: String,
}

impl Screened {
    pub fn new(study: &Study, time: &str, event: &str) -> Result<Self> {
        Ok(Self::of(study.endpoint(time, event)?, &study.outcomes(time, event)?.survival))
    }

    pub fn of(endpoint: Endpoint, survival: &Survival) -> Self {
        Self { endpoint, outcomes: wire::digest(&(&survival.times, &survival.events)) }
    }
}

/// Genes from the most to the least notable. Scores fall; genes that could not be scored are absent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ranking {
    /// What it is called.
    pub name: String,
    /// The genes, from the highest score down.
    pub genes: Vec<String>,
    /// Each gene's score.
    #[serde(with = "wire::packed")]
    pub scores: Vec<f64>,
    /// What the scores measure.
    #[serde(default)]
    pub kind: ScoreKind,
    /// From 1, as every table shows them. Tied genes share the mean of their places. A method may give the genes at
    /// the end none, as NaN.
    #[serde(default, with = "wire::packed")]
    pub ranks: Vec<f64>,
    /// Each gene's p-value, or nothing if there was no test.
    #[serde(default)]
    pub p: Vec<LnP>,
    /// Each gene's q-value, or nothing.
    #[serde(default)]
    pub q: Vec<LnP>,
}
resource!(Ranking, "ranking", |ranking| (
    &ranking.name,
    &ranking.genes,
    serde_bytes::Bytes::new(bytemuck::cast_slice(&ranking.scores))
));

impl Ranking {
    /// Sorts by falling score. Ties keep the order in which they are given, and NaN is left out.
    pub fn new(name: impl Into<String>, kind: ScoreKind, scored: impl IntoIterator<Item = (String, f64)>) -> Self {
        let mut scored: Vec<(String, f64)> = scored.into_iter().filter(|(_, score)| !score.is_nan()).collect();
        scored.sort_by(|(_, a), (_, b)| (b + 0.0).total_cmp(&(a + 0.0)));
        let (genes, scores): (_, Vec<f64>) = scored.into_iter().unzip();
        Self { name: name.into(), genes, ranks: ranks_in_order(&scores), scores, kind, p: Vec::new(), q: Vec::new() }
    }

    /// The place of a gene, counted from 0.
    pub fn position(&self, gene: &str) -> Option<usize> {
        self.genes.iter().position(|ranked| ranked == gene)
    }

    /// Whether its scores have a direction, so that both ends are notable.
    pub fn is_signed(&self) -> bool {
        let has_many =
            |sign: f64| 20 * self.scores.iter().filter(|&&score| score * sign > 0.0).count() >= self.scores.len();
        self.kind == ScoreKind::Signed || self.kind == ScoreKind::Unstated && has_many(1.0) && has_many(-1.0)
    }

    pub(crate) fn is_by_survival(&self) -> bool {
        matches!(self.kind, ScoreKind::Survival(_))
    }

    /// Fails unless it has p-values that can be a Cox screen's.
    pub(crate) fn check_is_screen(&self) -> Result<()> {
        if !self.p.is_empty() && (self.is_by_survival() || self.kind == ScoreKind::Unstated) {
            return Ok(());
        }
        fail!(
            "This ranking is not a Cox screen. Choose the result of one, or a table of genes with their Cox p-values in \
             a column \"p\"."
        )
    }
}
