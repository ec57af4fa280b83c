//! A whole session as one file.

use std::{
    io::{Read, Seek, SeekFrom},
    rc::Rc,
    sync::Arc,
};

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    damaged,
    parts::{Entries, Pool, StoredEntry, StoredInput, StoredRun},
    too_new, version_1,
};
use crate::{
    Result,
    analysis::{Album, Order, Reading, Recipe, Session, added::Added, plan::Stopped, reading::Bench},
    contract::{Exhibit, Fact, Values},
    fail,
    formats::source::Source,
    intake::{Imported, examples::example, replaying},
    job::{Journal, wire},
    study::{Entry, Study},
};

const SIGNATURE: &str = "Oncowire project ";
const FORMAT: u32 = 2;
pub(super) const WHAT: &str = "project file";
/// Larger files, such as a genome, are named and not copied.
const LARGEST_COPY: u64 = 200 << 20;

#[derive(Serialize, Deserialize)]
struct Project {
    files: Vec<StoredFile>,
    decisions: Values,
    added: Vec<StoredAdded>,
    matrices: Vec<Matrix>,
    /// The open study's comes first.
    readings: Vec<StoredReading>,
    entries: Vec<StoredEntry>,
    results: Vec<StoredResult>,
    paused: Vec<Vec<StoredOrder>>,
    next_index: usize,
    study_count: usize,
    hides_ids: bool,
    #[serde(default)]
    album: Rc<Album>,
    /// The host's own state, such as the views that were open.
    state: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredFile {
    name: String,
    #[serde(alias = "role")]
    kind: Option<String>,
    #[serde(with = "serde_bytes")]
    bytes: Option<Vec<u8>>,
    #[serde(default)]
    ranked_by: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredAdded {
    file: StoredFile,
    role: Option<String>,
    study: usize,
}

#[derive(Serialize, Deserialize)]
struct Matrix(#[serde(with = "wire::shared_matrix")] Arc<Array2<f32>>);

#[derive(Serialize, Deserialize)]
struct StoredReading {
    number: usize,
    name: String,
    example: Option<String>,
    caveat: Option<String>,
    /// Without its expression values, which readings share.
    study: Study,
    matrix: usize,
    import: Values,
    counts: Vec<Vec<Fact>>,
}

#[derive(Serialize, Deserialize)]
struct StoredResult {
    index: u32,
    reading: usize,
    run: StoredRun,
}

#[derive(Serialize, Deserialize)]
struct StoredOrder {
    analysis: String,
    values: Values,
    reading: usize,
    resources: Vec<usize>,
    expected: Option<Recipe>,
    may_fail: bool,
    stopped: Option<StoredWork>,
}

#[derive(Serialize, Deserialize)]
struct StoredWork {
    version: String,
    journal: Journal,
    inputs: Vec<StoredInput>,
    result: Option<usize>,
}

/// Which of the user's files a project keeps beside the study that was read from them.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    AllFiles,
    /// Enough to go on computing, though not to read the study another way.
    ResourcesOnly,
}

pub struct Reopened {
    pub session: Session,
    pub state: String,
}

impl StoredFile {
    fn new(source: &Source, is_wanted: bool) -> Self {
        let copy = || {
            let (mut file, mut bytes) = (source.bytes().ok()?, Vec::new());
            (file.seek(SeekFrom::End(0)).ok()? <= LARGEST_COPY).then_some(())?;
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).ok().map(|_| bytes)
        };
        let (name, kind, ranked_by) = (source.name.clone(), source.kind.clone(), source.ranked_by.clone());
        Self { name, kind, bytes: is_wanted.then(copy).flatten(), ranked_by }
    }

    /// The names of those that were not copied.
    pub fn absent<'a>(files: impl Iterator<Item = &'a Self>) -> Vec<String> {
        files.filter(|file| file.bytes.is_none()).map(|file| file.name.clone()).collect()
    }

    fn into_source(self) -> Option<Source> {
        let mut source = Source::from_bytes(self.name, self.bytes?);
        (source.kind, source.ranked_by) = (self.kind, self.ranked_by);
        Some(source)
    }
}

impl StoredReading {
    fn new(reading: &Reading, matrices: &mut Vec<Matrix>) -> Self {
        let Reading { number, name, example, caveat, study, import, counts, digests: _ } = reading.clone();
        let matrix = matrices.iter().position(|known| Arc::ptr_eq(&known.0, &study.values)).unwrap_or(matrices.len());
        if matrix == matrices.len() {
            matrices.push(Matrix(study.values.clone()));
        }
        let study = Study { values: Arc::default(), ..Study::clone(&study) };
        Self { number, name, example, caveat, study, matrix, import, counts }
    }

