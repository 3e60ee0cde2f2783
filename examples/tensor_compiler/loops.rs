//! `--nn-to-loops`: replaces each `nn.element` by scalar arithmetic, and a product's by an `scf.for`.

use spirula::rules::RuleSet;
use spirula::{Context, Pass, Result, Rewriter, Type, Value};
use spirula_opt::arith;
use spirula_opt::scf::build::{Bounds, for_loop};

use crate::nn;

pub(crate) fn pass(cx: &Context) -> Result<Pass> {
    let mut rules = RuleSet::new(cx);
    rules.builder("accumulate", accumulate);
    rules.load("elements.rules", include_str!("elements.rules"))?;
    Ok(rules.greedy_pass("nn-to-loops"))
}

/// `start` plus row `i` of `x` times column `j` of `w`. A rule cannot build a region, so this is Rust.
fn accumulate(rw: &mut Rewriter, x: Value, w: Value, i: Value, j: Value, start: Value) -> Value {
    let [_, depth] = nn::size(rw.cx(), rw.ty(x)).expect("the verifier lets only matrices be multiplied");
    let [lower, upper, step] = [0, depth, 1].map(|bound| arith::int_constant(rw, Type::INDEX, bound));
    for_loop(rw, Bounds { lower, upper, step }, &[start], |rw, k, sum| {
        let factors = [[x, i, k], [w, k, j]].map(|operands| rw.emit(nn::ELEMENT, &operands, Type::F32));
        let product = rw.emit(arith::MULF, &factors, Type::F32);
        rw.emit(arith::ADDF, &[sum[0], product], Type::F32)
    })
}
