//! Directed graphs in compact form, and the graph of a region's blocks.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{BlockId, Body, OpId, RegionId};

/// For each node, a list of nodes.
#[derive(Clone, Debug)]
pub(super) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// Groups `(node, item)` pairs by node, and keeps their order.
    pub(super) fn new(nodes: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; nodes + 2];
        pairs.clone().for_each(|(node, _)| starts[node as usize + 2] += 1);
        (2..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        let mut items = vec![0; starts[nodes + 1] as usize];
        for (node, item) in pairs {
            let next = &mut starts[node as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Self { starts, items }
    }

    #[inline]
    pub(super) fn of(&self, node: u32) -> &[u32] {
        &self.items[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    pub(super) fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    /// Depth first from `root`: calls `enter(node, parent)` and later `leave(node)` once for each node reached.
    pub(super) fn search(&self, root: u32, mut enter: impl FnMut(u32, u32), mut leave: impl FnMut(u32)) {
        let mut seen = vec![false; self.nodes()];
        seen[root as usize] = true;
        enter(root, root);
        let mut path = vec![(root, self.of(root).iter())];
        while let Some((node, rest)) = path.last_mut() {
            if let Some(&next) = rest.find(|&&next| !seen[next as usize]) {
                seen[next as usize] = true;
                enter(next, *node);
                path.push((next, self.of(next).iter()));
            } else {
                leave(*node);
                path.pop();
            }
        }
    }
}

/// A directed graph whose nodes are numbered from 0, the entry.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(super) forward: Lists,
    pub(super) backward: Lists,
}

impl Graph {
    /// A graph with these `(from, to)` edges. A node's successors keep their order.
    pub fn new(nodes: usize, edges: &[(u32, u32)]) -> Self {
        let backward = Lists::new(nodes, edges.iter().map(|&(from, to)| (to, from)));
        Self { forward: Lists::new(nodes, edges.iter().copied()), backward }
    }

    /// How many nodes there are.
    pub fn nodes(&self) -> usize {
        self.forward.nodes()
    }

    /// Where the node's edges lead.
    pub fn successors(&self, node: u32) -> &[u32] {
        self.forward.of(node)
    }

    /// Where the edges to the node come from.
    pub fn predecessors(&self, node: u32) -> &[u32] {
        self.backward.of(node)
    }

    /// The nodes that the entry reaches, each before its successors wherever no cycle prevents it.
    pub fn reverse_post_order(&self) -> Vec<u32> {
        let mut order = Vec::with_capacity(self.nodes());
        if self.nodes() > 0 {
            self.forward.search(0, |_, _| {}, |node| order.push(node));
        }
        order.reverse();
        order
    }

    /// Each node's immediate dominator. The entry has none, and neither has a node that it does not reach.
    ///
    /// ```
    /// let diamond = spirula::analysis::Graph::new(4, &[(0, 1), (0, 2), (1, 3), (2, 3)]);
    /// assert_eq!(diamond.immediate_dominators(), [None, Some(0), Some(0), Some(0)]);
    /// ```
    pub fn immediate_dominators(&self) -> Vec<Option<u32>> {
        let tree = super::Dominators::new(self);
        (0..self.nodes() as u32).map(|node| tree.parent(node)).collect()
    }
}

/// The control-flow graph of one region. Node `n` is its `n`th block.
#[derive(Clone, Debug)]
pub struct Cfg {
    blocks: Vec<BlockId>,
    nodes: FxHashMap<BlockId, u32>,
    graph: Graph,
}

impl Cfg {
    /// The graph as the region is now.
    pub fn new(body: &Body, region: RegionId) -> Self {
        let blocks: Vec<BlockId> = body.blocks(region).collect();
        let nodes: FxHashMap<BlockId, u32> = blocks.iter().copied().zip(0..).collect();
        let mut edges = Vec::with_capacity(2 * blocks.len());
        for (&block, from) in blocks.iter().zip(0..) {
            edges.extend(body.successors(block).filter_map(|to| Some((from, *nodes.get(&to)?))));
        }
        Self { graph: Graph::new(blocks.len(), &edges), blocks, nodes }
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The block of a node.
    pub fn block(&self, node: u32) -> BlockId {
        self.blocks[node as usize]
    }

    /// The node of a block of the region.
    pub fn node(&self, block: BlockId) -> u32 {
        self.nodes[&block]
    }
}

impl Body {
    /// Every op of the body, each before those in its regions and, in reachable code, before all that it dominates.
    pub fn ops_in_dominance_order(&self) -> Vec<OpId> {
        let mut order = Vec::with_capacity(self.op_count());
        let mut pending: Vec<OpId> = Vec::new();
        let push_region = |pending: &mut Vec<OpId>, region: RegionId| {
            pending
                .extend(self.blocks_in_dominance_order(region).iter().rev().filter_map(|&block| self.first_op(block)));
        };
        push_region(&mut pending, self.root());
        while let Some(mut op) = pending.pop() {
            while self.regions(op).is_empty()
                && let Some(next) = self.next_op(op)
            {
                order.push(op);
                op = next;
            }
            order.push(op);
            pending.extend(self.next_op(op));
            self.regions(op).iter().rev().for_each(|&region| push_region(&mut pending, region));
        }
        order
    }

    /// The region's blocks in reverse post order, and then the unreachable ones.
    fn blocks_in_dominance_order(&self, region: RegionId) -> SmallVec<[BlockId; 4]> {
        if self.blocks(region).nth(1).is_none() {
            return self.blocks(region).collect();
        }
        let cfg = Cfg::new(self, region);
        let mut nodes = cfg.graph.reverse_post_order();
        let mut reached = vec![false; cfg.blocks.len()];
        nodes.iter().for_each(|&node| reached[node as usize] = true);
        nodes.extend((0..).zip(reached).filter_map(|(node, reached)| (!reached).then_some(node)));
        nodes.into_iter().map(|node| cfg.block(node)).collect()
    }
}
