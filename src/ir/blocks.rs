//! Blocks and regions: reading them, and moving, splitting and erasing them.

use smallvec::SmallVec;

use super::Body;
use super::body::{ArgData, BlockData, Origin, RegionData, ValueData};
use super::handles::Handle;
use crate::{BlockId, Edge, Loc, OpId, Point, RegionId, Traits, Type, Value};

impl Body {
    /// A region with no block, for a [`NewOp`](crate::NewOp) to take.
    pub fn new_region(&mut self) -> RegionId {
        self.regions.push(RegionData::default())
    }

    /// The op of this body that has the region. The root region has none.
    #[inline(always)]
    pub fn region_owner(&self, region: RegionId) -> Option<OpId> {
        self.regions[region].parent
    }

    /// The region's first block.
    #[inline(always)]
    pub fn entry(&self, region: RegionId) -> Option<BlockId> {
        self.regions[region].first
    }

    /// The region's blocks, in order.
    #[inline]
    pub fn blocks(&self, region: RegionId) -> impl Iterator<Item = BlockId> + Clone {
        std::iter::successors(self.entry(region), |&block| self.next_block(block))
    }

    /// Every block that is in a region, with that region, in the order of their creation.
    pub(crate) fn placed_blocks(&self) -> impl Iterator<Item = (BlockId, RegionId)> {
        self.blocks.0.iter().enumerate().filter_map(|(index, data)| Some((BlockId::at(index), data.parent?)))
    }

    /// The block after this one in its region.
    #[inline(always)]
    pub fn next_block(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block].next
    }

    /// The region that holds the block. An erased block has none.
    #[inline(always)]
    pub fn block_region(&self, block: BlockId) -> Option<RegionId> {
        self.blocks[block].parent
    }

    /// The block's arguments.
    #[inline]
    pub fn args(&self, block: BlockId) -> &[Value] {
        &self.blocks[block].args
    }

    /// The arguments of the body's first block, which in a function are its parameters.
    pub fn parameters(&self) -> &[Value] {
        self.entry(self.root()).map_or(&[], |entry| self.args(entry))
    }

    /// The block's ops, in order.
    #[inline]
    pub fn ops(&self, block: BlockId) -> impl Iterator<Item = OpId> + Clone {
        std::iter::successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The block's first op.
    #[inline(always)]
    pub fn first_op(&self, block: BlockId) -> Option<OpId> {
        self.blocks[block].first
    }

    /// The block's last op.
    #[inline(always)]
    pub fn last_op(&self, block: BlockId) -> Option<OpId> {
        self.blocks[block].last
    }

    /// The block's last op, if it is a terminator.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> Option<OpId> {
        self.last_op(block).filter(|&op| self.has(op, Traits::TERMINATOR))
    }

    /// A block that is in no region yet.
    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(BlockData::default())
    }

    /// A new block at the end of a region, with arguments of these types.
    pub fn append_block(&mut self, region: RegionId, args: &[Type]) -> BlockId {
        let block = self.new_block();
        self.move_block(block, region, None);
        args.iter().for_each(|&ty| _ = self.add_arg(block, ty, Loc::UNKNOWN));
        block
    }

    /// Moves a block into `region`: before the block `before`, or else to the end.
    pub fn move_block(&mut self, block: BlockId, region: RegionId, before: Option<BlockId>) {
        if before == Some(block) {
            return;
        }
        self.moves += 1;
        self.unlink_block(block);
        let prev = match before {
            Some(next) => self.blocks[next].prev.replace(block),
            None => self.regions[region].last.replace(block),
        };
        match prev {
            Some(prev) => self.blocks[prev].next = Some(block),
            None => self.regions[region].first = Some(block),
        }
        let data = &mut self.blocks[block];
        (data.parent, data.prev, data.next) = (Some(region), prev, before);
        self.symbols.take();
    }

    /// Moves all the blocks of `from` into `region`: before the block `before`, or else to the end.
    pub fn move_blocks(&mut self, from: RegionId, region: RegionId, before: Option<BlockId>) {
        assert_ne!(from, region, "a region cannot move into itself");
        while let Some(block) = self.entry(from) {
            self.move_block(block, region, before);
        }
    }

    pub(super) fn unlink_block(&mut self, block: BlockId) {
        self.record_cfg_change();
        let data = &mut self.blocks[block];
        let (Some(region), prev, next) = (data.parent.take(), data.prev.take(), data.next.take()) else { return };
        match prev {
            Some(prev) => self.blocks[prev].next = next,
            None => self.regions[region].first = next,
        }
        match next {
            Some(next) => self.blocks[next].prev = prev,
            None => self.regions[region].last = prev,
        }
    }

    /// Erases a block and its ops. Uses of its values and edges to it must go too before the IR is verified.
    pub fn erase_block(&mut self, block: BlockId) {
        while let Some(op) = self.last_op(block) {
            self.erase(op);
        }
        self.unlink_block(block);
    }

    /// Moves `op` and all after it into a new block, which follows theirs. O(ops moved).
    pub fn split_block(&mut self, op: OpId) -> BlockId {
        let head = self.parent_block(op).expect("the op to split at is in a block");
        let tail = self.new_block();
        if let Some(region) = self.block_region(head) {
            self.move_block(tail, region, self.next_block(head));
        }
        let mut next = Some(op);
        while let Some(op) = next {
            next = self.next_op(op);
            self.move_op(op, Point::End(tail));
        }
        tail
    }

    /// Moves the ops of `block` to a point, puts `args` in place of its arguments, and erases it. O(ops moved).
    pub fn inline_block(&mut self, block: BlockId, mut at: Point, args: &[Value]) {
        assert_eq!(self.args(block).len(), args.len(), "each argument of an inlined block needs a value");
        for (index, &value) in args.iter().enumerate() {
            self.replace_uses(self.args(block)[index], value);
        }
        while let Some(op) = self.first_op(block) {
            self.move_op(op, at);
            at = Point::After(op);
        }
        self.unlink_block(block);
    }

    /// Gives a block one more argument. Its incoming edges are left as they are.
    pub fn add_arg(&mut self, block: BlockId, ty: Type, loc: Loc) -> Value {
        let origin = Origin::Arg(self.args.len() as u32).pack();
        self.args.push(ArgData { block, index: self.blocks[block].args.len() as u32, loc });
        let value = self.values.push(ValueData { ty, origin, first_use: None });
        self.blocks[block].args.push(value);
        self.version += 1;
        value
    }

    /// Removes each argument of a block whose index `keep` refuses, and what the incoming edges pass to it.
    pub fn retain_args(&mut self, block: BlockId, keep: impl FnMut(usize) -> bool) {
        let kept: SmallVec<[bool; 16]> = (0..self.args(block).len()).map(keep).collect();
        if !kept.contains(&false) {
            return;
        }
        for edge in self.incoming(block).collect::<SmallVec<[Edge; 4]>>() {
            let passed = self.edge_args(edge).iter().enumerate().filter(|(i, _)| kept.get(*i).is_none_or(|&k| k));
            let passed: SmallVec<[Value; 8]> = passed.map(|(_, &value)| value).collect();
            self.set_edge_args(edge, &passed);
        }
        for (value, keep) in std::mem::take(&mut self.blocks[block].args).into_iter().zip(kept) {
            match self.values[value].origin.get() {
                Origin::Arg(arg) if keep => {
                    self.args[arg as usize].index = self.blocks[block].args.len() as u32;
                    self.blocks[block].args.push(value);
                }
                _ => self.values[value].origin = Origin::Nowhere.pack(),
            }
        }
        self.version += 1;
    }
}
