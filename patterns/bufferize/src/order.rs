//! A function as a list of events, so that "later" is a comparison of two numbers.

use rustc_hash::FxHashMap;
use spirula::{BlockId, Body, OpId, RegionId};

#[derive(Clone, Copy)]
pub(crate) enum Event {
    /// The arguments of a block are defined.
    Block(BlockId),
    /// An op starts.
    Op(OpId),
    /// It ends, after the ops in its regions.
    End(OpId),
}

/// A definition comes before its uses, and each op's regions lie between its start and its end.
#[derive(Default)]
pub(crate) struct Order {
    pub(crate) events: Vec<Event>,
    block_starts: FxHashMap<BlockId, usize>,
    op_ends: FxHashMap<OpId, usize>,
    region_ends: FxHashMap<RegionId, usize>,
}

impl Order {
    pub(crate) fn new(body: &Body) -> Self {
        let (mut order, mut open) = (Order::default(), Vec::new());
        for op in body.ops_in_dominance_order() {
            while let Some(ended) = open.pop_if(|&mut last| Some(last) != body.parent_op(op)) {
                order.end(body, ended);
            }
            if let Some(block) = body.parent_block(op).filter(|_| body.prev_op(op).is_none()) {
                order.block_starts.insert(block, order.events.len());
                order.events.push(Event::Block(block));
            }
            order.events.push(Event::Op(op));
            open.push(op);
        }
        open.into_iter().rev().for_each(|op| order.end(body, op));
        order
    }

    fn end(&mut self, body: &Body, op: OpId) {
        self.op_ends.insert(op, self.events.len());
        self.region_ends.insert(place_of(body, op).1, self.events.len());
        self.events.push(Event::End(op));
    }

    pub(crate) fn block_start(&self, block: BlockId) -> usize {
        self.block_starts[&block]
    }

    pub(crate) fn op_end(&self, op: OpId) -> usize {
        self.op_ends[&op]
    }

    pub(crate) fn region_end(&self, region: RegionId) -> usize {
        self.region_ends[&region]
    }
}

/// The block and the region that an op is in.
pub(crate) fn place_of(body: &Body, op: OpId) -> (BlockId, RegionId) {
    let block = body.parent_block(op).expect("the op is in a block");
    (block, body.block_region(block).expect("the block is in a region"))
}

/// The op, and then each op around it.
pub(crate) fn ancestors(body: &Body, op: OpId) -> impl Iterator<Item = OpId> {
    std::iter::successors(Some(op), |&op| body.parent_op(op))
}
