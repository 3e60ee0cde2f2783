//! Completes the plan of a rule that has matched: what replaces the root, and whether that is allowed.

use smallvec::SmallVec;

use crate::rules::interfaces::{inherited, may_match};
use crate::rules::machine::Machine;
use crate::rules::machine::plan::{Action, Effect, Types};
use crate::rules::machine::regions::is_defined_in;
use crate::rules::program::ROOT;
use crate::rules::term::{List, Term};
use crate::{Attr, OpId, Type, Value};

impl Machine<'_> {
    /// Evaluates the rule's result, and completes the plan.
    pub(super) fn plan_result(&mut self) -> Option<()> {
        let root = self.root()?;
        self.scratch.plan.clear_result();
        if self.rule.tuple.is_empty() {
            self.plan_replacements(root)?;
            self.check_is_unread(root)?;
            self.check_replaced_uses()?;
        } else {
            self.plan_tuple()?;
        }
        if self.has_entered_regions {
            self.plan_hoisting(root)?;
        }
        if self.has_seen_branches || self.rule.uses.neighbours {
            self.check_available_at_root(root)?;
        }
        if !self.scratch.looked_through.is_empty() && !self.rule.options.trusted {
            self.check_looked_through(root)?;
        }
        self.inherit()
    }

    fn plan_replacements(&mut self, root: OpId) -> Option<()> {
        let types = self.replacement_types(root)?;
        let result = self.evaluate(&self.rule.result, Some(types))?;
        if self.is_op(&result, root) {
            if self.scratch.plan.actions.is_empty() {
                return self.refuse(|_| "it would change nothing".into());
            }
            self.scratch.plan.gives_root = true;
            return Some(());
        }
        self.scratch.plan.replacements = self.replacements(root, &result, types)?;
        Some(())
    }

    /// Whether `term` is `op`, or a list of nothing else, as a comprehension of in-place edits gives.
    pub(super) fn is_op(&self, term: &Term, op: OpId) -> bool {
        let is_op = |term: &Term| matches!(*term, Term::Op(other) if other == op);
        match *term {
            _ if !self.graph.holds_real_ops() => false,
            Term::List(items) => items.len > 0 && self.scratch.items(items).iter().all(is_op),
            _ => is_op(term),
        }
    }

    /// The types of what replaces the root's results. It notes in the plan if a result converts to other than one.
    fn replacement_types(&mut self, root: OpId) -> Option<List> {
        let graph = self.graph;
        let types = self.result_types(root);
        if !self.rule.options.converts {
            return Some(types);
        }
        let mut converted = Types::new();
        let mut sizes = SmallVec::<[u32; 4]>::new();
        for index in 0..types.len {
            let group = self.or_refuse(graph.converted_types(self.scratch.type_at(types, index)))?;
            sizes.push(group.len() as u32);
            converted.extend_from_slice(&group);
        }
        if sizes.iter().any(|&size| size != 1) {
            self.scratch.plan.group_sizes.extend(sizes);
        }
        Some(self.type_list(&converted))
    }

    /// The values that `result` gives for the results of `op`, which are to have `types`. `erase` gives none.
    pub(super) fn replacements(&mut self, op: OpId, result: &Term, types: List) -> Option<List> {
        let graph = self.graph;
        if types.len == 1 && self.scratch.plan.group_sizes.is_empty() && self.value_of(result).is_some() {
            let value = self.replacement(result, self.scratch.type_at(types, 0))?;
            return Some(self.list([value]));
        }
        let values = match *result {
            Term::None => {
                if !(0..graph.result_count(op)).all(|index| graph.is_unused(graph.result(op, index))) {
                    return self.refuse(|_| "the op cannot be erased while its result is used".into());
                }
                self.scratch.plan.group_sizes.clear();
                return Some(List::default());
            }
            _ if !self.scratch.plan.group_sizes.is_empty() => self.flat_result(result, types.len)?,
            Term::Op(_) | Term::NewOp(_) => self.results_of(result)?,
            // For one result, a longer list is the lanes of a constant.
            Term::List(values) if types.len != 1 || values.len == 1 => values,
            _ => self.list([result.clone()]),
        };
        if values.len != types.len {
            return self.refuse(|_| format!("it gives {} values for {} results", values.len, types.len));
        }
        self.list_with(values.len as usize, |machine, index| {
            let ty = machine.scratch.type_at(types, index as u32);
            machine.replacement(&machine.item(values.start as usize + index), ty)
        })
    }

    /// The result of a 1:N conversion, which may be grouped by result or not, as one list that should have `count` items.
    fn flat_result(&mut self, result: &Term, count: u32) -> Option<List> {
        let items = if let Term::List(items) = *result { items } else { self.list([result.clone()]) };
        let flat = self.flatten(items)?;
        if flat.len == count {
            return Some(flat);
        }
        // So the lists of numbers that are left are not the lanes of constants, but groups of constants.
        let mut items = Vec::new();
        for term in self.scratch.items(flat) {
            match *term {
                Term::List(group) => items.extend_from_slice(self.scratch.items(group)),
                _ => items.push(term.clone()),
            }
        }
        Some(self.list(items))
    }

    pub(super) fn replacement(&mut self, term: &Term, ty: Type) -> Option<Term> {
        let Some(value) = self.value_of(term) else { return self.materialize(term, ty, None) };
        let found = self.type_of(&value)?;
        // A conversion of one value to one may choose another type, and so may a change in place.
        let is_one_to_one = self.rule.options.converts && self.scratch.plan.group_sizes.is_empty();
        if found == ty || is_one_to_one || self.scratch.plan.keeps_root() {
            return Some(value);
        }
        self.refuse(|machine| {
            format!("{} cannot replace a value of type {}", machine.show(&value), machine.cx.display(ty))
        })
    }

    /// Plans `replace_uses(old, new)`, and gives the root. New values are built just before the root, so they can stand
    /// only for its results and for the values inside it.
    pub(crate) fn plan_replace_uses(&mut self, old: Value, new: &Term) -> Option<OpId> {
        let view = self.graph.view();
        let root = self.root()?;
        if self.rule.options.converts || !self.rule.tuple.is_empty() || self.open_region.is_some() {
            return self.refuse(|_| "`replace_uses` needs a `rule` with one root, and no new region around it".into());
        }
        let is_inside = || view.regions(root).iter().any(|&region| is_defined_in(&view, old, region));
        if view.defining_op(old) != Some(root) && !is_inside() {
            let old = self.graph.describe(old);
            return self.refuse(|_| format!("{old} is neither a result of the matched op nor inside it"));
        }
        if view.has_uses(old) && !self.same(&Term::Value(old), new) {
            let new = self.replacement(new, view.ty(old))?;
            let operands = self.list([new]);
            self.push(Action { operands, ..Action::new(Effect::ReplaceUses(old)) });
        }
        Some(root)
    }

    /// Refuses `replace_uses` in a plan that changes the root in place, whose new values may come after the root.
    fn check_replaced_uses(&mut self) -> Option<()> {
        let has = |wanted: fn(&Effect) -> bool| self.scratch.plan.actions.iter().any(|action| wanted(&action.effect));
        if has(|effect| matches!(effect, Effect::ReplaceUses(_))) && has(|effect| matches!(effect, Effect::Update)) {
            return self.refuse(|_| "one rule cannot use both `replace_uses` and `with`".into());
        }
        Some(())
    }

    /// Refuses a plan that reads a result of an op that it replaces.
    pub(super) fn check_is_unread(&mut self, op: OpId) -> Option<()> {
        let mut is_read = false;
        self.scratch.for_each_used_value(|value| is_read |= self.graph.is_result_of(value, op));
        if is_read {
            return self.refuse(|_| "it uses the value that it replaces".into());
        }
        Some(())
    }

    /// Lets the dialects veto the match, and pass attributes from the matched ops to the new ones.
    fn inherit(&mut self) -> Option<()> {
        let cx = self.cx;
        let mut matched = SmallVec::<[Attr; 4]>::new();
        for &register in &self.rule.matched_ops {
            let Term::Op(op) = self.get(register) else { continue };
            let attrs = self.graph.attrs(op);
            let is_exempt = || self.rule.options.converts || register == ROOT && self.scratch.plan.keeps_root();
            if attrs != Attr::EMPTY_DICT && !may_match(cx, self.graph.kind(op), attrs) && !is_exempt() {
                return self.refuse(|_| format!("its dialect keeps rules away from an op with {}", cx.display(attrs)));
            }
            matched.push(attrs);
        }
        if matched.iter().all(|&attrs| attrs == Attr::EMPTY_DICT) {
            return Some(());
        }
        for index in 0..self.scratch.plan.actions.len() {
            let gives = |value: &Term| matches!(*value, Term::NewValue(action, _) if action as usize == index);
            let replacements = self.scratch.items(self.scratch.plan.replacements);
            let is_outermost = replacements.iter().any(gives)
                || replacements.is_empty() && index + 1 == self.scratch.plan.actions.len();
            let action = &mut self.scratch.plan.actions[index];
            if let Effect::Build(kind) = action.effect {
                action.attrs = inherited(cx, &matched, kind, action.attrs, is_outermost);
            }
        }
        Some(())
    }
}
