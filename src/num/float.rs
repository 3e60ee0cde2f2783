//! Floats of any format: construction, classes, order and conversions.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::float_format::{Magnitude, low_bits};
use super::symbolic::{self, Formula};
use super::{FloatKind, Int, Sign};

/// The rounding modes of IEEE 754.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Rounding {
    /// To the nearest value, and to the even one on a tie.
    #[default]
    NearestEven,
    /// To the nearest value, and away from zero on a tie.
    NearestAway,
    /// Toward positive infinity.
    Up,
    /// Toward negative infinity.
    Down,
    /// Toward zero.
    TowardZero,
}

impl Rounding {
    /// `magnitude / 2^amount`, rounded for a number of the given sign. The amount is at least one.
    pub(super) fn shift_right(self, negative: bool, magnitude: u128, amount: u32) -> u128 {
        let kept = magnitude.unbounded_shr(amount);
        let half = magnitude.unbounded_shr(amount - 1) & 1 == 1;
        let below_half = magnitude & low_bits((amount - 1).min(128)) != 0;
        let away = match self {
            Rounding::NearestEven => half && (below_half || kept & 1 == 1),
            Rounding::NearestAway => half,
            _ => (half || below_half) && self.overflows_to_infinity(negative),
        };
        kept + u128::from(away)
    }

    pub(super) fn overflows_to_infinity(self, negative: bool) -> bool {
        match self {
            Rounding::NearestEven | Rounding::NearestAway => true,
            Rounding::Up => !negative,
            Rounding::Down => negative,
            Rounding::TowardZero => false,
        }
    }
}

/// A float of some [`FloatKind`]. `==` compares bits; [`Float::compare`] compares numbers.
///
/// An operation gives `None` where the format has no value for the result, such as an infinity in `f8E4M3FN` or a NaN
/// in `f4E2M1FN`; never in an IEEE format. Arithmetic on two floats panics if their formats differ.
///
/// ```
/// use spirula::num::{Float, FloatKind, Rounding};
///
/// let [one, three] = [1.0, 3.0].map(|value| Float::from_f64(FloatKind::F16, value));
/// let third = one.div(three, Rounding::NearestEven).unwrap();
/// assert_eq!(third.bits(), 0x3555);
/// assert_eq!(third.to_string(), "3.332520e-01");
/// ```
#[derive(Clone, Copy, Eq)]
pub struct Float {
    kind: FloatKind,
    /// Low word first. Two words need half the alignment of a `u128`.
    words: [u64; 2],
    /// What stands for a symbolic float, whose words then mean nothing.
    symbol: Option<Formula>,
}

impl PartialEq for Float {
    #[inline]
    fn eq(&self, other: &Float) -> bool {
        if self.is_symbolic() || other.is_symbolic() {
            return self.kind == other.kind && self.to_bit_pattern() == other.to_bit_pattern();
        }
        self.kind == other.kind && self.words == other.words
    }
}

impl Hash for Float {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.is_symbolic() {
            symbolic::give_up("a symbolic number is put in an attribute or a hash table");
        }
        self.kind.hash(state);
        self.words.hash(state);
    }
}

impl Float {
    /// The float with these bits. Bits past the format's width are ignored.
    #[inline]
    pub fn from_bits(kind: FloatKind, bits: u128) -> Float {
        let bits = bits & low_bits(kind.width());
        Float { kind, words: [bits as u64, (bits >> 64) as u64], symbol: None }
    }

    /// The float whose bits are those of an integer, which is truncated or zero-extended to the format's width.
    pub fn from_bit_pattern(kind: FloatKind, bits: &Int) -> Float {
        let bits = bits.resize(kind.width(), Sign::Unsigned);
        match bits.symbol() {
            Some(bits) => Float::symbolic(kind, bits.decoded(kind)),
            None => Float::from_bits(kind, bits.to_u128().expect("no format has more than 128 bits")),
        }
    }

    /// The bits, as an integer of the format's width.
    pub fn to_bit_pattern(self) -> Int {
        if self.is_symbolic() { self.symbolic_bit_pattern() } else { Int::from_u128(self.kind.width(), self.bits()) }
    }

    pub(super) fn symbolic(kind: FloatKind, float: Formula) -> Float {
        Float { kind, words: [0; 2], symbol: Some(float) }
    }

    pub(super) fn symbol(self) -> Option<Formula> {
        self.symbol
    }

    /// Whether this stands for any of several values, as numbers do while a rule is [proved](crate::rules::Prover).
    #[inline]
    pub fn is_symbolic(self) -> bool {
        self.symbol.is_some()
    }

