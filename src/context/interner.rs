//! A set that many threads add to, and that hands out dense indices. Reading by index takes no lock.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 16;
const RECENT: usize = 1024;

/// Aligned so that two threads in different shards share no cache line.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<Slot>>);

/// The hash is kept so that a table grows without reading the items again.
#[derive(Clone, Copy)]
struct Slot {
    index: u32,
    hash: u32,
}

pub(super) struct Interner<T> {
    items: boxcar::Vec<T>,
    shards: [Shard; SHARDS],
    /// By hash, an item that was found again. Threads that keep asking for the same few so take no lock.
    recent: [AtomicU32; RECENT],
}

#[inline(always)]
pub(super) fn hash_of(key: &(impl Hash + ?Sized)) -> u64 {
    FxBuildHasher.hash_one(key)
}

/// The table takes its bucket from the low bits and its tag from the high ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T> Interner<T> {
    pub(super) fn new() -> Self {
        Self {
            items: boxcar::Vec::new(),
            shards: Default::default(),
            recent: [const { AtomicU32::new(u32::MAX) }; RECENT],
        }
    }

    #[inline]
    pub(super) fn get(&self, index: u32) -> &T {
        self.items.get(index as usize).expect("a handle is used only with the context that made it")
    }

    /// The index of the item that `is` finds equal to `key`, which `make` turns into an item if there is none.
    pub(super) fn intern<K>(&self, hash: u64, key: K, is: impl Fn(&T, &K) -> bool, make: impl FnOnce(K) -> T) -> u32 {
        let recent = &self.recent[(hash >> 20) as usize % RECENT];
        let index = recent.load(Ordering::Relaxed);
        if index != u32::MAX && self.items.get(index as usize).is_some_and(|item| is(item, &key)) {
            return index;
        }
        let shard = &self.shards[(hash >> 40) as usize % SHARDS];
        let hash = hash as u32;
        let mut table = shard.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(slot) = table.find(spread(hash), |slot| slot.hash == hash && is(self.get(slot.index), &key)) {
            recent.store(slot.index, Ordering::Relaxed);
            return slot.index;
        }
        let index = u32::try_from(self.items.push(make(key))).expect("a context holds fewer than 2^32 items");
        table.insert_unique(spread(hash), Slot { index, hash }, |slot| spread(slot.hash));
        index
    }
}
