//! Turns `spirv.mlir.selection` and `spirv.mlir.loop` into flat blocks with merge instructions.

use std::borrow::Cow;

use spirula::{BlockId, Body, NewOp, OpId, Point, RegionId, Traits};

use crate::ops;

/// A function's body without `spirv.mlir.selection` and `spirv.mlir.loop`. It is copied only if it has some.
pub fn flattened(body: &Body) -> Cow<'_, Body> {
    let mut flat = Cow::Borrowed(body);
    if body.walk().any(|op| is_construct(body, op)) {
        flatten_regions(flat.to_mut());
    }
    flat
}

/// Moves the blocks of each `spirv.mlir.selection` and `spirv.mlir.loop` into the region around it.
pub fn flatten_regions(body: &mut Body) {
    let constructs: Vec<OpId> = body.walk().filter(|&op| is_construct(body, op)).collect();
    if constructs.is_empty() {
        return;
    }
    for &construct in &constructs {
        declare_merge(body, construct);
    }
    for merge in body.walk().filter(|&op| body.kind(op) == ops::LOOP_MERGE).collect::<Vec<_>>() {
        keep_in_header(body, merge);
    }
    // From the outside in, so that no block moves twice, and backwards, so that no op does.
    let mut pending: Vec<OpId> = ops_with_regions(body, body.root()).collect();
    while let Some(op) = pending.pop() {
        pending.extend(body.regions(op).iter().flat_map(|&region| ops_with_regions(body, region)));
        if is_construct(body, op) {
            splice(body, op);
        }
    }
    super::handles::localize_handles(body);
}

fn ops_with_regions(body: &Body, region: RegionId) -> impl Iterator<Item = OpId> {
    body.blocks(region).flat_map(|block| body.ops(block)).filter(|&op| !body.regions(op).is_empty())
}

fn is_construct(body: &Body, op: OpId) -> bool {
    matches!(body.kind(op), ops::SELECTION | ops::LOOP)
}

fn declare_merge(body: &mut Body, construct: OpId) {
    let blocks: Vec<BlockId> = body.blocks(body.regions(construct)[0]).collect();
    let (header, new) = match (body.kind(construct), &blocks[..]) {
        (ops::SELECTION, &[header, .., merge]) => (header, NewOp::new(ops::SELECTION_MERGE).edge(merge, &[])),
        (ops::LOOP, &[_, header, .., merge]) => {
            (header, NewOp::new(ops::LOOP_MERGE).edge(merge, &[]).edge(blocks[blocks.len() - 2], &[]))
        }
        _ => return,
    };
    let Some(branch) = body.terminator(header) else { return };
    // SPIR-V has no selection with one way to go.
    if body.kind(construct) == ops::LOOP || matches!(body.kind(branch), ops::BRANCH_CONDITIONAL | ops::SWITCH) {
        body.create(Point::Before(branch), new.attrs(body.attrs(construct)).loc(body.loc(construct)));
    }
}

/// A loop's merge instruction must stay in the block that the back edge leads to, even if that block is to be split.
fn keep_in_header(body: &mut Body, merge: OpId) {
    let Some(header) = body.parent_block(merge) else { return };
    let Some(first) = body.ops(header).find(|&op| is_construct(body, op)) else { return };
    let rest = body.split_block(first);
    body.move_op(merge, Point::End(header));
    body.create(Point::End(header), NewOp::new(ops::BRANCH).edge(rest, &[]).loc(body.loc(merge)));
    if let Some(&continue_edge) = body.edges(merge).get(1).filter(|&&edge| body.target(edge) == header) {
        body.set_target(continue_edge, rest);
    }
}

fn splice(body: &mut Body, construct: OpId) {
    let inner = body.regions(construct)[0];
    let (Some(entry), Some(last)) = (body.entry(inner), body.blocks(inner).last()) else {
        return body.erase(construct);
    };
    let head = body.parent_block(construct).expect("a walk gives ops that are in blocks");
    let outer = body.block_region(head).expect("a walk gives blocks that are in regions");
    body.move_blocks(inner, outer, body.next_block(head));

    let end = body.last_op(last).filter(|&op| body.has(op, Traits::YIELDS));
    let results = end.map_or_else(Vec::new, |end| body.operands(end).to_vec());
    if let Some(end) = end {
        body.erase(end);
    }
    while let Some(op) = body.next_op(construct) {
        body.move_op(op, Point::End(last));
    }
    body.replace(construct, &results);
    if body.references(entry).next().is_none() && body.args(entry).is_empty() {
        body.inline_block(entry, Point::End(head), &[]);
    } else {
        body.create(Point::End(head), NewOp::new(ops::BRANCH).edge(entry, &[]).loc(body.loc(construct)));
    }
}
