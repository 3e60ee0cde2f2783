//! `--sroa`: scalar replacement of aggregates.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::interfaces::{Access, Slot, SlotUser};
use crate::{OpId, Rewriter, Traits, Value, View};

/// The most parts that a slot may have to be split although something loads or stores all of it.
const WHOLE_ACCESS_LIMIT: usize = 100;

/// Splits each [`Slot`] whose parts are picked by constants into a slot for each part in use, and those in turn.
pub fn sroa(rw: &mut Rewriter) {
    let mut pending = slots(rw.view());
    pending.reverse();
    while let Some(op) = pending.pop() {
        let Some((build_part, users)) = plan(rw.view(), op) else { continue };
        let address = rw.result(op, 0);
        let first_new = pending.len();
        let mut parts: FxHashMap<usize, Value> = FxHashMap::default();
        let mut part = |rw: &mut Rewriter, index: usize| {
            *parts.entry(index).or_insert_with(|| {
                let point = rw.point().expect("a user is split from a point");
                let part = build_part(rw.before(op), op, index);
                rw.at(point);
                pending.extend(rw.defining_op(part));
                part
            })
        };
        for (user, split) in users {
            split(rw.before(user), user, address, &mut part);
        }
        pending[first_new..].reverse();
        rw.erase(op);
    }
}

/// The ops that are slots, in order.
pub(super) fn slots(view: View) -> Vec<OpId> {
    let is_slot = |op| view.def(op).interface::<Slot>().is_some();
    view.walk().filter(|&op| view.results(op).len() == 1 && !view.has(op, Traits::CONSTANT) && is_slot(op)).collect()
}

/// Each op that uses the address, once, from the oldest use on; `None` if one of them cannot say what it does.
pub(super) fn accesses(view: View, address: Value) -> Option<Vec<(OpId, SlotUser, Access)>> {
    let mut found = Vec::new();
    let mut repeated = FxHashSet::default();
    for at in view.uses(address) {
        let op = view.user(at);
        let hooks = *view.as_operand(at).and(view.def(op).interface::<SlotUser>())?;
        if view.operands(op).iter().filter(|&&value| value == address).count() == 1 || repeated.insert(op) {
            found.push((op, hooks, (hooks.access)(view, op, address)?));
        }
    }
    found.reverse();
    Some(found)
}

type BuildPart = fn(&mut Rewriter, OpId, usize) -> Value;
type Split = fn(&mut Rewriter, OpId, Value, crate::interfaces::Parts);

fn plan(view: View, op: OpId) -> Option<(BuildPart, Vec<(OpId, Split)>)> {
    let slot = view.def(op).interface::<Slot>()?;
    let count = (slot.part_count)(view, op)?;
    let accesses = accesses(view, view.result(op, 0))?;
    let fits = |access: Access| match access {
        Access::Part(index) => index < count,
        Access::Load | Access::Store(_) => count <= WHOLE_ACCESS_LIMIT,
        Access::Note => true,
        Access::Within => false,
    };
    if !accesses.iter().any(|(.., access)| matches!(access, Access::Part(_))) {
        return None;
    }
    let users = accesses.into_iter().map(|(op, hooks, access)| Some((op, hooks.split.filter(|_| fits(access))?)));
    Some((slot.part?, users.collect::<Option<_>>()?))
}
