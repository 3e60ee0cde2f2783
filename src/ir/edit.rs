//! Creating, moving, changing and erasing ops.

use super::body::{Counts, Extra, Holder, OpData, Origin, Shape, ValueData};
use super::handles::Handle;
use super::{Body, Change};
use crate::{Attr, BlockId, Loc, NewOp, OpId, OpKind, Traits, Type, Use, Value};

/// The gap in `order` between ops that are appended.
const STRIDE: u64 = 1 << 32;

/// A place in a block.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Point {
    /// Just before an op.
    Before(OpId),
    /// Just after an op.
    After(OpId),
    /// Before a block's first op.
    Start(BlockId),
    /// After a block's last op.
    End(BlockId),
}

impl Body {
    /// Creates an op at a point.
    ///
    /// # Panics
    /// If the op's dialect is not in the context.
    pub fn create(&mut self, at: Point, new: NewOp) -> OpId {
        let (attrs, loc) = (new.dict(&self.cx), new.loc.unwrap_or(Loc::UNKNOWN));
        let op = self.create_plain(at, new.kind, &new.operands, &new.results, attrs, loc);
        for (target, args) in &new.edges {
            self.add_edge(op, *target, args);
        }
        for &region in &new.regions {
            let owner = self.regions[region].parent.replace(op);
            assert!(owner.is_none() && region != self.root(), "a region has one owner; move its blocks instead");
            self.extra_mut(op).regions.push(region);
        }
        if let Some(inner) = new.inner.filter(|_| self.has(op, Traits::ISOLATED)) {
            self.extra_mut(op).inner = Some(inner);
        }
        op
    }

    /// Like [`create`](Self::create) for an op without regions or successors, and quicker: for a reader's inner loop.
    #[inline(always)]
    pub(crate) fn create_plain(
        &mut self,
        at: Point,
        kind: OpKind,
        operands: &[Value],
        results: &[Type],
        attrs: Attr,
        loc: Loc,
    ) -> OpId {
        let def = self.cx.op_index(kind).expect("the dialect of an op that is created is in the context");
        self.create_of_def(at, def, operands, results, attrs, loc)
    }

    /// The same, given the [index](Self::def_index) of the op's definition.
    #[inline(always)]
    pub(crate) fn create_of_def(
        &mut self,
        at: Point,
        def: u32,
        operands: &[Value],
        results: &[Type],
        attrs: Attr,
        loc: Loc,
    ) -> OpId {
        let (op, traits) = (self.ops.next_handle(), self.cx.op_def_at(def).declared().traits);
        let first_result = self.values.0.len() as u32;
        for &ty in results {
            self.values.push(ValueData { ty, origin: Origin::Result(op).pack(), first_use: None });
        }
        let first_operand = self.new_uses(Holder::Op(op), operands).start;
        let counts = Counts { operands: operands.len() as u32, results: results.len() as u32 };
        let shape = Shape::of_counts(counts).unwrap_or_else(|| self.new_extra(counts));
        let (order, parent, prev, next) = (0, None, None, None);
        self.ops.push(OpData {
            order,
            loc,
            def,
            traits,
            attrs,
            parent,
            prev,
            next,
            first_operand,
            first_result,
            shape,
        });
        self.live_ops += 1;
        self.had_unknown_ops |= traits.contains(Traits::UNREGISTERED);
        self.record(Change::Created(op));
        if traits.contains(Traits::ISOLATED) {
            self.give_empty_body(op);
        }
        self.link(op, at);
        op
    }

    #[cold]
    fn give_empty_body(&mut self, op: OpId) {
        self.had_isolated_ops = true;
        self.extra_mut(op).inner = Some(Box::new(Body::new(&self.cx)));
    }

    /// Moves an op to a point.
    pub fn move_op(&mut self, op: OpId, to: Point) {
        if to != Point::Before(op) && to != Point::After(op) {
            self.modified(op);
            self.moves += u64::from(!self.has(op, Traits::CONSTANT));
            self.unlink(op);
            self.link(op, to);
        }
    }

