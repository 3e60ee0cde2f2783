//! Decides a comparison from the ranges of its operands, without knowing its predicate.
//!
//! Two integers are equal, or else each of the signed and the unsigned order puts one first. A comparison can tell only
//! these five cases apart, so it is evaluated on an example of each that the ranges leave possible.

use super::IntegerFact;
use super::ranges::{Interval, Ranges};
use crate::eval::{Datum, Inputs, scalar_constant};
use crate::num::Int;
use crate::{Body, OpId, Type, Value};

/// What an op with the effect [`Compare`](super::Bits::Compare) gives, if that is always the same.
pub(super) fn answer(body: &Body, op: OpId, facts: [IntegerFact; 2]) -> Option<Int> {
    let [a, b] = [0, 1].map(|index| negative_index(body, body.operand(op, index)).unwrap_or(facts[index].ranges));
    let [first, second] = facts.map(|fact| fact.bits);
    let differ_in_a_bit = first.zeros & second.ones != 0 || first.ones & second.zeros != 0;
    let may_be_equal = overlap(a.signed, b.signed) && overlap(a.unsigned, b.unsigned) && !differ_in_a_bit;
    let cases = [
        (may_be_equal, [0, 0]),
        (a.unsigned.min < b.unsigned.max && a.signed.min < b.signed.max, [0, 1]),
        (a.unsigned.max > b.unsigned.min && a.signed.max > b.signed.min, [1, 0]),
        // The orders disagree only if one of the two is negative and the other is not.
        (a.signed.max >= 0 && b.signed.min < 0, [0, -1]),
        (a.signed.min < 0 && b.signed.max >= 0, [-1, 0]),
    ];
    if cases.iter().all(|case| case.0) {
        return None;
    }
    let types = [0, 1].map(|index| body.ty(body.operand(op, index)));
    let result_types = [body.ty(body.result(op, 0))];
    let mut answers = cases.into_iter().filter(|case| case.0).map(|(_, numbers)| {
        let operands = numbers.map(|number| Datum::Int(Int::new(a.width, number)));
        let inputs = Inputs::new(body.cx(), body.kind(op), body.attrs(op), &types, &result_types, &operands);
        inputs.evaluate().ok()?.first()?.as_int().cloned()
    });
    let answer = answers.next()??;
    answers.all(|other| other.as_ref() == Some(&answer)).then_some(answer)
}

fn overlap<T: Ord>(a: Interval<T>, b: Interval<T>) -> bool {
    a.min <= b.max && b.min <= a.max
}

/// No fact is kept about a negative `index`. But a constant that has 32 bits compares alike at either width.
fn negative_index(body: &Body, value: Value) -> Option<Ranges> {
    if body.ty(value).element(body.cx()) != Type::INDEX {
        return None;
    }
    let number = i128::from(i32::try_from(scalar_constant(body, value)?.as_int()?.to_i64()?).ok()?);
    Some(Ranges::full(64).within(None, Some(Interval { min: number, max: number })))
}
