//! Inlining in structured control flow.

use spirula::interfaces::{CallSite, Callable, Inlining};
use spirula::{Attr, BlockId, Body, NewOp, OpId, Point, RegionId, Rewriter, View};

use super::{debug, returns};
use crate::flow::{self, Constructs};
use crate::{FunctionControl, keys, ops};

pub(super) fn callable() -> Callable {
    Callable::new(ops::BRANCH)
        .inlining(inlining)
        .prepare_callee(prepare_callee)
        .prepare_caller(prepare_caller)
        .finish(debug::finish)
}

fn inlining(view: View, function: OpId) -> Inlining {
    let cx = view.cx();
    let control = view.attr(function, "function_control").and_then(|control| FunctionControl::of(cx, control));
    let control = control.unwrap_or(FunctionControl::None);
    // Such a parameter is a copy that the call makes.
    let copies = |dict: &Attr| dict.get(cx, "spirv.func_param_attr").is_some_and(|how| is_by_value(view, how));
    let parameters = view.attr(function, keys::ARG_ATTRS).and_then(|list| list.as_array(cx)).unwrap_or_default();
    if control.contains(FunctionControl::DontInline) || parameters.iter().any(copies) {
        Inlining::Never
    } else if control.contains(FunctionControl::Inline) {
        Inlining::Always
    } else {
        Inlining::BySize
    }
}

fn is_by_value(view: View, how: Attr) -> bool {
    use crate::FunctionParameterAttribute as Passing;
    let all = how.as_array(view.cx()).unwrap_or(std::slice::from_ref(&how));
    all.iter().any(|&how| Passing::of(view.cx(), how) == Some(Passing::ByVal))
}

fn prepare_callee(rw: &mut Rewriter, _: RegionId) -> bool {
    if rw.walk().any(|op| matches!(rw.kind(op), ops::RETURN | ops::RETURN_VALUE) && rw.parent_op(op).is_some()) {
        crate::flatten_regions(rw);
    }
    // An initializer would take effect once for the whole caller, not once for each call.
    for op in rw.walk().filter(|&op| rw.kind(op) == ops::VARIABLE && !rw.operands(op).is_empty()).collect::<Vec<_>>() {
        let (address, value) = (rw.result(op, 0), rw.operand(op, 0));
        rw.set_operands(op, &[]);
        rw.before(op).at(Point::After(op)).build(NewOp::new(ops::STORE).operands(&[address, value]));
    }
    returns::return_once(rw)
}

fn prepare_caller(rw: &mut Rewriter, _: RegionId) -> Vec<(OpId, CallSite)> {
    let calls: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == ops::FUNCTION_CALL).collect();
    debug::restate_after_calls(rw);
    sample_at_uses(rw);
    for &call in &calls {
        rw.parent_block(call).into_iter().for_each(|block| empty_loop_header(rw, block));
    }
    // A continue construct may only end in its back edge.
    let (constructs, mut continues_until) = (Constructs::new(rw), vec![0; rw.block_bound()]);
    let (mut in_continue, mut end) = (vec![false; rw.block_bound()], 0);
    for (place, &block) in constructs.order().iter().enumerate() {
        if let Some((target, merge)) = flow::continue_target(rw, block).zip(flow::merge_block(rw, block)) {
            continues_until[target.index()] = constructs.place(merge).unwrap_or(0);
        }
        end = continues_until[block.index()].max(end);
        in_continue[block.index()] = place < end;
    }
    let site = |call| match rw.parent_block(call)? {
        _ if rw.parent_op(call).is_some() => Some((call, CallSite::SingleBlock)),
        block => in_continue[block.index()].then_some((call, CallSite::MustReturn)),
    };
    calls.into_iter().filter_map(site).collect()
}

/// A sampled image must be made in the block that uses it, and a call between the two may split that block.
fn sample_at_uses(body: &mut Body) {
    for op in body.walk().filter(|&op| body.kind(op) == ops::SAMPLED_IMAGE).collect::<Vec<_>>() {
        let uses: Vec<_> = body.uses(body.result(op, 0)).collect();
        if uses.iter().any(|&at| body.next_op(op) != Some(body.user(at))) {
            uses.into_iter().for_each(|at| flow::repeat_at_use(body, op, at));
            body.erase(op);
        }
    }
}

/// Moves the code of a loop header into a block of its own, which can be split without moving the merge instruction.
fn empty_loop_header(rw: &mut Rewriter, header: BlockId) {
    let (Some(target), Some(merge), Some(first)) =
        (flow::continue_target(rw, header), flow::merge_op(rw, header), rw.first_op(header))
    else {
        return;
    };
    let code = rw.split_block(first);
    rw.move_op(merge, Point::End(header));
    rw.before(merge).at(Point::End(header)).build(NewOp::new(ops::BRANCH).edge(code, &[]));
    if target == header {
        let edge = rw.edges(merge)[1];
        rw.set_target(edge, code);
    }
}
