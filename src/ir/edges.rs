//! Edges: an op's successors and the arguments that it passes to each. Every block lists the edges that name it.

use super::body::{EdgeData, Holder, UseData};
use super::handles::{Handle, Span};
use super::{Body, Change};
use crate::{BlockId, Edge, OpId, Traits, Use, Value};

impl Body {
    /// The op's successors.
    #[inline(always)]
    pub fn edges(&self, op: OpId) -> &[Edge] {
        self.extra(op).map_or(&[], |extra| &extra.edges)
    }

    /// The op that an edge leaves from.
    #[inline]
    pub fn edge_op(&self, edge: Edge) -> OpId {
        self.edges[edge].op
    }

    /// The block that an edge leads to.
    #[inline]
    pub fn target(&self, edge: Edge) -> BlockId {
        self.edges[edge].target
    }

    /// The values that an edge passes to its block.
    #[inline]
    pub fn edge_args(&self, edge: Edge) -> &[Value] {
        &self.used.0[self.edges[edge].args.range()]
    }

    /// Each value that `op` passes to a successor, with the block argument that receives it.
    pub fn passed_values(&self, op: OpId) -> impl Iterator<Item = (Value, Value)> {
        let pairs = |&edge| self.edge_args(edge).iter().copied().zip(self.args(self.target(edge)).iter().copied());
        self.edges(op).iter().flat_map(pairs)
    }

    /// The block argument that receives a use, if a branch passes it to one.
    pub fn receiving_arg(&self, at: Use) -> Option<Value> {
        let (edge, index) = self.as_edge_arg(at)?;
        self.args(self.target(edge)).get(index).copied()
    }

    /// What each branch passes to `value`. There are none unless it is a block argument.
    pub fn incoming_values(&self, value: Value) -> impl Iterator<Item = Value> {
        let passed = move |(block, index)| self.incoming(block).map(move |edge| self.edge_args(edge)[index]);
        self.as_arg(value).into_iter().flat_map(passed)
    }

    /// The blocks to which this block's terminator can branch, once for each edge.
    #[inline]
    pub fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> + Clone {
        let branch = self.last_op(block).filter(|&op| !self.has(op, Traits::LABELS));
        branch.map_or(&[][..], |op| self.edges(op)).iter().map(|&edge| self.target(edge))
    }

    /// The edges on which control reaches the block, the newest first.
    #[inline]
    pub fn incoming(&self, block: BlockId) -> impl Iterator<Item = Edge> + Clone {
        self.references(block).filter(|&edge| !self.has(self.edge_op(edge), Traits::LABELS))
    }

    /// The block of each incoming edge.
    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        self.incoming(block).filter_map(|edge| self.parent_block(self.edge_op(edge)))
    }

    /// Every edge that names the block, those of ops with [`Traits::LABELS`] first.
    #[inline]
    pub fn references(&self, block: BlockId) -> impl Iterator<Item = Edge> + Clone {
        std::iter::successors(self.blocks[block].first_edge, |&edge| self.edges[edge].next)
    }

    /// Gives the op one more successor.
    pub fn add_edge(&mut self, op: OpId, target: BlockId, args: &[Value]) -> Edge {
        let edge = self.edges.next_handle();
        let args = self.new_uses(Holder::Edge(edge), args);
        self.edges.push(EdgeData { op, target, args, room: args.len, prev: None, next: None });
        self.link_edge(edge, target);
        self.extra_mut(op).edges.push(edge);
        self.modified(op);
        edge
    }

    /// Makes an edge lead to another block, with the same arguments.
    pub fn set_target(&mut self, edge: Edge, target: BlockId) {
        self.unlink_edge(edge);
        self.link_edge(edge, target);
        self.modified(self.edge_op(edge));
    }

    /// Replaces the values that an edge passes.
    pub fn set_edge_args(&mut self, edge: Edge, values: &[Value]) {
        let EdgeData { op, args, room, .. } = self.edges[edge];
        self.modified(op);
        if values.len() <= room as usize {
            self.edges[edge].args = self.refill_uses(args, values);
        } else {
            self.drop_uses(args);
            self.edges[edge].args = self.new_uses(Holder::Edge(edge), values);
            self.edges[edge].room = values.len() as u32;
        }
    }

    /// Replaces one value that an edge passes.
    pub fn set_edge_arg(&mut self, edge: Edge, index: usize, value: Value) {
        let args = self.edges[edge].args;
        assert!(index < args.len as usize, "the edge has no argument {index}");
        self.set_use(Use::at(args.start as usize + index), value);
    }

    /// Passes one more value along an edge. Amortized O(1).
    pub fn push_edge_arg(&mut self, edge: Edge, value: Value) {
        let EdgeData { op, mut args, room, .. } = self.edges[edge];
        if args.len == room {
            let values = self.edge_args(edge).to_vec();
            self.drop_uses(args);
            args = self.new_uses(Holder::Edge(edge), &values);
            let room = (room * 2).max(2);
            let end = (args.start + room) as usize;
            self.used.0.resize(end, value);
            self.uses.0.resize(end, UseData { holder: Holder::Edge(edge).pack(), prev: None, next: None });
            self.edges[edge].room = room;
        }
        self.link_use(Use::at(args.range().end), value);
        self.edges[edge].args = Span { len: args.len + 1, ..args };
        self.modified(op);
    }

    fn link_edge(&mut self, edge: Edge, target: BlockId) {
        let is_label = |edge: Edge| self.has(self.edge_op(edge), Traits::LABELS);
        let prev = self.references(target).take_while(|&other| is_label(other) && !is_label(edge)).last();
        let next = match prev {
            Some(prev) => self.edges[prev].next.replace(edge),
            None => self.blocks[target].first_edge.replace(edge),
        };
        self.edges[edge] = EdgeData { target, prev, next, ..self.edges[edge] };
        if let Some(next) = next {
            self.edges[next].prev = Some(edge);
        }
        self.record_cfg_change();
    }

    fn unlink_edge(&mut self, edge: Edge) {
        let EdgeData { target, prev, next, .. } = self.edges[edge];
        match prev {
            Some(prev) => self.edges[prev].next = next,
            None => self.blocks[target].first_edge = next,
        }
        if let Some(next) = next {
            self.edges[next].prev = prev;
        }
        self.record_cfg_change();
        match self.blocks[target].first_edge {
            None => self.record(Change::Orphaned(target)),
            // A block's last way in may now merge with it.
            Some(last) if self.edges[last].next.is_none() => self.record(Change::Modified(self.edge_op(last))),
            Some(_) => {}
        }
    }

    pub(super) fn drop_edge(&mut self, edge: Edge) {
        self.unlink_edge(edge);
        let args = std::mem::take(&mut self.edges[edge].args);
        self.drop_uses(args);
    }
}
