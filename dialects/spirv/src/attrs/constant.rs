//! The values of constants, and references to them.
//!
//! A scalar is a builtin attribute (`cx.int_attr(Type::I32, 4)`). Equal values are one attribute, and the writer gives
//! each one id.
//!
//! ```
//! use spirula::{Context, Type};
//! use spirula_spirv::constant;
//!
//! let cx = Context::new([spirula_spirv::dialect()]);
//! let pair = cx.vector_type(&[2], Type::I32);
//! let lanes = [1, 2].map(|lane| cx.int_attr(Type::I32, lane));
//! let value = constant::composite(&cx, pair, &lanes);
//! assert_eq!(constant::element(&cx, value, pair, 1), Some(lanes[1]));
//! ```

use spirula::num::{Float, Int};
use spirula::{Attr, AttrKind, Context, Mnemonic, Param, Traits, Type, TypeKind, Value, View};

use crate::{attrs, keys, ops, types};

/// `#spirv.null`
pub(crate) const NULL: Mnemonic = Mnemonic::named("spirv.null");
/// `#spirv.undef`
pub const UNDEF: Mnemonic = Mnemonic::named("spirv.undef");
/// `#spirv.replicate<value>`
pub(crate) const REPLICATE: Mnemonic = Mnemonic::named("spirv.replicate");
/// `#spirv.constant<value : type>`
pub(crate) const TYPED: Mnemonic = Mnemonic::named("spirv.constant");

/// The value of `OpConstantNull`, of any type.
pub fn null(cx: &Context) -> Attr {
    cx.dialect_attr(NULL, &[])
}

/// The value of `OpUndef`, of any type.
pub fn undef(cx: &Context) -> Attr {
    cx.dialect_attr(UNDEF, &[])
}

/// The value of `OpConstantCompositeReplicateEXT`.
pub fn replicate(cx: &Context, element: Attr) -> Attr {
    cx.dialect_attr(REPLICATE, &[element.into()])
}

/// The number of the float type `ty` that is nearest to `value`; `None` if `ty` is no float type.
pub fn float(cx: &Context, ty: Type, value: f64) -> Option<Attr> {
    Some(cx.attr(AttrKind::Float(Float::from_f64(ty.float_kind(cx)?, value), ty)))
}

/// The `spirv.Constant` of this value and type, for a rewriter to build.
pub fn op(value: Attr, ty: Type) -> spirula::NewOp {
    spirula::NewOp::new(ops::CONSTANT).attr(keys::VALUE, value).result(ty)
}

/// The number of an integer, boolean or float type that has these little-endian bytes, which may be too few or too many.
pub fn from_bytes(cx: &Context, ty: Type, bytes: &[u8]) -> Option<Attr> {
    let width = ty.bit_width(cx)?;
    let bits = Int::from_le_bytes(width, bytes);
    Some(cx.attr(match ty.float_kind(cx) {
        Some(kind) => AttrKind::Float(Float::from_bits(kind, bits.to_u128()?), ty),
        None => AttrKind::Int(bits, ty),
    }))
}

/// The bits of a number.
pub(crate) fn bits(cx: &Context, number: Attr) -> Option<Int> {
    match number.kind(cx) {
        AttrKind::Int(value, _) => Some(value.clone()),
        AttrKind::Float(value, _) => Some(Int::from_u128(value.kind().width(), value.bits())),
        _ => None,
    }
}

/// The value of a vector, matrix, array or struct of type `ty` that has these elements.
pub fn composite(cx: &Context, ty: Type, elements: &[Attr]) -> Attr {
    let dense = || {
        let TypeKind::Vector { shape, element, .. } = ty.kind(cx) else { return None };
        if **shape != [elements.len() as i64] || elements.iter().any(|lane| lane.ty(cx) != Some(*element)) {
            return None;
        }
        let is_splat = elements.iter().all(|&lane| lane == elements[0]);
        let mut bytes = Vec::new();
        for &lane in if is_splat { elements.get(..1)? } else { elements } {
            bits(cx, lane)?.write_le_bytes(&mut bytes);
        }
        Some(cx.attr(AttrKind::Dense(ty, bytes.into())))
    };
    dense().unwrap_or_else(|| cx.array_attr(elements))
}

