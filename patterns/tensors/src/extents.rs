//! The sizes of operands and the trip counts of loops, for tensors and memrefs alike.

use spirula::shape::Index;
use spirula::{Body, Context, DYNAMIC, Error, OpId, Result, Rewriter, Value};
use spirula_linalg::{STRUCTURED, Structured};

pub(crate) fn is_memref(body: &Body, value: Value) -> bool {
    body.ty(value).is_memref(body.cx())
}

/// The tensor whose sizes `tensor` has since it is the result of structured ops, which may then be moved or erased.
pub(crate) fn size_source(body: &Body, tensor: Value) -> Value {
    let init = |value: &Value| {
        let (op, index) = body.as_result(*value).filter(|&(op, _)| STRUCTURED.contains(&body.kind(op)))?;
        body.operands(op).iter().rev().nth(body.results(op).len() - 1 - index).copied()
    };
    // The limit keeps a long chain of updates from costing quadratic time.
    std::iter::successors(Some(tensor), init).take(16).last().unwrap_or(tensor)
}

/// The size of a dimension, which is built only if no type and no operand states it.
pub(crate) fn size(rw: &mut Rewriter, shaped: Value, dim: usize) -> Index {
    let source = size_source(rw, shaped);
    match stated_size(rw, source, dim) {
        Some(size) => size,
        None if is_memref(rw, source) => spirula_memref::build::dim(rw, source, dim),
        None => spirula_tensor::build::dim(rw, source, dim),
    }
}

/// The size of a dimension, if the type or the defining op states it.
pub(crate) fn stated_size(body: &Body, shaped: Value, dim: usize) -> Option<Index> {
    let shape = body.ty(shaped).shape(body.cx())?;
    if shape[dim] != DYNAMIC {
        return Some(shape[dim].into());
    }
    let (op, dynamic_before) =
        (body.defining_op(shaped)?, shape[..dim].iter().filter(|&&size| size == DYNAMIC).count());
    match body.kind(op) {
        spirula_tensor::EMPTY => Some(body.operand(op, dynamic_before).into()),
        spirula_tensor::EXTRACT_SLICE => Some(body.operand_group(op, "sizes")[dynamic_before].into()),
        _ if is_memref(body, shaped) => spirula_memref::given_size(body, shaped, dim),
        _ => None,
    }
}

/// The trip count of each loop.
pub(crate) fn extents(rw: &mut Rewriter, nest: &Structured) -> Vec<Index> {
    let known = nest.static_sizes(rw);
    let extent = |(index, known): (usize, i64)| match nest.loop_sources(index).next() {
        Some((operand, dim)) if known == DYNAMIC => size(rw, operand, dim),
        _ => Index::Static(known),
    };
    known.into_iter().enumerate().map(extent).collect()
}

/// Each structured op of a body, the last first.
pub(crate) fn structured_ops(body: &Body) -> Vec<OpId> {
    let mut ops =
        Vec::from_iter(body.walk().filter(|&op| !body.regions(op).is_empty() && STRUCTURED.contains(&body.kind(op))));
    ops.reverse();
    ops
}

pub(crate) fn require_dialects(cx: &Context, pass: &str, dialects: &[&str]) -> Result<()> {
    let missing = dialects.iter().find(|name| cx.dialect(name).is_none());
    missing.map_or(Ok(()), |name| Err(Error::new(format_args!("`{pass}` needs the dialect `{name}`"))))
}
