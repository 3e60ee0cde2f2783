//! Finds the uses after which a value is dead. There a tensor is moved, not copied, and so can be updated in place.

use rustc_hash::FxHashSet;

use super::step::Execute;
use crate::interfaces::transfers;
use crate::{BlockId, Body, OpId, RegionId, Value, View};

/// Whether `user` reads `value` once, and nothing can read it afterwards before it is defined again.
pub(super) fn is_last_use(view: View, user: OpId, value: Value) -> bool {
    let Some(home) = view.defining_block(value) else { return false };
    // The regions of a terminator may update the arguments of its block, for the op around it to read.
    let has_regions = view.terminator(home).is_some_and(|end| !view.regions(end).is_empty());
    if (has_regions && view.as_arg(value).is_some()) || view.inputs(user).filter(|&input| input == value).count() != 1 {
        return false;
    }
    let mut at = user;
    loop {
        let Some(block) = view.parent_block(at) else { return false };
        let Some(region) = view.block_region(block) else { return false };
        let later_blocks = blocks_after(&view, block, home);
        let is_later = |other: OpId| match view.parent_block(other) {
            _ if other == at => at == user,
            Some(other_block) if other_block == block => view.is_before(at, other),
            other_block => other_block.is_some_and(|other_block| later_blocks.contains(&other_block)),
        };
        let others = view.users(value).filter(|&other| other != user);
        if later_blocks.contains(&block) || others.filter_map(|other| op_in(&view, region, other)).any(is_later) {
            return false;
        }
        if view.block_region(home) == Some(region) {
            return true;
        }
        match view.region_owner(region) {
            Some(owner) if ends_op(view, owner, region) => at = owner,
            _ => return false,
        }
    }
}

/// The blocks that control can reach from the end of `block` without entering `home`.
fn blocks_after(body: &Body, block: BlockId, home: BlockId) -> FxHashSet<BlockId> {
    let (mut reached, mut pending) = (FxHashSet::default(), vec![block]);
    while let Some(block) = pending.pop() {
        pending.extend(body.successors(block).filter(|&next| next != home && reached.insert(next)));
    }
    reached
}

/// The op directly in `region` that is `op` or holds it.
fn op_in(body: &Body, region: RegionId, op: OpId) -> Option<OpId> {
    let is_in_region = |op: &OpId| body.parent_block(*op).and_then(|block| body.block_region(block)) == Some(region);
    std::iter::successors(Some(op), |&op| body.parent_op(op)).find(is_in_region)
}

/// Whether `owner` is done once `region` has run.
fn ends_op(view: View, owner: OpId, region: RegionId) -> bool {
    let leaves = |block: BlockId| {
        let ways = view.terminator(block).and_then(|end| transfers(view, owner, end));
        ways.is_some_and(|ways| ways.iter().all(|way| way.region().is_none()))
    };
    view.def(owner).interface::<Execute>().is_none() && view.blocks(region).all(leaves)
}
