//! Checks one rule: finds samples that it applies to, runs them from the smallest up, and shrinks the first failure.

use std::fmt::Write;
use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::Checker;
use super::generate::Generator;
use super::numbers::{Domain, show};
use super::program::Program;
use super::report::{Finding, Verdict};
use super::sample::{Constant, Instance, Origin, Sample};
use super::warnings::Warnings;
use crate::eval::{DEFAULT_INDEX_WIDTH, Datum, Stop};
use crate::parametric::hash_name;
use crate::rewrite::{line, operand};
use crate::rules::program::Rule;
use crate::{Body, Context, Greedy, Match, Pattern, Rewriter, Traits, Type, convert};

/// How many samples are drawn for a rule that has applied to none.
const MAX_DRAWS: usize = 2000;

/// How many sets of constants a sample gets to show that the rule applies to it.
const FIRST_CONSTANTS: usize = 12;

/// About how many inputs each sample that is not exhausted gets, and what a rewrite costs in that unit.
const CASES_PER_SAMPLE: usize = 400;
const REWRITE_COST: usize = 8;

pub(super) struct Trial<'a> {
    pub checker: &'a Checker,
    pub cx: &'a Context,
    rule: &'a Arc<Rule>,
    pattern: Pattern,
    index_width: u32,
    rng: Rng,
    warnings: Warnings<'a>,
    compared: usize,
    /// Why the rule is unchecked, should it stay so.
    obstacle: Option<String>,
}

/// A sample, and values for all that varies in it.
#[derive(Clone)]
struct Case<'s> {
    sample: &'s Sample,
    constants: Vec<Datum>,
    inputs: Vec<Datum>,
    noise: u128,
}

/// An instance before and after the rewrite.
struct Rewrite<'a> {
    instances: [Instance; 2],
    /// The two sides, or why one cannot run.
    programs: Result<[Program<'a>; 2], String>,
    /// What is wrong with the new IR.
    fault: Option<String>,
}

pub(super) fn check(checker: &Checker, greedy: &Greedy, index: usize) -> Finding {
    let (cx, rule) = (&checker.rules.cx, &checker.rules.rules[index]);
    let index_type = checker.types.convert(cx, &[Type::INDEX]).ok().filter(|_| rule.options.converts);
    let index_width = index_type.and_then(|types| types.first()?.int_width(cx)).unwrap_or(DEFAULT_INDEX_WIDTH);
    let (rng, warnings) = (Rng::with_seed(hash_name(&rule.name)), Warnings::new(checker, greedy, index));
    let mut trial =
        Trial { checker, cx, rule, pattern: rule.pattern(), index_width, rng, warnings, compared: 0, obstacle: None };
    let samples = trial.find_samples();
    let (verdict, detail) = match trial.find_failure(&samples) {
        Some(case) => (Verdict::Wrong, trial.describe(&trial.shrink(case))),
        None if trial.compared > 0 => (Verdict::Passed, String::new()),
        None if samples.is_empty() => (
            Verdict::NeverApplied,
            trial.obstacle.unwrap_or_else(|| "no valid op could be made for its pattern".into()),
        ),
        None => (
            Verdict::NotEvaluated,
            trial.obstacle.unwrap_or_else(|| "what it matches had a known result on no input".into()),
        ),
    };
    let (shadowed_by, cycle) = trial.warnings.finish();
    Finding { name: rule.name.clone(), place: rule.source.place(rule.span), verdict, detail, shadowed_by, cycle }
}

impl Checker {
    pub(super) fn edit<T>(&self, body: &mut Body, edit: impl FnOnce(&mut Rewriter) -> T) -> T {
        let mut rw = Rewriter::new(&self.rules.cx, body);
        rw.settings = Some(&self.settings);
        edit(&mut rw)
    }

    /// Applies one pattern to the root.
    pub(super) fn apply(&self, pattern: &Pattern, instance: &mut Instance, explain: bool) -> Match {
        self.edit(&mut instance.body, |rw| convert::apply_alone(rw, &self.types, pattern, instance.root, explain))
    }
}

impl<'a> Trial<'a> {
    fn domains(&self, types: Vec<Type>, has_poison: bool) -> Option<Vec<Domain>> {
        types.into_iter().map(|ty| Domain::new(self.cx, ty, self.index_width, has_poison)).collect()
    }

