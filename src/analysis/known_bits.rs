//! Which bits of an integer are the same on every run, and in every lane.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Analysis, IntegerFacts};
use crate::num::{Int, Sign};
use crate::{Body, Context, Type, Value};

/// What [`KnownBits::of`] has answered since the body last changed. Several rules for one op ask about the same operand.
struct Answers(Mutex<FxHashMap<Value, Option<KnownBits>>>);

impl Analysis for Answers {
    fn compute(_: &Body) -> Self {
        Self(Mutex::default())
    }
}

/// An op's interface that says what it does to the bits of integers, for known bits, ranges and saturation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Bits {
    /// `a & b`
    And,
    /// `a | b`
    Or,
    /// `a ^ b`
    Xor,
    /// `~a`
    Not,
    /// `a + b`, wrapping.
    Add,
    /// `a - b`, wrapping.
    Subtract,
    /// `a * b`, wrapping.
    Multiply,
    /// `a / b`, unsigned.
    Divide,
    /// `a % b`, unsigned.
    Remainder,
    /// `a / b`, signed.
    SignedDivide,
    /// `a % b`, signed, with the sign of `a`.
    SignedRemainder,
    /// `a << b`
    ShiftLeft,
    /// `a >> b`
    ShiftRight(Sign),
    /// Truncates or extends its operand.
    Resize(Sign),
    /// The smaller of two.
    Min(Sign),
    /// The larger of two.
    Max(Sign),
    /// One of its last two operands.
    Select,
    /// Compares two integers, and gives an `i1`.
    Compare,
}

/// The bits of an integer of 1 to 128 bits that are known to be 0, and those known to be 1.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct KnownBits {
    pub(super) width: u32,
    pub(super) zeros: u128,
    pub(super) ones: u128,
}

pub(super) fn low_bits(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count.min(128)).unwrap_or(0)
}

impl KnownBits {
    /// Nothing known, for a type whose bits can be followed. The width of `index` is the target's, so it is not one.
    pub(crate) fn unknown(cx: &Context, ty: Type) -> Option<Self> {
        let width = ty.element(cx).int_width(cx).filter(|width| (1..=128).contains(width))?;
        Some(Self { width, zeros: 0, ones: 0 })
    }

    /// What the few ops that a value comes from say of it.
    pub(crate) fn of(body: &Body, value: Value) -> Option<Self> {
        Self::unknown(body.cx(), body.ty(value))?;
        let answers = body.analysis::<Answers>();
        let mut answers = answers.0.lock().unwrap_or_else(PoisonError::into_inner);
        *answers.entry(value).or_insert_with(|| Some(IntegerFacts::NONE.get(body, value)?.bits))
    }

    /// All the bits of `constant`, which is of this width.
    pub(crate) fn exactly(self, constant: &Int) -> Self {
        constant.to_u128().map_or(self, |bits| self.with(!bits, bits))
    }

    pub(crate) fn zeros(self) -> Int {
        Int::from_u128(self.width, self.zeros)
    }

    pub(crate) fn ones(self) -> Int {
        Int::from_u128(self.width, self.ones)
    }

    /// The value, if every bit is known.
    pub(crate) fn value(self) -> Option<u128> {
        (self.zeros | self.ones == low_bits(self.width)).then_some(self.ones)
    }

    /// What either knows. If they disagree the value is poison, and the first stands.
    #[cfg(feature = "saturate")]
    pub(crate) fn and(self, other: Self) -> Self {
        let both = self.with(self.zeros | other.zeros, self.ones | other.ones);
        if both.zeros & both.ones == 0 { both } else { self }
    }

    pub(super) fn with(self, zeros: u128, ones: u128) -> Self {
        Self { zeros: zeros & low_bits(self.width), ones: ones & low_bits(self.width), ..self }
    }

    pub(super) fn largest(self) -> u128 {
        !self.zeros & low_bits(self.width)
    }

    fn not(self) -> Self {
        self.with(self.ones, self.zeros)
    }

    /// What is known of a result of this width, given the op's effect and what is known of its operands.
    pub(crate) fn after(self, effect: Bits, operands: &[Option<KnownBits>]) -> Self {
        match (effect, operands) {
            (Bits::Not, &[Some(a)]) => self.with(a.ones, a.zeros),
            (Bits::Resize(sign), &[Some(a)]) => a.filled_above(a.width, sign, self),
            (Bits::Select, &[.., Some(a), Some(b)]) => self.with(a.zeros & b.zeros, a.ones & b.ones),
            (_, &[Some(a), Some(b)]) if a.width == self.width => a.binary(effect, b).unwrap_or(self),
            _ => self,
        }
    }

