//! What the prover asks of a checker: to rewrite and verify IR in its setting, and to confirm a counterexample.

use super::sample::Instance;
use super::trial::{self, Trial};
use super::{Checker, Verdict};
use crate::eval::{DEFAULT_INDEX_WIDTH, Datum};
use crate::rules::RuleSet;
use crate::rules::program::Rule;
use crate::{Body, Greedy, Type};

impl Checker {
    pub(in crate::rules) fn rule_set(&self) -> &RuleSet {
        &self.rules
    }

    /// The width of `index` for a rule: what it converts to, if the rule is part of a conversion.
    pub(in crate::rules) fn index_width(&self, rule: &Rule) -> u32 {
        let cx = &self.rules.cx;
        let converted = self.types.convert(cx, &[Type::INDEX]).ok().filter(|_| rule.options.converts);
        converted.and_then(|types| types.first()?.int_width(cx)).unwrap_or(DEFAULT_INDEX_WIDTH)
    }

    pub(in crate::rules) fn is_valid(&self, instance: &mut Instance) -> bool {
        self.verify(instance).is_ok()
    }

    /// The verdict on the rule with this index, and its counterexample or why it is unchecked. There is none if the
    /// checker has no cases.
    pub(in crate::rules) fn sample(&self, index: usize) -> Option<(Verdict, String)> {
        if self.cases == 0 {
            return None;
        }
        let finding = trial::check(self, &Greedy::new(Vec::new()), index);
        Some((finding.verdict, finding.detail))
    }

    /// About `count` instances that the rule with this index applies to. There are none if a native panics.
    pub(in crate::rules) fn instances(&self, index: usize, count: usize) -> Vec<Instance> {
        let greedy = Greedy::new(Vec::new());
        let mut trial = Trial::new(self, &greedy, index, self.index_width(&self.rules.rules[index]));
        let drawn = self.edit(&mut Body::new(&self.rules.cx), |rw| rw.catching_panics(|_| Ok(trial.instances(count))));
        drawn.unwrap_or_default()
    }

    /// Applies the rule with this index to `instance` and runs both sides. If they differ, it says how.
    pub(in crate::rules) fn refute(
        &self,
        index: usize,
        instance: &Instance,
        inputs: &[Datum],
        noise: u128,
        index_width: u32,
    ) -> Option<String> {
        let greedy = Greedy::new(Vec::new());
        let trial = Trial::new(self, &greedy, index, index_width);
        let replay = || trial.describe_run(trial.rewrite_instance(instance.clone())?, inputs, noise);
        let mut text = self.edit(&mut Body::new(&self.rules.cx), |rw| rw.catching_panics(|_| Ok(replay()))).ok()??;
        if index_width != self.index_width(&self.rules.rules[index]) {
            text += &format!("\n  where `index` has {index_width} bits");
        }
        Some(text)
    }
}
