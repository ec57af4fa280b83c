//! Mixed networks and evidence tables. `docs/idea.md` describes both.

use std::{
    collections::{BTreeMap, HashSet},
    ops::ControlFlow,
};

use super::{
    cells::{is_missing, number, quoted},
    gene_names::GeneNames,
    network::{named_ends, network_of, read_edges},
    reader::Reader,
    source::Source,
};
use crate::{
    Result, fail,
    study::interactome::{Evidence, EvidenceSource, Interaction, Interactome, Kind},
};

pub fn readers() -> Vec<Reader> {
    vec![Reader::new(is_evidence, read_evidence)]
}

/// The file's name must say "evidence", since its content could be any edge list with scores.
fn is_evidence(name: &str, head: &str) -> bool {
    let header = column_key(head.trim_start().lines().next().unwrap_or_default());
    name.contains("evidence") && header.contains("genea") && header.contains("geneb")
}

/// "Gene A", "gene_a" and "geneA" are one name.
fn column_key(name: &str) -> String {
    name.to_lowercase().replace([' ', '_', '-', '.', '#'], "")
}

struct Header {
    names: Vec<String>,
}

impl Header {
    fn new(cells: &[&str]) -> Self {
        Self { names: cells.iter().map(|cell| cell.to_string()).collect() }
    }

    fn find(&self, key: &str) -> Option<usize> {
        self.names.iter().position(|name| column_key(name) == key)
    }
}

/// Where a table keeps the parts of an interaction.
struct Columns {
    ends: [usize; 2],
    kind: Option<usize>,
    /// Columns of 0 and 1 for protein-protein and protein-DNA, as geWorkbench has them.
    flags: [Option<usize>; 2],
    modulator: Option<usize>,
    origin: Option<usize>,
    confidence: Option<usize>,
}

impl Columns {
    fn new(header: &Header) -> Self {
        let named = |a, b| Some([header.find(a)?, header.find(b)?]);
        Self {
            ends: named("genea", "geneb")
                .or_else(|| named("source", "target"))
                .or_else(|| named_ends(&header.names))
                .unwrap_or([0, 1]),
            kind: header.find("type"),
            flags: ["proteinprotein", "proteindna"].map(|key| header.find(key)),
            modulator: header.find("modulator"),
            origin: header.find("origin"),
            confidence: header.find("confidence"),
        }
    }

    /// Whether the table tells kinds apart. A plain edge list may use a column "type" for something else.
    fn is_mixed(&self, first: &InteractionRow) -> bool {
        let is_typed = first.cell(self.kind).and_then(Kind::parse).is_some();
        is_typed || self.modulator.is_some() || self.flags[1].is_some()
    }
}

struct InteractionRow<'a> {
    source: &'a Source,
    line: u64,
    cells: &'a [&'a str],
}

impl InteractionRow<'_> {
    fn cell(&self, column: Option<usize>) -> Option<&str> {
        self.cells.get(column?).copied().filter(|cell| !is_missing(cell))
    }

    /// The cell's meaning, if it is not blank.
    fn parsed<T>(&self, column: Option<usize>, remedy: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
        let Some((cell, column)) = self.cell(column).zip(column) else { return Ok(None) };
        let fault =
            || self.source.fault(self.line, column + 1, format!("{} is not understood. {remedy}", quoted(cell)));
        parse(cell).map(Some).ok_or_else(fault)
    }

    fn ends(&self, columns: &Columns) -> Result<[&str; 2]> {
        let [a, b] = columns.ends.map(|column| {
            let fault = || self.source.fault(self.line, column + 1, "a gene is missing. Name both genes of each pair.");
            self.cell(Some(column)).ok_or_else(fault)
        });
        Ok([a?, b?])
    }

    fn kind(&self, columns: &Columns) -> Result<Option<Kind>> {
        self.parsed(columns.kind, "The type is pp, pd or modulation.", Kind::parse)
    }

    fn interactions(&self, columns: &Columns) -> Result<Vec<Interaction<&str>>> {
        let (ends, modulator) = (self.ends(columns)?, self.cell(columns.modulator));
        let mut kinds = Vec::from_iter(self.kind(columns)?);
        for (kind, column) in Kind::ALL.into_iter().zip(columns.flags) {
            let flag = |cell: &str| cell.to_lowercase().parse().ok().or(number(cell).map(|flag| flag != 0.0));
            if self.parsed(column, "Write 0 or 1.", flag)? == Some(true) {
                kinds.push(kind);
            }
        }
        if modulator.is_none() && kinds.contains(&Kind::Modulation) {
            let column = columns.modulator.unwrap_or(self.cells.len()) + 1;
            return Err(self.source.fault(
                self.line,
                column,
                "no modulator is named. Add it in a column \"modulator\".",
            ));
        }
        if kinds.is_empty() && modulator.is_none() {
            kinds.push(Kind::Protein);
        }
        let share = |cell: &str| number(cell).map(|share| share as f32).filter(|share| (0.0..=1.0).contains(share));
        let confidence = self.parsed(columns.confidence, "A confidence runs from 0 to 1.", share)?.unwrap_or(1.0);
        let is_learnt = self.cell(columns.origin).is_some_and(|origin| origin.eq_ignore_ascii_case("learnt"));
        let edges = kinds.into_iter().filter(|&kind| kind != Kind::Modulation).map(|kind| Interaction::new(kind, ends));
        let all = edges.chain(modulator.map(|modulator| Interaction::modulation(modulator, ends)));
        Ok(all.map(|one| Interaction { confidence, is_learnt, ..one }).collect())
    }
}

