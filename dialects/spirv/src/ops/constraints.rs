//! The sets of types, the relations and the type functions that the dialect's signatures name.

use spirula::{Context, Dialect, Mnemonic, Type};

use crate::verify::shape::{Class, Lanes, Shape};
use crate::{ImageType, PointerType, SampledImageType, StructType, types};

/// A set of types, with the words that complete "must be" in an error.
pub(crate) struct Constraint {
    name: &'static str,
    pub description: &'static str,
    pub check: fn(&Context, Type) -> bool,
}

macro_rules! constraints {
    ($($constant:ident $name:literal $description:literal $check:expr;)*) => {
        $(pub(crate) const $constant: Constraint = Constraint { name: $name, description: $description, check: $check };)*

        fn attach_constraints(dialect: Dialect) -> Dialect {
            dialect$(.type_constraint($constant.name, $constant.description, $constant.check))*
        }
    };
}

/// Whether `ty` is a scalar, vector or cooperative matrix whose shape passes a test.
macro_rules! shape {
    ($shape:ident => $test:expr) => {
        |cx, ty| Shape::of(cx, ty).is_some_and(|$shape| $test)
    };
}

constraints! {
    BOOLS "bools" "a scalar or vector of bool" shape!(s => s.class == Class::Bool && !s.is_matrix());
    INTS "ints" "a scalar or vector of integer" shape!(s => s.is_int() && !s.is_matrix());
    UINTS "uints" "a scalar or vector of unsigned integer" shape!(s => s.class == Class::Unsigned && !s.is_matrix());
    FLOATS "floats" "a scalar or vector of float" shape!(s => s.is_float() && !s.is_matrix());
    NARROW_FLOATS "narrow_floats" "a scalar or vector of at most 32-bit float"
        shape!(s => s.is_float() && !s.is_matrix() && s.width <= 32);
    NUMBERS "numbers" "a scalar or vector of integer or float" shape!(s => s.is_number() && !s.is_matrix());
    NUMBERS_OR_BOOLS "numbers_or_bools" "a scalar or vector of integer, float or bool" shape!(s => !s.is_matrix());
    INTS_OR_MATRIX "ints_or_matrix" "a scalar, vector or cooperative matrix of integer" shape!(s => s.is_int());
    FLOATS_OR_MATRIX "floats_or_matrix" "a scalar, vector or cooperative matrix of float" shape!(s => s.is_float());
    BITS_16 "bits16" "16 bits wide" shape!(s => s.width == 16);
    BITS_32 "bits32" "32 bits wide" shape!(s => s.width == 32);

    INT_SCALAR "int_scalar" "an integer scalar" shape!(s => s.is_int() && s.has_lanes(1));
    UINT_SCALAR "uint_scalar" "an unsigned integer scalar" shape!(s => s.class == Class::Unsigned && s.has_lanes(1));
    FLOAT_SCALAR "float_scalar" "a float scalar" shape!(s => s.is_float() && s.has_lanes(1));
    NUMBER_SCALAR "number_scalar" "an integer or float scalar" shape!(s => s.is_number() && s.has_lanes(1));
    WORD "word" "a 32-bit integer scalar" shape!(s => s.is_int() && s.has_lanes(1) && s.width == 32);

    ANY_VECTOR "any_vector" "a vector of integer, float or bool" shape!(s => s.is_vector());
    BOOL_VECTOR "bool_vector" "a vector of bool" shape!(s => s.class == Class::Bool && s.is_vector());
    FLOAT_VECTOR "float_vector" "a vector of float" shape!(s => s.is_float() && s.is_vector());
    FLOAT_PAIR "float_pair" "a vector of 2 floats" shape!(s => s.is_float() && s.has_lanes(2));
    VEC2 "vec2" "a vector of 2 32-bit floats" shape!(s => s.is_float() && s.has_lanes(2) && s.width == 32);
    VEC3 "vec3" "a vector of 3 32-bit floats" shape!(s => s.is_float() && s.has_lanes(3) && s.width == 32);
    VEC4 "vec4" "a vector of 4 32-bit floats" shape!(s => s.is_float() && s.has_lanes(4) && s.width == 32);
    IVEC2 "ivec2" "a vector of 2 32-bit integers" shape!(s => s.is_int() && s.has_lanes(2) && s.width == 32);
    IVEC4 "ivec4" "a vector of 4 32-bit integers" shape!(s => s.is_int() && s.has_lanes(4) && s.width == 32);
    BALLOT "ballot" "a vector of 4 unsigned integers" shape!(s => s.class == Class::Unsigned && s.has_lanes(4));
    TEXEL "texel" "a vector of 4 integers or floats" shape!(s => s.is_number() && s.has_lanes(4));

    POINTER "pointer" "a pointer" |cx, ty| points_to(cx, ty, |_| true);
    POINTERS "pointers" "a pointer or a vector of pointers" |cx, ty| pointer_lanes(cx, ty).is_some();
    WORD_POINTER "word_pointer" "a pointer to a 32-bit integer" |cx, ty| points_to(cx, ty, |to| (WORD.check)(cx, to));
    NUMBER_POINTER "number_pointer" "a pointer to a scalar or vector of integer or float"
        |cx, ty| points_to(cx, ty, |to| (NUMBERS.check)(cx, to));
    STRUCT_POINTER "struct_pointer" "a pointer to a struct"
        |cx, ty| points_to(cx, ty, |to| to.params(cx, StructType::MNEMONIC).is_some());
    IMAGE_POINTER "image_pointer" "a pointer to an image"
        |cx, ty| points_to(cx, ty, |to| to.params(cx, ImageType::MNEMONIC).is_some());
    QUERY_POINTER "query_pointer" "a pointer to a ray query"
        |cx, ty| points_to(cx, ty, |to| to.params(cx, Mnemonic::named("spirv.ray_query_khr")).is_some());
}

