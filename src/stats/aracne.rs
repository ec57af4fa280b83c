//! ARACNE (Margolin et al. 2006): significant mutual information, less the links that another regulator explains.
//!
//! If `j` acts on `g` only through `k`, then `j` tells less about `g` than either step of that path does. So the link
//! from `j` to `g` is dropped if `I(j, g) < (1 - tolerance) min(I(j, k), I(k, g))` for some other regulator `k`. All
//! links are judged on the unpruned graph. Any [`Estimator`] of information will do.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::job::{Job, Shared, Task, Worker, block, block_count, wire::packed};

const GENES_PER_TASK: usize = 32;

/// Measures information in a worker. Regulators and genes are numbered alike, as the rows of its data.
pub trait Estimator: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// For each gene, each regulator's information on it where that is significant. It is 0 elsewhere, and for a
    /// regulator with itself.
    fn significant(&self, regulators: &[usize], genes: &[usize], worker: &Worker) -> Vec<Vec<f32>>;
}

/// A significant dependence that no other regulator explains.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DirectLink {
    /// Its place among the regulators.
    pub regulator: usize,
    pub gene: usize,
    pub information: f32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Pruned {
    /// How many links there were before pruning.
    pub significant: u64,
    /// In order of gene.
    pub direct: Vec<DirectLink>,
}

/// The further bytes that a worker needs: the links among regulators, twice while it receives them.
pub fn memory(regulators: usize) -> u64 {
    8 * (regulators as u64).pow(2)
}

/// Links regulators to targets. Both are in rising order, and may overlap.
pub async fn find_links<E: Estimator>(
    job: &Job,
    estimator: E,
    regulators: &[usize],
    targets: &[usize],
    tolerance: f32,
) -> Pruned {
    let label = "Measuring mutual information";
    let other_targets = targets.iter().filter(|target| regulators.binary_search(target).is_err()).count();
    let share = regulators.len() as f64 / (regulators.len() + other_targets) as f64;

    let first = LinkRegulators { estimator, regulators: regulators.to_vec() };
    let blocks = job.stage(label, share, &first, block_count(regulators.len(), GENES_PER_TASK)).await;
    let values = blocks.into_iter().flat_map(|block| block.values).collect();
    let among_regulators = job.share(Information { regulator_count: regulators.len(), values });

    let LinkRegulators { estimator, regulators } = first;
    let second = LinkTargets { estimator, regulators, targets: targets.to_vec(), among_regulators, tolerance };
    let blocks = job.stage(label, 1.0 - share, &second, block_count(targets.len(), GENES_PER_TASK)).await;
    job.release(among_regulators);
    Pruned {
        significant: blocks.iter().map(|block| block.significant).sum(),
        direct: blocks.into_iter().flat_map(|block| block.direct).collect(),
    }
}

/// Rows of [`Estimator::significant`], one after another.
#[derive(Serialize, Deserialize)]
pub struct Information {
    pub regulator_count: usize,
    #[serde(with = "packed")]
    pub values: Vec<f32>,
}

impl Information {
    fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.regulator_count..][..self.regulator_count]
    }

    /// The two directions of a link can differ by rounding, and the stronger one explains others away.
    fn between(&self, one: usize, other: usize) -> f32 {
        self.row(one)[other].max(self.row(other)[one])
    }

    /// With a row for each regulator: those whose `links` to one gene stay. `as_regulator` is the gene's own row, if any.
    pub fn direct_regulators(&self, links: &[f32], as_regulator: Option<usize>, tolerance: f32) -> Vec<usize> {
        let strength = |rival: usize| as_regulator.map_or(links[rival], |gene| self.between(gene, rival));
        let mut rivals: Vec<(usize, f32)> =
            (0..links.len()).map(|rival| (rival, strength(rival))).filter(|&(_, strength)| strength > 0.0).collect();
        rivals.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let is_explained = |regulator: usize| {
            let is_stronger = |information: f32| (1.0 - tolerance) * information > links[regulator];
            let mut stronger = rivals.iter().take_while(|&&(_, strength)| is_stronger(strength));
            stronger.any(|&(rival, _)| is_stronger(self.between(regulator, rival)))
        };
        (0..links.len()).filter(|&regulator| links[regulator] > 0.0 && !is_explained(regulator)).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct LinkRegulators<E> {
    estimator: E,
    regulators: Vec<usize>,
}

impl<E: Estimator> Task for LinkRegulators<E> {
    type Output = Information;

    fn run(&self, index: usize, worker: &Worker) -> Information {
        let genes = &self.regulators[block(index, self.regulators.len(), GENES_PER_TASK)];
        let values = self.estimator.significant(&self.regulators, genes, worker).concat();
        Information { regulator_count: self.regulators.len(), values }
    }
}

/// Prunes each target's links where they are found. In thousands of samples most pairs are significant, and too many
/// to gather.
#[derive(Serialize, Deserialize)]
pub struct LinkTargets<E> {
    estimator: E,
    regulators: Vec<usize>,
    targets: Vec<usize>,
    among_regulators: Shared<Information>,
    tolerance: f32,
}

impl<E: Estimator> Task for LinkTargets<E> {
    type Output = Pruned;

    fn run(&self, index: usize, worker: &Worker) -> Pruned {
        let among_regulators = worker.get(self.among_regulators);
        let genes = &self.targets[block(index, self.targets.len(), GENES_PER_TASK)];
        let as_regulator = |gene: usize| self.regulators.binary_search(&gene).ok();
        let unmeasured: Vec<usize> = genes.iter().copied().filter(|&gene| as_regulator(gene).is_none()).collect();
        let mut measured = self.estimator.significant(&self.regulators, &unmeasured, worker).into_iter();

        let mut pruned = Pruned::default();
        for &gene in genes {
            let links = match as_regulator(gene) {
                Some(place) => among_regulators.row(place).to_vec(),
                None => measured.next().expect("each other gene has a row"),
            };
            pruned.significant += links.iter().filter(|&&information| information > 0.0).count() as u64;
            for regulator in among_regulators.direct_regulators(&links, as_regulator(gene), self.tolerance) {
                pruned.direct.push(DirectLink { regulator, gene, information: links[regulator] });
            }
        }
        pruned
    }
}
