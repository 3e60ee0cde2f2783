//! Carries out a plan.

use std::ops::Range;

use smallvec::SmallVec;

use super::host::{Host, Values};
use crate::rules::machine::Scratch;
use crate::rules::machine::plan::{Action, Effect};
use crate::rules::natives::Code;
use crate::rules::term::{List, Term};
use crate::{Attr, NewOp, OpId, Point, Type, Use};

impl Scratch {
    /// Carries out the plan for `root`.
    pub(crate) fn commit(&mut self, host: &mut dyn Host, root: OpId) {
        let (rewriter, keeps_root) = (host.rewriter().before(root), self.plan.keeps_root());
        let mut old_uses: Vec<Vec<Use>> = Vec::new();
        if keeps_root && !self.items(self.plan.replacements).iter().all(|value| self.is_root_result(value)) {
            old_uses.extend(rewriter.results(root).map(|result| rewriter.uses(result).collect()));
        }
        let mut committer = Committer { scratch: self, host, root, results: SmallVec::new() };
        for index in 0..committer.scratch.plan.actions.len() {
            let results = committer.perform(index);
            committer.results.push(results);
        }
        let values = committer.values(committer.scratch.plan.replacements.range());
        if keeps_root {
            for (uses, value) in old_uses.into_iter().zip(values) {
                uses.into_iter().for_each(|place| host.rewriter().set_use(place, value));
            }
        } else if values.is_empty() {
            host.rewriter().erase(root);
        } else {
            host.replace_root(root, &values);
        }
    }

    fn is_root_result(&self, value: &Term) -> bool {
        matches!(*value, Term::NewValue(action, _) if matches!(self.plan.actions[action as usize].effect, Effect::Update))
    }
}

struct Committer<'a, 'r> {
    scratch: &'a mut Scratch,
    host: &'a mut dyn Host<'r>,
    root: OpId,
    /// The results of each action so far.
    results: SmallVec<[Values; 8]>,
}

impl Committer<'_, '_> {
    /// The real values for the old and the planned ones at these places of the list buffer.
    fn values(&mut self, places: Range<usize>) -> Values {
        let mut values = Values::new();
        for term in &self.scratch.lists[places] {
            match *term {
                Term::Value(value) => self.host.push_converted(value, &mut values),
                Term::NewValue(action, index) => values.push(self.results[action as usize][index as usize]),
                _ => {}
            }
        }
        values
    }

    fn perform(&mut self, index: usize) -> Values {
        let Action { ref effect, operands, attrs, successors, types } = self.scratch.plan.actions[index];
        let types = self.scratch.types(types);
        match *effect {
            Effect::Build(kind) => {
                let mut new = NewOp::new(kind).operands(&self.values(operands.range())).attrs(attrs).results(&types);
                for successor in self.scratch.items(successors) {
                    let Term::Edge(edge) = *successor else { continue };
                    let mut arguments = Values::new();
                    for value in Values::from_slice(self.host.rewriter().edge_args(edge)) {
                        self.host.push_converted(value, &mut arguments);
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
                build(self.host.rewriter(), self.scratch.items(operands), &self.scratch.lists).into_iter().collect()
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
            if let Term::List(items) = self.scratch.lists[place] {
                self.resolve(items);
            } else if let [value] = self.values(place..place + 1)[..] {
                self.scratch.lists[place] = Term::Value(value);
            }
        }
    }
}
