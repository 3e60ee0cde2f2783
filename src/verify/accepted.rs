//! A shortcut that remembers which ops have met their signatures. A program uses each op with few types and attributes.

use crate::context::Memo;
use crate::ir::OpKey;
use crate::{OpDef, OpId, View};

/// What is left to check of an op that meets its signature.
#[derive(Clone, Copy, Default)]
pub(super) struct Remaining {
    pub parent: bool,
    pub hook: bool,
}

pub(super) type Accepted = Memo<OpKey, Remaining>;

thread_local! {
    pub(super) static ACCEPTED: Accepted = const { Memo::new() };
}

/// The interface that [`OpDef::verifies_by_types_if`] attaches.
struct ByTypes(fn(View, OpId) -> bool);

impl OpDef {
    /// Says where the op's [verifier](Self::verify) looks at no more than its attributes and the types of its operands
    /// and results. If it accepts an op for which `holds` is true, it is not asked about others that have the same.
    /// Both are called as soon as the op has met its signature, when the ops around it may not have.
    pub fn verifies_by_types_if(self, holds: fn(View, OpId) -> bool) -> Self {
        self.with(ByTypes(holds))
    }
}

/// Whether the op's own verifier, if it has one, accepts every op with this one's key.
pub(super) fn verifier_accepts_key(view: View, op: OpId) -> bool {
    let def = view.def(op);
    let is_by_types = || def.interface::<ByTypes>().is_some_and(|by_types| by_types.0(view, op));
    def.declared().verifier.as_ref().is_none_or(|verifier| is_by_types() && verifier(view, op).is_ok())
}
