//! Analyses that are to run, one after another.

use std::{collections::VecDeque, rc::Rc};

use super::{Reading, Recipe, Run, Session, reading::Bench, recipe::with_current_keys};
use crate::{
    Error, Result,
    contract::{Control, Input, Purpose, Scope, Values, covariates, endpoint},
    error, fail,
    formats::{export::tsv, source::Source},
    intake::{self, readers},
    job::Journal,
    study::{Origin, Ranking, Resource, Standing},
};

/// Beside the covariates and the endpoint, the settings that mean the same to every method.
const SHARED_KEYS: [&str; 13] = [
    "group",
    "case",
    "control",
    "paired",
    "regulators",
    "strata",
    "tissue",
    "per-patient",
    "any-units",
    "subset-column",
    "subset",
    "half-splits",
    "seed",
];

/// What is asked of a whole cohort. The quick analyses come first, so that there is soon something to read, and so that
/// every method's result has the Cox screen at hand.
const ALL: [&str; 8] = ["drivers", "differential", "survival", "discern", "sparrow", "influence", "idea", "corex"];

/// An analysis to run. It holds its study and files, so it means the same whatever is opened meanwhile.
#[derive(Clone)]
pub struct Order {
    pub analysis: String,
    pub(super) values: Values,
    pub(super) bench: Bench,
    /// The recipe that it repeats, if it repeats one.
    pub expected: Option<Recipe>,
    /// Whether the plan goes on if this fails.
    pub may_fail: bool,
    pub(super) stopped: Option<Stopped>,
}

/// What an analysis that stopped early had done.
#[derive(Clone)]
pub(super) struct Stopped {
    /// The version of Oncowire that did it.
    pub version: String,
    pub journal: Journal,
    pub inputs: Vec<Input>,
    pub result: Option<usize>,
}

pub type Plan = VecDeque<Order>;

/// An analysis that a study does not allow.
pub struct Skipped {
    pub analysis: &'static str,
    pub reason: Error,
}

impl Order {
    /// Where its early findings are kept, if it stopped with some.
    pub fn result(&self) -> Option<usize> {
        self.stopped.as_ref()?.result
    }

    /// Whether it stopped with finished tasks or early findings.
    pub fn has_work(&self) -> bool {
        self.stopped.as_ref().is_some_and(|stopped| !stopped.journal.is_empty() || stopped.result.is_some())
    }

    /// Whether a failure lies in a setting that the user gave, and not in what the study allows.
    pub fn is_to_blame_for(&self, error: &Error) -> bool {
        error.setting().is_some_and(|key| self.values.contains_key(key))
    }

    /// Fails, naming the tables, if it repeats a recipe and the result is not the recipe's.
    pub fn check(&self, run: &Run) -> Result<()> {
        self.expected.as_ref().map_or(Ok(()), |expected| expected.check_tables(&run.recipe))
    }

    /// Adds the finished tasks of another shard, unless that is of another run.
    pub fn merge(&mut self, other: Self) -> bool {
        let is_same_study = self.bench.reading.study.extends(&other.bench.reading.study);
        let is_same_run = is_same_study && (&self.analysis, &self.values) == (&other.analysis, &other.values);
        match (&mut self.stopped, other.stopped) {
            (Some(stopped), Some(other)) if is_same_run && stopped.version == other.version => {
                stopped.journal.merge(other.journal)
            }
            _ => return false,
        }
        true
    }
}

impl Session {
    /// An analysis of the open study.
    pub(crate) fn order(&self, analysis: &str, values: &Values) -> Result<Order> {
        let mut bench = self.bench();
        if self.catalogue.analysis(analysis)?.info.purpose == Purpose::Simulate {
            bench.reading = Rc::default();
        }
        Ok(Order {
            analysis: analysis.into(),
            values: with_current_keys(values),
            bench,
            expected: None,
            may_fail: false,
            stopped: None,
        })
    }

