//! Float literals, read and written as MLIR does.
//! Invariant: what is written reads back, here and in MLIR, as the same bits.

use std::fmt::{self, Write};

use num_bigint::BigUint;

use super::float_format::Magnitude;
use super::{Float, FloatKind};

/// The significant digits of the short form, `1.000000e+00`, whose last digit is always a zero.
const SHORT_DIGITS: u32 = 6;

/// The most zeros that the long form writes between the point and the digits before it turns to an exponent.
const MAX_PADDING: i32 = 3;

impl Float {
    /// Reads a decimal literal such as `-1.5e3`, or the bits in hexadecimal such as `0x7FC00000`.
    ///
    /// As in MLIR, a decimal literal is rounded to `f64` first. Gives `None` if the text is no number, or if the
    /// bits do not fit.
    pub fn parse(kind: FloatKind, text: &str) -> Option<Float> {
        if let Some(digits) = text.strip_prefix("0x") {
            let bits = u128::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
            return Some(Float::from_bits(kind, bits)).filter(|float| float.bits() == bits);
        }
        let is_number = text.strip_prefix('-').unwrap_or(text).starts_with(|first: char| first.is_ascii_digit());
        text.parse().ok().filter(|_| is_number).map(|value| Float::from_f64(kind, value))
    }

    /// Appends the literal that MLIR prints, and tells whether it is decimal. If not, it is the bits in hexadecimal,
    /// which cannot be told from an integer without the type.
    pub(crate) fn write_literal(self, out: &mut String) -> bool {
        let start = out.len();
        if let Magnitude::Finite { significand, exponent } = self.magnitude() {
            let long_digits = 2 + self.kind().precision() * 59 / 196;
            let decimal = |digits| Decimal::new(significand, exponent, digits);
            // Reading goes through `f64`, which would hide that few digits miss a value of a wider format.
            let is_short_wrong =
                self.kind().precision() > 53 && decimal(SHORT_DIGITS).digits != decimal(long_digits).digits;
            let forms = [(SHORT_DIGITS, Decimal::write_short as fn(&_, &mut _)), (long_digits, Decimal::write_long)];
            for (digits, write) in forms.into_iter().skip(is_short_wrong.into()) {
                if self.is_negative() {
                    out.push('-');
                }
                write(&decimal(digits), out);
                if out[start..].contains('.') && Float::parse(self.kind(), &out[start..]) == Some(self) {
                    return true;
                }
                out.truncate(start);
            }
        }
        _ = write!(out, "0x{:X}", self.bits());
        false
    }
}

/// The literal that MLIR prints.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_literal(&mut text);
        f.pad(&text)
    }
}

/// `digits * 10^exponent`, with no zero at the end of the digits unless they are zero.
struct Decimal {
    digits: u128,
    exponent: i32,
    /// The most digits that were asked for.
    precision: u32,
}

impl Decimal {
    /// `significand * 2^exponent` to `precision` digits.
    ///
    /// The digits are not always the nearest. To match MLIR byte for byte, this first cuts off as many as a bound on
    /// the bit count shows to be spare, and only then rounds half up.
    fn new(significand: u128, exponent: i32, precision: u32) -> Decimal {
        if significand == 0 {
            return Decimal { digits: 0, exponent: 0, precision };
        }
        let exponent = exponent + significand.trailing_zeros() as i32;
        let significand = significand >> significand.trailing_zeros();
        let (base, power) = (if exponent < 0 { 5u128 } else { 2 }, exponent.unsigned_abs());
        let spare_digits =
            |bits: u64| (bits.saturating_sub((u64::from(precision) * 196).div_ceil(59)) * 59 / 196) as u32;
        let mut buffer = itoa::Buffer::new();
        let wide;
        let (text, spare) = match base.checked_pow(power).and_then(|scale| scale.checked_mul(significand)) {
            Some(exact) => (buffer.format(exact), spare_digits(u64::from(exact.ilog2()) + 1)),
            None => {
                let exact = BigUint::from(base).pow(power) * significand;
                wide = exact.to_string();
                (wide.as_str(), spare_digits(exact.bits()))
            }
        };
        let uncut = &text.as_bytes()[..text.len() - spare as usize];
        let (kept, rest) = uncut.split_at(uncut.len().min(precision as usize));
        let mut digits = kept.iter().fold(0, |digits, digit| digits * 10 + u128::from(digit - b'0'));
        digits += u128::from(rest.first() >= Some(&b'5'));
        let mut exponent = exponent.min(0) + (text.len() - kept.len()) as i32;
        while digits % 10 == 0 {
            digits /= 10;
            exponent += 1;
        }
        Decimal { digits, exponent, precision }
    }

    /// Writes the form `1.250000e+02`.
    fn write_short(&self, out: &mut String) {
        let mut buffer = itoa::Buffer::new();
        let (first, rest) = buffer.format(self.digits).split_at(1);
        _ = write!(out, "{first}.{rest:0<6}e{:+03}", self.exponent + rest.len() as i32);
    }

    /// Writes one of the forms `125.25`, `0.00125`, `1.25E-7` and `12500`.
    fn write_long(&self, out: &mut String) {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.digits);
        let whole = self.exponent + digits.len() as i32;
        _ = if self.exponent > MAX_PADDING || whole > self.precision as i32 || whole <= -MAX_PADDING {
            write!(out, "{}.{:0<1}E{:+}", &digits[..1], &digits[1..], whole - 1)
        } else if self.exponent >= 0 {
            write!(out, "{digits:0<0$}", whole as usize)
        } else if whole > 0 {
            write!(out, "{}.{}", &digits[..whole as usize], &digits[whole as usize..])
        } else {
            write!(out, "0.{digits:0>0$}", self.exponent.unsigned_abs() as usize)
        };
    }
}
