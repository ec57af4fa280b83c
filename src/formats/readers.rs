//! The register of file kinds that become library entries.

use std::{collections::BTreeSet, rc::Rc};

pub use super::priors::{read_gene_list, read_gene_sets, read_network};
use super::{bundle::Bundle, interactome::read_interactome, priors::has_edge_header, source::Source};
use crate::{
    Result,
    methods::idea::interactome::Interactome,
    study::{Entry, Network, Origin, Resource},
};

type Open = Box<dyn Fn(Source, &Bundle, Origin) -> Rc<Entry>>;

pub struct Reader {
    pub kind: &'static str,
    /// Whether a file of unstated role is clearly of this kind, from its lower-case name and its first lines.
    pub recognises: fn(&str, &str) -> bool,
    open: Open,
}

impl Reader {
    pub fn new<T: Resource>(recognises: fn(&str, &str) -> bool, read: fn(&Source, &Bundle) -> Result<T>) -> Self {
        let open = move |source: Source, bundle: &Bundle, origin| {
            let (name, title, bundle) = (source.name.clone(), source.file_name().to_string(), bundle.clone());
            Entry::new(name, title, origin, move || read(&source, &bundle))
        };
        Self { kind: T::kind(), recognises, open: Box::new(open) }
    }
}

/// The most particular kinds come first.
fn readers() -> Vec<Reader> {
    let particular = [
        super::corex::readers(),
        super::epigenome::readers(),
        super::doses::readers(),
        super::interactome::readers(),
        super::signature::readers(),
        super::ranking::readers(),
    ];
    let general = [
        Reader::new(|name, _| name.contains(".gmt"), read_gene_sets),
        Reader::new(|name, head| name.contains(".sif") || has_edge_header(head), read_network),
        Reader::new(|_, _| false, read_interactome),
        Reader::new(|name, _| name.ends_with(".grp"), read_gene_list),
    ];
    particular.into_iter().flatten().chain(general).collect()
}

/// The kinds of resource that a file can be read as.
pub fn kinds() -> BTreeSet<&'static str> {
    readers().iter().map(|reader| reader.kind).collect()
}

/// The entries that a file gives, or none if it is not clearly a resource. They are read when first used.
pub fn entries(source: &Source, bundle: &Bundle, origin: Origin) -> Result<Vec<Rc<Entry>>> {
    let readers = readers();
    let found = match &source.role {
        Some(role) => readers.iter().find(|reader| reader.kind == role),
        None => {
            let (name, head) = (source.file_name().to_lowercase(), source.head()?);
            readers.iter().find(|reader| (reader.recognises)(&name, &head))
        }
    };
    // Any network serves both the methods that take plain edges and those that tell kinds of edge apart.
    let networks = [Network::kind(), Interactome::kind()];
    let is_twin = |own: &Reader, other: &Reader| {
        own.kind != other.kind && networks.contains(&own.kind) && networks.contains(&other.kind)
    };
    let twin = found.and_then(|own| readers.iter().find(|other| is_twin(own, other)));
    Ok(found.into_iter().chain(twin).map(|reader| (reader.open)(source.clone(), bundle, origin)).collect())
}
