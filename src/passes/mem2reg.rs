//! `--mem2reg`, after Cytron et al., "Efficiently Computing Static Single Assignment Form and the Control Dependence
//! Graph" (1991). In place of their renaming walk, a load looks its definition up in a sorted list, and only the block
//! arguments that some load needs are made. So a slot costs in proportion to its accesses, not to the function.
//!
//! For each slot:
//! 1. Its loads and stores are sorted by when a walk of the dominator tree meets them.
//! 2. The blocks with stores, and their iterated dominance frontier, are the blocks where its content changes. Those of
//!    the frontier are *merges*, which may need a block argument (a phi).
//! 3. Each load finds its source: the store before it in its block, or else the nearest change that dominates it.
//! 4. The merges that these sources depend on get arguments. The loads are replaced, and the stores erased.

use smallvec::SmallVec;

use super::sroa::{accesses, slots};
use crate::analysis::Dominance;
use crate::interfaces::{Access, Slot, SlotUser};
use crate::{BlockId, Body, Edge, OpId, Point, Rewriter, Traits, Value};

/// How deep slots may hold the addresses of other slots and still all be promoted in one run.
const INDIRECTION_LIMIT: usize = 8;

/// Turns each [`Slot`] that is only loaded and stored into values and block arguments.
///
/// The stores must be in the slot's own region. Loads may also be in regions inside that.
pub fn mem2reg(rw: &mut Rewriter) {
    let mut slots = slots(rw.view());
    if slots.is_empty() {
        return;
    }
    let mut tree = Tree::new(rw);
    for _ in 0..INDIRECTION_LIMIT {
        let count = slots.len();
        slots.retain(|&op| promote(rw, &mut tree, op).is_none());
        if slots.len() == count {
            break;
        }
    }
}

/// When a walk of the dominator tree enters and leaves a block. Unreachable blocks have the empty span at 0.
type Span = (u32, u32);

/// The dominator tree and the dominance frontiers, which all slots share.
struct Tree {
    spans: Vec<Span>,
    frontiers: Vec<SmallVec<[BlockId; 2]>>,
    /// For each block, the slot that last gave it a place in its list, and that place.
    places: Vec<Option<(u32, usize)>>,
    /// The number of the slot that is being promoted. It spares clearing `places` for each.
    turn: u32,
}

impl Tree {
    fn new(body: &Body) -> Self {
        let dominance = body.analysis::<Dominance>();
        let count = body.block_bound();
        let mut tree = Self {
            spans: vec![(0, 0); count],
            frontiers: vec![SmallVec::new(); count],
            places: vec![None; count],
            turn: 0,
        };
        let entries = body.placed_blocks().filter(|&(block, region)| body.entry(region) == Some(block));
        let (mut steps, mut clock): (Vec<_>, u32) = (entries.map(|(block, _)| (block, true)).collect(), 1);
        while let Some((block, is_entering)) = steps.pop() {
            if !is_entering {
                tree.spans[block.index()].1 = clock;
                continue;
            }
            tree.spans[block.index()].0 = clock;
            clock += 1;
            steps.push((block, false));
            steps.extend(dominance.children(block).rev().map(|child| (child, true)));
            let top = dominance.parent(block);
            for from in body.predecessors(block).filter(|&from| dominance.is_reachable(from)) {
                for runner in std::iter::successors(Some(from), |&runner| dominance.parent(runner)) {
                    if Some(runner) == top || tree.frontiers[runner.index()].last() == Some(&block) {
                        break;
                    }
                    tree.frontiers[runner.index()].push(block);
                }
            }
        }
        tree
    }
}

/// Where a slot's content comes from.
#[derive(Clone, Copy)]
enum Source {
    Initial,
    Store(OpId),
    /// The argument of the block at this place in the list.
    Merge(usize),
}

/// A block in which a slot's content changes.
struct Change {
    block: BlockId,
    last_store: Option<Source>,
    is_merge: bool,
    /// What its argument receives, once a load needs that.
    incoming: Option<Vec<(Edge, Source)>>,
    argument: Option<Value>,
}

/// The content of one slot at the start and end of every block.
struct History {
    changes: Vec<Change>,
    /// From each time of the tree's walk on, the nearest change above.
    nearest: Vec<(u32, Option<usize>)>,
}

