//! Proves one rule: goes through its typings from the smallest up, and asks the solver about each.

use std::time::Instant;

use rustc_hash::FxHashSet;

use super::cache::Cache;
use super::counterexample::{confirm, datum_in, replay};
use super::obligation::{Batch, Obligation, Problem};
use super::report::{Coverage, Finding, Proof};
use super::skeleton::Effect;
use super::smtlib::Query;
use super::solver::{Answer, Model, Solver};
use super::survey::{Obstacle, Survey};
use super::topic::Topic;
use super::typings::{self, Validity, element_width};
use super::{Prover, drawn, reader};
use crate::eval::PortableIndex;
use crate::num::symbolic::{Formula, Formulas, Node, TOO_MANY_PATHS};
use crate::rules::program::Rule;
use crate::rules::{Checker, Verdict};
use crate::{Context, Error, ErrorKind, Result, Type};

/// The width of `index` on the narrower targets.
const NARROW_INDEX: u32 = 32;

/// Once a query has used up its steps, the later and larger ones are unlikely to fare better. They get this share of the
/// steps, which still finds an easy counterexample, and after so many failures the rest are left to sampling.
const SHARE_AFTER_FAILURE: u64 = 8;
const MAX_FAILURES: usize = 6;

/// The share of the steps for a query that only may spare others: a batch, or one without its costly operations.
const SHARE_OF_SHORTCUTS: u64 = 4;

/// The steps that a query gets before the amounts of its shifts are spelt out, which takes a while itself.
const STEPS_BEFORE_CASES: u64 = 100_000;

/// A rule is left to sampling once so many of its typings in a row have no proof.
const MAX_GAPS_IN_A_ROW: usize = 400;

const OUT_OF_STEPS: &str = "the solver ran out of steps";
const OUT_OF_STEPS_ON_PRODUCT: &str = "the solver ran out of steps on a wide product, quotient or root";
const VACUOUS: &str =
    "its pattern and guards, or one of their alternatives, hold for none of the types that were tried";

#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub prover: &'a Prover,
    pub checker: &'a Checker,
    /// The rule's index in its checker, and among all the rules of the prover.
    pub index: usize,
    pub number: usize,
    pub cache: &'a Cache,
    pub validity: &'a Validity,
    /// When the prover started.
    pub start: Instant,
}

/// Why a typing is not proved.
enum Setback {
    Wrong(String),
    Gap(Obstacle),
    /// The instances of the pattern cannot be listed.
    Unlisted(Obstacle),
    Error(Error),
}

struct Attempt<'a, 's> {
    job: Job<'a>,
    cx: &'a Context,
    rule: &'a Rule,
    solver: &'a mut Solver<'s>,
    coverage: Coverage,
    /// Whether the guards are known to hold for some instance of the current alternative, or may yet.
    is_witnessed: bool,
    may_apply: bool,
    failures: usize,
    /// Whether a query without a wide product has failed. One with a product says nothing about those.
    has_failed_without_product: bool,
    /// Whether it has failed on regions with effects, which then is no matter of types.
    may_change_effects: bool,
    /// Whether a batch has been too much for the solver.
    avoids_batches: bool,
    written: FxHashSet<u128>,
}

