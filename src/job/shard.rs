use crate::{Result, error};

/// Shard `number` of `count`, from 1.
#[derive(Clone, Copy)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl Shard {
    pub fn parse(text: &str) -> Result<Self> {
        let parts = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let shard = parts
            .map(|(number, count)| Self { number, count })
            .filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or_else(|| error!("A shard is written I/N, with I from 1 to N."))
    }

    /// Whether a task, or a part, falls to this shard.
    pub(super) fn takes(self, index: usize) -> bool {
        index % self.count + 1 == self.number
    }
}
