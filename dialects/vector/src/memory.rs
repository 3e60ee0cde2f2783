//! Checks loads and stores.

use spirula::{OpId, Result, Value, View, ensure};

use crate::shape::Shape;

pub(crate) fn verify(view: View, op: OpId, base: Value, vector: Value) -> Result<()> {
    let (cx, base, vector) = (view.cx(), view.ty(base), view.ty(vector));
    let (shape, held) = (Shape::or_scalar(cx, vector), Shape::or_scalar(cx, base.element(cx)));
    let rank = base.shape(cx).map_or(0, <[_]>::len);
    let is_adjacent =
        spirula_memref::strides(cx, base).is_some_and(|(strides, _)| strides.last().is_none_or(|&last| last == 1));
    ensure!(
        view,
        op,
        is_adjacent || (shape.is_fixed() && shape.lanes() == 1),
        "most minor memref dim must have unit stride"
    );
    if Shape::of(cx, base.element(cx)).is_some() {
        ensure!(view, op, held == shape, "base memref and vector types should match");
    } else {
        ensure!(view, op, rank >= shape.rank(), "base memref has lower rank than the vector");
    }
    ensure!(view, op, held.element == shape.element, "base and vector element types should match");
    ensure!(view, op, view.operand_group(op, "indices").len() == rank, "requires {rank} indices");
    Ok(())
}
