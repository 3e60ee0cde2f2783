//! Gives pointers the storage class of what they point into. DXC declares every parameter as a Function pointer, and
//! passes it the addresses of groupshared memory and of buffers all the same. glslang passes some values in place of pointers.

use spirula::{NewOp, OpId, Rewriter, Type, View};
use spirula_spirv::{MergeResources, PointerType, is_access_chain, keys, ops};

use super::{addresses, allow_inlining, inline_all};

pub(crate) fn fix_storage_classes(rw: &mut Rewriter) {
    let functions = rw.isolated_ops();
    let callees = Vec::from_iter(functions.iter().flat_map(|&function| rw.enter(function, disguise_arguments)));
    if !callees.is_empty() {
        callees.into_iter().for_each(|callee| allow_inlining(rw, callee));
        rw.with_setting(MergeResources, inline_all);
    }
    for function in rw.isolated_ops() {
        rw.enter(function, follow_bases);
        rw.enter(function, addresses::store_values);
    }
}

/// `wanted` in the storage class of `base`, if both are pointers and their classes differ.
fn in_class_of(view: View, wanted: Type, base: Type) -> Option<Type> {
    let (wanted, base) = (PointerType::of(view.cx(), wanted)?, PointerType::of(view.cx(), base)?);
    let class = base.storage_class();
    (class != wanted.storage_class()).then(|| PointerType::get(view.cx(), wanted.pointee(), class))
}

/// Passes a copy of the parameter's type for each pointer of another class, which lets the call be inlined. Gives the
/// functions that are called so.
fn disguise_arguments(rw: &mut Rewriter) -> Vec<OpId> {
    let cx = rw.cx();
    let Some((module, _)) = rw.owner() else { return Vec::new() };
    let mut callees = Vec::new();
    for call in Vec::from_iter(rw.walk().filter(|&op| rw.kind(op) == ops::FUNCTION_CALL)) {
        let Some(callee) = rw.attr(call, keys::CALLEE).and_then(|name| module.symbol(name.as_symbol(cx)?)) else {
            continue;
        };
        let signature = module.type_attr(callee, keys::FUNCTION_TYPE).and_then(|ty| ty.as_function(cx));
        let inputs = signature.map_or(&[][..], |(inputs, _)| inputs);
        for (index, (argument, &wanted)) in rw.operands(call).to_vec().into_iter().zip(inputs).enumerate() {
            if in_class_of(rw.view(), wanted, rw.ty(argument)) == Some(rw.ty(argument)) {
                let copy = rw.before(call).value(NewOp::new(ops::COPY_OBJECT).operands(&[argument]).result(wanted));
                rw.set_operand(call, index, copy);
                callees.push(callee);
            }
        }
    }
    callees
}

fn follow_bases(rw: &mut Rewriter) {
    for op in rw.ops_in_dominance_order() {
        let derives = is_access_chain(rw, op) || rw.kind(op) == ops::COPY_OBJECT;
        let Some((&base, result)) = rw.operands(op).first().zip(rw.results(op).next()).filter(|_| derives) else {
            continue;
        };
        match in_class_of(rw.view(), rw.ty(result), rw.ty(base)) {
            Some(ty) if ty == rw.ty(base) && rw.operands(op).len() == 1 => rw.replace(op, &[base]),
            Some(ty) => rw.set_type(result, ty),
            None => {}
        }
    }
}
