//! A genome's sequence, which is streamed and never held.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::{Result, job::wire, study::Resource};

/// Takes a chromosome's name, a position, and the next upper-case bases from there.
pub type Visit<'a> = &'a mut dyn FnMut(&str, u32, &[u8]);
type Stream = Box<dyn Fn(Visit) -> Result<()>>;

pub struct Genome {
    pub lengths: BTreeMap<String, u32>,
    digest: String,
    stream: Stream,
}

impl Resource for Genome {
    fn kind() -> &'static str {
        "genome sequence"
    }

    fn digest(&self) -> String {
        self.digest.clone()
    }

    fn encode(&self) -> Option<Vec<u8>> {
        None
    }
}

impl Genome {
    /// Reads through the sequence once, to measure and identify it.
    pub fn new(stream: impl Fn(Visit) -> Result<()> + 'static) -> Result<Self> {
        let mut seen = BTreeMap::<String, (u32, Sha256)>::new();
        stream(&mut |chromosome, position, bases| {
            let (length, hasher) = seen.entry(chromosome.into()).or_default();
            *length = position + bases.len() as u32;
            hasher.update(bases);
        })?;
        let lengths = seen.iter().map(|(name, (length, _))| (name.clone(), *length)).collect();
        let digests: Vec<_> =
            seen.into_iter().map(|(name, (_, hasher))| (name, format!("{:x}", hasher.finalize()))).collect();
        Ok(Self { lengths, digest: wire::digest(&digests), stream: Box::new(stream) })
    }

    /// Reads through the sequence again.
    pub fn stream(&self, visit: Visit) -> Result<()> {
        (self.stream)(visit)
    }
}