impl<'a> Job<'a> {
    pub(super) fn prove(self, solver: &mut Solver) -> Result<Finding> {
        let rules = self.checker.rule_set();
        let rule = &rules.rules[self.index];
        let mut attempt = Attempt {
            job: self,
            cx: &rules.cx,
            rule,
            solver,
            coverage: Coverage::default(),
            is_witnessed: false,
            may_apply: false,
            failures: 0,
            has_failed_without_product: false,
            may_change_effects: false,
            avoids_batches: false,
            written: FxHashSet::default(),
        };
        let topic = Topic::of(&rules.cx, rule);
        let finding = |verdict, topic, detail, applies| {
            let (name, place) = (rule.name.clone(), rule.source.place(rule.span));
            Ok(Finding { name, place, verdict, topic, detail, applies })
        };
        let sampling = self.checker.sample(self.index);
        // Where sampling could run nothing, drawing more would be in vain.
        let is_worth_drawing = sampling.as_ref().is_none_or(|sampling| sampling.0 == Verdict::Passed);
        let outcome = match attempt.all_skeletons() {
            Err(Setback::Unlisted(obstacle)) if is_worth_drawing => {
                attempt.drawn_instances().and(Err(Setback::Gap(obstacle)))
            }
            outcome => outcome,
        };
        let obstacle = match outcome {
            Ok(()) => None,
            Err(Setback::Gap(obstacle) | Setback::Unlisted(obstacle)) => Some(obstacle),
            Err(Setback::Wrong(counterexample)) => return finding(Proof::Wrong, topic, counterexample, true),
            Err(Setback::Error(error)) => return Err(error),
        };
        let (sampled, detail) = sampling.unwrap_or((Verdict::NeverApplied, String::new()));
        let is_sampled = sampled == Verdict::Passed;
        let applies = attempt.may_apply || sampled != Verdict::NeverApplied;
        let coverage = attempt.coverage;
        let lacks_only_products = coverage.has_only(OUT_OF_STEPS_ON_PRODUCT)
            && obstacle.as_ref().is_none_or(|obstacle| obstacle == OUT_OF_STEPS_ON_PRODUCT);
        let topic = match topic {
            Topic::Numbers if lacks_only_products => Topic::Product,
            Topic::Numbers if !attempt.may_apply && obstacle.as_deref() == Some(VACUOUS) => Topic::Other,
            topic => topic,
        };
        let verdict = if is_sampled { Proof::Sampled } else { Proof::Unchecked };
        match obstacle.or_else(|| coverage.obstacle_to_all()) {
            _ if sampled == Verdict::Wrong => finding(Proof::Wrong, topic, detail, true),
            Some(obstacle) => finding(verdict, topic, obstacle, applies),
            None if coverage.is_whole() => {
                finding(Proof::Proved, topic, coverage.describe(&rules.cx, is_sampled), true)
            }
            None => finding(Proof::Partly, topic, coverage.describe(&rules.cx, is_sampled), true),
        }
    }
}

impl Attempt<'_, '_> {
    /// Fills in the coverage. A gap that it returns concerns the whole rule.
    fn all_skeletons(&mut self) -> Result<(), Setback> {
        let Job { checker, validity, index, .. } = self.job;
        let rule = self.rule;
        let index_width = checker.index_width(rule);
        let survey = Survey::of(self.cx, self.rule).map_err(Setback::Unlisted)?;
        self.coverage.relies_on_promise = survey.relies_on_promise;
        let pattern = checker.rule_set().rules[index].pattern();
        let tries_every_match = survey.has_binding_alternatives && self.rule.options.saturates;
        let mut is_vacuous = false;
        for skeletons in &reader::skeletons(self.cx, self.rule, &survey).map_err(Setback::Unlisted)? {
            self.is_witnessed = false;
            let mut gaps_in_a_row = 0;
            let mut instances = Vec::new();
            for skeleton in skeletons {
                let typings = typings::all(checker, validity, &survey, skeleton).map_err(Setback::Unlisted)?;
                instances.extend(typings.into_iter().map(|typing| (skeleton, typing)));
            }
            // The narrow types of every skeleton come before the wide ones of any, on which the solver may give up.
            instances.sort_by_key(|(_, typing)| typing.types.iter().map(|&ty| element_width(self.cx, ty)).max());
            for &(skeleton, ref typing) in &instances {
                if self.job.start.elapsed() >= self.job.prover.time_limit {
                    return Err(Setback::Gap("the time limit came first".into()));
                }
                let problem =
                    Problem { checker, rule, pattern: &pattern, skeleton, typing, index_width, tries_every_match };
                match self.solve_for_each_index(&problem) {
                    Ok(true) => {
                        self.coverage.add_proof(&typing.types);
                        gaps_in_a_row = 0;
                    }
                    Ok(false) => {}
                    Err(Setback::Gap(obstacle))
                        if gaps_in_a_row < MAX_GAPS_IN_A_ROW || self.failures >= MAX_FAILURES =>
                    {
                        self.coverage.add_gap(self.cx, &typing.types, obstacle);
                        gaps_in_a_row += 1;
                    }
                    Err(setback) => return Err(setback),
                }
            }
            is_vacuous |= !self.is_witnessed;
        }
        if self.may_change_effects {
            return Err(Setback::Gap("it may drop, repeat or reorder the effects in a region".into()));
        }
        if is_vacuous {
            return Err(Setback::Gap(self.coverage.first_obstacle().unwrap_or_else(|| VACUOUS.into())));
        }
        Ok(())
    }

