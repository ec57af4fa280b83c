//! What an analysis yields. Checks and exports take its three kinds of output, never a particular method.

use std::{any::Any, cell::OnceCell, rc::Rc};

use ndarray::Array2;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tsify::Tsify;

use super::{Cells, Study, Table};
use crate::{Result, error, job::wire, numeric::rank::descending, resource};

/// Genes from the most to the least notable. Scores fall; genes that could not be scored are absent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ranking {
    pub name: String,
    pub genes: Vec<String>,
    #[serde(with = "wire::packed")]
    pub scores: Vec<f64>,
}
resource!(Ranking, "ranking");

impl Ranking {
    /// Sorts by falling score. Ties keep the order in which they are given, and NaN is left out.
    pub fn new(name: impl Into<String>, scored: impl IntoIterator<Item = (String, f64)>) -> Self {
        let mut scored: Vec<(String, f64)> = scored.into_iter().filter(|pair| !pair.1.is_nan()).collect();
        scored.sort_by(|a, b| (b.1 + 0.0).total_cmp(&(a.1 + 0.0)));
        let (genes, scores) = scored.into_iter().unzip();
        Self { name: name.into(), genes, scores }
    }
}

/// Named scores for each of some samples, such as factors or a gene's influence in each patient.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scores {
    /// What one row is, and the setting that picks one in the views: "factor", "gene".
    pub subject: String,
    /// What the values measure: "influence".
    pub name: String,
    pub labels: Vec<String>,
    pub samples: Vec<usize>,
    /// Labels by samples.
    #[serde(with = "wire::matrix")]
    pub values: Array2<f32>,
}

/// Genes that belong together, the weightiest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    pub genes: Vec<String>,
    pub weights: Vec<f64>,
    /// Pairs of indices into `genes`.
    pub edges: Vec<(u32, u32)>,
}

/// The modules that one method found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Modules {
    pub name: String,
    /// The genes that could have been chosen: the background for enrichment.
    pub universe: Vec<String>,
    pub modules: Vec<Module>,
}
resource!(Modules, "set of modules");

/// A text file that an analysis makes, such as a network or a fitted model. Later analyses can use it.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Product {
    pub file_name: String,
    pub text: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Findings {
    /// A sentence or two on what was found.
    pub summary: String,
    /// What a reader must know before trusting it.
    pub cautions: Vec<String>,
    /// What was done, with the values really used, as a paper's methods section would say it.
    pub methods: String,
    /// Run times, where they are the subject. They differ between runs, so they are shown and never stored.
    #[serde(skip)]
    pub timing: Option<String>,
    pub rankings: Vec<Ranking>,
    pub scores: Vec<Scores>,
    pub modules: Vec<Modules>,
    /// The first is the one that the page lists.
    pub tables: Vec<Table>,
    pub products: Vec<Product>,
    #[serde(with = "serde_bytes")]
    detail: Vec<u8>,
    #[serde(skip)]
    decoded_detail: OnceCell<Rc<dyn Any>>,
}

impl Findings {
    pub fn new(summary: impl Into<String>, methods: impl Into<String>) -> Self {
        Self { summary: summary.into(), methods: methods.into(), ..Self::default() }
    }

    /// Adds `genes.tsv` and its ranking. `columns` has one row for each of `genes`, and starts with `score`.
    /// Ties keep the order of `genes`; genes without a score come last and get no rank.
    pub fn rank_genes(&mut self, name: &str, study: &Study, genes: &[usize], columns: Table) {
        let Some(Cells::Number(scores)) = columns.cells("score") else { panic!("a ranking needs a score column") };
        self.rankings.push(Ranking::new(name, study.gene_names(genes).into_iter().zip(scores.iter().copied())));
        let order = descending(&scores.iter().map(|score| score.max(f64::NEG_INFINITY)).collect::<Vec<_>>());
        let ranks = order.iter().zip(1..).map(|(&row, rank)| if scores[row].is_nan() { f64::NAN } else { rank.into() });
        let mut table = Table::new(&columns.name, &columns.title)
            .genes("gene", "Gene symbol", order.iter().map(|&row| genes[row]))
            .numbers("rank", "1 is the most notable", ranks)
            .selects("gene");
        table.columns.extend(columns.select(&order).columns);
        self.tables.push(table);
    }

    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// Stores whatever else the method's own views need.
    pub fn set_detail<T: Serialize>(&mut self, detail: &T) {
        self.detail = wire::encode(detail);
        self.decoded_detail.take();
    }

    pub fn detail<T: DeserializeOwned + 'static>(&self) -> Result<Rc<T>> {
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
