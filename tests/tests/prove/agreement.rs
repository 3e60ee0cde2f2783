//! The symbolic reading of each op, operator and standard native agrees with the concrete one, on seeded inputs.
//!
//! Each comparison is a rule that is proved exactly if the two agree.

use std::sync::{Arc, RwLock};

use fastrand::Rng;
use spirula::eval::{Datum, Inputs, Stop};
use spirula::num::{Float, Int};
use spirula::rules::{Checker, Proof, Proofs, Prover, RuleSet};
use spirula::{Attr, Context, Dialect, OpDef, OpKind, Traits, Type};
use spirula_opt::Tool;

use crate::{assert_all, checker, load};

/// Most ops refuse most of the types that they are offered, so nothing is sampled or drawn.
fn prove(checker: Checker) -> Proofs {
    Prover::new([checker.cases(0)]).instances(0).run().unwrap()
}

/// The operand and result types that each op is offered.
#[rustfmt::skip]
const SIGNATURES: &[(&[&str], &[&str])] = &[
    (&["i32"], &["i32"]), (&["i1"], &["i1"]), (&["i8"], &["i32"]), (&["i32"], &["i8"]), (&["i8"], &["index"]),
    (&["f16"], &["f16"]), (&["f32"], &["i1"]), (&["f16"], &["f32"]), (&["f32"], &["f16"]), (&["f32"], &["i32"]),
    (&["f16"], &["i8"]), (&["i32"], &["f16"]), (&["i32"], &["f32"]), (&["vector<2xi1>"], &["i1"]),
    (&["f32"], &["f8E4M3FN"]), (&["vector<2xi32>"], &["f64"]), (&["f64"], &["vector<2xi32>"]), (&["vector<2xf32>"], &["i32"]), (&["i32"], &["vector<2xf32>"]),
    (&["i8", "i8"], &["i8"]), (&["i1", "i1"], &["i1"]), (&["i8", "i8"], &["i1"]),
    (&["i8", "i8"], &["i16"]), (&["i8", "i8"], &["i8", "i8"]), (&["i8", "i8"], &["i8", "i1"]),
    (&["index", "index"], &["index"]), (&["index", "index"], &["i1"]),
    (&["f16", "f16"], &["f16"]), (&["f32", "f32"], &["i1"]), (&["f16", "i8"], &["f16"]),
    (&["vector<2xi8>", "i8"], &["i8"]), (&["vector<2xf16>", "f16"], &["vector<2xf16>"]), (&["vector<2xf16>", "vector<2xf16>"], &["f16"]),
    (&["i8", "i8", "i8"], &["i8"]), (&["f16", "f16", "f16"], &["f16"]), (&["i1", "i8", "i8"], &["i8"]),
    (&["vector<2xi8>", "i8", "i8"], &["vector<2xi8>"]),
    (&["i8", "i8", "i8", "i8"], &["i8"]),
];

/// The attributes that an op is given one at a time, if it has them.
const KEYWORDS: &[(&str, &str)] = &[
    ("predicate", "eq ne slt sle sgt sge ult ule ugt uge false oeq ogt oge olt ole one ord ueq une uno true"),
    ("pred", "eq ne slt sle sgt sge ult ule ugt uge"),
    ("overflowFlags", "nsw nuw"),
    ("fastmath", "nnan ninf"),
    ("roundingmode", "downward upward toward_zero to_nearest_away"),
];

/// One op at one set of types. The rules for it pick one of 8 seeded inputs by a symbolic `i3`.
struct Case {
    kind: OpKind,
    attrs: Attr,
    operands: Vec<Type>,
    results: Vec<Type>,
}

fn draw(cx: &Context, rng: &mut Rng, ty: Type) -> Datum {
    let element = ty.element(cx);
    if element != ty {
        return Datum::list((0..2).map(|_| draw(cx, rng, element)).collect());
    }
    if rng.u8(..16) == 0 {
        return Datum::Poison;
    }
    if let Some(kind) = ty.float_kind(cx) {
        let edges = [
            0.0,
            -0.0,
            0.5,
            -1.5,
            2.5,
            1.0,
            127.5,
            -128.5,
            256.0,
            65504.0,
            3e9,
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::NAN,
        ];
        let edge = Float::from_f64(kind, edges[rng.usize(..edges.len())]);
        return if rng.u8(..3) == 0 { Float::from_bits(kind, rng.u128(..)) } else { edge }.into();
    }
    draw_int(rng, ty.bit_width(cx).unwrap_or(64)).into()
}

