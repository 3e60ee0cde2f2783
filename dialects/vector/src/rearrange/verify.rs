//! Checks that the shapes of an op's operands and results fit its attributes and each other.

use spirula::{DYNAMIC, OpId, Result, Value, View, ensure};

use super::POISON_INDEX;
use super::syntax::shuffled;
use crate::shape::{Shape, shape_of, vector_type};

/// The shapes of the first operand and of the result, which have the same lanes.
fn sides(view: View<'_>, op: OpId) -> Result<[Shape<'_>; 2]> {
    let [source, result] = [view.operand(op, 0), view.result(op, 0)].map(|value| shape_of(view, value));
    ensure!(
        view,
        op,
        source.element == result.element,
        "failed to verify that source operand and result have same element type"
    );
    Ok([source, result])
}

/// The numbers in an `array<i64>`, or in an array of `i64` attributes.
fn numbers(view: View, op: OpId, name: &str) -> Result<Vec<i64>> {
    view.attr(op, name).and_then(|attr| crate::integers(view.cx(), attr)).ok_or_else(|| {
        view.error(op, format_args!("attribute '{name}' failed to satisfy constraint: 64-bit integer array attribute"))
    })
}

pub(crate) fn bitcast(view: View, op: OpId) -> Result<()> {
    let [source, result] = [view.operand(op, 0), view.result(op, 0)].map(|value| shape_of(view, value));
    ensure!(view, op, source.rank() == result.rank(), "failed to verify that all of {{source, result}} have same rank");
    let differs = (0..source.rank().saturating_sub(1)).find(|&index| source.sizes[index] != result.sizes[index]);
    differs.map_or(Ok(()), |index| Err(view.error(op, format_args!("dimension size mismatch at: {index}"))))?;
    let is_equal = source.row_bits(view.cx()).zip(result.row_bits(view.cx())).is_none_or(|(from, to)| from == to);
    ensure!(view, op, is_equal, "source/result bitwidth of the minor 1-D vectors must be equal");
    Ok(())
}

pub(crate) fn broadcast(view: View, op: OpId) -> Result<()> {
    let [source, result] = sides(view, op)?;
    ensure!(view, op, source.rank() <= result.rank(), "source rank higher than destination rank");
    for (from, to) in source.dimensions().rev().zip(result.dimensions().rev()) {
        let stretches = from == (1, false) || (from == (1, true) && to.1);
        ensure!(view, op, from == to || stretches, "dimension mismatch ({} vs. {})", from.0, to.0);
    }
    Ok(())
}

/// Checks that `part` is what lies at the op's position in `whole`.
fn position(view: View, op: OpId, whole: Shape, part: Shape) -> Result<()> {
    let position = numbers(view, op, "static_position")?;
    let dynamic = position.iter().filter(|&&index| index == DYNAMIC).count();
    ensure!(
        view,
        op,
        dynamic == view.operand_group(op, "dynamic_position").len(),
        "mismatch between dynamic and static positions"
    );
    ensure!(
        view,
        op,
        position.len() <= whole.rank(),
        "expected position attribute of rank no greater than vector rank"
    );
    let fits = whole.dimensions().skip(position.len()).eq(part.dimensions());
    ensure!(view, op, fits, "expected the dimensions after the position to be those of the scalar or smaller vector");
    for ((index, &size), number) in position.into_iter().zip(whole.sizes).zip(1..) {
        ensure!(
            view,
            op,
            index == DYNAMIC || (POISON_INDEX..size).contains(&index),
            "expected position attribute #{number} to be a non-negative integer smaller than the corresponding vector dimension or poison (-1)"
        );
    }
    Ok(())
}

pub(crate) fn extract(view: View, op: OpId) -> Result<()> {
    let [source, result] = sides(view, op)?;
    let is_vector = Shape::of(view.cx(), view.ty(view.result(op, 0))).is_some();
    ensure!(view, op, result.rank() > 0 || !is_vector, "expected a scalar instead of a 0-d vector as the result type");
    let is_lone_lane = result.sizes == [1] && numbers(view, op, "static_position")?.len() == source.rank();
    position(view, op, source, if is_lone_lane { Shape::or_scalar(view.cx(), result.element) } else { result })
}

