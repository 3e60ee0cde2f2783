//! What the inliner needs to know of the places in a function: how deep they nest, and whether they run repeatedly.

use rustc_hash::FxHashMap;

use crate::analysis::Cfg;
use crate::interfaces::{CallSite, Callable, InlineIf, RegionBranch, Slot, callee_of};
use crate::{BlockId, Body, OpId, OpKind, RegionId, Traits, View};

/// Where a call stands.
#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    pub site: CallSite,
    /// How many regions and constructs hold it.
    pub nesting: usize,
    /// Whether it may run more than once before its function returns.
    pub may_repeat: bool,
}

impl Surroundings {
    /// Where a call stands once its function has been inlined at `outer`.
    pub(super) fn inside(self, outer: Self) -> Self {
        Self {
            site: self.site.max(outer.site),
            nesting: self.nesting + outer.nesting,
            may_repeat: self.may_repeat || outer.may_repeat,
        }
    }
}

#[derive(Default)]
pub(super) struct Survey {
    pub calls: FxHashMap<OpId, Surroundings>,
    /// The nesting of the deepest op.
    pub nesting: usize,
    /// The slots that take new stack memory each time they run.
    pub slots: Vec<OpId>,
    /// Whether one of those has a dynamic size or may run repeatedly, so that it cannot move to an entry block.
    pub has_pinned_slot: bool,
    /// What each kind of op in the function asks of the place of a call.
    pub conditions: FxHashMap<OpKind, InlineIf>,
}

impl Survey {
    /// `sites` has the calls that are not [`CallSite::Free`].
    pub(super) fn new(body: &Body, hooks: &Callable, sites: Vec<(OpId, CallSite)>) -> Self {
        let sites: FxHashMap<OpId, CallSite> = sites.into_iter().collect();
        let mut nesting = (hooks.nesting)(body);
        let mut may_repeat = vec![false; body.block_bound()];
        if !hooks.has_static_slots {
            note_repeats(body, body.root(), false, &mut may_repeat);
        }
        let mut survey = Self::default();
        for op in body.walk() {
            let Some(home) = body.parent_block(op).map(|block| block.index()) else { continue };
            survey.nesting = survey.nesting.max(nesting[home] + usize::from(!body.regions(op).is_empty()));
            for &region in body.regions(op) {
                for block in body.blocks(region) {
                    nesting[block.index()] = nesting[home] + 1;
                }
                note_repeats(body, region, may_repeat[home] || body.has(op, Traits::LOOP), &mut may_repeat);
            }
            if let Some(&condition) = body.def(op).interface::<InlineIf>() {
                survey.conditions.insert(body.kind(op), condition);
            }
            if callee_of(View::new(body), op).is_some() {
                let site = sites.get(&op).copied().unwrap_or(CallSite::Free);
                survey.calls.insert(op, Surroundings { site, nesting: nesting[home], may_repeat: may_repeat[home] });
            } else if !hooks.has_static_slots && body.def(op).interface::<Slot>().is_some() {
                survey.slots.push(op);
                survey.has_pinned_slot |= may_repeat[home] || !body.operands(op).is_empty();
            }
        }
        survey
    }
}

/// Notes which blocks of a region may run repeatedly. If it has a cycle anywhere, all but its entry count.
fn note_repeats(body: &Body, region: RegionId, region_repeats: bool, may_repeat: &mut [bool]) {
    let has_cycle = has_cycle(body, region);
    for (position, block) in body.blocks(region).enumerate() {
        may_repeat[block.index()] = region_repeats || has_cycle && position > 0;
    }
}

fn has_cycle(body: &Body, region: RegionId) -> bool {
    if body.blocks(region).nth(1).is_none() {
        return false;
    }
    let cfg = Cfg::new(body, region);
    let mut is_passed = vec![false; cfg.graph().nodes()];
    cfg.graph().reverse_post_order().into_iter().any(|node| {
        is_passed[node as usize] = true;
        cfg.graph().successors(node).iter().any(|&next| is_passed[next as usize])
    })
}

/// The block, outside all the loops around a call, to which the slots of its callee can move. There is none inside a
/// parallel loop, whose iterations must not share memory.
pub(super) fn home_for_slots(body: &Body, call: OpId) -> Option<BlockId> {
    let is_sequential = |op| body.def(op).interface::<RegionBranch>().is_some();
    let ancestors = || std::iter::successors(body.parent_op(call), |&op| body.parent_op(op));
    if ancestors().any(|op| body.has(op, Traits::LOOP) && !is_sequential(op)) {
        return None;
    }
    let outermost = ancestors().take_while(|&op| is_sequential(op)).last().unwrap_or(call);
    body.entry(body.block_region(body.parent_block(outermost)?)?)
}
