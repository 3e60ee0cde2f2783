//! Conversions to floats give the bits that their rounding mode says, however the device rounds.

use spirula::num::{Float, FloatKind, Int, Rounding, Sign};

use crate::device::{DEVICES, Device};
use crate::kernel::{Call, Source, Target, sample_count};

const MLIR_MODES: [(&str, Rounding); 6] = [
    ("", Rounding::NearestEven),
    ("roundingmode = 0 : i32", Rounding::NearestEven),
    ("roundingmode = 1 : i32", Rounding::Down),
    ("roundingmode = 2 : i32", Rounding::Up),
    ("roundingmode = 3 : i32", Rounding::TowardZero),
    ("roundingmode = 4 : i32", Rounding::NearestAway),
];
const OPENCL_MODES: [(&str, Rounding); 5] = [
    ("", Rounding::NearestEven),
    ("fp_rounding_mode = #spirv.fp_rounding_mode<RTE>", Rounding::NearestEven),
    ("fp_rounding_mode = #spirv.fp_rounding_mode<RTN>", Rounding::Down),
    ("fp_rounding_mode = #spirv.fp_rounding_mode<RTP>", Rounding::Up),
    ("fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>", Rounding::TowardZero),
];

/// A run of random bits above a run of equal ones, give or take 1. Such numbers are often at or next to a tie.
fn near_tie(random: &mut fastrand::Rng) -> u64 {
    (random.u64(..) << random.u32(0..64)).wrapping_add_signed(random.i64(-1..=1))
}

/// The bits of some operands of this type. Floats are mostly within the range of `to`.
fn operands(from: &str, to: FloatKind) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(3);
    let Some(kind) = FloatKind::from_name(from) else {
        let width: u32 = from[1..].parse().unwrap();
        let drawn = (0..sample_count()).map(|_| near_tie(&mut random) >> random.u32(0..56));
        let all = drawn.chain([0, 16_777_217, 65_520, u64::MAX, 1 << (width - 1)]);
        return all.map(|bits| bits & !u64::MAX.unbounded_shl(width)).collect();
    };
    let (least, greatest) = to.exponent_range();
    let drawn = (0..sample_count()).map(|_| {
        let mantissa = f64::from_bits(1_f64.to_bits() | near_tie(&mut random) >> 12);
        libm::ldexp(mantissa, random.i32(least - 12..greatest + 2))
    });
    let largest = Float::largest(to).to_f64();
    let half_unit = libm::ldexp(1.0, greatest - to.precision() as i32);
    let magnitudes = drawn.chain([0.0, 0.1, largest, largest + half_unit, 1e300, f64::INFINITY, f64::NAN]);
    magnitudes.flat_map(|x| [x, -x]).map(|x| Float::from_f64(kind, x).bits() as u64).collect()
}

fn is_subnormal(x: Float) -> bool {
    x.is_finite() && !x.is_zero() && !x.is_normal()
}

fn check(source: Source, name: &str, [from, to]: [&str; 2], (attributes, rounding): (&str, Rounding)) {
    let kind = FloatKind::from_name(to).unwrap();
    let sign = if name.contains("SToF") || name.contains("sitofp") { Sign::Signed } else { Sign::Unsigned };
    for target in [Target::Unstated, Target::WithoutRoundingMode] {
        let mut shader = Call { source, name, attributes, operands: &[from], result: to }.compile(target);
        for bits in operands(from, kind) {
            let operand = FloatKind::from_name(from).map(|from| Float::from_bits(from, bits.into()));
            let expected = match operand {
                Some(operand) => operand.convert(kind, rounding),
                None => Float::from_int(kind, &Int::from_u128(from[1..].parse().unwrap(), bits.into()), sign, rounding),
            };
            let expected = expected.unwrap();
            for choices in DEVICES {
                let mut buffers = [Some(bits), None];
                shader.run(&mut Device::new(choices), &mut buffers);
                let found = Float::from_bits(kind, buffers[1].expect("the result is defined").into());
                let has_subnormal = operand.is_some_and(is_subnormal) || is_subnormal(expected);
                let is_flushed = choices.flushes_subnormals && has_subnormal && found.is_zero();
                assert!(
                    found == expected || found.is_nan() && expected.is_nan() || is_flushed,
                    "{name} {{{attributes}}} of the {from} {bits:#x} gives {found:?}, not {expected:?}, on {target:?} with {choices:?}"
                );
            }
        }
    }
}

#[test]
fn mlir_floats() {
    for types in [["f64", "f32"], ["f64", "f16"], ["f32", "f16"], ["f32", "bf16"], ["f64", "bf16"], ["f32", "f8E5M2"]] {
        for mode in MLIR_MODES {
            check(Source::Mlir, "arith.truncf", types, mode);
        }
    }
}

#[test]
fn mlir_integers() {
    for types in [["i32", "f32"], ["i64", "f32"], ["i64", "f64"], ["i32", "f16"], ["i64", "bf16"]] {
        for name in ["arith.sitofp", "arith.uitofp"] {
            check(Source::Mlir, name, types, MLIR_MODES[0]);
        }
    }
}

#[test]
fn opencl_floats() {
    for types in [["f64", "f32"], ["f64", "f16"], ["f32", "f16"]] {
        for mode in OPENCL_MODES {
            check(Source::OpenCl, "spirv.FConvert", types, mode);
        }
    }
}

#[test]
fn opencl_integers() {
    for types in [["i32", "f32"], ["i64", "f32"], ["i64", "f64"], ["i32", "f16"]] {
        for name in ["spirv.ConvertSToF", "spirv.ConvertUToF"] {
            for mode in OPENCL_MODES {
                check(Source::OpenCl, name, types, mode);
            }
        }
    }
}
