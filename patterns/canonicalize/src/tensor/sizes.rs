//! Makes the types of `tensor.empty`, `tensor.generate` and `tensor.concat` as static as they can be.

use spirula::shape::{self, Index};
use spirula::{DYNAMIC, Match, OpId, Rewriter};
use spirula_tensor as tensor;

use super::*;

/// For an op whose operands are the dynamic sizes of its result.
pub(super) fn static_result(rw: &mut Rewriter, op: OpId) -> Match {
    let old = shape_of(rw, rw.result(op, 0));
    let (shape, dynamic) = Index::split(&folded_sizes(rw, &Index::merge(old.iter().copied(), rw.operands(op))));
    if shape == old {
        return Err(NOTHING_NEW.into());
    }
    rw.set_operands(op, &dynamic);
    refine_result(rw, op, 0, &shape);
    Ok(())
}

pub(super) fn cast_of_empty(rw: &mut Rewriter, cast: OpId) -> Match {
    let source = rw.operand(cast, 0);
    let (empty, ty) = (producer(rw, source, tensor::EMPTY)?, refining_cast(rw, cast)?);
    let mut sizes = Index::merge(shape_of(rw, source).iter().copied(), rw.operands(empty));
    take_static(&mut sizes, shape_of(rw, rw.result(cast, 0)))?;
    let new = rw.emit(tensor::EMPTY, &Index::split(&sizes).1, ty);
    replace_with_cast(rw, cast, new)
}

/// All operands and the result agree in every dimension but the one that is joined.
pub(super) fn static_concat(rw: &mut Rewriter, op: OpId) -> Match {
    let (inputs, declared) = (rw.operands(op).to_vec(), shape_of(rw, rw.result(op, 0)));
    let dim = rw.int_attr(op, "dim").unwrap_or_default() as usize;
    let with_size = |shape: &[i64], size| [&shape[..dim], &[size], &shape[dim + 1..]].concat();
    let (mut common, mut total) = (declared.to_vec(), 0);
    for &input in &inputs {
        common = shape::meet(&common, &with_size(shape_of(rw, input), DYNAMIC)).ok_or(CONTRADICTION)?;
        total = shape::sum(total, shape_of(rw, input)[dim]);
    }
    let joined = shape::meet(&common, &with_size(&common, total)).ok_or(CONTRADICTION)?;
    let shapes: Vec<Vec<i64>> = inputs.iter().map(|&input| with_size(&common, shape_of(rw, input)[dim])).collect();
    if joined == declared && inputs.iter().zip(&shapes).all(|(&input, shape)| shape_of(rw, input) == shape) {
        return Err(NOTHING_NEW.into());
    }
    let inputs: Vec<_> = inputs.iter().zip(&shapes).map(|(&input, shape)| cast_to_shape(rw, input, shape)).collect();
    rw.set_operands(op, &inputs);
    refine_result(rw, op, 0, &joined);
    Ok(())
}
