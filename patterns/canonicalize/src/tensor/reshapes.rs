//! Joins reshapes in a row, and moves casts that forget sizes past them.

use spirula::shape::{self, Index, reassociation};
use spirula::{DYNAMIC, Match, OpId, Rewriter, Value};
use spirula_tensor::{self as tensor, build};

use super::*;
use crate::reshapes::{Reshape, collapse_then_expand, composed, expand_then_collapse, group_size};

const NO_DIRECT_WAY: &str = "no one reshape is known to do the same";

/// The reshape that gives the source of `op`.
fn earlier(rw: &Rewriter, op: OpId) -> Result<OpId, Refusal> {
    let source = rw.operand(op, 0);
    let earlier =
        producer(rw, source, tensor::COLLAPSE_SHAPE).or_else(|_| producer(rw, source, tensor::EXPAND_SHAPE))?;
    // To or from rank 0, a dynamic size is one, which the sizes of the other groups would not show.
    let is_odd = |op| {
        let sides = [rw.operand(op, 0), rw.result(op, 0)].map(|value| shape_of(rw, value));
        sides.iter().any(|shape| shape.is_empty()) && sides.iter().any(|shape| shape.contains(&DYNAMIC))
    };
    // In a graph region, the two may be each other's source.
    let is_cycle = rw.operand(earlier, 0) == rw.result(op, 0);
    if is_odd(op) || is_odd(earlier) || is_cycle { Err(NO_DIRECT_WAY.into()) } else { Ok(earlier) }
}

/// The sizes for a new expansion to the type of `result`: a value wherever that type has no size.
fn as_declared(rw: &mut Rewriter, sizes: Vec<Index>, result: Value) -> Vec<Index> {
    let sizes = sizes.into_iter().zip(shape_of(rw, result));
    sizes
        .map(|(given, &size)| if size == DYNAMIC { spirula_arith::index_value(rw, given).into() } else { given })
        .collect()
}

/// Replaces `op` by one reshape of `source`. `sizes` gives those of the result, and is called only for an expansion.
fn replace(
    rw: &mut Rewriter,
    op: OpId,
    source: Value,
    reshape: Reshape,
    sizes: impl FnOnce(&mut Rewriter) -> Vec<Index>,
) -> Match {
    let new = match reshape {
        Reshape::Same => source,
        Reshape::Collapse(groups) => build::collapse_shape(rw, source, &groups),
        Reshape::Expand(groups) => {
            let (sizes, result) = (sizes(rw), rw.result(op, 0));
            let sizes = as_declared(rw, sizes, result);
            build::expand_shape(rw, source, &groups, &sizes)
        }
    };
    replace_with_cast(rw, op, new)
}

pub(super) fn collapse_of_reshape(rw: &mut Rewriter, op: OpId) -> Match {
    let first = earlier(rw, op)?;
    let (source, before, joined) = (rw.operand(first, 0), reassociation(rw, first), reassociation(rw, op));
    if rw.kind(first) == tensor::COLLAPSE_SHAPE {
        return replace(rw, op, source, Reshape::Collapse(composed(&joined, &before)), |_| Vec::new());
    }
    let reshape = expand_then_collapse(shape_of(rw, rw.operand(op, 0)), &before, &joined).ok_or(NO_DIRECT_WAY)?;
    let middle = tensor::expanded_sizes(rw, first);
    replace(rw, op, source, reshape, |rw| joined.iter().map(|group| group_size(rw, &middle[group.clone()])).collect())
}

pub(super) fn expand_of_reshape(rw: &mut Rewriter, op: OpId) -> Match {
    let first = earlier(rw, op)?;
    let (source, before, split) = (rw.operand(first, 0), reassociation(rw, first), reassociation(rw, op));
    let reshape = match rw.kind(first) {
        tensor::EXPAND_SHAPE => Reshape::Expand(composed(&before, &split)),
        _ => collapse_then_expand(shape_of(rw, source), &before, &split, shape_of(rw, rw.result(op, 0)))
            .ok_or(NO_DIRECT_WAY)?,
    };
    replace(rw, op, source, reshape, |rw| tensor::expanded_sizes(rw, op))
}

pub(super) fn collapse_of_cast(rw: &mut Rewriter, op: OpId) -> Match {
    let (source, groups) = (uncast(rw, rw.operand(op, 0)), reassociation(rw, op));
    if source == rw.operand(op, 0) {
        return Err(NOTHING_NEW.into());
    } else if groups.is_empty() && shape_of(rw, source).iter().any(|&size| !shape::may_agree(size, 1)) {
        return Err(CONTRADICTION.into());
    }
    replace(rw, op, source, Reshape::Collapse(groups), |_| Vec::new())
}

/// The static size of a source's dimension settles its group, if at most one size of that is dynamic.
pub(super) fn expand_of_cast(rw: &mut Rewriter, op: OpId) -> Match {
    let (source, groups) = (uncast(rw, rw.operand(op, 0)), reassociation(rw, op));
    if source == rw.operand(op, 0) {
        return Err(NOTHING_NEW.into());
    }
    let mut sizes = folded_sizes(rw, &tensor::expanded_sizes(rw, op));
    for (group, &total) in groups.iter().zip(shape_of(rw, source)).filter(|&(_, &total)| total != DYNAMIC) {
        let known = sizes[group.clone()].iter().filter_map(|size| size.as_static()).fold(1, shape::product);
        let mut unknown = sizes[group.clone()].iter_mut().filter(|size| size.as_static().is_none());
        if let (Some(size), None) = (unknown.next(), unknown.next())
            && known > 0
        {
            *size = Index::Static(total / known);
        }
    }
    let (expanded, _) = Index::split(&sizes);
    if !shape::shapes_may_agree(&build::collapsed_shape(&expanded, &groups), shape_of(rw, source)) {
        return Err(CONTRADICTION.into());
    } else if expanded == shape_of(rw, rw.result(op, 0)) {
        return Err(NOTHING_NEW.into());
    }
    let new = build::expand_shape(rw, source, &groups, &sizes);
    replace_with_cast(rw, op, new)
}
