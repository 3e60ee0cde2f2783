//! Correctly rounded arithmetic on [`Float`]: the exact result in big integers, rounded once.
//!
//! A NaN operand comes out quiet with its payload, the first if there are several. An invalid operation gives the
//! positive NaN.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, Zero};

use super::float_format::Magnitude;
use super::{Float, FloatKind, Rounding};

/// Quotients and roots get this many bits after the operand's own: more than twice the greatest precision.
const EXTRA_BITS: i32 = 256;

/// An exact number that is not a NaN.
struct Exact {
    negative: bool,
    /// The significand and the power of two that scales it; `None` for an infinity.
    finite: Option<(BigUint, i32)>,
}

impl Exact {
    fn of(float: Float) -> Exact {
        let finite = match float.magnitude() {
            Magnitude::Finite { significand, exponent } => Some((significand.into(), exponent)),
            _ => None,
        };
        Exact { negative: float.is_negative(), finite }
    }

    fn is_zero(&self) -> bool {
        self.finite.as_ref().is_some_and(|(significand, _)| significand.is_zero())
    }

    fn negated(self) -> Exact {
        Exact { negative: !self.negative, ..self }
    }

    // The operations give `None` when they are invalid.

    fn sum(self, other: Exact, rounding: Rounding) -> Option<Exact> {
        let (Some((a, a_exponent)), Some((b, b_exponent))) = (&self.finite, &other.finite) else {
            return match (&self.finite, &other.finite) {
                (None, None) if self.negative != other.negative => None,
                (None, _) => Some(self),
                _ => Some(other),
            };
        };
        let exponent = *a_exponent.min(b_exponent);
        let signed = |negative, magnitude| if negative { -BigInt::from(magnitude) } else { BigInt::from(magnitude) };
        let sum =
            signed(self.negative, a << (a_exponent - exponent)) + signed(other.negative, b << (b_exponent - exponent));
        let negative = match sum.is_zero() {
            false => sum.is_negative(),
            true if self.negative == other.negative => self.negative,
            true => rounding == Rounding::Down,
        };
        Some(Exact { negative, finite: Some((sum.into_parts().1, exponent)) })
    }

    fn product(self, other: Exact) -> Option<Exact> {
        let finite = match (&self.finite, &other.finite) {
            (Some((a, a_exponent)), Some((b, b_exponent))) => Some((a * b, a_exponent + b_exponent)),
            _ if self.is_zero() || other.is_zero() => return None,
            _ => None,
        };
        Some(Exact { negative: self.negative != other.negative, finite })
    }

    fn quotient(self, other: Exact) -> Option<Exact> {
        let finite = match (&self.finite, &other.finite) {
            (None, None) => return None,
            _ if self.is_zero() && other.is_zero() => return None,
            (Some(_), None) => Some((BigUint::ZERO, 0)),
            (Some((a, a_exponent)), Some((b, b_exponent))) if !b.is_zero() => {
                let scaled = a << EXTRA_BITS;
                let inexact = !(&scaled % b).is_zero();
                Some((with_sticky_bit(scaled / b, inexact), a_exponent - b_exponent - EXTRA_BITS - 1))
            }
            _ => None,
        };
        Some(Exact { negative: self.negative != other.negative, finite })
    }

    fn remainder(self, other: Exact) -> Option<Exact> {
        let (a, a_exponent) = self.finite.as_ref().filter(|_| !other.is_zero())?;
        let Some((b, b_exponent)) = &other.finite else { return Some(self) };
        let exponent = *a_exponent.min(b_exponent);
        let remainder = (a << (a_exponent - exponent)) % (b << (b_exponent - exponent));
        Some(Exact { negative: self.negative, finite: Some((remainder, exponent)) })
    }

    fn square_root(self) -> Option<Exact> {
        if self.negative && !self.is_zero() {
            return None;
        }
        let Some((significand, exponent)) = &self.finite else { return Some(self) };
        let shift = EXTRA_BITS + (exponent & 1);
        let scaled = significand << shift;
        let root = scaled.sqrt();
        let inexact = &root * &root != scaled;
        Some(Exact {
            negative: self.negative,
            finite: Some((with_sticky_bit(root, inexact), (exponent - shift) / 2 - 1)),
        })
    }
}

/// Appends a bit that stands for whatever a truncated result has lost.
fn with_sticky_bit(truncated: BigUint, inexact: bool) -> BigUint {
    (truncated << 1u8) + u8::from(inexact)
}

/// Propagates a NaN among `operands`, or else rounds what `operation` makes of them.
fn rounded<const N: usize>(
    operands: [Float; N],
    rounding: Rounding,
    operation: impl FnOnce([Exact; N]) -> Option<Exact>,
) -> Option<Float> {
    let kind = operands[0].kind();
    assert!(operands.iter().all(|operand| operand.kind() == kind), "the operands of a float operation have one format");
    if let Some(nan) = operands.iter().find(|operand| operand.is_nan()) {
        return Some(nan.quieted());
    }
    match operation(operands.map(Exact::of)) {
        None => Float::nan(kind),
        Some(Exact { negative, finite: None }) => Float::encode(kind, negative, Magnitude::Infinite, rounding),
        Some(Exact { negative, finite: Some((significand, exponent)) }) => {
            Float::from_exact(kind, negative, &significand, exponent, rounding)
        }
    }
}

