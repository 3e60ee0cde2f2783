//! Frees the slots of erased ops. What is left keeps its order, in the arenas and in each use list, so no output changes.

use super::Body;
use super::body::{Holder, Origin, Shape};
use super::handles::{Arena, Handle};
use crate::{OpId, Value};

/// Fewer erased ops are not worth the work.
const WORTH_SHEDDING: usize = 32;

/// Where the slots of an arena go: for each, and for the end, how many before it are kept.
struct Moves(Vec<u32>);

impl Moves {
    fn new(is_kept: impl ExactSizeIterator<Item = bool>) -> Self {
        let mut before = Vec::with_capacity(is_kept.len() + 1);
        let kept = is_kept.fold(0, |kept, is_kept| {
            before.push(kept);
            kept + u32::from(is_kept)
        });
        before.push(kept);
        Self(before)
    }

    #[inline]
    fn is_kept(&self, slot: usize) -> bool {
        self.0[slot] != self.0[slot + 1]
    }

    #[inline]
    fn of<H: Handle>(&self, handle: H) -> H {
        H::at(self.0[handle.slot()] as usize)
    }

    #[inline]
    fn if_kept<H: Handle>(&self, handle: Option<H>) -> Option<H> {
        handle.filter(|handle| self.is_kept(handle.slot())).map(|handle| self.of(handle))
    }

    /// Moves the items that are kept to an arena of just their size, and has `update` put the new handles in each.
    fn apply<H, T: Clone>(&self, arena: &mut Arena<H, T>, update: impl FnMut(&mut T)) {
        let mut kept = Vec::with_capacity(self.0[arena.0.len()] as usize);
        kept.extend(arena.0.iter().enumerate().filter(|&(slot, _)| self.is_kept(slot)).map(|(_, item)| item.clone()));
        kept.iter_mut().for_each(update);
        arena.0 = kept;
    }
}

impl Body {
    /// Gives back the memory of erased ops, if they are a quarter of all or more. Every handle into the body is then
    /// void. A pass that replaces most ops calls this as it finishes each function, and so needs no room for two modules.
    pub fn shed_erased(&mut self) {
        let erased = self.op_bound() - self.op_count();
        if erased < WORTH_SHEDDING.max(self.op_bound() / 4) || self.journal.is_some() || !self.cx.shortcuts() {
            return;
        }
        let all_values = || (0..self.value_bound()).map(Value::at);
        let is_gone = |value| self.defining_op(value).is_some_and(|op| self.is_erased(op));
        if all_values().any(|value| self.has_uses(value) && is_gone(value)) {
            // The verifier has yet to report that use.
            return;
        }
        let values = Moves::new(all_values().map(|value| !is_gone(value)));
        let ops = Moves::new((0..self.op_bound()).map(|slot| !self.is_erased(OpId::at(slot))));
        let uses = Moves::new(self.uses_in_place().into_iter());
        self.move_slots(&ops, &values, &uses);
        self.symbols.take();
        self.analyses = Default::default();
    }

    /// For each slot of a use, whether an op or an edge still has it.
    fn uses_in_place(&self) -> Vec<bool> {
        let mut is_held = vec![false; self.uses.0.len()];
        for op in (0..self.op_bound()).map(OpId::at) {
            is_held[self.operand_span(op).range()].fill(true);
            self.edges(op).iter().for_each(|&edge| is_held[self.edges[edge].args.range()].fill(true));
        }
        is_held
    }

    /// Blocks, regions and edges keep their slots.
    fn move_slots(&mut self, ops: &Moves, values: &Moves, uses: &Moves) {
        let mut extras = Vec::new();
        ops.apply(&mut self.ops, |op| {
            (op.prev, op.next) = (ops.if_kept(op.prev), ops.if_kept(op.next));
            op.first_operand = uses.0[op.first_operand as usize];
            op.first_result = values.0[op.first_result as usize];
            if let Some(extra) = op.shape.extra() {
                op.shape = Shape::of_extra(extras.len());
                extras.push(std::mem::take(&mut self.extras[extra]));
            }
        });
        extras.shrink_to_fit();
        self.extras = extras;
        values.apply(&mut self.values, |value| {
            value.first_use = uses.if_kept(value.first_use);
            if let Origin::Result(op) = value.origin.get() {
                value.origin = Origin::Result(ops.of(op)).pack();
            }
        });
        uses.apply(&mut self.used, |value| *value = values.of(*value));
        uses.apply(&mut self.uses, |at| {
            (at.prev, at.next) = (uses.if_kept(at.prev), uses.if_kept(at.next));
            if let Holder::Op(op) = at.holder.get() {
                at.holder = Holder::Op(ops.of(op)).pack();
            }
        });
        for edge in &mut self.edges.0 {
            edge.op = ops.of(edge.op);
            edge.args.start = uses.0[edge.args.start as usize];
            edge.room = edge.args.len;
        }
        for block in &mut self.blocks.0 {
            (block.first, block.last) = (ops.if_kept(block.first), ops.if_kept(block.last));
            block.args.iter_mut().for_each(|arg| *arg = values.of(*arg));
        }
        self.regions.0.iter_mut().for_each(|region| region.parent = ops.if_kept(region.parent));
    }
}
