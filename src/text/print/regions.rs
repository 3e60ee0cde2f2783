//! Writes regions and their blocks. The functions of a large module are written on several threads.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Printer, Reach};
use crate::text::stack;
use crate::{Attr, BlockId, Body, Edge, OpId, RegionId, Traits, Value, View};

/// About how many ops one thread takes at a time.
const BATCH_OPS: usize = 1024;
const BYTES_PER_OP: usize = 64;

impl Printer<'_> {
    /// Writes `{...}`. With `entry_args`, an entry block that has arguments gets a label that declares them.
    pub fn region(&mut self, view: View<'_>, region: RegionId, entry_args: bool) -> &mut Self {
        self.blocks(view, region, entry_args, true)
    }

    /// Like [`region`](Self::region), but writes even a terminator that the op's syntax implies.
    pub fn region_with_terminator(&mut self, view: View<'_>, region: RegionId, entry_args: bool) -> &mut Self {
        self.blocks(view, region, entry_args, false)
    }

    /// Runs `write` with new lines indented one level more.
    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) -> &mut Self {
        self.current.depth += 1;
        write(self);
        self.current.depth -= 1;
        self
    }

    fn blocks(&mut self, view: View<'_>, region: RegionId, entry_args: bool, may_imply: bool) -> &mut Self {
        self.text("{");
        let (owner, inner_names) = (self.current, self.inner_names.take());
        let syntax = owner.def.map(|def| &def.declared().syntax).filter(|_| owner.is_custom);
        let is_implicit = |&op: &OpId| {
            syntax.is_some_and(|syntax| syntax.implicit_terminator == Some(view.kind(op)))
                && view.attrs(op) == Attr::EMPTY_DICT
                && view.operands(op).is_empty()
                && view.parent_block(op).is_some_and(|block| view.next_block(block).is_none())
        };
        for (place, block) in view.blocks(region).enumerate() {
            let is_bare = view.first_op(block).is_none() && !owner.is_custom;
            if place > 0 || is_bare || (entry_args && !view.args(block).is_empty()) {
                self.block_header(&view, block, place == 0);
            }
            self.current.depth += 1;
            self.current.default_dialect = syntax.map_or("", |syntax| &syntax.default_dialect);
            let implicit = view.last_op(block).filter(|op| may_imply && is_implicit(op));
            let ops = view.ops(block).take_while(|&op| Some(op) != implicit);
            let holds_symbols = owner.def.is_some_and(|def| def.has(Traits::SYMBOL_TABLE));
            stack::descend(self.current.depth, || {
                if holds_symbols && self.file.may_fork {
                    self.ops_in_batches(view, ops.collect())
                } else {
                    self.ops(view, ops)
                }
            });
            self.current = owner;
        }
        self.inner_names = inner_names;
        self.newline().text("}")
    }

    fn ops(&mut self, view: View<'_>, ops: impl IntoIterator<Item = OpId>) {
        ops.into_iter().for_each(|op| self.spill_if_long().newline().op(view, op));
    }

    fn ops_in_batches(&mut self, view: View<'_>, ops: Vec<OpId>) {
        let mut size = 0;
        let batches = ops.split_inclusive(|&op| {
            let before = size / BATCH_OPS;
            size += 1 + view.inner(op).map_or(0, Body::op_count);
            size / BATCH_OPS > before
        });
        let batches: Vec<_> = batches.collect();
        if self.spill.is_none() {
            self.out.reserve(size * BYTES_PER_OP);
        }
        if batches.len() < 2 || !self.cx.has_threads() {
            return self.ops(view, ops);
        }
        self.fork(view, &batches);
    }

    fn fork(&mut self, view: View<'_>, batches: &[&[OpId]]) {
        let Self { cx, file, current, .. } = *self;
        let names = Arc::clone(&self.names);
        let printer = || Printer { current, names: Arc::clone(&names), ..Printer::new(cx, file) };
        let write = |p: &mut Printer<'_>, batch: &&[OpId]| {
            p.out.reserve(BATCH_OPS * BYTES_PER_OP);
            p.ops(view, batch.iter().copied());
            (std::mem::take(&mut p.out), std::mem::take(&mut p.findings))
        };
        cx.parallel_stream(batches, batches.len() * BATCH_OPS, printer, write, |(text, findings)| {
            self.spill_if_long().out.push_str(&text);
            self.findings.reach |= findings.reach | Reach::FORKED;
            self.findings.roots.extend(findings.roots);
            self.findings.resources.extend(findings.resources);
        });
    }

    fn block_header(&mut self, body: &Body, block: BlockId, is_entry: bool) {
        self.newline().block_name(block);
        if !body.args(block).is_empty() {
            self.text("(").separated(body.args(block), |p, &arg| _ = p.argument(body, arg)).text(")");
        }
        self.text(":");
        let mut predecessors: SmallVec<[BlockId; 4]> = body.predecessors(block).collect();
        predecessors.sort_unstable_by_key(|&block| self.names.block(block));
        match predecessors.len() {
            0 if is_entry => self,
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => self.text("  // ").integer(count as u64).text(" preds: "),
        }
        .separated(predecessors, |p, block| _ = p.block_name(block));
    }

    pub(super) fn block_name(&mut self, block: BlockId) -> &mut Self {
        match self.names.block(block) {
            u32::MAX => self.text("^INVALIDBLOCK"),
            place => self.text("^bb").integer(place),
        }
    }

    /// Writes `^bb1`, and the arguments `(%0 : i32)` that the edge passes, if any.
    pub fn successor(&mut self, body: &Body, edge: Edge) -> &mut Self {
        self.block_name(body.target(edge));
        if body.edge_args(edge).is_empty() {
            self
        } else {
            self.text("(").typed_values(body, body.edge_args(edge)).text(")")
        }
    }

    /// Writes `%arg0: i32`, and its location if locations are printed.
    pub fn argument(&mut self, body: &Body, value: Value) -> &mut Self {
        self.argument_with(body, value, Attr::EMPTY_DICT)
    }

    /// Writes `%arg0`, and its location if locations are printed.
    pub fn argument_without_type(&mut self, body: &Body, value: Value) -> &mut Self {
        self.value(value).argument_location(body.value_loc(value));
        self
    }

    pub(in crate::text) fn argument_with(&mut self, body: &Body, value: Value, dict: Attr) -> &mut Self {
        self.value(value).text(": ").ty(body.ty(value)).unsearched(|p| _ = p.attr_dict(dict, &[]));
        self.argument_location(body.value_loc(value));
        self
    }

    /// Runs `write` on the body of the isolated op that is being written, with the names of that body.
    pub fn inside(
        &mut self,
        view: View<'_>,
        op: OpId,
        write: impl FnOnce(&mut Self, View<'_>) -> Option<()>,
    ) -> Option<()> {
        let inner = view.enter(op)?;
        let names = self.inner_names.take().or_else(|| self.names.inside(op, &inner))?;
        let outer = std::mem::replace(&mut self.names, names);
        let written = write(self, inner);
        self.inner_names = Some(std::mem::replace(&mut self.names, outer));
        written
    }
}
