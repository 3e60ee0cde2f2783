//! `--loop-invariant-code-motion`, for loops that are ops and for loops of blocks whose header says that it is one.
//!
//! In regions, each op moves once, straight to the least depth at which all its inputs are defined. Among blocks, an op
//! moves to the immediate dominator of the outermost loop header that its inputs dominate.

use std::collections::BTreeSet;

use crate::analysis::{Cfg, Dominators, LoopNest};
use crate::eval::scalar_constant;
use crate::interfaces::RegionBranch;
use crate::{BlockId, Body, OpId, Point, RegionId, Rewriter, Traits, TypeKind, Value, View};

/// Moves in front of each loop the pure ops that use nothing defined in it.
pub(crate) fn hoist_invariants(rw: &mut Rewriter) {
    let loops: Vec<OpId> = rw.walk().filter(|&op| rw.has(op, Traits::LOOP)).collect();
    let (marks, loops): (Vec<OpId>, Vec<OpId>) = loops.into_iter().partition(|&op| rw.has(op, Traits::LABELS));
    if !loops.is_empty() {
        hoist_from_regions(rw);
    }
    let mut regions: Vec<RegionId> = marks.iter().filter_map(|&op| rw.block_region(rw.parent_block(op)?)).collect();
    regions.sort_unstable();
    regions.dedup();
    regions.into_iter().for_each(|region| hoist_from_blocks(rw, region));
}

fn is_pure(effects: Traits) -> bool {
    effects.contains(Traits::PURE) && !effects.intersects(Traits::CONVERGENT | Traits::MEMORY)
}

fn may_move(body: &Body, op: OpId) -> bool {
    !body.is_pinned(op) && is_pure(body.effects(op))
}

/// The values that an op and those inside it take from the region that holds it, or from further out.
fn inputs(body: &Body, op: OpId) -> impl Iterator<Item = Value> {
    let is_inside = move |value| {
        let owner = body.defining_block(value).and_then(|block| body.region_owner(body.block_region(block)?));
        !body.regions(op).is_empty() && owner.is_some_and(|owner| body.contains(op, owner))
    };
    body.walk_op(op).flat_map(|op| body.inputs(op)).filter(move |&value| !is_inside(value))
}

/// An op whose regions the walk is in, and what is known of the ops that stay in them.
struct Level {
    op: OpId,
    /// The least depth that an op directly inside can reach by leaving only loops.
    reach: usize,
    /// The same, by leaving only loops that are known to run.
    sure_reach: usize,
    /// Whether the op, or one inside it, branches on a value. That is undefined behaviour if the value is poison, so
    /// the op must not run where it did not before.
    branches: bool,
    /// The depths at which the values that are used inside are defined.
    needs: BTreeSet<usize>,
    is_pure: bool,
}

/// Takes each op after those inside it, and moves it once, as far out as it can go. O(ops × log depth).
fn hoist_from_regions(body: &mut Body) {
    let (mut levels, mut depths) = (Vec::<Level>::new(), vec![0; body.block_bound()]);
    for next in body.walk().map(Some).chain([None]).collect::<Vec<_>>() {
        let parent = next.and_then(|op| body.parent_op(op));
        while let Some(left) = levels.pop_if(|level| Some(level.op) != parent) {
            settle(body, left, &mut levels, &depths);
        }
        let Some(op) = next else { break };
        let depth = levels.len();
        let reach = if body.has(op, Traits::LOOP) { levels.last().map_or(0, |level| level.reach) } else { depth + 1 };
        let sure_reach = if runs_at_least_once(View::new(body), op) {
            levels.last().map_or(0, |level| level.sure_reach)
        } else {
            depth + 1
        };
        // Tensors and floats are data for a region, and do not decide where control goes.
        let is_data = |value| matches!(body.ty(value).kind(body.cx()), TypeKind::Tensor { .. } | TypeKind::Float(_));
        let is_variable = |&value: &Value| !is_data(value) && scalar_constant(body, value).is_none();
        let is_control = !body.regions(op).is_empty() || !body.edges(op).is_empty();
        let branches = is_control && body.operands(op).iter().any(is_variable);
        let level = Level { op, reach, sure_reach, branches, needs: BTreeSet::new(), is_pure: true };
        if body.regions(op).is_empty() {
            settle(body, level, &mut levels, &depths);
        } else {
            let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
            blocks.for_each(|block| depths[block.index()] = depth + 1);
            levels.push(level);
        }
    }
}

/// Whether the op is a loop of one region whose constant operands make it run that region.
fn runs_at_least_once(view: View, op: OpId) -> bool {
    if !view.has(op, Traits::LOOP) || view.regions(op).len() != 1 {
        return false;
    }
    let Some(hook) = view.def(op).interface::<RegionBranch>() else { return false };
    let constants: Vec<_> = view.operands(op).iter().map(|&value| scalar_constant(&view, value)).collect();
    hook.0(view, op, None, &constants).iter().all(|transfer| transfer.region().is_some())
}

/// Moves an op whose regions are done, and tells the level that it ends up in.
fn settle(body: &mut Body, mut done: Level, levels: &mut [Level], depths: &[usize]) {
    let op = done.op;
    let mut depth = levels.len();
    let Some(reach) = levels.last().map(|level| if done.branches { level.sure_reach } else { level.reach }) else {
        return;
    };
    done.needs.remove(&(depth + 1));
    let depth_of = |body: &Body, value| body.defining_block(value).map_or(0, |block| depths[block.index()]);
    let is_itself_pure = is_pure(body.own_effects(op));
    if is_itself_pure && !body.is_pinned(op) && (done.is_pure || !body.has(op, Traits::RECURSIVE_EFFECTS)) {
        let needs = body.inputs(op).map(|value| depth_of(body, value)).chain(done.needs.last().copied());
        depth = needs.fold(reach, usize::max);
        if let Some(left) = levels.get(depth) {
            body.move_op(op, Point::Before(left.op));
        }
    }
    if let Some(home) = depth.checked_sub(1).and_then(|index| levels.get_mut(index)) {
        if done.needs.len() > home.needs.len() {
            std::mem::swap(&mut done.needs, &mut home.needs);
        }
        home.needs.extend(done.needs.into_iter().chain(body.inputs(op).map(|value| depth_of(body, value))));
        home.branches |= done.branches;
        home.is_pure &= is_itself_pure && done.is_pure;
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
