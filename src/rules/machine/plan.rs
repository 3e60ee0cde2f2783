//! What a rule is going to do. A plan is complete before the IR changes, so there is never a rollback.

use std::collections::BTreeSet;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::rules::machine::Scratch;
use crate::rules::natives::Native;
use crate::rules::term::{List, Term};
use crate::{Attr, BlockId, Body, OpId, OpKind, Point, RegionId, Traits, Type, Value};

pub(crate) type Types = SmallVec<[Type; 4]>;

#[derive(Default)]
pub(crate) struct Plan {
    pub actions: Vec<Action>,
    /// The values that stand for the results of the roots that go, one root after another.
    pub replacements: List,
    /// In a conversion, how many of the replacements each result gets. It is empty if each gets one.
    pub group_sizes: Vec<u32>,
    /// Whether the rule's result is the root itself.
    pub gives_root: bool,
    /// The ops in matched regions whose results the plan uses outside them. They are copied out first, in this order.
    pub hoisted: Vec<OpId>,
    /// The actions that compute only what branches pass to new arguments, and so do not run before the root.
    pub only_at_branches: BTreeSet<usize>,
    /// For a rule with several roots.
    pub placement: Option<Placement>,
}

impl Plan {
    pub(crate) fn clear(&mut self) {
        self.actions.clear();
        self.clear_result();
    }

    /// Forgets all but the actions, which backtracking takes care of.
    pub(super) fn clear_result(&mut self) {
        self.replacements = List::default();
        self.group_sizes.clear();
        self.gives_root = false;
        self.hoisted.clear();
        // Even an empty tree takes long to clear.
        if !self.only_at_branches.is_empty() {
            self.only_at_branches.clear();
        }
        self.placement = None;
    }

    /// Whether every value that outlives the plan is still what it was.
    pub(crate) fn only_replaces_results(&self, body: &Body, root: OpId) -> bool {
        let is_plain = |action: &Action| matches!(action.effect, Effect::Build(_)) && action.regions.len == 0;
        !body.has(root, Traits::TERMINATOR) && self.actions.iter().all(is_plain)
    }

    /// Whether the root stays, changed in place or not.
    pub(crate) fn keeps_root(&self) -> bool {
        self.gives_root || self.actions.iter().any(|action| matches!(action.effect, Effect::Update))
    }
}

/// Where the new ops of a rule with several roots go.
pub(crate) struct Placement {
    pub point: Point,
    /// The roots that stay, but must move to that point first.
    pub moved: Vec<OpId>,
    /// The roots that go, each with the values for its results. Those of one that is erased are an empty list.
    pub replaced: Vec<(OpId, List)>,
}

pub(crate) struct Action {
    pub effect: Effect,
    /// Old and new values, or a builder's arguments.
    pub operands: List,
    pub attrs: Attr,
    pub successors: List,
    pub regions: List,
    /// The types of the results.
    pub types: List,
    /// The action that opened the new region which this one is in.
    pub scope: Option<u32>,
}

impl Action {
    /// An action with no parts yet. Its scope is set when it joins a plan.
    pub(crate) fn new(effect: Effect) -> Self {
        let none = List::default();
        Self {
            effect,
            operands: none,
            attrs: Attr::EMPTY_DICT,
            successors: none,
            regions: none,
            types: none,
            scope: None,
        }
    }
}

pub(crate) enum Effect {
    Build(OpKind),
    Call(Arc<Native>),
    /// Gives the root these operands, attributes and types, and these successors if there are any.
    Update,
    /// Starts a region, whose arguments are the results. The actions up to its end build inside it.
    OpenRegion,
    CloseRegion,
    /// Puts the ops of a matched region here. The operands stand for its arguments, and the results are what it yields.
    Inline(RegionId),
    /// Makes all that uses this value use the one operand instead.
    ReplaceUses(Value),
    /// Gives a block argument this type.
    Retype(Value, Type),
    /// Removes a block argument, and what each branch passes to it.
    DropArgument(Value),
    /// Gives a block one more argument, which is the result. Each incoming edge passes one of the operands to it.
    AddArgument(BlockId),
}

impl Scratch {
    pub(crate) fn items(&self, list: List) -> &[Term] {
        &self.lists[list.range()]
    }

    /// Every matched value that the plan uses, by itself or through one that it converts to.
    pub(super) fn used_values(&self) -> SmallVec<[Value; 8]> {
        let mut values = SmallVec::new();
        self.for_each_used_value(|value| values.push(value));
        values
    }

    #[inline]
    pub(super) fn for_each_used_value(&self, mut found: impl FnMut(Value)) {
        let mut visitor = |term: &Term| {
            if let Term::Value(value) | Term::Converted(value, _) = *term {
                found(value);
            }
        };
        self.visit(self.plan.replacements, &mut visitor);
        for action in &self.plan.actions {
            self.visit(action.operands, &mut visitor);
            self.visit(action.successors, &mut visitor);
        }
    }

    /// Visits the terms of a list and of its successors. Recurses as deep as a builder's parameters are lists of lists.
    pub(super) fn visit(&self, list: List, visitor: &mut impl FnMut(&Term)) {
        for term in self.items(list) {
            match *term {
                Term::List(items) | Term::NewEdge(_, items) => self.visit(items, visitor),
                _ => visitor(term),
            }
        }
    }

    /// The actions that compute `value`, and those that compute their operands.
    pub(crate) fn actions_behind(&self, value: &Term) -> BTreeSet<usize> {
        let mut actions = BTreeSet::new();
        let mut pending = vec![value];
        while let Some(term) = pending.pop() {
            if let Term::NewValue(action, _) = *term
                && actions.insert(action as usize)
            {
                pending.extend(self.items(self.plan.actions[action as usize].operands));
            }
        }
        actions
    }

    /// The matched regions that an action inlines or gives to its op.
    pub(crate) fn matched_regions(&self, action: &Action) -> impl Iterator<Item = RegionId> {
        let inlined = if let Effect::Inline(region) = action.effect { Some(region) } else { None };
        let given = self.items(action.regions).iter().filter_map(|term| match *term {
            Term::Region(region) => Some(region),
            _ => None,
        });
        given.chain(inlined)
    }

    pub(crate) fn type_at(&self, types: List, index: u32) -> Type {
        let Term::Type(ty) = self.items(types)[index as usize] else {
            unreachable!("a list of types holds only types")
        };
        ty
    }

    pub(crate) fn types(&self, types: List) -> Types {
        let mut all = Types::new();
        (0..types.len).for_each(|index| all.push(self.type_at(types, index)));
        all
    }
}
