//! If-conversion: a little work that is safe anywhere is done in any case, and a select picks its result.

use smallvec::SmallVec;
use spirula::{BlockId, Body, Edge, OpId, Rewriter, Traits, Type, TypeKind, Value};
use spirula_spirv::grammar::{self, Set};
use spirula_spirv::{SelectionControl, Version, can_merge, cfg, is_debug_info, keys, ops};

use super::{Shape, Sweep, asks, branch_instead, is_arm, is_exit, jump};
use crate::memory::is_always_readable;

/// The most work that is done in any case to remove a branch: usually, where `Flatten` asks for it, and to turn an
/// `if` around a break into a conditional break.
const BUDGET: usize = 16;
const ASKED_BUDGET: usize = 256;
const BREAK_BUDGET: usize = 4;
/// What a division or a library function counts for.
const SLOW_OP: usize = 4;

/// One way from a conditional branch: perhaps through a block that can be speculated, and then along an edge.
struct Arm {
    block: Option<BlockId>,
    edge: Edge,
    cost: usize,
}

impl Sweep<'_> {
    pub(super) fn convert_if(&mut self, rw: &mut Rewriter, header: BlockId) {
        let Some(branch) = rw.last_op(header).filter(|&op| rw.kind(op) == ops::BRANCH_CONDITIONAL) else { return };
        if asks(rw, header, SelectionControl::DontFlatten) || rw.attr(branch, keys::FEEDS_INVARIANT).is_some() {
            return;
        }
        let budget = if asks(rw, header, SelectionControl::Flatten) { ASKED_BUDGET } else { BUDGET };
        let [yes, no] = [0, 1].map(|index| arm(rw, rw.edges(branch)[index], budget));
        let join = rw.target(yes.edge);
        if join != rw.target(no.edge) {
            let leaves = |arm: &Arm| {
                is_exit(rw, rw.target(arm.edge)) && Some(rw.target(arm.edge)) != cfg::merge_block(rw, header)
            };
            let is_cheap_break = |arm: &&Arm| arm.cost <= BREAK_BUDGET && leaves(arm);
            let is_selection = cfg::continue_target(rw, header).is_none() && self.shape == Shape::Structured;
            // With its code hoisted, an arm that breaks becomes a conditional break, which needs no selection.
            if is_selection && let Some(block) = [yes, no].iter().find(is_cheap_break).and_then(|arm| arm.block) {
                hoist(rw, block, header);
            }
            return;
        }
        let pairs = rw.edge_args(yes.edge).iter().copied().zip(rw.edge_args(no.edge).iter().copied());
        let pairs: SmallVec<[(Value, Value); 8]> = pairs.collect();
        let selects_composites = Version::usable(rw.view()) >= Version::V1_4;
        let can_select = |&(a, b): &(Value, Value)| a == b || is_selectable(rw, rw.ty(a), selects_composites);
        if yes.cost + no.cost > budget || !pairs.iter().all(can_select) {
            return;
        }
        let arms = || yes.block.into_iter().chain(no.block);
        arms().for_each(|block| hoist(rw, block, header));
        let condition = rw.operand(branch, 0);
        let end = cfg::end_of(rw, header);
        rw.before(branch).at(end);
        let args: Vec<Value> = pairs.iter().map(|&(a, b)| select(rw, condition, a, b, selects_composites)).collect();
        branch_instead(rw, branch, join, &args);
        arms().for_each(|block| rw.erase_block(block));
    }
}

fn arm(rw: &Rewriter, edge: Edge, budget: usize) -> Arm {
    let block = rw.target(edge);
    let through = || {
        let onward = jump(rw, block).filter(|_| is_arm(rw, block) && rw.args(block).is_empty())?;
        let mut code = rw.ops(block).filter(|&op| op != rw.edge_op(onward));
        let cost = code.try_fold(0, |sum, op| Some(sum + cost(rw, op)?).filter(|&sum| sum <= budget))?;
        Some(Arm { block: Some(block), edge: onward, cost })
    };
    through().unwrap_or(Arm { block: None, edge, cost: 0 })
}

/// `None` if the op may not run where it did not before.
fn cost(rw: &Rewriter, op: OpId) -> Option<usize> {
    match rw.kind(op) {
        _ if is_debug_info(rw, op) => Some(0),
        ops::CONSTANT
        | ops::UNDEF
        | ops::ADDRESS_OF
        | ops::REFERENCE_OF
        | ops::COMPOSITE_EXTRACT
        | ops::MLIR_DECORATE => Some(0),
        ops::LOAD => is_always_readable(rw.view(), op).then_some(1),
        _ if rw.effects(op) != Traits::PURE || !rw.regions(op).is_empty() => None,
        ops::F_DIV | ops::F_MOD | ops::F_REM | ops::MATRIX_TIMES_VECTOR | ops::VECTOR_TIMES_MATRIX => Some(SLOW_OP),
        ops::MATRIX_TIMES_MATRIX | ops::GL_MATRIX_INVERSE => Some(SLOW_OP * SLOW_OP),
        ops::GL_U_MIN
        | ops::GL_U_MAX
        | ops::GL_S_MIN
        | ops::GL_S_MAX
        | ops::GL_F_MIN
        | ops::GL_F_MAX
        | ops::GL_F_ABS => Some(1),
        kind if grammar::instruction(kind)?.set == Set::Core => Some(1),
        _ => Some(SLOW_OP),
    }
}

/// Moves an arm's code to the end of its header. Its debug information would no longer be true.
fn hoist(body: &mut Body, arm: BlockId, header: BlockId) {
    let end = cfg::end_of(body, header);
    while let Some(op) = body.first_op(arm).filter(|&op| !body.has(op, Traits::TERMINATOR)) {
        if is_debug_info(body, op) { body.erase(op) } else { body.move_op(op, end) }
    }
}

/// Before SPIR-V 1.4, a select takes only scalars and vectors.
fn is_selectable(rw: &Rewriter, ty: Type, selects_composites: bool) -> bool {
    let is_composite = spirula_spirv::types::element_count(rw.cx(), ty).is_some();
    (ty.element(rw.cx()).bit_width(rw.cx()).is_some() || is_composite && selects_composites) && can_merge(rw.view(), ty)
}

fn select(rw: &mut Rewriter, mut condition: Value, yes: Value, no: Value, selects_composites: bool) -> Value {
    let cx = rw.cx();
    let ty = rw.ty(yes);
    if yes == no {
        return yes;
    }
    if let (TypeKind::Vector { shape, .. }, false) = (ty.kind(cx), selects_composites) {
        let lanes = vec![condition; shape[0] as usize];
        condition = rw.emit(ops::COMPOSITE_CONSTRUCT, &lanes, ty.with_element(cx, Type::I1));
    }
    rw.emit(ops::SELECT, &[condition, yes, no], ty)
}
