//! Everything beside the study that a setting can name: bundled data, the user's files and earlier results.

use std::{any::Any, cell::LazyCell, marker::PhantomData, rc::Rc};

use serde::{Deserialize, Serialize};

use super::fold;
use crate::Result;

/// A kind of thing that the library can hold.
pub trait Resource: Any {
    /// What users call it, such as "gene list".
    fn kind() -> &'static str
    where
        Self: Sized;

    /// Identifies the content in a recipe, however the file was saved.
    fn digest(&self) -> String;

    /// The content as a result stores it, unless it is too large for that. Later versions must be able to decode it.
    fn encode(&self) -> Option<Vec<u8>>;
}

/// Makes a serialisable type in canonical form a [`Resource`]. A closure can say what of it the digest covers.
macro_rules! resource {
    ($type:ty, $kind:literal) => {
        $crate::resource!($type, $kind, |whole| whole);
    };
    ($type:ty, $kind:literal, |$whole:ident| $digested:expr) => {
        impl $crate::study::Resource for $type {
            fn kind() -> &'static str {
                $kind
            }

            fn digest(&self) -> String {
                let $whole = self;
                $crate::job::wire::digest(&$digested)
            }

            fn encode(&self) -> Option<Vec<u8>> {
                Some($crate::job::wire::encode(self))
            }
        }
    };
}
pub(crate) use resource;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Bundled,
    User,
    Result(Maker),
}

/// The result that an entry is an output of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Maker {
    /// The result's index, unless it was made in another session.
    pub result: Option<usize>,
    pub analysis: String,
    /// What the result calls this output, such as "DISCERN".
    pub output: String,
}

type Loaded = Result<Rc<dyn Resource>>;
type Load = Box<dyn FnOnce() -> Loaded>;

/// A named resource, loaded on first use.
#[derive(Clone)]
pub struct Entry {
    /// What a setting says to choose it.
    pub name: String,
    pub title: String,
    pub kind: &'static str,
    pub origin: Origin,
    /// The key of the setting that a user's file was given for. It is the default of no other.
    pub role: Option<String>,
    /// The recipe, as JSON, of the result that made it.
    pub recipe: Option<Rc<str>>,
    content: Rc<LazyCell<Loaded, Load>>,
}

impl Entry {
    pub fn new<T: Resource>(
        name: impl Into<String>,
        title: impl Into<String>,
        origin: Origin,
        load: impl FnOnce() -> Result<T> + 'static,
    ) -> Self {
        let load: Load = Box::new(|| Ok(Rc::new(load()?)));
        let content = Rc::new(LazyCell::new(load));
        Self { name: name.into(), title: title.into(), kind: T::kind(), origin, role: None, recipe: None, content }
    }

    pub fn for_role(self, role: &str) -> Self {
        Self { role: Some(role.into()), ..self }
    }

    pub fn made_by(self, recipe: Rc<str>) -> Self {
        Self { recipe: Some(recipe), ..self }
    }

    pub fn named(self, name: String, title: String) -> Self {
        Self { name, title, ..self }
    }

    pub fn content(&self) -> Loaded {
        (**self.content).clone()
    }

    pub fn digest(&self) -> Result<String> {
        Ok(self.content()?.digest())
    }

    pub fn maker(&self) -> Option<&Maker> {
        match &self.origin {
            Origin::Result(maker) => Some(maker),
            Origin::Bundled | Origin::User => None,
        }
    }

    /// The value that a setting had in the result that made it.
    pub fn setting(&self, key: &str) -> Option<String> {
        let recipe: serde_json::Value = serde_json::from_str(self.recipe.as_ref()?).ok()?;
        Some(recipe["settings"][key].as_str()?.into())
    }

    /// Whether a setting could not tell the two apart.
    pub fn is_namesake_of(&self, other: &Self) -> bool {
        self.kind == other.kind && self.name == other.name
    }
}

/// How an entry stands to the study or the result that is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Standing {
    /// It can be a default.
    AtHand,
    /// It is used only if it is picked.
    OnRequest,
    /// It was computed from other data, which these words name. It is used only if it is picked, and then named.
    Foreign(String),
}

#[derive(Clone)]
pub struct Listed {
    pub entry: Rc<Entry>,
    pub standing: Standing,
}

/// An entry known to hold a `T`.
pub struct Pick<T> {
    pub entry: Rc<Entry>,
    pub standing: Standing,
    kind: PhantomData<T>,
}

impl<T: Resource> Pick<T> {
    pub fn load(&self) -> Result<Rc<T>> {
        let content: Rc<dyn Any> = self.entry.content()?;
        Ok(content.downcast().expect("each kind names one type"))
    }

    pub fn name(&self) -> String {
        self.entry.name.clone()
    }

    pub fn title(&self) -> &str {
        &self.entry.title
    }
}

/// Entries in the order in which they came. No two of one kind share a name.
#[derive(Clone, Default)]
pub struct Library {
    listed: Vec<Listed>,
}

impl Library {
    /// Adds the entries whose names are still free.
    pub fn add<'a>(&mut self, entries: impl IntoIterator<Item = &'a Rc<Entry>>, standing: &Standing) {
        for entry in entries {
            if !self.listed.iter().any(|listed| listed.entry.is_namesake_of(entry)) {
                self.listed.push(Listed { entry: entry.clone(), standing: standing.clone() });
            }
        }
    }

    pub fn listed(&self) -> &[Listed] {
        &self.listed
    }

    /// Everything of a kind that can be picked.
    pub fn offered<T: Resource>(&self) -> impl Iterator<Item = Pick<T>> {
        let listed = self.listed.iter().filter(|listed| listed.entry.kind == T::kind()).cloned();
        listed.map(|Listed { entry, standing }| Pick { entry, standing, kind: PhantomData })
    }

    /// What a default may be chosen from.
    pub fn at_hand<T: Resource>(&self) -> impl Iterator<Item = Pick<T>> {
        self.offered().filter(|pick| pick.standing == Standing::AtHand)
    }

    /// The files and results that are at hand, of every kind.
    pub fn user_entries_at_hand(&self) -> Vec<Rc<Entry>> {
        let at_hand = self.listed.iter().filter(|listed| listed.standing == Standing::AtHand);
        at_hand.map(|listed| listed.entry.clone()).filter(|entry| entry.origin != Origin::Bundled).collect()
    }

    /// The user's files of this study that were given for a role, or for none in particular.
    pub fn given_for<T: Resource>(&self, role: &str) -> impl Iterator<Item = Pick<T>> {
        self.at_hand().filter(move |pick| {
            pick.entry.origin == Origin::User && pick.entry.role.as_ref().is_none_or(|given| given == role)
        })
    }

    /// Finds an entry by name or, as recipes do, by `sha256:` and its digest.
    pub fn find<T: Resource>(&self, name: &str) -> Option<Pick<T>> {
        if let Some(digest) = name.strip_prefix("sha256:") {
            let has_digest = |entry: &Entry| entry.digest().is_ok_and(|found| found == digest);
            return self.offered().find(|pick| pick.entry.origin != Origin::Bundled && has_digest(&pick.entry));
        }
        let exact = self.offered().find(|pick| pick.entry.name == name);
        exact.or_else(|| self.offered().find(|pick| fold(&pick.entry.name) == fold(name)))
    }
}
