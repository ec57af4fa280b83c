//! A result in words, as the library holds it for a summary of the whole study.

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    contract::AnalysisInfo,
    methods::{
        drivers::{self, Leader, oncoplot},
        programmes::{self, Programme},
    },
    resource,
    stats::tails::LEVEL,
    study::{Design, Findings, Link, Place, Statement, Study, Table, Target},
    validate::consensus,
};

const MOST_NAMED: usize = 8;
const PLOTTED_GENES: usize = 12;
const PLOTTED_REGIONS: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct Account {
    /// The id of the analysis, and its name.
    pub analysis: String,
    pub name: String,
    pub summary: String,
    pub statements: Vec<Statement>,
    pub support: Support,
}
resource!(Account, "account of a result");

/// What the summary draws or lists of a result.
#[derive(Clone, Serialize, Deserialize)]
pub enum Support {
    Nothing,
    Lesions { leaders: Vec<Leader>, sample_keys: Vec<u32> },
    Programmes(Vec<Programme>),
    Consensus(Table),
}

impl Account {
    /// `study` is the one that the findings were computed on, and `samples` says which of its samples, if not all.
    pub fn new(info: AnalysisInfo, findings: &Findings, study: &Study, samples: &str) -> Result<Self> {
        let support = if info.id == drivers::INFO.id {
            let samples = findings.design.as_ref().map(Design::samples).unwrap_or_default();
            let leaders = oncoplot::leaders(findings, PLOTTED_GENES, PLOTTED_REGIONS)?;
            Support::Lesions { leaders, sample_keys: samples.iter().map(|&sample| study.keys[sample]).collect() }
        } else if info.id == programmes::INFO.id {
            Support::Programmes(findings.detail::<Vec<Programme>>()?.to_vec())
        } else if info.id == consensus::INFO.id {
            Support::Consensus(findings.tables[0].clone())
        } else {
            Support::Nothing
        };
        let statements =
            if findings.statements.is_empty() { called_genes(findings) } else { findings.statements.clone() };
        Ok(Self {
            analysis: info.id.into(),
            name: info.name.into(),
            summary: format!("{} {samples}", findings.summary).trim_end().into(),
            statements,
            support,
        })
    }
}

/// For a result that makes no statements itself, the first genes that it called.
fn called_genes(findings: &Findings) -> Vec<Statement> {
    // One with signs also says which way each gene goes.
    let signed = findings.rankings.iter().find(|ranking| ranking.is_signed() && !ranking.q.is_empty());
    let Some(ranking) = signed.or(findings.rankings.first()) else { return Vec::new() };
    let called: Vec<usize> = (0..ranking.q.len()).filter(|&at| ranking.q[at].is_below(LEVEL)).collect();
    let link =
        |&at: &usize| Link::new(&ranking.genes[at], Target::view(Place::Here, "").with("gene", &ranking.genes[at]));
    let (lower, higher): (Vec<usize>, Vec<usize>) = called.iter().partition(|&&at| ranking.scores[at] < 0.0);
    let lists = if ranking.is_signed() {
        vec![("Higher", higher), ("Lower", lower.into_iter().rev().collect())]
    } else {
        vec![("The first genes", called)]
    };
    let statement = |(start, genes): &(&str, Vec<usize>)| {
        Statement::listing(&format!("{start}, at q < {LEVEL}: "), genes.iter().map(link), MOST_NAMED)
    };
    lists.iter().filter(|(_, genes)| !genes.is_empty()).map(statement).collect()
}

impl Support {
    pub fn programmes(&self) -> Option<&[Programme]> {
        if let Self::Programmes(programmes) = self { Some(programmes) } else { None }
    }
}
