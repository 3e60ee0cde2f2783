//! Finds the ops that use a kernel's images, and copies them for each image and sampler that they may be given.

use spirula::{Body, Context, NewOp, OpId, Result, Rewriter, Type, Value};
use spirula_spirv::{ImageDescription, ImageOperands, ImageType, SampledImageType, ops};

use super::samplers::{NEAREST, NORMALIZED, TEXEL_FILTER};
use super::{Handles, is_handle};
use crate::build::{binary_with, compare, if_else, int, lane_count};
use crate::module::Kernel;

/// The mark on a query of channels that is to give OpenCL C's number. `rules/memory.rules` sets it.
const AS_IN_SOURCE: &str = "opencl.as_in_source";

/// An op that reads, writes or measures an image.
pub(super) struct Access {
    pub op: OpId,
    pub image: Value,
    pub sampler: Option<Value>,
}

pub(super) fn find_accesses(body: &Body, kernel: &Kernel, handles: &Handles) -> Result<Vec<Access>> {
    let cx = body.cx();
    let mut accesses = Vec::new();
    for op in body.walk() {
        let is_opaque =
            |&value: &Value| is_handle(cx, body.ty(value)) || SampledImageType::of(cx, body.ty(value)).is_some();
        let Some(handle) = body.operands(op).iter().copied().find(is_opaque) else { continue };
        let combined = body.defining_op(handle).filter(|&op| body.kind(op) == ops::SAMPLED_IMAGE);
        let (image, sampler) = match (body.kind(op), combined) {
            (ops::SELECT | ops::COPY_OBJECT | ops::SAMPLED_IMAGE, None) => continue,
            (ops::IMAGE_SAMPLE_EXPLICIT_LOD, Some(combined)) => {
                (body.operand(combined, 0), Some(body.operand(combined, 1)))
            }
            (ops::IMAGE_READ | ops::IMAGE_WRITE | ops::IMAGE_QUERY_SIZE | ops::IMAGE_QUERY_SIZE_LOD, None) => {
                (handle, None)
            }
            (ops::IMAGE_QUERY_FORMAT | ops::IMAGE_QUERY_ORDER, None) if body.attr(op, AS_IN_SOURCE).is_some() => {
                (handle, None)
            }
            (ops::IMAGE_QUERY_FORMAT | ops::IMAGE_QUERY_ORDER, _) => {
                return Err(kernel.refuse(
                    body,
                    op,
                    "asks for an image's channel order or data type, and clang gives this op a meaning of its own; compile the `.cl` file instead",
                ));
            }
            _ => {
                return Err(kernel.refuse(body, op, "uses an image or a sampler in a way that spirula does not lower"));
            }
        };
        let is_plain_image = ImageType::of(cx, body.ty(image)).is_some_and(|image| !image.description().multisampled);
        let is_argument = |&source: &usize| body.as_arg(handles.sources[source]).is_some();
        let is_plain_image = is_plain_image && handles.choices(image).iter().all(is_argument);
        if !is_plain_image || [image].iter().chain(&sampler).any(|&handle| handles.choices(handle).is_empty()) {
            return Err(kernel.refuse(
                body,
                op,
                "uses an image or a sampler that is multisampled, or is no argument or literal, which spirula does not lower",
            ));
        }
        if texel(body, op).is_some_and(|texel| !is_texel_type(cx, body.ty(texel))) {
            return Err(kernel.refuse(body, op, "has a texel that is not one or four of `half`, `float` or `int`"));
        }
        accesses.push(Access { op, image, sampler });
    }
    Ok(accesses)
}

fn is_texel_type(cx: &Context, ty: Type) -> bool {
    let scalar = ty.element(cx);
    let is_component = matches!(scalar, Type::F16 | Type::F32) || scalar.int_width(cx) == Some(32);
    is_component && lane_count(cx, ty).is_none_or(|lanes| lanes == 4)
}

/// The texel that an op reads or writes.
pub(super) fn texel(body: &Body, op: OpId) -> Option<Value> {
    match body.kind(op) {
        ops::IMAGE_READ | ops::IMAGE_SAMPLE_EXPLICIT_LOD => body.results(op).next(),
        ops::IMAGE_WRITE => body.operands(op).get(2).copied(),
        _ => None,
    }
}

pub(super) fn description(body: &Body, image: Value) -> ImageDescription {
    ImageType::of(body.cx(), body.ty(image)).expect("an access has an image").description()
}

pub(super) fn image_operands(body: &Body, op: OpId) -> ImageOperands {
    body.attr(op, "image_operands").and_then(|mask| ImageOperands::of(body.cx(), mask)).unwrap_or(ImageOperands(0))
}

/// Builds a copy of an access that has another image, and maybe a sampler. Adds it to `copies`, and gives its result.
///
/// Of its image operands the copy keeps `Lod` and `Grad`. The others that a kernel may have take no ids, and Vulkan
/// needs none.
pub(super) fn copy_access<const N: usize>(
    rw: &mut Rewriter,
    op: OpId,
    handles: [Value; N],
    copies: &mut Vec<OpId>,
) -> Option<Value> {
    let cx = rw.cx();
    let handle = match handles[..] {
        [image, _] => rw.emit(ops::SAMPLED_IMAGE, &handles, SampledImageType::get(cx, rw.ty(image))),
        _ => handles[0],
    };
    let kept = ImageOperands(image_operands(rw, op).0 & (ImageOperands::Lod | ImageOperands::Grad).0);
    let new = NewOp::new(rw.kind(op))
        .operands(&[handle])
        .operands(&rw.operands(op)[1..])
        .attr("image_operands", (kept.0 != 0).then(|| kept.attr(cx)))
        .attr(TEXEL_FILTER, rw.attr(op, TEXEL_FILTER))
        .results(&rw.types_of(rw.results(op)));
    let copy = rw.build(new);
    copies.push(copy);
    rw.results(copy).next()
}

/// The same, for a sampler that is bound with normalized coordinates while its value in OpenCL C is `mask`.
pub(super) fn copy_scaled_by_mask(
    rw: &mut Rewriter,
    op: OpId,
    handles: [Value; 2],
    mask: Value,
    copies: &mut Vec<OpId>,
) -> Value {
    let ty = [rw.ty(rw.result(op, 0))];
    let [is_normalized, is_nearest] = [NORMALIZED, NEAREST].map(|bit| {
        let masked = binary_with(rw, ops::BITWISE_AND, mask, bit.into());
        let zero = int(rw, Type::I32, 0);
        compare(rw, ops::I_NOT_EQUAL, masked, zero)
    });
    let mut sample = |rw: &mut Rewriter, filter: Option<&str>| {
        let texel = copy_access(rw, op, handles, copies);
        let filter = filter.map(|filter| rw.cx().string_attr(filter));
        rw.set_attr(copies[copies.len() - 1], TEXEL_FILTER, filter);
        Vec::from_iter(texel)
    };
    if_else(rw, is_normalized, &ty, |rw, holds| match holds {
        true => sample(rw, None),
        false => if_else(rw, is_nearest, &ty, |rw, holds| sample(rw, Some(if holds { "nearest" } else { "linear" }))),
    })[0]
}
