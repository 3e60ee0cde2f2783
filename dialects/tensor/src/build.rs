//! Builds tensor ops at a rewriter's point. The tensors must be ranked.

use std::ops::Range;

use spirula::shape::{self, Index, Slice, reassociation_attr};
use spirula::{DYNAMIC, NewOp, Point, Rewriter, Type, Value};

use crate::*;

fn shape_of<'a>(rw: &Rewriter<'a>, tensor: Value) -> &'a [i64] {
    rw.ty(tensor).shape(rw.cx()).expect("the tensor is ranked")
}

/// The size of a dimension: a number if the type has it, and else a `tensor.dim`.
pub fn dim(rw: &mut Rewriter, tensor: Value, dim: usize) -> Index {
    match shape_of(rw, tensor)[dim] {
        DYNAMIC => {
            let index = spirula_arith::int_constant(rw, Type::INDEX, dim as i64);
            rw.emit(DIM, &[tensor, index], Type::INDEX).into()
        }
        size => size.into(),
    }
}

/// The [size](dim) of each dimension.
pub fn sizes(rw: &mut Rewriter, tensor: Value) -> Vec<Index> {
    (0..shape_of(rw, tensor).len()).map(|index| dim(rw, tensor, index)).collect()
}

/// `tensor.empty`
pub fn empty(rw: &mut Rewriter, sizes: &[Index], element: Type) -> Value {
    let (shape, dynamic) = Index::split(sizes);
    rw.emit(EMPTY, &dynamic, tensor_type(rw.cx(), &shape, element))
}

/// A `tensor.empty` of the type and the sizes of `tensor`.
pub fn empty_like(rw: &mut Rewriter, tensor: Value) -> Value {
    let (ty, (_, dynamic)) = (rw.ty(tensor), Index::split(&sizes(rw, tensor)));
    rw.emit(EMPTY, &dynamic, ty)
}

/// `tensor.cast`, or the tensor itself if it has that type.
pub fn cast(rw: &mut Rewriter, tensor: Value, ty: Type) -> Value {
    if rw.ty(tensor) == ty { tensor } else { rw.emit(CAST, &[tensor], ty) }
}

/// `tensor.extract`
pub fn extract(rw: &mut Rewriter, tensor: Value, indices: &[Value]) -> Value {
    rw.value(NewOp::new(EXTRACT).operands(&[tensor]).operands(indices))
}

/// `tensor.insert`
pub fn insert(rw: &mut Rewriter, scalar: Value, dest: Value, indices: &[Value]) -> Value {
    rw.value(NewOp::new(INSERT).operands(&[scalar, dest]).operands(indices))
}

/// `tensor.extract_slice`, which keeps all dimensions.
pub fn extract_slice(rw: &mut Rewriter, source: Value, slice: &Slice) -> Value {
    extract_slice_as(rw, source, slice, with_shape(rw.cx(), rw.ty(source), &slice.shape()))
}

/// `tensor.extract_slice` with a result of type `ty`, which may lack dimensions of size one.
pub fn extract_slice_as(rw: &mut Rewriter, source: Value, slice: &Slice, ty: Type) -> Value {
    rw.value(slice.add_to(rw.cx(), NewOp::new(EXTRACT_SLICE).operand_group(&[source])).result(ty))
}

/// `tensor.insert_slice`
pub fn insert_slice(rw: &mut Rewriter, source: Value, dest: Value, slice: &Slice) -> Value {
    let new = NewOp::new(INSERT_SLICE).operand_group(&[source]).operand_group(&[dest]).result(rw.ty(dest));
    rw.value(slice.add_to(rw.cx(), new))
}

/// `tensor.parallel_insert_slice`
pub fn parallel_insert_slice(rw: &mut Rewriter, source: Value, dest: Value, slice: &Slice) {
    let new = NewOp::new(PARALLEL_INSERT_SLICE).operand_group(&[source]).operand_group(&[dest]);
    rw.build(slice.add_to(rw.cx(), new));
}

/// The shape that `tensor.collapse_shape` makes of `expanded`.
pub fn collapsed_shape(expanded: &[i64], groups: &[Range<usize>]) -> Vec<i64> {
    let size = |group: &Range<usize>| match &expanded[group.clone()] {
        sizes if sizes.contains(&DYNAMIC) => DYNAMIC,
        sizes => sizes.iter().copied().fold(1, shape::product),
    };
    groups.iter().map(size).collect()
}

/// `tensor.collapse_shape`, or the source itself if no group has several dimensions.
pub fn collapse_shape(rw: &mut Rewriter, source: Value, groups: &[Range<usize>]) -> Value {
    let (cx, expanded) = (rw.cx(), shape_of(rw, source));
    if groups.len() == expanded.len() {
        return source;
    }
    let ty = with_shape(cx, rw.ty(source), &collapsed_shape(expanded, groups));
    rw.value(
        NewOp::new(COLLAPSE_SHAPE).operands(&[source]).attr("reassociation", reassociation_attr(cx, groups)).result(ty),
    )
}

/// `tensor.expand_shape` to these sizes. The source is first cast, if that is needed for the types to agree.
pub fn expand_shape(rw: &mut Rewriter, source: Value, groups: &[Range<usize>], sizes: &[Index]) -> Value {
    let (cx, (expanded, _)) = (rw.cx(), Index::split(sizes));
    let collapsed = with_shape(cx, rw.ty(source), &collapsed_shape(&expanded, groups));
    let source = cast(rw, source, collapsed);
    if groups.len() == sizes.len() {
        return source;
    }
    let new = NewOp::new(EXPAND_SHAPE).operand_group(&[source]).index_list(cx, "static_output_shape", sizes);
    rw.value(new.attr("reassociation", reassociation_attr(cx, groups)).result(with_shape(cx, collapsed, &expanded)))
}

/// `tensor.pad` with one value.
pub fn pad(rw: &mut Rewriter, source: Value, low: &[Index], high: &[Index], value: Value) -> Value {
    let cx = rw.cx();
    let padded =
        |(index, &size): (usize, &i64)| shape::sum(shape::sum(size, low[index].or_dynamic()), high[index].or_dynamic());
    let shape: Vec<i64> = shape_of(rw, source).iter().enumerate().map(padded).collect();
    let (region, ty) = (rw.new_region(), with_shape(cx, rw.ty(source), &shape));
    let block = rw.append_block(region, &vec![Type::INDEX; shape.len()]);
    let new =
        NewOp::new(PAD).operand_group(&[source]).index_list(cx, "static_low", low).index_list(cx, "static_high", high);
    let op = rw.build(new.region(region).result(ty));
    let end = NewOp::new(YIELD).operands(&[value]).loc(rw.loc(op));
    rw.create(Point::End(block), end);
    rw.result(op, 0)
}
