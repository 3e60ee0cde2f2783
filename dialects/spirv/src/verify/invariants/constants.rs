//! The operands that must be constants.

use spirula::{Attr, Body, OpId, Result, Value, View};

use super::function::CheckedFunction;
use crate::grammar::{self, EnumKind, OperandKind};
use crate::ops::*;
use crate::{Dim, ImageOperands, ImageType, Requirements, Version, constant};

const RULE: &str = "constant operands";

// The names of the operands that only some values are valid for.
const COMPONENT: &str = "component";
const DIRECTION: &str = "direction";
const CLUSTER_SIZE: &str = "cluster size";
const INTERSECTION: &str = "intersection";

#[inline]
pub(super) fn check(function: &mut CheckedFunction, op: OpId) {
    if let Some((index, name)) = constant_operand(function.body, op)
        && let Some(&value) = function.body.operands(op).get(index)
    {
        require_constant(function, op, value, name);
    }
    if function.body.attrs(op) != Attr::EMPTY_DICT {
        check_image_operands(function, op);
    }
}

/// Checks the value of the operand that must be a constant, if the op has one and its value is known.
pub(super) fn check_value(body: View, op: OpId) -> Result<()> {
    let Some((index, name)) = constant_operand(body, op) else { return Ok(()) };
    let Some(value) = body.operands(op).get(index).and_then(|&operand| constant::index(body, operand)) else {
        return Ok(());
    };
    let (is_valid, valid_values) = match name {
        COMPONENT => (value <= 3, "0 to 3"),
        DIRECTION => (value <= 2, "0 to 2"),
        CLUSTER_SIZE => (value.is_power_of_two(), "a power of two"),
        INTERSECTION => (value <= 1, "0 or 1"),
        _ => return Ok(()),
    };
    if is_valid {
        Ok(())
    } else {
        Err(body.error(op, format_args!("has {value} as its {name}, which must be {valid_values}")))
    }
}

/// The position and the name of the operand that must be a constant, if the op has one.
#[inline]
fn constant_operand(body: View, op: OpId) -> Option<(usize, &'static str)> {
    let is_before_1_5 = || Requirements::around(body).is_some_and(|declared| declared.version < Version::V1_5);
    let reads_subpass = || {
        let image = ImageType::of(body.cx(), body.ty(body.operand(op, 0)));
        image.is_some_and(|image| image.description().dim == Dim::SubpassData)
    };
    Some(match body.kind(op) {
        IMAGE_GATHER | IMAGE_SPARSE_GATHER => (2, COMPONENT),
        IMAGE_READ if reads_subpass() => (1, "coordinate"),
        EMIT_STREAM_VERTEX | END_STREAM_PRIMITIVE => (0, "stream"),
        GROUP_NON_UNIFORM_QUAD_SWAP => (1, DIRECTION),
        GROUP_NON_UNIFORM_BROADCAST | GROUP_NON_UNIFORM_QUAD_BROADCAST if is_before_1_5() => (1, "id"),
        GROUP_NON_UNIFORM_ROTATE_KHR => (2, CLUSTER_SIZE),
        GROUP_NON_UNIFORM_I_ADD
        | GROUP_NON_UNIFORM_F_ADD
        | GROUP_NON_UNIFORM_I_MUL
        | GROUP_NON_UNIFORM_F_MUL
        | GROUP_NON_UNIFORM_S_MIN
        | GROUP_NON_UNIFORM_U_MIN
        | GROUP_NON_UNIFORM_F_MIN
        | GROUP_NON_UNIFORM_S_MAX
        | GROUP_NON_UNIFORM_U_MAX
        | GROUP_NON_UNIFORM_F_MAX
        | GROUP_NON_UNIFORM_BITWISE_AND
        | GROUP_NON_UNIFORM_BITWISE_OR
        | GROUP_NON_UNIFORM_BITWISE_XOR
        | GROUP_NON_UNIFORM_LOGICAL_AND
        | GROUP_NON_UNIFORM_LOGICAL_OR
        | GROUP_NON_UNIFORM_LOGICAL_XOR
            if is_clustered(&body, op) =>
        {
            (1, CLUSTER_SIZE)
        }
        RAY_QUERY_GET_INTERSECTION_TYPE_KHR
        | RAY_QUERY_GET_INTERSECTION_TKHR
        | RAY_QUERY_GET_INTERSECTION_INSTANCE_CUSTOM_INDEX_KHR
        | RAY_QUERY_GET_INTERSECTION_INSTANCE_ID_KHR
        | RAY_QUERY_GET_INTERSECTION_INSTANCE_SHADER_BINDING_TABLE_RECORD_OFFSET_KHR
        | RAY_QUERY_GET_INTERSECTION_GEOMETRY_INDEX_KHR
        | RAY_QUERY_GET_INTERSECTION_PRIMITIVE_INDEX_KHR
        | RAY_QUERY_GET_INTERSECTION_BARYCENTRICS_KHR
        | RAY_QUERY_GET_INTERSECTION_FRONT_FACE_KHR
        | RAY_QUERY_GET_INTERSECTION_OBJECT_RAY_DIRECTION_KHR
        | RAY_QUERY_GET_INTERSECTION_OBJECT_RAY_ORIGIN_KHR
        | RAY_QUERY_GET_INTERSECTION_OBJECT_TO_WORLD_KHR
        | RAY_QUERY_GET_INTERSECTION_WORLD_TO_OBJECT_KHR
        | RAY_QUERY_GET_INTERSECTION_TRIANGLE_VERTEX_POSITIONS_KHR => (1, INTERSECTION),
        TRACE_NV | TRACE_MOTION_NV | EXECUTE_CALLABLE_NV => (body.operands(op).len() - 1, "payload's location"),
        _ => return None,
    })
}

/// A partitioned operation has a ballot in the place of the cluster size.
fn is_clustered(body: &Body, op: OpId) -> bool {
    let operation = body.attr(op, "group_operation").and_then(|attr| crate::GroupOperation::of(body.cx(), attr));
    operation == Some(crate::GroupOperation::ClusteredReduce)
}

fn check_image_operands(function: &mut CheckedFunction, op: OpId) {
    let body = function.body;
    let Some(mask) = body.attr(op, "image_operands").and_then(|mask| ImageOperands::of(function.cx, mask)) else {
        return;
    };
    for (bit, value) in grammar::mask_arguments(EnumKind::ImageOperands, mask.0, body.operands(op)) {
        let is_offset = matches!(ImageOperands(bit.value), ImageOperands::ConstOffset | ImageOperands::ConstOffsets);
        if is_offset || bit.parameters[0].kind == OperandKind::EnumId(EnumKind::Scope) {
            require_constant(function, op, value, bit.name);
        }
    }
}

fn require_constant(function: &mut CheckedFunction, op: OpId, value: Value, name: &str) {
    if !crate::target::is_constant(&function.body, value) {
        function.report(RULE, op, format_args!("must have a constant as its {name}"));
    }
}