    #[cold]
    fn settled_bits(self) -> u128 {
        self.to_bit_pattern().to_u128().expect("no format has more than 128 bits")
    }

    /// The float nearest to `value`. What the format lacks becomes a NaN or, failing that, the largest number; but
    /// zero in a format without one becomes the smallest.
    pub fn from_f64(kind: FloatKind, value: f64) -> Float {
        let float = Float::from(value);
        float.convert(kind, Rounding::NearestEven).unwrap_or_else(|| {
            let sign = if float.is_negative() { kind.sign_bit() } else { 0 };
            let substitute = if value == 0.0 { Magnitude::ZERO } else { Magnitude::NAN };
            let fallback = if value == 0.0 { 0 } else { sign | kind.largest_bits() };
            Float::from_bits(kind, kind.encode(sign != 0, substitute, Rounding::NearestEven).unwrap_or(fallback))
        })
    }

    /// The signed or unsigned reading of an integer, rounded.
    pub fn from_int(kind: FloatKind, value: &Int, sign: Sign, rounding: Rounding) -> Option<Float> {
        if value.is_symbolic() {
            return Some(Float::symbolic_from_int(kind, value, sign, rounding));
        }
        let negative = sign == Sign::Signed && value.is_negative();
        match value.narrow(sign) {
            Some(value) => Float::encode(
                kind,
                negative,
                Magnitude::Finite { significand: value.unsigned_abs(), exponent: 0 },
                rounding,
            ),
            None => Float::from_exact(kind, negative, value.to_big(sign).magnitude(), 0, rounding),
        }
    }

    /// The positive quiet NaN with no payload.
    pub fn nan(kind: FloatKind) -> Option<Float> {
        Float::encode(kind, false, Magnitude::NAN, Rounding::NearestEven)
    }

    /// Positive infinity.
    pub(crate) fn infinity(kind: FloatKind) -> Option<Float> {
        Float::encode(kind, false, Magnitude::Infinite, Rounding::NearestEven)
    }

    /// The greatest finite number.
    pub fn largest(kind: FloatKind) -> Float {
        Float::from_bits(kind, kind.largest_bits())
    }

    /// The format.
    #[inline]
    pub fn kind(self) -> FloatKind {
        self.kind
    }

    /// The bits.
    #[inline]
    pub fn bits(self) -> u128 {
        if self.is_symbolic() {
            return self.settled_bits();
        }
        u128::from(self.words[1]) << 64 | u128::from(self.words[0])
    }

    /// The nearest `f64`, which is the exact value for every format but `f80` and `f128`.
    pub fn to_f64(self) -> f64 {
        if self.is_symbolic() {
            return Float::from_bits(self.kind, self.settled_bits()).to_f64();
        }
        // Hosts differ on what becomes of a NaN's bits.
        let single = f32::from_bits(self.words[0] as u32);
        if self.kind == FloatKind::F32 && !single.is_nan() {
            return single.into();
        }
        let double = self.convert(FloatKind::F64, Rounding::NearestEven).expect("f64 has every class of value");
        f64::from_bits(double.bits() as u64)
    }

    /// This number in another format, rounded.
    pub fn convert(self, kind: FloatKind, rounding: Rounding) -> Option<Float> {
        if self.is_symbolic() && kind != self.kind {
            return self.symbolic_convert(kind, rounding);
        }
        if kind == self.kind { Some(self) } else { Float::encode(kind, self.is_negative(), self.magnitude(), rounding) }
    }

    /// This number rounded to an integer, or `None` if that is not finite or does not fit.
    pub fn to_int(self, width: u32, sign: Sign, rounding: Rounding) -> Option<Int> {
        if self.is_symbolic() {
            return self.symbolic_to_int(width, sign, rounding);
        }
        let Magnitude::Finite { significand, exponent } = self.integral_magnitude(rounding) else { return None };
        let magnitude = BigInt::from(significand) << exponent;
        Int::checked_from_big(width, if self.is_negative() { -magnitude } else { magnitude }, sign)
    }

    /// Whether this is a NaN.
    pub fn is_nan(self) -> bool {
        if self.is_symbolic() {
            return self.symbolic_test("fp.isNaN");
        }
        matches!(self.magnitude(), Magnitude::Nan { .. })
    }

    /// Whether this is an infinity of either sign.
    pub fn is_infinite(self) -> bool {
        if self.is_symbolic() {
            return self.symbolic_test("fp.isInfinite");
        }
        self.magnitude() == Magnitude::Infinite
    }

