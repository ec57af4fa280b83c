//! What each file is.

use super::{
    Work,
    decisions::select,
    flags::KIND,
    layout::{Column, columns_of, is_count_file},
    mixed,
    naming::share_of_genes,
    peek::{Peek, is_clinical_name, is_corner},
    platform, readers, sheet,
};
use crate::{
    ErrorKind, Result, fail,
    formats::{
        cells::{is_named, slug},
        gene_names::{GeneNames, is_number},
        mutations::is_maf,
        packing,
        ranking::is_result_column,
        source::Source,
    },
    study::{GeneList, Network, Origin, Ranking, Resource},
};

pub const EXPRESSION: &str = "expression";
pub const CLINICAL: &str = "clinical";
pub const PLATFORM: &str = "platform table";
pub const MUTATIONS: &str = "mutation table";
pub const UNUSED: &str = "not used";
/// With more files than this, the review lists no more than a line for each kind of matrix.
pub const FEW_FILES: usize = 12;

/// A file, a member of an archive or a sheet of a workbook.
pub struct Part {
    pub source: Source,
    pub kind: String,
    /// Whether the user said what it is.
    pub is_stated: bool,
    /// The place of its file among those given.
    file: usize,
}

pub fn sort(sources: &[Source], work: &mut Work) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for (file, source) in sources.iter().enumerate() {
        if let Some(kind) = source.kind.as_ref().filter(|kind| ![EXPRESSION, CLINICAL].contains(&kind.as_str())) {
            parts.push(Part { source: source.clone(), kind: kind.clone(), is_stated: true, file });
            continue;
        }
        let inside = packing::parts(source)?;
        let is_alone = inside.len() == 1;
        for mut source in inside {
            let stated = source.kind.take().filter(|_| is_alone);
            let is_stated = stated.is_some();
            let kind = match stated.or(chosen(&source, work)).map_or_else(|| recognise(&source, &work.names), Ok) {
                Ok(kind) => kind,
                // Archives come with pictures and papers. Damage to one shows in its checksums.
                Err(error) if !is_alone && error.kind == ErrorKind::NotText => UNUSED.into(),
                Err(error) => return Err(error),
            };
            parts.push(Part { source, kind, is_stated, file });
        }
    }
    // Beside a matrix, a clinical table's columns of genes are clinical too. Without one, they are the matrix.
    if parts.iter().all(|part| part.kind != EXPRESSION) {
        for part in parts.iter_mut().filter(|part| part.kind == CLINICAL && chosen(&part.source, work).is_none()) {
            let peek = Peek::new(&part.source)?;
            let has_genes = mixed::gene_columns(&peek, &columns_of(&peek), &work.names).is_some();
            if has_genes && sources[part.file].kind.as_deref() != Some(CLINICAL) {
                part.kind = EXPRESSION.into();
            }
        }
    }
    for (file, Source { name, kind, .. }) in sources.iter().enumerate() {
        let own =
            &parts[parts.partition_point(|part| part.file < file)..parts.partition_point(|part| part.file <= file)];
        if let Some(kind) = kind.as_ref().filter(|&kind| own.iter().all(|part| part.kind != *kind)) {
            fail!("No part of {name} looks like {kind} data. Unpack it, or save the right sheet, and give that.");
        }
    }
    for part in parts.iter().take(2 * FEW_FILES).filter(|part| !part.is_stated && sources.len() <= FEW_FILES) {
        let kinds = [EXPRESSION, CLINICAL, PLATFORM, MUTATIONS].into_iter().chain(readers::kinds());
        work.decisions.offer(KIND.control(&part.source.name, select(kinds.chain([UNUSED])), &part.kind));
    }
    Ok(parts)
}

fn chosen(source: &Source, work: &Work) -> Option<String> {
    work.decisions.raw(KIND, &source.name).filter(|kind| !kind.is_empty()).map(String::from)
}

