//! MLIR's `math` dialect: the functions of a C library, on scalars, vectors and tensors.
//!
//! What IEEE 754 defines exactly is evaluated exactly, in every format. The other functions are evaluated in `f64` by a
//! library in Rust and then rounded, so they give the same bits on every host; they are not evaluated in wider formats.

use spirula::eval::{Datum, FloatRole, Inputs, Stop};
use spirula::num::{Float, FloatKind, Int, Rounding};
use spirula::{Dialect, OpDef, OpId, Result, Traits, View, ensure};
use spirula_arith::{have_same_shape, map_fast_floats};

const LANEWISE: Traits = Traits::PURE.union(Traits::ELEMENTWISE);
const NEAREST: Rounding = Rounding::NearestEven;

/// The signature of an op on floats, with its fast-math flags between the operands and the results.
macro_rules! on_floats {
    ($operands:literal -> $results:literal) => {
        concat!(
            $operands,
            r##" {fastmath: #arith.fastmath = "#arith.fastmath<none>"} -> "##,
            $results,
            " where T: float_like"
        )
    };
}

spirula::ops! {
    fn definitions;
    /// The magnitude of a float.
    ABSF = "math.absf": unary(|x| Some(x.abs()));
    /// The magnitude of an integer. The least value gives itself.
    ABSI = "math.absi": on_int(Int::wrapping_abs);
    /// The inverse cosine.
    ACOS = "math.acos": real(libm::acos);
    /// The inverse hyperbolic cosine.
    ACOSH = "math.acosh": real(|x| if x < 1.0 { f64::NAN } else { libm::acosh(x) });
    /// The inverse sine.
    ASIN = "math.asin": real(libm::asin);
    /// The inverse hyperbolic sine.
    ASINH = "math.asinh": real(libm::asinh);
    /// The inverse tangent.
    ATAN = "math.atan": real(libm::atan);
    /// The angle of the point (rhs, lhs).
    ATAN2 = "math.atan2": binary(FloatRole::Function, |y, x| through_f64(y, |y| libm::atan2(y, x.to_f64())));
    /// The inverse hyperbolic tangent.
    ATANH = "math.atanh": real(libm::atanh);
    /// The cube root.
    CBRT = "math.cbrt": real(libm::cbrt);
    /// Rounds up to an integer.
    CEIL = "math.ceil": unary(|x| x.round_to_integral(Rounding::Up));
    /// The nearest value between two bounds. Bounds in the wrong order give poison.
    CLAMPF = "math.clampf": signature(on_floats!("(value: T, min: T, max: T)" -> "(result: T)"))
        .format("$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
        .traits(LANEWISE)
        .with(FloatRole::Other)
        .evaluate(|inputs| map_fast_floats(inputs, clamp));
    /// The magnitude of the first float with the sign of the second.
    COPYSIGN = "math.copysign": binary(FloatRole::Other, |x, sign| x.with_sign(sign.is_negative()));
    /// The cosine.
    COS = "math.cos": real(libm::cos);
    /// The hyperbolic cosine.
    COSH = "math.cosh": real(libm::cosh);
    /// The number of leading zeros.
    CTLZ = "math.ctlz": on_int(|x| Int::new(x.width(), x.leading_zeros().into()));
    /// The number of set bits.
    CTPOP = "math.ctpop": on_int(|x| Int::new(x.width(), x.count_ones().into()));
    /// The number of trailing zeros.
    CTTZ = "math.cttz": on_int(|x| Int::new(x.width(), x.trailing_zeros().into()));
    /// The error function.
    ERF = "math.erf": real(libm::erf);
    /// One minus the error function.
    ERFC = "math.erfc": real(libm::erfc);
    /// e to the power of the operand.
    EXP = "math.exp": real(libm::exp);
    /// Two to the power of the operand.
    EXP2 = "math.exp2": real(libm::exp2);
    /// e to the power of the operand, minus one.
    EXPM1 = "math.expm1": real(libm::expm1);
    /// Rounds down to an integer.
    FLOOR = "math.floor": unary(|x| x.round_to_integral(Rounding::Down));
    /// `a * b + c`, rounded once.
    FMA = "math.fma": signature(on_floats!("(a: T, b: T, c: T)" -> "(result: T)"))
        .format("$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
        .traits(LANEWISE)
        .with(FloatRole::MultiplyAdd)
        .evaluate(|inputs| map_fast_floats(inputs, |[a, b, c]| a.mul_add(b, c, NEAREST)));
    /// A float to the power of a signed integer.
    FPOWI = "math.fpowi": signature(on_floats!("(lhs: T, rhs: int_like)" -> "(result: T)"))
        .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)")
        .traits(LANEWISE)
        .verify(verify_exponent)
        .with(FloatRole::Function)
        .evaluate(float_power);
    /// An integer to the power of a signed integer. Zero to a negative power gives poison.
    IPOWI = "math.ipowi": signature("(lhs: T, rhs: T) -> (result: T) where T: int_like")
        .format("$lhs `,` $rhs attr-dict `:` type($result)")
        .traits(LANEWISE)
        .evaluate(|inputs| inputs.map_ints(|[base, exponent]| Ok(int_power(base, exponent))));
    /// Whether a float is neither infinite nor a NaN.
    ISFINITE = "math.isfinite": test(Float::is_finite);
    /// Whether a float is infinite.
    ISINF = "math.isinf": test(Float::is_infinite);
    /// Whether a float is a NaN.
    ISNAN = "math.isnan": test(Float::is_nan);
    /// Whether a float is finite, and neither zero nor subnormal.
    ISNORMAL = "math.isnormal": test(Float::is_normal);
    /// The natural logarithm.
    LOG = "math.log": real(libm::log);
    /// The logarithm to base ten.
    LOG10 = "math.log10": real(libm::log10);
    /// The natural logarithm of one plus the operand.
    LOG1P = "math.log1p": real(libm::log1p);
    /// The logarithm to base two.
    LOG2 = "math.log2": real(libm::log2);
    /// A float to the power of a float.
    POWF = "math.powf": binary(FloatRole::Function, |x, y| through_f64(x, |x| libm::pow(x, y.to_f64())));
    /// Rounds to the nearest integer, and away from zero on a tie.
    ROUND = "math.round": unary(|x| x.round_to_integral(Rounding::NearestAway));
    /// Rounds to the nearest integer, and to the even one on a tie.
    ROUNDEVEN = "math.roundeven": unary(|x| x.round_to_integral(NEAREST));
    /// One over the square root.
    RSQRT = "math.rsqrt": real(|x| 1.0 / libm::sqrt(x));
    /// The sine.
    SIN = "math.sin": real(libm::sin);
    /// The sine and the cosine.
    SINCOS = "math.sincos": signature(on_floats!("(operand: T)" -> "(sin: T, cos: T)"))
        .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)")
        .result_names(|_, _, index, name| name.push_str(["sin", "cos"][index.min(1)]))
        .traits(LANEWISE)
        .with(FloatRole::Function)
        .evaluate(|inputs| Ok([map_real(inputs, libm::sin)?, map_real(inputs, libm::cos)?].concat()));
    /// The hyperbolic sine.
    SINH = "math.sinh": real(libm::sinh);
    /// The square root.
    SQRT = "math.sqrt": on_float().with(FloatRole::Function).evaluate(|inputs| map_fast_floats(inputs, |[x]| x.sqrt(NEAREST)));
    /// The tangent.
    TAN = "math.tan": real(libm::tan);
    /// The hyperbolic tangent.
    TANH = "math.tanh": real(libm::tanh);
    /// Rounds toward zero to an integer.
    TRUNC = "math.trunc": unary(|x| x.round_to_integral(Rounding::TowardZero));
}

