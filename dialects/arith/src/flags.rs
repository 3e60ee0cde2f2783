//! The overflow and fast-math flags, and the poison that a broken one gives.

use spirula::eval::{Datum, Inputs, Stop};
use spirula::num::{Float, Sign};
use spirula::text::Enum;
use spirula::{Attr, Body, Context, Mnemonic, OpId, ParametricDef};

/// `#arith.overflow<...>`, whose one parameter has the bits `nsw` (1) and `nuw` (2).
pub(crate) const OVERFLOW: Mnemonic = Mnemonic::named("arith.overflow");

/// `#arith.fastmath<...>`, whose one parameter has the bits `reassoc` (1), `nnan`, `ninf`, `nsz`, `arcp`, `contract`
/// and `afn` (64).
pub(crate) const FASTMATH: Mnemonic = Mnemonic::named("arith.fastmath");

const NSW: i64 = 1;
const NUW: i64 = 2;
const NNAN: i64 = 2;
const NINF: i64 = 4;

static OVERFLOW_FLAGS: Enum = Enum::flags(&[("none", 0), ("nsw", NSW), ("nuw", NUW)], ", ");
static FASTMATH_FLAGS: Enum = Enum::flags(
    &[
        ("none", 0),
        ("reassoc", 1),
        ("nnan", NNAN),
        ("ninf", NINF),
        ("nsz", 8),
        ("arcp", 16),
        ("contract", 32),
        ("afn", 64),
        ("fast", 127),
    ],
    ",",
);

pub(crate) fn attrs() -> [ParametricDef; 2] {
    [
        ParametricDef::new("arith.overflow").template("<$enum>").cases(&OVERFLOW_FLAGS),
        ParametricDef::new("arith.fastmath").template("<$enum>").cases(&FASTMATH_FLAGS),
    ]
}

fn bits(cx: &Context, flags: Option<Attr>, mnemonic: Mnemonic) -> i64 {
    flags.and_then(|attr| attr.params(cx, mnemonic)?.first()?.as_int()).unwrap_or(0)
}

fn signs(cx: &Context, flags: Option<Attr>) -> &'static [Sign] {
    match bits(cx, flags, OVERFLOW) {
        0 => &[],
        NSW => &[Sign::Signed],
        NUW => &[Sign::Unsigned],
        _ => &[Sign::Signed, Sign::Unsigned],
    }
}

/// The readings under which the op promises not to wrap.
pub(crate) fn no_wrap(inputs: &Inputs) -> &'static [Sign] {
    signs(inputs.cx(), inputs.flag("overflowFlags"))
}

/// Whether an op has the flag `nsw`, or for the unsigned reading `nuw`.
pub fn cannot_wrap(body: &Body, op: OpId, sign: Sign) -> bool {
    signs(body.cx(), body.attr(op, "overflowFlags")).contains(&sign)
}

/// Whether an op's `fastmath` attribute has all of these flags, such as `"nnan"`.
pub fn has_fast_math(body: &Body, op: OpId, flags: &[&str]) -> bool {
    let stated = bits(body.cx(), body.attr(op, "fastmath"), FASTMATH);
    flags.iter().all(|flag| FASTMATH_FLAGS.value(flag).is_some_and(|wanted| stated & wanted == wanted))
}

/// Like [`Inputs::map_floats`], for an op with a `fastmath` attribute: under `nnan` or `ninf`, a NaN or an infinity
/// among the operands or as the result gives poison. `lane` gives `None` where the format has no such result, which
/// a proof takes as poison.
pub fn map_fast_floats<const N: usize, T: Into<Datum>>(
    inputs: &Inputs,
    lane: impl Fn([Float; N]) -> Option<T>,
) -> Result<Vec<Datum>, Stop> {
    let flags = bits(inputs.cx(), inputs.flag("fastmath"), FASTMATH);
    let is_ruled_out =
        |value: Float| (flags & NNAN != 0 && value.is_nan()) || (flags & NINF != 0 && value.is_infinite());
    inputs.map_floats(|operands: [Float; N]| {
        let result: Datum = match lane(operands) {
            None if !operands.iter().any(|operand| operand.is_symbolic()) => return Err(Stop::Unknown),
            result => result.into(),
        };
        Ok(if operands.into_iter().chain(result.as_float()).any(is_ruled_out) { Datum::Poison } else { result })
    })
}