pub(crate) fn insert(view: View, op: OpId) -> Result<()> {
    let [stored, result] = sides(view, op)?;
    let is_vector = Shape::of(view.cx(), view.ty(view.operand(op, 0))).is_some();
    ensure!(
        view,
        op,
        stored.rank() > 0 || !is_vector,
        "expected a scalar instead of a 0-d vector as the source operand"
    );
    position(view, op, result, stored)
}

/// Checks that a box of `sizes` at `offsets` lies inside the first dimensions of `whole`.
fn slice(view: View, op: OpId, whole: Shape, offsets: &[i64], sizes: impl Iterator<Item = i64>) -> Result<()> {
    ensure!(view, op, whole.rank() > 0, "requires vectors of non-zero rank");
    ensure!(
        view,
        op,
        numbers(view, op, "strides")?.iter().all(|&stride| stride == 1),
        "expected strides to be confined to [1, 2)"
    );
    for (index, ((&extent, &offset), size)) in whole.sizes.iter().zip(offsets).zip(sizes).enumerate() {
        ensure!(
            view,
            op,
            (0..extent).contains(&offset),
            "expected offsets dimension {index} to be confined to [0, {extent})"
        );
        ensure!(
            view,
            op,
            (1..=extent - offset).contains(&size),
            "expected sum(offsets, sizes) dimension {index} to be confined to [1, {extent}]"
        );
    }
    Ok(())
}

pub(crate) fn extract_slice(view: View, op: OpId) -> Result<()> {
    let (cx, [source, _]) = (view.cx(), sides(view, op)?);
    let (offsets, sizes) = (numbers(view, op, "offsets")?, numbers(view, op, "sizes")?);
    let is_even = offsets.len() == sizes.len() && sizes.len() == numbers(view, op, "strides")?.len();
    ensure!(view, op, is_even, "expected offsets, sizes and strides attributes of same size");
    ensure!(view, op, offsets.len() <= source.rank(), "expected offsets attribute of rank no greater than vector rank");
    slice(view, op, source, &offsets, sizes.iter().copied())?;
    let cuts_scalable =
        source.dimensions().zip(&sizes).any(|((extent, is_scalable), &size)| is_scalable && size != extent);
    ensure!(view, op, !cuts_scalable, "expected the size of a scalable dimension to match the corresponding base size");
    let sizes = sizes.iter().chain(&source.sizes[sizes.len()..]).copied();
    let ty = vector_type(cx, sizes.zip(source.scalable.iter().copied()), source.element);
    ensure!(view, op, view.ty(view.result(op, 0)) == ty, "expected result type to be '{}'", cx.display(ty));
    Ok(())
}

pub(crate) fn insert_slice(view: View, op: OpId) -> Result<()> {
    let ([stored, dest], offsets) = (sides(view, op)?, numbers(view, op, "offsets")?);
    ensure!(view, op, offsets.len() == dest.rank(), "expected offsets of same size as destination vector rank");
    ensure!(
        view,
        op,
        numbers(view, op, "strides")?.len() == stored.rank(),
        "expected strides of same size as source vector rank"
    );
    ensure!(
        view,
        op,
        (1..=dest.rank()).contains(&stored.rank()),
        "expected source rank to be no greater than destination rank, and not zero"
    );
    slice(
        view,
        op,
        dest,
        &offsets,
        std::iter::repeat_n(1, dest.rank() - stored.rank()).chain(stored.sizes.iter().copied()),
    )?;
    let fits = stored.dimensions().rev().zip(dest.dimensions().rev()).all(|(from, to)| from == to || !(from.1 || to.1));
    ensure!(view, op, fits, "expected each scalable dimension to be the same in source and destination");
    Ok(())
}

pub(crate) fn lane_count(view: View, op: OpId, vector: Value, count: usize) -> Result<()> {
    let lanes = shape_of(view, vector).lanes();
    ensure!(view, op, lanes == count as i64, "expected {lanes} elements, but has {count}");
    Ok(())
}

