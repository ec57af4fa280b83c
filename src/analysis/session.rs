//! One user's work: the open study and the results so far. Both hosts are thin layers over this.

use std::{collections::BTreeMap, rc::Rc};

use super::{Panel, Paused, Recipe, Shown, neutral::with_neutral_ids};
use crate::{
    Result,
    contract::{AnalysisInfo, Catalogue, Control, Exhibit, Fact, Form, Scope, Values, ViewInfo},
    fail,
    formats::{
        bundle::Bundle,
        import::{Imported, import},
        readers,
        source::Source,
    },
    methods,
    study::{Entry, Findings, Library, Origin, Study},
    validate,
};

/// Every analysis, view and task.
pub fn catalogue() -> Catalogue {
    let mut catalogue = Catalogue::default();
    methods::register(&mut catalogue);
    let methods_own = catalogue.analyses.len();
    validate::register(&mut catalogue);
    // Within each purpose, what suits any method comes before what belongs to one.
    catalogue.analyses.rotate_left(methods_own);
    catalogue.analyses.sort_by_key(|analysis| analysis.info.purpose as u8);
    catalogue
}

/// A result, with the study and the recipe that made it.
#[derive(Clone)]
pub struct Run {
    pub info: AnalysisInfo,
    pub recipe: Recipe,
    pub study: Rc<Study>,
    pub findings: Rc<Findings>,
    pub seed: u64,
    /// False for early findings of a job that goes on, or was cancelled.
    pub is_complete: bool,
}

/// Cheap to clone, so a host can work on a copy and keep the original should anything go wrong.
///
/// ```
/// use oncowire::{analysis::Session, cli, contract::Values, formats::examples::example};
///
/// let mut session = Session::new(cli::bundle())?;
/// session.open(&(example("simulated")?.files)(&session.bundle), &Values::new())?;
/// let run = cli::Driver::quiet(2)?.run(&session, "survival", &Values::new())?;
/// assert_eq!(run.findings.rankings[0].genes.len(), 1000);
/// # Ok::<(), oncowire::Error>(())
/// ```
#[derive(Clone)]
pub struct Session {
    pub catalogue: Rc<Catalogue>,
    pub bundle: Bundle,
    pub imported: Rc<Imported>,
    pub paused: Option<Rc<Paused>>,
    /// The study's files, and the decisions that they were read with.
    pub(super) sources: Vec<Source>,
    pub(super) decisions: Values,
    pub(super) added: Vec<(Source, Vec<Rc<Entry>>)>,
    /// By index. Closing a result moves no other, since settings name them by number.
    pub(super) runs: BTreeMap<usize, (Run, Vec<Rc<Entry>>)>,
    /// While ids are hidden: each study with its stand-in.
    neutral: Option<Vec<(Rc<Study>, Rc<Study>)>>,
    bundled: Vec<Rc<Entry>>,
}

impl Session {
    pub fn new(bundle: Bundle) -> Result<Self> {
        let (catalogue, bundled) = (Rc::new(catalogue()), bundle.entries()?);
        let (imported, sources, decisions, added, runs) = Default::default();
        Ok(Self { catalogue, bundle, imported, paused: None, sources, decisions, added, runs, neutral: None, bundled })
    }

    /// Reads a study from files. Earlier results keep the study that they were made from.
    pub fn open(&mut self, sources: &[Source], decisions: &Values) -> Result<()> {
        self.imported = Rc::new(import(sources, decisions, &self.bundle)?);
        (self.sources, self.decisions) = (sources.to_vec(), decisions.clone());
        self.hide_ids(self.hides_ids());
        Ok(())
    }

    /// The part of the review that names no sample or file.
    pub(super) fn counts(&self) -> impl Iterator<Item = &Vec<Fact>> {
        self.imported
            .review
            .iter()
            .filter_map(|exhibit| if let Exhibit::Facts(facts) = exhibit { Some(facts) } else { None })
    }

    /// Adds a file to the library, and returns the name of its entry.
    pub fn add(&mut self, source: &Source) -> Result<String> {
        let entries = readers::entries(source, &self.bundle, Origin::User)?;
        let Some(first) = entries.first() else {
            fail!("{} cannot be read as a {}.", source.name, source.role.as_deref().unwrap_or("known kind of file"));
        };
        first.content()?;
        let name = first.name.clone();
        self.added.retain(|(old, _)| (&old.name, &old.role) != (&source.name, &source.role));
        self.added.push((source.clone(), entries));
        Ok(name)
    }

