//! The dominator tree of a reducible graph, with the ancestor searches that structuring needs.
//!
//! In topological order a node's immediate dominator is the common ancestor of its forward predecessors. Searches take
//! O(log nodes) through the jump pointers of Myers, "An Applicative Random-Access Stack" (1983).

use smallvec::SmallVec;

use super::graph::{ENTRY, EdgeId, Graph, NodeId};

pub(crate) struct DominatorTree {
    /// The nodes in topological order, back edges aside.
    pub order: Vec<NodeId>,
    pub position: Vec<usize>,
    pub incoming: Vec<SmallVec<[EdgeId; 2]>>,
    pub parent: Vec<NodeId>,
    pub size: Vec<usize>,
    depth: Vec<usize>,
    jump: Vec<NodeId>,
    preorder: Vec<usize>,
}

impl DominatorTree {
    /// With `is_closed`, no node inside a construct counts as dominating its merge, as if the construct were a region.
    pub(crate) fn new(graph: &Graph, order: Vec<NodeId>, is_closed: bool) -> Self {
        let zeros = || vec![0; graph.nodes.len()];
        let mut tree = DominatorTree {
            incoming: graph.incoming(&order),
            order: Vec::new(),
            position: zeros(),
            parent: zeros(),
            size: zeros(),
            depth: zeros(),
            jump: zeros(),
            preorder: zeros(),
        };
        let mut declared_by = vec![None; graph.nodes.len()];
        for (position, &node) in order.iter().enumerate() {
            tree.position[node] = position;
            if let Some(merge) = graph.nodes[node].merge {
                declared_by[merge] = Some(node);
            }
            let forward = tree.incoming[node].iter().map(|&edge| &graph.edges[edge]).filter(|edge| !edge.back);
            let parent = match declared_by[node] {
                Some(header) if is_closed && graph.nodes[header].latch.is_some() => Some(tree.parent[header]),
                Some(header) if is_closed => Some(header),
                header => forward.map(|edge| edge.from).reduce(|a, b| tree.common_ancestor(a, b)).or(header),
            };
            if let Some(parent) = parent {
                tree.attach(node, parent);
            }
        }
        for &node in order.iter().rev() {
            tree.size[node] += 1;
            if node != ENTRY {
                tree.size[tree.parent[node]] += tree.size[node];
            }
        }
        let mut taken = zeros();
        for &node in &order[1..] {
            let parent = tree.parent[node];
            tree.preorder[node] = tree.preorder[parent] + 1 + taken[parent];
            taken[parent] += tree.size[node];
        }
        tree.order = order;
        tree
    }

    fn attach(&mut self, node: NodeId, parent: NodeId) {
        let (near, far) = (self.jump[parent], self.jump[self.jump[parent]]);
        let even = self.depth[parent] - self.depth[near] == self.depth[near] - self.depth[far];
        self.parent[node] = parent;
        self.depth[node] = self.depth[parent] + 1;
        self.jump[node] = if even { far } else { parent };
    }

    fn common_ancestor(&self, a: NodeId, b: NodeId) -> NodeId {
        let depth = self.depth[a].min(self.depth[b]);
        let [mut a, mut b] = [a, b].map(|node| self.climb_while(node, |above| self.depth[above] >= depth));
        while a != b {
            let step = if self.jump[a] == self.jump[b] { &self.parent } else { &self.jump };
            (a, b) = (step[a], step[b]);
        }
        a
    }

    /// The highest ancestor of `node` that `holds` for, given that it then holds for all between them.
    pub(crate) fn climb_while(&self, mut node: NodeId, holds: impl Fn(NodeId) -> bool) -> NodeId {
        while node != ENTRY && holds(self.parent[node]) {
            node = if holds(self.jump[node]) { self.jump[node] } else { self.parent[node] };
        }
        node
    }

    pub(crate) fn dominates(&self, above: NodeId, below: NodeId) -> bool {
        self.preorder[below].wrapping_sub(self.preorder[above]) < self.size[above]
    }

    /// What each node and the nodes that it dominates do, taken together.
    pub(crate) fn subtrees(&self, graph: &Graph) -> Vec<Subtree> {
        let mut subtrees = vec![Subtree::default(); graph.nodes.len()];
        for &node in self.order.iter().rev() {
            let mut subtree = std::mem::take(&mut subtrees[node]);
            subtree.convergent |= graph.nodes[node].hints.convergent;
            subtree.exits.extend(graph.successors(node));
            subtree.exits.retain(|exit| !self.dominates(node, *exit));
            subtree.exits.sort_unstable_by_key(|&exit| (self.depth[exit], exit));
            subtree.exits.dedup();
            subtree.exits.truncate(2);
            let parent = &mut subtrees[self.parent[node]];
            parent.convergent |= subtree.convergent;
            parent.exits.extend_from_slice(&subtree.exits);
            subtrees[node] = subtree;
        }
        subtrees
    }
}

#[derive(Clone, Default)]
pub(crate) struct Subtree {
    pub convergent: bool,
    /// The two outermost nodes outside the subtree that it branches to.
    pub exits: SmallVec<[NodeId; 2]>,
}
