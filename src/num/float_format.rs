//! The float formats: their parameters, and the mapping between their bits and exact numbers.

use super::Rounding;

/// Which values a format has besides finite numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    /// The greatest exponent holds infinities and NaNs.
    Ieee,
    /// No infinity; the pattern of all ones, of either sign, is NaN.
    AllOnesNan,
    /// No infinity; the pattern of negative zero is the one NaN.
    NegativeZeroNan,
    /// Neither infinity nor NaN.
    None,
}

macro_rules! float_kinds {
    ($($kind:ident $name:literal: $width:literal, $precision:literal, $exponents:expr, $specials:ident;)*) => {
        /// A float format: one of MLIR's builtin float types.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum FloatKind {
            $(#[doc = concat!("`", $name, "`")] $kind,)*
        }

        impl FloatKind {
            /// Every format.
            pub const ALL: &[FloatKind] = &[$(FloatKind::$kind),*];

            /// The name of the type in MLIR's syntax.
            pub const fn name(self) -> &'static str {
                match self { $(FloatKind::$kind => $name,)* }
            }

            /// The format with this name in MLIR's syntax.
            pub fn from_name(name: &str) -> Option<FloatKind> {
                match name { $($name => Some(FloatKind::$kind),)* _ => None }
            }

            /// The number of bits.
            pub const fn width(self) -> u32 {
                match self { $(FloatKind::$kind => $width,)* }
            }

            /// The number of bits in the significand, the leading one included.
            pub const fn precision(self) -> u32 {
                match self { $(FloatKind::$kind => $precision,)* }
            }

            /// The least and greatest exponents of normal numbers.
            pub const fn exponent_range(self) -> (i32, i32) {
                match self { $(FloatKind::$kind => $exponents,)* }
            }

            const fn specials(self) -> Specials {
                match self { $(FloatKind::$kind => Specials::$specials,)* }
            }
        }
    };
}

float_kinds! {
    F16 "f16": 16, 11, (-14, 15), Ieee;
    BF16 "bf16": 16, 8, (-126, 127), Ieee;
    F32 "f32": 32, 24, (-126, 127), Ieee;
    F64 "f64": 64, 53, (-1022, 1023), Ieee;
    TF32 "tf32": 19, 11, (-126, 127), Ieee;
    F80 "f80": 80, 64, (-16382, 16383), Ieee;
    F128 "f128": 128, 113, (-16382, 16383), Ieee;
    F8E5M2 "f8E5M2": 8, 3, (-14, 15), Ieee;
    F8E4M3 "f8E4M3": 8, 4, (-6, 7), Ieee;
    F8E3M4 "f8E3M4": 8, 5, (-2, 3), Ieee;
    F8E4M3FN "f8E4M3FN": 8, 4, (-6, 8), AllOnesNan;
    F8E8M0FNU "f8E8M0FNU": 8, 1, (-127, 127), AllOnesNan;
    F8E5M2FNUZ "f8E5M2FNUZ": 8, 3, (-15, 15), NegativeZeroNan;
    F8E4M3FNUZ "f8E4M3FNUZ": 8, 4, (-7, 7), NegativeZeroNan;
    F8E4M3B11FNUZ "f8E4M3B11FNUZ": 8, 4, (-10, 4), NegativeZeroNan;
    F6E2M3FN "f6E2M3FN": 6, 4, (0, 2), None;
    F6E3M2FN "f6E3M2FN": 6, 3, (-2, 4), None;
    F4E2M1FN "f4E2M1FN": 4, 2, (0, 2), None;
}

/// A float without its sign and format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Magnitude {
    /// `significand * 2^exponent`.
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinite,
    /// The payload is aligned to the top, so that its first bit is the quiet bit in every format.
    Nan {
        payload: u128,
    },
}

impl Magnitude {
    pub(super) const ZERO: Magnitude = Magnitude::Finite { significand: 0, exponent: 0 };
    pub(super) const NAN: Magnitude = Magnitude::Nan { payload: 0 };
}

/// The integer with its lowest `count` bits set, for a count of up to 128.
pub(super) fn low_bits(count: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - count)
}

impl FloatKind {
    /// Whether the format has infinities.
    pub fn has_infinity(self) -> bool {
        self.specials() == Specials::Ieee
    }

    /// Whether the format has a NaN.
    pub fn has_nan(self) -> bool {
        self.specials() != Specials::None
    }

    /// Whether every value of `other` is a value of this format.
    pub fn contains(self, other: FloatKind) -> bool {
        let ((min, max), (other_min, other_max)) = (self.exponent_range(), other.exponent_range());
        self == other
            || self.has_infinity()
                && self.precision() >= other.precision()
                && max >= other_max
                && min - self.precision() as i32 <= other_min - other.precision() as i32
    }

    /// Whether the format is an exponent alone, with no sign, zero or subnormals.
    pub(super) fn is_exponent_only(self) -> bool {
        self == FloatKind::F8E8M0FNU
    }

    pub(super) fn sign_bit(self) -> u128 {
        if self.is_exponent_only() { 0 } else { 1 << (self.width() - 1) }
    }