pub(crate) fn shape_cast(view: View, op: OpId) -> Result<()> {
    let [source, result] = sides(view, op)?;
    let [from, to] = [source, result].map(Shape::lanes);
    ensure!(view, op, from == to, "has different number of elements at source ({from}) and result ({to})");
    let [from, to] = [source, result].map(|shape| shape.dimensions().filter(|dimension| dimension.1).count());
    ensure!(view, op, from == to, "has different number of scalable dims at source ({from}) and result ({to})");
    Ok(())
}

pub(crate) fn shuffle(view: View, op: OpId) -> Result<()> {
    let (cx, mask) = (view.cx(), numbers(view, op, "mask")?);
    let [first, second] = [0, 1].map(|index| shape_of(view, view.operand(op, index)));
    ensure!(view, op, first.rank() == second.rank(), "rank mismatch");
    ensure!(view, op, !mask.is_empty(), "invalid mask length");
    let fits = |&operand: &Value| shuffled(cx, view.ty(operand), mask.len()) == Some(view.ty(view.result(op, 0)));
    ensure!(
        view,
        op,
        view.operands(op).iter().all(fits),
        "dimension mismatch between the operands, the mask and the result"
    );
    let rows =
        [first, second].iter().fold(0_i64, |rows, shape| rows.saturating_add(*shape.sizes.first().unwrap_or(&1)));
    let outside = mask.iter().position(|index| !(POISON_INDEX..rows).contains(index));
    outside.map_or(Ok(()), |place| Err(view.error(op, format_args!("mask index #{} out of range", place + 1))))
}

/// Whether each row of `whole` is as long as two of `half`.
fn is_doubled(half: Shape, whole: Shape) -> bool {
    let mut dimensions: Vec<_> = half.dimensions().collect();
    let (size, is_scalable) = dimensions.pop().unwrap_or((1, false));
    dimensions.push((size.saturating_mul(2), is_scalable));
    whole.dimensions().eq(dimensions)
}

pub(crate) fn interleave(view: View, op: OpId) -> Result<()> {
    let [half, whole] = sides(view, op)?;
    ensure!(
        view,
        op,
        is_doubled(half, whole),
        "failed to verify that type of 'result' is double the width of the inputs"
    );
    Ok(())
}

pub(crate) fn deinterleave(view: View, op: OpId) -> Result<()> {
    let [whole, half] = sides(view, op)?;
    let is_even = whole.sizes.last().is_some_and(|size| size % 2 == 0);
    ensure!(
        view,
        op,
        is_even,
        "requires that the trailing dimension of the source vector has an even number of elements"
    );
    ensure!(
        view,
        op,
        is_doubled(half, whole),
        "requires that the trailing dimension of the results is half the width of source trailing dimension"
    );
    Ok(())
}

/// `part` is the smaller vector, which errors call `name`.
pub(crate) fn scalable_part(view: View, op: OpId, part: Value, name: &str) -> Result<()> {
    sides(view, op)?;
    let position = view.int_attr(op, "pos").unwrap_or(0);
    let is_aligned = position >= 0 && position.checked_rem(shape_of(view, part).lanes()) == Some(0);
    ensure!(view, op, is_aligned, "failed to verify that position is a multiple of the {name} length");
    Ok(())
}

pub(crate) fn transpose(view: View, op: OpId) -> Result<()> {
    let ([source, result], order) = (sides(view, op)?, numbers(view, op, "permutation")?);
    ensure!(view, op, source.rank() == result.rank(), "vector result rank mismatch: {}", result.rank());
    ensure!(view, op, order.len() == result.rank(), "transposition length mismatch: {}", order.len());
    let mut seen = vec![false; order.len()];
    for (&from, dimension) in order.iter().zip(result.dimensions()) {
        ensure!(view, op, (0..order.len() as i64).contains(&from), "transposition index out of range: {from}");
        ensure!(view, op, !std::mem::replace(&mut seen[from as usize], true), "duplicate position index: {from}");
        ensure!(view, op, source.dimension(from as usize) == dimension, "dimension size mismatch at: {from}");
    }
    Ok(())
}