/// One element of the constant `value` of the composite type `ty`. That of a null or undefined value is the same again.
pub fn element(cx: &Context, value: Attr, ty: Type, index: usize) -> Option<Attr> {
    let count = types::element_count(cx, ty);
    if count.is_some_and(|count| index >= count) {
        return None;
    }
    match value.kind(cx) {
        // A cooperative matrix has one constituent for all its elements.
        AttrKind::Array(elements) if count.is_none() && elements.len() == 1 => Some(elements[0]),
        AttrKind::Array(elements) => elements.get(index).copied(),
        AttrKind::Dense(shaped, bytes) => {
            let element = types::element(cx, ty, index)?;
            // The shaped type is a builtin one, or a cooperative matrix or tensor of this dialect.
            let scalar = std::iter::successors(Some(shaped.element(cx)), |&ty| types::element(cx, ty, 0)).last()?;
            let size = scalar.bit_width(cx)?.div_ceil(8) as usize;
            let part = if bytes.len() == size { size } else { bytes.len().checked_div(count?)? };
            let start = if bytes.len() == size { 0 } else { index * part };
            let bytes = bytes.get(start..start + part).filter(|bytes| size > 0 && bytes.len() >= size)?;
            if element.bit_width(cx).is_some() {
                return from_bytes(cx, element, bytes);
            }
            let shaped = match element.kind(cx) {
                TypeKind::Vector { .. } => element,
                _ if *shaped == ty => element,
                _ => {
                    let total = shaped.shape(cx)?.iter().try_fold(1_i64, |total, &size| total.checked_mul(size))?;
                    let shape = Some([total.checked_div(count? as i64)?].into());
                    cx.ty(TypeKind::Tensor { shape, element: scalar, encoding: None })
                }
            };
            let is_splat = bytes.chunks(size).all(|chunk| chunk == &bytes[..size]);
            Some(cx.attr(AttrKind::Dense(shaped, if is_splat { &bytes[..size] } else { bytes }.into())))
        }
        AttrKind::Dialect(parametric) => match parametric.mnemonic() {
            NULL | UNDEF => Some(value),
            REPLICATE => parametric.params().first()?.as_attr(),
            _ => None,
        },
        _ => None,
    }
}

/// A reference to the constant `value` of type `ty`, for an attribute or a type to hold.
pub fn reference(cx: &Context, value: Attr, ty: Type) -> Attr {
    if value.ty(cx) == Some(ty) || value.as_symbol(cx).is_some() {
        value
    } else {
        cx.dialect_attr(TYPED, &[value.into(), ty.into()])
    }
}

/// The value and type of the constant that a reference names, unless it is a symbol or names no constant.
pub fn dereference(cx: &Context, reference: Attr) -> Option<(Attr, Type)> {
    match reference.params(cx, TYPED) {
        Some(&[Param::Attr(value), Param::Type(ty)]) => Some((value, ty)),
        _ => Some((reference, reference.ty(cx)?)),
    }
}

/// The number that an access chain's index is, if it is a constant.
pub fn index(view: View, index: Value) -> Option<u32> {
    let cx = view.cx();
    let def = view.defining_op(index)?;
    let value = match view.kind(def) {
        ops::REFERENCE_OF => {
            let (body, global) = view.resolve(view.attr(def, keys::SPEC_CONST)?)?;
            body.attr(global, keys::VALUE)?
        }
        _ => view.attr(def, keys::VALUE).filter(|_| view.has(def, Traits::CONSTANT))?,
    };
    attrs::as_word(cx, value).or_else(|| value.params(cx, NULL).map(|_| 0))
}
