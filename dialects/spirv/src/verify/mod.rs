//! The checks on ops that their signatures cannot state, chiefly the types of operands and results.
//! Invariant: whatever `spirv-val` accepts is accepted here.

pub(crate) mod invariants;

mod composites;
mod control;
mod globals;
mod images;
mod infer;
mod memory;
mod numbers;
mod rules;
mod types;
mod want;

use std::fmt::Display;

use spirula::{Attr, Context, Error, OpDef, OpId, OpKind, Param, Result, Type, Value, View};

pub use composites::logically_match;
pub(crate) use infer::{has_one_type, inference, operand_type, result_type};
pub(crate) use types::{check_element, check_type};
use want::{RESULT, Shape, Slot, Want};

use crate::grammar::{Instruction, Place};
use crate::{PointerType, ops};

/// Gives an op its verifier.
pub(crate) fn attach(def: OpDef, row: &Instruction) -> OpDef {
    match row.place {
        Place::Module => def.verify(globals::verify),
        _ if rules::rule(row.kind).is_some() => def.verify(verify),
        _ => def,
    }
}

/// Checks the types of one op.
pub fn verify(view: View, op: OpId) -> Result<()> {
    let kind = view.kind(op);
    if is_plainly_typed(&view, op, kind) { Ok(()) } else { follow_rule(view, op, kind) }
}

#[inline(never)]
fn follow_rule(view: View, op: OpId, kind: OpKind) -> Result<()> {
    let is_in_module = || view.ancestors(op).any(|(outer, op)| outer.kind(op) == ops::MODULE);
    let Some(rule) = rules::rule(kind) else { return Ok(()) };
    let outcome = Typing::new(view, op).follow(rule);
    match outcome.as_ref().err().and_then(|_| rules::laxer_in_mlir(kind)).filter(|_| !is_in_module()) {
        Some(laxer) => Typing::new(view, op).follow(laxer),
        None => outcome,
    }
}

/// A short cut for the forms that make up most of a shader. It accepts nothing that their rules refuse.
#[inline]
fn is_plainly_typed(view: &View, op: OpId, kind: OpKind) -> bool {
    let result = || view.results(op).next().map(|value| view.ty(value));
    let (pointer, accessed) = match (kind, view.operands(op)) {
        (ops::LOAD, &[pointer]) => (pointer, result()),
        (ops::STORE, &[pointer, value]) => (pointer, Some(view.ty(value))),
        (ops::I_ADD | ops::I_SUB | ops::I_MUL | ops::BITWISE_AND | ops::BITWISE_OR | ops::BITWISE_XOR, &[a, b]) => {
            return [Some(view.ty(a)), Some(view.ty(b)), result()] == [Some(Type::I32); 3];
        }
        (ops::BRANCH_CONDITIONAL, &[condition]) => {
            return view.ty(condition) == Type::I1 && view.attrs(op) == Attr::EMPTY_DICT;
        }
        _ => return false,
    };
    let params = view.ty(pointer).params(view.cx(), PointerType::MNEMONIC);
    view.attrs(op) == Attr::EMPTY_DICT
        && params.is_some_and(|params| params.first().copied() == accessed.map(Param::Type))
}

/// An op whose types are being checked.
struct Typing<'a> {
    cx: &'a Context,
    view: View<'a>,
    op: OpId,
    operands: &'a [Value],
    /// `none` if it has no result.
    result: Type,
}

impl<'a> Typing<'a> {
    #[inline]
    fn new(view: View<'a>, op: OpId) -> Self {
        let result = view.results(op).next().map_or(Type::NONE, |value| view.ty(value));
        Self { cx: view.cx(), view, op, operands: view.body().operands(op), result }
    }

    #[inline]
    fn follow(&self, rule: &rules::Rule) -> Result<()> {
        self.expect(RESULT, rule.result)?;
        for (slot, &want) in rule.operands.iter().enumerate().take(self.operands.len()) {
            self.expect(slot, want)?;
        }
        rule.more.map_or(Ok(()), |more| more(self))
    }

    #[inline]
    fn ty(&self, slot: Slot) -> Type {
        self.operands.get(slot).map_or(self.result, |&value| self.view.ty(value))
    }

    fn shape(&self, slot: Slot) -> Option<Shape> {
        Shape::of(self.cx, self.ty(slot))
    }

    fn attr(&self, name: &str) -> Option<Attr> {
        self.view.attr(self.op, name)
    }

    fn name_of(&self, slot: Slot) -> String {
        if slot == RESULT { "the result".into() } else { format!("operand #{slot}") }
    }

    #[inline]
    fn expect(&self, slot: Slot, want: Want) -> Result<()> {
        if want.accepts(self, self.ty(slot)) { Ok(()) } else { Err(self.must_be(slot, want.describe(self))) }
    }

    #[inline]
    fn expect_type(&self, slot: Slot, ty: Type) -> Result<()> {
        if self.ty(slot) == ty { Ok(()) } else { Err(self.must_be(slot, format!("'{}'", self.cx.display(ty)))) }
    }

    #[inline]
    fn require(&self, holds: bool, message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    #[cold]
    fn must_be(&self, slot: Slot, wanted: impl Display) -> Error {
        let subject = if slot == RESULT { "result".into() } else { self.name_of(slot) };
        self.error(format!("{subject} must be {wanted}, but got '{}'", self.cx.display(self.ty(slot))))
    }

    #[cold]
    fn error(&self, message: impl Display) -> Error {
        self.view.error(self.op, message)
    }
}
