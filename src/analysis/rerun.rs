//! A result again, with other settings.

use serde::Serialize;
use tsify::Tsify;

use super::{Order, Run, Session, launch::prepare, plan::Stopped, reading::Bench, recipe::with_current_keys};
use crate::{Result, contract::Values, job::Journal, validate::recurrence};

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
const OFFERS: [fn(&Session, &Run) -> Option<Rerun>; 1] = [on_halves];

fn on_halves(session: &Session, run: &Run) -> Option<Rerun> {
    let ranks_genes = session.catalogue.analysis(run.info.id).ok()?.ranks_genes;
    (ranks_genes && run.findings.table(recurrence::TABLE).is_none()).then(|| Rerun {
        label: "Rerun on halves",
        help: "Ranks random halves of the patients, to show how often each top gene recurs",
        changes: [("half-splits".into(), HALF_SPLITS.to_string())].into(),
    })
}

impl Session {
    pub fn reruns(&self, index: usize) -> Vec<Rerun> {
        let run = self.run(index);
        OFFERS.iter().filter(|_| run.is_complete).filter_map(|offer| offer(self, run)).collect()
    }

    /// A result's analysis, on its own study and inputs, with its settings but for `changes`. Those can name columns
    /// and results that the study has gained since.
    pub fn order_again(&self, index: usize, changes: &Values) -> Result<Order> {
        let run = self.run(index);
        let bench = if self.study().extends(&run.reading.study) {
            self.bench()
        } else {
            Bench { reading: run.reading.clone(), resources: run.at_hand.clone() }
        };
        // As if it had stopped before its first task: that keeps its inputs, though they may have been closed since.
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
