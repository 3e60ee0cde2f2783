//! Each integer function and each conversion, on every width, against exact arithmetic.

use std::fmt::Write;

use super::host::{Program, buffer, random};

const COUNT: usize = 256;

#[derive(Clone, Copy)]
struct Integer {
    name: &'static str,
    width: u32,
    is_signed: bool,
}

const NAMES: [&str; 8] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];

impl Integer {
    fn all() -> impl Iterator<Item = Integer> {
        NAMES.into_iter().zip(0..).map(|(name, index)| Integer {
            name,
            width: 8 << (index / 2),
            is_signed: index % 2 == 0,
        })
    }

    fn wrap(self, n: i128) -> i128 {
        let spare = 128 - self.width;
        if self.is_signed { n << spare >> spare } else { self.bits(n) as i128 }
    }

    fn bits(self, n: i128) -> u64 {
        n as u64 & u64::MAX >> (64 - self.width)
    }

    fn saturate(self, n: i128) -> i128 {
        let count = 1 << self.width;
        if self.is_signed { n.clamp(-count / 2, count / 2 - 1) } else { n.clamp(0, count - 1) }
    }

    fn high_product(self, x: i128, y: i128) -> i128 {
        if self.is_signed { (x * y) >> self.width } else { ((x as u128 * y as u128) >> self.width) as i128 }
    }

    fn samples(self, seed: u64) -> Vec<i128> {
        random(seed, COUNT, |rng| match rng.u8(..4) {
            0 => self.wrap(rng.i128(-2..3) + (i128::from(rng.u8(..2)) << (self.width - 1))),
            1 => self.wrap(rng.i128(..) >> rng.u32(64..128)),
            _ => self.wrap(rng.i128(..)),
        })
    }
}

