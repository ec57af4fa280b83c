//! The register of the kinds of resource.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;

use crate::{
    Result, error,
    formats::{
        doses, epigenome,
        gene_lists::{read_gene_list, read_gene_sets},
        gene_names::GeneNames,
        interactome::{self, read_interactome},
        knowledge,
        network::{has_edge_header, read_network},
        ontology, ranking,
        reader::Reader,
        signature,
        source::Source,
    },
    job::wire,
    methods::{
        corex::{model::Model, model_file},
        findings::Account,
    },
    study::{
        CellMarkers, Dependencies, Doses, Entry, GeneList, GenePositions, GeneSets, Modules, Motifs, Network, Origin,
        PathwayWeights, Peaks, Ranking, Regulons, Resource, SampleScores, Signature, StartSites,
        interactome::{Evidence, Interactome},
        ontology::Ontology,
    },
};

/// The most particular kinds come first.
fn readers() -> Vec<Reader> {
    let particular = [
        vec![model_file::reader()],
        ontology::readers(),
        epigenome::readers(),
        doses::readers(),
        interactome::readers(),
        signature::readers(),
        ranking::readers(),
        knowledge::readers(),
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

/// The kind of resource that a file clearly is, by its name and its first lines.
pub fn recognise(source: &Source, head: &str) -> Option<&'static str> {
    let name = source.file_name().to_lowercase();
    readers().iter().find(|reader| (reader.recognises)(&name, head)).map(|reader| reader.kind)
}

/// The entries that a file gives, or none if it is not clearly a resource. They are read when first used.
pub fn entries(source: &Source, names: &GeneNames, origin: &Origin) -> Result<Vec<Entry>> {
    let readers = readers();
    let found = match &source.kind {
        Some(kind) => readers.iter().find(|reader| reader.kind == kind),
        None => {
            let (name, head) = (source.file_name().to_lowercase(), source.head()?);
            readers.iter().find(|reader| (reader.recognises)(&name, &head))
        }
    };
    // Any network serves both the methods that take plain edges and those that tell kinds of edge apart.
    let networks = [Network::kind(), Interactome::kind()];
    let is_twin = |reader: &Reader, other: &Reader| {
        reader.kind != other.kind && networks.contains(&reader.kind) && networks.contains(&other.kind)
    };
    let twin = found.and_then(|found| readers.iter().find(|other| is_twin(found, other)));
    Ok(found.into_iter().chain(twin).map(|reader| reader.entry(source, names, origin.clone())).collect())
}

/// A nameless entry from what [`Resource::encode`] gave.
pub fn decode(kind: &str, bytes: Vec<u8>) -> Result<Entry> {
    type Decoder = (&'static str, fn(Vec<u8>) -> Entry);
    fn decoder<T: Resource + DeserializeOwned>() -> Decoder {
        (T::kind(), |bytes| Entry::new("", "", Origin::User, move || wire::decode::<T>(&bytes)))
    }
    let decoders = [
        decoder::<Account>(),
        decoder::<CellMarkers>(),
        decoder::<Dependencies>(),
        decoder::<Doses>(),
        decoder::<Evidence>(),
        decoder::<GeneList>(),
        decoder::<GenePositions>(),
        decoder::<GeneSets>(),
        decoder::<Interactome>(),
        decoder::<Model>(),
        decoder::<Modules>(),
        decoder::<Motifs>(),
        decoder::<Network>(),
        decoder::<Ontology>(),
        decoder::<PathwayWeights>(),
        decoder::<Peaks>(),
        decoder::<Ranking>(),
        decoder::<Regulons>(),
        decoder::<SampleScores>(),
        decoder::<Signature>(),
        decoder::<StartSites>(),
    ];
    let found = decoders.into_iter().find(|(known, _)| *known == kind);
    let (_, decode) = found.ok_or_else(|| error!("This version knows no {kind}. Use a newer Oncowire."))?;
    Ok(decode(bytes))
}
