//! Marks what the effects of a program depend on: ops, and the [slots](Slots) through which values reach them.

use rustc_hash::FxHashMap;

use super::slots::Slots;
use crate::{Body, OpId, Traits, Value};

pub(super) struct Liveness {
    slots: Slots,
    is_live_slot: Vec<bool>,
    /// By unit, and then by op.
    is_kept: Vec<Vec<bool>>,
}

enum Need {
    Op(usize, OpId),
    Value(usize, Value),
}

impl Liveness {
    pub(super) fn new(root: &Body, slots: Slots) -> Self {
        let bodies = Vec::from_iter([root].into_iter().chain(slots.functions.iter().filter_map(|&op| root.inner(op))));
        let is_kept = bodies.iter().map(|body| vec![false; body.op_bound()]).collect();
        let mut liveness = Self { is_live_slot: vec![false; slots.node_count()], slots, is_kept };

        let mut pending = Vec::new();
        let mut needs_of_slots = FxHashMap::<usize, Vec<Need>>::default();
        for (unit, body) in bodies.iter().enumerate() {
            for op in body.walk() {
                let has_effect = body.own_effects(op).intersects(Traits::WRITES | Traits::FREES);
                let holds_body = body.inner(op).is_some();
                if has_effect || holds_body || body.is_pinned(op) && body.parent_op(op).is_none() {
                    pending.push(Need::Op(unit, op));
                }
                for (value, slot) in liveness.inputs(body, unit, op) {
                    if let Some(slot) = slot {
                        needs_of_slots.entry(slot).or_default().extend([Need::Op(unit, op), Need::Value(unit, value)]);
                    }
                }
            }
        }

        while let Some(need) = pending.pop() {
            match need {
                Need::Op(unit, op) => liveness.keep(bodies[unit], unit, op, &mut pending),
                Need::Value(unit, value) => {
                    pending.extend(bodies[unit].defining_op(value).map(|op| Need::Op(unit, op)));
                    if let Some(slot) = liveness.slots.removable(liveness.slots.node(unit, value)) {
                        liveness.is_live_slot[slot] = true;
                        pending.extend(needs_of_slots.remove(&slot).unwrap_or_default());
                    }
                }
            }
        }
        liveness
    }

    /// Each value that an op uses, with the slot that it is passed to if it is needed only for that.
    fn inputs<'a>(&'a self, body: &'a Body, unit: usize, op: OpId) -> impl Iterator<Item = (Value, Option<usize>)> {
        let operands = body.operands(op).iter().enumerate();
        let operands = operands.map(move |(index, &value)| (value, self.slot_of_operand(unit, op, index)));
        let edges = body.edges(op).iter();
        let passed = edges.flat_map(move |&edge| body.edge_args(edge).iter().zip(body.args(body.target(edge))));
        let slot = move |receiver| self.slots.removable(self.slots.node(unit, receiver));
        operands.chain(passed.map(move |(&value, &receiver)| (value, slot(receiver))))
    }

    fn slot_of_operand(&self, unit: usize, op: OpId, index: usize) -> Option<usize> {
        self.slots.removable(*self.slots.passed_to.get(&(unit, op, index))?)
    }

    fn keep(&mut self, body: &Body, unit: usize, op: OpId, pending: &mut Vec<Need>) {
        if std::mem::replace(&mut self.is_kept[unit][op.index()], true) {
            return;
        }
        pending.extend(body.parent_op(op).map(|parent| Need::Op(unit, parent)));
        let used = self.inputs(body, unit, op).filter(|(_, slot)| slot.is_none());
        pending.extend(used.map(|(value, _)| Need::Value(unit, value)));
        let inside = body.regions(op).iter().flat_map(|&region| body.blocks(region)).flat_map(|block| body.ops(block));
        let belongs = |&inner: &OpId| body.is_pinned(inner) || body.has(op, Traits::VERBATIM);
        pending.extend(inside.filter(belongs).map(|inner| Need::Op(unit, inner)));
    }

    /// The functions whose bodies are the units from 1 on.
    pub(super) fn functions(&self) -> &[OpId] {
        &self.slots.functions
    }

    fn keeps_node(&self, node: usize) -> bool {
        self.slots.removable(node).is_none_or(|slot| self.is_live_slot[slot])
    }

    pub(super) fn keeps_op(&self, unit: usize, op: OpId) -> bool {
        self.is_kept[unit][op.index()]
    }

    pub(super) fn keeps_operand(&self, unit: usize, op: OpId, index: usize) -> bool {
        self.slot_of_operand(unit, op, index).is_none_or(|slot| self.is_live_slot[slot])
    }

    /// Whether a block argument, or a result of an op that is kept, stays.
    pub(super) fn keeps_value(&self, unit: usize, value: Value) -> bool {
        self.keeps_node(self.slots.node(unit, value))
    }

    pub(super) fn live_parameters(&self, root: &Body, unit: usize) -> Vec<bool> {
        let parameters = root.inner(self.functions()[unit - 1]).map_or(&[][..], Body::parameters);
        parameters.iter().map(|&parameter| self.keeps_value(unit, parameter)).collect()
    }

    pub(super) fn live_results(&self, unit: usize) -> Vec<bool> {
        self.slots.results[unit].clone().map(|node| self.keeps_node(node)).collect()
    }
}
