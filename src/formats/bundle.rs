//! The resources that ship with the product. `data/README.md` has their credits.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    io::Cursor,
    rc::Rc,
};

use super::{
    gene_names::GeneNames,
    import::Parsed,
    readers::{read_gene_list, read_gene_sets, read_network},
    source::Source,
};
use crate::{
    Result,
    study::{Entry, GeneList, Origin, Resource},
};

/// Gives a file of `data/` by its path there. Nothing is unpacked until it is read.
#[derive(Clone)]
pub struct Bundle {
    fetch: Rc<Fetch>,
    gene_names: Rc<OnceCell<Result<Rc<GeneNames>>>>,
    pub(super) parsed: Rc<Parsed>,
}

type Fetch = dyn Fn(&str) -> Vec<u8>;

const GENE_SETS: [(&str, &str, &str); 5] = [
    ("hallmark", "MSigDB hallmarks", "resources/sets_hallmark.gmt.gz"),
    ("reactome", "Reactome pathways", "resources/sets_reactome.gmt.gz"),
    ("wikipathways", "WikiPathways", "resources/sets_wikipathways.gmt.gz"),
    ("go-bp", "Gene Ontology processes", "resources/sets_go_bp.gmt.gz"),
    ("tf-targets", "Transcription-factor targets (GTRD)", "resources/sets_tf_targets_gtrd.gmt.gz"),
];

impl Bundle {
    pub fn new(fetch: impl Fn(&str) -> Vec<u8> + 'static) -> Self {
        Self { fetch: Rc::new(fetch), gene_names: Rc::default(), parsed: Rc::default() }
    }

    pub fn gene_names(&self) -> Result<Rc<GeneNames>> {
        let read = || {
            let source = self.source("resources/gene_ids.tsv.gz");
            let table = std::io::read_to_string(source.text()?).map_err(|cause| source.unreadable(cause))?;
            Ok(Rc::new(GeneNames::new(table)))
        };
        self.gene_names.get_or_init(read).clone()
    }

    /// For bundled gene sets, whose symbols are current. They name pseudogenes that the map would take for aliases.
    pub fn without_aliases(&self) -> Self {
        Self { gene_names: Rc::new(OnceCell::from(Ok(Rc::new(GeneNames::new(String::new()))))), ..self.clone() }
    }

    pub fn source(&self, path: &str) -> Source {
        let (fetch, owned) = (self.fetch.clone(), path.to_string());
        Source::new(path, move || Ok(Box::new(Cursor::new(fetch(&owned)))))
    }

    pub fn entries(&self) -> Result<Vec<Rc<Entry>>> {
        let mut entries = vec![
            self.entry("regulators", "Bundled regulators (Gene Ontology)", "resources/regulators.tsv", read_gene_list),
            self.entry(
                "string",
                "STRING v12, score of 800 or more",
                "resources/network_string_v12_800.tsv.gz",
                read_network,
            ),
        ];
        entries.extend(
            GENE_SETS.map(|(name, title, path)| self.without_aliases().entry(name, title, path, read_gene_sets)),
        );
        entries.extend(self.drivers()?);
        entries.extend(super::epigenome::bundled(self));
        entries.extend(super::interactome::bundled(self));
        Ok(entries)
    }

    pub fn entry<T: Resource>(
        &self,
        name: &str,
        title: &str,
        path: &str,
        read: fn(&Source, &Self) -> Result<T>,
    ) -> Rc<Entry> {
        let (source, bundle) = (self.source(path), self.clone());
        Entry::new(name, title, Origin::Bundled, move || read(&source, &bundle))
    }

    /// The driver genes of all cancers, then of each type.
    fn drivers(&self) -> Result<Vec<Rc<Entry>>> {
        let mut by_cancer = BTreeMap::<String, BTreeSet<String>>::new();
        self.source("resources/drivers_bailey2018.tsv").for_each_row(|line, cells| {
            for cancer in ["", cells[1]].into_iter().filter(|&cancer| line > 1 && cancer != "PANCAN") {
                by_cancer.entry(cancer.into()).or_default().insert(cells[0].into());
            }
            Ok(())
        })?;
        let entry = |(cancer, genes): (String, BTreeSet<String>)| {
            let (name, title) = match cancer.as_str() {
                "" => ("drivers".into(), "Drivers of all cancers (Bailey 2018)".into()),
                _ => (format!("drivers-{cancer}"), format!("Drivers of {cancer} (Bailey 2018)")),
            };
            Entry::new(name, title, Origin::Bundled, || Ok(GeneList::new(genes)))
        };
        Ok(by_cancer.into_iter().map(entry).collect())
    }
}
