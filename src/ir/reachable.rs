//! Which blocks control can reach, and the removal of the others.

use super::Body;
use crate::{BlockId, RegionId, Traits};

impl Body {
    /// For each block, by its index, whether control can get to it from the entry of its region. O(blocks + edges).
    pub fn reachable_blocks(&self) -> Vec<bool> {
        let mut reached = vec![false; self.block_bound()];
        let entries = self.placed_blocks().filter(|&(block, region)| self.entry(region) == Some(block));
        let mut pending: Vec<BlockId> = entries.map(|(block, _)| block).collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block.index()], true) {
                pending.extend(self.successors(block));
            }
        }
        reached
    }

    /// Erases the blocks that control cannot reach, in all regions of the body but those with [`Traits::FIXED_BLOCKS`].
    ///
    /// A block that a reachable op with [`Traits::LABELS`] names, such as the merge block of an endless loop, has to
    /// stay. Those are returned, and the caller must empty them: they may still use what was erased.
    pub fn erase_unreachable_blocks(&mut self) -> Vec<BlockId> {
        let reached = self.reachable_blocks();
        let is_fixed =
            |region: RegionId| self.region_owner(region).is_some_and(|op| self.has(op, Traits::FIXED_BLOCKS));
        let is_named = |&block: &BlockId| {
            let mut namers = self.references(block).filter_map(|edge| self.parent_block(self.edge_op(edge)));
            namers.any(|namer| reached[namer.index()])
        };
        let unreachable = self.placed_blocks().filter(|&(block, region)| !reached[block.index()] && !is_fixed(region));
        let (mut named, dead): (Vec<_>, Vec<_>) = unreachable.map(|(block, _)| block).partition(is_named);
        for block in dead {
            self.erase_block(block);
        }
        named.retain(|&block| self.block_region(block).is_some());
        named
    }
}
