//! The checks on the ops of a module: that their references resolve, and have the right kinds and types.

use spirula::{Attr, AttrKind, Body, OpId, Result, Traits, Type, View};

use super::composites::check_value;
use crate::ops::*;
use crate::{PointerType, StorageClass, keys, types};

pub(super) fn verify(view: View, op: OpId) -> Result<()> {
    check(view, op).map_err(|message| view.error(op, message))
}

fn check(view: View, op: OpId) -> Result<(), String> {
    let cx = view.cx();
    let kind = view.kind(op);
    let attr = |name| view.attr(op, name).unwrap_or(Attr::UNIT);
    let items = |name| attr(name).as_array(cx).unwrap_or_default().iter().copied();
    let ty = attr(keys::TYPE).as_type(cx).unwrap_or(Type::NONE);
    let holds_symbols = |(outer, parent): (View, OpId)| {
        outer.has(parent, Traits::SYMBOL_TABLE) || outer.has(parent, Traits::UNREGISTERED)
    };
    if kind != MODULE && !view.parent(op).is_none_or(holds_symbols) {
        return Err("must be directly inside a module".into());
    }
    match kind {
        MODULE if view.inner(op).is_some_and(ends_in_terminator) => Err("cannot end in a terminator".into()),
        MODULE | ARM_GRAPH => Ok(()),
        FUNC => match attr(keys::FUNCTION_TYPE).as_type(cx).and_then(|ty| ty.as_function(cx)) {
            Some((_, [_, _, ..])) => Err("cannot have more than one result".into()),
            _ => Ok(()),
        },
        GLOBAL_VARIABLE => {
            let pointer = PointerType::of(cx, ty).ok_or("type must be a !spirv.ptr")?;
            if let class @ (StorageClass::Function | StorageClass::Generic) = pointer.storage_class() {
                return Err(format!("storage class cannot be '{class}'"));
            }
            view.attr(op, "initializer").map_or(Ok(()), |value| check_value(view, value, pointer.pointee()))
        }
        GLOBAL_CONSTANT => check_value(view, attr(keys::VALUE), ty),
        SPEC_CONSTANT => match attr("default_value").kind(cx) {
            AttrKind::Int(_, ty) if *ty != Type::INDEX => Ok(()),
            AttrKind::Float(..) => Ok(()),
            _ => Err("default value must be a bool, an integer or a float".into()),
        },
        SPEC_CONSTANT_COMPOSITE => check_value(view, attr("constituents"), ty),
        EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE => {
            check_value(view, attr("constituent"), types::element(cx, ty, 0).ok_or("type must be a composite")?)
        }
        ENTRY_POINT | ARM_GRAPH_ENTRY_POINT | EXECUTION_MODE => {
            expect_kind(view, attr(keys::FN), &[FUNC, ARM_GRAPH], "a function")?;
            let variables = [GLOBAL_VARIABLE, GLOBAL_UNTYPED_VARIABLE_KHR];
            items("interface").try_for_each(|variable| expect_kind(view, variable, &variables, "a global variable"))?;
            items("values").try_for_each(|value| resolve_if_symbol(view, value))
        }
        _ => resolve_arguments(view, op),
    }
}

fn ends_in_terminator(body: &Body) -> bool {
    body.entry(body.root()).and_then(|block| body.terminator(block)).is_some_and(|op| body.has(op, Traits::TERMINATOR))
}

pub(super) fn resolve_arguments(view: View, op: OpId) -> Result<(), String> {
    let arguments = view.attr(op, keys::ARGUMENTS).and_then(|arguments| arguments.as_array(view.cx()));
    arguments.unwrap_or_default().iter().try_for_each(|&argument| resolve_if_symbol(view, argument))
}

pub(super) fn resolve<'a>(view: View<'a>, symbol: Attr) -> Result<(&'a Body, OpId), String> {
    view.resolve(symbol).ok_or_else(|| format!("{} is not a symbol of the module", view.cx().display(symbol)))
}

fn resolve_if_symbol(view: View, reference: Attr) -> Result<(), String> {
    reference.as_symbol(view.cx()).map_or(Ok(()), |_| resolve(view, reference).map(drop))
}

fn expect_kind(view: View, symbol: Attr, kinds: &[spirula::OpKind], what: &str) -> Result<(), String> {
    let (body, op) = resolve(view, symbol)?;
    if kinds.contains(&body.kind(op)) { Ok(()) } else { Err(format!("{} is not {what}", view.cx().display(symbol))) }
}

/// The type of a symbol's value, if it has one.
pub(super) fn type_of_symbol(view: View, symbol: Attr) -> Result<Option<Type>, String> {
    resolve(view, symbol).map(|(body, op)| type_of_global(body, op))
}

pub(super) fn type_of_global(body: &Body, op: OpId) -> Option<Type> {
    match body.kind(op) {
        SPEC_CONSTANT => body.attr(op, "default_value")?.ty(body.cx()),
        _ => body.attr(op, keys::TYPE)?.as_type(body.cx()),
    }
}
