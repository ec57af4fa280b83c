//! From the user's files to a study.
//!
//! Files are sorted into kinds and parsed. Matrices are turned the right way, named, gathered into cohorts and prepared.
//! Clinical tables are joined and searched for normal tissue and outcomes. Each step takes its decisions from
//! `decisions`, and tells the `review` what it did.

mod bundle;
mod cohorts;
mod decisions;
pub mod examples;
mod flags;
mod form;
mod grouping;
mod join;
mod kinds;
mod layout;
mod matrix;
mod mixed;
mod mutations;
mod naming;
mod orientation;
mod outcome_names;
mod peek;
mod platform;
mod preparation;
pub mod readers;
mod resources;
mod review;
pub mod roles;
mod samples;
mod sheet;
mod survival;
mod tissue;

use std::{collections::BTreeMap, rc::Rc};

pub use self::{
    bundle::Bundle,
    flags::{flags, is_about_a_file, is_decision},
};
use self::{
    cohorts::Cohort,
    decisions::{Decisions, select},
    flags::MEASURE,
    form::Decimals,
    kinds::{CLINICAL, EXPRESSION, FEW_FILES, PLATFORM, Part},
    layout::Layout,
    naming::Naming,
    orientation::Oriented,
    review::{Review, counted},
    samples::Sample,
    sheet::Sheet,
};
use crate::{
    Result,
    contract::{Control, Exhibit, Values},
    fail,
    formats::{
        gene_names::GeneNames,
        source::{Source, file_name},
    },
    study::{Attribute, Entry, Study, fold, ids::patient_of},
};

/// What was made of the files.
#[derive(Default)]
pub struct Imported {
    /// Empty until there is a matrix and no question is open.
    pub study: Rc<Study>,
    pub entries: Vec<Rc<Entry>>,
    /// How this study's other files must spell its genes; nothing if no file was read.
    pub names: Option<GeneNames>,
    /// The name of the first matrix's file.
    pub matrix_name: Option<String>,
    /// The decisions that the user can change. One with a problem is an open question.
    pub controls: Vec<Control>,
    /// The decisions for the recipe, without ids or paths.
    pub decisions: Values,
    /// What was understood, for the review screen and `oncowire inspect`.
    pub review: Vec<Exhibit>,
}

/// What every step shares.
struct Work<'a> {
    decisions: Decisions<'a>,
    decimals: Decimals,
    review: Review,
    names: GeneNames,
}

pub fn import(sources: &[Source], decisions: &Values, bundle: &Bundle) -> Result<Imported> {
    if sources.is_empty() {
        return Ok(Imported::default());
    }
    let decisions = Decisions::new(decisions);
    let decimals = Decimals::new(&decisions)?;
    let mut work = Work { decisions, decimals, review: Review::default(), names: bundle.gene_names()? };
    let parts = kinds::sort(sources, &mut work)?;
    work.review = Review::of_files(parts.iter().map(|part| part.source.name.as_str()));
    let (matrices, sheets) = read_tables(&parts, bundle, &mut work)?;
    let mut naming = Naming::default();
    for Part { source, .. } in parts.iter().filter(|part| part.kind == PLATFORM) {
        let probes = platform::read(source, &work.names, &mut naming.platform)?;
        work.review.file(&source.name, PLATFORM, format!("{probes} probes"));
    }
    let cohorts = if work.decisions.is_open() { Vec::new() } else { read_cohorts(matrices, &mut naming, &mut work)? };
    work.names.adopt(naming.adopted);

    let (mut study, mut entries) = (Study::default(), Vec::new());
    if cohorts.is_empty() || work.decisions.is_open() {
        entries.extend(resources::mutations(&parts, &mut study, &[], &mut work)?);
    } else {
        let (samples, tissue);
        (study, samples, tissue) = assemble(cohorts, sheets, &mut work)?;
        entries.extend(resources::mutations(&parts, &mut study, &samples, &mut work)?);
        preparation::finish(&mut study, tissue.as_deref(), &mut work)?;
        study = study.into_canonical();
        preparation::inspect(&mut study, tissue.as_deref(), &mut work)?;
    }
    entries.extend(resources::entries(&parts, &study, bundle, &mut work)?);
    let Work { decisions, mut review, names, .. } = work;
    if study.genes.is_empty() && !decisions.is_open() {
        review.caution("None of the files is an expression matrix. Add one.");
    }
    let review = review.into_exhibits(&study);
    let study = if decisions.is_open() { Rc::default() } else { Rc::new(study) };
    let matrix_name = parts.iter().find(|part| part.kind == EXPRESSION).map(|part| part.source.file_name().into());
    let (entries, names) = (entries.into_iter().map(Rc::new).collect(), Some(names));
    Ok(Imported {
        study,
        entries,
        names,
        matrix_name,
        controls: decisions.controls,
        decisions: decisions.recorded,
        review,
    })
}

