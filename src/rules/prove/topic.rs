//! What a rule is about, so that a record can tell a proof that is missing from one that was not to be had.

use crate::eval::may_be_lanewise;
use crate::rules::program::{Rule, Test};
use crate::{Context, Traits};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Topic {
    /// Integers, booleans and exact floats: each op of the pattern computes lane by lane.
    Numbers,
    /// The same, where all that lacks a proof is a wide product, quotient or root on which the solver ran out of steps.
    Product,
    /// The rule is marked `inexact`.
    Approximation,
    /// An op of the pattern moves or combines lanes or members.
    Lanes,
    /// Memory, tensors, control flow, calls, other invocations, constants, and rules that apply to no valid op on numbers.
    Other,
}

impl Topic {
    pub(super) const WORDS: [(Topic, &str); 5] = [
        (Topic::Numbers, "numbers"),
        (Topic::Product, "product"),
        (Topic::Approximation, "approximation"),
        (Topic::Lanes, "lanes"),
        (Topic::Other, "other"),
    ];

    /// The topic as far as the pattern tells it.
    pub(super) fn of(cx: &Context, rule: &Rule) -> Topic {
        if rule.options.inexact {
            return Topic::Approximation;
        }
        // A constant computes nothing, so a rule that starts with one is about its type or its attribute.
        if rule.root.kind().and_then(|kind| cx.op_def(kind)).is_some_and(|def| def.has(Traits::CONSTANT)) {
            return Topic::Other;
        }
        let inner = rule.steps[..rule.first_guard].iter().filter_map(|step| match &step.test {
            Test::Defined { kind, .. } => Some(Some(*kind)),
            Test::Is(_, selector) => Some(selector.kind()),
            _ => None,
        });
        let mut topic = Topic::Numbers;
        for kind in inner.chain([rule.root.kind()]) {
            match kind.and_then(|kind| cx.op_def(kind)).filter(|def| def.can_evaluate()) {
                None => return Topic::Other,
                Some(def) if def.has(Traits::CONSTANT) || may_be_lanewise(def) => {}
                Some(_) => topic = Topic::Lanes,
            }
        }
        topic
    }
}
