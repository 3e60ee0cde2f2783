//! The checks on image instructions.

use spirula::{Result, Type};

use super::{RESULT, Shape, Typing};
use crate::grammar::{self, EnumKind, OperandKind};
use crate::ops::constraints::{Constraint, FLOAT_SCALAR, FLOATS, INT_SCALAR, INTS, NUMBER_SCALAR};
use crate::{Dim, ImageDescription, ImageOperands, ImageType, SampledImageType, StructType, ops};

fn description(op: &Typing<'_>) -> Option<ImageDescription> {
    let image = SampledImageType::of(op.cx, op.ty(0)).map_or(op.ty(0), SampledImageType::image);
    ImageType::of(op.cx, image).map(ImageType::description)
}

/// How many numbers give a place within one layer.
fn plane_size(dim: Dim) -> u32 {
    match dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    }
}

pub(super) fn size(op: &Typing<'_>) -> Result<()> {
    let Some(image) = description(op) else { return Ok(()) };
    let extents = if image.dim == Dim::Cube { 2 } else { plane_size(image.dim) };
    let count = extents + u32::from(image.arrayed);
    if op.shape(RESULT).is_some_and(|shape| shape.has_lanes(count)) {
        return Ok(());
    }
    Err(op.must_be(RESULT, format!("{count} integers, one for each dimension of the image")))
}

/// An instruction that samples, reads or writes a texel of this shape.
pub(super) fn access(op: &Typing<'_>, texel: &Constraint) -> Result<()> {
    let (Some(image), Some(row)) = (description(op), grammar::instruction(op.view.kind(op.op))) else { return Ok(()) };
    let slot = if row.kind == ops::IMAGE_WRITE { 2 } else { RESULT };
    let mut ty = op.ty(slot);
    if row.khronos_name.starts_with("OpImageSparse") {
        let members = StructType::of(op.cx, ty).map(|pair| Vec::from_iter(pair.members().map(|member| member.ty)));
        ty = match members.as_deref() {
            Some(&[code, texel]) if (INT_SCALAR.check)(op.cx, code) => texel,
            _ => return Err(op.must_be(RESULT, "a struct of a residency code and a texel")),
        };
    }
    if !(texel.check)(op.cx, ty) {
        return Err(op.must_be(slot, format!("a texel that is {}", texel.description)));
    }
    if image.sampled_type != Type::NONE && Shape::of(op.cx, ty).is_some_and(|shape| shape.element != image.sampled_type)
    {
        return Err(
            op.must_be(slot, format!("made of the image's sampled type, '{}'", op.cx.display(image.sampled_type)))
        );
    }

    // Reading and writing count the faces of a cube among its layers.
    let has_layer = image.arrayed
        && !(image.dim == Dim::Cube && matches!(row.kind, ops::IMAGE_READ | ops::IMAGE_SPARSE_READ | ops::IMAGE_WRITE));
    let needed = plane_size(image.dim) + u32::from(has_layer) + u32::from(row.khronos_name.contains("Proj"));
    if op.shape(1).and_then(Shape::count).is_some_and(|count| count < needed) {
        return Err(op.must_be(1, format!("a coordinate of at least {needed} components")));
    }
    image_operands(op, row.operands.iter().filter(|operand| operand.kind == OperandKind::Id).count())
}

/// The operands from `first` on are those that the mask asks for.
fn image_operands(op: &Typing<'_>, first: usize) -> Result<()> {
    let mask = op.attr("image_operands").and_then(|mask| ImageOperands::of(op.cx, mask)).map_or(0, |mask| mask.0);
    let constraints = EnumKind::ImageOperands.table().parts(mask).flat_map(|bit| {
        let constraint = match ImageOperands(bit.value) {
            ImageOperands::Bias | ImageOperands::MinLod => Some(&FLOAT_SCALAR),
            ImageOperands::Lod => Some(&NUMBER_SCALAR),
            ImageOperands::Grad => Some(&FLOATS),
            ImageOperands::ConstOffset | ImageOperands::Offset => Some(&INTS),
            ImageOperands::ConstOffsets | ImageOperands::Offsets => None,
            _ => Some(&INT_SCALAR),
        };
        std::iter::repeat_n(constraint, bit.parameters.len())
    });
    let (wanted, given) = (constraints.clone().count(), op.operands.len() - first);
    if wanted != given {
        return Err(op.error(format!("image operands take {wanted} values, but got {given}")));
    }
    (first..).zip(constraints).try_for_each(|(slot, constraint)| constraint.map_or(Ok(()), |it| op.expect(slot, it)))
}
