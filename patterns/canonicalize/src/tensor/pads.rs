//! Makes `tensor.pad` as static as it can be, and joins pads of one value.

use spirula::shape::{self, Index, Slice};
use spirula::{Body, DYNAMIC, Match, NewOp, OpId, Refusal, Rewriter, Value};
use spirula_tensor::{self as tensor, build, padding_value};

use super::*;

/// The low and the high padding of each dimension.
type Amounts = [Vec<Index>; 2];

fn amounts(body: &Body, pad: OpId) -> Amounts {
    ["low", "high"].map(|name| body.index_list(pad, name))
}

/// The shape of `pad`'s result, if it had this source and these amounts.
fn padded_shape(rw: &Rewriter, pad: OpId, source: &[i64], [low, high]: &Amounts) -> Result<Vec<i64>, Refusal> {
    let size = |dim: usize| shape::sum(source[dim], shape::sum(low[dim].or_dynamic(), high[dim].or_dynamic()));
    let sizes: Vec<i64> = (0..source.len()).map(size).collect();
    let are_sizes = sizes.iter().all(|&size| size >= 0 || size == DYNAMIC);
    Ok(shape::meet(&sizes, shape_of(rw, rw.result(pad, 0))).filter(|_| are_sizes).ok_or(CONTRADICTION)?)
}

/// Replaces a pad by one with the same region.
fn rebuild(rw: &mut Rewriter, pad: OpId, source: Value, [low, high]: &Amounts, shape: &[i64]) -> Match {
    let (cx, region, old_region) = (rw.cx(), rw.new_region(), rw.regions(pad)[0]);
    rw.move_blocks(old_region, region, None);
    let new = NewOp::new(tensor::PAD).attrs(rw.attrs(pad)).operand_group(&[source]).region(region);
    let new = new.index_list(cx, "static_low", low).index_list(cx, "static_high", high);
    let padded = rw.value(new.result(tensor::with_shape(cx, rw.ty(rw.result(pad, 0)), shape)));
    replace_with_cast(rw, pad, padded)
}

pub(super) fn static_pad(rw: &mut Rewriter, pad: OpId) -> Match {
    let (source, old) = (uncast(rw, rw.operand(pad, 0)), amounts(rw, pad));
    let new = old.each_ref().map(|list| folded_sizes(rw, list));
    if source == rw.operand(pad, 0) && new == old {
        return Err(NOTHING_NEW.into());
    }
    let shape = padded_shape(rw, pad, shape_of(rw, source), &new)?;
    rebuild(rw, pad, source, &new, &shape)
}

pub(super) fn cast_of_pad(rw: &mut Rewriter, cast: OpId) -> Match {
    let padded = rw.operand(cast, 0);
    producer(rw, padded, tensor::PAD)?;
    let ty = refining_cast(rw, cast)?;
    rw.only_use(padded).ok_or("the pad has other uses")?;
    rw.set_type(padded, ty);
    rw.replace(cast, &[padded]);
    Ok(())
}

/// The amounts of two pads that add the same value, of which the first may go.
fn joinable(rw: &Rewriter, first: OpId, second: OpId) -> Result<[Amounts; 2], Refusal> {
    let value = padding_value(rw, first).ok_or("its padding is not one value")?;
    if padding_value(rw, second) != Some(value) || rw.attr(first, "nofold").is_some() {
        return Err("the pads add different values, or one is `nofold`".into());
    }
    let both = [first, second].map(|pad| amounts(rw, pad));
    let is_negative = |amount: &Index| amount.folded(rw).as_static().is_some_and(|amount| amount < 0);
    if both.iter().flatten().flatten().any(is_negative) { Err("an amount is negative".into()) } else { Ok(both) }
}

pub(super) fn pad_of_pad(rw: &mut Rewriter, pad: OpId) -> Match {
    let first = producer(rw, rw.operand(pad, 0), tensor::PAD)?;
    let [inner, outer] = joinable(rw, first, pad)?;
    if rw.attr(pad, "nofold").is_some() {
        return Err("it is `nofold`".into());
    }
    let source = rw.operand(first, 0);
    let total = [0, 1].map(|end| inner[end].iter().zip(&outer[end]).map(|(&a, &b)| sum(rw, &[a, b])).collect());
    // A sum that folds may contradict the type. The program is then undefined, and any valid one may stand for it.
    let declared = shape_of(rw, rw.result(pad, 0));
    match padded_shape(rw, pad, shape_of(rw, source), &total) {
        Ok(shape) => rebuild(rw, pad, source, &total, &shape),
        Err(_) => {
            let vague = cast_to_shape(rw, source, &vec![DYNAMIC; declared.len()]);
            rebuild(rw, pad, vague, &total, declared)
        }
    }
}

/// Two pads at the high ends of different dimensions, each of a slice, are one pad of one slice. Tiling leaves these.
pub(super) fn pad_of_slice_of_pad(rw: &mut Rewriter, pad: OpId) -> Match {
    let second = producer(rw, rw.operand(pad, 0), tensor::EXTRACT_SLICE)?;
    let first_pad = producer(rw, rw.operand(second, 0), tensor::PAD)?;
    let first = producer(rw, rw.operand(first_pad, 0), tensor::EXTRACT_SLICE)?;
    let [[first_low, first_high], [low, mut high]] = joinable(rw, first_pad, pad)?;
    let (source, outer, mut slice) = (rw.operand(first, 0), Slice::of(rw, first), Slice::of(rw, second));
    let is_plain = is_all(&low, 0) && is_all(&first_low, 0) && is_all(&outer.strides, 1) && is_all(&slice.strides, 1);
    if !is_plain || shape_of(rw, source).len() != high.len() {
        return Err("it has low padding, strides or a rank reduction".into());
    }
    let (zero, between) = (Index::Static(0), shape_of(rw, rw.operand(second, 0)));
    for dim in 0..high.len() {
        if first_high[dim] != zero {
            let is_taken_whole = slice.offsets[dim] == zero && slice.sizes[dim].as_static() == Some(between[dim]);
            if high[dim] != zero || !is_taken_whole {
                return Err("a padded dimension is sliced or padded again".into());
            }
            (slice.sizes[dim], high[dim]) = (outer.sizes[dim], first_high[dim]);
        }
        if slice.offsets[dim] == zero {
            slice.offsets[dim] = outer.offsets[dim];
        } else if outer.offsets[dim] != zero {
            return Err("both slices have an offset in one dimension".into());
        }
    }
    if let Some(why) = slice.out_of_bounds(shape_of(rw, source)) {
        return Err(why.into());
    }
    let total = [low, high];
    let shape = padded_shape(rw, pad, &slice.shape(), &total)?;
    let part = build::extract_slice(rw, source, &slice);
    rebuild(rw, pad, part, &total, &shape)
}
