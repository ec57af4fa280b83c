//! What each file is: by its format, then by its own cells, then by what joins it to the others. Names come last.

use std::collections::BTreeSet;

use super::{
    Work,
    by_gene::status_columns,
    cls,
    columns::{Column, GENE_SHARE, filled},
    copy_number::looks_like_copy_number,
    decisions::select,
    flags::KIND,
    grid::GridRole,
    layout::{has_only_measures, is_count_file},
    memo::Memo,
    mixed::{self, NARROW},
    mutations::looks_like_mutations,
    naming::share_of_genes,
    parts::Part,
    peek::{Peek, is_clinical_name, is_corner},
    platform, readers,
    summaries::{is_result, is_test_column},
};
use crate::{
    ErrorKind, Result, error, fail,
    formats::{
        cells::{is_id_name, is_named, number, slug},
        gene_names::{GeneNames, is_number},
        mutations::{is_fusion_table, is_maf},
        network::gene_pair,
        rcc,
        segments::is_segments,
        source::{Source, Visibility},
    },
    study::{GeneList, Network, Ranking, Resource, ids::Index},
};

pub const EXPRESSION: &str = "expression";
pub const CLINICAL: &str = "clinical";
pub const PLATFORM: &str = "platform table";
pub const MUTATIONS: &str = "mutation table";
pub const COPY_NUMBER: &str = "copy number";
pub const UNUSED: &str = "not used";
/// With more files than this, the review lists no more than a line for each kind of matrix.
pub const FEW_FILES: usize = 12;

/// Every kind that a file can be read as.
pub fn all() -> Vec<&'static str> {
    [EXPRESSION, CLINICAL, PLATFORM, MUTATIONS, COPY_NUMBER]
        .into_iter()
        .chain(readers::kinds())
        .chain([UNUSED])
        .collect()
}

/// What a part seems to be.
#[derive(Clone)]
pub struct Guess {
    pub kind: &'static str,
    /// Whether a format's own marks, or genes in its rows or columns, leave no doubt that it belongs to a study.
    pub is_evident: bool,
    /// Why it is not used, if it is not.
    reason: String,
}

impl Guess {
    fn evident(kind: &'static str) -> Self {
        Self { kind, is_evident: true, reason: String::new() }
    }

    fn unused(reason: impl Into<String>) -> Self {
        Self { kind: UNUSED, is_evident: false, reason: reason.into() }
    }
}

/// Settles the kind of each part, and returns what each seemed to be.
pub fn settle(parts: &mut [Part], sources: &[Source], memo: &Memo, work: &mut Work) -> Result<Vec<Guess>> {
    let mut guesses = Vec::new();
    for part in parts.iter_mut() {
        let guess = match part.fault.take().map_or_else(|| guess_alone(part, memo, work), Err) {
            Ok(guess) => guess,
            Err(error) => Guess::unused(&part.fault.insert(error).message),
        };
        guesses.push(guess);
    }
    weigh_together(parts, &mut guesses, &work.names)?;
    let has_matrix = parts.iter().zip(&guesses).any(|(part, guess)| kind_of(part, guess) == EXPRESSION);
    for (part, guess) in parts.iter().zip(&mut guesses) {
        // Beside a matrix, a clinical table's columns of genes are clinical too. Without one, they are the matrix.
        if !has_matrix && guess.kind == CLINICAL && sources[part.file].kind.as_deref() != Some(CLINICAL) {
            let has_genes = mixed::gene_columns(&part.peek, &part.peek.columns.kinds, &work.names).is_some();
            if has_genes
                || part
                    .column_roles(part.peek.headings(), &mut work.decisions)?
                    .values()
                    .any(|role| *role == GridRole::Gene)
            {
                *guess = Guess::evident(EXPRESSION);
            }
        }
    }

    let (kinds, is_chosen) = (all(), work.decisions.choices(KIND, &all())?);
    for index in 0..parts.len() {
        let (part, guess) = (&parts[index], &guesses[index]);
        let kind = kind_of(part, guess).to_string();
        let is_news = part.among(KIND, &is_chosen, &mut work.decisions).is_some() || kind != guess.kind;
        let has_twin =
            || parts.len() <= 50 && parts.iter().any(|other| other.index != index && other.token("") == part.token(""));
        if is_news && part.source.example.is_none() && part.fault.is_none() && !has_twin() {
            part.record(KIND, &kind, &mut work.decisions);
        }
        let shown = &mut work.review.files[index];
        shown.controls.insert(0, part.control(KIND, select(kinds.iter().copied()), &kind));
        shown.kind.clone_from(&kind);
        if kind == UNUSED && !part.is_stated {
            work.review.set_aside(index, &guess.reason);
        } else if kind != UNUSED {
            part.source.cautions.iter().for_each(|caution| work.review.caution(caution));
        }
        parts[index].kind = kind;
    }
    refuse_faults(parts, sources, work)?;
    Ok(guesses)
}

