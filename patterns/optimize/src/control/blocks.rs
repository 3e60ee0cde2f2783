//! Merges blocks that always follow each other, and skips those that only pass control on.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::{BlockId, Edge, Point, Rewriter, Value, View};
use spirula_spirv::{cfg, is_debug_info, keys, ops};

use super::convergence::{may_leave_loop, may_leave_selection, observes_convergence};
use super::{Shape, Sweep, is_arm, is_exit, jump, label, source};

impl Sweep<'_> {
    /// Moves into a block each block that only it leads to, for as long as there is one.
    pub(super) fn absorb_successors(&mut self, rw: &mut Rewriter, block: BlockId) {
        while let Some(edge) = jump(rw, block).filter(|&edge| self.can_absorb(rw.view(), block, edge)) {
            let branch = rw.edge_op(edge);
            let next = rw.target(edge);
            let args = SmallVec::<[Value; 8]>::from_slice(rw.edge_args(edge));
            let mark = cfg::merge_op(rw, block);
            let names = rw.attr(branch, keys::BLOCK_NAMES);
            rw.erase(branch);
            if let Some(label) = label(rw, next) {
                rw.set_target(label, block);
            }
            rw.inline_block(next, Point::End(block), &args);
            if let Some(end) = rw.last_op(block) {
                if let Some(mark) = mark {
                    rw.move_op(mark, Point::Before(end));
                }
                rw.set_attr(end, keys::BLOCK_NAMES, names);
            }
        }
    }

    fn can_absorb(&self, view: View, block: BlockId, edge: Edge) -> bool {
        let body = view.body();
        let next = body.target(edge);
        if next == block || body.incoming(next).any(|other| other != edge) {
            return false;
        }
        let header = label(body, next).and_then(|label| source(body, label));
        if cfg::merge_op(body, block).is_some() {
            // A loop header ends in a branch, has one merge instruction, and is its own continue target only alone.
            let ends_well = |op| matches!(body.kind(op), ops::BRANCH | ops::BRANCH_CONDITIONAL);
            let Some(target) = cfg::continue_target(body, block) else { return false };
            return cfg::merge_op(body, next).is_none()
                && body.last_op(next).is_some_and(ends_well)
                && (header.is_none() || next == target && body.successors(next).any(|to| to == block));
        }
        let Some(header) = header else { return true };
        // The block takes over the label, so its code now runs after the invocations have met again.
        let follows_switch = |edge| body.kind(body.edge_op(edge)) == ops::SWITCH;
        if !is_arm(body, block) || body.incoming(block).any(follows_switch) {
            return false;
        }
        match cfg::continue_target(body, header) {
            Some(target) if target != next => {
                may_leave_loop(view, block) && !self.observes_convergence.get_or_init(|| observes_convergence(view))
            }
            // The last block of a loop's body already runs with all the invocations that continue.
            Some(_) if self.constructs.around(block) == Some(header) => true,
            _ => may_leave_selection(body, block),
        }
    }

    /// Leads each edge of the block past a successor that holds nothing but a branch.
    pub(super) fn skip_empty_arms(&mut self, rw: &mut Rewriter, block: BlockId) {
        let Some(end) = rw.last_op(block) else { return };
        let edges = rw.edges(end).to_vec();
        let is_switch = rw.kind(end) == ops::SWITCH;
        let mut taken: FxHashMap<BlockId, Edge> = edges.iter().map(|&edge| (rw.target(edge), edge)).collect();
        for edge in edges {
            let arm = rw.target(edge);
            let Some(onward) = jump(rw, arm).filter(|_| is_arm(rw, arm) && rw.args(arm).is_empty()) else { continue };
            let target = rw.target(onward);
            let is_allowed = match self.shape {
                Shape::Structured if is_switch => cfg::merge_block(rw, block) == Some(target),
                Shape::Structured => is_exit(rw, target) && self.constructs.place(target) > self.constructs.place(arm),
                _ => target != arm,
            };
            // One block cannot give a phi two values, nor a conditional branch name one block twice.
            let agrees =
                taken.get(&target).is_none_or(|&other| is_switch && rw.edge_args(other) == rw.edge_args(onward));
            if is_allowed && agrees && rw.ops(arm).all(|op| op == rw.edge_op(onward) || is_debug_info(rw, op)) {
                let args = rw.edge_args(onward).to_vec();
                rw.set_target(edge, target);
                rw.set_edge_args(edge, &args);
                rw.erase_block(arm);
                taken.insert(target, edge);
            }
        }
    }
}
