//! From settings to a running analysis.

use std::{cell::RefCell, rc::Rc};

use super::{Order, Recipe, Run, Session, halves::Halves, plan::Stopped, reading::Bench};
use crate::{
    Result,
    contract::{Analysis, Context, Control, Filter, Form, Purpose, Scope, Start, Values, field},
    error,
    job::Running,
    settings,
    study::Findings,
};

settings! {
    /// The settings that every analysis has.
    struct Common {
        /// To analyse some of the samples only, the clinical columns that pick them, separated by commas.
        _subset_column: () = Filter::columns("Limit samples by", "subset"),
        /// The values to keep, separated by commas. A sample needs one in each column. Write COLUMN=VALUE where in doubt.
        subset: Filter = Filter::values("Samples kept", "subset-column"),
        /// Fixes every random draw: the same seed gives the same bytes.
        seed: usize = field::count("Seed", 0..=u32::MAX as usize).default(1).advanced(),
    }
}

settings! {
    /// What an analysis that ranks genes has besides.
    struct Halving {
        /// Splits the patients in two at random this many times, ranks each half, and shows how often the top genes recur.
        half_splits: usize = field::count("Splits into halves", 0..=50).default(0).advanced(),
    }
}

impl Common {
    /// The scope as the analysis sees it.
    fn narrow(&self, scope: &Scope) -> Scope {
        let mut narrowed = Scope { seed: self.seed as u64, ..scope.clone() };
        if !self.subset.is_empty() {
            let samples: Vec<usize> = (0..scope.study.samples.len()).filter(|&at| self.subset.passes(at)).collect();
            narrowed.study = Rc::new(scope.study.select_samples(&samples));
        }
        narrowed
    }
}

/// A lesion that a setting names, such as `KEAP1_mutation`, is a column like any other.
pub(super) fn with_lesions_named(mut scope: Scope, values: &Values) -> Scope {
    if let Some(extended) = scope.study.with_lesions_named(values.values()) {
        scope.study = Rc::new(extended);
    }
    scope
}

/// The number of splits into halves.
fn read_halving(analysis: &Analysis, common: &mut Form) -> Result<usize> {
    Ok(if analysis.ranks_genes { common.check::<Halving>()?.half_splits } else { 0 })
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
    pub controls: Vec<Control>,
    typed: Values,
    /// Whatever the settings say of the result, even if some have a problem.
    pub run: Run,
    scope: Scope,
    half_splits: usize,
    start: Result<Start>,
}

pub(super) fn prepare(analysis: &Analysis, bench: &Bench, scope: &Scope, values: &Values) -> Prepared {
    let scope = &with_lesions_named(scope.clone(), values);
    let mut common = Form::new(scope, values);
    let checked = common.check::<Common>();
    let narrowed = checked.as_ref().map_or_else(|_| scope.clone(), |common| common.narrow(scope));
    let halving = read_halving(analysis, &mut common);
    let half_splits = *halving.as_ref().unwrap_or(&0);
    let mut form = Form::new(&narrowed, values);
    let start = checked.and(halving).and((analysis.prepare)(&mut form));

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
    Prepared { controls, typed, run, scope: narrowed, half_splits, start }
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
    pub(crate) fn form(&self, analysis: &str, values: &Values) -> Result<Vec<Control>> {
        let (analysis, scope) = (self.catalogue.analysis(analysis)?, with_lesions_named(self.scope(None), values));
        let mut common = Form::new(&scope, values);
        let narrowed = common.check::<Common>().map_or_else(|_| scope.clone(), |common| common.narrow(&scope));
        drop(read_halving(analysis, &mut common));
        let mut form = Form::new(&narrowed, values);
        drop((analysis.prepare)(&mut form));
        let suits = |control: &Control| analysis.info.purpose != Purpose::Simulate || control.key == "seed";
        Ok(form.controls.into_iter().chain(common.controls.into_iter().filter(suits)).collect())
    }

    /// The values that an analysis's form shows. Others may linger in it, and [`Self::start`] would refuse them.
    pub(crate) fn shown_values(&self, analysis: &str, values: &Values) -> Result<Values> {
        let controls = self.form(analysis, values)?;
        let is_shown = |key: &String| controls.iter().any(|control| control.is_shown && control.key == *key);
        Ok(values.clone().into_iter().filter(|(key, _)| is_shown(key)).collect())
    }

    /// Starts an analysis of the open study. A value that it has no use for is refused.
    pub(crate) fn start(&self, analysis: &str, values: &Values) -> Result<Started> {
        self.begin(self.order(analysis, values)?)
    }

    pub(crate) fn begin(&self, order: Order) -> Result<Started> {
        let expected = order.expected.clone();
        let started = self.begin_unchecked(order);
        let Some(expected) = expected else { return started };
        let explain = |error| expected.explain(error, &self.catalogue);
        let started = started.map_err(explain)?;
        expected.check_inputs(&started.unfinished.recipe.inputs).map_err(explain)?;
        Ok(started)
    }

    fn begin_unchecked(&self, mut order: Order) -> Result<Started> {
        let analysis = self.catalogue.analysis(&order.analysis)?;
        if analysis.needs_matrix && order.bench.reading.study.genes.is_empty() {
            return Err(match self.imported.open_question().and_then(|question| question.problem.as_ref()) {
                Some(question) => error!("The study is not ready. {question}"),
                None => error!("There is no expression matrix. Give one.").remedy("expression", "FILE"),
            });
        }
        let scope = self.scope_for(&order)?;
        let Prepared { controls, typed, run: mut unfinished, scope, half_splits, start } =
            prepare(analysis, &order.bench, &scope, &order.values);
        if let Some(key) = order.values.keys().find(|key| controls.iter().all(|control| control.key != **key)) {
            return Err(error!("{} has no setting \"{key}\". Take it out, or mend its spelling.", analysis.info.name));
        }
        let start = start?;
        unfinished.recipe.add_study(&order.bench.reading);
        unfinished.recipe.add_upstream(&unfinished.inputs, &order.bench.reading, self)?;

        let (preview, mut run) = (Rc::<RefCell<_>>::default(), unfinished.clone());
        let halves = Halves { catalogue: self.catalogue.clone(), scope: scope.clone(), splits: half_splits };
        let Scope { study, library, seed, .. } = scope;
        let mut running = Running::start(|job| {
            let (whole, rest) = (job.portion(halves.share_of_whole()), job.portion(1.0 - halves.share_of_whole()));
            let findings =
                start(Context { study, library, seed, job: whole, is_ranking_only: false, preview: preview.clone() });
            async move {
                let mut findings = findings.await?;
                halves.add_recurrence(&mut findings, &run.recipe, &rest).await?;
                #[cfg(test)]
                assert!(findings.is_sound_for(&run.study), "a project with this result would not open");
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
