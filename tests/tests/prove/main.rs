//! Proving rules with an SMT solver.

mod command;
mod verdicts;

use spirula::rules::{Checker, Proof, Proofs, Prover, RuleSet};
use spirula_opt::Tool;

fn load(text: &str) -> RuleSet {
    let mut rules = RuleSet::new(&Tool::default().context());
    rules.load("test.rules", text).unwrap();
    rules
}

/// Proves without sampling, so that every verdict is the solver's.
fn prove(checker: Checker) -> Proofs {
    Prover::new([checker.cases(0)]).run().unwrap()
}

#[track_caller]
fn assert_all(proofs: &Proofs, wanted: Proof) {
    assert!(proofs.verdicts().len() > 0 && proofs.verdicts().all(|(_, verdict)| verdict == wanted), "{proofs}");
}
