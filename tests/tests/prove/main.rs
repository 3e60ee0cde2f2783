//! Proving rules with an SMT solver.

mod agreement;
mod command;
mod mutants;
mod verdicts;

use spirula::rules::{Checker, Proof, Proofs, Prover, RuleSet};
use spirula::{Context, NewOp};
use spirula_opt::Tool;

fn load(text: &str) -> RuleSet {
    let mut rules = RuleSet::new(&Tool::default().context());
    rules.load("test.rules", text).unwrap();
    rules
}

/// A checker that tries rules inside a shader, where the types of SPIR-V ops are verified.
fn checker(cx: &Context, rules: &RuleSet) -> Checker {
    let shader = spirula::text::parse_attr(cx, "#spirv.vce<v1.6, [Shader], []>").unwrap();
    Checker::new(rules).inside(NewOp::new(spirula_opt::spirv::ops::MODULE).attr("vce_triple", shader))
}

/// Proves without sampling, so that every verdict is the solver's.
fn prove(checker: Checker) -> Proofs {
    Prover::new([checker.cases(0)]).run().unwrap()
}

#[track_caller]
fn assert_all(proofs: &Proofs, wanted: Proof) {
    assert!(proofs.verdicts().len() > 0 && proofs.verdicts().all(|(_, verdict)| verdict == wanted), "{proofs}");
}
