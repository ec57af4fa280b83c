//! From settings to a running analysis.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use super::{Recipe, Run, Session, command::typed_settings};
use crate::{
    Result,
    contract::{Context, Control, Form, Offer, Purpose, Scope, Values, field},
    error, fail,
    job::{Journal, Running},
    settings,
    study::{Attribute, Findings, Modules, Ranking, Resource, Study},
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
            narrowed.study = Rc::new(scope.study.select(&(0..scope.study.genes.len()).collect::<Vec<_>>(), &samples));
        }
        narrowed
    }
}

/// An analysis under way, for a host to drive.
pub struct Started {
    pub running: Running<Result<Run>>,
    preview: Rc<RefCell<Option<Findings>>>,
    unfinished: Run,
    /// The study before any subset was taken.
    whole_study: Rc<Study>,
    pub(super) typed: Values,
}

/// An analysis that stopped early, with the tasks that it had finished.
#[derive(Clone)]
pub struct Paused {
    pub recipe: Recipe,
    pub study: Rc<Study>,
    pub journal: Journal,
    /// Where its early findings are kept.
    pub run: Option<usize>,
}

impl Started {
    /// The recipe so far, which lacks the digests of the results.
    pub fn recipe(&self) -> &Recipe {
        &self.unfinished.recipe
    }

    /// Early findings, if there are new ones.
    pub fn take_preview(&self) -> Option<Run> {
        Some(Run { findings: Rc::new(self.preview.take()?), ..self.unfinished.clone() })
    }

    pub fn pause(self, run: Option<usize>) -> Paused {
        Paused { recipe: self.unfinished.recipe, study: self.whole_study, journal: self.running.journal, run }
    }
}

impl Session {
    /// An analysis's settings with these values.
    pub fn form(&self, analysis: &str, values: &Values) -> Result<Vec<Control>> {
        let values = &self.with_defaults(analysis, values);
        let (analysis, scope) = (self.catalogue.analysis(analysis)?, self.scope(None));
        let mut common = Form::new(&scope, values);
        let narrowed = common.check::<Common>().map_or_else(|_| scope.clone(), |common| common.narrow(&scope));
        let mut own = Form::new(&narrowed, values);
        // The controls carry any problems.
        drop((analysis.prepare)(&mut own));
        let suits = |control: &Control| analysis.info.purpose != Purpose::Simulate || control.key == "seed";
        Ok(own.controls.into_iter().chain(common.controls.into_iter().filter(suits)).collect())
    }

    pub fn start(&self, analysis: &str, values: &Values) -> Result<Started> {
        self.start_in(
            self.scope(None),
            analysis,
            &self.with_defaults(analysis, values),
            self.imported.decisions.clone(),
        )
    }

    /// The consensus is of each analysis's latest whole result on the open study, unless others are named.
    fn with_defaults(&self, analysis: &str, values: &Values) -> Values {
        if analysis != "consensus" {
            return values.clone();
        }
        let own = self.runs.iter().filter(|(_, (run, _))| run.is_complete && self.imported.study.holds(&run.study));
        let latest: BTreeMap<&str, usize> = own.map(|(&index, (run, _))| (run.info.id, index)).collect();
        let runs =
            || self.runs.iter().filter(|(index, (run, _))| latest.get(run.info.id) == Some(index)).map(|pair| pair.1);
        let first_entries = |kind: &str, is_wanted: fn(&Run) -> bool| {
            let entries = runs().filter(|(run, _)| is_wanted(run)).map(|(_, entries)| entries);
            let names = entries.filter_map(|entries| Some(&*entries.iter().find(|entry| entry.kind == kind)?.name));
            names.collect::<Vec<_>>().join(",")
        };
        let defaults = [
            ("rankings", first_entries(Ranking::kind(), |run| run.info.purpose == Purpose::Discover)),
            ("modules", first_entries(Modules::kind(), |run| run.info.purpose == Purpose::Discover)),
            ("survival-ranking", first_entries(Ranking::kind(), |run| run.info.id == "survival")),
        ];
        let defaults = defaults.into_iter().filter(|pair| !pair.1.is_empty()).map(|(key, names)| (key.into(), names));
        defaults.chain(values.clone()).collect()
    }