    /// Searches the inputs of some [drawn] instances for a counterexample.
    fn drawn_instances(&mut self) -> Result<(), Setback> {
        let Job { prover, checker, index, .. } = self.job;
        if self.rule.options.inexact || prover.instances == 0 {
            return Ok(());
        }
        let index_width = checker.index_width(self.rule);
        let pattern = checker.rule_set().rules[index].pattern();
        // No proof can come of these queries, so they get the smaller share of the steps.
        (self.failures, self.has_failed_without_product) = (1, true);
        for instance in checker.instances(index, prover.instances) {
            if self.failures >= MAX_FAILURES || self.job.start.elapsed() >= prover.time_limit {
                break;
            }
            let (suspicions, formulas) = drawn::suspicions(checker, &pattern, &instance, index_width);
            for &is_wrong in &suspicions.is_wrong {
                let mut model = Model::default();
                match self.can_hold(&formulas, is_wrong, Some(&mut model)) {
                    Ok(true) => {}
                    Ok(false) | Err(Setback::Gap(_)) => continue,
                    Err(setback) => return Err(setback),
                }
                let inputs = Vec::from_iter(suspicions.variables.iter().map(|lanes| datum_in(&model, lanes)));
                if let Some(counterexample) = replay(checker, index, &instance, &inputs, index_width) {
                    return Err(Setback::Wrong(counterexample));
                }
                self.failures += 1;
            }
        }
        Ok(())
    }

    /// Like [`solve`](Self::solve), and once more with a narrow `index`, unless a conversion has chosen its width.
    fn solve_for_each_index(&mut self, problem: &Problem) -> Result<bool, Setback> {
        if self.failures >= MAX_FAILURES {
            return Err(Setback::Gap(self.coverage.first_obstacle().unwrap_or_else(|| OUT_OF_STEPS.into())));
        }
        let applies = self.solve(problem)?;
        let has_index = problem.typing.types.iter().any(|ty| ty.element(self.cx) == Type::INDEX);
        if !has_index || self.rule.options.converts || self.coverage.needs_wide_index {
            return Ok(applies);
        }
        let mut defs = problem.skeleton.ops.iter().filter_map(|op| self.cx.op_def(op.kind));
        let is_portable = defs.any(|def| def.interface::<PortableIndex>().is_some());
        match self.solve(&Problem { index_width: NARROW_INDEX, ..*problem }) {
            Err(Setback::Wrong(_)) if !is_portable => self.coverage.needs_wide_index = true,
            outcome => _ = outcome?,
        }
        Ok(applies)
    }

    /// Proves the rule for one typing, and says whether it applies to that at all.
    fn solve(&mut self, problem: &Problem) -> Result<bool, Setback> {
        let (batches, formulas) = problem.obligations().map_err(|obstacle| {
            // Finding that out took as long as a query that fails, and wider types will have more cases still.
            self.failures += usize::from(obstacle.starts_with(TOO_MANY_PATHS));
            Setback::Gap(obstacle)
        })?;
        let mut gap = None;
        for batch in &batches {
            let is_met = self.is_met(batch, &formulas)?;
            for obligation in &batch.obligations {
                match self.discharge(problem, obligation, &formulas, is_met) {
                    Ok(()) => {}
                    // A later obligation may still give a counterexample.
                    Err(Setback::Gap(obstacle)) => gap = gap.or(Some(obstacle)),
                    Err(setback) => return Err(setback),
                }
            }
        }
        match gap {
            Some(obstacle) => Err(Setback::Gap(obstacle)),
            None => Ok(!batches.is_empty() && self.is_witnessed),
        }
    }

    /// Whether one quick query shows that all obligations of a batch are met.
    fn is_met(&mut self, batch: &Batch, formulas: &Formulas) -> Result<bool, Setback> {
        if let Node::Truth(fails) = *formulas.node(batch.fails) {
            return Ok(!fails);
        }
        if !batch.is_a_shortcut() || self.avoids_batches {
            return Ok(false);
        }
        let query = Query::abstracted(formulas, batch.fails).unwrap_or_else(|| Query::new(formulas, batch.fails));
        let answer = self.ask(&query, self.job.prover.steps.div_ceil(SHARE_OF_SHORTCUTS), None)?;
        self.avoids_batches = answer == Answer::Unknown;
        Ok(answer == Answer::Unsatisfiable)
    }

    fn discharge(
        &mut self,
        problem: &Problem,
        obligation: &Obligation,
        formulas: &Formulas,
        is_met: bool,
    ) -> Result<(), Setback> {
        if !self.is_witnessed && self.can_hold(formulas, obligation.applies, None)? {
            self.is_witnessed = true;
            self.may_apply = true;
        }
        // Contradictory facts can be true of poison, so even an obligation that never applies is to be met.
        if is_met {
            return Ok(());
        }
        for &is_wrong in &obligation.is_wrong {
            self.refute(problem, obligation, is_wrong, formulas)?;
        }
        if self.can_hold(formulas, obligation.is_open, None)? {
            return Err(Setback::Gap("for some inputs an op has no known result".into()));
        }
        Ok(())
    }