    /// The low `count` bits, extended to the width of `model`.
    fn filled_above(self, count: u32, sign: Sign, model: Self) -> Self {
        let fill = |bits: u128| if bits >> (count - 1) & 1 == 1 { bits | !low_bits(count) } else { bits };
        match sign {
            Sign::Signed => model.with(fill(self.zeros), fill(self.ones)),
            Sign::Unsigned => model.with(self.zeros | !low_bits(count), self.ones),
        }
    }

    fn binary(self, effect: Bits, b: Self) -> Option<Self> {
        let a = self;
        let amount = || b.value().filter(|&amount| amount < a.width.into()).map(|amount| amount as u32);
        let above = |bound: u128| !low_bits(128 - bound.leading_zeros());
        let (common_zeros, common_ones) = (a.zeros & b.zeros, a.ones & b.ones);
        Some(match effect {
            Bits::And => a.with(a.zeros | b.zeros, common_ones),
            Bits::Or => a.with(common_zeros, a.ones | b.ones),
            Bits::Xor => a.with(common_zeros | common_ones, a.zeros & b.ones | a.ones & b.zeros),
            Bits::Add => a.add(b, 0),
            Bits::Subtract => a.add(b.not(), 1),
            Bits::Multiply => {
                let exact = low_bits((a.zeros | a.ones).trailing_ones().min((b.zeros | b.ones).trailing_ones()));
                let low = a.ones.wrapping_mul(b.ones);
                let high_zeros = a.largest().checked_mul(b.largest()).map_or(0, above);
                a.with(
                    low_bits(a.zeros.trailing_ones() + b.zeros.trailing_ones()) | !low & exact | high_zeros,
                    low & exact,
                )
            }
            // A divisor that may be zero tells nothing, since some dialects give any result for it.
            Bits::Divide => a.with(above(a.largest().checked_div(b.ones)?), 0),
            Bits::Remainder if b.ones != 0 => a.with(above(a.largest().min(b.largest() - 1)), 0),
            Bits::ShiftLeft => a.with(a.zeros << amount()? | low_bits(amount()?), a.ones << amount()?),
            Bits::ShiftRight(sign) => {
                a.with(a.zeros >> amount()?, a.ones >> amount()?).filled_above(a.width - amount()?, sign, a)
            }
            Bits::Min(Sign::Unsigned) => a.with(common_zeros | above(a.largest().min(b.largest())), common_ones),
            Bits::Min(_) | Bits::Max(_) => a.with(common_zeros, common_ones),
            _ => return None,
        })
    }

    /// A carry is known where the least and the greatest possible sum agree on it.
    fn add(self, other: Self, carry: u128) -> Self {
        let sum = |a: u128, b: u128| a.wrapping_add(b).wrapping_add(carry);
        let (least, greatest) = (sum(self.ones, other.ones), sum(self.largest(), other.largest()));
        let carries_agree = !(least ^ self.ones ^ other.ones ^ greatest ^ self.largest() ^ other.largest());
        let known = carries_agree & (self.zeros | self.ones) & (other.zeros | other.ones);
        self.with(!least & known, least & known)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_effect_is_sound_at_three_bits() {
        use {Bits::*, Sign::*};
        let signed = |bits: u128| (bits as i8) << 5 >> 5;
        let compute = |effect, a: u128, b: u128| match effect {
            And => Some(a & b),
            Or => Some(a | b),
            Xor => Some(a ^ b),
            Add => Some(a + b),
            Subtract => Some(a + 8 - b),
            Multiply => Some(a * b),
            Divide => a.checked_div(b),
            Remainder => a.checked_rem(b),
            ShiftLeft => Some(a << b),
            ShiftRight(Unsigned) => Some(a >> b),
            ShiftRight(Signed) => Some((signed(a) >> b) as u128),
            Min(_) => Some(a.min(b)),
            _ => Some(a.max(b)),
        };
        let unknown = KnownBits { width: 3, zeros: 0, ones: 0 };
        let all: Vec<_> =
            (0..64).map(|bits| unknown.with(bits >> 3, bits)).filter(|known| known.zeros & known.ones == 0).collect();
        let holds = |known: KnownBits, bits: u128| bits & known.zeros == 0 && !bits & known.ones == 0;
        let values = |known| (0..8).filter(move |&bits| holds(known, bits));
        let shifts = [ShiftLeft, ShiftRight(Signed), ShiftRight(Unsigned)];
        for effect in [And, Or, Xor, Add, Subtract, Multiply, Divide, Remainder, Min(Unsigned), Max(Unsigned)]
            .into_iter()
            .chain(shifts)
        {
            for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
                let known = unknown.after(effect, &[Some(a), Some(b)]);
                let mut results = values(a).flat_map(|x| values(b).filter_map(move |y| compute(effect, x, y)));
                assert!(results.all(|result| holds(known, result)), "{effect:?} of {a:?} and {b:?} gave {known:?}");
            }
        }
    }
}
