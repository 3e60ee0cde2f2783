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
    rules.native("position_of", |_: View, sizes: Vec<i64>, lane: i64| position_of(&sizes, lane));
    rules.native("repeats_alike", repeats_alike);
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

/// The position of a lane in a shape, if that is fixed.
pub(super) fn position_of(sizes: &[i64], mut lane: i64) -> Option<Vec<i64>> {
    let mut position = vec![0; sizes.len()];
    for (index, &size) in position.iter_mut().zip(sizes).rev() {
        *index = lane.checked_rem(size).filter(|_| size > 0)?;
        lane /= size;
    }
    Some(position)
}

/// The runs of dimensions that a valid broadcast takes from its source or repeats it along, each with its number of lanes.
fn runs(from: Shape, to: Shape) -> Option<Vec<(bool, (i64, usize))>> {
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

/// For each lane of the result of an op with one operand, the lane of that operand which it is.
fn picked_lanes(view: View, op: OpId) -> Option<Vec<usize>> {
    if shape(view, view.ty(view.result(op, 0))).lanes() > MAX_LISTED {
        return None;
    }
    vector::picks(&view, op)?.into_iter().map(|pick| Some(pick?.lane)).collect()
}
