//! Lists, networks and other resources that the user adds for one setting.

use std::rc::Rc;

use super::{Recipe, Session};
use crate::{
    Result,
    contract::Offer,
    fail,
    formats::{ranking::ranking_columns, source::Source},
    intake::{self, readers, roles},
    study::{Entry, Origin, Ranking, Resource},
};

#[derive(Clone)]
pub(super) struct Added {
    pub source: Source,
    /// The number of the study that was open. In another it is on offer, and no default.
    pub study: usize,
    /// One for each kind that the file serves as; never none.
    pub entries: Vec<Rc<Entry>>,
}

impl Session {
    /// Adds a file to the library, and returns the name of its entry. Its role is guessed, as for the study's files.
    pub fn add(&mut self, source: &Source) -> Result<String> {
        self.add_for(None, source, None)
    }

    /// Adds a file for the setting whose key is `role`. `made_by` is the recipe of the result that wrote the file.
    pub(crate) fn add_for(&mut self, role: Option<&str>, source: &Source, made_by: Option<&Recipe>) -> Result<String> {
        let mut source = source.clone();
        if source.kind.as_deref() == Some(Ranking::kind()) && source.ranked_by.is_none() {
            source.ranked_by = intake::ranked_by(&source, &self.decisions)?;
        }
        let read = self.read_added(role, &source, made_by)?;
        let (first, digest) = (&read[0], read[0].digest()?);
        let is_repeat = |added: &Added| {
            let earlier = &added.entries[0];
            (added.study, &earlier.role) == (self.reading.number, &first.role)
                && earlier.is_namesake_of(first)
                && earlier.digest().is_ok_and(|earlier| earlier == digest)
        };
        if let Some(position) = self.added.iter().position(is_repeat) {
            self.added.remove(position);
            let entries = read.into_iter().map(Rc::new).collect();
            self.added.push(Added { source: source.clone(), study: self.reading.number, entries });
            return Ok(source.name.clone());
        }
        // A file never replaces another of its name, which a result or a form may be using.
        let library = self.scope(None).library;
        let held = self.kept.values().flat_map(|kept| &kept.run.at_hand);
        let taken: Vec<&Rc<Entry>> = library.listed().iter().map(|listed| &listed.entry).chain(held).collect();
        let is_taken =
            |name: &str| taken.iter().any(|entry| entry.name == name && read.iter().any(|new| new.kind == entry.kind));
        let given_name = source.name.clone();
        for number in 2.. {
            if !is_taken(&source.name) {
                break;
            }
            source.name = format!("{given_name} ({number})");
        }
        let rename = |entry: Entry| Rc::new(entry.named(source.name.clone(), source.file_name().into()));
        let entries = read.into_iter().map(rename).collect();
        self.added.push(Added { source: source.clone(), study: self.reading.number, entries });
        Ok(source.name)
    }

    pub(super) fn read_added(
        &self,
        role: Option<&str>,
        source: &Source,
        made_by: Option<&Recipe>,
    ) -> Result<Vec<Entry>> {
        let mut entries = readers::entries(source, &self.gene_names()?, &Origin::User)?;
        let Some(first) = entries.first() else {
            fail!("{} cannot be read as a {}.", source.name, source.kind.as_deref().unwrap_or("known kind of file"));
        };
        first.content()?;
        let role = role.map_or_else(|| roles::guess(first, &self.bundle), |role| Ok(Some(role)))?;
        for entry in &mut entries {
            entry.role = role.map(String::from);
            entry.recipe = made_by.map(|recipe| recipe.to_json().into());
        }
        Ok(entries)
    }

    /// Adds a file in each role in which a recipe, or one that it depends on, used the same content.
    pub(crate) fn add_for_recipe(&mut self, source: &Source, recipe: &Recipe) -> Result<()> {
        source.bytes()?;
        for step in recipe.steps() {
            for control in self.form(&step.analysis, &Default::default())? {
                let (Some(kind), Some(digests)) = (control.resource_kind(), step.inputs.get(&control.key)) else {
                    continue;
                };
                // A table of results may have been ranked by any of its columns.
                let columns = if kind == Ranking::kind() {
                    ranking_columns(source).unwrap_or_default().numbers
                } else {
                    Vec::new()
                };
                for ranked_by in [None].into_iter().chain(columns.into_iter().take(30).map(Some)) {
                    let mut source = source.clone().with_kind(kind);
                    source.ranked_by = ranked_by;
                    let digest = self.read_added(Some(&control.key), &source, None).and_then(|read| read[0].digest());
                    if digest.is_ok_and(|digest| digests.contains(&digest)) {
                        self.add_for(Some(&control.key), &source, None)?;
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// The added files that serve as this kind of resource.
    pub(crate) fn added_files(&self, kind: &str) -> Vec<Offer> {
        let entries = self.added.iter().flat_map(|added| &added.entries).filter(|entry| entry.kind == kind);
        entries.map(|entry| Offer::new(&entry.name, &entry.title)).collect()
    }

    /// Takes an added file out of the library. Results that used it keep it.
    pub(crate) fn remove(&mut self, kind: &str, name: &str) {
        self.added.retain(|added| !added.entries.iter().any(|entry| entry.kind == kind && entry.name == name));
    }
}
