//! Gives views the most static types that are known, and takes them of the earliest source.

use spirula::shape::{Index, Slice};
use spirula::{Body, DYNAMIC, Match, NewOp, OpId, Pattern, Point, Rewriter, Type, Value};
use spirula_arith::{self as arith, index_value};
use spirula_memref::{
    self as memref, CAST, DIM, EXTRACT_STRIDED_METADATA, REINTERPRET_CAST, RESHAPE, SUBVIEW, strides,
};

use super::{NOTHING_NEW, before_forgetful_cast, check_castable, folded, rebuild, replace_with_cast, shape};
use crate::values::defined_by;

pub(super) fn patterns() -> [Pattern; 7] {
    [
        Pattern::new("subview_of_all", SUBVIEW, subview_of_all),
        Pattern::new("static_subview", SUBVIEW, static_subview),
        Pattern::new("static_metadata", EXTRACT_STRIDED_METADATA, static_metadata),
        Pattern::new("reinterpret_as_it_is", REINTERPRET_CAST, reinterpret_as_it_is),
        Pattern::new("reinterpret_earlier", REINTERPRET_CAST, reinterpret_earlier),
        Pattern::new("static_reinterpret", REINTERPRET_CAST, static_reinterpret),
        Pattern::new("dim_of_memref_reshape", DIM, dim_of_reshape),
    ]
}

fn subview_of_all(rw: &mut Rewriter, op: OpId) -> Match {
    let (source, slice) = (rw.operand(op, 0), Slice::of(rw, op).folded(rw));
    let is_whole = |(axis, &stated): (usize, &i64)| {
        let size = if stated == DYNAMIC { memref::given_size(rw, source, axis) } else { Some(Index::Static(stated)) };
        (slice.offsets[axis], Some(slice.sizes[axis]), slice.strides[axis])
            == (Index::Static(0), size, Index::Static(1))
    };
    if !shape(rw, source).unwrap_or_default().iter().enumerate().all(is_whole) {
        return Err("it is not known to take all of its source".into());
    }
    replace_with_cast(rw, op, source)
}

fn static_subview(rw: &mut Rewriter, op: OpId) -> Match {
    let (old_source, old_slice) = (rw.operand(op, 0), Slice::of(rw, op));
    let (source, slice) = (before_forgetful_cast(rw, old_source), old_slice.folded(rw));
    if (source, &slice) == (old_source, &old_slice) {
        return Err(NOTHING_NEW.into());
    }
    if let Some(why) = slice.out_of_bounds(shape(rw, source).unwrap_or_default()) {
        return Err(why.into());
    }
    let dropped = memref::dropped_dims(rw, op);
    if !memref::has_clear_drops(rw.cx(), rw.ty(source), &slice, &dropped) {
        return Err("its type would not tell which dimensions it drops".into());
    }
    check_castable(rw, op, memref::subview_type(rw.cx(), rw.ty(source), &slice, &dropped).ok_or("it has no strides")?)?;
    let ty = rw.ty(rw.result(op, 0));
    let view = memref::build::subview_as(rw, source, &slice, &dropped, ty);
    rw.replace(op, &[view]);
    Ok(())
}

/// The offset, the sizes and the strides that the type of a memref states.
fn stated_metadata(body: &Body, memref: Value) -> Option<Vec<i64>> {
    let (strides, offset) = strides(body.cx(), body.ty(memref))?;
    Some([&[offset], shape(body, memref)?, &strides].concat())
}

/// The numbers that the type states become constants, and then the op can do without a cast.
fn static_metadata(rw: &mut Rewriter, op: OpId) -> Match {
    let source = rw.operand(op, 0);
    let stated = rw.results(op).skip(1).zip(stated_metadata(rw, source).unwrap_or_default());
    let known = Vec::from_iter(stated.filter(|&(result, number)| number != DYNAMIC && rw.has_uses(result)));
    let uncast = defined_by(rw, source, CAST).map(|cast| rw.operand(cast, 0));
    let uncast = uncast.filter(|&uncast| stated_metadata(rw, uncast).is_some());
    if known.is_empty() && uncast.is_none() {
        return Err(NOTHING_NEW.into());
    }
    for (result, number) in known {
        let constant = index_value(rw, Index::Static(number));
        rw.replace_uses(result, constant);
    }
    rw.set_operand(op, 0, uncast.unwrap_or(source));
    Ok(())
}

