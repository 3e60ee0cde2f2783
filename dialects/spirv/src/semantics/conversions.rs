//! The ops that convert, reinterpret, pack and unpack numbers.

use spirula::eval::{Datum, Inputs, Stop};
use spirula::num::Sign::{self, Signed, Unsigned};
use spirula::num::{Float, FloatKind, Int, Rounding};

use spirula::{Attr, Context, OpKind};

use super::floats::{approximate, kept};
use super::integers::{ints_of, saturate};
use super::memory::cast_pointer;
use super::{Evaluate, Outcome, lane_count, lanes, pair};
use crate::ops::*;
use crate::{Decoration, FPRoundingMode, types};

pub(super) fn lanewise(kind: OpKind) -> Option<Evaluate> {
    Some(match kind {
        U_CONVERT => |inputs| resize(inputs, Unsigned, is_saturated(inputs).then_some(Unsigned)),
        S_CONVERT => |inputs| resize(inputs, Signed, is_saturated(inputs).then_some(Signed)),
        SAT_CONVERT_S_TO_U => |inputs| resize(inputs, Signed, Some(Unsigned)),
        SAT_CONVERT_U_TO_S => |inputs| resize(inputs, Unsigned, Some(Signed)),
        CONVERT_F_TO_U => |inputs| to_integer(inputs, Unsigned),
        CONVERT_F_TO_S => |inputs| to_integer(inputs, Signed),
        CONVERT_U_TO_F => |inputs| to_float(inputs, Unsigned),
        CONVERT_S_TO_F => |inputs| to_float(inputs, Signed),
        F_CONVERT => change_format,
        QUANTIZE_TO_F16 => |inputs| inputs.map_floats(|[a]| convert(exact_half(a)?, a.kind(), Rounding::NearestEven)),
        _ => return None,
    })
}

pub(super) fn other(kind: OpKind) -> Option<Evaluate> {
    Some(match kind {
        BITCAST | GL_PACK_DOUBLE2X32 | GL_UNPACK_DOUBLE2X32 => bitcast,
        GL_PACK_UNORM4X8 => |inputs| pack(inputs, |a| normalized(a, 8, Unsigned)),
        GL_PACK_SNORM4X8 => |inputs| pack(inputs, |a| normalized(a, 8, Signed)),
        GL_PACK_UNORM2X16 => |inputs| pack(inputs, |a| normalized(a, 16, Unsigned)),
        GL_PACK_SNORM2X16 => |inputs| pack(inputs, |a| normalized(a, 16, Signed)),
        GL_PACK_HALF2X16 => |inputs| pack(inputs, |a| Ok(exact_half(a)?.to_bit_pattern())),
        GL_UNPACK_UNORM4X8 | GL_UNPACK_UNORM2X16 => |inputs| unpack(inputs, |part| fraction(part, Unsigned)),
        GL_UNPACK_SNORM4X8 | GL_UNPACK_SNORM2X16 => |inputs| unpack(inputs, |part| fraction(part, Signed)),
        GL_UNPACK_HALF2X16 => |inputs| {
            unpack(inputs, |part| {
                convert(Float::from_bit_pattern(FloatKind::F16, part), FloatKind::F32, Rounding::NearestEven)
            })
        },
        GL_MODF_STRUCT => |inputs| {
            pair(approximate(inputs, |[a]| Some(libm::modf(a).0)), approximate(inputs, |[a]| Some(libm::modf(a).1)))
        },
        GL_FREXP_STRUCT => split_exponent,
        _ => return None,
    })
}

/// The op's `FPRoundingMode`.
pub(super) fn stated_rounding(inputs: &Inputs<'_>) -> Result<Option<Rounding>, Stop> {
    inputs.attr("fp_rounding_mode").map(|mode| rounding_named(inputs.cx(), mode)).transpose()
}

pub(super) fn rounding_named(cx: &Context, mode: Attr) -> Result<Rounding, Stop> {
    Ok(match FPRoundingMode::of(cx, mode) {
        Some(FPRoundingMode::RTE) => Rounding::NearestEven,
        Some(FPRoundingMode::RTZ) => Rounding::TowardZero,
        Some(FPRoundingMode::RTP) => Rounding::Up,
        Some(FPRoundingMode::RTN) => Rounding::Down,
        _ => return Err(Stop::Unknown),
    })
}

