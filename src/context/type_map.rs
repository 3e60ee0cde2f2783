//! At most one value of each Rust type: how interfaces and settings stay an open set.

use std::any::{Any, TypeId};

#[derive(Default)]
pub(crate) struct TypeMap(Vec<(TypeId, Box<dyn Any + Send + Sync>)>);

impl TypeMap {
    pub(crate) fn insert<T: Any + Send + Sync>(&mut self, value: T) {
        self.0.retain(|entry| entry.0 != TypeId::of::<T>());
        self.0.push((TypeId::of::<T>(), Box::new(value)));
    }

    #[inline]
    pub(crate) fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find(|entry| entry.0 == TypeId::of::<T>())?.1.downcast_ref()
    }
}
