//! What is known of the elements that transfers read and write.

use spirula::eval::scalar_constant;
use spirula::rules::RuleSet;
use spirula::{Body, Match, OpId, Rewriter, Type, TypeKind, Value, View};
use spirula_vector::{self as vector, Access, Dimension, Shape};

use super::MAX_CHAIN;
use super::shapes::ONE;

pub(super) fn add_natives(rules: &mut RuleSet) {
    rules.native("can_load", can_load);
    rules.native("can_take_base", can_take_base);
    rules.native("proved_in_bounds", proved_in_bounds);
    rules.native("overwrites_all", |view: View, write: OpId| overwrites_all(&view, write));
    rules.native("last_write", last_write);
    rules.native("read_order", read_order);
    rules.native("copies_tensor", copies_tensor);
}

/// Whether `vector.load` and `vector.store` take a memref and a vector of these types.
fn can_load(view: View, base: Type, vector: Type) -> Option<bool> {
    let cx = view.cx();
    let TypeKind::MemRef { shape: Some(sizes), element, .. } = base.kind(cx) else { return Some(false) };
    let is_adjacent = spirula_memref::strides(cx, base)?.0.last().is_none_or(|&stride| stride == 1);
    Some(is_adjacent && (*element == vector || Shape::of(cx, vector)?.rank() <= sizes.len()))
}

/// Whether an access stays valid when its memref has another type that can be cast to its own.
fn can_take_base(view: View, op: OpId, base: Type) -> Option<bool> {
    match view.kind(op) {
        vector::LOAD | vector::STORE => can_load(view, base, view.ty(Access::of(&view, op)?.vector)),
        _ => Some(base.shape(view.cx()).is_some()),
    }
}

fn constant_index(body: &Body, value: Value) -> Option<i64> {
    scalar_constant(body, value)?.as_int()?.to_i64()
}

/// How many elements an access covers along each dimension of its base.
fn extents(body: &Body, access: &Access) -> Vec<Dimension> {
    let mut extents = vec![ONE; access.corner.len()];
    for (axis, dimension) in access.axes.iter().zip(Shape::or_scalar(body.cx(), body.ty(access.vector)).dimensions()) {
        if let Some(axis) = *axis {
            extents[axis] = dimension;
        }
    }
    extents
}

/// The `in_bounds` of a transfer, with each dimension that constants show to be so.
fn proved_in_bounds(view: View, op: OpId) -> Option<Vec<bool>> {
    let access = Access::of(&view, op)?;
    let (sizes, extents) = (view.ty(access.base).shape(view.cx())?, extents(&view, &access));
    let fits = |axis: usize| {
        let (start, (extent, is_scalable)) = (constant_index(&view, access.corner[axis]), extents[axis]);
        !is_scalable && start.is_some_and(|start| start >= 0 && start.saturating_add(extent) <= sizes[axis])
    };
    let holds = |own: usize| access.in_bounds[own] || access.axes[own].is_some_and(fits);
    let dimensions = 0..access.axes.len();
    // As in MLIR, a dimension that is broadcast counts as in bounds once all the others do.
    let others_hold = dimensions.clone().all(|own| access.axes[own].is_none() || holds(own));
    Some(dimensions.map(|own| others_hold || holds(own)).collect())
}

/// The access of a transfer that has no mask of either kind, and whose vector is made of the elements of its base.
fn plain_access(body: &Body, op: OpId) -> Option<Access<'_>> {
    let (cx, access) = (body.cx(), Access::of(body, op)?);
    let held = Shape::or_scalar(cx, body.ty(access.base).element(cx));
    let vector = Shape::or_scalar(cx, body.ty(access.vector));
    let is_whole = held.element == vector.element && vector.dimensions().skip(access.sizes.len()).eq(held.dimensions());
    (is_whole && access.mask.is_none() && vector::masking_op(body, op).is_none()).then_some(access)
}

fn write_of(body: &Body, tensor: Value) -> Option<OpId> {
    body.defining_op(tensor).filter(|&op| body.kind(op) == vector::TRANSFER_WRITE)
}

