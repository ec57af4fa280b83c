//! How a kind of file becomes an entry of the library.

use super::{gene_names::GeneNames, source::Source};
use crate::{
    Result,
    study::{Entry, Origin, Resource},
};

type Open = Box<dyn Fn(Source, GeneNames, Origin) -> Entry>;

pub struct Reader {
    pub kind: &'static str,
    /// Whether a file of unstated kind is clearly of this one, from its lower-case name and its first lines.
    pub recognises: fn(&str, &str) -> bool,
    open: Open,
}

impl Reader {
    pub fn new<T: Resource>(recognises: fn(&str, &str) -> bool, read: fn(&Source, &GeneNames) -> Result<T>) -> Self {
        let open = move |source: Source, names: GeneNames, origin| {
            Entry::new(source.name.clone(), source.file_name().to_string(), origin, move || read(&source, &names))
        };
        Self { kind: T::kind(), recognises, open: Box::new(open) }
    }

    /// The file is read when the entry is first used.
    pub fn entry(&self, source: &Source, names: &GeneNames, origin: Origin) -> Entry {
        (self.open)(source.clone(), names.clone(), origin)
    }
}
