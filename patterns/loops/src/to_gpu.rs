//! `--convert-parallel-loops-to-gpu`: turns each mapped nest of `scf.parallel` into a `gpu.launch`.
//!
//! All that lies around a loop is run by each invocation that shares the loop's work. So an inner loop is spread over
//! invocations only if nothing beside it touches memory. Any other stays a loop, which one invocation runs.

use spirula::affine::{AffineExpr, AffineMap};
use spirula::eval::scalar_constant;
use spirula::{Attr, BlockId, Mapping, NewOp, OpId, Point, Result, Rewriter, Traits, Type, Value};
use spirula_affine as affine;
use spirula_arith as arith;
use spirula_gpu::{self as gpu, LoopMapping};
use spirula_scf as scf;

use crate::mapping::{MAPPING, outermost_loops};

/// How many ops deep [`constant_bound`] looks.
const MAX_DEPTH: u32 = 8;

/// One dimension of a loop.
struct Dimension {
    mapping: LoopMapping,
    lower: Value,
    upper: Value,
    step: Value,
    /// What the upper bound is at most, if it is not known before the launch.
    at_most: Option<i64>,
}

/// Converts the nests of a body. One whose outermost loop has no mapping, or reduces, stays as it is.
pub fn parallel_loops_to_gpu(rw: &mut Rewriter) -> Result<()> {
    for root in outermost_loops(rw) {
        let mut around = std::iter::successors(rw.parent_op(root), |&op| rw.parent_op(op));
        let is_in_kernel = rw.owner().is_some_and(|(outer, function)| outer.kind(function) == gpu::FUNC);
        if is_in_kernel || around.any(|op| rw.kind(op) == gpu::LAUNCH) {
            continue;
        }
        let nest = plan(rw, root)?;
        if !nest.is_empty() {
            convert(rw, root, &nest);
        }
    }
    Ok(())
}

fn body_of(rw: &Rewriter, op: OpId) -> BlockId {
    rw.entry(rw.regions(op)[0]).expect("a loop has a block")
}

/// The loops to spread, from the outside in.
fn plan(rw: &Rewriter, root: OpId) -> Result<Vec<(OpId, Vec<Dimension>)>> {
    let mut nest = Vec::new();
    let mut is_taken = [false; 6];
    let mut next = Some(root);
    while let Some(op) = next {
        let Some(dimensions) = dimensions(rw, root, op)? else { break };
        let mut processors = dimensions.iter().filter_map(|dimension| dimension.mapping.processor);
        if processors.any(|processor| std::mem::replace(&mut is_taken[processor], true)) {
            break;
        }
        nest.push((op, dimensions));
        let mut with_effects = rw.ops(body_of(rw, op)).filter(|&op| !rw.effects(op).contains(Traits::NO_EFFECT));
        next = with_effects.next().filter(|&inner| rw.kind(inner) == scf::PARALLEL && with_effects.next().is_none());
    }
    Ok(nest)
}

/// The dimensions of a loop, if the launch in place of `root` can have sizes for them.
fn dimensions(rw: &Rewriter, root: OpId, op: OpId) -> Result<Option<Vec<Dimension>>> {
    let cx = rw.cx();
    let Some(stated) = rw.attr(op, MAPPING).filter(|_| rw.results(op).len() == 0) else { return Ok(None) };
    let [lower, upper, step] = ["lowerBound", "upperBound", "step"].map(|name| rw.operand_group(op, name));
    let is_unary = |map: &AffineMap| map.inputs() == 1 && map.results.len() == 1;
    let read = |&attr: &Attr| LoopMapping::of(cx, attr).filter(|it| is_unary(&it.map) && is_unary(&it.bound));
    let mappings: Option<Vec<LoopMapping>> = stated.as_array(cx).and_then(|all| all.iter().map(read).collect());
    let mappings = mappings.filter(|mappings| mappings.len() == step.len());
    let mappings =
        mappings.ok_or_else(|| rw.error(op, "expected a `#gpu.loop_dim_map` of one index for each dimension"))?;

    let is_known = |value| !is_inside(rw, value, root) || constant(rw, value).is_some();
    let dimension = |(axis, mapping): (usize, LoopMapping)| {
        let (lower, upper, step) = (lower[axis], upper[axis], step[axis]);
        let is_spread = mapping.processor.is_some();
        if is_spread && !(is_known(lower) && is_known(step)) {
            return None;
        }
        let at_most = if is_spread && !is_known(upper) { Some(constant_bound(rw, upper, MAX_DEPTH)?) } else { None };
        Some(Dimension { mapping, lower, upper, step, at_most })
    };
    Ok(mappings.into_iter().enumerate().map(dimension).collect())
}

/// Whether a value is defined in the regions of an op.
pub(crate) fn is_inside(rw: &Rewriter, value: Value, op: OpId) -> bool {
    let owner = rw.defining_block(value).and_then(|block| rw.region_owner(rw.block_region(block)?));
    std::iter::successors(owner, |&owner| rw.parent_op(owner)).any(|owner| owner == op)
}

pub(crate) fn constant(rw: &Rewriter, value: Value) -> Option<i64> {
    scalar_constant(rw, value)?.as_int()?.to_i64()
}

