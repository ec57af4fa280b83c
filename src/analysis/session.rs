//! One user's work: the open study and the results so far. Both hosts are thin layers over this.

use std::{collections::BTreeMap, rc::Rc};

use super::{Album, Plan, Printing, Reading, Run, added::Added, neutral::with_neutral_ids};
use crate::{
    Error, Result,
    contract::{Catalogue, Exhibit, Values},
    formats::{gene_names::GeneNames, source::Source},
    intake::{Bundle, Imported, attempt, examples::example, import},
    methods,
    study::{Entry, Study},
    validate,
};

/// Every analysis, view and task.
pub fn catalogue() -> Catalogue {
    let mut catalogue = Catalogue::default();
    methods::register(&mut catalogue);
    let methods_own = catalogue.analyses.len();
    validate::register(&mut catalogue);
    // Within each purpose, what suits any method comes before what belongs to one.
    catalogue.analyses.rotate_left(methods_own);
    catalogue.analyses.sort_by_key(|analysis| analysis.info.purpose as u8);
    catalogue
}

/// The open study and the results so far.
///
/// Cheap to clone, so a host can work on a copy and keep the original should anything go wrong.
///
/// ```
/// use oncowire::{analysis::{Session, example}, cli, contract::Values};
///
/// let mut session = Session::new(cli::bundle())?;
/// session.open(&example("simulated")?.files(&cli::bundle()), &Values::new())?;
/// let run = cli::Driver::quiet(2)?.run(&session, "survival", &Values::new())?;
/// assert_eq!(run.findings.rankings[0].genes.len(), 1000);
/// # Ok::<(), oncowire::Error>(())
/// ```
#[derive(Clone)]
pub struct Session {
    pub(crate) catalogue: Rc<Catalogue>,
    pub(crate) bundle: Bundle,
    /// What was made of the open study's files.
    pub(crate) imported: Rc<Imported>,
    pub(crate) reading: Rc<Reading>,
    /// Work that stopped early and can go on.
    pub(crate) paused: Vec<Rc<Plan>>,
    /// Whether every view and export shows neutral sample ids.
    pub(crate) hides_ids: bool,
    pub(crate) album: Rc<Album>,
    pub(crate) printing: Printing,
    /// The study's files, and the decisions that they were read with.
    pub(super) sources: Vec<Source>,
    pub(super) decisions: Values,
    pub(super) added: Vec<Added>,
    /// By index. Settings name results by it, so an index is never used twice.
    pub(super) kept: BTreeMap<usize, KeptRun>,
    pub(super) next_index: usize,
    /// How many studies have been opened.
    pub(super) study_count: usize,
    pub(super) bundled: Vec<Rc<Entry>>,
}

#[derive(Clone)]
pub(super) struct KeptRun {
    pub run: Run,
    pub outputs: Vec<Rc<Entry>>,
}

impl Session {
    /// A session with no study open.
    pub fn new(bundle: Bundle) -> Result<Self> {
        Ok(Self {
            catalogue: Rc::new(catalogue()),
            bundled: bundle.entries()?,
            bundle,
            imported: Rc::default(),
            reading: Rc::default(),
            paused: Vec::new(),
            hides_ids: false,
            album: Rc::default(),
            printing: Printing::default(),
            sources: Vec::new(),
            decisions: Values::new(),
            added: Vec::new(),
            kept: BTreeMap::new(),
            next_index: 0,
            study_count: 0,
        })
    }

    /// Reads a new study from files. Earlier results keep the study that they were made from.
    pub fn open(&mut self, sources: &[Source], decisions: &Values) -> Result<()> {
        let imported = import(sources, decisions, &self.bundle)?;
        self.take_in(imported, sources, decisions, None);
        Ok(())
    }

    /// Reads the open study again, with other files or decisions.
    pub(crate) fn review(&mut self, sources: &[Source], decisions: &Values) -> Result<()> {
        let imported = import(sources, decisions, &self.bundle)?;
        self.take_in(imported, sources, decisions, Some(self.reading.number).filter(|&number| number > 0));
        Ok(())
    }

    /// Reads a new study, or the open one again, for someone who can put things right: files that cannot be read give
    /// a review with a fault. An earlier decision that no longer fits is dropped, and returned with the reason.
    pub(crate) fn attempt(&mut self, sources: &[Source], decisions: &Values, is_new: bool) -> Result<Vec<Error>> {
        let (mut decisions, mut dropped) = (decisions.clone(), Vec::new());
        loop {
            let error = match attempt(sources, &decisions, &self.bundle) {
                Ok(imported) => {
                    let number = Some(self.reading.number).filter(|&number| number > 0 && !is_new);
                    self.take_in(imported, sources, &decisions, number);
                    return Ok(dropped);
                }
                Err(error) => error,
            };
            // A decision that was just made is refused, and so is one that a changed value contradicts.
            let is_about_files = |key: &String| key.contains('/') && self.decisions.get(key) != decisions.get(key);
            let names = |sources: &[Source]| sources.iter().map(|source| source.name.clone()).collect::<Vec<_>>();
            let has_other_files = names(sources) != names(&self.sources) || decisions.keys().any(is_about_files);
            let stale = error.setting().filter(|&key| has_other_files && self.decisions.get(key) == decisions.get(key));
            if is_new || stale.and_then(|key| decisions.remove(key)).is_none() {
                return Err(error);
            }
            dropped.push(error);
        }
    }