impl Float {
    /// The sum.
    pub fn add(self, rhs: Float, rounding: Rounding) -> Option<Float> {
        if self.is_symbolic() || rhs.is_symbolic() {
            return Some(Float::symbolic_rounded("fp.add", &[self, rhs], rounding));
        }
        self.on_host(rhs, rounding, |a, b| a + b)
            .or_else(|| rounded([self, rhs], rounding, |[a, b]| a.sum(b, rounding)))
    }

    /// The difference.
    pub fn sub(self, rhs: Float, rounding: Rounding) -> Option<Float> {
        if self.is_symbolic() || rhs.is_symbolic() {
            return Some(Float::symbolic_rounded("fp.sub", &[self, rhs], rounding));
        }
        self.on_host(rhs, rounding, |a, b| a - b)
            .or_else(|| rounded([self, rhs], rounding, |[a, b]| a.sum(b.negated(), rounding)))
    }

    /// The product.
    pub fn mul(self, rhs: Float, rounding: Rounding) -> Option<Float> {
        if self.is_symbolic() || rhs.is_symbolic() {
            return Some(Float::symbolic_rounded("fp.mul", &[self, rhs], rounding));
        }
        self.on_host(rhs, rounding, |a, b| a * b).or_else(|| rounded([self, rhs], rounding, |[a, b]| a.product(b)))
    }

    /// The quotient.
    pub fn div(self, rhs: Float, rounding: Rounding) -> Option<Float> {
        if self.is_symbolic() || rhs.is_symbolic() {
            return Some(Float::symbolic_rounded("fp.div", &[self, rhs], rounding));
        }
        self.on_host(rhs, rounding, |a, b| a / b).or_else(|| rounded([self, rhs], rounding, |[a, b]| a.quotient(b)))
    }

    /// The remainder with the sign of the dividend, as C's `fmod`. It is always exact.
    pub fn remainder(self, rhs: Float) -> Option<Float> {
        rounded([self, rhs], Rounding::NearestEven, |[a, b]| a.remainder(b))
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(self, factor: Float, addend: Float, rounding: Rounding) -> Option<Float> {
        if self.is_symbolic() || factor.is_symbolic() || addend.is_symbolic() {
            return Some(Float::symbolic_rounded("fp.fma", &[self, factor, addend], rounding));
        }
        rounded([self, factor, addend], rounding, |[a, b, c]| a.product(b)?.sum(c, rounding))
    }

    /// The square root.
    pub fn sqrt(self, rounding: Rounding) -> Option<Float> {
        if self.is_symbolic() {
            return Some(Float::symbolic_rounded("fp.sqrt", &[self], rounding));
        }
        rounded([self], rounding, |[a]| a.square_root())
    }

    /// The integer next to this in the given direction, with the same sign.
    pub fn round_to_integral(self, rounding: Rounding) -> Option<Float> {
        if self.is_symbolic() {
            return Some(self.symbolic_round_to_integral(rounding));
        }
        Float::encode(self.kind(), self.is_negative(), self.integral_magnitude(rounding), rounding)
    }

    /// The lesser: a NaN if either is, and -0 before +0.
    pub fn minimum(self, rhs: Float) -> Float {
        self.extreme(rhs, Ordering::Less).unwrap_or_else(|| if self.is_nan() { self } else { rhs }.quieted())
    }

    /// The greater: a NaN if either is, and +0 before -0.
    pub fn maximum(self, rhs: Float) -> Float {
        self.extreme(rhs, Ordering::Greater).unwrap_or_else(|| if self.is_nan() { self } else { rhs }.quieted())
    }

    /// The lesser, ignoring a NaN unless both are.
    pub fn min_num(self, rhs: Float) -> Float {
        self.extreme(rhs, Ordering::Less).unwrap_or(if rhs.is_nan() { self } else { rhs })
    }

    /// The greater, ignoring a NaN unless both are.
    pub fn max_num(self, rhs: Float) -> Float {
        self.extreme(rhs, Ordering::Greater).unwrap_or(if rhs.is_nan() { self } else { rhs })
    }

    fn extreme(self, rhs: Float, wanted: Ordering) -> Option<Float> {
        let order = rhs.compare(self)?.then_with(|| self.is_negative().cmp(&rhs.is_negative()));
        Some(if order == wanted { rhs } else { self })
    }

    fn quieted(self) -> Float {
        if self.is_symbolic() {
            return self.symbolic_quieted();
        }
        Float::encode(self.kind(), self.is_negative(), self.magnitude(), Rounding::NearestEven).unwrap_or(self)
    }

    /// A basic operation through the host's `f64`, where that gives the same bits. Rounding twice is harmless when
    /// the first precision is at least twice the second and two more (Figueroa, "When is double rounding innocuous?",
    /// 1995). NaNs are left to the exact path because hosts differ on their sign.
    #[inline]
    fn on_host(self, rhs: Float, rounding: Rounding, operation: fn(f64, f64) -> f64) -> Option<Float> {
        let kind = self.kind();
        if rounding != Rounding::NearestEven || kind != rhs.kind() || matches!(kind, FloatKind::F80 | FloatKind::F128) {
            return None;
        }
        let result = operation(self.to_f64(), rhs.to_f64());
        match kind {
            _ if result.is_nan() => None,
            FloatKind::F32 => Some(Float::from_bits(kind, (result as f32).to_bits().into())),
            _ => Float::from(result).convert(kind, rounding),
        }
    }
}
