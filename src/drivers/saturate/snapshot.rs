//! The e-graph as rules see it during one iteration: a class is a value, and each of its nodes an op that defines it.

use egg::Id;

use super::egraph::{Children, EGraph, Facts, Head, Label};
use super::window::Originals;
use crate::analysis::Bits;
use crate::analysis::known_bits::KnownBits;
use crate::drivers::Need;
use crate::eval::Datum;
use crate::rules::machine::graph::{OpGraph, describe};
use crate::rules::term::Term;
use crate::{Attr, Body, Context, OpDef, OpId, OpKind, Traits, Type, Value, View};

pub(super) struct Snapshot<'a> {
    view: View<'a>,
    /// The classes that the root reaches, the nearest first.
    pub classes: Vec<Class>,
    pub ops: Vec<Op<'a>>,
}

pub(super) struct Class {
    pub id: Id,
    pub facts: Facts,
    pub ops: std::ops::Range<usize>,
    /// A value of the IR that is in the class.
    pub original: Option<Value>,
    /// Whether it is poison only if the root is. No other class may be rewritten.
    pub is_strict: bool,
}

pub(super) struct Op<'a> {
    pub label: Label,
    pub def: &'a OpDef,
    pub class: usize,
    /// Indices of the snapshot's classes.
    pub operands: Children,
}

/// Whether an op may move poison between lanes or members, or drop it there.
pub(super) fn crosses_lanes(body: &Body, op: OpId) -> bool {
    body.operands(op).iter().any(|&operand| hides_lanes(body.cx(), body.def(op), body.ty(operand)))
}

fn hides_lanes(cx: &Context, def: &OpDef, operand: Type) -> bool {
    !def.has(Traits::ELEMENTWISE) && def.can_evaluate() && operand != Type::INDEX && operand.bit_width(cx).is_none()
}

impl<'a> Snapshot<'a> {
    pub(super) fn new(view: View<'a>, egraph: &EGraph<'a>, root: Id, originals: &Originals) -> Self {
        let mut snapshot = Self { view, classes: Vec::with_capacity(egraph.number_of_classes()), ops: Vec::new() };
        let mut indices: Vec<Option<Id>> = vec![None; egraph.nodes().len()];
        let mut index_of = |classes: &mut Vec<Class>, id: Id| {
            let id = egraph.find(id);
            *indices[usize::from(id)].get_or_insert_with(|| {
                classes.push(Class { id, facts: egraph[id].data.clone(), ops: 0..0, original: None, is_strict: false });
                Id::from(classes.len() - 1)
            })
        };
        index_of(&mut snapshot.classes, root);
        let mut class = 0;
        while let Some(&Class { id, .. }) = snapshot.classes.get(class) {
            let start = snapshot.ops.len();
            let nodes = &egraph[id].nodes;
            // Nothing is simpler than a leaf or a constant, and `x + 0` as a form of `x` only feeds more such forms.
            let is_simple = nodes.iter().any(|node| node.children.is_empty());
            for node in
                nodes.iter().filter(|node| (!is_simple || node.children.is_empty()) && !node.children.contains(&id))
            {
                let Head::Op(index) = node.head else { continue };
                let (label, def) = egraph.analysis.get(index);
                let operands = node.children.iter().map(|&child| index_of(&mut snapshot.classes, child)).collect();
                snapshot.ops.push(Op { label, def, class, operands });
            }
            snapshot.classes[class].ops = start..snapshot.ops.len();
            class += 1;
        }
        for &(value, id) in originals {
            if let Some(index) = indices[usize::from(egraph.find(id))] {
                snapshot.classes[usize::from(index)].original.get_or_insert(value);
            }
        }
        snapshot.mark_strict();
        snapshot
    }

