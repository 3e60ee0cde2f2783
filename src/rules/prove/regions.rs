//! Runs the regions of an op that has no loop: each under the condition that control enters it.
//!
//! What a pattern leaves open of a region is one [`EFFECT`] op. A rule must keep the condition under which each of those
//! runs, and their order.

use super::lanes::Lanes;
use super::meaning::Run;
use crate::eval::Datum;
use crate::interfaces::{Transfer, transfers_given};
use crate::num::symbolic::{Formula, explore, give_up};
use crate::{Attr, Body, OpId, Traits, View};

/// An op that may do anything, and gives its operands, which stand for whatever it computes. No dialect defines it.
pub(super) const EFFECT: &str = "check.effect";

/// The most answers that an op may give to the question where control goes.
const MAX_WAYS: usize = 100;

/// An [`EFFECT`], known by its attributes, and the condition under which it runs at this point.
pub(super) struct Event {
    pub effect: Attr,
    pub condition: Formula,
}

pub(super) fn is_effect(body: &Body, op: OpId) -> bool {
    body.def(op).name() == EFFECT
}

/// The condition that `new` has the effects of `old`, each once and in the same order.
pub(super) fn same_effects(old: &[Event], new: &[Event]) -> Formula {
    let mut conditions = Vec::new();
    for event in old {
        let runs = Formula::any(new.iter().filter(|other| other.effect == event.effect).map(|other| other.condition));
        conditions.push(runs.equals(event.condition));
    }
    let rank = |event: &Event| old.iter().position(|other| other.effect == event.effect);
    for (index, later) in new.iter().enumerate() {
        let out_of_order = new[..index].iter().filter(|earlier| rank(earlier) >= rank(later));
        conditions.extend(out_of_order.map(|earlier| !(earlier.condition & later.condition)));
    }
    Formula::all(conditions)
}

impl Run<'_> {
    /// The results of a region branch.
    pub(super) fn run_regions(&mut self, op: OpId) -> Vec<Lanes> {
        let body = self.body;
        let reached = self.reached;
        let mut exits = Vec::new();
        self.follow(op, op, &[], &mut exits);
        self.reached = reached;
        let result = |index: usize| {
            let case = |(condition, values): &(Formula, Vec<Lanes>)| {
                (*condition, values.get(index).cloned().unwrap_or_else(|| give_up("a result is missing")))
            };
            let cases = exits.iter().map(case);
            let chosen = cases.reduce(|(_, others), (condition, value)| (condition, value.select(condition, &others)));
            chosen.map_or_else(|| Lanes::of(&Datum::Poison), |(_, value)| value)
        };
        (0..body.results(op).len()).map(result).collect()
    }

    /// Takes each way from `sender`, which is `op` or ends one of the `entered` regions, and notes the ways out of `op`.
    fn follow(&mut self, op: OpId, sender: OpId, entered: &[usize], exits: &mut Vec<(Formula, Vec<Lanes>)>) {
        let body = self.body;
        let reached = self.reached;
        for (condition, transfer) in self.ways(op, sender) {
            self.reached = reached & condition;
            let Some(transfer) = transfer else {
                self.stop(Formula::truth(true), Formula::truth(false));
                continue;
            };
            let passed = transfer.values(body, op, sender);
            let values =
                Vec::from_iter(passed.iter().map(|&(index, _)| self.value(body.operand(sender, index)).clone()));
            let Some(index) = transfer.region() else {
                exits.push((self.reached, values));
                continue;
            };
            if entered.contains(&index) || transfer.first_input > 0 {
                give_up(format!("`{}` is a loop", body.def(op).name()));
            }
            let [block] = Vec::from_iter(body.blocks(body.regions(op)[index]))[..] else {
                give_up("a region has several blocks");
            };
            self.values.extend(passed.into_iter().map(|(_, receiver)| receiver).zip(values));
            self.run_block(block);
            let end = body.last_op(block).filter(|&end| body.has(end, Traits::YIELDS));
            let end = end.unwrap_or_else(|| give_up("a region does not yield"));
            self.follow(op, end, &[entered, &[index]].concat(), exits);
        }
    }

    /// Each way from `sender` with its condition. `None` stands for a branch on poison.
    fn ways(&self, op: OpId, sender: OpId) -> Vec<(Formula, Option<Transfer>)> {
        let body = self.body;
        let name = body.def(op).name();
        let operands = body.operands(sender);
        let ways_given = |known: &[Option<Datum>]| {
            let ways = transfers_given(View::new(body), op, sender, known);
            ways.unwrap_or_else(|| give_up(format!("`{name}` does not say how its regions run")))
        };
        let mut known = vec![None; operands.len()];
        if let [only] = ways_given(&known)[..] {
            return vec![(Formula::truth(true), Some(only))];
        }
        let paths = explore(MAX_WAYS, || {
            let selector = self.value(*operands.first()?).decided();
            if matches!(selector, Datum::Poison) {
                return Some(None);
            }
            known[0] = Some(selector);
            if let [only] = ways_given(&known)[..] { Some(Some(only)) } else { None }
        });
        let paths = paths.unwrap_or_else(|why| give_up(format!("`{name}` has no formula: {why}")));
        let undecided = || give_up(format!("the first operand of `{name}` does not decide which region runs"));
        paths.into_iter().map(|path| (path.condition, path.outcome.unwrap_or_else(undecided))).collect()
    }
}
