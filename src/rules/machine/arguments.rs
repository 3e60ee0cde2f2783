//! Plans changes to block arguments.
//!
//! What a branch passes to a new argument is computed just before that branch, and not before the root. So a value that
//! such a plan uses must be available at each place where it is used, which no pattern guarantees.

use std::collections::BTreeSet;

use crate::analysis::Dominance;
use crate::rules::machine::Machine;
use crate::rules::machine::plan::{Action, Effect};
use crate::rules::term::{List, Term};
use crate::{BlockId, Edge, OpId, Traits, Type, Value};

impl Machine<'_> {
    /// Plans to give a block argument another type. It gives the root, which stays if that is the rule's result.
    pub(crate) fn plan_retype(&mut self, argument: Value, ty: Type) -> Option<OpId> {
        self.block_of(argument)?;
        if self.graph.view().ty(argument) != ty {
            self.push(Action::new(Effect::Retype(argument, ty)));
        }
        self.root()
    }

    /// Plans to remove an unused argument. It gives the root too.
    pub(crate) fn plan_drop_argument(&mut self, argument: Value) -> Option<OpId> {
        self.joining_block(argument)?;
        if self.graph.view().has_uses(argument) {
            return self.refuse(|machine| format!("{} is used", machine.graph.describe(argument)));
        }
        self.push(Action::new(Effect::DropArgument(argument)));
        self.root()
    }

    /// What each branch passes to `argument`.
    pub(crate) fn incoming(&mut self, argument: Value) -> Option<List> {
        self.block_above_root(argument)?;
        Some(self.list(self.graph.view().incoming_values(argument).map(Term::Value)))
    }

    /// Plans a new argument of the block that has `beside`. The branches pass `values`, in the order of `incoming`.
    pub(crate) fn plan_add_argument(&mut self, beside: Value, values: List, ty: Type) -> Option<Term> {
        let block = self.block_above_root(beside)?;
        let view = self.graph.view();
        let edges = Vec::from_iter(view.incoming(block));
        if edges.iter().any(|&edge| Some(view.edge_op(edge)) == self.root()) {
            return self.refuse(|_| "the matched op is a branch to the block that would get the argument".into());
        }
        if values.len as usize != edges.len() {
            return self.refuse(|_| format!("it gives {} values for {} branches", values.len, edges.len()));
        }
        let operands = self.list_with(edges.len(), |machine, index| {
            let value = machine.replacement(&machine.item(values.start as usize + index), ty)?;
            machine.check_passed(&value, edges[index], ty)?;
            Some(value)
        })?;
        let types = self.type_list(&[ty]);
        let action = self.push(Action { operands, types, ..Action::new(Effect::AddArgument(block)) });
        self.value_of(&action)
    }

    fn block_of(&mut self, argument: Value) -> Option<BlockId> {
        let block = self.graph.view().as_arg(argument).map(|(block, _)| block);
        block.or_else(|| self.refuse(|machine| format!("{} is no block argument", machine.graph.describe(argument))))
    }

    /// The block of an argument that gets its value from known branches alone.
    fn joining_block(&mut self, argument: Value) -> Option<BlockId> {
        let view = self.graph.view();
        let block = self.block_of(argument)?;
        let is_entry = view.entry(view.block_region(block)?) == Some(block);
        let has_unknown_branch = view.incoming(block).any(|edge| view.has(view.edge_op(edge), Traits::UNREGISTERED));
        if is_entry || has_unknown_branch {
            let argument = self.graph.describe(argument);
            return self.refuse(|_| format!("{argument} gets its value from more than known branches"));
        }
        Some(block)
    }

    /// The same, for a rule that goes on to look at those branches.
    fn block_above_root(&mut self, argument: Value) -> Option<BlockId> {
        if self.rule.options.converts || !self.rule.tuple.is_empty() {
            return self.refuse(|_| "`incoming` and `add_argument` need a `rule` with one root".into());
        }
        let block = self.joining_block(argument)?;
        self.check_available(argument, self.root()?, "the matched op")?;
        self.has_seen_branches = true;
        Some(block)
    }

    fn check_available(&mut self, value: Value, user: OpId, place: &str) -> Option<()> {
        let body = self.graph.view().body();
        if body.analysis::<Dominance>().is_available(body, value, user) {
            return Some(());
        }
        self.refuse(|machine| format!("{} is not defined on every path to {place}", machine.graph.describe(value)))
    }

    /// Refuses a value that cannot be computed before the branch of `edge`, which may then go another way.
    fn check_passed(&mut self, value: &Term, edge: Edge, ty: Type) -> Option<()> {
        if self.type_of(value)? != ty {
            return self.refuse(|machine| format!("{} is no {}", machine.show(value), machine.cx.display(ty)));
        }
        let actions = self.scratch.actions_behind(value);
        self.spend(actions.len())?;
        let mut inputs = vec![value.clone()];
        for index in actions {
            let Action { ref effect, operands, regions, .. } = self.scratch.plan.actions[index];
            let def = if let Effect::Build(kind) = *effect { self.cx.op_def(kind) } else { None };
            if regions.len > 0 || !def.is_some_and(|def| def.has(Traits::PURE) && !def.has(Traits::CONVERGENT)) {
                let op = self.show(&Term::NewOp(index as u32));
                return self
                    .refuse(|_| format!("{op} cannot run before a branch: it may trap, has effects or has regions"));
            }
            inputs.extend_from_slice(self.scratch.items(operands));
        }
        let branch = self.graph.view().edge_op(edge);
        inputs.iter().try_for_each(|input| match *input {
            Term::Value(input) => self.check_available(input, branch, "the branch that needs it"),
            _ => Some(()),
        })
    }

    /// Refuses a plan that uses, at the root, a value that may not reach it.
    pub(super) fn check_available_at_root(&mut self, root: OpId) -> Option<()> {
        let mut used = self.plan_branch_actions();
        let (view, hoisted) = (self.graph.view(), &self.scratch.plan.hoisted);
        used.extend(hoisted.iter().flat_map(|&op| view.operands(op)));
        used.retain(|&value| view.defining_op(value).is_none_or(|op| !hoisted.contains(&op)));
        used.into_iter().try_for_each(|value| self.check_available(value, root, "the matched op"))
    }

    /// Finds the actions that only branches need, and gives the matched values that the rest of the plan uses.
    fn plan_branch_actions(&mut self) -> Vec<Value> {
        let scratch = &*self.scratch;
        let adds_argument = |action: &Action| matches!(action.effect, Effect::AddArgument(_));
        let passed = scratch.plan.actions.iter().filter(|action| adds_argument(action));
        let passed = passed.flat_map(|action| scratch.items(action.operands));
        let mut only_at_branches = BTreeSet::from_iter(passed.flat_map(|value| scratch.actions_behind(value)));

        // An action uses only earlier ones, so one pass from the last finds all that are needed at the root.
        let mut used = Vec::new();
        let mut note_use = |term: &Term, only_at_branches: &mut BTreeSet<usize>| match *term {
            Term::Value(value) | Term::Converted(value, _) => used.push(value),
            Term::NewValue(action, _) => _ = only_at_branches.remove(&(action as usize)),
            _ => {}
        };
        scratch.visit(scratch.plan.replacements, &mut |term| note_use(term, &mut only_at_branches));
        for (index, action) in scratch.plan.actions.iter().enumerate().rev() {
            if !adds_argument(action) && !only_at_branches.contains(&index) {
                for list in [action.operands, action.successors] {
                    scratch.visit(list, &mut |term| note_use(term, &mut only_at_branches));
                }
            }
        }
        self.scratch.plan.only_at_branches = only_at_branches;
        used
    }
}
