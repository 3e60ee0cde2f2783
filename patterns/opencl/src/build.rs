//! Builds what only this lowering needs, such as byte addresses, beside the dialect's own builders.
//!
//! Selections and loops are built as region ops, so a pass that builds them ends with `flatten_regions`.

use spirula::{Attr, Body, Context, NewOp, Rewriter, Type, Value};
pub(crate) use spirula_spirv::build::*;
use spirula_spirv::{MemoryAccess, PointerType, StorageClass, attrs, constant, keys, ops, types};

/// The value of an integer constant, read as signed.
pub(crate) fn int_of(body: &Body, value: Value) -> Option<i64> {
    let op = body.defining_op(value).filter(|&op| body.kind(op) == ops::CONSTANT)?;
    body.ty(value).int_width(body.cx())?;
    attr_as_int(body.cx(), body.attr(op, keys::VALUE)?)
}

pub(crate) fn attr_as_int(cx: &Context, value: Attr) -> Option<i64> {
    if value == constant::null(cx) { Some(0) } else { value.as_int(cx) }
}

pub(crate) fn class_of(body: &Body, pointer: Value) -> Option<StorageClass> {
    types::storage_class(body.cx(), body.ty(pointer))
}

/// The attributes of a memory access with this alignment.
pub(crate) fn aligned(cx: &Context, alignment: u64, is_volatile: bool) -> Attr {
    let access = MemoryAccess::Aligned | if is_volatile { MemoryAccess::Volatile } else { MemoryAccess::None };
    Attr::EMPTY_DICT.with(cx, "memory_access", access.attr(cx)).with(cx, "alignment", attrs::word(cx, alignment as u32))
}

/// The same address as a pointer to another type.
pub(crate) fn point_to(rw: &mut Rewriter, pointer: Value, pointee: Type) -> Value {
    let class = class_of(rw, pointer).unwrap_or(StorageClass::Generic);
    bitcast(rw, pointer, PointerType::get(rw.cx(), pointee, class))
}

/// The address of the `index`th `element` from `pointer` on.
pub(crate) fn element_at(rw: &mut Rewriter, pointer: Value, element: Type, index: Value) -> Value {
    let first = point_to(rw, pointer, element);
    binary(rw, ops::IN_BOUNDS_PTR_ACCESS_CHAIN, first, index)
}

/// The address of a `pointee` that lies `bytes` after `pointer`.
pub(crate) fn offset_by(rw: &mut Rewriter, mut pointer: Value, bytes: i64, pointee: Type) -> Value {
    if bytes != 0 {
        let index = int(rw, if i32::try_from(bytes).is_ok() { Type::I32 } else { Type::I64 }, bytes);
        pointer = element_at(rw, pointer, Type::I8, index);
    }
    point_to(rw, pointer, pointee)
}

/// Copies `size` bytes from `source` to a new `Function` variable of type `content`, and gives that variable.
pub(crate) fn private_copy(rw: &mut Rewriter, source: Value, content: Type, size: u64, alignment: u64) -> Value {
    let copy = variable(rw, content);
    let size = int(rw, Type::I32, size as i64);
    let access = aligned(rw.cx(), alignment, false);
    rw.build(NewOp::new(ops::COPY_MEMORY_SIZED).operands(&[copy, source, size]).attrs(access));
    copy
}