fn read_tables(parts: &[Part], bundle: &Bundle, work: &mut Work) -> Result<(Vec<Oriented>, Vec<Sheet>)> {
    let sources: Vec<&Source> = parts.iter().filter(|part| part.kind == EXPRESSION).map(|part| &part.source).collect();
    let measure = work.decisions.given(MEASURE);
    let mut matrices = bundle.parsed.matrices(&sources, work.decimals.given, measure, &work.names)?;
    let mut sheets: Vec<Sheet> = matrices.iter().filter_map(|matrix| matrix.sheet.clone()).collect();
    if let Some(empty) = matrices.first().filter(|_| matrices.iter().all(|matrix| matrix.height() == 0)) {
        fail!(
            "{} describes {} samples but holds no values, as is usual for RNA-seq in GEO. Add the matrix from the \
             series' supplementary files; this file then serves as its clinical table.",
            empty.name,
            empty.width()
        );
    }
    for empty in matrices.extract_if(.., |matrix| matrix.height() == 0) {
        work.review.file(&empty.name, "GEO characteristics", format!("{} samples, no values", empty.width()));
    }
    for matrix in &matrices {
        matrix.doubt.and_then(|doubt| work.decimals.settle(doubt, matrix.question.clone(), &mut work.decisions));
    }
    if let Some(layout) = matrices.iter().map(|matrix| &matrix.layout).find(|layout| layout.measures.len() > 1) {
        work.decisions.offer(MEASURE.control("", select(layout.measures.iter().map(String::as_str)), &layout.measure));
        measure.inspect(|_| work.decisions.record(MEASURE, &layout.measure));
    }
    let inside = sheets.len();
    for Part { source, is_stated, .. } in parts.iter().filter(|part| part.kind == CLINICAL) {
        sheets.push(Sheet { is_stated: *is_stated, ..Sheet::read(source)? });
    }
    let matrices = orientation::orient(matrices, &sheets, work)?;
    describe(&matrices, work);
    for sheet in &mut sheets[inside..] {
        work.review.file(
            &sheet.name,
            sheet.format,
            format!("{}, {}", counted(sheet.rows.len(), "row"), counted(sheet.header.len(), "column")),
        );
        if !matrices.is_empty() && !work.decisions.is_open() {
            orientation::label_by_position(sheet, &matrices)?;
        }
    }
    sheets.extend(matrices.iter().filter_map(Oriented::sheet_beside));
    Ok((matrices, sheets))
}

