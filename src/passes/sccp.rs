//! `--sccp`, after Wegman and Zadeck, "Constant Propagation with Conditional Branches" (1991). A value's fact changes
//! at most twice, so the time is linear. Each function is taken alone.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::drivers::Constants;
use crate::eval::{Datum, Inputs, materialize};
use crate::interfaces::{Branch, RegionBranch, taken_successor};
use crate::{BlockId, Edge, OpId, OpKind, Point, Rewriter, Traits, Type, Value, View};

/// An op with more operands than this is given up after as many visits. Each visit reads them all, and a loop may pass
/// a change from one carried value to the next.
const PATIENCE: u8 = 32;

/// Replaces each value that is the same constant on all paths that can run, and erases the ops that this leaves dead.
pub fn sccp(rw: &mut Rewriter) {
    let mut facts = Solver::solve(rw.view());
    let mut values: Vec<Value> = rw.placed_blocks().flat_map(|(block, _)| rw.args(block)).copied().collect();
    let may_fold = |&op: &OpId| !rw.has(op, Traits::CONSTANT) && !rw.is_verbatim(op);
    values.extend(rw.walk().filter(may_fold).flat_map(|op| rw.results(op)));
    let mut constants = Constants::default();
    for value in values {
        let Fact::Constant(known) = std::mem::replace(&mut facts[value.index()], Fact::Varying) else { continue };
        let (Some(block), def, ty) = (rw.defining_block(value), rw.defining_op(value), rw.ty(value)) else { continue };
        if rw.has_uses(value) {
            let loc = rw.value_loc(value);
            rw.at(def.map_or(Point::Start(block), Point::Before)).located(loc);
            let Some(constant) = materialize(rw, known.1, &known.0, ty) else { continue };
            rw.replace_uses(value, constant);
            rw.defining_op(constant).into_iter().for_each(|op| _ = constants.merge(rw, op));
        }
        def.filter(|&op| rw.is_dead(op)).into_iter().for_each(|op| rw.erase(op));
    }
}

#[derive(Clone, PartialEq)]
enum Fact {
    /// Nothing that can run defines it, so far.
    Unseen,
    /// The value, and an op of a dialect that can spell it.
    Constant(Box<(Datum, OpKind)>),
    Varying,
}

struct Solver<'a> {
    view: View<'a>,
    facts: Vec<Fact>,
    runs: Vec<bool>,
    taken: FxHashSet<Edge>,
    is_queued: Vec<bool>,
    visits: Vec<u8>,
    ops: VecDeque<OpId>,
    changed: Vec<Value>,
}

impl<'a> Solver<'a> {
    fn solve(view: View<'a>) -> Vec<Fact> {
        let mut solver = Self {
            view,
            facts: vec![Fact::Unseen; view.value_bound()],
            runs: vec![false; view.block_bound()],
            taken: FxHashSet::default(),
            is_queued: vec![false; view.op_bound()],
            visits: vec![0; view.op_bound()],
            ops: VecDeque::new(),
            changed: Vec::new(),
        };
        view.entry(view.root()).into_iter().for_each(|entry| solver.enter(entry, 0, &[]));
        while let Some(op) = solver.ops.pop_front() {
            solver.is_queued[op.index()] = false;
            solver.visit(op);
            while let Some(value) = solver.changed.pop() {
                solver.tell_users(value);
            }
        }
        solver.facts
    }

    fn queue(&mut self, op: OpId) {
        if !std::mem::replace(&mut self.is_queued[op.index()], true) {
            self.ops.push_back(op);
        }
    }

    fn tell_users(&mut self, value: Value) {
        let body = self.view.body();
        for at in body.uses(value) {
            match body.as_edge_arg(at) {
                Some((edge, index)) if self.taken.contains(&edge) => {
                    self.meet(body.args(body.target(edge))[index], self.facts[value.index()].clone());
                }
                None if body.parent_block(body.user(at)).is_some_and(|block| self.runs[block.index()]) => {
                    self.queue(body.user(at));
                }
                _ => {}
            }
        }
    }

    fn meet(&mut self, value: Value, new: Fact) {
        let old = &mut self.facts[value.index()];
        *old = match (&*old, new) {
            (Fact::Varying, _) | (_, Fact::Unseen) => return,
            (Fact::Constant(old), Fact::Constant(new)) if old.0 == new.0 => return,
            (Fact::Unseen, new) => new,
            (Fact::Constant(_), _) => Fact::Varying,
        };
        self.changed.push(value);
    }

    /// Gives `passed` to the receivers from `first` on. The others vary.
    fn pass(&mut self, receivers: impl Iterator<Item = Value>, first: usize, passed: &[Value]) {
        for (index, receiver) in receivers.enumerate() {
            let sender = index.checked_sub(first).and_then(|index| passed.get(index));
            let sender = sender.filter(|&&sender| self.view.ty(sender) == self.view.ty(receiver));
            self.meet(receiver, sender.map_or(Fact::Varying, |sender| self.facts[sender.index()].clone()));
        }
    }

