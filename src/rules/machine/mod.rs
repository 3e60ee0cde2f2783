//! Runs a rule's steps against a graph of ops, backtracking over operand orders, alternatives and equivalent ops.
//! Invariant: nothing here changes the IR, and once the buffers have grown a failed match allocates nothing.

mod arguments;
mod attributes;
mod build;
mod coerce;
mod describe;
pub(crate) mod effects;
mod evaluate;
pub(crate) mod graph;
mod named;
mod operands;
mod operators;
pub(crate) mod plan;
mod project;
pub(crate) mod regions;
mod result;
mod tuples;
mod types;

use std::cell::RefCell;
use std::fmt;

use crate::drivers::Explain;
use crate::rules::machine::graph::OpGraph;
use crate::rules::machine::plan::Plan;
use crate::rules::program::{Def, Elements, MatchStep, Part, ROOT, Register, Rule, Test};
use crate::rules::prove;
use crate::rules::syntax::Span;
use crate::rules::term::{List, Term};
use crate::{Context, OpId, Refusal, Type, Value};

/// How deep expressions, calls of defs and choices may nest while a rule runs.
const MAX_DEPTH: u32 = 400;

/// How many steps, expressions and list elements one attempt may take.
const FUEL: usize = 1 << 23;

/// The buffers that an attempt works in. They are kept between attempts, so that they need not grow again.
#[derive(Default)]
pub(crate) struct Scratch {
    /// The frames of the rule and of the defs being called, and operands under evaluation.
    pub(crate) stack: Vec<Term>,
    pub(crate) lists: Vec<Term>,
    pub(crate) plan: Plan,
    /// The types with qualifiers that the attempt's new types may be modelled on.
    qualified_types: Vec<Type>,
    /// The ops with effects, other than the root, whose operands or regions the attempt has looked at.
    looked_through: Vec<OpId>,
}

impl Scratch {
    /// Lends the thread's buffers, or new ones if a native or a builder is running other rules.
    pub(crate) fn with<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        SCRATCH.with(|scratch| match scratch.try_borrow_mut() {
            Ok(mut scratch) => work(&mut scratch),
            Err(_) => work(&mut Scratch::default()),
        })
    }
}

/// The furthest that an attempt got, and what stopped it there.
#[derive(Default)]
struct Explanation {
    /// The index of the step, or the number of steps if the result failed.
    pub step: Option<usize>,
    pub span: Span,
    pub reason: String,
    /// What the expression under evaluation said when it failed.
    pub detail: Option<String>,
}

pub(crate) struct Machine<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) graph: &'a dyn OpGraph,
    pub(crate) rule: &'a Rule,
    pub(crate) scratch: &'a mut Scratch,
    /// Present when someone wants to know why the rule fails.
    explanation: Option<Box<Explanation>>,
    /// The def that is running, and where its frame starts.
    pub(crate) def: Option<&'a Def>,
    pub(crate) frame: usize,
    /// The action that opened the new region which is being planned, and the types that it should yield, if known.
    open_region: Option<u32>,
    yield_types: Option<List>,
    /// Whether some matched value may be inside a region, and so not be available at the root.
    has_entered_regions: bool,
    /// Whether some may come from a branch to a block above the root, with the same effect.
    has_seen_branches: bool,
    depth: u32,
    fuel: usize,
}

/// Why a rule has no plan for an op.
pub(crate) enum NoMatch {
    /// The text is empty unless it was asked for.
    Refused(Refusal),
    /// The attempt ran into a limit, so nothing is known.
    OverLimit,
}

impl fmt::Display for NoMatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Refused(why) => f.write_str(why),
            Self::OverLimit => {
                write!(f, "nests too deep or computes too long: the limits are {MAX_DEPTH} levels and 8 million steps")
            }
        }
    }
}

impl Rule {
    /// Leaves in `scratch` the plan of the first way that the rule applies to `op`.
    pub(crate) fn plan(
        &self,
        graph: &dyn OpGraph,
        op: OpId,
        explain: Explain,
        scratch: &mut Scratch,
    ) -> Result<(), NoMatch> {
        let mut machine = Machine::new(graph, self, Term::Op(op), scratch).explaining(explain);
        if machine.search(&mut |_| !prove::tries_next_match()) { Ok(()) } else { Err(machine.no_match()) }
    }

