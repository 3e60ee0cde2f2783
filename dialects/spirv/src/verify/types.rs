//! What a type must be made of. The parser checks each type that it reads.

use spirula::{Context, Param, Type, TypeKind};

use super::shape::{Lanes, Shape};
use crate::{ArrayType, CooperativeMatrixType, ImageType, MatrixType, PointerType, RuntimeArrayType};
use crate::{SampledImageType, types};

/// Checks the parameters of a type other than a struct.
pub(crate) fn check_type(cx: &Context, ty: Type) -> Result<(), String> {
    let TypeKind::Dialect(parametric) = ty.kind(cx) else { return Ok(()) };
    let &[Param::Type(element), ref rest @ ..] = parametric.params() else { return Ok(()) };
    let require = |holds, message: &str| if holds { Ok(()) } else { Err(message.to_owned()) };
    let is_scalar = Shape::of(cx, element).is_some_and(|shape| shape.lanes == Lanes::Scalar);
    let is_float = |size: &Param| size.as_attr().and_then(|size| size.ty(cx)?.float_kind(cx)).is_some();
    match parametric.mnemonic() {
        PointerType::MNEMONIC if matches!(element.kind(cx), TypeKind::None | TypeKind::Function(..)) => Ok(()),
        PointerType::MNEMONIC | RuntimeArrayType::MNEMONIC => check_element(cx, element),
        ArrayType::MNEMONIC | CooperativeMatrixType::MNEMONIC if rest.iter().any(|size| size.as_type().is_some()) => {
            Err("a size must be a constant, not a type".into())
        }
        ArrayType::MNEMONIC | CooperativeMatrixType::MNEMONIC if rest.iter().any(is_float) => {
            Err("a size must be an integer".into())
        }
        ArrayType::MNEMONIC => {
            require(rest.first() != Some(&Param::Int(0)), "an array's length must be greater than 0")?;
            check_element(cx, element)
        }
        MatrixType::MNEMONIC => {
            let is_valid = MatrixType::of(cx, ty).is_some_and(|matrix| {
                (2..=4).contains(&matrix.columns()) && matrix.column().element(cx).float_kind(cx).is_some()
            });
            require(is_valid, "a matrix must have 2, 3 or 4 columns, each a vector of floats")
        }
        ImageType::MNEMONIC => {
            require(is_scalar || element == Type::NONE, "an image's sampled type must be a scalar or none")
        }
        SampledImageType::MNEMONIC => {
            require(ImageType::of(cx, element).is_some(), "a sampled image must be of an image type")
        }
        CooperativeMatrixType::MNEMONIC => require(is_scalar, "a cooperative matrix must be of scalars"),
        types::TENSOR => {
            let is_unknown = |size: &Param| *size == Param::Int(-1);
            require(!rest.contains(&Param::Int(0)), "a tensor's dimensions cannot be zero")?;
            require(
                rest.iter().all(is_unknown) || !rest.iter().any(is_unknown),
                "a tensor's dimensions must be all known or all unknown",
            )?;
            require(is_scalar, "a tensor must be of scalars")
        }
        _ => Ok(()),
    }
}

/// Checks that a composite may hold `ty`, or a pointer point to it.
pub(crate) fn check_element(cx: &Context, ty: Type) -> Result<(), String> {
    let is_valid = match ty.kind(cx) {
        TypeKind::Dialect(parametric) => {
            cx.type_def(parametric.mnemonic()).is_some_and(|def| def.name().starts_with("spirv."))
        }
        TypeKind::Opaque(dialect, ..) => cx.str(*dialect) == "spirv",
        TypeKind::Vector { shape, .. } => shape.len() == 1,
        _ => Shape::of(cx, ty).is_some(),
    };
    if is_valid { Ok(()) } else { Err(format!("cannot use '{}' to compose SPIR-V types", cx.display(ty))) }
}
