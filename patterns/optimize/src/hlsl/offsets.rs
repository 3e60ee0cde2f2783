//! The texel offsets of image instructions, which Vulkan wants constant except in a gather.

use spirula::{Body, OpId, Rewriter, Value};
use spirula_spirv::{EnumKind, ImageOperands, ops};

/// The mask of an image op, and the value of its `Offset`.
fn offset(body: &Body, op: OpId) -> Option<(ImageOperands, Value)> {
    let mask = ImageOperands::of(body.cx(), body.attr(op, "image_operands")?)?;
    if !mask.contains(ImageOperands::Offset) {
        return None;
    }
    // The values of the bits are the last operands, in the order of the bits.
    let bits = EnumKind::ImageOperands.table().enumerants.iter();
    let from_offset_on = bits.filter(|bit| bit.value >= ImageOperands::Offset.0 && bit.value & mask.0 != 0);
    let count: usize = from_offset_on.map(|bit| bit.parameters.len()).sum();
    Some((mask, *body.operands(op).iter().rev().nth(count - 1)?))
}

/// Whether the op has an `Offset` and is no gather.
pub(crate) fn has_variable_offset(body: &Body, op: OpId) -> bool {
    let is_gather = matches!(
        body.kind(op),
        ops::IMAGE_GATHER | ops::IMAGE_DREF_GATHER | ops::IMAGE_SPARSE_GATHER | ops::IMAGE_SPARSE_DREF_GATHER
    );
    !is_gather && offset(body, op).is_some()
}

/// Turns each `Offset` that is a constant into a `ConstOffset`. No bit lies between the two, so no operand moves.
pub(crate) fn make_offsets_constant(rw: &mut Rewriter) {
    let is_constant =
        |value| rw.defining_op(value).is_some_and(|op| matches!(rw.kind(op), ops::CONSTANT | ops::REFERENCE_OF));
    let found = rw.walk().filter_map(|op| Some((op, offset(rw, op).filter(|&(_, value)| is_constant(value))?.0)));
    for (op, mask) in Vec::from_iter(found) {
        if !mask.contains(ImageOperands::ConstOffset) {
            let mask = ImageOperands(mask.0 & !ImageOperands::Offset.0) | ImageOperands::ConstOffset;
            let mask = mask.attr(rw.cx());
            rw.set_attr(op, "image_operands", mask);
        }
    }
}
