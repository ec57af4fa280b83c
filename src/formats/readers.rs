//! The register of file kinds that become library entries.

use std::rc::Rc;

use super::{bundle::Bundle, source::Source};
use crate::{
    Result, error,
    study::{Entry, GeneList, GeneSets, Network, Origin, Resource},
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
        Reader::new(|name, _| name.contains("network"), read_network),
        Reader::new(|_, head| !head.contains(['\t', ',']), read_gene_list),
    ];
    particular.into_iter().flatten().chain(general).collect()
}

/// The entries that a file gives, or none if it is not a resource. They are read when first used.
pub fn entries(source: &Source, bundle: &Bundle, origin: Origin) -> Result<Vec<Rc<Entry>>> {
    let head = source.head()?;
    let fits = |reader: &Reader| match &source.role {
        Some(role) => reader.kind == role,
        None => (reader.recognises)(&source.file_name().to_lowercase(), &head),
    };
    Ok(readers()
        .into_iter()
        .find(fits)
        .map(|reader| (reader.open)(source.clone(), bundle, origin))
        .into_iter()
        .collect())
}

pub fn read_gene_list(source: &Source, _: &Bundle) -> Result<GeneList> {
    let mut rows: Vec<Vec<String>> = Vec::new();
    source.for_each_row(|_, cells| {
        rows.push(cells.iter().flat_map(|cell| cell.split_whitespace()).map(String::from).collect());
        Ok(())
    })?;
    let has_header = rows.first().is_some_and(|row| ["gene", "symbol"].contains(&row[0].to_lowercase().as_str()));
    let genes: Vec<String> =
        if has_header { rows[1..].iter().map(|row| row[0].clone()).collect() } else { rows.concat() };
    if genes.is_empty() {
        Err(error!("{} lists no genes. Give one on each line.", source.name))
    } else {
        Ok(GeneList::new(genes))
    }
}

pub fn read_gene_sets(source: &Source, _: &Bundle) -> Result<GeneSets> {
    let mut sets = Vec::new();
    source.for_each_row(|line, cells| {
        let [name, id, genes @ ..] = cells else {
            return Err(source.fault(line, 2, "a set needs a description and genes."));
        };
        sets.push((
            name.to_string(),
            id.to_string(),
            genes.iter().filter(|gene| !gene.is_empty()).map(|gene| gene.to_string()).collect(),
        ));
        Ok(())
    })?;
    Ok(GeneSets::new(sets))
}

pub fn read_network(source: &Source, _: &Bundle) -> Result<Network> {
    let mut edges = Vec::new();
    source.for_each_row(|line, cells| {
        let [a, b, ..] = cells else { return Err(source.fault(line, 2, "an edge needs two genes.")) };
        edges.extend((*a != "gene_a").then(|| (a.to_string(), b.to_string(), None)));
        Ok(())
    })?;
    Ok(Network::new(edges))
}
