//! Proves one rule: goes through its typings from the smallest up, and asks the solver about each.

use std::time::Instant;

use rustc_hash::FxHashSet;

use super::Prover;
use super::cache::Cache;
use super::counterexample::confirm;
use super::obligation::{Batch, Obligation, Problem};
use super::reader;
use super::report::{Coverage, Finding, Proof};
use super::skeleton::Effect;
use super::smtlib::Query;
use super::solver::{Answer, Model, Solver};
use super::survey::{Obstacle, Survey};
use super::typings::{self, Validity, element_width};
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

/// A rule is left to sampling once so many of its typings in a row have no proof.
const MAX_GAPS_IN_A_ROW: usize = 400;

const OUT_OF_STEPS: &str = "the solver ran out of steps";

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
            may_change_effects: false,
            avoids_batches: false,
            written: FxHashSet::default(),
        };
        let finding = |verdict, detail, applies| {
            Ok(Finding { name: rule.name.clone(), place: rule.source.place(rule.span), verdict, detail, applies })
        };
        let obstacle = match attempt.all_skeletons() {
            Ok(()) => None,
            Err(Setback::Gap(obstacle)) => Some(obstacle),
            Err(Setback::Wrong(counterexample)) => return finding(Proof::Wrong, counterexample, true),
            Err(Setback::Error(error)) => return Err(error),
        };
        let (sampled, detail) = self.checker.sample(self.index);
        let is_sampled = sampled == Verdict::Passed;
        let applies = attempt.may_apply || sampled != Verdict::NeverApplied;
        let coverage = attempt.coverage;
        match obstacle.or_else(|| coverage.obstacle_to_all()) {
            _ if sampled == Verdict::Wrong => finding(Proof::Wrong, detail, true),
            Some(obstacle) => finding(if is_sampled { Proof::Sampled } else { Proof::Unchecked }, obstacle, applies),
            None if coverage.is_whole() => finding(Proof::Proved, coverage.describe(&rules.cx, is_sampled), true),
            None => finding(Proof::Partly, coverage.describe(&rules.cx, is_sampled), true),
        }
    }
}

impl Attempt<'_, '_> {
    /// Fills in the coverage. A gap that it returns concerns the whole rule.
    fn all_skeletons(&mut self) -> Result<(), Setback> {
        let Job { checker, validity, index, .. } = self.job;
        let rule = self.rule;
        let index_width = checker.index_width(rule);
        let survey = Survey::of(self.cx, self.rule).map_err(Setback::Gap)?;
        let pattern = checker.rule_set().rules[index].pattern();
        let tries_every_match = survey.has_binding_alternatives && self.rule.options.saturates;
        let mut is_vacuous = false;
        for skeletons in &reader::skeletons(self.cx, self.rule, &survey).map_err(Setback::Gap)? {
            self.is_witnessed = false;
            let mut gaps_in_a_row = 0;
            let mut instances = Vec::new();
            for skeleton in skeletons {
                let typings = typings::all(checker, validity, &survey, skeleton).map_err(Setback::Gap)?;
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
            let vacuous =
                "its pattern and guards, or one of their alternatives, hold for none of the types that were tried";
            return Err(Setback::Gap(self.coverage.first_obstacle().unwrap_or_else(|| vacuous.into())));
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
        if matches!(&batch.obligations[..], [only] if only.is_wrong == batch.fails) || self.avoids_batches {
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
        self.refute(problem, obligation, formulas)?;
        if self.can_hold(formulas, obligation.is_open, None)? {
            return Err(Setback::Gap("for some inputs an op has no known result".into()));
        }
        Ok(())
    }

    fn refute(&mut self, problem: &Problem, obligation: &Obligation, formulas: &Formulas) -> Result<(), Setback> {
        let mut model = Model::default();
        if !self.can_hold(formulas, obligation.is_wrong, Some(&mut model))? {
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
             NaN, or on an answer that a native never gives"
                .into(),
        ))
    }

    /// Whether some values of the variables make `goal` true. If so, and if a `model` is wanted, it gets them.
    fn can_hold(&mut self, formulas: &Formulas, goal: Formula, model: Option<&mut Model>) -> Result<bool, Setback> {
        if let Node::Truth(holds) = *formulas.node(goal) {
            return Ok(holds);
        }
        let mut steps = self.job.prover.steps;
        if let Some(query) = Query::abstracted(formulas, goal)
            && self.ask(&query, steps.div_ceil(SHARE_OF_SHORTCUTS), None)? == Answer::Unsatisfiable
        {
            return Ok(false);
        }
        if self.failures > 0 {
            steps = steps.div_ceil(SHARE_AFTER_FAILURE);
        }
        let answer = self.ask(&Query::new(formulas, goal), steps, model)?;
        if answer == Answer::Unknown {
            self.failures += 1;
            return Err(Setback::Gap(OUT_OF_STEPS.into()));
        }
        Ok(answer == Answer::Satisfiable)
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
        let script = Solver::script(query, self.job.prover.steps);
        let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, script));
        written.map_err(|error| {
            Error::new(format_args!("cannot write {}: {error}", path.display())).classify(ErrorKind::Io)
        })
    }
}
