//! Symbolic constants in the IR, during a proof. No attribute can hold a symbolic number, so an opaque one stands in for it.

use super::Datum;
use crate::num::symbolic::{self, Formula, give_up};
use crate::num::{Float, Int};
use crate::{Attr, AttrKind, Body, Context, OpKind, Param, Type};

/// The name of the opaque attribute, and its key in the dictionary of a constant op.
const PLACEHOLDER: &str = "symbolic";

/// The key under which that dictionary keeps the one that the op would have for zero.
const STAND_IN: &str = "stand_in";

/// Whether `attr` stands for a symbolic constant.
#[inline]
pub(crate) fn is_placeholder(cx: &Context, attr: Attr) -> bool {
    symbolic::is_active() && matches!(attr.kind(cx), AttrKind::Opaque(name, ..) if cx.str(*name) == PLACEHOLDER)
}

/// The placeholder for a scalar, a splat or a list of numbers, if they suit the elements of `ty`.
#[cold]
pub(super) fn placeholder(cx: &Context, datum: &Datum, ty: Type) -> Option<Attr> {
    let zero = Datum::zero(cx, ty)?;
    let lanes = if let Datum::List(lanes) = datum { lanes } else { std::slice::from_ref(datum) };
    let handle = |lane: &Datum| {
        let formula = match lane.in_format_of(&zero)? {
            Datum::Float(float) => float.formula(),
            other => other.as_int()?.formula(),
        };
        Some(Param::Int(formula.number().into()))
    };
    let handles = lanes.iter().map(handle).collect::<Option<_>>()?;
    Some(cx.attr(AttrKind::Opaque(cx.name(PLACEHOLDER), "".into(), handles, Some(ty))))
}

/// What a placeholder stands for.
pub(super) fn read(cx: &Context, attr: Attr) -> Option<Datum> {
    let AttrKind::Opaque(_, _, handles, Some(ty)) = attr.kind(cx) else { return None };
    if !is_placeholder(cx, attr) {
        return None;
    }
    let lane = |handle: &Param| {
        let formula = Formula::from_number(handle.as_int()?.try_into().ok()?)?;
        Some(match ty.element(cx).float_kind(cx) {
            Some(kind) => Datum::Float(Float::from_formula(kind, formula)),
            None => Datum::Int(Int::from_formula(formula)),
        })
    };
    let mut lanes: Vec<Datum> = handles.iter().map(lane).collect::<Option<_>>()?;
    Some(if lanes.len() == 1 { lanes.remove(0) } else { Datum::list(lanes) })
}

/// The op for a symbolic constant, given how its dialect builds the others.
#[cold]
pub(super) fn constant_op(
    cx: &Context,
    datum: &Datum,
    ty: Type,
    build: impl Fn(&Datum) -> Option<(OpKind, Attr)>,
) -> Option<(OpKind, Attr)> {
    let placeholder = placeholder(cx, datum, ty)?;
    let zero = Datum::zero(cx, ty)?;
    let Some((kind, attrs)) = build(&zero) else {
        let one = zero.as_float().map_or(Datum::Int(Int::new(64, 1)), |zero| Float::from_f64(zero.kind(), 1.0).into());
        build(&one.in_format_of(&zero)?)?;
        give_up("a dialect has constants for some numbers only");
    };
    Some((kind, Attr::EMPTY_DICT.with(cx, PLACEHOLDER, placeholder).with(cx, STAND_IN, attrs)))
}

/// The value of an op from [`constant_op`] that has the dictionary `attrs`.
#[cold]
pub(super) fn constant_value(cx: &Context, attrs: Attr) -> Option<Datum> {
    read(cx, attrs.get(cx, PLACEHOLDER)?)
}

/// Makes each symbolic constant a zero, so that the body can be verified.
pub(crate) fn replace_placeholders(body: &mut Body) {
    for op in Vec::from_iter(body.walk()) {
        if let Some(attrs) = body.attr(op, STAND_IN).filter(|_| body.attr(op, PLACEHOLDER).is_some()) {
            body.set_attrs(op, attrs);
        }
    }
}
