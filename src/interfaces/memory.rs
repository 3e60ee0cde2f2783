//! Local variables, and what the ops that take their addresses do with them.

use crate::{OpId, Rewriter, Type, Value, View};

/// An op whose one result is the address of fresh memory that lives until the function returns.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub(crate) content: fn(View, OpId) -> Option<Type>,
    pub(crate) initial: fn(&mut Rewriter, OpId) -> Value,
    pub(crate) can_merge: fn(View, Type) -> bool,
    pub(crate) merged: fn(&mut Rewriter, OpId, Value) -> Value,
    pub(crate) part_count: fn(View, OpId) -> Option<usize>,
    pub(crate) part: Option<fn(&mut Rewriter, OpId, usize) -> Value>,
}

impl Slot {
    /// `content` gives the type of the value that the memory holds, or `None` if it must stay in memory. `initial`
    /// builds the value that it holds before any store.
    pub fn new(content: fn(View, OpId) -> Option<Type>, initial: fn(&mut Rewriter, OpId) -> Value) -> Self {
        Self {
            content,
            initial,
            can_merge: |_, _| true,
            merged: |_, _, argument| argument,
            part_count: |_, _| None,
            part: None,
        }
    }

    /// Sets which types a block argument may have. By default all may.
    pub fn can_merge(self, can_merge: fn(View, Type) -> bool) -> Self {
        Self { can_merge, ..self }
    }

    /// Sets what the code uses in place of each block argument that the slot becomes, so that the argument can take
    /// over something of the slot. `merged` builds at the start of that block.
    pub fn merged(self, merged: fn(&mut Rewriter, OpId, Value) -> Value) -> Self {
        Self { merged, ..self }
    }

    /// Lets the slot be split: `count` says into how many parts, and `part` builds the slot for one of them.
    pub fn parts(self, count: fn(View, OpId) -> Option<usize>, part: fn(&mut Rewriter, OpId, usize) -> Value) -> Self {
        Self { part_count: count, part: Some(part), ..self }
    }
}

/// What an op does with the address of a [`Slot`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Access {
    /// Its one result is the whole content.
    Load,
    /// It replaces the whole content by this value.
    Store(Value),
    /// It reaches only the part of this index, and so do all addresses that derive from it.
    Part(usize),
    /// It reaches some of the content, and no address that derives from it escapes.
    Within,
    /// It only describes the slot, as debug information does.
    Note,
}

/// Gives the address of a slot's part by its index, building that slot on first use.
pub type Parts<'a> = &'a mut dyn FnMut(&mut Rewriter, usize) -> Value;

/// An op that may take the address of a [`Slot`]. Each hook gets the op and that address, with the rewriter just
/// before the op.
#[derive(Clone, Copy, Debug)]
pub struct SlotUser {
    pub(crate) access: fn(View, OpId, Value) -> Option<Access>,
    pub(crate) can_widen: fn(View, OpId, Value) -> bool,
    pub(crate) widen: fn(&mut Rewriter, OpId, Value),
    pub(crate) split: Option<fn(&mut Rewriter, OpId, Value, Parts)>,
    pub(crate) loaded: fn(&mut Rewriter, OpId, Value) -> Value,
    pub(crate) describe: fn(&mut Rewriter, OpId, Value),
}

impl SlotUser {
    /// `access` says what the op does with the address, or `None` if the slot must stay as it is.
    pub fn new(access: fn(View, OpId, Value) -> Option<Access>) -> Self {
        Self {
            access,
            can_widen: |_, _, _| false,
            widen: |_, _, _| {},
            split: None,
            loaded: |_, _, value| value,
            describe: |_, _, _| {},
        }
    }

    /// For [`Access::Part`] and [`Access::Within`]: where `can` holds, `widen` replaces the op, and what derives from
    /// it, by loads and stores of the whole slot.
    pub fn widen(self, can: fn(View, OpId, Value) -> bool, widen: fn(&mut Rewriter, OpId, Value)) -> Self {
        Self { can_widen: can, widen, ..self }
    }

    /// For any access but [`Access::Within`]: `split` makes the op use the slot's parts instead of the slot.
    pub fn split(self, split: fn(&mut Rewriter, OpId, Value, Parts)) -> Self {
        Self { split: Some(split), ..self }
    }

    /// For [`Access::Load`]: `loaded` gets the content instead of the address, and gives the value that replaces the
    /// op. By default that is the content itself.
    pub fn loaded(self, loaded: fn(&mut Rewriter, OpId, Value) -> Value) -> Self {
        Self { loaded, ..self }
    }

    /// For [`Access::Note`]: `describe` gets each new content instead of the address, with the rewriter where that is
    /// stored. The op itself is erased afterwards.
    pub fn describe(self, describe: fn(&mut Rewriter, OpId, Value)) -> Self {
        Self { describe, ..self }
    }
}
