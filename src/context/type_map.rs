//! At most one value of each Rust type: how interfaces and settings stay an open set.

use std::any::{Any, TypeId};

use super::interner::hash_of;

#[derive(Default)]
pub(crate) struct TypeMap {
    entries: Vec<(TypeId, Box<dyn Any + Send + Sync>)>,
    /// The [`bit`] of each type here. Most searches are for one that is not.
    bits: u64,
}

#[inline(always)]
fn bit<T: Any>() -> u64 {
    1 << (hash_of(&TypeId::of::<T>()) % 64)
}

impl TypeMap {
    pub(crate) fn insert<T: Any + Send + Sync>(&mut self, value: T) {
        self.entries.retain(|entry| entry.0 != TypeId::of::<T>());
        self.entries.push((TypeId::of::<T>(), Box::new(value)));
        self.bits |= bit::<T>();
    }

    #[inline]
    pub(crate) fn get<T: Any>(&self) -> Option<&T> {
        if self.bits & bit::<T>() == 0 {
            return None;
        }
        self.entries.iter().find(|entry| entry.0 == TypeId::of::<T>())?.1.downcast_ref()
    }
}
