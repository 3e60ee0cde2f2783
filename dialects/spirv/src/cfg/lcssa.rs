//! Loop-closed SSA form (LCSSA), in which the code after a loop takes the loop's values from its merge block.

use spirula::{BlockId, Body, Mapping, OpId, Point, Rewriter, Traits, Value};

use super::headers::end_of;
use crate::analysis::{can_merge, must_feed_access};
use crate::{StorageClass, ops, types};

/// Makes the code after a loop take the loop's values from arguments of its merge block, so that more edges may then
/// lead there. What cannot be merged is computed again where it is used.
///
/// `blocks` are those of the loop whose values may be used after it, each after its dominators, and all can run.
/// Gives false if some value allows neither; the function then means what it did.
pub fn form_lcssa(rw: &mut Rewriter, blocks: &[BlockId], merge: BlockId, is_inside: impl Fn(BlockId) -> bool) -> bool {
    let is_outside = |body: &Body, at| body.parent_block(body.user(at)).is_some_and(|block| !is_inside(block));
    let results = |block| rw.ops(block).flat_map(|op| rw.results(op));
    let values: Vec<Value> = blocks.iter().flat_map(|&b| rw.args(b).iter().copied().chain(results(b))).collect();
    let is_break = |edge| rw.parent_block(rw.edge_op(edge)).is_some_and(&is_inside);
    let edges: Vec<_> = rw.incoming(merge).map(|edge| (edge, is_break(edge))).collect();
    for &value in values.iter().rev() {
        if !rw.uses(value).any(|at| is_outside(rw, at)) {
            continue;
        }
        let must_repeat = rw.defining_op(value).is_some_and(|op| must_feed_access(rw.view(), op));
        match (rw.defining_op(value), rw.entry(rw.root())) {
            (Some(op), Some(entry)) if is_global(rw, op) => rw.move_op(op, Point::Start(entry)),
            _ if !must_repeat && can_merge(rw.view(), rw.ty(value)) => {
                let ty = rw.ty(value);
                let loc = rw.value_loc(value);
                let arg = rw.add_arg(merge, ty, loc);
                rw.replace_uses_if(value, arg, is_outside);
                // The merge block may head another loop, whose back edge keeps the value as it is.
                for &(edge, is_break) in &edges {
                    rw.push_edge_arg(edge, if is_break { value } else { arg });
                }
            }
            (Some(op), _) if can_repeat(rw, op) => {
                for at in rw.uses(value).filter(|&at| is_outside(rw, at)).collect::<Vec<_>>() {
                    repeat_at_use(rw, op, at);
                }
            }
            _ => return false,
        }
    }
    true
}

/// Whether the op gives the same value wherever in the function it stands, and needs nothing before it.
#[inline]
pub fn is_global(body: &Body, op: OpId) -> bool {
    matches!(body.kind(op), ops::CONSTANT | ops::UNDEF | ops::ADDRESS_OF | ops::REFERENCE_OF | ops::VARIABLE)
        && body.operands(op).is_empty()
}

fn can_repeat(body: &Body, op: OpId) -> bool {
    match body.kind(op) {
        ops::LOAD => {
            types::storage_class(body.cx(), body.ty(body.operand(op, 0))) == Some(StorageClass::UniformConstant)
        }
        _ => body.effects(op) == Traits::PURE && body.regions(op).is_empty() && body.results(op).len() == 1,
    }
}

/// Gives one use a copy of the op that defines its value.
fn repeat_at_use(body: &mut Body, op: OpId, at: spirula::Use) {
    let user = body.user(at);
    let block = body.parent_block(user).filter(|_| body.has(user, Traits::TERMINATOR));
    let point = block.map_or(Point::Before(user), |block| end_of(body, block));
    let copy = body.clone_op(None, op, point, &mut Mapping::default());
    body.set_use(at, body.result(copy, 0));
}
