//! Keeps the instructions of the debug-information sets true as variables become values and calls are inlined.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashSet;
use spirula::interfaces::Parts;
use spirula::{Attr, Body, Mapping, Name, NewOp, OpId, Point, Rewriter, Type, Value};

use crate::analysis::debug::{
    DECLARE, FUNCTION_DEFINITION, INLINED_AT, LINE, NO_SCOPE, SCOPE, VALUE, instruction, set,
};
use crate::grammar::Set;
use crate::{PointerType, attrs, keys, ops, types};

/// The most parts of a split variable that are each declared.
const DECLARED_PARTS: usize = 16;

fn arguments(body: &Body, op: OpId) -> &[Attr] {
    body.attr(op, keys::ARGUMENTS).and_then(|list| list.as_array(body.cx())).unwrap_or_default()
}

/// The `DebugValue` that says that the variable of a `DebugDeclare` now holds `value`.
pub(super) fn describe(rw: &mut Rewriter, note: OpId, value: Value) {
    if instruction(rw, note) == Some(DECLARE) && rw.operands(note).len() == 1 && set(rw, note) != Some(Set::DebugInfo) {
        let new = NewOp::new(ops::EXT_INST).attrs(rw.attrs(note)).attr("instruction", attrs::word(rw.cx(), VALUE));
        rw.build(new.operands(&[value]));
    }
}

/// Declares each part of a variable in its place. Only the shader set can say which part that is.
pub(super) fn split(rw: &mut Rewriter, note: OpId, address: Value, parts: Parts) {
    let cx = rw.cx();
    let count = PointerType::of(cx, rw.ty(address)).and_then(|pointer| types::element_count(cx, pointer.pointee()));
    let can_index = instruction(rw, note) == Some(DECLARE) && set(rw, note) == Some(Set::ShaderDebugInfo);
    for index in 0..count.filter(|&count| can_index && count <= DECLARED_PARTS).unwrap_or(0) {
        let arguments = [arguments(rw, note), &[attrs::word(cx, index as u32)]].concat();
        let mut operands = rw.operands(note).to_vec();
        operands[0] = parts(rw, index);
        let new = NewOp::new(ops::EXT_INST).attrs(rw.attrs(note)).attr(keys::ARGUMENTS, cx.array_attr(&arguments));
        rw.build(new.operands(&operands));
    }
    rw.erase(note);
}

/// Repeats the scope and the line in force just after each call, since an inlined body brings its own.
pub(super) fn restate_after_calls(body: &mut Body) {
    let (mut scope, mut line) = (None, None);
    for op in body.walk().collect::<Vec<_>>() {
        if body.prev_op(op).is_none() {
            (scope, line) = (None, None);
        }
        match instruction(body, op) {
            Some(SCOPE) => scope = Some(op),
            Some(NO_SCOPE) => scope = None,
            Some(LINE) => line = Some(op),
            None if body.kind(op) == ops::FUNCTION_CALL && scope_after(body, op).is_none() => {
                for stated in line.filter(|_| scope.is_some()).into_iter().chain(scope) {
                    body.clone_op(None, stated, Point::After(op), &mut Mapping::default());
                }
            }
            _ => {}
        }
    }
}

fn scope_after(body: &Body, call: OpId) -> Option<OpId> {
    body.next_op(call).filter(|&op| instruction(body, op) == Some(SCOPE))
}

/// Says of each copied scope where it was inlined, and drops what ties the copy to its old function.
pub(super) fn finish(rw: &mut Rewriter, call: OpId, copied: &[OpId]) {
    let mut site = None;
    for &op in copied {
        match (instruction(rw, op), arguments(rw, op)) {
            (Some(FUNCTION_DEFINITION), _) => rw.erase(op),
            // What was a parameter may now be any value, and only a variable or a parameter can be declared.
            (Some(DECLARE), _)
                if let Some(&value) = rw.operands(op).first().filter(|&&value| !is_variable(rw, value)) =>
            {
                if types::storage_class(rw.cx(), rw.ty(value)).is_none() {
                    describe(rw.before(op), op, value);
                }
                rw.erase(op);
            }
            (Some(SCOPE), &[scope]) => {
                if let Some(site) = *site.get_or_insert_with(|| request_site(rw, call)) {
                    let arguments = rw.cx().array_attr(&[scope, site]);
                    rw.set_attr(op, keys::ARGUMENTS, arguments);
                }
            }
            _ => {}
        }
    }
}

