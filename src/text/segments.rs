//! In generic form the arguments of a branch are among its operands, and properties say whose they are.
//! In the IR they belong to its edges, and those properties do not exist.

use smallvec::SmallVec;

use crate::ops::{Arity, OPERAND_SEGMENTS, Signature, share_out};
use crate::{Attr, Body, Context, NewOp, OpDef, OpId, Traits, Type};

/// The name that MLIR's switch ops use.
const EDGE_SEGMENTS: &str = "case_operand_segments";

/// Whether the op's successors take arguments.
pub(super) fn passes_arguments(def: &OpDef, signature: &Signature) -> bool {
    !signature.successors.is_empty() && !def.has(Traits::LABELS)
}

/// Whether the number of operands alone does not say where each belongs.
fn is_ambiguous(signature: &Signature) -> bool {
    signature.successors.len() > 1 || signature.operands.iter().any(|group| group.arity != Arity::One)
}

/// The properties that count the operands and the edges' arguments of `op`.
pub(super) fn describe(body: &Body, op: OpId) -> Option<SmallVec<[(&'static str, Attr); 2]>> {
    let cx = body.cx();
    let def = body.def(op);
    let edges = body.edges(op);
    let signature = def.compiled(cx);
    let groups = signature.operand_ranges(cx, body.attrs(op), body.operands(op).len())?;
    let mut sizes: Vec<i64> = groups.iter().map(|range| range.len() as i64).collect();
    let mut properties = SmallVec::new();
    let slots = signature.successors.iter().map(|slot| slot.arity);
    for (arity, range) in slots.clone().zip(share_out(slots, edges.len())?) {
        let counts = edges[range].iter().map(|&edge| body.edge_args(edge).len() as i64);
        sizes.push(counts.clone().sum());
        if arity == Arity::Variadic {
            properties.push((
                def.declared().syntax.edge_segments.unwrap_or(EDGE_SEGMENTS),
                cx.int_array_attr(Type::I32, counts),
            ));
        }
    }
    if is_ambiguous(signature) {
        properties.push((OPERAND_SEGMENTS, cx.int_array_attr(Type::I32, sizes)));
    }
    Some(properties)
}

/// Moves the operands of `op` that are arguments to its edges. `None` if its properties do not add up.
pub(super) fn distribute(cx: &Context, def: &OpDef, op: &mut NewOp) -> Option<()> {
    let signature = def.compiled(cx);
    let mut take = |name: &str| {
        let sizes = op.attrs.get(cx, name)?.as_int_array(cx)?;
        op.attrs = op.attrs.with(cx, name, None);
        sizes.map(|size| usize::try_from(size).ok()).collect::<Option<Vec<_>>>()
    };
    let groups = signature.operands.len();
    let slots = signature.successors.iter().map(|slot| slot.arity);
    let sizes = if is_ambiguous(signature) {
        take(OPERAND_SEGMENTS).filter(|sizes| sizes.len() == groups + slots.len())?
    } else {
        std::iter::repeat_n(1, groups).chain([op.operands.len().checked_sub(groups)?]).collect()
    };
    let mut counts = Vec::new();
    for ((arity, range), &size) in slots.clone().zip(share_out(slots, op.edges.len())?).zip(&sizes[groups..]) {
        let each = match arity {
            Arity::Variadic => take(def.declared().syntax.edge_segments.unwrap_or(EDGE_SEGMENTS))?,
            _ => vec![size; range.len()],
        };
        if each.len() != range.len() || total(&each)? != size {
            return None;
        }
        counts.extend(each);
    }
    if total(&sizes)? != op.operands.len() {
        return None;
    }
    let mut passed = op.operands.drain(total(&sizes[..groups])?..);
    op.edges.iter_mut().zip(counts).for_each(|(edge, count)| edge.1.extend(passed.by_ref().take(count)));
    op.segments = sizes[..groups].iter().map(|&size| size as i64).collect();
    Some(())
}

fn total(sizes: &[usize]) -> Option<usize> {
    sizes.iter().try_fold(0_usize, |sum, &size| sum.checked_add(size))
}
