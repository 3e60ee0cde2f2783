//! Lists the attributes that a matched op may have: every predicate and mode, and every set of flags that can matter.

use super::survey::{Obstacle, Survey};
use crate::ops::AttrDecl;
use crate::rules::interfaces::undeclared_values;
use crate::rules::machine::graph::Ir;
use crate::rules::machine::{Machine, Scratch};
use crate::rules::parts::{AttrSpec, Form};
use crate::rules::program::Rule;
use crate::rules::term::Term;
use crate::text::Enum;
use crate::{Attr, Body, Context, Name, OpDef, Traits, Type, View};

/// The flags of LLVM's that make the result of an op less defined.
const WEAKENING_FLAGS: [&str; 5] = ["nsw", "nuw", "nnan", "ninf", "nsz"];

/// The greatest value of an enum whose every combination of bits is tried.
const MAX_COMBINED: i64 = 255;

const MAX_DICTIONARIES: usize = 4096;

/// Each dictionary of an op of kind `def`. `named` has the attributes that the pattern names, with their values if it
/// spells them out. If `is_reachable`, the rule has a name for the op, and so may copy or reuse it.
pub(super) fn dictionaries(
    cx: &Context,
    rule: &Rule,
    survey: &Survey,
    def: &OpDef,
    named: &[(Name, Option<&Term>)],
    is_reachable: bool,
) -> Result<Vec<Attr>, Obstacle> {
    let declared = &def.compiled(cx).attrs;
    let mut keys = Vec::from_iter(declared.iter().map(|decl| decl.name));
    keys.extend(named.iter().map(|entry| entry.0).filter(|&key| declared.iter().all(|decl| decl.name != key)));

    let mut dictionaries = vec![Attr::EMPTY_DICT];
    for key in keys {
        let spec = AttrSpec::of_op(cx, def, cx.str(key)).unwrap_or(AttrSpec::FREE);
        let decl = declared.iter().find(|decl| decl.name == key);
        let in_pattern = named.iter().find(|entry| entry.0 == key);
        let endless = || format!("the values of the attribute `{}` of `{}` cannot be listed", cx.str(key), def.name());
        let choices = match in_pattern.and_then(|entry| entry.1) {
            Some(Term::None) => vec![None],
            // The pattern itself then refuses those that it does not match.
            _ if let Some(values) = undeclared_values(cx, def.kind(), key).filter(|_| decl.is_none()) => {
                values.into_iter().map(Some).chain([None]).collect()
            }
            Some(literal) => vec![Some(attribute(cx, rule, literal, spec).ok_or_else(endless)?)],
            // This is how a constant op such as poison is spelt, and not what it is.
            None if def.has(Traits::CONSTANT) && in_pattern.is_none() && spec.default.is_some() => vec![None],
            None => {
                let is_observed = is_reachable || in_pattern.is_some();
                values(cx, rule, survey, spec, decl, is_observed).ok_or_else(endless)?
            }
        };
        if dictionaries.len() * choices.len() > MAX_DICTIONARIES {
            return Err(format!("the attributes of `{}` have too many combinations", def.name()));
        }
        let with_each = |dictionary: &Attr| {
            let dictionary = *dictionary;
            let stated = choices.iter().map(|choice| choice.filter(|&attr| Some(attr) != spec.default));
            stated.map(move |choice| dictionary.with(cx, cx.str(key), choice))
        };
        dictionaries = dictionaries.iter().flat_map(with_each).collect();
    }
    Ok(dictionaries)
}

/// The values of one attribute, where `None` leaves it out. There is no answer if they cannot be listed.
fn values(
    cx: &Context,
    rule: &Rule,
    survey: &Survey,
    spec: AttrSpec,
    decl: Option<&AttrDecl>,
    is_observed: bool,
) -> Option<Vec<Option<Attr>>> {
    let mut values = Vec::new();
    if decl?.optional && spec.default.is_none() {
        values.push(None);
    }
    match spec.form {
        Form::Unit => values.push(Some(Attr::UNIT)),
        Form::Int(Type::I1) => values.extend([Some(Attr::FALSE), Some(Attr::TRUE)]),
        _ => {
            let cases = spec.cases()?;
            let relevant = relevant_cases(cx, survey, cases, is_observed)?;
            // A rule that cannot see the flags cannot tell an empty set of them from none.
            if !is_observed && relevant == [0] && cases.values().count() > 1 && !values.is_empty() {
                return Some(values);
            }
            for case in relevant {
                values.push(Some(attribute(cx, rule, &Term::Case(case, cases), spec)?));
            }
        }
    }
    Some(values)
}

fn relevant_cases(cx: &Context, survey: &Survey, cases: &Enum, is_observed: bool) -> Option<Vec<i64>> {
    let all_bits = cases.values().fold(0, |bits, case| bits | case);
    if !(0..=MAX_COMBINED).contains(&all_bits) {
        let combines = |a: i64| cases.values().any(|b| cases.keyword(a | b).is_none() && cases.spells(a | b));
        return if cases.values().any(combines) { None } else { Some(cases.values().collect()) };
    }
    let mut relevant = Vec::from_iter((0..=all_bits).filter(|&case| cases.spells(case)));
    let weakening = WEAKENING_FLAGS.iter().filter_map(|flag| cases.value(flag)).fold(0, |bits, flag| bits | flag);
    if weakening == 0 {
        return Some(relevant);
    }
    // Flags only give a rule more freedom, so if it cannot see them, the case without any is the hardest.
    if !is_observed {
        return Some(vec![0]);
    }
    // The flags that the rule does not name and that change no result are tried all off and all on.
    let named = survey.words.iter().filter_map(|&word| cases.value(cx.str(word))).filter(|&flags| flags != all_bits);
    let others = all_bits & !named.fold(weakening, |bits, flags| bits | flags);
    relevant.retain(|case| case & others == 0 || case & others == others);
    Some(relevant)
}

/// The attribute that a rule would build for `term`.
fn attribute(cx: &Context, rule: &Rule, term: &Term, spec: AttrSpec) -> Option<Attr> {
    let body = Body::new(cx);
    let graph = Ir { view: View::new(&body), converter: None };
    Scratch::with(|scratch| Machine::new(&graph, rule, Term::None, scratch).attribute(term, spec))
}
