//! Keeps one of each constant, at the start of the outermost region that may hold it.

use rustc_hash::FxHashMap;

use crate::{Attr, BlockId, Body, OpId, OpKind, Point, Traits, Type};

#[derive(Default)]
pub(crate) struct Constants {
    kept: FxHashMap<(BlockId, OpKind, Attr, Type), OpId>,
}

/// The entry block of the body, or of the nearest unknown op, which might be isolated.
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
        let (Some(home), 1, []) = (home(body, op), body.results(op).len(), body.operands(op)) else { return false };
        let key_of = |body: &Body, op| (home, body.kind(op), body.attrs(op), body.ty(body.result(op, 0)));
        let key = key_of(body, op);
        let known = self.kept.get(&key).copied();
        let is_kept = |body: &Body, op| body.parent_block(op) == Some(home) && key_of(body, op) == key;
        // A pattern may have built ops in front of the kept one, or changed it.
        if let Some(kept) = known.filter(|&kept| kept != op && is_kept(body, kept)) {
            if comes_before(body, op, kept) {
                hoist(body, kept, home);
            }
            body.replace(op, &[body.result(kept, 0)]);
            return true;
        }
        let leads = |body: &Body, prev: OpId| {
            body.has(prev, Traits::CONSTANT)
                && body.results(prev).len() == 1
                && self.kept.get(&key_of(body, prev)) == Some(&prev)
        };
        if known == Some(op) {
            return false;
        }
        if body.parent_block(op) != Some(home) || body.prev_op(op).is_some_and(|prev| !leads(body, prev)) {
            hoist(body, op, home);
        }
        self.kept.insert(key, op);
        false
    }
}

/// Whether `op`, or an op around it, is before `kept` in that one's block. Searching from both ends at once costs the
/// lesser of the depth of one and the position of the other.
fn comes_before(body: &Body, op: OpId, kept: OpId) -> bool {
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
