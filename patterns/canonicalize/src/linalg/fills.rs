//! Padding and joining tensors that are filled with one value.

use spirula::shape::{self, Index, Slice};
use spirula::{Body, DYNAMIC, Match, NewOp, OpId, Refusal, Rewriter, Value};
use spirula_linalg as linalg;
use spirula_tensor::{self as tensor, build, padding_value};

use crate::tensor::*;

/// How many insertions are searched for the fill under them.
const MAX_INSERTIONS: usize = 64;

/// The init of the fill that gives `filled`, if that fills with `value`.
fn filled_with(body: &Body, filled: Value, value: Value) -> Result<Value, Refusal> {
    let fill = producer(body, filled, linalg::FILL)?;
    if body.operand(fill, 0) == value { Ok(body.operand(fill, 1)) } else { Err("the values differ".into()) }
}

pub(super) fn pad_of_fill(rw: &mut Rewriter, pad: OpId) -> Match {
    let value = padding_value(rw, pad).ok_or("its padding is not one value")?;
    let init = filled_with(rw, rw.operand(pad, 0), value)?;
    let (result, low, high) = (rw.result(pad, 0), rw.index_list(pad, "low"), rw.index_list(pad, "high"));
    let mut sizes = Vec::new();
    for dim in (0..low.len()).filter(|&dim| shape_of(rw, result)[dim] == DYNAMIC).collect::<Vec<_>>() {
        let inner = build::dim(rw, init, dim);
        let size = sum(rw, &[inner, low[dim], high[dim]]);
        sizes.push(spirula_arith::index_value(rw, size));
    }
    let ty = rw.ty(result);
    let empty = rw.emit(tensor::EMPTY, &sizes, ty);
    let filled = linalg::build::fill(rw, value, empty);
    replace_with_cast(rw, pad, filled)
}

pub(super) fn concat_of_fills(rw: &mut Rewriter, op: OpId) -> Match {
    let value = rw.operand(producer(rw, rw.operand(op, 0), linalg::FILL)?, 0);
    let inits = rw.operands(op).iter().map(|&input| filled_with(rw, input, value)).collect::<Result<Vec<_>, _>>()?;
    let new = NewOp::new(tensor::CONCAT).operands(&inits).attrs(rw.attrs(op)).result(rw.ty(rw.result(op, 0)));
    let joined = rw.value(new);
    let filled = linalg::build::fill(rw, value, joined);
    replace_with_cast(rw, op, filled)
}

/// Whether some dimension is known to keep two slices apart.
fn are_disjoint(a: &Slice, b: &Slice) -> bool {
    let span = |slice: &Slice, dim: usize| {
        let (first, step) = (slice.offsets[dim].as_static()?, slice.strides[dim].as_static().filter(|&step| step > 0)?);
        Some((first, first.checked_add((slice.sizes[dim].as_static()? - 1).checked_mul(step)?)?))
    };
    (0..a.sizes.len()).any(|dim| span(a, dim).zip(span(b, dim)).is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0))
}

/// Padding need not be inserted where the destination already holds its value.
pub(super) fn insert_pad_into_fill(rw: &mut Rewriter, op: OpId) -> Match {
    let (padded, dest) = (rw.operand(op, 0), rw.operand(op, 1));
    let pad = producer(rw, padded, tensor::PAD)?;
    let value = padding_value(rw, pad).ok_or("its padding is not one value")?;
    let (mut slice, low, source) = (Slice::of(rw, op), rw.index_list(pad, "low"), rw.operand(pad, 0));
    let mut amounts = low.iter().copied().chain(rw.index_list(pad, "high"));
    let has_negative = amounts.any(|amount| amount.folded(rw).as_static().is_some_and(|amount| amount < 0));
    if slice.sizes.len() != low.len() || has_negative || slice.strides.iter().any(|&step| step != Index::Static(1)) {
        return Err("it has strides, negative padding or a rank reduction".into());
    }
    let mut under = dest;
    for _ in 0..MAX_INSERTIONS {
        match producer(rw, under, tensor::INSERT_SLICE) {
            Ok(earlier) if are_disjoint(&slice, &Slice::of(rw, earlier)) => under = rw.operand(earlier, 1),
            _ => break,
        }
    }
    filled_with(rw, under, value)?;
    let start = |dim: usize| shape::sum(slice.offsets[dim].folded(rw).or_dynamic(), low[dim].folded(rw).or_dynamic());
    let end = |dim: usize| shape::sum(start(dim), shape_of(rw, source)[dim].max(1));
    if (0..low.len()).any(|dim| shape_of(rw, dest)[dim] != DYNAMIC && end(dim) > shape_of(rw, dest)[dim]) {
        return Err("the source would be out of bounds".into());
    }
    slice.offsets = slice.offsets.iter().zip(low).map(|(&offset, low)| sum(rw, &[offset, low])).collect();
    slice.sizes = build::sizes(rw, source);
    let new = build::insert_slice(rw, source, dest, &slice);
    replace_with_cast(rw, op, new)
}
