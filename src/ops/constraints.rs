//! The constraints, relations and type functions that signatures name. A dialect's own come before the standard ones.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Text;
use crate::{Attr, AttrKind as A, Context, Dialect, Signedness, Type, TypeKind as T};

pub(crate) type TypeCheck = Arc<dyn Fn(&Context, Type) -> bool + Send + Sync>;
pub(crate) type AttrCheck = Arc<dyn Fn(&Context, Attr) -> bool + Send + Sync>;
pub(crate) type TypeRelation = Arc<dyn Fn(&Context, Type, Type) -> bool + Send + Sync>;
pub(crate) type TypeFunction = Arc<dyn Fn(&Context, Type) -> Option<Type> + Send + Sync>;

/// A named test, with the words that complete "must be" in an error.
#[derive(Clone)]
pub(crate) struct Constraint<Check> {
    pub name: Text,
    pub description: Text,
    pub check: Check,
}

/// A name, a description and a test.
type Standard<Check> = (&'static str, &'static str, Check);

fn find<Check: Clone, Plain: Copy>(
    name: &str,
    own: Option<&Vec<Constraint<Check>>>,
    standard: &[Standard<Plain>],
    share: fn(Plain) -> Check,
) -> Option<Constraint<Check>> {
    if let Some(constraint) = own.into_iter().flatten().find(|constraint| constraint.name == name) {
        return Some(constraint.clone());
    }
    let &(name, description, check) = standard.iter().find(|entry| entry.0 == name)?;
    Some(Constraint { name: name.into(), description: description.into(), check: share(check) })
}

pub(super) fn type_constraint(dialect: Option<&Dialect>, name: &str) -> Option<Constraint<TypeCheck>> {
    find(name, dialect.map(|dialect| &dialect.type_constraints), TYPES, |check| Arc::new(check))
}

pub(super) fn attr_constraint(dialect: Option<&Dialect>, name: &str) -> Option<Constraint<AttrCheck>> {
    find(name, dialect.map(|dialect| &dialect.attr_constraints), ATTRS, |check| Arc::new(check))
}

pub(super) fn type_relation(dialect: Option<&Dialect>, name: &str) -> Option<Constraint<TypeRelation>> {
    find(name, dialect.map(|dialect| &dialect.type_relations), RELATIONS, |check| Arc::new(check))
}

pub(super) fn type_function(dialect: Option<&Dialect>, name: &str) -> Option<TypeFunction> {
    let own = dialect.and_then(|dialect| dialect.type_functions.iter().find(|entry| entry.0 == name));
    match (own, name) {
        (Some((_, function)), _) => Some(function.clone()),
        (None, "element") => Some(Arc::new(|cx, ty| Some(ty.element(cx)))),
        (None, "bool_like") => Some(Arc::new(|cx, ty| Some(bool_like(cx, ty)))),
        (None, _) => None,
    }
}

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

type Test<Subject> = fn(&Context, Subject) -> bool;

const TYPES: &[Standard<Test<Type>>] = &[
    ("any", "any type", |_, _| true),
    ("int", "signless integer", |cx, t| matches!(t.kind(cx), T::Int(_, Signedness::Signless))),
    ("any_int", "integer", |cx, t| matches!(t.kind(cx), T::Int(..))),
    ("float", "floating-point", |cx, t| matches!(t.kind(cx), T::Float(_))),
    ("vector", "vector", |cx, t| matches!(t.kind(cx), T::Vector { .. })),
    ("tensor", "tensor", |cx, t| matches!(t.kind(cx), T::Tensor { .. })),
    ("memref", "memref", |cx, t| matches!(t.kind(cx), T::MemRef { .. })),
    ("ranked_memref", "ranked memref", |cx, t| matches!(t.kind(cx), T::MemRef { shape: Some(_), .. })),
    ("function", "function type", |cx, t| matches!(t.kind(cx), T::Function(..))),
    ("bool_like", "bool-like", |cx, t| t == Type::I1 || matches!(lane(cx, t), T::Int(1, Signedness::Signless))),
    ("int_like", "signless-integer-like", |cx, t| {
        t == Type::I32 || matches!(lane(cx, t), T::Int(_, Signedness::Signless) | T::Index)
    }),
    ("index_like", "index-like", |cx, t| matches!(lane(cx, t), T::Index)),
    ("float_like", "floating-point-like", |cx, t| t == Type::F32 || matches!(lane(cx, t), T::Float(_))),
];

