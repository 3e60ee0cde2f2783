//! The passes of the `bits` dialect.

use spirula::convert::{Conversion, Target, TypeConverter};
use spirula::rules::{Checker, RuleSet};
use spirula::{Context, Pass, PassDef, Result};

const SIMPLIFY: (&str, &str) = ("simplify.rules", include_str!("simplify.rules"));
const LOWER: (&str, &str) = ("lower.rules", include_str!("lower.rules"));

fn load(cx: &Context, (file, text): (&str, &str)) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    rules.load(file, text)?;
    Ok(rules)
}

pub(crate) fn passes() -> Vec<PassDef> {
    let simplify = PassDef::new("simplify-bits", "Simplifies bit tricks", |cx, _| {
        Ok(load(cx, SIMPLIFY)?.greedy_pass("simplify-bits"))
    });
    let lower = PassDef::new("lower-bits", "Lowers bit tricks to arith", |cx, _| {
        let target = Target::default().illegal_dialect("bits");
        let conversion = Conversion::new(target, TypeConverter::default(), load(cx, LOWER)?.patterns());
        Ok(Pass::on_functions("lower-bits", move |rw| conversion.partial(rw)))
    });
    vec![simplify, lower]
}

pub(crate) fn checkers(cx: &Context) -> Result<Vec<Checker>> {
    Ok(vec![Checker::new(&load(cx, SIMPLIFY)?), Checker::new(&load(cx, LOWER)?)])
}
