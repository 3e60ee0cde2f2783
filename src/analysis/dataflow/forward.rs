//! The sparse forward solver, after Wegman and Zadeck, "Constant Propagation with Conditional Branches" (1991).
//!
//! It starts with no fact about any value and no block that runs. Visiting an op raises the facts about its results, or
//! follows the ways that control can take from it. An op is visited again when a fact about an operand changes. Each
//! fact changes a bounded number of times, so the time is linear.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::program::{Control, Destination, Flow, Program, Site, ends_block};
use super::{Facts, Lattice, Solution, Table, limit_for_merges, limit_for_results};
use crate::eval::Datum;
use crate::{BlockId, Edge, OpId, Traits, Value, View};

/// An op with more operands than this is given up after as many visits. Each visit reads them all, and a loop may pass
/// a change from one carried value to the next.
const PATIENCE: u8 = 32;

/// An analysis that finds a fact about each value from the facts about what it is computed from.
///
/// `docs/analyses.md` has an example.
pub trait Forward {
    /// What is known about a value.
    type Fact: Lattice;

    /// Whether the solver may leave out [`decided_by`](Self::decided_by), which saves much of its work on nested regions.
    const IGNORES_CONTROL: bool = false;

    /// The fact that holds for any value of this type, such as an argument of a public function.
    fn unknown(&self, view: View, value: Value) -> Self::Fact;

    /// The fact about result `index` of an op, or `None` if it is unknown. Calls of the program's functions and
    /// region branches are the solver's business, and never come here.
    fn transfer(&self, view: View, op: OpId, index: usize, operands: &[&Self::Fact]) -> Option<Self::Fact>;

    /// Calls `add` with what [`transfer`](Self::transfer) says of each result in turn. Override it where that repeats work.
    fn transfer_all(&self, view: View, op: OpId, operands: &[&Self::Fact], add: &mut dyn FnMut(Option<Self::Fact>)) {
        (0..view.results(op).len()).for_each(|index| add(self.transfer(view, op, index, operands)));
    }

    /// The constant that a fact stands for, if any. The solver leaves out the ways that a constant rules out.
    fn constant(&self, _fact: &Self::Fact) -> Option<Datum> {
        None
    }

    /// The fact about an argument of one of an op's regions to which no value is passed, such as an induction
    /// variable, or `None` if it is unknown. `operands` are the facts about the op's own operands.
    fn region_argument(
        &self,
        _view: View,
        _op: OpId,
        _argument: Value,
        _operands: &[&Self::Fact],
    ) -> Option<Self::Fact> {
        None
    }

    /// What a fact becomes as a region branch passes its value on. `deciders` are the facts about the operands that
    /// choose the way, such as a condition or a loop's bounds. This matters only to an analysis of control dependence.
    fn decided_by(&self, fact: Self::Fact, _deciders: &[&Self::Fact]) -> Self::Fact {
        fact
    }
}

/// Runs a forward analysis on a body and the functions in it.
pub fn solve_forward<A: Forward>(analysis: &A, view: View) -> Solution<Facts<A::Fact>> {
    let program = Program::new(&view);
    let states = program.bodies.iter().map(|view| State::new(*view)).collect();
    let mut solver = Solver { analysis, program: &program, states, queue: VecDeque::new(), changed: Vec::new() };
    for (body, entry) in program.entries() {
        solver.enter_unknown(body, entry);
    }
    while let Some(site) = solver.queue.pop_front() {
        solver.states[site.body].is_queued[site.op.index()] = false;
        solver.visit(site);
        while let Some((body, value)) = solver.changed.pop() {
            solver.tell_users(body, value);
        }
    }
    program.solution(solver.states.into_iter().map(|state| state.table.facts))
}

/// What the solver keeps for one body.
struct State<F> {
    table: Table<F>,
    /// By block.
    runs: Vec<bool>,
    taken: FxHashSet<Edge>,
    /// By op.
    is_queued: Vec<bool>,
    visits: Vec<u8>,
}

impl<F: Lattice> State<F> {
    fn new(view: View) -> Self {
        Self {
            table: Table::new(view.value_bound()),
            runs: vec![false; view.block_bound()],
            taken: FxHashSet::default(),
            is_queued: vec![false; view.op_bound()],
            visits: vec![0; view.op_bound()],
        }
    }
}

