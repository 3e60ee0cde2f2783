//! What SPIR-V's types have in common: elements, strides and decorations.
//!
//! Each kind has a handle at the crate's root, such as [`ArrayType`].
//! `get` gives the type, making it on first use; `of` gives the handle if a type is of that kind. Scalars, vectors and
//! functions are builtin types.
//!
//! ```
//! use spirula::{Context, Type};
//! use spirula_spirv::{ArrayType, PointerType, StorageClass};
//!
//! let cx = Context::new([spirula_spirv::dialect()]);
//! let array = ArrayType::get(&cx, Type::F32, 4);
//! let pointer = PointerType::get(&cx, array, StorageClass::Private);
//! assert_eq!(PointerType::of(&cx, pointer).unwrap().pointee(), array);
//! assert_eq!(ArrayType::of(&cx, array).unwrap().length(), Some(4));
//! ```

pub(crate) mod composite;
pub(crate) mod image;
pub(crate) mod opaque;
pub(crate) mod structs;

use spirula::num::FloatKind;
use spirula::{Attr, AttrKind, Context, Mnemonic, Param, Signedness, Type, TypeKind};

pub(crate) use composite::{ArrayType, CooperativeMatrixType, MatrixType, PointerType, RuntimeArrayType};
pub(crate) use opaque::{TensorType, UntypedPointerType};
pub(crate) use structs::{Member, StructType};

use crate::grammar::{self, Place, Set};
use crate::{Decoration, StorageClass, attrs};

/// `!spirv.arm.tensor`: the element type, then each dimension, or -1 where it is unknown.
pub(crate) const TENSOR: Mnemonic = Mnemonic::named("spirv.arm.tensor");

/// `!spirv.graph_arm`: the number of inputs, then the types of the inputs and outputs.
pub(crate) const GRAPH: Mnemonic = Mnemonic::named("spirv.graph_arm");

/// The `FPEncoding` of each float format that has one.
pub(crate) const FLOAT_ENCODINGS: [(FloatKind, crate::FPEncoding); 7] = [
    (FloatKind::BF16, crate::FPEncoding::BFloat16KHR),
    (FloatKind::F8E4M3FN, crate::FPEncoding::Float8E4M3EXT),
    (FloatKind::F8E5M2, crate::FPEncoding::Float8E5M2EXT),
    (FloatKind::F8E8M0FNU, crate::FPEncoding::Float8UnsignedE8M0EXT),
    (FloatKind::F6E2M3FN, crate::FPEncoding::Float6E2M3EXT),
    (FloatKind::F6E3M2FN, crate::FPEncoding::Float6E3M2EXT),
    (FloatKind::F4E2M1FN, crate::FPEncoding::Float4E2M1EXT),
];

/// The type of `OpTypeInt width signed`.
pub fn integer(cx: &Context, width: u32, signed: bool) -> Type {
    match (width, signed) {
        (_, true) => cx.ty(TypeKind::Int(width, Signedness::Signed)),
        // `i1` is the boolean.
        (1, false) => cx.ty(TypeKind::Int(1, Signedness::Unsigned)),
        (_, false) => cx.int_type(width),
    }
}

/// A type that has no handle of its own, by its instruction's name and operands. A cooperative vector is
/// `declared_by(cx, "OpTypeVectorIdEXT", &[Type::F16.into(), Param::Int(64)])`.
pub fn declared_by(cx: &Context, instruction: &str, params: &[Param]) -> Option<Type> {
    let row =
        Set::Core.instructions().iter().find(|row| row.place == Place::Type && row.khronos_name == instruction)?;
    Some(cx.dialect_type(Mnemonic::named(row.name), params))
}

/// The parameters of a type other than a struct, and apart from them its decorations.
pub(crate) fn split_decorations<'a>(cx: &Context, params: &'a [Param]) -> (&'a [Param], Attr) {
    match params {
        [rest @ .., Param::Attr(last)] if matches!(last.kind(cx), AttrKind::Dict(_)) => (rest, *last),
        _ => (params, Attr::EMPTY_DICT),
    }
}

fn parts(cx: &Context, ty: Type, mnemonic: Mnemonic) -> Option<(&[Param], Attr)> {
    ty.params(cx, mnemonic).map(|params| split_decorations(cx, params))
}

/// The dictionary of a type's decorations.
pub fn decorations(cx: &Context, ty: Type) -> Attr {
    match (StructType::of(cx, ty), ty.kind(cx)) {
        (Some(structure), _) => structure.decorations(),
        (None, TypeKind::Dialect(parametric)) => split_decorations(cx, parametric.params()).1,
        _ => Attr::EMPTY_DICT,
    }
}

/// The same type with these decorations in place of its own. A builtin type has none, and is returned as it is.
pub(crate) fn with_decorations(cx: &Context, ty: Type, dictionary: Attr) -> Type {
    let TypeKind::Dialect(parametric) = ty.kind(cx) else { return ty };
    if decorations(cx, ty) == dictionary {
        return ty;
    }
    let mut params = parametric.params().to_vec();
    if StructType::of(cx, ty).is_some() {
        params[1] = dictionary.into();
    } else {
        params.truncate(split_decorations(cx, &params).0.len());
        params.extend((dictionary != Attr::EMPTY_DICT).then_some(Param::Attr(dictionary)));
    }
    cx.dialect_type(parametric.mnemonic(), &params)
}

/// The `ArrayStride` of an array, runtime array or pointer.
pub fn stride(cx: &Context, ty: Type) -> Option<u32> {
    Decoration::ArrayStride.word_in(cx, decorations(cx, ty))
}

