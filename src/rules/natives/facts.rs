//! The standard natives that ask what the analysis of integers found. A `def` may take the name of one.

use crate::Value;
use crate::analysis::IntegerFact;
use crate::drivers::FactCache;
use crate::eval::Datum;
use crate::num::Sign;
use crate::rules::machine::Machine;
use crate::rules::natives::{Code, Native};
use crate::rules::term::{List, Sort, Term, read};

natives! { m;
    "signed_range"(x: Value) -> List = range(m, *x, Sign::Signed);
    "unsigned_range"(x: Value) -> List = range(m, *x, Sign::Unsigned);
    "num_sign_bits"(x: Value) -> Number = sign_bits(m, *x);
    "is_non_negative"(x: Value) -> Bool = Some(fact(m, *x).is_some_and(|fact| !fact.range(Sign::Signed)[0].is_negative()));
    "is_non_zero"(x: Value) -> Bool = Some(fact(m, *x).is_some_and(|fact| !fact.range(Sign::Unsigned)[0].is_zero()));
    "is_not_poison"(x: Value) -> Bool = Some(is_not_poison(m, *x));
}

fn fact(machine: &Machine, value: Value) -> Option<IntegerFact> {
    FactCache::fact(machine.graph.view(), value)
}

/// The least and the greatest value, as plain integers.
fn range(machine: &mut Machine, value: Value, sign: Sign) -> Option<List> {
    let [least, greatest] = fact(machine, value)?.range(sign);
    let bounds = [read(&least, sign)?, read(&greatest, sign)?];
    Some(machine.list(bounds.map(Term::Number)))
}

/// An `index` has no answer, since the count depends on the target's width.
fn sign_bits(machine: &Machine, value: Value) -> Option<i128> {
    machine.graph.ty(value).element(machine.cx).int_width(machine.cx)?;
    Some(fact(machine, value)?.sign_bits().into())
}

fn is_not_poison(machine: &Machine, value: Value) -> bool {
    match machine.graph.constant(value) {
        Some(Datum::Int(_) | Datum::Float(_)) => true,
        Some(Datum::List(lanes)) => lanes.iter().all(|lane| matches!(lane, Datum::Int(_) | Datum::Float(_))),
        _ => fact(machine, value).is_some_and(|fact| !fact.may_be_poison()),
    }
}
