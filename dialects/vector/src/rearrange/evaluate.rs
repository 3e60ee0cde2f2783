//! What the rearranging ops and `vector.bitcast` compute.

use spirula::OpKind;
use spirula::eval::{Datum, Inputs, Stop};
use spirula::num::{Float, Int, Sign};

use super::picks::{picks_of, position};
use super::*;
use crate::integers;
use crate::shape::{Shape, check_lanes};

pub(super) fn rearranged(kind: OpKind, inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    if let Some(splat) = splat(kind, inputs) {
        return Ok(vec![splat.clone(); if kind == DEINTERLEAVE { 2 } else { 1 }]);
    }
    if let (SHAPE_CAST, [lanes @ Datum::List(_)]) = (kind, inputs.operands()) {
        return Ok(vec![lanes.clone()]);
    }
    check_lanes(inputs)?;
    let lane =
        |pick: Option<Pick>| pick.map_or(Datum::Poison, |pick| inputs.operands()[pick.operand].lane(pick.lane).clone());
    let mut lanes: Vec<Datum> = picks_of(kind, inputs).ok_or(Stop::Unknown)?.into_iter().map(lane).collect();
    Ok(match kind {
        TO_ELEMENTS => lanes,
        DEINTERLEAVE => {
            let odd = lanes.split_off(lanes.len() / 2);
            vec![Datum::list(lanes), Datum::list(odd)]
        }
        // A lane of a scalar type may be a list or an opaque value itself.
        _ if Shape::of(inputs.cx(), inputs.result_type(0)).is_none() => lanes,
        _ => vec![Datum::list(lanes)],
    })
}

/// The one value of all the lanes that an op picks, if it has one. That holds at any size and scale.
fn splat<'a>(kind: OpKind, inputs: &Inputs<'a>) -> Option<&'a Datum> {
    let cx = inputs.cx();
    let is_inside = |whole: usize| {
        let sizes = Shape::or_scalar(cx, inputs.operand_types()[whole]).sizes;
        position(kind, inputs).is_some_and(|at| at.iter().zip(sizes).all(|(index, &size)| (0..size).contains(index)))
    };
    let sources = match kind {
        EXTRACT => is_inside(0).then(|| &inputs.operands()[..1])?,
        INSERT => is_inside(1).then(|| &inputs.operands()[..2])?,
        SHUFFLE if integers(cx, inputs.attr("mask")?)?.contains(&POISON_INDEX) => return None,
        TO_ELEMENTS => return None,
        _ => inputs.operands(),
    };
    let (first, rest) = sources.split_first()?;
    let is_scalar = matches!(first, Datum::Int(_) | Datum::Float(_) | Datum::Poison);
    (is_scalar && rest.iter().all(|other| other == first)).then_some(first)
}

/// Lane 0 holds the lowest bits. A lane with a bit of poison is poison.
pub(super) fn bitcast(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let (cx, source) = (inputs.cx(), &inputs.operands()[0]);
    let [from, to] = [inputs.operand_types()[0], inputs.result_type(0)].map(|ty| Shape::or_scalar(cx, ty));
    if from.element == to.element || *source == Datum::Poison {
        return Ok(vec![source.clone()]);
    }
    let width = |shape: Shape| shape.element.bit_width(cx).filter(|&bits| bits > 0).ok_or(Stop::Unknown);
    let (from_width, to_width) = (width(from)?, width(to)?);
    let lane = |index: usize| -> Result<Datum, Stop> {
        let (from_bits, to_bits) = (from_width as usize, to_width as usize);
        let (start, end) = (index * to_bits, (index + 1) * to_bits);
        let mut bits = Int::zero(to_width);
        for part in start / from_bits..end.div_ceil(from_bits) {
            let piece = match source.lane(part) {
                Datum::Int(int) => int.clone(),
                Datum::Float(float) => float.to_bit_pattern(),
                Datum::Poison => return Ok(Datum::Poison),
                _ => return Err(Stop::Unknown),
            };
            let piece = piece.shift_right(start.saturating_sub(part * from_bits) as u32, Sign::Unsigned);
            bits = bits.or(&piece
                .resize(to_width, Sign::Unsigned)
                .shift_left((part * from_bits).saturating_sub(start) as u32));
        }
        Ok(match to.element.float_kind(cx) {
            Some(kind) => Float::from_bit_pattern(kind, &bits).into(),
            None => bits.into(),
        })
    };
    // Where whole lanes of a splat make one lane, all are the same at any size and scale.
    if !matches!(source, Datum::List(_)) && to_width % from_width == 0 {
        return Ok(vec![lane(0)?]);
    }
    check_lanes(inputs)?;
    Ok(vec![Datum::list((0..to.lanes() as usize).map(lane).collect::<Result<_, _>>()?)])
}
