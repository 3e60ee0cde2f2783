//! Rules with several roots: finds the further roots, and a place for the new ops that suits them all.
//!
//! The roots are in one block. The new ops go to the last of them if nothing needs a replaced value sooner, and else to
//! the first.

use smallvec::SmallVec;

use crate::analysis::memory_effects;
use crate::rules::machine::Machine;
use crate::rules::machine::effects::{CHANGES_MEMORY, MAX_SEARCHED};
use crate::rules::machine::plan::Placement;
use crate::rules::program::Register;
use crate::rules::selector::OpSelector;
use crate::rules::term::{List, Term};
use crate::{Body, OpId, Point, Traits, Value};

/// Whether control may fail to get past an op, as with a call, an assertion or a loop that may not end.
fn may_not_return(body: &Body, op: OpId) -> bool {
    let writes_unnamed_memory =
        memory_effects(body, op).iter().any(|effect| effect.kind == Traits::WRITES && effect.memory.is_none());
    writes_unnamed_memory || !body.regions(op).is_empty() && !body.effects(op).contains(Traits::SPECULATABLE)
}

impl Machine<'_> {
    /// The candidates for a further root: the ops in the first root's block that use the least used of `shared`.
    pub(super) fn further_roots(&self, shared: &[Register], selector: &OpSelector) -> SmallVec<[OpId; 4]> {
        let body = self.graph.view().body();
        let values = shared.iter().filter_map(|&register| match self.value_of(&self.get(register)) {
            Some(Term::Value(value)) => Some(value),
            _ => None,
        });
        let rarest = values.min_by_key(|&value| body.uses(value).take(MAX_SEARCHED).count());
        let (Some(rarest), Some(root)) = (rarest, self.root()) else { return SmallVec::new() };
        let suits = |&op: &OpId| body.parent_block(op) == body.parent_block(root) && selector.admits(body.def(op));
        let mut found: SmallVec<[OpId; 4]> = body.users(rarest).take(MAX_SEARCHED).filter(suits).collect();
        found.retain(|op| *op != root);
        // The order of a use list depends on earlier edits.
        found.sort_unstable_by(|&a, &b| body.is_before(b, a).cmp(&body.is_before(a, b)));
        found.dedup();
        found
    }

    /// Evaluates the result, which has an item for each root.
    pub(super) fn plan_tuple(&mut self) -> Option<()> {
        let body = self.graph.view().body();
        let mut roots = Vec::new();
        for &register in &self.rule.tuple {
            let Term::Op(root) = self.get(register) else { unreachable!("the register of a root holds an op") };
            if roots.contains(&root) {
                return self.refuse(|_| "two of its roots are the same op".into());
            }
            roots.push(root);
        }
        let all_types = Vec::from_iter(roots.iter().flat_map(|&root| body.types_of(body.results(root))));
        let has_one_result_each = roots.iter().all(|&root| body.results(root).len() == 1);
        let wanted = has_one_result_each.then(|| self.type_list(&all_types));
        let result = self.evaluate(&self.rule.result, wanted)?;
        let Some(items) = self.as_list(&result).filter(|items| items.len as usize == roots.len()) else {
            return self.refuse(|machine| format!("{} does not have an item for each root", machine.show(&result)));
        };

        let mut replaced = Vec::new();
        for (&root, place) in roots.iter().zip(items.range()) {
            let item = self.item(place);
            if !self.same(&item, &Term::Op(root)) {
                let types = self.result_types(root);
                replaced.push((root, self.replacements(root, &item, types)?));
            }
        }
        if replaced.is_empty() {
            return self.refuse(|_| "it would change nothing".into());
        }
        let all = Vec::from_iter(replaced.iter().flat_map(|&(_, values)| self.scratch.items(values)).cloned());
        self.scratch.plan.replacements = self.list(all);
        for &(root, _) in &replaced {
            self.check_is_unread(root)?;
        }
        roots.sort_unstable_by(|&a, &b| body.is_before(b, a).cmp(&body.is_before(a, b)));
        self.scratch.plan.placement = Some(self.place(&roots, replaced)?);
        Some(())
    }

    /// Finds a place for the new ops. The roots are in the order of their block.
    fn place(&mut self, roots: &[OpId], replaced: Vec<(OpId, List)>) -> Option<Placement> {
        let body = self.graph.view().body();
        let (&first, &last) = (roots.first()?, roots.last()?);
        let is_replaced = |op| replaced.iter().any(|entry| entry.0 == op);
        let is_trusted = self.rule.options.trusted;
        // Whether `test` may hold for an op between the first root and the last.
        let is_between = |test: &dyn Fn(OpId) -> bool| {
            let others = std::iter::successors(Some(first), |&op| body.next_op(op)).take_while(|&op| op != last);
            others.enumerate().any(|(count, op)| count == MAX_SEARCHED || !roots.contains(&op) && test(op))
        };

        let effects = roots.iter().fold(Traits::NONE, |all, &root| all | body.effects(root));
        let conflicting = if effects.intersects(CHANGES_MEMORY) { Traits::MEMORY } else { CHANGES_MEMORY };
        if !is_trusted
            && effects.intersects(Traits::MEMORY)
            && is_between(&|op| body.effects(op).intersects(conflicting))
        {
            return self.refuse(|_| "an op between its roots touches memory, as they do".into());
        }

        // A root that stays is before the new ops, which may use it.
        let point_at = |root| match body.next_op(root) {
            Some(next) if !is_replaced(root) => next,
            _ => root,
        };
        let late = point_at(last);
        let is_too_soon = |user: OpId| {
            let mut around = std::iter::successors(Some(user), |&op| body.parent_op(op));
            let in_block = around.find(|&op| body.parent_block(op) == body.parent_block(late));
            in_block.is_some_and(|user| body.is_before(user, late) && !is_replaced(user))
        };
        let mut old_values = replaced.iter().flat_map(|&(root, _)| body.results(root));
        if !old_values.any(|value| body.users(value).any(is_too_soon)) {
            return Some(Placement { point: Point::Before(late), moved: Vec::new(), replaced });
        }

        let early = point_at(first);
        let is_ready = |value: Value, moved: &[OpId]| {
            let later = |op: &OpId| body.parent_block(*op) == body.parent_block(early) && !body.is_before(*op, early);
            body.defining_op(value).filter(later).is_none_or(|op| moved.contains(&op))
        };
        let used = self.scratch.used_values();
        let mut moved = Vec::new();
        for &root in &roots[1..] {
            let is_used = used.iter().any(|&value| body.defining_op(value) == Some(root));
            let can_move =
                body.regions(root).is_empty() && body.operands(root).iter().all(|&value| is_ready(value, &moved));
            if is_used && can_move {
                moved.push(root);
            }
        }
        if !used.iter().all(|&value| is_ready(value, &moved)) {
            return self.refuse(|_| "one root's result is used before another root's operands exist".into());
        }
        let may_trap = roots[1..].iter().any(|&root| !body.effects(root).contains(Traits::SPECULATABLE));
        if !is_trusted && may_trap && is_between(&|op| may_not_return(body, op)) {
            return self.refuse(|_| "a root that may trap would move ahead of an op that may not return".into());
        }
        // The op at the point may itself be among those that move, and then it is in place already.
        let early = std::iter::successors(Some(early), |&op| body.next_op(op)).find(|op| !moved.contains(op))?;
        Some(Placement { point: Point::Before(early), moved, replaced })
    }
}
