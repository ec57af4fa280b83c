//! A fitted hierarchy: all that is needed to score other samples. These types are also the stored format.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    layer::{
        STATES,
        evidence::StateOdds,
        inputs::{Family, Inputs},
        marginals::Odds,
        posterior::likeliest,
    },
    selection::percentiles,
};
use crate::{
    Result,
    contract::{Field, field},
    error, fail,
    numeric::vector::{Moments, row_mut, submatrix},
    resource,
    study::{Design, Kept, Module, Pick, Product, Resource, Study},
};

pub const FORMAT: &str = "oncowire-corex-model";
/// Raise this with any change to what is stored, and go on reading the earlier versions.
pub const VERSION: u32 = 1;

pub const STATE_NAMES: [&str; STATES] = ["low", "middle", "high"];
/// The paper's rule for a factor's group: genes above this weight, and at most this many.
pub const MEMBER_WEIGHT: f32 = 0.002;
pub const MOST_MEMBERS: usize = 400;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    pub samples: usize,
    /// Whether normal samples took part in training.
    pub is_pooled: bool,
    /// The genes among which each sample's percentiles are taken; none if values are used as they are.
    pub ranked_genes: Vec<String>,
    pub genes: Vec<Gene>,
    /// The first layer's inputs are the genes; each other layer's are the factors below it.
    pub layers: Vec<Vec<Factor>>,
}
resource!(Model, "CorEx model");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gene {
    pub name: String,
    pub mean: f32,
    pub sd: f32,
}

/// States are in the order low, middle, high. With two states the middle one has a prior of zero.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Factor {
    pub tc: f64,
    pub prior: [f32; STATES],
    /// How many training samples were in each state.
    pub sizes: [usize; STATES],
    /// By falling weight.
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "StoredLink", into = "StoredLink")]
pub struct Link {
    pub input: usize,
    pub alpha: f32,
    /// Mutual information with the factor, less what chance gives.
    pub information: f32,
    pub odds: Odds,
}

/// Field names would double the size of the file.
type StoredLink = (usize, f32, f32, Odds);

impl From<StoredLink> for Link {
    fn from((input, alpha, information, odds): StoredLink) -> Self {
        Self { input, alpha, information, odds }
    }
}

impl From<Link> for StoredLink {
    fn from(link: Link) -> Self {
        (link.input, link.alpha, link.information, link.odds)
    }
}

impl Link {
    pub fn weight(&self) -> f32 {
        self.alpha * self.information
    }
}

/// What a factor says of some samples.
pub struct Reading {
    pub tc: f64,
    /// The log odds of the high state against the low one.
    pub scores: Vec<f32>,
    pub states: Vec<u8>,
    /// The share of the factor's weight that falls on measured inputs; NaN if it has no weight.
    pub coverage: f64,
}

impl Factor {
    pub fn members(&self) -> impl Iterator<Item = &Link> + Clone {
        self.links.iter().filter(|link| link.weight() > MEMBER_WEIGHT).take(MOST_MEMBERS)
    }

    fn read(&self, inputs: &Inputs) -> Reading {
        let measured = || self.links.iter().filter(|link| inputs.profiles[link.input].count > 0.0);
        let mut evidence = StateOdds::new(inputs, self.prior);
        measured().for_each(|link| evidence.add(link.input, link.alpha, &link.odds));
        let logs = evidence.log_odds();
        Reading {
            tc: evidence.conclude(STATES).1,
            scores: logs.iter().map(|logs| logs[2] - logs[0]).collect(),
            states: logs.iter().map(|&logs| likeliest(logs) as u8).collect(),
            coverage: f64::from(
                measured().map(Link::weight).sum::<f32>() / self.links.iter().map(Link::weight).sum::<f32>(),
            ),
        }
    }
}

