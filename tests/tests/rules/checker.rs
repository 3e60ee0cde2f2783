//! The checker catches planted faults of every kind, and passes the right rules next to them.

use spirula::Type;
use spirula::convert::TypeConverter;
use spirula::rules::{Checker, Report, Verdict};

use crate::load;

fn check(text: &str) -> Report {
    Checker::new(&load(text).unwrap()).cases(10_000).run()
}

#[track_caller]
fn assert_all(report: &Report, wanted: Verdict) {
    assert!(report.verdicts().len() > 0 && report.verdicts().all(|(_, verdict)| verdict == wanted), "{report}");
}

#[test]
fn wrong_rules_are_caught() {
    let report = check(
        r#"
        rule operand_order [saturate]: arith.subi(x, y) => arith.subi(y, x);
        rule rounding: arith.divsi(x, const(c)) if signed(c) > 0, let k = exact_log2(c) => arith.shrsi(x, k);
        rule overflow: arith.divui(arith.muli(x, y), y) => x;
        rule keeps_flag: arith.addi(arith.addi(x, const(a)) {overflowFlags: f}, const(b)) {overflowFlags: f}
            => arith.addi(x, a + b) {overflowFlags: f};
        rule more_poison: arith.select(c, x, false) => arith.andi(c, x);
        rule long_shift: arith.shli(arith.shli(x, const(a)), const(b)) => arith.shli(x, a + b);
        rule divides_by_zero: arith.xori(x, x) => arith.remui(x, x);
        rule one_predicate: arith.cmpi(x, x) {predicate: p} if p != "ne" => true;
        rule one_width: arith.andi(x, const(c)) if width(x) == 64, unsigned(c) == 0xffffffff => x;
        rule one_constant: arith.muli(x : i32, const(c)) if unsigned(c) == 123456789 => x;
        rule known_bits: arith.andi(x, const(c)) if known_zeros(x) & c != 0 => 0;
        rule signed_zero: arith.addf(x, 0.0) => x;
        rule nan: arith.subf(x, x) {fastmath: f} if has_flag(f, "ninf") => 0.0;
        rule infinity: arith.mulf(x, 0.0) {fastmath: f} if has_flag(f, "nsz") => 0.0;
        rule subnormal: arith.mulf(arith.mulf(x, 0.5), 2.0) => x;
        rule regroups [saturate]: arith.addf(arith.addf(x, y), z) => arith.addf(x, arith.addf(y, z));
        rule far_off [inexact]: arith.divf(x, 3.0) => arith.mulf(x, 0.25);
        rule vectors_only: arith.ori(x : vector<_, _>, y) => x;
        rule second_result: arith.addui_extended(x, y) => (arith.addi(x, y), false);
        rule invalid_ir: arith.extui(x) : t => arith.trunci(x) : t;
        rule in_spirv: spirv.SDiv(x, 2) => spirv.ShiftRightArithmetic(x, 1);
        convert lowering: arith.remsi(x : i32, y) => spirv.SMod(x, y);
        "#,
    );
    assert_all(&report, Verdict::Wrong);
    assert!(!report.is_ok());
}

#[test]
fn right_rules_pass_even_if_they_are_more_defined() {
    let report = check(
        r#"
        rule drops_poison: arith.muli(_, 0) => 0;
        rule drops_division: arith.divui(x, x) => 1;
        rule uses_flag: arith.divui(arith.muli(x, y) {overflowFlags: f}, y) if has_flag(f, "nuw") => x;
        rule known_bits: arith.andi(x, const(c)) if known_zeros(x) & c == c => 0;
        rule negative_zero: arith.addf(x, -0.0) => x;
        rule any_zero: arith.addf(x, 0.0) {fastmath: f} if has_flag(f, "nsz") => x;
        rule finite: arith.subf(x, x) {fastmath: f} if has_flag(f, "nnan") => 0.0;
        rule near [inexact]: arith.divf(x, 3.0) => arith.mulf(x, 1.0 / 3.0);
        rule both_ways: arith.subi(0, x) <=> arith.muli(x, -1);
        convert lowering: arith.divsi(x, y) if width(x) == 32, is_scalar(x) => spirv.SDiv(x, y);
        "#,
    );
    assert_all(&report, Verdict::Passed);
}