type Relation = fn(&Context, Type, Type) -> bool;

const RELATIONS: &[Standard<Relation>] = &[
    ("same_shape", "of the shape of", |cx, a, b| a.with_element(cx, Type::I1) == b.with_element(cx, Type::I1)),
    ("same_element", "of the element type of", |cx, a, b| a.element(cx) == b.element(cx)),
    ("same_width", "of the element width of", |cx, a, b| compare_widths(cx, a, b) == Some(Ordering::Equal)),
    ("wider", "of wider elements than", |cx, a, b| compare_widths(cx, a, b) == Some(Ordering::Greater)),
    ("narrower", "of narrower elements than", |cx, a, b| compare_widths(cx, a, b) == Some(Ordering::Less)),
];

fn compare_widths(cx: &Context, a: Type, b: Type) -> Option<Ordering> {
    Some(a.element(cx).bit_width(cx)?.cmp(&b.element(cx).bit_width(cx)?))
}

fn bool_like(cx: &Context, ty: Type) -> Type {
    if matches!(ty.kind(cx), T::Vector { .. } | T::Tensor { .. }) { ty.with_element(cx, Type::I1) } else { Type::I1 }
}

const ATTRS: &[Standard<Test<Attr>>] = &[
    ("any", "any attribute", |_, _| true),
    ("unit", "unit attribute", |_, a| a == Attr::UNIT),
    ("bool", "bool attribute", |_, a| a == Attr::TRUE || a == Attr::FALSE),
    ("i32", "32-bit signless integer attribute", |cx, a| matches!(a.kind(cx), A::Int(_, Type::I32))),
    ("i64", "64-bit signless integer attribute", |cx, a| matches!(a.kind(cx), A::Int(_, Type::I64))),
    ("index", "index attribute", |cx, a| matches!(a.kind(cx), A::Int(_, Type::INDEX))),
    ("int", "integer attribute", |cx, a| matches!(a.kind(cx), A::Int(..))),
    ("float", "float attribute", |cx, a| matches!(a.kind(cx), A::Float(..))),
    ("string", "string attribute", |cx, a| matches!(a.kind(cx), A::String(_) | A::Bytes(_) | A::TypedString(..))),
    ("symbol", "symbol reference attribute", |cx, a| matches!(a.kind(cx), A::Symbol(..))),
    ("flat_symbol", "flat symbol reference attribute", |cx, a| a.as_symbol(cx).is_some()),
    ("type", "type attribute", |cx, a| a.as_type(cx).is_some()),
    ("function_type", "type attribute of function type", |cx, a| {
        a.as_type(cx).is_some_and(|ty| ty.as_function(cx).is_some())
    }),
    ("array", "array attribute", |cx, a| a.as_array(cx).is_some()),
    ("dict", "dictionary attribute", |cx, a| matches!(a.kind(cx), A::Dict(_))),
    (
        "alignment",
        "64-bit signless integer attribute whose value is a power of two",
        |cx, a| matches!(a.kind(cx), A::Int(bytes, Type::I64) if !bytes.is_negative() && bytes.count_ones() == 1),
    ),
    ("i32_array", "i32 dense array attribute", |cx, a| matches!(a.kind(cx), A::DenseArray(Type::I32, _))),
    ("i64_array", "i64 dense array attribute", |cx, a| matches!(a.kind(cx), A::DenseArray(Type::I64, _))),
    ("affine_map", "affine map attribute", |cx, a| matches!(a.kind(cx), A::AffineMap(_))),
    ("typed", "attribute with a type", |cx, a| a.ty(cx).is_some()),
];
