//! The ops on integers, bits and truth values.

use std::cmp::Ordering;

use spirula::OpKind;
use spirula::eval::{Datum, Inputs, Stop};
use spirula::num::Int;
use spirula::num::Sign::{self, Signed, Unsigned};

use super::{Evaluate, Outcome, lanes, pair};
use crate::ops::*;

/// An op whose result in each lane is this expression of its integer operands. `None` is poison.
macro_rules! ints {
    ($($name:ident),+ => $result:expr) => {
        |inputs| inputs.map_ints(|[$($name),+]| Ok($result))
    };
}

#[rustfmt::skip]
pub(super) fn lanewise(kind: OpKind) -> Option<Evaluate> {
    Some(match kind {
        I_ADD => ints!(a, b => a.wrapping_add(b)),
        I_SUB => ints!(a, b => a.wrapping_sub(b)),
        I_MUL => ints!(a, b => a.wrapping_mul(b)),
        S_NEGATE => ints!(a => a.wrapping_neg()),
        U_DIV => |inputs| divide(inputs, Unsigned, Int::checked_div),
        S_DIV => |inputs| divide(inputs, Signed, Int::checked_div),
        U_MOD => |inputs| divide(inputs, Unsigned, Int::checked_rem),
        S_REM => |inputs| divide(inputs, Signed, Int::checked_rem),
        S_MOD => |inputs| divide(inputs, Signed, modulus),

        LOGICAL_AND => |inputs| logical(inputs, false),
        LOGICAL_OR => |inputs| logical(inputs, true),
        BITWISE_AND => ints!(a, b => a.and(b)),
        BITWISE_OR => ints!(a, b => a.or(b)),
        BITWISE_XOR => ints!(a, b => a.xor(b)),
        NOT | LOGICAL_NOT => ints!(a => a.not()),
        SHIFT_LEFT_LOGICAL => ints!(a, n => a.checked_shl(n)),
        SHIFT_RIGHT_LOGICAL => ints!(a, n => a.checked_shr(n, Unsigned)),
        SHIFT_RIGHT_ARITHMETIC => ints!(a, n => a.checked_shr(n, Signed)),
        BIT_REVERSE => ints!(a => reverse(a)),
        BIT_COUNT | CL_POPCOUNT => |inputs| count(inputs, |a| a.count_ones().into()),
        CL_CLZ => |inputs| count(inputs, |a| a.leading_zeros().into()),
        CL_CTZ => |inputs| count(inputs, |a| a.trailing_zeros().into()),
        GL_FIND_I_LSB => |inputs| count(inputs, |a| if a.is_zero() { -1 } else { a.trailing_zeros().into() }),
        GL_FIND_U_MSB => |inputs| count(inputs, top_bit),
        GL_FIND_S_MSB => |inputs| count(inputs, |a| if a.is_negative() { top_bit(&a.not()) } else { top_bit(a) }),
        CL_ROTATE => ints!(a, n => rotate(a, n)),

        I_EQUAL | LOGICAL_EQUAL => ints!(a, b => a == b),
        I_NOT_EQUAL | LOGICAL_NOT_EQUAL => ints!(a, b => a != b),
        U_LESS_THAN => ints!(a, b => a.compare(b, Unsigned).is_lt()),
        U_LESS_THAN_EQUAL => ints!(a, b => a.compare(b, Unsigned).is_le()),
        U_GREATER_THAN => ints!(a, b => a.compare(b, Unsigned).is_gt()),
        U_GREATER_THAN_EQUAL => ints!(a, b => a.compare(b, Unsigned).is_ge()),
        S_LESS_THAN => ints!(a, b => a.compare(b, Signed).is_lt()),
        S_LESS_THAN_EQUAL => ints!(a, b => a.compare(b, Signed).is_le()),
        S_GREATER_THAN => ints!(a, b => a.compare(b, Signed).is_gt()),
        S_GREATER_THAN_EQUAL => ints!(a, b => a.compare(b, Signed).is_ge()),

        GL_S_ABS | CL_S_ABS => ints!(a => a.wrapping_abs()),
        CL_U_ABS => ints!(a => a.clone()),
        GL_S_SIGN => ints!(a => Int::new(a.width(), a.compare(&Int::zero(a.width()), Signed) as i64)),
        GL_U_MIN | CL_U_MIN => ints!(a, b => sorted(a, b, Unsigned).0.clone()),
        GL_U_MAX | CL_U_MAX => ints!(a, b => sorted(a, b, Unsigned).1.clone()),
        GL_S_MIN | CL_S_MIN => ints!(a, b => sorted(a, b, Signed).0.clone()),
        GL_S_MAX | CL_S_MAX => ints!(a, b => sorted(a, b, Signed).1.clone()),
        GL_U_CLAMP | CL_U_CLAMP => ints!(a, low, high => clamp(a, low, high, Unsigned)),
        GL_S_CLAMP | CL_S_CLAMP => ints!(a, low, high => clamp(a, low, high, Signed)),
        CL_U_ABS_DIFF => ints!(a, b => distance(a, b, Unsigned)),
        CL_S_ABS_DIFF => ints!(a, b => distance(a, b, Signed)),
        CL_U_MUL_HI => ints!(a, b => a.mul_high(b, Unsigned)),
        CL_S_MUL_HI => ints!(a, b => a.mul_high(b, Signed)),
        CL_U_MAD_HI => ints!(a, b, c => a.mul_high(b, Unsigned).wrapping_add(c)),
        CL_S_MAD_HI => ints!(a, b, c => a.mul_high(b, Signed).wrapping_add(c)),
        CL_U_ADD_SAT => |inputs| saturating(inputs, Unsigned, |[a, b]| a.wrapping_add(&b)),
        CL_S_ADD_SAT => |inputs| saturating(inputs, Signed, |[a, b]| a.wrapping_add(&b)),
        CL_U_SUB_SAT => |inputs| saturating(inputs, Unsigned, |[a, b]| a.wrapping_sub(&b)),
        CL_S_SUB_SAT => |inputs| saturating(inputs, Signed, |[a, b]| a.wrapping_sub(&b)),
        CL_U_MAD_SAT => |inputs| saturating(inputs, Unsigned, |[a, b, c]| a.wrapping_mul(&b).wrapping_add(&c)),
        CL_S_MAD_SAT => |inputs| saturating(inputs, Signed, |[a, b, c]| a.wrapping_mul(&b).wrapping_add(&c)),
        CL_U_HADD => ints!(a, b => a.and(b).wrapping_add(&a.xor(b).shift_right(1, Unsigned))),
        CL_S_HADD => ints!(a, b => a.and(b).wrapping_add(&a.xor(b).shift_right(1, Signed))),
        CL_U_RHADD => ints!(a, b => a.or(b).wrapping_sub(&a.xor(b).shift_right(1, Unsigned))),
        CL_S_RHADD => ints!(a, b => a.or(b).wrapping_sub(&a.xor(b).shift_right(1, Signed))),
        CL_U_UPSAMPLE | CL_S_UPSAMPLE => upsample,
        _ => return None,
    })
}

