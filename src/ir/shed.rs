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
    /// `is_kept` has 1 for each slot that stays, and 0 for the others.
    fn new(mut is_kept: Vec<u32>) -> Self {
        is_kept.push(0);
        is_kept.iter_mut().fold(0, |kept, entry| kept + std::mem::replace(entry, kept));
        Self(is_kept)
    }

    fn of_slots(count: usize, is_kept: impl Fn(usize) -> bool) -> Self {
        let mut marks = Vec::with_capacity(count + 1);
        marks.extend((0..count).map(|slot| u32::from(is_kept(slot))));
        Self::new(marks)
    }

    #[inline(always)]
    fn of<H: Handle>(&self, handle: H) -> H {
        H::at(self.0[handle.slot()] as usize)
    }

    /// Follows a link that leads only to slots that are kept.
    #[inline(always)]
    fn of_link<H: Handle>(&self, link: Option<H>) -> Option<H> {
        link.map(|handle| self.of(handle))
    }

    fn if_kept<H: Handle>(&self, handle: Option<H>) -> Option<H> {
        self.of_link(handle.filter(|handle| self.0[handle.slot()] != self.0[handle.slot() + 1]))
    }

    /// Moves the items that are kept together, frees the rest of the arena, and has `update` put the new handles in each.
    #[inline(always)]
    fn apply<H, T: Copy>(&self, arena: &mut Arena<H, T>, update: impl FnMut(&mut T)) {
        let items = &mut arena.0;
        // The next item that is kept overwrites one that is not, which spares a branch that cannot be predicted.
        for (slot, &place) in self.0[..items.len()].iter().enumerate() {
            items[place as usize] = items[slot];
        }
        items.truncate(self.0[items.len()] as usize);
        items.shrink_to_fit();
        items.iter_mut().for_each(update);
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
        let is_gone = |value| self.defining_op(value).is_some_and(|op| self.is_erased(op));
        if (0..self.value_bound()).map(Value::at).any(|value| self.has_uses(value) & is_gone(value)) {
            // The verifier has yet to report that use.
            return;
        }
        let values = Moves::of_slots(self.value_bound(), |slot| !is_gone(Value::at(slot)));
        let ops = Moves::of_slots(self.op_bound(), |slot| !self.is_erased(OpId::at(slot)));
        let uses = Moves::new(self.uses_in_place());
        self.move_slots(&ops, &values, &uses);
        self.symbols.take();
        self.analyses = Default::default();
    }

    /// For each slot of a use, 1 if an op or an edge still has it.
    fn uses_in_place(&self) -> Vec<u32> {
        let mut is_held = Vec::with_capacity(self.uses.0.len() + 1);
        is_held.resize(self.uses.0.len(), 0);
        let of_ops = (0..self.op_bound()).map(|slot| self.operand_span(OpId::at(slot)));
        for span in of_ops.chain(self.edges.0.iter().map(|edge| edge.args)) {
            span.range().for_each(|slot| is_held[slot] = 1);
        }
        is_held
    }

    /// Blocks, regions and edges keep their slots.
    fn move_slots(&mut self, ops: &Moves, values: &Moves, uses: &Moves) {
        let mut extras = Vec::new();
        ops.apply(&mut self.ops, |op| {
            (op.prev, op.next) = (ops.of_link(op.prev), ops.of_link(op.next));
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
            value.first_use = uses.of_link(value.first_use);
            if let Origin::Result(op) = value.origin.get() {
                value.origin = Origin::Result(ops.of(op)).pack();
            }
        });
        uses.apply(&mut self.used, |value| *value = values.of(*value));
        uses.apply(&mut self.uses, |at| {
            (at.prev, at.next) = (uses.of_link(at.prev), uses.of_link(at.next));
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
