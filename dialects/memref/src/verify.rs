//! Checks the ops that allocate and access buffers.

use spirula::{
    AttrKind, BlockId, DYNAMIC, OpId, OpKind, Result, Signedness, Traits, Type, TypeKind, Value, View, ensure,
};

use crate::layout::{has_layout, shapes_may_agree, strided_type};
use crate::{ALLOCA_SCOPE_RETURN, ATOMIC_KINDS, ATOMIC_YIELD};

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

pub(crate) fn realloc(view: View, op: OpId) -> Result<()> {
    let (cx, [source, result]) = (view.cx(), [view.operand(op, 0), view.result(op, 0)].map(|value| view.ty(value)));
    for (ty, role) in [(source, "source"), (result, "result")] {
        ensure!(view, op, ty.shape(cx).is_some_and(|shape| shape.len() == 1), "the {role} must be a 1D memref");
        ensure!(view, op, !has_layout(cx, ty), "unsupported layout for {role} memref type '{}'", cx.display(ty));
    }
    ensure!(
        view,
        op,
        source.element(cx) == result.element(cx),
        "different element types specified for source and result"
    );
    let is_same_space = strided_type(cx, source, &[], None) == strided_type(cx, result, &[], None);
    ensure!(view, op, is_same_space, "different memory spaces specified for source and result");
    let (is_dynamic, has_size) = (result.shape(cx) == Some(&[DYNAMIC]), view.operands(op).len() == 2);
    ensure!(view, op, has_size || !is_dynamic, "missing dimension operand for result type '{}'", cx.display(result));
    ensure!(
        view,
        op,
        is_dynamic || !has_size,
        "unnecessary dimension operand for result type '{}'",
        cx.display(result)
    );
    Ok(())
}

/// Checks that the op's region ends with an op of the kind `end` that gives the op's results. Gives its block.
fn yielding_block(view: View, op: OpId, end: OpKind) -> Result<BlockId> {
    let block = view.entry(view.regions(op)[0]).ok_or_else(|| view.error(op, "expects its region to have a block"))?;
    let last = view.last_op(block).filter(|&last| view.kind(last) == end).ok_or_else(|| {
        let name = view.cx().op_def(end).map_or("", |def| def.name());
        view.error(op, format_args!("expects its region to end with '{name}'"))
    })?;
    let is_fitting = view.types_of(view.operands(last)) == view.types_of(view.results(op));
    ensure!(view, last, is_fitting, "types mismatch between yield op and its parent");
    Ok(block)
}

pub(crate) fn scope(view: View, op: OpId) -> Result<()> {
    let block = yielding_block(view, op, ALLOCA_SCOPE_RETURN)?;
    ensure!(view, op, view.args(block).is_empty(), "region should have no arguments");
    Ok(())
}

pub(crate) fn generic_atomic(view: View, op: OpId) -> Result<()> {
    let (block, ty) = (yielding_block(view, op, ATOMIC_YIELD)?, view.ty(view.result(op, 0)));
    let is_number = matches!(ty.kind(view.cx()), TypeKind::Float(_) | TypeKind::Int(_, Signedness::Signless));
    ensure!(view, op, is_number, "operand #0 must be memref of signless integer or floating-point values");
    ensure!(view, op, view.args(block).len() == 1, "expected single number of entry block arguments");
    ensure!(view, op, view.ty(view.args(block)[0]) == ty, "expected block argument of the same type result type");
    for inner in view.ops(block) {
        let has_no_effect = view.effects(inner).contains(Traits::NO_EFFECT);
        ensure!(
            view,
            inner,
            has_no_effect,
            "body of 'memref.generic_atomic_rmw' should contain only operations with no side effects"
        );
    }
    indices(view, op, 0)
}

pub(crate) fn distinct(view: View, op: OpId) -> Result<()> {
    let is_fitting = view.types_of(view.operands(op)) == view.types_of(view.results(op));
    ensure!(view, op, is_fitting, "operand types and result types must match");
    ensure!(view, op, !view.operands(op).is_empty(), "expected at least one operand");
    Ok(())
}

/// Verifies the attributes that `memref.prefetch` and `affine.prefetch` share.
pub fn prefetch_hints(view: View, op: OpId) -> Result<()> {
    let is_in_range = matches!(view.int_attr(op, "localityHint"), Some(0..=3));
    ensure!(view, op, is_in_range, "attribute 'localityHint' must be from 0 to 3");
    Ok(())
}

pub(crate) fn prefetch(view: View, op: OpId) -> Result<()> {
    prefetch_hints(view, op)?;
    indices(view, op, 0)
}

pub(crate) fn dma_wait(view: View, op: OpId) -> Result<()> {
    let rank = view.ty(view.operand(op, 0)).shape(view.cx()).map_or(0, <[_]>::len);
    let given = view.operand_group(op, "tagIndices").len();
    ensure!(view, op, given == rank, "expected {rank} indices into the tag, but got {given}");
    Ok(())
}

/// The operands of a `memref.dma_start`. Each place is a memref and then its indices.
pub(crate) struct Dma<'a> {
    pub(crate) source: &'a [Value],
    pub(crate) target: &'a [Value],
    pub(crate) count: Value,
    pub(crate) tag: &'a [Value],
    /// Nothing, or the stride and the number of elements in each.
    pub(crate) stride: &'a [Value],
}

pub(crate) fn dma_parts(view: View<'_>, op: OpId) -> Result<Dma<'_>> {
    let cx = view.cx();
    let are_indices = |values: &[Value]| values.iter().all(|&value| view.ty(value) == Type::INDEX);
    let place_length = |rest: &[Value], role: &str| {
        let ty = rest.first().map(|&memref| view.ty(memref).kind(cx));
        let Some(TypeKind::MemRef { shape: Some(shape), .. }) = ty else {
            return Err(view.error(op, format_args!("expected {role} to be of memref type")));
        };
        let has_indices = rest.get(1..=shape.len()).is_some_and(are_indices);
        ensure!(view, op, has_indices, "expected {} {role} indices of index type", shape.len());
        Ok(1 + shape.len())
    };
    let rest = view.body().operands(op);
    let (source, rest) = rest.split_at(place_length(rest, "source")?);
    let (target, rest) = rest.split_at(place_length(rest, "destination")?);
    ensure!(view, op, rest.get(..1).is_some_and(are_indices), "expected num elements to be of index type");
    let (tag, stride) = rest[1..].split_at(place_length(&rest[1..], "tag")?);
    ensure!(view, op, matches!(stride.len(), 0 | 2), "incorrect number of operands");
    ensure!(view, op, are_indices(stride), "expected stride and num elements per stride to be of type index");
    Ok(Dma { source, target, count: rest[0], tag, stride })
}
