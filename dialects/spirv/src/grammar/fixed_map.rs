//! A hash map for statics, with linear probing.
//!
//! The standard one points into the middle of its memory, so that valgrind reports a static one as possibly lost in
//! each program that links `libspirula`.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// Invariant: the length is a power of two, and more than half of the slots are empty.
pub(crate) struct FixedMap<K, V>(Box<[Option<(K, V)>]>);

impl<K: Copy + Eq + Hash, V: Copy> FixedMap<K, V> {
    #[inline]
    pub(crate) fn get(&self, key: K) -> Option<V> {
        self.0[self.slot(key)].map(|(_, value)| value)
    }

    /// The slot that has the key, or else the empty one where it would go.
    #[inline]
    fn slot(&self, key: K) -> usize {
        let mask = self.0.len() - 1;
        let mut slot = FxBuildHasher.hash_one(key) as usize & mask;
        while self.0[slot].is_some_and(|(held, _)| held != key) {
            slot = (slot + 1) & mask;
        }
        slot
    }
}

/// Of two entries with one key, the later stays.
impl<K: Copy + Eq + Hash, V: Copy> FromIterator<(K, V)> for FixedMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let entries = Vec::from_iter(entries);
        let mut map = Self(vec![None; (2 * entries.len() + 1).next_power_of_two()].into());
        for (key, value) in entries {
            map.0[map.slot(key)] = Some((key, value));
        }
        map
    }
}
