//! Tables with a header and one fact in each row: regulons, pathway weights, cell markers, positions and dependencies.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    cells::{is_missing, is_named, number, quoted},
    gene_names::GeneNames,
    reader::Reader,
    source::Source,
};
use crate::{
    Error, Result, fail,
    study::{
        CellMarkers, Dependencies, Dependency, Footprint, GenePositions, PathwayWeights, Population, Position,
        Regulons, chromosome_name,
    },
};

const GENE: &[&str] = &["gene", "symbol", "gene_symbol", "genesymbol"];
const LARGEST_WEIGHT: f64 = 1e12;

/// Such tables look like networks or clinical tables, so a file is read as one only where that is asked for.
pub fn readers() -> Vec<Reader> {
    vec![
        Reader::new(|_, _| false, read_regulons),
        Reader::new(|_, _| false, read_pathway_weights),
        Reader::new(|_, _| false, read_cell_markers),
        Reader::new(|_, _| false, read_positions),
        Reader::new(|_, _| false, read_dependencies),
    ]
}

/// One cell, which knows where it stands.
struct Cell<'a> {
    text: &'a str,
    source: &'a Source,
    line: u64,
    column: usize,
}

impl Cell<'_> {
    fn fault(&self, problem: &str) -> Error {
        self.source.fault(self.line, self.column + 1, format!("{} {problem}", quoted(self.text)))
    }

    fn name(&self) -> Result<&str> {
        if self.text.is_empty() { Err(self.fault("is no name. Give one, or remove the line.")) } else { Ok(self.text) }
    }

    fn number(&self) -> Result<f64> {
        let found = number(self.text).filter(|value| value.abs() <= LARGEST_WEIGHT);
        found.ok_or_else(|| self.fault("is not a number. Give one."))
    }

    fn whole_number(&self) -> Result<u32> {
        self.text.parse().map_err(|_| self.fault("is not a whole number. Give one."))
    }

    fn is_set(&self) -> Result<bool> {
        match self.text.to_lowercase().as_str() {
            "1" | "true" | "yes" => Ok(true),
            "0" | "false" | "no" => Ok(false),
            _ => Err(self.fault("is neither 1 nor 0. Give one of those.")),
        }
    }

    fn optional<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Option<T>> {
        if is_missing(self.text) { Ok(None) } else { read(self).map(Some) }
    }
}

/// Visits each row's cells in the order of `columns`, each of which lists what it may be called. Those after the first
/// `required` may be absent, and are then empty.
fn for_each_fact<const N: usize>(
    source: &Source,
    columns: [&[&str]; N],
    required: usize,
    mut visit: impl FnMut([Cell; N]) -> Result<()>,
) -> Result<()> {
    let wanted = columns[..required].iter().map(|names| names[0]).collect::<Vec<_>>().join(", ");
    let mut header: Option<[Option<usize>; N]> = None;
    let mut has_rows = false;
    source.for_each_row(|line, cells| {
        let Some(places) = header else {
            let find = |name: &&str| cells.iter().position(|cell| is_named(cell, &[name]));
            let places = columns.map(|names| names.iter().find_map(find));
            if places[..required].contains(&None) {
                return Err(source.fault(
                    line,
                    1,
                    format!("the header must name the columns {wanted}. Add such a line."),
                ));
            }
            header = Some(places);
            return Ok(());
        };
        has_rows = true;
        visit(places.map(|place| {
            let text = place.and_then(|column| cells.get(column)).copied().unwrap_or_default();
            Cell { text, source, line, column: place.unwrap_or(0) }
        }))
    })?;
    if !has_rows {
        fail!("{} has no rows. Give a table with the columns {wanted}.", source.name);
    }
    Ok(())
}

fn read_footprints(source: &Source, names: &GeneNames, columns: [&[&str]; 3]) -> Result<Vec<Footprint>> {
    let mut weights = BTreeMap::<String, BTreeMap<String, f64>>::new();
    for_each_fact(source, columns, 3, |[cause, gene, weight]| {
        let (genes, weight) = (weights.entry(cause.name()?.into()).or_default(), weight.number()?);
        if genes.insert(names.resolve(gene.name()?), weight).is_some_and(|earlier| earlier != weight) {
            return Err(gene.fault(&format!("already has another weight for {}. Keep one line.", cause.text)));
        }
        Ok(())
    })?;
    Ok(Footprint::from_weights(weights))
}

pub fn read_regulons(source: &Source, names: &GeneNames) -> Result<Regulons> {
    let columns: [&[&str]; 3] = [&["regulator", "source", "tf"], &["target", "gene"], &["sign", "weight", "mor"]];
    let mut footprints = read_footprints(source, names, columns)?;
    // A regulator takes its gene's current symbol, unless another already has that.
    let mut taken: BTreeSet<String> = footprints.iter().map(|footprint| footprint.name.clone()).collect();
    for footprint in &mut footprints {
        let symbol = names.resolve(&footprint.name);
        if taken.insert(symbol.clone()) {
            footprint.name = symbol;
        }
    }
    footprints.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Regulons { footprints })
}

pub fn read_pathway_weights(source: &Source, names: &GeneNames) -> Result<PathwayWeights> {
    let columns: [&[&str]; 3] = [&["pathway", "source"], &["gene", "target"], &["weight"]];
    Ok(PathwayWeights { footprints: read_footprints(source, names, columns)? })
}

pub fn read_cell_markers(source: &Source, names: &GeneNames) -> Result<CellMarkers> {
    let mut populations = BTreeMap::<String, Population>::new();
    let columns = [&["population", "cell_population", "cell_type"], GENE, &["compartment"]];
    for_each_fact(source, columns, 2, |[population, gene, compartment]| {
        let name = population.name()?;
        let new =
            || Population { name: name.into(), compartment: compartment.text.to_lowercase(), markers: Vec::new() };
        populations.entry(name.into()).or_insert_with(new).markers.push(names.resolve(gene.name()?));
        Ok(())
    })?;
    for population in populations.values_mut() {
        population.markers.sort();
        population.markers.dedup();
    }
    Ok(CellMarkers { populations: populations.into_values().collect() })
}

pub fn read_positions(source: &Source, names: &GeneNames) -> Result<GenePositions> {
    let mut genes = BTreeMap::new();
    let columns = [GENE, &["chromosome", "chrom", "chr"], &["start"], &["end"], &["band", "cytoband"], &["cds_length"]];
    for_each_fact(source, columns, 4, |[gene, chromosome, start, end, band, coding_length]| {
        let position = Position {
            chromosome: chromosome_name(chromosome.name()?),
            start: start.whole_number()?,
            end: end.whole_number()?,
            cytoband: band.optional(|band| Ok(band.text.to_string()))?,
            coding_length: coding_length.optional(Cell::whole_number)?,
        };
        genes.entry(names.resolve(gene.name()?)).or_insert(position);
        Ok(())
    })?;
    Ok(GenePositions { genes })
}

pub fn read_dependencies(source: &Source, names: &GeneNames) -> Result<Dependencies> {
    let mut genes = BTreeMap::new();
    let columns = [GENE, &["common_essential"], &["strongly_selective"], &["mean_gene_effect"]];
    for_each_fact(source, columns, 3, |[gene, essential, selective, effect]| {
        let dependency = Dependency {
            is_common_essential: essential.is_set()?,
            is_strongly_selective: selective.is_set()?,
            mean_effect: effect.optional(Cell::number)?,
        };
        genes.entry(names.resolve(gene.name()?)).or_insert(dependency);
        Ok(())
    })?;
    Ok(Dependencies { genes })
}