/// Applies a layer to inputs by samples. Also gives the inputs of the layer above: the states as -1, 0 and 1.
pub fn read_layer(factors: &[Factor], values: &Array2<f32>) -> (Vec<Reading>, Array2<f32>) {
    // The family matters only in training.
    let inputs = Inputs::new(values, Family::Discrete, false);
    let readings: Vec<Reading> = factors.iter().map(|factor| factor.read(&inputs)).collect();
    let states = Array2::from_shape_fn((factors.len(), inputs.samples), |(factor, sample)| {
        let state = readings[factor].states[sample];
        let is_unknown = factors[factor].sizes[usize::from(state)] == 0 || readings[factor].coverage == 0.0;
        if is_unknown { f32::NAN } else { f32::from(state) - 1.0 }
    });
    (readings, states)
}

/// Whose means and standard deviations scale the genes.
#[derive(Clone, Copy, PartialEq)]
pub enum Scaling {
    Cohort,
    Training,
}

/// A factor's place in the hierarchy. Nodes are numbered through all layers, from the first layer up.
#[derive(Clone, Serialize, Deserialize)]
pub struct Node {
    pub name: String,
    /// From 1.
    pub layer: usize,
    /// The factor above that gives it the most weight, and that weight.
    pub parent: Option<(usize, f32)>,
}

impl Model {
    /// The setting that picks a model: by default the latest, of whichever study, since a model is made to be carried over.
    pub fn field() -> Field<Pick<Self>> {
        let latest = field::resource("CorEx model", "")
            .optional()
            .default_from(|form| form.scope.library.offered::<Self>().last().map(|pick| pick.name()));
        latest.and_then(|pick, _| pick.ok_or_else(|| error!("Run CorEx first, or add a saved {}.", Self::kind())))
    }