    /// Every analysis of [`ALL`] that the open study allows, then those that build on them, and last the findings.
    /// Each takes those of its `values` that it has a use for. One that is wrong fails the whole plan.
    pub(crate) fn plan_all(&self, values: impl Fn(&str) -> Values) -> Result<(Plan, Vec<Skipped>)> {
        let (mut plan, mut left_out) = (Plan::new(), Vec::new());
        for analysis in ALL {
            let info = self.catalogue.analysis(analysis)?.info;
            let order = self.order(info.id, &self.shown_values(info.id, &values(info.id))?)?;
            let controls = self.form(info.id, &order.values)?;
            let problems: Vec<Error> = controls.iter().filter_map(|control| control.error()).collect();
            if let Some(fault) = problems.iter().find(|problem| order.is_to_blame_for(problem)) {
                return Err(fault.clone());
            }
            // The form would ask for a column here, which explains nothing to someone who never saw the form.
            let is_unfilled = controls
                .iter()
                .find(|control| control.problem.is_some())
                .is_some_and(|control| control.value.is_empty());
            match problems
                .into_iter()
                .next()
                .map(|problem| if is_unfilled { error!("It needs {}.", info.needs) } else { problem })
            {
                None => plan.push_back(Order { may_fail: true, ..order }),
                Some(reason) => left_out.push(Skipped { analysis: info.id, reason }),
            }
        }
        if self.study().genes.is_empty() || plan.is_empty() {
            let reason = left_out.last().map(|left_out| left_out.reason.message.as_str());
            fail!("The study allows none of the analyses. {}", reason.unwrap_or_default());
        }
        if plan.iter().any(|order| order.analysis == "corex") {
            let order = self.order("programmes", &self.shown_values("programmes", &values("programmes"))?)?;
            plan.push_back(Order { may_fail: true, ..order });
        }
        plan.push_back(Order { may_fail: true, ..self.order("consensus", &Values::new())? });
        plan.push_back(self.order("findings", &Values::new())?);
        Ok((plan, left_out))
    }

    /// The settings that mean the same to every method of [`Self::plan_all`], each as the first method has it.
    pub(crate) fn shared_form(&self, values: &Values) -> Result<Vec<Control>> {
        let is_shared = |control: &Control| {
            SHARED_KEYS.iter().chain(&covariates::KEYS).chain(&endpoint::KEYS).any(|key| *key == control.key)
        };
        let mut controls: Vec<Control> = Vec::new();
        for control in [self.form("discern", values)?, self.form("survival", values)?].concat() {
            if is_shared(&control) && controls.iter().all(|earlier| earlier.key != control.key) {
                controls.push(control);
            }
        }
        Ok(controls)
    }

    /// A recipe's analysis, after those that it depends on, on the open study's files. The session stays as it is,
    /// even if the recipe reads those files in another way.
    pub(crate) fn plan_recipe(&self, recipe: &Recipe) -> Result<Plan> {
        let is_at_hand = |step: &&Recipe| self.kept.values().any(|kept| kept.run.recipe.tables == step.tables);
        let steps = recipe.upstream.iter().filter(|step| !is_at_hand(step)).chain([recipe]);
        let order = |step: &Recipe| {
            let mut order = Order { expected: Some(step.clone()), ..self.order(&step.analysis, &step.settings)? };
            if step.needs_study() {
                order.bench.reading = self.reading_for(step)?;
            }
            Ok(order)
        };
        steps.map(order).collect()
    }

    /// The open study as a recipe saw it: without later columns and, if need be, read by the recipe's decisions.
    pub(super) fn reading_for(&self, recipe: &Recipe) -> Result<Rc<Reading>> {
        let as_open = recipe.find_study(&self.reading);
        if as_open.is_ok() || self.sources.is_empty() || self.decisions == recipe.import {
            return as_open;
        }
        let mut decisions = self.decisions.clone();
        decisions.retain(|key, _| intake::is_about_a_file(key));
        decisions.extend(recipe.import.clone());
        let mut reread = self.clone();
        match reread.review(&self.sources, &decisions) {
            Ok(()) => recipe.find_study(&reread.reading),
            Err(_) => as_open,
        }
    }

    /// What an order's settings can name.
    pub(super) fn scope_for(&self, order: &Order) -> Result<Scope> {
        let mut scope = self.scope_of(&order.bench);
        // The results that it was started with may have been closed since.
        for Input { entry, standing, .. } in order.stopped.iter().flat_map(|stopped| &stopped.inputs) {
            scope.library.add([entry], standing);
        }
        // A result's table of genes can have been given as a file, which is not quite the result's own ranking.
        for (index, kept) in self.kept.iter().filter(|(_, kept)| order.expected.is_some() && kept.run.is_complete) {
            let Some(table) = kept.run.findings.table("genes") else { continue };
            let source = Source::from_bytes(format!("result-{}/genes.tsv", index + 1), tsv(table, &kept.run.study));
            for entry in readers::entries(&source.with_kind(Ranking::kind()), &self.gene_names()?, &Origin::User)? {
                scope.library.add([&Rc::new(entry.made_by(kept.run.recipe.to_json().into()))], &Standing::OnRequest);
            }
        }
        Ok(scope)
    }

    /// Keeps a plan that stopped early, if there is anything to go on with.
    pub(crate) fn set_aside(&mut self, plan: Plan) {
        if plan.len() > 1 || plan.front().is_some_and(Order::has_work) {
            self.paused.push(Rc::new(plan));
        }
    }

    /// Takes a plan out of [`Self::paused`].
    pub(crate) fn take_paused(&mut self, position: usize) -> Result<Plan> {
        if position >= self.paused.len() {
            return Err(error!("No such analysis is waiting to go on."));
        }
        Ok(Rc::unwrap_or_clone(self.paused.remove(position)))
    }
}
