//! Gives a load the value that was last stored to its place or loaded from it, and drops stores that change nothing.
//!
//! Memory is divided into a few alias classes, and the writes to each form a list that runs up the dominator tree, with a
//! fence wherever other paths join that may have written. A load searches a bounded part of one list.
//! This is a coarse form of memory SSA, in which a fence stands for a phi or for a write to an unknown place.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::analysis::Dominance;
use spirula::{BlockId, NewOp, OpId, Rewriter, Traits, Value, View};
use spirula_spirv::{
    Decoration, PointerType, StorageClass, attrs, can_merge, is_access_chain, is_debug_info, keys, must_feed_access,
    ops, types,
};

use super::places::{Index, Memory, Place, Root, Sharing, Space, may_be_out_of_buffer, number};

/// One for each [`Space`], and the rest shared among local variables.
const CLASSES: usize = 32;
const NOT_LOCAL: u32 = (1 << Space::COUNT) - 1;
/// How many stores to other places a load looks past.
const SEARCH: usize = 32;

/// A write's place in [`Forwarder::writes`]. The first stands for the start of the function.
type Version = u32;

enum Write {
    Fence,
    Store { op: OpId, place: Place, before: Version },
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    root: usize,
    path: SmallVec<[Index; 3]>,
    version: Version,
    marks: Marks,
}

/// What two loads must agree in for one to stand for the other.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Marks {
    is_relaxed: bool,
    is_non_uniform: bool,
    feeds_invariant: bool,
}

#[derive(Default)]
struct Forwarder {
    memory: Memory,
    writes: Vec<Write>,
    latest: [Version; CLASSES],
    loads: FxHashMap<Key, OpId>,
}

pub(crate) fn forward_memory(rw: &mut Rewriter) {
    let Some(entry) = rw.entry(rw.root()) else { return };
    let dominance = rw.analysis::<Dominance>();
    let mut order = Vec::new();
    let mut pending = vec![entry];
    while let Some(block) = pending.pop() {
        order.push(block);
        pending.extend(dominance.children(block).rev());
    }
    let mut forwarder = Forwarder { writes: vec![Write::Fence], ..Forwarder::default() };
    let fences = forwarder.fences(rw.view(), &dominance, &order);
    let mut above: Vec<(BlockId, [Version; CLASSES])> = Vec::new();
    for block in order {
        while above.pop_if(|(top, _)| dominance.parent(block) != Some(*top)).is_some() {}
        forwarder.latest = above.last().map_or([0; CLASSES], |&(_, latest)| latest);
        forwarder.fence(fences[block.index()]);
        let mut next = rw.first_op(block);
        while let Some(op) = next {
            next = rw.next_op(op);
            match rw.kind(op) {
                ops::LOAD => forwarder.load(rw, &dominance, op),
                ops::STORE => forwarder.store(rw, &dominance, op),
                _ => forwarder.fence(if may_write(rw.view(), op) { NOT_LOCAL } else { 0 }),
            }
        }
        above.push((block, forwarder.latest));
    }
}

/// For an op that is no load or store.
fn may_write(view: View, op: OpId) -> bool {
    !view.has(op, Traits::NO_EFFECT)
        && view.effects(op).intersects(Traits::WRITES | Traits::FREES)
        && !is_debug_info(&view, op)
}

fn alias_class(root: Root) -> usize {
    match (root.sharing, root.space) {
        (Sharing::Local, _) => Space::COUNT + root.id % (CLASSES - Space::COUNT),
        (_, space) => space.unwrap_or(Space::Device) as usize,
    }
}

impl Forwarder {
    /// The classes that an op may write. A volatile access orders those around it too.
    fn written(&mut self, view: View, op: OpId) -> u32 {
        if !matches!(view.kind(op), ops::LOAD | ops::STORE) {
            return if may_write(view, op) { NOT_LOCAL } else { 0 };
        }
        match self.memory.root_of_access(view, op) {
            Root { sharing: Sharing::Volatile, .. } => NOT_LOCAL,
            root if view.kind(op) == ops::STORE => 1 << alias_class(root),
            _ => 0,
        }
    }

