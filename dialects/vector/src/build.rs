//! Builders for the ops whose attributes or result types take some working out. They build at the rewriter's point.

use spirula::{AffineMap, Attr, NewOp, OpId, Param, Rewriter, Type, Value};

use crate::shape::{Shape, vector_type};
use crate::*;

fn shape<'a>(rw: &Rewriter<'a>, value: Value) -> Shape<'a> {
    Shape::or_scalar(rw.cx(), rw.ty(value))
}

fn numbers(rw: &Rewriter, values: &[usize]) -> Attr {
    rw.cx().int_array_attr(Type::I64, values.iter().map(|&value| value as i64))
}

/// The lane or the smaller vector at a position.
pub fn extract(rw: &mut Rewriter, source: Value, position: &[i64]) -> Value {
    let (cx, shape) = (rw.cx(), shape(rw, source));
    let rest = shape.dimensions().skip(position.len());
    let ty = if rest.len() == 0 { shape.element } else { vector_type(cx, rest, shape.element) };
    let position = cx.int_array_attr(Type::I64, position.iter().copied());
    rw.value(NewOp::new(EXTRACT).operands(&[source]).attr("static_position", position).result(ty))
}

/// The vector whose dimension `i` is dimension `order[i]` of `source`.
pub fn transpose(rw: &mut Rewriter, source: Value, order: &[usize]) -> Value {
    let shape = shape(rw, source);
    let ty = vector_type(rw.cx(), order.iter().map(|&axis| shape.dimension(axis)), shape.element);
    let order = numbers(rw, order);
    rw.value(NewOp::new(TRANSPOSE).operands(&[source]).attr("permutation", order).result(ty))
}

/// Combines `acc` with the lanes of `source` along `axes`.
pub fn multi_reduction(rw: &mut Rewriter, kind: CombiningKind, source: Value, acc: Value, axes: &[usize]) -> Value {
    let new = NewOp::new(MULTI_REDUCTION).operands(&[source, acc]).attr("kind", kind.attr(rw.cx()));
    let new = new.attr("reduction_dims", numbers(rw, axes)).result(rw.ty(acc));
    rw.value(new)
}

/// Combines the third operand with the products of the first two. `maps` says how each follows the loops, and the loops
/// that the third does not follow are reduced.
pub fn contract(rw: &mut Rewriter, kind: CombiningKind, operands: [Value; 3], maps: [AffineMap; 3]) -> Value {
    let cx = rw.cx();
    let is_reduced = |axis: u32| !maps[2].results.contains(&spirula::AffineExpr::Dim(axis));
    let iterator = |axis| cx.dialect_attr(ITERATOR, &[Param::Int(is_reduced(axis).into())]);
    let iterators = cx.array_attr(&(0..maps[2].dims).map(iterator).collect::<Vec<_>>());
    let new = NewOp::new(CONTRACT).operands(&operands).attr("kind", kind.attr(cx)).attr("iterator_types", iterators);
    let new = new.attr("indexing_maps", cx.array_attr(&maps.map(|map| cx.map_attr(map)))).result(rw.ty(operands[2]));
    rw.value(new)
}

/// Where a transfer reads or writes.
#[derive(Clone, Debug)]
pub struct Transfer<'a> {
    /// The memref or tensor.
    pub base: Value,
    /// The indices of the first element.
    pub indices: &'a [Value],
    /// From the dimensions of the base to those of the vector.
    pub map: AffineMap,
    /// For each dimension of the vector, whether it is sure to stay inside the base.
    pub in_bounds: &'a [bool],
    /// A mask of the type that [`transfer_mask_type`] gives.
    pub mask: Option<Value>,
}

impl Transfer<'_> {
    fn attrs(self, rw: &Rewriter, new: NewOp) -> NewOp {
        let flags: Vec<Attr> = self.in_bounds.iter().map(|&flag| if flag { Attr::TRUE } else { Attr::FALSE }).collect();
        new.attr("in_bounds", rw.cx().array_attr(&flags)).attr("permutation_map", rw.cx().map_attr(self.map))
    }

    /// Reads a vector of type `ty`, with `padding` for the elements that are masked off or lie outside.
    pub fn read(self, rw: &mut Rewriter, padding: Value, ty: Type) -> Value {
        let new = NewOp::new(TRANSFER_READ).operand_group(&[self.base]).operand_group(self.indices);
        let new = new.operand_group(&[padding]).operand_group(self.mask.as_slice()).result(ty);
        let new = self.attrs(rw, new);
        rw.value(new)
    }

    /// Writes a vector. The op has a result if the base is a tensor.
    pub fn write(self, rw: &mut Rewriter, vector: Value) -> OpId {
        let result = Some(rw.ty(self.base)).filter(|ty| ty.is_tensor(rw.cx()));
        let new = NewOp::new(TRANSFER_WRITE).operand_group(&[vector]).operand_group(&[self.base]);
        let new = new.operand_group(self.indices).operand_group(self.mask.as_slice()).results(result.as_slice());
        let new = self.attrs(rw, new);
        rw.build(new)
    }
}

/// Moves an op into a new `vector.mask` in its place, which takes over its uses.
pub fn mask(rw: &mut Rewriter, op: OpId, mask: Value) -> OpId {
    let (results, region) = (rw.results(op).collect::<Vec<_>>(), rw.new_region());
    let new = NewOp::new(MASK).operands(&[mask]).results(&rw.types_of(&results)).region(region).loc(rw.loc(op));
    let outer = rw.create(spirula::Point::Before(op), new);
    for (&old, new) in results.iter().zip(rw.results(outer)) {
        rw.replace_uses(old, new);
    }
    let end = spirula::Point::End(rw.append_block(region, &[]));
    rw.move_op(op, end);
    let yielded = NewOp::new(YIELD).operands(&results).loc(rw.loc(op));
    rw.create(end, yielded);
    outer
}
