//! `--loop-invariant-code-motion`, for loops that are ops and for loops of blocks whose header says that it is one.

use crate::analysis::{Cfg, Dominators, LoopNest};
use crate::{BlockId, Body, OpId, Point, RegionId, Rewriter, Traits, Value};

/// Moves in front of each [`Loop`] the pure ops that use nothing defined in it.
pub(crate) fn hoist_invariants(rw: &mut Rewriter) {
    let loops: Vec<OpId> = rw.walk().filter(|&op| rw.has(op, Traits::LOOP)).collect();
    let (marks, loops): (Vec<OpId>, Vec<OpId>) = loops.into_iter().partition(|&op| rw.has(op, Traits::LABELS));
    loops.into_iter().rev().for_each(|op| hoist_from_regions(rw, op));
    let mut regions: Vec<RegionId> = marks.iter().filter_map(|&op| rw.block_region(rw.parent_block(op)?)).collect();
    regions.sort_unstable();
    regions.dedup();
    regions.into_iter().for_each(|region| hoist_from_blocks(rw, region));
}

fn may_move(body: &Body, op: OpId) -> bool {
    let effects = body.effects(op);
    effects.contains(Traits::PURE) && !effects.contains(Traits::CONVERGENT) && body.is_removable(op)
}

/// The values that an op and those inside it take from the region that holds it, or from further out.
fn inputs(body: &Body, op: OpId) -> impl Iterator<Item = Value> {
    let is_inside = move |value| {
        let owner = body.defining_block(value).and_then(|block| body.region_owner(body.block_region(block)?));
        !body.regions(op).is_empty() && owner.is_some_and(|owner| body.contains(op, owner))
    };
    body.walk_op(op).flat_map(|op| body.inputs(op)).filter(move |&value| !is_inside(value))
}

fn hoist_from_regions(body: &mut Body, outer: OpId) {
    let blocks = body.regions(outer).iter().flat_map(|&region| body.blocks(region));
    for op in blocks.flat_map(|block| body.ops(block)).collect::<Vec<_>>() {
        let owner = |value| body.region_owner(body.block_region(body.defining_block(value)?)?);
        if may_move(body, op) && inputs(body, op).all(|value| owner(value) != Some(outer)) {
            body.move_op(op, Point::Before(outer));
        }
    }
}

fn hoist_from_blocks(body: &mut Body, region: RegionId) {
    let cfg = Cfg::new(body, region);
    let dominators = Dominators::new(cfg.graph());
    let nest = LoopNest::new(cfg.graph(), &dominators);
    for node in cfg.graph().reverse_post_order() {
        for op in body.ops(cfg.block(node)).filter(|&op| may_move(body, op)).collect::<Vec<_>>() {
            let homes = inputs(body, op).filter_map(|value| body.defining_block(value));
            let homes: Vec<u32> =
                homes.filter(|&block| body.block_region(block) == Some(region)).map(|block| cfg.node(block)).collect();
            let loops = std::iter::successors(nest.innermost(node), |&header| nest.outer(header));
            let fronts = loops.map_while(|header| {
                let mark = label(body, cfg.block(header))?;
                let front = dominators.parent(header).filter(|_| body.has(mark, Traits::LOOP))?;
                homes.iter().all(|&home| dominators.dominates(home, front)).then_some(front)
            });
            let front = fronts.last().map(|front| cfg.block(front));
            if let Some(end) = front.and_then(|front| label(body, front).or(body.last_op(front))) {
                body.move_op(op, Point::Before(end));
            }
        }
    }
}

/// The op that names blocks just before the block's terminator.
fn label(body: &Body, block: BlockId) -> Option<OpId> {
    body.prev_op(body.last_op(block)?).filter(|&op| body.has(op, Traits::LABELS))
}