    fn into_reading(self, matrices: &[Matrix]) -> Result<Rc<Reading>> {
        let Self { number, name, example, caveat, study, matrix, import, counts } = self;
        let values = matrices.get(matrix).ok_or_else(|| damaged(WHAT))?.0.clone();
        let study = Rc::new(Study { values, ..study });
        if !study.is_sound() {
            return Err(damaged(WHAT));
        }
        Ok(Rc::new(Reading { number, name, example, caveat, study, import, counts, digests: Default::default() }))
    }
}

impl StoredOrder {
    fn new(order: &Order, readings: &mut Pool<Reading>, entries: &mut Pool<Entry>) -> Self {
        let Order { analysis, values, bench, expected, may_fail, stopped } = order.clone();
        let (reading, resources) = (readings.place(&bench.reading), entries.places(&bench.resources));
        let stopped = stopped.map(|Stopped { version, journal, inputs, result }| StoredWork {
            version,
            journal,
            inputs: StoredInput::all(&inputs, entries),
            result,
        });
        Self { analysis, values, reading, resources, expected, may_fail, stopped }
    }

    fn into_order(self, reading: Rc<Reading>, entries: &Entries) -> Order {
        let Self { analysis, values, resources, expected, may_fail, stopped, .. } = self;
        let stopped = stopped.map(|StoredWork { version, journal, inputs, result }| Stopped {
            version,
            journal,
            inputs: entries.inputs(inputs),
            result,
        });
        let bench = Bench { reading, resources: entries.all(&resources) };
        Order { analysis, values, bench, expected, may_fail, stopped }
    }
}

impl Session {
    pub(crate) fn to_project(&self, state: String, keeping: Keeping) -> Vec<u8> {
        let (mut readings, mut entries, mut matrices) =
            (Pool { items: vec![self.reading.clone()] }, Pool::default(), Vec::new());
        let mut results = Vec::new();
        for (&index, kept) in &self.kept {
            let (reading, run) = (readings.place(&kept.run.reading), StoredRun::new(&kept.run, &mut entries));
            results.push(StoredResult { index: index as u32, reading, run });
        }
        let mut paused = Vec::new();
        for plan in &self.paused {
            paused.push(plan.iter().map(|order| StoredOrder::new(order, &mut readings, &mut entries)).collect());
        }
        let is_wanted = |source: &Source| {
            keeping == Keeping::AllFiles || !matches!(source.kind.as_deref(), Some("expression" | "clinical"))
        };
        let stored_added = |Added { source, study, entries }: &Added| StoredAdded {
            file: StoredFile::new(source, true),
            role: entries[0].role.clone(),
            study: *study,
        };
        let project = Project {
            files: self.sources.iter().map(|source| StoredFile::new(source, is_wanted(source))).collect(),
            decisions: self.decisions.clone(),
            added: self.added.iter().map(stored_added).collect(),
            readings: readings.items.iter().map(|reading| StoredReading::new(reading, &mut matrices)).collect(),
            matrices,
            entries: entries.items.iter().map(|entry| StoredEntry::new(entry)).collect(),
            results,
            paused,
            next_index: self.next_index,
            study_count: self.study_count,
            hides_ids: self.hides_ids,
            album: self.album.clone(),
            state,
        };
        let mut bytes = format!("{SIGNATURE}{FORMAT}\n").into_bytes();
        wire::encode_deflated(&project, &mut bytes);
        bytes.extend(wire::checksum(&bytes).to_le_bytes());
        bytes
    }

    /// A new session from a project file. This one is left as it is.
    pub(crate) fn reopen(&self, bytes: &[u8]) -> Result<Reopened> {
        let mut session = Self::new(self.bundle.clone())?;
        let state = match unwrap(bytes)? {
            (1, body) => version_1::project(&mut session, wire::decode(body)?)?,
            (_, body) => session.take_project(wire::decode_deflated(body)?)?,
        };
        Ok(Reopened { session, state })
    }

