//! Merges blocks that do the same, as `--canonicalize` does. O(ops).
//!
//! Blocks are taken after their successors, so one pass also finds those that become equal as their successors merge.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::spell_loosely;
use crate::analysis::Cfg;
use crate::{BlockId, Body, Edge, OpId, RegionId, Rewriter, Traits, Type, Value, View, builtin};

/// Which blocks [`merge_blocks`] takes to do the same.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum BlockMerging {
    /// Those that have the same ops on the same values.
    Equal,
    /// Also those that differ in numbers from outside, which become block arguments.
    Similar,
}

/// An operand of an op, or an argument that an edge passes.
#[derive(Clone, Copy)]
enum Place {
    Operand(OpId, usize),
    Passed(Edge, usize),
}

/// The block that stays of several that do the same.
struct Survivor {
    block: BlockId,
    /// Where it may differ from the others.
    places: Vec<Place>,
    /// The indices of the places that it has been given arguments for, in the order of those.
    parameters: Vec<usize>,
}

/// Keeps one of each set of blocks that do the same, and says whether there were any.
///
/// A block stays if it has regions or convergent ops, or if its values are used elsewhere. So do all blocks of a body
/// whose ops [name blocks](Traits::LABELS). Calls and unknown ops count as convergent only in a dialect's own kind of
/// module, such as one of kernels.
pub fn merge_blocks(rw: &mut Rewriter, merging: BlockMerging) -> bool {
    let is_on_device =
        |(outer, op): (View, OpId)| outer.has(op, Traits::SYMBOL_TABLE) && outer.kind(op) != builtin::MODULE;
    let calls_converge = std::iter::successors(rw.owner(), |(outer, _)| outer.owner()).any(is_on_device);
    let body: &mut Body = rw;
    let is_third = |&(block, region): &(BlockId, RegionId)| body.blocks(region).nth(2) == Some(block);
    let mut regions = Vec::from_iter(body.placed_blocks().filter(is_third).map(|(_, region)| region));
    if regions.is_empty() || body.walk().any(|op| body.has(op, Traits::LABELS)) {
        return false;
    }
    let is_fixed = |op| body.has(op, Traits::FIXED_BLOCKS) || body.has(op, Traits::VERBATIM);
    regions.retain(|&region| !body.region_owner(region).is_some_and(is_fixed));
    let version = body.version();
    for region in regions {
        merge_in(body, region, merging, calls_converge);
    }
    body.version() != version
}

fn merge_in(body: &mut Body, region: RegionId, merging: BlockMerging, calls_converge: bool) {
    let cfg = Cfg::new(body, region);
    let blocks = Vec::from_iter(cfg.graph().reverse_post_order().into_iter().skip(1).map(|node| cfg.block(node)));
    let mut survivors = FxHashMap::default();
    for block in blocks.into_iter().rev() {
        if !may_merge(body, block, calls_converge) {
            continue;
        }
        let takes_arguments = merging == BlockMerging::Similar
            && body.predecessors(block).all(|predecessor| predecessor != block)
            && body.incoming(block).all(|edge| !body.has(body.edge_op(edge), Traits::UNREGISTERED));
        let may_differ = |op, value| takes_arguments && may_become_argument(body, block, op, value);
        let Some(spelling) = spell_loosely(body, vec![block], may_differ) else { continue };
        let places = places(body, block, may_differ);
        match survivors.entry(spelling) {
            Entry::Vacant(entry) => _ = entry.insert(Survivor { block, places, parameters: Vec::new() }),
            Entry::Occupied(entry) => entry.into_mut().absorb(body, block, &places),
        }
    }
}

fn may_merge(body: &Body, block: BlockId, calls_converge: bool) -> bool {
    let is_opaque = |op| body.def(op).is_call() || body.has(op, Traits::UNREGISTERED);
    let is_convergent = |op| match is_opaque(op) {
        true => calls_converge,
        false => !body.has(op, Traits::TERMINATOR) && body.own_effects(op).contains(Traits::CONVERGENT),
    };
    let is_plain = |op| body.regions(op).is_empty() && !is_convergent(op);
    let mut values = body.args(block).iter().copied().chain(body.ops(block).flat_map(|op| body.results(op)));
    body.ops(block).all(is_plain)
        && values.all(|value| body.users(value).all(|user| body.parent_block(user) == Some(block)))
}

/// Not every dialect can pass a pointer to a block, and some ops need an operand to be a constant.
fn may_become_argument(body: &Body, block: BlockId, user: OpId, value: Value) -> bool {
    let element = body.ty(value).element(body.cx());
    let is_number = element == Type::INDEX || element.bit_width(body.cx()).is_some();
    let definition = body.defining_op(value);
    let is_constant = definition.is_some_and(|op| body.has(op, Traits::CONSTANT));
    let takes_any =
        [Traits::ELEMENTWISE, Traits::TERMINATOR, Traits::UNREGISTERED].iter().any(|&it| body.has(user, it))
            || body.def(user).is_call();
    let is_passable = definition.is_none_or(|op| body.edges(op).is_empty());
    body.defining_block(value) != Some(block) && is_number && is_passable && (takes_any || !is_constant)
}

/// The places of a block at which `may_differ` holds.
fn places(body: &Body, block: BlockId, may_differ: impl Fn(OpId, Value) -> bool) -> Vec<Place> {
    let mut places = Vec::new();
    for op in body.ops(block) {
        let operands = (0..body.operands(op).len()).map(|index| Place::Operand(op, index));
        let passed_by = |&edge: &Edge| (0..body.edge_args(edge).len()).map(move |index| Place::Passed(edge, index));
        let all = operands.chain(body.edges(op).iter().flat_map(passed_by));
        places.extend(all.filter(|place| may_differ(op, place.value(body))));
    }
    places
}

impl Place {
    fn value(self, body: &Body) -> Value {
        match self {
            Self::Operand(op, index) => body.operand(op, index),
            Self::Passed(edge, index) => body.edge_args(edge)[index],
        }
    }

    fn set(self, body: &mut Body, value: Value) {
        match self {
            Self::Operand(op, index) => body.set_operand(op, index, value),
            Self::Passed(edge, index) => body.set_edge_arg(edge, index, value),
        }
    }
}

impl Survivor {
    /// Sends all that leads to `other` here, and erases it. `places` are its counterparts of this block's.
    fn absorb(&mut self, body: &mut Body, other: BlockId, places: &[Place]) {
        let taken = FxHashSet::from_iter(self.parameters.iter().copied());
        for (index, (&own, &theirs)) in self.places.iter().zip(places).enumerate() {
            let value = own.value(body);
            if taken.contains(&index) || value == theirs.value(body) {
                continue;
            }
            let argument = body.add_arg(self.block, body.ty(value), body.value_loc(value));
            for edge in Vec::from_iter(body.incoming(self.block)) {
                body.push_edge_arg(edge, value);
            }
            own.set(body, argument);
            self.parameters.push(index);
        }
        let passed = Vec::from_iter(self.parameters.iter().map(|&index| places[index].value(body)));
        for edge in Vec::from_iter(body.incoming(other)) {
            body.set_target(edge, self.block);
            passed.iter().for_each(|&value| body.push_edge_arg(edge, value));
        }
        // As in mlir-opt, the block that stays stands where the first of them stood.
        if let Some(region) = body.block_region(other).filter(|_| other.index() < self.block.index()) {
            body.move_block(self.block, region, Some(other));
        }
        body.erase_block(other);
    }
}
