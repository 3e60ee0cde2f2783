//! Checks the ops that combine or trade values across a workgroup or a subgroup, and says what the latter compute.

use spirula::eval::{Datum, Stop, Subgroup};
use spirula::num::Int;
use spirula::{Body, OpId, OpKind, Result, View, ensure};

use crate::{REDUCTIONS, SHUFFLE_MODES, YIELD, keyword};

fn verify_operation(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let Some(name) = keyword(cx, view.attr(op, "op"), "gpu.all_reduce_op", &REDUCTIONS) else { return Ok(()) };
    let ty = view.ty(view.operand(op, 0));
    let fits = matches!(name, "add" | "mul") || name.ends_with('f') == ty.element(cx).float_kind(cx).is_some();
    ensure!(view, op, fits, "`{name}` reduction operation is not compatible with type '{}'", cx.display(ty));
    Ok(())
}

pub(crate) fn verify_all(view: View, op: OpId) -> Result<()> {
    let body = view.inner(op).and_then(|inner| Some((inner, inner.entry(inner.root())?)));
    ensure!(
        view,
        op,
        body.is_some() != view.attr(op, "op").is_some(),
        "expected either an op attribute or a non-empty body"
    );
    let Some((inner, entry)) = body else { return verify_operation(view, op) };
    let are = |values: &[_], count| {
        values.len() == count && values.iter().all(|&value| inner.ty(value) == view.ty(view.result(op, 0)))
    };
    ensure!(view, op, are(inner.args(entry), 2), "expected two region arguments of the type of the result");
    let terminators = inner.blocks(inner.root()).filter_map(|block| inner.terminator(block));
    let mut yields = terminators.filter(|&last| inner.kind(last) == YIELD).peekable();
    ensure!(view, op, yields.peek().is_some(), "expected gpu.yield op in region");
    ensure!(
        view,
        op,
        yields.all(|last| are(inner.operands(last), 1)),
        "expected one gpu.yield operand of the type of the result"
    );
    Ok(())
}

pub(crate) fn verify_subgroup(view: View, op: OpId) -> Result<()> {
    let [size, stride] =
        ["cluster_size", "cluster_stride"].map(|name| view.attr(op, name).and_then(|attr| attr.as_int(view.cx())));
    for (what, number) in [("size", size), ("stride", stride)] {
        let number = number.unwrap_or(1);
        ensure!(view, op, number > 0 && number.count_ones() == 1, "cluster {what} {number} is not a power of two");
    }
    ensure!(
        view,
        op,
        size.is_some() || stride.unwrap_or(1) == 1,
        "cluster stride can only be specified if cluster size is specified"
    );
    verify_operation(view, op)
}

pub(crate) fn verify_rotate(view: View, op: OpId) -> Result<()> {
    let [offset, width] = ["offset", "width"].map(|name| view.int_attr(op, name).unwrap_or(0));
    ensure!(view, op, width > 0 && width.count_ones() == 1, "attribute 'width' must be a power of two");
    ensure!(view, op, (0..width).contains(&offset), "offset must be in the range [0, {width})");
    Ok(())
}

fn names_lane(body: &Body, op: OpId) -> bool {
    body.keyword(op, "broadcast_type") == Some("specific_lane")
}

pub(crate) fn verify_broadcast(view: View, op: OpId) -> Result<()> {
    match (names_lane(&view, op), view.operands(op).len() > 1) {
        (false, true) => Err(view.error(op, "lane can only be specified for `specific_lane` broadcast")),
        (true, false) => Err(view.error(op, "lane must be specified for `specific_lane` broadcast")),
        _ => Ok(()),
    }
}

/// A lane that differs between the invocations gives poison.
pub(crate) fn broadcast(group: &Subgroup) -> Result<Vec<Datum>, Stop> {
    let source = if group.inputs().operands().len() > 1 { group.number(1)? } else { 0 };
    Ok(vec![group.value_in(group.is_uniform(1).then_some(source))])
}

pub(crate) fn shuffle(group: &Subgroup) -> Result<Vec<Datum>, Stop> {
    let inputs = group.inputs();
    let offset = group.number(1)?;
    let width = group.number(2)?.min(group.size());
    let source = match keyword(inputs.cx(), inputs.attr("mode"), "gpu.shuffle_mode", &SHUFFLE_MODES) {
        Some("xor") => Some(group.own() ^ offset),
        // Nothing says what a negative distance means.
        Some("up" | "down") if i32::try_from(offset).is_err() => return Err(Stop::Unknown),
        Some("up") => group.own().checked_sub(offset),
        Some("down") => group.own().checked_add(offset),
        _ => Some(offset),
    };
    let source = source.filter(|&source| source < width && group.own() < width);
    Ok(vec![group.value_in(source), Int::new(1, source.is_some().into()).into()])
}

pub(crate) fn rotate(group: &Subgroup) -> Result<Vec<Datum>, Stop> {
    let inputs = group.inputs();
    let number = |name| usize::try_from(inputs.attr(name)?.as_int(inputs.cx())?).ok();
    let offset = number("offset").ok_or(Stop::Unknown)?;
    let width = number("width").filter(|width| (1..=group.size()).contains(width)).ok_or(Stop::Unknown)?;
    let source = (group.own() < width).then_some((group.own() + offset) % width);
    Ok(vec![group.value_in(source), Int::new(1, source.is_some().into()).into()])
}

/// Combines by the ops of `arith`. A sum or product of floats has no one result, since their order is open.
pub(crate) fn reduce(group: &Subgroup) -> Result<Vec<Datum>, Stop> {
    let inputs = group.inputs();
    let cx = inputs.cx();
    let number = |name| usize::try_from(inputs.attr(name)?.as_int(cx)?).ok();
    let size = number("cluster_size").unwrap_or(group.size());
    let stride = number("cluster_stride").unwrap_or(1);
    let span = size.checked_mul(stride).filter(|span| (1..=group.size()).contains(span)).ok_or(Stop::Unknown)?;
    let is_float = inputs.result_type(0).element(cx).float_kind(cx).is_some();
    let name = match keyword(cx, inputs.attr("op"), "gpu.all_reduce_op", &REDUCTIONS).ok_or(Stop::Unknown)? {
        "add" | "mul" if is_float => return Err(Stop::Unknown),
        name @ ("add" | "mul" | "and" | "or" | "xor") => format!("arith.{name}i"),
        name => format!("arith.{name}"),
    };
    let first = group.own() / span * span + group.own() % stride;
    Ok(vec![group.reduce((0..size).map(|member| first + member * stride), OpKind::named(&name))?])
}
