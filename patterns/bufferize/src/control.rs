//! The part of the analysis that follows tensors through regions, branches and calls.

use spirula::{BlockId, OpId, Result, Traits, Value};
use spirula_tensor::PARALLEL_INSERT_SLICE;

use crate::analysis::Analysis;
use crate::functions::{argument_attr, has_boundaries, owns_arguments};
use crate::memory::{Place, Read};
use crate::roles::{Role, carried, exits, role, tensor_inputs, tensor_results};

const FOR_EVER: Read = Read { until: usize::MAX, hole: None };

impl Analysis<'_> {
    pub(crate) fn enter_block(&mut self, block: BlockId) {
        let view = self.view;
        let is_entry = view.entry(view.root()) == Some(block);
        for (index, &arg) in view.args(block).iter().enumerate().filter(|(_, arg)| view.ty(**arg).is_tensor(view.cx()))
        {
            let is_read_only =
                is_entry && argument_attr(view, index, "bufferization.writable") == Some(spirula::Attr::FALSE);
            self.define_new(arg, owns_arguments(view, block, self.options) && !is_read_only);
            // What no iteration of `scf.forall` inserts into a shared tensor must stay as it is.
            let owner = view.block_region(block).and_then(|region| view.region_owner(region));
            if let Some(forall) = owner.filter(|&owner| view.kind(owner) == spirula_scf::FORALL)
                && !view.users(arg).any(|user| view.kind(user) == PARALLEL_INSERT_SLICE && view.operand(user, 1) == arg)
            {
                self.memory.add_read(self.places[&arg], Read { until: self.order.op_end(forall), hole: None });
            }
        }
    }

    pub(crate) fn start(&mut self, op: OpId) -> Result<()> {
        let view = self.view;
        let inputs = tensor_inputs(&view, op);
        if inputs.is_empty() && tensor_results(&view, op).is_empty() {
            return Ok(());
        }
        match role(view, op, self.options) {
            Role::Plain(interface) => return self.plain(op, interface),
            Role::Loop | Role::Forall => self.start_loop(op),
            Role::Choice => {}
            Role::Passing => inputs.into_iter().for_each(|(index, value)| self.give_away(op, index, value)),
            Role::Yield => self.leave_region(op, inputs),
            Role::Call => self.call(op),
            Role::Return => self.leave_function(op),
            Role::Unknown => {
                let dialect = view.def(op).name().split('.').next().unwrap_or_default();
                let is_boundary = view.has(op, Traits::TERMINATOR)
                    || (dialect == "func" && self.options.function_boundaries.is_none());
                if !self.options.allow_unknown_ops && !is_boundary && self.options.includes(dialect) {
                    return Err(
                        view.error(op, "was not bufferized; the option `allow-unknown-ops` leaves it on tensors")
                    );
                }
                self.escape(op);
            }
        }
        Ok(())
    }

    pub(crate) fn end(&mut self, op: OpId) {
        let view = self.view;
        let results = tensor_results(&view, op);
        if results.is_empty() {
            return;
        }
        match role(view, op, self.options) {
            Role::Loop | Role::Forall => self.end_loop(op),
            Role::Choice => {
                for (result, (_, index)) in
                    results.into_iter().filter_map(|result| Some((result, view.as_result(result)?)))
                {
                    let places =
                        Vec::from_iter(exits(&view, op).into_iter().map(|end| self.places[&view.operand(end, index)]));
                    let place = if places.is_empty() {
                        self.memory.buffer(self.now, false)
                    } else {
                        self.memory.one_of(&places)
                    };
                    self.define(result, place);
                }
            }
            Role::Passing => results.into_iter().for_each(|result| self.define_new(result, true)),
            Role::Unknown => results.into_iter().for_each(|result| self.define_new(result, false)),
            _ => {}
        }
    }

    /// The inputs go where the analysis cannot follow, and may be read at any later time.
    pub(crate) fn escape(&mut self, op: OpId) {
        let is_in_loop = self.scope_start(op, false).is_some() && !self.view.has(op, Traits::RETURNS);
        for (index, value) in tensor_inputs(&self.view, op) {
            let place = self.places[&value];
            // The next iteration may write to the buffer, by a decision that has been taken.
            let class = self.memory.class(place);
            if is_in_loop && (class.is_writable || class.is_written) {
                self.substitute(op, index, value, true);
            } else {
                self.memory.add_read(place, FOR_EVER);
            }
        }
    }

    /// Makes sure that the receiver of an input is the only one to use its buffer from now on.
    pub(crate) fn give_away(&mut self, op: OpId, index: usize, value: Value) {
        let (place, scope_start) = (self.places[&value], self.scope_start(op, false).unwrap_or(0));
        let is_own = self.memory.class(place).born >= scope_start && self.can_write(op, place);
        if is_own && !self.is_shared(op, index, place, |_, _| true) {
            let class = self.memory.class(place);
            (class.is_writable, class.is_written, class.is_given_away) = (false, true, true);
        } else {
            self.substitute(op, index, value, true);
        }
    }

    /// A loop counts as an update of each initial value. Inside it, the argument counts as a buffer of its own.
    fn start_loop(&mut self, op: OpId) {
        for carried in carried(&self.view, op) {
            let place = self.places[&self.view.operand(op, carried.operand)];
            let is_in_place = self.can_write(op, place) && !self.is_shared(op, carried.operand, place, |_, _| true);
            let place = self.written(op, carried.operand, is_in_place, true);
            self.memory.add_read(place, Read { until: self.order.op_end(op), hole: None });
            self.initial.insert((op, carried.operand), place);
        }
    }

    fn leave_region(&mut self, end: OpId, inputs: Vec<(usize, Value)>) {
        let Some(owner) = self.view.parent_op(end) else { return };
        match role(self.view, owner, self.options) {
            Role::Loop => {
                for carried in carried(&self.view, owner) {
                    let value = self.view.operand(end, carried.index);
                    if self.places[&value] != self.places[&carried.argument] {
                        self.plan.moving.insert(carried.argument);
                        self.give_away(end, carried.index, value);
                    }
                }
            }
            Role::Passing => inputs.into_iter().for_each(|(index, value)| self.give_away(end, index, value)),
            _ => {}
        }
    }

    fn end_loop(&mut self, op: OpId) {
        let all = carried(&self.view, op);
        let initial = Vec::from_iter(all.iter().map(|carried| self.initial[&(op, carried.operand)]));
        // The buffers of the arguments that move may change places with one another.
        let moving = all.iter().zip(&initial).filter(|(carried, _)| self.plan.moving.contains(&carried.argument));
        let moving: Vec<Place> = moving.map(|(_, &place)| place).collect();
        for (carried, place) in all.into_iter().zip(initial) {
            let place = match self.plan.moving.contains(&carried.argument) {
                true => {
                    let any = self.memory.one_of(&moving);
                    self.memory.within(any)
                }
                false => place,
            };
            self.define(self.view.result(op, carried.index), place);
        }
    }

    /// A callee that has no summary, as in a recursion, may write to each argument and return any.
    fn call(&mut self, op: OpId) {
        let view = self.view;
        let summary = view.symbol_attr(op, "callee").and_then(|callee| self.summaries.get(&callee));
        let mut passed = Vec::new();
        for (index, value) in tensor_inputs(&view, op) {
            let mut place = self.places[&value];
            if summary.is_none_or(|summary| summary.written.contains(&index)) {
                let is_in_place = self.can_write(op, place) && !self.is_shared(op, index, place, |_, _| true);
                place = self.written(op, index, is_in_place, true);
            }
            passed.push((index, place));
        }
        for result in tensor_results(&view, op) {
            let index = view.as_result(result).map_or(0, |(_, index)| index);
            let is_returned = |argument| summary.is_none_or(|summary| summary.returned.contains(&(index, argument)));
            let sources =
                Vec::from_iter(passed.iter().filter(|(argument, _)| is_returned(*argument)).map(|&(_, place)| place));
            if sources.is_empty() {
                self.define_new(result, true);
            } else {
                // It is not the same place, since the argument may be copied for the sake of its layout.
                let any = self.memory.one_of(&sources);
                let place = self.memory.within(any);
                self.define(result, place);
            }
        }
    }

    /// Callers may write to each result, so none is constant and no two overlap.
    fn leave_function(&mut self, op: OpId) {
        for (index, value) in tensor_inputs(&self.view, op) {
            let place = self.places[&value];
            let is_repeated = self.is_shared(op, index, place, |other, _| other < index);
            if is_repeated || !self.memory.class(place).is_writable {
                self.substitute(op, index, value, true);
            }
        }
    }

    pub(crate) fn summarize(&mut self) {
        let view = self.view;
        if !has_boundaries(view, self.options) {
            return;
        }
        let returns = Vec::from_iter(view.walk().filter(|&op| view.kind(op) == spirula_func::RETURN));
        let results = Vec::from_iter(returns.into_iter().flat_map(|op| tensor_inputs(&view, op)));
        for (argument, value) in view.parameters().iter().enumerate() {
            let Some(&place) = self.places.get(value) else { continue };
            let class = self.memory.class(place);
            let is_lost = class.is_given_away;
            self.plan.summary.written.extend(class.is_written.then_some(argument));
            for &(index, result) in &results {
                if is_lost || self.memory.may_overlap(place, self.places[&result]) {
                    self.plan.summary.returned.insert((index, argument));
                }
            }
        }
    }
}