/// The same array, runtime array or pointer with this `ArrayStride`, or with none.
pub fn with_stride(cx: &Context, ty: Type, stride: Option<u32>) -> Type {
    let stride = stride.map(|stride| attrs::word(cx, stride));
    with_decorations(cx, ty, decorations(cx, ty).with(cx, Decoration::ArrayStride.key(), stride))
}

/// The same pointer, array or other type whose first parameter is a type, with that parameter replaced.
pub fn with_element(cx: &Context, ty: Type, element: Type) -> Type {
    match ty.kind(cx) {
        TypeKind::Dialect(parametric) if matches!(parametric.params(), [Param::Type(_), ..]) => {
            let mut params = parametric.params().to_vec();
            params[0] = element.into();
            cx.dialect_type(parametric.mnemonic(), &params)
        }
        _ => ty.with_element(cx, element),
    }
}

/// The element of an array or a runtime array.
pub fn array_element(cx: &Context, ty: Type) -> Option<Type> {
    let sized = ArrayType::of(cx, ty).map(ArrayType::element);
    sized.or_else(|| RuntimeArrayType::of(cx, ty).map(RuntimeArrayType::element))
}

/// What is left of a type without the arrays around it.
pub fn without_arrays(cx: &Context, ty: Type) -> Type {
    std::iter::successors(Some(ty), |&ty| array_element(cx, ty)).last().unwrap_or(ty)
}

/// The type that indexing a composite gives. Only for a struct does `index` matter, and only there is it checked.
pub fn element(cx: &Context, composite: Type, index: usize) -> Option<Type> {
    const VECTOR_ID: Mnemonic = Mnemonic::named("spirv.vector_id_ext");
    const MATRIX_NV: Mnemonic = Mnemonic::named("spirv.cooperative_matrix_nv");
    const PAYLOADS: Mnemonic = Mnemonic::named("spirv.node_payload_array_amdx");
    let parametric = match composite.kind(cx) {
        TypeKind::Vector { element, .. } => return Some(*element),
        TypeKind::Dialect(parametric) => parametric,
        _ => return None,
    };
    match (parametric.mnemonic(), parametric.params()) {
        (StructType::MNEMONIC, _) => StructType::of(cx, composite)?.member(index).map(|member| member.ty),
        (TENSOR, &[element, _, ref inner @ ..]) if !inner.is_empty() => {
            Some(cx.dialect_type(TENSOR, &[&[element], inner].concat()))
        }
        (
            ArrayType::MNEMONIC
            | RuntimeArrayType::MNEMONIC
            | MatrixType::MNEMONIC
            | CooperativeMatrixType::MNEMONIC
            | TENSOR
            | VECTOR_ID
            | MATRIX_NV
            | PAYLOADS,
            params,
        ) => params.first()?.as_type(),
        _ => None,
    }
}

/// How many elements a vector, matrix, array or struct has, unless that is decided by specialization or at run time.
pub fn element_count(cx: &Context, composite: Type) -> Option<usize> {
    let count = match composite.kind(cx) {
        TypeKind::Vector { shape, .. } if shape.len() == 1 => shape[0],
        TypeKind::Dialect(parametric) => match parametric.mnemonic() {
            StructType::MNEMONIC => return Some(StructType::of(cx, composite)?.members().len()),
            ArrayType::MNEMONIC | MatrixType::MNEMONIC | TENSOR => constant_of(cx, *parametric.params().get(1)?)?,
            mnemonic if grammar::type_instruction(mnemonic)?.opcode == grammar::opcode::TypeVectorIdEXT => {
                constant_of(cx, *parametric.params().get(1)?)?
            }
            _ => return None,
        },
        _ => return None,
    };
    count.try_into().ok()
}

/// The value of a parameter that names an integer constant.
fn constant_of(cx: &Context, param: Param) -> Option<i64> {
    param.as_int().or_else(|| param.as_attr()?.as_int(cx))
}

/// The parameter by which a type holds a reference.
pub(crate) fn id_param(cx: &Context, reference: Attr) -> Param {
    match reference.kind(cx) {
        AttrKind::Type(ty) => Param::Type(*ty),
        AttrKind::Int(value, Type::I32) => Param::Int(value.to_u64().unwrap_or(0) as i64),
        _ => Param::Attr(reference),
    }
}

/// A type in which some constant has become an `i32`, in the form that it has when it is read: with a plain number
/// there, as in `!spirv.array<3 x f32>`. `None` for any other type.
pub fn with_plain_numbers(cx: &Context, ty: Type) -> Option<Type> {
    let TypeKind::Dialect(parametric) = ty.kind(cx) else { return None };
    crate::grammar::type_instruction(parametric.mnemonic())?;
    let plain = |&param: &Param| match param {
        Param::Attr(constant) if constant.ty(cx) == Some(Type::I32) => id_param(cx, constant),
        _ => param,
    };
    let params = Vec::from_iter(parametric.params().iter().map(plain));
    (params != parametric.params()).then(|| cx.dialect_type(parametric.mnemonic(), &params))
}

/// The storage class of a pointer, typed or untyped.
pub fn storage_class(cx: &Context, pointer: Type) -> Option<StorageClass> {
    let untyped = || UntypedPointerType::of(cx, pointer).map(UntypedPointerType::storage_class);
    PointerType::of(cx, pointer).map(PointerType::storage_class).or_else(untyped)
}
