//! Simplifies the loop-carried values of `scf.for` and `scf.while`, and likewise the results of the other `scf` ops.
//! It removes those that never vary, that repeat another, or that nothing needs.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirula::interfaces::transfers;
use spirula::{Body, Match, OpId, Pattern, Rewriter, Value, View};
use spirula_scf::{EXECUTE_REGION, FOR, IF, INDEX_SWITCH, WHILE};

use super::{Values, changed, forward, is_from_outside};

pub(super) fn patterns() -> [Pattern; 5] {
    [FOR, WHILE, IF, INDEX_SWITCH, EXECUTE_REGION].map(|kind| Pattern::new("passed_values", kind, simplify))
}

/// One position in the lists of values that an op and its regions pass to each other: each receiver gets the value
/// of whichever sender ran last.
struct Carried {
    /// Operands of the op and of its terminators.
    senders: SmallVec<[(OpId, usize); 2]>,
    /// Arguments of its regions, and its results.
    receivers: SmallVec<[Value; 2]>,
}

/// What a position can hold.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    Nothing,
    Only(Value),
    Several,
}

struct CarriedValues {
    op: OpId,
    positions: Vec<Carried>,
    /// The position of each receiver.
    position_of: FxHashMap<Value, usize>,
}

fn simplify(rw: &mut Rewriter, op: OpId) -> Match {
    changed(rw.results(op).len() > 0 || rw.kind(op) == WHILE, "it passes no values")?;
    let carried = CarriedValues::of(rw.view(), op);
    let forwarded = carried.forward_invariants(rw) || carried.forward_repeats(rw);
    changed(carried.remove_dead(rw) || forwarded, "every passed value is needed")
}

impl CarriedValues {
    fn of(view: View, op: OpId) -> Self {
        let mut carried = Self { op, positions: Vec::new(), position_of: FxHashMap::default() };
        let blocks = view.regions(op).iter().flat_map(|&region| view.blocks(region));
        for sender in [op].into_iter().chain(blocks.filter_map(|block| view.terminator(block))) {
            let ways = transfers(view, op, sender).unwrap_or_default();
            let ways: SmallVec<[_; 2]> = ways.into_iter().map(|way| way.values(&view, op, sender)).collect();
            // In `scf`, a sender passes the same operands whichever way control goes.
            let Some(first_way) = ways.first() else { continue };
            for (nth, &(operand, receiver)) in first_way.iter().enumerate() {
                let known = carried.position_of.get(&receiver).copied();
                let position = known.unwrap_or_else(|| carried.add(ways.iter().map(|way| way[nth].1).collect()));
                carried.positions[position].senders.push((sender, operand));
            }
        }
        // Nothing is sent to the results of a region that never yields.
        if carried.positions.is_empty() {
            view.results(op).for_each(|result| _ = carried.add(smallvec![result]));
        }
        carried
    }

    /// Adds a position that has no senders yet.
    fn add(&mut self, receivers: SmallVec<[Value; 2]>) -> usize {
        let position = self.positions.len();
        for &receiver in &receivers {
            self.position_of.insert(receiver, position);
        }
        self.positions.push(Carried { senders: SmallVec::new(), receivers });
        position
    }

    fn sent<'a>(&'a self, body: &'a Body, position: usize) -> impl Iterator<Item = Value> + 'a {
        self.positions[position].senders.iter().map(|&(op, index)| body.operand(op, index))
    }

    /// Assumes that a position holds nothing until a sender shows otherwise, so that values which only go round in a
    /// cycle are found too. Each position changes at most twice.
    fn forward_invariants(&self, rw: &mut Rewriter) -> bool {
        let mut held: SmallVec<[Held; 4]> = smallvec![Held::Nothing; self.positions.len()];
        let mut feeds: SmallVec<[SmallVec<[usize; 2]>; 4]> = smallvec![SmallVec::new(); self.positions.len()];
        let mut pending: SmallVec<[(usize, Held); 8]> = SmallVec::new();
        for position in 0..self.positions.len() {
            for value in self.sent(rw, position) {
                match self.position_of.get(&value) {
                    Some(&source) => feeds[source].push(position),
                    None if is_from_outside(rw, self.op, value) => pending.push((position, Held::Only(value))),
                    None => pending.push((position, Held::Several)),
                }
            }
        }
        while let Some((position, new)) = pending.pop() {
            let joined = if held[position] == Held::Nothing || held[position] == new { new } else { Held::Several };
            if std::mem::replace(&mut held[position], joined) != joined {
                pending.extend(feeds[position].iter().map(|&fed| (fed, joined)));
            }
        }
        let mut did_change = false;
        for (position, held) in self.positions.iter().zip(held) {
            let Held::Only(value) = held else { continue };
            position.receivers.iter().for_each(|&receiver| did_change |= forward(rw, receiver, value));
        }
        did_change
    }

