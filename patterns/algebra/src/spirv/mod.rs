//! The algebra of the spirv dialect: the rule files, their natives, and the one search that a rule cannot state.

mod lanes;
mod natives;

use spirula::rules::RuleSet;
use spirula::{Context, Pattern, Result};

const FILES: [(&str, &str); 5] = [
    ("integer.rules", include_str!("../../rules/spirv/integer.rules")),
    ("logic.rules", include_str!("../../rules/spirv/logic.rules")),
    ("float.rules", include_str!("../../rules/spirv/float.rules")),
    ("cast.rules", include_str!("../../rules/spirv/cast.rules")),
    ("composite.rules", include_str!("../../rules/spirv/composite.rules")),
];

/// The algebra of the spirv dialect, as rules.
pub fn rules(cx: &Context) -> Result<RuleSet> {
    let mut rules = natives::rule_set(cx);
    // Reading these files would take a sixth of the time of `-O` on a small shader.
    rules.use_index(include_str!("../../rules/spirv/index.tsv"));
    crate::load_integer_laws(&mut rules, "spirv")?;
    FILES.iter().try_for_each(|(name, text)| rules.load_lazily(name, text))?;
    Ok(rules)
}

/// The algebra for the greedy driver: the [`rules`], and the regrouping of vector lanes.
pub fn patterns(cx: &Context) -> Result<Vec<Pattern>> {
    let mut patterns = rules(cx)?.patterns();
    patterns.extend(lanes::patterns());
    Ok(patterns)
}
