//! Dominance among the blocks, ops and values of a body.

use super::{Analysis, Depends, Dominators, Graph};
use crate::{BlockId, Body, OpId, Traits, Value};

/// Dominance in every region of a body. It holds until a block or an edge changes; ops may come and go.
#[derive(Clone, Debug)]
pub struct Dominance {
    /// Node 0 leads to every region's entry, and a block's node is its index plus one.
    tree: Dominators,
    blocks: Vec<Option<BlockId>>,
}

fn node(block: BlockId) -> u32 {
    block.index() as u32 + 1
}

impl Analysis for Dominance {
    const DEPENDS: Depends = Depends::OnControlFlow;

    fn compute(body: &Body) -> Self {
        Self::new(body)
    }
}

impl Dominance {
    /// Analyses the body as it is now.
    pub fn new(body: &Body) -> Self {
        let mut blocks = vec![None; body.block_bound() + 1];
        let mut edges = Vec::with_capacity(2 * blocks.len());
        for (block, region) in body.placed_blocks() {
            blocks[node(block) as usize] = Some(block);
            edges.extend((body.entry(region) == Some(block)).then_some((0, node(block))));
            edges.extend(body.successors(block).map(|next| (node(block), node(next))));
        }
        Self { tree: Dominators::new(&Graph::new(blocks.len(), &edges)), blocks }
    }

    /// Whether the entry of its region reaches the block.
    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.tree.contains(node(block))
    }

    /// The block's immediate dominator in its region.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[self.tree.parent(node(block))? as usize]
    }

    /// The blocks that this one immediately dominates, in reverse post order.
    pub fn children(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> + Clone {
        self.tree.children(node(block)).iter().filter_map(|&child| self.blocks[child as usize])
    }

    /// Whether `a` is `b` or dominates it. Both are in one region. Any block dominates an unreachable one.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.tree.dominates(node(a), node(b)) || !self.is_reachable(b)
    }

    /// Whether `op` may use `value`: it is defined on every path there, in the op's region or one around it.
    pub(crate) fn is_available(&self, body: &Body, value: Value, op: OpId) -> bool {
        let Some(home) = body.defining_block(value) else { return false };
        let Some(region) = body.block_region(home) else { return false };
        let mut around = std::iter::successors(Some(op), |&op| body.parent_op(op));
        let in_region = |op| body.parent_block(op).filter(|&b| body.block_region(b) == Some(region)).map(|b| (op, b));
        let Some((user, block)) = around.find_map(in_region) else { return false };
        if block != home {
            return self.dominates(home, block);
        }
        body.defining_op(value).is_none_or(|def| body.is_before(def, user))
            || !self.is_reachable(block)
            || body.region_owner(region).is_some_and(|owner| body.is_graph_region(owner, block))
    }
}

impl Body {
    /// Whether the order of ops means nothing in this block of `owner`. An unknown op's one block might be such.
    pub(crate) fn is_graph_region(&self, owner: OpId, block: BlockId) -> bool {
        let only_block = || self.block_region(block).is_some_and(|region| self.blocks(region).nth(1).is_none());
        self.has(owner, Traits::GRAPH_REGION) || (self.has(owner, Traits::UNREGISTERED) && only_block())
    }
}
