//! Builds linalg ops at a rewriter's point. An op has a result for each init that is a tensor.

use spirula::{AffineMap, Attr, Body, Context, NewOp, OpId, OpKind, Point, RegionId, Rewriter, Type, Value};

use crate::loops::{Loops, iterators_attr, maps_attr};
use crate::payload::Recipe;
use crate::structured::{argument_type, operand_shape};
use crate::table::Row;
use crate::{BROADCAST, FILL, GENERIC, INDEX, IteratorKind, TRANSPOSE, YIELD};

/// The parts of a `linalg.generic`, as in [`Structured`](crate::Structured).
///
/// ```
/// use spirula::{AffineMap, Rewriter, Value};
/// use spirula_linalg::{IteratorKind, build::Generic};
///
/// /// The negation of a vector.
/// fn negate(rw: &mut Rewriter, input: Value, init: Value) -> Value {
///     let maps = [AffineMap::identity(1), AffineMap::identity(1)];
///     let generic = Generic { inputs: &[input], inits: &[init], maps: &maps, iterators: &[IteratorKind::Parallel] };
///     let op = generic.build(rw, |rw, args| vec![rw.value(spirula::NewOp::new(spirula_arith::NEGF).operands(&args[..1]))]);
///     rw.result(op, 0)
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Generic<'a> {
    /// The `ins`.
    pub inputs: &'a [Value],
    /// The `outs`.
    pub inits: &'a [Value],
    /// A map for each input and then each init.
    pub maps: &'a [AffineMap],
    /// The kind of each loop.
    pub iterators: &'a [IteratorKind],
}

impl Generic<'_> {
    /// Builds the op. `fill` is called with the point in its block and the block's arguments, and returns what to yield.
    pub fn build(self, rw: &mut Rewriter, fill: impl FnOnce(&mut Rewriter, &[Value]) -> Vec<Value>) -> OpId {
        let region = region(rw, &[self.inputs, self.inits].concat(), fill);
        self.with_region(rw, region)
    }

    /// Gives an existing `linalg.generic` these parts. Its block and its results are the caller's to keep in step.
    pub fn assign_to(self, body: &mut Body, op: OpId) {
        let cx = body.cx().clone();
        let counts = [self.inputs.len() as i64, self.inits.len() as i64];
        let attrs = body.attrs(op).with(&cx, "operandSegmentSizes", cx.int_array_attr(Type::I32, counts));
        let attrs = attrs.with(&cx, "indexing_maps", maps_attr(&cx, self.maps));
        body.set_attrs(op, attrs.with(&cx, "iterator_types", iterators_attr(&cx, self.iterators)));
        body.set_operands(op, &[self.inputs, self.inits].concat());
    }

    /// Builds the op around a region that no op owns yet.
    pub fn with_region(self, rw: &mut Rewriter, region: RegionId) -> OpId {
        let cx = rw.cx();
        let new = with_operands(rw, NewOp::new(GENERIC), self.inputs, self.inits)
            .attr("indexing_maps", maps_attr(cx, self.maps))
            .attr("iterator_types", iterators_attr(cx, self.iterators));
        rw.build(new.region(region))
    }
}

/// Builds a named op whose body is implied, such as `linalg.matmul`, with a dictionary of attributes.
///
/// # Errors
///
/// Says why, if there is no such op or it has no body for these operands. Nothing is built then.
pub fn named(rw: &mut Rewriter, kind: OpKind, inputs: &[Value], init: Value, attrs: Attr) -> Result<OpId, String> {
    let row = rw.cx().op_def(kind).and_then(|def| def.interface::<&Row>()).ok_or("expected a structured op")?;
    let operands = [inputs, &[init]].concat();
    let attrs = with_default_maps(rw.cx(), row, attrs, &rw.types_of(&operands));
    let region = implied_region(rw, row, attrs, &operands)?;
    let new = with_operands(rw, NewOp::new(kind), inputs, &[init]);
    Ok(rw.build(new.attrs(attrs).region(region)))
}

