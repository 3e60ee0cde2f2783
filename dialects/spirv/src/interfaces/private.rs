//! Turns Private variables into variables of the functions that use them.
//!
//! A Private variable keeps its value from one call to the next, so this is right only for a function that runs once in
//! an invocation: an entry point that nothing calls. Each entry point has its own copy anyway.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, Body, Name, NewOp, OpId, Point, Rewriter, Value};

use super::slots::{is_chain, stays_within};
use crate::{Decoration, PointerType, StorageClass, cfg, constant, keys, ops};

pub(super) fn localize(rw: &mut Rewriter) {
    let mut variables: FxHashMap<Name, OpId> =
        rw.walk().filter(|&op| is_candidate(rw, op)).filter_map(|op| Some((rw.symbol_name(op)?, op))).collect();
    if variables.is_empty() {
        return;
    }
    let (entry_points, others): (Vec<OpId>, Vec<OpId>) = rw.walk().partition(|&op| rw.kind(op) == ops::ENTRY_POINT);
    let mut functions: FxHashSet<Name> = entry_points.iter().filter_map(|&op| named(rw, op, keys::FN)).collect();
    for body in others.iter().filter_map(|&op| rw.inner(op)) {
        body.walk().filter_map(|op| named(body, op, keys::CALLEE)).for_each(|callee| _ = functions.remove(&callee));
    }
    let is_entry = |op| rw.kind(op) == ops::FUNC && rw.symbol_name(op).is_some_and(|name| functions.contains(&name));
    let (entries, others): (Vec<OpId>, Vec<OpId>) = others.into_iter().partition(|&op| is_entry(op));
    others.into_iter().flat_map(|op| rw.referenced_symbols(op)).for_each(|name| _ = variables.remove(&name));
    for body in entries.iter().filter_map(|&op| rw.inner(op)) {
        for op in body.walk().filter(|&op| matches!(body.kind(op), ops::ADDRESS_OF | ops::EXT_INST)) {
            if body.kind(op) == ops::EXT_INST || !stays_within(body, op) {
                body.referenced_symbols(op).into_iter().for_each(|name| _ = variables.remove(&name));
            }
        }
    }
    let declarations: FxHashMap<Name, Attr> = variables.iter().map(|(&name, &op)| (name, rw.attrs(op))).collect();
    for function in entries {
        rw.enter(function, |rw| take_variables(rw, &declarations));
    }
    for op in entry_points {
        let listed = rw.attr(op, "interface").and_then(|list| list.as_array(rw.cx())).unwrap_or_default();
        let stays = |item: &Attr| item.as_symbol(rw.cx()).is_none_or(|name| !variables.contains_key(&name));
        let listed = rw.cx().array_attr(&listed.iter().copied().filter(stays).collect::<Vec<_>>());
        rw.set_attr(op, "interface", listed);
    }
    variables.into_values().for_each(|op| rw.erase(op));
}

fn named(body: &Body, op: OpId, key: &str) -> Option<Name> {
    body.attr(op, key)?.as_symbol(body.cx())
}

fn is_candidate(body: &Body, op: OpId) -> bool {
    let cx = body.cx();
    let class = || Some(PointerType::of(cx, body.attr(op, keys::TYPE)?.as_type(cx)?)?.storage_class());
    body.kind(op) == ops::GLOBAL_VARIABLE
        && class() == Some(StorageClass::Private)
        && body.attr(op, "initializer").is_none_or(|value| constant::dereference(cx, value).is_some())
        && ![Decoration::LinkageAttributes, Decoration::Volatile].iter().any(|mark| mark.is_in(cx, body.attrs(op)))
}

fn take_variables(rw: &mut Rewriter, declarations: &FxHashMap<Name, Attr>) {
    let mut locals: FxHashMap<Name, Value> = FxHashMap::default();
    for op in rw.walk().filter(|&op| rw.kind(op) == ops::ADDRESS_OF).collect::<Vec<_>>() {
        let Some((&name, &attrs)) = named(rw, op, keys::VARIABLE).and_then(|n| declarations.get_key_value(&n)) else {
            continue;
        };
        let mut pending = vec![rw.result(op, 0)];
        while let Some(address) = pending.pop() {
            pending.extend(rw.users(address).filter(|&user| is_chain(rw, user)).map(|chain| rw.result(chain, 0)));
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
    let initializer = initializer.map(|(value, ty)| cfg::constant(rw, value, ty));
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
