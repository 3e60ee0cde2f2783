//! The branch and the loop that the library needs, which rules cannot build.

use spirula::rules::RuleSet;
use spirula::{Attr, NewOp, Rewriter, Type, Value};
use spirula_spirv::{Decoration, StructType, build, ops};

pub(crate) fn add_to(rules: &mut RuleSet) {
    rules.builder("only_if", only_if).builder("long_division", long_division);
}

/// A `select` that computes `costly` only if `condition` holds.
///
/// The rule must build `condition`, then `otherwise`, and then `costly` and nothing else. All that it built after
/// `otherwise` moves into a branch, but for the constants, which later ops may share.
fn only_if(rw: &mut Rewriter, condition: Value, costly: Value, otherwise: Value) -> Value {
    let [start, last] = [otherwise, costly].map(|value| rw.defining_op(value).expect("the rule built both values"));
    let mut steps = Vec::new();
    let mut op = start;
    while op != last {
        op = rw.next_op(op).expect("`costly` is built after `otherwise`");
        if !rw.operands(op).is_empty() {
            steps.push(op);
        }
    }
    let results = build::if_else(rw, condition, &[rw.ty(costly)], |rw, holds| {
        if !holds {
            return vec![otherwise];
        }
        let point = rw.point().expect("an arm is built at the end of its block");
        for &op in &steps {
            rw.move_op(op, point);
        }
        vec![costly]
    });
    results[0]
}

/// Takes `steps` binary digits of `dividend / divisor`, which are floats within a factor of two of each other.
///
/// It gives a struct of twice the remainder and the last 32 digits. Every step is exact.
fn long_division(rw: &mut Rewriter, dividend: Value, divisor: Value, steps: Value) -> Value {
    let [dividends, divisors, counts] = [dividend, divisor, steps].map(|value| build::lanes(rw, value));
    let mut remainders = Vec::new();
    let mut quotients = Vec::new();
    for ((dividend, divisor), count) in dividends.into_iter().zip(divisors).zip(counts) {
        let [zero, one] = [0, 1].map(|number| build::int(rw, Type::I32, number));
        let outcome = build::for_loop(rw, zero..count, one, &[dividend, zero], |rw, _, carried| {
            let (remainder, quotient) = (carried[0], carried[1]);
            let fits = build::compare(rw, ops::F_ORD_GREATER_THAN_EQUAL, remainder, divisor);
            let reduced = exactly(rw, NewOp::new(ops::F_SUB), remainder, divisor);
            let left = build::select(rw, fits, reduced, remainder);
            let doubled = exactly(rw, NewOp::new(ops::F_ADD), left, left);
            let digit = build::select(rw, fits, one, zero);
            let shifted = build::binary(rw, ops::SHIFT_LEFT_LOGICAL, quotient, one);
            vec![doubled, build::binary(rw, ops::BITWISE_OR, shifted, digit)]
        });
        remainders.push(outcome[0]);
        quotients.push(outcome[1]);
    }
    let parts = [build::from_lanes(rw, &remainders), build::from_lanes(rw, &quotients)];
    let ty = StructType::literal(rw.cx(), &parts.map(|part| rw.ty(part)));
    build::construct(rw, ty, &parts)
}

/// Builds float arithmetic that a driver may not rearrange.
fn exactly(rw: &mut Rewriter, new: NewOp, lhs: Value, rhs: Value) -> Value {
    let new = new.operands(&[lhs, rhs]).attr(Decoration::NoContraction.key(), Attr::UNIT);
    rw.value(new.result(rw.ty(lhs)))
}