    /// The open study, or one of the results.
    pub fn scope(&self, run: Option<usize>) -> Scope {
        let added = self.added.iter().flat_map(|(_, entries)| entries);
        let from_runs = self.runs.values().flat_map(|(_, entries)| entries);
        let entries = self.bundled.iter().chain(&self.imported.entries).chain(added).chain(from_runs);
        let library = Library { entries: entries.cloned().collect() };
        match run.map(|index| self.run(index)) {
            Some(Run { info, study, findings, seed, .. }) => Scope {
                study: study.clone(),
                library,
                findings: findings.clone(),
                analysis: info.id.into(),
                seed: *seed,
            },
            None => Scope { study: self.imported.study.clone(), library, seed: 1, ..Scope::default() },
        }
    }

    /// Keeps a result, at the given index or else the next, and returns that. Its outputs join the library.
    pub fn keep(&mut self, index: Option<usize>, run: Run) -> Result<usize> {
        let index = index.unwrap_or(self.runs.last_key_value().map_or(0, |(last, _)| last + 1));
        let name = |own: &str| format!("{own} (result {})", index + 1);
        let mut entries = Vec::new();
        for (at, ranking) in run.findings.rankings.iter().enumerate() {
            let (name, findings) = (name(&ranking.name), run.findings.clone());
            entries.push(Entry::new(&name, &name, Origin::Result, move || Ok(findings.rankings[at].clone())));
        }
        for (at, modules) in run.findings.modules.iter().enumerate() {
            let (name, findings) = (name(&modules.name), run.findings.clone());
            entries.push(Entry::new(&name, &name, Origin::Result, move || Ok(findings.modules[at].clone())));
        }
        for product in &run.findings.products {
            let source =
                Source::from_bytes(format!("result-{}-{}", index + 1, product.file_name), product.text.as_str());
            entries.extend(readers::entries(&source, &self.bundle, Origin::Result)?);
        }
        self.runs.insert(index, (run, entries));
        self.hide_ids(self.hides_ids());
        Ok(index)
    }

    /// Forgets a result, with any unfinished work that belongs to it.
    pub fn close(&mut self, index: usize) {
        self.runs.remove(&index);
        self.paused.take_if(|paused| paused.run == Some(index));
        self.hide_ids(self.hides_ids());
    }

    pub fn run_indices(&self) -> Vec<usize> {
        self.runs.keys().copied().collect()
    }

    /// Makes every view and export show neutral sample ids, or the real ones again.
    pub fn hide_ids(&mut self, hide: bool) {
        let (known, mut stand_ins) = (self.neutral.take().unwrap_or_default(), Vec::new());
        for study in self.runs.values().map(|(run, _)| &run.study).chain([&self.imported.study]).filter(|_| hide) {
            let pair = stand_ins.iter().chain(&known).find(|pair| Rc::ptr_eq(&pair.0, study)).cloned();
            stand_ins.push(pair.unwrap_or_else(|| (study.clone(), Rc::new(with_neutral_ids(study)))));
        }
        self.neutral = hide.then_some(stand_ins);
    }

    pub fn hides_ids(&self) -> bool {
        self.neutral.is_some()
    }

    /// The study, or its stand-in while ids are hidden.
    pub fn presented(&self, study: &Rc<Study>) -> Rc<Study> {
        self.neutral.iter().flatten().find(|pair| Rc::ptr_eq(&pair.0, study)).map_or(study, |pair| &pair.1).clone()
    }

    pub fn run(&self, index: usize) -> &Run {
        &self.runs[&index].0
    }

    pub fn views(&self, run: Option<usize>) -> Vec<ViewInfo> {
        let scope = self.scope(run);
        self.catalogue.views.iter().map(|view| view.info).filter(|info| (info.applies)(&scope)).collect()
    }

    /// A view's settings before any study is open.
    pub fn view_controls(&self, view: &str) -> Result<Vec<Control>> {
        let (scope, values) = (self.scope(None), Values::new());
        let mut form = Form::new(&scope, &values);
        drop((self.catalogue.view(view)?.prepare)(&mut form));
        Ok(form.controls)
    }

    /// A view of the study or of a result.
    pub fn show(&self, run: Option<usize>, view: &str, values: &Values) -> Result<Shown> {
        let (view, scope) = (self.catalogue.view(view)?, self.scope(run));
        let scope = Scope { study: self.presented(&scope.study), ..scope };
        let mut values = values.clone();
        // People ask for HER2, and the study knows it as ERBB2.
        if let Some(gene) = values.get_mut("gene").filter(|gene| scope.study.gene(gene).is_none()) {
            let symbol = self.bundle.gene_names()?.resolve(gene);
            if scope.study.gene(&symbol).is_some() {
                *gene = symbol;
            }
        }
        let mut form = Form::new(&scope, &values);
        let exhibits = (view.prepare)(&mut form).and_then(|show| show(&scope));
        let problem = exhibits.as_ref().err().map(ToString::to_string);
        let panels = Panel::render(exhibits.unwrap_or_default().iter(), &scope.study);
        Ok(Shown { controls: form.controls, panels, problem })
    }
}
