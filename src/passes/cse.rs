//! `--cse`: value numbering down the dominator tree. O(ops).
//!
//! One hash table holds the latest op of each shape. An equal op is replaced by it if its block is still *open*, which
//! means that the walk is below it in the tree. So leaving a block needs no removal from the table.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::debug_info::Stripper;
use super::spelling::{Token, spell};
use crate::analysis::Dominance;
use crate::ir::DeadOps;
use crate::{Attr, BlockId, Body, OpId, RegionId, Rewriter, Traits, Value};

/// An op that holds more ops with regions than this is not looked into, or each level of a nest would read all below it.
const MAX_NESTED: usize = 64;

/// Replaces each op by an equal one that dominates it, and erases ops that are dead.
///
/// An op that reads memory or is convergent is replaced only from within its block, if nothing between them writes.
pub fn cse(rw: &mut Rewriter) {
    let Some(entry) = rw.entry(rw.root()) else { return };
    let mut numbering = Numbering {
        dominance: rw.placed_blocks().any(|(block, _)| rw.next_block(block).is_some()).then(|| rw.analysis()),
        stripper: Stripper::new(rw.cx()),
        known: Vec::with_capacity(rw.op_count()),
        by_hash: HashTable::with_capacity(rw.op_count()),
        is_open: vec![false; rw.block_bound()],
        last_write: vec![None; rw.block_bound()],
        steps: vec![Step::Enter(entry, None)],
        dead: Vec::new(),
    };
    while let Some(step) = numbering.steps.pop() {
        numbering.take(rw, step);
    }
    let mut dead = DeadOps::default();
    for op in numbering.dead {
        if !rw.is_erased(op) && dead.is_dead(rw, op) {
            rw.erase(op);
        }
    }
}

/// The nearest unregistered op around. It might be isolated, so no value is brought into it.
type Scope = Option<OpId>;

enum Step {
    Enter(BlockId, Scope),
    /// This op and the rest of its block.
    From(OpId, Scope),
    /// An op whose regions are done.
    Finish(OpId, Scope),
    Leave(BlockId),
}

struct Known {
    hash: u64,
    op: OpId,
    attrs: Attr,
    scope: Scope,
}

struct Numbering {
    /// `None` if no region has several blocks.
    dominance: Option<std::sync::Arc<Dominance>>,
    stripper: Stripper,
    /// The latest op of each shape. One whose block is no longer open will never dominate again.
    known: Vec<Known>,
    /// Indices into `known`. This is read at random places, so the smaller it is, the more of it stays in the cache.
    by_hash: HashTable<u32>,
    is_open: Vec<bool>,
    last_write: Vec<Option<OpId>>,
    steps: Vec<Step>,
    dead: Vec<OpId>,
}

impl Numbering {
    fn take(&mut self, body: &mut Body, step: Step) {
        match step {
            Step::Enter(block, scope) => {
                self.is_open[block.index()] = true;
                self.steps.push(Step::Leave(block));
                if let Some(dominance) = &self.dominance {
                    self.steps.extend(dominance.children(block).rev().map(|child| Step::Enter(child, scope)));
                }
                self.steps.extend(body.first_op(block).map(|op| Step::From(op, scope)));
            }
            Step::From(mut op, scope) => {
                while body.regions(op).is_empty() {
                    let next = body.next_op(op);
                    self.number(body, op, scope);
                    let Some(next) = next else { return };
                    op = next;
                }
                self.steps.extend(body.next_op(op).map(|next| Step::From(next, scope)));
                self.steps.push(Step::Finish(op, scope));
                if body.has(op, Traits::VERBATIM) {
                    return;
                }
                let inside = if body.has(op, Traits::UNREGISTERED) { Some(op) } else { scope };
                let entries = body.regions(op).iter().rev().filter_map(|&region| body.entry(region));
                self.steps.extend(entries.map(|entry| Step::Enter(entry, inside)));
            }
            Step::Finish(op, scope) => self.number(body, op, scope),
            Step::Leave(block) => self.is_open[block.index()] = false,
        }
    }

