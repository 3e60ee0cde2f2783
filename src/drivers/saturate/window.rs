//! The ops around one value that its e-graph starts from.
//! Invariant: an own op is used by nothing but other own ops, so all of them go if the root does.

use std::hash::{Hash, Hasher};

use egg::Id;
use smallvec::SmallVec;

use super::egraph::{self, EGraph, Facts, Label};
use super::function::Function;
use crate::{Attr, Body, OpId, Traits, Value, View};

/// An op with more is a leaf, so that a window stays small.
const MAX_OPERANDS: usize = 16;

pub(super) struct Window {
    /// The root, the other own ops with each before its operands, and then the shared ones.
    ops: SmallVec<[OpId; 32]>,
    own: usize,
    /// The dictionary of the float ops. Those with other flags stay out, so that none gains from another's fast-math flags.
    float_attrs: Option<Attr>,
}

/// The values of the IR that are in an e-graph.
pub(super) type Originals = SmallVec<[(Value, Id); 32]>;

/// Whether an op can be a node: it computes one value from its operands alone.
pub(super) fn is_node(body: &Body, op: OpId) -> bool {
    body.results(op).len() == 1
        && body.operands(op).len() <= MAX_OPERANDS
        && body.regions(op).is_empty()
        && body.edges(op).is_empty()
        && [Traits::ISOLATED, Traits::SYMBOL, Traits::TERMINATOR].iter().all(|&kind| !body.has(op, kind))
        && body.effects(op) & (Traits::NO_EFFECT | Traits::CONVERGENT) == Traits::NO_EFFECT
}

/// Whether the e-graph may hold the op. It folds all that it holds, which a dialect may forbid.
pub(super) fn may_enter(view: View, op: OpId) -> bool {
    !view.def(op).can_evaluate() || crate::eval::can_fold(view, op)
}

pub(super) fn label(body: &Body, op: OpId) -> Label {
    Label { kind: body.kind(op), attrs: body.attrs(op), ty: body.ty(body.result(op, 0)) }
}

impl Window {
    pub(super) fn new(function: &Function, view: View, root: OpId) -> Self {
        let body = view.body();
        let mut window = Self { ops: SmallVec::new(), own: 0, float_attrs: None };
        window.admit(body, root);
        window.grow(view, function.effort.own_ops - 1, |window, op| {
            body.users(body.result(op, 0)).all(|user| window.ops.contains(&user))
                && (body.has(op, Traits::CONSTANT) || function.runs_as_often(body, op, root))
        });
        window.own = window.ops.len();
        window.grow(view, function.effort.shared_ops, |_, _| true);
        window
    }

    /// Takes in, breadth first, `room` more ops that `suits` accepts, and any number of constants.
    fn grow(&mut self, view: View, mut room: usize, suits: impl Fn(&Self, OpId) -> bool) {
        let body = view.body();
        let mut next = 0;
        while let Some(&user) = self.ops.get(next) {
            next += 1;
            for op in body.operands(user).iter().filter_map(|&value| body.defining_op(value)) {
                let size = usize::from(!body.has(op, Traits::CONSTANT));
                let fits = size <= room && !self.ops.contains(&op) && is_node(body, op) && may_enter(view, op);
                if fits && !super::snapshot::crosses_lanes(body, op) && suits(self, op) && self.admit(body, op) {
                    room -= size;
                }
            }
        }
    }

    fn admit(&mut self, body: &Body, op: OpId) -> bool {
        let (cx, Label { attrs, ty, .. }) = (body.cx(), label(body, op));
        let is_float = !body.has(op, Traits::CONSTANT) && ty.element(cx).float_kind(cx).is_some();
        let is_admitted = !is_float || *self.float_attrs.get_or_insert(attrs) == attrs;
        if is_admitted {
            self.ops.push(op);
        }
        is_admitted
    }

    pub(super) fn root(&self) -> OpId {
        self.ops[0]
    }

    pub(super) fn own_ops(&self) -> &[OpId] {
        &self.ops[..self.own]
    }

    /// Whether the value goes if the root does.
    pub(super) fn owns(&self, body: &Body, value: Value) -> bool {
        body.defining_op(value).is_some_and(|op| self.own_ops().contains(&op))
    }

    /// A hash that changes when anything in the window does.
    pub(super) fn fingerprint(&self, body: &Body) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        self.own.hash(&mut hasher);
        self.ops.iter().for_each(|&op| (op, body.operands(op)).hash(&mut hasher));
        hasher.finish()
    }

    /// Adds `value`, and all of the window that it depends on, to the e-graph.
    pub(super) fn add<'c>(
        &self,
        function: &Function<'c>,
        body: &Body,
        value: Value,
        egraph: &mut EGraph<'c>,
        originals: &mut Originals,
    ) -> Id {
        if let Some(&(_, class)) = originals.iter().find(|original| original.0 == value) {
            return class;
        }
        let cx = function.cx;
        let op = body.defining_op(value).filter(|op| self.ops.contains(op));
        let class = match op.and_then(|op| Some((op, cx.op_def(body.kind(op))?))) {
            Some((op, def)) => {
                let children = body
                    .operands(op)
                    .iter()
                    .map(|&operand| self.add(function, body, operand, egraph, originals))
                    .collect();
                egraph::add_op(egraph, def, label(body, op), children)
            }
            None => egraph::add_leaf(egraph, value, Facts::new(cx, body.ty(value), None, function.bits(body, value))),
        };
        originals.push((value, class));
        class
    }
}
