//! What each function computes, and where it is hard to get right.

use std::f64::consts::PI;

use crate::float::Format;

/// Where random operands come from. Some of each function's are also drawn from all finite numbers.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    Range(f64, f64),
    /// Of either sign, and with an exponent up to this in either direction.
    Exponents(i32),
    /// The numbers that are nearest to multiples of π/2.
    QuarterTurns,
    /// Three numbers, of which the last nearly cancels the product of the others, or nearly makes a tie with it.
    Cancelling,
    /// A number near 1, and an exponent so large that the power is far from 1.
    NearOne,
}
use Domain::{Cancelling, Exponents, NearOne, QuarterTurns, Range};

pub(crate) struct Function {
    /// The op in MLIR, which is empty if it has none, and in OpenCL.
    pub mlir: &'static str,
    pub opencl: &'static str,
    /// `f` for each operand that is a float, and `i` for an `i32`.
    pub operands: &'static str,
    pub exact: fn(f64, f64, f64, Format) -> f64,
    pub domains: &'static [Domain],
}

const fn function(
    mlir: &'static str,
    opencl: &'static str,
    operands: &'static str,
    exact: fn(f64, f64, f64, Format) -> f64,
    domains: &'static [Domain],
) -> Function {
    Function { mlir, opencl, operands, exact, domains }
}

fn fma(x: f64, y: f64, z: f64, format: Format) -> f64 {
    use spirula::num::{Float, Rounding};
    let [x, y, z] = [x, y, z].map(|number| Float::from_f64(format.kind(), number));
    x.mul_add(y, z, Rounding::NearestEven).unwrap().to_f64()
}

/// `sin(π x)`, whose zeros have the sign of `x`.
fn sinpi(x: f64) -> f64 {
    let r = libm::remainder(x, 2.0);
    let within_quarter = if r.abs() > 0.5 { 1_f64.copysign(r) - r } else { r };
    if within_quarter == 0.0 { 0_f64.copysign(x) } else { (PI * within_quarter).sin() }
}

fn cospi(x: f64) -> f64 {
    let r = libm::remainder(x, 2.0).abs();
    if r < 0.25 { (PI * r).cos() } else { sinpi(0.5 - r) }
}

fn powr(x: f64, y: f64) -> f64 {
    if (y * x.ln()).is_nan() { f64::NAN } else { x.abs().powf(y) }
}

fn rootn(x: f64, n: f64) -> f64 {
    let is_odd = n % 2.0 != 0.0;
    if n == 0.0 || x < 0.0 && !is_odd {
        return f64::NAN;
    }
    // The exponent is rounded, which the second term corrects.
    let exponent = 1.0 / n;
    let rough = x.abs().powf(exponent);
    let correction = rough * (-exponent.mul_add(n, -1.0) / n * x.abs().ln());
    let magnitude = if correction.is_finite() { rough + correction } else { rough };
    if is_odd { magnitude.copysign(x) } else { magnitude }
}

fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

const WHOLE: &[Domain] = &[Exponents(4), Exponents(56)];
const TURNS: &[Domain] = &[Exponents(3), Exponents(30), QuarterTurns];
const UNIT: &[Domain] = &[Range(-1.0, 1.0), Exponents(5)];
const SMALL: &[Domain] = &[Exponents(2), Exponents(8)];
const GROWTH: &[Domain] = &[Exponents(3), Range(-130.0, 130.0), Range(-1030.0, 1030.0)];
const LOGARITHM: &[Domain] = &[Range(0.4, 2.1), Exponents(8)];
const POWERS: &[Domain] = &[Range(-25.0, 25.0), Range(0.0, 3.0), NearOne];

