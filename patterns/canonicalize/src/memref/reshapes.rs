//! Joins reshapes of memrefs in a row, and moves casts that forget sizes past them.

use std::ops::Range;

use spirula::shape::{Index, product, reassociation, reassociation_attr};
use spirula::{DYNAMIC, Match, NewOp, OpId, Pattern, Rewriter, Value};
use spirula_memref::{self as memref, COLLAPSE_SHAPE, EXPAND_SHAPE};

use super::{NOTHING_NEW, before_forgetful_cast, check_castable, folded, is_plain, rebuild, replace_with_cast, shape};
use crate::reshapes::{Reshape, collapse_then_expand, composed, expand_then_collapse, group_size};

const NO_DIRECT_WAY: &str = "no one reshape is known to do the same";

pub(super) fn patterns() -> [Pattern; 6] {
    [
        Pattern::new("reshape_to_same_rank", COLLAPSE_SHAPE, to_same_rank),
        Pattern::new("reshape_to_same_rank", EXPAND_SHAPE, to_same_rank),
        Pattern::new("memref_reshapes_in_a_row", COLLAPSE_SHAPE, reshapes_in_a_row),
        Pattern::new("memref_reshapes_in_a_row", EXPAND_SHAPE, reshapes_in_a_row),
        Pattern::new("collapse_before_cast", COLLAPSE_SHAPE, collapse_before_cast),
        Pattern::new("expand_before_cast", EXPAND_SHAPE, expand_before_cast),
    ]
}

fn sizes<'a>(rw: &Rewriter<'a>, value: Value) -> &'a [i64] {
    rw.ty(value).shape(rw.cx()).unwrap_or_default()
}

fn to_same_rank(rw: &mut Rewriter, op: OpId) -> Match {
    let source = rw.operand(op, 0);
    if shape(rw, source) != shape(rw, rw.result(op, 0)) {
        return Err("it changes the shape".into());
    }
    replace_with_cast(rw, op, source)
}

fn collapse(rw: &mut Rewriter, op: OpId, source: Value, groups: &[Range<usize>]) -> Match {
    let ty = memref::collapsed_type(rw.cx(), rw.ty(source), groups).ok_or("its dimensions are not contiguous")?;
    let new = NewOp::new(COLLAPSE_SHAPE).operands(&[source]).attr("reassociation", reassociation_attr(rw.cx(), groups));
    rebuild(rw, op, new, ty)
}

/// `output` builds the sizes, once it is sure that `source` can be expanded to `shape`.
fn expand(
    rw: &mut Rewriter,
    op: OpId,
    source: Value,
    groups: &[Range<usize>],
    shape: &[i64],
    output: impl FnOnce(&mut Rewriter) -> Vec<Index>,
) -> Match {
    let cx = rw.cx();
    let total = |group: &Range<usize>| match &shape[group.clone()] {
        own if own.contains(&DYNAMIC) => DYNAMIC,
        own => own.iter().copied().fold(1, product),
    };
    if !groups.iter().map(total).eq(sizes(rw, source).iter().copied()) {
        return Err("its groups would not be static just where the source is".into());
    }
    let ty = memref::expanded_type(cx, rw.ty(source), groups, shape).ok_or("it has no strides")?;
    check_castable(rw, op, ty)?;
    let new = NewOp::new(EXPAND_SHAPE).operand_group(&[source]).index_list(cx, "static_output_shape", &output(rw));
    rebuild(rw, op, new.attr("reassociation", reassociation_attr(cx, groups)), ty)
}

/// Only a way back to the source's shape is taken whatever the layouts are.
fn reshapes_in_a_row(rw: &mut Rewriter, op: OpId) -> Match {
    let (middle, result) = (rw.operand(op, 0), rw.result(op, 0));
    let first = rw.defining_op(middle).filter(|&first| matches!(rw.kind(first), COLLAPSE_SHAPE | EXPAND_SHAPE));
    let first = first.ok_or("its source is no reshape")?;
    let (source, before, after) = (rw.operand(first, 0), reassociation(rw, first), reassociation(rw, op));
    let reshape = match (rw.kind(first), rw.kind(op)) {
        (COLLAPSE_SHAPE, COLLAPSE_SHAPE) => Some(Reshape::Collapse(composed(&after, &before))),
        (EXPAND_SHAPE, EXPAND_SHAPE) => Some(Reshape::Expand(composed(&before, &after))),
        (EXPAND_SHAPE, _) => expand_then_collapse(sizes(rw, middle), &before, &after),
        _ => collapse_then_expand(sizes(rw, source), &before, &after, sizes(rw, result)),
    };
    match reshape.ok_or(NO_DIRECT_WAY)? {
        Reshape::Same => replace_with_cast(rw, op, source),
        _ if !is_plain(rw, source) => Err("its source has a layout".into()),
        Reshape::Collapse(groups) => collapse(rw, op, source, &groups),
        Reshape::Expand(groups) => expand(rw, op, source, &groups, sizes(rw, result), |rw| {
            if rw.kind(op) == EXPAND_SHAPE {
                return rw.index_list(op, "output_shape");
            }
            let factors = rw.index_list(first, "output_shape");
            after.iter().map(|group| group_size(rw, &factors[group.clone()])).collect()
        }),
    }
}

fn collapse_before_cast(rw: &mut Rewriter, op: OpId) -> Match {
    let source = before_forgetful_cast(rw, rw.operand(op, 0));
    if source == rw.operand(op, 0) {
        return Err(NOTHING_NEW.into());
    }
    collapse(rw, op, source, &reassociation(rw, op))
}

fn expand_before_cast(rw: &mut Rewriter, op: OpId) -> Match {
    let source = before_forgetful_cast(rw, rw.operand(op, 0));
    if source == rw.operand(op, 0) {
        return Err(NOTHING_NEW.into());
    }
    let (groups, given) = (reassociation(rw, op), rw.index_list(op, "output_shape"));
    let (mut output, mut shape) = (given.clone(), sizes(rw, rw.result(op, 0)).to_vec());
    for (group, &total) in groups.iter().zip(sizes(rw, source)) {
        let known = folded(rw, &given[group.clone()], 0);
        // A group must stay dynamic where the source is.
        if total != DYNAMIC || known.iter().any(|size| size.as_value().is_some()) {
            for (dim, size) in group.clone().zip(known) {
                (output[dim], shape[dim]) = (size, size.or_dynamic());
            }
        }
    }
    expand(rw, op, source, &groups, &shape, |_| output)
}
