//! The natives of the rules in `rules/memref`, and the two patterns that erase other ops or build beside them.

use std::ops::Range;

use spirula::rules::{RuleSet, Sizes};
use spirula::shape::{Index, Slice};
use spirula::{Match, NewOp, OpId, Pattern, Point, Rewriter, Traits, Type, Use, Value, View};
use spirula_arith::{self as arith, index_value};
use spirula_memref::{self as memref, ALLOC, ALLOCA, ALLOCA_SCOPE, DEALLOC, DIM, REALLOC, RESHAPE, STORE};

use crate::values::defined_by;
use crate::{elements, reshapes};

pub(crate) fn patterns() -> Vec<Pattern> {
    let unread = [ALLOC, ALLOCA, REALLOC].map(|kind| Pattern::new("unread_allocation", kind, unread_allocation));
    unread.into_iter().chain([Pattern::new("dim_of_memref_reshape", DIM, dim_of_reshape)]).collect()
}

pub(crate) fn add_natives(rules: &mut RuleSet) {
    elements::add_natives(rules);
    rules
        .native("can_cast", |view: View, from: Type, to: Type| memref::can_cast(view.cx(), from, to))
        .native("given_size", |view: View, value: Value, axis: usize| memref::given_size(&view, value, axis))
        .native("metadata", |view: View, ty: Type| {
            let (strides, offset) = memref::strides(view.cx(), ty)?;
            Some([&[offset], ty.shape(view.cx())?, &strides].concat())
        })
        .native("strided_type", |view: View, like: Type, offset: Index, Sizes(shape): Sizes, strides: Vec<Index>| {
            memref::strided_type(view.cx(), like, &shape, Some((&Index::split(&strides).0, offset.or_dynamic())))
        })
        .native("collapsed_type", |view: View, source: Type, groups: Vec<Vec<usize>>| {
            memref::collapsed_type(view.cx(), source, &ranges(groups))
        })
        .native("expanded_type", |view: View, source: Type, groups: Vec<Vec<usize>>, Sizes(shape): Sizes| {
            memref::expanded_type(view.cx(), source, &ranges(groups), &shape)
        })
        .native("subview_type", subview_type)
        .native("direct_groups", reshapes::direct_groups)
        .native("frees_nothing_early", frees_nothing_early);
}

fn ranges(groups: Vec<Vec<usize>>) -> Vec<Range<usize>> {
    groups.into_iter().map(|dims| dims[0]..dims[0] + dims.len()).collect()
}

/// The type of a subview that drops the dimensions which `op` does, if that type would tell which those are.
fn subview_type(
    view: View,
    op: OpId,
    source: Type,
    offsets: Vec<Index>,
    sizes: Vec<Index>,
    strides: Vec<Index>,
) -> Option<Type> {
    let (cx, slice, dropped) = (view.cx(), Slice { offsets, sizes, strides }, memref::dropped_dims(&view, op));
    memref::subview_type(cx, source, &slice, &dropped).filter(|_| memref::has_clear_drops(cx, source, &slice, &dropped))
}

fn unread_allocation(rw: &mut Rewriter, op: OpId) -> Match {
    let buffer = rw.result(op, 0);
    let is_idle = |at: Use| matches!((rw.kind(rw.user(at)), rw.as_operand(at)), (DEALLOC, _) | (STORE, Some(1)));
    if !rw.uses(buffer).all(is_idle) {
        return Err("it is not only written and freed".into());
    }
    for user in Vec::from_iter(rw.users(buffer)) {
        rw.erase(user);
    }
    if rw.kind(op) == REALLOC {
        let source = rw.operand(op, 0);
        rw.build(NewOp::new(DEALLOC).operands(&[source]));
    }
    rw.erase(op);
    Ok(())
}

/// Whether the stack would grow no higher without a `memref.alloca_scope`: nothing in it takes from the stack, or the
/// function or the scope around it ends next.
fn frees_nothing_early(view: View, op: OpId) -> bool {
    let is_last =
        |op| view.next_op(op).is_some_and(|next| view.has(next, Traits::TERMINATOR) && view.edges(next).is_empty());
    let runs_once = |op| !view.has(op, Traits::LOOP) && view.has(op, Traits::RECURSIVE_EFFECTS);
    let mut around =
        std::iter::successors(Some(op), |&op| view.parent_op(op).filter(|&outer| view.kind(outer) != ALLOCA_SCOPE));
    if around.all(|op| is_last(op) && runs_once(op)) {
        return true;
    }
    let frees_its_own = |outer| matches!(view.kind(outer), ALLOCA_SCOPE | spirula_affine::PARALLEL);
    let is_freed_inside = |inner| {
        std::iter::successors(view.parent_op(inner), |&op| view.parent_op(op))
            .take_while(|&outer| outer != op)
            .any(frees_its_own)
    };
    let mut allocations =
        view.walk_op(op).filter(|&inner| view.kind(inner) == ALLOCA || view.has(inner, Traits::UNREGISTERED));
    allocations.all(is_freed_inside)
}

/// The size is read where the reshape read it, since the list of sizes may be written later.
fn dim_of_reshape(rw: &mut Rewriter, op: OpId) -> Match {
    let reshape = defined_by(rw, rw.operand(op, 0), RESHAPE).ok_or("its source is no reshape")?;
    let (sizes, axis) = (rw.operand(reshape, 1), Index::Dynamic(rw.operand(op, 1)).folded(rw));
    let is_in_time = |value| {
        let is_later = |source| rw.parent_block(source) == rw.parent_block(reshape) && !rw.is_before(source, reshape);
        rw.parent_block(op) == rw.parent_block(reshape) && !rw.defining_op(value).is_some_and(is_later)
    };
    let is_safe = match axis {
        Index::Static(axis) if rw.ty(sizes).shape(rw.cx()).is_some_and(|shape| (0..shape[0]).contains(&axis)) => true,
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