fn kind_of<'a>(part: &'a Part, guess: &Guess) -> &'a str {
    if part.is_stated { &part.kind } else { guess.kind }
}

/// A picture or a letter is set aside. A damaged file is not, since it may be what the study needs.
fn refuse_faults(parts: &[Part], sources: &[Source], work: &mut Work) -> Result<()> {
    let has_others = parts.iter().any(|part| part.kind != UNUSED);
    for part in parts.iter().filter(|part| !(part.is_stated && part.kind == UNUSED)) {
        let is_stray = |kind: &ErrorKind| *kind == ErrorKind::NotText && !part.is_stated && has_others;
        if let Some(fault) = part.fault.as_ref().filter(|fault| !is_stray(&fault.kind)) {
            return Err(work.review.blame(part, fault.clone()));
        }
    }
    for (file, Source { name, kind, .. }) in sources.iter().enumerate() {
        let inside =
            &parts[parts.partition_point(|part| part.file < file)..parts.partition_point(|part| part.file <= file)];
        if let Some(kind) =
            kind.as_ref().filter(|&kind| inside.iter().all(|part| part.kind != *kind && !part.is_stated))
        {
            fail!("No part of {name} looks like {kind} data. Unpack it, or save the right sheet, and give that.");
        }
    }
    Ok(())
}

fn guess_alone(part: &mut Part, memo: &Memo, work: &Work) -> Result<Guess> {
    let is_table = [EXPRESSION, CLINICAL, PLATFORM, COPY_NUMBER].contains(&part.kind.as_str());
    if part.is_stated && (part.source.example.is_some() || part.kind == UNUSED) && !is_table {
        return Ok(Guess::unused(""));
    }
    let (source, names) = (&part.source, &work.names);
    let of_format = memo.recall(source, (), || {
        let head = source.head()?;
        Ok(match readers::recognise(source, &head) {
            _ if is_fusion_table(&head) => Some(Guess::unused("It lists fusions, and is no table of mutations.")),
            _ if is_maf(&head) => Some(Guess::evident(MUTATIONS)),
            _ if is_segments(&head) => Some(Guess::evident(COPY_NUMBER)),
            kind => kind.map(Guess::evident),
        })
    })?;
    // A clinical table can have the headings of an edge list, such as "from" and "to".
    let is_edge_list = of_format.as_ref().as_ref().is_some_and(|guess| guess.kind == Network::kind());
    if of_format.is_none() || is_table || is_edge_list {
        part.look(memo, work)?;
    }
    let (source, peek) = (&part.source, &part.peek);
    let name = slug(source.file_name());
    let has_word = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_named_clinical = has_word(&["clinical", "pheno", "survival", "metadata", "coldata", "sample_sheet"]);
    let guess = match &*of_format {
        Some(_) if is_edge_list && !name.contains("sif") && !has_gene_pair(peek, names) => {
            // The genes may go by the user's own ids, so only a column of patients speaks against a network.
            let is_of_patients = |name: &String| is_id_name(name) && !slug(name).contains("gene");
            let headings = peek.headings();
            let is_clinical = headings.first().is_some_and(is_of_patients)
                && headings.iter().skip(1).any(|name| is_clinical_name(name));
            Guess {
                kind: if is_clinical { CLINICAL } else { Network::kind() },
                is_evident: false,
                reason: String::new(),
            }
        }
        Some(guess) => guess.clone(),
        None if peek.lines.is_empty() && !peek.is_series_matrix() && !part.is_stated => {
            let problem = error!("{} is empty. Leave it out, or get the whole file.", source.name);
            return Err(problem.of_kind(ErrorKind::NotText));
        }
        None => table_kind(peek, names, is_named_clinical, has_word(&["network", "edges", "interactions", "ppi"])),
    };
    let is_paperwork = ["readme", "license", "manifest", "meta_", "cases_", "annotations_txt"];
    Ok(match () {
        _ if source.sheet == Some(Visibility::Hidden) => Guess::unused("Its workbook hides it."),
        _ if name.starts_with("data_") && has_word(&["_sv", "timeline", "gene_panel", "resource"]) => {
            Guess::unused("It is one of cBioPortal's tables that hold neither expression nor clinical data.")
        }
        _ if !guess.is_evident && ["_md", "_html", "_rst", "_log"].iter().any(|ending| name.ends_with(ending)) => {
            Guess::unused("It is a document, and no table.")
        }
        _ if !guess.is_evident
            && guess.kind != CLINICAL
            && is_paperwork.iter().any(|start| name.starts_with(start)) =>
        {
            Guess::unused("It describes the download.")
        }
        _ => guess,
    })
}