struct Solver<'a, A: Forward> {
    analysis: &'a A,
    program: &'a Program<'a>,
    states: Vec<State<A::Fact>>,
    queue: VecDeque<Site>,
    changed: Vec<(usize, Value)>,
}

impl<A: Forward> Solver<'_, A> {
    #[inline]
    fn fact(&self, body: usize, value: Value) -> Option<&A::Fact> {
        self.states[body].table.facts.get(value)
    }

    /// The facts about some values, once each has one.
    #[inline]
    fn facts(&self, body: usize, values: &[Value]) -> Option<SmallVec<[&A::Fact; 4]>> {
        let mut facts = SmallVec::new();
        for &value in values {
            facts.push(self.fact(body, value)?);
        }
        Some(facts)
    }

    /// `None` stands for the unknown fact.
    fn raise(&mut self, body: usize, value: Value, fact: Option<A::Fact>, limit: u8) {
        let unknown = || self.analysis.unknown(self.program.bodies[body], value);
        if self.states[body].table.raise(value, fact.unwrap_or_else(unknown), limit, unknown) {
            self.changed.push((body, value));
        }
    }

    /// Queues an op, if its block runs.
    fn enqueue(&mut self, site: Site) {
        let state = &mut self.states[site.body];
        let runs = self.program.bodies[site.body].parent_block(site.op).is_some_and(|block| state.runs[block.index()]);
        if runs && !std::mem::replace(&mut state.is_queued[site.op.index()], true) {
            self.queue.push_back(site);
        }
    }

    fn tell_users(&mut self, body: usize, value: Value) {
        let view = self.program.bodies[body];
        for at in view.uses(value) {
            match view.as_edge_arg(at) {
                // One argument is passed on alone, since an edge may have very many.
                Some((edge, index)) if self.states[body].taken.contains(&edge) => {
                    let receiver = view.args(view.target(edge))[index];
                    let fact = self.fact(body, value).filter(|_| view.ty(value) == view.ty(receiver)).cloned();
                    self.raise(body, receiver, fact, limit_for_merges::<A::Fact>());
                }
                Some(_) => {}
                None => self.enqueue(Site { body, op: view.user(at) }),
            }
        }
    }

    fn run_block(&mut self, body: usize, block: BlockId) {
        if !std::mem::replace(&mut self.states[body].runs[block.index()], true) {
            for op in self.program.bodies[body].body().ops(block) {
                self.enqueue(Site { body, op });
            }
        }
    }

    fn enter_unknown(&mut self, body: usize, block: BlockId) {
        for &argument in self.program.bodies[body].body().args(block) {
            self.raise(body, argument, None, limit_for_merges::<A::Fact>());
        }
        self.run_block(body, block);
    }

    fn visit(&mut self, site: Site) {
        let view = self.program.bodies[site.body];
        let operands = view.body().operands(site.op);
        if view.has(site.op, Traits::LABELS) {
            return;
        }
        let visits = &mut self.states[site.body].visits[site.op.index()];
        let earlier_visits = std::mem::replace(visits, visits.saturating_add(1));
        if operands.len() > PATIENCE.into() && earlier_visits >= PATIENCE {
            if earlier_visits == PATIENCE {
                self.give_up(site);
            }
            return;
        }
        if operands.iter().any(|&operand| self.fact(site.body, operand).is_none()) {
            return self.wait_for_operands(site);
        }
        let constant = |value| self.analysis.constant(self.fact(site.body, value)?);
        match self.program.control(site, constant) {
            Control::Plain => self.visit_plain(site),
            Control::Flows(flows) | Control::Escapes(flows) => {
                flows.iter().for_each(|flow| self.follow(site, flow));
                if ends_block(&view, site.op) {
                    return self.visit_plain(site);
                }
                // What the op's regions pass on may depend on the op's own operands.
                for block in view.regions(site.op).iter().flat_map(|&region| view.body().blocks(region)) {
                    if let Some(end) = view.terminator(block).filter(|&end| view.edges(end).is_empty()) {
                        self.enqueue(Site { op: end, ..site });
                    }
                }
            }
        }
    }

    /// An operand has no fact yet. The op is visited again when it gets one. But in a graph region, that operand
    /// may be waiting for this very op.
    fn wait_for_operands(&mut self, site: Site) {
        let view = self.program.bodies[site.body];
        let block = view.parent_block(site.op).expect("a visited op is in a block");
        if view.parent(site.op).is_some_and(|(outer, parent)| outer.has(parent, Traits::GRAPH_REGION))
            || view.parent_op(site.op).is_some_and(|parent| view.is_graph_region(parent, block))
        {
            self.give_up(site);
        }
    }

    fn visit_plain(&mut self, site: Site) {
        let view = self.program.bodies[site.body];
        let Some(operands) = self.facts(site.body, view.operands(site.op)) else { return };
        let mut facts = SmallVec::<[_; 2]>::new();
        self.analysis.transfer_all(view, site.op, &operands, &mut |fact| facts.push(fact));
        drop(operands);
        for (result, fact) in view.results(site.op).zip(&mut facts) {
            self.raise(site.body, result, fact.take(), limit_for_results::<A::Fact>());
        }
        for entry in view.regions(site.op).iter().filter_map(|&region| view.entry(region)) {
            self.follow(site, &Flow::new(site.body, Destination::Block(entry), &[]));
        }
    }

    /// Makes all that an op computes or passes on unknown, and takes every way from it.
    fn give_up(&mut self, site: Site) {
        let view = self.program.bodies[site.body];
        for result in view.results(site.op) {
            self.raise(site.body, result, None, limit_for_results::<A::Fact>());
        }
        for entry in view.regions(site.op).iter().filter_map(|&region| view.entry(region)) {
            self.enter_unknown(site.body, entry);
        }
        if let Control::Flows(flows) | Control::Escapes(flows) = self.program.control(site, |_| None) {
            for flow in flows {
                for (receiver, _) in self.program.receivers(site.body, &flow) {
                    self.raise(flow.body, receiver, None, limit_for_merges::<A::Fact>());
                }
                if let Destination::Block(block) = flow.to {
                    self.run_block(flow.body, block);
                }
            }
        }
    }

    fn follow(&mut self, sender: Site, flow: &Flow) {
        if flow.edge.is_some_and(|edge| !self.states[sender.body].taken.insert(edge)) {
            return;
        }
        let view = self.program.bodies[sender.body];
        let region_branch = match flow.to {
            _ if flow.edge.is_some() || flow.body != sender.body => None,
            Destination::Block(block) => view.block_region(block).and_then(|region| view.region_owner(region)),
            Destination::After(op) => Some(op).filter(|&op| !view.regions(op).is_empty()),
        };
        let operands = region_branch.and_then(|op| Some((op, self.facts(sender.body, view.operands(op))?)));
        let deciding = region_branch.filter(|_| !A::IGNORES_CONTROL);
        let deciders = deciding.and_then(|op| self.facts(sender.body, &self.deciders(sender, flow, op)));
        let mut received = SmallVec::<[_; 4]>::new();
        for (receiver, passed) in self.program.receivers(sender.body, flow) {
            let fact = match (passed, &operands) {
                (Some(passed), _) => match self.fact(sender.body, passed) {
                    Some(fact) => Some(fact.clone()),
                    None => continue,
                },
                (None, Some((op, operands))) if matches!(flow.to, Destination::Block(_)) => {
                    self.analysis.region_argument(view, *op, receiver, operands)
                }
                (None, _) => None,
            };
            received.push(match &deciders {
                Some(deciders) => (receiver, fact.map(|fact| self.analysis.decided_by(fact, deciders))),
                None => (receiver, fact),
            });
        }
        drop((operands, deciders));
        for (receiver, fact) in received {
            self.raise(flow.body, receiver, fact, limit_for_merges::<A::Fact>());
        }
        if let Destination::Block(block) = flow.to {
            self.run_block(flow.body, block);
        }
    }

    /// The operands that choose a way inside the region branch `op`: the sender's, and those of `op` itself.
    fn deciders(&self, sender: Site, flow: &Flow, op: OpId) -> SmallVec<[Value; 4]> {
        let view = self.program.bodies[sender.body];
        let mut deciders = SmallVec::from_slice(&view.operands(sender.op)[..flow.deciders]);
        if sender.op != op
            && let Control::Flows(entries) = self.program.control(Site { op, ..sender }, |_| None)
        {
            let count = entries.iter().map(|entry| entry.deciders).max().unwrap_or(0);
            deciders.extend_from_slice(&view.operands(op)[..count]);
        }
        deciders
    }
}
