//! The order of a function's blocks in which each construct is one run, and how the constructs nest.

use spirula::{BlockId, Body};

use super::headers::{merge_block, merge_op};

/// How deep SPIR-V lets constructs nest.
pub const MAX_NESTING: usize = 1023;

/// How the constructs of a function nest. It holds until a block, an edge or a merge instruction changes.
#[derive(Clone, Debug)]
pub struct Constructs {
    order: Vec<BlockId>,
    /// By block: its place in `order`, and the header around it.
    places: Vec<Option<(u32, Option<BlockId>)>>,
}

impl Constructs {
    /// Analyses the function as it is now. O(blocks + edges).
    pub fn new(body: &Body) -> Self {
        let order = structured_order(body);
        let mut places = vec![None; body.block_bound()];
        // The header and the merge block of each construct that holds the current block.
        let mut open: Vec<(BlockId, BlockId)> = Vec::new();
        for (&block, place) in order.iter().zip(0..) {
            open.pop_if(|&mut (_, merge)| merge == block);
            places[block.index()] = Some((place, open.last().map(|&(header, _)| header)));
            open.extend(merge_block(body, block).map(|merge| (block, merge)));
        }
        Self { order, places }
    }

    /// The blocks that branches and merge instructions lead to from the entry: each header before its construct, a
    /// loop's body before its continue construct, and both before the merge block.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The block's place in [`order`](Self::order).
    pub fn place(&self, block: BlockId) -> Option<usize> {
        Some((*self.places.get(block.index())?)?.0 as usize)
    }

    /// The header of the innermost construct that holds the block, apart from the one that it heads.
    pub fn around(&self, block: BlockId) -> Option<BlockId> {
        (*self.places.get(block.index())?)?.1
    }

    /// By block, how many constructs hold it, apart from the one that it heads.
    pub fn depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.places.len()];
        for &block in &self.order {
            depths[block.index()] = self.around(block).map_or(0, |header| depths[header.index()] + 1);
        }
        depths
    }

    /// The blocks from `first` up to, but without, `end`: from a header to its merge block, that is its construct.
    pub fn between(&self, first: BlockId, end: BlockId) -> &[BlockId] {
        self.place(first).zip(self.place(end)).and_then(|(first, end)| self.order.get(first..end)).unwrap_or_default()
    }
}

/// The reverse post order of a search that takes merge blocks and continue targets before successors. They so finish
/// first, and come after the blocks of their construct.
fn structured_order(body: &Body) -> Vec<BlockId> {
    let mut order = Vec::new();
    let mut seen = vec![false; body.block_bound()];
    let mut steps = Vec::from_iter(body.entry(body.root()).map(|entry| (entry, false)));
    while let Some((block, is_finished)) = steps.pop() {
        if is_finished {
            order.push(block);
        } else if !std::mem::replace(&mut seen[block.index()], true) {
            steps.push((block, true));
            let named = merge_op(body, block).map_or(&[][..], |op| body.edges(op)).iter().rev();
            let next = body.successors(block).chain(named.map(|&edge| body.target(edge)));
            steps.extend(next.filter(|next| !seen[next.index()]).map(|next| (next, false)));
        }
    }
    order.reverse();
    order
}
