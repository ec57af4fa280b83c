//! From the user's files to a study.
//!
//! Files are taken apart, sorted into kinds and parsed. Matrices are turned the right way, named, gathered into cohorts
//! and prepared. Clinical tables are joined, edited and searched for normal tissue and outcomes. Each step takes its
//! decisions from `decisions`, and tells the `review` what it did.

mod assembly;
mod bundle;
mod by_gene;
mod cls;
mod codes;
mod cohorts;
mod columns;
mod copy_number;
mod dates;
mod decisions;
mod editing;
pub mod examples;
mod flags;
mod form;
mod geo;
mod grid;
mod grouping;
mod join;
mod kinds;
mod layout;
mod link;
mod marked_times;
mod matrix;
mod memo;
mod mixed;
mod mutations;
mod naming;
mod orientation;
mod outcome_names;
mod pairing;
mod parts;
mod peek;
mod platform;
mod preparation;
pub mod readers;
mod resources;
mod review;
pub mod roles;
mod samples;
mod sheet;
mod summaries;
mod survival;
mod tables;
mod tissue;
mod twins;
mod visits;
mod worded_times;

#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, rc::Rc};

pub use self::{
    bundle::Bundle,
    decisions::replaying,
    editing::{ColumnEditor, ColumnKind},
    flags::{flags, is_about_a_file, is_decision, separator},
    grid::FileView,
    kinds::{CLINICAL, COPY_NUMBER, EXPRESSION, MUTATIONS},
};
use self::{
    cohorts::Cohort,
    decisions::Decisions,
    editing::{ColumnControls, levels::Renamed},
    flags::{COLUMNS, RANK_BY},
    form::Decimals,
    kinds::PLATFORM,
    memo::Memo,
    naming::Naming,
    orientation::Oriented,
    preparation::flags::{REPEATS, SCALE},
    review::Review,
};
use crate::{
    Error, Result,
    contract::{Control, Exhibit, Values},
    formats::{
        gene_names::GeneNames,
        source::{Source, file_name},
    },
    study::{
        Entry, Study,
        prepare::{Repeats, Scale},
    },
};

/// The key of the decision that names the column which event codes without a column are about.
pub const EVENT_COLUMN: &str = flags::EVENT_COLUMN.key;

/// What was made of the files.
#[derive(Default)]
pub struct Imported {
    /// Empty while a question is open. It has no genes if there is no matrix.
    pub study: Rc<Study>,
    pub entries: Vec<Rc<Entry>>,
    /// How this study's other files must spell its genes; nothing if no file was read.
    pub names: Option<GeneNames>,
    /// The name of the first matrix's file.
    pub matrix_name: Option<String>,
    /// Each file, with the decisions that are about it.
    pub files: Vec<FileView>,
    /// The other decisions that the user can change. One with a problem is an open question.
    pub controls: Vec<Control>,
    /// The questions that withhold only a part of the study, such as one outcome.
    pub doubts: Vec<Control>,
    /// The decisions for the recipe, without ids or paths.
    pub decisions: Values,
    /// What was understood, for the review screen and `oncowire inspect`.
    pub review: Vec<Exhibit>,
    /// What stopped the reading. Only [`attempt`] gives one.
    pub fault: Option<Error>,
    /// What [`Self::editor`] is made from.
    pub renamed: Renamed,
    pub column_controls: ColumnControls,
}

impl Imported {
    /// The first question that must be answered before there is a study.
    pub fn open_question(&self) -> Option<&Control> {
        self.controls.iter().find(|control| control.problem.is_some())
    }

    /// The name and kind of each clinical column.
    pub fn columns(&self) -> Vec<(String, ColumnKind)> {
        self.study.clinical.attributes.iter().map(|column| (column.name.clone(), editing::kind_of(column))).collect()
    }

    /// The decisions about one clinical column. They are made on request, since a table can have thousands.
    pub fn editor(&self, column: &str) -> Result<ColumnEditor> {
        let clinical = &self.study.clinical;
        Ok(ColumnEditor::new(clinical.attribute(column)?, clinical, &self.renamed, &self.column_controls))
    }
}

/// What every step shares.
struct Work<'a> {
    decisions: Decisions<'a>,
    decimals: Decimals,
    review: Review,
    names: GeneNames,
    renamed: Renamed,
    column_controls: ColumnControls,
    /// The unit of each column of times that a formula made, by its folded name.
    units: BTreeMap<String, &'static str>,
}

impl<'a> Work<'a> {
    fn new(decisions: &'a Values, bundle: &Bundle) -> Result<Self> {
        let decisions = Decisions::new(decisions);
        let (decimals, names) = (Decimals::new(&decisions)?, bundle.gene_names()?);
        let (review, renamed, column_controls, units) = Default::default();
        Ok(Self { decisions, decimals, review, names, renamed, column_controls, units })
    }
}

pub fn import(sources: &[Source], decisions: &Values, bundle: &Bundle) -> Result<Imported> {
    let mut imported = attempt(sources, decisions, bundle)?;
    imported.fault.take().map_or(Ok(imported), Err)
}

