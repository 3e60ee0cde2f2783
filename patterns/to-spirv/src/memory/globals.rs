//! `memref.global` as a variable of the module.

use rustc_hash::FxHashSet;
use spirula::eval::Datum;
use spirula::{Attr, Context, NewOp, OpId, Refusal, Result, Rewriter, Type, Value};
use spirula_memref as memref;
use spirula_spirv::{PointerType, StorageClass, constant, keys, ops, types};

use super::atomics::swapped_types;
use super::storage::{Storage, extent, is_own, shape, storage_class, strides_and_offset};
use crate::features::Features;
use crate::scalars::held_in;
use crate::vectors::positions;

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
        let new = variable(rw, op, features, &swapped)
            .map_err(|why| rw.error(op, format_args!("cannot be lowered: {why}")))?;
        rw.before(op).build(new);
        rw.erase(op);
    }
    Ok(())
}

fn variable(rw: &Rewriter, op: OpId, features: Features, swapped: &FxHashSet<Type>) -> Result<NewOp, Refusal> {
    let cx = rw.cx();
    let ty = rw.attr(op, keys::TYPE).and_then(|ty| ty.as_type(cx)).ok_or("it has no type")?;
    let initial = rw.attr(op, "initial_value").filter(|&value| value != Attr::UNIT);
    let class = match (storage_class(cx, ty)?, initial) {
        (StorageClass::Workgroup, None) => StorageClass::Workgroup,
        (StorageClass::Workgroup, Some(_)) if rw.attr(op, "constant").is_none() => {
            return Err("only a kernel can fill workgroup memory, as --gpu-isolate-kernels arranges".into());
        }
        (class, None) if !is_own(class) => return Err(format!("it has no value, and {SHARED}").into()),
        _ => StorageClass::Private,
    };
    let in_words = class == StorageClass::Workgroup && swapped.contains(&ty.element(cx));
    let storage = Storage::choose(cx, features, ty.element(cx), class, in_words)?;
    let pointer = storage.pointer(cx, extent(cx, ty)?)?;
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
    let unit = |number: &Datum| number.to_attr(cx, storage.unit).ok_or(NO_NUMBERS);
    let mut units = vec![unit(&Datum::zero(cx, storage.unit).ok_or(NO_NUMBERS)?)?; count];
    let ((strides, offset), parts) = (strides_and_offset(cx, ty)?, storage.parts as usize);
    for (element, position) in positions(shape(cx, ty)?).enumerate() {
        let steps = position.iter().zip(&strides).map(|(index, &stride)| index.saturating_mul(stride));
        let place = usize::try_from(steps.fold(offset, i64::saturating_add));
        let place = place.map_err(|_| "its layout puts an element before the start of its memory")?;
        units[place * parts..][..parts].fill(unit(numbers.lane(element))?);
    }
    Ok(constant::reference(cx, cx.array_attr(&[cx.array_attr(&units)]), block))
}

/// The pointer for a `memref.get_global`, and whether it points to a copy.
pub(super) fn address_of(rw: &mut Rewriter, op: OpId) -> Result<(Value, bool), Refusal> {
    let (cx, name) = (rw.cx(), rw.attr(op, "name"));
    let variable =
        name.and_then(|name| rw.view().resolve(name)).filter(|(body, op)| body.kind(*op) == ops::GLOBAL_VARIABLE);
    let ty =
        variable.and_then(|(body, op)| body.attr(op, keys::TYPE)?.as_type(cx)).ok_or("its global is not lowered")?;
    let is_copy =
        types::storage_class(cx, ty).is_some_and(is_own) && !is_own(storage_class(cx, rw.ty(rw.result(op, 0)))?);
    Ok((rw.value(NewOp::new(ops::ADDRESS_OF).attr(keys::VARIABLE, name).result(ty)), is_copy))
}