    fn number(&mut self, body: &mut Body, op: OpId, scope: Scope) {
        let Some(block) = body.parent_block(op).filter(|_| body.edges(op).is_empty()) else { return };
        if !body.regions(op).is_empty()
            && body.walk_op(op).filter(|&op| !body.regions(op).is_empty()).nth(MAX_NESTED).is_some()
        {
            self.last_write[block.index()] = Some(op);
            if body.results(op).all(|value| !body.has_uses(value)) {
                self.dead.push(op);
            }
            return;
        }
        let effects = body.effects(op);
        if effects.intersects(Traits::WRITES | Traits::FREES) {
            self.last_write[block.index()] = Some(op);
            return;
        }
        if body.is_dead(op) {
            return self.dead.push(op);
        }
        if effects.contains(Traits::ALLOCATES) || body.results(op).len() == 0 || body.has(op, Traits::ISOLATED) {
            return;
        }
        let Some(contents) = spell_regions(body, op) else { return };
        let attrs = self.stripper.strip(body.cx(), body.attrs(op));
        let operands = ordered_operands(body, op);
        let mut hasher = FxHasher::default();
        (body.def_index(op), attrs, body.ty(body.result(op, 0))).hash(&mut hasher);
        operands.0.iter().flatten().for_each(|value| value.hash(&mut hasher));
        operands.1.iter().for_each(|value| value.hash(&mut hasher));
        scope.iter().for_each(|op| op.hash(&mut hasher));
        contents.iter().for_each(|token| token.hash(&mut hasher));
        let new = Known { hash: hasher.finish(), op, attrs, scope };
        let types = |op| body.results(op).map(|value| body.ty(value));
        let known = &self.known;
        let is_equal = |&index: &u32| {
            let old = &known[index as usize];
            (old.hash, old.attrs, old.scope, body.kind(old.op)) == (new.hash, attrs, scope, body.kind(op))
                && !body.is_erased(old.op)
                && ordered_operands(body, old.op) == operands
                && types(old.op).eq(types(op))
                && spell_regions(body, old.op).as_ref() == Some(&contents)
        };
        let old = match self.by_hash.entry(new.hash, is_equal, |&index| known[index as usize].hash) {
            Entry::Occupied(entry) => &mut self.known[*entry.get() as usize],
            Entry::Vacant(entry) => {
                entry.insert(known.len() as u32);
                return self.known.push(new);
            }
        };
        let is_valid = body.parent_block(old.op).is_some_and(|home| {
            if effects.intersects(Traits::READS | Traits::CONVERGENT) {
                home == block && self.last_write[block.index()].is_none_or(|write| body.is_before(write, old.op))
            } else if !body.def(op).declared().parents.is_empty() {
                // What such an op gives may depend on the op that it is in, as a loop's index does.
                home == block
            } else {
                self.is_open[home.index()]
            }
        });
        if is_valid {
            body.replace(op, &body.results(old.op).collect::<SmallVec<[Value; 4]>>());
        } else {
            *old = new;
        }
    }
}

/// The first two operands, in a fixed order if they may trade places, and the others.
#[inline(always)]
fn ordered_operands(body: &Body, op: OpId) -> (Option<[Value; 2]>, &[Value]) {
    match *body.operands(op) {
        [a, b, ref rest @ ..] if body.has(op, Traits::COMMUTATIVE) => (Some([a.min(b), a.max(b)]), rest),
        [a, b, ref rest @ ..] => (Some([a, b]), rest),
        ref few => (None, few),
    }
}

/// What the op's regions hold; `None` if that cannot be compared.
#[inline(always)]
fn spell_regions(body: &Body, op: OpId) -> Option<Vec<Token>> {
    if body.regions(op).is_empty() { Some(Vec::new()) } else { spell_all(body, body.regions(op)) }
}

#[inline(never)]
fn spell_all(body: &Body, regions: &[RegionId]) -> Option<Vec<Token>> {
    let mut tokens = spell(body, regions.iter().flat_map(|&region| body.blocks(region)).collect())?;
    tokens.extend(regions.iter().map(|&region| Token::Region(body.blocks(region).count())));
    Some(tokens)
}