fn table_kind(peek: &Peek, names: &GeneNames, is_named_clinical: bool, is_named_network: bool) -> Guess {
    let has_matrix_format = peek.is_gct() || peek.is_series_matrix() || peek.has_preamble(rcc::MARK);
    if peek.is_series_matrix() && !peek.has_preamble("!series_matrix_table_begin") || cls::is_cls(peek) {
        return Guess::evident(CLINICAL);
    } else if has_matrix_format || is_count_file(peek, names) && !is_named_clinical || has_only_measures(peek) {
        return Guess::evident(EXPRESSION);
    } else if platform::is_platform(peek) {
        return Guess::evident(PLATFORM);
    }
    let columns = &peek.columns;
    let genes_in = |column: usize| share_of_genes(peek.lines.iter().map(|line| line.cell(column)), names) >= GENE_SHARE;
    let is_filled = |at: &usize| peek.body().is_empty() || filled(peek, *at).next().is_some();
    let values = columns.places(Column::Value).filter(is_filled).count();
    // A heading that comes again with each sample, such as "call", is not clinical.
    let texts = columns.places(Column::Clinical).map(|at| peek.header.cell(at)).collect::<BTreeSet<_>>().len();
    let gene_headings = share_of_genes(peek.header.cells.iter().skip(1).map(String::as_str), names);
    let has_clinical_name = peek.header.cells.iter().skip(1).take(NARROW).any(|name| is_clinical_name(name));
    let clinical_rows = peek.body().iter().filter(|line| is_clinical_name(line.cell(0))).count();
    let is_prose = peek.lines.iter().flat_map(|line| &line.cells).take(200).filter(|cell| cell.split(' ').count() > 4);
    let is_symbol_column = peek.column(&["symbol", "gene_symbol", "gene_name", "hugo_symbol"]) == Some(1);
    let is_sample_corner = is_named(peek.header.cell(0), &["sample", "sample_id", "sampleid", "patient", "patient_id"]);
    let tests = columns.places(Column::Value).filter(|&at| is_test_column(peek, at)).count();
    let kind = match () {
        _ if peek.header.extent < 2 && 2 * is_prose.count() > peek.lines.len() && !genes_in(0) => {
            return Guess::unused("It holds sentences, and no table.");
        }
        _ if peek.header.extent < 2 || peek.lines.len() == 1 && !is_corner(peek.header.cell(0)) => GeneList::kind(),
        _ if is_named_network && values <= 1 => Network::kind(),
        // A group's name, such as "met" or "rest", can spell a gene.
        _ if values == 0 && (is_sample_corner || is_named_clinical) && !genes_in(0) => CLINICAL,
        _ if values <= 1
            && !is_symbol_column
            && genes_in(0)
            && (genes_in(1) || genes_in(2) && values == 0)
            && (values == 0 || has_gene_pair(peek, names)) =>
        {
            Network::kind()
        }
        _ if values <= 12
            && !is_sample_corner
            && columns.symbol.is_none_or(|at| !is_corner(peek.header.cell(at)))
            && has_gene_pair(peek, names)
            && !has_clinical_name =>
        {
            Network::kind()
        }
        _ if values == 0 && (genes_in(0) || genes_in(1) || peek.column(&["gene", "symbol"]).is_some()) => {
            GeneList::kind()
        }
        _ if values == 0 && peek.cells(0).all(is_number) && peek.column(&["x"]).is_some() => GeneList::kind(),
        _ if values < tests + 4 && columns.has_genes && peek.headings().iter().any(|name| is_result(name)) => {
            Ranking::kind()
        }
        _ if values > 0 && (columns.has_genes && !is_sample_corner || gene_headings >= 0.5 && values > texts) => {
            return Guess::evident(EXPRESSION);
        }
        _ if values > 1 && columns.has_gene_rows && 3 * clinical_rows <= peek.body().len() => {
            return Guess::evident(EXPRESSION);
        }
        _ if is_named_clinical || values == 0 || 3 * clinical_rows > peek.body().len() => CLINICAL,
        _ if 2 * texts >= values && (has_clinical_name || is_sample_corner || texts >= values) => CLINICAL,
        _ if has_clinical_name && values < 50 => CLINICAL,
        _ => EXPRESSION,
    };
    Guess { kind, is_evident: false, reason: String::new() }
}

