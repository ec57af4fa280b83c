//! Tables of transcription start sites.

use super::position;
use crate::{
    Result, fail,
    formats::{
        cells::{is_missing, is_named, possible_headers},
        gene_names::GeneNames,
        source::Source,
    },
    study::{StartSite, StartSites, chromosome_name},
};

/// What each column may be called, the surest name first. The long ones are BioMart's.
const COLUMNS: [&[&str]; 4] = [
    &["symbol", "gene", "gene_symbol", "gene_name", "hgnc_symbol", "external_gene_name", "gene_id", "gene_stable_id"],
    &["chrom", "chr", "chromosome", "chromosome_name", "chromosome_scaffold_name", "seqnames"],
    &["tss", "transcription_start_site", "transcription_start_site_tss"],
    &["strand"],
];

fn find_columns(header: &[impl AsRef<str>]) -> Option<Vec<usize>> {
    let find = |name: &&str| header.iter().position(|cell| is_named(cell.as_ref(), &[name]));
    COLUMNS.iter().map(|names| names.iter().find_map(find)).collect()
}

pub fn looks_like(head: &str) -> bool {
    possible_headers(head).any(|header| header.len() <= 10 && find_columns(&header).is_some())
}

pub fn read(source: &Source, names: &GeneNames) -> Result<StartSites> {
    let (mut sites, mut columns) = (Vec::new(), None);
    source.for_each_row(|line, cells| {
        let Some(columns) = &columns else {
            let problem = "the header must name the columns gene, chrom, tss and strand. Add such a line.";
            columns = Some(find_columns(cells).ok_or_else(|| source.fault(line, 1, problem))?);
            return Ok(());
        };
        let [gene, chromosome, start, strand] =
            [0, 1, 2, 3].map(|at| cells.get(columns[at]).copied().unwrap_or_default());
        if is_missing(gene) || is_missing(start) {
            return Ok(());
        }
        let position = position(start).and_then(|start| start.checked_sub(1));
        let position = position
            .ok_or_else(|| source.fault(line, columns[2] + 1, "this is not a position. Give a whole number from 1."))?;
        let is_forward = match strand {
            "+" | "1" | "+1" => true,
            "-" | "-1" | "−" => false,
            _ => return Err(source.fault(line, columns[3] + 1, "this is not a strand. Give + or -.")),
        };
        sites.push(StartSite {
            gene: names.resolve(gene),
            chromosome: chromosome_name(chromosome),
            position,
            is_forward,
        });
        Ok(())
    })?;
    if sites.is_empty() {
        fail!("{} has no start sites. Give a row for each gene, with chrom, tss and strand.", source.name);
    }
    sites.sort();
    sites.dedup();
    Ok(StartSites { sites })
}
