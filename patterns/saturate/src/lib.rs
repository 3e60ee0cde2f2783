//! `--saturate`: equality saturation with spirula's rules for `arith` and `spirv`, and with laws such as associativity
//! that no greedy driver can use.

use spirula::rules::{RuleSet, Saturation};
use spirula::{Context, Error, OpDef, OpKind, Pass, PassDef, PassOptions, Result, nearest_name};
use spirula_canonicalize::Canonicalizer;

const FILES: [(&str, &str); 3] = [
    ("algebra.rules", include_str!("../rules/algebra.rules")),
    ("bits.rules", include_str!("../rules/bits.rules")),
    ("choices.rules", include_str!("../rules/choices.rules")),
];

/// The pass of this crate.
pub fn passes() -> Vec<PassDef> {
    vec![
        PassDef::new(
            "saturate",
            "Applies rules in every order at once, and keeps the cheapest form of each value",
            pass,
        )
        .option("rules", "a file of rules to apply besides; may be repeated")
        .option("costs", "what ops cost, as in arith.muli:4,arith.divui:20; every other op costs 1")
        .option(
            "node-limit",
            "how many nodes rules may add to the e-graph of one value (300, and fewer on large input)",
        ),
    ]
}

/// The rules that only saturation applies.
pub fn rules(cx: &Context) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    FILES.iter().try_for_each(|(name, text)| rules.load(name, text))?;
    Ok(rules)
}

fn pass(cx: &Context, options: &PassOptions) -> Result<Pass> {
    let mut all = spirula_canonicalize::rules(cx)?;
    let canonicalizer = Canonicalizer::default();
    all.extend(&spirula_algebra::spirv::rules(cx)?);
    all.extend(&rules(cx)?);
    if let Some(rules) = cx.dialect_rules() {
        all.extend(&rules);
    }
    options.all("rules").try_for_each(|path| all.load_file(path))?;
    let costs = options
        .all("costs")
        .flat_map(|list| list.split(','))
        .map(|entry| cost(cx, entry))
        .collect::<Result<Vec<_>>>()?;
    let saturation = Saturation::new(&all)
        .clean_up(move |rw| canonicalizer.run(rw).map(drop))
        .always_clean_up(cx.dialect_rules().is_some())
        .cost(move |op| costs.iter().rfind(|cost| cost.0 == op.kind()).map_or(1, |cost| cost.1));
    let pass = options
        .get("node-limit")?
        .into_iter()
        .fold(saturation, Saturation::node_limit)
        .into_pass("saturate")
        .optimizes();
    let has_user_rules = options.all("rules").next().is_some() || cx.dialect_rules().is_some();
    Ok(if has_user_rules { pass.applies_user_rules() } else { pass })
}

/// Reads `dialect.op:cost`.
fn cost(cx: &Context, entry: &str) -> Result<(OpKind, u32)> {
    let Some((name, Ok(cost))) = entry.split_once(':').map(|(name, cost)| (name.trim(), cost.trim().parse())) else {
        return Err(Error::new(format_args!("pass `saturate`: `{entry}` is no cost; write one as `arith.muli:4`")));
    };
    cx.op_def(OpKind::named(name)).map(|op| (op.kind(), cost)).ok_or_else(|| {
        let nearest = nearest_name(name, cx.op_defs().iter().map(OpDef::name)).unwrap_or_default();
        Error::new(format_args!("pass `saturate`: no op is called `{name}`; the nearest is `{nearest}`"))
    })
}
