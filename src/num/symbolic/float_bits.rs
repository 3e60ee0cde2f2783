//! The operations on symbolic floats that are stated on their bits.
//!
//! A solver takes minutes over its own rounding to whole numbers where these take a second, and it has no theory of the
//! formats that lack infinities. Tests hold both against the concrete operations.

use super::floats::format_indices;
use super::{Formula, Node, Sort, decide};
use crate::num::{Float, FloatKind, Int, Rounding, Sign};

/// The fields of a float in an IEEE format, each as wide as the whole.
struct Fields {
    is_negative: Formula,
    sign: Int,
    magnitude: Int,
    /// The biased exponent.
    exponent: Int,
    fraction_bits: u32,
    bias: u32,
}

impl Fields {
    fn of(float: Float) -> Self {
        let [exponent_bits, precision] = format_indices(float.kind());
        let bits = float.to_bit_pattern();
        let sign_bit = Int::min_value(bits.width(), Sign::Signed);
        let magnitude = bits.and(&sign_bit.not());
        Self {
            is_negative: bits.is_below(&Int::zero(bits.width()), Sign::Signed),
            sign: bits.and(&sign_bit),
            exponent: magnitude.shift_right(precision - 1, Sign::Unsigned),
            magnitude,
            fraction_bits: precision - 1,
            bias: (1 << (exponent_bits - 1)) - 1,
        }
    }

    fn number(&self, value: u32) -> Int {
        Int::from_u128(self.magnitude.width(), value.into())
    }

    fn has_exponent_below(&self, bound: u32) -> Formula {
        self.exponent.is_below(&self.number(bound), Sign::Unsigned)
    }

    /// The magnitude rounded to a whole number, unless it is a NaN's.
    fn rounded_magnitude(&self, rounding: Rounding) -> Int {
        let [zero, unit] = [0, 1].map(|value| self.number(value));
        let [half, one] = [self.bias - 1, self.bias].map(|biased| self.number(biased).shift_left(self.fraction_bits));
        let is_outward = match rounding {
            Rounding::Up => !self.is_negative,
            Rounding::Down => self.is_negative,
            _ => Formula::truth(false),
        };
        let exceeds = |bound: &Int| bound.is_below(&self.magnitude, Sign::Unsigned);

        // From 1 up, a carry out of the bits after the point rounds up, be it into the exponent.
        let fraction_mask = unit.shift_left(self.fraction_bits).wrapping_sub(&unit);
        let after_point =
            fraction_mask.symbolic_shift_right(&self.exponent.wrapping_sub(&self.number(self.bias)), Sign::Unsigned);
        let below_half = after_point.shift_right(1, Sign::Unsigned);
        let is_even = self.magnitude.and(&after_point.wrapping_add(&unit)).formula().equals(zero.formula());
        let (increment, reaches_one) = match rounding {
            Rounding::NearestEven => (below_half.wrapping_add(&select(is_even, &zero, &unit)), exceeds(&half)),
            Rounding::NearestAway => (below_half.wrapping_add(&unit), exceeds(&half.wrapping_sub(&unit))),
            _ => (select(is_outward, &after_point, &zero), is_outward & exceeds(&zero)),
        };
        let rounded = self.magnitude.wrapping_add(&increment).and(&after_point.not());

        let from_one_up = select(self.has_exponent_below(self.bias + self.fraction_bits), &rounded, &self.magnitude);
        select(self.has_exponent_below(self.bias), &select(reaches_one, &one, &zero), &from_one_up)
    }
}

fn select(condition: Formula, yes: &Int, no: &Int) -> Int {
    Int::from_formula(condition.select(yes.formula(), no.formula()))
}

impl Float {
    #[cold]
    pub(in crate::num) fn symbolic_round_to_integral(self, rounding: Rounding) -> Float {
        let fields = Fields::of(self);
        let bits = fields.rounded_magnitude(rounding).or(&fields.sign);
        let any_nan = Int::from_formula(Formula::new(Node::Encoding(self.formula()), Sort::Bits(bits.width())));
        Float::from_bit_pattern(self.kind(), &select(self.satisfies("fp.isNaN"), &any_nan, &bits))
    }

    /// The low `width` bits of a whole number, in two's complement.
    pub(super) fn low_bits_of_whole(self, width: u32) -> Int {
        let fields = Fields::of(self);
        let leading_one = fields.number(1).shift_left(fields.fraction_bits);
        let significand = fields.magnitude.and(&leading_one.wrapping_sub(&fields.number(1))).or(&leading_one);
        // At this exponent the significand is the number. A zero is so far below that nothing is left of it.
        let plain_exponent = fields.bias + fields.fraction_bits;
        let excess = fields.exponent.wrapping_sub(&fields.number(plain_exponent));
        let small = significand.symbolic_shift_right(&excess.wrapping_neg(), Sign::Unsigned);
        let large = significand.resize(width, Sign::Unsigned).symbolic_shift_left(&excess);
        let magnitude = select(fields.has_exponent_below(plain_exponent), &small.resize(width, Sign::Unsigned), &large);
        select(fields.is_negative, &magnitude.wrapping_neg(), &magnitude)
    }

    /// This in a format of a few bits, as a table of the concrete conversion's results by ranges of bits.
    pub(super) fn convert_by_table(self, kind: FloatKind, rounding: Rounding) -> Option<Float> {
        let bits = self.to_bit_pattern();
        let mut result = Int::zero(kind.width());
        let mut has_none = Formula::truth(false);
        for (first, converted) in ranges(self.kind(), kind, rounding) {
            let is_reached = !bits.is_below(&Int::from_u128(bits.width(), first), Sign::Unsigned);
            has_none = is_reached.select(Formula::truth(converted.is_none()), has_none);
            if let Some(converted) = converted {
                result = select(is_reached, &converted.to_bit_pattern(), &result);
            }
        }
        (!decide(has_none)).then(|| Float::from_bit_pattern(kind, &result))
    }
}

/// The first bit pattern of each run of floats that convert to one result, in order, with that result.
///
/// Rounding is monotonic, so a range on one side of 1 whose ends agree has that result throughout.
fn ranges(from: FloatKind, to: FloatKind, rounding: Rounding) -> Vec<(u128, Option<Float>)> {
    let [one, infinity, sign] = [1.0, f64::INFINITY, -0.0].map(|value| Float::from_f64(from, value).bits());
    let classes = [(0, 0), (1, one), (one + 1, infinity - 1), (infinity, infinity), (infinity + 1, sign - 1)];
    let signed = [0, sign].into_iter().flat_map(|sign| classes.map(|(first, last)| (sign | first, sign | last)));
    let mut pending = Vec::from_iter(signed.rev());
    let convert = |bits| Float::from_bits(from, bits).convert(to, rounding);
    let mut ranges = Vec::new();
    while let Some((first, last)) = pending.pop() {
        let result = convert(first);
        if result != convert(last) {
            let middle = first.midpoint(last);
            pending.extend([(middle + 1, last), (first, middle)]);
        } else if ranges.last().is_none_or(|&(_, earlier)| earlier != result) {
            ranges.push((first, result));
        }
    }
    ranges
}
