//! The definitions that the rules build on, which other crates may use too.

use spirula::View;
use spirula::rules::RuleSet;
use spirula::{Attr, Context, Result};
use spirula_spirv::attrs;

/// The name and the text of each file. Later files use the definitions of earlier ones.
macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../rules/", $name)))),*] };
}
pub(crate) use files;

pub(crate) type Files = &'static [(&'static str, &'static str)];

pub(crate) const BASICS: Files = files!("library/integers.rules", "library/floats.rules");
pub(crate) const FUNCTIONS: Files = files!("library/functions.rules");

pub(crate) fn load_files<'a>(mut rules: RuleSet, files: impl IntoIterator<Item = &'a Files>) -> Result<RuleSet> {
    files.into_iter().copied().flatten().try_for_each(|(name, text)| rules.load(name, text))?;
    Ok(rules)
}

/// Definitions, for other rules to use, of the math functions on SPIR-V's f32, f64 and vectors of them: `exp`, `erf`,
/// `copy_sign` and the rest of `rules/library`. It has no rules, needs only the `spirv` dialect, and leaves no
/// function to the device.
pub fn math_library(cx: &Context) -> Result<RuleSet> {
    let mut rules = rule_set(cx);
    rules.native("wants_precision", |_: View| -> bool { true });
    load_files(rules, &[BASICS, FUNCTIONS])
}

pub(crate) fn rule_set(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    rules
        .native("unit", |_: View| -> Attr { Attr::UNIT })
        .native("wants_precision", |_: View| -> bool { false })
        .native("literals", |view: View, values: Vec<u32>| -> Attr { attrs::words(view.cx(), &values) })
        .native("power_of_two", |_: View, exponent: i64| -> f64 { f64::from_bits(((1023 + exponent) as u64) << 52) });
    rules
}
