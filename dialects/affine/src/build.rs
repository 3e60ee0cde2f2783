//! Builds the ops of `affine` at a rewriter's point. The context needs `arith` too, for constants.
//!
//! ```
//! use spirula::AffineExpr::Dim;
//! use spirula::shape::Index;
//! use spirula::{AffineMap, Rewriter};
//!
//! /// The size of the tile that starts at `offset`, which is smaller at the end.
//! fn tile_size(rw: &mut Rewriter, offset: Index, extent: Index) -> Index {
//!     let map = AffineMap::new(2, 0, [32.into(), Dim(1) - Dim(0)]);
//!     spirula_affine::build::min(rw, &map, &[offset, extent])
//! }
//! ```

use spirula::shape::Index;
use spirula::{AffineMap, NewOp, OpId, OpKind, Point, Rewriter, Type, Value};
pub use spirula_arith::index_value as value;

use crate::{APPLY, Applied, DELINEARIZE_INDEX, Dimension, FOR, LINEARIZE_INDEX, LOAD, MAX, MIN, STORE, YIELD};

/// The one result of a map, in [canonical](Applied::canonical) form. No op is built for a constant or an operand alone.
/// A product of two induction variables, which no `affine.apply` may take, is an `affine.min` of one result.
pub fn apply(rw: &mut Rewriter, map: &AffineMap, operands: &[Index]) -> Index {
    assert_eq!(map.results.len(), 1, "the map of an `affine.apply` has one result");
    extremum(rw, MIN, map, operands)
}

/// The least result of a map. It is folded as by [`apply`].
pub fn min(rw: &mut Rewriter, map: &AffineMap, operands: &[Index]) -> Index {
    extremum(rw, MIN, map, operands)
}

/// The greatest result of a map. It is folded as by [`apply`].
pub fn max(rw: &mut Rewriter, map: &AffineMap, operands: &[Index]) -> Index {
    extremum(rw, MAX, map, operands)
}

fn extremum(rw: &mut Rewriter, kind: OpKind, map: &AffineMap, operands: &[Index]) -> Index {
    let applied = Applied::new(map, operands).canonical(rw).without_needless_results(rw, kind).canonical(rw);
    let kind = match &*applied.map.results {
        [only] if let Some(index) = applied.as_index(only) => return index,
        _ if applied.suits_apply(rw) => APPLY,
        _ => kind,
    };
    Index::Dynamic(rw.value(with_map(rw, NewOp::new(kind), &applied).result(Type::INDEX)))
}

fn with_map(rw: &Rewriter, new: NewOp, applied: &Applied) -> NewOp {
    new.operands(&applied.operands).attr("map", rw.cx().map_attr(applied.map.clone()))
}

/// The `count` indices of the element at a row-major position. `basis` has their sizes, or all but the first.
pub fn delinearize(rw: &mut Rewriter, position: Value, basis: &[Index], count: usize) -> Vec<Value> {
    if count == 1 {
        return vec![position];
    }
    let new = NewOp::new(DELINEARIZE_INDEX).operand_group(&[position]).index_list(rw.cx(), "static_basis", basis);
    let op = rw.build(new.results(&vec![Type::INDEX; count]));
    rw.results(op).collect()
}

/// The row-major position of an element. `basis` has the size for each index, or for all but the first.
pub fn linearize(rw: &mut Rewriter, indices: &[Value], basis: &[Index], is_disjoint: bool) -> Value {
    if let [only] = indices {
        return *only;
    }
    let new = NewOp::new(LINEARIZE_INDEX).operand_group(indices).index_list(rw.cx(), "static_basis", basis);
    rw.value(new.attr("disjoint", is_disjoint.then_some(spirula::Attr::UNIT)).result(Type::INDEX))
}

/// The element at the results of a map.
pub fn load(rw: &mut Rewriter, memref: Value, indices: &Applied) -> Value {
    rw.value(with_map(rw, NewOp::new(LOAD).operands(&[memref]), indices))
}

/// Writes the element at the results of a map.
pub fn store(rw: &mut Rewriter, value: Value, memref: Value, indices: &Applied) -> OpId {
    rw.build(with_map(rw, NewOp::new(STORE).operands(&[value, memref]), indices))
}

/// An `affine.for`. `body` gets the index and the loop-carried values, which start as `initial`, and returns their next
/// values. The point is left just after the loop.
pub fn for_loop<'a>(
    rw: &mut Rewriter<'a>,
    Dimension { lower, upper, step }: &Dimension,
    initial: &[Value],
    body: impl FnOnce(&mut Rewriter<'a>, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let (cx, types, region) = (rw.cx(), rw.types_of(initial), rw.new_region());
    let block = rw.append_block(region, &[&[Type::INDEX], &types[..]].concat());
    let new = NewOp::new(FOR).operand_group(&lower.operands).operand_group(&upper.operands).operand_group(initial);
    let new =
        new.attr("lowerBoundMap", cx.map_attr(lower.map.clone())).attr("upperBoundMap", cx.map_attr(upper.map.clone()));
    let op = rw.build(new.attr("step", cx.int_attr(Type::INDEX, *step)).results(&types).region(region));
    let args = rw.args(block).to_vec();
    let next = body(rw.at(Point::End(block)), args[0], &args[1..]);
    rw.at(Point::End(block)).build(NewOp::new(YIELD).operands(&next));
    rw.at(Point::After(op)).results(op).collect()
}
