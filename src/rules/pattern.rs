//! A rule as a [`Pattern`] for the greedy and the conversion driver.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use crate::convert::Converter;
use crate::drivers::{Action, Need};
use crate::rules::compile::program::{Part, ROOT, Register, Rule, Step, Test};
use crate::rules::emit::direct::Direct;
use crate::rules::machine::graph::{Graph, Ir};
use crate::rules::machine::screen::Screen;
use crate::rules::machine::term::Term;
use crate::rules::machine::{Machine, Memory};
use crate::{Error, Match, OpId, Pattern, Rewriter, Value};

/// How many ops below the root the index looks at.
const INDEX_DEPTH: usize = 3;

const LIMITS: &str = "the limits are 400 levels and 8 million steps";
pub(crate) const RUNAWAY: &str = "it nests too deep or computes too long";

/// The driver's side of a rewrite: how it takes the values that a rule reads and the ones that it gives.
pub(crate) trait Host<'a> {
    fn rewriter(&mut self) -> &mut Rewriter<'a>;
    /// Adds what a new op uses in place of the matched value.
    fn push_stand_ins(&mut self, value: Value, output: &mut crate::rules::emit::plan::Values);
    fn replace(&mut self, root: OpId, values: &[Value]);
}

impl<'a> Host<'a> for Rewriter<'a> {
    fn rewriter(&mut self) -> &mut Rewriter<'a> {
        self
    }

    fn push_stand_ins(&mut self, value: Value, output: &mut crate::rules::emit::plan::Values) {
        output.push(value);
    }

    fn replace(&mut self, root: OpId, values: &[Value]) {
        crate::Body::replace(self, root, values);
    }
}

impl<'a> Host<'a> for Converter<'_, 'a> {
    fn rewriter(&mut self) -> &mut Rewriter<'a> {
        self
    }

    fn push_stand_ins(&mut self, value: Value, output: &mut crate::rules::emit::plan::Values) {
        match self.converted(value) {
            Ok(stand_in) => output.push(stand_in),
            // Operands were checked in planning, so this is an argument of a successor, which may be several or stay.
            Err(_) => output.extend(self.converted_all(&[value]).unwrap_or_else(|_| vec![value])),
        }
    }

    fn replace(&mut self, root: OpId, values: &[Value]) {
        Converter::replace(self, root, values);
    }
}

impl Rule {
    pub(crate) fn pattern(self: &Arc<Self>) -> Pattern {
        let (rule, screen, direct) = (self.clone(), Screen::new(self.certain_steps()), OnceLock::new());
        let action = match self.options.converts {
            true => Action::Convert(Arc::new(move |converter, op, explain| {
                let direct = direct.get_or_init(|| Direct::of(converter.cx(), &rule)).as_ref();
                match direct.and_then(|direct| direct.apply(converter, op)) {
                    Some(true) => return Ok(()),
                    Some(false) if !explain => return Err("".into()),
                    _ => {}
                }
                Memory::with(|memory| {
                    let planned =
                        rule.plan(&Ir { view: converter.view(), converter: Some(converter) }, op, explain, memory);
                    rule.conclude(planned, converter, op, memory)
                })
            })),
            false => Action::Rewrite(Arc::new(move |rewriter, op, explain| {
                if !explain && !screen.admits(rewriter, op) {
                    return Err("".into());
                }
                Memory::with(|memory| {
                    let planned = rule.plan(&Ir { view: rewriter.view(), converter: None }, op, explain, memory);
                    rule.conclude(planned, rewriter, op, memory)
                })
            })),
        };
        let mut pattern = Pattern::from_action(&self.name, self.root, action)
            .benefit(self.options.benefit.try_into().unwrap_or(i32::MAX));
        pattern.needs = self.needs();
        pattern
    }

    #[inline]
    fn conclude(&self, planned: Match, host: &mut dyn Host, op: OpId, memory: &mut Memory) -> Match {
        match &planned {
            Ok(()) => memory.commit(host, op),
            Err(why) if why == RUNAWAY => {
                let (rw, message) =
                    (host.rewriter(), format!("rule `{}` nests too deep or computes too long: {LIMITS}", self.name));
                let error = Error::at(rw.cx(), rw.loc(op), message);
                rw.runaway = Some(error.note(rw.cx(), self.source.loc(rw.cx(), self.span), "it is defined here"));
            }
            Err(_) => {}
        }
        planned
    }

    /// Leaves in `memory` the plan of the first way that the rule applies to `op`.
    pub(crate) fn plan(&self, graph: &dyn Graph, op: OpId, explain: bool, memory: &mut Memory) -> Match {
        let mut machine = Machine::new(graph.view().cx(), graph, self, op, memory);
        machine.refusal = explain.then(Box::default);
        if machine.search(&mut |_| true) {
            return Ok(());
        }
        Err(match &machine.refusal {
            _ if machine.is_spent() => RUNAWAY.into(),
            None => "".into(),
            Some(refusal) => format!("{} ({})", refusal.reason, self.source.place(refusal.span)).into(),
        })
    }

    /// The steps of the pattern that every match takes.
    fn certain_steps(&self) -> impl Iterator<Item = &Step> {
        let mut resume = 0;
        self.steps[..self.first_guard].iter().enumerate().filter_map(move |(index, step)| {
            if let Test::Fork(target) | Test::Jump(target) = step.test {
                resume = resume.max(target);
            }
            (index >= resume).then_some(step)
        })
    }

    /// What the index can test before the rule is tried.
    pub(crate) fn needs(&self) -> SmallVec<[Need; 2]> {
        self.needs_below(ROOT, INDEX_DEPTH)
    }

    /// The chain of definitions below the op in `register` that tells it from the most others.
    fn needs_below(&self, register: Register, depth: usize) -> SmallVec<[Need; 2]> {
        let operands = self.certain_steps().find_map(|step| match step.test {
            Test::Operands { op, into, .. } if op == register && depth > 0 => Some(into.first..into.first + into.count),
            _ => None,
        });
        let Some(operands) = operands else { return SmallVec::new() };
        let number_in = |scalar| {
            self.certain_steps().find_map(|step| match step.test {
                Test::Literal(subject, Term::Number(number)) if subject == scalar => number.try_into().ok(),
                _ => None,
            })
        };
        let chains = self.certain_steps().filter_map(|step| match step.test {
            Test::Defined { value, kind, op, .. } if operands.contains(&value) => {
                Some([Need::Op(kind)].into_iter().chain(self.needs_below(op, depth - 1)).collect())
            }
            Test::Project { from, part: Part::Scalar, into } if operands.contains(&from) => {
                Some(SmallVec::from_elem(number_in(into).map_or(Need::Constant, Need::Number), 1))
            }
            _ => None,
        });
        let rarity = |need: &Need| if *need == Need::Constant { 1 } else { 2 };
        chains.max_by_key(|chain: &SmallVec<_>| chain.iter().map(rarity).sum::<u32>()).unwrap_or_default()
    }
}
