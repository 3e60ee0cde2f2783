//! Checks the ops that allocate and access buffers.

use spirula::{AttrKind, DYNAMIC, OpId, Result, Signedness, TypeKind, View, ensure};

use crate::ATOMIC_KINDS;
use crate::layout::shapes_may_agree;

pub(crate) fn allocation(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let TypeKind::MemRef { shape: Some(shape), layout, .. } = view.ty(view.result(op, 0)).kind(cx) else {
        return Ok(());
    };
    let dynamic = |numbers: &[i64]| numbers.iter().filter(|&&number| number == DYNAMIC).count();
    let sizes = view.operand_group(op, "dynamicSizes").len();
    ensure!(view, op, sizes == dynamic(shape), "dimension operand count does not equal memref dynamic dimension count");
    let wanted = match layout.map(|layout| layout.kind(cx)) {
        None => 0,
        Some(AttrKind::AffineMap(map)) => map.symbols as usize,
        Some(AttrKind::Strided(strides, offset)) => dynamic(strides) + dynamic(&[*offset]),
        Some(_) => return Ok(()),
    };
    let given = view.operand_group(op, "symbolOperands").len();
    ensure!(
        view,
        op,
        given == wanted,
        "symbol operand count does not equal memref symbol count: expected {wanted}, got {given}"
    );
    Ok(())
}

pub(crate) fn assume_alignment(view: View, op: OpId) -> Result<()> {
    let alignment = view.attr(op, "alignment").and_then(|attr| attr.as_int(view.cx()));
    ensure!(
        view,
        op,
        alignment.is_some_and(|bytes| bytes > 0 && bytes.count_ones() == 1),
        "alignment must be power of 2"
    );
    Ok(())
}

/// Checks that the operand at `memref` is followed by one index for each of its dimensions.
pub(crate) fn indices(view: View, op: OpId, memref: usize) -> Result<()> {
    let rank = view.ty(view.operand(op, memref)).shape(view.cx()).map_or(0, <[_]>::len);
    let (given, access) = (view.operands(op).len() - memref - 1, view.def(op).name().trim_start_matches("memref."));
    ensure!(view, op, given == rank, "incorrect number of indices for {access}, expected {rank} but got {given}");
    Ok(())
}

pub(crate) fn atomic(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let kind = view.attr(op, "kind").and_then(|kind| ATOMIC_KINDS.keyword(kind.as_int(cx)?));
    let kind = kind.ok_or_else(|| view.error(op, "attribute 'kind' is no known kind of atomic operation"))?;
    let ty = view.ty(view.operand(op, 0)).kind(cx);
    let (is_float, is_int) = (matches!(ty, TypeKind::Float(_)), matches!(ty, TypeKind::Int(_, Signedness::Signless)));
    match kind {
        "assign" => {
            ensure!(view, op, is_float || is_int, "with kind 'assign' expects an integer or floating-point type")
        }
        _ if kind.ends_with('f') => ensure!(view, op, is_float, "with kind '{kind}' expects a floating-point type"),
        _ => ensure!(view, op, is_int, "with kind '{kind}' expects an integer type"),
    }
    indices(view, op, 1)
}

pub(crate) fn copy(view: View, op: OpId) -> Result<()> {
    let (cx, [source, target]) = (view.cx(), [0, 1].map(|index| view.ty(view.operand(op, index))));
    ensure!(view, op, source.element(cx) == target.element(cx), "requires the same element type for all operands");
    ensure!(view, op, shapes_may_agree(cx, source, target), "requires the same shape for all operands");
    Ok(())
}

pub(crate) fn dim(view: View, op: OpId) -> Result<()> {
    let shape = view.ty(view.operand(op, 0)).shape(view.cx());
    ensure!(view, op, shape != Some(&[]), "operand #0 must be an unranked memref or one with a dimension");
    Ok(())
}
