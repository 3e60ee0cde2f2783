//! The functions of OpenCL.std that GLSL.std.450 has nothing like, but for those that touch memory.

use std::cmp::Ordering::{Greater, Less};
use std::f64::consts::PI;

use spirula::OpKind;
use spirula::eval::{Datum, Inputs, Stop};
use spirula::num::Sign::{self, Signed, Unsigned};
use spirula::num::{Float, Int};

use super::floats::{approximate, arithmetic, kept, rounded};
use super::{Evaluate, Outcome, lanes};
use crate::ops::*;

/// The op that a `half_`, `native_` or `fast_` function approximates.
pub(super) fn exact_counterpart(kind: OpKind) -> OpKind {
    match kind {
        CL_HALF_SIN | CL_NATIVE_SIN => CL_SIN,
        CL_HALF_COS | CL_NATIVE_COS => CL_COS,
        CL_HALF_TAN | CL_NATIVE_TAN => CL_TAN,
        CL_HALF_EXP | CL_NATIVE_EXP => CL_EXP,
        CL_HALF_EXP2 | CL_NATIVE_EXP2 => CL_EXP2,
        CL_HALF_EXP10 | CL_NATIVE_EXP10 => CL_EXP10,
        CL_HALF_LOG | CL_NATIVE_LOG => CL_LOG,
        CL_HALF_LOG2 | CL_NATIVE_LOG2 => CL_LOG2,
        CL_HALF_LOG10 | CL_NATIVE_LOG10 => CL_LOG10,
        CL_HALF_SQRT | CL_NATIVE_SQRT => CL_SQRT,
        CL_HALF_RSQRT | CL_NATIVE_RSQRT => CL_RSQRT,
        CL_HALF_POWR | CL_NATIVE_POWR => CL_POWR,
        CL_HALF_DIVIDE | CL_NATIVE_DIVIDE => F_DIV,
        CL_FAST_LENGTH => CL_LENGTH,
        CL_FAST_DISTANCE => CL_DISTANCE,
        CL_FAST_NORMALIZE => CL_NORMALIZE,
        _ => kind,
    }
}

/// `evaluate`, which gives no answer if the types of an op do not fit. Some signatures allow any, since clang bends them.
pub(super) fn on_fitting_types(kind: OpKind, evaluate: Evaluate) -> impl Fn(&Inputs<'_>) -> Outcome {
    let like_result = match kind {
        CL_FAST_LENGTH | CL_FAST_DISTANCE => 0,
        CL_POWN | CL_ROOTN | CL_SHUFFLE | CL_SHUFFLE2 => 1,
        CL_SELECT => 2,
        CL_HALF_RECIP | CL_NATIVE_RECIP | CL_S_MUL24 | CL_U_MUL24 | CL_S_MAD24 | CL_U_MAD24 | CL_BITSELECT => {
            usize::MAX
        }
        _ if exact_counterpart(kind) != kind => usize::MAX,
        _ => 0,
    };
    move |inputs| {
        let mut operands = inputs.operand_types().iter().take(like_result);
        let fits = operands.all(|ty| ty.element(inputs.cx()) == inputs.result_type(0).element(inputs.cx()));
        if fits { evaluate(inputs) } else { Err(Stop::Unknown) }
    }
}

