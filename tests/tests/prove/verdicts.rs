//! Right rules are proved, wrong ones are refuted, and what is not modelled is never called proved.

use spirula::convert::TypeConverter;
use spirula::num::{Int, Sign};
use spirula::rules::{Checker, Proof, Proofs, Prover, RuleSet};
use spirula::{Context, Dialect, Traits, Type, Value, View};
use spirula_opt::Tool;

use crate::{assert_all, load, prove};

fn proofs(text: &str) -> Proofs {
    prove(Checker::new(&load(text)))
}

#[test]
#[ignore = "needs z3"]
fn right_rules_on_integers_are_proved() {
    let proofs = proofs(
        r#"
        rule bits: arith.andi(arith.xori(x, -1), arith.xori(y, -1)) => arith.xori(arith.ori(x, y), -1);
        rule drops_poison: arith.muli(_, 0) => 0;
        rule drops_division: arith.remui(x : i8, x) => 0;
        rule uses_flag: arith.shrui(arith.shli(x : i16, n) {overflowFlags: f}, n) if has_flag(f, "nuw") => x;
        rule power: arith.muli(x : i32, const(c)) if let k = exact_log2(c) => arith.shli(x, k);
        rule shifts: arith.shrui(arith.shrui(x : i8, const(a)), const(b))
            => if unsigned(a) + unsigned(b) < width(x) then arith.shrui(x, unsigned(a) + unsigned(b)) else 0;
        rule predicates: arith.select(arith.cmpi(x, y) {predicate: "ult" | "ule"}, x, y) => arith.minui(x, y);
        rule known_bits: arith.andi(x, const(c)) if known_zeros(x) & c == c => 0;
        rule known_range: arith.minui(x : i8, const(c)) if let [_, most] = unsigned_range(x), most <= unsigned(c) => x;
        rule same_value: arith.subi(x, y) if x == y => 0;
        rule unused: sum @ arith.addui_extended(x, y) if is_unused(sum#1) => (arith.addi(x, y), false);
        rule casts: arith.trunci(arith.extsi(x : t)) : t => x;
        rule wide_index: arith.shrui(arith.shrui(x : index, 20), 20) => arith.shrui(x, 40);
        rule on_index: index.sub(index.add(x, y), y) => x;
        "#,
    );
    assert_all(&proofs, Proof::Proved);
    assert!(
        proofs.to_string().contains("`wide_index` is proved for index, but only where `index` has 64 bits"),
        "{proofs}"
    );
    let types = "i1 to i8, i16, i32, i64, i128, index (scalar, vector<2>)";
    assert!(proofs.to_string().contains(&format!("rule `bits` is proved for {types}\n")), "{proofs}");
}

#[test]
#[ignore = "needs z3"]
fn wrong_rules_on_integers_are_refuted() {
    let proofs = proofs(
        r#"
        rule rounding: arith.divsi(x, const(c)) if signed(c) > 0, let k = exact_log2(c) => arith.shrsi(x, k);
        rule one_input: arith.cmpi(arith.muli(x : i32, 40503), 1234567) {predicate: "eq"} => false;
        rule one_predicate: arith.cmpi(x, x) {predicate: p} if p != "uge" => p == "eq" || p == "sle" || p == "sge";
        rule one_width: arith.shrui(x, const(c)) if unsigned(c) >= 64 => 0;
        rule named_width: arith.addi(x, y) => if width(x) == 37 then x else arith.addi(y, x);
        rule past_every_width: arith.addi(x, y) => if width(x) > 200 then x else arith.addi(y, x);
        rule long_vectors: arith.addi(x, y) => if lanes(x) > 4 then x else arith.addi(y, x);
        rule named_length: arith.addi(x, y) => if lanes(x) == 7 then x else arith.addi(y, x);
        rule keeps_flag: arith.addi(arith.addi(x, const(a)) {overflowFlags: f}, const(b)) {overflowFlags: f}
            => arith.addi(x, a + b) {overflowFlags: f};
        rule reuses_flag: arith.select(_, flagged @ arith.addi(x, y), arith.addi(x, y)) => flagged;
        rule more_poison: arith.select(c : i1, x : i1, false) => arith.andi(c, x);
        rule divides_by_zero: arith.xori(x, x) => arith.remui(x, x);
        rule known_bits: arith.andi(x, const(c)) if known_zeros(x) & c != 0 => 0;
        rule no_splat: arith.ori(x, y) if is_const(y), known_ones(y) == 0 => x;
        rule second_result: arith.addui_extended(x, y) => (arith.addi(x, y), false);
        rule narrow_index: index.shru(index.shl(1, const(c)), const(c)) if unsigned(c) == 4 => index.shru(0x100000000, 32);
        rule invalid_ir: arith.extui(x) : t => arith.trunci(x) : t;
        "#,
    );
    assert_all(&proofs, Proof::Wrong);
    assert!(proofs.to_string().contains("where `index` has 32 bits"), "{proofs}");
}

#[test]
#[ignore = "needs z3"]
fn floats_are_exact_but_for_what_a_flag_says() {
    let right = proofs(
        r#"
        rule double: arith.mulf(x : f16, 2.0) => arith.addf(x, x);
        rule negate: arith.negf(arith.negf(x)) => x;
        rule widen: arith.truncf(arith.extf(x : f16) : f32) : f16 => x;
        rule sign_bit: math.absf(x : f32) => arith.bitcast(arith.andi(arith.bitcast(x) : i32, 0x7fffffff)) : f32;
        rule nsz: arith.addf(x : f16, 0.0) {fastmath: f} if has_flag(f, "nsz") => x;
        rule nnan: arith.subf(x : f16, x) {fastmath: f} if has_flag(f, "nnan") => 0.0;
        rule arcp: arith.divf(x : f16, y) {fastmath: "arcp"} => arith.mulf(x, arith.divf(1.0, y));
        rule contract: arith.addf(arith.mulf(x : f16, y) {fastmath: "contract"}, z) {fastmath: "contract"} => math.fma(x, y, z);
        "#,
    );
    assert_all(&right, Proof::Proved);
    let wrong = proofs(
        r#"
        rule double_rounding: arith.truncf(arith.truncf(x : f64) {roundingmode: none} : f32) {roundingmode: none} : f16
            => arith.truncf(x);
        rule signed_zero: arith.addf(x, 0.0) {fastmath: f} if has_flag(f, "nnan") => x;
        rule infinity: arith.subf(x, x) {fastmath: f} if has_flag(f, "reassoc") => 0.0;
        rule zero_by_zero: arith.divf(x, x) {fastmath: f} if has_flag(f, "arcp") => 1.0;
        rule overflow: math.sqrt(arith.mulf(x, x)) {fastmath: f} if has_flag(f, "contract") => math.absf(x);
        rule regroups: arith.addf(arith.addf(x, y) {fastmath: f}, z) {fastmath: f} if has_flag(f, "contract")
            => arith.addf(x, arith.addf(y, z));
        rule half_contracted: arith.addf(arith.mulf(x, y), z) {fastmath: f} if has_flag(f, "contract") => math.fma(x, y, z);
        rule new_flag: arith.subf(x, y) {fastmath: "none"} => arith.subf(x, y) {fastmath: "nsz"};
        "#,
    );
    let verdicts = Vec::from_iter(wrong.verdicts());
    // The interpreter never takes the freedom of `nsz`, so it cannot confirm that.
    assert_eq!(verdicts.last(), Some(&("new_flag", Proof::Unchecked)), "{wrong}");
    assert!(verdicts[..verdicts.len() - 1].iter().all(|verdict| verdict.1 == Proof::Wrong), "{wrong}");
}

#[test]
#[ignore = "needs z3"]
fn a_conversion_may_not_rely_on_spare_bits() {
    let rules = load(
        "convert sum: arith.addi(x : i8, y) => arith.addi(x, y);
         convert masked: arith.shrui(x : i8, y) => arith.shrui(arith.andi(x, 255), arith.andi(y, 255));
         convert unmasked: arith.shrui(x : i8, y) => arith.shrui(x, arith.andi(y, 255));",
    );
    let widen = TypeConverter::new(|_, ty| Ok(if ty == Type::I8 { Type::I32 } else { ty }));
    let proofs = prove(Checker::new(&rules).converting(widen));
    let wanted = [("sum", Proof::Proved), ("masked", Proof::Proved), ("unmasked", Proof::Wrong)];
    assert_eq!(Vec::from_iter(proofs.verdicts()), wanted, "{proofs}");
}

#[test]
#[ignore = "needs z3"]
fn a_region_runs_only_under_its_condition() {
    let right = proofs(
        r#"
        rule to_select: scf.if(c) { scf.yield(a : i8) } { scf.yield(b) } => arith.select(c, a, b);
        rule swap: scf.if(arith.xori(c, true)) yes no if op_count(no) > 0 => scf.if(c) no yes;
        rule taken: scf.if(true) yes _ => inline(yes);
        rule hoist: scf.if(c) { scf.yield(arith.addi(x : i8, y)) } { scf.yield(x) } => arith.addi(x, arith.select(c, y, 0));
        rule sink: scf.if(c) { scf.yield(arith.divui(x : i8, y)) } { scf.yield(z) }
            => scf.if(arith.xori(c, true)) { scf.yield(z) } { scf.yield(arith.divui(x, y)) };
        "#,
    );
    assert_all(&right, Proof::Proved);
    let wrong = proofs(
        r#"
        rule swapped: scf.if(c) { scf.yield(a) } { scf.yield(b) } => arith.select(c, b, a);
        rule not_swapped: scf.if(arith.xori(c, true)) yes no => scf.if(c) yes no;
        rule speculates: scf.if(c) { scf.yield(arith.divui(x : i8, y)) } { scf.yield(x) } => arith.select(c, arith.divui(x, y), x);
        rule branches_on_poison: arith.select(c : i1, x : i8, y) => scf.if(c) { scf.yield(x) } { scf.yield(y) };
        rule one_input: scf.if(c) { scf.yield(x : i32) } { scf.yield(1234567) }
            => arith.select(arith.cmpi(x, 7654321) {predicate: "eq"}, x, arith.select(c, x, 1234567));
        "#,
    );
    assert_all(&wrong, Proof::Wrong);
    let unknown = proofs(
        r#"
        rule drops_effects: scf.if(_) { ...; scf.yield(a : i8) } { ...; scf.yield(a) } => a;
        rule trades_effects: scf.if(c) yes @ { ...; scf.yield() } no @ { ...; scf.yield() } => scf.if(c) no yes;
        rule long_regions: scf.if(c) yes @ { ...; scf.yield(_ : i8) } no => if op_count(yes) > 5 then scf.if(c) no yes else scf.if(c) yes no;
        rule loop: scf.for(_, _, _, x) { scf.yield(x) } => x;
        "#,
    );
    assert!(unknown.verdicts().all(|(_, verdict)| verdict < Proof::Partly), "{unknown}");
}

/// Each takes minutes if the solver has to look into the wide operations.
#[test]
#[ignore = "needs z3"]
fn what_only_moves_a_wide_product_or_quotient_is_proved_in_few_steps() {
    let prove = |text| Prover::new([Checker::new(&load(text)).cases(0)]).steps(2_000_000).run().unwrap();
    let right = prove(
        "rule itself: arith.remsi(x : i128, x) => 0;
         rule narrower: arith.trunci(arith.muli(x : i128, y)) : i64 => arith.muli(arith.trunci(x) : i64, arith.trunci(y) : i64);
         rule wider: arith.divui(arith.extui(x : i64) : i128, arith.extui(y : i64)) => arith.extui(arith.divui(x, y)) : i128;
         rule chosen: arith.select(c : i1, arith.divf(x : f64, y), arith.divf(x, z)) => arith.divf(x, arith.select(c, y, z));",
    );
    assert_all(&right, Proof::Proved);
    let wrong = prove(
        "rule commutes: arith.divui(x : i8, y) {isExact: none} => arith.divui(y, x);
         rule narrower: arith.trunci(arith.divui(x : i16, y)) : i8 => arith.divui(arith.trunci(x) : i8, arith.ori(arith.trunci(y) : i8, 1));
         rule other_sign: arith.remsi(x : i8, y) => arith.remui(x, y);",
    );
    assert_all(&wrong, Proof::Wrong);
}

#[test]
#[ignore = "needs z3"]
fn the_rules_on_arith_that_once_needed_a_wide_index_hold_for_a_narrow_one() {
    let tool = spirula_opt::Tool::default();
    for name in ["index_round_trip", "signed_extreme", "add_add"] {
        let canonicalize = tool.checkers(&tool.context()).unwrap().swap_remove(0);
        let proofs = Prover::new([canonicalize.cases(0)]).only(name).run().unwrap();
        assert_all(&proofs, Proof::Proved);
        assert!(!proofs.to_string().contains("only where"), "{proofs}");
    }
}

#[test]
#[ignore = "needs z3"]
fn a_guard_may_ask_for_a_wide_index() {
    const ROUND_TRIP: &str = "index.casts(index.casts(x : i64) : index) : i64";
    assert_all(&proofs(&format!("rule guarded: {ROUND_TRIP} if has_wide_index() => x;")), Proof::Proved);
    let wrong = proofs(&format!(
        "rule unguarded: {ROUND_TRIP} => x;
         rule negated: {ROUND_TRIP} if !has_wide_index() => x;"
    ));
    assert_all(&wrong, Proof::Wrong);
    // That the width is not known to be 64 does not make it 32.
    let narrow =
        proofs(&format!("rule narrow: {ROUND_TRIP} if !has_wide_index() => arith.extsi(arith.trunci(x) : i32);"));
    assert!(!narrow.is_ok(), "{narrow}");
}

#[test]
#[ignore = "needs z3"]
fn an_integer_may_convert_to_a_pair() {
    let proofs = |carry: &str| {
        proofs(&format!(
            r#"use "arith/unsigned.rules";
               convert type t if element(t) == i64 => (with_element(t, i32), with_element(t, i32));
               convert sum: arith.addi([a, b], [c, d]) => [a + c, b + d + (arith.extui({carry}) : type(a))];"#
        ))
    };
    let right = proofs("a + c < a");
    assert_all(&right, Proof::Proved);
    assert!(right.to_string().contains("vector<2>"), "{right}");
    assert_all(&proofs("a + c < a && a != 987654321"), Proof::Wrong);
}

/// Each takes a solver millions of steps unless the amounts are spelt out.
#[test]
#[ignore = "needs z3"]
fn wide_shifts_are_proved_amount_by_amount() {
    let prove = |guard: &str| {
        let rules = load(&format!(
            "rule twice: arith.shrui(arith.shrui(x : i128, const(a)) {{isExact: none}}, const(b)) {{isExact: none}}
                if {guard} => arith.shrui(x, a + b);"
        ));
        Prover::new([Checker::new(&rules).cases(0)]).steps(4_000_000).run().unwrap()
    };
    assert_all(&prove("unsigned(a) + unsigned(b) < 128"), Proof::Proved);
    assert_all(&prove("unsigned(a) + unsigned(b) < 128 || a == 127 && b == 77"), Proof::Wrong);

    let beyond = "rule beyond: arith.shli(arith.addi(x : i64, const(a)), const(b))
        => arith.shli(arith.addi(x, if unsigned(a) > 5000 then a << b else a), b);";
    assert_all(&proofs(beyond), Proof::Wrong);
    let large_amount =
        "rule large: arith.addi(x : i64, const(a)) if let c = wrap(1, i64) << a, let d = wrap(2, i64) << a
        => arith.addi(x, if c == d && unsigned(a) == 5000 then c else a);";
    assert_all(&proofs(large_amount), Proof::Wrong);
}

/// Whole numbers are found on the bits of a float, and sums and comparisons by the solver's own theory.
#[test]
#[ignore = "needs z3"]
fn rounding_to_whole_numbers_agrees_with_the_solvers_floats() {
    let proofs = proofs(
        r#"
        def holds(p, a, b) = arith.cmpf(a, b) {predicate: p};
        def signed_as(a, x) = math.copysign(a, x);
        def nearest(x) = {
            let size = math.absf(x);
            signed_as(arith.select(holds("olt", size, 1024.0), arith.subf(arith.addf(size, 1024.0), 1024.0), size), x)
        };
        def below(x) = arith.select(holds("ogt", nearest(x), x), arith.subf(nearest(x), 1.0), nearest(x));
        rule even: math.roundeven(x : f16) => nearest(x);
        rule floor: math.floor(x : f16) => below(x);
        rule ceil: math.ceil(x : f16) => arith.negf(below(arith.negf(x)));
        rule trunc: math.trunc(x : f16) => signed_as(below(math.absf(x)), x);
        rule away: math.round(x : f16) => {
            let whole = below(math.absf(x));
            signed_as(arith.select(holds("oge", arith.subf(math.absf(x), whole), 0.5), arith.addf(whole, 1.0), whole), x)
        };
        rule signed: arith.sitofp(arith.fptosi(x : f16) : i20) : f16 => arith.addf(math.trunc(x), 0.0);
        rule unsigned: arith.fptoui(arith.uitofp(n : i8) : f32) : i8 => n;
        "#,
    );
    assert_all(&proofs, Proof::Proved);
}

#[test]
#[ignore = "needs z3"]
fn poison_is_followed_through_many_lanes() {
    let there_and_back = "vector.bitcast(vector.bitcast(x) : vector<4, i32>) : vector<16, i8>";
    let right =
        "rule right: arith.addi(x : vector<16, i8>, 0) => vector.shape_cast(vector.shape_cast(x) : vector<4, 4, i8>);";
    assert_all(&proofs(right), Proof::Proved);
    assert_all(&proofs(&format!("rule spreads: arith.addi(x : vector<16, i8>, 0) => {there_and_back};")), Proof::Wrong);
}

#[test]
#[ignore = "needs z3"]
fn a_pattern_with_endless_instances_is_refuted_on_drawn_ones() {
    let rule = |result: &str| {
        proofs(&format!(
            "rule again: op @ spirv.CompositeExtract(x) : i32 => {{ let lane = spirv.CompositeExtract(x) {{..op}} : i32; {result} }};"
        ))
    };
    assert_all(&rule("lane"), Proof::Unchecked);
    assert_all(&rule("spirv.Select(spirv.IEqual(lane, 987654321), 0, lane)"), Proof::Wrong);
}

/// Each of these is wrong only on IR that the prover does not build, or never applies.
/// A def that leaves out each `ori` which sets only bits outside `m`, and a rule that calls it with this mask.
fn keeping(condition: &str, mask: &str) -> Proofs {
    proofs(&format!(
        "def bare(x, m) keeps arith.andi(x : i8, const(m)) =
            if let arith.ori(a, const(c)) = x, {condition} then bare(a, m)
            else if let arith.xori(a, b) = x then arith.xori(bare(a, m), bare(b, m))
            else x;
        rule low: arith.trunci(x : i8) : i4 => arith.trunci(bare(x, wrap({mask}, x)));"
    ))
}

#[test]
#[ignore = "needs z3"]
fn a_recursive_def_is_proved_by_what_it_keeps() {
    let verdicts = |proofs: Proofs| Vec::from_iter(proofs.verdicts().map(|verdict| verdict.1 == Proof::Proved));
    assert_eq!(verdicts(keeping("c & m == 0", "15")), [true; 4]);
    assert_eq!(verdicts(keeping("c & m != m", "15")), [false, true, true, true]);
    assert_eq!(verdicts(keeping("c & m == 0", "7")), [true, true, true, false]);

    let def = "def same(x, m) keeps arith.andi(x, const(m)) = x;";
    for rule in [
        "rule asks: arith.negf(arith.bitcast(x : i32)) if is_const(same(x, wrap(1, x))) => 0.0;",
        "rule plain_mask: arith.andi(x, 1) => arith.andi(same(x, 1), 1);",
        "rule other_width: arith.andi(x : i256, const(m)) => arith.andi(same(x, m), m);",
    ] {
        assert_eq!(verdicts(proofs(&format!("{def} {rule}"))), [true, false], "{rule}");
    }
}

#[test]
#[ignore = "needs z3"]
fn a_rule_may_ask_for_more_steps() {
    let rule = "arith.subi(arith.ori(x : i32, y), arith.andi(x, y)) => arith.xori(x, y);";
    let rules = load(&format!("rule usual: {rule} rule patient [effort 100000000]: {rule}"));
    let proofs = Prover::new([Checker::new(&rules)]).steps(100).run().unwrap();
    assert_eq!(Vec::from_iter(proofs.verdicts().map(|verdict| verdict.1)), [Proof::Sampled, Proof::Proved]);
}

#[test]
#[ignore = "needs z3"]
fn what_is_not_modelled_is_not_proved() {
    let mut rules = load("");
    rules.native("is_argument", |view: View, value: Value| view.as_arg(value).is_some());
    rules.native("use_count", |view: View, value: Value| view.uses(value).count());
    rules.native("low_word", |_: View, number: Int| number.to_u64());
    let text = r#"
        rule never: arith.addi(x, const(c)) if unsigned(c) > 5, unsigned(c) < 3 => x;
        rule contradiction: arith.addi(x, _) if known_zeros(x) & known_ones(x) != 0 => ub.poison();
        rule looks_below: arith.addi(x, y) => if let arith.muli(_, _) = x then y else arith.addi(y, x);
        rule looks_for_constant: arith.addi(x, y) => if let const(_) = x then y else arith.addi(y, x);
        rule aliases: arith.addi(x, y) => if x == y then x else arith.addi(y, x);
        rule shared: arith.addi(x, y) => if has_one_use(x) then arith.addi(y, x) else y;
        rule own_question: arith.addi(x, y) => if is_argument(x) then arith.addi(y, x) else y;
        rule own_answer: arith.addi(x, y) => if use_count(x) == 1 then arith.addi(y, x) else y;
        rule reads_bits: arith.addi(x : i32, const(c)) => if low_word(c) == 77777 then x else arith.addi(c, x);
        rule second_way [saturate]: arith.addi((x @ arith.subi(_, _)) | arith.subi(_, x), 0) => x;
        rule no_formula: math.sin(x : f32) => math.cos(x);
        rule inexact [inexact]: arith.mulf(x, 1.0) => x;
        rule variadic: spirv.CompositeConstruct(x, ...) => spirv.CompositeConstruct(x, x);
    "#;
    rules.load("test.rules", text).unwrap();
    let proofs = prove(Checker::new(&rules));
    assert!(proofs.verdicts().all(|(_, verdict)| verdict < Proof::Partly), "{proofs}");
}

#[test]
#[ignore = "needs z3"]
fn a_timeout_leaves_the_wide_types_to_sampling() {
    let rules = load(r#"rule undo: arith.divui(arith.muli(x, y) {overflowFlags: "nuw"}, y) {isExact: none} => x;"#);
    let proofs = Prover::new([Checker::new(&rules).cases(1000)]).steps(200_000).run().unwrap();
    assert_all(&proofs, Proof::Partly);
    let text = proofs.to_string();
    let (proved, sampled) = text.split_once("only sampled for").unwrap();
    assert!(proved.contains("holds for i1") && !proved.contains("i64") && sampled.contains("i64, i128"), "{text}");
    assert!(!proofs.is_ok());
}

spirula::ops! {
    fn toy_ops;
    /// The difference, or zero if that would be negative.
    MONUS = "toy.monus": signature("(lhs: T, rhs: T) -> (result: T) where T: int")
        .traits(Traits::PURE)
        .evaluate(|inputs| inputs.map_ints(|[a, b]| Ok(a.checked_sub(b, Sign::Unsigned).unwrap_or(Int::zero(a.width())))));
    /// The same, by a hook that takes the bits out.
    OPAQUE = "toy.opaque": signature("(lhs: i32, rhs: i32) -> (result: i32)")
        .traits(Traits::PURE)
        .evaluate(|inputs| inputs.map_ints(|[a, b]| Ok(Int::new(32, a.to_u64().unwrap().saturating_sub(b.to_u64().unwrap()) as i64))));
}

#[test]
#[ignore = "needs z3"]
fn a_users_hook_is_its_meaning() {
    let mut rules = RuleSet::new(&Context::new([Dialect::new("toy").ops(toy_ops())]));
    let text = "rule right: toy.monus(x, toy.monus(y, y)) => x;
                rule wrong: toy.monus(x, toy.monus(x, y)) => y;
                rule opaque: toy.opaque(x, toy.opaque(y, y)) => x;";
    rules.load("toy.rules", text).unwrap();
    let proofs = Prover::new([Checker::new(&rules).cases(1000)]).run().unwrap();
    let wanted = [("right", Proof::Proved), ("wrong", Proof::Wrong), ("opaque", Proof::Sampled)];
    assert_eq!(Vec::from_iter(proofs.verdicts()), wanted, "{proofs}");
}

const DECLARED_TYPES: &str = r#"
    use "arith/signed.rules";
    dialect num {
        type fixed<bits: integer, fraction: integer> verify bits > 1, fraction == 0 || fraction == 1 holds [int(bits)];
        type pair<element: int> holds [element, element];
        op negate(x: T) -> T where T: fixed [pure] means pack([0 - unpack(x)[0]]);
        op swap(x: T) -> T where T: pair [pure, elementwise] means pack([unpack(x)[1], unpack(x)[0]]);
    }"#;

#[test]
#[ignore = "needs z3"]
fn a_value_of_a_declared_type_is_its_parts() {
    let proofs = |text: &str| {
        let mut rules = RuleSet::new(&Tool::default().dialect_text("num.dialect", DECLARED_TYPES).context());
        rules.load("num.rules", &format!("convert type num.pair<t> => (t, t); {text}")).unwrap();
        prove(Checker::new(&rules))
    };
    let right = proofs(
        "rule negate_twice: num.negate(num.negate(x)) => x;
         rule swap_twice: num.swap(num.swap(x)) => x;
         convert swap: num.swap([a, b]) => [b, a];",
    );
    assert_all(&right, Proof::Proved);
    assert!(right.to_string().contains("for 22 types from !num.fixed<2, 0> to !num.fixed<128, 1>"), "{right}");

    let wrong = proofs(
        "rule negate: num.negate(x : num.fixed<bits, _>) if bits > 40 => x;
         rule swap: num.swap(x) => x;
         convert keep: num.swap([a, b]) => [a, b];",
    );
    assert_all(&wrong, Proof::Wrong);
}