    fn refute(
        &mut self,
        problem: &Problem,
        obligation: &Obligation,
        is_wrong: Formula,
        formulas: &Formulas,
    ) -> Result<(), Setback> {
        let mut model = Model::default();
        if !self.can_hold(formulas, is_wrong, Some(&mut model))? {
            return Ok(());
        }
        if let Some(counterexample) = confirm(problem, self.job.index, obligation, &model) {
            return Err(Setback::Wrong(counterexample));
        }
        // The interpreter cannot run an unknown effect.
        self.may_change_effects |= problem.skeleton.blocks.iter().any(|block| block.effect != Effect::None);
        // The next typing will most likely end the same way.
        self.failures += 1;
        Err(Setback::Gap(
            "the solver's counterexample is not confirmed; it may rest on rounding that a flag allows, on the bits of a \
             NaN, or on an answer that a native or a def with `keeps` never gives"
                .into(),
        ))
    }

    /// Whether some values of the variables make `goal` true. If so, and if a `model` is wanted, it gets them.
    fn can_hold(&mut self, formulas: &Formulas, goal: Formula, model: Option<&mut Model>) -> Result<bool, Setback> {
        if let Node::Truth(holds) = *formulas.node(goal) {
            return Ok(holds);
        }
        let mut steps = self.full_steps();
        if let Some(query) = Query::abstracted(formulas, goal)
            && self.ask(&query, self.job.prover.steps.div_ceil(SHARE_OF_SHORTCUTS), None)? == Answer::Unsatisfiable
        {
            return Ok(false);
        }
        let mut query = Query::new(formulas, goal);
        if let Some(cases) = Query::by_cases(formulas, goal)
            && self.ask(&query, steps.min(STEPS_BEFORE_CASES), None)? == Answer::Unknown
        {
            query = cases;
        }
        if self.has_failed_without_product || self.failures > 0 && query.has_product {
            steps = steps.div_ceil(SHARE_AFTER_FAILURE);
        }
        let is_asked = self.failures < MAX_FAILURES;
        let answer = self.ask(&query, steps, model)?;
        if answer == Answer::Unknown {
            self.failures += 1;
            self.has_failed_without_product |= !query.has_product;
            let own = if query.has_product { OUT_OF_STEPS_ON_PRODUCT } else { OUT_OF_STEPS };
            return Err(Setback::Gap(
                self.coverage.first_obstacle().filter(|_| !is_asked).unwrap_or_else(|| own.into()),
            ));
        }
        Ok(answer == Answer::Satisfiable)
    }

    fn full_steps(&self) -> u64 {
        self.job.prover.steps.saturating_mul(self.rule.options.effort.max(1).into())
    }

    /// The answer of the cache, or else of the solver.
    fn ask(&mut self, query: &Query, steps: u64, model: Option<&mut Model>) -> Result<Answer, Setback> {
        let cache = self.job.cache;
        let key = cache.key(&query.text);
        self.write(key, query).map_err(Setback::Error)?;
        let failed = |why: String| Setback::Gap(format!("the solver {why}"));
        Ok(match cache.get(key, steps) {
            Some(answer) if answer != Answer::Satisfiable || model.is_none() => answer,
            _ if self.failures >= MAX_FAILURES => Answer::Unknown,
            _ => {
                let answer = self.solver.check(query, steps).inspect_err(|_| self.failures += 1).map_err(failed)?;
                cache.insert(key, answer, steps);
                if let Some(model) = model.filter(|_| answer == Answer::Satisfiable) {
                    *model = self.solver.model(query).map_err(failed)?;
                }
                answer
            }
        })
    }

    /// Writes a query to a file, if that was asked for and this rule has not written the same before.
    fn write(&mut self, key: u128, query: &Query) -> Result<()> {
        let Some(folder) = self.job.prover.queries.as_ref().filter(|_| self.written.insert(key)) else { return Ok(()) };
        let name = self.rule.name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let path = folder.join(format!("{}-{name:.100}-{}.smt2", self.job.number + 1, self.written.len()));
        let script = Solver::script(query, self.full_steps());
        let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, script));
        written.map_err(|error| {
            Error::new(format_args!("cannot write {}: {error}", path.display())).classify(ErrorKind::Io)
        })
    }
}
