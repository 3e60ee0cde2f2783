//! What a rule is going to do. A plan is complete before the IR changes, so there is never a rollback.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::rules::machine::Scratch;
use crate::rules::natives::Native;
use crate::rules::term::{List, Term};
use crate::{Attr, OpKind, Type};

#[derive(Default)]
pub(crate) struct Plan {
    pub actions: Vec<Action>,
    /// The values that stand for the root's results.
    pub replacements: List,
}

impl Plan {
    pub(crate) fn clear(&mut self) {
        self.actions.clear();
        self.replacements = List::default();
    }

    /// Whether the root is changed in place.
    pub(crate) fn keeps_root(&self) -> bool {
        self.actions.iter().any(|action| matches!(action.effect, Effect::Update))
    }
}

pub(crate) struct Action {
    pub effect: Effect,
    /// Old and new values, or a builder's arguments.
    pub operands: List,
    pub attrs: Attr,
    pub successors: List,
    /// The types of the results.
    pub types: List,
}

pub(crate) enum Effect {
    Build(OpKind),
    Call(Arc<Native>),
    /// Gives the root these operands, attributes and types.
    Update,
}

impl Scratch {
    pub(crate) fn items(&self, list: List) -> &[Term] {
        &self.lists[list.range()]
    }

    pub(crate) fn type_at(&self, types: List, index: u32) -> Type {
        let Term::Type(ty) = self.items(types)[index as usize] else {
            unreachable!("a list of types holds only types")
        };
        ty
    }

    pub(crate) fn types(&self, types: List) -> SmallVec<[Type; 4]> {
        (0..types.len).map(|index| self.type_at(types, index)).collect()
    }
}
