//! The outputs of finished tasks. A job that is started again with them goes on where it stopped.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Stage;

/// Beyond this many bytes nothing more is kept, and later work would be done again.
const BUDGET: usize = 128 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Journal {
    stages: Vec<Page>,
    bytes: usize,
    /// What shards have made of [`super::Job::parts`].
    #[serde(default)]
    pub(super) parts: BTreeMap<usize, ByteBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Page {
    /// A checksum of what the stage was asked.
    request: u32,
    outputs: Vec<Option<ByteBuf>>,
}

impl Journal {
    pub(super) fn of_parts(parts: BTreeMap<usize, ByteBuf>) -> Self {
        Self { parts, ..Self::default() }
    }

    /// Turns to a stage's page, and returns the outputs that it already has. Another request voids it and all after.
    pub(super) fn turn_to(&mut self, number: usize, stage: &Stage) -> Vec<(usize, Vec<u8>)> {
        let mut checksum = flate2::Crc::new();
        checksum.update(stage.task.as_bytes());
        checksum.update(&stage.input);
        let (request, count) = (checksum.sum(), stage.pending.len());
        if self.stages.get(number).is_none_or(|page| page.request != request || page.outputs.len() != count) {
            self.stages.truncate(number);
            self.stages.push(Page { request, outputs: vec![None; count] });
        }
        self.stages[number]
            .outputs
            .iter()
            .enumerate()
            .filter_map(|(index, output)| Some((index, output.as_ref()?.to_vec())))
            .collect()
    }

    pub(super) fn has_room_for(&self, output: &[u8]) -> bool {
        self.bytes + output.len() <= BUDGET
    }

    pub(super) fn record(&mut self, number: usize, index: usize, output: &[u8]) {
        self.bytes += output.len();
        self.stages[number].outputs[index] = Some(output.to_vec().into());
    }

    /// Adds the outputs of another run of the same job.
    pub fn merge(&mut self, other: Self) {
        self.parts.extend(other.parts);
        for (number, page) in other.stages.into_iter().enumerate() {
            match self.stages.get_mut(number) {
                Some(held) if held.request == page.request => {
                    held.outputs
                        .iter_mut()
                        .zip(page.outputs)
                        .for_each(|(output, other)| *output = output.take().or(other));
                }
                Some(_) => return,
                None => self.stages.push(page),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes == 0 && self.parts.is_empty()
    }
}
