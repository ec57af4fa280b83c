use std::{
    any::{Any, TypeId},
    collections::BTreeMap,
    marker::PhantomData,
    sync::{Arc, Mutex, OnceLock},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Parcel, wire};

/// A ticket for data that every worker holds, from [`super::Job::share`].
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Shared<T> {
    pub(super) id: u32,
    #[serde(skip)]
    pub(super) kind: PhantomData<fn() -> T>,
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Shared<T> {}

type Slot = Arc<OnceLock<Arc<dyn Any + Send + Sync>>>;

/// What a worker keeps between tasks and stages: shared data, and costly things worked out from it.
///
/// Each Web Worker has its own; native threads use one together.
#[derive(Default)]
pub struct Worker {
    encoded: Mutex<BTreeMap<u32, Vec<u8>>>,
    kept: Mutex<BTreeMap<(u32, TypeId), Slot>>,
}

impl Worker {
    /// Takes shared data from a coordinator in the same process.
    pub fn receive(&self, parcel: Parcel) {
        let key = (parcel.id, (*parcel.value).type_id());
        self.kept.lock().expect("no task panicked").insert(key, Arc::new(OnceLock::from(parcel.value)));
    }

    /// Takes shared data as the bytes of [`Parcel::encode`].
    pub fn receive_encoded(&self, id: u32, bytes: Vec<u8>) {
        self.encoded.lock().expect("no task panicked").insert(id, bytes);
    }

    /// Drops shared data and all that was derived from it.
    pub fn release(&self, id: u32) {
        self.encoded.lock().expect("no task panicked").remove(&id);
        self.kept.lock().expect("no task panicked").retain(|&(kept_id, _), _| kept_id != id);
    }

    pub fn get<T: DeserializeOwned + Send + Sync + 'static>(&self, shared: Shared<T>) -> Arc<T> {
        self.keep(shared.id, || {
            let bytes = self.encoded.lock().expect("no task panicked").remove(&shared.id);
            wire::decode(&bytes.expect("shared data arrives before its stage")).expect("shared data decodes")
        })
    }

    /// Works something out from shared data on first use. It is kept by its type, so `derive` must capture nothing.
    pub fn derived<T, D>(&self, shared: Shared<T>, derive: fn(&T) -> D) -> Arc<D>
    where
        T: DeserializeOwned + Send + Sync + 'static,
        D: Send + Sync + 'static,
    {
        self.keep(shared.id, || derive(&self.get(shared)))
    }

    fn keep<T: Send + Sync + 'static>(&self, id: u32, make: impl FnOnce() -> T) -> Arc<T> {
        let slot = self.kept.lock().expect("no task panicked").entry((id, TypeId::of::<T>())).or_default().clone();
        slot.get_or_init(|| Arc::new(make())).clone().downcast().expect("slots are keyed by type")
    }
}
