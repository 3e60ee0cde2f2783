//! Finds the rules that get in a rule's way, by trying them on the ops that it matched.

use std::cmp::Reverse;

use super::Checker;
use super::sample::Instance;
use crate::drivers::Explain;
use crate::eval::DEFAULT_INDEX_WIDTH;
use crate::rules::program::{MatchStep, Part, Rule, Test};
use crate::{Greedy, Pattern};

/// The greedy driver is run on one instance in so many.
const CYCLE_STRIDE: usize = 16;

pub(super) struct Warnings<'a> {
    checker: &'a Checker,
    greedy: Option<&'a Greedy>,
    /// The rules that are tried first, and have applied to every instance so far.
    rivals: Vec<(&'a Rule, Pattern)>,
    instances: usize,
    cycle: Option<String>,
}

impl<'a> Warnings<'a> {
    pub(super) fn new(checker: &'a Checker, greedy: &'a Greedy, index: usize) -> Self {
        let rules = &checker.rules.rules;
        let Rule { ref root, options, ref tuple, .. } = *rules[index];
        let competes = |other: &Rule| {
            options.greedy
                && other.options.greedy
                && tuple.is_empty()
                && root.kind().is_some()
                && other.root.kind() == root.kind()
                && other.options.converts == options.converts
        };
        let is_first =
            |other: usize| (Reverse(rules[other].options.benefit), other) < (Reverse(options.benefit), index);
        let rivals = (0..rules.len())
            .filter(|&other| competes(&rules[other]) && is_first(other))
            .map(|other| (&*rules[other], rules[other].pattern()));
        Self {
            checker,
            greedy: (options.greedy && !options.converts).then_some(greedy),
            rivals: rivals.collect(),
            instances: 0,
            cycle: None,
        }
    }

    /// Takes an instance that the rule applies to.
    pub(super) fn observe(&mut self, instance: &Instance) {
        let checker = self.checker;
        self.rivals
            .retain(|rival| checker.apply(&rival.1, &mut instance.clone(), DEFAULT_INDEX_WIDTH, Explain::No).is_ok());
        let is_due = self.instances < 3 || self.instances.is_multiple_of(CYCLE_STRIDE);
        if let Some(greedy) = self.greedy.filter(|_| is_due && self.cycle.is_none()) {
            let outcome = checker.edit(&mut instance.body.clone(), |rw| greedy.run(rw));
            self.cycle = outcome.err().map(|error| error.diagnostics()[0].message.clone());
        }
        self.instances += 1;
    }

    /// Clears the rivals that have guards or look at types, for ops that may take types which no sample has.
    pub(super) fn trust_no_types(&mut self) {
        let is_picky = |step: &MatchStep| {
            matches!(
                step.test,
                Test::Check(_) | Test::Let(..) | Test::Project { part: Part::Type { .. } | Part::ResultTypes, .. }
            )
        };
        self.rivals.retain(|rival| !rival.0.steps.iter().any(is_picky));
    }

    pub(super) fn is_shadowed(&self) -> bool {
        self.instances > 0 && !self.rivals.is_empty()
    }

    /// The rule that always applied first, and what the driver said if it did not end.
    pub(super) fn finish(self) -> (Option<String>, Option<String>) {
        (self.rivals.first().filter(|_| self.is_shadowed()).map(|rival| rival.0.name.clone()), self.cycle)
    }
}
