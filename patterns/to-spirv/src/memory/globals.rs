//! `memref.global` as a variable of the module.

use rustc_hash::FxHashSet;
use spirula::eval::Datum;
use spirula::{Attr, Context, ErrorKind, NewOp, OpId, Refusal, Result, Rewriter, Type, Value};
use spirula_memref as memref;
use spirula_spirv::{PointerType, StorageClass, constant, keys, ops, types};
use spirula_vector::positions;

use super::atomics::swapped_types;
use super::storage::{
    Access, Storage, check_index_width, extent, is_own, padded_lanes, shape, storage_class, strides_and_offset,
};
use crate::features::Features;
use crate::indices::{USE_64_BITS, first_too_wide};
use crate::scalars::held_in;
use crate::word_pairs::word_of;

/// The most numbers that a global may have a value for. Each invocation has its own copy of them.
const MAX_TABLE: u128 = 1 << 21;
/// The most parts that one instruction can make a constant of.
const MAX_CONSTITUENTS: u128 = 65_532;
/// A table that is longer than that is an array of rows of this length.
const TABLE_ROW: i64 = 4096;

/// Replaces the globals of a symbol table. A shader cannot fill a buffer before it starts, so each invocation has its
/// own copy of one in device memory.
pub(super) fn lower(rw: &mut Rewriter, features: Features) -> Result<()> {
    let globals: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == memref::GLOBAL).collect();
    if globals.is_empty() {
        return Ok(());
    }
    let functions = rw.isolated_ops().into_iter().filter_map(|function| rw.inner(function));
    let swapped: FxHashSet<Type> = functions.flat_map(|body| swapped_types(body, features)).collect();
    for op in globals {
        let units = table_length(rw, op);
        if units > MAX_TABLE {
            let why = format_args!("has {units} numbers, and a table may have {MAX_TABLE}; make it an argument");
            return Err(rw.error(op, why).classify(ErrorKind::Limit));
        }
        let new = variable(rw, op, features, &swapped)
            .map_err(|why| rw.error(op, format_args!("cannot be lowered: {why}")))?;
        rw.before(op).build(new);
        rw.erase(op);
    }
    Ok(())
}

/// How many numbers the value of a global has, or takes in memory if that is more. Only its type is read.
fn table_length(rw: &Rewriter, op: OpId) -> u128 {
    let cx = rw.cx();
    let Some(ty) = rw.type_attr(op, keys::TYPE).filter(|_| initial_value(rw, op).is_some()) else { return 0 };
    let sizes = ty.shape(cx).unwrap_or_default().iter();
    let elements = sizes.fold(1, |count: u128, &size| count.saturating_mul(size.max(0) as u128));
    let reached = extent(cx, ty).ok().flatten().unwrap_or(0);
    elements.max(reached).saturating_mul(padded_lanes(cx, ty.element(cx)).unwrap_or(1) as u128)
}

fn initial_value(rw: &Rewriter, op: OpId) -> Option<Attr> {
    rw.attr(op, "initial_value").filter(|&value| value != Attr::UNIT)
}

