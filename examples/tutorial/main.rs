//! `bits-opt`: the program that `docs/tutorial.md` builds.

#[cfg(test)]
mod tests;

use spirula::rules::RuleSet;
use spirula::{Context, Pass, PassDef, Result};
use spirula_opt::Tool;

fn rules_pass(cx: &Context, name: &str, text: &str) -> Result<Pass> {
    let mut rules = RuleSet::new(cx);
    rules.load(name, text)?;
    Ok(rules.greedy_pass(name))
}

fn passes() -> Vec<PassDef> {
    let simplify = PassDef::new("simplify-bits", "Simplifies bit tricks", |cx, _| {
        rules_pass(cx, "simplify-bits", include_str!("simplify.rules"))
    });
    let lower = PassDef::new("lower-bits", "Lowers bit tricks to arith", |cx, _| {
        rules_pass(cx, "lower-bits", include_str!("lower.rules"))
    });
    vec![simplify, lower]
}

fn tool() -> Tool {
    Tool::default().named("bits-opt").dialect_text("bits.dialect", include_str!("bits.dialect")).passes(passes)
}

fn main() -> std::process::ExitCode {
    tool().main()
}