#[rustfmt::skip]
pub(super) fn other(kind: OpKind) -> Option<Evaluate> {
    Some(match kind {
        // A scalar offset or count stands for its splat.
        BIT_FIELD_INSERT => ints!(base, insert, offset, count => field(base, offset, count).map(|(offset, count)| {
            let mask = Int::new(base.width(), -1).shift_left(count).not().shift_left(offset);
            base.and(&mask.not()).or(&insert.shift_left(offset).and(&mask))
        })),
        BIT_FIELD_U_EXTRACT => ints!(base, offset, count => extract(base, offset, count, Unsigned)),
        BIT_FIELD_S_EXTRACT => ints!(base, offset, count => extract(base, offset, count, Signed)),
        I_ADD_CARRY => |inputs| with_high(inputs, Int::wrapping_add, |a, b| flag(a, a.checked_add(b, Unsigned).is_none())),
        I_SUB_BORROW => |inputs| with_high(inputs, Int::wrapping_sub, |a, b| flag(a, a.compare(b, Unsigned).is_lt())),
        U_MUL_EXTENDED => |inputs| with_high(inputs, Int::wrapping_mul, |a, b| a.mul_high(b, Unsigned)),
        S_MUL_EXTENDED => |inputs| with_high(inputs, Int::wrapping_mul, |a, b| a.mul_high(b, Signed)),
        U_DOT | U_DOT_ACC_SAT => |inputs| dot(inputs, Unsigned, Unsigned),
        S_DOT | S_DOT_ACC_SAT => |inputs| dot(inputs, Signed, Signed),
        SU_DOT | SU_DOT_ACC_SAT => |inputs| dot(inputs, Signed, Unsigned),
        ANY => |inputs| reduce(inputs, true),
        ALL => |inputs| reduce(inputs, false),
        _ => return None,
    })
}

