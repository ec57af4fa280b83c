//! A result again, with other settings.

use serde::Serialize;
use tsify::Tsify;

use super::{Order, Run, Session, launch::prepare, plan::Stopped, reading::Bench, recipe::with_current_keys};
use crate::{
    Result,
    contract::{Scope, Values, cell_content},
    job::Journal,
    validate::recurrence,
};

/// Enough halves to tell a gene that recurs in most from one that recurs in few.
const HALF_SPLITS: usize = 5;

/// A change of settings that a result offers with one click.
#[derive(Clone, Serialize, Tsify)]
pub struct Rerun {
    pub label: &'static str,
    pub help: &'static str,
    pub changes: Values,
}

/// Each says what it would change of a result, if it applies.
const OFFERS: [fn(&Session, &Run) -> Option<Rerun>; 2] = [on_halves, for_cell_content];

fn on_halves(session: &Session, run: &Run) -> Option<Rerun> {
    let ranks_genes = session.catalogue.analysis(run.info.id).ok()?.ranks_genes;
    (ranks_genes && run.findings.table(recurrence::TABLE).is_none()).then(|| Rerun {
        label: "Rerun on halves",
        help: "Ranks random halves of the patients, to show how often each top gene recurs",
        changes: [("half-splits".into(), HALF_SPLITS.to_string())].into(),
    })
}

fn for_cell_content(session: &Session, run: &Run) -> Option<Rerun> {
    run.findings.design.as_ref()?;
    let covariates = run.recipe.settings.get("covariates")?;
    let scope = Scope { study: run.study.clone(), library: session.bundled_library(), ..Scope::default() };
    let mut names: Vec<String> = cell_content::offers(&scope).into_iter().map(|offer| offer.value).collect();
    if names.is_empty() || covariates.contains(cell_content::PREFIX) {
        return None;
    } else if !covariates.is_empty() {
        names.insert(0, covariates.clone());
    }
    Some(Rerun {
        label: "Adjust for cell content",
        help: "Runs it again with immune and stromal content as covariates, to show what is left without them",
        changes: [("covariates".into(), names.join(","))].into(),
    })
}

impl Session {
    pub(crate) fn reruns(&self, index: usize) -> Vec<Rerun> {
        let run = self.run(index);
        OFFERS.iter().filter(|_| run.is_complete).filter_map(|offer| offer(self, run)).collect()
    }

    /// A result's analysis, on its own study and inputs, with its settings but for `changes`. Those can name columns
    /// and results that the study has gained since.
    pub(crate) fn order_again(&self, index: usize, changes: &Values) -> Result<Order> {
        let run = self.run(index);
        let bench = if self.study().extends(&run.reading.study) {
            self.bench()
        } else {
            Bench { reading: run.reading.clone(), resources: run.at_hand.clone() }
        };
        // The rerun poses as a job that stopped before its first task. Such a job carries its own inputs, so it does not
        // matter whether they are still in the library.
        let stopped =
            Stopped { version: String::new(), journal: Journal::default(), inputs: run.inputs.clone(), result: None };
        let mut values = with_current_keys(&run.recipe.settings);
        values.extend(changes.clone());
        let mut order = Order { bench, stopped: Some(stopped), ..self.order(run.info.id, &values)? };

        let analysis = self.catalogue.analysis(run.info.id)?;
        let controls = prepare(analysis, &order.bench, &self.scope_for(&order)?, &values).controls;
        let has_effect = |key: &String| controls.iter().any(|control| control.is_shown && control.key == *key);
        order.values.retain(|key, _| changes.contains_key(key) || has_effect(key));
        Ok(order)
    }
}
