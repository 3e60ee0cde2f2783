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
    known: FxHashMap<Value, Option<Datum>>,
}

impl<'a> Trip<'a> {
    /// The trip that the edge into the header starts.
    pub(super) fn first(view: View<'a>, entering: &[Edge], header: BlockId) -> Self {
        let mut trip = Self { view, header, known: FxHashMap::default() };
        if let [edge] = *entering {
            trip.advance(edge);
        }
        trip
    }

    /// Becomes the trip that this edge starts.
    pub(super) fn advance(&mut self, edge: Edge) {
        let body = self.view.body();
        let passed: SmallVec<[Option<Datum>; 8]> =
            body.edge_args(edge).iter().map(|&value| self.value(value)).collect();
        self.known.clear();
        self.known.extend(body.args(self.header).iter().copied().zip(passed));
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