fn describe(matrices: &[Oriented], work: &mut Work) {
    matrices.first().inspect(|first| work.review.preview(first));
    let infinite: u64 = matrices.iter().map(|own| own.matrix.infinite).sum();
    for run in matrices.chunk_by(|a, b| matrices.len() > FEW_FILES && a.matrix.layout.format == b.matrix.layout.format)
    {
        let (first, layout) = (&run[0], &run[0].matrix.layout);
        let name = if run.len() > 1 {
            format!("{} and {} more", first.matrix.name, run.len() - 1)
        } else {
            first.matrix.name.clone()
        };
        let measure = if layout.measures.len() > 1 { format!(", column {}", layout.measure) } else { String::new() };
        let side = if first.is_transposed { "columns" } else { "rows" };
        let samples = counted(run.iter().map(|own| own.samples.len()).sum(), "sample");
        let content = format!("{} {side} of genes, {samples}{measure}", first.gene_ids().len());
        work.review.file(&name, &format!("expression ({})", layout.format), content);
    }
    for own in matrices {
        work.review.list("Rows", "Left out: summaries and notes", own.matrix.skipped_rows.clone());
        let Layout { skipped, clinical, header, .. } = &own.matrix.layout;
        let is_clinical = |name: &String| own.is_transposed && clinical.iter().any(|&at| header.cell(at) == name);
        let (clinical, unread): (Vec<String>, Vec<String>) = skipped.iter().cloned().partition(is_clinical);
        work.review.list("Columns", "Read as clinical data, not as genes", clinical);
        work.review.list("Columns", "Not read as values", unread);
        if own.samples.iter().any(|id| id.contains(char::REPLACEMENT_CHARACTER)) {
            work.review.caution(not_utf8(&own.matrix.name));
        }
    }
    if infinite > 0 {
        work.review.caution(format!("{infinite} values are infinite, as the log of 0 is. They count as missing."));
    }
}

fn not_utf8(name: &str) -> String {
    format!("{} is not UTF-8, so some letters show as �. Save it as UTF-8 to keep them.", file_name(name))
}

fn read_cohorts(matrices: Vec<Oriented>, naming: &mut Naming, work: &mut Work) -> Result<Vec<Cohort>> {
    if matrices.is_empty() {
        return Ok(Vec::new());
    }
    let groups = grouping::group(&matrices, work)?;
    let gathered = groups.iter().map(|members| cohorts::gather(members, naming, work)).collect::<Result<_>>()?;
    let mut cohorts = grouping::name(gathered, &groups, work)?;
    drop(matrices);
    naming.report(work);
    cohorts::make_ids_distinct(&mut cohorts, work)?;
    cohorts::exclude(&mut cohorts, work)?;
    cohorts.iter_mut().try_for_each(|cohort| preparation::prepare(cohort, work))?;
    Ok(cohorts)
}

/// The study before the steps that span its cohorts, its samples, and the column that tells normal tissue.
fn assemble(cohorts: Vec<Cohort>, sheets: Vec<Sheet>, work: &mut Work) -> Result<(Study, Vec<Sample>, Option<String>)> {
    let mut samples: Vec<Sample> = cohorts.iter().flat_map(|cohort| cohort.samples.clone()).collect();
    let cohort_names = samples.iter().map(|sample| Some(cohorts[sample.cohort].name.clone())).collect();
    let cohort = (cohorts.len() > 1).then(|| Attribute { name: "cohort".into(), values: cohort_names });
    for sheet in &sheets {
        if sheet.rows.iter().flatten().chain(&sheet.header).any(|cell| cell.contains(char::REPLACEMENT_CHARACTER)) {
            work.review.caution(not_utf8(&sheet.name));
        }
    }
    let mut tables = join::join(sheets, &mut samples, work)?;
    let mut study = Study { endpoints: survival::endpoints(&mut tables, work)?, ..Study::default() };
    // The cohorts' column must keep its name, but is not the first choice of groups.
    study.clinical.attributes =
        join::merge(cohort.into_iter().chain(tables.into_iter().flat_map(|own| own.attributes)), work);
    study.clinical.attributes.rotate_left(usize::from(cohorts.len() > 1));
    let tissue = tissue::mark_normals(&mut study.clinical, &mut samples, work)?;

    // Two cohorts may each have a "patient 1", but a barcode is one person anywhere.
    let mut first_samples = BTreeMap::new();
    for (at, sample) in samples.iter().enumerate() {
        let patient =
            patient_of(&sample.patient).map_or_else(|| (sample.cohort, fold(&sample.patient)), |code| (0, code));
        study.patients.push(*first_samples.entry(patient).or_insert(at));
        study.samples.push(sample.id.clone());
        study.keys.push(sample.place);
        study.is_normal.push(sample.is_normal);
    }
    let (genes, values) = preparation::merge(cohorts)?;
    (study.genes, study.values) = (genes, values.into());
    Ok((study, samples, tissue))
}