    fn forward_repeats(&self, rw: &mut Rewriter) -> bool {
        let mut first = FxHashMap::default();
        let mut did_change = false;
        for (index, position) in self.positions.iter().enumerate().filter(|_| self.positions.len() > 1) {
            let Some(&(sender, _)) = position.senders.first() else { continue };
            let original: &Carried = first.entry((sender, Values::from_iter(self.sent(rw, index)))).or_insert(position);
            for (&old, &new) in position.receivers.iter().zip(&original.receivers).filter(|(old, new)| old != new) {
                did_change |= forward(rw, old, new);
            }
        }
        did_change
    }

    /// Which positions have a receiver that is used for more than to feed dead positions.
    fn live(&self, body: &Body) -> SmallVec<[bool; 8]> {
        let mut sends: SmallVec<[usize; 8]> = smallvec![0; self.positions.len()];
        let sources = |position| self.sent(body, position).filter_map(|value| self.position_of.get(&value).copied());
        (0..self.positions.len()).flat_map(sources).for_each(|source| sends[source] += 1);
        let uses =
            |position: usize| self.positions[position].receivers.iter().flat_map(|&receiver| body.uses(receiver));
        let mut pending: SmallVec<[usize; 8]> =
            (0..self.positions.len()).filter(|&position| uses(position).nth(sends[position]).is_some()).collect();
        let mut live: SmallVec<[bool; 8]> = smallvec![false; self.positions.len()];
        while let Some(position) = pending.pop() {
            if !std::mem::replace(&mut live[position], true) {
                pending.extend(sources(position));
            }
        }
        live
    }

    /// Cuts off what the dead positions are sent, and erases the ops that only computed that. The positions that only fed those
    /// ops die too, which would otherwise take one rebuilding of the op for each.
    fn release(&self, rw: &mut Rewriter, live: &mut [bool]) {
        let mut dead: Vec<usize> = (0..live.len()).filter(|&position| !live[position]).collect();
        let mut released = Vec::new();
        while let Some(position) = dead.pop() {
            let Carried { senders, receivers } = &self.positions[position];
            for &(sender, index) in senders {
                released.push(rw.operand(sender, index));
                // Until the operands are removed, the position is sent its own receiver, which keeps nothing else alive.
                rw.set_operand(sender, index, receivers[0]);
            }
            while let Some(value) = released.pop() {
                if let Some(&source) = self.position_of.get(&value).filter(|&&source| live[source]) {
                    live[source] = self.positions[source].receivers.iter().any(|&receiver| rw.has_uses(receiver));
                    if !live[source] {
                        dead.push(source);
                    }
                } else if let Some(def) = rw.defining_op(value).filter(|&def| !rw.is_erased(def))
                    && !is_from_outside(rw, self.op, value)
                    && rw.is_dead(def)
                {
                    released.extend(rw.walk_op(def).flat_map(|inner| rw.inputs(inner)));
                    rw.erase(def);
                }
            }
        }
    }

    fn remove_dead(&self, rw: &mut Rewriter) -> bool {
        let op = self.op;
        let mut live = self.live(rw);
        if !live.contains(&false) {
            return false;
        }
        self.release(rw, &mut live);
        let mut dropped: Vec<(OpId, usize)> = self
            .positions
            .iter()
            .zip(&live)
            .filter(|(_, live)| !**live)
            .flat_map(|(position, _)| position.senders.clone())
            .collect();
        dropped.sort_unstable_by_key(|&(sender, index)| (sender.index(), index));
        for places in dropped.chunk_by(|a, b| a.0 == b.0) {
            let is_kept = |index: &usize| places.binary_search_by_key(index, |place| place.1).is_err();
            let operands = rw.operands(places[0].0);
            let kept: Values = (0..operands.len()).filter(is_kept).map(|index| operands[index]).collect();
            rw.set_operands(places[0].0, &kept);
        }
        let is_kept = |value: Value| self.position_of.get(&value).is_none_or(|&position| live[position]);
        for entry in Vec::from_iter(rw.regions(op).iter().filter_map(|&region| rw.entry(region))) {
            let args = Values::from(rw.args(entry));
            rw.retain_args(entry, |index| is_kept(args[index]));
        }
        let kept: Values = rw.results(op).filter(|&result| is_kept(result)).collect();
        let types = rw.types_of(&kept);
        let new = rw.with_results(op, &types);
        kept.into_iter().zip(rw.results(new)).for_each(|(old, new)| rw.replace_uses(old, new));
        rw.erase(op);
        true
    }
}
