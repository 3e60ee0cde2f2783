//! What is known of masks, and of the offsets of gathers.

use spirula::eval::{constant, scalar_constant};
use spirula::rules::RuleSet;
use spirula::{Body, DYNAMIC, Value, View};
use spirula_vector::{self as vector, Dimension, Shape};

use super::shapes::ONE;

pub(super) fn add_natives(rules: &mut RuleSet) {
    rules.native("mask_bounds", mask_bounds);
    rules.native("constant_mask_sizes", constant_mask_sizes);
    rules.native("mask_value", mask_value);
    rules.native("counts_up", counts_up);
}

pub(super) fn constant_index(body: &Body, value: Value) -> Option<i64> {
    scalar_constant(body, value)?.as_int()?.to_i64()
}

/// A mask of rank zero has one bound.
fn bounded_dimensions(view: View, mask: Value) -> Vec<Dimension> {
    let shape = Shape::or_scalar(view.cx(), view.ty(mask));
    if shape.rank() == 0 { vec![ONE] } else { shape.dimensions().collect() }
}

/// The bound of each dimension of a `vector.create_mask` or a `vector.constant_mask`, or [`DYNAMIC`].
fn mask_bounds(view: View, mask: Value) -> Option<Vec<i64>> {
    let op = view.defining_op(mask)?;
    let bound = |&bound: &Value| constant_index(&view, bound).map_or(DYNAMIC, |bound| bound.max(0));
    match view.kind(op) {
        vector::CREATE_MASK => Some(view.operands(op).iter().map(bound).collect()),
        vector::CONSTANT_MASK => vector::integers(view.cx(), view.attr(op, "mask_dim_sizes")?),
        _ => None,
    }
}

/// The constant that a value is the scale times.
fn scale_factor(body: &Body, value: Value) -> Option<i64> {
    let is_scale = |value| body.defining_op(value).is_some_and(|op| body.kind(op) == vector::VSCALE);
    if is_scale(value) {
        return Some(1);
    }
    let product = body.defining_op(value).filter(|&op| body.kind(op) == spirula_arith::MULI)?;
    let [a, b] = [0, 1].map(|index| body.operand(product, index));
    let factor = if is_scale(a) { b } else { is_scale(b).then_some(a)? };
    // A larger one might wrap.
    constant_index(body, factor).filter(|&factor| factor <= i64::from(u16::MAX))
}

/// The sizes of the `vector.constant_mask` that a `vector.create_mask` is.
fn constant_mask_sizes(view: View, mask: Value) -> Option<Vec<i64>> {
    let (op, bounds) = (view.defining_op(mask)?, mask_bounds(view, mask)?);
    if bounds.contains(&0) {
        return Some(vec![0; bounds.len()]);
    }
    let size = |(&bound, (size, is_scalable)): (&Value, Dimension)| match is_scalable {
        true => (scale_factor(&view, bound)? >= size).then_some(size),
        false => Some(constant_index(&view, bound)?.min(size)),
    };
    view.operands(op).iter().zip(bounded_dimensions(view, mask)).map(size).collect()
}

/// Whether the lanes of a mask are set, if they are known to be all the same.
fn mask_value(view: View, mask: Value) -> Option<bool> {
    if let Some(splat) = scalar_constant(&view, mask) {
        return splat.as_bool();
    }
    view.defining_op(mask).filter(|&op| view.kind(op) == vector::CONSTANT_MASK)?;
    let sizes = mask_bounds(view, mask)?;
    let is_full = bounded_dimensions(view, mask).into_iter().map(|dimension| dimension.0).eq(sizes.iter().copied());
    (is_full || sizes.contains(&0)).then_some(is_full)
}

/// Whether a vector is 0, 1, 2, ...
fn counts_up(view: View, offsets: Value) -> Option<bool> {
    if view.kind(view.defining_op(offsets)?) == vector::STEP {
        return Some(true);
    }
    let shape = Shape::of(view.cx(), view.ty(offsets)).filter(|shape| shape.scalable == [false])?;
    let lanes = constant(&view, offsets)?;
    Some((0..shape.lanes()).all(|lane| lanes.lane(lane as usize).as_int().and_then(|int| int.to_i64()) == Some(lane)))
}
