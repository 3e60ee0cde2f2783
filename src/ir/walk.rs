//! Walks over nested ops. They follow parent links, so they need neither recursion nor a stack.

use super::Body;
use crate::{BlockId, OpId, RegionId, Traits};

impl Body {
    /// Every op of this body, each before those in its regions. Inner bodies are not entered.
    pub fn walk(&self) -> impl Iterator<Item = OpId> + Clone {
        self.walk_region(self.root())
    }

    /// Every op in a region, each before those in its own regions.
    pub fn walk_region(&self, region: RegionId) -> impl Iterator<Item = OpId> + Clone {
        std::iter::successors(self.first_op_from(self.entry(region)), move |&op| self.following(op, region))
    }

    /// An op, and then every op inside it.
    pub fn walk_op(&self, op: OpId) -> impl Iterator<Item = OpId> + Clone {
        std::iter::once(op).chain(self.regions(op).iter().flat_map(|&region| self.walk_region(region)))
    }

    /// The isolated ops of this body, in order.
    pub fn isolated_ops(&self) -> Vec<OpId> {
        if !self.had_isolated_ops || self.extras.iter().all(|extra| extra.inner.is_none()) {
            return Vec::new();
        }
        self.walk().filter(|&op| self.has(op, Traits::ISOLATED)).collect()
    }

    /// Whether `op` is `outer` or lies inside it.
    pub(crate) fn contains(&self, outer: OpId, op: OpId) -> bool {
        std::iter::successors(Some(op), |&op| self.parent_op(op)).any(|op| op == outer)
    }

    /// Whether the op around this one needs it as it is.
    #[inline]
    pub(crate) fn is_verbatim(&self, op: OpId) -> bool {
        self.parent_op(op).is_some_and(|parent| self.has(parent, Traits::VERBATIM))
    }

    /// The first op in this block or a later one of its region.
    fn first_op_from(&self, block: Option<BlockId>) -> Option<OpId> {
        std::iter::successors(block, |&block| self.next_block(block)).find_map(|block| self.first_op(block))
    }

    fn first_op_in(&self, regions: &[RegionId]) -> Option<OpId> {
        regions.iter().find_map(|&region| self.first_op_from(self.entry(region)))
    }

    #[inline(always)]
    fn following(&self, op: OpId, within: RegionId) -> Option<OpId> {
        let data = &self.ops[op];
        if data.next.is_some() && self.regions(op).is_empty() {
            return data.next;
        }
        self.following_across_blocks(op, within)
    }

    fn following_across_blocks(&self, op: OpId, within: RegionId) -> Option<OpId> {
        if self.regions(op).is_empty()
            && let Some(next) = self.parent_block(op).and_then(|block| self.first_op(self.next_block(block)?))
        {
            return Some(next);
        }
        self.first_op_in(self.regions(op)).or_else(|| self.following_outside(op, within))
    }

    #[inline(never)]
    fn following_outside(&self, mut op: OpId, within: RegionId) -> Option<OpId> {
        loop {
            let block = self.parent_block(op)?;
            if let Some(next) = self.next_op(op).or_else(|| self.first_op_from(self.next_block(block))) {
                return Some(next);
            }
            let region = self.block_region(block).filter(|&region| region != within)?;
            op = self.region_owner(region)?;
            let siblings = self.regions(op);
            // Regions are usually made in order, which spares an op with thousands of them a scan.
            let index = siblings.binary_search(&region).ok().or_else(|| siblings.iter().position(|&r| r == region))?;
            if let Some(next) = self.first_op_in(&siblings[index + 1..]) {
                return Some(next);
            }
        }
    }
}
