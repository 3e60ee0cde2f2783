//! Reassociations, as in `[[0, 1], [2]]`: the dimensions of an expanded shape that each of a collapsed one stands for.

use std::ops::Range;

use super::product;
use crate::{Attr, Body, Context, DYNAMIC, OpId, Result, Type, View, ensure};

fn lists(body: &Body, op: OpId) -> &[Attr] {
    body.attr(op, "reassociation").and_then(|attr| attr.as_array(body.cx())).unwrap_or_default()
}

/// The groups in the attribute `reassociation` of a verified op.
pub fn reassociation(body: &Body, op: OpId) -> Vec<Range<usize>> {
    let mut end = 0;
    let group = |list: &Attr| {
        let start = end;
        end += list.as_array(body.cx()).map_or(0, <[_]>::len);
        start..end
    };
    lists(body, op).iter().map(group).collect()
}

/// The attribute for these groups.
pub fn reassociation_attr(cx: &Context, groups: &[Range<usize>]) -> Attr {
    let list = |group: &Range<usize>| {
        let dims: Vec<Attr> = group.clone().map(|dim| cx.int_attr(Type::I64, dim as i64)).collect();
        cx.array_attr(&dims)
    };
    cx.array_attr(&groups.iter().map(list).collect::<Vec<_>>())
}

/// The groups of two reshapes in a row: `coarse` groups the groups of `fine`.
pub fn compose_reassociations(coarse: &[Range<usize>], fine: &[Range<usize>]) -> Vec<Range<usize>> {
    coarse.iter().map(|group| fine[group.start].start..fine[group.end - 1].end).collect()
}

/// Verifies the attribute `reassociation` of an op that reshapes between these two shapes, and gives its groups.
pub fn check_reassociation(view: View, op: OpId, collapsed: &[i64], expanded: &[i64]) -> Result<Vec<Range<usize>>> {
    let (cx, groups) = (view.cx(), reassociation(&view, op));
    let (rank, count) = (collapsed.len(), groups.len());
    ensure!(view, op, count == rank, "invalid number of reassociation groups: found {count}, expected {rank}");
    for (index, (list, group)) in lists(&view, op).iter().zip(&groups).enumerate() {
        let (list, size) = (list.as_array(cx).unwrap_or_default(), collapsed[index]);
        let is_contiguous = list.iter().map(|item| item.as_int(cx)).eq(group.clone().map(|place| Some(place as i64)));
        ensure!(view, op, is_contiguous && !list.is_empty(), "reassociation indices must be contiguous");
        ensure!(view, op, group.end <= expanded.len(), "reassociation index {} is out of bounds", expanded.len());
        let sizes = &expanded[group.clone()];
        let is_dynamic = sizes.contains(&DYNAMIC);
        ensure!(
            view,
            op,
            is_dynamic == (size == DYNAMIC),
            "collapsed dim ({index}) must be dynamic if and only if reassociation group is dynamic"
        );
        let total = sizes.iter().copied().fold(1, product);
        ensure!(
            view,
            op,
            is_dynamic || total == size,
            "collapsed dim size ({size}) must equal reassociation group size ({total})"
        );
    }
    match groups.last() {
        None => ensure!(
            view,
            op,
            expanded.iter().all(|&size| size == 1),
            "rank 0 shapes can only be extended/collapsed with/from ones"
        ),
        Some(Range { end, .. }) => ensure!(
            view,
            op,
            *end == expanded.len(),
            "expanded rank ({}) inconsistent with number of reassociation indices ({end})",
            expanded.len()
        ),
    }
    Ok(groups)
}
