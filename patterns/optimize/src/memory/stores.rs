//! Stores that no load sees, and those that a variable's initializer can do.

use spirula::{BlockId, OpId, Point, Rewriter, Traits};
use spirula_spirv::cfg::{self, Constructs};
use spirula_spirv::{accesses, is_debug_info, ops};

use super::places::{Memory, Place, Sharing};
use crate::control::Shape;

/// How many later stores of a block are remembered.
const WINDOW: usize = 32;

pub(crate) fn remove_dead_stores(rw: &mut Rewriter, shape: Shape) {
    let mut memory = Memory::default();
    for block in rw.blocks(rw.root()).collect::<Vec<_>>() {
        remove_overwritten(rw, &mut memory, block);
    }
    let is_local =
        |&op: &OpId| rw.kind(op) == ops::VARIABLE && memory.root(rw.view(), rw.result(op, 0)).sharing == Sharing::Local;
    let locals: Vec<OpId> = rw.walk().filter(is_local).collect();
    if !locals.is_empty() && shape == Shape::Structured || rw.blocks(rw.root()).nth(1).is_none() {
        let ranks = ranks(rw);
        locals.iter().for_each(|&variable| remove_after_last_load(rw, &ranks, variable));
    }
    locals.into_iter().for_each(|variable| _ = initialize(rw, variable));
}

fn remove_overwritten(rw: &mut Rewriter, memory: &mut Memory, block: BlockId) {
    let mut later: Vec<Place> = Vec::new();
    let mut next = rw.last_op(block);
    while let Some(op) = next {
        next = rw.prev_op(op);
        let is_access = rw.kind(op) == ops::STORE || rw.kind(op) == ops::LOAD && !later.is_empty();
        match is_access.then(|| memory.place(rw.view(), op)).filter(|place| place.root.sharing != Sharing::Volatile) {
            Some(place) if rw.kind(op) == ops::LOAD => later.retain(|stored| !stored.may_overlap(&place)),
            Some(place) if later.iter().any(|stored| stored.covers(&place)) => rw.erase(op),
            Some(place) => {
                if later.len() == WINDOW {
                    later.remove(0);
                }
                later.push(place);
            }
            None if later.is_empty() || rw.effects(op).contains(Traits::NO_EFFECT) || is_debug_info(rw, op) => {}
            None => later.retain(|stored| stored.root.sharing == Sharing::Local),
        }
    }
}

/// For each block, a number that never falls along an edge, and whether it is in a loop, all of which has one number.
fn ranks(rw: &Rewriter) -> Vec<(usize, bool)> {
    let (constructs, mut ranks) = (Constructs::new(rw), vec![(0, true); rw.block_bound()]);
    let mut outermost_loop = 0..0;
    for (place, &block) in constructs.order().iter().enumerate() {
        if place >= outermost_loop.end && cfg::continue_target(rw, block).is_some() {
            outermost_loop =
                place..cfg::merge_block(rw, block).and_then(|merge| constructs.place(merge)).unwrap_or(usize::MAX);
        }
        ranks[block.index()] =
            if outermost_loop.contains(&place) { (outermost_loop.start, true) } else { (place, false) };
    }
    ranks
}

fn remove_after_last_load(rw: &mut Rewriter, ranks: &[(usize, bool)], variable: OpId) {
    let users: Vec<OpId> = accesses(rw, rw.result(variable, 0)).into_iter().map(|(op, _)| op).collect();
    let rank = |op| rw.parent_block(op).map_or((0, true), |block| ranks[block.index()]);
    let precedes = |a: OpId, b: OpId| rank(a).0 < rank(b).0 || rank(a) == rank(b) && !rank(a).1 && rw.is_before(a, b);
    let last_load =
        users.iter().copied().filter(|&op| rw.kind(op) == ops::LOAD).reduce(|a, b| if precedes(a, b) { b } else { a });
    let is_dead = |&op: &OpId| rw.kind(op) == ops::STORE && last_load.is_none_or(|load| precedes(load, op));
    let dead: Vec<OpId> = users.iter().copied().filter(is_dead).collect();
    dead.into_iter().for_each(|op| rw.erase(op));
}

/// A constant that is the variable's only content, or its first, becomes its initializer.
fn initialize(rw: &mut Rewriter, variable: OpId) -> Option<()> {
    let address = rw.result(variable, 0);
    let entry = rw.entry(rw.root())?;
    let users: Vec<OpId> =
        accesses(rw, address).into_iter().map(|(op, _)| op).filter(|&op| !is_debug_info(rw, op)).collect();
    let mut stores = users.iter().copied().filter(|&op| rw.kind(op) == ops::STORE);
    let only = stores.next().filter(|_| stores.next().is_none() && rw.operands(variable).is_empty());
    let in_entry = users.iter().copied().filter(|&op| rw.parent_block(op) == Some(entry));
    let store = only.or_else(|| in_entry.reduce(|a, b| if rw.is_before(a, b) { a } else { b }))?;
    let &[to, value] = rw.operands(store) else { return None };
    let constant = rw.defining_op(value).filter(|&op| rw.kind(op) == ops::CONSTANT && to == address)?;
    rw.move_op(constant, Point::Start(entry));
    rw.move_op(variable, Point::After(constant));
    rw.set_operands(variable, &[value]);
    rw.erase(store);
    Some(())
}
