//! Natives and the index, as a library uses them. The language's syntax is tested in `files/rules`.

use spirula::View;
use spirula::num::Int;
use spirula::rules::RuleSet;
use spirula::{Greedy, Module, Observer, Pipeline, Rewriter, Value, text};
use spirula_opt::{Tool, arith};

fn function(body: &str) -> Module {
    let source = format!("func.func @f(%x: i32) -> i32 {{ {body} return %y : i32 }}");
    text::parse(&Tool::default().context(), &source, "test.mlir", &Default::default()).unwrap()
}

#[test]
fn natives_compute_refuse_and_build() {
    let mut module = function("%c = arith.constant 15 : i32  %y = arith.muli %x, %c : i32");
    let mut rules = RuleSet::new(module.cx());
    rules.native("third", |_: View, c: Int| {
        c.to_i64().filter(|c| c % 3 == 0).map(|c| c / 3).ok_or(format!("{c} has no third"))
    });
    rules.builder("thrice", |rw: &mut Rewriter, x: Value| {
        let ty = rw.ty(x);
        let twice = rw.emit(arith::ADDI, &[x, x], ty);
        rw.emit(arith::ADDI, &[twice, x], ty)
    });
    rules
        .load("test.rules", "rule split: arith.muli(x, const(c)) if let k = third(c) => thrice(arith.muli(x, k));")
        .unwrap();

    let (sender, messages) = std::sync::mpsc::channel();
    let observer = Observer::new(move |message| sender.send(message.to_owned()).unwrap()).explain("split");
    Pipeline::new([rules.greedy_pass("split")]).set(observer).run(&mut module).unwrap();
    let output = module.to_string();
    assert!(output.contains("arith.muli %arg0, %c5_i32") && output.matches("arith.addi").count() == 2, "{output}");
    assert!(messages.try_iter().any(|message| message.contains("did not apply: 5 has no third (test.rules:1:40)")));
}

#[test]
fn of_a_thousand_rules_only_the_one_that_fits_is_tried() {
    let mut module = function("%c = arith.constant 777 : i32  %y = arith.muli %x, %c : i32");
    let numbers = Vec::from_iter((2..1002).map(|number| number.to_string())).join(", ");
    let mut rules = RuleSet::new(module.cx());
    rules
        .load("test.rules", &format!("for $n in [{numbers}] {{ rule swap: arith.muli(x, $n) => arith.addi(x, $n); }}"))
        .unwrap();

    let observer = Observer::new(|_| {});
    Pipeline::new([rules.greedy_pass("swap")]).set(observer.clone()).run(&mut module).unwrap();
    let tried = Vec::from_iter(observer.counts().into_iter().filter(|(name, tries, _)| *tries > 0 && name != "fold"));
    assert_eq!(tried, [("swap[777]".to_owned(), 1, 1)]);
}

/// Applies `rules` alone, with no clean-up, and verifies the outcome.
fn rewritten(rules: &str, source: &str) -> String {
    let mut module = text::parse(&Tool::default().context(), source, "test.mlir", &Default::default()).unwrap();
    let mut set = RuleSet::new(module.cx());
    set.load("test.rules", rules).unwrap();
    module.edit(|rw| Greedy::new(set.patterns()).clean_up(false).run_nested(rw)).unwrap();
    module.verify().unwrap();
    module.to_string()
}

#[test]
fn block_arguments_are_retyped_and_dropped() {
    let rules = "
        rule narrow [benefit 2]: cf.br() [next(arith.index_cast(x), rest...)] => { retype(arguments(next)[0], x); cf.br() [next(x, rest...)] };
        rule unused: cf.br() [next(_, _, _)] => drop_argument(arguments(next)[1]);
        rule used: cf.br() [next(_, _)] => drop_argument(arguments(next)[1]);";
    let source = "
        func.func @f(%x: i32, %y: f32, %z: f64) -> f64 {
          %i = arith.index_cast %x : i32 to index
          cf.br ^end(%i, %y, %z : index, f32, f64)
        ^end(%a: index, %b: f32, %c: f64):
          return %c : f64
        }";
    let text = rewritten(rules, source);
    assert!(text.contains("cf.br ^bb1(%arg0, %arg2 : i32, f64)") && text.contains("^bb1(%1: i32, %2: f64)"), "{text}");
}

