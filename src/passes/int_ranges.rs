//! `--int-range-optimizations`: puts to use what the [analysis of integers](IntegerAnalysis) knows.

use super::sccp::{propagate, replace_constants};
use crate::analysis::dataflow::{Facts, Forward};
use crate::analysis::{Bits, IntegerAnalysis, IntegerFact};
use crate::eval::constant_op;
use crate::num::Sign;
use crate::{Body, Greedy, OpId, OpKind, Result, Rewriter, Traits, Value};

type IntegerFacts = Facts<Option<IntegerFact>>;

/// Replaces each integer that can have only one value, and each remainder of a number that is less than its divisor. Then
/// it folds, and erases what is dead.
pub(super) fn optimize_ranges(rw: &mut Rewriter) -> Result<()> {
    propagate(&IntegerAnalysis, rw, &|rw, facts| {
        for op in Vec::from_iter(rw.walk()) {
            if keeps_dividend(rw, facts, op) {
                let dividend = rw.operand(op, 0);
                rw.replace(op, &[dividend]);
            }
        }
        let integer_ops = integer_ops(rw);
        replace_constants(rw, |body: &Body, value: Value| {
            let datum = IntegerAnalysis.constant(facts.get(value)?)?;
            // A block argument has no dialect of its own, and not every op's dialect has constants.
            let mut kinds =
                body.defining_op(value).map(|op| body.kind(op)).into_iter().chain(integer_ops.iter().copied());
            let spelled_by = kinds.find(|&kind| constant_op(body.cx(), kind, &datum, body.ty(value)).is_some())?;
            Some((datum, spelled_by))
        });
        Greedy::new([]).simplify_blocks(false).run(rw).map(drop)
    })
}

/// The kinds of the body's constants and ops on integers.
fn integer_ops(body: &Body) -> Vec<OpKind> {
    let mut kinds = Vec::new();
    for op in body.walk().filter(|&op| body.has(op, Traits::CONSTANT) || body.def(op).interface::<Bits>().is_some()) {
        if !kinds.contains(&body.kind(op)) {
            kinds.push(body.kind(op));
        }
    }
    kinds
}

fn keeps_dividend(body: &Body, facts: &IntegerFacts, op: OpId) -> bool {
    let sign = match body.def(op).interface() {
        Some(Bits::Remainder) => Sign::Unsigned,
        Some(Bits::SignedRemainder) => Sign::Signed,
        _ => return false,
    };
    let range = |index| Some(facts.get(body.operand(op, index))?.as_ref()?.range(sign));
    let (Some([least, greatest]), Some([least_divisor, _])) = (range(0), range(1)) else { return false };
    let is_negative = sign == Sign::Signed && least.is_negative();
    let has_result_type = body.ty(body.operand(op, 0)) == body.ty(body.result(op, 0));
    !is_negative && greatest.compare(&least_divisor, sign).is_lt() && has_result_type && !body.is_verbatim(op)
}
