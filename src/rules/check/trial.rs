//! Checks one rule: finds samples that it applies to, and runs them from the smallest up.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::Checker;
use super::generate::Generator;
use super::numbers::{Domain, mentioned, show};
use super::program::{Program, SUBGROUP_SIZE};
use super::report::{Finding, Verdict};
use super::sample::{Constant, Instance, Origin, Sample};
use super::warnings::Warnings;
use crate::context::parametric::hash_name;
use crate::drivers::{Explain, Failure};
use crate::eval::{Datum, Stop};
use crate::rules::program::Rule;
use crate::{Body, Context, Greedy, Pattern, Type};

/// The least and the most samples that are drawn for a rule that has applied to none.
const MIN_DRAWS: usize = 375;
const MAX_DRAWS: usize = 3000;

const MAX_ROUNDS: usize = 6;

/// How many sets of constants a sample gets to show that the rule applies to it.
const FIRST_CONSTANTS: usize = 12;

/// About how many inputs each sample that is not exhausted gets, and what a rewrite costs in that unit.
const CASES_PER_SAMPLE: usize = 400;
const REWRITE_COST: usize = 8;

pub(super) struct Trial<'a> {
    pub checker: &'a Checker,
    pub cx: &'a Context,
    pub rule: &'a Arc<Rule>,
    pub pattern: Pattern,
    pub index_width: u32,
    rng: Rng,
    /// The numbers in the rule's text, which its guards may be waiting for.
    mentioned: Vec<Datum>,
    warnings: Warnings<'a>,
    compared: usize,
    /// Why the rule is unchecked, should it stay so.
    obstacle: Option<String>,
    /// Whether a side has an op that cannot be run, which further samples would not change.
    cannot_run: bool,
    /// The error of an attempt that ran into a limit, after which no more are made.
    fatal: Option<String>,
}

/// A sample, and values for all that varies in it.
#[derive(Clone)]
pub(super) struct Case {
    pub sample: Rc<Sample>,
    pub constants: Vec<Datum>,
    pub inputs: Vec<Datum>,
    pub noise: u128,
}

/// An instance before and after the rewrite.
pub(super) struct Rewrite<'a> {
    pub instances: [Instance; 2],
    /// The two sides, or why one cannot run.
    pub programs: Result<[Program<'a>; 2], String>,
    /// What is wrong with the new IR.
    pub fault: Option<String>,
}

pub(super) fn check(checker: &Checker, greedy: &Greedy, index: usize) -> Finding {
    let cx = &checker.rules.cx;
    let rule = &checker.rules.rules[index];
    let mut trial = Trial::new(checker, greedy, index, checker.index_width(rule));
    let judged = checker.edit(&mut Body::new(cx), |rw| rw.catching_panics(|_| Ok(trial.judge_with_examples())));
    let (verdict, detail) =
        judged.unwrap_or_else(|panic| (Verdict::Wrong, panic.diagnostics()[0].message.replace("internal fault: ", "")));
    let (shadowed_by, cycle) = trial.warnings.finish();
    Finding { name: rule.name.clone(), place: rule.source.place(rule.span), verdict, detail, shadowed_by, cycle }
}

impl<'a> Trial<'a> {
    pub(super) fn new(checker: &'a Checker, greedy: &'a Greedy, index: usize, index_width: u32) -> Self {
        let cx = &checker.rules.cx;
        let rule = &checker.rules.rules[index];
        Self {
            checker,
            cx,
            rule,
            pattern: rule.pattern(),
            index_width,
            rng: Rng::with_seed(hash_name(&rule.name)),
            mentioned: mentioned(rule.span.to(rule.result_span).text(&rule.source.text)),
            warnings: Warnings::new(checker, greedy, index),
            compared: 0,
            obstacle: None,
            cannot_run: false,
            fatal: None,
        }
    }

