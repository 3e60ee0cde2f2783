//! Turns Private variables into variables of the functions that use them.
//!
//! A Private variable keeps its value from one call to the next, so this is right only for a function that runs once in
//! an invocation: an entry point that nothing calls. Each entry point has its own copy anyway.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, Body, Name, NewOp, OpId, Point, Rewriter, Value};

use crate::analysis::{is_access_chain, is_debug_info, stays_within};
use crate::{Decoration, PointerType, StorageClass, build, constant, keys, ops};

pub(crate) fn localize(rw: &mut Rewriter) {
    let candidates = rw.walk().filter(|&op| is_candidate(rw, op));
    let mut variables: FxHashMap<Name, OpId> = candidates.filter_map(|op| Some((rw.symbol_name(op)?, op))).collect();
    if variables.is_empty() {
        return;
    }
    let (entry_points, others): (Vec<OpId>, Vec<OpId>) = rw.walk().partition(|&op| rw.kind(op) == ops::ENTRY_POINT);
    let run_once = uncalled_entry_functions(rw, &entry_points);
    let (functions, others): (Vec<OpId>, Vec<OpId>) = others.into_iter().partition(|op| run_once.contains(op));
    // A variable stays global if any other op but debug information names it, or if its address escapes.
    let others = others.into_iter().filter(|&op| !is_debug_info(rw, op));
    let mut staying: Vec<Name> = others.flat_map(|op| rw.referenced_symbols(op)).collect();
    for body in functions.iter().filter_map(|&op| rw.inner(op)) {
        let escapes = |&op: &OpId| match body.kind(op) {
            ops::ADDRESS_OF => !stays_within(body, body.result(op, 0)),
            kind => kind == ops::EXT_INST && !is_debug_info(body, op),
        };
        staying.extend(body.walk().filter(escapes).flat_map(|op| body.referenced_symbols(op)));
    }
    for name in staying {
        variables.remove(&name);
    }
    let declarations: FxHashMap<Name, Attr> = variables.iter().map(|(&name, &op)| (name, rw.attrs(op))).collect();
    for function in functions {
        rw.enter(function, |rw| take_variables(rw, &declarations));
    }
    for op in entry_points {
        let listed = rw.attr(op, "interface").and_then(|list| list.as_array(rw.cx())).unwrap_or_default();
        let stays = |item: &Attr| item.as_symbol(rw.cx()).is_none_or(|name| !variables.contains_key(&name));
        let listed = rw.cx().array_attr(&listed.iter().copied().filter(stays).collect::<Vec<_>>());
        rw.set_attr(op, "interface", listed);
    }
    crate::forget_in_debug_info(rw, variables.keys().copied());
    variables.into_values().for_each(|op| rw.erase(op));
}

fn uncalled_entry_functions(module: &Body, entry_points: &[OpId]) -> FxHashSet<OpId> {
    let mut names: FxHashSet<Name> = entry_points.iter().filter_map(|&op| module.symbol_attr(op, keys::FN)).collect();
    for body in module.walk().filter_map(|op| module.inner(op)) {
        for callee in body.walk().filter_map(|op| body.symbol_attr(op, keys::CALLEE)) {
            names.remove(&callee);
        }
    }
    names.into_iter().filter_map(|name| module.symbol(name)).filter(|&op| module.kind(op) == ops::FUNC).collect()
}

fn is_candidate(body: &Body, op: OpId) -> bool {
    let cx = body.cx();
    let class = || Some(PointerType::of(cx, body.type_attr(op, keys::TYPE)?)?.storage_class());
    body.kind(op) == ops::GLOBAL_VARIABLE
        && class() == Some(StorageClass::Private)
        && body.attr(op, "initializer").is_none_or(|value| constant::dereference(cx, value).is_some())
        && ![Decoration::LinkageAttributes, Decoration::Volatile].iter().any(|mark| mark.is_in(cx, body.attrs(op)))
}

fn take_variables(rw: &mut Rewriter, declarations: &FxHashMap<Name, Attr>) {
    let mut locals: FxHashMap<Name, Value> = FxHashMap::default();
    for op in rw.walk().filter(|&op| rw.kind(op) == ops::ADDRESS_OF).collect::<Vec<_>>() {
        let Some((&name, &attrs)) = rw.symbol_attr(op, keys::VARIABLE).and_then(|n| declarations.get_key_value(&n))
        else {
            continue;
        };
        let mut pending = vec![rw.result(op, 0)];
        while let Some(address) = pending.pop() {
            pending
                .extend(rw.users(address).filter(|&user| is_access_chain(rw, user)).map(|chain| rw.result(chain, 0)));
            if let Some(pointer) = PointerType::of(rw.cx(), rw.ty(address)) {
                let ty = PointerType::get(rw.cx(), pointer.pointee(), StorageClass::Function);
                rw.set_type(address, ty);
            }
        }
        let local = *locals.entry(name).or_insert_with(|| declare(rw, op, name, attrs));
        rw.replace(op, &[local]);
    }
}

fn declare(rw: &mut Rewriter, address_of: OpId, name: Name, global: Attr) -> Value {
    let cx = rw.cx();
    let initializer = global.get(cx, "initializer").and_then(|value| constant::dereference(cx, value));
    let initializer = initializer.filter(|&(value, _)| value != constant::undef(cx));
    let initializer = initializer.map(|(value, ty)| build::constant_at_entry(rw, ty, value));
    let own_name = Some(cx.str(name)).filter(|name| !keys::is_anonymous(name)).map(|name| cx.string_attr(name));
    let mut new =
        NewOp::new(ops::VARIABLE).loc(rw.loc(address_of)).attr(keys::NAME, global.get(cx, keys::NAME).or(own_name));
    for mark in [Decoration::RelaxedPrecision, Decoration::AliasedPointer, Decoration::RestrictPointer] {
        new = new.attr(mark.key(), global.get(cx, mark.key()));
    }
    let new = new.attr("storage_class", StorageClass::Function.attr(cx)).operands(initializer.as_slice());
    let after = initializer.and_then(|value| rw.defining_op(value)).map(Point::After);
    let point = after.or(rw.entry(rw.root()).map(Point::Start)).expect("a function with an op has a block");
    let ty = rw.ty(rw.result(address_of, 0));
    rw.at(point).value(new.result(ty))
}