fn is_variable(body: &Body, value: Value) -> bool {
    body.defining_op(value).is_some_and(|op| matches!(body.kind(op), ops::VARIABLE | ops::ADDRESS_OF))
}

/// The `DebugInlinedAt` of a call. It is named by what it says, so that functions that run in parallel agree.
fn request_site(rw: &mut Rewriter, call: OpId) -> Option<Attr> {
    let cx = rw.cx();
    let scope = scope_after(rw, call)?;
    let stated = rw.next_op(scope).filter(|&op| instruction(rw, op) == Some(LINE));
    let line = stated.and_then(|op| attrs::as_word(cx, *arguments(rw, op).get(1)?)).unwrap_or(0);
    let mut hasher = std::hash::DefaultHasher::new();
    line.hash(&mut hasher);
    for reference in arguments(rw, scope) {
        cx.str(reference.as_symbol(cx)?).hash(&mut hasher);
    }
    let name = format!("_{}", hasher.finish());
    let new = NewOp::new(ops::GLOBAL_EXT_INST)
        .attr(keys::SYM_NAME, cx.string_attr(&name))
        .attr(keys::TYPE, cx.type_attr(Type::NONE))
        .attr("set", rw.attr(scope, "set"))
        .attr("instruction", attrs::word(cx, INLINED_AT))
        .attr(keys::ARGUMENTS, cx.array_attr(&[&[attrs::word(cx, line)], arguments(rw, scope)].concat()));
    rw.request_symbol(new);
    Some(cx.symbol_attr(cx.name(&name)))
}

/// Makes the debug information of a module say of these symbols that they were optimized away, so that they can go.
pub fn forget_in_debug_info(module: &mut Body, symbols: impl IntoIterator<Item = Name>) {
    const INFO_NONE: u32 = 0;
    let symbols = FxHashSet::from_iter(symbols);
    if symbols.is_empty() {
        return;
    }
    let cx = module.cx().clone();
    let is_forgotten = |argument: &Attr| argument.as_symbol(&cx).is_some_and(|name| symbols.contains(&name));
    for function in module.isolated_ops() {
        let Some(body) = module.inner(function) else { continue };
        let is_stale = |&op: &OpId| instruction(body, op).is_some() && arguments(body, op).iter().any(is_forgotten);
        for op in Vec::from_iter(body.walk().filter(is_stale)) {
            module.inner_mut(function).expect("a function has a body").erase(op);
        }
    }
    let mut nothing = None;
    for op in Vec::from_iter(module.walk().filter(|&op| instruction(module, op).is_some())) {
        let mut replaced = arguments(module, op).to_vec();
        for argument in replaced.iter_mut().filter(|argument| is_forgotten(argument)) {
            *argument = *nothing.get_or_insert_with(|| {
                let name = module.fresh_symbol("_0.none");
                let new = NewOp::new(ops::GLOBAL_EXT_INST)
                    .attr(keys::SYM_NAME, cx.string_attr(cx.str(name)))
                    .attr(keys::TYPE, cx.type_attr(Type::NONE))
                    .attr("set", module.attr(op, "set"))
                    .attr("instruction", attrs::word(&cx, INFO_NONE))
                    .attr(keys::ARGUMENTS, cx.array_attr(&[]));
                module.create(Point::Before(op), new);
                cx.symbol_attr(name)
            });
        }
        module.set_attr(op, keys::ARGUMENTS, cx.array_attr(&replaced));
    }
}
