//! The natives about the shapes of vectors and the numbers of their lanes.

use spirula::rules::RuleSet;
use spirula::{OpId, Type, View};
use spirula_vector::{self as vector, Dimension, Shape};

/// The most lanes that a rule lists.
pub(super) const MAX_LISTED: i64 = 1 << 16;

pub(super) const ONE: Dimension = (1, false);

pub(super) fn add_natives(rules: &mut RuleSet) {
    rules.native("dims", |view: View, ty: Type| {
        Vec::from_iter(shape(view, ty).dimensions().map(|(size, is_scalable)| if is_scalable { -size } else { size }))
    });
    rules.native("vector_with", |view: View, sizes: Vec<i64>, like: Type| {
        vector::vector_type(view.cx(), sizes.into_iter().map(|size| (size.abs(), size < 0)), like.element(view.cx()))
    });
    rules.native("leading_ones", |view: View, ty: Type| {
        shape(view, ty).dimensions().take_while(|&dim| dim == ONE).count()
    });
    rules.native("has_same_lanes", |view: View, a: Type, b: Type| {
        let count = lane_count(shape(view, a).dimensions());
        count.is_some() && count == lane_count(shape(view, b).dimensions())
    });
    rules.native("can_broadcast", |view: View, from: Type, to: Type| can_broadcast(shape(view, from), shape(view, to)));
    rules.native("lane_at", |_: View, sizes: Vec<i64>, position: Vec<i64>| {
        sizes.iter().zip(position).try_fold(0_i64, |lane, (&size, index)| lane.checked_mul(size)?.checked_add(index))
    });
    rules.native("position_of", |_: View, sizes: Vec<i64>, lane: i64| position_of(&sizes, lane));
    rules.native("inverse", inverse);
    rules.native("is_broadcast", is_broadcast);
    rules.native("repeats_alike", repeats_alike);
    rules.native("kept_dims", kept_dims);
    rules.native("picked_lanes", picked_lanes);
}

fn shape(view: View<'_>, ty: Type) -> Shape<'_> {
    Shape::or_scalar(view.cx(), ty)
}

/// The product of some dimensions: its value at a scale of one, and the power of the scale in it.
fn lane_count(dimensions: impl IntoIterator<Item = Dimension>) -> Option<(i64, usize)> {
    let times = |(lanes, power): (i64, usize), (size, is_scalable): Dimension| {
        Some((lanes.checked_mul(size)?, power + usize::from(is_scalable)))
    };
    dimensions.into_iter().try_fold((1, 0), times)
}

fn can_broadcast(from: Shape, to: Shape) -> bool {
    let fits = |(from, to): (Dimension, Dimension)| from == to || from == ONE;
    from.rank() <= to.rank() && from.dimensions().rev().zip(to.dimensions().rev()).all(fits)
}

/// The position of a lane in a shape, if that is fixed.
pub(super) fn position_of(sizes: &[i64], mut lane: i64) -> Option<Vec<i64>> {
    let mut position = vec![0; sizes.len()];
    for (index, &size) in position.iter_mut().zip(sizes).rev() {
        *index = lane.checked_rem(size).filter(|_| size > 0)?;
        lane /= size;
    }
    Some(position)
}

/// The permutation that undoes `order`.
fn inverse(_: View, order: Vec<usize>) -> Option<Vec<usize>> {
    let mut inverse = vec![0; order.len()];
    for (place, from) in order.into_iter().enumerate() {
        *inverse.get_mut(from)? = place;
    }
    Some(inverse)
}

/// Whether a broadcast or a shape cast changes the type, and does what a broadcast between its types does.
fn is_broadcast(view: View, op: OpId) -> bool {
    let [from, to] = [view.operand(op, 0), view.result(op, 0)].map(|value| shape(view, view.ty(value)));
    from != to && can_broadcast(from, to)
}

/// The runs of dimensions that a broadcast takes from its source or repeats it along, each with its number of lanes.
fn runs(from: Shape, to: Shape) -> Option<Vec<(bool, (i64, usize))>> {
    if !can_broadcast(from, to) {
        return None;
    }
    let sources = from.dimensions().rev().chain(std::iter::repeat(ONE));
    let dimensions = to.dimensions().rev().zip(sources).filter(|&(own, _)| own != ONE);
    let dimensions: Vec<(bool, Dimension)> = dimensions.map(|(own, source)| (own == source, own)).collect();
    let runs = dimensions.chunk_by(|a, b| a.0 == b.0);
    runs.map(|run| Some((run[0].0, lane_count(run.iter().map(|entry| entry.1))?))).collect()
}

/// Whether the broadcasts of `source` to two types have the same lanes in the same order.
fn repeats_alike(view: View, source: Type, a: Type, b: Type) -> Option<bool> {
    let [source, a, b] = [source, a, b].map(|ty| shape(view, ty));
    Some(runs(source, a)? == runs(source, b)?)
}

/// The dimensions of `from` that make up `to`, if the others have one lane.
fn kept_dims(view: View, from: Type, to: Type) -> Option<Vec<usize>> {
    let mut wanted = shape(view, to).dimensions().peekable();
    let mut kept = Vec::new();
    for (place, dimension) in shape(view, from).dimensions().enumerate() {
        if wanted.next_if_eq(&dimension).is_some() {
            kept.push(place);
        } else if dimension != ONE {
            return None;
        }
    }
    wanted.next().is_none().then_some(kept)
}

/// For each lane of the result of an op with one operand, the lane of that operand which it is.
fn picked_lanes(view: View, op: OpId) -> Option<Vec<usize>> {
    if shape(view, view.ty(view.result(op, 0))).lanes() > MAX_LISTED {
        return None;
    }
    vector::picks(&view, op)?.into_iter().map(|pick| Some(pick?.lane)).collect()
}
