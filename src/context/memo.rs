//! A shortcut that remembers a few answers which depend only on a key and a context.
//! Invariant: each entry holds its whole key, so a hit is never wrong.

use std::cell::{Cell, OnceCell};
use std::hash::Hash;

use super::interner::hash_of;
use crate::Context;

const SLOTS: usize = 512;

#[derive(Clone, Copy)]
struct Entry<K, V> {
    context: u64,
    key: K,
    answer: V,
}

type Slot<K, V> = Cell<Option<Entry<K, V>>>;

/// A direct-mapped cache, for one thread. It takes no memory until it is given an answer, and has none while shortcuts
/// are off.
pub(crate) struct Memo<K, V>(OnceCell<Box<[Slot<K, V>; SLOTS]>>);

impl<K: Copy + Eq + Hash, V: Copy> Memo<K, V> {
    pub(crate) const fn new() -> Self {
        Self(OnceCell::new())
    }

    #[inline(always)]
    pub(crate) fn get(&self, cx: &Context, key: K) -> Option<V> {
        let entry = self.0.get()?[hash_of(&key) as usize % SLOTS].get()?;
        (entry.key == key && entry.context == cx.id() && cx.shortcuts()).then_some(entry.answer)
    }

    pub(crate) fn insert(&self, cx: &Context, key: K, answer: V) {
        if cx.shortcuts() {
            let slots = self.0.get_or_init(|| Box::new([const { Cell::new(None) }; SLOTS]));
            slots[hash_of(&key) as usize % SLOTS].set(Some(Entry { context: cx.id(), key, answer }));
        }
    }
}