    /// Whether this is neither infinite nor a NaN.
    pub fn is_finite(self) -> bool {
        if self.is_symbolic() {
            return self.symbolic_is_finite();
        }
        matches!(self.magnitude(), Magnitude::Finite { .. })
    }

    /// Whether this is a zero of either sign.
    pub fn is_zero(self) -> bool {
        if self.is_symbolic() {
            return self.symbolic_test("fp.isZero");
        }
        matches!(self.magnitude(), Magnitude::Finite { significand: 0, .. })
    }

    /// Whether this is finite, and neither zero nor subnormal.
    pub fn is_normal(self) -> bool {
        if self.is_symbolic() {
            return self.symbolic_test("fp.isNormal");
        }
        matches!(self.magnitude(), Magnitude::Finite { significand, .. } if significand >> (self.kind.precision() - 1) != 0)
    }

    /// Whether the sign bit is set, also for a zero or a NaN.
    pub fn is_negative(self) -> bool {
        if self.is_symbolic() {
            return self.to_bit_pattern().is_negative();
        }
        self.bits() & self.kind.sign_bit() != 0 && !self.kind.lacks_negation(self.bits())
    }

    /// This with the given sign, and all else kept. A zero or NaN that has no sign in its format stays as it is.
    pub fn with_sign(self, negative: bool) -> Option<Float> {
        if self.is_symbolic() {
            let magnitude = self.symbolic_sign("fp.abs");
            return Some(if negative { magnitude.symbolic_sign("fp.neg") } else { magnitude });
        }
        if negative == self.is_negative() || self.kind.lacks_negation(self.bits()) {
            return Some(self);
        }
        (!self.kind.is_exponent_only()).then(|| Float::from_bits(self.kind, self.bits() ^ self.kind.sign_bit()))
    }

    /// This with the other sign.
    pub fn negate(self) -> Option<Float> {
        if self.is_symbolic() {
            return Some(self.symbolic_sign("fp.neg"));
        }
        self.with_sign(!self.is_negative())
    }

    /// This without its sign.
    pub fn abs(self) -> Float {
        self.with_sign(false).unwrap_or(self)
    }

    /// The order of two numbers of one format: `None` if either is a NaN, and equal for the two zeros.
    pub fn compare(self, other: Float) -> Option<Ordering> {
        if self.is_symbolic() || other.is_symbolic() {
            return self.symbolic_compare(other);
        }
        let rank = |float: Float| {
            let magnitude = float.abs().bits() as i128;
            (!float.is_nan()).then_some(if float.is_negative() { -magnitude } else { magnitude })
        };
        Some(rank(self)?.cmp(&rank(other)?))
    }

    pub(super) fn magnitude(self) -> Magnitude {
        self.kind.decode(self.bits())
    }

    /// The magnitude rounded to an integer, with an exponent that is not negative.
    pub(super) fn integral_magnitude(self, rounding: Rounding) -> Magnitude {
        match self.magnitude() {
            Magnitude::Finite { significand, exponent: exponent @ ..0 } => {
                let significand = rounding.shift_right(self.is_negative(), significand, exponent.unsigned_abs());
                Magnitude::Finite { significand, exponent: 0 }
            }
            magnitude => magnitude,
        }
    }

    pub(super) fn encode(kind: FloatKind, negative: bool, magnitude: Magnitude, rounding: Rounding) -> Option<Float> {
        kind.encode(negative, magnitude, rounding).map(|bits| Float::from_bits(kind, bits))
    }

    /// Rounds `significand * 2^exponent`.
    pub(super) fn from_exact(
        kind: FloatKind,
        negative: bool,
        significand: &BigUint,
        exponent: i32,
        rounding: Rounding,
    ) -> Option<Float> {
        // 128 bits exceed every precision by two or more, so the last can stand for all that is cut off.
        let excess = significand.bits().saturating_sub(128);
        let sticky = significand.trailing_zeros().is_some_and(|zeros| zeros < excess);
        let significand = (significand >> excess).to_u128()? | u128::from(sticky);
        Float::encode(kind, negative, Magnitude::Finite { significand, exponent: exponent + excess as i32 }, rounding)
    }
}

impl From<f32> for Float {
    fn from(value: f32) -> Float {
        Float::from_bits(FloatKind::F32, value.to_bits().into())
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Float {
        Float::from_bits(FloatKind::F64, value.to_bits().into())
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : {}", self.kind.name())
    }
}
