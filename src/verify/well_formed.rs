//! What holds of all IR, whatever its dialects: terminators, edges, dominance and unique symbols.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{Accepted, Level, signature};
use crate::analysis::Dominance;
use crate::{BlockId, Error, OpId, RegionId, Result, Traits, Value, View, ensure};

struct Checker<'a> {
    view: View<'a>,
    level: Level,
    /// The first block of the body, which dominates all the others.
    entry: Option<BlockId>,
    dominance: OnceCell<Dominance>,
    /// The ops that the walk went into, outermost first. Those that it has left are dropped only when it matters.
    entered: Vec<OpId>,
    /// For each region that holds one of `entered`, that op.
    entered_in: FxHashMap<RegionId, OpId>,
}

/// Checks one body, and lists the ops whose own verifiers are still to run.
#[inline(never)]
pub(super) fn verify(view: View, level: Level, accepted: &Accepted, hooked: &mut Vec<OpId>) -> Result<()> {
    let entry = view.entry(view.root());
    let dominance = OnceCell::new();
    let mut checker = Checker { view, level, entry, dominance, entered: Vec::new(), entered_in: FxHashMap::default() };
    if let Some((outer, owner)) = view.owner() {
        checker.region(view.root(), outer, owner)?;
        if outer.has(owner, Traits::SYMBOL_TABLE) {
            checker.symbols()?;
        }
    }
    let shortcuts = view.cx().shortcuts();
    for op in view.walk() {
        let has_hook = signature::verify(&view, op, level, accepted)?;
        if !(shortcuts && checker.is_plainly_placed(op)) {
            checker.op(op)?;
        }
        if has_hook && level == Level::Typed && !view.has(op, Traits::ISOLATED) {
            hooked.push(op);
        }
    }
    Ok(())
}

fn region_of(view: View, op: OpId) -> Option<RegionId> {
    view.block_region(view.parent_block(op)?)
}

