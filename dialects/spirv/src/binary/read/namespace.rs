//! Names for symbols and structs that differ from each other.

use rustc_hash::FxHashMap;
use spirula::{Context, Name};

use crate::keys;

/// Hands out the identifiers of one namespace.
#[derive(Default)]
pub(super) struct Namespace {
    /// The identifiers in use, each with the last suffix that was tried for it.
    taken: FxHashMap<Name, u32>,
    anonymous: u32,
}

impl Namespace {
    /// A new identifier for something that has the `OpName` `name`.
    pub(super) fn claim(&mut self, cx: &Context, name: Option<&str>) -> Name {
        let Some(name) = name.filter(|name| !keys::is_anonymous(name)) else {
            self.anonymous += 1;
            return cx.name(&format!("_{}", self.anonymous - 1));
        };
        let base = cx.name(name);
        let mut identifier = base;
        while self.taken.contains_key(&identifier) {
            let suffix = self.taken.entry(base).or_default();
            *suffix += 1;
            identifier = cx.name(&format!("{name}.{suffix}"));
        }
        self.taken.insert(identifier, 0);
        identifier
    }
}
