//! Replaces the ops of a kernel that others say as well: those of `affine`, `scf.forall`, and the hints of `memref`.
//!
//! An `scf.forall` with a `mapping` is shared out among workgroups, subgroups or invocations. Each runs all of any other.

use spirula::shape::Index;
use spirula::{NewOp, OpId, OpKind, Point, Result, Rewriter, Type, Value, ensure};
use spirula_arith::{self as arith, index_value};
use spirula_gpu as gpu;
use spirula_loops::{Division, foralls_to_parallel, lower_affine};
use spirula_memref as memref;
use spirula_scf::build::{Bounds, if_then, loop_nest};
use spirula_scf::{FORALL, Forall};

use crate::build::Build;

const AXES: [&str; 3] = ["x", "y", "z"];

pub(crate) fn lower(rw: &mut Rewriter) -> Result<()> {
    lower_affine(rw, Division::ByShifts)?;
    let kinds = [FORALL, memref::ALLOCA_SCOPE, memref::DISTINCT_OBJECTS, memref::PREFETCH];
    let ops = Vec::from_iter(rw.walk().filter(|&op| kinds.contains(&rw.kind(op))));
    // Inner loops go first, while they can still see the mappings of those around them.
    for &op in ops.iter().rev() {
        match rw.kind(op) {
            FORALL => distribute(rw, op)?,
            memref::ALLOCA_SCOPE => {
                let results = inline_body(rw, op, Point::Before(op), &[]);
                rw.replace(op, &results);
            }
            memref::DISTINCT_OBJECTS => {
                let operands = rw.operands(op).to_vec();
                rw.replace(op, &operands);
            }
            _ => rw.erase(op),
        }
    }
    if ops.is_empty() { Ok(()) } else { foralls_to_parallel(rw) }
}

/// Moves the ops of an op's one block to a point, and gives the operands of its terminator.
fn inline_body(rw: &mut Rewriter, op: OpId, at: Point, args: &[Value]) -> Vec<Value> {
    let block = rw.entry(rw.regions(op)[0]).expect("the verifier has seen the block");
    let end = rw.last_op(block).expect("the verifier has seen the terminator");
    rw.inline_block(block, at, args);
    let yielded = rw.operands(end).to_vec();
    rw.erase(end);
    yielded
}

/// Who runs the points of a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Workgroups,
    Subgroups,
    Invocations,
}

/// What a loop's `mapping` says.
struct Mapping {
    level: Level,
    /// Whether it has `linear_dim_N` in place of `x`, `y` and `z`.
    is_linear: bool,
    /// For each dimension of the loop, the number of its axis, or its `N`.
    axes: Vec<usize>,
}

fn mapping(rw: &Rewriter, op: OpId) -> Result<Option<Mapping>> {
    let cx = rw.cx();
    let mut found: Option<Mapping> = None;
    for &attr in rw.attr(op, "mapping").and_then(|list| list.as_array(cx)).unwrap_or_default() {
        let text = cx.display(attr);
        let refuse = || {
            let known = "#gpu.block, #gpu.warp and #gpu.thread";
            rw.error(op, format_args!("cannot be lowered with the mapping {text}: only {known} can"))
        };
        let (level, name) = match text.strip_suffix('>').and_then(|text| text.split_once('<')) {
            Some(("#gpu.block", name)) => (Level::Workgroups, name),
            Some(("#gpu.warp", name)) => (Level::Subgroups, name),
            Some(("#gpu.thread", name)) => (Level::Invocations, name),
            _ => return Err(refuse()),
        };
        let linear = name.strip_prefix("linear_dim_").and_then(|number| number.parse().ok());
        let axis = linear.or(AXES.iter().position(|&axis| axis == name)).ok_or_else(refuse)?;
        let mapping = found.get_or_insert(Mapping { level, is_linear: linear.is_some(), axes: Vec::new() });
        let is_alike = mapping.level == level && mapping.is_linear == linear.is_some();
        ensure!(
            rw,
            op,
            is_alike && !mapping.axes.contains(&axis),
            "cannot be lowered: its mapping mixes kinds or repeats an axis"
        );
        mapping.axes.push(axis);
    }
    Ok(found)
}

/// Makes each workgroup, subgroup or invocation run every so manyth point of a mapped loop, from its own number on.
fn distribute(rw: &mut Rewriter, op: OpId) -> Result<()> {
    let forall = Forall::of(rw, op);
    ensure!(rw, op, forall.outputs.is_empty(), "cannot be lowered while it works on tensors; bufferize it first");
    let Some(Mapping { level, is_linear, axes }) = mapping(rw, op)? else { return Ok(()) };
    for outer in std::iter::successors(rw.parent_op(op), |&op| rw.parent_op(op)).filter(|&op| rw.kind(op) == FORALL) {
        let is_finer =
            mapping(rw, outer)?.is_none_or(|outer| outer.level == Level::Workgroups && level != Level::Workgroups);
        ensure!(
            rw,
            op,
            is_finer,
            "cannot be lowered: a loop around it is already mapped to the same level, or within a workgroup"
        );
    }
    rw.before(op);
    let [ids, counts] = ids_and_counts(rw, level);
    let values = |rw: &mut Rewriter, list: &[Index]| Vec::from_iter(list.iter().map(|&index| index_value(rw, index)));
    let [lower, upper, step] = [&forall.lower, &forall.upper, &forall.step].map(|list| values(rw, list));
    let dims = (0..axes.len()).map(|dim| Bounds { lower: lower[dim], upper: upper[dim], step: step[dim] });
    let body = |rw: &mut Rewriter, indices: &[Value]| {
        let here = rw.point().expect("the rewriter is in the innermost loop");
        inline_body(rw, op, here, indices);
    };
    if is_linear || level == Level::Subgroups {
        share_in_a_line(rw, dims.zip(axes).collect(), ids, counts, body);
    } else {
        share_by_axis(rw, dims.zip(axes).collect(), ids, counts, body);
    }
    if level != Level::Workgroups {
        rw.build(NewOp::new(gpu::BARRIER));
    }
    rw.erase(op);
    Ok(())
}

