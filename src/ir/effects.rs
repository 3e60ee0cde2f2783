//! What running an op does, its regions included.

use super::Body;
use crate::{OpId, Traits};

const UNKNOWN: Traits = Traits::MEMORY.union(Traits::CONVERGENT);

impl Body {
    /// The effect traits of this op: [`Traits::NO_EFFECT`] or its ways of touching memory, and whether it is
    /// speculatable and convergent. An op with unknown effects touches memory in every way and is convergent.
    #[inline]
    pub fn effects(&self, op: OpId) -> Traits {
        let own = self.own_effects(op);
        if !self.has(op, Traits::RECURSIVE_EFFECTS) {
            return own;
        }
        let (mut any, mut all) = (own, own);
        for op in self.walk_op(op).skip(1) {
            let effects = self.own_effects(op);
            (any, all) = (any | effects, all & effects);
            if any.contains(UNKNOWN) {
                break;
            }
        }
        any & UNKNOWN | all & Traits::PURE
    }

    #[inline]
    fn own_effects(&self, op: OpId) -> Traits {
        let traits = self.def(op).effects.map_or(self.ops[op].traits, |effects| effects(self, op));
        if traits.intersects(Traits::MEMORY | Traits::NO_EFFECT) {
            traits & (UNKNOWN | Traits::PURE)
        } else if self.has(op, Traits::RECURSIVE_EFFECTS) {
            traits & (Traits::CONVERGENT | Traits::SPECULATABLE) | Traits::NO_EFFECT
        } else {
            UNKNOWN
        }
    }

    /// Whether the op could be erased if its results were unused: it at most reads and allocates.
    #[inline]
    pub fn is_removable(&self, op: OpId) -> bool {
        let harmless = |op| !self.own_effects(op).intersects(Traits::WRITES | Traits::FREES);
        !self.ops[op].traits.intersects(Traits::TERMINATOR | Traits::SYMBOL | Traits::LABELS)
            && if self.has(op, Traits::RECURSIVE_EFFECTS) { self.walk_op(op).all(harmless) } else { harmless(op) }
    }

    /// Whether the op is removable and its results are unused.
    #[inline]
    pub fn is_dead(&self, op: OpId) -> bool {
        self.results(op).all(|value| !self.has_uses(value)) && self.is_removable(op)
    }
}