    /// Starts a recipe's analysis on the open study, which must be the recipe's own.
    pub fn start_recipe(&self, recipe: &Recipe) -> Result<Started> {
        recipe.check_study(&self.imported.study)?;
        let started = self.start_in(self.scope(None), &recipe.analysis, &recipe.settings, recipe.import.clone())?;
        recipe.check_inputs(&started.unfinished.recipe.inputs)?;
        Ok(started)
    }

    pub fn resume(&self, Paused { recipe, study, journal, .. }: Paused) -> Result<Started> {
        let mut started =
            self.start_in(Scope { study, ..self.scope(None) }, &recipe.analysis, &recipe.settings, recipe.import)?;
        // Another version may compute, or write down, its tasks in another way.
        if recipe.oncowire == started.unfinished.recipe.oncowire {
            started.running.journal = journal;
        }
        Ok(started)
    }

    fn start_in(&self, scope: Scope, analysis: &str, values: &Values, import: Values) -> Result<Started> {
        let analysis = self.catalogue.analysis(analysis)?;
        let scope = match analysis.info.purpose {
            Purpose::Simulate => Scope { study: Rc::default(), ..scope },
            _ if scope.study.genes.is_empty() => fail!("There is no expression matrix. Give one with --expression."),
            _ => scope,
        };
        let mut common = Form::new(&scope, values);
        let narrowed = common.check::<Common>()?.narrow(&scope);
        let mut own = Form::new(&narrowed, values);
        let start = (analysis.prepare)(&mut own)?;
        let mut recipe = Recipe::new(analysis.info.id, import, &scope.study);
        recipe.add_settings(&common)?;
        recipe.add_settings(&own)?;

        let Scope { study, library, seed, .. } = narrowed.clone();
        let unfinished = Run {
            info: analysis.info,
            recipe,
            study: study.clone(),
            findings: Rc::default(),
            seed,
            is_complete: false,
        };
        let (preview, mut run) = (Rc::<RefCell<_>>::default(), unfinished.clone());
        let running = Running::start(|job| {
            let findings = start(Context { study, library, seed, job, preview: preview.clone() });
            async move {
                let findings = findings.await?;
                run.recipe.add_tables(&findings, &run.study);
                Ok(Run { findings: Rc::new(findings), is_complete: true, ..run })
            }
        });
        let typed = [&common, &own].into_iter().flat_map(typed_settings).collect();
        Ok(Started { running, preview, unfinished, whole_study: scope.study.clone(), typed })
    }

    /// Keeps a result made earlier from the open study.
    pub fn restore(&mut self, recipe: Recipe, findings: Findings) -> Result<usize> {
        let (info, scope) = (self.catalogue.analysis(&recipe.analysis)?.info, self.scope(None));
        recipe.check_study(&scope.study)?;
        let Scope { study, seed, .. } = Form::new(&scope, &recipe.settings).check::<Common>()?.narrow(&scope);
        self.keep(None, Run { info, recipe, study, findings: Rc::new(findings), seed, is_complete: true })
    }

    /// The published methods and the survival screen, as far as the open study allows them with these values.
    pub fn plan_all(&self, values: &Values) -> Result<Vec<&'static str>> {
        let (mut plan, mut first_problem) = (Vec::new(), None);
        for info in self.catalogue.analyses.iter().map(|analysis| analysis.info) {
            if info.purpose == Purpose::Discover || info.id == "survival" {
                match self.form(info.id, values)?.into_iter().find_map(|control| control.problem) {
                    None => plan.push(info.id),
                    problem => first_problem = first_problem.or(problem),
                }
            }
        }
        if self.imported.study.genes.is_empty() || plan.len() < 2 {
            fail!("The study allows fewer than two methods. {}", first_problem.unwrap_or_default());
        }
        Ok(plan)
    }
}
