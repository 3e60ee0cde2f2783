//! The graph that is structured: the blocks of a function, and the flow nodes that are added between them.
//! Invariant: an edge keeps its source and its goals when it is rerouted.

use smallvec::{SmallVec, smallvec};

pub(crate) type NodeId = usize;
pub(crate) type EdgeId = usize;
/// Blocks that control may be on its way to. Empty where they are not known.
pub(crate) type Goals = SmallVec<[NodeId; 1]>;

/// The first block, which has no predecessor.
pub(crate) const ENTRY: NodeId = 0;

/// What the algorithm needs to know about a block's code.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hints {
    /// It ends in a switch, which needs a merge however few its targets.
    pub multiway: bool,
    /// It holds an op whose result depends on which invocations run it together.
    pub convergent: bool,
    /// Its branch has a selection control, which only a merge instruction can carry.
    pub keeps_merge: bool,
    /// It is declared to be a loop header with this merge block.
    pub loop_merge: Option<NodeId>,
}

#[derive(Clone, Default)]
pub(crate) struct Node {
    /// A flow node takes the edge whose goals hold the current goal. Its last edge takes all the others too.
    pub edges: SmallVec<[EdgeId; 2]>,
    pub hints: Hints,
    pub merge: Option<NodeId>,
    /// The continue target, if this is a loop header. It is also the loop's only back-edge block.
    pub latch: Option<NodeId>,
    /// The blocks that an edge to this node stands for. For a loop header, the one that began the loop is first.
    pub goals: Goals,
    /// The case that this case of a switch falls through to.
    pub falls_to: Option<NodeId>,
}

#[derive(Clone)]
pub(crate) struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub goals: Goals,
    pub back: bool,
}

#[derive(Clone)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    blocks: usize,
}

impl Graph {
    /// A graph of blocks, without edges yet.
    pub(crate) fn new(blocks: impl IntoIterator<Item = Hints>) -> Self {
        let node = |(block, hints)| Node { hints, goals: smallvec![block], ..Node::default() };
        let nodes: Vec<Node> = blocks.into_iter().enumerate().map(node).collect();
        Graph { blocks: nodes.len(), nodes, edges: Vec::new() }
    }

    /// Undoes all rerouting, in a graph that has no merges yet.
    pub(crate) fn reset(&mut self) {
        self.nodes.truncate(self.blocks);
        self.edges.retain(|edge| edge.from < self.blocks);
        for edge in &mut self.edges {
            (edge.to, edge.back) = (edge.goals[0], false);
        }
    }

    pub(crate) fn is_block(&self, node: NodeId) -> bool {
        node < self.blocks
    }

    pub(crate) fn add_flow(&mut self) -> NodeId {
        self.nodes.push(Node::default());
        self.nodes.len() - 1
    }

    /// Adds an edge with the goals of `to`.
    pub(crate) fn connect(&mut self, from: NodeId, to: NodeId) -> EdgeId {
        self.add_edge(from, to, self.nodes[to].goals.clone())
    }

    /// Adds an edge whose target is yet to be chosen.
    pub(crate) fn dangle(&mut self, from: NodeId, goals: Goals) -> EdgeId {
        self.add_edge(from, from, goals)
    }

    pub(crate) fn add_edge(&mut self, from: NodeId, to: NodeId, goals: Goals) -> EdgeId {
        self.nodes[from].edges.push(self.edges.len());
        self.edges.push(Edge { from, to, goals, back: false });
        self.edges.len() - 1
    }

    pub(crate) fn point(&mut self, edges: &[EdgeId], to: NodeId) {
        for &edge in edges {
            self.edges[edge].to = to;
        }
    }

    pub(crate) fn successors(&self, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
        self.nodes[node].edges.iter().map(|&edge| self.edges[edge].to)
    }

    /// For each node, the edges that lead to it from `sources`.
    pub(crate) fn incoming(&self, sources: &[NodeId]) -> Vec<SmallVec<[EdgeId; 2]>> {
        let mut incoming = vec![SmallVec::new(); self.nodes.len()];
        for &edge in sources.iter().flat_map(|&source| &self.nodes[source].edges) {
            incoming[self.edges[edge].to].push(edge);
        }
        incoming
    }

    /// The reachable nodes in reverse postorder, with each construct's nodes before its latch and its merge.
    pub(crate) fn order(&self) -> Vec<NodeId> {
        let mut seen = vec![false; self.nodes.len()];
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut stack = vec![(ENTRY, false)];
        while let Some((node, finished)) = stack.pop() {
            if finished {
                order.push(node);
            } else if !std::mem::replace(&mut seen[node], true) {
                stack.push((node, true));
                let next = self.successors(node).chain(self.nodes[node].latch).chain(self.nodes[node].merge);
                stack.extend(next.filter(|&next| !seen[next]).map(|next| (next, false)));
            }
        }
        order.reverse();
        order
    }
}