    /// For each block, the classes that may be written on the way to it from the end of its immediate dominator.
    /// It gathers the writes from each predecessor of a join up the dominator tree, until nothing changes.
    fn fences(&mut self, view: View, dominance: &Dominance, order: &[BlockId]) -> Vec<u32> {
        let (mut own, mut fences) = (vec![0; view.block_bound()], vec![0; view.block_bound()]);
        if order.len() == 1 {
            return fences;
        }
        for &block in order {
            own[block.index()] = view.ops(block).fold(0, |classes, op| classes | self.written(view, op));
        }
        let joins: Vec<BlockId> =
            order.iter().copied().filter(|&block| view.incoming(block).nth(1).is_some()).collect();
        let (mut seen, mut turn, mut has_changed) = (vec![0_usize; view.block_bound()], 0, true);
        while std::mem::take(&mut has_changed) {
            for &join in &joins {
                turn += 1;
                let top = dominance.parent(join);
                let mut classes = fences[join.index()];
                for from in view.predecessors(join).filter(|&from| dominance.is_reachable(from)) {
                    let between = std::iter::successors(Some(from), |&block| dominance.parent(block));
                    let is_new = |block: &BlockId| {
                        Some(*block) != top && std::mem::replace(&mut seen[block.index()], turn) != turn
                    };
                    between.take_while(is_new).for_each(|block| classes |= own[block.index()] | fences[block.index()]);
                }
                has_changed |= std::mem::replace(&mut fences[join.index()], classes) != classes;
            }
        }
        fences
    }

    fn fence(&mut self, classes: u32) {
        if classes != 0 {
            let version = self.writes.len() as Version;
            self.writes.push(Write::Fence);
            (0..CLASSES).filter(|class| classes >> class & 1 == 1).for_each(|class| self.latest[class] = version);
        }
    }

    /// The last write that may have changed the place.
    fn version(&self, place: &Place) -> Version {
        let mut version =
            if place.root.sharing == Sharing::Constant { 0 } else { self.latest[alias_class(place.root)] };
        for _ in 0..SEARCH {
            match &self.writes[version as usize] {
                Write::Store { place: other, before, .. } if !other.may_overlap(place) => version = *before,
                _ => break,
            }
        }
        version
    }

    /// A value that the place, or one around it, is known to hold at `op`; and how long the path to that one is.
    fn known(
        &self,
        view: View,
        dominance: &Dominance,
        op: OpId,
        place: &Place,
        key: &mut Key,
    ) -> Option<(Value, usize)> {
        if let Write::Store { op: store, place: stored, .. } = &self.writes[key.version as usize]
            && stored.covers(place)
            && place.path[stored.path.len()..].iter().all(|index| index.base.is_none())
            && !key.marks.is_non_uniform
            && !view.defining_op(view.operand(*store, 1)).is_some_and(|def| must_feed_access(view, def))
            && (view.kind(op) == ops::STORE || !may_be_out_of_buffer(&view, view.operand(op, 0)))
        {
            return Some((view.operand(*store, 1), stored.path.len()));
        }
        loop {
            let dominates = |load: OpId| {
                view.parent_block(load).zip(view.parent_block(op)).is_some_and(|(a, b)| dominance.dominates(a, b))
            };
            if let Some(&load) = self.loads.get(key).filter(|&&load| dominates(load)) {
                return Some((view.result(load, 0), key.path.len()));
            }
            // A load of the composite around the place will do too.
            key.path.pop().filter(|index| index.base.is_none() && !key.marks.is_non_uniform)?;
        }
    }