/// A loop, whose argument `%a` gets a constant from one branch and a sum from the other.
const COUNTING: &str = "
    func.func @f(%x: i32, %n: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      cf.br ^loop(%zero : i32)
    ^loop(%a: i32):
      %scaled = arith.muli %a, %x : i32
      %next = arith.addi %a, %one : i32
      %more = arith.cmpi ult, %next, %n : i32
      cf.cond_br %more, ^loop(%next : i32), ^end
    ^end:
      return %scaled : i32
    }";

#[test]
fn a_new_block_argument_is_computed_before_each_branch() {
    // The constant 7 is needed before both branches, and before the root too.
    let rules = r#"
        def hidden_product(v, x) = arith.xori(arith.muli(v, x) {overflowFlags: "nuw"}, 7);
        rule early: arith.muli(a, x) {overflowFlags: "none"}
            => arith.xori(add_argument(a, [hidden_product(v, x) for v in incoming(a)], a), 7);"#;
    let text = rewritten(rules, COUNTING);
    assert_eq!(text.matches("arith.muli").count(), 2, "{text}");
    for (rounds, product) in [("1", 0), ("4", 15)] {
        let run = Tool::default().run(["--run", "f", "--args", "5", rounds], text.as_bytes());
        assert_eq!(String::from_utf8_lossy(&run.stdout).trim(), format!("{product} : i32"), "{}{text}", run.stderr);
    }
}

#[test]
fn a_rule_about_block_arguments_refuses_what_would_be_invalid_or_unsafe() {
    for (result, reason) in [
        ("incoming(a)[0]", "is not defined on every path to the matched op"),
        ("add_argument(a, [a, a], a)", "is not defined on every path to the branch"),
        ("add_argument(a, [x], a)", "1 values for 2 branches"),
        ("add_argument(a, [x, x], i64)", "of type i64"),
        ("add_argument(a, [arith.divui(v, x) for v in incoming(a)], a)", "cannot run before a branch"),
        ("add_argument(x, [], a)", "more than known branches"),
    ] {
        let file = tempfile::NamedTempFile::with_suffix(".rules").unwrap();
        std::fs::write(&file, format!("rule bad: o @ arith.muli(a, x) if a == operand(o, 0) => {result};")).unwrap();
        let flags = ["--rules", file.path().to_str().unwrap(), "--explain", "bad"];
        let run = Tool::default().run(flags, COUNTING.as_bytes());
        assert!(run.stderr.contains(reason), "{result}: {}", run.stderr);
        assert!(String::from_utf8_lossy(&run.stdout).contains("arith.muli"), "{result}");
    }
}

#[test]
fn facts_are_not_trusted_once_a_body_has_moved_to_another_loop() {
    let rules = "
        rule ask: arith.cmpi(x, _) if unsigned_range(x)[1] == 0 => true;
        rule longer: scf.for(lb, 4, step) body => scf.for(lb, 100, step) body;
        rule small: arith.remui(x, const(c)) if unsigned_range(x)[1] < unsigned(c) => x;";
    let source = "
        func.func private @use(i32, i32)
        func.func @f(%x: i32) {
          %c0 = arith.constant 0 : i32  %c1 = arith.constant 1 : i32  %c4 = arith.constant 4 : i32
          %c8 = arith.constant 8 : i32  %c200 = arith.constant 200 : i32
          %first = arith.cmpi eq, %x, %c0 : i32
          scf.for %i = %c0 to %c4 step %c1 : i32 {
            %wraps = arith.remui %i, %c8 : i32
            %fits = arith.remui %i, %c200 : i32
            func.call @use(%wraps, %fits) : (i32, i32) -> ()
          }
          return
        }";
    let text = rewritten(rules, source);
    assert!(text.contains("remui %arg1, %c8_i32") && text.matches("remui").count() == 1, "{text}");
}

#[test]
fn a_def_may_take_the_name_of_a_newer_native() {
    let rules = "def zip(x) = arith.addi(x, x); def inline(x) = zip(x); rule twice: arith.muli(x, 2) => inline(x);";
    let source =
        "func.func @f(%x: i8) -> i8 { %c = arith.constant 2 : i8  %y = arith.muli %x, %c : i8  return %y : i8 }";
    assert!(rewritten(rules, source).contains("arith.addi %arg0, %arg0"));
}
