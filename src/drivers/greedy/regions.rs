//! Simplifies regions of several blocks: unreachable blocks, and block arguments that are dead or always the same.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{BlockId, Body, Traits, Value};

/// The blocks that may be simplified or removed: all but the entries, and but those around one that must stay although
/// it is unreachable, since it may use their values.
pub(super) fn inner_blocks(body: &Body) -> Vec<BlockId> {
    let inner = || body.placed_blocks().filter(|&(block, region)| body.entry(region) != Some(block));
    let is_fixed = |region| body.region_owner(region).is_some_and(|op| body.has(op, Traits::FIXED_BLOCKS));
    let mut frozen = FxHashSet::default();
    if inner().any(|(_, region)| is_fixed(region)) {
        let reached = body.reachable_blocks();
        frozen
            .extend(inner().filter(|&(block, region)| !reached[block.index()] && is_fixed(region)).map(|pair| pair.1));
    }
    inner().filter(|(_, region)| !frozen.contains(region)).map(|(block, _)| block).collect()
}

/// Whether we know what each way into the block passes to each of its arguments.
fn has_known_inputs(body: &Body, block: BlockId) -> bool {
    body.block_region(block).is_some_and(|region| body.entry(region) != Some(block))
        && body.incoming(block).all(|edge| !body.has(body.edge_op(edge), Traits::UNREGISTERED))
}

/// Replaces each argument that is given one value on every edge, or itself, by that value.
pub(super) fn forward_uniform_args(body: &mut Body, blocks: &[BlockId]) {
    let mut known = vec![false; body.block_bound()];
    blocks.iter().for_each(|&block| known[block.index()] = has_known_inputs(body, block));
    let mut pending: Vec<Value> = blocks.iter().rev().flat_map(|&block| body.args(block)).copied().collect();
    while let Some(arg) = pending.pop() {
        let Some((block, index)) = body.as_arg(arg).filter(|(block, _)| known[block.index()]) else { continue };
        let mut passed = body.incoming(block).map(|edge| body.edge_args(edge)[index]).filter(|&value| value != arg);
        let only = passed.next().filter(|&first| passed.all(|other| other == first));
        drop(passed);
        if let Some(only) = only.filter(|&only| body.ty(only) == body.ty(arg)) {
            let receivers = body.uses(arg).filter_map(|at| body.as_edge_arg(at));
            pending.extend(receivers.filter_map(|(edge, index)| body.args(body.target(edge)).get(index)));
            body.replace_uses(arg, only);
        }
    }
}

/// Removes the block arguments and ops that nothing with an effect depends on, cycles among them included.
pub(super) fn remove_dead_cycles(body: &mut Body, blocks: &[BlockId]) {
    let mut open = vec![false; body.block_bound()];
    blocks.iter().for_each(|&block| open[block.index()] = has_known_inputs(body, block));
    let (mut pending, mut removable) = (Vec::<Value>::new(), Vec::with_capacity(body.op_count()));
    for op in body.walk() {
        if body.regions(op).is_empty() && body.is_removable(op) {
            removable.push(op);
            continue;
        }
        pending.extend(body.operands(op));
        let closed = body.edges(op).iter().filter(|&&edge| !open[body.target(edge).index()]);
        pending.extend(closed.flat_map(|&edge| body.edge_args(edge)));
    }
    let mut live = vec![false; body.value_bound()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value.index()], true) {
            continue;
        }
        if let Some(op) = body.defining_op(value) {
            pending.extend(body.operands(op));
        } else if let Some((block, index)) = body.as_arg(value).filter(|(block, _)| open[block.index()]) {
            pending.extend(body.incoming(block).map(|edge| body.edge_args(edge)[index]));
        }
    }
    for op in removable {
        if body.results(op).all(|value| !live[value.index()]) {
            body.erase(op);
        }
    }
    for &block in blocks.iter().filter(|block| open[block.index()]) {
        let keep: SmallVec<[bool; 16]> = body.args(block).iter().map(|arg| live[arg.index()]).collect();
        body.retain_args(block, |index| keep[index]);
    }
}