impl History {
    /// `stores` has the last store of each block that has one, after any others of that block.
    fn new(tree: &mut Tree, stores: impl Iterator<Item = (BlockId, Source)>) -> Self {
        tree.turn += 1;
        let mut changes: Vec<Change> = Vec::new();
        let Tree { places, turn, frontiers, spans } = tree;
        let mut place = |changes: &mut Vec<Change>, block: BlockId| match places[block.index()] {
            Some((owner, place)) if owner == *turn => place,
            _ => {
                places[block.index()] = Some((*turn, changes.len()));
                changes.push(Change { block, last_store: None, is_merge: false, incoming: None, argument: None });
                changes.len() - 1
            }
        };
        for (block, source) in stores {
            let place = place(&mut changes, block);
            changes[place].last_store = Some(source);
        }
        // The list grows while it is read, which makes this the iterated frontier.
        let mut next = 0;
        while let Some(change) = changes.get(next) {
            for &block in &frontiers[change.block.index()] {
                let place = place(&mut changes, block);
                changes[place].is_merge = true;
            }
            next += 1;
        }
        // The spans of the changes nest like brackets. `open` has those that hold the current time.
        changes.sort_unstable_by_key(|change| spans[change.block.index()].0);
        let mut nearest = vec![(0, None)];
        let mut open = Vec::<usize>::new();
        for place in 0..=changes.len() {
            let start = changes.get(place).map_or(u32::MAX, |change| spans[change.block.index()].0);
            while let Some(done) = open.pop_if(|top| spans[changes[*top].block.index()].1 <= start) {
                nearest.push((spans[changes[done].block.index()].1, open.last().copied()));
            }
            open.push(place);
            nearest.push((start, Some(place)));
        }
        Self { changes, nearest }
    }

    fn nearest(&self, time: u32) -> Option<usize> {
        self.nearest[self.nearest.partition_point(|&(from, _)| from <= time) - 1].1
    }

    fn at_end(&self, time: u32) -> Source {
        let last = |place: usize| self.changes[place].last_store.unwrap_or(Source::Merge(place));
        self.nearest(time).map_or(Source::Initial, last)
    }

    fn at_start(&self, body: &Body, tree: &Tree, block: BlockId) -> Source {
        let time = tree.spans[block.index()].0;
        match self.nearest(time).filter(|&place| self.changes[place].block == block) {
            Some(place) if self.changes[place].is_merge => Source::Merge(place),
            // With no merge here, every way in carries the same content.
            Some(_) => {
                let mut times = body.predecessors(block).map(|from| tree.spans[from.index()].0);
                times.find(|&from| from != 0).map_or(Source::Initial, |from| self.at_end(from))
            }
            None => self.at_end(time),
        }
    }

    /// Works out what each merge that `pending` depends on receives. Gives false if no argument can be passed to one.
    fn need(&mut self, body: &Body, tree: &Tree, mut pending: Vec<Source>, can_merge: bool) -> bool {
        while let Some(source) = pending.pop() {
            let Source::Merge(place) = source else { continue };
            if self.changes[place].incoming.is_some() {
                continue;
            }
            let mut incoming = Vec::new();
            for edge in body.incoming(self.changes[place].block) {
                let branch = body.edge_op(edge);
                let Some(from) = body.parent_block(branch) else { continue };
                if !can_merge || body.has(branch, Traits::UNREGISTERED) {
                    return false;
                }
                incoming.push((edge, self.at_end(tree.spans[from.index()].0)));
            }
            pending.extend(incoming.iter().map(|&(_, source)| source));
            self.changes[place].incoming = Some(incoming);
        }
        true
    }
}

/// A load or store, and the op of the slot's region that is it or holds it.
struct Event {
    op: OpId,
    anchor: OpId,
    block: BlockId,
    hooks: SlotUser,
    is_store: bool,
}

