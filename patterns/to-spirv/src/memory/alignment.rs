//! Which powers of two an index is sure to be a multiple of.
//!
//! The general analysis of integers forgets all about an `index` that may pass 31 bits, though its low bits stay known.

use rustc_hash::FxHashMap;
use spirula::analysis::Bits;
use spirula::interfaces::inductions;
use spirula::{Body, Value};

use super::size::Size;
use crate::build::constant_int;

/// How many ops deep one question looks. The answers are kept, so that no op is looked at twice.
const MAX_DEPTH: u32 = 48;
/// More zeros than any access needs, and fewer than any index has bits.
const MAX_ZEROS: u32 = 16;

/// How many of the lowest bits of each integer are always zero.
#[derive(Default)]
pub(super) struct Alignments(FxHashMap<Value, u32>);

impl Alignments {
    pub(super) fn trailing_zeros(&mut self, body: &Body, size: Size) -> u32 {
        match size {
            Size::Known(number) => number.trailing_zeros().min(MAX_ZEROS),
            Size::Computed(value) => self.of_value(body, value, MAX_DEPTH),
            Size::Unknown => 0,
        }
    }

    fn of_value(&mut self, body: &Body, value: Value, depth: u32) -> u32 {
        if let Some(&zeros) = self.0.get(&value) {
            return zeros;
        }
        let zeros = depth.checked_sub(1).and_then(|depth| self.work_out(body, value, depth));
        let zeros = zeros.unwrap_or(0).min(MAX_ZEROS);
        self.0.insert(value, zeros);
        zeros
    }

    fn work_out(&mut self, body: &Body, value: Value, depth: u32) -> Option<u32> {
        if let Some(number) = constant_int(body, value) {
            return Some(number.trailing_zeros());
        }
        let mut zeros = |value| self.of_value(body, value, depth);
        let Some(op) = body.defining_op(value) else {
            let owner = body.region_owner(body.block_region(body.as_arg(value)?.0)?)?;
            let induction = inductions(body, owner).into_iter().find(|induction| induction.variable == value)?;
            return Some(zeros(induction.lower).min(zeros(induction.step)));
        };
        let amount = |value| u32::try_from(constant_int(body, value)?).ok().filter(|&amount| amount < 32);
        Some(match (*body.def(op).interface::<Bits>()?, body.operands(op)) {
            (Bits::Resize(_), &[source]) => zeros(source),
            (Bits::Multiply, &[a, b]) => zeros(a) + zeros(b),
            (Bits::And, &[a, b]) => zeros(a).max(zeros(b)),
            (Bits::ShiftLeft, &[a, b]) => zeros(a) + amount(b).unwrap_or(0),
            (Bits::ShiftRight(_), &[a, b]) => zeros(a).checked_sub(amount(b)?)?,
            (Bits::Add | Bits::Subtract | Bits::Or | Bits::Xor | Bits::Remainder, &[a, b])
            | (Bits::Min(_) | Bits::Max(_) | Bits::Select, &[.., a, b]) => zeros(a).min(zeros(b)),
            _ => return None,
        })
    }
}