/// `linalg.fill`. Gives the result, or `init` itself if that is a memref.
pub fn fill(rw: &mut Rewriter, value: Value, init: Value) -> Value {
    moving(rw, FILL, value, init, Attr::EMPTY_DICT)
}

/// `linalg.transpose`, whose dimension `i` is `permutation[i]` of the input. Gives what [`fill`] does.
pub fn transpose(rw: &mut Rewriter, input: Value, init: Value, permutation: &[usize]) -> Value {
    moving(rw, TRANSPOSE, input, init, list(rw.cx(), "permutation", permutation))
}

/// `linalg.broadcast`, where the input lacks these `dimensions` of the init. Gives what [`fill`] does.
pub fn broadcast(rw: &mut Rewriter, input: Value, init: Value, dimensions: &[usize]) -> Value {
    moving(rw, BROADCAST, input, init, list(rw.cx(), "dimensions", dimensions))
}

/// `linalg.index`, which must stand directly in the body of a structured op.
pub fn index(rw: &mut Rewriter, dim: usize) -> Value {
    rw.value(NewOp::new(INDEX).attr("dim", rw.cx().int_attr(Type::I64, dim as i64)).result(Type::INDEX))
}

fn list(cx: &Context, name: &str, numbers: &[usize]) -> Attr {
    Attr::EMPTY_DICT.with(cx, name, cx.int_array_attr(Type::I64, numbers.iter().map(|&number| number as i64)))
}

fn moving(rw: &mut Rewriter, kind: OpKind, input: Value, init: Value, attrs: Attr) -> Value {
    let op = named(rw, kind, &[input], init, attrs).expect("an op that only moves elements has a body for any type");
    rw.results(op).next().unwrap_or(init)
}

fn with_operands(rw: &Rewriter, new: NewOp, inputs: &[Value], inits: &[Value]) -> NewOp {
    let mut results = rw.types_of(inits);
    results.retain(|&ty| ty.is_tensor(rw.cx()));
    new.operand_group(inputs).operand_group(inits).results(&results)
}

/// `linalg.elementwise` holds its maps even where they are the default.
pub(crate) fn with_default_maps(cx: &Context, row: &Row, attrs: Attr, operands: &[Type]) -> Attr {
    if row.loops != Loops::Elementwise || attrs.get(cx, "indexing_maps").is_some() {
        return attrs;
    }
    let rank = operands.last().map_or(0, |&ty| operand_shape(cx, ty).len());
    attrs.with(cx, "indexing_maps", maps_attr(cx, &vec![AffineMap::identity(rank); operands.len()]))
}

pub(crate) fn implied_region(
    rw: &mut Rewriter,
    row: &Row,
    attrs: Attr,
    operands: &[Value],
) -> Result<RegionId, String> {
    let cx = rw.cx();
    let types = operands.iter().map(|&operand| argument_type(cx, rw.ty(operand))).collect();
    let recipe = Recipe::new(cx, row.payload, attrs, types)?;
    Ok(region(rw, operands, |rw, args| vec![recipe.build(rw, args)]))
}

/// A body for an op with these operands. The rewriter's point is left as it was.
pub(crate) fn region(
    rw: &mut Rewriter,
    operands: &[Value],
    fill: impl FnOnce(&mut Rewriter, &[Value]) -> Vec<Value>,
) -> RegionId {
    let types: Vec<Type> = operands.iter().map(|&operand| argument_type(rw.cx(), rw.ty(operand))).collect();
    let (outer, region) = (rw.point(), rw.new_region());
    let block = rw.append_block(region, &types);
    let args = rw.args(block).to_vec();
    let yielded = fill(rw.at(Point::End(block)), &args);
    rw.at(Point::End(block)).build(NewOp::new(YIELD).operands(&yielded));
    if let Some(point) = outer {
        rw.at(point);
    }
    region
}
