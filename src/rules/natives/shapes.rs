//! The library `shapes.rules`, whose natives are the functions of [`crate::shape`].

use super::{Answer, Argument, Reason};
use crate::rules::term::{Sort, Term};
use crate::rules::{Library, RuleSet};
use crate::shape::{self, Index, Slice};
use crate::{Context, DYNAMIC, Value, View};

/// A shape that a native takes or gives. A dynamic size is [`DYNAMIC`] here, and -1 in a rule.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Sizes(pub Vec<i64>);

impl Argument for Sizes {
    const SORT: Sort = <Vec<i64> as Argument>::SORT;
    fn from_term(term: &Term, lists: &[Term]) -> Self {
        Self(Vec::<i64>::from_term(term, lists).into_iter().map(|size| if size < 0 { DYNAMIC } else { size }).collect())
    }
}

impl Answer for Sizes {
    const SORT: Sort = <Vec<i64> as Answer>::SORT;
    fn into_term(self, cx: &Context, lists: &mut Vec<Term>) -> Result<Term, Reason> {
        Vec::from_iter(self.0.into_iter().map(|size| size.max(-1))).into_term(cx, lists)
    }
}

pub(in crate::rules) const LIBRARY: Library =
    Library::new("shapes.rules", include_str!("shapes.rules")).natives(add_natives);

fn add_natives(rules: &mut RuleSet) {
    rules
        .native("meet", meet)
        .native("merged", |_: View, sizes: Sizes, values: Vec<Value>| Index::merge(sizes.0, &values))
        .native("dropped_dims", |_: View, sizes: Sizes, reduced: Sizes| shape::dropped_dims(&sizes.0, &reduced.0))
        .native("is_in_bounds", is_in_bounds);
}

fn meet(_: View, a: Sizes, b: Sizes) -> Result<Sizes, String> {
    let contradiction =
        || format!("the shapes [{}] and [{}] contradict each other", shape::show(&a.0), shape::show(&b.0));
    shape::meet(&a.0, &b.0).map(Sizes).ok_or_else(contradiction)
}

/// Whether a slice may lie inside a shape.
fn is_in_bounds(_: View, offsets: Vec<Index>, sizes: Vec<Index>, strides: Vec<Index>, whole: Sizes) -> Option<bool> {
    let have_one_rank = [&offsets, &sizes, &strides].iter().all(|list| list.len() == whole.0.len());
    have_one_rank.then(|| Slice { offsets, sizes, strides }.out_of_bounds(&whole.0).is_none())
}
