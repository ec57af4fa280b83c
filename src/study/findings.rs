//! What an analysis yields. Checks and exports take its three kinds of output, never a particular method.

use std::{any::Any, cell::OnceCell, collections::HashMap, rc::Rc};

use ndarray::Array2;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tsify::Tsify;

use super::{Cells, Design, Kept, Ranking, Resource, ScoreKind, Statement, Study, Table};
use crate::{
    Result, error,
    job::wire,
    numeric::{rank::ranks_in_order, vector::submatrix},
    resource,
};

/// Named scores for each of some samples, such as factors or a gene's influence in each patient.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scores {
    /// What one row is, and the setting that picks one in the views: "factor", "gene".
    pub(crate) subject: String,
    /// What the values measure: "influence".
    pub name: String,
    /// The name of each score.
    pub labels: Vec<String>,
    /// The samples that have scores, by their place in the study.
    pub samples: Vec<usize>,
    /// Labels by samples.
    #[serde(with = "wire::matrix")]
    pub values: Array2<f32>,
}

/// A result's [`Scores`] as the library holds them: by the samples' keys, so that any part of the study can use them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SampleScores {
    pub labels: Vec<String>,
    keys: Vec<u32>,
    /// Labels by samples.
    #[serde(with = "wire::matrix")]
    values: Array2<f32>,
}

impl SampleScores {
    /// `study` is the one that the scores were computed on.
    pub fn new(scores: &Scores, study: &Study) -> Self {
        let keys = scores.samples.iter().map(|&sample| study.keys[sample]).collect();
        Self { labels: scores.labels.clone(), keys, values: scores.values.clone() }
    }

    /// One label's score in each sample of the study, or of a part of it; NaN for those that were not scored.
    pub fn by_sample(&self, label: usize, study: &Study) -> Vec<f32> {
        let scores: HashMap<u32, f32> = self.keys.iter().copied().zip(self.values.row(label).iter().copied()).collect();
        study.keys.iter().map(|key| scores.get(key).copied().unwrap_or(f32::NAN)).collect()
    }
}

impl Resource for SampleScores {
    fn kind() -> &'static str {
        "set of scores for each sample"
    }

    /// Keys are left out, since they depend on samples that were excluded.
    fn digest(&self) -> String {
        let canonical = |value: &f32| if value.is_nan() { f32::NAN } else { *value }.to_bits();
        wire::digest(&(&self.labels, self.values.iter().map(canonical).collect::<Vec<_>>()))
    }

    fn encode(&self) -> Option<Vec<u8>> {
        Some(wire::encode(self))
    }
}

/// Genes that belong together, the weightiest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Module {
    /// What it is called.
    pub name: String,
    /// Its members.
    pub genes: Vec<String>,
    /// How strongly each of them belongs.
    pub weights: Vec<f64>,
    /// Pairs of indices into `genes`.
    pub(crate) edges: Vec<(u32, u32)>,
}

/// The modules that one method found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Modules {
    /// What they are called together.
    pub name: String,
    /// The genes that could have been chosen: the background for enrichment.
    pub universe: Vec<String>,
    /// The modules themselves.
    pub modules: Vec<Module>,
}
resource!(Modules, "set of modules");

/// A text file that an analysis makes, such as a network or a fitted model. Later analyses can use it.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Product {
    /// Its name among the result's files.
    pub file_name: String,
    /// Its content.
    pub text: String,
}

/// What an analysis computed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Findings {
    /// A sentence or two on what was found.
    pub summary: String,
    /// The same at more length, for the analyses that can put their results into words.
    #[serde(default)]
    pub(crate) statements: Vec<Statement>,
    /// What a reader must know before trusting it.
    pub cautions: Vec<String>,
    /// What was done, with the values really used, as a paper's methods section would say it.
    pub methods: String,
    /// Who was compared, unless the analysis takes no samples.
    #[serde(default)]
    pub(crate) design: Option<Design>,
    /// Run times, where they are the subject. They differ between runs, so they are shown and never stored.
    #[serde(skip)]
    pub(crate) timing: Option<String>,
    /// Its rankings of genes, the main one first.
    pub rankings: Vec<Ranking>,
    /// Its scores for each sample.
    pub scores: Vec<Scores>,
    /// Its groups of genes.
    pub modules: Vec<Modules>,
    /// The first is the one that the page lists.
    pub tables: Vec<Table>,
    /// The files that it made for later analyses.
    pub products: Vec<Product>,
    #[serde(with = "serde_bytes")]
    detail: Vec<u8>,
    #[serde(skip)]
    decoded_detail: OnceCell<Rc<dyn Any>>,
}