fn draw_int(rng: &mut Rng, width: u32) -> Int {
    let top = 1 << (width - 1);
    let edges = [
        0,
        1,
        u128::MAX,
        top,
        top - 1,
        width.into(),
        rng.u128(..8),
        rng.u128(..8),
        1 << rng.u32(..width),
        rng.u128(..),
        rng.u128(..),
    ];
    Int::from_u128(width, edges[rng.usize(..edges.len())])
}

/// The operand or result at `place` in the seeded run `seed` of a case, worked out on concrete numbers.
fn concrete(cx: &Context, case: &Case, seed: u64, place: usize, index_width: u32) -> Result<Datum, Stop> {
    let mut rng = Rng::with_seed(seed);
    for _ in 0..100 {
        let fitted = |datum: Datum, ty| if ty == Type::INDEX { datum.resize_ints(index_width) } else { datum };
        let operands = Vec::from_iter(case.operands.iter().map(|&ty| fitted(draw(cx, &mut rng, ty), ty)));
        let inputs = Inputs::new(cx, case.kind, case.attrs, &case.operands, &case.results, &operands);
        match (inputs.with_index_width(index_width).evaluate(), operands.get(place)) {
            (Err(Stop::Unknown), _) => {}
            (_, Some(operand)) => return Ok(operand.clone()),
            (results, None) => return Ok(results?.swap_remove(place - operands.len())),
        }
    }
    Err(Stop::Unknown)
}

fn probe_dialect(cases: Arc<RwLock<Vec<Case>>>) -> Dialect {
    let value = OpDef::new("probe.value")
        .signature("(run: any) {case: i64, place: i64} -> (result: any)")
        .traits(Traits::NO_EFFECT);
    Dialect::new("probe").ops([value.evaluate(move |inputs| {
        let number = |name| inputs.attr(name).and_then(|attr| attr.as_int(inputs.cx())).unwrap() as usize;
        let run = inputs.operands()[0].as_int().map_or(0, |run| run.to_u64().unwrap());
        let case = &cases.read().unwrap()[number("case")];
        let seed = number("case") as u64 * 8 + run;
        Ok(vec![concrete(inputs.cx(), case, seed, number("place"), inputs.index_width().unwrap())?])
    })])
}

/// The rule that the op gives its concrete results, and the rule that those give the op. Refinement both ways is equality.
fn rules_for(name: &str, number: usize, attrs: &str, (operands, results): (&[&str], &[&str])) -> [String; 2] {
    let spell = |ty: &str| ty.replace("<2x", "<2, ");
    let probe = |run: &str, place: usize, ty: &str| {
        format!("probe.value({run}) {{case: {number}, place: {place}}} : {}", spell(ty))
    };
    let op = |run: &str| {
        let operands = Vec::from_iter(operands.iter().enumerate().map(|(place, ty)| probe(run, place, ty)));
        let types = Vec::from_iter(results.iter().map(|ty| spell(ty))).join(", ");
        format!(
            "{name}({}) {attrs} : {}",
            operands.join(", "),
            if results.len() > 1 { format!("({types})") } else { types }
        )
    };
    let places = || results.iter().enumerate().map(|(index, ty)| (index, operands.len() + index, ty));
    let given = Vec::from_iter(places().map(|(_, place, ty)| probe("run", place, ty))).join(", ");
    let backward = places().map(|(index, place, ty)| {
        format!("rule back{number}: {} => {{ let all = {}; all#{index} }};\n", probe("run : i3", place, ty), op("run"))
    });
    [format!("rule case{number}: {} => ({given});\n", op("run : i3")), backward.collect()]
}

