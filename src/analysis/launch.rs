//! From settings to a running analysis.

use std::{cell::RefCell, rc::Rc};

use super::{Order, Recipe, Run, Session, plan::Stopped, reading::Bench};
use crate::{
    Result,
    contract::{Analysis, Context, Control, Form, Offer, Purpose, Scope, Start, Values, field},
    error,
    job::Running,
    settings,
    study::{Attribute, Findings},
};

settings! {
    /// The settings that every analysis has.
    struct Common {
        /// To analyse some of the samples only, the clinical column that picks them.
        subset_column: Option<Attribute> = field::column("Limit samples by", Attribute::is_category).optional().advanced(),
        /// The values of that column whose samples are kept, separated by commas.
        subset: Vec<usize> = field::several_of("Samples kept", subset_offers)
            .and_then(|levels, form| match (levels.is_empty(), form.value("subset-column").is_empty()) {
                (true, false) => Err(error!("Choose at least one value.")),
                _ => Ok(levels),
            })
            .shown_if(|form| !form.value("subset-column").is_empty() || form.given("subset").is_some_and(|given| !given.is_empty()))
            .advanced(),
        /// Fixes every random draw: the same seed gives the same bytes.
        seed: usize = field::count("Seed", 0..=u32::MAX as usize).default(1).advanced(),
    }
}

fn subset_offers(form: &Form) -> Vec<Offer> {
    let levels = form.scope.study.clinical.attribute(form.value("subset-column")).map(Attribute::levels);
    levels
        .unwrap_or_default()
        .into_iter()
        .map(|(level, count)| Offer::new(level, format!("{level} ({count})")))
        .collect()
}

impl Common {
    /// The scope as the analysis sees it.
    fn narrow(&self, scope: &Scope) -> Scope {
        let mut narrowed = Scope { seed: self.seed as u64, ..scope.clone() };
        if let Some(column) = &self.subset_column {
            let mut samples: Vec<usize> =
                self.subset.iter().flat_map(|&level| column.samples_with(column.levels()[level].0)).collect();
            samples.sort_unstable();
            samples.dedup();
            narrowed.study = Rc::new(scope.study.select_samples(&samples));
        }
        narrowed
    }
}

/// An analysis under way, for a host to drive.
pub struct Started {
    pub running: Running<Result<Run>>,
    /// The settings that a person would type: the main ones, and any other that was changed.
    pub typed: Values,
    preview: Rc<RefCell<Option<Findings>>>,
    unfinished: Run,
    order: Order,
}

impl Started {
    /// The result so far. It has no findings, and its recipe lacks their digests.
    pub fn unfinished(&self) -> &Run {
        &self.unfinished
    }

    pub fn order(&self) -> &Order {
        &self.order
    }

    /// Early findings, if there are new ones.
    pub fn take_preview(&self) -> Option<Run> {
        Some(Run { findings: Rc::new(self.preview.take()?), ..self.unfinished.clone() })
    }

    /// An order that goes on from here. `result` is where the early findings are kept.
    pub fn pause(self, result: Option<usize>) -> Order {
        let Run { recipe, inputs, .. } = self.unfinished;
        let stopped = Stopped { version: recipe.oncowire, journal: self.running.journal, inputs, result };
        Order { values: recipe.settings, stopped: Some(stopped), ..self.order }
    }
}

/// One pass over all the settings of an analysis.
pub(super) struct Prepared {
    controls: Vec<Control>,
    typed: Values,
    /// Whatever the settings say of the result, even if some have a problem.
    pub run: Run,
    scope: Scope,
    start: Result<Start>,
}

pub(super) fn prepare(analysis: &Analysis, bench: &Bench, scope: &Scope, values: &Values) -> Prepared {
    let mut common = Form::new(scope, values);
    let checked = common.check::<Common>();
    let narrowed = checked.as_ref().map_or_else(|_| scope.clone(), |common| common.narrow(scope));
    let mut form = Form::new(&narrowed, values);
    let start = checked.and((analysis.prepare)(&mut form));

    let mut recipe = Recipe::new(analysis.info);
    let start = start.and_then(|start| {
        for form in [&common, &form] {
            form.check_nothing_is_ignored()?;
            recipe.add_settings(form)?;
        }
        Ok(start)
    });
    let run = Run {
        info: analysis.info,
        recipe,
        reading: bench.reading.clone(),
        study: narrowed.study.clone(),
        endpoint: form.endpoint(),
        inputs: form.inputs.clone(),
        at_hand: scope.library.user_entries_at_hand(),
        findings: Rc::default(),
        seed: narrowed.seed,
        is_complete: false,
    };
    let typed = [&common, &form].into_iter().flat_map(typed_settings).collect();
    let controls = form.controls.into_iter().chain(common.controls).collect();
    Prepared { controls, typed, run, scope: narrowed, start }
}

