//! `--control-flow-sink`: moves each op without effects into the region that alone uses it, if that runs at most once.
//!
//! Inner regions are filled first, so an op moves once, straight to its place.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::interfaces::{ScopedOperands, transfers};
use crate::{Body, OpId, Point, RegionId, Rewriter, Traits, View};

pub(super) fn sink(rw: &mut Rewriter) {
    let mut sinker = Sinker { blockers: FxHashMap::default() };
    for op in conditionals_inside_out(rw.view()) {
        for index in 0..rw.regions(op).len() {
            let region = rw.regions(op)[index];
            sinker.fill(rw, region);
        }
    }
}

/// The ops that run each of their regions at most once and hold no op with [`ScopedOperands`], in post order.
fn conditionals_inside_out(view: View) -> Vec<OpId> {
    let mut done = Vec::new();
    let mut open = Vec::new();
    for op in view.walk().filter(|&op| !view.regions(op).is_empty()) {
        while let Some(left) = open.pop_if(|&mut outer| Some(outer) != view.parent_op(op)) {
            done.push(left);
        }
        open.push(op);
    }
    done.extend(open.into_iter().rev());
    let mut around_scoped_operands = FxHashSet::default();
    for op in view.walk().filter(|&op| view.def(op).interface::<ScopedOperands>().is_some()) {
        let mut around = std::iter::successors(view.parent_op(op), |&op| view.parent_op(op));
        around.find(|&outer| !around_scoped_operands.insert(outer));
    }
    done.retain(|&op| runs_regions_at_most_once(view, op) && !around_scoped_operands.contains(&op));
    done
}

fn runs_regions_at_most_once(view: View, op: OpId) -> bool {
    let blocks = view.regions(op).iter().flat_map(|&region| view.body().blocks(region));
    let mut ends = blocks.filter_map(|block| view.terminator(block));
    let leaves = |end| transfers(view, op, end).unwrap_or_default().iter().all(|way| way.region().is_none());
    // Nothing is gained in a region that always runs.
    let chooses = transfers(view, op, op).is_some_and(|ways| ways.len() > 1);
    !view.has(op, Traits::LOOP) && chooses && ends.all(leaves)
}

struct Sinker {
    /// For an op that had to stay, a user that kept it. Asking that one first spares a search of all its users.
    blockers: FxHashMap<OpId, OpId>,
}

impl Sinker {
    fn fill(&mut self, body: &mut Body, region: RegionId) {
        let Some(entry) = body.entry(region) else { return };
        let mut pending = Vec::from_iter(body.blocks(region).flat_map(|block| body.ops(block)));
        while let Some(user) = pending.pop() {
            for value in Vec::from_iter(body.inputs(user)) {
                let Some(op) = body.defining_op(value) else { continue };
                if self.may_sink(body, op, region) {
                    body.move_op(op, Point::Start(entry));
                    pending.push(op);
                }
            }
        }
    }

    fn may_sink(&mut self, body: &Body, op: OpId, region: RegionId) -> bool {
        let is_outside = |&op: &OpId| !is_inside(body, op, region);
        let is_bound = body.is_pinned(op) || !body.def(op).declared().parents.is_empty();
        if is_bound || region_of(body, op) == Some(region) || self.blockers.get(&op).is_some_and(is_outside) {
            return false;
        }
        if let Some(blocker) = body.results(op).flat_map(|result| body.users(result)).find(is_outside) {
            self.blockers.insert(op, blocker);
            return false;
        }
        let effects = body.effects(op);
        // In a graph region an op may use its own result.
        let holds_region = body.region_owner(region).is_some_and(|owner| body.contains(op, owner));
        effects.contains(Traits::NO_EFFECT) && !effects.intersects(Traits::CONVERGENT | Traits::MEMORY) && !holds_region
    }
}

fn region_of(body: &Body, op: OpId) -> Option<RegionId> {
    body.block_region(body.parent_block(op)?)
}

fn is_inside(body: &Body, op: OpId, region: RegionId) -> bool {
    std::iter::successors(Some(op), |&op| body.parent_op(op)).any(|op| region_of(body, op) == Some(region))
}