/// The dialect, for [`Context::new`](spirula::Context::new). The context needs `arith` too.
pub fn dialect() -> Dialect {
    Dialect::new("math").lazy().ops(definitions()).constants(spirula_arith::constant_op)
}

/// What the declarations above have in common.
trait MathOp: Into<OpDef> {
    fn on_float(self) -> OpDef {
        (self.into().signature(on_floats!("(operand: T)" -> "(result: T)")).traits(LANEWISE))
            .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
    }

    fn unary(self, compute: fn(Float) -> Option<Float>) -> OpDef {
        self.on_float().with(FloatRole::Other).evaluate(move |inputs| map_fast_floats(inputs, |[x]| compute(x)))
    }

    fn real(self, compute: fn(f64) -> f64) -> OpDef {
        self.on_float().with(FloatRole::Function).evaluate(move |inputs| map_real(inputs, compute))
    }

    fn binary(self, role: FloatRole, compute: fn(Float, Float) -> Option<Float>) -> OpDef {
        (self.into().signature(on_floats!("(lhs: T, rhs: T)" -> "(result: T)")).traits(LANEWISE))
            .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
            .with(role)
            .evaluate(move |inputs| map_fast_floats(inputs, |[x, y]| compute(x, y)))
    }

    fn test(self, holds: fn(Float) -> bool) -> OpDef {
        (self.into().signature(on_floats!("(operand: T)" -> "(result: bool_like(T))")).traits(LANEWISE))
            .format("$operand attr-dict `:` type($operand)")
            .with(FloatRole::Other)
            .evaluate(move |inputs| map_fast_floats(inputs, |[x]| Some(holds(x))))
    }

