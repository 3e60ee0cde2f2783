//! Interval arithmetic on integers of 1 to 128 bits, read as unsigned and as signed at once.

use super::Bits;
use super::known_bits::low_bits;
use crate::num::Sign;

/// The least and the greatest value of an integer, in both readings. The value lies in both intervals.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Ranges {
    pub width: u32,
    pub unsigned: Interval<u128>,
    pub signed: Interval<i128>,
}

/// All numbers from `min` to `max`, both included.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Interval<T> {
    pub min: T,
    pub max: T,
}

impl<T: Ord + Copy> Interval<T> {
    fn hull(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What both hold. If that is nothing the value cannot occur, and the first stands.
    fn intersect(self, other: Self) -> Self {
        let both = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        if both.min <= both.max { both } else { self }
    }

    /// The results of an operation that is monotonic in each operand, so that its extremes are at the corners. `None`
    /// if one of them is outside `limits`, since the operation may then wrap.
    fn combine(self, other: Self, limits: Self, operation: impl Fn(T, T) -> Option<T>) -> Option<Self> {
        let corners = [(self.min, other.min), (self.min, other.max), (self.max, other.min), (self.max, other.max)];
        let mut results: Option<Self> = None;
        for (a, b) in corners {
            let result = operation(a, b).filter(|result| (limits.min..=limits.max).contains(result))?;
            let point = Self { min: result, max: result };
            results = Some(results.map_or(point, |results| results.hull(point)));
        }
        results
    }
}

impl Ranges {
    /// Any integer of this width.
    pub(super) fn full(width: u32) -> Self {
        let max = low_bits(width - 1) as i128;
        Self { width, unsigned: Interval { min: 0, max: low_bits(width) }, signed: Interval { min: -max - 1, max } }
    }

    /// The number that some bits stand for when they are read as signed.
    pub(super) fn to_signed(self, bits: u128) -> i128 {
        let spare = 128 - self.width;
        (bits as i128) << spare >> spare
    }

    /// Those of the values that are also in these intervals.
    pub(super) fn within(self, unsigned: Option<Interval<u128>>, signed: Option<Interval<i128>>) -> Self {
        let mut unsigned = self.unsigned.intersect(unsigned.unwrap_or(self.unsigned));
        let mut signed = self.signed.intersect(signed.unwrap_or(self.signed));
        // An interval whose values all have one sign bit is an interval in the other reading too.
        let as_signed = Interval { min: self.to_signed(unsigned.min), max: self.to_signed(unsigned.max) };
        if (as_signed.min < 0) == (as_signed.max < 0) {
            signed = signed.intersect(as_signed);
        }
        if (signed.min < 0) == (signed.max < 0) {
            let mask = low_bits(self.width);
            unsigned = unsigned.intersect(Interval { min: signed.min as u128 & mask, max: signed.max as u128 & mask });
        }
        Self { unsigned, signed, ..self }
    }

    /// The values of either.
    pub(super) fn hull(self, other: Self) -> Self {
        Self { unsigned: self.unsigned.hull(other.unsigned), signed: self.signed.hull(other.signed), ..self }
    }

    /// The ranges of a result of this width, given the op's effect and the ranges of its operands.
    pub(super) fn after(self, effect: Bits, operands: &[Option<Ranges>]) -> Self {
        match (effect, operands) {
            (Bits::Not, &[Some(a)]) => {
                self.within(None, Some(Interval { min: !a.signed.max, max: !a.signed.min })).within(
                    Some(Interval { min: self.unsigned.max - a.unsigned.max, max: self.unsigned.max - a.unsigned.min }),
                    None,
                )
            }
            (Bits::Resize(sign), &[Some(a)]) => {
                let truncates = a.width >= self.width;
                let fits_unsigned = a.unsigned.max <= self.unsigned.max;
                let fits_signed = self.signed.hull(a.signed) == self.signed;
                let unsigned = (fits_unsigned && (truncates || sign == Sign::Unsigned)).then_some(a.unsigned);
                let signed = (fits_signed && (truncates || sign == Sign::Signed)).then_some(a.signed);
                self.within(unsigned, signed)
            }
            (Bits::Select, &[.., Some(a), Some(b)]) => a.hull(b),
            (_, &[Some(a), Some(b)]) if a.width == self.width => self.binary(effect, a, b),
            _ => self,
        }
    }

    fn binary(self, effect: Bits, a: Self, b: Self) -> Self {
        let unsigned =
            |operation: fn(u128, u128) -> Option<u128>| a.unsigned.combine(b.unsigned, self.unsigned, operation);
        let signed = |operation: fn(i128, i128) -> Option<i128>| a.signed.combine(b.signed, self.signed, operation);
        let up_to = |max| Some(Interval { min: 0, max });
        // Some dialects give any result for a shift by the width or more, or for a divisor of zero.
        let is_proper_shift = b.unsigned.max < self.width.into();
        match effect {
            Bits::Add => self.within(unsigned(u128::checked_add), signed(i128::checked_add)),
            Bits::Subtract => self.within(unsigned(u128::checked_sub), signed(i128::checked_sub)),
            Bits::Multiply => self.within(unsigned(u128::checked_mul), signed(i128::checked_mul)),
            Bits::Divide => self.within(unsigned(u128::checked_div), None),
            Bits::Remainder if b.unsigned.min > 0 => self.within(up_to(a.unsigned.max.min(b.unsigned.max - 1)), None),
            Bits::SignedDivide if b.signed.min > 0 || b.signed.max < 0 => self.within(None, signed(i128::checked_div)),
            Bits::SignedRemainder if b.signed.min > 0 => {
                let bound = b.signed.max - 1;
                self.within(
                    None,
                    Some(Interval { min: a.signed.min.clamp(-bound, 0), max: a.signed.max.clamp(0, bound) }),
                )
            }
            Bits::And => self.within(up_to(a.unsigned.max.min(b.unsigned.max)), None),
            Bits::ShiftLeft if is_proper_shift => self.within(unsigned(|a, b| a.checked_mul(1 << b)), None),
            Bits::ShiftRight(Sign::Unsigned) if is_proper_shift => self.within(unsigned(|a, b| Some(a >> b)), None),
            Bits::ShiftRight(Sign::Signed) if is_proper_shift => {
                let amounts = Interval { min: b.unsigned.min as i128, max: b.unsigned.max as i128 };
                let limits = self.signed;
                self.within(None, a.signed.combine(amounts, limits, |a, b| Some(a >> b)))
            }
            Bits::Min(Sign::Unsigned) => a.hull(b).within(unsigned(|a, b| Some(a.min(b))), None),
            Bits::Max(Sign::Unsigned) => a.hull(b).within(unsigned(|a, b| Some(a.max(b))), None),
            Bits::Min(Sign::Signed) => a.hull(b).within(None, signed(|a, b| Some(a.min(b)))),
            Bits::Max(Sign::Signed) => a.hull(b).within(None, signed(|a, b| Some(a.max(b)))),
            _ => self,
        }
    }
}
