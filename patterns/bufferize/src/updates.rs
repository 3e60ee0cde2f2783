//! The part of the analysis for the ops that read, view and update tensors.

use spirula::analysis::may_touch;
use spirula::{OpId, Result, Traits, Value, View};
use spirula_bufferization as bufferization;
use spirula_linalg::Structured;
use spirula_tensor as tensor;

use crate::analysis::{Analysis, Substitute};
use crate::memory::Place;
use crate::roles::{tensor_inputs, tensor_results};
use crate::{Access, Bufferizable};

/// How many later writers of memrefs are asked whether they touch the buffer of a `to_tensor`, before it is copied.
const MAX_WRITERS: usize = 64;

impl Analysis<'_> {
    pub(crate) fn plain(&mut self, op: OpId, interface: Bufferizable) -> Result<()> {
        let view = self.view;
        let first = view.results(op).next();
        match view.kind(op) {
            tensor::INSERT_SLICE | tensor::PARALLEL_INSERT_SLICE => self.insertion(op),
            spirula_arith::CONSTANT => self.define_new(view.result(op, 0), false),
            spirula_arith::SELECT if view.ty(view.operand(op, 0)) == spirula::Type::I1 => {
                let place = self.memory.one_of(&[1, 2].map(|index| self.places[&view.operand(op, index)]));
                self.define(view.result(op, 0), place);
            }
            bufferization::TO_TENSOR => self.import(op),
            bufferization::TO_BUFFER if view.attr(op, "read_only").is_some() => self.escape(op),
            bufferization::TO_BUFFER | bufferization::DEALLOC_TENSOR => self.give_away(op, 0, view.operand(op, 0)),
            kind => {
                let is_blank = kind == tensor::EMPTY
                    || (kind == bufferization::ALLOC_TENSOR && view.operand_group(op, "copy").is_empty());
                self.blank.extend(first.filter(|_| is_blank));
                self.accesses(op, interface);
            }
        }
        if view.kind(op) == bufferization::MATERIALIZE_IN_DESTINATION
            && self.plan.substitutes.contains_key(&(op, 1))
            && !self.copies_always
        {
            return Err(view.error(op, "cannot write to its destination, which is constant or is still read later"));
        }
        Ok(())
    }

    fn accesses(&mut self, op: OpId, interface: Bufferizable) {
        let view = self.view;
        let access = |index| (interface.access)(&view, op, index);
        let mut results: Vec<(Value, Place)> = Vec::new();
        for (index, value) in tensor_inputs(&view, op) {
            let place = self.places[&value];
            match access(index) {
                Access::View(result) => {
                    let result = view.result(op, result);
                    let part = match view.kind(op) {
                        tensor::EXTRACT_SLICE => self.part_of(op, place, result),
                        tensor::CAST => place,
                        _ => self.memory.within(place),
                    };
                    self.blank.extend(self.blank.contains(&value).then_some(result));
                    results.push((result, part));
                }
                own @ (Access::Update(result) | Access::Overwrite(result)) => {
                    let matters = |other, found| match access(other) {
                        Access::Shape => false,
                        Access::Read => found != place || !works_by_element(view, op, other, index),
                        _ => true,
                    };
                    let is_in_place = self.can_write(op, place) && !self.is_shared(op, index, place, matters);
                    let place = self.written(op, index, is_in_place, own == Access::Update(result));
                    results.push((view.result(op, result), place));
                }
                _ => {}
            }
        }
        for result in tensor_results(&view, op) {
            match results.iter().find(|(value, _)| *value == result) {
                Some(&(_, place)) => self.define(result, place),
                None => self.define_new(result, true),
            }
        }
    }

    /// An insertion of a slice writes only that. A parallel one has no choice but to write in place.
    fn insertion(&mut self, op: OpId) {
        let view = self.view;
        let (source, whole) = (view.operand(op, 0), self.places[&view.operand(op, 1)]);
        let (from, to, result) = (self.places[&source], self.part_of(op, whole, source), view.results(op).next());
        let place = if from == to {
            self.plan.elided.insert(op);
            whole
        } else {
            let is_in_place = result.is_none() || self.can_write(op, to);
            if is_in_place && self.memory.may_overlap(from, to) {
                self.substitute(op, 0, source, true);
            }
            self.written(op, 1, is_in_place, true)
        };
        result.inspect(|&result| self.define(result, place));
    }

    /// A tensor keeps the elements that its buffer had, so it is a copy if that may change later.
    fn import(&mut self, op: OpId) {
        let (view, buffer) = (self.view, self.view.operand(op, 0));
        // Putting the last tensor back into the same buffer is what an update in place does anyway.
        let puts_back = |until: usize, writer: OpId| {
            let is_last = until == self.last_read && view.kind(writer) == bufferization::MATERIALIZE_IN_DESTINATION;
            is_last && view.operand(writer, 1) == buffer && view.parent_block(writer) == view.parent_block(op)
        };
        let mut later =
            self.writers.iter().filter(|&&(until, writer)| until > self.now && !puts_back(until, writer)).enumerate();
        let may_change = later.any(|(count, &(_, writer))| {
            count == MAX_WRITERS || may_touch(&view, writer, buffer, Traits::WRITES | Traits::FREES)
        });
        if may_change {
            self.plan.substitutes.insert((op, 0), Substitute::Copy);
        }
        let is_exclusive = view.attr(op, "restrict").is_some() && view.attr(op, "writable").is_some();
        // The buffer is older than any loop around the op.
        let place = self.memory.buffer(if may_change { self.now } else { 0 }, may_change || is_exclusive);
        self.define(view.result(op, 0), place);
    }
}

/// Whether the op reads each element of one operand just before it writes the same element of another, and only then.
fn works_by_element(view: View, op: OpId, read: usize, written: usize) -> bool {
    let is_lanewise = |nest: Structured| {
        nest.is_parallel() && nest.maps[read] == nest.maps[written] && nest.maps[read].is_permutation()
    };
    view.kind(op) == bufferization::MATERIALIZE_IN_DESTINATION || Structured::of(&view, op).is_some_and(is_lanewise)
}
