//! One result as a file, for later commands and for the page. It holds no sample ids and no paths.

use std::{io::Read, rc::Rc};

use serde::{Deserialize, Serialize};

use super::{
    damaged,
    parts::{Entries, Pool, StoredEntry, StoredRun},
    too_new, version_1,
};
use crate::{
    Result,
    analysis::{Recipe, Run, Session},
    formats::{packing, source::Source},
    job::wire,
    study::{Doses, Entry, Findings, Origin, Resource},
};

pub const RESULT_FILE: &str = "result.msgpack";
const FORMAT: u32 = 2;
/// Format 1 is a MessagePack array of two, which starts with this byte.
const PAIR: u8 = 0x92;

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u32,
    checksum: u32,
    #[serde(with = "serde_bytes")]
    content: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct Content {
    run: StoredRun,
    entries: Vec<StoredEntry>,
    example: Option<String>,
}

enum Version {
    First(Recipe, Box<Findings>),
    Current(Box<Content>),
}

/// A result that has been read, and waits for its study.
pub struct StoredResult(Version);

impl StoredResult {
    pub fn encode(run: &Run) -> Vec<u8> {
        let mut pool = Pool::default();
        let stored = StoredRun::new(run, &mut pool);
        let without_paths_or_ids = |entry: &Rc<Entry>| {
            let mut stored = StoredEntry::new(entry);
            if stored.origin == Origin::User {
                stored.name.clone_from(&stored.title);
            }
            stored.content.take_if(|_| entry.kind == Doses::kind());
            stored
        };
        let entries = pool.items.iter().map(without_paths_or_ids).collect();
        let content = wire::encode(&Content { run: stored, entries, example: run.reading.example.clone() });
        wire::encode(&Envelope { format: FORMAT, checksum: wire::checksum(&content), content: &content })
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if bytes.first() == Some(&PAIR) {
            let (recipe, findings) = wire::decode(bytes).map_err(|_| damaged(RESULT_FILE))?;
            return Ok(Self(Version::First(Recipe::migrated(recipe), findings)));
        }
        match rmp_serde::from_slice(bytes) {
            Ok(Envelope { format, .. }) if format > FORMAT => Err(too_new("result", format, FORMAT)),
            Ok(Envelope { format: FORMAT, checksum, content }) if wire::checksum(content) == checksum => {
                Ok(Self(Version::Current(wire::decode(content)?)))
            }
            _ => Err(damaged(RESULT_FILE)),
        }
    }

    /// The results in a file: the file itself, or the members of a zipped folder. Any other file has none.
    pub fn sources_in(file: &Source) -> Vec<Source> {
        let mut parts = packing::parts(file).unwrap_or_default();
        parts.retain(|part| part.file_name().ends_with(RESULT_FILE));
        parts
    }

    pub fn read(source: &Source) -> Result<Self> {
        let mut bytes = Vec::new();
        source.bytes()?.read_to_end(&mut bytes).map_err(|cause| source.unreadable(cause))?;
        Self::decode(&bytes)
    }

    pub fn recipe(&self) -> &Recipe {
        match &self.0 {
            Version::First(recipe, _) => recipe,
            Version::Current(content) => &content.run.recipe,
        }
    }

    /// The bundled example that it was computed on, if that is known.
    pub fn example(&self) -> Option<&str> {
        match &self.0 {
            Version::First(..) => None,
            Version::Current(content) => content.example.as_deref(),
        }
    }
}

impl Session {
    /// Keeps a result that was made earlier from the open study's files, and returns its index.
    pub(crate) fn restore(&mut self, result: StoredResult) -> Result<usize> {
        let reading = self.reading_for(result.recipe())?;
        match result.0 {
            Version::First(recipe, findings) => {
                let run = version_1::result(self, reading, recipe, *findings)?;
                self.keep(None, run)
            }
            Version::Current(content) => {
                let Content { run, entries, .. } = *content;
                let entries = entries.into_iter().map(|entry| self.carry_over(entry)).collect::<Result<_>>()?;
                let run = run.into_run(reading, &Entries(entries), self)?;
                self.keep_as_it_is(None, run)
            }
        }
    }

    /// Another session numbered its results in its own way. So an output is matched by its content, or else renamed.
    fn carry_over(&self, mut stored: StoredEntry) -> Result<Option<Rc<Entry>>> {
        let Origin::Result(maker) = &mut stored.origin else { return stored.into_entry(self) };
        let number = maker.result.take().map_or(String::new(), |index| format!(" {}", index + 1));
        stored.name = format!("{} (earlier result{number})", maker.output);
        stored.title.clone_from(&stored.name);
        let Some(entry) = stored.into_entry(self)? else { return Ok(None) };
        let (digest, mut outputs) = (entry.digest()?, self.kept.values().flat_map(|kept| &kept.outputs));
        let is_same =
            |output: &&Rc<Entry>| output.kind == entry.kind && output.digest().is_ok_and(|found| found == digest);
        Ok(Some(outputs.find(is_same).cloned().unwrap_or(entry)))
    }
}