impl Checker<'_> {
    /// A shortcut for an op with no regions or successors, whose operands come from its own block or the entry block.
    /// It accepts nothing that [`op`](Self::op) refuses.
    #[inline(always)]
    fn is_plainly_placed(&self, op: OpId) -> bool {
        let body = self.view.body();
        let block = body.parent_block(op);
        body.edges(op).is_empty()
            && body.regions(op).is_empty()
            && !body.has(op, Traits::TERMINATOR)
            && !body.has(op, Traits::SYMBOL)
            && body.operands(op).iter().all(|&value| self.is_plainly_available(op, block, value))
    }

    #[inline(never)]
    fn op(&mut self, op: OpId) -> Result<()> {
        let view = self.view;
        let block = view.parent_block(op);
        let parent = view.parent_op(op);
        while let Some(left) = self.entered.pop_if(|last| Some(*last) != parent) {
            if let Some(region) = region_of(view, left) {
                self.entered_in.remove(&region);
            }
        }
        for (index, &value) in view.operands(op).iter().enumerate() {
            self.operand(op, block, index, value)?;
        }
        let is_last = view.next_op(op).is_none();
        ensure!(
            view,
            op,
            is_last || !view.has(op, Traits::TERMINATOR),
            "must be the last operation in the parent block"
        );
        if view.has(op, Traits::SYMBOL) && view.symbol_name(op).is_some() {
            let may_hold = |(outer, parent): (View, OpId)| {
                outer.has(parent, Traits::SYMBOL_TABLE) || outer.has(parent, Traits::UNREGISTERED)
            };
            ensure!(view, op, view.parent(op).is_none_or(may_hold), "symbol's parent must have the SymbolTable trait");
        }
        if !view.edges(op).is_empty() {
            let may_branch = is_last || view.has(op, Traits::LABELS);
            ensure!(view, op, may_branch, "has block successors, and so must terminate its parent block");
            self.edges(op, block)?;
        }
        if !view.regions(op).is_empty() {
            self.entered.push(op);
            self.entered_in.extend(region_of(view, op).map(|region| (region, op)));
        }
        view.regions(op).iter().try_for_each(|&region| self.region(region, view, op))
    }

    #[inline(always)]
    fn is_plainly_available(&self, op: OpId, block: Option<BlockId>, value: Value) -> bool {
        let body = self.view.body();
        let home = body.defining_block(value);
        let Some(def) = body.defining_op(value) else { return home == block || home == self.entry };
        if home == block {
            return body.is_before(def, op);
        }
        if home != self.entry {
            return false;
        }
        match self.entered.first() {
            _ if block.and_then(|block| body.block_region(block)) == Some(body.root()) => true,
            Some(&outermost) => body.parent_block(outermost) == home && body.is_before(def, outermost),
            None => false,
        }
    }

    #[inline(always)]
    fn operand(&self, op: OpId, block: Option<BlockId>, index: usize, value: Value) -> Result<()> {
        let is_near = self.view.cx().shortcuts() && self.is_plainly_available(op, block, value);
        if is_near { Ok(()) } else { self.far_operand(op, block, index, value) }
    }

    fn far_operand(&self, op: OpId, block: Option<BlockId>, index: usize, value: Value) -> Result<()> {
        let view = self.view;
        if self.is_available(value, op) {
            return Ok(());
        }
        let cx = view.cx();
        let Some(home) = view.defining_block(value).filter(|&home| view.block_region(home).is_some()) else {
            return Err(view.error(op, format_args!("operand #{index} is a value that was erased or never defined")));
        };
        let place = if Some(home) == block { "op in the same block" } else { "in another block" };
        let error = Error::at(cx, view.loc(op), format_args!("operand #{index} does not dominate this use"));
        Err(error.note(cx, view.value_loc(value), format_args!("operand defined here ({place})")))
    }

    fn is_available(&self, value: Value, op: OpId) -> bool {
        let view = self.view;
        let Some(home) = view.defining_block(value) else { return false };
        let region = view.block_region(home);
        let user = if region == region_of(view, op) { Some(&op) } else { region.and_then(|r| self.entered_in.get(&r)) };
        let Some(&user) = user else { return false };
        // Structured code uses values from the blocks around it, which takes no dominator tree.
        if view.parent_block(user) == Some(home) {
            let in_graph = || view.parent(user).is_some_and(|(outer, owner)| outer.has(owner, Traits::GRAPH_REGION));
            if view.defining_op(value).is_none_or(|def| view.is_before(def, user)) || in_graph() {
                return true;
            }
        }
        self.dominance.get_or_init(|| Dominance::new(&view)).is_available(&view, value, user)
    }

    fn edges(&self, op: OpId, block: Option<BlockId>) -> Result<()> {
        let view = self.view;
        let cx = self.view.cx();
        let region = block.and_then(|block| view.block_region(block));
        let mut index = view.operands(op).len();
        for (number, &edge) in view.edges(op).iter().enumerate() {
            let target = view.target(edge);
            let passed = view.edge_args(edge);
            let local = view.block_region(target) == region;
            ensure!(view, op, local, "successor #{number} is a block that was erased or is in another region");
            let is_entry = region.and_then(|region| view.entry(region)) == Some(target);
            ensure!(view, op, !is_entry, "branches to the entry block of its region, which may not have predecessors");
            if view.has(op, Traits::LABELS) {
                continue;
            }
            for &value in passed {
                self.operand(op, block, index, value)?;
                index += 1;
            }
            if view.has(op, Traits::UNREGISTERED) {
                continue;
            }
            let (given, wanted) = (passed.len(), view.args(target).len());
            let fail = |message: String| Err(Error::at(cx, view.loc(op), message));
            if given != wanted {
                return fail(format!(
                    "branch has {given} operands for successor #{number}, but target block has {wanted}"
                ));
            }
            let differs = passed.iter().zip(view.args(target)).position(|(&a, &b)| view.ty(a) != view.ty(b));
            if let Some(at) = differs.filter(|_| self.level == Level::Typed) {
                let (given, wanted) = (cx.display(view.ty(passed[at])), cx.display(view.ty(view.args(target)[at])));
                return fail(format!(
                    "type mismatch for bb argument #{at} of successor #{number}: '{given}' is passed to '{wanted}'"
                ));
            }
        }
        Ok(())
    }

    fn region(&self, region: RegionId, outer: View, owner: OpId) -> Result<()> {
        let view = self.view;
        let several = view.blocks(region).nth(1).is_some();
        ensure!(outer, owner, !several || !outer.has(owner, Traits::SINGLE_BLOCK), "expects regions of 0 or 1 blocks");
        if !several && (outer.has(owner, Traits::NO_TERMINATOR) || outer.has(owner, Traits::UNREGISTERED)) {
            return Ok(());
        }
        for block in view.blocks(region) {
            let Some(last) = view.last_op(block) else {
                return Err(Error::at(view.cx(), outer.loc(owner), "empty block: expect at least a terminator"));
            };
            if !view.has(last, Traits::TERMINATOR) && !view.has(last, Traits::UNREGISTERED) {
                let message = format!("block with no terminator, has '{}'", view.def(last).name());
                return Err(Error::at(view.cx(), view.loc(last), message));
            }
        }
        Ok(())
    }

    fn symbols(&self) -> Result<()> {
        let view = self.view;
        let cx = self.view.cx();
        let mut seen = FxHashMap::default();
        for op in view.blocks(view.root()).flat_map(|block| view.body().ops(block)) {
            if let Some(name) = view.symbol_name(op)
                && let Some(first) = seen.insert(name, op)
            {
                let error =
                    Error::at(cx, view.loc(op), format_args!("redefinition of symbol named '{}'", cx.str(name)));
                return Err(error.note(cx, view.loc(first), "see existing symbol definition here"));
            }
        }
        Ok(())
    }
}
