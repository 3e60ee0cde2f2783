//! Copying ops and blocks, within a body or from another.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Body;
use crate::{BlockId, NewOp, OpId, Point, RegionId, Type, Value};

/// Which copy stands for which value and block. What it does not list stands for itself.
#[derive(Clone, Default, Debug)]
pub struct Mapping {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<BlockId, BlockId>,
}

impl Mapping {
    /// Makes `new` stand for `old`.
    pub fn set_value(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    /// What stands for a value.
    pub fn value(&self, old: Value) -> Value {
        self.values.get(&old).copied().unwrap_or(old)
    }

    /// Makes `new` stand for `old`.
    pub(crate) fn set_block(&mut self, old: BlockId, new: BlockId) {
        self.blocks.insert(old, new);
    }

    /// What stands for a block.
    pub fn block(&self, old: BlockId) -> BlockId {
        self.blocks.get(&old).copied().unwrap_or(old)
    }
}

/// Ops are first copied without operands and edges, because a use may come before its definition.
struct Cloner<'a> {
    to: &'a mut Body,
    from: Option<&'a Body>,
    mapping: &'a mut Mapping,
    unfilled: Vec<(BlockId, BlockId)>,
    copies: Vec<(OpId, OpId)>,
}

impl Cloner<'_> {
    fn source(&self) -> &Body {
        self.from.unwrap_or(self.to)
    }

    fn block(&mut self, old: BlockId, region: RegionId, before: Option<BlockId>) -> BlockId {
        let new = self.to.new_block();
        self.to.move_block(new, region, before);
        for index in 0..self.source().args(old).len() {
            let arg = self.source().args(old)[index];
            let copy = self.to.add_arg(new, self.source().ty(arg), self.source().value_loc(arg));
            self.mapping.set_value(arg, copy);
        }
        self.mapping.set_block(old, new);
        self.unfilled.push((old, new));
        new
    }

    fn op(&mut self, old: OpId, at: Point) -> OpId {
        let source = self.source();
        let new = if source.regions(old).is_empty() && source.inner(old).is_none() {
            let results = SmallVec::<[Type; 4]>::from_iter(source.results(old).map(|value| source.ty(value)));
            let (kind, attrs, loc) = (source.kind(old), source.attrs(old), source.loc(old));
            self.to.create_plain(at, kind, &[], &results, attrs, loc)
        } else {
            self.op_with_regions(old, at)
        };
        for (old, new) in self.source().results(old).zip(self.to.results(new)) {
            self.mapping.set_value(old, new);
        }
        self.copies.push((old, new));
        new
    }

    fn op_with_regions(&mut self, old: OpId, at: Point) -> OpId {
        let source = self.source();
        let mut new = NewOp::new(source.kind(old)).loc(source.loc(old)).attrs(source.attrs(old));
        new.results.extend(source.results(old).map(|value| source.ty(value)));
        new.inner = source.inner(old).map(|inner| Box::new(Body { verified: None, ..inner.clone() }));
        for index in 0..source.regions(old).len() {
            let region = self.to.new_region();
            let mut next = self.source().entry(self.source().regions(old)[index]);
            while let Some(block) = next {
                self.block(block, region, None);
                next = self.source().next_block(block);
            }
            new.regions.push(region);
        }
        self.to.create(at, new)
    }

    fn finish(mut self) {
        let mut filled = 0;
        while let Some(&(old, new)) = self.unfilled.get(filled) {
            filled += 1;
            let mut next = self.source().first_op(old);
            while let Some(op) = next {
                self.op(op, Point::End(new));
                next = self.source().next_op(op);
            }
        }
        for (old, new) in std::mem::take(&mut self.copies) {
            self.to.set_operands(new, &self.mapped(self.source().operands(old)));
            for index in 0..self.source().edges(old).len() {
                let edge = self.source().edges(old)[index];
                let args = self.mapped(self.source().edge_args(edge));
                self.to.add_edge(new, self.mapping.block(self.source().target(edge)), &args);
            }
        }
    }

    fn mapped(&self, values: &[Value]) -> SmallVec<[Value; 8]> {
        values.iter().map(|&value| self.mapping.value(value)).collect()
    }
}

impl Body {
    fn cloner<'a>(&'a mut self, from: Option<&'a Body>, mapping: &'a mut Mapping) -> Cloner<'a> {
        Cloner { to: self, from, mapping, unfilled: Vec::new(), copies: Vec::new() }
    }

    /// Copies an op and its regions to a point, and adds the copies to `mapping`.
    ///
    /// The op is of this body, or of `from`; then `mapping` must already hold all that it uses from outside itself.
    pub fn clone_op(&mut self, from: Option<&Body>, op: OpId, at: Point, mapping: &mut Mapping) -> OpId {
        let mut cloner = self.cloner(from, mapping);
        let copy = cloner.op(op, at);
        cloner.finish();
        copy
    }

    /// Copies blocks of this body, or of `from`, into `region`: before the block `before`, or else to the end.
    pub fn clone_blocks(
        &mut self,
        from: Option<&Body>,
        blocks: &[BlockId],
        region: RegionId,
        before: Option<BlockId>,
        mapping: &mut Mapping,
    ) -> Vec<BlockId> {
        let mut cloner = self.cloner(from, mapping);
        let copies = blocks.iter().map(|&block| cloner.block(block, region, before)).collect();
        cloner.finish();
        copies
    }
}