    fn draw(&mut self, domains: &[Domain], mut known: Vec<Datum>) -> Vec<Datum> {
        let start = known.len();
        domains.iter().for_each(|domain| known.push(domain.draw(&mut self.rng, &known)));
        known.split_off(start)
    }

    /// Different samples that the rule applies to, each with constants for which it does, the smallest first.
    fn find_samples(&mut self) -> Vec<(Sample, Vec<Datum>)> {
        let mut generator = Generator::new(self.cx, self.rule, self.rng.fork());
        let wanted = (self.checker.cases / CASES_PER_SAMPLE).max(3);
        let (mut found, mut seen, mut misses) = (Vec::new(), FxHashSet::default(), 0);
        while found.len() < wanted && misses < if found.is_empty() { MAX_DRAWS } else { 10 + wanted / 2 } {
            misses += 1;
            let Some(sample) = generator.draw().filter(|sample| !seen.contains(sample)) else { continue };
            let Some(domains) = self.domains(sample.constant_types(self.cx), false) else { continue };
            for _ in 0..if domains.is_empty() { 1 } else { FIRST_CONSTANTS } {
                let constants = self.draw(&domains, Vec::new());
                let Some(mut instance) =
                    sample.instantiate(self.cx, &constants).filter(|instance| instance.verify().is_ok())
                else {
                    break;
                };
                let explain = self.obstacle.is_none();
                let Err(why) = self.checker.apply(&self.pattern, &mut instance, explain) else {
                    seen.insert(sample.clone());
                    found.push((sample, constants));
                    misses = 0;
                    break;
                };
                self.obstacle.get_or_insert_with(|| format!("it applied to nothing that was tried; for one, {why}"));
            }
        }
        self.obstacle.take_if(|_| !found.is_empty());
        found.sort_by_key(|(sample, _)| sample.size(self.cx));
        found
    }