    /// Whether `bits` stand for a value that has no counterpart of the other sign.
    pub(super) fn lacks_negation(self, bits: u128) -> bool {
        self.specials() == Specials::NegativeZeroNan && bits & !self.sign_bit() == 0
    }

    /// The width of the stored significand. Only `f80` stores the leading one.
    fn significand_width(self) -> u32 {
        self.precision() - u32::from(self != FloatKind::F80)
    }

    /// The bits of all ones but the sign.
    fn magnitude_mask(self) -> u128 {
        low_bits(self.width()) & !self.sign_bit()
    }

    fn infinity_bits(self) -> u128 {
        self.magnitude_mask() & !low_bits(self.precision() - 1)
    }

    pub(super) fn largest_bits(self) -> u128 {
        match self.specials() {
            Specials::Ieee => self.magnitude_mask() - (1 << self.significand_width()),
            Specials::AllOnesNan => self.magnitude_mask() - 1,
            Specials::NegativeZeroNan | Specials::None => self.magnitude_mask(),
        }
    }

    pub(super) fn decode(self, bits: u128) -> Magnitude {
        let fraction_width = self.precision() - 1;
        let magnitude = bits & self.magnitude_mask();
        let field = (magnitude >> self.significand_width()) as i32;
        let stored = magnitude & low_bits(self.significand_width());
        // An `f80` whose leading bit contradicts its exponent is invalid, which the x87 treats as NaN.
        let unnormal = self == FloatKind::F80 && field != 0 && stored >> fraction_width == 0;
        match self.specials() {
            Specials::Ieee if magnitude == self.infinity_bits() => return Magnitude::Infinite,
            Specials::Ieee if magnitude > self.largest_bits() || unnormal => {
                return Magnitude::Nan { payload: stored << (128 - fraction_width) };
            }
            Specials::AllOnesNan if magnitude == self.magnitude_mask() => return Magnitude::NAN,
            Specials::NegativeZeroNan if bits == self.sign_bit() => return Magnitude::NAN,
            _ => {}
        }
        let least_exponent = self.exponent_range().0 - fraction_width as i32;
        match field {
            _ if self.is_exponent_only() => Magnitude::Finite { significand: 1, exponent: least_exponent + field },
            0 => Magnitude::Finite { significand: stored, exponent: least_exponent },
            _ => Magnitude::Finite { significand: stored | 1 << fraction_width, exponent: least_exponent + field - 1 },
        }
    }

    /// The bits nearest to a value, or `None` if the format has no value of that class. NaNs come out quiet.
    pub(super) fn encode(self, negative: bool, magnitude: Magnitude, rounding: Rounding) -> Option<u128> {
        let sign = if negative { self.sign_bit() } else { 0 };
        match (magnitude, self.specials()) {
            (Magnitude::Infinite, Specials::Ieee) => Some(sign | self.infinity_bits()),
            (Magnitude::Infinite, _) | (Magnitude::Nan { .. }, Specials::None) => None,
            (Magnitude::Nan { payload }, Specials::Ieee) => {
                Some(sign | self.infinity_bits() | (payload | 1 << 127) >> (129 - self.precision()))
            }
            (Magnitude::Nan { .. }, Specials::AllOnesNan) => Some(sign | self.magnitude_mask()),
            (Magnitude::Nan { .. }, Specials::NegativeZeroNan) => Some(self.sign_bit()),
            (Magnitude::Finite { significand, .. }, _) if self.is_exponent_only() && (negative || significand == 0) => {
                None
            }
            (Magnitude::Finite { significand, exponent }, _) => {
                match self.round(negative, significand, exponent, rounding) {
                    Some(0) if self.lacks_negation(0) => Some(0),
                    Some(bits) => Some(sign | bits),
                    None if !rounding.overflows_to_infinity(negative) || !self.has_nan() => {
                        Some(sign | self.largest_bits())
                    }
                    None if self.has_infinity() => Some(sign | self.infinity_bits()),
                    None => self.encode(negative, Magnitude::NAN, rounding),
                }
            }
        }
    }

    /// The bits of `significand * 2^exponent` after rounding, without the sign; `None` on overflow.
    fn round(self, negative: bool, significand: u128, exponent: i32, rounding: Rounding) -> Option<u128> {
        if significand == 0 {
            return Some(0);
        }
        let fraction_width = self.precision() - 1;
        let (min_exponent, max_exponent) = self.exponent_range();
        let mut scale = (exponent + significand.ilog2() as i32).max(min_exponent);
        let mut rounded = match scale - fraction_width as i32 - exponent {
            excess @ 1.. => rounding.shift_right(negative, significand, excess as u32),
            lack => significand << -lack,
        };
        if rounded >> self.precision() != 0 {
            rounded >>= 1;
            scale += 1;
        }
        if scale > max_exponent {
            return None;
        }
        let is_normal = rounded >> fraction_width != 0 && !self.is_exponent_only();
        let field = (scale - min_exponent) as u128 + u128::from(is_normal);
        let bits = field << self.significand_width() | rounded & low_bits(self.significand_width());
        (bits <= self.largest_bits()).then_some(bits)
    }
}
