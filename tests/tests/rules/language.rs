//! Natives and the index, as a library uses them. The language's syntax is tested in `files/rules`.

use spirula::View;
use spirula::num::Int;
use spirula::rules::RuleSet;
use spirula::{Module, Observer, Pipeline, Rewriter, Value, text};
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
