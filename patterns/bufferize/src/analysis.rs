//! Decides which operands must be copied, in one pass from the top of a function to its end.
//!
//! When a tensor is defined, each of its later reads is noted on its memory. An op may then write in place if no noted
//! read is still to come. A read in a loop, of a tensor from outside it, lasts to the end of the loop. Since the results
//! of an op are noted before any later op is decided, no decision has to be taken back. The decisions for each kind of op
//! are in `updates.rs` and `control.rs`.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::shape::Slice;
use spirula::{Name, OpId, Result, Traits, Value, View};
use spirula_bufferization::MATERIALIZE_IN_DESTINATION;
use spirula_tensor as tensor;

use crate::functions::Summary;
use crate::memory::{Memory, Part, Place, Read};
use crate::order::{Event, Order, ancestors, place_of};
use crate::roles::{Role, is_choice, role, tensor_inputs};
use crate::{Access, Bufferize};

/// What an operand is replaced by, in place of its buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Substitute {
    Copy,
    /// A new buffer of the same sizes, since the elements do not matter.
    Blank,
}

/// What the analysis tells the rewrite.
#[derive(Default)]
pub(crate) struct Plan {
    /// By the op and the index among its inputs.
    pub(crate) substitutes: FxHashMap<(OpId, usize), Substitute>,
    /// The insertions whose source already is where it belongs.
    pub(crate) elided: FxHashSet<OpId>,
    /// The arguments of loops that may have another buffer in each iteration.
    pub(crate) moving: FxHashSet<Value>,
    pub(crate) summary: Summary,
}

pub(crate) struct Analysis<'a> {
    pub(crate) view: View<'a>,
    pub(crate) order: &'a Order,
    pub(crate) options: &'a Bufferize,
    pub(crate) summaries: &'a FxHashMap<Name, Summary>,
    pub(crate) copies_always: bool,
    pub(crate) memory: Memory,
    pub(crate) places: FxHashMap<Value, Place>,
    /// Where the operands of the open loops are, after any copy.
    pub(crate) initial: FxHashMap<(OpId, usize), Place>,
    pub(crate) plan: Plan,
    /// The event that is being decided.
    pub(crate) now: usize,
    /// For each tensor, when it is read, and by which insertion if it is the destination of one.
    reads: FxHashMap<Value, Vec<(usize, Option<OpId>)>>,
    /// The tensors whose elements are unspecified.
    pub(crate) blank: FxHashSet<Value>,
    /// The ops that may change a memref while a tensor is still to be read, each with the last event when it may.
    pub(crate) writers: Vec<(usize, OpId)>,
    /// The last event at which any tensor is read.
    pub(crate) last_read: usize,
}

pub(crate) fn analyse(
    view: View,
    order: &Order,
    options: &Bufferize,
    summaries: &FxHashMap<Name, Summary>,
    copies_always: bool,
) -> Result<Plan> {
    let mut analysis = Analysis {
        view,
        order,
        options,
        summaries,
        copies_always,
        memory: Memory::default(),
        places: FxHashMap::default(),
        initial: FxHashMap::default(),
        plan: Plan::default(),
        now: 0,
        reads: FxHashMap::default(),
        blank: FxHashSet::default(),
        writers: Vec::new(),
        last_read: 0,
    };
    analysis.find_reads();
    for (now, &event) in order.events.iter().enumerate() {
        analysis.now = now;
        match event {
            Event::Block(block) => analysis.enter_block(block),
            Event::Op(op) => analysis.start(op)?,
            Event::End(op) => analysis.end(op),
        }
    }
    analysis.summarize();
    Ok(analysis.plan)
}