fn recognise(source: &Source, names: &GeneNames) -> Result<String> {
    let name = slug(source.file_name());
    let has_word = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_paperwork = ["readme", "license", "manifest", "meta_", "cases_", "annotations_txt"];
    // cBioPortal's downloads hold other assays in the same layout as expression.
    let is_other_assay = name.starts_with("data_")
        && has_word(&["cna", "methylation", "rppa", "protein", "_sv", "timeline", "gene_panel"]);
    if source.member.is_some() && (is_other_assay || is_paperwork.iter().any(|start| name.starts_with(start))) {
        return Ok(UNUSED.into());
    }
    let head = source.head()?;
    if is_maf(&head) {
        return Ok(MUTATIONS.into());
    } else if let Some(entry) = readers::entries(source, names, &Origin::User)?.first() {
        return Ok(entry.kind.into());
    }
    let peek = Peek::new(source)?;
    if peek.lines.is_empty() && !peek.is_series_matrix() {
        fail!("{} is empty. Leave it out, or get the whole file.", source.name);
    }
    let is_named_clinical = has_word(&["clinical", "pheno", "survival", "metadata", "coldata", "sample_sheet"]);
    Ok(table_kind(&peek, names, is_named_clinical, has_word(&["network", "edges", "interactions", "ppi"])).into())
}

fn table_kind(peek: &Peek, names: &GeneNames, is_named_clinical: bool, is_named_network: bool) -> &'static str {
    if peek.is_gct() || peek.is_series_matrix() || is_count_file(peek, names) && !is_named_clinical {
        return EXPRESSION;
    } else if sheet::is_cls(peek) {
        return CLINICAL;
    } else if platform::is_platform(peek) {
        return PLATFORM;
    }
    let genes_in = |column: usize| share_of_genes(peek.lines.iter().map(|line| line.cell(column)), names) >= 0.4;
    let columns = columns_of(peek);
    let count = |wanted: Column| columns.iter().filter(|&&column| column == wanted).count();
    let (values, texts) = (count(Column::Value), count(Column::Clinical));
    let gene_headings = share_of_genes(peek.header.cells.iter().skip(1).map(String::as_str), names);
    let has_clinical_name = peek.header.cells.iter().skip(1).take(300).any(|name| is_clinical_name(name));
    let clinical_rows = peek.body().iter().filter(|line| is_clinical_name(line.cell(0))).count();
    let is_prose = peek.lines.iter().flat_map(|line| &line.cells).take(200).filter(|cell| cell.split(' ').count() > 4);
    let is_symbol_column = peek.column(&["symbol", "gene_symbol", "gene_name", "hugo_symbol"]) == Some(1);
    let is_sample_corner = is_named(peek.header.cell(0), &["sample", "sample_id", "sampleid", "patient", "patient_id"]);
    match () {
        _ if peek.header.extent < 2 && 2 * is_prose.count() > peek.lines.len() && !genes_in(0) => UNUSED,
        _ if peek.header.extent < 2 || peek.lines.len() == 1 && !is_corner(peek.header.cell(0)) => GeneList::kind(),
        _ if is_named_network && values <= 1 => Network::kind(),
        // A group's name, such as "met" or "rest", can spell a gene.
        _ if values == 0 && (is_sample_corner || is_named_clinical) && !genes_in(0) => CLINICAL,
        _ if values <= 1 && !is_symbol_column && genes_in(0) && (genes_in(1) || genes_in(2) && values == 0) => {
            Network::kind()
        }
        _ if values == 0 && (genes_in(0) || genes_in(1) || peek.column(&["gene", "symbol"]).is_some()) => {
            GeneList::kind()
        }
        _ if values == 0
            && peek.lines.iter().skip(1).all(|line| is_number(line.cell(0)))
            && peek.column(&["x"]).is_some() =>
        {
            GeneList::kind()
        }
        _ if values <= 12 && genes_in(0) && peek.header.cells.iter().any(|name| is_result_column(name)) => {
            Ranking::kind()
        }
        _ if values > 0 && (genes_in(0) && !is_sample_corner || gene_headings >= 0.5 && values > texts) => EXPRESSION,
        _ if is_named_clinical || values == 0 || 3 * clinical_rows > peek.body().len() => CLINICAL,
        _ if 2 * texts >= values && (has_clinical_name || is_sample_corner || texts >= values) => CLINICAL,
        _ if has_clinical_name && values < 50 => CLINICAL,
        _ => EXPRESSION,
    }
}
