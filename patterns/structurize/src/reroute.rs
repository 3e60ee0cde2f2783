//! Reads a region's blocks into a graph, and makes the region follow that graph once it is structured.

use rustc_hash::FxHashMap;
use spirula::{BlockId, Body, Edge, Mapping, NewOp, OpId, OpKind, Point, RegionId, Rewriter, Traits, Type, Use, Value};

use crate::build::build;
use crate::plan::{self, DominatorTree, ENTRY, Graph, Hints, NodeId, Style};

/// The ops of a dialect that flow nodes are made of. Terminators are given without their edges.
pub(crate) trait Vocabulary {
    const STYLE: Style;
    const SWITCH: OpKind;
    fn constant(rw: &mut Rewriter, ty: Type, value: i64) -> Value;
    fn undefined(rw: &mut Rewriter, ty: Type) -> Value;
    fn equal(rw: &mut Rewriter, a: Value, b: Value) -> Value;
    fn or(rw: &mut Rewriter, a: Value, b: Value) -> Value;
    fn select(rw: &mut Rewriter, condition: Value, a: Value, b: Value) -> Value;
    fn unreachable() -> NewOp;
    fn jump() -> NewOp;
    fn fork(condition: Value) -> NewOp;
    /// Its first edge is the default.
    fn switch(body: &Body, selector: Value, literals: &[i64]) -> NewOp;
    /// Whether `op` is to be repeated at a use that it no longer dominates, so that its result passes no phi.
    fn repeats(body: &Body, op: OpId) -> bool;
}

/// A region and its graph.
pub(crate) struct Region {
    id: RegionId,
    pub graph: Graph,
    /// By node. Once the region is rerouted, flow nodes have blocks too.
    pub blocks: Vec<BlockId>,
    /// The IR's edge for each of the graph's first edges.
    pub edges: Vec<Edge>,
    nodes: FxHashMap<BlockId, NodeId>,
}

impl Region {
    /// Every block must be reachable and have a terminator.
    pub(crate) fn read(
        body: &Body,
        id: RegionId,
        hints: impl Fn(BlockId, &FxHashMap<BlockId, NodeId>) -> Hints,
    ) -> Self {
        let blocks: Vec<BlockId> = body.blocks(id).collect();
        let nodes = blocks.iter().enumerate().map(|(node, &block)| (block, node)).collect();
        let mut graph = Graph::new(blocks.iter().map(|&block| hints(block, &nodes)));
        let mut edges = Vec::new();
        for (node, &block) in blocks.iter().enumerate() {
            for &edge in body.edges(terminator(body, block)) {
                graph.connect(node, nodes[&body.target(edge)]);
                edges.push(edge);
            }
        }
        Region { id, graph, blocks, edges, nodes }
    }

    /// The node that defines `value`, unless that is outside the region.
    pub(crate) fn defining_node(&self, body: &Body, value: Value) -> Option<NodeId> {
        self.nodes.get(&body.defining_block(value)?).copied()
    }

    /// The node that holds `op`, at any depth.
    fn holding_node(&self, body: &Body, op: OpId) -> Option<NodeId> {
        let mut around = std::iter::successors(Some(op), |&op| body.parent_op(op));
        around.find_map(|op| self.nodes.get(&body.parent_block(op)?).copied())
    }

    /// Structures the graph, and rebuilds the region's blocks, branches and values to match. Returns the nodes in order.
    pub(crate) fn structure<V: Vocabulary>(&mut self, rw: &mut Rewriter) -> Vec<NodeId> {
        let order = plan::structure(&mut self.graph, V::STYLE);
        let tree = DominatorTree::new(&self.graph, order, V::STYLE == Style::Nested);
        let stranded = self.stranded_operands::<V>(rw, &tree);
        self.blocks.resize(self.graph.nodes.len(), self.blocks[ENTRY]);
        for &node in &tree.order {
            if !self.graph.is_block(node) {
                self.blocks[node] = rw.new_block();
            }
            rw.move_block(self.blocks[node], self.id, None);
        }

        for node in build::<V>(rw, self, &tree, &stranded) {
            if self.graph.nodes[node].latch.is_none() {
                self.graph.nodes[node].merge = None;
            }
        }
        tree.order
    }

    /// The uses that need a phi. Where a definition can be moved or repeated, it is.
    fn stranded_operands<V: Vocabulary>(&self, body: &mut Body, tree: &DominatorTree) -> Vec<Stranded> {
        let blocks = tree.order.iter().filter(|&&node| self.graph.is_block(node)).map(|&node| self.blocks[node]);
        let defined = |block| body.args(block).iter().copied().chain(body.ops(block).flat_map(|op| body.results(op)));
        let values: Vec<Value> = blocks.flat_map(defined).collect();
        let mut stranded = Vec::new();
        // Backwards, so that the operands of a repeated op are still to be looked at.
        for value in values.into_iter().rev() {
            let Some(home) = self.defining_node(body, value) else { continue };
            let place = |at| Some(Stranded { at, value, node: self.holding_node(body, body.user(at))? });
            let mut uses: Vec<_> =
                body.uses(value).filter_map(place).filter(|s| !tree.dominates(home, s.node)).collect();
            match body.as_result(value) {
                _ if uses.is_empty() => {}
                Some((op, _)) if is_leaf(body, op) => body.move_op(op, Point::Start(self.blocks[ENTRY])),
                Some((op, index)) if V::repeats(body, op) => {
                    for Stranded { at, .. } in uses {
                        let copy = body.clone_op(None, op, Point::Before(body.user(at)), &mut Mapping::default());
                        body.set_use(at, body.result(copy, index));
                    }
                    if body.is_dead(op) {
                        body.erase(op);
                    }
                }
                _ => {
                    // The arguments on the region's own edges are all rebuilt anyway.
                    let is_own_edge = |s: &Stranded| body.user(s.at) == terminator(body, self.blocks[s.node]);
                    uses.retain(|s| body.as_operand(s.at).is_some() || !is_own_edge(s));
                    stranded.append(&mut uses);
                }
            }
        }
        stranded
    }
}

/// A use that its value's definition no longer dominates.
pub(crate) struct Stranded {
    pub at: Use,
    pub value: Value,
    pub node: NodeId,
}

fn is_leaf(body: &Body, op: OpId) -> bool {
    body.operands(op).is_empty() && body.regions(op).is_empty() && body.effects(op).contains(Traits::PURE)
}

pub(crate) fn terminator(body: &Body, block: BlockId) -> OpId {
    body.last_op(block).expect("a block of a graph has a terminator")
}

/// Gives a block of its own to each case that shares its target with another but passes other values.
pub(crate) fn separate_switch_edges<V: Vocabulary>(body: &mut Body, region: RegionId) {
    let ends = body.blocks(region).map(|block| terminator(body, block));
    for switch in ends.filter(|&op| body.kind(op) == V::SWITCH).collect::<Vec<_>>() {
        let mut first_edges = FxHashMap::default();
        for edge in body.edges(switch).to_vec() {
            let first = *first_edges.entry(body.target(edge)).or_insert(edge);
            if body.edge_args(first) != body.edge_args(edge) {
                let block = body.append_block(region, &[]);
                let jump = V::jump().edge(body.target(edge), body.edge_args(edge)).loc(body.loc(switch));
                body.create(Point::End(block), jump);
                body.set_target(edge, block);
                body.set_edge_args(edge, &[]);
            }
        }
    }
}
