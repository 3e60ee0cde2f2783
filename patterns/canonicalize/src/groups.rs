//! The built-in patterns in groups, each of which is loaded when a body first has an op that needs it.

use spirula::rules::RuleSet;
use spirula::{Body, Context, OpId, Pattern, Result, Type};

use crate::natives::rule_set;

pub(crate) struct Group {
    /// The dialects whose ops the group names or builds. In a context that lacks one, the group is empty.
    dialects: &'static [&'static str],
    /// The name and the text of each file of rules.
    files: &'static [(&'static str, &'static str)],
    patterns: fn(&Context) -> Result<Vec<Pattern>>,
}

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../rules/", $name)))),*] };
}

/// A set of groups: bit `n` stands for `GROUPS[n]`.
pub(crate) type Needs = u16;

const CASTS: Needs = 1;
const CALLS: Needs = 1 << 1;
const INTEGERS: Needs = 1 << 2;
const FLOATS: Needs = 1 << 3;
const POISON: Needs = 1 << 4;
const MATH: Needs = 1 << 5;
const INDEX: Needs = 1 << 6;
const CF: Needs = 1 << 7;
const SCF: Needs = 1 << 8;
const SPIRV: Needs = 1 << 9;

pub(crate) const GROUPS: [Group; 10] = [
    Group { dialects: &[], files: files!("builtin.rules"), patterns: none },
    Group { dialects: &["func"], files: files!("func.rules"), patterns: none },
    Group { dialects: &["arith"], files: files!("integers.rules", "casts.rules", "comparisons.rules"), patterns: none },
    Group { dialects: &["arith"], files: files!("floats.rules"), patterns: none },
    Group { dialects: &["arith", "ub"], files: files!("poison.rules"), patterns: none },
    Group { dialects: &["math"], files: files!("math.rules"), patterns: none },
    Group { dialects: &["index"], files: files!("index.rules"), patterns: none },
    Group {
        dialects: &["cf", "arith"],
        files: files!("cf.rules"),
        patterns: |_| Ok(crate::branches::patterns().into()),
    },
    Group { dialects: &["scf", "arith"], files: &[], patterns: |_| Ok(crate::scf::patterns().collect()) },
    Group { dialects: &["spirv"], files: &[], patterns: spirula_optimize::patterns },
];

fn none(_: &Context) -> Result<Vec<Pattern>> {
    Ok(Vec::new())
}

impl Group {
    fn fits(&self, cx: &Context) -> bool {
        self.dialects.iter().all(|name| cx.dialect(name).is_some())
    }

    pub(crate) fn load_into(&self, cx: &Context, rules: &mut RuleSet) -> Result<()> {
        self.files.iter().filter(|_| self.fits(cx)).try_for_each(|(name, text)| rules.load(name, text))
    }

    pub(crate) fn patterns(&self, cx: &Context) -> Result<Vec<Pattern>> {
        let mut rules = rule_set(cx);
        self.load_into(cx, &mut rules)?;
        Ok(rules.patterns().into_iter().chain(if self.fits(cx) { (self.patterns)(cx)? } else { Vec::new() }).collect())
    }
}

/// The groups that have a say on an op, or on the ops that their patterns may turn it into.
fn needs_of(body: &Body, op: OpId) -> Needs {
    let cx = body.cx();
    let is_float =
        |ty: Type| ![Type::I32, Type::I1, Type::INDEX].contains(&ty) && ty.element(cx).float_kind(cx).is_some();
    match body.kind(op) {
        spirula::builtin::CAST => CASTS,
        spirula_func::CALL_INDIRECT => CALLS,
        spirula_scf::EXECUTE_REGION => SCF | CF | INTEGERS,
        spirula_arith::CONSTANT => 0,
        _ => match body.def(op).dialect(cx).map(|dialect| dialect.name()) {
            Some("arith")
                if body.operands(op).iter().copied().chain(body.results(op)).any(|value| is_float(body.ty(value))) =>
            {
                FLOATS | INTEGERS
            }
            Some("arith") => INTEGERS,
            Some("ub") => POISON,
            Some("math") => MATH,
            Some("index") => INDEX,
            Some("cf") => CF | INTEGERS,
            Some("scf") => SCF | INTEGERS,
            Some("spirv") => SPIRV,
            _ => 0,
        },
    }
}

pub(crate) fn needs(body: &Body) -> Needs {
    body.walk().fold(0, |needs, op| needs | needs_of(body, op))
}
