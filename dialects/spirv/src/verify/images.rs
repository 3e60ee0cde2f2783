//! The type rules of image instructions.

use spirula::{Result, Type};

use super::want::{FLOAT, INT, NUMERIC};
use super::{RESULT, Shape, Typing, Want};
use crate::grammar::{self, EnumKind, OperandKind};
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

pub(super) fn image(op: &Typing<'_>) -> Result<()> {
    SampledImageType::of(op.cx, op.ty(0)).map_or(Ok(()), |sampled| op.expect_type(RESULT, sampled.image()))
}

pub(super) fn size(op: &Typing<'_>) -> Result<()> {
    let Some(image) = description(op) else { return Ok(()) };
    let extents = if image.dim == Dim::Cube { 2 } else { plane_size(image.dim) };
    op.expect(RESULT, INT.lanes(extents + u32::from(image.arrayed)))
}

/// An instruction that samples, reads or writes a texel of this shape.
pub(super) fn access(op: &Typing<'_>, texel: Want) -> Result<()> {
    let (Some(image), Some(row)) = (description(op), grammar::instruction(op.view.kind(op.op))) else { return Ok(()) };
    let slot = if row.kind == ops::IMAGE_WRITE { 2 } else { RESULT };
    let mut ty = op.ty(slot);
    if row.khronos_name.starts_with("OpImageSparse") {
        let members = StructType::of(op.cx, ty).map(|pair| Vec::from_iter(pair.members().map(|member| member.ty)));
        ty = match members.as_deref() {
            Some(&[code, texel]) if INT.scalar().accepts(op, code) => texel,
            _ => return Err(op.must_be(RESULT, "a struct of a residency code and a texel")),
        };
    }
    if !texel.accepts(op, ty) {
        return Err(op.must_be(slot, format!("a texel that is {}", texel.describe(op))));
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
    let wants = EnumKind::ImageOperands.table().parts(mask).flat_map(|bit| {
        let want = match ImageOperands(bit.value) {
            ImageOperands::Bias | ImageOperands::MinLod => FLOAT.scalar(),
            ImageOperands::Lod => NUMERIC.scalar(),
            ImageOperands::Grad => FLOAT,
            ImageOperands::ConstOffset | ImageOperands::Offset => INT,
            ImageOperands::ConstOffsets | ImageOperands::Offsets => Want::Any,
            _ => INT.scalar(),
        };
        std::iter::repeat_n(want, bit.parameters.len())
    });
    let (wanted, given) = (wants.clone().count(), op.operands.len() - first);
    if wanted != given {
        return Err(op.error(format!("image operands take {wanted} values, but got {given}")));
    }
    (first..).zip(wants).try_for_each(|(slot, want)| op.expect(slot, want))
}