    fn take_project(&mut self, project: Project) -> Result<String> {
        let readings = project.readings.into_iter().map(|reading| reading.into_reading(&project.matrices));
        let readings = readings.collect::<Result<Vec<_>>>()?;
        let reading = |place: usize| readings.get(place).cloned().ok_or_else(|| damaged(WHAT));
        let added = project.added.iter().map(|added| &added.file);
        let absent = StoredFile::absent(project.files.iter().chain(added));
        self.take_files(project.files, project.decisions, reading(0)?, &absent);
        for StoredAdded { file, role, study } in project.added {
            self.take_added(file, role.as_deref(), study)?;
        }
        let entries = Entries(project.entries.into_iter().map(|entry| entry.into_entry(self)).collect::<Result<_>>()?);
        for StoredResult { index, reading: place, run } in project.results {
            let run = run.into_run(reading(place)?, &entries, self)?;
            self.keep_as_it_is(Some(index as usize), run)?;
        }
        for plan in project.paused {
            let order = |order: StoredOrder| reading(order.reading).map(|reading| order.into_order(reading, &entries));
            self.paused.push(Rc::new(plan.into_iter().map(order).collect::<Result<_>>()?));
        }
        (self.next_index, self.study_count, self.hides_ids) =
            (project.next_index, project.study_count, project.hides_ids);
        self.album = project.album;
        Ok(project.state)
    }

    /// Reading the files again brings back the review. The stored study is what counts, should they now read otherwise.
    pub(super) fn take_files(
        &mut self,
        files: Vec<StoredFile>,
        decisions: Values,
        reading: Rc<Reading>,
        absent: &[String],
    ) {
        let is_whole = files.iter().all(|file| file.bytes.is_some());
        let mut sources: Vec<Source> = files.into_iter().filter_map(StoredFile::into_source).collect();
        let example = reading.example.as_ref().and_then(|id| example(id).ok());
        sources.iter_mut().for_each(|source| source.example = example.map(|example| example.id));
        // Version 0.1.0 made fewer guesses, as the replay of a recipe does.
        let replayed = replaying(&reading.import).into_iter().chain(decisions.clone()).collect();
        let mut gives_the_study = |decisions: &Values| {
            self.attempt(&sources, decisions, true).is_ok() && is_same(self.study(), &reading.study)
        };
        let reads_the_same = is_whole && (gives_the_study(&decisions) || gives_the_study(&replayed));
        let reread = Rc::into_inner(std::mem::take(&mut self.imported)).filter(|_| reads_the_same);
        let mut imported = reread.unwrap_or_else(|| {
            let note = "The study is as it was saved. To read it another way, open its files again.";
            let review = reading.counts.iter().cloned().map(Exhibit::Facts).chain([Exhibit::Caution(note.into())]);
            // Matrices and clinical tables are no resources, and are refused here.
            let entries = sources.iter().filter_map(|source| self.read_added(None, source, None).ok());
            Imported {
                review: review.collect(),
                entries: entries.flatten().map(Rc::new).collect(),
                ..Imported::default()
            }
        });
        (imported.study, imported.decisions) = (reading.study.clone(), reading.import.clone());
        let caution =
            |name: &String| Exhibit::Caution(format!("{name} is not in the project. Add it again if you need it."));
        imported.review.extend(absent.iter().map(caution));
        (self.imported, self.reading, self.sources, self.decisions) = (Rc::new(imported), reading, sources, decisions);
    }

    pub(super) fn take_added(&mut self, file: StoredFile, role: Option<&str>, study: usize) -> Result<()> {
        if let Some(source) = file.into_source() {
            let entries = self.read_added(role, &source, None)?.into_iter().map(Rc::new).collect();
            self.added.push(Added { source, study, entries });
        }
        Ok(())
    }
}

fn is_same(a: &Study, b: &Study) -> bool {
    (&a.samples, &a.clinical) == (&b.samples, &b.clinical) && a.has_expression_of(b)
}

/// The format and the body of a project file that is whole.
fn unwrap(bytes: &[u8]) -> Result<(u32, &[u8])> {
    let Some(rest) = bytes.strip_prefix(SIGNATURE.as_bytes()) else { fail!("This is not an Oncowire project file.") };
    let line_end = rest.iter().take(12).position(|&byte| byte == b'\n').ok_or_else(|| damaged(WHAT))?;
    let format: u32 = String::from_utf8_lossy(&rest[..line_end]).parse().map_err(|_| damaged(WHAT))?;
    if format > FORMAT {
        return Err(too_new("project", format, FORMAT));
    }
    let (content, stored) = bytes.split_last_chunk().ok_or_else(|| damaged(WHAT))?;
    let body =
        content.get(SIGNATURE.len() + line_end + 1..).filter(|_| wire::checksum(content).to_le_bytes() == *stored);
    Ok((format, body.ok_or_else(|| damaged(WHAT))?))
}