fn typed_settings(form: &Form) -> Values {
    let typed = form.controls.iter().filter(|control| {
        control.is_shown && (form.given(&control.key).is_some() || !control.is_advanced && !control.value.is_empty())
    });
    let named = typed.map(|control| {
        let inputs = form.inputs.iter().filter(|input| input.role == control.key);
        let names: Vec<&str> = inputs.map(|input| input.entry.name.as_str()).collect();
        (control.key.clone(), if names.is_empty() { control.value.clone() } else { names.join(",") })
    });
    named.collect()
}

impl Session {
    /// An analysis's settings with these values. The controls carry any problems.
    pub fn form(&self, analysis: &str, values: &Values) -> Result<Vec<Control>> {
        let (analysis, scope) = (self.catalogue.analysis(analysis)?, self.scope(None));
        let mut common = Form::new(&scope, values);
        let narrowed = common.check::<Common>().map_or_else(|_| scope.clone(), |common| common.narrow(&scope));
        let mut form = Form::new(&narrowed, values);
        drop((analysis.prepare)(&mut form));
        let suits = |control: &Control| analysis.info.purpose != Purpose::Simulate || control.key == "seed";
        Ok(form.controls.into_iter().chain(common.controls.into_iter().filter(suits)).collect())
    }

    /// The values that an analysis's form shows. Others may linger in it, and [`Self::start`] would refuse them.
    pub fn shown_values(&self, analysis: &str, values: &Values) -> Result<Values> {
        let controls = self.form(analysis, values)?;
        let is_shown = |key: &String| controls.iter().any(|control| control.is_shown && control.key == *key);
        Ok(values.clone().into_iter().filter(|(key, _)| is_shown(key)).collect())
    }

    /// Starts an analysis of the open study. A value that it has no use for is refused.
    pub fn start(&self, analysis: &str, values: &Values) -> Result<Started> {
        self.begin(self.order(analysis, values)?)
    }

    pub fn begin(&self, order: Order) -> Result<Started> {
        let expected = order.expected.clone();
        let started = self.begin_unchecked(order);
        let Some(expected) = expected else { return started };
        let started = started.map_err(|error| expected.explain(error, &self.catalogue))?;
        expected.check_inputs(&started.unfinished.recipe.inputs)?;
        Ok(started)
    }

    fn begin_unchecked(&self, mut order: Order) -> Result<Started> {
        let analysis = self.catalogue.analysis(&order.analysis)?;
        if analysis.info.purpose != Purpose::Simulate && order.bench.reading.study.genes.is_empty() {
            return Err(error!("There is no expression matrix. Give one.").remedy("expression", "FILE"));
        }
        let scope = self.scope_for(&order)?;
        let Prepared { controls, typed, run: mut unfinished, scope, start } =
            prepare(analysis, &order.bench, &scope, &order.values);
        if let Some(key) = order.values.keys().find(|key| controls.iter().all(|control| control.key != **key)) {
            return Err(error!("{} has no setting \"{key}\". Take it out, or mend its spelling.", analysis.info.name));
        }
        let start = start?;
        unfinished.recipe.add_study(&order.bench.reading);
        unfinished.recipe.add_upstream(&unfinished.inputs, &order.bench.reading, self)?;

        let Scope { study, library, seed, .. } = scope;
        let (preview, mut run) = (Rc::<RefCell<_>>::default(), unfinished.clone());
        let mut running = Running::start(|job| {
            let findings = start(Context { study, library, seed, job, preview: preview.clone() });
            async move {
                let findings = findings.await?;
                run.recipe.add_tables(&findings, &run.study);
                Ok(Run { findings: Rc::new(findings), is_complete: true, ..run })
            }
        });
        // Another version may compute, or write down, its tasks in another way.
        if let Some(stopped) = order.stopped.as_mut().filter(|stopped| stopped.version == unfinished.recipe.oncowire) {
            running.journal = std::mem::take(&mut stopped.journal);
        }
        Ok(Started { running, typed, preview, unfinished, order })
    }
}
