//! What running an op does, its regions included.

use rustc_hash::FxHashMap;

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

    /// The same without the op's regions.
    #[inline]
    pub(crate) fn own_effects(&self, op: OpId) -> Traits {
        let traits = self.def(op).declared().effects.as_ref().map_or(self.ops[op].traits, |effects| effects(self, op));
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
        let harmless = |op| !self.is_harmful(op);
        !self.is_pinned(op)
            && if self.has(op, Traits::RECURSIVE_EFFECTS) { self.walk_op(op).all(harmless) } else { harmless(op) }
    }

    /// Whether the op must stay where it is, whatever its effects.
    #[inline]
    pub(crate) fn is_pinned(&self, op: OpId) -> bool {
        self.ops[op].traits.intersects(Traits::TERMINATOR | Traits::SYMBOL | Traits::LABELS | Traits::PINNED)
    }

    #[inline]
    fn is_harmful(&self, op: OpId) -> bool {
        self.own_effects(op).intersects(Traits::WRITES | Traits::FREES)
    }

    /// Whether the op is removable and its results are unused.
    #[inline]
    pub fn is_dead(&self, op: OpId) -> bool {
        self.results(op).all(|value| !self.has_uses(value)) && self.is_removable(op)
    }
}

/// Answers [`Body::is_dead`] for many ops of one body. It remembers which op keeps a nest alive, so that asking at
/// every level does not search the nest each time.
#[derive(Default)]
pub(crate) struct DeadOps {
    /// For an op with regions, one inside it that had an effect, and the body's count of moves at that time.
    reasons: FxHashMap<OpId, (OpId, u64)>,
}

impl DeadOps {
    #[inline]
    pub(crate) fn is_dead(&mut self, body: &Body, op: OpId) -> bool {
        if body.has(op, Traits::RECURSIVE_EFFECTS) { self.is_dead_nest(body, op) } else { body.is_dead(op) }
    }

    fn is_dead_nest(&mut self, body: &Body, op: OpId) -> bool {
        if body.is_pinned(op) || body.results(op).any(|value| body.has_uses(value)) {
            return false;
        }
        let reason_in = |inner: OpId| {
            let known = if body.regions(inner).is_empty() { None } else { self.reasons.get(&inner) };
            let known = known.filter(|&&(reason, moves)| moves == body.moves && !body.is_erased(reason));
            known.map(|known| known.0).into_iter().chain([inner]).find(|&op| body.is_harmful(op))
        };
        let Some((mut inner, reason)) = body.walk_op(op).find_map(|inner| Some((inner, reason_in(inner)?))) else {
            return true;
        };
        while let Some(outer) = body.parent_op(inner).filter(|_| inner != op) {
            self.reasons.insert(outer, (reason, body.moves));
            inner = outer;
        }
        false
    }
}
