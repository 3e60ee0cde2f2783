//! Rules about other invocations are run in a whole subgroup.

use std::sync::Arc;

use spirula::rules::{Checker, Report, RuleSet, Verdict};
use spirula_opt::Tool;

use crate::load;

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.verdicts().map(|rule| rule.1).collect()
}

#[test]
fn the_ids_of_an_invocation_are_told_apart() {
    let rules = load(
        r#"
        use "arith/unsigned.rules";
        rule global: gpu.global_id() {dimension: d}
            => gpu.block_id() {dimension: d} * gpu.block_dim() {dimension: d} + gpu.thread_id() {dimension: d};
        rule axis: gpu.thread_id() {dimension: "y"} => gpu.thread_id() {dimension: "z"};
        rule lane: gpu.lane_id() => gpu.thread_id() {dimension: "x"};
        rule first_lane: gpu.lane_id() => 0;
        "#,
    );
    let report = Checker::new(&rules.unwrap()).cases(400).run();
    assert_eq!(verdicts(&report), [Verdict::Passed, Verdict::Wrong, Verdict::Wrong, Verdict::Wrong], "{report}");
}

/// Samples the built-in rule for the extremes of pairs of words, with `edit` made to its text, on one group operation.
fn check_extremes(operation: &str, edit: fn(&str) -> String) -> Report {
    let file = include_str!("../../../patterns/to-spirv/rules/word_pairs.rules");
    let end = file.find("convert subgroup_extreme").unwrap();
    let family = edit(&file[file[..end].rfind("\nfor ").unwrap()..]);
    let cx = Tool::default().context();
    let mut rules = RuleSet::new(&cx);
    let start =
        r#"use "spirv/unsigned.rules"; def select(c, a, b) = spirv.Select(c, a, b); convert type i64 => (i32, i32);"#;
    rules.load("extremes.rules", &format!("{start}{family}")).unwrap();

    let attrs =
        format!("execution_scope = #spirv.scope<Subgroup>, group_operation = #spirv.group_operation<{operation}>");
    let ops = ["UMin", "SMin", "UMax", "SMax"]
        .map(|name| format!("%{name} = \"spirv.GroupNonUniform{name}\"(%x) {{{attrs}}} : (i64) -> i64\n"));
    let example = format!("func.func @f(%x: i64) {{\n{}return }}", ops.concat());
    let example = spirula::text::parse(&cx, &example, "example.mlir", &Default::default()).unwrap();
    Checker::new(&rules).examples([Arc::new(example)]).cases(4000).run()
}

#[test]
fn the_extreme_of_pairs_of_words_is_right_for_a_reduction_and_leaves_a_scan() {
    for operation in ["Reduce", "InclusiveScan"] {
        let report = check_extremes(operation, str::to_owned);
        assert!(report.is_ok(), "{report}");
    }
    assert_eq!(verdicts(&check_extremes("Reduce", str::to_owned)), [Verdict::Passed; 4]);

    // In a scan each invocation has another extreme high word, so the rule would be wrong there.
    let also_scans =
        check_extremes("InclusiveScan", |text| text.replace("\"Reduce\"", "\"Reduce\" | \"InclusiveScan\""));
    assert_eq!(verdicts(&also_scans), [Verdict::Wrong; 4], "{also_scans}");
}