    pub(super) fn judge(&mut self) -> (Verdict, String) {
        let mut generator = Generator::new(self.checker, self.rule, self.rng.fork(), &self.mentioned);
        let mut has_applied = false;
        let wanted = (self.checker.cases / CASES_PER_SAMPLE).max(2);
        let draws = self.checker.cases.saturating_mul(2).clamp(MIN_DRAWS, MAX_DRAWS);
        // Samples that tell nothing, as those whose flags rule out every input, are followed by others.
        for _ in 0..MAX_ROUNDS {
            let witnesses = self.find_witnesses(&mut generator, wanted, draws);
            if let Some(error) = self.fatal.take() {
                return (Verdict::Wrong, error);
            }
            let (mut spare, share) = (self.checker.cases, self.checker.cases / witnesses.len().max(1));
            if let Some(case) = witnesses.iter().find_map(|witness| self.find_failure(witness, share, &mut spare)) {
                return self.wrong(case);
            }
            has_applied |= !witnesses.is_empty();
            if self.compared > 0 || !has_applied || self.cannot_run {
                break;
            }
        }
        if self.compared == 0 {
            self.warnings.trust_no_types();
        }
        // A few samples may all be of a kind that an earlier rule takes, so that is not reported without many more.
        for _ in 0..MAX_DRAWS {
            if self.warnings.is_shadowed()
                && let Some(witness) = generator.draw().and_then(|sample| self.witness(sample))
                && let Some(instance) = witness.sample.instantiate(self.cx, &witness.constants)
            {
                self.warnings.observe(&instance);
            }
        }
        let (verdict, obstacle) = match self.compared {
            1.. => return (Verdict::Passed, String::new()),
            0 if !has_applied => (Verdict::NeverApplied, "no valid op could be made for its pattern"),
            0 => (Verdict::NotEvaluated, "what it matches had a known result on no input"),
        };
        (verdict, self.obstacle.take().unwrap_or_else(|| obstacle.into()))
    }

    /// About so many instances that the rule applies to, the smallest first.
    pub(super) fn instances(&mut self, count: usize) -> Vec<Instance> {
        let mut generator = Generator::new(self.checker, self.rule, self.rng.fork(), &self.mentioned);
        let witnesses = self.find_witnesses(&mut generator, count, MAX_DRAWS);
        witnesses.iter().filter_map(|witness| witness.sample.instantiate(self.cx, &witness.constants)).collect()
    }

    /// The verdict on one given sample, if it tells anything.
    pub(super) fn judge_sample(&mut self, sample: Sample) -> Option<(Verdict, String)> {
        let witness = self.witness(sample)?;
        let compared = self.compared;
        match self.find_failure(&witness, self.checker.cases, &mut { self.checker.cases }) {
            Some(case) => Some(self.wrong(case)),
            None => (self.compared > compared).then(|| (Verdict::Passed, String::new())),
        }
    }

    fn wrong(&mut self, case: Case) -> (Verdict, String) {
        let case = self.shrink_sample(case);
        (Verdict::Wrong, self.describe(&self.shrink_numbers(case)))
    }

    pub(super) fn domains(&self, types: Vec<Type>, has_poison: bool) -> Option<Vec<Domain>> {
        types.into_iter().map(|ty| Domain::new(self.cx, ty, self.index_width, has_poison)).collect()
    }

    pub(super) fn draw(&mut self, domains: &[Domain], mut known: Vec<Datum>) -> Vec<Datum> {
        known.extend(self.rng.choice(&self.mentioned).cloned());
        let start = known.len();
        domains.iter().for_each(|domain| known.push(domain.draw(&mut self.rng, &known)));
        known.split_off(start)
    }

    /// Different samples that the rule applies to, the smallest first. The small widths are always among those tried.
    fn find_witnesses(&mut self, generator: &mut Generator, wanted: usize, draws: usize) -> Vec<Case> {
        let (mut found, mut seen, mut misses) = (Vec::<Case>::new(), FxHashSet::default(), 0);
        let mut narrowed = Vec::new();
        // What gives no sample at all is given up on sooner than a guard that is seldom met.
        let patience = |found, has_sample| {
            if found > 0 {
                10 + wanted / 2
            } else if has_sample {
                draws
            } else {
                draws / 4
            }
        };
        while !narrowed.is_empty() || found.len() < wanted && misses < patience(found.len(), self.obstacle.is_some()) {
            misses += 1;
            let (sample, is_drawn) =
                narrowed.pop().map_or_else(|| (generator.draw(), true), |sample| (Some(sample), false));
            if let Some(witness) =
                sample.filter(|sample| !seen.contains(sample)).and_then(|sample| self.witness(sample))
            {
                if is_drawn && found.len() < wanted / 4 {
                    narrowed = witness.sample.narrowed(self.cx);
                }
                seen.insert(witness.sample.clone());
                found.push(witness);
                misses = 0;
            }
        }
        self.obstacle.take_if(|_| !found.is_empty());
        found.sort_by_key(|witness| witness.sample.size(self.cx));
        found
    }

