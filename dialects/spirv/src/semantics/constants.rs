//! The value of a `spirv.Constant`, and the `spirv.Constant` for a value.

use spirula::eval::Datum;
use spirula::{Attr, AttrKind, Context, OpKind, Type};

use crate::{StructType, constant, keys, ops, types};

/// A constant with more parts than this stays opaque, so that reading one takes constant time.
pub(super) const MAX_PARTS: usize = 256;

pub(super) fn read(cx: &Context, attrs: Attr, ty: Type) -> Option<Datum> {
    Some(datum_of(cx, attrs.get(cx, keys::VALUE)?, ty))
}

/// The value of a constant. It is opaque if it is large, or holds something other than numbers.
pub(super) fn datum_of(cx: &Context, value: Attr, ty: Type) -> Datum {
    numbers_of(cx, value, ty, &mut { MAX_PARTS }).unwrap_or(Datum::Opaque(value))
}

fn numbers_of(cx: &Context, value: Attr, ty: Type, budget: &mut usize) -> Option<Datum> {
    match value.kind(cx) {
        AttrKind::Int(number, _) => return Some(number.clone().into()),
        AttrKind::Float(number, _) => return Some((*number).into()),
        _ if ty.bit_width(cx).is_some() => return value.params(cx, constant::NULL).and_then(|_| Datum::zero(cx, ty)),
        _ => {}
    }
    let count = types::element_count(cx, ty)?;
    *budget = budget.checked_sub(count)?;
    if value.ty(cx) == Some(ty) {
        return Some(Datum::from_attr(cx, value));
    }
    let part = |index| numbers_of(cx, constant::element(cx, value, ty, index)?, types::element(cx, ty, index)?, budget);
    (0..count).map(part).collect::<Option<_>>().map(Datum::list)
}

pub(super) fn build(cx: &Context, datum: &Datum, ty: Type) -> Option<(OpKind, Attr)> {
    let value = attr_of(cx, datum, ty)?;
    // Alone, these are `spirv.mlir.referenceof` and `spirv.Undef`.
    let is_constant = value.as_symbol(cx).is_none() && value.params(cx, constant::UNDEF).is_none();
    is_constant.then(|| (ops::CONSTANT, Attr::EMPTY_DICT.with(cx, keys::VALUE, value)))
}

fn attr_of(cx: &Context, datum: &Datum, ty: Type) -> Option<Attr> {
    let part = |index| attr_of(cx, datum.lane(index), types::element(cx, ty, index)?);
    let parts = match datum {
        Datum::Opaque(value) => return Some(*value),
        Datum::Int(_) | Datum::Float(_) if ty.bit_width(cx).is_some() => return datum.to_attr(cx, ty),
        Datum::Int(_) | Datum::Float(_) if StructType::of(cx, ty).is_none() => {
            vec![part(0)?; types::element_count(cx, ty).filter(|&count| count <= usize::from(u16::MAX))?]
        }
        Datum::Int(_) | Datum::Float(_) | Datum::List(_) => {
            (0..types::element_count(cx, ty)?).map(part).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(constant::composite(cx, ty, &parts))
}