    fn enter(&mut self, block: BlockId, first: usize, passed: &[Value]) {
        let body = self.view.body();
        self.pass(body.args(block).iter().copied(), first, passed);
        if !std::mem::replace(&mut self.runs[block.index()], true) {
            body.ops(block).for_each(|op| self.queue(op));
        }
    }

    fn datum(&self, value: Value) -> Option<Datum> {
        if let Fact::Constant(known) = &self.facts[value.index()] { Some(known.0.clone()) } else { None }
    }

    fn visit(&mut self, op: OpId) {
        let body = self.view.body();
        if body.has(op, Traits::LABELS) {
            return;
        }
        if body.operands(op).len() > PATIENCE.into() && body.edges(op).is_empty() {
            let visits = self.visits[op.index()];
            self.visits[op.index()] = visits.saturating_add(1);
            if visits == PATIENCE {
                self.give_up(op);
                body.parent_op(op).filter(|_| body.next_op(op).is_none()).into_iter().for_each(|op| self.give_up(op));
            }
            if visits >= PATIENCE {
                return;
            }
        }
        let is_ready = body.operands(op).iter().all(|value| self.facts[value.index()] != Fact::Unseen);
        if body.def(op).can_evaluate() && body.regions(op).is_empty() {
            if is_ready {
                self.evaluate(op);
            }
        } else if body.def(op).interface::<RegionBranch>().is_none() {
            self.give_up(op);
        } else if is_ready {
            self.transfer(op, None, op);
        }
        if !body.edges(op).is_empty() {
            self.branch(op);
        } else if body.next_op(op).is_none()
            && let Some(parent) = body.parent_op(op).filter(|&op| body.def(op).interface::<RegionBranch>().is_some())
        {
            let region = body.parent_block(op).and_then(|block| body.block_region(block));
            if !body.has(op, Traits::YIELDS) {
                self.give_up(parent);
            } else if is_ready {
                self.transfer(parent, body.regions(parent).iter().position(|&r| Some(r) == region), op);
            }
        }
    }

    /// The op may give anything, and run any of its regions on anything.
    fn give_up(&mut self, op: OpId) {
        let body = self.view.body();
        self.pass(body.results(op), 0, &[]);
        body.regions(op).iter().filter_map(|&region| body.entry(region)).for_each(|entry| self.enter(entry, 0, &[]));
    }

    fn evaluate(&mut self, op: OpId) {
        let body = self.view.body();
        let operands: Option<SmallVec<[Datum; 3]>> = body.operands(op).iter().map(|&value| self.datum(value)).collect();
        let results = operands.filter(|_| crate::eval::can_fold(self.view, op)).and_then(|operands| {
            let inputs: SmallVec<[Type; 4]> = body.operands(op).iter().map(|&value| body.ty(value)).collect();
            let outputs: SmallVec<[Type; 4]> = body.results(op).map(|value| body.ty(value)).collect();
            Inputs::new(body.cx(), body.kind(op), body.attrs(op), &inputs, &outputs, &operands).evaluate().ok()
        });
        let Some(results) = results else { return self.give_up(op) };
        for (value, datum) in body.results(op).zip(results) {
            self.meet(value, Fact::Constant(Box::new((datum, body.kind(op)))));
        }
    }

    fn branch(&mut self, op: OpId) {
        let body = self.view.body();
        let selector = body.operands(op).first().filter(|_| body.def(op).interface::<Branch>().is_some());
        let only = match selector.map(|value| &self.facts[value.index()]) {
            Some(Fact::Unseen) => return,
            Some(Fact::Constant(known)) => taken_successor(self.view, op, &known.0),
            _ => None,
        };
        for &edge in only.map_or(body.edges(op), |index| &body.edges(op)[index..=index]) {
            if self.taken.insert(edge) {
                self.enter(body.target(edge), 0, body.edge_args(edge));
            }
        }
    }

    /// Follows control from `sender`, which is `op` itself or ends its region `from`.
    fn transfer(&mut self, op: OpId, from: Option<usize>, sender: OpId) {
        let body = self.view.body();
        let Some(hooks) = body.def(op).interface::<RegionBranch>() else { return };
        let known: Vec<Option<Datum>> = body.operands(sender).iter().map(|&value| self.datum(value)).collect();
        for transfer in hooks.0(self.view, op, from, &known) {
            let passed = body.operands(sender).get(transfer.first_operand..).unwrap_or_default();
            match transfer.region.and_then(|index| body.entry(body.regions(op)[index])) {
                Some(entry) => self.enter(entry, transfer.first_input, passed),
                None if transfer.region.is_some() => self.give_up(op),
                None => self.pass(body.results(op), transfer.first_input, passed),
            }
        }
    }
}
