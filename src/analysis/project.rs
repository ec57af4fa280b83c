//! A whole session as one file. `docs/reproducibility.md` describes the format.
//!
//! Stored files must open in every later version: add fields with `#[serde(default)]`, here and in whatever findings
//! hold, or raise `FORMAT` and migrate.

use std::{
    io::{Read, Seek, SeekFrom},
    rc::Rc,
};

use serde::{Deserialize, Serialize};

use super::{Paused, Recipe, Run, Session};
use crate::{
    Result,
    contract::{Exhibit, Fact, Values},
    error, fail,
    formats::{import::Imported, source::Source},
    job::{Journal, wire},
    study::{Findings, Study},
};

const SIGNATURE: &str = "Oncowire project ";
const FORMAT: u32 = 1;
/// Larger files, such as a genome, are named and not copied.
const LARGEST_COPY: u64 = 200 << 20;

#[derive(Serialize, Deserialize)]
struct Project {
    files: Vec<StoredFile>,
    added: Vec<StoredFile>,
    decisions: Values,
    /// The review's counts and the recipes' decisions, for when the files cannot be read again.
    #[serde(default)]
    understood: (Vec<Vec<Fact>>, Values),
    /// The open study comes first.
    studies: Vec<Rc<Study>>,
    runs: Vec<StoredRun>,
    paused: Option<StoredJob>,
    /// The host's own state, such as the views that were open.
    state: String,
}

#[derive(Serialize, Deserialize)]
struct StoredFile {
    name: String,
    role: Option<String>,
    #[serde(with = "serde_bytes")]
    bytes: Option<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
struct StoredRun {
    /// If absent, it follows the one before.
    #[serde(default)]
    index: Option<usize>,
    recipe: Recipe,
    study: usize,
    findings: Rc<Findings>,
    seed: u64,
    is_complete: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredJob {
    recipe: Recipe,
    study: usize,
    journal: Journal,
    run: Option<usize>,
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
        Self { name: source.name.clone(), role: source.role.clone(), bytes: is_wanted.then(copy).flatten() }
    }

    fn into_source(self) -> Option<Source> {
        let mut source = Source::from_bytes(self.name, self.bytes?);
        source.role = self.role;
        Some(source)
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut checksum = flate2::Crc::new();
    bytes.chunks(1 << 16).for_each(|chunk| checksum.update(chunk));
    checksum.sum().to_le_bytes()
}

impl Session {
    pub fn to_project(&self, state: String, keeping: Keeping) -> Vec<u8> {
        let mut studies = vec![self.imported.study.clone()];
        let mut place = |study: &Rc<Study>| {
            studies.iter().position(|known| Rc::ptr_eq(known, study)).unwrap_or_else(|| {
                studies.push(study.clone());
                studies.len() - 1
            })
        };
        let runs = self.runs.iter().map(|(&index, (run, _))| {
            let Run { recipe, study, findings, seed, is_complete, .. } = run.clone();
            StoredRun { index: Some(index), recipe, study: place(&study), findings, seed, is_complete }
        });
        let runs = runs.collect();
        let paused = self.paused.as_deref().cloned();
        let paused = paused.map(|Paused { recipe, study, journal, run }| StoredJob {
            recipe,
            study: place(&study),
            journal,
            run,
        });
        let is_wanted = |source: &Source| {
            keeping == Keeping::AllFiles || !matches!(source.role.as_deref(), Some("expression" | "clinical"))
        };
        let files = self.sources.iter().map(|source| StoredFile::new(source, is_wanted(source))).collect();
        let added = self.added.iter().map(|(source, _)| StoredFile::new(source, true)).collect();
        let understood = (self.counts().cloned().collect(), self.imported.decisions.clone());
        let project =
            Project { files, added, decisions: self.decisions.clone(), understood, studies, runs, paused, state };

        let mut bytes = format!("{SIGNATURE}{FORMAT}\n").into_bytes();
        wire::encode_onto(&project, &mut bytes);
        bytes.extend(checksum(&bytes));
        bytes
    }

