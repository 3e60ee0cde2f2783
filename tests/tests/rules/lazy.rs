//! Files that are loaded lazily do what they would if they were compiled at once.

use spirula::rules::RuleSet;
use spirula::{Context, Pattern, Pipeline, Result};
use spirula_opt::Tool;

fn load(cx: &Context, text: &'static str) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    rules.load_lazily("lazy.rules", text).unwrap();
    rules
}

/// A function in which `op` is applied `count` times, after the rules have run.
fn apply(text: &'static str, op: &str, count: usize) -> Result<String> {
    let cx = Tool::default().context();
    let steps = String::from_iter((0..count).map(|n| format!("%x{} = {op} %x{n}, %c : i32\n", n + 1)));
    let source =
        format!("func.func @f(%x0: i32) -> i32 {{ %c = arith.constant 4 : i32 {steps} return %x{count} : i32 }}");
    let mut module = spirula::text::parse(&cx, &source, "in.mlir", &Default::default())?;
    Pipeline::new([load(&cx, text).greedy_pass("rules")]).run(&mut module).map(|()| module.to_string())
}

#[test]
fn the_built_in_rules_compile_and_keep_their_names_and_order() {
    let names = |shortcuts| {
        let tool = Tool::default();
        let cx = tool.context();
        cx.set_shortcuts(shortcuts);
        // A checker compiles all that it is given.
        tool.checkers(&cx).unwrap();
        Vec::from_iter(spirula_canonicalize::rules(&cx).unwrap().names().map(str::to_owned))
    };
    assert!(names(true).len() > 500);
    assert_eq!(names(true), names(false));
}

#[test]
fn a_rule_is_compiled_only_for_an_op_that_it_may_match() {
    let text = "rule wrong: arith.muli(x, const(c)) => no_such_def(x);
                rule also_wrong: arith.addi(arith.subi(x, y), z) => no_such_def(x);";
    assert!(apply(text, "arith.addi", 1).is_ok());
    let error = apply(text, "arith.muli", 1).unwrap_err().to_string();
    assert!(error.starts_with("lazy.rules:1:40: error: no native or earlier def"), "{error}");
}

#[test]
fn a_rule_calls_the_def_that_stood_before_it() {
    let text = "def scale(c) = c + 1;
                def twice(c) = scale(scale(c));
                def scale(c) = c + 10;
                rule shift: arith.muli(x, const(c)) => arith.shli(x, twice(c) + scale(c));
                def scale(c) = c + 100;";
    assert!(apply(text, "arith.muli", 1).unwrap().contains("arith.constant 20 : i32"));
}

#[test]
fn benefit_and_order_decide_for_few_ops_and_for_many() {
    let text = "rule low: arith.muli(x, y) => arith.subi(x, y);
                for $op in [arith.addi, arith.muli] { rule high [benefit 2]: $op(x, 4) => arith.xori(x, 5); }
                rule later [benefit 2]: arith.muli(x, const(_)) => arith.ori(x, 6);";
    for count in [1, 2000] {
        assert_eq!(apply(text, "arith.muli", count).unwrap().matches("arith.xori").count(), count);
    }
}

#[test]
fn repeated_names_are_numbered_through_the_file() {
    let text = "for $op in [arith.addi, arith.subi] { rule a: $op(x, 0) => x; }
                rule b: arith.ori(x, 0) => x;
                rule b: ?op<commutative>(x, x) => x;
                for $op in [arith.subi] { rule a: $op(x, 1) => x; }
                rule b: arith.xori(x, 0) => x;";
    let rules = load(&Tool::default().context(), text);
    let names = ["a[arith.addi]", "a[arith.subi]", "b", "b[2]", "a[arith.subi][2]", "b[3]"];
    assert_eq!(Vec::from_iter(rules.names()), names);
    let members = Vec::from_iter(rules.patterns().iter().flat_map(Pattern::members));
    assert_eq!(Vec::from_iter(members.iter().map(Pattern::name)), names);
}
