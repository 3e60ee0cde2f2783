//! `vector.mask`.
//!
//! The op in its region computes something else than the same op would outside. So that op is never folded, and it counts
//! as convergent: it depends on which lanes run it, and passes neither move it nor replace it by its like.

use spirula::eval::{Datum, Flow, Inputs, Step, Stop};
use spirula::text::{Parser, Printer};
use spirula::{Attr, Body, NewOp, OpId, Result, Traits, Type, View, ensure};

use super::{MASK, YIELD};
use crate::shape::shape_of;
use crate::{
    Access, GATHER, Masking, Reduction, TRANSFER_READ, TRANSFER_WRITE, masked_access, reduced, transfer_mask_type,
    with_inputs,
};

/// The `vector.mask` whose region holds an op.
pub fn masking_op(body: &Body, op: OpId) -> Option<OpId> {
    body.parent_op(op).filter(|&parent| body.kind(parent) == MASK)
}

/// The op that a `vector.mask` masks. Its region may also hold only its terminator.
pub fn masked_op(body: &Body, mask: OpId) -> Option<OpId> {
    body.first_op(body.entry(*body.regions(mask).first()?)?).filter(|&op| !body.has(op, Traits::TERMINATOR))
}

/// The effects of an op that has the effects `own` when it is not masked.
pub(crate) fn pinned_if_masked(body: &Body, op: OpId, own: Traits) -> Traits {
    match masking_op(body, op) {
        Some(_) => own & (Traits::NO_EFFECT | Traits::READS | Traits::WRITES) | Traits::CONVERGENT,
        None => own,
    }
}

pub(super) fn parse(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (start, operands) = (p.pos(), p.operands()?);
    let (region, attrs) = (p.region_yielding_last(YIELD)?, p.attr_dict()?);
    let (mask, mut results) = (p.colon_type()?, p.arrow_types()?);
    // MLIR prints several results without parentheses.
    if !results.is_empty() && p.eat(",") {
        results.extend(p.types()?);
    }
    let types = match (operands.len(), results.first()) {
        (2, Some(&passthru)) => vec![mask, passthru],
        (2, None) => return Err(p.error_at(start, "expects a result if passthru operand is provided")),
        _ => vec![mask],
    };
    Ok(op.operands(&p.resolve_all(&operands, &types)?).attrs(attrs).region(region).results(&results))
}

pub(super) fn print(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let region = view.regions(op)[0];
    let block = view.entry(region).filter(|&block| view.args(block).is_empty() && view.next_block(block).is_none())?;
    let shown = match view.ops(block).take(3).collect::<Vec<_>>()[..] {
        [end] if view.kind(end) == YIELD => end,
        [inner, end] if view.kind(end) == YIELD && view.attrs(end) == Attr::EMPTY_DICT => {
            view.results(inner).eq(view.inputs(end)).then_some(inner)?
        }
        _ => return None,
    };
    let results = view.types_of(view.results(op));
    if view.operand_group(op, "passthru").iter().any(|&passthru| results.first() != Some(&view.ty(passthru))) {
        return None;
    }
    p.text(" ").values(view.operands(op)).text(" { ").unnamed_op(view, shown)?;
    p.text(" }").attr_dict(view.attrs(op), &[]).text(" : ").ty(view.ty(view.operand(op, 0)));
    if !results.is_empty() {
        p.text(" -> ").types(results);
    }
    Some(())
}

/// The type of the mask for an op, if it can be masked.
fn mask_type(view: View, op: OpId) -> Option<Type> {
    let cx = view.cx();
    let transfer =
        |vector| Some(transfer_mask_type(cx, view.attr(op, "permutation_map")?.as_map(cx)?, shape_of(view, vector)));
    match view.kind(op) {
        TRANSFER_READ => transfer(view.result(op, 0)),
        TRANSFER_WRITE => transfer(view.operand(op, 0)),
        GATHER => Some(view.ty(view.named_operand(op, "mask"))),
        _ => Some(Reduction::of(&view, op)?.mask_type(cx)),
    }
}

pub(super) fn verify(view: View, op: OpId) -> Result<()> {
    let block = view.entry(view.regions(op)[0]);
    let end = block.and_then(|block| view.last_op(block)).filter(|&end| view.kind(end) == YIELD);
    let (block, end) = block.zip(end).ok_or_else(|| view.error(op, "expects a terminator within the mask region"))?;
    ensure!(view, op, view.args(block).is_empty(), "region should have no arguments");
    ensure!(view, op, view.ops(block).nth(2).is_none(), "expects only one operation to mask");
    let (results, yielded) = (view.types_of(view.results(op)), view.types_of(view.inputs(end)));
    ensure!(view, op, results.len() == yielded.len(), "expects number of results to match mask region yielded values");
    ensure!(view, op, results == yielded, "expects result type to match maskable operation result type");
    let passthru = view.operand_group(op, "passthru").first().map(|&passthru| view.ty(passthru));
    ensure!(
        view,
        op,
        passthru.is_none_or(|ty| results.first() == Some(&ty)),
        "expects passthru type to match result type"
    );
    let Some(inner) = masked_op(&view, op) else { return Ok(()) };

    let expected = mask_type(view, inner);
    let expected = expected.ok_or_else(|| view.error(op, "expects a MaskableOpInterface within the mask region"))?;
    ensure!(
        view,
        op,
        view.results(inner).eq(view.inputs(end)),
        "expects all the results from the MaskableOpInterface to match all the values returned by the terminator"
    );
    let fits = view.ty(view.operand(op, 0)) == expected;
    ensure!(view, op, fits, "expects a '{}' mask for the maskable operation", view.cx().display(expected));
    let may_pass = passthru.is_none() || view.kind(inner) == TRANSFER_READ;
    ensure!(view, op, may_pass, "doesn't expect a passthru argument for this maskable operation");
    Ok(())
}

pub(super) fn execute(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let mask = step.value(view.operand(op, 0)).clone();
    let passthru = view.operand_group(op, "passthru").first().map(|&passthru| step.value(passthru).clone());
    let Some(inner) = masked_op(&view, op) else {
        let end = view.entry(view.regions(op)[0]).and_then(|block| view.last_op(block)).ok_or(Stop::Unknown)?;
        let mut results = step.values(view.operands(end));
        if let Some(passthru) = passthru {
            results[0] = select(view, op, [mask, results[0].clone(), passthru])?;
        }
        return Ok(Flow::Done(results));
    };
    if Access::of(&view, inner).is_some() {
        return masked_access(step, inner, &Masking { mask: Some(mask), passthru }).map(Flow::Done);
    }
    let operands = step.values(view.operands(inner));
    let index_width = step.index_datum(0).as_int().ok_or(Stop::Unknown)?.width();
    let results = with_inputs(&view, inner, &operands, |inputs| {
        reduced(view.kind(inner), &inputs.with_index_width(index_width), Some(&mask))
    });
    results.map(Flow::Done)
}

/// Chooses between what an empty `vector.mask` yields and its passthru.
fn select(view: View, op: OpId, operands: [Datum; 3]) -> Result<Datum, Stop> {
    let types = [0, 1, 1].map(|index| view.ty(view.operand(op, index)));
    if types[0].shape(view.cx()) != types[1].shape(view.cx()) {
        return Err(Stop::Unknown);
    }
    let inputs = Inputs::new(view.cx(), spirula_arith::SELECT, Attr::EMPTY_DICT, &types, &types[2..], &operands);
    inputs.evaluate()?.pop().ok_or(Stop::Unknown)
}