/// The values of the decorations that change what a conversion computes.
pub(super) fn decoration_values(cx: &Context, key: &str) -> Option<Vec<Attr>> {
    let modes = [FPRoundingMode::RTE, FPRoundingMode::RTZ, FPRoundingMode::RTP, FPRoundingMode::RTN];
    match key {
        "fp_rounding_mode" => Some(modes.map(|mode| mode.attr(cx)).into()),
        "fp_fast_math_mode" => {
            use crate::FPFastMathMode as Mode;
            Some(
                [Mode::None, Mode::AllowRecip, Mode::AllowContract, Mode::AllowTransform, Mode::Fast]
                    .map(|mode| mode.attr(cx))
                    .into(),
            )
        }
        _ => (key == Decoration::SaturatedConversion.key()).then(|| vec![Attr::UNIT]),
    }
}

fn is_saturated(inputs: &Inputs<'_>) -> bool {
    inputs.attr(Decoration::SaturatedConversion.key()).is_some()
}

fn resize(inputs: &Inputs<'_>, sign: Sign, saturated: Option<Sign>) -> Outcome {
    let width = inputs.result_width()?;
    inputs.map_ints(|[a]| {
        let wide = || a.resize(a.width().max(width) + 1, sign);
        Ok(saturated.map_or_else(|| a.resize(width, sign), |to| saturate(&wide(), width, to)))
    })
}

fn to_integer(inputs: &Inputs<'_>, sign: Sign) -> Outcome {
    let (width, rounding) = (inputs.result_width()?, stated_rounding(inputs)?.unwrap_or(Rounding::TowardZero));
    let nearest = |a: Float| match a.is_negative() {
        _ if a.is_nan() => Int::zero(width),
        true => Int::min_value(width, sign),
        false => Int::max_value(width, sign),
    };
    inputs.map_floats(|[a]| {
        Ok(kept(a)?.to_int(width, sign, rounding).or_else(|| is_saturated(inputs).then(|| nearest(a))))
    })
}

fn to_float(inputs: &Inputs<'_>, sign: Sign) -> Outcome {
    let (kind, rounding) = (inputs.result_float_kind()?, stated_rounding(inputs)?.unwrap_or_default());
    inputs.map_ints(|[a]| {
        Float::from_int(kind, a, sign, rounding).filter(|a| a.is_symbolic() || a.is_finite()).ok_or(Stop::Unknown)
    })
}

fn convert(a: Float, kind: FloatKind, rounding: Rounding) -> Result<Float, Stop> {
    let converted = kept(a)?.convert(kind, rounding).ok_or(Stop::Unknown)?;
    // What an overflow gives depends on the device. Proofs are for one that follows IEEE 754.
    if converted.is_symbolic() || converted.is_finite() == a.is_finite() { kept(converted) } else { Err(Stop::Unknown) }
}

fn change_format(inputs: &Inputs<'_>) -> Outcome {
    let (kind, rounding) = (inputs.result_float_kind()?, stated_rounding(inputs)?.unwrap_or_default());
    let saturates = inputs.attr(Decoration::SaturatedToLargestFloat8NormalConversionEXT.key()).is_some();
    inputs.map_floats(|[a]| {
        if saturates && (a.is_symbolic() || !a.is_finite()) { Err(Stop::Unknown) } else { convert(a, kind, rounding) }
    })
}

/// The `f16` that is this very number. Devices differ in how they round any other.
fn exact_half(a: Float) -> Result<Float, Stop> {
    let half = convert(a, FloatKind::F16, Rounding::NearestEven)?;
    if half.convert(a.kind(), Rounding::NearestEven).and_then(|back| back.compare(a)).is_some_and(|order| order.is_eq())
    {
        Ok(half)
    } else {
        Err(Stop::Unknown)
    }
}

/// The bits of all parts, the first lowest.
fn join(parts: &[Int]) -> Int {
    if let [only] = parts {
        return only.clone();
    }
    let width = parts.iter().map(Int::width).sum();
    parts.iter().rfold(Int::zero(width), |all, part| all.shift_left(part.width()).or(&part.resize(width, Unsigned)))
}

