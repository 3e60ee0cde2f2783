//! Edits of a `linalg.generic` that several passes make.

use spirula::shape::Index;
use spirula::{AffineExpr, AffineMap, BlockId, Body, Context, DYNAMIC, Greedy, Match, OpId, Pattern, Refusal, Result};
use spirula::{RegionId, Rewriter, Value};
use spirula_linalg::build::Generic;
use spirula_linalg::{self as linalg, Structured, loop_sizes, operand_shape};
use spirula_tensor as tensor;

/// An operand of a structured op, with the block argument that stands for its element.
#[derive(Clone)]
pub(crate) struct Operand {
    pub value: Value,
    pub map: AffineMap,
    pub element: Value,
}

pub(crate) fn structured(body: &Body, op: OpId) -> Result<Structured, Refusal> {
    Ok(Structured::of(body, op).ok_or("the op is not structured")?)
}

pub(crate) fn shape_of<'a>(rw: &Rewriter<'a>, value: Value) -> &'a [i64] {
    operand_shape(rw.cx(), rw.ty(value))
}

/// The inputs and the inits.
pub(crate) fn operands(body: &Body, op: &Structured) -> [Vec<Operand>; 2] {
    let parts = op.operands().zip(&op.maps).zip(body.args(op.block));
    let mut inputs: Vec<Operand> =
        parts.map(|((value, map), &element)| Operand { value, map: map.clone(), element }).collect();
    let inits = inputs.split_off(op.inputs.len());
    [inputs, inits]
}

/// Whether an op with just these operands would be valid, and have all its loops bounded.
pub(crate) fn bound_all_loops<'a>(body: &Body, operands: impl IntoIterator<Item = &'a Operand>) -> bool {
    let describe = |operand: &Operand| (operand.map.clone(), operand_shape(body.cx(), body.ty(operand.value)));
    let (maps, shapes): (Vec<_>, Vec<_>) = operands.into_iter().map(describe).unzip();
    !maps.is_empty() && loop_sizes(&maps, &shapes).is_some()
}

/// Whether an index that was no loop alone may become `expr`, in a dimension of this size.
///
/// A loop that alone indexes a dimension runs over all of it, while any other index may leave a part out.
pub(crate) fn keeps_bounds(expr: &AffineExpr, size: i64, loop_sizes: &[i64]) -> bool {
    expr.as_dim().is_none_or(|index| size != DYNAMIC && size == loop_sizes[index])
}

/// Gives a generic these operands, and its block an argument for each in the place of its `element`. Other arguments
/// must be unused.
pub(crate) fn set_operands(body: &mut Body, op: &Structured, inputs: &[Operand], inits: &[Operand]) {
    let old_count = body.args(op.block).len();
    for operand in inputs.iter().chain(inits) {
        let argument = body.add_arg(op.block, body.ty(operand.element), body.value_loc(operand.element));
        body.replace_uses(operand.element, argument);
    }
    body.retain_args(op.block, |index| index >= old_count);
    let values = |operands: &[Operand]| operands.iter().map(|operand| operand.value).collect::<Vec<_>>();
    let maps: Vec<AffineMap> = inputs.iter().chain(inits).map(|operand| operand.map.clone()).collect();
    Generic { inputs: &values(inputs), inits: &values(inits), maps: &maps, iterators: &op.iterators }
        .assign_to(body, op.op);
}

/// Moves the body of an op that is about to be erased into a region of its own.
pub(crate) fn take_region(body: &mut Body, op: OpId) -> RegionId {
    let region = body.new_region();
    body.move_blocks(body.regions(op)[0], region, None);
    region
}

/// Replaces each `linalg.index` of a block by what `index` builds before it for its loop.
pub(crate) fn replace_indices(rw: &mut Rewriter, block: BlockId, mut index: impl FnMut(&mut Rewriter, usize) -> Index) {
    let old: Vec<OpId> = rw.ops(block).filter(|&op| rw.kind(op) == linalg::INDEX).collect();
    for op in old {
        let dim = rw.int_attr(op, "dim").unwrap_or_default() as usize;
        let new = index(rw.before(op), dim);
        let new = spirula_arith::index_value(rw, new);
        rw.replace(op, &[new]);
    }
}

/// The sizes of a tensor, without a `tensor.dim` where the op that gives it has them as operands.
pub(crate) fn known_sizes(rw: &mut Rewriter, value: Value) -> Vec<Index> {
    match rw.defining_op(value).filter(|&op| rw.kind(op) == tensor::EXPAND_SHAPE) {
        Some(expand) => tensor::expanded_sizes(rw, expand),
        None => tensor::build::sizes(rw, value),
    }
}

/// A reshape of `tensor.empty` is as empty.
fn reshape_of_empty(rw: &mut Rewriter, op: OpId) -> Match {
    let (source, result) = (rw.operand(op, 0), rw.result(op, 0));
    rw.defining_op(source).filter(|&op| rw.kind(op) == tensor::EMPTY).ok_or("its source is not empty")?;
    let sizes = match rw.kind(op) {
        tensor::COLLAPSE_SHAPE => {
            let (sizes, groups) = (tensor::build::sizes(rw, source), spirula::shape::reassociation(rw, op));
            groups.into_iter().map(|group| product(rw, &sizes[group])).collect()
        }
        _ => known_sizes(rw, result),
    };
    let dynamic = sizes.into_iter().zip(shape_of(rw, result)).filter(|&(_, &size)| size == DYNAMIC);
    let dynamic: Vec<Value> = dynamic.map(|(size, _)| spirula_arith::index_value(rw, size)).collect();
    let ty = rw.ty(result);
    let empty = rw.emit(tensor::EMPTY, &dynamic, ty);
    rw.replace(op, &[empty]);
    Ok(())
}

fn product(rw: &mut Rewriter, sizes: &[Index]) -> Index {
    let total =
        (0..sizes.len() as u32).map(AffineExpr::Symbol).fold(AffineExpr::Constant(1), |total, size| total * size);
    spirula_affine::build::apply(rw, &AffineMap::new(0, sizes.len(), [total]), sizes)
}

/// A driver for a pass's own patterns, which also canonicalizes the tensor ops that they leave.
pub(crate) fn driver(cx: &Context, own: impl IntoIterator<Item = Pattern>) -> Result<Greedy> {
    let empties = [("collapse_of_empty", tensor::COLLAPSE_SHAPE), ("expand_of_empty", tensor::EXPAND_SHAPE)];
    let empties = empties.map(|(name, kind)| Pattern::new(name, kind, reshape_of_empty));
    Ok(Greedy::new(spirula_canonicalize::tensor_patterns(cx)?.into_iter().chain(empties).chain(own)))
}
