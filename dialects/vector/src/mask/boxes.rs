//! Checks and computes the masks that are set in a box.

use spirula::eval::{Datum, Inputs, Stop};
use spirula::{OpId, Result, View, ensure};

use crate::integers;
use crate::shape::{Shape, check_lanes, positions, shape_of};

pub(super) fn verify_created(view: View, op: OpId) -> Result<()> {
    let (rank, count) = (shape_of(view, view.result(op, 0)).rank(), view.operands(op).len());
    ensure!(view, op, rank > 0 || count == 1, "must specify exactly one operand for 0-D create_mask");
    ensure!(view, op, rank == 0 || count == rank, "must specify an operand for each result vector dimension");
    Ok(())
}

pub(super) fn verify_constant(view: View, op: OpId) -> Result<()> {
    let shape = shape_of(view, view.result(op, 0));
    let sizes = view.attr(op, "mask_dim_sizes").and_then(|sizes| integers(view.cx(), sizes)).unwrap_or_default();
    if shape.rank() == 0 {
        ensure!(view, op, sizes.len() == 1, "array attr must have length 1 for 0-D vectors");
        ensure!(view, op, matches!(sizes[0], 0 | 1), "mask dim size must be either 0 or 1 for 0-D vectors");
        return Ok(());
    }
    ensure!(view, op, sizes.len() == shape.rank(), "must specify array attr of size equal vector result rank");
    for (&size, (extent, is_scalable)) in sizes.iter().zip(shape.dimensions()) {
        ensure!(
            view,
            op,
            (0..=extent).contains(&size),
            "array attr of size out of bounds of vector result dimension size"
        );
        let is_partial = size != 0 && size != extent;
        ensure!(view, op, !(is_scalable && is_partial), "only supports 'none set' or 'all set' scalable dimensions");
    }
    ensure!(
        view,
        op,
        !sizes.contains(&0) || sizes.iter().all(|&size| size == 0),
        "expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim"
    );
    Ok(())
}

fn boxed(inputs: &Inputs, bounds: &[i64]) -> Result<Vec<Datum>, Stop> {
    check_lanes(inputs)?;
    let sizes = Shape::or_scalar(inputs.cx(), inputs.result_type(0)).sizes;
    let sizes = if sizes.is_empty() { &[1] } else { sizes };
    let is_set = |position: Vec<i64>| position.iter().zip(bounds).all(|(index, bound)| index < bound).into();
    Ok(vec![Datum::list(positions(sizes).map(is_set).collect())])
}

pub(super) fn evaluate_constant(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    boxed(inputs, &inputs.attr("mask_dim_sizes").and_then(|sizes| integers(inputs.cx(), sizes)).ok_or(Stop::Unknown)?)
}

pub(super) fn evaluate_created(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    if inputs.operands().contains(&Datum::Poison) {
        return Ok(vec![Datum::Poison]);
    }
    let bounds: Option<Vec<i64>> = inputs.operands().iter().map(|bound| bound.as_int()?.to_i64()).collect();
    boxed(inputs, &bounds.ok_or(Stop::Unknown)?)
}
