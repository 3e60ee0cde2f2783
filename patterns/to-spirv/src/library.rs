//! The definitions that the rules build on, which other crates may use too.

use spirula::rules::{Env, Natives, RuleSet};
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

pub(crate) fn load_files<'a>(
    cx: &Context,
    natives: Natives,
    files: impl IntoIterator<Item = &'a Files>,
) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx, natives);
    files.into_iter().copied().flatten().try_for_each(|(name, text)| rules.load(name, text))?;
    Ok(rules)
}

/// Definitions, for other rules to use, of the math functions on SPIR-V's f32, f64 and vectors of them: `exp`, `erf`,
/// `copy_sign` and the rest of `rules/library`. It has no rules, needs only the `spirv` dialect, and leaves no
/// function to the device.
pub fn math_library(cx: &Context) -> Result<RuleSet> {
    let mut natives = library_natives();
    natives.add("wants_precision", |_: &Env| -> bool { true });
    load_files(cx, natives, &[BASICS, FUNCTIONS])
}

pub(crate) fn library_natives() -> Natives {
    let mut natives = Natives::standard();
    natives
        .add("unit", |_: &Env| -> Attr { Attr::UNIT })
        .add("wants_precision", |_: &Env| -> bool { false })
        .add("literals", |env: &Env, values: Vec<u32>| -> Attr { attrs::words(env.cx(), &values) })
        .add("power_of_two", |_: &Env, exponent: i64| -> f64 { f64::from_bits(((1023 + exponent) as u64) << 52) });
    natives
}