#[test]
fn a_lowering_may_not_trust_spare_bits() {
    let rules = load(
        "convert sum: arith.addi(x : i3, y) => arith.addi(x, y);
         convert masked: arith.maxui(x : i3, y) => arith.maxui(arith.andi(x, 7), arith.andi(y, 7));
         convert trusting: arith.minui(x : i3, y) => arith.minui(x, y);",
    );
    let widen = TypeConverter::new(|cx, ty| Ok(if ty.int_width(cx).is_some() { Type::I32 } else { ty }));
    let report = Checker::new(&rules.unwrap()).converting(widen).cases(4_000).run();
    assert_eq!(
        Vec::from_iter(report.verdicts().map(|(_, verdict)| verdict)),
        [Verdict::Passed, Verdict::Passed, Verdict::Wrong]
    );
}

#[test]
fn what_was_not_compared_has_not_passed() {
    assert_all(&check("rule never: arith.addi(x, const(c)) if c != c => x;"), Verdict::NeverApplied);
    assert_all(
        &check("rule unknown: spirv.DPdx(spirv.FNegate(x)) => spirv.FNegate(spirv.DPdx(x) : type(x));"),
        Verdict::NotEvaluated,
    );
}

#[test]
fn a_counterexample_at_one_width_is_shrunk() {
    let report = check("rule wide: arith.muli(x : i32, const(c)) if signed(c) >= 4096 => 0;").to_string();
    assert!(
        report
            .contains("it gives 0 in place of 4096\n  for %0 = 1 : i32\n  - %2 = arith.muli(%0, 4096) : i32\n  + 0\n"),
        "{report}"
    );
}

#[test]
fn wrong_rules_of_every_form_are_caught() {
    let report = check(
        r#"
        rule swapped_arms: scf.if(c) { scf.yield(a) } { scf.yield(b) } => arith.select(c, b, a);
        rule other_region: scf.if(true) _ no => inline(no);
        rule speculates [trusted]: scf.if(c) yes no => arith.select(c, inline(yes), inline(no));
        rule same_counter: scf.for(0, 2, 1, inits...) body => inline(body, 0, inline(body, 0, inits...));
        rule same_way: cf.cond_br(arith.xori(c, true)) [yes, no] => cf.cond_br(c) [yes, no];
        rule passes_false: b @ cf.cond_br(c) [yes(c), no] => b with [yes(false), no];
        rule signed_remainder: (q @ arith.divui(x, y), arith.remsi(x, y)) => (q, arith.subi(x, arith.muli(q, y)));
        rule exact_quotient: (q @ arith.divui(x, y), r @ arith.remui(x, y)) => (q, arith.subi(x, arith.muli(q, y)));
        rule idempotent: ?op<commutative, arith>(x, x) : t if type(x) == t => x;
        rule first_lane: arith.muli(x, const([c, d, ...])) if c != d => arith.muli(x, c);
        rule one_bit_short: arith.shrsi(arith.shli(x, const(c)), const(c)) if num_sign_bits(x) >= unsigned(c) => x;
        rule may_be_poison: arith.select(c, x, false) if is_not_poison(c) => arith.andi(c, x);
        "#,
    );
    assert_all(&report, Verdict::Wrong);
}

#[test]
fn right_rules_of_every_form_pass() {
    let report = check(
        r#"
        rule regions: scf.if(c) { scf.yield(a) } { scf.yield(b) } => arith.select(c, a, b);
        rule taken: scf.if(true) yes _ => inline(yes);
        rule swap: scf.if(arith.xori(c, true)) yes no => scf.if(c) no yes;
        rule unroll: scf.for(0, 2, 1, inits...) body if width(arguments(body)[0]) > 2 => inline(body, 1, inline(body, 0, inits...));
        rule invariant: scf.for(_, _, _, init) |_, carried| { scf.yield(carried) } => init;
        rule builds: arith.select(c : i1, a, b) if is_not_poison(c) => scf.if(c) { scf.yield(a) } { scf.yield(b) };
        rule other_way: cf.cond_br(arith.xori(c, true)) [yes, no] => cf.cond_br(c) [no, yes];
        rule passes_true: b @ cf.cond_br(c) [yes(c), no] => b with [yes(true), no];
        rule two_roots: (q @ arith.divui(x, y) {isExact: none}, r @ arith.remui(x, y)) => (q, arith.subi(x, arith.muli(q, y)));
        rule sinks: arith.select(c : i1, a @ ?op<elementwise, math>(x : t), b @ ?op(y : t)) if a.fastmath == b.fastmath =>
            ?op(arith.select(c, x, y)) {..a};
        rule lanes: arith.muli(x, y) if let ks = [exact_log2(c) for c in constant_of(y)] => arith.shli(x, const(ks) : type(x));
        rule sign_bits: arith.shrsi(arith.shli(x, const(c)), const(c)) if num_sign_bits(x) > unsigned(c) => x;
        rule no_poison: arith.select(c, x, false) if is_not_poison(x) => arith.andi(c, x);
        "#,
    );
    assert_all(&report, Verdict::Passed);
    assert!(report.is_complete());
}

