//! The ops that change the type of each lane.

use spirula::analysis::Bits;
use spirula::eval::{Datum, FloatRole, Inputs, Stop};
use spirula::num::Sign::{Signed, Unsigned};
use spirula::num::{Float, FloatKind, Int, Rounding, Sign};
use spirula::text::Enum;
use spirula::{Context, Dialect, OpDef, OpId, Result, Signedness, Type, TypeKind, View, ensure};

use crate::flags::no_wrap;
use crate::{LANEWISE, map_fast_floats};

const INT_TO_INT: &str = "(in: fixed_int_like) -> (out: fixed_int_like)";

const ROUNDING_MODES: [Rounding; 5] =
    [Rounding::NearestEven, Rounding::Down, Rounding::Up, Rounding::TowardZero, Rounding::NearestAway];
static ROUNDING_KEYWORDS: Enum =
    Enum::new(&[("to_nearest_even", 0), ("downward", 1), ("upward", 2), ("toward_zero", 3), ("to_nearest_away", 4)]);

spirula::ops! {
    pub(crate) fn cast_ops;
    /// Widens an integer with zeros.
    EXTUI = "arith.extui": resize(INT_TO_INT, Unsigned).verify(verify_wider);
    /// Widens an integer with its sign.
    EXTSI = "arith.extsi": resize(INT_TO_INT, Signed).verify(verify_wider);
    /// Keeps the low bits of an integer.
    TRUNCI = "arith.trunci": resize(
        r##"(in: fixed_int_like) {overflowFlags: #arith.overflow = "#arith.overflow<none>"} -> (out: fixed_int_like)"##,
        Unsigned
    )
        .format("$in (`overflow` `` $overflowFlags^)? attr-dict `:` type($in) `to` type($out)")
        .verify(verify_narrower);
    /// Converts between an integer and `index`, extending with the sign.
    INDEX_CAST = "arith.index_cast": index_cast(Signed);
    /// Converts between an integer and `index`, extending with zeros.
    INDEX_CASTUI = "arith.index_castui": index_cast(Unsigned);
    /// Widens a float.
    EXTF = "arith.extf": cast("(in: float_like) {fastmath: #arith.fastmath?} -> (out: float_like)")
        .format("$in (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `to` type($out)")
        .verify(verify_wider)
        .with(FloatRole::Convert)
        .evaluate(convert_float);
    /// Rounds a float to a narrower type.
    TRUNCF = "arith.truncf":
        cast("(in: float_like) {roundingmode: rounding?, fastmath: #arith.fastmath?} -> (out: float_like)")
        .keywords("roundingmode", Type::I32, &ROUNDING_KEYWORDS)
        .format("$in ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `to` type($out)")
        .verify(verify_narrower)
        .with(FloatRole::Convert)
        .evaluate(convert_float);
    /// Widens a float, and multiplies it by a power of two.
    SCALING_EXTF = "arith.scaling_extf":
        cast("(in: float_like, scale: float_like) {fastmath: #arith.fastmath?} -> (out: float_like)")
        .format("$in `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `,` type($scale) `to` type($out)")
        .verify(verify_wider)
        .with(FloatRole::Other)
        .evaluate(scale_up);
    /// Divides a float by a power of two, and rounds it to a narrower type.
    SCALING_TRUNCF = "arith.scaling_truncf": cast(
        "(in: float_like, scale: float_like) {roundingmode: rounding?, fastmath: #arith.fastmath?} -> (out: float_like)"
    )
        .keywords("roundingmode", Type::I32, &ROUNDING_KEYWORDS)
        .format(
            "$in `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict \
             `:` type($in) `,` type($scale) `to` type($out)"
        )
        .verify(verify_narrower)
        .with(FloatRole::Other)
        .evaluate(scale_down);
    /// The float nearest to an unsigned integer.
    UITOFP = "arith.uitofp": int_to_float(Unsigned);
    /// The float nearest to a signed integer.
    SITOFP = "arith.sitofp": int_to_float(Signed);
    /// Rounds a float toward zero to an unsigned integer. One that does not fit gives poison.
    FPTOUI = "arith.fptoui": float_to_int(Unsigned);
    /// Rounds a float toward zero to a signed integer. One that does not fit gives poison.
    FPTOSI = "arith.fptosi": float_to_int(Signed);
    /// Reads the bits as another type of the same width.
    BITCAST = "arith.bitcast": cast("(in: bits) -> (out: bits)")
        .verify(|view, op| verify_cast(view, op, |cx, from, to| from.bit_width(cx) == to.bit_width(cx)))
        .evaluate(reinterpret);
}

pub(crate) fn with_constraints(dialect: Dialect) -> Dialect {
    fn is_int(cx: &Context, ty: Type) -> bool {
        matches!(ty.element(cx).kind(cx), TypeKind::Int(_, Signedness::Signless))
    }
    dialect
        .type_constraint("fixed_int_like", "signless-fixed-width-integer-like", |cx, ty| {
            is_int(cx, ty) && !ty.is_memref(cx)
        })
        .type_constraint("ints", "signless-integer-like or memref of signless-integer", |cx, ty| {
            is_int(cx, ty) || ty.element(cx) == Type::INDEX
        })
        .type_constraint("bits", "signless-integer-or-float-like or memref of signless-integer or float", |cx, ty| {
            is_int(cx, ty) || ty.element(cx).float_kind(cx).is_some()
        })
        .attr_constraint("rounding", "Floating point rounding mode", |cx, attr| {
            attr.ty(cx) == Some(Type::I32) && attr.as_int(cx).and_then(|mode| ROUNDING_KEYWORDS.keyword(mode)).is_some()
        })
}