    /// Matches the pattern and the guards against `subject`, and plans nothing. [`Machine::result`] can follow.
    pub(crate) fn matches<'a>(
        &'a self,
        graph: &'a dyn OpGraph,
        subject: Term,
        explain: Explain,
        scratch: &'a mut Scratch,
    ) -> Result<Machine<'a>, NoMatch> {
        let mut machine = Machine::new(graph, self, subject, scratch).explaining(explain);
        let is_match = machine.run(&self.steps, 0, &mut |_| true);
        if is_match && !machine.is_spent() { Ok(machine) } else { Err(machine.no_match()) }
    }
}

impl<'a> Machine<'a> {
    /// A machine that is about to match the rule against `subject`.
    #[inline]
    pub(crate) fn new(graph: &'a dyn OpGraph, rule: &'a Rule, subject: Term, scratch: &'a mut Scratch) -> Self {
        let cx = graph.view().cx();
        scratch.stack.clear();
        scratch.stack.push(subject);
        scratch.stack.resize_with(rule.registers as usize, Term::default);
        scratch.lists.clear();
        scratch.plan.clear();
        scratch.qualified_types.clear();
        scratch.looked_through.clear();
        Self {
            cx,
            graph,
            rule,
            scratch,
            explanation: None,
            def: None,
            frame: 0,
            open_region: None,
            yield_types: None,
            has_entered_regions: false,
            has_seen_branches: false,
            depth: 0,
            fuel: FUEL,
        }
    }

    fn explaining(mut self, explain: Explain) -> Self {
        self.explanation = (explain == Explain::Yes).then(Box::default);
        self
    }

    /// After [`Rule::matches`]: what `read` makes of the rule's result, as a plain term.
    pub(crate) fn result<T>(mut self, read: impl FnOnce(&mut Self, Term) -> Option<T>) -> Result<T, NoMatch> {
        let term = self.evaluate(&self.rule.result, None);
        match term.and_then(|term| read(&mut self, term)) {
            Some(answer) if !self.is_spent() => Ok(answer),
            _ => {
                self.explain_result();
                Err(self.no_match())
            }
        }
    }

    /// Why the search found nothing.
    fn no_match(&self) -> NoMatch {
        match self.explanation.as_deref() {
            _ if self.is_spent() => NoMatch::OverLimit,
            None => NoMatch::Refused("".into()),
            Some(Explanation { reason, span, .. }) => {
                NoMatch::Refused(format!("{reason} ({})", self.rule.source.place(*span)).into())
            }
        }
    }

    #[cfg(feature = "saturate")]
    pub(crate) fn with_fuel(self, fuel: usize) -> Self {
        Self { fuel, ..self }
    }

    /// Hands each way that the rule applies to `accept`, with the plan complete, until that returns true.
    pub(crate) fn search(&mut self, accept: &mut dyn FnMut(&mut Self) -> bool) -> bool {
        let rule = self.rule;
        self.run(&rule.steps, 0, &mut |machine| {
            if machine.plan_result().is_some() && !machine.is_spent() {
                return accept(machine);
            }
            machine.explain_result();
            false
        })
    }

    /// Whether the attempt ran into a limit, so that its answer cannot be trusted.
    pub(crate) fn is_spent(&self) -> bool {
        self.fuel == 0
    }

    pub(crate) fn spend(&mut self, amount: usize) -> Option<()> {
        self.fuel = self.fuel.saturating_sub(amount);
        (self.fuel > 0).then_some(())
    }

    pub(crate) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.spend(if self.depth < MAX_DEPTH { 1 } else { FUEL })?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Fails, and if anyone listens, says why. The innermost reason is kept.
    pub(crate) fn refuse<T>(&mut self, reason: impl FnOnce(&mut Self) -> String) -> Option<T> {
        if self.explanation.as_ref().is_some_and(|explanation| explanation.detail.is_none()) {
            let detail = Some(reason(self));
            self.explanation.as_mut()?.detail = detail;
        }
        None
    }