/// Like [`import`], but where the files cannot be read it still shows them, so that the user can put that right.
/// It fails only over a decision.
pub fn attempt(sources: &[Source], decisions: &Values, bundle: &Bundle) -> Result<Imported> {
    // A ranking that a setting names is read later, with this decision.
    let rank_by = decisions.get(RANK_BY.key).map(|column| (RANK_BY.key.to_string(), column.clone()));
    if sources.is_empty() {
        return Ok(Imported { decisions: Values::from_iter(rank_by), ..Imported::default() });
    }
    bundle.memo.begin_import();
    let mut work = Work::new(decisions, bundle)?;
    let (study, entries, fault) = match read(sources, bundle, &mut work) {
        Ok((study, entries)) => (study, entries, None),
        Err(error) if error.setting().is_some() => return Err(error),
        Err(fault) => (Study::default(), Vec::new(), Some(fault)),
    };
    let Work { decisions, mut review, names, renamed, column_controls, .. } = work;
    let matrix = review.files.iter().find(|file| file.kind == EXPRESSION);
    let matrix_name = matrix.map(|file| file_name(&file.name).to_string());
    if matrix.is_none() && fault.is_none() {
        review.caution(
            "None of the files is an expression matrix, which most analyses need. Add one, or mark the genes.",
        );
    }
    Ok(Imported {
        review: review.exhibits(&study),
        study: if decisions.is_open() { Rc::default() } else { Rc::new(study) },
        entries: entries.into_iter().map(Rc::new).collect(),
        names: Some(names),
        matrix_name,
        files: review.files,
        controls: decisions.controls,
        doubts: decisions.doubts,
        decisions: rank_by.into_iter().chain(decisions.recorded).collect(),
        fault,
        renamed,
        column_controls,
    })
}

/// The column that these decisions rank a table by. A recipe lists those of all its tables.
pub fn ranked_by(source: &Source, decisions: &Values) -> Result<Option<String>> {
    resources::ranked_by(source, &Decisions::new(decisions))
}

/// Whether these files could only be meant for a study that is open already, since they hold no matrix of their own.
/// One with genes among its clinical columns is a study, unless the open one `lacks_clinical` data.
pub fn are_additions(sources: &[Source], lacks_clinical: bool, bundle: &Bundle) -> Result<bool> {
    let (decisions, memo) = (Values::new(), Memo::default());
    let mut work = Work::new(&decisions, bundle)?;
    let mut parts = parts::open(sources, &memo, &mut work)?;
    // A damaged file is no study either.
    drop(kinds::settle(&mut parts, sources, &memo, &mut work));
    let is_sheet =
        |part: &parts::Part| mixed::gene_columns(&part.peek, &part.peek.columns.kinds, &work.names).is_some();
    Ok(parts
        .iter()
        .all(|part| part.kind != EXPRESSION || lacks_clinical && part.peek.header.extent <= 50 && is_sheet(part)))
}

fn read(sources: &[Source], bundle: &Bundle, work: &mut Work) -> Result<(Study, Vec<Entry>)> {
    let mut parts = parts::open(sources, &bundle.memo, work)?;
    let guesses = kinds::settle(&mut parts, sources, &bundle.memo, work)?;
    let (matrices, sheets) = tables::read(&parts, &guesses, bundle, work)?;
    let mut naming = Naming::default();
    for part in parts.iter().filter(|part| part.kind == PLATFORM) {
        let probes =
            platform::read(part, &work.names, &mut naming.platform).map_err(|fault| work.review.blame(part, fault))?;
        work.review.file(part.index, "", format!("{probes} ids"));
    }
    let cohorts = if work.decisions.is_open() { Vec::new() } else { read_cohorts(matrices, &mut naming, work)? };
    work.names.adopt(naming.adopted);
    let (study, mutated) = if work.decisions.is_open() {
        assembly::without_samples(&parts, bundle, work)?
    } else {
        assembly::assemble(cohorts, sheets, &parts, bundle, work)?
    };
    if !work.decisions.is_open() {
        work.decisions.refuse_unused(
            COLUMNS.flag,
            &work.decisions.choices(COLUMNS.flag, &COLUMNS.values())?,
            "column",
        )?;
    }
    let entries = resources::entries(&parts, &guesses, &study, bundle, work)?;
    Ok((study, mutated.into_iter().chain(entries).collect()))
}

fn read_cohorts(matrices: Vec<Oriented>, naming: &mut Naming, work: &mut Work) -> Result<Vec<Cohort>> {
    if matrices.is_empty() {
        return Ok(Vec::new());
    }
    let groups = grouping::group(&matrices, work)?;
    let gathered = groups.iter().map(|members| cohorts::gather(members, naming, work)).collect::<Result<_>>()?;
    let mut cohorts = grouping::name(gathered, &groups, work)?;
    let has_transcripts = groups.iter().any(|members| members[0].has_transcripts());
    drop(matrices);
    naming.report(work);
    cohorts::make_ids_distinct(&mut cohorts, work)?;
    cohorts::exclude(&mut cohorts, work)?;
    if has_transcripts {
        add_up_transcripts(&cohorts, work)?;
    }
    cohorts.iter_mut().try_for_each(|cohort| preparation::prepare(cohort, work))?;
    Ok(cohorts)
}

/// A gene's expression is the sum of its transcripts', though not on a log scale.
fn add_up_transcripts(cohorts: &[Cohort], work: &mut Work) -> Result<()> {
    for cohort in cohorts {
        if work.decisions.chosen(&SCALE, &cohort.name)?.or(cohort.evidence.scale()) == Some(Scale::Log) {
            work.review.caution("The rows are transcripts on a log scale, which cannot be added up to genes.");
            return Ok(());
        }
    }
    work.decisions.suggest(&REPEATS, Repeats::Sum);
    Ok(())
}
