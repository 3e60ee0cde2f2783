//! What a rule is going to do, and the doing of it. A plan is complete before the IR changes, so there is no rollback.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::rules::machine::Memory;
use crate::rules::machine::term::{List, Term};
use crate::rules::natives::{Code, Native};
use crate::rules::pattern::Host;
use crate::{Attr, NewOp, OpId, OpKind, Point, Type, Use, Value};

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

pub(crate) type Values = SmallVec<[Value; 4]>;

impl Memory {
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

    /// Carries out the plan for `root`.
    pub(crate) fn commit(&mut self, host: &mut dyn Host, root: OpId) {
        let (rewriter, keeps_root) = (host.rewriter().before(root), self.plan.keeps_root());
        let mut old_uses: Vec<Vec<Use>> = Vec::new();
        if keeps_root && !self.items(self.plan.replacements).iter().all(|value| self.is_root_result(value)) {
            old_uses.extend(rewriter.results(root).map(|result| rewriter.uses(result).collect()));
        }
        let mut committer = Committer { memory: self, host, root, results: SmallVec::new() };
        for index in 0..committer.memory.plan.actions.len() {
            let results = committer.perform(index);
            committer.results.push(results);
        }
        let values = committer.values(committer.memory.plan.replacements.range());
        if keeps_root {
            for (uses, value) in old_uses.into_iter().zip(values) {
                uses.into_iter().for_each(|place| host.rewriter().set_use(place, value));
            }
        } else if values.is_empty() {
            host.rewriter().erase(root);
        } else {
            host.replace(root, &values);
        }
    }

    fn is_root_result(&self, value: &Term) -> bool {
        matches!(*value, Term::NewValue(action, _) if matches!(self.plan.actions[action as usize].effect, Effect::Update))
    }
}

struct Committer<'a, 'r> {
    memory: &'a mut Memory,
    host: &'a mut dyn Host<'r>,
    root: OpId,
    /// The results of each action so far.
    results: SmallVec<[Values; 8]>,
}

impl Committer<'_, '_> {
    /// The real values for the old and the planned ones at these places of the list memory.
    fn values(&mut self, places: Range<usize>) -> Values {
        let mut values = Values::new();
        for term in &self.memory.lists[places] {
            match *term {
                Term::Value(value) => self.host.push_stand_ins(value, &mut values),
                Term::NewValue(action, index) => values.push(self.results[action as usize][index as usize]),
                _ => {}
            }
        }
        values
    }

    fn perform(&mut self, index: usize) -> Values {
        let Action { ref effect, operands, attrs, successors, types } = self.memory.plan.actions[index];
        let types = self.memory.types(types);
        match *effect {
            Effect::Build(kind) => {
                let mut new = NewOp::new(kind).operands(&self.values(operands.range())).attrs(attrs).results(&types);
                for successor in self.memory.items(successors) {
                    let Term::Edge(edge) = *successor else { continue };
                    let mut arguments = Values::new();
                    for value in Values::from_slice(self.host.rewriter().edge_args(edge)) {
                        self.host.push_stand_ins(value, &mut arguments);
                    }
                    new = new.edge(self.host.rewriter().target(edge), &arguments);
                }
                let op = self.host.rewriter().build(new);
                self.host.rewriter().results(op).collect()
            }
            Effect::Call(ref native) => {
                let native = native.clone();
                let Code::Builder(build) = &native.code else { unreachable!("only builders are planned") };
                self.resolve(operands);
                build(self.host.rewriter(), self.memory.items(operands), &self.memory.lists).into_iter().collect()
            }
            Effect::Update => self.update(operands, attrs, &types),
        }
    }

    fn update(&mut self, operands: List, attrs: Attr, types: &[Type]) -> Values {
        let (operands, root) = (self.values(operands.range()), self.root);
        let rewriter = self.host.rewriter();
        if rewriter.operands(root) != &operands[..] {
            rewriter.set_operands(root, &operands);
        }
        if rewriter.attrs(root) != attrs {
            rewriter.set_attrs(root, attrs);
        }
        for (result, &ty) in rewriter.results(root).zip(types) {
            if rewriter.ty(result) != ty {
                rewriter.set_type(result, ty);
            }
        }
        rewriter.at(Point::After(root)).results(root).collect()
    }

    /// Puts real values in place of the old and the planned ones among a builder's arguments.
    fn resolve(&mut self, arguments: List) {
        for place in arguments.range() {
            if let Term::List(items) = self.memory.lists[place] {
                self.resolve(items);
            } else if let [value] = self.values(place..place + 1)[..] {
                self.memory.lists[place] = Term::Value(value);
            }
        }
    }
}