    /// The op that matching started from, unless the rule is about a type.
    pub(crate) fn root(&self) -> Option<OpId> {
        if let Term::Op(root) = self.scratch.stack[ROOT as usize] { Some(root) } else { None }
    }

    #[inline(always)]
    pub(crate) fn get(&self, register: Register) -> Term {
        self.peek(register).copied()
    }

    #[inline(always)]
    fn peek(&self, register: Register) -> &Term {
        &self.scratch.stack[self.frame + register as usize]
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, register: Register, term: Term) {
        self.scratch.stack[self.frame + register as usize] = term;
    }

    #[inline(always)]
    pub(crate) fn item(&self, index: usize) -> Term {
        self.scratch.lists[index].copied()
    }

    pub(crate) fn list(&mut self, items: impl IntoIterator<Item = Term>) -> List {
        let start = self.scratch.lists.len();
        self.scratch.lists.extend(items);
        List { start: start as u32, len: (self.scratch.lists.len() - start) as u32 }
    }

    pub(crate) fn type_list(&mut self, types: &[Type]) -> List {
        self.list(types.iter().copied().map(Term::Type))
    }

    pub(crate) fn value_list(&mut self, values: &[Value]) -> List {
        self.list(values.iter().copied().map(Term::Value))
    }

    /// A list of `len` items, whose making may itself make lists.
    pub(crate) fn list_with(
        &mut self,
        len: usize,
        mut item: impl FnMut(&mut Self, usize) -> Option<Term>,
    ) -> Option<List> {
        self.spend(len)?;
        let list = List { start: self.scratch.lists.len() as u32, len: len as u32 };
        if len == 1 {
            self.scratch.lists.push(Term::None);
        } else {
            self.scratch.lists.resize_with(list.range().end, Term::default);
        }
        for (index, place) in list.range().enumerate() {
            self.scratch.lists[place] = item(self, index)?;
        }
        Some(list)
    }

    pub(crate) fn operands(&mut self, op: OpId) -> List {
        let start = self.scratch.lists.len();
        self.graph.push_operands(op, &mut self.scratch.lists);
        List { start: start as u32, len: (self.scratch.lists.len() - start) as u32 }
    }

    /// Runs `steps` from `next` on and then `finish`, and tries the choices on the way until that returns true.
    pub(crate) fn run(
        &mut self,
        steps: &'a [MatchStep],
        mut next: usize,
        finish: &mut dyn FnMut(&mut Self) -> bool,
    ) -> bool {
        while let Some(step) = steps.get(next) {
            let current = next;
            next += 1;
            let holds = match step.test {
                Test::Jump(target) => {
                    next = target;
                    true
                }
                Test::Fork(other) => {
                    if self.branch(steps, next, finish) {
                        return true;
                    }
                    next = other;
                    true
                }
                Test::Defined { value, kind, result, op } => {
                    let candidates = self.value_of(self.peek(value)).and_then(|value| match value {
                        Term::Value(value) => Some((value, self.graph.definitions(value, kind, result))),
                        _ => None,
                    });
                    let Some((value, count @ 1..)) = candidates else { return self.fail(steps, current) };
                    for index in 0..count {
                        self.set(op, Term::Op(self.graph.definition(value, kind, index)));
                        if index + 1 < count && self.branch(steps, next, finish) {
                            return true;
                        }
                    }
                    true
                }
                Test::User { ref shared, ref selector, op } => {
                    for user in self.further_roots(shared, selector) {
                        self.set(op, Term::Op(user));
                        if self.branch(steps, next, finish) {
                            return true;
                        }
                    }
                    false
                }
                Test::Operands { op, into, commutative } => {
                    let Term::Op(op) = *self.peek(op) else { return self.fail(steps, current) };
                    let holds = self.scatter_operands(op, into);
                    if holds && commutative && !self.hold_the_same(into.first, into.first + 1) {
                        if self.branch(steps, next, finish) {
                            return true;
                        }
                        let first = self.frame + into.first as usize;
                        self.scratch.stack.swap(first, first + 1);
                    }
                    holds
                }
                _ => self.test(&step.test).is_some(),
            };
            if !holds {
                return self.fail(steps, current);
            }
        }
        finish(self)
    }