#[test]
fn a_conversion_to_several_values_is_checked() {
    let report = check(
        "convert type i8 => (i4, i4);
         convert bitwise: arith.xori([a, b], [c, d]) => [arith.xori(a, c), arith.xori(b, d)];
         convert no_carry: arith.addi([a, b], [c, d]) => [arith.addi(a, c), arith.addi(b, d)];",
    );
    assert_eq!(Vec::from_iter(report.verdicts()), [("bitwise", Verdict::Passed), ("no_carry", Verdict::Wrong)]);
}

#[test]
fn the_usual_peepholes_pass() {
    let report = check(include_str!("../../files/rules/Inputs/peepholes.rules"));
    assert!(report.verdicts().len() >= 20);
    assert_all(&report, Verdict::Passed);
}

#[test]
fn an_example_lets_a_rule_about_memory_or_calls_be_sampled() {
    let folder = tempfile::tempdir().unwrap();
    let [rules, example] = ["test.rules", "example.mlir"].map(|name| folder.path().join(name));
    let text = r#"
        rule right: func.call(x, y) {callee: "minus"} => arith.subi(x, y);
        rule wrong_call: func.call(x, y) {callee: "minus"} => arith.subi(y, x);
        rule wrong_store: memref.store(arith.subi(x, _), m) => memref.store(x, m);
    "#;
    std::fs::write(&rules, text).unwrap();
    let text = "func.func private @minus(i32, i32) -> i32
        func.func @minus.meaning(%x: i32, %y: i32) -> i32 {
          %0 = arith.subi %x, %y : i32
          return %0 : i32
        }
        func.func @example(%x: i32, %y: i32) -> i32 {
          %0 = call @minus(%x, %y) : (i32, i32) -> i32
          %1 = arith.subi %0, %y : i32
          %cell = memref.alloca() : memref<i32>
          memref.store %1, %cell[] : memref<i32>
          %2 = memref.load %cell[] : memref<i32>
          return %2 : i32
        }";
    std::fs::write(&example, text).unwrap();
    let check = format!("--check-rules={}", rules.display());
    let said = |flags: &[&str]| String::from_utf8(spirula_opt::Tool::default().run(flags, b"").stdout).unwrap();
    assert!(said(&[&check]).contains("3 rules: 0 passed, 0 wrong, 3 unchecked"));
    let report = said(&[&check, &format!("--rule-examples={}", example.display())]);
    assert!(report.contains("3 rules: 1 passed, 2 wrong") && !report.contains("`right`"), "{report}");
}

#[test]
fn rules_across_a_subgroup_are_run_on_several_invocations() {
    let right = r#"
        rule same_in_all: gpu.subgroup_reduce(b @ gpu.subgroup_broadcast(_)) {op: "maxsi"} => b;
        rule inverted: gpu.subgroup_reduce(x : i8) {op: "and", cluster_size: none}
            => arith.xori(gpu.subgroup_reduce(arith.xori(x, -1)) {op: "or"}, -1);"#;
    assert_all(&check(right), Verdict::Passed);

    let report = check(
        r#"
        rule alone: gpu.subgroup_broadcast(x) => x;
        rule sign: o @ gpu.subgroup_reduce(x) {op: "minui"} => gpu.subgroup_reduce(x) {..o, op: "minsi"};
        rule cluster: gpu.subgroup_reduce(x) {op: "add", cluster_size: 2} => gpu.subgroup_reduce(x) {op: "add"};"#,
    );
    assert_all(&report, Verdict::Wrong);
    assert!(report.to_string().contains("in the other invocations"), "{report}");
}
