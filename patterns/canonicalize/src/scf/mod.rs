//! The patterns of `scf` that are Rust, the natives of `scf.rules`, and the edits of regions that they share.

mod carried;
mod conditionals;
mod loops;
mod whiles;

use smallvec::SmallVec;
use spirula::rules::RuleSet;
use spirula::{BlockId, Body, OpId, OpKind, Pattern, Point, RegionId, Rewriter, Value, View};

use crate::values::{replace_input, users_within};

type Values = SmallVec<[Value; 4]>;

pub(crate) fn patterns() -> impl Iterator<Item = Pattern> {
    conditionals::patterns().into_iter().chain(loops::patterns()).chain(whiles::patterns()).chain(carried::patterns())
}

pub(crate) fn add_natives(rules: &mut RuleSet) {
    rules.native("is_idle_region", |view: View, region: RegionId| is_idle(&view, region));
    rules.native("is_from_outside", |view: View, op: OpId, value: Value| is_from_outside(&view, op, value));
    rules.native("loop_trips", loops::loop_trips);
    rules.native("users_inside", |view: View, value: Value, region: RegionId| {
        view.entry(region).map_or(Vec::new(), |block| users_within(&view, value, block))
    });
    rules.builder("replace_input", replace_input);
}

/// The first block of one of the op's regions, unless that is empty.
fn try_block(body: &Body, op: OpId, region: usize) -> Option<BlockId> {
    body.entry(body.regions(op)[region])
}

fn block(body: &Body, op: OpId, region: usize) -> BlockId {
    try_block(body, op, region).expect("the verifier has seen the block")
}

fn end(body: &Body, block: BlockId) -> OpId {
    body.last_op(block).expect("the verifier has seen the terminator")
}

/// The operands of the terminator of one of the op's regions.
fn yielded(body: &Body, op: OpId, region: usize) -> Values {
    try_block(body, op, region).map_or_else(Values::new, |block| body.operands(end(body, block)).into())
}

/// Whether a region has nothing in it but a terminator.
fn is_idle(body: &Body, region: RegionId) -> bool {
    body.entry(region).is_none_or(|block| body.first_op(block) == body.last_op(block))
}

/// The op just before a block's terminator, if there is no other and it is of this kind.
fn only_op(body: &Body, block: BlockId, kind: OpKind) -> Option<OpId> {
    body.first_op(block).filter(|&op| body.kind(op) == kind && body.next_op(op) == body.last_op(block))
}

/// Whether a value that the terminator of one of the op's regions can use is from outside the op.
fn is_from_outside(body: &Body, op: OpId, value: Value) -> bool {
    body.defining_block(value).and_then(|block| body.region_owner(body.block_region(block)?)) != Some(op)
}

/// Moves the ops of a block to a point, and gives the operands of its terminator in place of that.
fn splice(rw: &mut Rewriter, block: BlockId, at: Point, args: &[Value]) -> Values {
    let terminator = end(rw, block);
    rw.inline_block(block, at, args);
    let values = rw.operands(terminator).into();
    rw.erase(terminator);
    values
}

/// Replaces an op by one run of its first region.
fn run_once(rw: &mut Rewriter, op: OpId, args: &[Value]) {
    let results = splice(rw, block(rw, op, 0), Point::Before(op), args);
    rw.replace(op, &results);
}

/// A new region with the blocks of `old`.
fn take_region(rw: &mut Rewriter, old: RegionId) -> RegionId {
    let new = rw.new_region();
    rw.move_blocks(old, new, None);
    new
}

/// Puts `new` in place of each use of `old`, and tells whether there was one.
fn forward(rw: &mut Rewriter, old: Value, new: Value) -> bool {
    let is_used = rw.has_uses(old);
    if is_used {
        rw.replace_uses(old, new);
    }
    is_used
}

fn changed(did_change: bool, refusal: &'static str) -> spirula::Match {
    if did_change { Ok(()) } else { Err(refusal.into()) }
}
