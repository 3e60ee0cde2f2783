//! The float arithmetic of a device that uses all the freedom in "Precision and Operation of SPIR-V Instructions", in
//! the appendix "Vulkan Environment for SPIR-V".
//!
//! Each error is as large as its bound allows. A result that Vulkan says nothing of is `None`, which stands for poison.

use rspirv::spirv::{GlslStd450Op, Op};

use crate::float::Format;

/// Which way a device errs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Bias {
    Up,
    Down,
    /// Anew for each instruction.
    Random,
}

/// The choices that Vulkan leaves to a device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choices {
    pub bias: Bias,
    pub flushes_subnormals: bool,
    pub fuses_fma: bool,
}

pub(crate) const DEVICES: [Choices; 4] = [
    Choices { bias: Bias::Up, flushes_subnormals: true, fuses_fma: false },
    Choices { bias: Bias::Down, flushes_subnormals: false, fuses_fma: false },
    Choices { bias: Bias::Random, flushes_subnormals: true, fuses_fma: true },
    Choices { bias: Bias::Random, flushes_subnormals: false, fuses_fma: false },
];

/// The format of an instruction, and the execution modes that the shader has for it.
#[derive(Clone, Copy)]
pub(crate) struct Environment {
    pub format: Format,
    pub rounds_to_nearest: bool,
    pub preserves_special_values: bool,
}

pub(crate) struct Device {
    choices: Choices,
    random: fastrand::Rng,
}

impl Device {
    pub(crate) fn new(choices: Choices) -> Self {
        Self { choices, random: fastrand::Rng::with_seed(1) }
    }

    /// The sign of the next error.
    fn direction(&mut self) -> f64 {
        match self.choices.bias {
            Bias::Up => 1.0,
            Bias::Down => -1.0,
            Bias::Random if self.random.bool() => 1.0,
            Bias::Random => -1.0,
        }
    }

    /// An operand or a result, as the device sees it.
    pub(crate) fn accept(&self, env: Environment, x: f64) -> Option<f64> {
        if !x.is_finite() && !env.preserves_special_values {
            return None;
        }
        Some(if self.choices.flushes_subnormals { env.format.flushed(x) } else { x })
    }

    /// Rounds `high + low`. Unless the shader asks for the nearest, "correctly rounded" allows either neighbour.
    pub(crate) fn round(&mut self, env: Environment, high: f64, low: f64) -> Option<f64> {
        let mut rounded = env.format.nearest(high);
        if !env.rounds_to_nearest && rounded.is_finite() {
            let shortfall = (high - rounded) + low;
            if shortfall * self.direction() > 0.0 {
                rounded = env.format.neighbour(rounded, shortfall);
            }
        }
        self.accept(env, rounded)
    }

    fn add(&mut self, env: Environment, a: f64, b: f64) -> Option<f64> {
        let sum = a + b;
        let b_part = sum - a;
        self.round(env, sum, (a - (sum - b_part)) + (b - b_part))
    }

    fn multiply(&mut self, env: Environment, a: f64, b: f64) -> Option<f64> {
        self.round(env, a * b, a.mul_add(b, -(a * b)))
    }

    /// The number that is furthest from `exact` within `error`.
    fn within(&mut self, env: Environment, exact: f64, error: f64) -> Option<f64> {
        let format = env.format;
        let direction = self.direction();
        if exact.abs() > format.largest() {
            let magnitude = if direction > 0.0 { f64::INFINITY } else { format.largest() };
            return self.accept(env, magnitude.copysign(exact));
        }
        let mut result = format.nearest(exact + direction * error);
        if (result - exact).abs() > error {
            result = format.neighbour(result, -direction);
        }
        // The bound would let a tiny result change its sign, which IEEE 754's rules for zeros do not.
        self.accept(env, if result * exact.signum() < 0.0 { 0_f64.copysign(exact) } else { result })
    }

