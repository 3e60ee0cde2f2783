//! Fixed-width two's-complement integers: construction, inspection, resizing and text.
//! Invariant: a value is held as its signed reading, inline up to 64 bits, so equal integers have equal fields.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::symbolic::{self, Formula};

/// How an operation reads the top bit of an [`Int`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sign {
    /// Two's complement.
    Signed,
    /// Plain binary.
    Unsigned,
}

/// An integer of a fixed width, zero included. Like MLIR's, it has no sign of its own: operations take a [`Sign`].
///
/// Operations on two integers panic if their widths differ.
///
/// ```
/// use spirula::num::{Int, Sign};
///
/// let sum = Int::new(8, 100).wrapping_add(&Int::new(8, 100));
/// assert_eq!((sum.to_i64(), sum.to_u64()), (Some(-56), Some(200)));
/// assert_eq!(Int::new(8, 100).checked_add(&Int::new(8, 100), Sign::Signed), None);
/// ```
#[derive(Clone, Eq)]
pub struct Int(Repr);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Narrow { width: u32, value: i64 },
    Wide { width: u32, value: Box<BigInt> },
    Symbolic { width: u32, bits: Formula },
}

impl PartialEq for Int {
    #[inline]
    fn eq(&self, other: &Int) -> bool {
        match (&self.0, &other.0) {
            (Repr::Symbolic { .. }, _) | (_, Repr::Symbolic { .. }) => self.symbolic_eq(other),
            (left, right) => left == right,
        }
    }
}

impl Hash for Int {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.is_symbolic() {
            symbolic::give_up("a symbolic number is put in an attribute or a hash table");
        }
        self.0.hash(state);
    }
}

impl Int {
    /// `value`, sign-extended or wrapped to `width` bits.
    #[inline]
    pub fn new(width: u32, value: i64) -> Int {
        match width {
            0 => Int(Repr::Narrow { width, value: 0 }),
            1..=64 => Int(Repr::Narrow { width, value: value << (64 - width) >> (64 - width) }),
            _ => Int(Repr::Wide { width, value: Box::new(value.into()) }),
        }
    }

