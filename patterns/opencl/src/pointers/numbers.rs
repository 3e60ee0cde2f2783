//! Refuses a kernel whose result would depend on where its variables lie, which the lowering makes up.
//!
//! Each integer has a *weight*: how many times a variable's address is a term of it. A pointer's number has weight 1,
//! and the difference of two has weight 0. Only numbers of weight 0 may be used freely.

use rustc_hash::FxHashMap;
use spirula::{Body, OpId, Result, Value};
use spirula_spirv::ops;

use super::provenance::Provenance;
use super::storage::ROOT_ALIGNMENT;
use super::{is_cast, is_pointer};
use crate::build::int_of;
use crate::module::Kernel;

const WHY: &str = "uses an address as a number, other than to compare or subtract within one variable, \
                   and spirula gives a pointer no real address";

/// Gives the integers whose weight is not 0, with their weights.
pub(super) fn check(body: &Body, kernel: &Kernel, provenance: &Provenance) -> Result<FxHashMap<Value, i64>> {
    let mut weights = Weights { body, provenance, known: FxHashMap::default() };
    let order = body.ops_in_dominance_order();
    for &op in &order {
        let weight = weights.of_result(op).ok_or_else(|| kernel.refuse(body, op, WHY))?;
        weights.known.extend(body.results(op).filter(|_| weight != 0).map(|result| (result, weight)));
        for (passed, argument) in body.passed_values(op) {
            if let Some(&weight) = weights.known.get(&passed) {
                weights.known.entry(argument).or_insert(weight);
            }
        }
    }
    // A weight that came round a loop was not known when the loop was first looked at.
    let is_settled = |&op: &OpId| {
        let own = body.results(op).next().map_or(0, |result| weights.of(result));
        weights.of_result(op) == Some(own)
            && body.passed_values(op).all(|(passed, argument)| weights.common(&[passed, argument]).is_some())
    };
    match order.iter().find(|op| !weights.known.is_empty() && !is_settled(op)) {
        Some(&op) => Err(kernel.refuse(body, op, WHY)),
        None => Ok(weights.known),
    }
}

struct Weights<'a> {
    body: &'a Body,
    provenance: &'a Provenance,
    /// The weights that are not 0.
    known: FxHashMap<Value, i64>,
}

impl Weights<'_> {
    fn of(&self, value: Value) -> i64 {
        self.known.get(&value).copied().unwrap_or(0)
    }

    /// The weight that all of `values` have. Null and undefined values go with any.
    fn common(&self, values: &[Value]) -> Option<i64> {
        let body = self.body;
        let is_blank = |value| {
            int_of(body, value) == Some(0) || body.defining_op(value).is_some_and(|op| body.kind(op) == ops::UNDEF)
        };
        let mut weights = values.iter().filter(|&&value| !is_blank(value)).map(|&value| self.of(value));
        let first = weights.next().unwrap_or(0);
        weights.all(|weight| weight == first).then_some(first)
    }

    /// The weight of an op's result. It is `None` if the result depends on the real address.
    fn of_result(&self, op: OpId) -> Option<i64> {
        let body = self.body;
        let operands = self.body.operands(op);
        if is_cast(body, op) {
            return match (is_pointer(body, operands[0]), is_pointer(body, body.result(op, 0))) {
                (true, false) => Some(self.provenance.roots(operands[0]).next().is_some().into()),
                _ => matches!(self.of(operands[0]), 0 | 1).then_some(0),
            };
        }
        if operands.iter().all(|&operand| self.of(operand) == 0) {
            return Some(0);
        }
        let weight = |index: usize| self.of(operands[index]);
        let (address, number) = match *operands {
            [a, b] if self.of(a) == 0 => (self.of(b), int_of(body, a)),
            [a, b] => (self.of(a), int_of(body, b)),
            _ => (0, None),
        };
        let is_small = |number: i64| (0..ROOT_ALIGNMENT as i64).contains(&number);
        match body.kind(op) {
            ops::I_ADD => self.sum(operands, weight(0), weight(1)),
            ops::I_SUB => self.sum(operands, weight(0), weight(1).checked_neg()?),
            ops::S_NEGATE | ops::NOT => weight(0).checked_neg(),
            ops::BITWISE_XOR if number == Some(-1) => address.checked_neg(),
            ops::I_MUL => address.checked_mul(number?),
            ops::SHIFT_LEFT_LOGICAL if weight(1) == 0 => {
                address.checked_mul(1_i64.checked_shl(number?.try_into().ok()?)?)
            }
            ops::U_CONVERT | ops::S_CONVERT | ops::COPY_OBJECT => Some(weight(0)),
            // The low bits of an address are those of its offset, since every variable is aligned.
            ops::BITWISE_AND if is_small(number?) => Some(0),
            ops::BITWISE_AND if is_small(!number?) => Some(address),
            ops::BITWISE_OR if is_small(number?) => Some(address),
            ops::U_MOD if weight(1) == 0 && number? > 0 && ROOT_ALIGNMENT as i64 % number? == 0 => Some(0),
            ops::SELECT => self.common(&operands[1..]),
            ops::GL_U_MIN | ops::GL_U_MAX | ops::GL_S_MIN | ops::GL_S_MAX => self.common(operands),
            ops::I_EQUAL
            | ops::I_NOT_EQUAL
            | ops::U_LESS_THAN
            | ops::U_LESS_THAN_EQUAL
            | ops::U_GREATER_THAN
            | ops::U_GREATER_THAN_EQUAL
            | ops::S_LESS_THAN
            | ops::S_LESS_THAN_EQUAL
            | ops::S_GREATER_THAN
            | ops::S_GREATER_THAN_EQUAL => self.common(operands).map(|_| 0),
            _ => None,
        }
    }

    /// Addresses cancel only if they may be of one variable.
    fn sum(&self, operands: &[Value], a: i64, b: i64) -> Option<i64> {
        let roots = |index: usize| self.provenance.roots(operands[index]);
        let cancels = a.signum() * b.signum() < 0;
        let may_share_root = roots(0).any(|root| roots(1).any(|other| other == root));
        if cancels && !may_share_root {
            return None;
        }
        a.checked_add(b)
    }
}
