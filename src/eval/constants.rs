//! How a dialect reads its constant ops, and how it makes new ones.

use std::any::Any;

use super::{Datum, placeholders};
use crate::context::Memo;
use crate::num::{Int, symbolic};
use crate::{Attr, AttrKind, Body, Context, Dialect, NewOp, OpDef, OpId, OpKind, Rewriter, Traits, Type, Value};

thread_local! {
    /// The integer that a constant op gives, by the op's definition, dictionary and type.
    static INTEGERS: Memo<(u32, Attr, Type), Word> = const { Memo::new() };
    /// The constant op that stands for an integer, by the kind of its user and its type.
    static CONSTANT_OPS: Memo<(OpKind, Word, Type), (OpKind, Attr)> = const { Memo::new() };
}

/// An integer of 1 to 64 bits, which most constants are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Word {
    width: u32,
    bits: u64,
}

impl Word {
    fn of(datum: &Datum) -> Option<Self> {
        let int = datum.as_int().filter(|int| (1..=64).contains(&int.width()) && !symbolic::is_active())?;
        Some(Self { width: int.width(), bits: int.to_word(int.width())? })
    }
}

/// The interface that [`OpDef::constant`] attaches.
pub(super) struct Constant {
    read: Box<Read>,
    /// Whether `read` is [`value_attr`].
    is_plain: bool,
}

type Read = dyn Fn(&Context, Attr, Type) -> Option<Datum> + Send + Sync;
type Build = dyn Fn(&Context, &Datum, Type) -> Option<(OpKind, Attr)> + Send + Sync;

/// The interface that [`Dialect::constants`] attaches.
struct Constants(Box<Build>);

impl OpDef {
    /// Makes this a pure constant op. `read` gives its value from its dictionary of attributes and its result type;
    /// [`value_attr`] serves most.
    pub fn constant(self, read: impl Fn(&Context, Attr, Type) -> Option<Datum> + Send + Sync + 'static) -> Self {
        let is_plain = read.type_id() == value_attr.type_id();
        self.traits(Traits::CONSTANT | Traits::PURE).with(Constant { read: Box::new(read), is_plain })
    }

    /// The value of a constant op of this kind that has the dictionary `attrs` and the type `ty`.
    pub(crate) fn constant_value(&self, cx: &Context, attrs: Attr, ty: Type) -> Option<Datum> {
        if symbolic::is_active()
            && let Some(datum) = placeholders::constant_value(cx, attrs)
        {
            return Some(datum);
        }
        (self.interface::<Constant>()?.read)(cx, attrs, ty)
    }
}

impl Dialect {
    /// Says which op, with which dictionary of attributes, stands for a value of a type when an op of this dialect
    /// is folded. Where `build` gives `None`, as it may for poison, the op is not folded.
    pub fn constants(
        self,
        build: impl Fn(&Context, &Datum, Type) -> Option<(OpKind, Attr)> + Send + Sync + 'static,
    ) -> Self {
        self.with(Constants(Box::new(build)))
    }
}

/// Reads a constant op that keeps its value in the attribute `value`. For [`OpDef::constant`].
pub fn value_attr(cx: &Context, attrs: Attr, _: Type) -> Option<Datum> {
    Some(Datum::from_attr(cx, attrs.get(cx, "value")?))
}

/// The value that a constant op of any dialect gives to `value`.
#[inline]
pub fn constant(body: &Body, value: Value) -> Option<Datum> {
    let op = defining_constant(body, value)?;
    known_integer(body, op, value).or_else(|| read_constant(body, op, value))
}

/// Like [`constant`], but only an integer, a float or a splat of one. A long list is refused without being read.
#[inline]
pub fn scalar_constant(body: &Body, value: Value) -> Option<Datum> {
    let op = defining_constant(body, value)?;
    known_integer(body, op, value).or_else(|| read_scalar(body, op, value))
}

#[inline(always)]
fn key_of(body: &Body, op: OpId, value: Value) -> (u32, Attr, Type) {
    (body.def_index(op) as u32, body.attrs(op), body.ty(value))
}

#[inline(always)]
fn known_integer(body: &Body, op: OpId, value: Value) -> Option<Datum> {
    let word = INTEGERS.with(|known| known.get(body.cx(), key_of(body, op, value)))?;
    Some(Int::from_word(word.width, word.bits).into())
}

#[inline(never)]
fn read_constant(body: &Body, op: OpId, value: Value) -> Option<Datum> {
    let datum = body.def(op).constant_value(body.cx(), body.attrs(op), body.ty(value))?;
    // Dense elements may all be one integer without being stored so, and then are no scalar constant.
    if let Some(word) = Word::of(&datum).filter(|_| !is_long_list(body, op)) {
        INTEGERS.with(|known| known.insert(body.cx(), key_of(body, op, value), word));
    }
    Some(datum)
}

#[inline(never)]
fn read_scalar(body: &Body, op: OpId, value: Value) -> Option<Datum> {
    if is_long_list(body, op) {
        return None;
    }
    read_constant(body, op, value).filter(|datum| matches!(datum, Datum::Int(_) | Datum::Float(_)))
}

fn is_long_list(body: &Body, op: OpId) -> bool {
    let cx = body.cx();
    let [(_, attr)] = *body.attrs(op).entries(cx) else { return false };
    matches!(attr.kind(cx), AttrKind::Dense(..)) && Datum::from_scalar_attr(cx, attr).is_none()
}

/// The attribute that is the value of a constant, if its op is known to keep it so.
pub(super) fn constant_attr(body: &Body, value: Value) -> Option<Attr> {
    let op = defining_constant(body, value)?;
    body.def(op).interface::<Constant>().filter(|constant| constant.is_plain)?;
    body.attr(op, "value")
}

#[inline]
pub(super) fn defining_constant(body: &Body, value: Value) -> Option<OpId> {
    body.defining_op(value).filter(|&op| body.has(op, Traits::CONSTANT))
}

/// The op that the dialect of `user` has for a constant of type `ty`, and its dictionary of attributes.
pub fn constant_op(cx: &Context, user: OpKind, datum: &Datum, ty: Type) -> Option<(OpKind, Attr)> {
    let Some(word) = Word::of(datum) else { return build_constant_op(cx, user, datum, ty) };
    let key = (user, word, ty);
    CONSTANT_OPS.with(|known| {
        known.get(cx, key).or_else(|| build_constant_op(cx, user, datum, ty).inspect(|&op| known.insert(cx, key, op)))
    })
}

fn build_constant_op(cx: &Context, user: OpKind, datum: &Datum, ty: Type) -> Option<(OpKind, Attr)> {
    let Constants(build) = cx.op_def(user)?.dialect(cx)?.interface()?;
    let build = |datum: &Datum| build(cx, datum, ty).filter(|&(kind, _)| cx.op_def(kind).is_some());
    if symbolic::is_active() && datum.is_symbolic() {
        return placeholders::constant_op(cx, datum, ty, build);
    }
    build(datum)
}

/// Builds the op from [`constant_op`] at the rewriter's point.
pub(crate) fn materialize(rw: &mut Rewriter, user: OpKind, datum: &Datum, ty: Type) -> Option<Value> {
    let (kind, attrs) = constant_op(rw.cx(), user, datum, ty)?;
    Some(rw.value(NewOp::new(kind).attrs(attrs).result(ty)))
}