    /// A new session from a project file. This one is left as it is.
    pub fn reopen(&self, bytes: &[u8]) -> Result<Reopened> {
        let Project { files, added, decisions, understood: (counts, recorded), studies, runs, paused, state } =
            decode(bytes)?;
        let study = |index: usize| studies.get(index).cloned().ok_or_else(damaged);
        let mut session = Self::new(self.bundle.clone())?;
        let absent: Vec<String> =
            files.iter().chain(&added).filter(|file| file.bytes.is_none()).map(|file| file.name.clone()).collect();
        let is_whole = files.iter().all(|file| file.bytes.is_some());
        let sources: Vec<Source> = files.into_iter().filter_map(StoredFile::into_source).collect();

        // Reading the files again brings back the review. The stored study is what counts, should they now read otherwise.
        let open = study(0)?;
        let reads_the_same =
            is_whole && session.open(&sources, &decisions).is_ok() && is_same(&session.imported.study, &open);
        let mut imported =
            Rc::into_inner(std::mem::take(&mut session.imported)).filter(|_| reads_the_same).unwrap_or_else(|| {
                let note = "The study is as it was saved. To read it another way, open its files again.";
                let review = counts.into_iter().map(Exhibit::Facts).chain([Exhibit::Caution(note.into())]).collect();
                Imported { review, decisions: recorded, ..Imported::default() }
            });
        imported.study = open;
        imported.review.extend(
            absent
                .iter()
                .map(|name| Exhibit::Caution(format!("{name} is not in the project. Add it again if you need it."))),
        );
        session.imported = Rc::new(imported);
        for source in sources.iter().filter(|_| !reads_the_same) {
            // Matrices and clinical tables are no resources, and are refused here.
            session.add(source).ok();
        }
        for source in added.into_iter().filter_map(StoredFile::into_source) {
            session.add(&source)?;
        }

        for StoredRun { index, recipe, study: place, findings, seed, is_complete } in runs {
            let info = session.catalogue.analysis(&recipe.analysis)?.info;
            session.keep(index, Run { info, recipe, study: study(place)?, findings, seed, is_complete })?;
        }
        if let Some(StoredJob { recipe, study: index, journal, run }) = paused {
            session.paused = Some(Rc::new(Paused { recipe, study: study(index)?, journal, run }));
        }
        Ok(Reopened { session, state })
    }

    /// The files that the user gave without saying what they are.
    pub fn dropped_files(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().filter(|source| source.role.is_none())
    }
}

fn is_same(a: &Study, b: &Study) -> bool {
    (&a.genes, &a.samples, &a.clinical) == (&b.genes, &b.samples, &b.clinical)
        && a.values.iter().zip(&b.values).all(|(a, b)| a.to_bits() == b.to_bits())
}

fn damaged() -> crate::Error {
    error!("The project file is damaged or cut short. Open another copy of it.")
}

fn decode(bytes: &[u8]) -> Result<Project> {
    let Some(rest) = bytes.strip_prefix(SIGNATURE.as_bytes()) else { fail!("This is not an Oncowire project file.") };
    let line_end = rest.iter().take(12).position(|&byte| byte == b'\n').ok_or_else(damaged)?;
    let format: u32 = String::from_utf8_lossy(&rest[..line_end]).parse().map_err(|_| damaged())?;
    if format > FORMAT {
        fail!(
            "The project was saved by a newer Oncowire (format {format}; this one reads up to {FORMAT}). Open it with that version."
        );
    }
    let (content, stored) = bytes.split_last_chunk().ok_or_else(damaged)?;
    let body =
        content.get(SIGNATURE.len() + line_end + 1..).filter(|_| checksum(content) == *stored).ok_or_else(damaged)?;
    wire::decode(body)
}
