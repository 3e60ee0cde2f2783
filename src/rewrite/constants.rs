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
        let is_kept = |body: &Body, op| body.parent_block(op) == Some(home) && key_of(body, op) == key;
        // A pattern may have built ops in front of the kept one, or changed it.
        if let Some(kept) = self.kept.get(&key).copied().filter(|&kept| kept != op && is_kept(body, kept)) {
            let mut around = std::iter::successors(Some(op), |&op| body.parent_op(op));
            if around.find(|&op| body.parent_block(op) == Some(home)).is_some_and(|at| body.is_before(at, kept)) {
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
        let is_new = self.kept.get(&key) != Some(&op);
        if is_new && (body.parent_block(op) != Some(home) || body.prev_op(op).is_some_and(|prev| !leads(body, prev))) {
            hoist(body, op, home);
        }
        self.kept.insert(key, op);
        false
    }
}

/// Where a constant stands matters to no pattern, so the driver is not told.
fn hoist(body: &mut Body, op: OpId, home: BlockId) {
    let journal = body.journal.take();
    body.move_op(op, Point::Start(home));
    body.journal = journal;
}
