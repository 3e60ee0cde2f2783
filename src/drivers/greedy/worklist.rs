//! The ops that the greedy driver has yet to visit.
//! Invariant: an op is on `stack` and on `deferred` at most once each, and `pop` never returns an erased op.

use crate::ir::Change;
use crate::{Body, OpId, Traits, Value};

const QUEUED: u8 = 1;
const DEFERRED: u8 = 2;
/// The op changed, so a pattern rooted at one of its users may now match.
const WAKES_USERS: u8 = 4;
/// The same for the users of its users.
const WAKES_FURTHER: u8 = 8;
/// The op was deferred, and its turn has come.
const DUE: u8 = 16;

/// An op with more operands and edges than this is costly to visit, so it waits until they have all settled.
const WIDE: usize = 32;

/// A value with more users than this does not pass on a change that happened further up.
const FAN_OUT: usize = 16;

#[derive(Default)]
pub(super) struct Worklist {
    flags: Vec<u8>,
    stack: Vec<OpId>,
    /// Ops whose regions changed. Their patterns may read all of the regions, so they wait until the rest is done.
    deferred: Vec<OpId>,
    /// The parents of deferred ops that have been visited. They and their ancestors are visited after all else, so that
    /// a deep nest is climbed only once.
    climbing: Vec<OpId>,
}

impl Worklist {
    /// Makes room for the ops of `body`.
    pub(super) fn reserve(&mut self, body: &Body) {
        self.stack.reserve(body.op_count());
        self.grow_flags(body.op_bound());
    }

    #[cold]
    fn grow_flags(&mut self, count: usize) {
        self.flags.resize(self.flags.len().max(count.next_power_of_two()), 0);
    }

    #[inline(always)]
    fn mark(&mut self, op: OpId, flags: u8) -> u8 {
        if op.index() >= self.flags.len() {
            self.grow_flags(op.index() + 1);
        }
        let old = self.flags[op.index()];
        self.flags[op.index()] = old | flags;
        old
    }

    #[inline(always)]
    fn push(&mut self, op: OpId, flags: u8) {
        if self.mark(op, flags | QUEUED) & QUEUED == 0 {
            self.stack.push(op);
        }
    }

    /// Queues every op, so that the first comes out first.
    pub(super) fn push_all(&mut self, ops: &[OpId]) {
        ops.iter().rev().for_each(|&op| self.push(op, 0));
    }

    #[inline]
    pub(super) fn defer(&mut self, op: Option<OpId>) {
        if let Some(op) = op
            && self.mark(op, DEFERRED) & DEFERRED == 0
        {
            self.deferred.push(op);
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self, body: &Body) -> Option<OpId> {
        loop {
            let Some(op) = self.stack.pop() else {
                self.refill(body);
                self.stack.first()?;
                continue;
            };
            let flags = self.flags[op.index()];
            self.flags[op.index()] &= DEFERRED;
            if body.is_erased(op) {
                continue;
            }
            if flags & DUE == 0 && body.operands(op).len() + body.edges(op).len() > WIDE {
                self.defer(Some(op));
                continue;
            }
            if flags & (WAKES_FURTHER | WAKES_USERS) != 0 {
                self.wake_users(body, op, flags);
            }
            return Some(op);
        }
    }

    #[inline(never)]
    fn wake_users(&mut self, body: &Body, op: OpId, flags: u8) {
        let (mut left, flags) = if flags & WAKES_FURTHER != 0 { (usize::MAX, WAKES_USERS) } else { (FAN_OUT, 0) };
        for value in body.results(op) {
            for user in body.users(value).take(left) {
                self.push(user, flags);
                left -= 1;
            }
        }
    }

    #[inline(never)]
    fn refill(&mut self, body: &Body) {
        for op in std::mem::take(&mut self.deferred) {
            self.flags[op.index()] &= !DEFERRED;
            self.push(op, WAKES_USERS | DUE);
            self.climbing.extend(body.parent_op(op));
        }
        if self.stack.is_empty() {
            for first in std::mem::take(&mut self.climbing) {
                let mut next = Some(first);
                while let Some(op) = next.filter(|&op| self.mark(op, 0) & QUEUED == 0) {
                    self.push(op, WAKES_USERS | DUE);
                    next = body.parent_op(op);
                }
            }
        }
    }

    /// Queues the ops that a change may have given a new match.
    #[inline]
    pub(super) fn notice(&mut self, body: &Body, change: Change) {
        match change {
            Change::Created(op) if !body.regions(op).is_empty() => self.defer(Some(op)),
            Change::Created(op) | Change::Modified(op) if !body.is_erased(op) => {
                self.push(op, WAKES_FURTHER);
                if body.has(op, Traits::TERMINATOR) {
                    self.defer(body.parent_op(op));
                }
            }
            Change::Released(value) => self.released(body, value),
            _ => {}
        }
    }

    /// Queues the op that followed a rewritten one, if its patterns may care what comes before it.
    #[inline]
    pub(super) fn notice_neighbour(&mut self, body: &Body, next: Option<OpId>) {
        match next {
            Some(next) if body.has(next, Traits::TERMINATOR) => self.push(next, 0),
            Some(next) if !body.regions(next).is_empty() => self.defer(Some(next)),
            _ => {}
        }
    }

    /// A value has lost a use. With none left its op may be dead, and with one left `has_one_use` may now hold.
    fn released(&mut self, body: &Body, value: Value) {
        let only_use = body.only_use(value);
        if body.has_uses(value) && only_use.is_none() {
            // Memory may have lost its last reader, however many ops still write it.
            return self.defer(body.defining_op(value).filter(|&def| body.has(def, Traits::ALLOCATES)));
        }
        if let Some(at) = only_use {
            self.push(body.user(at), 0);
        }
        match body.defining_op(value) {
            Some(def) if body.is_erased(def) => {}
            Some(def) if body.regions(def).is_empty() => self.push(def, 0),
            Some(def) => self.defer(Some(def)),
            None => self.defer(body.defining_block(value).and_then(|b| body.region_owner(body.block_region(b)?))),
        }
    }
}