/// Whether constant indices show that two accesses have no element in common.
fn are_apart(body: &Body, a: &Access, b: &Access) -> bool {
    let [a_extents, b_extents] = [a, b].map(|access| extents(body, access));
    let ends_before = |start: i64, (extent, is_scalable): Dimension, other: i64| {
        !is_scalable && start.saturating_add(extent) <= other
    };
    (0..a.corner.len()).any(|axis| match [a, b].map(|access| constant_index(body, access.corner[axis])) {
        [Some(i), Some(j)] => ends_before(i, a_extents[axis], j) || ends_before(j, b_extents[axis], i),
        _ => false,
    })
}

/// The last write to the tensor of a read that may have touched its elements.
fn last_write(view: View, op: OpId) -> Option<OpId> {
    let read = plain_access(&view, op)?;
    let mut tensor = read.base;
    for _ in 0..MAX_CHAIN {
        let write = write_of(&view, tensor)?;
        match plain_access(&view, write) {
            Some(written) if are_apart(&view, &read, &written) => tensor = written.base,
            _ => return Some(write),
        }
    }
    None
}

/// If a read gets just what a write stored: the transpose that gives it, once the written vector has been broadcast to
/// have the read's other dimensions in front.
fn read_order(view: View, read: OpId, write: OpId) -> Option<Vec<usize>> {
    let (read, write) = (plain_access(&view, read)?, plain_access(&view, write)?);
    if read.corner != write.corner
        || write.in_bounds.contains(&false)
        || extents(&view, &read) != extents(&view, &write)
    {
        return None;
    }
    let places: Vec<Option<usize>> =
        read.axes.iter().map(|axis| write.axes.iter().position(|own| own == axis)).collect();
    let added = places.iter().filter(|place| place.is_none()).count();
    if places.len() - added != write.axes.len() {
        return None;
    }
    let mut in_front = 0..added;
    let order = places.into_iter().map(|place| place.map(|place| added + place).or_else(|| in_front.next()));
    let rank = Shape::or_scalar(view.cx(), view.ty(read.vector)).rank();
    order.chain((read.axes.len()..rank).map(Some)).collect()
}

/// Whether a transfer sets every element of its base.
fn overwrites_all(body: &Body, write: OpId) -> Option<bool> {
    let write = plain_access(body, write)?;
    let sizes = body.ty(write.base).shape(body.cx())?;
    let starts_at_zero = write.corner.iter().all(|&index| constant_index(body, index) == Some(0));
    Some(starts_at_zero && extents(body, &write).into_iter().eq(sizes.iter().map(|&size| (size, false))))
}

/// Whether a write of what a read gave leaves a tensor that equals the one that was read. The two have one type.
fn copies_tensor(view: View, read: OpId, write: OpId) -> Option<bool> {
    let (from, to) = (plain_access(&view, read)?, plain_access(&view, write)?);
    Some(from.corner == to.corner && from.axes == to.axes && (from.base == to.base || overwrites_all(&view, write)?))
}

/// Takes an earlier write to the same elements out of a chain of writes to a tensor, if nothing else sees the chain.
pub(super) fn skip_overwritten(rw: &mut Rewriter, op: OpId) -> Match {
    let last = Access::of(rw, op).filter(|_| vector::masking_op(rw, op).is_none()).ok_or("it is masked")?;
    let (mut user, mut tensor) = (op, last.base);
    for _ in 0..MAX_CHAIN {
        let Some(write) = write_of(rw, tensor).filter(|_| rw.only_use(tensor).is_some()) else { break };
        let Some(earlier) = Access::of(rw, write) else { break };
        let has_same_box = earlier.corner == last.corner && earlier.axes == last.axes;
        let is_covered =
            rw.ty(earlier.vector) == rw.ty(last.vector) && (last.mask.is_none() || last.mask == earlier.mask);
        if has_same_box && is_covered {
            let base = earlier.base;
            rw.set_operand(user, 1, base);
            return Ok(());
        }
        (user, tensor) = (write, earlier.base);
    }
    Err("no earlier write that only this one sees has the same elements".into())
}
