use std::{any::type_name, collections::BTreeMap, ops::Range};

use serde::{Serialize, de::DeserializeOwned};

use super::{Worker, wire};
use crate::{Result, error};

/// The small input that all tasks of a stage have in common, and what each of them does with it.
///
/// Bulk data travels once, as a [`super::Shared`] field. Aim at 20 to 300 ms a task: browsers switch to optimised
/// code only between calls, and progress moves task by task.
pub trait Task: Serialize + DeserializeOwned + Send + Sync + 'static {
    type Output: Serialize + DeserializeOwned;

    /// Must depend on nothing but `self`, `index` and shared data.
    fn run(&self, index: usize, worker: &Worker) -> Self::Output;
}

/// A decoded stage, ready to run any of its tasks.
pub type Runner = Box<dyn Fn(usize, &Worker) -> Vec<u8> + Send + Sync>;
type Decoder = fn(&[u8]) -> Result<Runner>;

/// Every kind of task, by name, so that a worker can run a stage that reaches it as bytes.
#[derive(Default)]
pub struct Tasks {
    decoders: BTreeMap<&'static str, Decoder>,
}

impl Tasks {
    pub fn register<T: Task>(&mut self) {
        self.decoders.insert(type_name::<T>(), |input| {
            let task: T = wire::decode(input)?;
            Ok(Box::new(move |index, worker| wire::encode(&task.run(index, worker))))
        });
    }

    pub fn runner(&self, name: &str, input: &[u8]) -> Result<Runner> {
        self.decoders.get(name).ok_or_else(|| error!("The task {name} is not registered."))?(input)
    }
}

/// How many tasks it takes to cover `total` items, `size` at a time.
pub fn block_count(total: usize, size: usize) -> usize {
    total.div_ceil(size)
}

/// The items of task `index`.
pub fn block(index: usize, total: usize, size: usize) -> Range<usize> {
    index * size..total.min((index + 1) * size)
}
