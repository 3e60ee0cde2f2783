//! The constants of a declared dialect, which folding needs.
//!
//! An op with the trait `constant` keeps its value in the attribute `value`. For a type that holds parts, that is an array
//! of their values. Where the dialect has no such op for a type, the context's first dialect with constants serves.

use super::clause::lone_op;
use crate::eval::{Datum, constant_op};
use crate::{Attr, Context, Dialect, OpId, OpKind, Result, Traits, Type, View, ensure};

/// How deeply the parts of a constant may nest.
const MAX_DEPTH: usize = 32;

pub(super) fn attach(dialect: Dialect, own_ops: Vec<OpKind>) -> Dialect {
    dialect.constants(move |cx, datum, ty| build_own(cx, &own_ops, datum, ty).or_else(|| build_other(cx, datum, ty)))
}

fn build_own(cx: &Context, kinds: &[OpKind], datum: &Datum, ty: Type) -> Option<(OpKind, Attr)> {
    let value = kinds.first().and_then(|_| to_attr(cx, datum, ty, 0))?;
    let attrs = cx.dict_attr([(cx.name("value"), value)]);
    let takes_it = |&kind: &OpKind| {
        let (body, op) = lone_op(cx, kind, &[], attrs, &[ty]);
        View::new(&body).verify_op(op).is_ok()
    };
    Some((kinds.iter().copied().find(takes_it)?, attrs))
}

fn build_other(cx: &Context, datum: &Datum, ty: Type) -> Option<(OpKind, Attr)> {
    let is_declared = |dialect: &Dialect| dialect.rule_files.iter().any(|file| file.name_span.is_some());
    let mut constants = cx.op_defs().iter().filter(|def| def.has(Traits::CONSTANT));
    let first = constants.find(|def| !def.dialect(cx).is_some_and(is_declared))?;
    constant_op(cx, first.kind(), datum, ty)
}

fn to_attr(cx: &Context, datum: &Datum, ty: Type, depth: usize) -> Option<Attr> {
    let Some(parts) = ty.held(cx) else { return datum.to_attr(cx, ty) };
    if depth == MAX_DEPTH {
        return None;
    }
    let values = parts.iter().enumerate().map(|(index, &part)| to_attr(cx, datum.lane(index), part, depth + 1));
    Some(cx.array_attr(&values.collect::<Option<Vec<_>>>()?))
}

/// The value that `attr` spells, if it is one of type `ty`.
fn from_attr(cx: &Context, attr: Attr, ty: Type) -> Option<Datum> {
    let Some(items) = attr.as_array(cx) else {
        let fits = attr.ty(cx).map_or_else(|| ty.held(cx).is_none() && Datum::zero(cx, ty).is_none(), |own| own == ty);
        return fits.then(|| Datum::from_attr(cx, attr));
    };
    let parts = ty.held(cx).filter(|parts| parts.len() == items.len())?;
    let values = items.iter().zip(parts).map(|(&item, part)| from_attr(cx, item, part));
    values.collect::<Option<_>>().map(Datum::list)
}

pub(super) fn read(cx: &Context, attrs: Attr, ty: Type) -> Option<Datum> {
    from_attr(cx, attrs.get(cx, "value")?, ty)
}

pub(super) fn verify(view: View, op: OpId) -> Result<()> {
    let ty = view.ty(view.result(op, 0));
    let is_valid = read(view.cx(), view.attrs(op), ty).is_some();
    ensure!(view, op, is_valid, "attribute 'value' is no value of type '{}'", view.cx().display(ty));
    Ok(())
}
