//! Each float function of OpenCL.std against a reference, within the error that `docs/accuracy.md` states.
//! With `--nocapture`, the test prints the largest error that it finds for each.

use std::f64::consts::PI;
use std::fmt::Write;

use super::host::{Program, buffer, floats, random};

const COUNT: usize = 2048;
const SPECIAL: [f64; 12] =
    [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -3.0, 2.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

/// Where arguments come from, beside [`SPECIAL`].
#[derive(Clone, Copy)]
enum Domain {
    /// Between two numbers.
    Range(f64, f64),
    /// Of either sign, and with an exponent up to this in either direction.
    Exponents(i32),
}
use Domain::{Exponents, Range};

/// A call on the floats `x` and `y` and the integer `n`; its reference; its domain; the units in the last place that
/// it may be off in `float` and `double`; and the least magnitude at which those units are counted.
struct Function(&'static str, fn(f64, f64, i32) -> f64, Domain, [f64; 2], f64);

const ANY: Domain = Exponents(100);
const EXACT: [f64; 2] = [0.0; 2];
/// One rounding in `float`, where the reference has none to speak of.
const ROUNDED: [f64; 2] = [0.5, 0.0];

fn sinpi(x: f64) -> f64 {
    let r = libm::remainder(x, 2.0);
    (PI * if r.abs() > 0.5 { 1_f64.copysign(r) - r } else { r }).sin()
}

fn cospi(x: f64) -> f64 {
    sinpi(0.5 - libm::remainder(x, 2.0).abs())
}

fn truth(holds: bool) -> f64 {
    holds.into()
}

#[rustfmt::skip]
const FUNCTIONS: &[Function] = &[
    Function("fabs(x)", |x, _, _| x.abs(), ANY, EXACT, 0.0),
    Function("ceil(x)", |x, _, _| x.ceil(), Exponents(30), EXACT, 0.0),
    Function("floor(x)", |x, _, _| x.floor(), Exponents(30), EXACT, 0.0),
    Function("trunc(x)", |x, _, _| x.trunc(), Exponents(30), EXACT, 0.0),
    Function("rint(x)", |x, _, _| x.round_ties_even(), Exponents(30), EXACT, 0.0),
    Function("round(x)", |x, _, _| x.round(), Exponents(30), EXACT, 0.0),
    Function("copysign(x, y)", |x, y, _| x.copysign(y), ANY, EXACT, 0.0),
    Function("fmax(x, y)", |x, y, _| x.max(y), ANY, EXACT, 0.0),
    Function("fmin(x, y)", |x, y, _| x.min(y), ANY, EXACT, 0.0),
    Function("maxmag(x, y)", |x, y, _| if x.abs() > y.abs() { x } else if y.abs() > x.abs() { y } else { x.max(y) }, ANY, EXACT, 0.0),
    Function("minmag(x, y)", |x, y, _| if x.abs() < y.abs() { x } else if y.abs() < x.abs() { y } else { x.min(y) }, ANY, EXACT, 0.0),
    Function("fdim(x, y)", |x, y, _| libm::fdim(x, y), ANY, ROUNDED, 0.0),
    Function("fmod(x, y)", |x, y, _| x % y, ANY, EXACT, 0.0),
    Function("remainder(x, y)", |x, y, _| libm::remainder(x, y), ANY, EXACT, 0.0),
    Function("remquo(x, y, &k)", |x, y, _| libm::remainder(x, y), ANY, EXACT, 0.0),
    Function("(remquo(x, y, &k), k % 8)", |x, y, _| (libm::remquo(x, y).1 % 8).into(), Exponents(12), EXACT, 0.0),
    Function("fract(x, &t)", |x, _, _| if x.is_infinite() { 0.0 } else { x - x.floor() }, ANY, [1.0; 2], 0.0),
    Function("(fract(x, &t), t)", |x, _, _| x.floor(), ANY, EXACT, 0.0),
    Function("modf(x, &t)", |x, _, _| libm::modf(x).0, ANY, EXACT, 0.0),
    Function("(modf(x, &t), t)", |x, _, _| x.trunc(), ANY, EXACT, 0.0),
    Function("frexp(x, &k)", |x, _, _| libm::frexp(x).0, ANY, EXACT, 0.0),
    Function("(frexp(x, &k), k)", |x, _, _| libm::frexp(x).1.into(), ANY, EXACT, 0.0),
    Function("ldexp(x, n * 9)", |x, _, n| libm::ldexp(x, n * 9), ANY, EXACT, 0.0),
    Function("ilogb(x) / 2", |x, _, _| (if x.is_nan() { i32::MAX } else { libm::ilogb(x) } / 2).into(), ANY, ROUNDED, 0.0),
    Function("logb(x)", |x, _, _| if x.is_normal() { libm::ilogb(x).into() } else { x.abs().log2() }, ANY, EXACT, 0.0),
    Function("nan((U)n)", |_, _, _| f64::NAN, ANY, EXACT, 0.0),
    Function("sign(x)", |x, _, _| truth(x > 0.0) - truth(x < 0.0), ANY, EXACT, 0.0),
    Function("step(x, y)", |x, y, _| 1.0 - truth(y < x), ANY, EXACT, 0.0),
    Function("clamp(x, (T)-1, (T)2)", |x, _, _| if x.is_nan() { -1.0 } else { x.clamp(-1.0, 2.0) }, ANY, EXACT, 0.0),
    Function("isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * isnormal(x)",
        |x, _, _| truth(x.is_nan()) + 2.0 * truth(x.is_infinite()) + 4.0 * truth(x.is_finite()) + 8.0 * truth(x.is_normal()), ANY, EXACT, 0.0),
    Function("signbit(x) + 2 * isordered(x, y) + 4 * isunordered(x, y) + 8 * islessgreater(x, y)",
        |x, y, _| truth(x.is_sign_negative()) + x.partial_cmp(&y).map_or(4.0, |order| 2.0 + 8.0 * truth(order.is_ne())), ANY, EXACT, 0.0),
    Function("fma(x, y, x)", |x, y, _| x.mul_add(y, x), Range(-9.0, 9.0), ROUNDED, 0.0),
    Function("x / y", |x, y, _| x / y, ANY, [2.5, 0.0], 0.0),
    Function("mad(x, y, x)", |x, y, _| x.mul_add(y, x), Range(0.0, 9.0), [1.0; 2], 0.0),
    Function("mix(x, y, (T)0.25)", |x, y, _| x + (y - x) * 0.25, Range(0.0, 9.0), [2.0; 2], 0.0),
    Function("smoothstep((T)1, (T)4, fmin(x, 9))", |x, _, _| { let t = ((x.min(9.0) - 1.0) / 3.0).clamp(0.0, 1.0); t * t * (3.0 - 2.0 * t) }, Range(0.0, 5.0), [4.0; 2], 0.0),
    Function("degrees(x)", |x, _, _| x.to_degrees(), ANY, [2.0; 2], 0.0),
    Function("radians(x)", |x, _, _| x.to_radians(), ANY, [2.0; 2], 0.0),
    Function("sqrt(x)", |x, _, _| x.sqrt(), ANY, [1.0, 0.0], 0.0),
    Function("rsqrt(x)", |x, _, _| 1.0 / x.sqrt(), ANY, [2.0; 2], 0.0),
    Function("cbrt(x)", |x, _, _| libm::cbrt(x), ANY, [2.0; 2], 0.0),
    Function("hypot(x, y)", |x, y, _| libm::hypot(x, y), ANY, [4.0; 2], 0.0),
    Function("exp(x)", |x, _, _| x.exp(), Range(-90.0, 90.0), [3.0; 2], 0.0),
    Function("exp2(x)", |x, _, _| x.exp2(), Range(-130.0, 130.0), [3.0; 2], 0.0),
    Function("exp10(x)", |x, _, _| 10_f64.powf(x), Range(-40.0, 40.0), [3.0; 2], 0.0),
    Function("expm1(x)", |x, _, _| x.exp_m1(), Exponents(6), [3.0; 2], 0.0),
    Function("log(x)", |x, _, _| x.ln(), ANY, [3.0; 2], 0.0),
    Function("log(x)", |x, _, _| x.ln(), Range(0.4, 2.1), [3.0; 2], 0.0),
    Function("log2(x)", |x, _, _| x.log2(), Exponents(3), [3.0; 2], 0.0),
    Function("log10(x)", |x, _, _| x.log10(), Exponents(3), [3.0; 2], 0.0),
    Function("log1p(x)", |x, _, _| x.ln_1p(), Exponents(8), [2.0; 2], 0.0),
    Function("pow(x, y)", |x, y, _| x.powf(y), Range(0.0, 25.0), [16.0; 2], 0.0),
    Function("pow(x, (T)2)", |x, _, _| x * x, ANY, ROUNDED, 0.0),
    Function("powr(x, y)", |x, y, _| if (y * x.ln()).is_nan() { f64::NAN } else { x.abs().powf(y) }, Range(0.0, 25.0), [16.0; 2], 0.0),
    Function("pown(x, n * 3)", |x, _, n| x.powf((n * 3).into()), Range(-5.0, 5.0), [16.0; 2], 0.0),
    Function("pown(x, 5)", |x, _, _| x.powf(5.0), Exponents(20), [16.0; 2], 0.0),
    Function("rootn(x, n)", |x, _, n| if n == 0 || x < 0.0 && n % 2 == 0 { f64::NAN } else { x.abs().powf(1.0 / f64::from(n)).copysign(if n % 2 == 0 { 1.0 } else { x }) }, Exponents(20), [16.0; 2], 0.0),
    Function("sin(x)", |x, _, _| x.sin(), Exponents(12), [4.0; 2], 0.0),
    Function("cos(x)", |x, _, _| x.cos(), Exponents(12), [4.0; 2], 0.0),
    Function("tan(x)", |x, _, _| x.tan(), Exponents(12), [5.0; 2], 0.0),
    Function("sin(x)", |x, _, _| x.sin(), ANY, [4.0; 2], 0.0),
    Function("sincos(x, &t)", |x, _, _| x.sin(), Exponents(12), [4.0; 2], 0.0),
    Function("(sincos(x, &t), t)", |x, _, _| x.cos(), Exponents(12), [4.0; 2], 0.0),
    Function("sinpi(x)", |x, _, _| sinpi(x), Exponents(30), [4.0; 2], 0.0),
    Function("cospi(x)", |x, _, _| cospi(x), Exponents(30), [4.0; 2], 0.0),
    Function("tanpi(x)", |x, _, _| sinpi(x) / cospi(x), Exponents(12), [6.0; 2], 0.0),
    Function("asin(x)", |x, _, _| x.asin(), Range(-1.0, 1.0), [4.0; 2], 0.0),
    Function("acos(x)", |x, _, _| x.acos(), Range(-1.0, 1.0), [4.0; 2], 0.0),
    Function("atan(x)", |x, _, _| x.atan(), Exponents(8), [5.0; 2], 0.0),
    Function("atan2(x, y)", |x, y, _| x.atan2(y), Exponents(8), [6.0; 2], 0.0),
    Function("asinpi(x)", |x, _, _| x.asin() / PI, Range(-1.0, 1.0), [5.0; 2], 0.0),
    Function("acospi(x)", |x, _, _| x.acos() / PI, Range(-1.0, 1.0), [5.0; 2], 0.0),
    Function("atanpi(x)", |x, _, _| x.atan() / PI, Exponents(8), [5.0; 2], 0.0),
    Function("atan2pi(x, y)", |x, y, _| x.atan2(y) / PI, Exponents(8), [6.0; 2], 0.0),
    Function("sinh(x)", |x, _, _| x.sinh(), Exponents(6), [4.0; 2], 0.0),
    Function("cosh(x)", |x, _, _| x.cosh(), Exponents(6), [4.0; 2], 0.0),
    Function("tanh(x)", |x, _, _| x.tanh(), Exponents(6), [5.0; 2], 0.0),
    Function("asinh(x)", |x, _, _| libm::asinh(x), Exponents(40), [4.0; 2], 0.0),
    Function("acosh(x)", |x, _, _| libm::acosh(x.max(0.0)), Range(1.0, 9.0), [4.0; 2], 0.0),
    Function("atanh(x)", |x, _, _| libm::atanh(x), Range(-1.0, 1.0), [5.0; 2], 0.0),
    Function("erf(x)", |x, _, _| libm::erf(x), Range(-5.0, 5.0), [16.0; 2], 0.0),
    Function("erfc(x)", |x, _, _| libm::erfc(x), Range(-3.0, 9.0), [16.0; 2], 0.0),
    Function("tgamma(x)", |x, _, _| libm::tgamma(x), Range(-30.0, 36.0), [16.0; 2], 0.0),
    Function("lgamma(x)", |x, _, _| libm::lgamma(x), Range(-30.0, 60.0), [16.0; 2], 16.0),
    Function("lgamma_r(x, &k)", |x, _, _| libm::lgamma(x), Range(0.0, 1e6), [16.0; 2], 16.0),
    Function("(lgamma_r(x + (T)0.125, &k), isfinite(x) ? k : 1)", |x, _, _| if x.is_finite() { libm::lgamma_r(x + 0.125).1.into() } else { 1.0 }, Range(-9.0, 9.0), EXACT, 0.0),
];

pub(super) fn half_to_float(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13) * 2_f32.powi(112)
}

/// The first arguments pair each special value with each other.
fn samples(domain: Domain, which: usize, narrow: fn(f64) -> f64) -> Vec<f64> {
    let mut samples = random(which as u64, COUNT, |rng| match domain {
        Range(low, high) => narrow(low + rng.f64() * (high - low)),
        Exponents(limit) => narrow(libm::ldexp(1.0 + rng.f64(), rng.i32(-limit..limit)).copysign(rng.f64() - 0.5)),
    });
    (0..144).for_each(|index| samples[index] = SPECIAL[[index % 12, index / 12][which]]);
    samples
}

fn check_accuracy(ty: &str, unsigned: &str, precision: i32, narrow: fn(f64) -> f64) {
    let is_double = precision == 53;
    let (least, greatest) =
        if is_double { (f64::MIN_POSITIVE, f64::MAX) } else { (f32::MIN_POSITIVE.into(), f32::MAX.into()) };
    let mut failures = Vec::new();
    for functions in FUNCTIONS.chunks(16) {
        let mut source =
            format!("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ntypedef {ty} T; typedef {unsigned} U;\n");
        source += "kernel void k(global double *out, global double *xs, global double *ys) { int i = get_global_id(0), n = i % 29 - 14, k; T x, y, t;\n";
        for Function(call, ..) in functions {
            _ = writeln!(source, "x = xs[i]; y = ys[i]; out[i] = (T)({call}); i += {COUNT};");
        }
        let [xs, ys] = [0, 1]
            .map(|which| Vec::from_iter(functions.iter().flat_map(|function| samples(function.2, which, narrow))));
        let program = Program::new(&(source + "}"), &["-O2"], "");
        let out = program.run("k", &[buffer(&xs), buffer(&xs), buffer(&ys)], COUNT as u32 / 64, 64).read::<f64>(0);
        for (index, &Function(call, reference, _, bounds, floor)) in functions.iter().enumerate() {
            let error = |at: usize| {
                let (actual, exact) = (out[at], reference(xs[at], ys[at], (at % COUNT % 29) as i32 - 14));
                // A device may flush subnormal numbers.
                if actual == narrow(exact)
                    || actual.is_nan() && exact.is_nan()
                    || actual.abs().max(exact.abs()) < least && !actual.is_nan() && !exact.is_nan()
                {
                    return (0.0, at);
                }
                let unit = libm::ldexp(1.0, libm::frexp(exact.abs().clamp(floor.max(least), greatest)).1 - precision);
                (Some((actual - exact).abs() / unit).filter(|error| !error.is_nan()).unwrap_or(f64::INFINITY), at)
            };
            let (worst, at) =
                (index * COUNT..(index + 1) * COUNT).map(error).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            println!("{ty} {call}: {worst:.1}");
            if worst > bounds[usize::from(is_double)] {
                failures.push(format!(
                    "{ty} {call} is {worst:.1} units off: {:e} for {:e} and {:e}",
                    out[at], xs[at], ys[at]
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn float_functions_are_as_accurate_as_stated() {
    check_accuracy("float", "uint", 24, |x| (x as f32).into());
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn double_functions_are_as_accurate_as_stated() {
    check_accuracy("double", "ulong", 53, |x| x);
}

type VectorCase<'a> = (&'a str, &'a dyn Fn([f32; 4], [f32; 4]) -> [f32; 4]);
type Reference = fn(f32, f32) -> f32;
/// How a function is called in one of its forms.
type Spelling<'a> = &'a dyn Fn(&str) -> String;

/// Evaluates calls on the `float4`s `x` and `y`, whose lanes are between 0.25 and 2.25.
fn check_vectors(options: &str, cases: &[VectorCase], tolerance: f32) {
    let statements: String = cases.iter().map(|(call, _)| format!("*out++ = {call};\n")).collect();
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global float4 *out, global float4 *in) {{ float4 x = in[0], y = in[1]; {statements} }}"
    );
    let inputs: Vec<f32> = floats(1, 8).iter().map(|x| x + 1.25).collect();
    let out = Program::new(&source, &["-O2"], options)
        .run("k", &[buffer(&vec![0_f32; cases.len() * 4]), buffer(&inputs)], 1, 1)
        .read::<f32>(0);
    for ((call, reference), actual) in cases.iter().zip(out.chunks(4)) {
        let expected = reference(inputs[..4].try_into().unwrap(), inputs[4..].try_into().unwrap());
        let is_near = |(a, e): (&f32, f32)| (a - e).abs() <= tolerance * e.abs().max(1.0);
        assert!(actual.iter().zip(expected).all(is_near), "{call}: {actual:?}, not {expected:?}");
    }
}

fn each(x: [f32; 4], y: [f32; 4], function: Reference) -> [f32; 4] {
    std::array::from_fn(|lane| function(x[lane], y[lane]))
}

fn length(x: &[f32]) -> f32 {
    x.iter().map(|lane| lane * lane).sum::<f32>().sqrt()
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn geometric_functions_and_vectors() {
    let cross = |x: [f32; 4], y: [f32; 4]| {
        [x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0], 0.0]
    };
    let distance = |x, y| length(&each(x, y, |x, y| x - y));
    check_vectors(
        "",
        &[
            ("cross(x, y)", &cross),
            ("(float4)(cross(x.xyz, y.xyz), 0)", &cross),
            ("(float4)(length(x), length(x.xy * 1e30f) * 1e-30f, fast_length(x.xyz), length(-x.x))", &|x, _| {
                [length(&x), length(&x[..2]), length(&x[..3]), x[0]]
            }),
            ("(float4)(distance(x, y), fast_distance(x, y), dot(x, y), 0)", &|x, y| {
                [distance(x, y), distance(x, y), each(x, y, |x, y| x * y).iter().sum(), 0.0]
            }),
            ("normalize(x * 1e-30f)", &|x, _| x.map(|lane| lane / length(&x))),
            ("fast_normalize(x) + normalize(x - x)", &|x, _| x.map(|lane| lane / length(&x))),
            ("normalize((float4)(x.xyz, -x.w * INFINITY))", &|_, _| [0.0, 0.0, 0.0, -1.0]),
            ("ldexp(x, (int)y.x + 2)", &|x, y| x.map(|lane| lane * 2_f32.powi(y[0] as i32 + 2))),
            ("fmod(x * 100, y)", &|x, y| each(x, y, |x, y| x * 100.0 % y)),
            ("max(x, y) - min(x, y.x)", &|x, y| std::array::from_fn(|lane| x[lane].max(y[lane]) - x[lane].min(y[0]))),
            ("pow((float8)(x, y), (float8)(y, x)).hi", &|x, y| each(y, x, f32::powf)),
            ("(nextafter(x, y) - x) * 1e7f", &|x, y| each(x, y, |x, y| (libm::nextafterf(x, y) - x) * 1e7)),
            ("select(x, y, x < y) + bitselect(x, -x, -0.0f)", &|x, y| each(x, y, |x, y| x.max(y) - x)),
        ],
        1e-6,
    );
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn functions_of_low_precision() {
    let functions: [(&str, Reference); 14] = [
        ("sin(x)", |x, _| x.sin()),
        ("cos(x)", |x, _| x.cos()),
        ("tan(x / 2)", |x, _| (x / 2.0).tan()),
        ("exp(x)", |x, _| x.exp()),
        ("exp2(x)", |x, _| x.exp2()),
        ("exp10(x)", |x, _| 10_f32.powf(x)),
        ("log(x)", |x, _| x.ln()),
        ("log2(x)", |x, _| x.log2()),
        ("log10(x)", |x, _| x.log10()),
        ("sqrt(x)", |x, _| x.sqrt()),
        ("rsqrt(x)", |x, _| 1.0 / x.sqrt()),
        ("powr(x, y)", f32::powf),
        ("recip(x)", |x, _| 1.0 / x),
        ("divide(x, y)", |x, y| x / y),
    ];
    let references = functions.map(|(_, function)| move |x, y| each(x, y, function));
    let of_halves = |call: &str| {
        format!("({{ half4 h = convert_half4(x), g = convert_half4(y), x = h, y = g; convert_float4({call}); }})")
    };
    let forms: [(&str, Spelling, usize, f32); 4] = [
        ("", &|call| format!("native_{call}"), 14, 1e-3),
        ("", &|call| format!("half_{call}"), 14, 1e-5),
        ("native-math", &str::to_owned, 12, 1e-3),
        ("", &of_halves, 12, 4e-3),
    ];
    for (options, spell, count, tolerance) in forms {
        let calls: Vec<String> = functions[..count].iter().map(|(call, _)| spell(call)).collect();
        let cases: Vec<_> =
            calls.iter().zip(&references).map(|(call, reference)| (call.as_str(), reference as _)).collect();
        check_vectors(options, &cases, tolerance);
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn conversions_that_are_undone_still_round() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global int *i, global double *d, global float *f) {
          i[1] = (int)(float)i[0];
          d[1] = (double)(float)d[0];
          f[1] = (float)(half)f[0];
        }";
    let arguments = [buffer(&[16_777_217, 0]), buffer(&[0.1_f64, 0.0]), buffer(&[0.1_f32, 0.0])];
    for options in ["", "native-math"] {
        let results = Program::new(source, &["-O2"], options).run("k", &arguments, 1, 1);
        assert_eq!(results.read::<i32>(0)[1], 16_777_216);
        assert_eq!(results.read::<f64>(1)[1], f64::from(0.1_f32));
        assert_eq!(results.read::<f32>(2)[1], 0.099_975_586);
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn sums_are_not_regrouped_whichever_mode_forbids_it() {
    let source = "kernel void k(global float *f) { f[1] = (f[0] + 12582912.0f) - 12582912.0f; }";
    for flags in [&["-O2"][..], &["-O2", "--target=spirv64", "-mllvm", "--spirv-ext=+SPV_KHR_float_controls2"]] {
        let results = Program::new(source, flags, "").run("k", &[buffer(&[2.3_f32, 0.0])], 1, 1);
        assert_eq!(results.read::<f32>(0), [2.3, 2.0]);
    }
}