/// What the declarations above have in common.
trait CastOp: Into<OpDef> {
    fn cast(self, signature: &'static str) -> OpDef {
        (self.into().signature(signature).traits(LANEWISE))
            .format("$in attr-dict `:` type($in) `to` type($out)")
            .verify(|view, op| verify_cast(view, op, |_, _, _| true))
    }

    fn resize(self, signature: &'static str, sign: Sign) -> OpDef {
        self.cast(signature).with(Bits::Resize(sign)).evaluate(move |inputs| {
            let (width, signs) = (inputs.result_width()?, no_wrap(inputs));
            let fits = |value: &Int| signs.iter().all(|&sign| value.checked_resize(width, sign).is_some());
            inputs.map_ints(|[value]| Ok(fits(value).then(|| value.resize(width, sign))))
        })
    }

    fn index_cast(self, sign: Sign) -> OpDef {
        self.resize("(in: ints) -> (out: ints)", sign)
            .verify(|view, op| verify_cast(view, op, |_, from, to| (from == Type::INDEX) != (to == Type::INDEX)))
    }

    fn int_to_float(self, sign: Sign) -> OpDef {
        self.cast("(in: fixed_int_like) -> (out: float_like)").evaluate(move |inputs| {
            let kind = inputs.result_float_kind()?;
            inputs.map_ints(|[value]| Float::from_int(kind, value, sign, Rounding::NearestEven).ok_or(Stop::Unknown))
        })
    }

    fn float_to_int(self, sign: Sign) -> OpDef {
        self.cast("(in: float_like) -> (out: fixed_int_like)").evaluate(move |inputs| {
            let width = inputs.result_width()?;
            inputs.map_floats(|[value]| Ok(value.to_int(width, sign, Rounding::TowardZero)))
        })
    }
}

impl CastOp for OpDef {}

/// Whether two types are both scalars, or the same sort of container with the same dimensions.
pub fn have_same_shape(cx: &Context, a: Type, b: Type) -> bool {
    match (a.kind(cx), b.kind(cx)) {
        (TypeKind::Tensor { .. }, TypeKind::Tensor { .. }) => a.shape(cx) == b.shape(cx),
        (TypeKind::MemRef { .. }, TypeKind::MemRef { .. }) => match (a.shape(cx), b.shape(cx)) {
            (Some(a), Some(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a.min(b) == spirula::DYNAMIC)
            }
            _ => true,
        },
        _ => a.with_element(cx, b.element(cx)) == b,
    }
}

fn verify_cast(view: View, op: OpId, elements_fit: fn(&Context, Type, Type) -> bool) -> Result<()> {
    let (cx, from, to) = (view.cx(), view.ty(view.operand(op, 0)), view.ty(view.result(op, 0)));
    let scale = view.operands(op).get(1).map(|&scale| view.ty(scale)).filter(|&ty| ty.element(cx) != ty);
    let shapes_fit = have_same_shape(cx, from, to) && scale.is_none_or(|scale| have_same_shape(cx, scale, to));
    ensure!(view, op, shapes_fit, "requires the same shape for all operands and results");
    spirula::shape::check_cast(view, op, elements_fit(cx, from.element(cx), to.element(cx)))
}

fn verify_wider(view: View, op: OpId) -> Result<()> {
    verify_cast(view, op, |cx, from, to| from.bit_width(cx) < to.bit_width(cx))
}

fn verify_narrower(view: View, op: OpId) -> Result<()> {
    verify_cast(view, op, |cx, from, to| from.bit_width(cx) > to.bit_width(cx))
}

fn rounding(inputs: &Inputs) -> Rounding {
    let mode = inputs.attr("roundingmode").and_then(|mode| usize::try_from(mode.as_int(inputs.cx())?).ok());
    mode.and_then(|mode| ROUNDING_MODES.get(mode).copied()).unwrap_or_default()
}

fn convert_float(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let (kind, rounding) = (inputs.result_float_kind()?, rounding(inputs));
    map_fast_floats(inputs, |[value]| value.convert(kind, rounding))
}

/// A scale in the format `kind`, if it is a power of two that this holds. How any other is rounded is up to a target.
fn exact_scale(scale: Float, kind: FloatKind) -> Option<Float> {
    let exactly =
        |kind| scale.convert(kind, Rounding::Up).filter(|&up| scale.convert(kind, Rounding::Down) == Some(up));
    // A number below the least power rounds to that power both ways, so the way back is checked too.
    let back = exactly(FloatKind::F8E8M0FNU)?.convert(scale.kind(), Rounding::NearestEven);
    exactly(kind).filter(|_| back == Some(scale))
}

fn scale_up(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let (kind, nearest) = (inputs.result_float_kind()?, Rounding::NearestEven);
    map_fast_floats(inputs, |[value, scale]| value.convert(kind, nearest)?.mul(exact_scale(scale, kind)?, nearest))
}

fn scale_down(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let (kind, rounding) = (inputs.result_float_kind()?, rounding(inputs));
    map_fast_floats(inputs, |[value, scale]| {
        value.div(exact_scale(scale, value.kind())?, Rounding::NearestEven)?.convert(kind, rounding)
    })
}

fn reinterpret(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let kind = inputs.result_float_kind().ok();
    inputs.map_lanes(|[value]| {
        let bits = match value {
            Datum::Int(bits) => bits.clone(),
            Datum::Float(value) => value.to_bit_pattern(),
            Datum::Poison => return Ok(Datum::Poison),
            _ => return Err(Stop::Unknown),
        };
        let Some(kind) = kind else { return Ok(bits.into()) };
        Ok(Float::from_bit_pattern(kind, &bits).into())
    })
}
