//! What the ops compute, against Rust's own arithmetic.

use spirula::eval::{Datum, Halt, Interpreter};
use spirula::num::Float;

use spirula_tests::interpreted::{call, int, parse};

const EDGES: [i8; 14] = [0, 1, 2, 3, 7, 8, 64, 100, 127, -128, -127, -7, -2, -1];

/// `None` is undefined behaviour, and `Some(None)` poison.
type Model = fn(i8, i8) -> Option<Option<i8>>;

#[test]
fn integer_ops_match_rust() {
    fn unsigned(a: i8, b: i8, op: fn(u8, u8) -> Option<u8>) -> Option<i8> {
        op(a as u8, b as u8).map(|result| result as i8)
    }
    fn rounded(a: i8, b: i8, round: fn(f64) -> f64) -> Option<Option<i8>> {
        a.checked_div(b).map(|_| Some(round(f64::from(a) / f64::from(b)) as i8))
    }
    let models: &[(&str, &str, Model)] = &[
        ("arith.addi", "", |a, b| Some(Some(a.wrapping_add(b)))),
        ("arith.addi", "overflow<nsw>", |a, b| Some(a.checked_add(b))),
        ("arith.subi", "overflow<nuw>", |a, b| Some(unsigned(a, b, u8::checked_sub))),
        ("arith.muli", "overflow<nsw, nuw>", |a, b| Some(a.checked_mul(b).and(unsigned(a, b, u8::checked_mul)))),
        ("arith.divsi", "", |a, b| a.checked_div(b).map(Some)),
        ("arith.divsi", "exact", |a, b| a.checked_div(b).map(|quotient| (a % b == 0).then_some(quotient))),
        ("arith.divui", "", |a, b| unsigned(a, b, u8::checked_div).map(Some)),
        ("arith.ceildivui", "", |a, b| unsigned(a, b, |a, b| (b != 0).then(|| a.div_ceil(b))).map(Some)),
        ("arith.ceildivsi", "", |a, b| rounded(a, b, f64::ceil)),
        ("arith.floordivsi", "", |a, b| rounded(a, b, f64::floor)),
        ("arith.remsi", "", |a, b| (b != 0).then(|| Some(a.wrapping_rem(b)))),
        ("arith.remui", "", |a, b| unsigned(a, b, u8::checked_rem).map(Some)),
        ("arith.shli", "", |a, b| Some(a.checked_shl(b as u32))),
        ("arith.shli", "overflow<nsw>", |a, b| Some(a.checked_shl(b as u32).filter(|shifted| shifted >> b == a))),
        ("arith.shrsi", "", |a, b| Some(a.checked_shr(b as u32))),
        ("arith.shrui", "exact", |a, b| Some(unsigned(a, b, |a, b| a.checked_shr(b.into()).filter(|r| r << b == a)))),
        ("arith.minsi", "", |a, b| Some(Some(a.min(b)))),
        ("arith.maxui", "", |a, b| Some(unsigned(a, b, |a, b| Some(a.max(b))))),
        ("math.ipowi", "", |a, b| match (a, u32::try_from(b)) {
            (_, Ok(exponent)) => Some(Some(a.wrapping_pow(exponent))),
            (0, _) => Some(None),
            _ => Some(Some(f64::from(a).powi(b.into()) as i8)),
        }),
    ];
    for (op, flags, model) in models {
        let module =
            parse(&format!("func.func @f(%a: i8, %b: i8) -> i8 {{ %r = {op} %a, %b {flags} : i8\n return %r : i8 }}"));
        for (a, b) in EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b))) {
            let expected = model(a, b).map(|result| vec![result.map_or(Datum::Poison, |result| int(8, result.into()))]);
            let found = call(&module, "f", &[a.into(), b.into()]);
            assert!(matches!(found, Ok(_) | Err(Halt::Undefined(_))));
            assert_eq!(found.ok(), expected, "{op} {a}, {b} {flags}");
        }
    }
}

const FLOATS: [f32; 10] = [0.0, -0.0, 1.0, -2.5, 0.1, 1e-45, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];

/// Checks the op, which takes `%a` and `%b` and gives `ty`, on every pair of `FLOATS`.
fn check_floats(op: &str, ty: &str, model: impl Fn(f32, f32) -> Datum) {
    let module = parse(&format!("func.func @f(%a: f32, %b: f32) -> {ty} {{ %r = {op} : f32\n return %r : {ty} }}"));
    for (a, b) in FLOATS.into_iter().flat_map(|a| FLOATS.map(|b| (a, b))) {
        let found = &Interpreter::default().run(&module, "f", &[a, b].map(|x| Float::from(x).into())).unwrap()[0];
        assert!(found.refines(&model(a, b)) && model(a, b).refines(found), "{op} on {a}, {b} gave {found:?}");
    }
}

#[test]
fn float_ops_match_rust() {
    let float = |x: f32| Datum::Float(x.into());
    check_floats("arith.addf %a, %b", "f32", |a, b| float(a + b));
    check_floats("arith.subf %a, %b", "f32", |a, b| float(a - b));
    check_floats("arith.mulf %a, %b", "f32", |a, b| float(a * b));
    check_floats("arith.divf %a, %b", "f32", |a, b| float(a / b));
    check_floats("arith.remf %a, %b", "f32", |a, b| float(a % b));
    check_floats("math.fma %a, %b, %a", "f32", |a, b| float(a.mul_add(b, a)));
    check_floats("math.copysign %a, %b", "f32", |a, b| float(a.copysign(b)));
    check_floats("math.sqrt %a", "f32", |a, _| float(a.sqrt()));
    check_floats("math.round %a", "f32", |a, _| float(a.round()));
    check_floats("math.roundeven %a", "f32", |a, _| float(a.round_ties_even()));
    check_floats("math.isnormal %a", "i1", |a, _| a.is_normal().into());
    check_floats("arith.addf %a, %b fastmath<nnan,ninf>", "f32", |a, b| {
        if [a, b, a + b].iter().all(|x| x.is_finite()) { float(a + b) } else { Datum::Poison }
    });
}

#[test]
fn float_predicates_match_rust() {
    type Holds = fn(&f32, &f32) -> bool;
    let orders: [(&str, Holds); 6] = [
        ("eq", f32::eq),
        ("ne", |a, b| a.lt(b) || a.gt(b)),
        ("lt", f32::lt),
        ("le", f32::le),
        ("gt", f32::gt),
        ("ge", f32::ge),
    ];
    let unordered = |a: f32, b: f32| a.is_nan() || b.is_nan();
    for (name, holds) in orders {
        check_floats(&format!("arith.cmpf o{name}, %a, %b"), "i1", |a, b| holds(&a, &b).into());
        check_floats(&format!("arith.cmpf u{name}, %a, %b"), "i1", |a, b| (holds(&a, &b) || unordered(a, b)).into());
    }
    check_floats("arith.cmpf uno, %a, %b", "i1", |a, b| unordered(a, b).into());
    check_floats("arith.cmpf ord, %a, %b", "i1", |a, b| (!unordered(a, b)).into());
}