/// A quotient that overflows is undefined behaviour, even if `compute` wants only the remainder.
fn divide(inputs: &Inputs<'_>, sign: Sign, compute: fn(&Int, &Int, Sign) -> Option<Int>) -> Outcome {
    inputs.map_lanes(|[a, b]| match (a, b) {
        (_, Datum::Poison) => Err(Stop::Undefined("division by an undefined value")),
        (_, Datum::Int(b)) if b.is_zero() => Err(Stop::Undefined("division by zero")),
        (Datum::Poison, _) => Ok(None),
        (Datum::Int(a), Datum::Int(b)) => {
            a.checked_div(b, sign).ok_or(Stop::Undefined("the quotient overflows"))?;
            Ok(compute(a, b, sign))
        }
        _ => Err(Stop::Unknown),
    })
}

/// The remainder that has the sign of the divisor.
fn modulus(a: &Int, b: &Int, sign: Sign) -> Option<Int> {
    let rest = a.checked_rem(b, sign)?;
    Some(if rest.is_zero() || rest.is_negative() == b.is_negative() { rest } else { rest.wrapping_add(b) })
}

fn reverse(a: &Int) -> Int {
    let bit = |index| a.shift_right(index, Unsigned).and(&Int::new(a.width(), 1));
    (0..a.width()).fold(Int::zero(a.width()), |reversed, index| reversed.shift_left(1).or(&bit(index)))
}

fn count(inputs: &Inputs<'_>, of: fn(&Int) -> i64) -> Outcome {
    let width = inputs.result_width()?;
    inputs.map_ints(|[a]| Ok(Int::new(width, of(a))))
}

fn top_bit(a: &Int) -> i64 {
    i64::from(a.width() - a.leading_zeros()) - 1
}

fn rotate(a: &Int, by: &Int) -> Option<Int> {
    let wide = by.width().max(u32::BITS);
    let by = by
        .resize(wide, Unsigned)
        .checked_rem(&Int::new(wide, a.width().into()), Unsigned)?
        .to_shift_amount(a.width())?;
    Some(a.shift_left(by).or(&a.shift_right(a.width() - by, Unsigned)))
}

fn sorted<'a>(a: &'a Int, b: &'a Int, sign: Sign) -> (&'a Int, &'a Int) {
    if a.compare(b, sign) == Ordering::Greater { (b, a) } else { (a, b) }
}

fn clamp(a: &Int, low: &Int, high: &Int, sign: Sign) -> Option<Int> {
    low.compare(high, sign).is_le().then(|| sorted(sorted(a, low, sign).1, high, sign).0.clone())
}

fn distance(a: &Int, b: &Int, sign: Sign) -> Int {
    let (low, high) = sorted(a, b, sign);
    high.wrapping_sub(low)
}

fn upsample(inputs: &Inputs<'_>) -> Outcome {
    let width = inputs.result_width()?;
    inputs.map_ints(|[high, low]| {
        let are_halves = high.width() == low.width() && 2 * low.width() == width;
        let joined = || high.resize(width, Unsigned).shift_left(low.width()).or(&low.resize(width, Unsigned));
        are_halves.then(joined).ok_or(Stop::Unknown)
    })
}

/// The number of that width and sign that is nearest to the signed reading of `wide`, which is wider.
pub(super) fn saturate(wide: &Int, width: u32, sign: Sign) -> Int {
    let [low, high] = [Int::min_value(width, sign), Int::max_value(width, sign)].map(|n| n.resize(wide.width(), sign));
    sorted(sorted(wide, &low, Signed).1, &high, Signed).0.resize(width, sign)
}