    fn on_int(self, compute: fn(&Int) -> Int) -> OpDef {
        (self.into().signature("(operand: T) -> (result: T) where T: int_like").traits(LANEWISE))
            .format("$operand attr-dict `:` type($result)")
            .evaluate(move |inputs| inputs.map_ints(|[x]| Ok(compute(x))))
    }
}

impl MathOp for OpDef {}

fn map_real(inputs: &Inputs, compute: fn(f64) -> f64) -> Result<Vec<Datum>, Stop> {
    map_fast_floats(inputs, |[x]| through_f64(x, compute))
}

fn through_f64(x: Float, compute: impl Fn(f64) -> f64) -> Option<Float> {
    FloatKind::F64.contains(x.kind()).then_some(())?;
    // The sign and payload of a NaN from the hardware differ between hosts.
    match compute(x.to_f64()) {
        result if result.is_nan() => Float::nan(x.kind()),
        result => Float::from(result).convert(x.kind(), NEAREST),
    }
}

/// Targets disagree on a NaN, so that has no value here.
fn clamp([value, min, max]: [Float; 3]) -> Option<Datum> {
    let is_ordered = min.compare(max).filter(|_| !value.is_nan())?.is_le();
    Some(is_ordered.then(|| value.minimum(max).maximum(min)).into())
}

fn int_power(base: &Int, exponent: &Int) -> Option<Int> {
    if !exponent.is_negative() || base.is_one() || base.is_all_ones() {
        // The unsigned reading of a negative exponent has its parity, which is all that 1 and -1 heed.
        return Some(base.wrapping_pow(exponent));
    }
    (!base.is_zero()).then(|| Int::zero(base.width()))
}

fn float_power(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    inputs.map_lanes(|lanes| match lanes {
        [Datum::Float(base), Datum::Int(exponent)] => {
            let exponent = exponent.to_i64().filter(|n| n.unsigned_abs() >> f64::MANTISSA_DIGITS == 0);
            let power = exponent.and_then(|exponent| through_f64(*base, |base| libm::pow(base, exponent as f64)));
            power.map(Datum::Float).ok_or(Stop::Unknown)
        }
        [Datum::Poison, _] | [_, Datum::Poison] => Ok(Datum::Poison),
        _ => Err(Stop::Unknown),
    })
}

fn verify_exponent(view: View, op: OpId) -> Result<()> {
    let fits = have_same_shape(view.cx(), view.ty(view.operand(op, 0)), view.ty(view.operand(op, 1)));
    ensure!(view, op, fits, "requires the same shape for all operands and results");
    Ok(())
}
