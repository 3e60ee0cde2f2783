//! One library of mathematical functions in SPIR-V, for MLIR kernels and OpenCL alike.
//!
//! The library is a set of `def`s in `rules/`, which the rules of each lowering call. It needs only the `spirv` dialect.

use spirula::rules::RuleSet;
use spirula::{Attr, Context, Result, Type, View};
use spirula_spirv::{StructType, attrs};

/// A rule set with the definitions on integers, vectors and the bits of floats. It has no rules yet.
pub fn basics(cx: &Context) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    rules
        .native("unit", |_: View| -> Attr { Attr::UNIT })
        .native("literals", |view: View, values: Vec<u32>| -> Attr { attrs::words(view.cx(), &values) })
        .native("pair", |view: View, a: Type, b: Type| -> Type { StructType::literal(view.cx(), &[a, b]) })
        .native("power_of_two", |_: View, exponent: i64| -> f64 { f64::from_bits(((1023 + exponent) as u64) << 52) });
    rules.load("spirv-math/integers.rules", include_str!("../rules/integers.rules"))?;
    rules.load("spirv-math/floats.rules", include_str!("../rules/floats.rules"))?;
    Ok(rules)
}

/// Adds the transcendental functions, such as `exp` and `erf`, to the [`basics`].
pub fn add_functions(rules: &mut RuleSet, wants_precision: bool) -> Result<()> {
    rules.native("wants_precision", move |_: View| -> bool { wants_precision });
    rules.load("spirv-math/functions.rules", include_str!("../rules/functions.rules"))
}
