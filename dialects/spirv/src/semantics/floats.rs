//! The ops that work lane by lane on floats.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::f64::consts::PI;

use spirula::OpKind;
use spirula::eval::{Inputs, Stop};
use spirula::num::Rounding::{Down, NearestAway, NearestEven, TowardZero, Up};
use spirula::num::{Float, FloatKind};

use super::{Evaluate, Outcome};
use crate::ops::*;

/// An op whose result in each lane is this `Option<Float>`, where `None` is poison.
macro_rules! exact {
    ($($name:ident),+ => $result:expr) => {
        |inputs| arithmetic(inputs, |[$($name),+]| $result)
    };
}

/// An op whose precision the device chooses. It is worked out in `f64`, and is poison outside its domain.
macro_rules! near {
    ($($name:ident),+ $(if $domain:expr)? => $result:expr) => {
        |inputs| approximate(inputs, |[$($name),+]: [f64; _]| (true $(&& $domain)?).then(|| $result))
    };
}

#[rustfmt::skip]
pub(super) fn lanewise(kind: OpKind) -> Option<Evaluate> {
    Some(match kind {
        F_ADD => exact!(a, b => a.add(b, NearestEven)),
        F_SUB => exact!(a, b => a.sub(b, NearestEven)),
        F_MUL => exact!(a, b => a.mul(b, NearestEven)),
        F_DIV => exact!(a, b => a.div(b, NearestEven)),
        F_NEGATE => exact!(a => a.negate()),
        F_REM => exact!(a, b => a.remainder(b).filter(|_| !b.is_zero())),
        F_MOD => exact!(a, b => modulus(a, b)),
        CL_FDIM => exact!(a, b => if matches!(a.compare(b), Some(Less | Equal)) { Some(Float::from_f64(a.kind(), 0.0)) } else { a.sub(b, NearestEven) }),
        CL_FMOD => exact!(a, b => a.remainder(b)),
        GL_FMA | FMA_KHR | CL_FMA | CL_MAD => exact!(a, b, c => a.mul_add(b, c, NearestEven)),
        GL_SQRT => exact!(a => a.sqrt(NearestEven).filter(|root| !root.is_nan() || a.is_nan())),
        CL_SQRT => exact!(a => a.sqrt(NearestEven)),
        GL_F_ABS | CL_FABS => exact!(a => Some(a.abs())),
        CL_COPYSIGN => exact!(a, b => a.with_sign(b.is_negative())),
        GL_FLOOR | CL_FLOOR => exact!(a => a.round_to_integral(Down)),
        GL_CEIL | CL_CEIL => exact!(a => a.round_to_integral(Up)),
        GL_TRUNC | CL_TRUNC => exact!(a => a.round_to_integral(TowardZero)),
        GL_ROUND_EVEN | CL_RINT => exact!(a => a.round_to_integral(NearestEven)),
        CL_ROUND => exact!(a => a.round_to_integral(NearestAway)),
        GL_ROUND => exact!(a => round_unless_tie(a)),
        GL_FRACT => exact!(a => a.sub(a.round_to_integral(Down)?, NearestEven)),
        GL_F_MIN | CL_FMIN_COMMON => exact!(a, b => a.compare(b).map(|_| a.minimum(b))),
        GL_F_MAX | CL_FMAX_COMMON => exact!(a, b => a.compare(b).map(|_| a.maximum(b))),
        GL_N_MIN | CL_FMIN => exact!(a, b => Some(a.min_num(b))),
        GL_N_MAX | CL_FMAX => exact!(a, b => Some(a.max_num(b))),
        GL_F_CLAMP => exact!(a, low, high => (!a.is_nan() && low.compare(high)?.is_le()).then(|| a.maximum(low).minimum(high))),
        GL_N_CLAMP | CL_FCLAMP => exact!(a, low, high => (low.compare(high) != Some(Greater)).then(|| a.max_num(low).min_num(high))),
        GL_STEP | CL_STEP => exact!(edge, a => Some(Float::from_f64(a.kind(), if a.compare(edge) == Some(Less) { 0.0 } else { 1.0 }))),
        GL_F_SIGN => exact!(a => (!a.is_nan()).then(|| if a.is_zero() { a.abs() } else { sign(a) })),
        CL_SIGN => exact!(a => Some(if a.is_nan() { Float::from_f64(a.kind(), 0.0) } else { sign(a) })),
        GL_LDEXP | CL_LDEXP => scale,

        F_ORD_EQUAL => |inputs| compare(inputs, false, &[Equal]),
        F_ORD_NOT_EQUAL | LESS_OR_GREATER => |inputs| compare(inputs, false, &[Less, Greater]),
        F_ORD_LESS_THAN => |inputs| compare(inputs, false, &[Less]),
        F_ORD_LESS_THAN_EQUAL => |inputs| compare(inputs, false, &[Less, Equal]),
        F_ORD_GREATER_THAN => |inputs| compare(inputs, false, &[Greater]),
        F_ORD_GREATER_THAN_EQUAL => |inputs| compare(inputs, false, &[Greater, Equal]),
        ORDERED => |inputs| compare(inputs, false, &[Less, Equal, Greater]),
        F_UNORD_EQUAL => |inputs| compare(inputs, true, &[Equal]),
        F_UNORD_NOT_EQUAL => |inputs| compare(inputs, true, &[Less, Greater]),
        F_UNORD_LESS_THAN => |inputs| compare(inputs, true, &[Less]),
        F_UNORD_LESS_THAN_EQUAL => |inputs| compare(inputs, true, &[Less, Equal]),
        F_UNORD_GREATER_THAN => |inputs| compare(inputs, true, &[Greater]),
        F_UNORD_GREATER_THAN_EQUAL => |inputs| compare(inputs, true, &[Greater, Equal]),
        UNORDERED => |inputs| compare(inputs, true, &[]),
        IS_NAN => |inputs| inputs.map_floats(|[a]| Ok(a.is_nan())),
        IS_INF => |inputs| inputs.map_floats(|[a]| Ok(a.is_infinite())),
        IS_FINITE => |inputs| inputs.map_floats(|[a]| Ok(a.is_finite())),
        IS_NORMAL => |inputs| inputs.map_floats(|[a]| Ok(a.is_normal())),
        SIGN_BIT_SET => |inputs| inputs.map_floats(|[a]| Ok(a.is_negative())),

        GL_F_MIX => near!(a, b, t => a * (1.0 - t) + b * t),
        CL_MIX => near!(a, b, t if (0.0..=1.0).contains(&t) => a + (b - a) * t),
        GL_SMOOTH_STEP | CL_SMOOTHSTEP => near!(low, high, a if low < high && !a.is_nan() => smooth_step((a - low) / (high - low))),
        GL_RADIANS | CL_RADIANS => near!(a => a * (PI / 180.0)),
        GL_DEGREES | CL_DEGREES => near!(a => a * (180.0 / PI)),
        GL_SIN | CL_SIN => near!(a => libm::sin(a)),
        GL_COS | CL_COS => near!(a => libm::cos(a)),
        GL_TAN | CL_TAN => near!(a => libm::tan(a)),
        GL_ATAN | CL_ATAN => near!(a => libm::atan(a)),
        GL_SINH | CL_SINH => near!(a => libm::sinh(a)),
        GL_COSH | CL_COSH => near!(a => libm::cosh(a)),
        GL_TANH | CL_TANH => near!(a => libm::tanh(a)),
        GL_ASINH | CL_ASINH => near!(a => libm::asinh(a)),
        GL_EXP | CL_EXP => near!(a => libm::exp(a)),
        GL_EXP2 | CL_EXP2 => near!(a => libm::exp2(a)),
        GL_ASIN => near!(a if a.abs() <= 1.0 => libm::asin(a)),
        GL_ACOS => near!(a if a.abs() <= 1.0 => libm::acos(a)),
        GL_ACOSH => near!(a if a >= 1.0 => libm::acosh(a)),
        GL_ATANH => near!(a if a.abs() < 1.0 => libm::atanh(a)),
        GL_ATAN2 => near!(y, x if (y != 0.0 || x != 0.0) => libm::atan2(y, x)),
        GL_POW => near!(a, b if (a > 0.0 || a == 0.0 && b > 0.0) => libm::pow(a, b)),
        GL_LOG => near!(a if a > 0.0 => libm::log(a)),
        GL_LOG2 => near!(a if a > 0.0 => libm::log2(a)),
        GL_INVERSE_SQRT => near!(a if a > 0.0 => 1.0 / a.sqrt()),
        CL_ASIN => near!(a => libm::asin(a)),
        CL_ACOS => near!(a => libm::acos(a)),
        CL_ACOSH => near!(a => libm::acosh(a)),
        CL_ATANH => near!(a => libm::atanh(a)),
        CL_ATAN2 => near!(y, x => libm::atan2(y, x)),
        CL_POW => near!(a, b => libm::pow(a, b)),
        CL_LOG => near!(a => libm::log(a)),
        CL_LOG2 => near!(a => libm::log2(a)),
        CL_LOG10 => near!(a => libm::log10(a)),
        CL_LOG1P => near!(a => libm::log1p(a)),
        CL_EXP10 => near!(a => libm::exp10(a)),
        CL_EXPM1 => near!(a => libm::expm1(a)),
        CL_RSQRT => near!(a => 1.0 / a.sqrt()),
        CL_CBRT => near!(a => libm::cbrt(a)),
        CL_HYPOT => near!(a, b => libm::hypot(a, b)),
        CL_ERF => near!(a => libm::erf(a)),
        CL_ERFC => near!(a => libm::erfc(a)),
        CL_TGAMMA => near!(a => libm::tgamma(a)),
        CL_LGAMMA => near!(a => libm::lgamma(a)),
        CL_REMAINDER => near!(a, b => libm::remainder(a, b)),
        _ => return None,
    })
}

