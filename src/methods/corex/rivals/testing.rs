//! Enrichment of each method's groups, and of random groups of the same sizes.

use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Shared, Task, Worker},
    numeric::random::Random,
    stats::tails::LnP,
    study::{GeneSet, GeneSets, Modules, Network},
    validate::enrichment::{EdgeIndex, SetIndex, Universe},
};

#[derive(Serialize, Deserialize)]
pub struct TestedGroup {
    /// The most enriched set, if any shares a gene with the group.
    pub set: String,
    pub set_q: LnP,
    pub edge_fold: f64,
    pub edge_p: LnP,
}

/// Gene sets and edges, as positions in the universe.
#[derive(Serialize, Deserialize)]
pub struct Known {
    universe: Vec<String>,
    sets: Vec<(String, Vec<u32>)>,
    edges: Vec<(u32, u32)>,
}

/// For each method, its real groups' tests and then those of each draw. All methods must have one universe.
pub async fn test_groups(
    job: &Job,
    methods: &[Modules],
    sets: &GeneSets,
    network: &Network,
    draws: usize,
    seed: u64,
) -> Vec<Vec<TestedGroup>> {
    let index = SetIndex::new(sets, &methods[0].universe);
    let position = |end: u32| index.universe.position(&network.genes[end as usize]);
    let known = Known {
        universe: methods[0].universe.clone(),
        sets: index.sets.iter().map(|indexed| (indexed.set.name.clone(), indexed.members.clone())).collect(),
        edges: network.edges.iter().filter_map(|&(a, b)| position(a).zip(position(b))).collect(),
    };
    let groups = |all: &Modules| all.modules.iter().map(|module| index.universe.positions(&module.genes)).collect();
    let task = TestGroups { known: job.share(known), groups: methods.iter().map(groups).collect(), draws, seed };
    job.stage("Testing real and random groups", 1.0, &task, methods.len() * (1 + draws)).await
}

#[derive(Serialize, Deserialize)]
pub struct TestGroups {
    known: Shared<Known>,
    groups: Vec<Vec<Vec<u32>>>,
    draws: usize,
    seed: u64,
}

fn rebuild(Known { universe, sets, edges }: &Known) -> (GeneSets, EdgeIndex) {
    let sets = sets.iter().cloned().map(|(name, members)| GeneSet { name, id: String::new(), members }).collect();
    let network = Network { genes: universe.clone(), edges: edges.clone(), confidences: Vec::new() };
    (GeneSets { genes: universe.clone(), sets }, EdgeIndex::new(&network, &Universe::new(universe)))
}

impl Task for TestGroups {
    type Output = Vec<TestedGroup>;

    fn run(&self, index: usize, worker: &Worker) -> Vec<TestedGroup> {
        let (sets, edges) = &*worker.derived(self.known, rebuild);
        let (set_index, mut random) =
            (SetIndex::new(sets, &sets.genes), Random::new(self.seed, "random groups", index));
        let (method, draw) = (index / (1 + self.draws), index % (1 + self.draws));
        let test = |real: &Vec<u32>| {
            let mut drawn =
                || random.subset(sets.genes.len(), real.len()).into_iter().map(|gene| gene as u32).collect();
            let group: Vec<u32> = if draw == 0 { real.clone() } else { drawn() };
            let (best, linked) = (set_index.test(&group).first().copied(), edges.test(&group));
            TestedGroup {
                set: best.map_or("", |best| set_index.name(best.set)).into(),
                set_q: best.map_or(LnP(0.0), |best| best.q),
                edge_fold: linked.fold(),
                edge_p: linked.p,
            }
        };
        self.groups[method].iter().map(test).collect()
    }
}