    fn load(&mut self, rw: &mut Rewriter, dominance: &Dominance, op: OpId) {
        let place = self.memory.place(rw.view(), op);
        if place.root.sharing == Sharing::Volatile {
            return self.fence(NOT_LOCAL);
        }
        let marks = Marks {
            is_relaxed: Decoration::RelaxedPrecision.is_in(rw.cx(), rw.attrs(op)),
            is_non_uniform: Decoration::NonUniform.is_in(rw.cx(), rw.attrs(op)),
            feeds_invariant: rw.attr(op, keys::FEEDS_INVARIANT).is_some(),
        };
        let mut key = Key { root: place.root.id, path: place.path.clone(), version: self.version(&place), marks };
        let mut known = self.known(rw.view(), dominance, op, &place, &mut key);
        if known.is_none()
            && place.root.sharing == Sharing::Constant
            && !marks.is_non_uniform
            && let Some(whole) = load_whole_input(rw, op)
        {
            self.loads.insert(Key { path: SmallVec::new(), ..key }, whole);
            known = Some((rw.result(whole, 0), 0));
        }
        match known.and_then(|(whole, depth)| part_of(rw, op, whole, &place.path[depth..])) {
            Some(value) => rw.replace(op, &[value]),
            None => _ = self.loads.insert(Key { path: place.path, ..key }, op),
        }
    }

    fn store(&mut self, rw: &mut Rewriter, dominance: &Dominance, op: OpId) {
        let place = self.memory.place(rw.view(), op);
        if place.root.sharing == Sharing::Volatile {
            return self.fence(NOT_LOCAL);
        }
        let mut key = Key {
            root: place.root.id,
            path: place.path.clone(),
            version: self.version(&place),
            marks: Marks::default(),
        };
        // What another stage reads of an output is defined only once it is stored.
        let holds_it =
            self.known(rw.view(), dominance, op, &place, &mut key) == Some((rw.operand(op, 1), place.path.len()));
        if holds_it && place.root.space != Some(Space::Output) {
            return rw.erase(op);
        }
        let before = std::mem::replace(&mut self.latest[alias_class(place.root)], self.writes.len() as Version);
        self.writes.push(Write::Store { op, place, before });
    }
}

/// For a load of one lane of an input vector, builds a load of the vector, which then serves its other lanes too.
fn load_whole_input(rw: &mut Rewriter, load: OpId) -> Option<OpId> {
    let chain = rw.defining_op(rw.operand(load, 0)).filter(|&op| is_access_chain(rw, op))?;
    let &[variable, lane] = rw.operands(chain) else { return None };
    let pointer =
        PointerType::of(rw.cx(), rw.ty(variable)).filter(|pointer| pointer.storage_class() == StorageClass::Input)?;
    let vector = pointer.pointee();
    let lane = number(rw, lane)?;
    let is_wanted = vector.shape(rw.cx()).is_some_and(|shape| lane < shape[0] as u64)
        && rw.defining_op(variable).is_some_and(|op| rw.kind(op) == ops::ADDRESS_OF)
        && rw.attr(load, "memory_access").is_none()
        && can_merge(rw.view(), vector);
    let new = NewOp::new(ops::LOAD).attrs(rw.attrs(load).with(rw.cx(), keys::NAME, None)).operands(&[variable]);
    is_wanted.then(|| rw.before(load).build(new.result(vector)))
}

/// What a load gives, if the place that `path` leads to it from holds `whole`.
fn part_of(rw: &mut Rewriter, load: OpId, whole: Value, path: &[Index]) -> Option<Value> {
    let cx = rw.cx();
    let wanted = rw.ty(rw.result(load, 0));
    if path.is_empty() {
        return (rw.ty(whole) == wanted).then_some(whole);
    }
    let (mut ty, mut indices) = (rw.ty(whole), SmallVec::<[u32; 4]>::new());
    for index in path {
        let count = types::element_count(cx, ty).filter(|_| index.base.is_none())?;
        indices.push(u32::try_from(index.offset).ok().filter(|&index| (index as usize) < count)?);
        ty = types::element(cx, ty, index.offset as usize)?;
    }
    let relaxed = Decoration::RelaxedPrecision.key();
    let new = NewOp::new(ops::COMPOSITE_EXTRACT)
        .attr("indices", attrs::words(cx, &indices))
        .attr(relaxed, rw.attr(load, relaxed));
    (ty == wanted && can_merge(rw.view(), rw.ty(whole)))
        .then(|| rw.before(load).value(new.operands(&[whole]).result(ty)))
}