#[rustfmt::skip]
pub(super) fn lanewise(kind: OpKind) -> Option<Evaluate> {
    Some(match kind {
        CL_HALF_RECIP | CL_NATIVE_RECIP => |inputs| approximate(inputs, |[a]| Some(1.0 / a)),
        CL_SINPI => |inputs| approximate(inputs, |[a]| Some(sin_of_half_turns(a))),
        CL_COSPI => |inputs| approximate(inputs, |[a]| Some(cos_of_half_turns(a))),
        CL_TANPI => |inputs| approximate(inputs, |[a]| Some(sin_of_half_turns(a) / cos_of_half_turns(a))),
        CL_ASINPI => |inputs| approximate(inputs, |[a]| Some(libm::asin(a) / PI)),
        CL_ACOSPI => |inputs| approximate(inputs, |[a]| Some(libm::acos(a) / PI)),
        CL_ATANPI => |inputs| approximate(inputs, |[a]| Some(libm::atan(a) / PI)),
        CL_ATAN2PI => |inputs| approximate(inputs, |[y, x]| Some(libm::atan2(y, x) / PI)),
        CL_POWR => |inputs| approximate(inputs, |[a, b]| Some(power_of_positive(a, b))),
        CL_POWN => |inputs| with_whole_number(inputs, |a, n| libm::pow(a, n.into())),
        CL_ROOTN => |inputs| with_whole_number(inputs, root),
        CL_LOGB => |inputs| arithmetic(inputs, |[a]| float_exponent(a)),
        CL_ILOGB => whole_exponent,
        CL_MAXMAG => |inputs| arithmetic(inputs, |[a, b]| Some(by_magnitude(a, b).map_or(a.max_num(b), |pair| pair.1))),
        CL_MINMAG => |inputs| arithmetic(inputs, |[a, b]| Some(by_magnitude(a, b).map_or(a.min_num(b), |pair| pair.0))),
        CL_NEXTAFTER => |inputs| arithmetic(inputs, |[a, b]| next_after(a, b)),
        CL_NAN => |inputs| inputs.map_ints(|[_]| Float::nan(inputs.result_float_kind()?).ok_or(Stop::Unknown)),
        CL_S_MUL24 => |inputs| inputs.map_ints(|[a, b]| Ok(short_product(a, b, Signed))),
        CL_U_MUL24 => |inputs| inputs.map_ints(|[a, b]| Ok(short_product(a, b, Unsigned))),
        CL_S_MAD24 => |inputs| inputs.map_ints(|[a, b, c]| Ok(short_product(a, b, Signed).map(|ab| ab.wrapping_add(c)))),
        CL_U_MAD24 => |inputs| inputs.map_ints(|[a, b, c]| Ok(short_product(a, b, Unsigned).map(|ab| ab.wrapping_add(c)))),
        CL_BITSELECT => select_bits,
        _ => return None,
    })
}

pub(super) fn other(kind: OpKind) -> Option<Evaluate> {
    Some(match kind {
        CL_SELECT => select,
        CL_SHUFFLE | CL_SHUFFLE2 => shuffle,
        _ => return None,
    })
}

/// `sin(πa)`. The reduction is exact, and a whole number gives a zero of its own sign.
fn sin_of_half_turns(a: f64) -> f64 {
    let nearest = libm::rint(a);
    let sine = libm::sin(PI * (a - nearest));
    match a == nearest && a.is_finite() {
        true => 0_f64.copysign(a),
        false if nearest % 2.0 == 0.0 => sine,
        false => -sine,
    }
}

fn cos_of_half_turns(a: f64) -> f64 {
    // Adding zero makes a negative zero positive.
    sin_of_half_turns(0.5 - a.abs() % 2.0) + 0.0
}

/// `exp(b * log(a))`, and so a NaN wherever that is.
fn power_of_positive(a: f64, b: f64) -> f64 {
    if (b * libm::log(a)).is_nan() { f64::NAN } else { libm::pow(a.abs(), b) }
}

fn root(a: f64, degree: i32) -> f64 {
    let is_odd = degree % 2 != 0;
    if degree == 0 || a < 0.0 && !is_odd {
        return f64::NAN;
    }
    // The exponent is divided exactly, or the rounding of `1 / degree` would grow with it.
    let whole = if a.is_finite() { libm::frexp(a).1 / degree } else { 0 };
    let rest = libm::ldexp(a.abs(), -whole * degree);
    let magnitude = libm::ldexp(libm::pow(rest, 1.0 / f64::from(degree)), whole);
    if is_odd { magnitude.copysign(a) } else { magnitude }
}

fn with_whole_number(inputs: &Inputs<'_>, function: fn(f64, i32) -> f64) -> Outcome {
    inputs.map_lanes(|[a, n]| {
        let (Some(a), Some(n)) = (a.as_float(), n.as_int()) else { return Err(Stop::Unknown) };
        let n = n.to_i64().and_then(|n| i32::try_from(n).ok()).ok_or(Stop::Unknown)?;
        kept(rounded(a.kind(), function(kept(a)?.to_f64(), n)).ok_or(Stop::Unknown)?)
    })
}

/// The exponent of a finite number that is not zero.
fn exponent(a: Float) -> Int {
    let fraction_bits = a.kind().precision() - 1;
    let least = i64::from(a.kind().exponent_range().0);
    let bits = a.abs().to_bit_pattern();
    if a.is_normal() {
        return bits.shift_right(fraction_bits, Unsigned).resize(32, Unsigned).wrapping_add(&Int::new(32, least - 1));
    }
    let top_bit = i64::from(bits.width()) - 1 - i64::from(bits.leading_zeros());
    Int::new(32, least - i64::from(fraction_bits) + top_bit)
}

