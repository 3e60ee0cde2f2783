//! Checks the accesses that are no transfers, and `vector.type_cast`.

use spirula::{Context, DYNAMIC, OpId, Result, Type, TypeKind, View, ensure};

use super::Access;
use crate::shape::{Shape, shape_of, strides};

fn access(view: View<'_>, op: OpId) -> Result<Access<'_>> {
    let access = Access::of(view.body(), op).ok_or_else(|| view.error(op, "lacks an operand"))?;
    let shape = view.ty(access.base).shape(view.cx());
    let rank = shape.ok_or_else(|| view.error(op, "requires base to be a memref or ranked tensor type"))?.len();
    ensure!(view, op, access.corner.len() == rank, "requires {rank} indices");
    Ok(access)
}

pub(super) fn plain(view: View, op: OpId) -> Result<()> {
    let (cx, Access { base, vector, corner, .. }) = (view.cx(), access(view, op)?);
    let base = view.ty(base);
    let (shape, held) = (shape_of(view, vector), Shape::or_scalar(cx, base.element(cx)));
    let is_adjacent =
        spirula_memref::strides(cx, base).is_some_and(|(strides, _)| strides.last().is_none_or(|&last| last == 1));
    let is_one_lane = shape.is_fixed() && shape.lanes() == 1;
    ensure!(view, op, is_adjacent || is_one_lane, "most minor memref dim must have unit stride");
    if Shape::of(cx, base.element(cx)).is_some() {
        ensure!(view, op, held == shape, "base memref and vector types should match");
    } else {
        ensure!(view, op, corner.len() >= shape.rank(), "base memref has lower rank than the vector");
    }
    ensure!(view, op, held.element == shape.element, "base and vector element types should match");
    Ok(())
}

pub(super) fn masked(view: View, op: OpId) -> Result<()> {
    let (cx, access) = (view.cx(), access(view, op)?);
    let (base, shape) = (view.ty(access.base), shape_of(view, access.vector));
    let name = if access.writes { "valueToStore" } else { "result" };
    ensure!(view, op, base.element(cx) == shape.element, "base and {name} element type should match");
    let fits = |other| shape_of(view, other).sizes == shape.sizes;
    ensure!(view, op, access.offsets.is_none_or(fits), "expected {name} dim to match indices dim");
    ensure!(view, op, access.mask.is_none_or(fits), "expected {name} shape to match mask shape");
    let passes_like = access.fallback.is_none_or(|pass_thru| view.ty(pass_thru) == view.ty(access.vector));
    ensure!(view, op, passes_like, "expected pass_thru of same type as result type");
    let gives_base = !access.writes || view.results(op).all(|result| view.ty(result) == base);
    ensure!(view, op, gives_base, "expected a result of the same type as the base");
    Ok(())
}

pub(super) fn packed(view: View, op: OpId) -> Result<()> {
    ensure!(view, op, shape_of(view, view.named_operand(op, "mask")).is_fixed(), "requires a fixed-length mask");
    masked(view, op)
}

/// Whether the elements of a memref lie in row-major order from the start of its buffer.
fn has_identity_layout(cx: &Context, ty: Type) -> bool {
    let TypeKind::MemRef { shape: Some(shape), layout: Some(_), .. } = ty.kind(cx) else { return true };
    let is_countable =
        shape.iter().try_fold(1_i64, |count, &size| count.checked_mul(size).filter(|_| size >= 0)).is_some();
    let is_row_major = |own: Vec<i64>| own.into_iter().map(|stride| stride as usize).eq(strides(shape));
    is_countable && spirula_memref::strides(cx, ty).is_some_and(|(own, offset)| offset == 0 && is_row_major(own))
}

pub(super) fn type_cast(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let [source, result] = [view.operand(op, 0), view.result(op, 0)].map(|value| view.ty(value));
    let space = |ty: Type| if let TypeKind::MemRef { space, .. } = ty.kind(cx) { *space } else { None };
    let held = |ty: Type| Shape::or_scalar(cx, ty.element(cx));
    let sizes = |ty: Type| [ty.shape(cx).unwrap_or_default(), held(ty).sizes].concat();
    ensure!(view, op, !sizes(source).contains(&DYNAMIC), "operand #0 must be statically shaped memref");
    ensure!(view, op, has_identity_layout(cx, source), "expects operand to be a memref with identity layout");
    ensure!(view, op, has_identity_layout(cx, result), "expects result to be a memref with identity layout");
    ensure!(view, op, space(source) == space(result), "expects result in same memory space");
    let has_one_element = held(source).element == held(result).element;
    ensure!(view, op, has_one_element, "expects result and operand with same underlying scalar type");
    ensure!(view, op, sizes(source) == sizes(result), "expects concatenated result and operand shapes to be equal");
    Ok(())
}
