//! The dense solver: a state before and after each op, as for reaching stores or live variables.
//!
//! It makes a graph of program points, and pushes states along its edges until none changes. Going backward is the same
//! on the reversed graph. Every op counts, whether or not it can run.

use std::collections::VecDeque;

use super::Solution;
use super::program::{Control, Destination, Flow, Program, Site, ends_block};
use crate::analysis::Graph;
use crate::{BlockId, OpId, Traits, View};

/// Which way the states of a [`Dense`] analysis go.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Direction {
    /// With control.
    Forward,
    /// Against control.
    Backward,
}

/// An analysis that finds a state at each program point. A state may grow only finitely often.
pub trait Dense {
    /// What is known at a point.
    type State: Clone;

    /// The state of a point that nothing has reached yet. Joining it changes nothing.
    fn initial(&self) -> Self::State;

    /// The state where control comes from, or goes to, somewhere that the solver cannot follow.
    fn unknown(&self) -> Self::State;

    /// Makes `state` cover `other` too, and returns whether that changed it.
    fn join(&self, state: &mut Self::State, other: &Self::State) -> bool;

    /// Takes a state across an op. Branches, calls of the program's functions and region branches never come here. Any
    /// other op with regions does, and this must then allow for all that is in them.
    fn transfer(&self, view: View, op: OpId, state: &mut Self::State);

    /// Takes a state across the start of one of those ops, for an analysis that cares about their operands.
    fn transfer_control(&self, _view: View, _op: OpId, _state: &mut Self::State) {}
}

/// The states around the ops of one body.
#[derive(Clone, Debug)]
pub struct States<S>(Vec<S>);

impl<S> States<S> {
    /// The state just before an op, in the order of the program.
    pub fn before(&self, op: OpId) -> &S {
        &self.0[2 * op.index()]
    }

    /// The state just after an op.
    pub fn after(&self, op: OpId) -> &S {
        &self.0[2 * op.index() + 1]
    }
}

/// Runs a dense analysis on a body and the functions in it.
pub fn solve_dense<A: Dense>(analysis: &A, direction: Direction, view: View) -> Solution<States<A::State>> {
    let program = Program::new(&view);
    let points = Points::new(&program);
    let graph = Graph::new(points.across.len(), &points.edges);
    let is_forward = direction == Direction::Forward;

    let mut states = vec![analysis.initial(); graph.nodes()];
    for &point in if is_forward { &points.sources } else { &points.sinks } {
        states[point as usize] = analysis.unknown();
    }
    let mut queue = VecDeque::from_iter(program.sites().flat_map(|site| [points.before(site), points.after(site)]));
    if !is_forward {
        queue.make_contiguous().reverse();
    }
    let mut is_queued = vec![true; graph.nodes()];
    while let Some(point) = queue.pop_front() {
        is_queued[point as usize] = false;
        for &next in if is_forward { graph.successors(point) } else { graph.predecessors(point) } {
            let mut state = states[point as usize].clone();
            let earlier = if is_forward { point } else { next };
            match points.across[earlier as usize] {
                Across::Plain(site) => analysis.transfer(program.bodies[site.body], site.op, &mut state),
                Across::Control(site) => analysis.transfer_control(program.bodies[site.body], site.op, &mut state),
                Across::Nothing => {}
            }
            if analysis.join(&mut states[next as usize], &state) && !is_queued[next as usize] {
                is_queued[next as usize] = true;
                queue.push_back(next);
            }
        }
    }
    let mut states = states.into_iter();
    program.solution(program.bodies.iter().map(|view| States(states.by_ref().take(2 * view.op_bound()).collect())))
}

/// What the edges that leave a point go across.
#[derive(Clone, Copy)]
enum Across {
    Nothing,
    Plain(Site),
    Control(Site),
}

/// The graph of a program's points: one before and one after each op.
struct Points {
    /// The first point of each body.
    starts: Vec<usize>,
    edges: Vec<(u32, u32)>,
    /// By point.
    across: Vec<Across>,
    /// Where control may come from somewhere unknown.
    sources: Vec<u32>,
    /// Where control may go to somewhere unknown.
    sinks: Vec<u32>,
}

impl Points {
    fn new(program: &Program) -> Self {
        let mut starts = vec![0];
        for view in &program.bodies {
            starts.push(starts[starts.len() - 1] + 2 * view.op_bound());
        }
        let across = vec![Across::Nothing; starts[starts.len() - 1]];
        let mut points = Self { starts, edges: Vec::new(), across, sources: Vec::new(), sinks: Vec::new() };
        for (body, entry) in program.entries() {
            points.sources.extend(points.start_of(program, body, entry));
        }
        for site in program.sites() {
            points.add_op(program, site);
        }
        points
    }

    fn before(&self, site: Site) -> u32 {
        (self.starts[site.body] + 2 * site.op.index()) as u32
    }

    fn after(&self, site: Site) -> u32 {
        self.before(site) + 1
    }

    fn start_of(&self, program: &Program, body: usize, block: BlockId) -> Option<u32> {
        Some(self.before(Site { body, op: program.bodies[body].first_op(block)? }))
    }

    fn add_op(&mut self, program: &Program, site: Site) {
        let view = program.bodies[site.body];
        let (before, after) = (self.before(site), self.after(site));
        let control = program.control(site, |_| None);
        let is_plain = matches!(control, Control::Plain);
        let is_followed = !is_plain && !view.has(site.op, Traits::UNREGISTERED);
        self.across[before as usize] = if is_followed { Across::Control(site) } else { Across::Plain(site) };
        let ends_block = ends_block(&view, site.op);
        if is_plain || ends_block {
            self.edges.push((before, after));
            for entry in view.regions(site.op).iter().filter_map(|&region| view.entry(region)) {
                self.sources.extend(self.start_of(program, site.body, entry));
            }
        }
        match view.next_op(site.op) {
            Some(op) => self.edges.push((after, self.before(Site { op, ..site }))),
            None if ends_block && !matches!(control, Control::Escapes(_)) => {}
            None => self.sinks.push(after),
        }
        if let Control::Flows(flows) | Control::Escapes(flows) = control {
            self.add_flows(program, site, &flows);
        }
    }

    fn add_flows(&mut self, program: &Program, sender: Site, flows: &[Flow]) {
        for flow in flows {
            let to = match flow.to {
                Destination::Block(block) => self.start_of(program, flow.body, block),
                Destination::After(op) => Some(self.after(Site { body: flow.body, op })),
            };
            match to {
                Some(to) => self.edges.push((self.before(sender), to)),
                None => self.sinks.push(self.before(sender)),
            }
        }
    }
}
