//! Questions about values, and edits of their uses, that the patterns of `cf` and `scf` share.

use spirula::eval::{Datum, scalar_constant};
use spirula::num::Int;
use spirula::{BlockId, Body, OpId, Rewriter, Value};
use spirula_arith as arith;

/// With more uses than this, it is likely to be quicker to search a block for a value than the other way round.
const FEW_USES: usize = 32;

pub(crate) fn int_constant(body: &Body, value: Value) -> Option<Int> {
    if let Datum::Int(int) = scalar_constant(body, value)? { Some(int) } else { None }
}

/// The op of the kind `kind` whose result `value` is.
pub(crate) fn defined_by(body: &Body, value: Value, kind: spirula::OpKind) -> Option<OpId> {
    body.defining_op(value).filter(|&op| body.kind(op) == kind)
}

/// The condition of which this one is the negation.
pub(crate) fn negated(body: &Body, condition: Value) -> Option<Value> {
    let xor = defined_by(body, condition, arith::XORI)?;
    int_constant(body, body.operand(xor, 1))?.is_one().then(|| body.operand(xor, 0))
}

/// The ops that use `value` in `block`, which does not define it, or anywhere inside the block's ops.
pub(crate) fn users_within(body: &Body, value: Value, block: BlockId) -> Vec<OpId> {
    if body.uses(value).nth(FEW_USES).is_some() {
        let ops = body.ops(block).flat_map(|op| body.walk_op(op));
        return ops.filter(|&op| body.inputs(op).any(|input| input == value)).collect();
    }
    let home = body.defining_block(value);
    let blocks_around = |op| std::iter::successors(Some(op), |&op| body.parent_op(op)).map(|op| body.parent_block(op));
    let is_within =
        |&op: &OpId| blocks_around(op).take_while(|&around| around != home).any(|around| around == Some(block));
    let mut users: Vec<OpId> = body.users(value).filter(is_within).collect();
    users.dedup();
    users
}

/// Makes these ops use `new` in place of `old`.
pub(crate) fn replace_input(rw: &mut Rewriter, users: Vec<OpId>, old: Value, new: Value) {
    users.into_iter().for_each(|user| substitute(rw, user, |value| (value == old).then_some(new)));
}

/// Replaces each value that an op uses, as an operand or on an edge, for which `new` gives another.
pub(crate) fn substitute(body: &mut Body, op: OpId, new: impl Fn(Value) -> Option<Value>) {
    let changes =
        |values: &[Value]| Vec::from_iter((0..values.len()).filter_map(|index| Some((index, new(values[index])?))));
    changes(body.operands(op)).into_iter().for_each(|(index, value)| body.set_operand(op, index, value));
    for edge in body.edges(op).to_vec() {
        changes(body.edge_args(edge)).into_iter().for_each(|(index, value)| body.set_edge_arg(edge, index, value));
    }
}