    fn mark_strict(&mut self) {
        let cx = self.view.cx();
        let mut pending = vec![0];
        while let Some(class) = pending.pop() {
            if std::mem::replace(&mut self.classes[class].is_strict, true) {
                continue;
            }
            for op in &self.ops[self.classes[class].ops.clone()] {
                let chosen = if op.def.interface() == Some(&Bits::Select) { 2 } else { 0 };
                let operands =
                    op.operands[..op.operands.len().saturating_sub(chosen)].iter().map(|&id| usize::from(id));
                pending.extend(operands.filter(|&operand| !hides_lanes(cx, op.def, self.classes[operand].facts.ty)));
            }
        }
    }

    pub(super) fn class(&self, value: Value) -> &Class {
        &self.classes[value.index()]
    }

    fn ops_of(&self, value: Value, kind: OpKind) -> impl Iterator<Item = usize> {
        self.class(value).ops.clone().filter(move |&op| self.ops[op].label.kind == kind)
    }

    /// Whether one of the op's operands has what a rule needs.
    pub(super) fn meets(&self, op: &Op, need: Need) -> bool {
        op.operands.iter().map(|&operand| Value::from_index(operand.into())).any(|operand| match need {
            Need::Op(kind) => self.ops_of(operand, kind).next().is_some(),
            Need::Constant | Need::Number(_) => self.class(operand).facts.constant.is_some(),
        })
    }
}

impl OpGraph for Snapshot<'_> {
    fn view(&self) -> View<'_> {
        self.view
    }

    fn definitions(&self, value: Value, kind: OpKind, result: Option<u32>) -> usize {
        if result.is_some_and(|index| index > 0) { 0 } else { self.ops_of(value, kind).count() }
    }

    fn definition(&self, value: Value, kind: OpKind, index: usize) -> OpId {
        OpId::from_index(self.ops_of(value, kind).nth(index).expect("only a definition that was counted is asked for"))
    }

    fn defining_op(&self, value: Value) -> Option<OpId> {
        self.class(value).ops.clone().next().map(OpId::from_index)
    }

    fn kind(&self, op: OpId) -> OpKind {
        self.ops[op.index()].label.kind
    }

    fn attrs(&self, op: OpId) -> Attr {
        self.ops[op.index()].label.attrs
    }

    fn push_operands(&self, op: OpId, output: &mut Vec<Term>) {
        output.extend(self.ops[op.index()].operands.iter().map(|&class| Term::Value(Value::from_index(class.into()))));
    }

    fn operand_count(&self, op: OpId) -> usize {
        self.ops[op.index()].operands.len()
    }

    fn operand(&self, op: OpId, index: usize) -> Value {
        Value::from_index(self.ops[op.index()].operands[index].into())
    }

    fn result_count(&self, _: OpId) -> usize {
        1
    }

    fn result(&self, op: OpId, _: usize) -> Value {
        Value::from_index(self.ops[op.index()].class)
    }

    fn ty(&self, value: Value) -> Type {
        self.class(value).facts.ty
    }

    fn constant(&self, value: Value) -> Option<Datum> {
        self.class(value).facts.constant.clone()
    }

    fn known_bits(&self, value: Value) -> Option<KnownBits> {
        self.class(value).facts.bits
    }

    /// Rules ask so as not to copy a shared op, and here extraction weighs that.
    fn has_one_use(&self, _: Value) -> bool {
        true
    }

    fn is_unused(&self, _: Value) -> bool {
        false
    }

    fn is_result_of(&self, _: Value, _: OpId) -> bool {
        false
    }

    fn describe(&self, value: Value) -> String {
        let class = self.class(value);
        let new = || format!("a value of type {} that rules made", self.view.cx().display(class.facts.ty));
        class.original.map_or_else(new, |original| describe(self.view, original))
    }

    fn holds_real_ops(&self) -> bool {
        false
    }

    fn in_ir(&self, term: &Term) -> Option<Term> {
        match *term {
            Term::Value(value) => self.class(value).original.map(Term::Value),
            Term::Op(op) => {
                let Op { label, class, .. } = self.ops[op.index()];
                let original = self.view.defining_op(self.classes[class].original?)?;
                (super::window::label(&self.view, original) == label).then_some(Term::Op(original))
            }
            _ => Some(term.clone()),
        }
    }
}
