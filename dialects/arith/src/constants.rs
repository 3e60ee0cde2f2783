//! `arith.constant`, and the constants that folding makes.

use std::fmt::Write;

use spirula::eval::{Datum, value_attr};
use spirula::shape::Index;
use spirula::{
    Attr, AttrKind, Body, Context, NewOp, OpId, OpKind, Result, Rewriter, Signedness, Type, TypeKind, Value, View,
};

spirula::ops! {
    pub(crate) fn constant_ops;
    /// A number, or a vector or tensor of them.
    CONSTANT = "arith.constant": signature("{value: typed} -> (result: typeof(value))")
        .format("attr-dict $value")
        .result_names(name)
        .verify(verify)
        .verifies_by_types_if(|_, _| true)
        .constant(value_attr);
}

/// Builds the constant `value`, wrapped to `ty`, which is a signless integer type or `index`.
pub fn int_constant(rw: &mut Rewriter, ty: Type, value: i64) -> Value {
    let value = rw.cx().int_attr(ty, value);
    rw.value(NewOp::new(CONSTANT).attr("value", value).result(ty))
}

/// The value of an index, for which a constant is built if it is static.
pub fn index_value(rw: &mut Rewriter, index: Index) -> Value {
    match index {
        Index::Static(number) => int_constant(rw, Type::INDEX, number),
        Index::Dynamic(value) => value,
    }
}

/// The op of `arith`, or for poison of `ub`, that gives `datum` at the type `ty`, and its dictionary. For
/// [`Dialect::constants`](spirula::Dialect::constants) of a dialect that has no constant op of its own.
pub fn constant_op(cx: &Context, datum: &Datum, ty: Type) -> Option<(OpKind, Attr)> {
    if *datum == Datum::Poison {
        return Some((spirula_ub::POISON, Attr::EMPTY_DICT));
    }
    let value = datum.to_attr(cx, ty).filter(|&value| flaw(cx, value, ty).is_none())?;
    Some((CONSTANT, cx.dict_attr([(cx.name("value"), value)])))
}

/// Why `arith.constant` cannot hold this value.
fn flaw(cx: &Context, value: Attr, ty: Type) -> Option<&'static str> {
    match (value.kind(cx), ty.kind(cx)) {
        (_, TypeKind::Int(_, Signedness::Signed | Signedness::Unsigned)) => {
            Some("integer return type must be signless")
        }
        (AttrKind::Int(..) | AttrKind::Float(..), _) => None,
        (_, TypeKind::Vector { scalable, .. })
            if scalable.contains(&true) && Datum::from_scalar_attr(cx, value).is_none() =>
        {
            Some("initializing scalable vectors with elements attribute is not supported unless it's a vector splat")
        }
        (AttrKind::Dense(..) | AttrKind::DenseStrings(..) | AttrKind::Sparse(..) | AttrKind::DenseResource(..), _) => {
            None
        }
        (AttrKind::Opaque(..), _) if ty.element(cx) != ty => None,
        _ => Some("value must be an integer, float, or elements attribute"),
    }
}

fn verify(view: View, op: OpId) -> Result<()> {
    let flaw = view.attr(op, "value").and_then(|value| flaw(view.cx(), value, view.ty(view.result(op, 0))));
    flaw.map_or(Ok(()), |flaw| Err(view.error(op, flaw)))
}

fn name(body: &Body, op: OpId, _: usize, name: &mut String) {
    let cx = body.cx();
    // Writing to a string cannot fail.
    _ = match body.attr(op, "value").map(|value| value.kind(cx)) {
        Some(AttrKind::Int(value, Type::I1)) => write!(name, "{}", value.is_one()),
        Some(AttrKind::Int(value, Type::INDEX)) => write!(name, "c{value}"),
        Some(AttrKind::Int(value, _)) if let Some(small) = value.to_i64() => {
            // A third of a typical file is such constants, and `write!` would be a large part of printing them.
            name.extend(["c", itoa::Buffer::new().format(small), "_i", itoa::Buffer::new().format(value.width())]);
            Ok(())
        }
        Some(AttrKind::Int(value, _)) => write!(name, "c{value}_i{}", value.width()),
        _ => name.write_str("cst"),
    };
}
