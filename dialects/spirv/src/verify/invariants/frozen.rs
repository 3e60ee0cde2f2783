//! The rules that the value of a specialization constant can break once it is frozen.

use rustc_hash::FxHashSet;
use spirula::{Attr, Body, Context, OpId, Result, Type, View};

use super::sizes::Sizes;
use super::{constants, locations};
use crate::grammar::opcode;
use crate::{attrs, constant, keys, ops, types};

/// Checks what the constants in the body of a `spirv.module` decide. No size is 0. No members, elements or locations
/// overlap. Literal indices and lists of constituents fit their arrays, and constant operands are in range.
///
/// A pass that gives specialization constants their values calls this.
pub fn check_frozen(module: View) -> Result<()> {
    let mut sizes = Sizes::new(module.body());
    sizes.check_globals()?;
    locations::check(&module, &sizes)?;
    for op in module.walk() {
        check_global(&module, &sizes, op).map_err(|fault| module.error(op, fault))?;
    }
    for function in module.isolated_ops() {
        let Some(body) = module.enter(function) else { continue };
        for op in body.walk() {
            for value in body.inputs(op).chain(body.results(op)) {
                sizes.check_type(body.ty(value)).map_err(|fault| body.error(op, fault))?;
            }
            check_composite_op(&body, &sizes, op).map_err(|fault| body.error(op, fault))?;
            constants::check_value(body, op)?;
        }
    }
    Ok(())
}

fn check_composite_op(body: &Body, sizes: &Sizes, op: OpId) -> Result<(), String> {
    let cx = body.cx();
    let result = || body.ty(body.result(op, 0));
    let indices = || body.attr(op, "indices").and_then(|list| list.as_array(cx)).unwrap_or_default();
    match body.kind(op) {
        ops::COMPOSITE_EXTRACT => check_indices(cx, sizes, body.ty(body.operand(op, 0)), indices()),
        ops::COMPOSITE_INSERT => check_indices(cx, sizes, result(), indices()),
        ops::COMPOSITE_CONSTRUCT => check_count(sizes, result(), body.operands(op).len()),
        ops::CONSTANT => check_constant(cx, sizes, body.attr(op, keys::VALUE), result()),
        _ => Ok(()),
    }
}

fn check_global(module: &Body, sizes: &Sizes, op: OpId) -> Result<(), String> {
    let cx = module.cx();
    let Some(ty) = module.type_attr(op, keys::TYPE) else { return Ok(()) };
    match module.kind(op) {
        ops::GLOBAL_CONSTANT => check_constant(cx, sizes, module.attr(op, keys::VALUE), ty),
        ops::SPEC_CONSTANT_COMPOSITE => check_constant(cx, sizes, module.attr(op, "constituents"), ty),
        ops::GLOBAL_VARIABLE => {
            let initializer = module.attr(op, "initializer").and_then(|value| constant::dereference(cx, value));
            initializer.map_or(Ok(()), |(value, ty)| check_constant(cx, sizes, Some(value), ty))
        }
        ops::SPEC_CONSTANT_OP => match indexed_by_operation(module, op, ty) {
            Some((composite, indices)) => check_indices(cx, sizes, composite, indices),
            None => Ok(()),
        },
        _ => Ok(()),
    }
}

/// The composite and the indices of a `spirv.SpecConstantOp` that extracts or inserts.
fn indexed_by_operation(module: &Body, op: OpId, result: Type) -> Option<(Type, &[Attr])> {
    let cx = module.cx();
    let number = module.attr(op, "opcode")?.params(cx, attrs::OPCODE)?.first()?.as_int()?;
    let arguments = module.attr(op, keys::ARGUMENTS)?.as_array(cx)?;
    if number == i64::from(opcode::CompositeInsert) {
        return Some((result, arguments.get(2..)?));
    }
    if number != i64::from(opcode::CompositeExtract) {
        return None;
    }
    let (&composite, indices) = arguments.split_first()?;
    let ty = match composite.as_symbol(cx) {
        Some(name) => module.type_attr(module.symbol(name)?, keys::TYPE)?,
        None => constant::dereference(cx, composite)?.1,
    };
    Some((ty, indices))
}

fn check_indices(cx: &Context, sizes: &Sizes, mut ty: Type, indices: &[Attr]) -> Result<(), String> {
    for index in indices.iter().filter_map(|&index| attrs::as_word(cx, index)) {
        if let Some(length) = sizes.array_length(ty).filter(|&length| i64::from(index) >= length) {
            return Err(format!("has the index {index}, which is past the end of an array of length {length}"));
        }
        let Some(element) = types::element(cx, ty, index as usize) else { break };
        ty = element;
    }
    Ok(())
}

fn check_count(sizes: &Sizes, ty: Type, count: usize) -> Result<(), String> {
    match sizes.array_length(ty) {
        Some(length) if length != count as i64 => {
            Err(format!("has {count} constituents for an array of length {length}"))
        }
        _ => Ok(()),
    }
}

/// Checks each list of constituents in a constant, at any depth.
fn check_constant(cx: &Context, sizes: &Sizes, value: Option<Attr>, ty: Type) -> Result<(), String> {
    let mut pending = Vec::from_iter(value.map(|value| (value, ty)));
    let mut seen = FxHashSet::default();
    while let Some((value, ty)) = pending.pop() {
        let value = constant::dereference(cx, value).map_or(value, |(inner, _)| inner);
        let Some(parts) = value.as_array(cx).filter(|_| seen.insert((value, ty))) else { continue };
        check_count(sizes, ty, parts.len())?;
        for (index, &part) in parts.iter().enumerate() {
            pending.extend(types::element(cx, ty, index).map(|element| (part, element)));
        }
    }
    Ok(())
}