/// Gives `None` if the slot stays.
fn promote(rw: &mut Rewriter, tree: &mut Tree, op: OpId) -> Option<()> {
    let slot = *rw.def(op).interface::<Slot>()?;
    let ty = (slot.content)(rw.view(), op)?;
    let address = rw.result(op, 0);
    let home = rw.parent_block(op)?;
    let can_merge = (slot.can_merge)(rw.view(), ty);
    let is_ordered = rw.parent_op(op).is_none_or(|parent| !rw.is_graph_region(parent, home));
    let users = widen(rw, address, can_merge).filter(|_| is_ordered && tree.spans[home.index()].0 != 0)?;
    let mut events = Vec::with_capacity(users.len());
    let mut notes = Vec::new();
    for (user, hooks, access) in users {
        let is_store = match access {
            Access::Note => {
                notes.push((user, hooks));
                continue;
            }
            Access::Store(value) if rw.ty(value) == ty => true,
            Access::Load if rw.ty(rw.result(user, 0)) == ty => false,
            _ => return None,
        };
        let (anchor, block) = anchor(rw, user, home).filter(|&(anchor, _)| anchor == user || !is_store)?;
        events.push(Event { op: user, anchor, block, hooks, is_store });
    }
    let time = |block: BlockId| tree.spans[block.index()].0;
    events.sort_by(|a, b| {
        let by_place = || rw.is_before(b.anchor, a.anchor).cmp(&rw.is_before(a.anchor, b.anchor));
        (time(a.block), a.block).cmp(&(time(b.block), b.block)).then_with(by_place)
    });
    let stores = events.iter().filter(|event| event.is_store && time(event.block) != 0);
    let stores: Vec<_> = stores.map(|event| (event.block, Source::Store(event.op))).collect();
    let mut history = History::new(tree, [(home, Source::Initial)].into_iter().chain(stores));
    let mut loads = Vec::new();
    for run in events.chunk_by(|a, b| a.block == b.block) {
        let block = run[0].block;
        let mut source = if block == home { Source::Initial } else { history.at_start(rw, tree, block) };
        for event in run {
            if !event.is_store {
                loads.push((event, source));
            } else if tree.spans[block.index()].0 != 0 {
                source = Source::Store(event.op);
            }
        }
    }
    if !history.need(rw, tree, loads.iter().map(|&(_, source)| source).collect(), can_merge) {
        return None;
    }

    let loc = rw.loc(op);
    for change in history.changes.iter_mut().filter(|change| change.incoming.is_some()) {
        let argument = rw.add_arg(change.block, ty, loc);
        change.argument = Some((slot.merged)(rw.at(Point::Start(change.block)).located(loc), op, argument));
    }
    let mut initial = None;
    let mut content = |rw: &mut Rewriter, source| match source {
        Source::Initial => *initial.get_or_insert_with(|| (slot.initial)(rw.before(op), op)),
        Source::Store(store) => stored_value(rw, store, address),
        Source::Merge(place) => history.changes[place].argument.expect("a merge that is needed has an argument"),
    };
    for (load, source) in loads {
        let value = content(rw, source);
        let value = (load.hooks.loaded)(rw.before(load.op), load.op, value);
        rw.replace(load.op, &[value]);
    }
    for &(edge, source) in history.changes.iter().filter_map(|change| change.incoming.as_ref()).flatten() {
        let value = content(rw, source);
        rw.push_edge_arg(edge, value);
    }
    for store in events.iter().filter(|event| event.is_store) {
        for &(note, hooks) in &notes {
            let value = stored_value(rw, store.op, address);
            (hooks.describe)(rw.at(Point::Before(store.op)), note, value);
        }
        rw.erase(store.op);
    }
    notes.into_iter().for_each(|(note, _)| rw.erase(note));
    rw.erase(op);
    Some(())
}

/// The slot's users, once those that reach a part of it have become loads and stores of the whole.
fn widen(rw: &mut Rewriter, address: Value, is_allowed: bool) -> Option<Vec<(OpId, SlotUser, Access)>> {
    let users = accesses(rw.view(), address)?;
    let partial = || users.iter().filter(|(.., access)| matches!(access, Access::Part(_) | Access::Within));
    if partial().next().is_none() {
        return Some(users);
    }
    if !is_allowed || !partial().all(|&(op, hooks, _)| (hooks.can_widen)(rw.view(), op, address)) {
        return None;
    }
    partial().for_each(|&(op, hooks, _)| (hooks.widen)(rw.before(op), op, address));
    accesses(rw.view(), address)
}

/// The op in the region of `home` that is `op` or holds it, and its block. An unregistered op might run its regions
/// at any later time, so it gives none.
fn anchor(body: &Body, op: OpId, home: BlockId) -> Option<(OpId, BlockId)> {
    let around = std::iter::successors(Some(op), |&op| body.parent_op(op));
    let mut known = around.take_while(|&outer| !body.has(outer, Traits::UNREGISTERED));
    known.find_map(|op| Some((op, body.parent_block(op).filter(|&b| body.block_region(b) == body.block_region(home))?)))
}

/// Asked anew each time, because what a store stores may be a load that has since been replaced.
fn stored_value(rw: &Rewriter, store: OpId, address: Value) -> Value {
    match rw.def(store).interface::<SlotUser>().and_then(|hooks| (hooks.access)(rw.view(), store, address)) {
        Some(Access::Store(value)) => value,
        _ => unreachable!("a store stays a store"),
    }
}
