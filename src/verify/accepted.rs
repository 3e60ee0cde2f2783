//! A shortcut that remembers which ops have met their signatures. A program uses each op with few types and attributes.
//! Invariant: each entry is a whole key, so a hit is never wrong.

use std::cell::Cell;

use crate::Context;
use crate::ir::OpKey;

const SLOT_BITS: u32 = 9;

/// What is left to check of an op that meets its signature.
#[derive(Clone, Copy, Default)]
pub(super) struct Remaining {
    pub parent: bool,
    pub hook: bool,
}

/// A direct-mapped cache. Each thread has one, which serves the context that it last verified in.
#[derive(Default)]
pub(super) struct Accepted {
    context: u64,
    /// Empty while shortcuts are off.
    slots: Vec<(OpKey, Remaining)>,
}

impl Accepted {
    /// Lends the thread's cache.
    pub(super) fn with<T>(cx: &Context, work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static CACHE: Cell<Accepted> = Cell::default());
        if !cx.shortcuts() {
            return work(&mut Self::default());
        }
        let mut cache = CACHE.take();
        if cache.context != cx.id() {
            cache = Self { context: cx.id(), slots: vec![Default::default(); 1 << SLOT_BITS] };
        }
        let result = work(&mut cache);
        CACHE.set(cache);
        result
    }

    #[inline(always)]
    fn slot(key: &OpKey) -> usize {
        (key.digest() >> (u64::BITS - SLOT_BITS)) as usize
    }

    #[inline(always)]
    pub(super) fn get(&self, key: &OpKey) -> Option<Remaining> {
        self.slots.get(Self::slot(key)).filter(|slot| slot.0 == *key).map(|slot| slot.1)
    }

    pub(super) fn insert(&mut self, key: OpKey, remaining: Remaining) {
        if let Some(slot) = self.slots.get_mut(Self::slot(&key)) {
            *slot = (key, remaining);
        }
    }
}
