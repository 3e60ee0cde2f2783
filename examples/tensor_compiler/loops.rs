//! `--nn-to-loops`: replaces each `nn.element` by scalar arithmetic, and a product's by an `scf.for`.

use spirula::rules::RuleSet;
use spirula::{Context, NewOp, Pass, Point, Result, Rewriter, Type, Value};
use spirula_opt::{arith, scf};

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
    let bounds = [0, depth, 1].map(|bound| arith::int_constant(rw, Type::INDEX, bound));
    let region = rw.new_region();
    let body = rw.append_block(region, &[Type::INDEX, Type::F32]);
    let each = rw.build(NewOp::new(scf::FOR).operands(&bounds).operands(&[start]).result(Type::F32).region(region));

    let (k, sum) = (rw.args(body)[0], rw.args(body)[1]);
    rw.at(Point::End(body));
    let factors = [[x, i, k], [w, k, j]].map(|operands| rw.emit(nn::ELEMENT, &operands, Type::F32));
    let product = rw.emit(arith::MULF, &factors, Type::F32);
    let sum = rw.emit(arith::ADDF, &[sum, product], Type::F32);
    rw.build(NewOp::new(scf::YIELD).operands(&[sum]));
    rw.at(Point::After(each)).result(each, 0)
}
