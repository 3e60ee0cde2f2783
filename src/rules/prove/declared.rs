//! The types of a dialect that a proof covers: those that say which numbers they [hold](Type::held).

use super::skeleton::Skeleton;
use crate::ops::{TypeChoice, TypeRule};
use crate::{Context, Mnemonic, Param, Type};

/// The most parts of such a type, and the most combinations of its parameters.
const MAX_PARTS: usize = 8;
const MAX_COMBINATIONS: usize = 20_000;

/// The types of the parts of `ty`, if it holds a few numbers.
pub(super) fn parts(cx: &Context, ty: Type) -> Option<Vec<Type>> {
    let is_number = |&part: &Type| part == Type::INDEX || part.element(cx) == part && part.bit_width(cx) > Some(0);
    ty.held(cx).filter(|parts| (1..=MAX_PARTS).contains(&parts.len()) && parts.iter().all(is_number))
}

/// Each such type that a signature in `skeleton` names, with all valid parameters out of `scalars` and `ints`.
pub(super) fn types(cx: &Context, skeleton: &Skeleton, scalars: &[Type], ints: &[i64]) -> Vec<Type> {
    let mut types = Vec::new();
    for mnemonic in named_in(cx, skeleton) {
        let Some(def) = cx.type_def(mnemonic).filter(|def| def.says_what_it_holds()) else { continue };
        let Some(choices) = def.param_choices(scalars, ints) else { continue };
        let valid = combinations(&choices).into_iter().filter(|params| def.check_params(cx, params).is_ok());
        types.extend(valid.map(|params| cx.dialect_type(mnemonic, &params)).filter(|&ty| parts(cx, ty).is_some()));
    }
    types
}

fn named_in(cx: &Context, skeleton: &Skeleton) -> Vec<Mnemonic> {
    let mut named = Vec::new();
    for signature in skeleton.ops.iter().filter_map(|op| cx.op_def(op.kind)).map(|def| def.compiled(cx)) {
        let groups = signature.operands.iter().chain(&signature.results);
        let sets = groups.filter_map(|group| if let TypeRule::In(set) = &group.rule { Some(set) } else { None });
        for choice in sets.chain(signature.vars.iter().map(|var| &var.set)).flat_map(|set| set.choices()) {
            if let TypeChoice::Dialect(_, mnemonic) = *choice
                && !named.contains(&mnemonic)
            {
                named.push(mnemonic);
            }
        }
    }
    named
}

/// Every way to take one of each, or none if there are too many.
fn combinations(choices: &[Vec<Param>]) -> Vec<Vec<Param>> {
    let mut lists = vec![Vec::new()];
    for params in choices {
        if lists.len() * params.len() > MAX_COMBINATIONS {
            return Vec::new();
        }
        let extended = |list: &Vec<Param>| {
            Vec::from_iter(params.iter().map(|param| [&list[..], std::slice::from_ref(param)].concat()))
        };
        lists = lists.iter().flat_map(extended).collect();
    }
    lists
}
