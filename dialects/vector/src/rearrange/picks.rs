//! Which lane of which operand each lane of a rearranging op's results is.

use spirula::eval::Inputs;
use spirula::{Body, DYNAMIC, OpId, OpKind};

use super::*;
use crate::shape::{MAX_LANES, Shape, lane_at, strided_lanes, strides};
use crate::{integers, with_inputs};

/// A lane of one of an op's operands. A scalar has one lane.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Pick {
    /// The operand's index.
    pub operand: usize,
    /// The lane's number.
    pub lane: usize,
}

/// Where each lane of an op's results comes from, the first result's lanes first. A lane that is poison has no pick.
///
/// There is no answer for an op that does more than move lanes, or that has a dynamic position or a scalable vector.
pub fn picks(body: &Body, op: OpId) -> Option<Vec<Option<Pick>>> {
    let can_list = body.inputs(op).chain(body.results(op)).all(|value| {
        let shape = Shape::or_scalar(body.cx(), body.ty(value));
        shape.is_fixed() && shape.lanes() <= MAX_LANES
    });
    can_list.then(|| with_inputs(body, op, &[], |inputs| picks_of(body.kind(op), &inputs)))?
}

/// The position of an extract or an insert, if the values of the dynamic indices are there. Poison counts as -1.
pub(super) fn position(kind: OpKind, inputs: &Inputs) -> Option<Vec<i64>> {
    let mut dynamic = inputs.operands().iter().skip(if kind == INSERT { 2 } else { 1 });
    let resolve = |index| match index {
        DYNAMIC => dynamic.next().map(|value| value.as_int().and_then(|int| int.to_i64()).unwrap_or(POISON_INDEX)),
        known => Some(known),
    };
    inputs.attr("static_position")?.as_int_array(inputs.cx())?.map(resolve).collect()
}

/// The first lane at a position, if that lies inside the vector.
fn first_lane(sizes: &[i64], position: &[i64]) -> Option<usize> {
    let is_inside = position.iter().zip(sizes).all(|(index, &size)| (0..size).contains(index));
    is_inside.then(|| lane_at(sizes, position.iter().copied().chain(std::iter::repeat(0))))
}

fn from(operand: usize, lanes: impl IntoIterator<Item = usize>) -> Vec<Option<Pick>> {
    lanes.into_iter().map(|lane| Some(Pick { operand, lane })).collect()
}

/// The `count` lanes of the second operand, with those of the first in these places.
fn inserted(count: usize, places: impl IntoIterator<Item = usize>) -> Vec<Option<Pick>> {
    let mut picks = from(1, 0..count);
    for (lane, place) in places.into_iter().enumerate() {
        picks[place] = Some(Pick { operand: 0, lane });
    }
    picks
}

/// As [`picks`], at a scale of one. The caller has checked that the lanes are few enough to list.
pub(super) fn picks_of(kind: OpKind, inputs: &Inputs) -> Option<Vec<Option<Pick>>> {
    let cx = inputs.cx();
    let source = Shape::or_scalar(cx, *inputs.operand_types().first()?);
    let result = Shape::or_scalar(cx, inputs.result_type(0));
    let [source_count, count] = [source, result].map(|shape| shape.lanes() as usize);
    let numbers = |name| integers(cx, inputs.attr(name)?);
    let run = |start: Option<usize>, length, whole| {
        let start = start?;
        Some(start..start.checked_add(length).filter(|&end| end <= whole)?)
    };
    let extract = |start| run(start, count, source_count).map_or(vec![None; count], |lanes| from(0, lanes));
    let insert = |start| run(start, source_count, count).map_or(vec![None; count], |lanes| inserted(count, lanes));
    Some(match kind {
        SHAPE_CAST | TO_ELEMENTS => from(0, 0..source_count),
        FROM_ELEMENTS => (0..count).map(|operand| Some(Pick { operand, lane: 0 })).collect(),
        INTERLEAVE => (0..count).map(|lane| Some(Pick { operand: lane % 2, lane: lane / 2 })).collect(),
        DEINTERLEAVE => from(0, (0..source_count).step_by(2).chain((1..source_count).step_by(2))),
        EXTRACT => extract(first_lane(source.sizes, &position(kind, inputs)?)),
        INSERT => insert(first_lane(result.sizes, &position(kind, inputs)?)),
        SCALABLE_EXTRACT => extract(inputs.attr("pos")?.as_int(cx)?.try_into().ok()),
        SCALABLE_INSERT => insert(inputs.attr("pos")?.as_int(cx)?.try_into().ok()),
        BROADCAST => {
            let mut steps = vec![0; result.rank() - source.rank()];
            let own = strides(source.sizes).into_iter().zip(source.sizes);
            steps.extend(own.map(|(stride, &size)| if size == 1 { 0 } else { stride }));
            from(0, strided_lanes(result.sizes, 0, &steps))
        }
        TRANSPOSE => {
            let own = strides(source.sizes);
            let steps: Vec<usize> = numbers("permutation")?.into_iter().map(|axis| own[axis as usize]).collect();
            from(0, strided_lanes(result.sizes, 0, &steps))
        }
        EXTRACT_STRIDED_SLICE => {
            let start = first_lane(source.sizes, &numbers("offsets")?)?;
            from(0, strided_lanes(result.sizes, start, &strides(source.sizes)))
        }
        INSERT_STRIDED_SLICE => {
            let start = first_lane(result.sizes, &numbers("offsets")?)?;
            let steps = &strides(result.sizes)[result.rank() - source.rank()..];
            inserted(count, strided_lanes(source.sizes, start, steps))
        }
        SHUFFLE => {
            let rows = numbers("mask")?;
            let length = count / rows.len();
            let pick = |lane: usize| {
                let joined = usize::try_from(rows[lane / length]).ok()? * length + lane % length;
                let second = joined.checked_sub(source_count);
                Some(second.map_or(Pick { operand: 0, lane: joined }, |lane| Pick { operand: 1, lane }))
            };
            (0..count).map(pick).collect()
        }
        _ => return None,
    })
}
