//! Branches whose way is known.

use spirula::analysis::Dominance;
use spirula::eval::scalar_constant;
use spirula::interfaces::taken_successor;
use spirula::{Attr, Body, Edge, NewOp, OpId, Rewriter, Type, View};
use spirula_spirv::cfg::{self, Constructs};
use spirula_spirv::{attrs, build, ops};

use super::take_edge;

/// A condition with more uses than this is not looked for below its branches, which keeps the search linear.
const CONDITION_USES: usize = 64;

/// The edge that a conditional branch or a switch always takes.
pub(super) fn known_edge(view: View, op: OpId) -> Option<Edge> {
    let edges = view.edges(op);
    let &selector = view.operands(op).first()?;
    let (&first, others) = edges.split_first()?;
    let is_like_first =
        |&edge: &Edge| view.target(edge) == view.target(first) && view.edge_args(edge) == view.edge_args(first);
    if others.iter().all(is_like_first) {
        return Some(first);
    }
    taken_successor(view, op, &scalar_constant(&view, selector)?).map(|index| edges[index])
}

/// Removes the edges that are never taken, and tells whether there were any. A loop keeps its back edge. The header of
/// an `if` is left with a merge instruction before an unconditional branch, for the sweep to dissolve.
pub(super) fn fold(rw: &mut Rewriter, constructs: &Constructs) -> bool {
    let version = rw.version();
    for &block in constructs.order() {
        let Some(op) = rw.last_op(block) else { continue };
        let Some(taken) = known_edge(rw.view(), op) else { continue };
        let loops_back = |&edge: &Edge| {
            let target = rw.target(edge);
            target != rw.target(taken)
                && cfg::continue_target(rw, target).is_some()
                && constructs.place(target) <= constructs.place(block)
        };
        if rw.edges(op).iter().any(loops_back) {
            continue;
        }
        if rw.kind(op) != ops::SWITCH || cfg::merge_op(rw, block).is_none() {
            take_edge(rw, taken);
        } else if rw.edges(op).len() > 1 {
            let zero = attrs::word(rw.cx(), 0);
            let zero = build::constant_at_entry(rw, Type::I32, zero);
            let new = NewOp::new(ops::SWITCH).operands(&[zero]).edge(rw.target(taken), rw.edge_args(taken));
            rw.before(op).build(new);
            rw.erase(op);
        }
    }
    rw.version() != version
}

/// Puts `true` or `false` in place of a branch's condition wherever only one of its edges leads.
pub(crate) fn propagate_conditions(body: &mut Body) {
    let is_shared = |&op: &OpId| {
        body.kind(op) == ops::BRANCH_CONDITIONAL
            && (2..=CONDITION_USES).contains(&body.uses(body.operand(op, 0)).take(CONDITION_USES + 1).count())
            && scalar_constant(body, body.operand(op, 0)).is_none()
    };
    let branches: Vec<OpId> =
        body.blocks(body.root()).filter_map(|block| body.last_op(block)).filter(is_shared).collect();
    if branches.is_empty() {
        return;
    }
    let dominance = body.analysis::<Dominance>();
    for op in branches {
        let condition = body.operand(op, 0);
        for (index, truth) in [Attr::TRUE, Attr::FALSE].into_iter().enumerate() {
            let edge = body.edges(op)[index];
            let arm = body.target(edge);
            let is_only_way = body.incoming(arm).all(|other| other == edge);
            let is_known = |&at: &spirula::Use| {
                let block =
                    body.parent_block(body.user(at)).filter(|&block| body.block_region(block) == Some(body.root()));
                body.as_edge_arg(at).is_some_and(|(passing, _)| passing == edge)
                    || is_only_way && block.is_some_and(|block| dominance.dominates(arm, block))
            };
            let known: Vec<_> = body.uses(condition).take(CONDITION_USES).filter(is_known).collect();
            if !known.is_empty() && scalar_constant(body, condition).is_none() {
                let constant = build::constant_at_entry(body, Type::I1, truth);
                known.into_iter().for_each(|at| body.set_use(at, constant));
            }
        }
    }
}
