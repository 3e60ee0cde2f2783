//! Turns arrays of arrays of descriptors, which Vulkan does not allow, into plain arrays.

use spirula::{Context, OpId, Result, Rewriter, Type, Value};
use spirula_spirv::{
    ArrayType, PointerType, RuntimeArrayType, StorageClass, build, is_access_chain, is_debug_info, keys, ops, types,
};

use super::{addresses, descriptor, inline_takers};

/// The flat form of nested arrays, and the length of each but the outermost, which may be a runtime array.
fn flat(cx: &Context, nested: Type) -> Option<(Type, Vec<u32>)> {
    let outer_length = match RuntimeArrayType::of(cx, nested) {
        Some(_) => None,
        None => Some(ArrayType::of(cx, nested)?.length()?),
    };
    let (mut element, mut lengths) = (types::element(cx, nested, 0)?, Vec::new());
    while let Some(array) = ArrayType::of(cx, element) {
        lengths.push(u32::try_from(array.length()?).ok()?);
        element = array.element();
    }
    let total =
        lengths.iter().try_fold(u32::try_from(outer_length.unwrap_or(1)).ok()?, |total, &n| total.checked_mul(n))?;
    let flat = if outer_length.is_some() {
        ArrayType::get(cx, element, total)
    } else {
        types::with_element(cx, nested, element)
    };
    (!lengths.is_empty()).then_some((flat, lengths))
}

/// `--spirv-flatten-descriptors`
pub(crate) fn flatten_arrays(rw: &mut Rewriter) -> Result<()> {
    let cx = rw.cx();
    let found = rw.walk().filter_map(|op| Some((op, rw.symbol_name(op)?, flat(cx, descriptor(rw, op)?.pointee())?)));
    let variables = Vec::from_iter(found);
    if variables.is_empty() {
        return Ok(());
    }
    let is_array_of_descriptors = |pointer: PointerType| {
        pointer.storage_class() == StorageClass::UniformConstant && ArrayType::of(cx, pointer.pointee()).is_some()
    };
    inline_takers(rw, |ty| PointerType::of(cx, ty).is_some_and(is_array_of_descriptors));
    let mut addresses = addresses(rw);
    for (variable, name, (array, lengths)) in variables {
        let pointer = types::with_element(cx, rw.type_attr(variable, keys::TYPE).unwrap_or(Type::NONE), array);
        rw.set_attr(variable, keys::TYPE, cx.type_attr(pointer));
        for (function, address) in addresses.remove(&name).unwrap_or_default() {
            rw.enter(function, |inner| {
                let address = inner.result(address, 0);
                inner.set_type(address, pointer);
                join_indices(inner, address, &lengths)
            })?;
        }
    }
    Ok(())
}

/// Has each access chain that arrives at one descriptor start from `array` with one index, and erases those before it.
fn join_indices(rw: &mut Rewriter, array: Value, lengths: &[u32]) -> Result<()> {
    // Each address on the way, with the indices that lead to it.
    let mut pending = vec![(array, Vec::new())];
    let mut passed: Vec<OpId> = Vec::new();
    while let Some((address, way)) = pending.pop() {
        for user in Vec::from_iter(rw.users(address)) {
            if is_debug_info(rw, user) {
                rw.erase(user);
                continue;
            } else if !is_access_chain(rw, user) {
                return Err(
                    rw.error(user, "uses a whole array of descriptors, so the arrays around it cannot be flattened")
                );
            }
            let way = [&way, &rw.operands(user)[1..]].concat();
            let Some((indices, rest)) = way.split_at_checked(lengths.len() + 1) else {
                pending.push((rw.result(user, 0), way));
                passed.push(user);
                continue;
            };
            let mut joined = build::resize(rw.before(user), indices[0], Type::I32);
            for (&index, &length) in indices[1..].iter().zip(lengths) {
                let scaled = build::binary_with(rw, ops::I_MUL, joined, length.into());
                let index = build::resize(rw, index, Type::I32);
                joined = build::binary(rw, ops::I_ADD, scaled, index);
            }
            rw.set_operands(user, &[&[array, joined], rest].concat());
        }
    }
    passed.into_iter().rev().for_each(|op| rw.erase(op));
    Ok(())
}
