//! `--fold-memref-alias-ops`: makes loads and stores go to the source of a view, and joins subviews of subviews.

use spirula::AffineExpr::{self, Dim};
use spirula::shape::{Index, Slice, product};
use spirula::{Attr, Body, DYNAMIC, Greedy, Match, OpId, OpKind, Pattern, Refusal, Rewriter, Type};
use spirula_affine::build::value;
use spirula_memref as memref;
use spirula_vector as vector;

use crate::view_indices::{may_divide_by_zero, source_dims, source_indices, step_from, view_of};

/// Which elements an op reaches from its indices.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// That one alone.
    Element,
    /// A vector along the last dimensions.
    Vector,
    /// A vector along the dimensions that a map names.
    Transfer,
    /// A matrix whose rows are a stated number of elements apart in memory.
    Matrix,
}

/// Each op that is folded, and the position of its memref. Its indices follow that.
const ACCESSES: [(OpKind, usize, Reach); 12] = [
    (memref::LOAD, 0, Reach::Element),
    (memref::STORE, 1, Reach::Element),
    (memref::ATOMIC_RMW, 1, Reach::Element),
    (memref::GENERIC_ATOMIC_RMW, 0, Reach::Element),
    (vector::LOAD, 0, Reach::Vector),
    (vector::STORE, 1, Reach::Vector),
    (vector::MASKED_LOAD, 0, Reach::Vector),
    (vector::MASKED_STORE, 0, Reach::Vector),
    (vector::TRANSFER_READ, 0, Reach::Transfer),
    (vector::TRANSFER_WRITE, 1, Reach::Transfer),
    (OpKind::named("gpu.subgroup_mma_load_matrix"), 0, Reach::Matrix),
    (OpKind::named("gpu.subgroup_mma_store_matrix"), 1, Reach::Matrix),
];

/// The driver of `--fold-memref-alias-ops`.
pub fn fold_memref_alias_ops() -> Greedy {
    let access = |(kind, position, reach)| {
        Pattern::new("access_through_view", kind, move |rw, op| fold_access(rw, op, position, reach))
    };
    Greedy::new(ACCESSES.map(access).into_iter().chain([Pattern::new(
        "subview_of_subview",
        memref::SUBVIEW,
        join_subviews,
    )]))
}

fn rank(body: &Body, ty: Type) -> usize {
    ty.shape(body.cx()).map_or(0, <[_]>::len)
}

fn fold_access(rw: &mut Rewriter, op: OpId, position: usize, reach: Reach) -> Match {
    let cx = rw.cx();
    let mut operands = rw.operands(op).to_vec();
    let view = view_of(rw, operands[position]).ok_or("its memref is no subview or reshape")?;
    // An element of an empty memref is out of bounds, but a vector may have no lane in it.
    if may_divide_by_zero(rw, view, |size| size == 0 || (size == DYNAMIC && reach != Reach::Element)) {
        return Err("the source may be empty".into());
    }
    let map = match reach {
        Reach::Element => None,
        Reach::Transfer => Some(transfer_map(rw, op, view)?),
        Reach::Vector | Reach::Matrix => check_last_dims(rw, op, view, reach).map(|()| None)?,
    };
    let own = position + 1..position + 1 + rank(rw, rw.ty(operands[position]));
    // The region of a mask has room for no other op.
    if let Some(mask) = vector::masking_op(rw, op) {
        rw.before(mask);
    }
    let indices = source_indices(rw, view, &operands[own.clone()], reach == Reach::Element);
    if let Some(sizes) = rw.attr(op, "operandSegmentSizes").and_then(|sizes| sizes.as_int_array(cx)) {
        let resized = |(group, size)| if group == own.start { indices.len() as i64 } else { size };
        rw.set_attr(op, "operandSegmentSizes", cx.int_array_attr(Type::I32, sizes.enumerate().map(resized)));
    }
    if map.is_some() {
        rw.set_attr(op, "permutation_map", map);
    }
    operands[position] = rw.operand(view, 0);
    operands.splice(own, indices);
    rw.set_operands(op, &operands);
    Ok(())
}