    fn find_failure<'s>(&mut self, samples: &'s [(Sample, Vec<Datum>)]) -> Option<Case<'s>> {
        let (mut spare, share) = (self.checker.cases, self.checker.cases / samples.len().max(1));
        samples.iter().find_map(|(sample, witness)| {
            let constants = self.domains(sample.constant_types(self.cx), false)?;
            let inputs = self.domains(sample.input_types(), true);
            let all = inputs
                .as_deref()
                .and_then(count)
                .zip(count(&constants))
                .and_then(|(inputs, constants)| constants.checked_mul(inputs + REWRITE_COST));
            let is_exhaustive = all.is_some_and(|all| all <= spare / 3);
            spare -= all.filter(|_| is_exhaustive).unwrap_or(0);
            let rewrites = if is_exhaustive {
                count(&constants)?
            } else if constants.is_empty() {
                1
            } else {
                share.min(CASES_PER_SAMPLE * 8) / (3 * REWRITE_COST) + 1
            };
            (0..rewrites).find_map(|index| {
                let constants = match index {
                    _ if is_exhaustive => nth(&constants, index),
                    0 => witness.clone(),
                    _ => self.draw(&constants, Vec::new()),
                };
                let runs = (!is_exhaustive).then_some(share.min(CASES_PER_SAMPLE * 8) / rewrites);
                self.try_constants(Case { sample, constants, inputs: Vec::new(), noise: 0 }, inputs.as_deref(), runs)
            })
        })
    }

    /// Runs a case on so many random inputs, or on all.
    fn try_constants<'s>(
        &mut self,
        mut case: Case<'s>,
        domains: Option<&[Domain]>,
        runs: Option<usize>,
    ) -> Option<Case<'s>> {
        let mut rewrite = self.rewrite(&case)?;
        self.warnings.observe(&rewrite.instances[0]);
        let (programs, domains) = match (&mut rewrite.programs, domains) {
            _ if rewrite.fault.is_some() => return Some(case),
            (Ok(programs), Some(domains)) => (programs, domains),
            (programs, _) => {
                self.obstacle =
                    Some(programs.as_ref().err().cloned().unwrap_or_else(|| "its operands are not numbers".into()));
                return None;
            }
        };
        let fixed = case.sample.values.iter().filter_map(|value| {
            if let Origin::Constant(_, Constant::Fixed(datum)) = &value.1 { Some(datum) } else { None }
        });
        let known = Vec::from_iter(fixed.chain(&case.constants).cloned());
        for index in 0..runs.filter(|_| !domains.is_empty()).or_else(|| count(domains))? {
            case.inputs = if runs.is_some() { self.draw(domains, known.clone()) } else { nth(domains, index) };
            case.noise = self.rng.u128(..);
            match compare(programs, &case) {
                Some(Err(_)) => return Some(case),
                outcome => self.compared += usize::from(outcome.is_some()),
            }
        }
        None
    }

    fn rewrite(&self, case: &Case) -> Option<Rewrite<'a>> {
        let before = case.sample.instantiate(self.cx, &case.constants)?;
        let mut after = before.clone();
        self.checker.apply(&self.pattern, &mut after, false).ok()?;
        let fault = after
            .verify()
            .err()
            .filter(|_| before.verify().is_ok())
            .map(|error| error.diagnostics()[0].message.clone());
        let program =
            |instance: &Instance| Program::new(self.cx, &instance.body, self.index_width, self.rule.options.inexact);
        let programs = program(&before).and_then(|first| Ok([first, program(&after)?]));
        Some(Rewrite { instances: [before, after], programs, fault })
    }

    /// What is wrong in this case.
    fn failure(&self, case: &Case) -> Option<String> {
        let Rewrite { programs, fault, .. } = self.rewrite(case)?;
        let differ = || {
            compare(&mut programs.ok().filter(|_| case.inputs.len() == case.sample.input_types().len())?, case)?.err()
        };
        fault.map(|fault| format!("it builds invalid IR: {fault}")).or_else(differ)
    }

    /// Makes one number after another simpler, for as long as the case still fails.
    fn shrink<'s>(&self, mut case: Case<'s>) -> Case<'s> {
        let types = case.sample.constant_types(self.cx).into_iter().chain(case.sample.input_types());
        let domains =
            self.domains(types.take(case.constants.len() + case.inputs.len()).collect(), true).unwrap_or_default();
        let simpler = |case: &Case<'s>| {
            let numbers = case.constants.iter().chain(&case.inputs).zip(&domains).enumerate();
            let changes = numbers.flat_map(|(place, (datum, domain))| {
                domain.simpler(datum).into_iter().map(move |datum| (place, datum))
            });
            let changed = changes.map(|(place, datum)| {
                let mut case = case.clone();
                case.constants
                    .iter_mut()
                    .chain(&mut case.inputs)
                    .skip(place)
                    .take(1)
                    .for_each(|old| *old = datum.clone());
                case
            });
            (case.noise != 0)
                .then(|| Case { noise: 0, ..case.clone() })
                .into_iter()
                .chain(changed)
                .find(|case| self.failure(case).is_some())
        };
        while let Some(next) = simpler(&case) {
            case = next;
        }
        case
    }

    fn describe(&self, case: &Case) -> String {
        let (Some(mut text), Some(Rewrite { instances: [before, after], .. })) =
            (self.failure(case), self.rewrite(case))
        else {
            return "it does not give the same result twice".into();
        };
        let typed = case.inputs.iter().zip(case.sample.input_types()).enumerate();
        let inputs = Vec::from_iter(
            typed.map(|(index, (input, ty))| format!("%{index} = {} : {}", show(input), self.cx.display(ty))),
        );
        if !inputs.is_empty() {
            _ = write!(
                text,
                "\n  for {}{}",
                inputs.join(", "),
                if case.noise == 0 { "" } else { ", with other bits than zeros to spare" }
            );
        }
        for (sign, Instance { body, .. }) in [('-', &before), ('+', &after)] {
            let mut ops = Vec::from_iter(body.walk().filter(|&op| !body.has(op, Traits::CONSTANT)));
            let results = ops.pop().map_or(&[][..], |sink| body.operands(sink));
            ops.retain(|&op| sign == '-' || op.index() >= before.body.op_bound() || op == before.root);
            ops.iter().for_each(|&op| _ = write!(text, "\n  {sign} {}", line(body, op)));
            if ops.is_empty() {
                _ = write!(
                    text,
                    "\n  {sign} {}",
                    Vec::from_iter(results.iter().map(|&value| operand(body, value))).join(", ")
                );
            }
        }
        text
    }
}

/// Runs both sides. `None` means that the case tells nothing.
fn compare([before, after]: &mut [Program; 2], case: &Case) -> Option<Result<(), String>> {
    before.run(&case.inputs, 0).ok()?;
    let tolerance = before.tolerance()?;
    let results = |program: &Program| Vec::from_iter(program.outputs().map(show)).join(", ");
    Some(match after.run(&case.inputs, case.noise) {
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
