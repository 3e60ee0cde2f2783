//! What the signatures cannot state.

use spirula::shape::may_agree;
use spirula::{DYNAMIC, OpId, Result, View, ensure};

pub(crate) fn alloc_tensor(view: View, op: OpId) -> Result<()> {
    let given = view.operand_group(op, "dynamic_sizes").len();
    if !view.operand_group(op, "copy").is_empty() {
        ensure!(view, op, given == 0, "dynamic sizes not needed when copying a tensor");
        return Ok(());
    }
    let shape = view.ty(view.result(op, 0)).shape(view.cx());
    let shape = shape.ok_or_else(|| view.error(op, "expected a ranked tensor, or one to copy"))?;
    let wanted = shape.iter().filter(|&&size| size == DYNAMIC).count();
    ensure!(view, op, given == wanted, "expected {wanted} dynamic sizes");
    Ok(())
}

/// The first operand and the result are a tensor and a memref with the same shape and element type.
pub(crate) fn same_elements(view: View, op: OpId) -> Result<()> {
    let (cx, [from, to]) = (view.cx(), [view.operand(op, 0), view.result(op, 0)].map(|value| view.ty(value)));
    ensure!(view, op, from.shape(cx) == to.shape(cx), "requires the same shape for all operands and results");
    ensure!(
        view,
        op,
        from.element(cx) == to.element(cx),
        "requires the same element type for all operands and results"
    );
    Ok(())
}

pub(crate) fn materialize(view: View, op: OpId) -> Result<()> {
    let (cx, [source, dest]) = (view.cx(), [0, 1].map(|index| view.ty(view.operand(op, index))));
    let results = view.types_of(view.results(op));
    let has = |name| view.attr(op, name).is_some();
    let is_memref = dest.is_memref(cx);
    let has_one_element_type = source.element(cx) == dest.element(cx);
    ensure!(view, op, has_one_element_type, "failed to verify that all of {{source, dest}} have same element type");
    if is_memref {
        ensure!(view, op, results.is_empty(), "memref 'dest' implies zero results");
    } else {
        ensure!(view, op, results.len() == 1, "tensor 'dest' implies exactly one tensor result");
        ensure!(view, op, results == [dest], "result and 'dest' types must match");
        ensure!(view, op, !has("restrict"), "'restrict' is valid only for memref destinations");
    }
    ensure!(
        view,
        op,
        has("writable") == is_memref,
        "'writable' must be specified if and only if the destination is of memref type"
    );
    match (source.shape(cx), dest.shape(cx)) {
        (Some(source), Some(dest)) => {
            ensure!(view, op, source.len() == dest.len(), "rank mismatch between source and destination shape");
            ensure!(
                view,
                op,
                source.iter().zip(dest).all(|(&a, &b)| may_agree(a, b)),
                "source/destination shapes are incompatible"
            );
        }
        (source, dest) => ensure!(view, op, source == dest, "source/destination shapes are incompatible"),
    }
    Ok(())
}
