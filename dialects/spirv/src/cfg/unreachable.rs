//! Removes unreachable code without breaking the structure of a function.

use spirula::{BlockId, Body, NewOp, Point};

use super::headers::continue_target;
use crate::ops;

/// Erases the blocks that control cannot reach. One that a merge instruction names stays, holding only
/// `spirv.Unreachable` or, as a continue target, the branch back to its header.
pub fn remove_unreachable_blocks(body: &mut Body) {
    for block in body.erase_unreachable_blocks() {
        let mut namers = body.references(block).filter_map(|edge| body.parent_block(body.edge_op(edge)));
        let loop_header = namers.find(|&header| continue_target(body, header) == Some(block));
        drop(namers);
        if is_placeholder(body, block, loop_header) {
            continue;
        }
        while let Some(op) = body.last_op(block) {
            body.erase(op);
        }
        body.retain_args(block, |_| false);
        let end = match loop_header {
            Some(header) => NewOp::new(ops::BRANCH).edge(header, body.args(header)),
            None => NewOp::new(ops::UNREACHABLE),
        };
        body.create(Point::End(block), end);
    }
}

/// Whether the block is already as it should be, so that a pass that finds nothing to do changes nothing.
fn is_placeholder(body: &Body, block: BlockId, loop_header: Option<BlockId>) -> bool {
    let only = body.last_op(block).filter(|&op| body.prev_op(op).is_none() && body.args(block).is_empty());
    only.is_some_and(|op| match (body.edges(op), loop_header) {
        (&[edge], Some(header)) => {
            body.kind(op) == ops::BRANCH && body.target(edge) == header && body.edge_args(edge) == body.args(header)
        }
        _ => loop_header.is_none() && body.kind(op) == ops::UNREACHABLE,
    })
}
