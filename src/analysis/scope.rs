//! What a form or a view can see of the session.

use std::rc::Rc;

use super::{Reading, Session, reading::Bench, session::KeptRun};
use crate::{
    Result,
    contract::{Finished, Form, Scope, Symbols, Values},
    error,
    study::{Entry, Library, Resource, Standing},
};

impl Session {
    /// The open study, or one of the results.
    pub(crate) fn scope(&self, result: Option<usize>) -> Scope {
        let Some(index) = result else { return self.scope_of(&self.bench()) };
        let KeptRun { run, outputs } = &self.kept[&index];
        Scope {
            study: run.study.clone(),
            library: self.library(&run.reading, run.at_hand.iter().chain(outputs)),
            result,
            findings: run.findings.clone(),
            analysis: run.info.id.into(),
            endpoint: run.endpoint.clone(),
            seed: run.seed,
            results: Vec::new(),
            symbols: Some(self.symbols()),
        }
    }

    /// A list, network or collection of the open study's library, by the name that settings give it.
    pub fn resource<T: Resource>(&self, name: &str) -> Result<Rc<T>> {
        self.scope(None).library.find(name).ok_or_else(|| error!("There is no {} called {name}.", T::kind()))?.load()
    }

    /// Whether a result's genes and samples are those of the open study.
    pub(crate) fn is_of_open_study(&self, index: usize) -> bool {
        self.run(index).reading.number == self.reading.number
    }

    pub(super) fn bench(&self) -> Bench {
        let added = self.added.iter().filter(|added| added.study == self.reading.number);
        let resources = self.imported.entries.iter().chain(added.flat_map(|added| &added.entries));
        Bench { reading: self.reading.clone(), resources: resources.cloned().collect() }
    }

    pub(super) fn scope_of(&self, Bench { reading, resources }: &Bench) -> Scope {
        let is_of_study = |kept: &KeptRun| kept.run.is_complete && reading.agrees_with(&kept.run.reading);
        let results: Vec<(&usize, &KeptRun)> = self.kept.iter().filter(|(_, kept)| is_of_study(kept)).collect();
        let outputs = results.iter().flat_map(|(_, kept)| &kept.outputs);
        let finished = results.iter().map(|&(&index, KeptRun { run, .. })| Finished {
            index,
            info: run.info,
            study: run.study.clone(),
            findings: run.findings.clone(),
        });
        Scope {
            study: reading.study.clone(),
            library: self.library(reading, resources.iter().chain(outputs)),
            seed: 1,
            results: finished.collect(),
            symbols: Some(self.symbols()),
            ..Scope::default()
        }
    }

    fn symbols(&self) -> Symbols {
        let bundle = self.bundle.clone();
        Rc::new(move |name| bundle.gene_names().map_or(name.into(), |names| names.resolve(name)))
    }

    pub(super) fn bundled_library(&self) -> Library {
        let mut library = Library::default();
        library.add(&self.bundled, &Standing::AtHand);
        library
    }

    /// What is bundled or `at_hand`, then whatever else the user could pick.
    fn library<'a>(&self, reading: &Reading, at_hand: impl Iterator<Item = &'a Rc<Entry>>) -> Library {
        let mut library = self.bundled_library();
        library.add(at_hand, &Standing::AtHand);
        library.add(&self.imported.entries, &Standing::OnRequest);
        library.add(self.added.iter().flat_map(|added| &added.entries), &Standing::OnRequest);
        for KeptRun { run, outputs } in self.kept.values().filter(|kept| kept.run.is_complete) {
            library.add(outputs, &reading.standing_of(&run.reading));
        }
        library
    }

    /// The entries that a result's views pick when nothing is chosen.
    pub(super) fn view_defaults(&self, index: usize) -> Vec<Rc<Entry>> {
        let (scope, values, mut entries) = (self.scope(Some(index)), Values::new(), Vec::new());
        for view in self.catalogue.views_of(&scope) {
            let mut form = Form::new(&scope, &values);
            drop((view.prepare)(&mut form));
            entries.extend(form.picked);
        }
        entries
    }

    /// Lets a result's views take the open study's files and other results by default. This is for one command, whose
    /// every file was named on purpose.
    pub(crate) fn share_study_with(&mut self, index: usize) {
        let library = self.scope(None).library;
        let KeptRun { run, outputs } = self.kept.get_mut(&index).expect("the result is open");
        for entry in library.user_entries_at_hand() {
            if !outputs.iter().any(|output| output.is_namesake_of(&entry)) {
                run.at_hand.retain(|held| !held.is_namesake_of(&entry));
                run.at_hand.push(entry);
            }
        }
    }
}
