//! Tells which attributes hold names and decorations. Each key is looked up once.

use rustc_hash::FxHashMap;
use spirula::{Attr, Context, Name};

use crate::{Decoration, keys};

/// MLIR's attribute for one decoration of a parameter.
const PARAMETER_DECORATION: &str = "spirv.decoration";

/// What the name of an attribute says that it holds.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Name,
    Decoration(Decoration),
    /// A decoration that its value names.
    NamedDecoration,
    Other,
}

/// The keys that have been looked up.
#[derive(Default)]
pub(super) struct Keys(FxHashMap<Name, Key>);

impl Keys {
    pub(super) fn get(&mut self, cx: &Context, name: Name) -> Key {
        *self.0.entry(name).or_insert_with(|| match cx.str(name) {
            keys::NAME => Key::Name,
            PARAMETER_DECORATION => Key::NamedDecoration,
            other => Decoration::from_key(other).map_or(Key::Other, Key::Decoration),
        })
    }

    /// Whether a dictionary holds a decoration.
    pub(super) fn decorates(&mut self, cx: &Context, dictionary: Attr) -> bool {
        dictionary.entries(cx).iter().any(|entry| matches!(self.get(cx, entry.0), Key::Decoration(_)))
    }

    /// Whether a dictionary holds a name or a decoration.
    pub(super) fn annotates(&mut self, cx: &Context, dictionary: Attr) -> bool {
        dictionary.entries(cx).iter().any(|entry| !matches!(self.get(cx, entry.0), Key::Other))
    }
}
