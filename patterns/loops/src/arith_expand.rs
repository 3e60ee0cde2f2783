//! `--arith-expand`, whose rules are in `rules/`.

use spirula::convert::{Conversion, Target, TypeConverter};
use spirula::rules::RuleSet;
use spirula::{Context, Pass, PassDef, Result};

const NAME: &str = "arith-expand";

/// Each option, with its help and the file that it adds.
const FORMATS: [(&str, &str, (&str, &str)); 3] = [
    ("include-bf16", "expands conversions of bf16", ("expand_bf16.rules", include_str!("../rules/expand_bf16.rules"))),
    (
        "include-f8e8m0",
        "expands conversions of f8E8M0FNU",
        ("expand_f8e8m0.rules", include_str!("../rules/expand_f8e8m0.rules")),
    ),
    (
        "include-f4e2m1",
        "expands conversions of f4E2M1FN",
        ("expand_f4e2m1.rules", include_str!("../rules/expand_f4e2m1.rules")),
    ),
];

/// The rules, with those of each option that `is_given`.
pub(crate) fn rules(cx: &Context, is_given: impl Fn(&str) -> Result<bool>) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    rules.load_lazily("arith_expand.rules", include_str!("../rules/arith_expand.rules"))?;
    for (option, _, (name, text)) in FORMATS {
        if is_given(option)? {
            rules.load_lazily(name, text)?;
        }
    }
    Ok(rules)
}

pub(crate) fn definition() -> PassDef {
    let pass = PassDef::new(NAME, "Expands rounding divisions, minima, maxima and scaling casts", |cx, options| {
        let patterns = rules(cx, |option| options.flag(option))?.patterns();
        let conversion = Conversion::new(Target::default(), TypeConverter::default(), patterns);
        Ok(Pass::on_bodies(NAME, move |rw| {
            let ops = rw.ops_in_dominance_order();
            conversion.convert_only(rw, &ops)?;
            spirula_affine::check_roles_after_lowering(rw.view())
        }))
    });
    FORMATS.into_iter().fold(pass, |pass, (option, help, _)| pass.option(option, help))
}