impl Analysis<'_> {
    /// Goes backward, so that a view reads its source only if something reads the view.
    fn find_reads(&mut self) {
        let view = self.view;
        let mut last_read = 0;
        for (now, &event) in self.order.events.iter().enumerate().rev() {
            let Event::Op(op) = event else { continue };
            for (index, value) in tensor_inputs(&view, op) {
                let is_read = match role(view, op, self.options) {
                    Role::Plain(interface) => match (interface.access)(&view, op, index) {
                        Access::View(result) => self.reads.contains_key(&view.result(op, result)),
                        access => !matches!(access, Access::Shape | Access::Overwrite(_)),
                    },
                    _ => true,
                };
                if is_read {
                    let until = self.last_run(op, now, Some(value));
                    let is_destination =
                        index == 1 && matches!(view.kind(op), tensor::INSERT_SLICE | tensor::PARALLEL_INSERT_SLICE);
                    self.reads.entry(value).or_default().push((until, (is_destination && until == now).then_some(op)));
                    last_read = last_read.max(until);
                }
            }
            // `restrict` promises that no tensor comes from the buffer.
            let is_restricted = view.kind(op) == MATERIALIZE_IN_DESTINATION && view.attr(op, "restrict").is_some();
            if view.effects(op).intersects(Traits::WRITES | Traits::FREES) && !is_restricted {
                self.writers.push((now, op));
            }
        }
        self.writers.retain(|&(now, _)| now <= last_read);
        self.last_read = last_read;
        self.writers = self.writers.iter().map(|&(now, op)| (self.last_run(op, now, None), op)).collect();
    }

    /// Whether the regions of an op may run more than once, and if so whether at the same time.
    pub(crate) fn repetition(&self, op: OpId) -> Option<bool> {
        let runs_once =
            matches!(self.view.kind(op), spirula_vector::MASK | spirula_scf::IN_PARALLEL) || is_choice(self.view, op);
        let is_grid =
            matches!(self.view.kind(op), spirula_scf::FORALL | spirula_scf::PARALLEL | spirula_affine::PARALLEL);
        (!runs_once).then(|| is_grid || spirula::interfaces::transfers(self.view, op, op).is_none())
    }

    /// The last event at which `op`, which starts at `now`, may run again without `value` being defined again.
    fn last_run(&self, op: OpId, now: usize, value: Option<Value>) -> usize {
        let (view, home) = (self.view, value.and_then(|value| self.view.defining_block(value)));
        let mut until = now;
        for op in ancestors(&view, op) {
            let (block, region) = place_of(&view, op);
            if Some(block) != home && view.entry(region) != Some(block) {
                until = self.order.region_end(region);
            }
            if home.and_then(|home| view.block_region(home)) == Some(region) {
                break;
            }
            if let Some(owner) = view.region_owner(region).filter(|&owner| self.repetition(owner).is_some()) {
                until = self.order.op_end(owner);
            }
        }
        until
    }

    /// The start of the innermost block around `op` that may run more than once, or at the same time as itself.
    pub(crate) fn scope_start(&self, op: OpId, only_parallel: bool) -> Option<usize> {
        ancestors(&self.view, op).find_map(|op| {
            let (block, region) = place_of(&self.view, op);
            let repetition = self.view.region_owner(region).and_then(|owner| self.repetition(owner));
            let repeats = repetition.is_some() || self.view.entry(region) != Some(block);
            (repetition == Some(true) || (repeats && !only_parallel)).then(|| self.order.block_start(block))
        })
    }

    pub(crate) fn define(&mut self, value: Value, place: Place) {
        self.places.insert(value, place);
        for (until, insertion) in self.reads.remove(&value).filter(|_| !self.blank.contains(&value)).unwrap_or_default()
        {
            let hole = insertion.map(|op| self.slice_of(op, place));
            self.memory.add_read(place, Read { until, hole });
        }
    }

    pub(crate) fn define_new(&mut self, value: Value, is_writable: bool) {
        let place = self.memory.buffer(self.now, is_writable);
        self.define(value, place);
    }

    fn slice_of(&mut self, op: OpId, whole: Place) -> Place {
        let Slice { offsets, sizes, strides } = Slice::of(&self.view, op).folded(&self.view);
        self.memory.part(whole, Part::Slice([offsets, sizes, strides].concat()))
    }

    /// Where the tensor `part` is if it is the op's slice of `whole`.
    pub(crate) fn part_of(&mut self, op: OpId, whole: Place, part: Value) -> Place {
        let (slice, ty) = (self.slice_of(op, whole), self.view.ty(part));
        let keeps_rank = ty.shape(self.view.cx()).map(<[_]>::len) == Some(Slice::of(&self.view, op).sizes.len());
        if keeps_rank { slice } else { self.memory.part(slice, Part::Reduced(ty)) }
    }

    /// Whether nothing after `op`, and no other thread, can tell that it writes to `place`.
    pub(crate) fn can_write(&mut self, op: OpId, place: Place) -> bool {
        let (view, order) = (self.view, self.order);
        let threads_start = self.scope_start(op, true).unwrap_or(0);
        let class = self.memory.class(place);
        if self.copies_always || !class.is_writable || class.born < threads_start {
            return false;
        }
        let choices = ancestors(&view, op)
            .filter_map(|op| Some((op, view.parent_op(op).filter(|&owner| is_choice(view, owner))?)));
        let other_branches =
            Vec::from_iter(choices.map(|(op, owner)| order.region_end(place_of(&view, op).1) + 1..order.op_end(owner)));
        !self.memory.is_read_later(place, self.now, |until| !other_branches.iter().any(|range| range.contains(&until)))
    }

    /// Whether an input of `op` other than the one at `index` still has memory that may overlap `place`, and matters.
    pub(crate) fn is_shared(
        &mut self,
        op: OpId,
        index: usize,
        place: Place,
        matters: impl Fn(usize, Place) -> bool,
    ) -> bool {
        tensor_inputs(&self.view, op).into_iter().any(|(other, value)| {
            let is_own = other != index && !self.plan.substitutes.contains_key(&(op, other));
            is_own && self.memory.may_overlap(place, self.places[&value]) && matters(other, self.places[&value])
        })
    }

    /// Gives the input at `index` a buffer of its own.
    pub(crate) fn substitute(&mut self, op: OpId, index: usize, value: Value, is_read: bool) -> Place {
        let substitute = if is_read && !self.blank.contains(&value) { Substitute::Copy } else { Substitute::Blank };
        self.plan.substitutes.insert((op, index), substitute);
        self.memory.buffer(self.now, true)
    }

    /// The memory that an op writes for its operand at `index`, given whether that may be the operand's own.
    pub(crate) fn written(&mut self, op: OpId, index: usize, is_in_place: bool, is_read: bool) -> Place {
        let value = self.view.operand(op, index);
        let place = if is_in_place { self.places[&value] } else { self.substitute(op, index, value, is_read) };
        self.memory.class(place).is_written = true;
        place
    }
}
