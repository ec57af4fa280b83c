//! What the last import made of each file, so that a changed decision does not read them all again.

use std::{any::Any, cell::RefCell, collections::BTreeMap, fmt::Debug, rc::Rc};

use crate::{Result, formats::source::Source};

#[derive(Default)]
pub struct Memo {
    earlier: RefCell<BTreeMap<String, Rc<dyn Any>>>,
    current: RefCell<BTreeMap<String, Rc<dyn Any>>>,
}

impl Memo {
    /// Forgets what the last import had no use for.
    pub fn begin_import(&self) {
        self.earlier.replace(self.current.take());
    }

    /// What `make` gives for a file, read in the way that `how` describes. Only a file with a stamp is remembered.
    pub fn recall<T: Any>(&self, source: &Source, how: impl Debug, make: impl FnOnce() -> Result<T>) -> Result<Rc<T>> {
        let Some(stamp) = &source.stamp else { return make().map(Rc::new) };
        let key =
            format!("{:?}", (std::any::type_name::<T>(), &source.name, stamp, &source.kind, source.encoding, how));
        let known = self.earlier.borrow_mut().remove(&key).or_else(|| self.current.borrow().get(&key).cloned());
        let made = match known.and_then(|known| known.downcast().ok()) {
            Some(known) => known,
            None => Rc::new(make()?),
        };
        self.current.borrow_mut().insert(key, made.clone());
        Ok(made)
    }
}