#[rustfmt::skip]
pub(crate) const FUNCTIONS: &[Function] = &[
    function("arith.addf", "spirv.FAdd", "ff", |x, y, _, _| x + y, SMALL),
    function("arith.mulf", "spirv.FMul", "ff", |x, y, _, _| x * y, SMALL),
    function("arith.divf", "spirv.FDiv", "ff", |x, y, _, _| x / y, SMALL),
    function("arith.remf", "spirv.CL.fmod", "ff", |x, y, _, _| x % y, SMALL),
    function("", "spirv.CL.remainder", "ff", |x, y, _, _| libm::remainder(x, y), SMALL),
    function("math.fma", "spirv.CL.fma", "fff", fma, &[Exponents(2), Exponents(30), Cancelling]),
    function("math.sqrt", "spirv.CL.sqrt", "f", |x, _, _, _| x.sqrt(), &[Range(0.0, 4.0)]),
    function("math.rsqrt", "spirv.CL.rsqrt", "f", |x, _, _, _| 1.0 / x.sqrt(), &[Range(0.0, 4.0)]),
    function("math.cbrt", "spirv.CL.cbrt", "f", |x, _, _, _| libm::cbrt(x), SMALL),
    function("", "spirv.CL.hypot", "ff", |x, y, _, _| libm::hypot(x, y), SMALL),
    function("math.absf", "spirv.CL.fabs", "f", |x, _, _, _| x.abs(), SMALL),
    function("math.copysign", "spirv.CL.copysign", "ff", |x, y, _, _| x.copysign(y), SMALL),
    function("math.floor", "spirv.CL.floor", "f", |x, _, _, _| x.floor(), WHOLE),
    function("math.ceil", "spirv.CL.ceil", "f", |x, _, _, _| x.ceil(), WHOLE),
    function("math.trunc", "spirv.CL.trunc", "f", |x, _, _, _| x.trunc(), WHOLE),
    function("math.round", "spirv.CL.round", "f", |x, _, _, _| x.round(), WHOLE),
    function("math.roundeven", "spirv.CL.rint", "f", |x, _, _, _| x.round_ties_even(), WHOLE),
    function("", "spirv.CL.ldexp", "fi", |x, n, _, _| libm::ldexp(x, n as i32), &[Range(-300.0, 300.0)]),
    function("", "spirv.CL.degrees", "f", |x, _, _, _| x.to_degrees(), SMALL),
    function("", "spirv.CL.radians", "f", |x, _, _, _| x.to_radians(), SMALL),
    function("math.exp", "spirv.CL.exp", "f", |x, _, _, _| x.exp(), GROWTH),
    function("math.exp2", "spirv.CL.exp2", "f", |x, _, _, _| x.exp2(), GROWTH),
    function("", "spirv.CL.exp10", "f", |x, _, _, _| 10_f64.powf(x), GROWTH),
    function("math.expm1", "spirv.CL.expm1", "f", |x, _, _, _| x.exp_m1(), GROWTH),
    function("math.log", "spirv.CL.log", "f", |x, _, _, _| x.ln(), LOGARITHM),
    function("math.log2", "spirv.CL.log2", "f", |x, _, _, _| x.log2(), LOGARITHM),
    function("math.log10", "spirv.CL.log10", "f", |x, _, _, _| x.log10(), LOGARITHM),
    function("math.log1p", "spirv.CL.log1p", "f", |x, _, _, _| x.ln_1p(), &[Range(-1.0, 1.0), Exponents(60)]),
    function("math.powf", "spirv.CL.pow", "ff", |x, y, _, _| x.powf(y), POWERS),
    function("", "spirv.CL.powr", "ff", |x, y, _, _| powr(x, y), POWERS),
    function("math.fpowi", "spirv.CL.pown", "fi", |x, n, _, _| x.powf(n), POWERS),
    function("", "spirv.CL.rootn", "fi", |x, n, _, _| rootn(x, n), &[Range(-25.0, 25.0), Exponents(30)]),
    function("math.sin", "spirv.CL.sin", "f", |x, _, _, _| libm::sin(x), TURNS),
    function("math.cos", "spirv.CL.cos", "f", |x, _, _, _| libm::cos(x), TURNS),
    function("math.tan", "spirv.CL.tan", "f", |x, _, _, _| libm::tan(x), TURNS),
    function("", "spirv.CL.sinpi", "f", |x, _, _, _| sinpi(x), WHOLE),
    function("", "spirv.CL.cospi", "f", |x, _, _, _| cospi(x), WHOLE),
    function("", "spirv.CL.tanpi", "f", |x, _, _, _| sinpi(x) / cospi(x), WHOLE),
    function("math.asin", "spirv.CL.asin", "f", |x, _, _, _| x.asin(), UNIT),
    function("math.acos", "spirv.CL.acos", "f", |x, _, _, _| x.acos(), UNIT),
    function("math.atan", "spirv.CL.atan", "f", |x, _, _, _| x.atan(), SMALL),
    function("math.atan2", "spirv.CL.atan2", "ff", |y, x, _, _| y.atan2(x), SMALL),
    function("", "spirv.CL.asinpi", "f", |x, _, _, _| x.asin() / PI, UNIT),
    function("", "spirv.CL.acospi", "f", |x, _, _, _| x.acos() / PI, UNIT),
    function("", "spirv.CL.atanpi", "f", |x, _, _, _| x.atan() / PI, SMALL),
    function("", "spirv.CL.atan2pi", "ff", |y, x, _, _| y.atan2(x) / PI, SMALL),
    function("math.sinh", "spirv.CL.sinh", "f", |x, _, _, _| x.sinh(), GROWTH),
    function("math.cosh", "spirv.CL.cosh", "f", |x, _, _, _| x.cosh(), GROWTH),
    function("math.tanh", "spirv.CL.tanh", "f", |x, _, _, _| x.tanh(), SMALL),
    function("math.asinh", "spirv.CL.asinh", "f", |x, _, _, _| libm::asinh(x), &[Exponents(3), Exponents(40)]),
    function("math.acosh", "spirv.CL.acosh", "f", |x, _, _, _| acosh(x), &[Range(1.0, 1.2), Range(1.0, 9.0)]),
    function("math.atanh", "spirv.CL.atanh", "f", |x, _, _, _| libm::atanh(x), UNIT),
    function("math.erf", "spirv.CL.erf", "f", |x, _, _, _| libm::erf(x), &[Range(-1.0, 1.0), Range(-6.0, 6.0)]),
    function("math.erfc", "spirv.CL.erfc", "f", |x, _, _, _| libm::erfc(x), &[Range(-3.0, 9.0), Range(0.0, 27.0)]),
    function("", "spirv.CL.tgamma", "f", |x, _, _, _| libm::tgamma(x), &[Range(-9.0, 9.0), Range(-42.0, 36.0), Range(-185.0, 172.0)]),
    function("", "spirv.CL.lgamma", "f", |x, _, _, _| libm::lgamma(x), &[Range(-30.0, 60.0)]),
];

