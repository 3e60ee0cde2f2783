//! Turns the names of a shader, which may be any text, into distinct identifiers.

use rustc_hash::FxHashMap;

/// The identifiers that are taken in one scope.
#[derive(Clone)]
pub(super) struct Namespace {
    is_reserved: fn(&str) -> bool,
    /// Each identifier, with the last number that was added to it to make another.
    taken: FxHashMap<String, u32>,
}

impl Namespace {
    pub(super) fn new(is_reserved: fn(&str) -> bool) -> Self {
        Self { is_reserved, taken: FxHashMap::default() }
    }

    /// An empty scope of the same language.
    pub(super) fn sibling(&self) -> Self {
        Self::new(self.is_reserved)
    }

    /// Keeps an identifier of another scope from being given out in this one.
    pub(super) fn avoid(&mut self, identifier: &str) {
        self.taken.entry(identifier.into()).or_insert(1);
    }

    /// A new identifier that is as close to `name` as can be.
    pub(super) fn claim(&mut self, name: &str) -> String {
        let mut plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        // C reserves what starts with an underscore and a capital or another underscore.
        if !matches!(plain.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', ..] | [b'_', b'a'..=b'z' | b'0'..=b'9', ..]) {
            plain.insert(0, 'x');
        }
        if (self.is_reserved)(&plain) {
            plain.push('_');
        }
        let mut identifier = plain.clone();
        while self.taken.contains_key(&identifier) {
            let number = self.taken.entry(plain.clone()).and_modify(|number| *number += 1).or_default();
            identifier = format!("{plain}_{number}");
        }
        self.avoid(&identifier);
        identifier
    }
}