#[test]
#[ignore = "needs z3"]
fn each_op_means_the_same_on_symbolic_numbers() {
    let cases = Arc::<RwLock<Vec<Case>>>::default();
    let shared = cases.clone();
    let cx = Tool::default().dialect(move || probe_dialect(shared.clone())).context();
    let types = |names: &[&str]| Vec::from_iter(names.iter().map(|name| spirula::text::parse_type(&cx, name).unwrap()));
    let mut forward = RuleSet::new(&cx);
    let mut loaded = Vec::new();
    let computes =
        |def: &&OpDef| def.has(Traits::NO_EFFECT) && !def.has(Traits::CONSTANT) && !def.name().starts_with("probe");
    for def in cx.op_defs().iter().filter(computes) {
        let mut variants = vec![(Attr::EMPTY_DICT, String::new())];
        variants.push((Attr::EMPTY_DICT.with(&cx, "isExact", Attr::UNIT), "{isExact: true}".into()));
        variants.truncate(
            if ["divui", "divsi", "shrui", "shrsi"].iter().any(|name| def.name() == format!("arith.{name}")) {
                2
            } else {
                1
            },
        );
        // What the pattern leaves out would be enumerated, so the plain op has to say that it is plain.
        let mut plain = Vec::from_iter(variants.get(1).map(|_| "isExact: none"));
        plain.extend(cx.keyword_attr(def.kind(), "roundingmode", "upward").map(|_| "roundingmode: none"));
        variants[0].1 = if plain.is_empty() { String::new() } else { format!("{{{}}}", plain.join(", ")) };
        for (key, keyword) in
            KEYWORDS.iter().flat_map(|(key, keywords)| keywords.split(' ').map(move |keyword| (*key, keyword)))
        {
            let Some(attr) = cx.keyword_attr(def.kind(), key, keyword) else { continue };
            let others = plain.iter().filter(|other| !other.starts_with(key)).map(|other| format!(", {other}"));
            let text = format!("{{{key}: \"{keyword}\"{}}}", String::from_iter(others));
            variants.push((Attr::EMPTY_DICT.with(&cx, key, attr), text));
        }
        let needs_predicate = variants.iter().any(|variant| variant.1.contains("pred"));
        for (attrs, text) in variants.iter().filter(|variant| !needs_predicate || variant.1.contains("pred")) {
            for &signature in SIGNATURES {
                let number = cases.read().unwrap().len();
                let [there, back] = rules_for(def.name(), number, text, signature);
                if forward.load("ops.rules", &there).is_ok() {
                    let case = Case {
                        kind: def.kind(),
                        attrs: *attrs,
                        operands: types(signature.0),
                        results: types(signature.1),
                    };
                    cases.write().unwrap().push(case);
                    loaded.push((def.name(), there, back));
                }
            }
        }
    }

    let proofs = prove(checker(&cx, &forward));
    let text = proofs.to_string();
    let lines = std::collections::HashMap::<_, _>::from_iter(
        text.lines().filter_map(|line| Some((line.split('`').nth(1)?, line))),
    );
    let mut backward = RuleSet::new(&cx);
    let mut agreeing = std::collections::BTreeSet::new();
    let mut disagreeing = String::new();
    for ((op, there, back), (name, verdict)) in loaded.iter().zip(proofs.verdicts()) {
        let has_no_proof = [
            "cannot be evaluated",
            "none of the types",
            "has no formula",
            "cannot be listed",
            "any number of",
            "no known result",
        ];
        if verdict == Proof::Proved {
            backward.load("ops.rules", back).unwrap();
            agreeing.insert(*op);
        } else if !has_no_proof.iter().any(|reason| lines[name].contains(reason)) {
            disagreeing += &format!("{there}{}\n", lines[name]);
        }
    }
    assert!(disagreeing.is_empty(), "{disagreeing}");
    let proofs = prove(checker(&cx, &backward));
    let text = proofs.to_string();
    assert!(proofs.is_ok(), "{}", Vec::from_iter(text.lines().filter(|line| !line.contains("is proved"))).join("\n"));

    println!("{} ops agree in {} cases", agreeing.len(), proofs.verdicts().len());
    let without_formula = ["arith.remf", "arith.scaling_extf", "arith.scaling_truncf", "index.sizeof"];
    let is_basic = |def: &&OpDef| def.name().starts_with("arith.") || def.name().starts_with("index.");
    for def in cx.op_defs().iter().filter(computes).filter(is_basic) {
        assert_eq!(agreeing.contains(def.name()), !without_formula.contains(&def.name()), "{}", def.name());
    }
    assert!(agreeing.len() >= 200, "{agreeing:?}");
}

