//! The checks on composites and constants.

use rustc_hash::FxHashSet;
use spirula::{Attr, AttrKind, Context, Param, Result, Type, TypeKind, View};

use super::shape::Lanes;
use super::{RESULT, Shape, Typing, globals};
use crate::{ArrayType, StructType, attrs, constant, keys, ops, types};

/// The type that an array of literal indices leads to.
pub(crate) fn part_at(cx: &Context, composite: Type, indices: Attr) -> Result<Type, String> {
    let indices = indices.as_array(cx).filter(|indices| !indices.is_empty()).ok_or("needs at least one index")?;
    indices.iter().try_fold(composite, |ty, &index| {
        if is_foreign_vector(cx, ty) {
            return Err(format!("'{}' is no vector of SPIR-V", cx.display(ty)));
        }
        let index = attrs::as_word(cx, index).ok_or("indices must be 32-bit integers")? as usize;
        match types::element(cx, ty, index) {
            Some(element) if types::element_count(cx, ty).is_none_or(|count| index < count) => Ok(element),
            _ => Err(format!("index {index} is out of bounds for '{}'", cx.display(ty))),
        }
    })
}

/// One that is scalable, has several dimensions, or holds neither numbers nor pointers of SPIR-V.
fn is_foreign_vector(cx: &Context, ty: Type) -> bool {
    let TypeKind::Vector { scalable, element, .. } = ty.kind(cx) else { return false };
    **scalable != [false] || Shape::of(cx, *element).is_none() && types::storage_class(cx, *element).is_none()
}

pub(super) fn extracted_type(cx: &Context, operands: &[Type], attrs: Attr) -> Result<Type, String> {
    let composite = operands.first().ok_or("needs a composite")?;
    part_at(cx, *composite, attrs.get(cx, "indices").unwrap_or(Attr::UNIT))
}

pub(super) fn insert(op: &Typing<'_>) -> Result<()> {
    let part = extracted_type(op.cx, &[op.result], op.view.attrs(op.op));
    op.expect_type(0, part.map_err(|message| op.error(message))?)
}

pub(super) fn shuffled_type(cx: &Context, operands: &[Type], attrs: Attr) -> Option<Type> {
    let count = attrs.get(cx, "components")?.as_array(cx)?.len();
    Some(cx.vector_type(&[count as i64], types::element(cx, *operands.first()?, 0)?))
}

