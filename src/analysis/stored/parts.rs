//! The stored forms of what projects and results both hold.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::damaged;
use crate::{
    Result,
    analysis::{Reading, Recipe, Run, Session},
    contract::Input,
    intake::readers,
    study::{Endpoint, Entry, Findings, Genome, Origin, Resource, Standing},
};

/// Things that several others may hold. Each is stored once, and named by its place.
pub struct Pool<T: ?Sized> {
    pub items: Vec<Rc<T>>,
}

impl<T: ?Sized> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new() }
    }
}

impl<T: ?Sized> Pool<T> {
    pub fn place(&mut self, item: &Rc<T>) -> usize {
        self.items.iter().position(|known| Rc::ptr_eq(known, item)).unwrap_or_else(|| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }

    pub fn places(&mut self, items: &[Rc<T>]) -> Vec<usize> {
        items.iter().map(|item| self.place(item)).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredEntry {
    pub name: String,
    pub title: String,
    pub kind: String,
    pub origin: Origin,
    role: Option<String>,
    recipe: Option<Rc<str>>,
    /// Nothing for what is bundled, too large or unreadable. Such an entry is looked for by its name.
    #[serde(with = "serde_bytes")]
    pub content: Option<Vec<u8>>,
}

impl StoredEntry {
    pub fn new(entry: &Entry) -> Self {
        let is_copied = entry.origin != Origin::Bundled && entry.kind != Genome::kind();
        let content = is_copied.then(|| entry.content().ok()?.encode()).flatten();
        let Entry { name, title, kind, origin, role, recipe, .. } = entry.clone();
        Self { name, title, kind: kind.into(), origin, role, recipe, content }
    }

    /// Gives nothing if the content is neither stored nor in the session.
    pub fn into_entry(self, session: &Session) -> Result<Option<Rc<Entry>>> {
        let Self { name, title, kind, origin, role, recipe, content } = self;
        let Some(content) = content else {
            let library = session.scope(None).library;
            let mut entries = library.listed().iter().map(|listed| &listed.entry);
            return Ok(entries.find(|entry| entry.kind == kind && entry.name == name).cloned());
        };
        let mut entry = readers::decode(&kind, content)?.named(name, title);
        (entry.origin, entry.role, entry.recipe) = (origin, role, recipe);
        Ok(Some(Rc::new(entry)))
    }
}

/// Stored entries, by their places, as they were restored.
pub struct Entries(pub Vec<Option<Rc<Entry>>>);

impl Entries {
    fn get(&self, place: usize) -> Option<Rc<Entry>> {
        self.0.get(place)?.clone()
    }

    pub fn all(&self, places: &[usize]) -> Vec<Rc<Entry>> {
        places.iter().filter_map(|&place| self.get(place)).collect()
    }

    pub fn inputs(&self, inputs: Vec<StoredInput>) -> Vec<Input> {
        let input = |StoredInput { role, entry, standing }| Some(Input { role, entry: self.get(entry)?, standing });
        inputs.into_iter().filter_map(input).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredInput {
    role: String,
    entry: usize,
    standing: Standing,
}

impl StoredInput {
    pub fn all(inputs: &[Input], entries: &mut Pool<Entry>) -> Vec<Self> {
        let stored = |Input { role, entry, standing }: &Input| Self {
            role: role.clone(),
            entry: entries.place(entry),
            standing: standing.clone(),
        };
        inputs.iter().map(stored).collect()
    }
}

/// A result without its study.
#[derive(Serialize, Deserialize)]
pub struct StoredRun {
    pub recipe: Recipe,
    /// Places in the whole study's canonical order.
    samples: Vec<usize>,
    endpoint: Option<Endpoint>,
    inputs: Vec<StoredInput>,
    at_hand: Vec<usize>,
    findings: Rc<Findings>,
    seed: u64,
    is_complete: bool,
}

impl StoredRun {
    pub fn new(run: &Run, entries: &mut Pool<Entry>) -> Self {
        Self {
            recipe: run.recipe.clone(),
            samples: run.reading.study.samples_with_keys(&run.study.keys).expect("a result's samples are its study's"),
            endpoint: run.endpoint.clone(),
            inputs: StoredInput::all(&run.inputs, entries),
            at_hand: entries.places(&run.at_hand),
            findings: run.findings.clone(),
            seed: run.seed,
            is_complete: run.is_complete,
        }
    }

    pub fn into_run(self, reading: Rc<Reading>, entries: &Entries, session: &Session) -> Result<Run> {
        let Self { recipe, samples, endpoint, inputs, at_hand, findings, seed, is_complete } = self;
        let count = reading.study.samples.len();
        if samples.iter().any(|&sample| sample >= count) {
            return Err(damaged("stored result"));
        }
        let is_whole = samples.iter().copied().eq(0..count);
        let study = if is_whole { reading.study.clone() } else { Rc::new(reading.study.select_samples(&samples)) };
        if !findings.is_sound_for(&study) {
            return Err(damaged("stored result"));
        }
        let info = session.catalogue.analysis(&recipe.analysis)?.info;
        let (inputs, at_hand) = (entries.inputs(inputs), entries.all(&at_hand));
        Ok(Run { info, recipe, reading, study, endpoint, inputs, at_hand, findings, seed, is_complete })
    }
}
