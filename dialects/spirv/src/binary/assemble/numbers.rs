//! The literal numbers of SPIR-V assembly, read to the same bits as `spirv-as` gives them.

use spirula::num::{Float, FloatKind, Rounding};

/// What a literal is read as.
#[derive(Clone, Copy)]
pub(super) enum NumberType {
    Int { width: u32, is_signed: bool },
    Float(FloatKind),
}

impl NumberType {
    pub(super) const WORD: Self = Self::Int { width: 32, is_signed: false };

    pub(super) fn word_count(self) -> u32 {
        match self {
            Self::Int { width, .. } => width.div_ceil(32),
            Self::Float(kind) => kind.width().div_ceil(32),
        }
    }

    /// The bits of a literal, with the sign of a signed integer extended. `None` if it is no number of this type.
    pub(super) fn parse(self, text: &str) -> Option<u128> {
        let is_negative = text.starts_with('-');
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return None;
        }
        let hexadecimal = unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X"));
        match (self, hexadecimal) {
            (Self::Int { width: width @ 1..=64, is_signed }, _) => {
                let (digits, radix) = match hexadecimal {
                    Some(digits) => (digits, 16),
                    None if unsigned.starts_with('0') => (unsigned, 8),
                    None => (unsigned, 10),
                };
                let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
                let mut value = if is_negative { -magnitude } else { magnitude };
                let count = 1 << width;
                // A hexadecimal literal gives the bits, and so may set the sign.
                if is_signed && radix == 16 && (count / 2..count).contains(&value) {
                    value -= count;
                }
                let range = if is_signed { -count / 2..count / 2 } else { 0..count };
                range.contains(&value).then_some(value as u128)
            }
            (Self::Int { .. }, _) => None,
            (Self::Float(kind), Some(digits)) => hexadecimal_float(kind, digits, is_negative),
            (Self::Float(kind), None) => decimal_float(kind, text),
        }
    }
}

/// A float that is narrower than `f32` is read as that, and then rounded toward zero.
fn decimal_float(kind: FloatKind, text: &str) -> Option<u128> {
    let wide =
        if kind.width() > 32 { Float::from(text.parse::<f64>().ok()?) } else { text.parse::<f32>().ok()?.into() };
    let is_in_range = wide.to_f64().abs() < 2_f64.powi(kind.exponent_range().1 + 1);
    Some(wide.convert(kind, Rounding::TowardZero).filter(|_| is_in_range)?.bits())
}

/// Reads what follows the `0x` of `0x1.8p+3`. The exponent after the greatest spells infinities and NaNs. Digits that
/// do not fit are cut off.
fn hexadecimal_float(kind: FloatKind, text: &str, is_negative: bool) -> Option<u128> {
    const MAX_DIGITS: usize = 31;
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let digits = digits.trim_start_matches('0');
    let (kept, cut) = digits.split_at(digits.len().min(MAX_DIGITS));
    let scale = i64::from(exponent.parse::<i32>().ok()?) + 4 * (cut.len() as i64 - fraction.len() as i64);

    // This format is only an exponent: it has no sign, no zero and no subnormal numbers.
    let is_scale = kind == FloatKind::F8E8M0FNU;
    if is_scale && (is_negative || kept.is_empty()) {
        return None;
    }
    let sign = u128::from(is_negative) << (kind.width() - 1);
    let Ok(significand) = u128::from_str_radix(kept, 16) else { return Some(sign) };
    let least = i64::from(kind.exponent_range().0);
    let exponent = (scale + i64::from(significand.ilog2())).max(least);
    let fraction_bits = kind.precision() - 1;
    let shift = scale - exponent + i64::from(fraction_bits);
    let aligned = match u32::try_from(shift) {
        Ok(left) => significand << left,
        Err(_) => significand.unbounded_shr(u32::try_from(-shift).unwrap_or(u32::MAX)),
    };
    // The leading one of a normal number adds the last step to the exponent field.
    let steps = u128::try_from(exponent - least).ok()?;
    let magnitude = if is_scale { steps } else { steps.checked_mul(1 << fraction_bits)?.checked_add(aligned)? };
    (magnitude >> (kind.width() - u32::from(!is_scale)) == 0).then_some(sign | magnitude)
}