/// Cuts bits into one part for each component of the result.
fn split(inputs: &Inputs<'_>, bits: &Int, convert: impl Fn(Int) -> Result<Datum, Stop>) -> Outcome {
    let count = lane_count(inputs, inputs.result_type(0))? as u32;
    let width = bits.width() / count;
    let parts = (0..count).map(|index| convert(bits.shift_right(index * width, Unsigned).resize(width, Unsigned)));
    Ok(vec![Datum::list(parts.collect::<Result<_, _>>()?)])
}

fn bitcast(inputs: &Inputs<'_>) -> Outcome {
    if inputs.operands() == [Datum::Poison] {
        return Ok(vec![Datum::Poison]);
    }
    if let [Datum::Pointer(_)] = inputs.operands() {
        return Ok(vec![cast_pointer(inputs)?]);
    }
    let cx = inputs.cx();
    let width = inputs.operand_types()[0].element(cx).bit_width(cx).ok_or(Stop::Unknown)?;
    let parts = Vec::from_iter(lanes(inputs, 0)?.map(Datum::bit_pattern));
    let bits = join(&Vec::from_iter(parts.iter().map(|part| part.clone().unwrap_or_else(|| Int::zero(width)))));
    let kind = inputs.result_float_kind().ok();
    let number = |part: Int| Ok(kind.map_or(part.clone().into(), |kind| Float::from_bit_pattern(kind, &part).into()));
    let whole = split(inputs, &bits, number)?.remove(0);

    // A component is poison if one that it has bits of is.
    let count = lane_count(inputs, inputs.result_type(0))?;
    let component = |(index, number): (usize, &Datum)| {
        let sources = index * parts.len() / count..((index + 1) * parts.len()).div_ceil(count);
        if parts[sources].iter().all(Option::is_some) { number.clone() } else { Datum::Poison }
    };
    Ok(vec![if count == 1 {
        component((0, whole.lane(0)))
    } else {
        Datum::list(whole.lanes(count).enumerate().map(component).collect())
    }])
}

fn pack(inputs: &Inputs<'_>, part: fn(Float) -> Result<Int, Stop>) -> Outcome {
    let parts = lanes(inputs, 0)?.map(|lane| part(lane.as_float().ok_or(Stop::Unknown)?));
    Ok(vec![join(&parts.collect::<Result<Vec<_>, _>>()?).into()])
}

fn unpack(inputs: &Inputs<'_>, part: fn(&Int) -> Result<Float, Stop>) -> Outcome {
    split(inputs, &ints_of(inputs, 0)?[0], |bits| part(&bits).map(Datum::from))
}

/// The integer that stands for 1.0.
fn full_scale(width: u32, sign: Sign) -> f32 {
    Int::max_value(width, sign).to_u64().unwrap_or(0) as f32
}

fn normalized(a: Float, width: u32, sign: Sign) -> Result<Int, Stop> {
    let scaled = (a.to_f64() as f32).clamp(if sign == Signed { -1.0 } else { 0.0 }, 1.0) * full_scale(width, sign);
    let is_settled = !scaled.is_nan() && scaled.fract().abs() != 0.5;
    is_settled.then(|| Int::new(width, scaled.round() as i64)).ok_or(Stop::Unknown)
}

fn fraction(part: &Int, sign: Sign) -> Result<Float, Stop> {
    let number = part.resize(64, sign).to_i64().ok_or(Stop::Unknown)?;
    Ok((number as f32 / full_scale(part.width(), sign)).max(-1.0).into())
}

fn split_exponent(inputs: &Inputs<'_>) -> Outcome {
    let exponents = types::element(inputs.cx(), inputs.result_type(0), 1);
    let width = exponents.and_then(|ty| ty.element(inputs.cx()).int_width(inputs.cx())).ok_or(Stop::Unknown)?;
    let exponent = |a: Float| a.is_finite().then(|| Int::new(width, libm::frexp(a.to_f64()).1.into()));
    pair(approximate(inputs, |[a]| a.is_finite().then(|| libm::frexp(a).0)), inputs.map_floats(|[a]| Ok(exponent(a))))
}
