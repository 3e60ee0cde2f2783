//! The natives of the rules in `rules/vector`, and the patterns that work on whole chains of inserts or writes.

mod inserts;
mod shapes;
mod transfers;

use spirula::rules::RuleSet;
use spirula::{Name, OpId, Pattern, Type, View};
use spirula_vector::{self as vector, CombiningKind};

/// How many inserts or writes one rule looks back through, so that each op costs a bounded amount.
const MAX_CHAIN: usize = 1024;

pub(crate) fn add_natives(rules: &mut RuleSet) {
    rules.native("is_masked", |view: View, op: OpId| vector::masking_op(&view, op).is_some());
    rules.native("combiner", combiner);
    shapes::add_natives(rules);
    inserts::add_natives(rules);
    transfers::add_natives(rules);
}

pub(crate) fn patterns() -> Vec<Pattern> {
    vec![
        Pattern::new("inserts_to_elements", vector::INSERT, inserts::to_elements),
        Pattern::new("overwritten_transfer", vector::TRANSFER_WRITE, transfers::skip_overwritten),
    ]
}

/// The name of the op of `arith` that combines as a reduction does.
fn combiner(view: View, op: OpId) -> Option<Name> {
    let cx = view.cx();
    let element = view.ty(view.result(op, 0)).element(cx);
    let is_signless = element == Type::INDEX || element.int_width(cx).is_none_or(|width| cx.int_type(width) == element);
    let kind = CombiningKind::of(&view, op).op(cx, element).filter(|_| is_signless)?;
    Some(cx.name(cx.op_def(kind)?.name()))
}