    /// Erases an op and all inside it. Any uses of its results must go too before the IR is verified.
    pub fn erase(&mut self, op: OpId) {
        assert!(!self.is_erased(op), "`{}` is erased twice", self.def(op).name());
        self.unlink(op);
        if self.regions(op).is_empty() {
            return self.bury(op);
        }
        for op in self.walk_op(op).collect::<Vec<_>>() {
            self.bury(op);
        }
    }

    fn bury(&mut self, op: OpId) {
        let data = &mut self.ops[op];
        data.traits = data.traits | Traits::ERASED;
        (data.parent, data.prev, data.next) = (None, None, None);
        let (extra, operands) = (data.shape.extra(), self.operand_span(op));
        self.set_operand_count(op, 0);
        self.live_ops -= 1;
        self.version += 1;
        self.drop_uses(operands);
        if let Some(extra) = extra {
            let emptied = Extra { counts: self.extras[extra].counts, ..Extra::default() };
            let Extra { edges, regions, .. } = std::mem::replace(&mut self.extras[extra], emptied);
            edges.into_iter().for_each(|edge| self.drop_edge(edge));
            for region in regions {
                while let Some(block) = self.entry(region) {
                    (self.blocks[block].first, self.blocks[block].last) = (None, None);
                    self.unlink_block(block);
                }
            }
        }
    }

    /// Puts `values` in place of the op's results, and erases it.
    pub fn replace(&mut self, op: OpId, values: &[Value]) {
        assert_eq!(self.results(op).len(), values.len(), "each result of `{}` needs a value", self.def(op).name());
        self.results(op).zip(values).for_each(|(old, &new)| self.replace_uses(old, new));
        self.erase(op);
    }

    /// Replaces one operand.
    pub fn set_operand(&mut self, op: OpId, index: usize, value: Value) {
        let span = self.operand_span(op);
        assert!(index < span.len as usize, "`{}` has no operand {index}", self.def(op).name());
        self.set_use(Use::at(span.start as usize + index), value);
    }

    /// Replaces all the operands.
    pub fn set_operands(&mut self, op: OpId, values: &[Value]) {
        self.modified(op);
        let old = self.operand_span(op);
        let new = if values.len() <= old.len as usize {
            self.refill_uses(old, values)
        } else {
            self.drop_uses(old);
            self.new_uses(Holder::Op(op), values)
        };
        self.ops[op].first_operand = new.start;
        self.set_operand_count(op, new.len);
    }

    #[inline]
    fn set_operand_count(&mut self, op: OpId, operands: u32) {
        let counts = Counts { operands, ..self.counts(op) };
        match Shape::of_counts(counts).filter(|_| self.ops[op].shape.extra().is_none()) {
            Some(shape) => self.ops[op].shape = shape,
            None => self.extra_mut(op).counts = counts,
        }
    }

    /// Replaces the op's dictionary of attributes.
    pub fn set_attrs(&mut self, op: OpId, dict: Attr) {
        if self.ops[op].attrs != dict {
            self.modified(op);
            self.forget_symbol(op);
            self.ops[op].attrs = dict;
            self.remember_symbol(op);
        }
    }

    /// Sets one attribute, or with `None` removes it.
    pub fn set_attr(&mut self, op: OpId, name: &str, value: impl Into<Option<Attr>>) {
        self.set_attrs(op, self.attrs(op).with(&self.cx, name, value));
    }

    /// Changes the op's location.
    pub(crate) fn set_loc(&mut self, op: OpId, loc: Loc) {
        self.ops[op].loc = loc;
    }

    /// The body of an isolated op, to edit. [`Rewriter::enter`](crate::Rewriter::enter) also shows the symbols around.
    pub fn inner_mut(&mut self, op: OpId) -> Option<&mut Body> {
        self.extras[self.ops[op].shape.extra()?].inner.as_deref_mut()
    }

