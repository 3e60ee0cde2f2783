//! The merge instructions of the blocks that head constructs.

use spirula::{BlockId, Body, OpId, Point, Traits};

/// The `spirv.SelectionMerge` or `spirv.LoopMerge` of a block that heads a construct.
#[inline]
pub fn merge_op(body: &Body, block: BlockId) -> Option<OpId> {
    body.prev_op(body.last_op(block)?).filter(|&op| body.has(op, Traits::LABELS))
}

/// The merge block of the construct that a block heads.
#[inline]
pub fn merge_block(body: &Body, header: BlockId) -> Option<BlockId> {
    Some(body.target(*body.edges(merge_op(body, header)?).first()?))
}

/// The continue target of the loop that a block heads.
#[inline]
pub fn continue_target(body: &Body, header: BlockId) -> Option<BlockId> {
    Some(body.target(*body.edges(merge_op(body, header)?).get(1)?))
}

/// The last place for an op in a block: before its merge instruction and its terminator.
pub fn end_of(body: &Body, block: BlockId) -> Point {
    merge_op(body, block).or(body.terminator(block)).map_or(Point::End(block), Point::Before)
}
