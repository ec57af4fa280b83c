//! The simulation from settings to findings.

use serde::{Deserialize, Serialize};

use super::{
    graphs::Kind,
    trial::{Condition, Planting, Trial, Trials, World},
};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Purpose, field, nested},
    methods::influence::{
        CITATION,
        design::{LANES, Model, Scaling},
        fit::Selection,
    },
    numeric::{
        random::Random,
        rank::{quantile, sorted},
    },
    settings,
    study::{Findings, Table},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "simulate-influence",
    name: "EGO simulation",
    question: "Does EGO find genes of influence that were planted in a network?",
    needs: "nothing",
    citation: CITATION,
    purpose: Purpose::Simulate,
    revision: 1,
};

pub const PLANTED: [usize; 5] = [10, 20, 30, 40, 50];
pub const DAMAGE: [i32; 5] = [0, 1, 10, 25, 50];
/// (fitted, data)
pub const PAIRINGS: [(Model, Model); 4] =
    [(Model::Ego, Model::Ego), (Model::Ego, Model::Fd), (Model::Fd, Model::Fd), (Model::Fd, Model::Ego)];

settings! {
    pub struct Settings {
        /// The paper's network is not available. Real ones have many genes with a single neighbour.
        graph: Kind = field::choice("Network", &[
            ("leafy", "Power law with many leaves", Kind::Leafy),
            ("preferential", "Preferential attachment, no leaves", Kind::Preferential),
        ]),
        /// The paper's recipe gives no signal if read literally. These are two readings that do.
        reading: bool = field::choice("Reading", &[
            ("normalised", "Normalised matrices, as for patients", true),
            ("binary", "0/1 matrices, standardised", false),
        ]),
        /// Simulated patients for each condition. The paper has 100.
        repeats: usize = field::count("Repeats", 1..=1000).default(8),
        /// The number of genes in the network.
        genes: usize = field::count("Genes", 500..=12_000).default(7708).advanced(),
        /// Planted influences are uniform between a fifth of this and all of it.
        strength: f64 = field::number("Strength", 0.01..=1000.0)
            .default_from(|form| Some(if form.value("reading").eq_ignore_ascii_case("binary") { "1" } else { "10" }.into()))
            .advanced(),
        /// The standard deviation of the noise.
        noise: f64 = field::number("Noise", 0.001..=10.0).default(0.084).advanced(),
        selection: Selection = nested(),
    }
}

#[derive(Serialize, Deserialize)]
pub struct Results {
    /// The network and the reading, to label each figure.
    pub label: String,
    pub is_normalised: bool,
    pub mixings: Vec<f64>,
    conditions: Vec<(Condition, Vec<Trial>)>,
}

impl Results {
    pub fn trials(&self, condition: Condition) -> &[Trial] {
        self.conditions.iter().find(|(listed, _)| *listed == condition).map_or(&[], |(_, trials)| trials)
    }

    /// A quantile of the areas under the precision-recall curves.
    pub fn area(&self, condition: Condition, share: f64) -> f64 {
        quantile(&sorted(&self.trials(condition).iter().map(|trial| trial.chosen.area).collect::<Vec<_>>()), share)
    }

    fn table(&self) -> Table {
        let all = || self.conditions.iter().map(|(condition, _)| *condition);
        let areas = |share| all().map(move |condition| self.area(condition, share));
        Table::new("recovery", "Recovery of planted genes")
            .text("fitted", "The model that was fitted", all().map(|one| one.fitted.name()))
            .text("data", "The model that made the data", all().map(|one| one.data.name()))
            .counts("planted", "Genes of influence", all().map(|one| one.planted))
            .numbers("edges", "Percentage of false edges or, if negative, of missing ones", all().map(|one| one.damage))
            .numbers("aupr", "Median area under the precision-recall curve", areas(0.5))
            .numbers("aupr_low", "Its lower quartile", areas(0.25))
            .numbers("aupr_high", "Its upper quartile", areas(0.75))
    }
}

pub async fn run(settings: Settings, Context { seed, job, .. }: Context) -> Result<Findings> {
    let Settings { graph, reading: is_normalised, repeats, genes, strength, noise, selection } = settings;
    let topology = graph.draw(genes, &mut Random::new(seed, "simulated network", 0));
    let (edges, leaves) = (topology.edge_count(), (0..genes).filter(|&node| topology.degree(node) == 1).count());
    let paired = PAIRINGS
        .iter()
        .flat_map(|&(fitted, data)| PLANTED.map(|planted| Condition { planted, data, fitted, damage: 0 }));
    let damaged = [-1, 1].into_iter().flat_map(|sign| {
        DAMAGE[1..].iter().map(move |percent| Condition { damage: sign * percent, ..Condition::CENTRAL })
    });
    let conditions: Vec<Condition> = paired.chain(damaged).collect();

    job.needs_memory(200_000_000);
    let world =
        job.share(World { topology, scaling: Scaling { by_degree: is_normalised, standardised: !is_normalised } });
    let task = Trials { world, planting: Planting { strength, noise }, selection, conditions, repeats, seed };
    let trials = job
        .divided(true)
        .stage("Fitting simulated patients", 1.0, &task, task.conditions.len() * repeats.div_ceil(LANES))
        .await
        .concat();

    let network = if graph == Kind::Leafy { "power-law" } else { "preferential-attachment" };
    let matrices = if is_normalised { "normalised matrices" } else { "0/1 matrices with standardised columns" };
    let results = Results {
        label: format!("A {network} network, {matrices}, strength {strength}; {repeats} repeats"),
        is_normalised,
        mixings: task.selection.mixing.clone(),
        conditions: task.conditions.iter().copied().zip(trials.chunks(repeats).map(<[Trial]>::to_vec)).collect(),
    };
    let summary = format!(
        "With 30 planted genes, EGO's median area under the precision-recall curve is {:.2}. The paper reports about 0.9.",
        results.area(Condition::CENTRAL, 0.5)
    );
    let methods = format!(
        "A {network} network of {genes} genes and {edges} edges was drawn, in which {leaves} genes have one neighbour. In \
         each of {repeats} repeats, 10 to 50 genes were given influences uniform between 0.2 and 1 times {strength}, \
         spread by {matrices}, and normal noise of standard deviation {noise} was added. Genes were ranked by the summed \
         size of their fitted influences. {}",
        task.selection.describe()
    );
    let mut findings = Findings::new(summary, methods);
    findings.cautions.push(
        "The paper's equations and network were not available. The model, the network and the strength of the planted \
         genes are reconstructed."
            .into(),
    );
    findings.tables.push(results.table());
    findings.set_detail(&results);
    Ok(findings)
}
