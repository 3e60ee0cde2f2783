//! Inlines a module whole, so that each use of a resource can be traced to its variable.

use spirula::{Body, NewOp, OpId, OpKind, Point, Rewriter, passes};
use spirula_spirv::{FunctionControl, build, keys, ops};

/// The most ops that a function may have to be copied to several calls.
const SIZE_LIMIT: usize = 1 << 20;

/// Works on the body of a `spirv.module`.
pub(crate) fn inline_all(rw: &mut Rewriter) {
    passes::inline(rw, Some(SIZE_LIMIT));
    // A continue construct takes no copy of a function that has another way out than to return, such as `discard`.
    // Only a function with parameters or a result can pass a resource on.
    let passes_values = |&function: &OpId| {
        let signature = rw.type_attr(function, keys::FUNCTION_TYPE).and_then(|ty| ty.as_function(rw.cx()));
        signature.is_some_and(|(inputs, results)| !inputs.is_empty() || !results.is_empty())
    };
    let left = Vec::from_iter(rw.isolated_ops().into_iter().filter(passes_values));
    let mut has_changed = false;
    for function in left {
        has_changed |= return_from_exits(rw, function);
    }
    if has_changed {
        passes::inline(rw, Some(SIZE_LIMIT));
    }
}

/// Takes `DontInline` off a function.
pub(crate) fn allow_inlining(rw: &mut Rewriter, function: OpId) {
    let cx = rw.cx();
    if let Some(control) = rw.attr(function, "function_control").and_then(|control| FunctionControl::of(cx, control)) {
        rw.set_attr(function, "function_control", FunctionControl(control.0 & !FunctionControl::DontInline.0).attr(cx));
    }
}

const ENDS_INVOCATION: [OpKind; 4] =
    [ops::KILL, ops::TERMINATE_INVOCATION, ops::IGNORE_INTERSECTION_KHR, ops::TERMINATE_RAY_KHR];

/// Turns the other ways out of a function into returns, and tells whether there were any. What ends the invocation
/// moves into a function of its own, which is called first.
fn return_from_exits(rw: &mut Rewriter, function: OpId) -> bool {
    let cx = rw.cx();
    let Some(body) = rw.inner(function) else { return false };
    let is_exit = |kind| kind == ops::UNREACHABLE || ENDS_INVOCATION.contains(&kind);
    let exits = Vec::from_iter(body.walk().map(|op| (op, body.kind(op))).filter(|&(_, kind)| is_exit(kind)));
    let signature = rw.type_attr(function, keys::FUNCTION_TYPE).and_then(|ty| ty.as_function(cx));
    let result = signature.and_then(|(_, results)| results.first().copied());
    for &(exit, kind) in &exits {
        let call = (kind != ops::UNREACHABLE).then(|| wrap(rw, function, kind));
        rw.enter(function, |inner| {
            if let Some(call) = call {
                inner.before(exit).build(call);
            }
            let new = match result {
                Some(ty) => NewOp::new(ops::RETURN_VALUE).operands(&[build::undef_at_entry(inner, ty)]),
                None => NewOp::new(ops::RETURN),
            };
            inner.before(exit).build(new);
            inner.erase(exit);
        });
    }
    !exits.is_empty()
}

/// Adds a function that holds nothing but one terminator, and gives a call of it.
fn wrap(rw: &mut Rewriter, before: OpId, terminator: OpKind) -> NewOp {
    let cx = rw.cx();
    let mut body = Body::new(cx);
    let entry = body.append_block(body.root(), &[]);
    body.create(Point::End(entry), NewOp::new(terminator));
    let name = rw.fresh_symbol("end_invocation");
    let function = NewOp::new(ops::FUNC)
        .attr(keys::SYM_NAME, cx.string_attr(cx.str(name)))
        .attr(keys::FUNCTION_TYPE, cx.type_attr(cx.function_type(&[], &[])))
        .attr("function_control", FunctionControl::None.attr(cx));
    rw.before(before).build(function.inner(body));
    NewOp::new(ops::FUNCTION_CALL).attr(keys::CALLEE, cx.symbol_attr(name))
}