pub(super) fn construct(op: &Typing<'_>) -> Result<()> {
    let (mut given, mut wanted) = (Some(op.operands.len()), types::element_count(op.cx, op.result));
    let shape = op.shape(RESULT);
    for slot in 0..op.operands.len() {
        let element = types::element(op.cx, op.result, slot);
        // A vector may be made of shorter vectors.
        if let (Some(Shape { lanes: Lanes::Vector(_), .. }), Some(part)) = (shape, op.shape(slot))
            && Some(part.element) == element
        {
            given = given.zip(part.count()).map(|(given, count)| given + count as usize - 1);
        } else if let Some(element) = element {
            op.expect_type(slot, element)?;
        }
    }
    if shape.is_some_and(|shape| shape.lanes == Lanes::Matrix) {
        wanted = Some(1);
    } else if wanted.is_none() && types::element(op.cx, op.result, 0).is_none() || is_foreign_vector(op.cx, op.result) {
        return Err(op.must_be(RESULT, "a composite"));
    }
    match given.zip(wanted) {
        Some((given, wanted)) if given != wanted => {
            Err(op.error(format!("needs {wanted} constituents, but has {given}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn shuffle(op: &Typing<'_>) -> Result<()> {
    let [Some(first), Some(second), Some(result)] = [0, 1, RESULT].map(|slot| op.shape(slot)) else { return Ok(()) };
    op.require(first.element == result.element && second.element == result.element, "needs one component type")?;
    let components = op.attr("components").and_then(|components| components.as_array(op.cx)).unwrap_or_default();
    let has_all = result.count().is_none_or(|count| count as usize == components.len());
    op.require(has_all, "needs one index for each component of the result")?;
    let limit = first.count().zip(second.count()).map_or(u32::MAX, |(first, second)| first.saturating_add(second));
    let is_valid = |&index| attrs::as_word(op.cx, index).is_some_and(|index| index < limit || index == u32::MAX);
    op.require(components.iter().all(is_valid), "each index must name a component of the operands, or be -1")
}

/// Whether two types are the same but for the decorations and identities of their arrays and structs.
pub fn logically_match(cx: &Context, from: Type, to: Type) -> bool {
    let mut pending = vec![(from, to)];
    let mut seen = FxHashSet::default();
    while let Some((a, b)) = pending.pop() {
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        let length = |ty: Type| ty.params(cx, ArrayType::MNEMONIC).and_then(|params| params.get(1).copied());
        match (StructType::of(cx, a).zip(StructType::of(cx, b)), ArrayType::of(cx, a).zip(ArrayType::of(cx, b))) {
            (Some((a, b)), _) if a.members().len() == b.members().len() => {
                pending.extend(a.members().zip(b.members()).map(|(a, b)| (a.ty, b.ty)));
            }
            (_, Some((x, y))) if length(a) == length(b) => pending.push((x.element(), y.element())),
            _ if is_one_number_type(cx, a, b) => {}
            _ => return false,
        }
    }
    true
}

/// Whether SPIR-V cannot tell two scalar or vector types apart, as with `i32` and `ui32`.
fn is_one_number_type(cx: &Context, a: Type, b: Type) -> bool {
    let width = |ty: Type| match *ty.element(cx).kind(cx) {
        TypeKind::Int(width @ 2.., signedness) if signedness != spirula::Signedness::Signed => Some(width),
        _ => None,
    };
    width(a).is_some() && width(a) == width(b) && a.shape(cx) == b.shape(cx)
}

pub(super) fn copy_logical(op: &Typing<'_>) -> Result<()> {
    if logically_match(op.cx, op.ty(0), op.result) {
        return Ok(());
    }
    Err(op.must_be(RESULT, format!("'{}' but for decorations", op.cx.display(op.ty(0)))))
}

pub(super) fn constant(op: &Typing<'_>) -> Result<()> {
    let value = op.attr(keys::VALUE).unwrap_or(Attr::UNIT);
    // Passes follow a variable's address from `addressof`. Only a kernel's table of pointers names one otherwise.
    let is_variable = op.view.resolve(value).is_some_and(|(body, global)| body.kind(global) == ops::GLOBAL_VARIABLE);
    op.require(!is_variable, "names a global variable; use spirv.mlir.addressof")?;
    check_value(op.view, value, op.result).map_err(|message| op.error(message))
}

/// MLIR lets the value fill the composite at any depth.
pub(super) fn replicated_constant(op: &Typing<'_>) -> Result<()> {
    let value = op.attr(keys::VALUE).unwrap_or(Attr::UNIT);
    let element = |&ty: &Type| types::element(op.cx, ty, 0);
    let mut parts = std::iter::successors(element(&op.result), element).take(crate::MAX_DEPTH as usize);
    op.require(parts.any(|ty| check_value(op.view, value, ty).is_ok()), "value must be an element of the result")
}

/// Checks that `value` is a constant of type `ty`.
pub(super) fn check_value(view: View, value: Attr, ty: Type) -> Result<(), String> {
    let cx = view.cx();
    let is_text = |value: Attr| matches!(value.kind(cx), AttrKind::TypedString(..) | AttrKind::DenseStrings(..));
    let has_type = |value: Attr, ty| value.ty(cx) == Some(ty) && !is_text(value);
    if has_type(value, ty) {
        return Shape::of(cx, ty)
            .map(drop)
            .or(ty.params(cx, types::TENSOR).map(drop))
            .ok_or_else(|| not_of(cx, value, ty));
    }
    let mut pending = vec![(value, ty)];
    let mut seen = FxHashSet::default();
    while let Some((value, ty)) = pending.pop() {
        let element = |index| types::element(cx, ty, index).ok_or_else(|| not_of(cx, value, ty));
        match value.kind(cx) {
            _ if has_type(value, ty) || !seen.insert((value, ty)) => {}
            AttrKind::Array(items) => {
                if types::element_count(cx, ty).is_some_and(|count| count != items.len()) {
                    return Err(format!("{} constituents do not make a '{}'", items.len(), cx.display(ty)));
                }
                for (index, &item) in items.iter().enumerate() {
                    pending.push((item, element(index)?));
                }
            }
            AttrKind::Dense(shaped, _) | AttrKind::Sparse(shaped, ..) if fills_arrays(cx, *shaped, ty) => {}
            AttrKind::Symbol(..) if globals::type_of_symbol(view, value)? == Some(ty) => {}
            AttrKind::Dialect(parametric) => match (parametric.mnemonic(), parametric.params()) {
                (constant::NULL | constant::UNDEF, _) => {}
                (constant::REPLICATE, &[Param::Attr(item)]) => pending.push((item, element(0)?)),
                (constant::TYPED, &[Param::Attr(inner), Param::Type(stated)]) if stated == ty => {
                    pending.push((inner, ty))
                }
                _ => return Err(not_of(cx, value, ty)),
            },
            _ => return Err(not_of(cx, value, ty)),
        }
    }
    Ok(())
}

#[cold]
fn not_of(cx: &Context, value: Attr, ty: Type) -> String {
    format!("{} is not a constant of type '{}'", cx.display(value), cx.display(ty))
}

/// Whether `ty` is a nest of composites with the same scalars as the shaped type.
fn fills_arrays(cx: &Context, shaped: Type, mut ty: Type) -> bool {
    let mut total =
        shaped.shape(cx).and_then(|shape| shape.iter().try_fold(1_i64, |total, &size| total.checked_mul(size)));
    while let Some((count, element)) = types::element_count(cx, ty).zip(types::element(cx, ty, 0)) {
        let count = count as i64;
        total = total
            .filter(|total| count > 0 && total % count == 0 && StructType::of(cx, ty).is_none())
            .map(|t| t / count);
        if total.is_none() {
            return false;
        }
        ty = element;
    }
    total == Some(1) && ty == shaped.element(cx)
}