    /// The sample with constants for which the rule applies to it.
    pub(super) fn witness(&mut self, sample: Sample) -> Option<Case> {
        if self.fatal.is_some() {
            return None;
        }
        let domains = self.domains(sample.constant_types(self.cx), false)?;
        for attempt in 0..if domains.is_empty() { 1 } else { FIRST_CONSTANTS } {
            let constants = self.draw(&domains, Vec::new());
            let mut instance = sample.instantiate(self.cx, &constants)?;
            if attempt == 0 {
                self.checker.verify(&mut instance).ok()?;
            }
            let explain = if self.obstacle.is_none() { Explain::Yes } else { Explain::No };
            let why = match self.checker.apply(&self.pattern, &mut instance, self.index_width, explain) {
                Ok(()) => return Some(Case { sample: sample.into(), constants, inputs: Vec::new(), noise: 0 }),
                Err(Failure::Refused(why)) => why,
                Err(Failure::Fatal(error)) => {
                    self.fatal = Some(error.diagnostics()[0].message.clone());
                    return None;
                }
            };
            self.obstacle.get_or_insert_with(|| format!("it applied to nothing that was tried; for one, {why}"));
        }
        None
    }

    /// Tries all constants and inputs if `spare` can pay for that, and else about `share` random ones.
    pub(super) fn find_failure(&mut self, witness: &Case, share: usize, spare: &mut usize) -> Option<Case> {
        let constants = self.domains(witness.sample.constant_types(self.cx), false)?;
        let inputs = self.domains(witness.sample.input_types(), true);
        let price = || count(&constants)?.checked_mul(count(inputs.as_deref()?)?.checked_add(REWRITE_COST)?);
        let case = |constants| Case { constants, ..witness.clone() };
        if let Some(price) = price().filter(|&price| price <= *spare / 3) {
            *spare -= price;
            return (0..count(&constants)?)
                .find_map(|index| self.try_constants(case(nth(&constants, index)), inputs.as_deref(), None));
        }
        let share = share.clamp(1, CASES_PER_SAMPLE * 8);
        let rewrites = if constants.is_empty() { 1 } else { share / (3 * REWRITE_COST) + 1 };
        (0..rewrites).find_map(|index| {
            let constants = if index == 0 { witness.constants.clone() } else { self.draw(&constants, Vec::new()) };
            self.try_constants(case(constants), inputs.as_deref(), Some(share / rewrites))
        })
    }

    /// Runs a case on so many random inputs, or on all.
    fn try_constants(&mut self, mut case: Case, domains: Option<&[Domain]>, mut runs: Option<usize>) -> Option<Case> {
        let mut rewrite = self.rewrite(&case)?;
        self.warnings.observe(&rewrite.instances[0]);
        let (programs, domains) = match (&mut rewrite.programs, domains) {
            _ if rewrite.fault.is_some() => return Some(case),
            (Ok(programs), Some(domains)) => (programs, domains),
            (programs, _) => {
                self.cannot_run |= programs.is_err();
                self.obstacle =
                    Some(programs.as_ref().err().cloned().unwrap_or_else(|| "its operands are not numbers".into()));
                return None;
            }
        };
        let mut domains = Cow::Borrowed(domains);
        if let Some(first) = domains.first().copied().filter(|_| programs[0].runs_in_subgroup) {
            domains.to_mut().extend(vec![first; SUBGROUP_SIZE - 1]);
            runs = runs.or(Some(CASES_PER_SAMPLE));
        }
        let domains = &domains[..];
        let fixed = case.sample.values.iter().filter_map(|value| {
            if let Origin::Constant(_, Constant::Fixed(datum)) = &value.1 { Some(datum) } else { None }
        });
        let known = Vec::from_iter(fixed.chain(&case.constants).cloned());
        for index in 0..runs.filter(|_| !domains.is_empty()).or_else(|| count(domains))? {
            case.inputs = if runs.is_some() { self.draw(domains, known.clone()) } else { nth(domains, index) };
            case.noise = self.rng.u128(..);
            match compare(programs, &case.inputs, case.noise) {
                Some(Err(_)) => return Some(case),
                outcome => self.compared += usize::from(outcome.is_some()),
            }
        }
        None
    }

