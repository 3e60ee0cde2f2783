//! Keeps one of each constant, at the start of the outermost region that may hold it.

use rustc_hash::FxHashMap;

use crate::{Attr, BlockId, Body, OpId, Point, Traits, Type};

/// Enough for most functions, which saves growing the table step by step.
const FIRST_ROOM: usize = 56;

#[derive(Default)]
pub(crate) struct Constants {
    kept: FxHashMap<Key, OpId>,
}

/// A constant's home, the index of its definition, its dictionary and its type.
type Key = (BlockId, u32, Attr, Type);

#[inline(always)]
fn key_of(body: &Body, op: OpId, home: BlockId) -> Option<Key> {
    let mut results = body.results(op);
    let result = results.next().filter(|_| results.len() == 0)?;
    Some((home, body.def_index(op) as u32, body.attrs(op), body.ty(result)))
}

/// The entry block of the body, or of the nearest unknown op, which might be isolated.
#[inline]
pub(crate) fn home(body: &Body, op: OpId) -> Option<BlockId> {
    let mut region = body.block_region(body.parent_block(op)?)?;
    if !body.had_unknown_ops {
        return body.entry(body.root());
    }
    while let Some(owner) = body.region_owner(region).filter(|&owner| !body.has(owner, Traits::UNREGISTERED)) {
        region = body.block_region(body.parent_block(owner)?)?;
    }
    body.entry(region)
}

impl Constants {
    /// Hoists a constant, or replaces it by an equal one and returns true.
    pub(crate) fn merge(&mut self, body: &mut Body, op: OpId) -> bool {
        let Some(home) = home(body, op).filter(|_| body.operands(op).is_empty()) else { return false };
        let Some(key) = key_of(body, op, home) else { return false };
        let known = self.kept.get(&key).copied();
        if known == Some(op) {
            return false;
        }
        let is_kept = |op| body.parent_block(op) == Some(home) && key_of(body, op, home) == Some(key);
        // A pattern may have built ops in front of the kept one, or changed it.
        if let Some(kept) = known.filter(|&kept| is_kept(kept)) {
            if comes_before(body, op, kept) {
                hoist(body, kept, home);
            }
            body.replace_uses(body.result(op, 0), body.result(kept, 0));
            body.erase(op);
            return true;
        }
        let leads = |prev: OpId| {
            body.has(prev, Traits::CONSTANT)
                && key_of(body, prev, home).and_then(|key| self.kept.get(&key)) == Some(&prev)
        };
        if body.parent_block(op) != Some(home) || body.prev_op(op).is_some_and(|prev| !leads(prev)) {
            hoist(body, op, home);
        }
        if self.kept.is_empty() {
            self.kept.reserve(FIRST_ROOM);
        }
        self.kept.insert(key, op);
        false
    }
}

/// Whether `op`, or an op around it, is before `kept` in that one's block. Searching from both ends at once costs the
/// lesser of the depth of one and the position of the other.
fn comes_before(body: &Body, op: OpId, kept: OpId) -> bool {
    if body.parent_block(op) == body.parent_block(kept) {
        return body.is_before(op, kept);
    }
    let around = std::iter::successors(Some(op), |&op| body.parent_op(op));
    let earlier = std::iter::successors(body.prev_op(kept), |&op| body.prev_op(op));
    let mut has_nest = false;
    let steps = around.zip(earlier.map(Some).chain(std::iter::repeat(None)));
    for (outer, earlier) in steps {
        if body.parent_block(outer) == body.parent_block(kept) {
            return body.is_before(outer, kept);
        }
        match earlier {
            Some(earlier) => has_nest |= !body.regions(earlier).is_empty(),
            None if !has_nest => break,
            None => {}
        }
    }
    false
}

/// Where a constant stands matters to no pattern, so the driver is not told.
fn hoist(body: &mut Body, op: OpId, home: BlockId) {
    let journal = body.journal.take();
    body.move_op(op, Point::Start(home));
    body.journal = journal;
}
