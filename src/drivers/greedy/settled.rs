//! Which ops are still as the greedy driver left them, so that a later run need not start from those.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::{Body, OpId, Traits};

/// How many ops further along the uses a change may make a new match. Known bits are looked for this deep.
const REACH: u8 = 4;

/// What [`Greedy::run_again`](super::Greedy::run_again) remembers of one body. The default knows no op.
#[derive(Clone, Default, Debug)]
pub struct Settled {
    /// By op.
    fingerprints: Vec<Option<u64>>,
}

/// A hash of what patterns commonly see of an op. `None` for one that has more to it.
#[inline]
fn fingerprint(body: &Body, op: OpId) -> Option<u64> {
    if !body.regions(op).is_empty() || !body.edges(op).is_empty() {
        return None;
    }
    let mut hasher = FxHasher::default();
    (body.attrs(op), body.parent_block(op)).hash(&mut hasher);
    body.operands(op).iter().for_each(|value| value.hash(&mut hasher));
    // Constants are shared by ops that have nothing to do with each other.
    if !body.has(op, Traits::CONSTANT) {
        body.results(op).for_each(|value| (body.ty(value), body.only_use(value).is_some()).hash(&mut hasher));
    }
    Some(hasher.finish())
}

impl Settled {
    /// Notes that no pattern applies to the body as it is.
    pub(super) fn note(&mut self, body: &Body) {
        self.fingerprints.resize(body.op_bound(), None);
        body.walk().for_each(|op| self.fingerprints[op.index()] = fingerprint(body, op));
    }

    /// Keeps those of `ops` that have changed since, or are near one that has. Each must come after those that it uses.
    pub(super) fn retain_changed(&self, body: &Body, ops: &mut Vec<OpId>) {
        if self.fingerprints.is_empty() {
            return;
        }
        // By op, how many ops from there on a change still reaches.
        let mut reaches = vec![0_u8; body.op_bound()];
        ops.retain(|&op| {
            let noted = self.fingerprints.get(op.index()).copied().flatten();
            let definitions = body.operands(op).iter().filter_map(|&value| body.defining_op(value));
            reaches[op.index()] = if noted.is_some() && noted == fingerprint(body, op) {
                definitions.map(|def| reaches[def.index()].saturating_sub(1)).max().unwrap_or(0)
            } else {
                1 + REACH
            };
            reaches[op.index()] > 0
        });
    }
}