impl Findings {
    pub(crate) fn new(summary: impl Into<String>, methods: impl Into<String>) -> Self {
        Self { summary: summary.into(), methods: methods.into(), ..Self::default() }
    }

    /// Adds `genes.tsv` and its ranking. `columns` has one row for each of `genes`, and starts with `score`. Its columns
    /// `p` and `q`, if any, join the ranking. Ties keep the order of `genes`; genes without a score come last, unranked.
    pub(crate) fn rank_genes(&mut self, name: &str, kind: ScoreKind, study: &Study, genes: &[usize], columns: Table) {
        let Some(Cells::Number(scores)) = columns.cells("score") else { panic!("a ranking needs a score column") };
        let mut ranking = Ranking::new(name, kind, study.gene_names(genes).into_iter().zip(scores.iter().copied()));
        let (mut order, unscored): (Vec<usize>, Vec<usize>) = (0..genes.len()).partition(|&row| !scores[row].is_nan());
        order.sort_by(|&a, &b| (scores[b] + 0.0).total_cmp(&(scores[a] + 0.0)));
        let tests = |column: &str| match columns.cells(column) {
            Some(Cells::Probability(cells)) => order.iter().map(|&row| cells[row]).collect(),
            _ => Vec::new(),
        };
        (ranking.p, ranking.q) = (tests("p"), tests("q"));
        order.extend(unscored);
        let ranks = (0..order.len()).map(|place| ranking.ranks.get(place).copied().unwrap_or(f64::NAN));
        let mut table = Table::new(&columns.name, &columns.title)
            .genes("gene", "Gene symbol", order.iter().map(|&row| genes[row]))
            .numbers("rank", "1 is the most notable; tied genes share the mean of their places", ranks)
            .selects("gene");
        table.columns.extend(columns.select(&order).columns);
        self.rankings.push(ranking);
        self.tables.push(table);
    }

    /// Parts the tied genes of the last [`Self::rank_genes`], which were given in order, by a second score for each.
    pub(crate) fn break_ties_by(&mut self, second: &[f64]) {
        let (Some(ranking), Some(table)) = (self.rankings.last_mut(), self.tables.last_mut()) else { return };
        ranking.ranks = ranks_in_order(&ranking.scores.iter().zip(second).collect::<Vec<_>>());
        if let Cells::Number(ranks) = &mut table.columns[1].cells {
            ranks[..ranking.ranks.len()].copy_from_slice(&ranking.ranks);
        }
    }

    /// Whether each module belongs to one gene, so that choosing the gene chooses it.
    pub(crate) fn has_module_for_each_gene(&self) -> bool {
        self.modules.iter().flat_map(|found| &found.modules).all(|module| module.genes.contains(&module.name))
    }

    /// Genes by samples that took part, adjusted as the analysis had them.
    pub(crate) fn expression(&self, study: &Study, genes: &[usize], samples: &[usize]) -> Array2<f32> {
        match &self.design {
            Some(design) => design.values(study, genes, samples, Kept::Groups),
            None => submatrix(&study.values, genes, samples),
        }
    }

    /// The table of this name.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// Stores whatever else the method's own views need.
    pub(crate) fn set_detail<T: Serialize>(&mut self, detail: &T) {
        self.detail = wire::encode(detail);
        self.decoded_detail.take();
    }

    pub(crate) fn detail<T: DeserializeOwned + 'static>(&self) -> Result<Rc<T>> {
        let decoded = match self.decoded_detail.get() {
            Some(decoded) => decoded,
            None => {
                let decoded: T = wire::decode(&self.detail)?;
                self.decoded_detail.get_or_init(|| Rc::new(decoded))
            }
        };
        decoded.clone().downcast().map_err(|_| error!("This view belongs to another method."))
    }
}