/// A number that every device takes as it is. Proofs are for a device that keeps subnormal numbers, and so takes them all.
pub(super) fn kept(number: Float) -> Result<Float, Stop> {
    if number.is_symbolic() {
        return Ok(number);
    }
    let is_subnormal = number.is_finite() && !number.is_zero() && !number.is_normal();
    if is_subnormal { Err(Stop::Unknown) } else { Ok(number) }
}

fn all_kept(numbers: &[Float]) -> Result<(), Stop> {
    numbers.iter().try_for_each(|&number| kept(number).map(drop))
}

pub(super) fn arithmetic<const N: usize>(inputs: &Inputs<'_>, result: impl Fn([Float; N]) -> Option<Float>) -> Outcome {
    if super::conversions::stated_rounding(inputs)?.is_some_and(|rounding| rounding != NearestEven) {
        return Err(Stop::Unknown);
    }
    inputs.map_floats(|numbers: [Float; N]| {
        all_kept(&numbers)?;
        result(numbers).map(kept).transpose()
    })
}

pub(super) fn approximate<const N: usize>(inputs: &Inputs<'_>, result: fn([f64; N]) -> Option<f64>) -> Outcome {
    let kind = inputs.operand_types()[0].element(inputs.cx()).float_kind(inputs.cx());
    let kind = kind.filter(|&kind| FloatKind::F64.contains(kind)).ok_or(Stop::Unknown)?;
    arithmetic(inputs, |numbers: [Float; N]| rounded(kind, result(numbers.map(Float::to_f64))?))
}