pub(crate) fn attach(dialect: Dialect) -> Dialect {
    attach_constraints(dialect)
        .type_relation("same_shape", "with the component count of", same_shape)
        .type_relation("like", "a scalar or vector of integer with the width and component count of", is_like)
        .type_relation("pointee_of", "of the pointee type of", is_pointee_of)
        .type_relation("same_pointee", "a pointer to the pointee type of", |cx, ty, other| {
            points_to(cx, ty, |pointee| is_pointee_of(cx, pointee, other))
        })
        .type_function("pointee", |cx, ty| PointerType::of(cx, ty).map(PointerType::pointee))
        .type_function("component", |cx, ty| types::element(cx, ty, 0))
        .type_function("image_of", |cx, ty| SampledImageType::of(cx, ty).map(SampledImageType::image))
}

/// Whether `ty` is a pointer to a type that passes `test`, or an untyped pointer.
pub(crate) fn points_to(cx: &Context, ty: Type, test: impl FnOnce(Type) -> bool) -> bool {
    match PointerType::of(cx, ty) {
        Some(pointer) => test(pointer.pointee()),
        None => types::storage_class(cx, ty).is_some(),
    }
}

/// How many pointers a pointer or a vector of them is. SPV_INTEL_masked_gather_scatter has such vectors.
fn pointer_lanes(cx: &Context, ty: Type) -> Option<Lanes> {
    let (element, lanes) = match ty.kind(cx) {
        spirula::TypeKind::Vector { element, .. } => {
            (*element, Lanes::Vector(Some(types::element_count(cx, ty)? as u32)))
        }
        _ => (ty, Lanes::Scalar),
    };
    types::storage_class(cx, element).map(|_| lanes)
}

/// An untyped pointer points to every type.
fn is_pointee_of(cx: &Context, ty: Type, pointer: Type) -> bool {
    PointerType::of(cx, pointer).is_none_or(|pointer| pointer.pointee() == ty)
}

/// Whether two types have as many components. A count that specialization decides is taken to agree with any.
pub(crate) fn same_shape(cx: &Context, a: Type, b: Type) -> bool {
    let lanes = |ty| Shape::of(cx, ty).map(|shape| shape.lanes).or_else(|| pointer_lanes(cx, ty));
    let (Some(a), Some(b)) = (lanes(a), lanes(b)) else { return false };
    match (a, b) {
        (Lanes::Vector(None), Lanes::Vector(_)) | (Lanes::Vector(_), Lanes::Vector(None)) => true,
        (a, b) => a == b,
    }
}

/// Whether `ty` is the integer type `model` but for its signedness.
fn is_like(cx: &Context, ty: Type, model: Type) -> bool {
    let (Some(own), Some(other)) = (Shape::of(cx, ty), Shape::of(cx, model)) else { return false };
    own.is_int() && own.width == other.width && same_shape(cx, ty, model)
}