/// The exponent of a number, and an infinity for zero and for an infinity.
fn float_exponent(a: Float) -> Option<Float> {
    match a {
        _ if a.is_zero() => Some(Float::from_f64(a.kind(), f64::NEG_INFINITY)),
        _ if a.is_finite() => Float::from_int(a.kind(), &exponent(a), Signed, Default::default()),
        _ => Some(a.abs()),
    }
}

/// What zero and a NaN give is the device's choice. Proofs are for one that gives the least and the greatest integer.
fn whole_exponent(inputs: &Inputs<'_>) -> Outcome {
    let width = inputs.result_width()?;
    inputs.map_floats(|[a]| match kept(a)? {
        _ if !a.is_symbolic() && (a.is_zero() || a.is_nan()) => Err(Stop::Unknown),
        _ if a.is_zero() => Ok(Int::min_value(width, Signed)),
        _ if a.is_finite() => Ok(exponent(a).resize(width, Signed)),
        _ => Ok(Int::max_value(width, Signed)),
    })
}

/// The one that is nearer to zero and the other, if their magnitudes differ.
fn by_magnitude(a: Float, b: Float) -> Option<(Float, Float)> {
    match a.abs().compare(b.abs()) {
        Some(Less) => Some((a, b)),
        Some(Greater) => Some((b, a)),
        _ => None,
    }
}

fn next_after(a: Float, toward: Float) -> Option<Float> {
    let one = Int::new(a.kind().width(), 1);
    let with_bits = |bits: Int| Float::from_bit_pattern(a.kind(), &bits);
    match a.compare(toward) {
        None => Float::nan(a.kind()),
        Some(order) if order.is_eq() => Some(toward),
        Some(order) if a.is_zero() => with_bits(a.abs().to_bit_pattern().or(&one)).with_sign(order.is_gt()),
        Some(order) if order.is_lt() == a.is_negative() => Some(with_bits(a.to_bit_pattern().wrapping_sub(&one))),
        Some(_) => Some(with_bits(a.to_bit_pattern().wrapping_add(&one))),
    }
}

/// The product of two numbers of 24 bits. That of any others is undefined.
fn short_product(a: &Int, b: &Int, sign: Sign) -> Option<Int> {
    a.checked_resize(24, sign).and(b.checked_resize(24, sign)).map(|_| a.wrapping_mul(b))
}

fn select_bits(inputs: &Inputs<'_>) -> Outcome {
    inputs.map_lanes(|lanes @ [first, ..]: [&Datum; 3]| {
        let [Some(if_clear), Some(if_set), Some(mask)] = lanes.map(Datum::bit_pattern) else {
            return Ok(Datum::Poison);
        };
        let bits = if_clear.and(&mask.not()).or(&if_set.and(&mask));
        Ok(first.as_float().map_or(bits.clone().into(), |like| Float::from_bit_pattern(like.kind(), &bits).into()))
    })
}

/// A scalar condition holds if it is not zero, and a lane of a vector if its top bit is set.
fn select(inputs: &Inputs<'_>) -> Outcome {
    let is_vector = inputs.operand_types().last().is_some_and(|ty| ty.shape(inputs.cx()).is_some());
    inputs.map_lanes(|[if_false, if_true, condition]| {
        let Some(condition) = condition.as_int() else { return Ok(Datum::Poison) };
        let holds = if is_vector { condition.is_negative() } else { !condition.is_zero() };
        Ok(if holds { if_true } else { if_false }.clone())
    })
}

/// The last operand picks among the lanes of the others, by as many of its low bits as that takes.
fn shuffle(inputs: &Inputs<'_>) -> Outcome {
    let mask = inputs.operands().len() - 1;
    let mut choices = Vec::new();
    for operand in 0..mask {
        choices.extend(lanes(inputs, operand)?);
    }
    let has_one_type = inputs.operand_types()[..mask].iter().all(|&ty| ty == inputs.operand_types()[0]);
    if !choices.len().is_power_of_two() || !has_one_type {
        return Err(Stop::Unknown);
    }
    let count = choices.len() as u32;
    let pick = |index: &Datum| {
        let low_bits = index.as_int()?.resize(u32::BITS, Unsigned).and(&Int::new(u32::BITS, i64::from(count) - 1));
        Some(choices[low_bits.to_shift_amount(count)? as usize].clone())
    };
    Ok(vec![Datum::list(lanes(inputs, mask)?.map(|index| pick(index).into()).collect())])
}