/// Reads a mixed network, or else any edge list.
pub fn read_interactome(source: &Source, names: &GeneNames) -> Result<Interactome> {
    if let Some(mixed) = read_mixed(source, names)? {
        return Ok(mixed);
    }
    let edges = read_edges(source, names)?;
    let marked = edges.iter().filter(|edge| edge.is_directed && !is_missing(&edge.ends[1]));
    let typed = Interactome::new(marked.map(|edge| Interaction::new(Kind::Dna, edge.ends.clone())));
    let directed: HashSet<[&str; 2]> = typed.named().flat_map(|one| [one.ends, [one.ends[1], one.ends[0]]]).collect();
    let plain = network_of(source, edges)?;
    Ok(Interactome::new(Interactome::edges_of(&plain).filter(|one| !directed.contains(&one.ends)).chain(typed.named())))
}

/// Gives nothing unless the header and the first row tell kinds of interaction apart.
fn read_mixed(source: &Source, names: &GeneNames) -> Result<Option<Interactome>> {
    let resolve = |id: &str| names.resolve(id.trim_start_matches('\''));
    let (mut layout, mut is_mixed, mut listed) = (None, false, Vec::new());
    source.scan(|scanned| {
        let row = InteractionRow { source, line: scanned.line, cells: scanned.cells };
        // A header may start with `#`.
        let names_genes = || ["genea", "source"].contains(&column_key(row.cells[0]).as_str());
        if scanned.is_comment() && !names_genes() || layout.is_none() && scanned.extent() < 2 {
            return Ok(ControlFlow::Continue(()));
        }
        let Some(columns) = &layout else {
            layout = Some(Columns::new(&Header::new(row.cells)));
            return Ok(ControlFlow::Continue(()));
        };
        is_mixed = is_mixed || columns.is_mixed(&row);
        if !is_mixed {
            return Ok(ControlFlow::Break(()));
        }
        listed.extend(row.interactions(columns)?.iter().map(|one| one.map(|gene| resolve(gene))));
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(is_mixed.then(|| Interactome::new(listed)))
}

pub fn read_evidence(source: &Source, names: &GeneNames) -> Result<Evidence> {
    let resolve = |id: &str| names.resolve(id);
    let (mut layout, mut sources) = (None, BTreeMap::<String, Vec<_>>::new());
    source.for_each_row(|line, cells| {
        let Some((columns, named)) = &layout else {
            layout = Some(evidence_columns(source, line, Header::new(cells))?);
            return Ok(());
        };
        let row = InteractionRow { source, line, cells };
        let (kind, mut ends) = (row.kind(columns)?.unwrap_or(Kind::Protein), row.ends(columns)?.map(resolve));
        match kind {
            Kind::Protein => ends.sort(),
            Kind::Dna => {}
            Kind::Modulation => {
                fail!("{}, line {line}: evidence is about pp or pd pairs. Remove the row.", source.name)
            }
        }
        for (column, name) in named {
            if let Some(value) = if column.is_some() { row.cell(*column) } else { Some("yes") } {
                // Numbers are spelled one way, so that 1 and 1.0 are the same evidence.
                let value = number(value).map_or_else(|| value.to_lowercase(), |number| number.to_string());
                sources.entry(name.clone()).or_default().push((kind, ends.clone(), value));
            }
        }
        Ok(())
    })?;
    if sources.is_empty() {
        fail!("{} holds no evidence. List pairs under gene_a and gene_b, with a column for each source.", source.name);
    }
    let canonical = |(name, mut pairs): (String, Vec<(Kind, [String; 2], String)>)| {
        pairs.retain(|(_, [a, b], _)| a != b);
        pairs.sort();
        pairs.dedup();
        EvidenceSource { name, is_learnt: false, pairs }
    };
    Ok(Evidence { sources: sources.into_iter().map(canonical).collect() })
}

/// The column and the name of each source. A bare list of pairs is one source without a column.
type SourceColumns = Vec<(Option<usize>, String)>;

fn evidence_columns(source: &Source, line: u64, header: Header) -> Result<(Columns, SourceColumns)> {
    if header.find("genea").is_none() || header.find("geneb").is_none() {
        return Err(source.fault(line, 1, "the header lacks gene_a and gene_b. Give the genes' columns those names."));
    }
    let columns = Columns::new(&header);
    let is_source = |at: usize| !columns.ends.contains(&at) && columns.kind != Some(at);
    let named = header.names.into_iter().enumerate().filter(|(at, name)| is_source(*at) && !name.is_empty());
    let named: SourceColumns = named.map(|(at, name)| (Some(at), name)).collect();
    Ok((columns, if named.is_empty() { vec![(None, "listed".into())] } else { named }))
}