    /// Takes the body out of an isolated op and leaves an empty one, for [`NewOp::inner`] to give to another op.
    pub fn take_inner(&mut self, op: OpId) -> Option<Body> {
        self.modified(op);
        let empty = Body::new(&self.cx);
        let mut taken = std::mem::replace(self.inner_mut(op)?, empty);
        taken.verified = None;
        Some(taken)
    }

    /// Takes the body out of an isolated op, and leaves none.
    pub(crate) fn lift(&mut self, op: OpId) -> Option<Box<Body>> {
        self.extras[self.ops[op].shape.extra()?].inner.take()
    }

    pub(super) fn extra_mut(&mut self, op: OpId) -> &mut Extra {
        if self.ops[op].shape.extra().is_none() {
            self.ops[op].shape = self.new_extra(self.counts(op));
        }
        &mut self.extras[self.ops[op].shape.extra().expect("it was just given one")]
    }

    #[cold]
    fn new_extra(&mut self, counts: Counts) -> Shape {
        self.extras.push(Extra { counts, ..Extra::default() });
        Shape::of_extra(self.extras.len() - 1)
    }

    pub(super) fn modified(&mut self, op: OpId) {
        assert!(!self.is_erased(op), "`{}` is edited after it was erased", self.def(op).name());
        self.record(Change::Modified(op));
    }

    #[inline(always)]
    fn link(&mut self, op: OpId, at: Point) {
        let block_of = |anchor: OpId| self.ops[anchor].parent.expect("an op is not placed next to an erased one");
        let (block, prev, next) = match at {
            Point::Before(next) => (block_of(next), self.ops[next].prev, Some(next)),
            Point::After(prev) => (block_of(prev), Some(prev), self.ops[prev].next),
            Point::Start(block) => (block, None, self.blocks[block].first),
            Point::End(block) => (block, self.blocks[block].last, None),
        };
        let data = &mut self.ops[op];
        (data.parent, data.prev, data.next) = (Some(block), prev, next);
        match prev {
            Some(prev) => self.ops[prev].next = Some(op),
            None => self.blocks[block].first = Some(op),
        }
        match next {
            Some(next) => self.ops[next].prev = Some(op),
            None => self.blocks[block].last = Some(op),
        }
        match (prev, next) {
            (Some(prev), None) => self.ops[op].order = self.ops[prev].order + STRIDE,
            (None, None) => self.ops[op].order = STRIDE,
            _ => self.number(op),
        }
        self.remember_symbol(op);
    }

    /// Gives a linked op its `order`, after Dietz and Sleator, "Two Algorithms for Maintaining Order in a List"
    /// (1987): spreads out the shortest run of `n` ops whose range exceeds `n * n`. Amortized O(log ops).
    fn number(&mut self, op: OpId) {
        let low = self.ops[op].prev.map_or(0, |prev| self.ops[prev].order);
        let (mut count, mut after) = (1, self.ops[op].next);
        let step = loop {
            let Some(bound) = after else { break STRIDE };
            let range = self.ops[bound].order - low;
            if range > (count + 1) * (count + 1) {
                break range / (count + 1);
            }
            (count, after) = (count + 1, self.ops[bound].next);
        };
        let (mut order, mut next) = (low, Some(op));
        while let Some(op) = next.filter(|_| next != after) {
            order += step;
            self.ops[op].order = order;
            next = self.ops[op].next;
        }
    }

    fn unlink(&mut self, op: OpId) {
        self.forget_symbol(op);
        let OpData { parent: Some(block), prev, next, .. } = self.ops[op] else { return };
        match prev {
            Some(prev) => self.ops[prev].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.ops[next].prev = prev,
            None => self.blocks[block].last = prev,
        }
        if !self.edges(op).is_empty() {
            self.record_cfg_change();
        }
    }
}