fn has_gene_pair(peek: &Peek, names: &GeneNames) -> bool {
    gene_pair(&peek.body().iter().take(40).map(|line| &line.cells[..]).collect::<Vec<_>>(), names).is_some()
}

/// The ids along the top of a table, and those down its side.
struct Sides {
    top: Vec<String>,
    side: Vec<String>,
}

impl Sides {
    fn of(peek: &Peek) -> Self {
        let top = peek.columns.places(Column::Value).map(|at| peek.header.cell(at).into()).collect();
        Self { top, side: peek.cells(peek.columns.id.unwrap_or(0)).map(String::from).collect() }
    }
}

/// Whether enough of these cells are among the ids for that to be no accident.
fn are_among<'a>(cells: impl Iterator<Item = &'a str>, ids: &Index) -> bool {
    let cells: BTreeSet<&str> = cells.collect();
    let found = cells.iter().filter(|cell| !ids.rows(cell).is_empty());
    let (numbers, words): (Vec<&str>, Vec<&str>) = found.partition(|cell| number(cell).is_some());
    words.len() >= cells.len().clamp(2, 3) || 2 * numbers.len() > cells.len().max(3)
}

/// Whether a column of the table names some of these samples.
pub fn names_samples(peek: &Peek, samples: &Index) -> bool {
    let could_be_ids = |&at: &usize| peek.columns.kinds[at] != Column::Value || is_id_name(peek.header.cell(at));
    let is_worded = |at: usize| Some(at) == peek.columns.id || is_id_name(peek.header.cell(at));
    let columns = (0..peek.header.extent).filter(could_be_ids).take(NARROW);
    columns
        .into_iter()
        .any(|at| are_among(peek.cells(at).filter(|cell| is_worded(at) || number(cell).is_none()), samples))
}

/// Whether a table says only which genes are mutated in which of these samples.
fn lists_statuses(part: &Part, samples: &Index, names: &GeneNames) -> bool {
    /// A few columns of words under genes may be stains, which belong with the clinical data.
    const MOST_STAINS: usize = 10;
    let (peek, columns) = (&part.peek, status_columns(&part.peek, names));
    if columns.is_empty() {
        false
    } else if peek.columns.has_gene_rows {
        let is_worded = |&at: &usize| peek.columns.kinds[at] == Column::Clinical;
        columns.iter().all(is_worded) && are_among(columns.iter().map(|&at| peek.header.cell(at)), samples)
    } else {
        let says_so = columns.len() > MOST_STAINS
            || !peek.columns.kinds.contains(&Column::Clinical)
            || slug(part.source.file_name()).contains("mut");
        let has_only_genes = peek.headings().iter().skip(1).all(|name| !is_clinical_name(name))
            && 10 * columns.len() >= 9 * (peek.header.extent - 1);
        says_so && has_only_genes && names_samples(peek, samples)
    }
}

