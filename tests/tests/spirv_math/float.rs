//! The three float formats, with each number held as its bits or as an `f64`.

use spirula::num::{Float, FloatKind};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Format {
    Half,
    Single,
    Double,
}

impl Format {
    pub(crate) fn of_width(width: u32) -> Format {
        match width {
            16 => Format::Half,
            32 => Format::Single,
            _ => Format::Double,
        }
    }

    pub(crate) fn kind(self) -> FloatKind {
        match self {
            Format::Half => FloatKind::F16,
            Format::Single => FloatKind::F32,
            Format::Double => FloatKind::F64,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["f16", "f32", "f64"][self as usize]
    }

    pub(crate) fn precision(self) -> i32 {
        [11, 24, 53][self as usize]
    }

    pub(crate) fn least_normal(self) -> f64 {
        [6.103_515_625e-5, f32::MIN_POSITIVE as f64, f64::MIN_POSITIVE][self as usize]
    }

    pub(crate) fn largest(self) -> f64 {
        [65504.0, f32::MAX as f64, f64::MAX][self as usize]
    }

    pub(crate) fn decode(self, bits: u64) -> f64 {
        match self {
            Format::Half => Float::from_bits(FloatKind::F16, bits.into()).to_f64(),
            Format::Single => f32::from_bits(bits as u32) as f64,
            Format::Double => f64::from_bits(bits),
        }
    }

    /// The bits of the number of this format that is nearest to `x`.
    pub(crate) fn encode(self, x: f64) -> u64 {
        match self {
            Format::Half => Float::from_f64(FloatKind::F16, x).bits() as u64,
            Format::Single => (x as f32).to_bits() as u64,
            Format::Double => x.to_bits(),
        }
    }

    pub(crate) fn nearest(self, x: f64) -> f64 {
        self.decode(self.encode(x))
    }

    /// The number after `x` in the direction of the sign of `direction`.
    pub(crate) fn neighbour(self, x: f64, direction: f64) -> f64 {
        if x == 0.0 {
            return self.decode(1).copysign(direction);
        }
        let goes_outward = (x > 0.0) == (direction > 0.0);
        self.decode(if goes_outward { self.encode(x) + 1 } else { self.encode(x) - 1 })
    }

    pub(crate) fn is_subnormal(self, x: f64) -> bool {
        x != 0.0 && x.abs() < self.least_normal()
    }

    pub(crate) fn flushed(self, x: f64) -> f64 {
        if self.is_subnormal(x) { 0_f64.copysign(x) } else { x }
    }

    /// The unit in the last place of `x`.
    pub(crate) fn unit(self, x: f64) -> f64 {
        let (_, exponent) = libm::frexp(x.abs().clamp(self.least_normal(), self.largest()));
        libm::ldexp(1.0, exponent - self.precision())
    }

    /// How many units `found` is from `exact`. An infinity is one unit past the largest number.
    pub(crate) fn units_between(self, found: f64, exact: f64) -> f64 {
        let unit = self.unit(exact);
        let limit = self.largest() / unit + 1.0;
        ((found / unit).clamp(-limit, limit) - (exact / unit).clamp(-limit, limit)).abs()
    }
}
