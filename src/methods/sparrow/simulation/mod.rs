//! The paper's simulation: how many planted regulators are found, and how many false ones, beside the two lassos.

mod draw;
mod views;

use serde::{Deserialize, Serialize};

use self::draw::{SCENARIOS, Truth};
use super::{
    edges::{FitTargets, Pass, RESTARTS, Route},
    rivals::lasso::{self, Weights},
};
use crate::{
    Result,
    contract::{AnalysisInfo, Catalogue, Context, Purpose, field},
    fail, settings,
    study::{Findings, GeneList, Pick, Study, Table},
};

const INFO: AnalysisInfo = AnalysisInfo {
    id: "simulate-sparrow",
    name: "SPARROW simulation",
    question: "Does SPARROW find planted regulators with fewer false ones than the lasso?",
    needs: "nothing",
    citation: super::run::INFO.citation,
    purpose: Purpose::Simulate,
    revision: 3,
};

const METHODS: [&str; 3] = ["SPARROW", "LASSO1", "LASSO2"];

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run);
    catalogue.add_view(views::RATES, views::show_rates);
    catalogue.add_view(views::EFFECTS, views::show_effects);
}

settings! {
    pub struct Settings {
        /// Simulated genes in each scenario. The paper used 100.
        replicates: usize = field::count("Replicates", 1..=1000).default(100),
        /// The paper took its leukaemia cohort's regulators. Without a study, correlated ones are made up.
        own_regulators: bool = field::switch("Use the open study's regulators"),
        /// The regulators to take from the study.
        regulators: Pick<GeneList> = field::regulators().shown_if(|form| !is_made_up(form.value("own-regulators"))),
        /// The paper's cohort had 682.
        samples: usize = field::count("Samples", 100..=2000).default(682)
            .shown_if(|form| is_made_up(form.value("own-regulators"))).advanced(),
        /// The paper had 3,052.
        candidates: usize = field::count("Candidate regulators", 100..=4000).default(3052)
            .shown_if(|form| is_made_up(form.value("own-regulators"))).advanced(),
        /// The exact route follows the authors' program step by step, and is far slower.
        route: Route = Route::field().advanced(),
    }
}

fn is_made_up(own_regulators: &str) -> bool {
    !own_regulators.eq_ignore_ascii_case("true")
}

/// One method in one scenario, over all replicates.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct EdgeCounts {
    planted: usize,
    found: usize,
    true_found: usize,
}

impl EdgeCounts {
    fn power(&self) -> f64 {
        self.true_found as f64 / self.planted as f64
    }

    fn false_discovery_rate(&self) -> f64 {
        (self.found - self.true_found) as f64 / self.found.max(1) as f64
    }
}

#[derive(Serialize, Deserialize)]
struct Detail {
    /// By scenario and method.
    tallies: Vec<[EdgeCounts; 3]>,
    /// For each method in one replicate of the last scenario: (true, estimated) wherever either is not 0.
    effects: [Vec<(f64, f64)>; 3],
}

fn effects(truth: &Truth, found: &Weights) -> Vec<(f64, f64)> {
    let mut estimates = vec![0.0; truth.effects.len()];
    found.iter().for_each(|&(regulator, weight)| estimates[regulator as usize] = f64::from(weight) * truth.sd);
    truth.effects.iter().copied().zip(estimates).filter(|&pair| pair != (0.0, 0.0)).collect()
}

impl Settings {
    fn regulator_values(&self, study: &Study, seed: u64) -> Result<ndarray::Array2<f32>> {
        if !self.own_regulators {
            return Ok(draw::regulators(self.candidates, self.samples, seed));
        }
        let tumours = study.tumours();
        if tumours.len() < 100 {
            fail!(
                "The simulation needs a study of 100 tumours, and there are {}. Open one, or use made-up regulators.",
                tumours.len()
            );
        }
        let genes = study.usable_genes(&[&tumours]);
        let rows = self.regulators.load()?.as_regulators(study, &genes)?;
        Ok(study.standardised(&rows.iter().map(|&row| genes[row]).collect::<Vec<_>>(), &tumours))
    }
}

async fn run(settings: Settings, Context { study, seed, job, .. }: Context) -> Result<Findings> {
    let (data, truths) = draw::targets(settings.regulator_values(&study, seed)?, settings.replicates, seed);
    let data = std::sync::Arc::new(data);
    job.needs_memory(lasso::memory(&data));
    let (shared, route) = (job.share(data.clone()), settings.route);
    let share = route.cost() / (route.cost() + 10.0);
    let task = FitTargets { data: shared, restarts: RESTARTS, passes: vec![Pass::new(route, seed)] };
    let wiring = task.all(&job, "Running SPARROW", share, &data).await.remove(0);
    let lassos = lasso::fit_all(&job, 1.0 - share, shared, &data).await;

    let mut detail = Detail { tallies: vec![Default::default(); SCENARIOS.len()], effects: Default::default() };
    for (at, ((truth, spike), [first, second])) in truths.iter().zip(&wiring.targets).zip(lassos).enumerate() {
        let spike = spike.edges.iter().map(|edge| (edge.regulator as u32, edge.coefficient as f32)).collect();
        detail.effects = [spike, first, second].map(|found| effects(truth, &found));
        for (tally, effects) in detail.tallies[at / settings.replicates].iter_mut().zip(&detail.effects) {
            tally.planted += effects.iter().filter(|&&(planted, _)| planted != 0.0).count();
            tally.found += effects.iter().filter(|&&(_, found)| found != 0.0).count();
            tally.true_found += effects.iter().filter(|&&(planted, found)| planted != 0.0 && found != 0.0).count();
        }
    }
    let [few, many] = [0, 1].map(|scenario| detail.tallies[scenario][0]);
    let summary = format!(
        "With 12 and with 50 planted regulators, SPARROW's power is {:.2} and {:.2}, at false discovery rates of {:.3} and {:.3}.",
        few.power(),
        many.power(),
        few.false_discovery_rate(),
        many.false_discovery_rate()
    );
    let methods = format!(
        "On {} {} regulators in {} samples, {} genes were simulated in each of three scenarios. Each regulator had an \
         effect with probability 12/m or 50/m, drawn from N(0, 1); the noise was N(0, 1), or a quarter of the signal's \
         variance. SPARROW ({} route, {RESTARTS} restarts) called p < 0.05/m, and the lassos any non-zero weight after \
         ten-fold cross-validation. Counts were pooled over the genes.",
        data.regulators.len(),
        if settings.own_regulators { "measured" } else { "simulated, correlated" },
        data.samples(),
        settings.replicates,
        route.name()
    );
    let mut findings = Findings::new(summary, methods);
    findings.tables.push(detail.table());
    findings.set_detail(&detail);
    Ok(findings)
}

impl Detail {
    fn table(&self) -> Table {
        let tallies = || self.tallies.iter().flatten();
        Table::new("power", "Power and false discoveries")
            .text(
                "scenario",
                "How many regulators were planted, on average",
                SCENARIOS.iter().flat_map(|scenario| [scenario.name; 3]),
            )
            .text("method", "The method", SCENARIOS.iter().flat_map(|_| METHODS))
            .numbers("power", "Share of the planted regulators that were found", tallies().map(EdgeCounts::power))
            .numbers("fdr", "Share of those found that are false", tallies().map(EdgeCounts::false_discovery_rate))
            .counts("planted", "Over all replicates", tallies().map(|tally| tally.planted))
            .counts("found", "Over all replicates", tallies().map(|tally| tally.found))
    }
}
