//! A function's structural graph, in which a header also leads to its merge block and continue target.
//!
//! Dominance ignores the edges that lead back in reverse post order, so a node's immediate dominator is the common
//! ancestor of its earlier predecessors. That is exact where each such edge leads to a dominator, and the rules refuse
//! any other. O(edges × log blocks), through the jump pointers of Myers, "An Applicative Random-Access Stack" (1983).

use spirula::{BlockId, Body};

use super::headers::merge_op;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    /// Where in `targets` the blocks that its merge instruction names start, where its successors do, and their end.
    bounds: [u32; 3],
    /// Its place in the order.
    position: u32,
    parent: u32,
    /// An ancestor in the dominator tree.
    jump: u32,
    depth: u32,
}

/// A block's node is its index.
pub(super) struct Graph {
    nodes: Vec<Node>,
    targets: Vec<u32>,
    /// The nodes that the entry reaches, in reverse post order.
    pub order: Vec<u32>,
}

pub(super) fn node(block: BlockId) -> u32 {
    block.index() as u32
}

impl Graph {
    pub(super) fn new(body: &Body, entry: BlockId) -> Self {
        let unreached = Node { bounds: [0; 3], position: NONE, parent: NONE, jump: node(entry), depth: 0 };
        let mut nodes = vec![unreached; body.block_bound()];
        let mut targets = Vec::with_capacity(2 * nodes.len());
        for block in body.blocks(body.root()) {
            let start = targets.len() as u32;
            if let Some(declaration) = merge_op(body, block) {
                targets.extend(body.edges(declaration).iter().map(|&edge| node(body.target(edge))));
            }
            let middle = targets.len() as u32;
            targets.extend(body.successors(block).map(node));
            nodes[block.index()].bounds = [start, middle, targets.len() as u32];
        }
        let mut graph = Self { order: Vec::with_capacity(nodes.len()), nodes, targets };
        graph.search(node(entry));
        graph.find_dominators();
        graph
    }

    fn at(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    fn search(&mut self, entry: u32) {
        let mut path = Vec::with_capacity(self.nodes.len());
        path.push((entry, self.at(entry).bounds[0]));
        self.nodes[entry as usize].position = 0;
        while let Some((node, next)) = path.last_mut() {
            if *next == self.at(*node).bounds[2] {
                self.order.push(*node);
                path.pop();
                continue;
            }
            let to = self.targets[*next as usize];
            *next += 1;
            if !self.is_reached(to) {
                self.nodes[to as usize].position = 0;
                path.push((to, self.at(to).bounds[0]));
            }
        }
        self.order.reverse();
        for (&node, position) in self.order.iter().zip(0..) {
            self.nodes[node as usize].position = position;
        }
    }

    fn find_dominators(&mut self) {
        for position in 0..self.order.len() {
            let node = self.order[position];
            if let Some(parent) = self.parent(node) {
                let above = *self.at(parent);
                let near = *self.at(above.jump);
                let is_even = above.depth - near.depth == near.depth - self.at(near.jump).depth;
                self.nodes[node as usize].jump = if is_even { near.jump } else { parent };
                self.nodes[node as usize].depth = above.depth + 1;
            }
            let [start, _, end] = self.at(node).bounds;
            for index in start..end {
                let to = self.targets[index as usize];
                if self.position(to) > self.position(node) {
                    self.nodes[to as usize].parent =
                        self.parent(to).map_or(node, |old| self.common_ancestor(old, node));
                }
            }
        }
    }

    /// Ancestors come earlier in the order, so the later of two nodes is never above the other.
    fn common_ancestor(&self, mut early: u32, mut late: u32) -> u32 {
        while early != late {
            if self.position(early) > self.position(late) {
                (early, late) = (late, early);
            }
            let Node { parent, jump, .. } = *self.at(late);
            late = if self.position(jump) >= self.position(early) { jump } else { parent };
        }
        early
    }

    /// The merge block that the node names, and then its continue target.
    pub(super) fn named(&self, node: u32) -> &[u32] {
        let [start, middle, _] = self.at(node).bounds;
        &self.targets[start as usize..middle as usize]
    }

    /// Where the node's branch leads.
    pub(super) fn successors(&self, node: u32) -> &[u32] {
        let [_, middle, end] = self.at(node).bounds;
        &self.targets[middle as usize..end as usize]
    }

    pub(super) fn is_reached(&self, node: u32) -> bool {
        self.at(node).position != NONE
    }

    pub(super) fn position(&self, node: u32) -> u32 {
        self.at(node).position
    }

    /// The node's immediate dominator.
    pub(super) fn parent(&self, node: u32) -> Option<u32> {
        Some(self.at(node).parent).filter(|&parent| parent != NONE)
    }
}