    pub fn product(&self) -> Product {
        #[derive(Serialize)]
        struct Stored<'a> {
            format: &'a str,
            version: u32,
            #[serde(flatten)]
            model: &'a Model,
        }
        let text = serde_json::to_string(&Stored { format: FORMAT, version: VERSION, model: self });
        Product { file_name: "corex-model.json".into(), text: text.expect("plain data always encodes") + "\n" }
    }

    /// Whether training could have given such a model.
    pub fn is_sound(&self) -> bool {
        let is_fair = |value: f32| value.abs() < 1e12;
        let is_sound_link = |link: &Link, inputs: usize| {
            link.input < inputs
                && (0.0..=1.0).contains(&link.alpha)
                && (0.0..1e12).contains(&link.information)
                && link.odds.as_flattened().iter().all(|&term| is_fair(term))
        };
        let is_sound_factor = |factor: &Factor, inputs: usize| {
            factor.prior[0].min(factor.prior[2]) > 0.0
                && factor.prior[1] >= 0.0
                && (factor.prior.iter().sum::<f32>() - 1.0).abs() < 1e-3
                && factor.links.iter().all(|link| is_sound_link(link, inputs))
                && factor.links.iter().map(|link| link.input).collect::<BTreeSet<_>>().len() == factor.links.len()
        };
        let input_counts = std::iter::once(self.genes.len()).chain(self.layers.iter().map(Vec::len));
        !self.layers.is_empty()
            && self.genes.is_sorted_by(|a, b| a.name < b.name)
            && self.genes.iter().all(|gene| is_fair(gene.mean) && gene.sd > 0.0 && is_fair(gene.sd))
            && self.layers.iter().zip(input_counts).all(|(layer, inputs)| {
                (1..=inputs).contains(&layer.len()) && layer.iter().all(|factor| is_sound_factor(factor, inputs))
            })
    }

    pub fn gene_names(&self) -> Vec<String> {
        self.genes.iter().map(|gene| gene.name.clone()).collect()
    }

    pub fn factors(&self) -> impl Iterator<Item = &Factor> {
        self.layers.iter().flatten()
    }

    /// The model's genes by a design's samples, adjusted and standardised; NaN where the study lacks them.
    pub fn standardised(&self, study: &Study, design: &Design, scaling: Scaling) -> Result<Array2<f32>> {
        let samples = &design.samples();
        let is_ranked = !self.ranked_genes.is_empty();
        let genes = study.genes_among(&if is_ranked { self.ranked_genes.clone() } else { self.gene_names() });
        let measured = submatrix(&study.values, &genes, samples);
        let mut measured = if is_ranked { percentiles(measured) } else { measured };
        design.adjust(&mut measured, Kept::Groups);
        let (mut values, mut found) = (Array2::from_elem((self.genes.len(), samples.len()), f32::NAN), 0);
        for (at, gene) in self.genes.iter().enumerate() {
            let Some(place) = study.gene(&gene.name).and_then(|gene| genes.binary_search(&gene).ok()) else { continue };
            let of_gene = measured.row(place).to_vec();
            let scale = if scaling == Scaling::Cohort { Gene::measure(&gene.name, &of_gene) } else { gene.clone() };
            if scale.sd > 0.0 && of_gene.iter().any(|value| !value.is_nan()) {
                found += 1;
                row_mut(&mut values, at)
                    .iter_mut()
                    .zip(of_gene)
                    .for_each(|(kept, x)| *kept = (x - scale.mean) / scale.sd);
            }
        }
        if 10 * found < self.genes.len() {
            let examples = |genes: &[String]| genes[..genes.len().min(3)].join(", ");
            fail!(
                "Only {found} of the model's {} genes (such as {}) are measured and vary in this study (whose genes are \
                 such as {}). At least a tenth must; use a study with the same kind of gene ids.",
                self.genes.len(),
                examples(&self.gene_names()),
                examples(&study.genes),
            );
        }
        Ok(values)
    }

    /// One reading for each node, from [`Self::standardised`] values.
    pub fn read(&self, mut values: Array2<f32>) -> Vec<Reading> {
        let read = |layer: &Vec<Factor>| {
            let (readings, states) = read_layer(layer, &values);
            values = states;
            readings
        };
        self.layers.iter().flat_map(read).collect()
    }

    pub fn nodes(&self) -> Vec<Node> {
        let (mut nodes, mut first_input) = (Vec::<Node>::new(), 0);
        for (factors, layer) in self.layers.iter().zip(1..) {
            let first = nodes.len();
            for (at, factor) in factors.iter().enumerate() {
                let name = if layer == 1 { format!("F{}", at + 1) } else { format!("L{layer}F{}", at + 1) };
                nodes.push(Node { name, layer, parent: None });
                for link in factor.members().filter(|_| layer > 1) {
                    let parent = &mut nodes[first_input + link.input].parent;
                    if parent.is_none_or(|(_, weight)| link.weight() > weight) {
                        *parent = Some((first + at, link.weight()));
                    }
                }
            }
            first_input = first;
        }
        nodes
    }

    /// Each node's genes. Those of an upper factor are the union of its children's, each with its largest weight.
    pub fn modules(&self) -> Vec<Module> {
        let nodes = self.nodes();
        let weighted_members = |factor: &Factor| factor.members().map(|link| (link.input, link.weight())).collect();
        let mut members: Vec<BTreeMap<usize, f32>> = self.layers[0].iter().map(weighted_members).collect();
        members.resize(nodes.len(), BTreeMap::new());
        let mut modules = Vec::new();
        for (at, Node { name, parent, .. }) in nodes.into_iter().enumerate() {
            let mut weighted: Vec<(usize, f32)> = std::mem::take(&mut members[at]).into_iter().collect();
            if let Some((parent, _)) = parent {
                for &(gene, weight) in &weighted {
                    members[parent].entry(gene).and_modify(|kept| *kept = kept.max(weight)).or_insert(weight);
                }
            }
            weighted.sort_by(|(_, a), (_, b)| b.total_cmp(a));
            let (genes, weights) =
                weighted.iter().map(|&(gene, weight)| (self.genes[gene].name.clone(), f64::from(weight))).unzip();
            modules.push(Module { name, genes, weights, edges: Vec::new() });
        }
        modules
    }
}

impl Gene {
    pub fn measure(name: &str, values: &[f32]) -> Self {
        let Moments { mean, sd, .. } = Moments::of(values);
        Self { name: name.into(), mean: mean as f32, sd: sd as f32 }
    }
}