    /// `value`, zero-extended or wrapped to `width` bits.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Int {
        if width <= 64 { Int::new(width, value as i64) } else { Int::from_big(width, value.into()) }
    }

    /// The low `width` bits of a word, for a width from 1 to 64.
    #[inline]
    pub(crate) fn from_word(width: u32, word: u64) -> Int {
        Int(Repr::Narrow { width, value: (word as i64) << (64 - width) >> (64 - width) })
    }

    /// The bits as a word, if there are `width` of them, which is from 1 to 64.
    #[inline]
    pub(crate) fn to_word(&self, width: u32) -> Option<u64> {
        match self.0 {
            Repr::Narrow { width: own, value } if own == width => Some(value as u64 & u64::MAX >> (64 - width)),
            _ => None,
        }
    }

    /// Little-endian bytes, zero-extended or wrapped to `width` bits.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Int {
        if width > 64 {
            return Int::from_big(width, BigUint::from_bytes_le(bytes).into());
        }
        Int::new(width, bytes.iter().take(8).rev().fold(0, |word, &byte| word << 8 | i64::from(byte)))
    }

    /// Zero.
    pub fn zero(width: u32) -> Int {
        Int::new(width, 0)
    }

    /// The least value of a width.
    pub fn min_value(width: u32, sign: Sign) -> Int {
        match sign {
            Sign::Signed => Int::new(width, 1).shift_left(width.saturating_sub(1)),
            Sign::Unsigned => Int::zero(width),
        }
    }

    /// The greatest value of a width.
    pub fn max_value(width: u32, sign: Sign) -> Int {
        Int::min_value(width, sign).not()
    }

    /// Reads unsigned decimal digits, or hexadecimal ones after `0x`, negated if `negative`.
    ///
    /// As in MLIR, a positive number may use all `width` bits, so `255` and `-1` are the same 8-bit integer. Gives
    /// `None` if the text is no number or the number does not fit.
    pub fn parse(width: u32, text: &str, negative: bool) -> Option<Int> {
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return None;
        }
        let magnitude = if width <= 64 {
            let value = u64::from_str_radix(digits, radix).ok()?;
            (64 - value.leading_zeros() <= width).then(|| Int::from_u128(width, value.into()))?
        } else {
            // Conversion is quadratic, so refuse by length first: each digit after the first adds over three bits.
            if digits.trim_start_matches('0').len() > width as usize / 3 + 1 {
                return None;
            }
            let value = BigUint::parse_bytes(digits.as_bytes(), radix)?;
            (value.bits() <= width.into()).then(|| Int::from_big(width, value.into()))?
        };
        if !negative {
            return Some(magnitude);
        }
        Some(magnitude.wrapping_neg()).filter(|value| value.is_negative() || value.is_zero())
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        let (Repr::Narrow { width, .. } | Repr::Wide { width, .. } | Repr::Symbolic { width, .. }) = self.0;
        width
    }

    pub(super) fn symbolic(width: u32, bits: Formula) -> Int {
        Int(Repr::Symbolic { width, bits })
    }

    #[inline]
    pub(super) fn symbol(&self) -> Option<Formula> {
        if let Repr::Symbolic { bits, .. } = self.0 { Some(bits) } else { None }
    }

    /// Whether this stands for any of several values, as numbers do while a rule is proved.
    #[inline]
    pub(crate) fn is_symbolic(&self) -> bool {
        self.symbol().is_some()
    }

    /// The signed reading, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            Repr::Narrow { value, .. } => Some(*value),
            Repr::Wide { value, .. } => value.to_i64(),
            Repr::Symbolic { bits, .. } => symbolic::settle(*bits).to_i64(),
        }
    }

    /// The unsigned reading, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Repr::Narrow { .. } => self.narrow(Sign::Unsigned).map(|value| value as u64),
            Repr::Wide { value, .. } => value.to_u64(),
            Repr::Symbolic { bits, .. } => symbolic::settle(*bits).to_u64(),
        }
    }

    /// The unsigned reading, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        self.to_u64().map(u128::from).or_else(|| self.to_big(Sign::Unsigned).to_u128())
    }

    /// Appends the bits, least significant byte first, padded with zeros to whole bytes.
    pub fn write_le_bytes(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.width().div_ceil(8) as usize;
        match self.to_u64() {
            Some(value) => out.extend_from_slice(&value.to_le_bytes()),
            None => out.extend(self.to_big(Sign::Unsigned).magnitude().to_bytes_le()),
        }
        out.resize(end, 0);
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        if self.is_symbolic() {
            return self.symbolic_eq(&Int::zero(self.width()));
        }
        self.to_i64() == Some(0)
    }

    /// Whether the unsigned reading is one.
    pub fn is_one(&self) -> bool {
        if self.is_symbolic() {
            return self.symbolic_eq(&Int::new(self.width(), 1));
        }
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    pub fn is_all_ones(&self) -> bool {
        if self.is_symbolic() {
            return self.symbolic_eq(&Int::new(self.width(), -1));
        }
        self.to_i64() == Some(-1) || self.width() == 0
    }

    /// Whether the top bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Narrow { value, .. } => *value < 0,
            Repr::Wide { value, .. } => value.is_negative(),
            Repr::Symbolic { .. } => self.symbolic_is_negative(),
        }
    }

    /// The number of set bits.
    pub fn count_ones(&self) -> u32 {
        if self.is_symbolic() {
            return self.settled_count(self.symbolic_count_ones());
        }
        match self.to_u64() {
            Some(value) => value.count_ones(),
            None => self.to_big(Sign::Unsigned).magnitude().count_ones() as u32,
        }
    }

    /// The number of clear bits above the highest set one; the width for zero.
    pub fn leading_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Symbolic { .. } => self.settled_count(self.symbolic_leading_zeros()),
            _ if self.is_negative() => 0,
            Repr::Narrow { width, value } => width - (64 - value.leading_zeros()),
            Repr::Wide { width, value } => width - value.bits() as u32,
        }
    }

    /// The number of clear bits below the lowest set one; the width for zero.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Narrow { width, value } => value.trailing_zeros().min(*width),
            Repr::Wide { width, value } => value.trailing_zeros().map_or(*width, |count| count as u32),
            Repr::Symbolic { .. } => self.settled_count(self.symbolic_trailing_zeros()),
        }
    }

    /// `k`, if the unsigned reading is two to the power of `k`.
    pub(crate) fn exact_log2(&self) -> Option<u32> {
        if self.is_symbolic() {
            return self.symbolic_exact_log2();
        }
        (self.count_ones() == 1).then(|| self.trailing_zeros())
    }

    /// Orders two integers by their signed or unsigned readings.
    pub fn compare(&self, other: &Int, sign: Sign) -> Ordering {
        match (self.narrow(sign), other.narrow(sign)) {
            (Some(lhs), Some(rhs)) => lhs.cmp(&rhs),
            _ if self.is_symbolic() || other.is_symbolic() => self.symbolic_compare(other, sign),
            _ => self.to_big(sign).cmp(&other.to_big(sign)),
        }
    }

    /// Truncates to `width`, or extends to it with copies of the top bit (signed) or with zeros (unsigned).
    pub fn resize(&self, width: u32, sign: Sign) -> Int {
        match self.narrow(sign) {
            Some(value) if width <= 64 => Int::new(width, value as i64),
            _ if self.is_symbolic() => self.symbolic_resize(width, sign),
            _ => Int::from_big(width, self.to_big(sign).into_owned()),
        }
    }

    /// Like [`Int::resize`], but gives `None` if the value changes.
    pub fn checked_resize(&self, width: u32, sign: Sign) -> Option<Int> {
        Some(self.resize(width, sign)).filter(|resized| resized.resize(self.width(), sign) == *self)
    }

    /// The signed or unsigned reading in decimal.
    pub(crate) fn decimal(&self, sign: Sign) -> impl fmt::Display {
        fmt::from_fn(move |f| match (self.narrow(sign), self.to_i64()) {
            (Some(value), _) if value >= 0 => f.write_str(itoa::Buffer::new().format(value as u64)),
            (_, Some(value)) if sign == Sign::Signed => f.write_str(itoa::Buffer::new().format(value)),
            _ => write!(f, "{}", self.to_big(sign)),
        })
    }

    /// The value of an integer of up to 64 bits.
    #[inline]
    pub(super) fn narrow(&self, sign: Sign) -> Option<i128> {
        match (&self.0, sign) {
            (&Repr::Narrow { value, .. }, Sign::Signed) => Some(value.into()),
            (&Repr::Narrow { width, value }, Sign::Unsigned) => Some(i128::from(value) & ((1 << width) - 1)),
            (Repr::Wide { .. } | Repr::Symbolic { .. }, _) => None,
        }
    }

    pub(super) fn to_big(&self, sign: Sign) -> Cow<'_, BigInt> {
        let signed = match &self.0 {
            Repr::Narrow { value, .. } => Cow::Owned(BigInt::from(*value)),
            Repr::Wide { value, .. } => Cow::Borrowed(&**value),
            Repr::Symbolic { bits, .. } => Cow::Owned(symbolic::settle(*bits).to_big(Sign::Signed).into_owned()),
        };
        if sign == Sign::Unsigned && signed.is_negative() {
            Cow::Owned((BigInt::one() << self.width()) + &*signed)
        } else {
            signed
        }
    }

    /// Wraps `value` to `width` bits.
    pub(super) fn from_big(width: u32, mut value: BigInt) -> Int {
        if value.bits() >= width.into() && !value.is_zero() {
            let modulus = BigInt::one() << width;
            value &= &modulus - 1;
            if width > 0 && value.bit(u64::from(width) - 1) {
                value -= modulus;
            }
        }
        match value.to_i64() {
            Some(value) if width <= 64 => Int(Repr::Narrow { width, value }),
            _ => Int(Repr::Wide { width, value: Box::new(value) }),
        }
    }

    /// `value` at `width` bits, if it fits under that reading.
    pub(super) fn checked_from_big(width: u32, value: BigInt, sign: Sign) -> Option<Int> {
        Some(Int::from_big(width, value.clone())).filter(|wrapped| *wrapped.to_big(sign) == value)
    }
}

/// The signed reading in decimal.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.decimal(Sign::Signed).fmt(f)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : i{}", self.width())
    }
}

/// The bits in hexadecimal.
impl fmt::UpperHex for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::UpperHex::fmt(self.to_big(Sign::Unsigned).magnitude(), f)
    }
}