/// A number that an index never exceeds, as with the size of a tile that may be cut short.
fn constant_bound(rw: &Rewriter, value: Value, depth: u32) -> Option<i64> {
    if let Some(number) = constant(rw, value) {
        return Some(number);
    }
    let op = rw.defining_op(value)?;
    let bound = |operand| constant_bound(rw, operand, depth.checked_sub(1)?);
    let scaled = |x, factor| bound(x)?.checked_mul(constant(rw, factor).filter(|&factor| factor >= 0)?);
    match (rw.kind(op), rw.operands(op)) {
        (affine::MIN, _) => {
            rw.attr(op, "map")?.as_map(rw.cx())?.results.iter().filter_map(AffineExpr::as_constant).min()
        }
        (arith::MINSI, &[a, b]) => [a, b].into_iter().filter_map(bound).min(),
        (arith::MULI, &[a, b]) => scaled(a, b).or_else(|| scaled(b, a)),
        _ => None,
    }
}

/// `outer(inner(operands))`, where `inner` has one dimension and two symbols.
fn apply(rw: &mut Rewriter, outer: &AffineMap, inner: AffineExpr, operands: [Value; 3]) -> Value {
    let result = outer.results[0].substitute(std::slice::from_ref(&inner), std::slice::from_ref(&inner));
    let map = rw.cx().map_attr(AffineMap::new(1, 2, [result]));
    rw.value(NewOp::new(affine::APPLY).operands(&operands).attr("map", map).result(Type::INDEX))
}

/// Builds, before `root`, how many ids a dimension needs.
fn launch_size(rw: &mut Rewriter, root: OpId, dimension: &Dimension) -> Value {
    let outside = |rw: &mut Rewriter, value: Value| match rw.defining_op(value).filter(|_| is_inside(rw, value, root)) {
        Some(constant) => {
            let copy = rw.clone_op(None, constant, Point::Before(root), &mut Mapping::default());
            rw.result(copy, 0)
        }
        None => value,
    };
    let upper = match dimension.at_most {
        Some(number) => arith::int_constant(rw, Type::INDEX, number),
        None => outside(rw, dimension.upper),
    };
    let operands = [upper, outside(rw, dimension.lower), outside(rw, dimension.step)];
    let count = (AffineExpr::Dim(0) - AffineExpr::Symbol(0)).ceil_div(AffineExpr::Symbol(1));
    apply(rw, &dimension.mapping.bound, count, operands)
}

fn convert(rw: &mut Rewriter, root: OpId, nest: &[(OpId, Vec<Dimension>)]) {
    let cx = rw.cx();
    let mut sizes = [arith::int_constant(rw.before(root), Type::INDEX, 1); 6];
    for dimension in nest.iter().flat_map(|(_, dimensions)| dimensions) {
        if let Some(processor) = dimension.mapping.processor {
            sizes[processor] = launch_size(rw, root, dimension);
        }
    }
    let region = rw.new_region();
    let block = rw.append_block(region, &[Type::INDEX; 12]);
    let attrs = rw.attrs(root).with(cx, MAPPING, None).with(cx, "operandSegmentSizes", None);
    let mut launch = NewOp::new(gpu::LAUNCH).attrs(attrs).operand_group(&[]);
    for size in sizes.map(Some).into_iter().chain([None; 4]) {
        launch = launch.operand_group(size.as_slice());
    }
    rw.build(launch.attr("workgroup_attributions", cx.int_attr(Type::I64, 0)).region(region));
    rw.move_op(root, Point::End(block));
    rw.at(Point::End(block)).build(NewOp::new(gpu::TERMINATOR));

    let ids = rw.args(block).to_vec();
    // From the inside out, so that the bounds of a loop are still the values that were noted.
    for (op, dimensions) in nest.iter().rev() {
        rw.before(*op);
        let indices: Vec<Value> = dimensions.iter().map(|dimension| enter(rw, dimension, &ids)).collect();
        let body = body_of(rw, *op);
        let terminator = rw.last_op(body).expect("a loop's block has a terminator");
        rw.erase(terminator);
        let point = rw.point().expect("the rewriter is in the launch");
        rw.inline_block(body, point, &indices);
        rw.erase(*op);
    }
}

/// Builds the index of a dimension, and moves the rewriter to where it is in range.
fn enter(rw: &mut Rewriter, dimension: &Dimension, ids: &[Value]) -> Value {
    let &Dimension { lower, upper, step, .. } = dimension;
    let Some(processor) = dimension.mapping.processor else {
        let block = open(rw, NewOp::new(scf::FOR).operands(&[lower, upper, step]), &[Type::INDEX]);
        return rw.args(block)[0];
    };
    let place = AffineExpr::Dim(0) * AffineExpr::Symbol(0) + AffineExpr::Symbol(1);
    let index = apply(rw, &dimension.mapping.map, place, [ids[processor], step, lower]);
    if dimension.at_most.is_some() {
        let less = rw.cx().keyword_attr(arith::CMPI, "predicate", "slt");
        let compare = NewOp::new(arith::CMPI).operands(&[index, upper]).attr("predicate", less);
        let is_in_range = rw.value(compare.result(Type::I1));
        open(rw, NewOp::new(scf::IF).operands(&[is_in_range]), &[]);
    }
    index
}

/// Builds an `scf.for` or an `scf.if` with an empty block, and moves the rewriter into that.
fn open(rw: &mut Rewriter, new: NewOp, args: &[Type]) -> BlockId {
    let region = rw.new_region();
    let block = rw.append_block(region, args);
    let otherwise = args.is_empty().then(|| rw.new_region());
    rw.build(otherwise.into_iter().fold(new.region(region), NewOp::region));
    let end = rw.at(Point::End(block)).build(NewOp::new(scf::YIELD));
    rw.at(Point::Before(end));
    block
}
