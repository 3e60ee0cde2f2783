//! The names of the values that are visible where the parser stands.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::Value;

/// The values that one name stands for: an argument, or a run of an op's results.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub first: Value,
    pub count: u32,
}

#[derive(Default)]
pub(super) struct ValueNames<'a> {
    /// Most names fit a word, which is quicker to hash and to compare.
    short: FxHashMap<u64, Binding>,
    long: FxHashMap<&'a str, Binding>,
    /// All the names in order, so that those of a region can be dropped at its end.
    defined: Vec<&'a str>,
}

/// The bytes after the `%` in one word, if they fit. None of them is zero, so different names give different words.
#[inline(always)]
fn packed(name: &str) -> Option<u64> {
    let bytes = name.as_bytes().get(1..)?;
    let at = |index: usize, value: u32| u64::from(value) << (8 * index);
    match (bytes.first_chunk(), bytes.last_chunk()) {
        _ if bytes.len() > 8 || bytes.is_empty() => None,
        (Some(&low), Some(&high)) => {
            Some(at(0, u32::from_le_bytes(low)) | at(bytes.len() - 4, u32::from_le_bytes(high)))
        }
        _ => {
            let (middle, last) = (bytes.len() / 2, bytes.len() - 1);
            Some(at(0, bytes[0].into()) | at(middle, bytes[middle].into()) | at(last, bytes[last].into()))
        }
    }
}

#[inline(always)]
fn insert_new<K: Hash + Eq>(table: &mut FxHashMap<K, Binding>, key: K, binding: Binding) -> bool {
    let Entry::Vacant(entry) = table.entry(key) else { return false };
    entry.insert(binding);
    true
}

impl<'a> ValueNames<'a> {
    #[inline(always)]
    pub(super) fn get(&self, name: &str) -> Option<Binding> {
        match packed(name) {
            Some(word) => self.short.get(&word).copied(),
            None => self.long.get(name).copied(),
        }
    }

    /// The same for a name whose bytes after the `%` are those of `word` that are not zero.
    #[inline(always)]
    pub(super) fn get_packed(&self, word: u64) -> Option<Binding> {
        self.short.get(&word).copied()
    }

    /// The error is the earlier definition of this name.
    #[inline(always)]
    pub(super) fn define(&mut self, name: &'a str, binding: Binding) -> Result<(), &'a str> {
        let is_new = match packed(name) {
            Some(word) => insert_new(&mut self.short, word, binding),
            None => insert_new(&mut self.long, name, binding),
        };
        if !is_new {
            return Err(self.defined.iter().copied().find(|&earlier| earlier == name).unwrap_or(name));
        }
        self.defined.push(name);
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.defined.len()
    }

    /// Drops the names that were defined after there were `len`.
    pub(super) fn truncate(&mut self, len: usize) {
        for name in self.defined.drain(len..) {
            match packed(name) {
                Some(word) => self.short.remove(&word),
                None => self.long.remove(name),
            };
        }
    }

    pub(super) fn capacity(&self) -> usize {
        self.short.capacity() + self.long.capacity()
    }

    pub(super) fn clear(&mut self) {
        self.short.clear();
        self.long.clear();
        self.defined.clear();
    }
}
