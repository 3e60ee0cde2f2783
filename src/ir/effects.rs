//! What running an op does, its regions included.

use rustc_hash::FxHashMap;

use super::Body;
use crate::{OpId, Traits};

const UNKNOWN: Traits = Traits::MEMORY.union(Traits::CONVERGENT);

impl Body {
    /// The effect traits of this op: [`Traits::NO_EFFECT`] or its ways of touching memory, and whether it is
    /// speculatable and convergent. An op with unknown effects touches memory in every way and is convergent.
    #[inline(always)]
    pub fn effects(&self, op: OpId) -> Traits {
        if self.has(op, Traits::RECURSIVE_EFFECTS) { self.effects_of_nest(op) } else { self.own_effects(op) }
    }

    fn effects_of_nest(&self, op: OpId) -> Traits {
        let own = self.own_effects(op);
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
    #[inline(always)]
    pub(crate) fn own_effects(&self, op: OpId) -> Traits {
        let traits = if self.has(op, Traits::EFFECTS_VARY) { self.varying_effects(op) } else { self.ops[op].traits };
        if traits.intersects(Traits::MEMORY | Traits::NO_EFFECT) {
            traits & (UNKNOWN | Traits::PURE)
        } else if self.has(op, Traits::RECURSIVE_EFFECTS) {
            traits & (Traits::CONVERGENT | Traits::SPECULATABLE) | Traits::NO_EFFECT
        } else {
            UNKNOWN
        }
    }

    #[inline(never)]
    fn varying_effects(&self, op: OpId) -> Traits {
        self.def(op).declared().effects.as_ref().map_or(self.ops[op].traits, |effects| effects(self, op))
    }

    /// Whether the op could be erased if its results were unused: it at most reads and allocates.
    #[inline]
    pub fn is_removable(&self, op: OpId) -> bool {
        let is_nest = self.has(op, Traits::RECURSIVE_EFFECTS);
        !self.is_pinned(op) && !if is_nest { self.holds_harm(op) } else { self.is_harmful(op) }
    }

    #[inline(never)]
    fn holds_harm(&self, op: OpId) -> bool {
        self.walk_op(op).any(|op| self.is_harmful(op))
    }

    /// Whether the op must stay where it is, whatever its effects.
    #[inline]
    pub(crate) fn is_pinned(&self, op: OpId) -> bool {
        self.ops[op].traits.intersects(Traits::TERMINATOR | Traits::SYMBOL | Traits::LABELS | Traits::PINNED)
    }

    #[inline(always)]
    fn is_harmful(&self, op: OpId) -> bool {
        self.own_effects(op).intersects(Traits::WRITES | Traits::FREES)
    }

    /// Whether the op is removable and its results are unused.
    #[inline(always)]
    pub fn is_dead(&self, op: OpId) -> bool {
        self.is_unused(op) && self.is_removable(op)
    }

    #[inline(always)]
    fn is_unused(&self, op: OpId) -> bool {
        self.results(op).all(|value| !self.has_uses(value))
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
    #[inline(always)]
    pub(crate) fn is_dead(&mut self, body: &Body, op: OpId) -> bool {
        body.is_unused(op)
            && if body.has(op, Traits::RECURSIVE_EFFECTS) {
                self.is_removable_nest(body, op)
            } else {
                body.is_removable(op)
            }
    }

    #[inline(never)]
    fn is_removable_nest(&mut self, body: &Body, op: OpId) -> bool {
        if body.is_pinned(op) {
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