/// Hosts differ in the bits of a NaN, so those are not kept.
pub(super) fn rounded(kind: FloatKind, wide: f64) -> Option<Float> {
    if wide.is_nan() { Float::nan(kind) } else { Some(Float::from_f64(kind, wide)) }
}

fn compare(inputs: &Inputs<'_>, if_unordered: bool, orders: &[Ordering]) -> Outcome {
    inputs.map_floats(|[a, b]| {
        all_kept(&[a, b])?;
        Ok(a.compare(b).map_or(if_unordered, |order| orders.contains(&order)))
    })
}

/// The remainder that has the sign of the divisor.
fn modulus(a: Float, b: Float) -> Option<Float> {
    let rest = a.remainder(b).filter(|_| !b.is_zero())?;
    match rest.is_zero() {
        true => rest.with_sign(false),
        false if rest.is_negative() != b.is_negative() => rest.add(b, NearestEven),
        false => Some(rest),
    }
}

/// The device chooses which way a half goes.
fn round_unless_tie(a: Float) -> Option<Float> {
    let fraction = a.sub(a.round_to_integral(TowardZero)?, NearestEven)?.abs();
    let is_tie = fraction.compare(Float::from_f64(a.kind(), 0.5)) == Some(Equal);
    a.round_to_integral(NearestEven).filter(|_| !is_tie)
}

/// A zero as it is, and else 1 or -1.
fn sign(a: Float) -> Float {
    if a.is_zero() { a } else { Float::from_f64(a.kind(), if a.is_negative() { -1.0 } else { 1.0 }) }
}

fn smooth_step(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn scale(inputs: &Inputs<'_>) -> Outcome {
    inputs.map_lanes(|[a, power]| {
        let (a, power) = a.as_float().zip(power.as_int().and_then(|power| power.to_i64())).ok_or(Stop::Unknown)?;
        let (least, greatest) = a.kind().exponent_range();
        let power =
            i32::try_from(power).ok().filter(|power| (least..=greatest).contains(power)).ok_or(Stop::Unknown)?;
        let scaled = Float::from_f64(a.kind(), libm::ldexp(kept(a)?.to_f64(), power));
        if scaled.is_finite() { kept(scaled) } else { Err(Stop::Unknown) }
    })
}
