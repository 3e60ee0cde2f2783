//! The sparse backward solver: facts go from the uses of a value to the value, as with liveness or demanded bits.
//!
//! Every op counts, whether or not it can run. A value that is only passed on gets the facts of its receivers. One that
//! decides a branch, or goes where the solver cannot follow, gets the unknown fact.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::{Control, Program, Site};
use super::{Facts, Lattice, Solution, Table, limit_for_results};
use crate::{OpId, Value, View};

/// An analysis that finds a fact about each value from the facts about what is computed from it.
pub trait Backward {
    /// What is known about a value.
    type Fact: Lattice;

    /// The fact about a value that may be used in any way, such as the result of a public function.
    fn unknown(&self, view: View, value: Value) -> Self::Fact;

    /// What an op adds to the fact about its operand `index`, if anything. A result has `None` as long as nothing
    /// depends on it. Branches, calls of the program's functions and region branches never come here.
    fn transfer(&self, view: View, op: OpId, index: usize, results: &[Option<&Self::Fact>]) -> Option<Self::Fact>;
}

/// Runs a backward analysis on a body and the functions in it.
pub fn solve_backward<A: Backward>(analysis: &A, view: View) -> Solution<Facts<A::Fact>> {
    let program = Program::new(&view);
    let tables = program.bodies.iter().map(|view| Table::new(view.value_bound())).collect();
    let mut solver = Solver { analysis, program: &program, tables, changed: VecDeque::new() };

    let mut senders = FxHashMap::<Place, SmallVec<[Place; 2]>>::default();
    let mut plain = Vec::new();
    for site in program.sites() {
        let view = program.bodies[site.body];
        let mut unfollowed = FxHashMap::<Value, usize>::default();
        match program.control(site, |_| None) {
            Control::Plain => plain.push(site),
            Control::Escapes(_) => unfollowed.extend(view.inputs(site.op).map(|value| (value, 1))),
            Control::Flows(flows) => {
                for flow in flows {
                    for &value in view.operands(site.op)[..flow.deciders].iter().chain(flow.passed) {
                        *unfollowed.entry(value).or_default() += 1;
                    }
                    for (receiver, passed) in program.receivers(site.body, &flow) {
                        let Some(passed) = passed else { continue };
                        senders.entry((flow.body, receiver)).or_default().push((site.body, passed));
                        *unfollowed.entry(passed).or_default() -= 1;
                    }
                }
            }
        }
        for value in view.inputs(site.op).filter(|value| unfollowed.get(value).is_some_and(|&count| count > 0)) {
            solver.raise((site.body, value), analysis.unknown(view, value));
        }
    }

    for &site in plain.iter().rev() {
        solver.visit_plain(site);
    }
    while let Some(place @ (body, value)) = solver.changed.pop_front() {
        let fact = solver.tables[body].facts.get(value).cloned().expect("a changed value has a fact");
        for &sender in senders.get(&place).into_iter().flatten() {
            solver.raise(sender, fact.clone());
        }
        if let Some(site) = program.bodies[body].defining_op(value).map(|op| Site { body, op })
            && matches!(program.control(site, |_| None), Control::Plain)
        {
            solver.visit_plain(site);
        }
    }
    program.solution(solver.tables.into_iter().map(|table| table.facts))
}

/// A body, and a value of it.
type Place = (usize, Value);

struct Solver<'a, A: Backward> {
    analysis: &'a A,
    program: &'a Program<'a>,
    tables: Vec<Table<A::Fact>>,
    changed: VecDeque<Place>,
}

impl<A: Backward> Solver<'_, A> {
    fn raise(&mut self, (body, value): Place, fact: A::Fact) {
        let unknown = || self.analysis.unknown(self.program.bodies[body], value);
        if self.tables[body].raise(value, fact, limit_for_results::<A::Fact>(), unknown) {
            self.changed.push_back((body, value));
        }
    }

    fn visit_plain(&mut self, Site { body, op }: Site) {
        let view = self.program.bodies[body];
        let results = SmallVec::<[_; 2]>::from_iter(view.results(op).map(|value| self.tables[body].facts.get(value)));
        let transfer = |index| self.analysis.transfer(view, op, index, &results);
        let facts = SmallVec::<[_; 4]>::from_iter((0..view.operands(op).len()).map(transfer));
        drop(results);
        for (&operand, fact) in view.operands(op).iter().zip(facts) {
            if let Some(fact) = fact {
                self.raise((body, operand), fact);
            }
        }
    }
}
