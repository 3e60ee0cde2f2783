//! The checks on branches, regions and uses of symbols in a function.

use spirula::{Attr, BlockId, Result, Type};

use super::{RESULT, Typing, globals};
use crate::ops::*;
use crate::{attrs, keys};

pub(super) fn weights(op: &Typing<'_>) -> Result<()> {
    let Some(weights) = op.attr("branch_weights").and_then(|weights| weights.as_array(op.cx)) else { return Ok(()) };
    let is_valid =
        matches!(weights.len(), 0 | 2) && weights.iter().all(|&weight| attrs::as_word(op.cx, weight).is_some());
    op.require(is_valid, "must have exactly two branch weights, or none")
}

pub(super) fn cases(op: &Typing<'_>) -> Result<()> {
    let count = op.view.edges(op.op).len() as i64 - 1;
    let literals = op.attr("literals").and_then(|literals| literals.ty(op.cx));
    let given = literals.map_or(Some(&[0][..]), |ty| ty.shape(op.cx));
    op.require(given == Some(&[count]), "must have one literal for each target but the default")?;
    let width = |ty: Type| ty.element(op.cx).int_width(op.cx);
    op.require(literals.is_none_or(|ty| width(ty) == width(op.ty(0))), "literals must have the width of the selector")
}

/// The op's operands have these types.
fn expect_operands(op: &Typing<'_>, types: impl ExactSizeIterator<Item = Type>, of: &str) -> Result<()> {
    if types.len() != op.operands.len() {
        return Err(op.error(format!("has {} operands, but {of} needs {}", op.operands.len(), types.len())));
    }
    types.enumerate().try_for_each(|(slot, ty)| op.expect_type(slot, ty))
}

pub(super) fn graph_outputs(op: &Typing<'_>) -> Result<()> {
    let signature = op.view.owner().and_then(|(outer, graph)| outer.type_attr(graph, keys::FUNCTION_TYPE));
    let Some((_, results)) = signature.and_then(|ty| ty.as_function(op.cx)) else { return Ok(()) };
    expect_operands(op, results.iter().copied(), "the graph's signature")
}

pub(super) fn reference(op: &Typing<'_>) -> Result<()> {
    let is_address = op.view.kind(op.op) == ADDRESS_OF;
    let symbol = op.attr(if is_address { keys::VARIABLE } else { keys::SPEC_CONST }).unwrap_or(Attr::UNIT);
    let (body, global) = globals::resolve(op.view, symbol).map_err(|message| op.error(message))?;
    if is_address != matches!(body.kind(global), GLOBAL_VARIABLE | GLOBAL_UNTYPED_VARIABLE_KHR) {
        let (is, other) = if is_address { ("is not", "referenceof") } else { ("is", "addressof") };
        return Err(op.error(format!("{} {is} a global variable; use spirv.mlir.{other}", op.cx.display(symbol))));
    }
    globals::type_of_global(body, global).map_or(Ok(()), |ty| op.expect_type(RESULT, ty))
}

pub(super) fn extended(op: &Typing<'_>) -> Result<()> {
    globals::resolve_arguments(op.view, op.op).map_err(|message| op.error(message))
}

/// A selection is a header, any blocks and a merge block. A loop is an entry, a header, any blocks, a continue block and
/// a merge block.
pub(super) fn construct(op: &Typing<'_>) -> Result<()> {
    let view = op.view;
    let blocks: Vec<_> = view.blocks(view.regions(op.op)[0]).collect();
    let holds_only = |block: BlockId, kind| view.first_op(block).is_some_and(|first| view.kind(first) == kind);
    let Some(&last) = blocks.last() else {
        return op.require(view.results(op.op).len() == 0, "has results, so it needs a body");
    };
    op.require(view.args(blocks[0]).is_empty(), "passes nothing to its first block, which can have no arguments")?;
    op.require(holds_only(last, MERGE), "last block must be the merge block, with only a 'spirv.mlir.merge' op")?;
    if view.kind(op.op) == SELECTION {
        return op.require(blocks.len() > 1, "must have a header block");
    }
    let [entry, header, .., latch, _] = blocks[..] else {
        return Err(op.error("must have an entry, a header and a continue block before the merge block"));
    };
    op.require(view.successors(entry).eq([header]), "entry block must branch to the header, and only there")?;
    op.require(view.successors(latch).any(|next| next == header), "continue block must branch to the header")
}

pub(super) fn leave_region(op: &Typing<'_>) -> Result<()> {
    let view = op.view;
    let (parents, message): (&[_], _) = match view.kind(op.op) {
        MERGE => (&[SELECTION, LOOP], "must end the last block of a 'spirv.mlir.selection' or 'spirv.mlir.loop'"),
        _ => (&[SPEC_CONSTANT_OPERATION], "must end the body of a 'spirv.SpecConstantOperation'"),
    };
    let is_last = view.parent_block(op.op).is_some_and(|block| view.next_block(block).is_none());
    let parent = view.parent_op(op.op).filter(|&parent| is_last && parents.contains(&view.kind(parent)));
    let parent = parent.ok_or_else(|| op.error(message))?;
    expect_operands(op, view.results(parent).map(|value| view.ty(value)), "the op around it")
}

pub(super) fn wrapper(op: &Typing<'_>) -> Result<()> {
    let view = op.view;
    let inner: Vec<_> = view.walk_op(op.op).skip(1).take(3).collect();
    let [wrapped, _] = inner[..] else { return Err(op.error("must hold exactly one op and a 'spirv.mlir.yield'")) };
    let is_constant = |&value| {
        let kind = view.defining_op(value).map(|def| view.kind(def));
        matches!(kind, Some(CONSTANT | UNDEF | REFERENCE_OF | ADDRESS_OF | SPEC_CONSTANT_OPERATION))
    };
    op.require(view.operands(wrapped).iter().all(is_constant), "operands must be constants")
}