fn reinterpret_as_it_is(rw: &mut Rewriter, op: OpId) -> Match {
    let metadata = defined_by(rw, rw.operand(op, 0), EXTRACT_STRIDED_METADATA);
    let source = rw.operand(metadata.unwrap_or(op), 0);
    let Slice { offsets, sizes, strides } = Slice::of(rw, op);
    let (given, stated) = ([offsets, sizes, strides].concat(), stated_metadata(rw, source).unwrap_or_default());
    let is_kept = |(place, index): (usize, &Index)| match index.folded(rw) {
        Index::Static(number) => number == stated[place],
        Index::Dynamic(value) => rw.as_result(value).is_some_and(|(origin, result)| {
            (rw.kind(origin), result) == (EXTRACT_STRIDED_METADATA, place + 1) && rw.operand(origin, 0) == source
        }),
    };
    if given.len() != stated.len() || !given.iter().enumerate().all(is_kept) {
        return Err("it is not known to keep the offset, the sizes and the strides".into());
    }
    replace_with_cast(rw, op, source)
}

/// The op uses only the base buffer of its source.
fn reinterpret_earlier(rw: &mut Rewriter, op: OpId) -> Match {
    let shares_base = |&view: &OpId| match rw.kind(view) {
        SUBVIEW => rw.index_list(view, "offsets").iter().all(|offset| offset.folded(rw) == Index::Static(0)),
        kind => matches!(kind, CAST | REINTERPRET_CAST | EXTRACT_STRIDED_METADATA),
    };
    let view = rw.defining_op(rw.operand(op, 0)).filter(shares_base).ok_or("its source is no cast of another")?;
    let source = rw.operand(view, 0);
    rw.set_operand(op, 0, source);
    Ok(())
}

fn static_reinterpret(rw: &mut Rewriter, op: OpId) -> Match {
    let (cx, old, source) = (rw.cx(), Slice::of(rw, op), rw.operand(op, 0));
    let slice = old.folded(rw);
    if slice == old {
        return Err(NOTHING_NEW.into());
    }
    let layout = (&Index::split(&slice.strides).0[..], slice.offsets[0].or_dynamic());
    let ty = memref::strided_type(cx, rw.ty(source), &slice.shape(), Some(layout));
    rebuild(rw, op, slice.add_to(cx, NewOp::new(REINTERPRET_CAST).operand_group(&[source])), ty)
}

/// The size is read where the reshape read it, since the list of sizes may be written later.
fn dim_of_reshape(rw: &mut Rewriter, op: OpId) -> Match {
    let reshape = defined_by(rw, rw.operand(op, 0), RESHAPE).ok_or("its source is no reshape")?;
    let (sizes, mut axis) = (rw.operand(reshape, 1), Index::Dynamic(rw.operand(op, 1)));
    let is_in_time = |value| {
        let is_later = |source| rw.parent_block(source) == rw.parent_block(reshape) && !rw.is_before(source, reshape);
        rw.parent_block(op) == rw.parent_block(reshape) && !rw.defining_op(value).is_some_and(is_later)
    };
    axis = folded(rw, &[axis], 0)[0];
    let is_safe = match axis {
        Index::Static(axis) if shape(rw, sizes).is_some_and(|shape| axis < shape[0]) => true,
        _ => is_in_time(rw.operand(op, 1)),
    };
    if !is_safe {
        return Err("the size cannot be read beside the reshape".into());
    }
    let axis = index_value(rw.at(Point::After(reshape)), axis);
    let size = memref::build::load(rw, sizes, &[axis]);
    let size = if rw.ty(size) == Type::INDEX { size } else { rw.emit(arith::INDEX_CAST, &[size], Type::INDEX) };
    rw.replace(op, &[size]);
    Ok(())
}