fn variable(rw: &Rewriter, op: OpId, features: Features, swapped: &FxHashSet<Type>) -> Result<NewOp, Refusal> {
    let cx = rw.cx();
    let ty = rw.type_attr(op, keys::TYPE).ok_or("it has no type")?;
    let initial = initial_value(rw, op);
    let class = match (storage_class(cx, ty)?, initial) {
        (StorageClass::Workgroup, None) => StorageClass::Workgroup,
        (StorageClass::Workgroup, Some(_)) if rw.attr(op, "constant").is_none() => {
            return Err("only a kernel can fill workgroup memory, as --gpu-isolate-kernels arranges".into());
        }
        (class, None) if !is_own(class) => return Err(format!("it has no value, and {SHARED}").into()),
        _ => StorageClass::Private,
    };
    let is_swapped = class == StorageClass::Workgroup && swapped.contains(&ty.element(cx));
    let access = if is_swapped { Access::Swap } else { Access::Write };
    let mut storage = Storage::choose(cx, features, ty.element(cx), class, access)?;
    let scalars = table_length(rw, op) * if storage.is_split { 2 } else { 1 };
    if class == StorageClass::Private && scalars > MAX_CONSTITUENTS {
        storage.units_per_row = TABLE_ROW;
    }
    check_index_width(cx, features, ty)?;
    let pointer = storage.pointer(cx, extent(cx, ty)?)?;
    if features.index == Type::I32
        && ty.element(cx).element(cx) == Type::INDEX
        && let Some(number) = initial.and_then(|value| first_too_wide(&Datum::from_attr(cx, value)))
    {
        return Err(format!("the index {number} does not fit: {USE_64_BITS}").into());
    }
    let initial = initial.map(|value| initializer(cx, value, ty, storage, pointer));
    let new = NewOp::new(ops::GLOBAL_VARIABLE).attr(keys::SYM_NAME, rw.attr(op, keys::SYM_NAME));
    Ok(new.attr(keys::TYPE, cx.type_attr(pointer)).attr("initializer", initial.transpose()?))
}

/// Why a global in device memory can only be read.
pub(super) const SHARED: &str =
    "Vulkan has no memory that all invocations share but the buffers that the host binds; make it an argument";

/// Puts each number where the layout of the memref type `ty` has it, and zeros in the gaps.
fn initializer(cx: &Context, value: Attr, ty: Type, storage: Storage, pointer: Type) -> Result<Attr, Refusal> {
    const NO_NUMBERS: &str = "its value is no list of numbers";
    let block = PointerType::of(cx, pointer).ok_or(NO_NUMBERS)?.pointee();
    let count = types::element(cx, block, 0).and_then(|array| types::element_count(cx, array)).ok_or(NO_NUMBERS)?;
    let numbers = held_in(cx, &Datum::from_attr(cx, value), storage.unit);
    let is_split = storage.is_split;
    let storage = storage.declared();
    let unit = |number: &Datum| number.to_attr(cx, storage.unit).ok_or(NO_NUMBERS);
    let per_row = storage.units_per_row as usize;
    let mut units = vec![unit(&Datum::zero(cx, storage.unit).ok_or(NO_NUMBERS)?)?; count * per_row];
    let ((strides, offset), parts) = (strides_and_offset(cx, ty)?, storage.parts as usize);
    for (element, position) in positions(shape(cx, ty)?).enumerate() {
        let steps = position.iter().zip(&strides).map(|(index, &stride)| index.saturating_mul(stride));
        let place = usize::try_from(steps.fold(offset, i64::saturating_add));
        let place = place.map_err(|_| "its layout puts an element before the start of its memory")?;
        let number = numbers.lane(element);
        for (index, slot) in units[place * parts..][..parts].iter_mut().enumerate() {
            *slot = if is_split { unit(&word_of(number, index % 2))? } else { unit(number)? };
        }
    }
    if per_row > 1 {
        units = units.chunks(per_row).map(|row| cx.array_attr(row)).collect();
    }
    Ok(constant::reference(cx, cx.array_attr(&[cx.array_attr(&units)]), block))
}

/// The pointer for a `memref.get_global`, and whether the global is in device memory, of which each invocation has only
/// a copy.
pub(super) fn address_of(rw: &mut Rewriter, op: OpId) -> Result<(Value, bool), Refusal> {
    let cx = rw.cx();
    let name = rw.attr(op, "name");
    let variable =
        name.and_then(|name| rw.view().resolve(name)).filter(|(body, op)| body.kind(*op) == ops::GLOBAL_VARIABLE);
    let ty =
        variable.and_then(|(body, op)| body.attr(op, keys::TYPE)?.as_type(cx)).ok_or("its global is not lowered")?;
    let is_copy =
        types::storage_class(cx, ty).is_some_and(is_own) && !is_own(storage_class(cx, rw.ty(rw.result(op, 0)))?);
    Ok((rw.value(NewOp::new(ops::ADDRESS_OF).attr(keys::VARIABLE, name).result(ty)), is_copy))
}
