//! Our floats against LLVM's, as `rustc_apfloat` ports them: every operation, in every format and mode that both have.

use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as Oracle, FloatConvert, Round, Status};
use spirula::num::{Float, FloatKind, Int, Rounding, Sign};

const CASES: usize = 1500;

const MODES: [(Rounding, Round); 5] = [
    (Rounding::NearestEven, Round::NearestTiesToEven),
    (Rounding::NearestAway, Round::NearestTiesToAway),
    (Rounding::TowardZero, Round::TowardZero),
    (Rounding::Up, Round::TowardPositive),
    (Rounding::Down, Round::TowardNegative),
];

/// A number that is often special, tiny or huge, and otherwise near enough to 1 for sums to cancel and ties to occur.
fn sample<F: Oracle>(rng: &mut fastrand::Rng) -> F {
    let significand = F::from_u128(rng.u128(..) >> rng.u32(128 - F::PRECISION as u32..128)).value;
    let special = [F::ZERO, F::SMALLEST, F::smallest_normalized(), F::largest(), F::largest().next_up().value, F::NAN];
    let magnitude = match rng.u32(..8) {
        0 => special[rng.usize(..special.len())],
        1..=2 => significand.frexp(&mut 0).scalbn(rng.i32(F::MIN_EXP - F::PRECISION as i32..=F::MAX_EXP + 1)),
        _ => significand.frexp(&mut 0).scalbn(rng.i32(-4..8)),
    };
    if rng.bool() { -magnitude } else { magnitude }
}

/// Any NaN agrees with any other. Where a format lacks the infinity that an exact result would be, LLVM gives a NaN and
/// we give no result, so that nothing is folded.
fn agrees<F: Oracle>(ours: Option<Float>, expected: F) -> bool {
    match ours {
        Some(ours) if expected.is_nan() => ours.is_nan(),
        Some(ours) => ours.bits() == expected.to_bits(),
        None => expected.is_nan() && !F::INFINITY.is_infinite(),
    }
}

fn check<F: Oracle + FloatConvert<Half> + FloatConvert<Double>>(kind: FloatKind)
where
    Double: FloatConvert<F>,
{
    let mut rng = fastrand::Rng::with_seed(1);
    // In a format without infinity, the oracle rounds a negative overflow up where it is told to round down.
    let modes = if kind.has_infinity() { &MODES[..] } else { &MODES[..3] };
    for _ in 0..CASES {
        let [x, y, z] = [(); 3].map(|()| sample::<F>(&mut rng));
        let [a, b, c] = [x, y, z].map(|number| Float::from_bits(kind, number.to_bits()));
        let (rounding, round) = modes[rng.usize(..modes.len())];
        let integer = rng.i64(..) >> rng.u32(..64);
        let text = format!("{}.{}e{}", rng.u32(..1000), rng.u64(..), rng.i32(-45..40));
        // MLIR rounds a literal to `f64` first.
        let literal: F = text.parse::<Double>().ok().unwrap().convert(&mut false).value;
        let whole = x.to_i128_r(32, round, &mut false);
        let whole = (!whole.status.contains(Status::INVALID_OP)).then(|| Int::new(32, whole.value as i64));

        let outcomes = [
            ("add", agrees(a.add(b, rounding), x.add_r(y, round).value)),
            ("sub", agrees(a.sub(b, rounding), x.sub_r(y, round).value)),
            ("mul", agrees(a.mul(b, rounding), x.mul_r(y, round).value)),
            ("div", agrees(a.div(b, rounding), x.div_r(y, round).value)),
            ("mul_add", agrees(a.mul_add(b, c, rounding), x.mul_add_r(y, z, round).value)),
            ("remainder", agrees(a.remainder(b), x.c_fmod(y).value)),
            ("round", agrees(a.round_to_integral(rounding), x.round_to_integral(round).value)),
            ("minimum", agrees(Some(a.minimum(b)), x.minimum(y))),
            ("maximum", agrees(Some(a.maximum(b)), x.maximum(y))),
            ("compare", a.compare(b) == x.partial_cmp(&y)),
            ("to f16", agrees::<Half>(a.convert(FloatKind::F16, rounding), x.convert_r(round, &mut false).value)),
            ("to f64", agrees::<Double>(a.convert(FloatKind::F64, rounding), x.convert_r(round, &mut false).value)),
            ("to i32", a.to_int(32, Sign::Signed, rounding) == whole),
            (
                "from i64",
                agrees(
                    Float::from_int(kind, &Int::new(64, integer), Sign::Signed, rounding),
                    F::from_i128_r(integer.into(), round).value,
                ),
            ),
            ("parse", agrees(Float::parse(kind, &text), literal)),
        ];
        for (operation, is_right) in outcomes {
            assert!(is_right, "{kind:?} {operation} {rounding:?}: {x}, {y}, {z}; {integer}; {text}");
        }
    }
}

#[test]
fn the_ieee_formats_agree() {
    check::<Half>(FloatKind::F16);
    check::<Single>(FloatKind::F32);
    check::<Double>(FloatKind::F64);
    check::<Quad>(FloatKind::F128);
}

#[test]
fn the_other_formats_agree() {
    check::<BFloat>(FloatKind::BF16);
    check::<Float8E5M2>(FloatKind::F8E5M2);
    check::<Float8E4M3FN>(FloatKind::F8E4M3FN);
    check::<X87DoubleExtended>(FloatKind::F80);
}
