//! The resources that ship with the product. `data/README.md` has their credits.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    io::Cursor,
    rc::Rc,
};

use super::{matrix::Parsed, memo::Memo};
use crate::{
    Result,
    formats::{
        epigenome::starts,
        gene_lists::{read_gene_list, read_gene_sets},
        gene_names::GeneNames,
        knowledge,
        network::read_network,
        source::Source,
    },
    study::{
        Entry, GeneList, GenePositions, GeneSets, Origin, Regulons, Resource,
        interactome::{Interaction, Interactome, Kind},
    },
};

/// Gives a file of `data/` by its path there. Nothing is unpacked until it is read.
#[derive(Clone)]
pub struct Bundle {
    fetch: Rc<Fetch>,
    gene_names: Rc<OnceCell<Result<GeneNames>>>,
    gene_positions: Rc<OnceCell<Result<Rc<GenePositions>>>>,
    pub(super) parsed: Rc<Parsed>,
    pub(super) memo: Rc<Memo>,
}

type Fetch = dyn Fn(&str) -> Vec<u8>;

const REGULATORS: &str = "resources/regulators.tsv";
const STRING: &str = "resources/network_string_v12_800.tsv.gz";
const TARGETS: &str = "resources/sets_tf_targets_gtrd.gmt.gz";
const GENE_SETS: [(&str, &str, &str); 5] = [
    ("hallmark", "MSigDB hallmarks", "resources/sets_hallmark.gmt.gz"),
    ("reactome", "Reactome pathways", "resources/sets_reactome.gmt.gz"),
    ("wikipathways", "WikiPathways", "resources/sets_wikipathways.gmt.gz"),
    ("go-bp", "Gene Ontology processes", "resources/sets_go_bp.gmt.gz"),
    ("tf-targets", "Transcription-factor targets (GTRD)", TARGETS),
];

impl Bundle {
    pub(crate) fn new(fetch: impl Fn(&str) -> Vec<u8> + 'static) -> Self {
        Self {
            fetch: Rc::new(fetch),
            gene_names: Rc::default(),
            gene_positions: Rc::default(),
            parsed: Rc::default(),
            memo: Rc::default(),
        }
    }

    pub(crate) fn gene_names(&self) -> Result<GeneNames> {
        let read = || {
            let source = self.source("resources/gene_ids.tsv.gz");
            let table = std::io::read_to_string(source.text()?).map_err(|cause| source.unreadable(cause))?;
            Ok(GeneNames::new(&table))
        };
        self.gene_names.get_or_init(read).clone()
    }

    pub(crate) fn source(&self, path: &str) -> Source {
        let (fetch, owned) = (self.fetch.clone(), path.to_string());
        Source::new(path, move || Ok(Box::new(Cursor::new(fetch(&owned)))))
    }

    pub(crate) fn entries(&self) -> Result<Vec<Rc<Entry>>> {
        let mut entries = vec![
            self.entry("regulators", "Bundled regulators (Gene Ontology)", Self::regulators),
            self.entry("string", "STRING v12, score of 800 or more", |bundle| bundle.read(STRING, read_network)),
        ];
        entries.extend(GENE_SETS.map(|(name, title, path)| self.entry(name, title, |bundle| bundle.gene_sets(path))));
        entries.extend(self.drivers()?);
        entries.extend([
            self.entry("grch38", "Bundled start sites (GRCh38)", |bundle| {
                bundle.read("resources/tss_grch38.tsv.gz", starts::read)
            }),
            self.entry("bundled", "STRING interactions, GTRD and CollecTRI targets", Self::interactome),
            self.entry("transcription-factors", "Transcription factors (Gene Ontology)", |bundle| {
                bundle.regulators_of(&["transcription_factor"])
            }),
            self.entry("signalling", "Kinases and phosphatases (Gene Ontology)", |bundle| {
                bundle.regulators_of(&["kinase", "phosphatase"])
            }),
            self.entry("collectri", "Signed regulons (CollecTRI)", Self::regulons),
            self.entry("progeny", "14 signalling pathways (PROGENy)", |bundle| {
                bundle.read_as_spelt("resources/pathways_progeny.tsv.gz", knowledge::read_pathway_weights)
            }),
            self.entry("mcp-counter", "Immune and stromal markers (MCP-counter)", |bundle| {
                bundle.read_as_spelt("resources/cell_markers_mcp.tsv", knowledge::read_cell_markers)
            }),
            self.entry("depmap", "Dependencies of cancer cell lines (DepMap 26Q1)", |bundle| {
                bundle.read_as_spelt("resources/dependencies_depmap.tsv.gz", knowledge::read_dependencies)
            }),
            self.entry("ensembl", "Gene positions (Ensembl 110, GRCh38)", |bundle| {
                bundle.gene_positions().map(Rc::unwrap_or_clone)
            }),
        ]);
        Ok(entries.into_iter().map(Rc::new).collect())
    }

