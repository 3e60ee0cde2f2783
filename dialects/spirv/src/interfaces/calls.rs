//! Inlining in structured control flow.

use spirula::interfaces::{CallSite, Callable, Inlining};
use spirula::{Attr, BlockId, Body, Context, NewOp, OpId, Point, RegionId, Rewriter, Value, View};

use super::debug;
use crate::cfg::{self, Constructs};
use crate::transforms::returns;
use crate::{Decoration, FunctionControl, FunctionParameterAttribute, build, keys, ops, types};

pub(super) fn callable() -> Callable {
    Callable::new(ops::BRANCH)
        .inlining(inlining)
        .prepare_callee(prepare_callee)
        .prepare_caller(prepare_caller)
        .nesting(|body| Constructs::new(body).depths())
        .notes(crate::is_debug_info)
        .static_slots()
        .finish(debug::finish)
}

fn inlining(view: View, function: OpId) -> Inlining {
    let cx = view.cx();
    let control = view.attr(function, "function_control").and_then(|control| FunctionControl::of(cx, control));
    let control = control.unwrap_or(FunctionControl::None);
    let needs_call = |&decorations: &Attr| needs_call(view.cx(), decorations);
    if control.contains(FunctionControl::DontInline) || parameters(view, function).iter().any(needs_call) {
        Inlining::Never
    } else if control.contains(FunctionControl::Inline) {
        Inlining::Always
    } else {
        Inlining::BySize
    }
}

/// The decorations of each parameter.
fn parameters<'a>(view: View<'a>, function: OpId) -> &'a [Attr] {
    view.attr(function, keys::ARG_ATTRS).and_then(|list| list.as_array(view.cx())).unwrap_or_default()
}

fn find(cx: &Context, decorations: Attr, wanted: Decoration) -> Option<Attr> {
    let mut entries = decorations.entries(cx).iter().filter(|&&(key, _)| cx.str(key) != keys::NAME);
    entries.find(|&&(key, _)| Decoration::from_key(cx.str(key)) == Some(wanted)).map(|&(_, value)| value)
}

/// Whether a parameter is more than its argument: a copy that the call makes, or a volatile or coherent view of it.
fn needs_call(cx: &Context, decorations: Attr) -> bool {
    let is_copy = |&how: &Attr| FunctionParameterAttribute::of(cx, how) == Some(FunctionParameterAttribute::ByVal);
    let passing = find(cx, decorations, Decoration::FuncParamAttr);
    passing.is_some_and(|how| how.as_array(cx).unwrap_or(&[how]).iter().any(is_copy))
        || [Decoration::Volatile, Decoration::Coherent].into_iter().any(|mark| find(cx, decorations, mark).is_some())
}

/// Repeats the `NonUniform` of a parameter or a call, which inlining erases, on a copy that the code uses instead.
fn keep_non_uniform(rw: &mut Rewriter, value: Value, at: Point) {
    let ty = rw.ty(value);
    let key = Decoration::NonUniform.key();
    let is_marked_copy = |user| rw.kind(user) == ops::COPY_OBJECT && rw.attr(user, key).is_some();
    if types::storage_class(rw.cx(), ty).is_none() && !rw.users(value).all(is_marked_copy) {
        let copy = rw.create(at, NewOp::new(ops::COPY_OBJECT).attr(key, Attr::UNIT).operands(&[value]).result(ty));
        let marked = rw.result(copy, 0);
        rw.replace_uses_if(value, marked, |body, at| body.user(at) != copy);
    }
}

fn prepare_callee(rw: &mut Rewriter, _: RegionId) -> bool {
    // Only a return gives this memory back, so in a loop the copy would take more on every iteration.
    if rw.walk().any(|op| rw.kind(op) == ops::VARIABLE_LENGTH_ARRAY_INTEL) {
        return false;
    }
    if rw.walk().any(|op| matches!(rw.kind(op), ops::RETURN | ops::RETURN_VALUE) && rw.parent_op(op).is_some()) {
        crate::flatten_regions(rw);
    }
    // An initializer would take effect once for the whole caller, not once for each call.
    for op in rw.walk().filter(|&op| rw.kind(op) == ops::VARIABLE && !rw.operands(op).is_empty()).collect::<Vec<_>>() {
        let address = rw.result(op, 0);
        let value = rw.operand(op, 0);
        rw.set_operands(op, &[]);
        build::store(rw.before(op).at(Point::After(op)), address, value);
    }
    if let Some(((module, function), entry)) = rw.owner().zip(rw.entry(rw.root())) {
        for (arg, &decorations) in rw.args(entry).to_vec().into_iter().zip(parameters(module, function)) {
            if find(rw.cx(), decorations, Decoration::NonUniform).is_some() {
                keep_non_uniform(rw, arg, Point::Start(entry));
            }
        }
    }
    returns::return_once(rw)
}

fn prepare_caller(rw: &mut Rewriter, _: RegionId) -> Vec<(OpId, CallSite)> {
    let calls: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == ops::FUNCTION_CALL).collect();
    for &call in &calls {
        if Decoration::NonUniform.is_in(rw.cx(), rw.attrs(call)) {
            rw.results(call).for_each(|result| keep_non_uniform(rw, result, Point::After(call)));
        }
    }
    debug::restate_after_calls(rw);
    for &call in &calls {
        if let Some(block) = rw.parent_block(call) {
            empty_loop_header(rw, block);
        }
    }
    let in_continue = continue_blocks(rw);
    let site = |call| match rw.parent_block(call)? {
        _ if rw.parent_op(call).is_some() => Some((call, CallSite::SingleBlock)),
        // A continue construct may only end in its back edge.
        block => in_continue[block.index()].then_some((call, CallSite::MustReturn)),
    };
    calls.into_iter().filter_map(site).collect()
}

/// By block, whether it lies in a continue construct.
fn continue_blocks(body: &Body) -> Vec<bool> {
    let constructs = Constructs::new(body);
    // By continue target, the place of its loop's merge block, which is where its construct ends.
    let mut ends = vec![0; body.block_bound()];
    let mut in_continue = vec![false; body.block_bound()];
    let mut end = 0;
    for (place, &block) in constructs.order().iter().enumerate() {
        if let Some((target, merge)) = cfg::continue_target(body, block).zip(cfg::merge_block(body, block)) {
            ends[target.index()] = constructs.place(merge).unwrap_or(0);
        }
        end = end.max(ends[block.index()]);
        in_continue[block.index()] = place < end;
    }
    in_continue
}

/// Moves the code of a loop header into a block of its own, which can be split without moving the merge instruction.
fn empty_loop_header(rw: &mut Rewriter, header: BlockId) {
    let (Some(target), Some(merge), Some(first)) =
        (cfg::continue_target(rw, header), cfg::merge_op(rw, header), rw.first_op(header))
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
