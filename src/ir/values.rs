//! Values and their use lists, which are doubly linked so that each edit of a use is O(1).

use std::borrow::Borrow;

use super::body::{Holder, Origin, UseData, ValueData};
use super::handles::{Handle, Span};
use super::{Body, Change};
use crate::{BlockId, Edge, Loc, OpId, Type, Use, Value};

impl Body {
    /// The type of a value.
    #[inline(always)]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// The type of each of these values.
    pub fn types_of(&self, values: impl IntoIterator<Item: Borrow<Value>>) -> Vec<Type> {
        values.into_iter().map(|value| self.ty(*value.borrow())).collect()
    }

    /// Changes the type of a value in place.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        if std::mem::replace(&mut self.values[value].ty, ty) == ty {
            return;
        }
        self.version += 1;
        if let Some(mut journal) = self.journal.take() {
            let senders = self.as_arg(value).into_iter().flat_map(|(block, _)| self.incoming(block));
            let affected = self.defining_op(value).into_iter().chain(self.users(value));
            journal.extend(affected.chain(senders.map(|edge| self.edge_op(edge))).map(Change::Modified));
            self.journal = Some(journal);
        }
    }

    /// The op whose result this is.
    #[inline(always)]
    pub fn defining_op(&self, value: Value) -> Option<OpId> {
        if let Origin::Result(op) = self.values[value].origin.get() { Some(op) } else { None }
    }

    /// The op whose result this is, and which of its results.
    pub fn as_result(&self, value: Value) -> Option<(OpId, usize)> {
        self.defining_op(value).map(|op| (op, value.index() - self.ops[op].first_result as usize))
    }

    /// The block whose argument this is, and which of its arguments.
    #[inline]
    pub fn as_arg(&self, value: Value) -> Option<(BlockId, usize)> {
        let Origin::Arg(arg) = self.values[value].origin.get() else { return None };
        let arg = &self.args[arg as usize];
        Some((arg.block, arg.index as usize))
    }

    /// The block in which the value is defined.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<BlockId> {
        match self.values[value].origin.get() {
            Origin::Result(op) => self.parent_block(op),
            Origin::Arg(arg) => Some(self.args[arg as usize].block),
            Origin::Nowhere => None,
        }
    }

    /// Where the value came from.
    pub fn value_loc(&self, value: Value) -> Loc {
        match self.values[value].origin.get() {
            Origin::Result(op) => self.loc(op),
            Origin::Arg(arg) => self.args[arg as usize].loc,
            Origin::Nowhere => Loc::UNKNOWN,
        }
    }

    /// Changes the location of a block's argument.
    pub(crate) fn set_arg_loc(&mut self, value: Value, loc: Loc) {
        if let Origin::Arg(arg) = self.values[value].origin.get() {
            self.args[arg as usize].loc = loc;
        }
    }

    /// A value that nothing defines, to be used until [`replace_uses`](Self::replace_uses) puts the real one there.
    pub(crate) fn placeholder(&mut self, ty: Type) -> Value {
        self.values.push(ValueData { ty, origin: Origin::Nowhere.pack(), first_use: None })
    }

    /// Whether anything uses the value.
    #[inline(always)]
    pub fn has_uses(&self, value: Value) -> bool {
        self.values[value].first_use.is_some()
    }

    /// The value's use, if it has exactly one.
    #[inline]
    pub fn only_use(&self, value: Value) -> Option<Use> {
        self.values[value].first_use.filter(|&first| self.uses[first].next.is_none())
    }

    /// The value's uses, the newest first.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> + Clone {
        std::iter::successors(self.values[value].first_use, |&at| self.uses[at].next)
    }

    /// The op of each of the value's uses.
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = OpId> + Clone {
        self.uses(value).map(|at| self.user(at))
    }

    /// The op that a use belongs to.
    #[inline(always)]
    pub fn user(&self, at: Use) -> OpId {
        match self.uses[at].holder.get() {
            Holder::Op(op) => op,
            Holder::Edge(edge) => self.edge_op(edge),
        }
    }

    /// Which operand of its op a use is, unless it is an edge's argument.
    #[inline]
    pub fn as_operand(&self, at: Use) -> Option<usize> {
        let Holder::Op(op) = self.uses[at].holder.get() else { return None };
        Some(at.index() - self.ops[op].first_operand as usize)
    }

    /// The edge that passes this use, and which of its arguments the use is.
    #[inline]
    pub fn as_edge_arg(&self, at: Use) -> Option<(Edge, usize)> {
        let Holder::Edge(edge) = self.uses[at].holder.get() else { return None };
        Some((edge, at.index() - self.edges[edge].args.start as usize))
    }

    /// Makes one use refer to another value.
    pub fn set_use(&mut self, at: Use, value: Value) {
        if self.used[at] != value {
            self.unlink_use(at);
            self.link_use(at, value);
            self.record(Change::Modified(self.user(at)));
        }
    }

    /// Makes every use of `old` refer to `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        let mut next = self.values[old].first_use.take_if(|_| old != new);
        while let Some(at) = next {
            next = self.uses[at].next;
            self.link_use(at, new);
            if next.is_none() {
                self.record(Change::Released(old));
            }
            self.record(Change::Modified(self.user(at)));
        }
        if let Some(journal) = &mut self.journal {
            journal.push(Change::Replaced(old, new));
        }
    }

    /// Makes those uses of `old` that `chosen` picks refer to `new`.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut chosen: impl FnMut(&Body, Use) -> bool) {
        let mut next = self.values[old].first_use;
        while let Some(at) = next {
            next = self.uses[at].next;
            if chosen(self, at) {
                self.set_use(at, new);
            }
        }
    }

    #[inline(always)]
    pub(super) fn link_use(&mut self, at: Use, value: Value) {
        let next = self.values[value].first_use.replace(at);
        self.used[at] = value;
        (self.uses[at].prev, self.uses[at].next) = (None, next);
        if let Some(next) = next {
            self.uses[next].prev = Some(at);
        }
    }

    #[inline(always)]
    fn unlink_use(&mut self, at: Use) {
        let (UseData { prev, next, .. }, value) = (self.uses[at], self.used[at]);
        match prev {
            Some(prev) => self.uses[prev].next = next,
            None => self.values[value].first_use = next,
        }
        if let Some(next) = next {
            self.uses[next].prev = prev;
        }
        self.record(Change::Released(value));
    }

    /// New slots that use `values`.
    #[inline(always)]
    pub(super) fn new_uses(&mut self, holder: Holder, values: &[Value]) -> Span {
        let start = self.used.0.len() as u32;
        for &value in values {
            let at = self.used.push(value);
            let next = self.values[value].first_use.replace(at);
            self.uses.push(UseData { holder: holder.pack(), prev: None, next });
            if let Some(next) = next {
                self.uses[next].prev = Some(at);
            }
        }
        Span { start, len: values.len() as u32 }
    }

    #[inline]
    pub(super) fn drop_uses(&mut self, span: Span) {
        span.range().for_each(|index| self.unlink_use(Use::at(index)));
    }

    /// Makes the slots of `span`, of which there is room for enough, use `values` instead.
    pub(super) fn refill_uses(&mut self, span: Span, values: &[Value]) -> Span {
        self.drop_uses(span);
        for (index, &value) in values.iter().enumerate() {
            self.link_use(Use::at(span.start as usize + index), value);
        }
        Span { start: span.start, len: values.len() as u32 }
    }
}