    /// Tries one choice, and forgets what it planned if it fails.
    pub(crate) fn branch(
        &mut self,
        steps: &'a [MatchStep],
        next: usize,
        finish: &mut dyn FnMut(&mut Self) -> bool,
    ) -> bool {
        let planned = self.scratch.plan.actions.len();
        let looked_through = self.scratch.looked_through.len();
        let succeeded = self.nested(|machine| Some(machine.run(steps, next, finish))) == Some(true);
        if !succeeded {
            self.scratch.plan.actions.truncate(planned);
            self.scratch.looked_through.truncate(looked_through);
        }
        succeeded
    }

    #[inline(always)]
    fn fail(&mut self, steps: &'a [MatchStep], index: usize) -> bool {
        if self.explanation.is_some() {
            self.explain_step(steps, index);
        }
        false
    }

    fn test(&mut self, test: &'a Test) -> Option<()> {
        let holds = match test {
            Test::Elements { list, into } => {
                let list = self.as_list(&self.get(*list))?;
                self.scatter(list, *into)
            }
            Test::Is(op, selector) => {
                matches!(self.get(*op), Term::Op(op) if selector.admits(self.graph.view().def(op)))
            }
            Test::LooksThrough(op) => {
                let Term::Op(op) = self.get(*op) else { return None };
                self.look_through(op);
                true
            }
            Test::Same(a, b) => self.hold_the_same(*a, *b),
            Test::Literal(register, literal) => self.same(&self.get(*register), literal),
            Test::Unqualified(register, _) => matches!(self.get(*register), Term::None),
            Test::Check(condition) => {
                let term = self.evaluate(condition, None)?;
                self.truth(&term)?
            }
            &Test::Project { from, part: Part::Scalar, into } if let Term::Value(value) = *self.peek(from) => {
                return self.graph.scalar(value).map(|scalar| self.set(into, scalar));
            }
            Test::Project { from, part, into } => {
                return self.project(&self.get(*from), part).map(|part| self.set(*into, part));
            }
            Test::Let(expr, into) => return self.evaluate(expr, None).map(|term| self.set(*into, term)),
            Test::Copy { from, into } => {
                self.set(*into, self.get(*from));
                true
            }
            Test::Defined { .. } | Test::User { .. } | Test::Operands { .. } | Test::Fork(_) | Test::Jump(_) => {
                unreachable!("`run` makes the choices")
            }
        };
        holds.then_some(())
    }

    #[inline(always)]
    fn hold_the_same(&mut self, a: Register, b: Register) -> bool {
        match (self.peek(a), self.peek(b)) {
            (Term::Value(a), Term::Value(b)) => a == b,
            (Term::Type(a), Term::Type(b)) => a == b,
            _ => self.same(&self.get(a), &self.get(b)),
        }
    }

    /// Puts the operands of `op` into registers, if there is the right number of them.
    fn scatter_operands(&mut self, op: OpId, into: Elements) -> bool {
        if into.rest.is_some() {
            let operands = self.operands(op);
            return self.scatter(operands, into);
        }
        let fits = self.graph.operand_count(op) == into.count as usize;
        for index in (0..into.count).filter(|_| fits) {
            self.set(into.first + index, Term::Value(self.graph.operand(op, index as usize)));
        }
        fits
    }

    /// Puts the items of `list` into registers, if there is the right number of them.
    fn scatter(&mut self, list: List, into: Elements) -> bool {
        let fixed = into.count - u32::from(into.rest.is_some());
        if list.len < fixed || into.rest.is_none() && list.len > fixed {
            return false;
        }
        let mut next = list.start;
        for index in 0..into.count {
            let is_rest = into.rest == Some(index);
            let len = if is_rest { list.len - fixed } else { 1 };
            self.set(
                into.first + index,
                if is_rest { Term::List(List { start: next, len }) } else { self.item(next as usize) },
            );
            next += len;
        }
        true
    }
}
