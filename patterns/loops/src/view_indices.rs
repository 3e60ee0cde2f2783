//! Where the elements of a `memref.subview`, `memref.expand_shape` or `memref.collapse_shape` lie in its source.

use spirula::AffineExpr::Symbol;
use spirula::shape::{Index, Slice, reassociation};
use spirula::{AffineMap, Body, DYNAMIC, OpId, Rewriter, Value};
use spirula_affine::build::{apply, delinearize, linearize, value};
use spirula_memref::{self as memref, COLLAPSE_SHAPE, EXPAND_SHAPE, SUBVIEW};

/// The op that gives a memref, if it is one of the three.
pub(crate) fn view_of(body: &Body, memref: Value) -> Option<OpId> {
    body.defining_op(memref).filter(|&op| matches!(body.kind(op), SUBVIEW | EXPAND_SHAPE | COLLAPSE_SHAPE))
}

/// For each dimension of a view, the one of its source in which the neighbours along it are neighbours too.
pub(crate) fn source_dims(body: &Body, view: OpId) -> Vec<Option<usize>> {
    match body.kind(view) {
        SUBVIEW => {
            let (strides, dropped) = (Slice::of(body, view).folded(body).strides, memref::dropped_dims(body, view));
            let kept = (0..strides.len()).filter(|&dim| !dropped[dim]);
            kept.map(|dim| (strides[dim] == Index::Static(1)).then_some(dim)).collect()
        }
        EXPAND_SHAPE => {
            let mut dims = vec![None; body.ty(body.result(view, 0)).shape(body.cx()).map_or(0, <[_]>::len)];
            for (dim, group) in reassociation(body, view).into_iter().enumerate() {
                dims[group.end - 1] = Some(dim);
            }
            dims
        }
        _ => reassociation(body, view).into_iter().map(|group| (group.len() == 1).then_some(group.start)).collect(),
    }
}

/// Whether finding the indices in the source divides by a size that may be zero.
pub(crate) fn may_divide_by_zero(body: &Body, view: OpId, is_empty: impl Fn(i64) -> bool) -> bool {
    let shape = body.ty(body.operand(view, 0)).shape(body.cx()).unwrap_or_default();
    let mut divisors = reassociation(body, view).into_iter().flat_map(|group| group.skip(1));
    body.kind(view) == COLLAPSE_SHAPE && divisors.any(|dim| is_empty(shape[dim]))
}

/// `offset + index * stride`
pub(crate) fn step_from(rw: &mut Rewriter, offset: Index, index: Index, stride: Index) -> Index {
    apply(rw, &AffineMap::new(0, 3, [Symbol(0) + Symbol(1) * Symbol(2)]), &[offset, index, stride])
}

/// The indices in the source of the element that has `indices` in a view. `is_inside` promises that there is one.
pub(crate) fn source_indices(rw: &mut Rewriter, view: OpId, indices: &[Value], is_inside: bool) -> Vec<Value> {
    let source = rw.operand(view, 0);
    let shape = rw.ty(source).shape(rw.cx()).unwrap_or_default();
    let mut found = Vec::new();
    match rw.kind(view) {
        SUBVIEW => {
            let (slice, mut indices) = (Slice::of(rw, view), indices.iter());
            for (dim, is_dropped) in memref::dropped_dims(rw, view).into_iter().enumerate() {
                let index = if is_dropped { None } else { indices.next() };
                let offset = slice.offsets[dim];
                let index = index.map_or(offset, |&index| step_from(rw, offset, index.into(), slice.strides[dim]));
                found.push(value(rw, index));
            }
        }
        EXPAND_SHAPE => {
            let sizes = rw.index_list(view, "output_shape");
            for group in reassociation(rw, view) {
                found.push(linearize(rw, &indices[group.clone()], &sizes[group], is_inside));
            }
        }
        _ => {
            for (group, &index) in reassociation(rw, view).into_iter().zip(indices) {
                let has_outer_bound = is_inside && shape[group.start] != DYNAMIC && shape[group.start] > 0;
                let sized = group.clone().skip(usize::from(!has_outer_bound));
                let basis = Vec::from_iter(sized.map(|dim| memref::build::dim(rw, source, dim)));
                found.extend(delinearize(rw, index, &basis, group.len()));
            }
            // A view of no dimension has no group, and each dimension of its source has the size 1.
            found.resize_with(shape.len(), || value(rw, Index::Static(0)));
        }
    }
    found
}
