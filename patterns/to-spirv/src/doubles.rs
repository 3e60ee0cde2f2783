//! Takes out of a kernel the `f64` that it does not need, for a target without Float64.
//!
//! Front ends write a Python number as an `f64` constant and round it where it is used. That is no reason to refuse.

use spirula::num::{Float, FloatKind, Rounding};
use spirula::rules::RuleSet;
use spirula::{Context, Greedy, OpId, Result, Rewriter, Type, View};
use spirula_legalize::LazyRules;

pub(crate) fn rules(cx: &Context) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    rules.native("single_below", |_: View, number: Float| nearest_single(number, Rounding::Down));
    rules.native("single_above", |_: View, number: Float| nearest_single(number, Rounding::Up));
    rules.load_lazily("doubles.rules", include_str!("../rules/doubles.rules"))?;
    Ok(rules)
}

/// The nearest `f32` in one direction. A device may take a subnormal one for zero, so that is no answer.
fn nearest_single(number: Float, direction: Rounding) -> Option<Float> {
    let single = number.convert(FloatKind::F32, direction)?;
    (single.is_normal() || single.is_zero() || single.is_infinite()).then_some(single)
}

fn ops_on_doubles(rw: &Rewriter) -> Vec<OpId> {
    let has_double = |&op: &OpId| rw.inputs(op).chain(rw.results(op)).any(|v| rw.ty(v).element(rw.cx()) == Type::F64);
    rw.ops_in_dominance_order().into_iter().filter(has_double).collect()
}

/// Folds constants, and applies the rules that give the same result without `f64`.
pub(crate) fn fold_away(rw: &mut Rewriter, rules: &LazyRules) -> Result<()> {
    if ops_on_doubles(rw).is_empty() {
        return Ok(());
    }
    let fold = Greedy::new([]).simplify_blocks(false);
    fold.run(rw)?;
    let left = ops_on_doubles(rw);
    rules.apply(rw, &left)?;
    fold.run(rw).map(drop)
}
