use std::{
    any::{Any, type_name},
    cell::RefCell,
    collections::BTreeMap,
    future::{pending, poll_fn},
    marker::PhantomData,
    rc::Rc,
    sync::Arc,
    task::Poll,
};

use serde::{Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

use super::{Shard, Shared, Task, wire};

/// Shared data on its way to the workers.
pub struct Parcel {
    pub id: u32,
    pub(super) value: Arc<dyn Any + Send + Sync>,
    encoder: fn(&dyn Any, &mut Vec<u8>),
}

impl Parcel {
    pub fn encode(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        (self.encoder)(&*self.value, &mut bytes);
        bytes
    }
}

/// What a host needs to have one stage run.
pub struct Stage {
    pub task: &'static str,
    pub input: Vec<u8>,
    /// The tasks that are still to run.
    pub pending: Vec<usize>,
    /// Data that workers must receive before the first task.
    pub parcels: Vec<Parcel>,
    /// Data that workers may now drop.
    pub released: Vec<u32>,
    /// Estimated bytes that one worker needs.
    pub memory: u64,
}

/// The exchange between a job's function and its driver.
#[derive(Default)]
pub(super) struct Desk {
    pub request: Option<Stage>,
    pub outputs: Vec<Option<Vec<u8>>>,
    pub finished_tasks: usize,
    pub label: String,
    pub stage_weight: f64,
    pub is_stage_divided: bool,
    pub finished_weight: f64,
    pub parcels: Vec<Parcel>,
    pub released: Vec<u32>,
    pub shard: Option<Shard>,
    /// Finished parts, on their way from the journal or to it.
    pub parts: BTreeMap<usize, ByteBuf>,
    pub seconds: Option<f64>,
    shared_count: u32,
    memory: u64,
}

impl Desk {
    pub fn finish(&mut self, index: usize, output: Vec<u8>) {
        self.finished_tasks += usize::from(self.outputs[index].replace(output).is_none());
    }
}

/// The handle through which a job's function has work done.
#[derive(Clone)]
pub struct Job {
    pub(super) desk: Rc<RefCell<Desk>>,
    pub(super) scale: f64,
    pub(super) is_divided: bool,
}

impl Job {
    /// Sends bulk data to every worker, once. Pass an `Arc` to go on using it here without a copy.
    pub fn share<T: Serialize + Send + Sync + 'static>(&self, value: impl Into<Arc<T>>) -> Shared<T> {
        let desk = &mut *self.desk.borrow_mut();
        let id = desk.shared_count;
        desk.shared_count += 1;
        let encoder = |value: &dyn Any, bytes: &mut Vec<u8>| {
            wire::encode_onto(value.downcast_ref::<T>().expect("a parcel holds its own type"), bytes)
        };
        desk.parcels.push(Parcel { id, value: value.into(), encoder });
        Shared { id, kind: PhantomData }
    }

    /// Frees shared data before the job ends.
    pub fn release<T>(&self, shared: Shared<T>) {
        let desk = &mut *self.desk.borrow_mut();
        desk.parcels.retain(|parcel| parcel.id != shared.id);
        desk.released.push(shared.id);
    }

    /// Frees all shared data, between parts of a job that have nothing in common.
    pub fn release_all(&self) {
        let desk = &mut *self.desk.borrow_mut();
        desk.parcels.clear();
        desk.released = (0..desk.shared_count).collect();
    }

    /// States about how many bytes one worker will need, so that hosts can choose how many to start.
    pub fn needs_memory(&self, bytes: u64) {
        self.desk.borrow_mut().memory = bytes;
    }

    /// When the latest task ended, if the host keeps time and no work came from a journal. No table may depend on it.
    pub fn seconds(&self) -> Option<f64> {
        self.desk.borrow().seconds
    }

    /// A handle for a part of the job: weights given to it are shares of that part.
    pub fn portion(&self, weight: f64) -> Self {
        Self { scale: self.scale * weight, ..self.clone() }
    }

    /// A handle for the job's main work, if `is_main`. Shards divide the first stage that is run on such a handle, and
    /// stop there. Each of them does what comes before it in full.
    pub fn divided(&self, is_main: bool) -> Self {
        Self { is_divided: is_main, ..self.clone() }
    }

    /// Runs tasks `0..count` and returns their outputs in that order.
    ///
    /// `weight` is the stage's rough share of the job's time; the weights of a job add up to about 1.
    pub async fn stage<T: Task>(&self, label: &str, weight: f64, task: &T, count: usize) -> Vec<T::Output> {
        self.request(label, weight, type_name::<T>(), wire::encode(task), count);
        poll_fn(|_| if self.desk.borrow().finished_tasks == count { Poll::Ready(()) } else { Poll::Pending }).await;
        let outputs = self.collect().into_iter().flatten();
        outputs.map(|bytes| wire::decode(&bytes).expect("a task's output decodes")).collect()
    }

    /// Has independent parts `0..count` done that each take many stages, and returns their outputs in that order.
    ///
    /// Shards divide the parts and not their stages. `work` is given the parts that fall to this process, in rising
    /// order, and a part's output must not depend on which others those are. Call it on a portion that covers them all.
    pub async fn parts<T: Serialize + DeserializeOwned>(
        &self,
        count: usize,
        work: impl AsyncFnOnce(&[usize]) -> Vec<T>,
    ) -> Vec<T> {
        let (shard, mut known, weight_after) = {
            let desk = &mut *self.desk.borrow_mut();
            (desk.shard.take(), std::mem::take(&mut desk.parts), desk.finished_weight + self.scale)
        };
        let is_due = |part: &usize| !known.contains_key(part) && shard.is_none_or(|shard| shard.takes(*part));
        let due: Vec<usize> = (0..count).filter(is_due).collect();
        let mut outputs = work(&due).await.into_iter();
        if shard.is_some() {
            self.desk.borrow_mut().parts =
                due.into_iter().zip(outputs.map(|output| wire::encode(&output).into())).collect();
            return pending().await;
        }
        self.desk.borrow_mut().finished_weight = weight_after;
        let output = |part| match known.remove(&part) {
            Some(bytes) => wire::decode(&bytes).expect("a part's output decodes"),
            None => outputs.next().expect("each part has an output"),
        };
        (0..count).map(output).collect()
    }

    fn request(&self, label: &str, weight: f64, task: &'static str, input: Vec<u8>, count: usize) {
        let desk = &mut *self.desk.borrow_mut();
        desk.label = label.into();
        desk.stage_weight = weight * self.scale;
        desk.is_stage_divided = self.is_divided;
        desk.outputs = vec![None; count];
        let (pending, memory) = ((0..count).collect(), desk.memory);
        desk.request =
            (count > 0).then_some(Stage { task, input, pending, parcels: Vec::new(), released: Vec::new(), memory });
    }

    fn collect(&self) -> Vec<Option<Vec<u8>>> {
        let desk = &mut *self.desk.borrow_mut();
        desk.finished_weight += std::mem::take(&mut desk.stage_weight);
        desk.finished_tasks = 0;
        std::mem::take(&mut desk.outputs)
    }
}
