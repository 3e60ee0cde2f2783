//! Checks the ops that combine or trade values across a workgroup or a subgroup.

use spirula::{Body, OpId, Result, View, ensure};

use crate::{REDUCTIONS, YIELD, keyword};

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
