//! The names by which rules refer to an op's groups of operands.
//!
//! A group is called as in the op's signature. One that holds the values of an [index list](crate::shape::Index) stands
//! for the whole list, and leaves out the `dynamic` that its name may start with.

use crate::ops::{Arity, Group};
use crate::rules::compile::suggestion;
use crate::rules::term::Sort;
use crate::{Context, Name, OpDef};

/// One group of an op's signature.
#[derive(Clone, Copy)]
pub(crate) struct NamedGroup<'a> {
    pub place: usize,
    pub arity: Arity,
    /// What rules call it, but for the case of the first letter.
    pub name: &'a str,
    /// The attribute that has the numbers of an index list.
    pub numbers: Option<Name>,
}

/// `name` without this first word, in snake case or in camel case.
fn without_word<'a>(name: &'a str, word: &str) -> Option<&'a str> {
    name.strip_prefix(word).map(|rest| rest.trim_start_matches('_'))
}

pub(crate) fn all<'a>(cx: &'a Context, def: &'a OpDef) -> impl Iterator<Item = NamedGroup<'a>> {
    let signature = def.compiled(cx);
    let named = move |(place, group): (usize, &'a Group)| {
        let stem = without_word(&group.name, "dynamic").unwrap_or(&group.name);
        let is_twin = |&name: &Name| without_word(cx.str(name), "static") == Some(stem);
        let numbers = signature.attrs.iter().map(|attr| attr.name).find(is_twin);
        let numbers = numbers.filter(|_| group.arity == Arity::Variadic);
        NamedGroup { place, arity: group.arity, name: if numbers.is_some() { stem } else { &group.name }, numbers }
    };
    signature.operands.iter().enumerate().map(named)
}

pub(crate) fn find<'a>(cx: &'a Context, def: &'a OpDef, name: &str) -> Option<NamedGroup<'a>> {
    all(cx, def).find(|group| group.name.eq_ignore_ascii_case(name))
}

/// The place of the group `name`, in an op whose first groups are given by as many `positional` operands.
pub(crate) fn place_of(cx: &Context, def: &OpDef, name: &str, positional: usize) -> Result<usize, String> {
    let op = def.name();
    let Some(group) = find(cx, def, name) else {
        return Err(format!(
            "`{op}` has no operand `{name}`{}",
            suggestion(name, all(cx, def).map(|group| group.name))
        ));
    };
    if let Some(other) = all(cx, def).take(positional).find(|other| other.arity != Arity::One) {
        return Err(format!("the `{}` of `{op}` is not always one operand, so it needs its name too", other.name));
    }
    if group.place < positional {
        return Err(format!("`{name}` is given twice: by its place and by its name"));
    }
    Ok(group.place)
}

/// Whether the attribute `key` has the numbers of one of the op's index lists.
pub(crate) fn holds_numbers(cx: &Context, def: &OpDef, key: &str) -> bool {
    all(cx, def).any(|group| group.numbers.is_some_and(|numbers| cx.str(numbers) == key))
}

/// What matching the group `name` gives.
pub(crate) fn sort(cx: &Context, def: &OpDef, name: &str) -> Option<Sort> {
    let group = find(cx, def, name)?;
    Some(match group.arity {
        Arity::One => Sort::Value,
        Arity::Variadic if group.numbers.is_none() => Sort::List(&Sort::Value),
        Arity::Variadic => Sort::LIST,
        Arity::Optional => Sort::Any,
    })
}
