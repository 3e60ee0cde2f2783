//! The algebra: the rule files, their natives, and what a rule cannot state, or not in linear time.

mod lanes;
mod natives;
mod wide;

use spirula::rules::RuleSet;
use spirula::{Body, Context, OpId, Pattern, Result};
use spirula_spirv::attrs;

pub(crate) use natives::has_invariant_output;

const FILES: [(&str, &str); 5] = [
    ("integer.rules", include_str!("../../rules/integer.rules")),
    ("logic.rules", include_str!("../../rules/logic.rules")),
    ("float.rules", include_str!("../../rules/float.rules")),
    ("cast.rules", include_str!("../../rules/cast.rules")),
    ("composite.rules", include_str!("../../rules/composite.rules")),
];

/// The algebra of the spirv dialect, as rules.
pub fn rules(cx: &Context) -> Result<RuleSet> {
    let mut rules = natives::rule_set(cx);
    FILES.iter().try_for_each(|(name, text)| rules.load(name, text))?;
    Ok(rules)
}

/// The algebra for the greedy driver: the [`rules`], the regrouping of vector lanes, and extracts from wide values.
pub fn patterns(cx: &Context) -> Result<Vec<Pattern>> {
    let mut patterns = rules(cx)?.patterns();
    patterns.extend(lanes::patterns());
    patterns.push(wide::pattern());
    Ok(patterns)
}

/// The literals of an op, such as its `indices`.
pub(crate) fn words<'a>(body: &'a Body, op: OpId, key: &str) -> impl Iterator<Item = u32> + use<'a> {
    let list = body.attr(op, key).and_then(|list| list.as_array(body.cx())).unwrap_or_default();
    list.iter().filter_map(|&word| attrs::as_word(body.cx(), word))
}