fn any_exponent(random: &mut fastrand::Rng, exponents: std::ops::Range<i32>) -> f64 {
    libm::ldexp(1.0 + random.f64(), random.i32(exponents)).copysign(random.f64() - 0.5)
}

impl Domain {
    /// All finite numbers of a format.
    pub(crate) fn everything(format: Format) -> Domain {
        Exponents(libm::ilogb(format.largest()) + 1)
    }

    /// Three operands, of which a function takes as many as it needs.
    pub(crate) fn draw(self, random: &mut fastrand::Rng, format: Format) -> [f64; 3] {
        let precision = format.precision();
        match self {
            Range(low, high) => [(); 3].map(|()| low + random.f64() * (high - low)),
            Exponents(limit) => [(); 3].map(|()| any_exponent(random, -limit..limit)),
            QuarterTurns => [any_exponent(random, 0..26).round() * (PI / 2.0); 3],
            Cancelling => {
                // Mantissas with few ones often make ties.
                let sparse =
                    |random: &mut fastrand::Rng| 1.0 + libm::ldexp(random.i32(-3..4).into(), -random.i32(2..precision));
                let [x, y] =
                    [(); 2].map(|()| if random.bool() { sparse(random) } else { format.nearest(1.0 + random.f64()) });
                let z = match random.u8(0..3) {
                    0 => -(x * y),
                    1 => any_exponent(random, -3 * precision..-precision),
                    _ => libm::ldexp(sparse(random), precision),
                };
                [x, y, z]
            }
            NearOne => {
                let distance = any_exponent(random, -precision..-1);
                [1.0 + distance, (random.f64() * 80.0 / distance).round(), 0.0]
            }
        }
    }
}

/// Arguments that went wrong before, or that are known to be the hardest. Each is tried with every function.
pub(crate) fn hard_cases() -> Vec<[f64; 3]> {
    let near_quarter_turns =
        [252.898_208_618_164_06, libm::ldexp(16_367_173.0, 72), libm::ldexp(6_381_956_970_095_103.0, 797)];
    let around_thresholds =
        [1.42, 4095.9, 4096.0, 1.5e5, 1e6, 4_194_303.9, 4_194_304.0, 1e7, 1e8, 1e10, 88.7, 89.4, 709.7, 710.4];
    let singles = near_quarter_turns.into_iter().chain(around_thresholds).map(|x| [x; 3]);
    singles.chain([[2e38, 3e38, 0.0], [1e308, 1.7e308, 0.0], [0.5, -127.0, 0.0], [3e38, 2.0, -3e38]]).collect()
}
