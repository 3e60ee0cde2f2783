//! Builds the ops of `memref` at a rewriter's point. The context needs `arith` too, for constants.

use spirula::shape::{Index, Slice};
use spirula::{DYNAMIC, NewOp, OpId, Rewriter, Type, Value};
use spirula_arith::int_constant;

use crate::{ALLOC, CAST, DIM, LOAD, STORE, SUBVIEW, strides, subview_type};

/// A new buffer of type `ty`, which has the identity layout. There is one of `sizes` for each dynamic dimension.
pub fn alloc(rw: &mut Rewriter, ty: Type, sizes: &[Value]) -> Value {
    rw.value(NewOp::new(ALLOC).operand_group(sizes).operand_group(&[]).result(ty))
}

/// The size of a dimension. No op is built if the type states it.
pub fn dim(rw: &mut Rewriter, memref: Value, axis: usize) -> Index {
    match rw.ty(memref).shape(rw.cx()).map(|shape| shape[axis]) {
        None | Some(DYNAMIC) => {
            let axis = int_constant(rw, Type::INDEX, axis as i64);
            Index::Dynamic(rw.emit(DIM, &[memref, axis], Type::INDEX))
        }
        Some(size) => Index::Static(size),
    }
}

/// The same buffer as a memref of type `ty`. No op is built if it has that type.
pub fn cast(rw: &mut Rewriter, memref: Value, ty: Type) -> Value {
    if rw.ty(memref) == ty { memref } else { rw.emit(CAST, &[memref], ty) }
}

/// A view of a slice, without the dimensions whose flag in `dropped` is set. An empty list drops none.
///
/// # Panics
/// If `source` is no ranked memref with a strided layout.
pub fn subview(rw: &mut Rewriter, source: Value, slice: &Slice, dropped: &[bool]) -> Value {
    let ty = subview_type(rw.cx(), rw.ty(source), slice, dropped).expect("the source of a subview has strides");
    rw.value(slice.add_to(rw.cx(), NewOp::new(SUBVIEW).operand_group(&[source])).result(ty))
}

/// Like [`subview`], but the view has the type `ty`, by a cast if that states more or less than the slice does.
pub fn subview_as(rw: &mut Rewriter, source: Value, slice: &Slice, dropped: &[bool], ty: Type) -> Value {
    let cx = rw.cx();
    let inferred = subview_type(cx, rw.ty(source), slice, dropped).expect("the source of a subview has strides");
    let is_same = inferred.shape(cx) == ty.shape(cx) && strides(cx, inferred) == strides(cx, ty);
    let new = slice.add_to(cx, NewOp::new(SUBVIEW).operand_group(&[source]));
    let view = rw.value(new.result(if is_same { ty } else { inferred }));
    cast(rw, view, ty)
}

/// The element at `indices`.
pub fn load(rw: &mut Rewriter, memref: Value, indices: &[Value]) -> Value {
    rw.value(NewOp::new(LOAD).operands(&[memref]).operands(indices))
}

/// Writes the element at `indices`.
pub fn store(rw: &mut Rewriter, value: Value, memref: Value, indices: &[Value]) -> OpId {
    rw.build(NewOp::new(STORE).operands(&[value, memref]).operands(indices))
}