    /// An f64 instruction need only have the precision of an f32 one.
    fn within_units(&mut self, env: Environment, exact: f64, units: f64) -> Option<f64> {
        let lost_bits = (env.format.precision() - Format::Single.precision()).max(0);
        self.within(env, exact, libm::ldexp(env.format.unit(exact) * units, lost_bits))
    }

    fn divide(&mut self, env: Environment, a: f64, b: f64) -> Option<f64> {
        let reach = if env.format == Format::Half { 14 } else { 126 };
        let is_bounded = (libm::ldexp(1.0, -reach)..=libm::ldexp(1.0, reach)).contains(&b.abs());
        let is_regular = |x: f64| x.is_finite() && x != 0.0;
        match (is_regular(a), is_regular(b)) {
            (_, true) if !is_bounded => None,
            (true, true) => self.within_units(env, a / b, 2.5),
            _ => self.accept(env, a / b),
        }
    }

    pub(crate) fn arithmetic(&mut self, env: Environment, op: Op, a: f64, b: f64) -> Option<f64> {
        match op {
            Op::FAdd => self.add(env, a, b),
            Op::FSub => self.add(env, a, -b),
            Op::FMul => self.multiply(env, a, b),
            _ => self.divide(env, a, b),
        }
    }

    pub(crate) fn fused_multiply_add(&mut self, env: Environment, [a, b, c]: [f64; 3]) -> Option<f64> {
        let result = match env.format {
            Format::Single => (a as f32).mul_add(b as f32, c as f32).into(),
            _ => a.mul_add(b, c),
        };
        self.round(env, result, 0.0)
    }

    /// No execution mode binds these instructions to keep NaNs, infinities or the sign of zero.
    pub(crate) fn extended(&mut self, env: Environment, op: GlslStd450Op, operands: [f64; 3]) -> Option<f64> {
        let [a, b, c] = operands;
        if !(a.is_finite() && b.is_finite() && c.is_finite()) {
            return None;
        }
        let result = match op {
            GlslStd450Op::FAbs => a.abs(),
            GlslStd450Op::Floor => a.floor(),
            GlslStd450Op::Ceil => a.ceil(),
            GlslStd450Op::RoundEven => a.round_ties_even(),
            GlslStd450Op::FMax => a.max(b),
            GlslStd450Op::Fma if self.choices.fuses_fma => self.fused_multiply_add(env, operands)?,
            GlslStd450Op::Fma => {
                let product = self.multiply(env, a, b)?;
                self.add(env, product, c)?
            }
            GlslStd450Op::Exp => self.within_units(env, a.exp(), 3.0 + 2.0 * a.abs())?,
            GlslStd450Op::Exp2 => self.within_units(env, a.exp2(), 3.0 + 2.0 * a.abs())?,
            GlslStd450Op::Log | GlslStd450Op::Log2 | GlslStd450Op::InverseSqrt | GlslStd450Op::Sqrt if a <= 0.0 => {
                return None;
            }
            GlslStd450Op::Log => self.logarithm(env, a, a.ln())?,
            GlslStd450Op::Log2 => self.logarithm(env, a, a.log2())?,
            GlslStd450Op::InverseSqrt => self.within_units(env, 1.0 / a.sqrt(), 2.0)?,
            GlslStd450Op::Sqrt => {
                let inverse = self.within_units(env, 1.0 / a.sqrt(), 2.0)?;
                self.divide(env, 1.0, inverse)?
            }
            _ => panic!("the device has no model of {op:?}"),
        };
        Some(if result == 0.0 { 0_f64.copysign(self.direction()) } else { result })
    }

    /// Near 1, only the absolute error is bounded.
    fn logarithm(&mut self, env: Environment, argument: f64, exact: f64) -> Option<f64> {
        if (0.5..=2.0).contains(&argument) {
            let error = self.direction() * libm::ldexp(0.875, -21);
            return self.accept(env, env.format.nearest(exact + error));
        }
        self.within_units(env, exact, 3.0)
    }
}
