//! How often a loop runs, found by running the ops that its exit depends on.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::eval::{self, Datum, Inputs};
use spirula::{BlockId, Edge, OpId, Type, Value, View};
use spirula_spirv::ops;

/// How many ops deep a counter or a condition may be computed.
const DEPTH: u32 = 12;

/// What is constant in one trip of a loop.
pub(super) struct Trip<'a> {
    view: View<'a>,
    header: BlockId,
    /// The indices of the header's arguments that are followed from trip to trip.
    followed: Vec<usize>,
    known: FxHashMap<Value, Option<Datum>>,
}

impl<'a> Trip<'a> {
    /// The trip that the edge into the header starts.
    pub(super) fn first(view: View<'a>, entering: &[Edge], header: BlockId) -> Self {
        let followed = (0..view.args(header).len()).collect();
        let mut trip = Self { view, header, followed, known: FxHashMap::default() };
        if let [edge] = *entering {
            trip.advance(edge);
        }
        trip
    }

    /// Becomes the trip that this edge starts.
    pub(super) fn advance(&mut self, edge: Edge) {
        let body = self.view.body();
        let (args, followed) = (body.args(self.header), std::mem::take(&mut self.followed));
        let passed = followed.iter().map(|&index| (args[index], self.value(body.edge_args(edge)[index])));
        let passed = SmallVec::<[_; 8]>::from_iter(passed);
        self.known.clear();
        self.known.extend(passed);
        self.followed = followed;
    }

    /// From now on, follows only the arguments that `wanted` may depend on, in this trip or through `back_edge`.
    pub(super) fn follow_only(&mut self, wanted: Value, back_edge: Edge) {
        let body = self.view.body();
        self.followed.clear();
        // With each value, the most ops behind it that an evaluation may look at.
        let (mut pending, mut reach) = (vec![(wanted, DEPTH)], FxHashMap::default());
        while let Some((value, depth)) = pending.pop() {
            let earlier = reach.get(&value).copied();
            if earlier >= Some(depth) {
                continue;
            }
            reach.insert(value, depth);
            if let Some(op) = body.defining_op(value).filter(|_| depth > 0) {
                pending.extend(body.operands(op).iter().map(|&operand| (operand, depth - 1)));
            } else if let Some((_, index)) = body.as_arg(value).filter(|arg| arg.0 == self.header && earlier.is_none())
            {
                self.followed.push(index);
                pending.push((body.edge_args(back_edge)[index], DEPTH));
            }
        }
        self.followed.sort_unstable();
    }

    pub(super) fn value(&mut self, value: Value) -> Option<Datum> {
        self.evaluate(value, DEPTH)
    }

    fn evaluate(&mut self, value: Value, depth: u32) -> Option<Datum> {
        let body = self.view.body();
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        if let Some(constant) = eval::constant(body, value) {
            return Some(constant);
        }
        let op = body.defining_op(value).filter(|&op| depth > 0 && body.results(op).len() == 1)?;
        let result = self.compute(op, depth - 1);
        self.known.insert(value, result.clone());
        result
    }

    fn compute(&mut self, op: OpId, depth: u32) -> Option<Datum> {
        let body = self.view.body();
        if body.kind(op) == ops::MLIR_DECORATE {
            return self.evaluate(body.operand(op, 0), depth);
        }
        if !eval::can_fold(self.view, op) {
            return None;
        }
        // One side settles `i < 4 && i < n`, whatever the other is.
        if let kind @ (ops::LOGICAL_AND | ops::LOGICAL_OR) = body.kind(op) {
            let mut known = body.operands(op).iter().filter_map(|&input| self.evaluate(input, depth));
            if let Some(decisive) = known.find(|side| side.as_bool() == Some(kind == ops::LOGICAL_OR)) {
                return Some(decisive);
            }
        }
        let operands = body.operands(op).iter().map(|&input| self.evaluate(input, depth));
        let operands: SmallVec<[Datum; 3]> = operands.collect::<Option<_>>()?;
        let types: SmallVec<[Type; 4]> = body.operands(op).iter().map(|&input| body.ty(input)).collect();
        let result_type = body.ty(body.result(op, 0));
        Inputs::new(body.cx(), body.kind(op), body.attrs(op), &types, &[result_type], &operands).evaluate().ok()?.pop()
    }
}