/// Checks that what lies along the last dimensions of a view also lies along those of its source.
fn check_last_dims(body: &Body, op: OpId, view: OpId, reach: Reach) -> Match {
    let (cx, source) = (body.cx(), body.ty(body.operand(view, 0)));
    let is_vector = |ty: &Type| ty.is_vector(cx);
    let vector = body.inputs(op).chain(body.results(op)).map(|value| body.ty(value)).find(is_vector);
    let spanned = match vector {
        _ if is_vector(&source.element(cx)) => 0,
        Some(vector) if reach == Reach::Vector => rank(body, vector),
        _ => 1,
    };
    let (dims, source_rank) = (source_dims(body, view), rank(body, source));
    let are_last = dims.iter().rev().take(spanned).zip((0..source_rank).rev()).all(|(&dim, last)| dim == Some(last));
    let is_adjacent =
        memref::strides(cx, source).is_some_and(|(strides, _)| strides.last().is_none_or(|&last| last == 1));
    if spanned > dims.len().min(source_rank) || !are_last || !is_adjacent {
        return Err("its lanes are not neighbours in the last dimensions of the source".into());
    }
    Ok(())
}

/// The permutation map of a transfer, over the dimensions of the view's source.
fn transfer_map(body: &Body, op: OpId, view: OpId) -> Result<Attr, Refusal> {
    let cx = body.cx();
    let flags = body.attr(op, "in_bounds").and_then(|flags| flags.as_array(cx)).unwrap_or_default();
    if flags.contains(&Attr::FALSE) {
        return Err("it may reach past the end of the view".into());
    }
    let (dims, source) = (source_dims(body, view), body.ty(body.operand(view, 0)));
    let moved = |result: &AffineExpr| result.as_dim().map_or(Some(result.clone()), |dim| Some(Dim(dims[dim]? as u32)));
    let map = body.attr(op, "permutation_map").and_then(|map| map.as_map(cx)).ok_or("it has no map")?;
    let results: Option<Vec<AffineExpr>> = map.results.iter().map(moved).collect();
    let results = results.ok_or("its lanes are not neighbours in the source")?;
    Ok(cx.map_attr(spirula::AffineMap::new(rank(body, source), 0, results)))
}

fn join_subviews(rw: &mut Rewriter, op: OpId) -> Match {
    let outer = view_of(rw, rw.operand(op, 0))
        .filter(|&view| rw.kind(view) == memref::SUBVIEW)
        .ok_or("its source is no subview")?;
    let (source, inner, inner_dropped) = (rw.operand(outer, 0), Slice::of(rw, op), memref::dropped_dims(rw, op));
    let (mut slice, mut dropped) = (Slice::of(rw, outer), memref::dropped_dims(rw, outer));
    let kept = Vec::from_iter((0..dropped.len()).filter(|&dim| !dropped[dim]));
    let outer_strides = slice.strides.clone();
    for (own, &dim) in kept.iter().enumerate() {
        // Until the new strides are built, one that will be a value is `DYNAMIC`, which serves to work out the type.
        let [first, second] = [outer_strides[dim], inner.strides[own]].map(|stride| stride.folded(rw).or_dynamic());
        slice.strides[dim] = Index::Static(product(first, second));
        (slice.sizes[dim], dropped[dim]) = (inner.sizes[own], inner_dropped[own]);
    }
    if !memref::has_clear_drops(rw.cx(), rw.ty(source), &slice, &dropped) {
        return Err("its type would not tell which dimensions it drops".into());
    }
    for (own, dim) in kept.into_iter().enumerate() {
        slice.offsets[dim] = step_from(rw, slice.offsets[dim], inner.offsets[own], outer_strides[dim]);
        if slice.strides[dim] == Index::Static(DYNAMIC) {
            let stride = step_from(rw, Index::Static(0), inner.strides[own], outer_strides[dim]);
            slice.strides[dim] = value(rw, stride).into();
        }
    }
    // Code that never runs may be out of bounds, which only values may say.
    let is_negative = slice.offsets.iter().any(|offset| offset.as_static().is_some_and(|offset| offset < 0));
    if is_negative || slice.out_of_bounds(rw.ty(source).shape(rw.cx()).unwrap_or_default()).is_some() {
        slice.offsets = slice.offsets.iter().map(|&offset| value(rw, offset).into()).collect();
    }
    let ty = rw.ty(rw.result(op, 0));
    let joined = memref::build::subview_as(rw, source, &slice, &dropped, ty);
    rw.replace(op, &[joined]);
    Ok(())
}
