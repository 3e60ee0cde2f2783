//! `--canonicalize`.
//!
//! The algebra is in the `.rules` files of this crate and of `spirula-algebra`, and constants are folded by each op's
//! `evaluate`. Only the patterns that join blocks or regions, or that work on whole runs of ops, are Rust.

mod affine;
mod branches;
mod bufferization;
mod driver;
mod elements;
mod forall;
mod gpu;
mod groups;
mod linalg;
mod memref;
mod natives;
mod reshapes;
mod scf;
mod tensor;
mod values;
mod vector;

pub use driver::Canonicalizer;
use spirula::rules::RuleSet;
use spirula::{Body, Context, Pass, PassDef, Pattern, Result, Rewriter};

/// The pass, under mlir-opt's name.
pub fn passes() -> Vec<PassDef> {
    let canonicalize =
        PassDef::new("canonicalize", "Folds constants, simplifies, and removes dead code", |cx, options| {
            let canonicalizer = Canonicalizer::from_options(cx, options)?;
            let run = move |rw: &mut Rewriter| canonicalizer.run_then(rw, Body::shed_erased).map(drop);
            let pass = Pass::on_root("canonicalize", run).optimizes();
            let has_user_rules = options.all("rules").next().is_some() || cx.dialect_rules().is_some();
            Ok(if has_user_rules { pass.applies_user_rules() } else { pass })
        });
    let canonicalize = canonicalize
        .option("rules", "a file of rules to apply besides the built-in ones")
        .option("disable-patterns", "the names of rules to leave out, with commas between them")
        .option("enable-patterns", "the names of the only rules to apply")
        .option(
            "region-simplify",
            "`disabled` leaves blocks as they are; `aggressive` also merges those that differ in operands",
        )
        .option("max-num-rewrites", "how many times rules may fire in one function (-1: no limit)")
        .option("max-iterations", "has no effect: the pass always reaches a fixed point")
        .option("top-down", "has no effect: ops are always visited top-down")
        .option("test-convergence", "has no effect: rules that do not converge are always an error");
    vec![canonicalize]
}

/// Every rule of this crate whose dialects are in `cx`.
pub fn rules(cx: &Context) -> Result<RuleSet> {
    let mut rules = natives::rule_set(cx);
    for group in &groups::GROUPS {
        rules.extend(&group.rules(cx)?);
    }
    Ok(rules)
}

/// The patterns of `tensor`, `linalg`, `memref`, `affine` and `arith`, for passes on tensors that clean up as they go.
pub fn tensor_patterns(cx: &Context) -> Result<Vec<Pattern>> {
    groups::patterns_of(cx, groups::AROUND_TENSORS)
}
