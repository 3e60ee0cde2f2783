//! Rebuilds a body whose slots no longer suit its ops.

use super::{Body, Mapping};
use crate::BlockId;

/// A body with fewer slots stays in the cache, whatever their order.
const CACHED_OPS: usize = 1 << 15;
/// An op this many slots from the one before it is a cache miss.
const FAR: usize = 16;

impl Body {
    /// Lays the ops out afresh in the order of their blocks, if that pays. Every handle into the body is then void.
    pub(crate) fn compact(&mut self) {
        if !(self.is_mostly_erased() || self.is_scattered()) || self.extras.iter().any(|extra| extra.inner.is_some()) {
            return;
        }
        let mut fresh = Body::new(&self.cx);
        let blocks: Vec<BlockId> = self.blocks(self.root()).collect();
        fresh.clone_blocks(Some(self), &blocks, fresh.root(), None, &mut Mapping::default());
        fresh.verified = (self.verified == Some(self.version)).then_some(self.version);
        fresh.version = self.version;
        *self = fresh;
    }

    fn is_mostly_erased(&self) -> bool {
        self.op_bound() >= 256 + 3 * self.op_count()
    }

    /// New ops take the last slots, wherever they stand. After a lowering, that can double the time of each walk.
    fn is_scattered(&self) -> bool {
        let live = self.ops.0.iter().enumerate().filter(|(_, op)| op.parent.is_some());
        let jumps = live.filter(|&(slot, op)| op.next.is_some_and(|next| next.index().abs_diff(slot) > FAR));
        self.op_bound() >= CACHED_OPS && jumps.count() * 5 > self.op_count()
    }
}
