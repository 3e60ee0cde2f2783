//! Makes slices as static as constants and casts allow. One that would then be out of bounds is left as it is.

use spirula::shape::{Index, Slice, dropped_dims};
use spirula::{Match, NewOp, OpId, Refusal, Rewriter, Value};
use spirula_tensor as tensor;

use super::*;

/// The op's slice with its constants folded and with the sizes that `known` has for `part`, and the shape of `part` then.
fn refined(rw: &Rewriter, op: OpId, whole: Value, part: Value, known: &[i64]) -> Result<(Slice, Vec<i64>), Refusal> {
    let old = Slice::of(rw, op);
    let dropped = dropped_dims(&old.shape(), shape_of(rw, part)).ok_or(CONTRADICTION)?;
    let mut slice = old.folded(rw);
    let mut kept: Vec<&mut Index> =
        slice.sizes.iter_mut().zip(dropped).filter(|pair| !pair.1).map(|pair| pair.0).collect();
    take_static(kept.iter_mut().map(|size| &mut **size), known)?;
    let shape = kept.iter().map(|size| size.or_dynamic()).collect();
    slice.out_of_bounds(shape_of(rw, whole)).map_or(Ok((slice, shape)), |why| Err(why.into()))
}

fn extract(rw: &mut Rewriter, like: OpId, source: Value, slice: &Slice, shape: &[i64]) -> Value {
    let ty = tensor::with_shape(rw.cx(), rw.ty(rw.result(like, 0)), shape);
    let new = NewOp::new(tensor::EXTRACT_SLICE).attrs(rw.attrs(like)).operand_group(&[source]).result(ty);
    rw.value(slice.add_to(rw.cx(), new))
}

pub(super) fn static_extract(rw: &mut Rewriter, op: OpId) -> Match {
    let source = uncast(rw, rw.operand(op, 0));
    if rw.operands(op) == [source] {
        return Err(NOTHING_NEW.into());
    }
    let (slice, shape) = refined(rw, op, source, rw.result(op, 0), &[])?;
    if source == rw.operand(op, 0) && slice == Slice::of(rw, op) {
        return Err(NOTHING_NEW.into());
    }
    let new = extract(rw, op, source, &slice, &shape);
    replace_with_cast(rw, op, new)
}

pub(super) fn cast_of_extract(rw: &mut Rewriter, cast: OpId) -> Match {
    let part = rw.operand(cast, 0);
    let op = producer(rw, part, tensor::EXTRACT_SLICE)?;
    refining_cast(rw, cast)?;
    let source = rw.operand(op, 0);
    let (slice, shape) = refined(rw, op, source, part, shape_of(rw, rw.result(cast, 0)))?;
    let new = extract(rw, op, source, &slice, &shape);
    replace_with_cast(rw, cast, new)
}

/// For `tensor.insert_slice` and `tensor.parallel_insert_slice`.
pub(super) fn static_insert(rw: &mut Rewriter, op: OpId) -> Match {
    let (part, is_parallel) = (rw.operand(op, 0), rw.kind(op) == tensor::PARALLEL_INSERT_SLICE);
    let (source, dest) =
        (uncast(rw, part), if is_parallel { rw.operand(op, 1) } else { uncast(rw, rw.operand(op, 1)) });
    let (slice, shape) = refined(rw, op, dest, part, shape_of(rw, source))?;
    if rw.operands(op)[..2] == [source, dest] && slice == Slice::of(rw, op) {
        return Err(NOTHING_NEW.into());
    }
    // The terminator of `scf.forall` may hold nothing but insertions.
    let place = rw.parent_op(op).filter(|_| is_parallel).unwrap_or(op);
    let source = cast_to_shape(rw.before(place), source, &shape);
    let new = NewOp::new(rw.kind(op)).attrs(rw.attrs(op)).operand_group(&[source]).operand_group(&[dest]);
    let new = slice.add_to(rw.cx(), new);
    if is_parallel {
        rw.before(op).build(new);
        rw.erase(op);
        return Ok(());
    }
    let ty = rw.ty(dest);
    let inserted = rw.value(new.result(ty));
    replace_with_cast(rw, op, inserted)
}