/// `exact` works on numbers so wide that nothing overflows.
fn saturating<const N: usize>(inputs: &Inputs<'_>, sign: Sign, exact: fn([Int; N]) -> Int) -> Outcome {
    let width = inputs.result_width()?;
    inputs.map_ints(|lanes: [&Int; N]| Ok(saturate(&exact(lanes.map(|a| a.resize(2 * width + 2, sign))), width, sign)))
}

/// The offset and count of a bit field, if it lies within `base`.
fn field(base: &Int, offset: &Int, count: &Int) -> Option<(u32, u32)> {
    let (offset, count) = offset.to_shift_amount(base.width() + 1).zip(count.to_shift_amount(base.width() + 1))?;
    (offset + count <= base.width()).then_some((offset, count))
}

fn extract(base: &Int, offset: &Int, count: &Int, sign: Sign) -> Option<Int> {
    let (offset, count) = field(base, offset, count)?;
    let unused = base.width() - count;
    Some(if count == 0 { Int::zero(base.width()) } else { base.shift_left(unused - offset).shift_right(unused, sign) })
}

fn flag(like: &Int, is_set: bool) -> Int {
    Int::new(like.width(), is_set.into())
}

fn with_high(inputs: &Inputs<'_>, low: fn(&Int, &Int) -> Int, high: fn(&Int, &Int) -> Int) -> Outcome {
    pair(inputs.map_ints(|[a, b]| Ok(low(a, b))), inputs.map_ints(|[a, b]| Ok(high(a, b))))
}

pub(super) fn ints_of(inputs: &Inputs<'_>, operand: usize) -> Result<Vec<Int>, Stop> {
    lanes(inputs, operand)?.map(|lane| lane.as_int().cloned().ok_or(Stop::Unknown)).collect()
}

/// With a third operand, the sum is added to it and saturates.
fn dot(inputs: &Inputs<'_>, left: Sign, right: Sign) -> Outcome {
    let width = inputs.result_width()?;
    let wide = 2 * width + 16;
    let factors = |operand, sign| -> Result<Vec<Int>, Stop> {
        let factors = match &ints_of(inputs, operand)?[..] {
            [packed] => (0..4).map(|byte| packed.shift_right(8 * byte, Unsigned).resize(8, Unsigned)).collect(),
            lanes => lanes.to_vec(),
        };
        Ok(factors.iter().map(|factor| factor.resize(wide, sign)).collect())
    };
    let products: Vec<_> = factors(0, left)?.iter().zip(factors(1, right)?).map(|(a, b)| a.wrapping_mul(&b)).collect();
    let sum = products.iter().fold(Int::zero(wide), |sum, product| sum.wrapping_add(product));
    let Some(accumulator) = inputs.operands().get(2) else { return Ok(vec![sum.resize(width, left).into()]) };
    let accumulator = accumulator.as_int().ok_or(Stop::Unknown)?.resize(wide, left);
    let fits = products.iter().chain([&sum]).all(|part| part.checked_resize(width, left).is_some());
    Ok(vec![fits.then(|| saturate(&sum.wrapping_add(&accumulator), width, left)).into()])
}

/// An operand that is `decisive` settles the result, whatever value the other has if it is undefined.
fn logical(inputs: &Inputs<'_>, decisive: bool) -> Outcome {
    inputs.map_lanes(|[a, b]| Ok(combine(a, b, decisive).clone()))
}

/// The same over the lanes of one vector.
fn reduce(inputs: &Inputs<'_>, decisive: bool) -> Outcome {
    let combined = lanes(inputs, 0)?.reduce(|a, b| combine(a, b, decisive));
    Ok(vec![combined.ok_or(Stop::Unknown)?.clone()])
}

fn combine<'a>(a: &'a Datum, b: &'a Datum, decisive: bool) -> &'a Datum {
    if a.as_bool() == Some(!decisive) || b.as_bool() == Some(decisive) { b } else { a }
}
