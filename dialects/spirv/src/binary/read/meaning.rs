//! What a module-level id stands for, once it has been read.

use spirula::{Attr, Name, Type};

use crate::grammar::Set;

/// What a module-level id becomes in the IR.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Type(Type),
    Constant(Attr, Type),
    Symbol(Name),
    /// An `OpString`, as an attribute.
    String(Attr),
    Import(Name, Option<Set>),
    GraphConstant,
}

/// A meaning, with the measures that the limits on types and constants apply to.
#[derive(Clone, Copy)]
pub(super) struct Global {
    pub meaning: Meaning,
    /// How deeply types and constants nest in it.
    pub depth: u32,
    /// How many values a constant holds once all its parts are spelled out.
    pub size: u32,
}

impl Global {
    pub(super) fn leaf(meaning: Meaning) -> Self {
        Self { meaning, depth: 0, size: 1 }
    }
}