/// The own number along each axis, and how many there are. Subgroups lie along one axis only.
fn ids_and_counts(rw: &mut Rewriter, level: Level) -> [[Value; 3]; 2] {
    let kinds = match level {
        Level::Workgroups => [gpu::BLOCK_ID, gpu::GRID_DIM],
        Level::Invocations => [gpu::THREAD_ID, gpu::BLOCK_DIM],
        Level::Subgroups => {
            let [id, count] = [gpu::SUBGROUP_ID, gpu::NUM_SUBGROUPS].map(|kind| rw.emit(kind, &[], Type::INDEX));
            let [zero, one] = [0, 1].map(|number| rw.int(Type::INDEX, number));
            return [[id, zero, zero], [count, one, one]];
        }
    };
    kinds.map(|kind| AXES.map(|axis| along(rw, kind, axis)))
}

fn along(rw: &mut Rewriter, kind: OpKind, axis: &str) -> Value {
    let dimension = rw.cx().keyword_attr(kind, "dimension", axis);
    rw.value(NewOp::new(kind).attr("dimension", dimension).result(Type::INDEX))
}

/// `start + count * step`
fn advance(rw: &mut Rewriter, start: Value, count: Value, step: Value) -> Value {
    let distance = rw.apply(arith::MULI, &[count, step]);
    rw.apply(arith::ADDI, &[start, distance])
}

/// Along an axis that no dimension is mapped to, only the first takes part.
fn share_by_axis(
    rw: &mut Rewriter,
    dims: Vec<(Bounds, usize)>,
    ids: [Value; 3],
    counts: [Value; 3],
    body: impl FnOnce(&mut Rewriter, &[Value]),
) {
    let mut takes_part = rw.int(Type::I1, 1);
    for unmapped in (0..3).filter(|&axis| dims.iter().all(|dim| dim.1 != axis)) {
        let is_first = rw.compare_to("eq", ids[unmapped], 0);
        takes_part = rw.apply(arith::ANDI, &[takes_part, is_first]);
    }
    let own = |&(Bounds { lower, upper, step }, axis): &(Bounds, usize)| Bounds {
        lower: advance(rw, lower, ids[axis], step),
        upper,
        step: rw.apply(arith::MULI, &[counts[axis], step]),
    };
    let own = Vec::from_iter(dims.iter().map(own));
    if_then(rw, takes_part, &[], |rw| loop_nest(rw, &own, &[], |rw, indices, _| body(rw, indices)));
}

/// The points are numbered with the dimension of `linear_dim_0` changing fastest.
fn share_in_a_line(
    rw: &mut Rewriter,
    dims: Vec<(Bounds, usize)>,
    ids: [Value; 3],
    counts: [Value; 3],
    body: impl FnOnce(&mut Rewriter, &[Value]),
) {
    let row = advance(rw, ids[1], ids[2], counts[1]);
    let own = advance(rw, ids[0], row, counts[0]);
    let product = |rw: &mut Rewriter, factors: &[Value]| {
        factors[1..].iter().fold(factors[0], |a, &b| rw.apply(arith::MULI, &[a, b]))
    };
    let trips = |&(Bounds { lower, upper, step }, _): &(Bounds, usize)| {
        let end = rw.apply(arith::MAXSI, &[lower, upper]);
        let distance = rw.apply(arith::SUBI, &[end, lower]);
        rw.apply(arith::CEILDIVUI, &[distance, step])
    };
    let trips = Vec::from_iter(dims.iter().map(trips));
    let points = Bounds { lower: own, upper: product(rw, &trips), step: product(rw, &counts) };
    let mut fastest_first = Vec::from_iter(0..dims.len());
    fastest_first.sort_by_key(|&dim| dims[dim].1);
    loop_nest(rw, &[points], &[], |rw, point, _| {
        let (mut rest, mut indices) = (point[0], trips.clone());
        for dim in fastest_first {
            let trip = rw.apply(arith::REMUI, &[rest, trips[dim]]);
            rest = rw.apply(arith::DIVUI, &[rest, trips[dim]]);
            indices[dim] = advance(rw, dims[dim].0.lower, trip, dims[dim].0.step);
        }
        body(rw, &indices);
    });
}