    /// Opens a new study that is in memory. See [`Study::new`].
    pub fn open_study(&mut self, study: Study) -> Result<()> {
        let imported = Imported { study: Rc::new(study.checked()?), ..Imported::default() };
        self.take_in(imported, &[], &Values::new(), None);
        Ok(())
    }

    /// `number` is the study's, unless it is a new one.
    fn take_in(&mut self, mut imported: Imported, sources: &[Source], decisions: &Values, number: Option<usize>) {
        // If earlier results used this very matrix, the new reading shares it with them and counts as the same study.
        let has_genes = !imported.study.genes.is_empty();
        let twin =
            self.readings().find(|reading| has_genes && reading.study.has_expression_of(&imported.study)).cloned();
        if let Some(twin) = &twin {
            Rc::make_mut(&mut imported.study).values = twin.study.values.clone();
        }
        let number = number.or(twin.map(|twin| twin.number)).unwrap_or(self.study_count + 1);
        self.study_count = self.study_count.max(number);
        for entry in &mut imported.entries {
            if self.bundled.iter().any(|bundled| bundled.is_namesake_of(entry)) {
                *entry = Rc::new(Entry::clone(entry).named(format!("./{}", entry.name), entry.title.clone()));
            }
        }

        let example = sources.iter().find_map(|source| example(source.example?).ok());
        let name = example.map(|example| example.title).or(imported.matrix_name.as_deref());
        let name = name.or(sources.first().map(Source::file_name));
        let counts = imported.review.iter().filter_map(|exhibit| match exhibit {
            Exhibit::Facts(facts) => Some(facts.clone()),
            _ => None,
        });
        #[cfg(test)]
        assert!(imported.study.is_sound(), "a project with this study would not open");
        self.reading = Rc::new(Reading {
            number,
            name: self.distinct_name(name.unwrap_or("Study"), number),
            example: example.map(|example| example.id.into()),
            caveat: example.map(|example| example.caveat.into()),
            study: imported.study.clone(),
            import: imported.decisions.clone(),
            counts: counts.collect(),
            digests: Default::default(),
        });
        (self.imported, self.sources, self.decisions) = (Rc::new(imported), sources.to_vec(), decisions.clone());
    }

    fn readings(&self) -> impl Iterator<Item = &Rc<Reading>> {
        self.kept.values().map(|kept| &kept.run.reading)
    }

    /// Two cohorts are often both called `expression.tsv`.
    fn distinct_name(&self, name: &str, number: usize) -> String {
        let is_taken = self.readings().any(|reading| reading.number != number && reading.name == name);
        if is_taken { format!("Study {number}: {name}") } else { name.into() }
    }

    /// The open study.
    pub fn study(&self) -> &Rc<Study> {
        &self.reading.study
    }

    /// What the user decided about the open study's files.
    pub(crate) fn decisions(&self) -> &Values {
        &self.decisions
    }

    /// The files that the user gave without saying what they are.
    pub(crate) fn dropped_files(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().filter(|source| source.kind.is_none())
    }

    /// How the open study spells genes.
    pub(super) fn gene_names(&self) -> Result<GeneNames> {
        self.imported.names.clone().map_or_else(|| self.bundle.gene_names(), Ok)
    }

    /// Keeps a result, at the given index or else a new one, and returns that. Its outputs join the library, and what
    /// its views take by default is settled for good.
    pub fn keep(&mut self, index: Option<usize>, run: Run) -> Result<usize> {
        let index = self.keep_as_it_is(index, run)?;
        let defaults = self.view_defaults(index);
        let run = &mut self.kept.get_mut(&index).expect("it was just kept").run;
        run.at_hand.retain(|entry| defaults.iter().any(|default| Rc::ptr_eq(default, entry)));
        // Once it is loaded, an entry needs neither its file nor the result that made it.
        run.at_hand.iter().for_each(|entry| drop(entry.content()));
        Ok(index)
    }

    pub(super) fn keep_as_it_is(&mut self, index: Option<usize>, run: Run) -> Result<usize> {
        let index = index.unwrap_or(self.next_index);
        self.kept.insert(index, KeptRun { outputs: run.outputs(index)?, run });
        self.next_index = self.next_index.max(index + 1);
        Ok(index)
    }

    /// Forgets a result, with any unfinished work that belongs to it.
    pub fn close(&mut self, index: usize) {
        self.kept.remove(&index);
        Rc::make_mut(&mut self.album).forget_result(index);
        self.paused.retain(|plan| plan.front().is_none_or(|order| order.result() != Some(index)));
    }

    /// The indices of the kept results, oldest first.
    pub fn run_indices(&self) -> Vec<usize> {
        self.kept.keys().copied().collect()
    }

    /// A kept result. Panics if there is none at `index`.
    pub fn run(&self, index: usize) -> &Run {
        &self.kept[&index].run
    }

    /// Whether a result's study is the open one, and now reads otherwise than by more columns or assays.
    pub(crate) fn has_review_changed(&self, index: usize) -> bool {
        let earlier = &self.run(index).reading;
        earlier.number == self.reading.number && !self.study().extends(&earlier.study)
    }

    /// The study, or its stand-in while ids are hidden.
    pub(crate) fn presented(&self, study: &Rc<Study>) -> Rc<Study> {
        if self.hides_ids { Rc::new(with_neutral_ids(study)) } else { study.clone() }
    }
}
