//! Everything beside the study that a setting can name: bundled data, the user's files and earlier results.

use std::{any::Any, cell::LazyCell, marker::PhantomData, rc::Rc};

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
}

/// Makes a serialisable type in canonical form a [`Resource`].
#[macro_export]
macro_rules! resource {
    ($type:ty, $kind:literal) => {
        impl $crate::study::Resource for $type {
            fn kind() -> &'static str {
                $kind
            }

            fn digest(&self) -> String {
                $crate::job::wire::digest(self)
            }
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Bundled,
    User,
    Result,
}

type Loaded = Result<Rc<dyn Resource>>;

/// A named resource, loaded on first use.
pub struct Entry {
    /// What a setting says to choose it.
    pub name: String,
    pub title: String,
    pub kind: &'static str,
    pub origin: Origin,
    content: LazyCell<Loaded, Box<dyn FnOnce() -> Loaded>>,
}

impl Entry {
    pub fn new<T: Resource>(
        name: impl Into<String>,
        title: impl Into<String>,
        origin: Origin,
        load: impl FnOnce() -> Result<T> + 'static,
    ) -> Rc<Self> {
        let load: Box<dyn FnOnce() -> Loaded> = Box::new(|| Ok(Rc::new(load()?)));
        Rc::new(Self { name: name.into(), title: title.into(), kind: T::kind(), origin, content: LazyCell::new(load) })
    }

    pub fn content(&self) -> Loaded {
        (*self.content).clone()
    }
}

/// An entry known to hold a `T`.
pub struct Pick<T> {
    pub entry: Rc<Entry>,
    kind: PhantomData<T>,
}

impl<T: Resource> Pick<T> {
    pub fn load(&self) -> Result<Rc<T>> {
        let content: Rc<dyn Any> = self.entry.content()?;
        Ok(content.downcast().expect("each kind names one type"))
    }

    pub fn title(&self) -> &str {
        &self.entry.title
    }
}

#[derive(Clone, Default)]
pub struct Library {
    pub entries: Vec<Rc<Entry>>,
}

impl Library {
    pub fn all<T: Resource>(&self) -> impl Iterator<Item = Pick<T>> {
        let entries = self.entries.iter().filter(|entry| entry.kind == T::kind());
        entries.map(|entry| Pick { entry: entry.clone(), kind: PhantomData })
    }

    /// Finds an entry by name or, as recipes do, by `sha256:` and its digest.
    pub fn find<T: Resource>(&self, name: &str) -> Option<Pick<T>> {
        if let Some(digest) = name.strip_prefix("sha256:") {
            let has_digest = |entry: &Entry| entry.content().is_ok_and(|content| content.digest() == digest);
            return self.all().find(|pick| pick.entry.origin != Origin::Bundled && has_digest(&pick.entry));
        }
        let exact = self.all().find(|pick| pick.entry.name == name);
        exact.or_else(|| self.all().find(|pick| fold(&pick.entry.name) == fold(name)))
    }
}
