//! Keeps a rule from relying on what an earlier op read, if memory may have changed before the root runs.

use rustc_hash::FxHashSet;

use crate::analysis::{may_touch, memory_effects};
use crate::interfaces::transfers;
use crate::rules::machine::Machine;
use crate::rules::machine::plan::Effect;
use crate::rules::machine::regions::region_of;
use crate::{Body, OpId, Traits, Value, View};

/// How many ops one search looks at before it gives up, so that rewriting stays linear.
pub(super) const MAX_SEARCHED: usize = 1024;

pub(super) const CHANGES_MEMORY: Traits = Traits::WRITES.union(Traits::FREES);

/// Whether an op may run where it did not before, and gives the same there.
pub(crate) fn runs_anywhere(body: &Body, op: OpId) -> bool {
    let effects = body.effects(op);
    effects.contains(Traits::PURE) && !effects.contains(Traits::CONVERGENT)
}

/// The memory that an op or its regions read. `None` is any memory.
pub(super) fn memory_read_by(body: &Body, op: OpId) -> Vec<Option<Value>> {
    let effects = body.walk_op(op).flat_map(|inner| memory_effects(body, inner));
    effects.filter(|effect| effect.kind == Traits::READS).map(|effect| effect.memory).collect()
}

/// Whether an op or its regions may change some of the memory that [`memory_read_by`] listed.
pub(super) fn may_change(body: &Body, op: OpId, read: &[Option<Value>]) -> bool {
    let changes = |memory: &Option<Value>| memory.is_none_or(|memory| may_touch(body, op, memory, CHANGES_MEMORY));
    body.effects(op).intersects(CHANGES_MEMORY) && read.iter().any(changes)
}

/// Whether control passes through at most one of the op's regions, once and without a branch.
fn runs_regions_once(view: View, op: OpId) -> bool {
    let leaves_after = |block| {
        let ways = view.terminator(block).and_then(|end| transfers(view, op, end));
        view.next_block(block).is_none() && ways.is_some_and(|ways| ways.iter().all(|way| way.region().is_none()))
    };
    view.regions(op).iter().filter_map(|&region| view.entry(region)).all(leaves_after)
}

/// A search for the ops that may run between two others.
struct OpsBetween<'a> {
    view: View<'a>,
    found: Vec<OpId>,
    budget: usize,
}

impl<'a> OpsBetween<'a> {
    /// Ops that hold all which may run after `from` and before `to`, or `None` if there are too many.
    fn find(view: View<'a>, from: OpId, to: OpId) -> Option<Vec<OpId>> {
        let mut search = Self { view, found: Vec::new(), budget: MAX_SEARCHED };
        if view.contains(to, from) {
            search.add(to)?;
            return Some(search.found);
        }
        // `from` is in an op that came earlier if the pattern went into that op's region.
        let mut around_from = std::iter::successors(Some(from), |&op| view.parent_op(op));
        let around_to = || std::iter::successors(Some(to), |&op| view.parent_op(op));
        let start = around_from.find(|&op| around_to().any(|other| region_of(&view, other) == region_of(&view, op)))?;
        if start != from {
            search.add(start)?;
        }
        let mut end = to;
        while region_of(&view, end) != region_of(&view, start) {
            let parent = view.parent_op(end)?;
            if runs_regions_once(view, parent) {
                search.add_earlier(view.prev_op(end), None)?;
            } else {
                search.add(parent)?;
            }
            end = parent;
        }
        search.add_paths(start, end)?;
        Some(search.found)
    }

    fn add(&mut self, op: OpId) -> Option<()> {
        let size = self.view.walk_op(op).take(self.budget + 1).count();
        self.budget = self.budget.checked_sub(size)?;
        self.found.push(op);
        Some(())
    }

    /// Adds `last` and the ops before it in its block, back to `stop`.
    fn add_earlier(&mut self, last: Option<OpId>, stop: Option<OpId>) -> Option<()> {
        let view = self.view;
        let earlier = std::iter::successors(last, |&op| view.prev_op(op));
        earlier.take_while(|&op| Some(op) != stop).try_for_each(|op| self.add(op))
    }

    /// Adds the ops on every path from `start` to `end`, which it dominates in one region.
    fn add_paths(&mut self, start: OpId, end: OpId) -> Option<()> {
        let view = self.view;
        self.add_earlier(view.prev_op(end), Some(start))?;
        let first_block = view.parent_block(start)?;
        let last_block = view.parent_block(end)?;
        let mut pending = if first_block == last_block { Vec::new() } else { vec![last_block] };
        let mut seen = FxHashSet::default();
        while let Some(block) = pending.pop() {
            for predecessor in view.predecessors(block) {
                self.budget = self.budget.checked_sub(1)?;
                if seen.insert(predecessor) {
                    self.add_earlier(view.last_op(predecessor), Some(start))?;
                    pending.extend(Some(predecessor).filter(|&block| block != first_block));
                }
            }
        }
        Some(())
    }
}

impl Machine<'_> {
    /// Notes that the rule knows what `op` was applied to, and so may rely on what it did.
    pub(crate) fn look_through(&mut self, op: OpId) {
        if self.graph.holds_real_ops() && Some(op) != self.root() {
            self.scratch.looked_through.push(op);
        }
    }

    pub(super) fn check_looked_through(&mut self, root: OpId) -> Option<()> {
        let mut ops = self.scratch.looked_through.clone();
        ops.sort_unstable();
        ops.dedup();
        ops.into_iter().try_for_each(|op| {
            self.check_convergence(op, root)?;
            self.check_memory_is_unchanged(op, root)
        })
    }

    /// Refuses to repeat a convergent op in another block, where other invocations may take part.
    fn check_convergence(&mut self, op: OpId, root: OpId) -> Option<()> {
        let view = self.graph.view();
        let is_repeated = self
            .scratch
            .plan
            .actions
            .iter()
            .any(|action| matches!(action.effect, Effect::Build(kind) if kind == view.kind(op)));
        if is_repeated && view.has(op, Traits::CONVERGENT) && view.parent_block(op) != view.parent_block(root) {
            return self
                .refuse(|_| format!("`{}` is convergent, and would move to another block", view.def(op).name()));
        }
        Some(())
    }

    fn check_memory_is_unchanged(&mut self, reader: OpId, root: OpId) -> Option<()> {
        let view = self.graph.view();
        let read = memory_read_by(&view, reader);
        if read.is_empty() {
            return Some(());
        }
        let name = view.def(reader).name();
        let Some(between) = OpsBetween::find(view, reader, root) else {
            return self.refuse(|_| format!("`{name}` is too far away to tell whether its memory has changed since"));
        };
        match between.into_iter().find(|&op| may_change(&view, op, &read)) {
            None => Some(()),
            Some(writer) => self.refuse(|_| {
                let writer = super::graph::describe_op(view, writer);
                format!("the {writer} may write what `{name}` read; if it cannot, mark the rule `[trusted]`")
            }),
        }
    }
}