type Function = (&'static str, fn(Integer, [i128; 3]) -> i128);

const FUNCTIONS: &[Function] = &[
    ("abs(x)", |_, [x, ..]| x.abs()),
    ("abs_diff(x, y)", |_, [x, y, _]| (x - y).abs()),
    ("add_sat(x, y)", |t, [x, y, _]| t.saturate(x + y)),
    ("sub_sat(x, y)", |t, [x, y, _]| t.saturate(x - y)),
    ("hadd(x, y)", |_, [x, y, _]| (x + y) >> 1),
    ("rhadd(x, y)", |_, [x, y, _]| (x + y + 1) >> 1),
    ("max(x, y)", |_, [x, y, _]| x.max(y)),
    ("min(x, y)", |_, [x, y, _]| x.min(y)),
    ("clamp(x, min(y, z), max(y, z))", |_, [x, y, z]| x.clamp(y.min(z), y.max(z))),
    ("clz(x)", |t, [x, ..]| (t.bits(x).leading_zeros() + t.width - 64).into()),
    ("ctz(x)", |t, [x, ..]| t.bits(x).trailing_zeros().min(t.width).into()),
    ("popcount(x)", |t, [x, ..]| t.bits(x).count_ones().into()),
    ("mul_hi(x, y)", |t, [x, y, _]| t.high_product(x, y)),
    ("mad_hi(x, y, z)", |t, [x, y, z]| t.high_product(x, y) + z),
    ("mad_sat(x, y, z)", |t, [x, y, z]| t.saturate(x.saturating_mul(y).saturating_add(z))),
    ("rotate(x, y)", |t, [x, y, _]| {
        let shifted = u128::from(t.bits(x)) << (t.bits(y) % u64::from(t.width));
        (shifted | shifted >> t.width) as i128
    }),
    ("bitselect(x, y, z)", |_, [x, y, z]| x & !z | y & z),
    ("select(x, y, z)", |t, [x, y, z]| if t.bits(z) >> (t.width - 1) == 1 { y } else { x }),
    ("x % (y & (S)~1 | (S)2)", |_, [x, y, _]| x % (y & !1 | 2)),
];

/// The little-endian bytes of numbers of a type.
fn packed(ty: Integer, numbers: impl IntoIterator<Item = i128>) -> Vec<u8> {
    numbers.into_iter().flat_map(|n| n.to_le_bytes().into_iter().take(ty.width as usize / 8)).collect()
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn integer_functions_are_exact() {
    for (ty, lanes) in Integer::all().zip([8, 2, 4, 16, 2, 8, 8, 2]) {
        let (name, groups) = (ty.name, COUNT / lanes);
        let mut source =
            format!("typedef {name} S; typedef {name}{lanes} T; kernel void k(global T *out, global T *in) {{\n");
        _ = writeln!(source, "int i = get_global_id(0); T x = in[i], y = in[i + {groups}], z = in[i + 2 * {groups}];");
        for (index, (call, _)) in FUNCTIONS.iter().enumerate() {
            _ = writeln!(source, "out[i + {index} * {groups}] = as_{name}{lanes}({call});");
        }
        let [x, y, z] = [1, 2, 3].map(|seed| ty.samples(seed));
        let size = COUNT * ty.width as usize / 8;
        let arguments = [buffer(&vec![0_u8; size * FUNCTIONS.len()]), buffer(&packed(ty, [&x[..], &y, &z].concat()))];
        let out = Program::new(&(source + "}"), &["-O2", "-cl-std=CL2.0"], "")
            .run("k", &arguments, groups as u32, 1)
            .read::<u8>(0);
        for ((call, function), actual) in FUNCTIONS.iter().zip(out.chunks(size)) {
            assert_eq!(actual, packed(ty, (0..COUNT).map(|i| function(ty, [x[i], y[i], z[i]]))), "{call} on {name}");
        }
    }
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn functions_of_one_width_and_saturated_integers() {
    let source = "kernel void k(global long *out, int x, int y) {
          long each[] = {mul24(x, y), mad24(x, y, 1), mul24((uint)y, 2u), mad24((uint)y, 2u, 1u), upsample(x, (uint)y), upsample((uchar)x, (uchar)y),
                        convert_uchar_sat(x), convert_uchar_sat(y), convert_char_sat((uint)y), convert_ushort_sat(y << 8), convert_uint_sat(x),
                        convert_int_sat((uint)x), select(x, y, y), any(x), all((int2)(x, y))};
          for (int i = 0; i < 15; i++) out[i] = each[i];
        }";
    let results = Program::new(source, &["-O2"], "").run(
        "k",
        &[buffer(&[0_i64; 15]), super::host::value(-3), super::host::value(300)],
        1,
        1,
    );
    assert_eq!(
        results.read::<i64>(0),
        [-900, -899, 600, 601, (-3 << 32) + 300, 0xfd2c, 0, 255, 127, 65535, 0, 0x7fff_ffff, 300, 1, 0]
    );
}

type Round = fn(f64) -> f64;

const MODES: [(&str, Round); 4] =
    [("rte", f64::round_ties_even), ("rtz", f64::trunc), ("rtp", f64::ceil), ("rtn", f64::floor)];

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn floats_become_integers_by_each_mode() {
    let special = [
        f32::NAN,
        f32::INFINITY,
        -f32::INFINITY,
        0.5,
        -0.5,
        1.5,
        2.5,
        127.5,
        -128.5,
        255.5,
        2_147_483_648.0,
        -2_147_483_648.0,
    ];
    let inputs = [&special[..], &random(1, COUNT - 12, |rng| (rng.f32() - 0.5) * 2_f32.powi(rng.i32(0..70)))].concat();
    let cases: Vec<_> = Integer::all().flat_map(|ty| MODES.map(|mode| (ty, mode))).collect();
    let mut source = "kernel void k(global long *out, global float *in) { int i = get_global_id(0);".to_owned();
    for (index, (ty, (mode, _))) in cases.iter().enumerate() {
        _ = writeln!(source, "out[i + {index} * {COUNT}] = convert_{}_sat_{mode}(in[i]);", ty.name);
    }
    let arguments = [buffer(&vec![0_i64; COUNT * cases.len()]), buffer(&inputs)];
    let out = Program::new(&(source + "}"), &["-O2"], "").run("k", &arguments, COUNT as u32, 1).read::<i64>(0);
    for ((ty, (mode, round)), actual) in cases.into_iter().zip(out.chunks(COUNT)) {
        assert_eq!(
            actual,
            Vec::from_iter(inputs.iter().map(|&x| ty.saturate(round(x.into()) as i128) as i64)),
            "{} {mode}",
            ty.name
        );
    }
}

/// `x` rounded to so many significant bits, and to a multiple of `least`.
fn rounded(x: f64, bits: i32, least: f64, round: Round) -> f64 {
    let unit = libm::ldexp(1.0, libm::frexp(x).1 - bits).max(least);
    round(x / unit) * unit
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn numbers_become_floats_by_each_mode() {
    let special =
        [0.0, 65504.0, 65519.0, 65520.0, -1e6, 6e-8, -2e-8, 2_147_483_647.0, -2_147_483_647.0, 1.0 + 1.0 / 2048.0];
    let inputs =
        [&special[..], &random(2, COUNT - 10, |rng| (rng.f64() - 0.5) * 2_f64.powi(rng.i32(-26..32)))].concat();
    for (mode, round) in MODES {
        let source = format!(
            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable
            kernel void k(global float4 *out, global double *in, global half *halves) {{
              int i = get_global_id(0);
              vstore_half_{mode}(in[i], 2 * i, halves);
              vstore_half_{mode}((float)in[i], 2 * i + 1, halves);
              out[i] = (float4)(convert_float_{mode}(convert_double(in[i])), convert_float_{mode}((int)convert_double_{mode}((long)in[i])), vload_half2(i, halves));
            }}"
        );
        let arguments = [buffer(&[0_f32; COUNT * 4]), buffer(&inputs), buffer(&[0_u16; COUNT * 2])];
        let out = Program::new(&source, &["-O2"], "").run("k", &arguments, COUNT as u32, 1).read::<f32>(0);
        let half = |x: f64| match rounded(x, 11, 2_f64.powi(-24), round) {
            big if big.abs() > 65504.0 && round(0.75_f64.copysign(x)) == 0.0 => 65504_f64.copysign(x),
            big if big.abs() > 65504.0 => f64::INFINITY.copysign(x),
            near => near,
        };
        for (&x, actual) in inputs.iter().zip(out.chunks(4)) {
            let expected =
                [rounded(x, 24, 0.0, round), rounded(x.trunc(), 24, 0.0, round), half(x), half(f64::from(x as f32))];
            assert_eq!(actual, expected.map(|number| number as f32), "{x} {mode}");
        }
    }
}
