//! The names that every signature may use for types and attributes.

use super::{AttrCheck, Constraint, TypeCheck, TypeFunction};
use crate::{Attr, AttrKind as A, Context, Signedness, Type, TypeKind as T};

pub(super) const FIXED_TYPES: &[(&str, Type)] = &[
    ("i1", Type::I1),
    ("i8", Type::I8),
    ("i16", Type::I16),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("index", Type::INDEX),
    ("f16", Type::F16),
    ("bf16", Type::BF16),
    ("f32", Type::F32),
    ("f64", Type::F64),
];

/// The lane type of a vector or tensor, or else the type itself.
fn lane(cx: &Context, ty: Type) -> &T {
    match ty.kind(cx) {
        T::Vector { element, .. } | T::Tensor { element, .. } => element.kind(cx),
        other => other,
    }
}

const fn types(name: &'static str, description: &'static str, check: TypeCheck) -> Constraint<TypeCheck> {
    Constraint { name, description, check }
}

pub(super) const TYPES: &[Constraint<TypeCheck>] = &[
    types("any", "any type", |_, _| true),
    types("int", "signless integer", |cx, t| matches!(t.kind(cx), T::Int(_, Signedness::Signless))),
    types("any_int", "integer", |cx, t| matches!(t.kind(cx), T::Int(..))),
    types("float", "floating-point", |cx, t| matches!(t.kind(cx), T::Float(_))),
    types("vector", "vector", |cx, t| matches!(t.kind(cx), T::Vector { .. })),
    types("tensor", "tensor", |cx, t| matches!(t.kind(cx), T::Tensor { .. })),
    types("memref", "memref", |cx, t| matches!(t.kind(cx), T::MemRef { .. })),
    types("ranked_memref", "ranked memref", |cx, t| matches!(t.kind(cx), T::MemRef { shape: Some(_), .. })),
    types("function", "function type", |cx, t| matches!(t.kind(cx), T::Function(..))),
    types("bool_like", "bool-like", |cx, t| t == Type::I1 || matches!(lane(cx, t), T::Int(1, Signedness::Signless))),
    types("int_like", "signless-integer-like", |cx, t| {
        t == Type::I32 || matches!(lane(cx, t), T::Int(_, Signedness::Signless) | T::Index)
    }),
    types("index_like", "index-like", |cx, t| matches!(lane(cx, t), T::Index)),
    types("float_like", "floating-point-like", |cx, t| t == Type::F32 || matches!(lane(cx, t), T::Float(_))),
];

pub(super) const TYPE_FUNCTIONS: &[(&str, TypeFunction)] =
    &[("element", |cx, t| Some(t.element(cx))), ("bool_like", |cx, t| Some(bool_like(cx, t)))];

fn bool_like(cx: &Context, ty: Type) -> Type {
    if matches!(ty.kind(cx), T::Vector { .. } | T::Tensor { .. }) { ty.with_element(cx, Type::I1) } else { Type::I1 }
}

const fn attrs(name: &'static str, description: &'static str, check: AttrCheck) -> Constraint<AttrCheck> {
    Constraint { name, description, check }
}

pub(super) const ATTRS: &[Constraint<AttrCheck>] = &[
    attrs("any", "any attribute", |_, _| true),
    attrs("unit", "unit attribute", |_, a| a == Attr::UNIT),
    attrs("bool", "bool attribute", |_, a| a == Attr::TRUE || a == Attr::FALSE),
    attrs("i32", "32-bit signless integer attribute", |cx, a| matches!(a.kind(cx), A::Int(_, Type::I32))),
    attrs("i64", "64-bit signless integer attribute", |cx, a| matches!(a.kind(cx), A::Int(_, Type::I64))),
    attrs("index", "index attribute", |cx, a| matches!(a.kind(cx), A::Int(_, Type::INDEX))),
    attrs("int", "integer attribute", |cx, a| matches!(a.kind(cx), A::Int(..))),
    attrs("float", "float attribute", |cx, a| matches!(a.kind(cx), A::Float(..))),
    attrs("string", "string attribute", |cx, a| matches!(a.kind(cx), A::String(_) | A::Bytes(_) | A::TypedString(..))),
    attrs("symbol", "symbol reference attribute", |cx, a| matches!(a.kind(cx), A::Symbol(..))),
    attrs("flat_symbol", "flat symbol reference attribute", |cx, a| a.as_symbol(cx).is_some()),
    attrs("type", "type attribute", |cx, a| a.as_type(cx).is_some()),
    attrs("function_type", "type attribute of function type", |cx, a| {
        a.as_type(cx).is_some_and(|ty| ty.as_function(cx).is_some())
    }),
    attrs("array", "array attribute", |cx, a| a.as_array(cx).is_some()),
    attrs("dict", "dictionary attribute", |cx, a| matches!(a.kind(cx), A::Dict(_))),
    attrs("i32_array", "i32 dense array attribute", |cx, a| matches!(a.kind(cx), A::DenseArray(Type::I32, _))),
    attrs("i64_array", "i64 dense array attribute", |cx, a| matches!(a.kind(cx), A::DenseArray(Type::I64, _))),
    attrs("affine_map", "affine map attribute", |cx, a| matches!(a.kind(cx), A::AffineMap(_))),
    attrs("typed", "attribute with a type", |cx, a| a.ty(cx).is_some()),
];
