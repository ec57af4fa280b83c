//! The register of analyses, views and tasks.

use std::{cell::RefCell, pin::Pin, rc::Rc};

use serde::Serialize;
use tsify::Tsify;

use super::{Declared, Exhibit, Form, Scope};
use crate::{
    Result, error,
    job::{Job, Task, Tasks},
    study::{Findings, Library, Study},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    /// What every study starts with: what differs, and what is active.
    Describe,
    /// One of the published methods.
    Discover,
    /// A test of a result, or of the study's genes against outside evidence.
    Check,
    /// Other ways to answer a method's question.
    Rival,
    /// Puts other results together.
    Summarise,
    /// A paper's simulation. It needs no study.
    Simulate,
}

#[derive(Clone, Copy, Debug, Serialize, Tsify)]
pub struct AnalysisInfo {
    /// What recipes and links call it.
    pub id: &'static str,
    pub name: &'static str,
    /// What it answers, in a clinician's words.
    pub question: &'static str,
    /// What the study must have: "two groups".
    pub needs: &'static str,
    pub citation: &'static str,
    pub purpose: Purpose,
    /// Rises whenever the same recipe comes to give other numbers.
    pub revision: u32,
}

impl AnalysisInfo {
    /// The words that run it on the command line: `simulate-idea` is `simulate idea`.
    pub fn command(&self) -> Vec<&'static str> {
        match self.purpose {
            Purpose::Simulate => self.id.splitn(2, '-').collect(),
            _ => vec![self.id],
        }
    }
}

/// What a running analysis is given.
#[derive(Clone)]
pub struct Context {
    pub study: Rc<Study>,
    pub library: Library,
    pub seed: u64,
    pub job: Job,
    /// Set when only the first ranking will be read, as on halves of the study. Tests and controls can then be skipped.
    pub is_ranking_only: bool,
    /// Findings put here are shown while the job goes on.
    pub preview: Rc<RefCell<Option<Findings>>>,
}

/// An analysis whose settings have been checked.
pub type Start = Box<dyn FnOnce(Context) -> Pin<Box<dyn Future<Output = Result<Findings>>>>>;
type Show = Box<dyn FnOnce(&Scope) -> Result<Vec<Exhibit>>>;
/// Fills in a form and, if its settings are valid, returns what can then be done.
type Gate<T> = Box<dyn Fn(&mut Form) -> Result<T>>;

/// Work that runs as a job and yields findings with a recipe.
pub struct Analysis {
    pub info: AnalysisInfo,
    pub prepare: Gate<Start>,
    /// Whether it ranks genes from the samples of a design, and so can be repeated on halves of them.
    pub ranks_genes: bool,
    pub needs_matrix: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Tsify)]
pub struct ViewInfo {
    pub id: &'static str,
    /// Views with the same tab are shown one below the other.
    pub tab: &'static str,
    pub title: &'static str,
    #[serde(skip)]
    pub applies: fn(&Scope) -> bool,
}

/// A quick look at a result or a study. It should answer within 100 ms; slower work is an [`Analysis`].
///
/// The views of a result share their settings by key, so choosing a `gene` in one moves them all.
pub struct View {
    pub info: ViewInfo,
    pub prepare: Gate<Show>,
}

#[derive(Default)]
pub struct Catalogue {
    pub analyses: Vec<Analysis>,
    pub views: Vec<View>,
    pub tasks: Tasks,
}

impl Catalogue {
    pub fn add_analysis<S, F>(&mut self, info: AnalysisInfo, run: fn(S, Context) -> F) -> &mut Analysis
    where
        S: Declared + 'static,
        F: Future<Output = Result<Findings>> + 'static,
    {
        let prepare = move |form: &mut Form| -> Result<Start> {
            let settings = form.check()?;
            Ok(Box::new(move |context| Box::pin(run(settings, context))))
        };
        let needs_matrix = info.purpose != Purpose::Simulate;
        self.analyses.push(Analysis { info, prepare: Box::new(prepare), ranks_genes: false, needs_matrix });
        self.analyses.last_mut().expect("it was just added")
    }

    pub fn add_view<S: Declared + 'static>(&mut self, info: ViewInfo, show: fn(S, &Scope) -> Result<Vec<Exhibit>>) {
        let prepare = move |form: &mut Form| -> Result<Show> {
            let settings = form.check()?;
            Ok(Box::new(move |scope| show(settings, scope)))
        };
        self.views.push(View { info, prepare: Box::new(prepare) });
    }

    pub fn add_task<T: Task>(&mut self) {
        self.tasks.register::<T>();
    }

    pub fn analysis(&self, id: &str) -> Result<&Analysis> {
        let found = self.analyses.iter().find(|analysis| analysis.info.id == id);
        found.ok_or_else(|| error!("This version has no analysis called \"{id}\"."))
    }

    /// The views that suit a study or a result. Where several have one id, the first stands in for the others: so a
    /// method can give its own version of a general view.
    pub fn views_of(&self, scope: &Scope) -> Vec<&View> {
        let mut views: Vec<&View> = Vec::new();
        for view in self.views.iter().filter(|view| (view.info.applies)(scope)) {
            if views.iter().all(|earlier| earlier.info.id != view.info.id) {
                views.push(view);
            }
        }
        views
    }

    /// The view of this id that suits the scope, if one does.
    pub fn view(&self, id: &str, scope: &Scope) -> Option<&View> {
        self.views.iter().find(|view| view.info.id == id && (view.info.applies)(scope))
    }
}