/// Mends the guesses by the ids that the tables share.
fn weigh_together(parts: &[Part], guesses: &mut [Guess], names: &GeneNames) -> Result<()> {
    let is_matrix =
        |part: &Part, guess: &Guess| kind_of(part, guess) == EXPRESSION && (guess.is_evident || part.is_stated);
    let of_kind = |guesses: &[Guess], test: &dyn Fn(&Part, &Guess) -> bool| -> Vec<&Part> {
        parts.iter().filter(|part| test(part, &guesses[part.index])).collect()
    };
    find_other_assays(parts, guesses)?;

    let matrices = of_kind(guesses, &|part, guess| is_matrix(part, guess) && part.peek.columns.has_gene_rows);
    let sides: Vec<Sides> = matrices.iter().take(200).map(|part| Sides::of(&part.peek)).collect();
    let samples = Index::new(sides.iter().flat_map(|sides| &sides.top));
    for part in parts.iter().filter(|part| part.fault.is_none() && part.peek.header.extent > 1) {
        let (peek, guess) = (&part.peek, &mut guesses[part.index]);
        let is_narrow_sheet = peek.header.extent <= NARROW && peek.headings().iter().any(|name| is_clinical_name(name));
        let could_be_clinical =
            !peek.columns.has_genes && (!guess.is_evident || is_narrow_sheet && !peek.columns.has_gene_rows);
        if guess.kind == UNUSED {
            continue;
        } else if guess.kind != COPY_NUMBER && lists_statuses(part, &samples, names) {
            *guess = Guess::evident(MUTATIONS);
        } else if guess.kind == CLINICAL {
            continue;
        } else if guess.kind == GeneList::kind() && are_among(peek.headings().iter().map(String::as_str), &samples) {
            *guess = Guess::unused(
                "It has words for each gene and sample. Give 1 and 0 for mutations, or numbers for copy number.",
            );
        } else if could_be_clinical && names_samples(peek, &samples) {
            *guess = Guess::evident(CLINICAL);
        } else if !guess.is_evident && [GeneList::kind(), Network::kind()].contains(&guess.kind) {
            for probes in sides.iter().take(FEW_FILES).map(|sides| &sides.side) {
                if platform::annotates(part, probes, names)? {
                    *guess = Guess::evident(PLATFORM);
                    break;
                }
            }
        }
    }

    // A table of numbers whose headings are another table's ids is a matrix, whatever its genes are called.
    let sheets = of_kind(guesses, &|part, guess| kind_of(part, guess) == CLINICAL);
    let has_matrix = !of_kind(guesses, &is_matrix).is_empty();
    let has_any_matrix = !of_kind(guesses, &|part, guess| kind_of(part, guess) == EXPRESSION).is_empty();
    for part in parts.iter().filter(|part| part.fault.is_none()) {
        let guess = &mut guesses[part.index];
        if guess.is_evident || !(guess.kind == EXPRESSION || guess.kind == CLINICAL && !has_any_matrix) {
            continue;
        }
        let Sides { top, side } = Sides::of(&part.peek);
        let is_listed = |ids: &[String]| {
            let ids = Index::new(ids.iter());
            sheets.iter().take(FEW_FILES).any(|sheet| sheet.index != part.index && names_samples(&sheet.peek, &ids))
        };
        let shares_ids = || {
            let ids = Index::new(side.iter().chain(&top));
            sides.iter().any(|other| are_among(other.side.iter().chain(&other.top).map(String::as_str), &ids))
        };
        let is_entrez = || 4 * side.iter().filter(|id| names.find(id).is_some()).count() >= 3 * side.len().max(10);
        if is_listed(&top) {
            *guess = Guess::evident(EXPRESSION);
        } else if guess.kind == EXPRESSION && has_matrix && !is_listed(&side) && !shares_ids() && !is_entrez() {
            *guess = Guess::unused("It names no genes, and none of the other files' samples.");
        }
    }
    Ok(())
}

/// Other assays come in the layout of expression. They are told by their values or their names, and only beside it.
fn find_other_assays(parts: &[Part], guesses: &mut [Guess]) -> Result<()> {
    let other_assay = |part: &Part, guess: &Guess| -> Option<Guess> {
        let name = format!("_{}_", slug(part.source.file_name()));
        let has_word = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let peek = &part.peek;
        let has_loci = peek.columns.has_gene_rows || peek.headings().iter().any(|name| slug(name).starts_with("chr"));
        let is_matrix = guess.kind == EXPRESSION && peek.columns.has_gene_rows && peek.header.extent > 3;
        let has_gene_columns = guess.kind == EXPRESSION && guess.is_evident && !peek.columns.has_gene_rows;
        let is_named_copy_number = has_word(&["_cna_", "_log2cna_", "_cnv_", "copy_number", "copynumber", "gistic"]);
        if part.is_stated || [COPY_NUMBER, MUTATIONS].contains(&guess.kind) {
            None
        } else if is_matrix && looks_like_copy_number(peek) || is_named_copy_number && (is_matrix || has_gene_columns) {
            Some(Guess::evident(COPY_NUMBER))
        } else if is_matrix && looks_like_mutations(peek) {
            Some(Guess::evident(MUTATIONS))
        } else if has_loci && (is_named_copy_number || has_word(&["methylation", "_rppa_", "data_protein"])) {
            Some(Guess::unused("Its name says that it holds another assay than expression."))
        } else {
            None
        }
    };
    let others: Vec<Option<Guess>> = parts.iter().map(|part| other_assay(part, &guesses[part.index])).collect();
    if parts.iter().any(|part| kind_of(part, &guesses[part.index]) == EXPRESSION && others[part.index].is_none()) {
        for (guess, other) in guesses.iter_mut().zip(others) {
            *guess = other.unwrap_or(guess.clone());
        }
    }

    let (mut segments, mut has_table_by_gene) = (Vec::new(), false);
    for part in parts.iter().filter(|part| kind_of(part, &guesses[part.index]) == COPY_NUMBER) {
        if is_segments(&part.source.head()?) {
            segments.push(part.index);
        } else {
            has_table_by_gene = true;
        }
    }
    for index in segments.into_iter().filter(|_| has_table_by_gene) {
        guesses[index] = Guess::unused("It holds segments, and another file has copy number by gene.");
    }
    Ok(())
}