    fn entry<T: Resource>(&self, name: &str, title: &str, load: impl FnOnce(&Self) -> Result<T> + 'static) -> Entry {
        let bundle = self.clone();
        Entry::new(name, title, Origin::Bundled, move || load(&bundle))
    }

    fn read<T>(&self, path: &str, read: fn(&Source, &GeneNames) -> Result<T>) -> Result<T> {
        read(&self.source(path), &self.gene_names()?)
    }

    /// For a file whose symbols are current. It may name pseudogenes that the gene map would take for aliases.
    fn read_as_spelt<T>(&self, path: &str, read: fn(&Source, &GeneNames) -> Result<T>) -> Result<T> {
        read(&self.source(path), &GeneNames::default())
    }

    pub(crate) fn gene_positions(&self) -> Result<Rc<GenePositions>> {
        let read = || self.read_as_spelt("resources/genes_grch38.tsv.gz", knowledge::read_positions).map(Rc::new);
        self.gene_positions.get_or_init(read).clone()
    }

    fn regulons(&self) -> Result<Regulons> {
        self.read_as_spelt("resources/regulons_collectri.tsv.gz", knowledge::read_regulons)
    }

    pub(crate) fn regulators(&self) -> Result<GeneList> {
        self.read(REGULATORS, read_gene_list)
    }

    fn regulators_of(&self, classes: &[&str]) -> Result<GeneList> {
        let mut genes = Vec::new();
        self.source(REGULATORS).for_each_row(|_, cells| {
            if cells[1].split('|').any(|class| classes.contains(&class)) {
                genes.push(cells[0].to_string());
            }
            Ok(())
        })?;
        Ok(GeneList::new(genes))
    }

    fn gene_sets(&self, path: &str) -> Result<GeneSets> {
        self.read_as_spelt(path, read_gene_sets)
    }

    /// The bundled interactions together with the bundled targets of transcription factors.
    fn interactome(&self) -> Result<Interactome> {
        let proteins = self.read_as_spelt(STRING, read_network)?;
        let targets = self.gene_sets(TARGETS)?;
        // Set names write the hyphen of NKX2-5 as an underscore.
        let factor = |name: &str| name.trim_end_matches("_TARGET_GENES").replace('_', "-");
        let factors: Vec<String> = targets.sets.iter().map(|set| factor(&set.name)).collect();
        let genes = &targets.genes;
        let bound = targets.sets.iter().zip(&factors).flat_map(|(set, factor)| {
            set.members.iter().map(move |&gene| Interaction::new(Kind::Dna, [factor.as_str(), &genes[gene as usize]]))
        });
        let regulons = self.regulons()?;
        let regulated = regulons.footprints.iter().flat_map(|regulon| {
            regulon.genes.iter().map(|(target, _)| Interaction::new(Kind::Dna, [regulon.name.as_str(), target]))
        });
        Ok(Interactome::new(Interactome::edges_of(&proteins).chain(bound).chain(regulated)))
    }

    /// The driver genes of all cancers, then of each type.
    fn drivers(&self) -> Result<Vec<Entry>> {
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