/// Expressions over two constants `a` and `b` of one integer type.
#[rustfmt::skip]
const ON_INTEGERS: &[&str] = &[
    "a + b", "a - b", "a * b", "a & b", "a | b", "a ^ b", "~a", "-a", "a << b", "a << signed(b)", "a + signed(b)", "unsigned(a) - b",
    "a == b", "a == signed(b)", "unsigned(a) + 1 != b", "signed(a) == unsigned(b)", "3 << b",
    "signed(a) + unsigned(b)", "signed(a) - signed(b)", "signed(a) * signed(b)", "signed(a) / signed(b)", "signed(a) % signed(b)",
    "unsigned(a) / signed(b)", "signed(a) << signed(b)", "1 << unsigned(b)", "signed(a) >> signed(b)", "unsigned(a) >> 3",
    "signed(a) & unsigned(b)", "signed(a) | 5", "signed(a) ^ signed(b)", "-signed(a)", "~unsigned(a)",
    "signed(a) < signed(b)", "unsigned(a) <= signed(b)", "signed(a) > 3", "unsigned(a) >= unsigned(b)",
    "wrap(a, i3)", "wrap(a, i200)", "wrap(signed(a) - 9, i5)", "exact_log2(a)", "exact_log2(signed(a) + 1)", "popcount(a)",
    "popcount(signed(a))", "leading_zeros(a)", "trailing_zeros(a)", "trailing_zeros(unsigned(a))", "min(a, 5)",
    "min(signed(a), signed(b))", "max(signed(a), unsigned(b))", "abs(a)", "abs(signed(a))", "to_bits(from_bits(signed(a), f16))",
];

/// Expressions over two `f16` constants `x` and `y`.
#[rustfmt::skip]
const ON_FLOATS: &[&str] = &[
    "number(x + y)", "number(x - 1.5)", "number(x * y)", "number(x / y)", "-x", "abs(x)", "x < y", "x >= y", "x == y", "x != 0",
    "is_nan(x)", "is_inf(x)", "is_negative(x)", "exact_inverse(x)", "to_bits(x)", "number(float(x, bf16))",
];

#[test]
#[ignore = "needs z3"]
fn each_operator_and_native_means_the_same_on_symbolic_constants() {
    let mut rng = Rng::with_seed(18);
    let mut text = String::from("def number(x) = if is_nan(x) then \"nan\" else x;\n");
    let on_floats = ON_FLOATS
        .iter()
        .map(|expr| (format!("{{ let x = from_bits(a, f16); let y = from_bits(b, f16); {expr} }}"), &[16][..]));
    let all = ON_INTEGERS.iter().map(|expr| (expr.to_string(), &[8, 128][..])).chain(on_floats);
    for (number, (expr, widths)) in all.enumerate() {
        text += &format!("def answer{number}(a, b) = if let answer = {expr} then [answer] else [];\n");
        for &width in widths.iter().cycle().take(6) {
            let mut constant = || {
                let halves = [0x3c00, 0x4400, 0x7c00, 0xfc00, 0x7e00, 0x8000];
                let int = if width == 16 && rng.bool() {
                    Int::new(16, halves[rng.usize(..6)])
                } else {
                    draw_int(&mut rng, width)
                };
                let bits = int.to_u128().unwrap();
                format!("(wrap({}, i{width}) << 64 | wrap({}, i{width}))", bits >> 64, bits as u64)
            };
            let (a, b) = (constant(), constant());
            // The guards pin the constants down in a way that leaves them symbolic.
            text += &format!(
                "rule agree{number}: arith.subi(const(a) : i{width}, const(b)) if a - {a} == 0, b - {b} == 0
                    => if answer{number}(a, b) == answer{number}({a}, {b}) then a - b else ~(a - b);\n"
            );
        }
    }
    assert_all(&prove(Checker::new(&load(&text))), Proof::Proved);
}