    fn program(&self, instance: &Instance) -> Result<Program<'a>, String> {
        let mut body = Cow::Borrowed(&instance.body);
        // Evaluating an op that is declared in a file would expand its meaning anew for each input.
        if body.walk().any(|op| crate::dialect_file::has_meaning(body.def(op))) {
            let expanded = self.checker.edit(body.to_mut(), |rw| rw.expand_meanings());
            expanded.map_err(|error| error.diagnostics()[0].message.clone())?;
        }
        Program::new(self.cx, &body, self.index_width, self.rule.options.inexact)
    }

    pub(super) fn rewrite(&self, case: &Case) -> Option<Rewrite<'a>> {
        self.rewrite_instance(case.sample.instantiate(self.cx, &case.constants)?)
    }

    pub(super) fn rewrite_instance(&self, mut before: Instance) -> Option<Rewrite<'a>> {
        let mut after = before.clone();
        self.checker.apply(&self.pattern, &mut after, self.index_width, Explain::No).ok()?;
        let fault = self
            .checker
            .verify(&mut after)
            .err()
            .filter(|_| self.checker.verify(&mut before).is_ok())
            .map(|error| error.diagnostics()[0].message.clone());
        if fault.is_some() && before.may_be_ill_typed() {
            return None;
        }
        let programs = self.program(&before).and_then(|mut first| {
            if first.hides_inexact_floats {
                return Err("floats that may be inexact cannot be compared through regions".into());
            }
            let mut second = self.program(&after)?;
            // A lowering often needs a loop for what was one op, and no dialect here can turn poison into a value first.
            second.may_branch_on_poison = self.rule.options.converts;
            first.runs_in_subgroup |= second.runs_in_subgroup;
            second.runs_in_subgroup = first.runs_in_subgroup;
            Ok([first, second])
        });
        Some(Rewrite { instances: [before, after], programs, fault })
    }
}

/// Runs both sides. `None` means that the case tells nothing.
pub(super) fn compare([before, after]: &mut [Program; 2], inputs: &[Datum], noise: u128) -> Option<Result<(), String>> {
    match before.run(inputs, 0) {
        Ok(()) => {}
        Err(Stop::Undefined(_)) => return Some(Ok(())),
        Err(_) => return None,
    }
    let tolerance = before.tolerance()?;
    let results = |program: &Program| Vec::from_iter(program.outputs().map(show)).join(", ");
    Some(match after.run(inputs, noise) {
        Ok(()) if after.sink() != before.sink() => Err("it branches to another block".into()),
        Ok(()) if after.outputs().zip(before.outputs()).all(|(new, old)| tolerance.accepts(new, old)) => Ok(()),
        Ok(()) => Err(format!("it gives {} in place of {}", results(after), results(before))),
        Err(stop @ Stop::Undefined(_)) => Err(format!("in place of {} it has {stop}", results(before))),
        Err(_) => return None,
    })
}

/// How many ways there are to give each domain a value, if they can be listed.
fn count(domains: &[Domain]) -> Option<usize> {
    domains.iter().try_fold(1_usize, |product, domain| product.checked_mul(domain.count()?))
}

fn nth(domains: &[Domain], mut index: usize) -> Vec<Datum> {
    let digit = |domain: &Domain| {
        let (count, all) = (domain.count().unwrap_or(1), index);
        index /= count;
        domain.nth(all % count)
    };
    domains.iter().map(digit).collect()
}
