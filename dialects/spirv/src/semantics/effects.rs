//! What an op does besides giving its result. An op that is not listed has unknown effects.

use spirula::eval::{self, Datum};
use spirula::{Attr, Body, OpDef, OpId, OpKind, Traits};

use crate::grammar::{Class, Instruction, Set};
use crate::ops::*;
use crate::{Decoration, ImageOperands, MemoryAccess, StorageClass, types};

const UNKNOWN: Traits = Traits::NONE;
/// Takes the difference between neighbouring invocations.
const DERIVATIVE: Traits = Traits::NO_EFFECT.union(Traits::CONVERGENT);
/// Depends on which invocations are active, which an op with unknown effects, such as a demotion, may change.
const COLLECTIVE: Traits = Traits::READS.union(Traits::CONVERGENT);

pub(super) fn attach(def: OpDef, row: &Instruction) -> OpDef {
    let def = def.traits(if is_commutative(row.kind) { Traits::COMMUTATIVE } else { Traits::NONE });
    match row.kind {
        U_DIV | U_MOD | S_DIV | S_REM | S_MOD => def.traits(Traits::NO_EFFECT).effects(division),
        LOAD => def.effects(memory_access).reads("pointer"),
        STORE => def.effects(memory_access).writes("pointer"),
        COPY_MEMORY | COPY_MEMORY_SIZED => def.effects(memory_access).reads("source").writes("target"),
        ACCESS_CHAIN | IN_BOUNDS_ACCESS_CHAIN => def.traits(effects(row)).view_of("base"),
        IMAGE_FETCH | IMAGE_SPARSE_FETCH | IMAGE_READ | IMAGE_SPARSE_READ | IMAGE_WRITE => def.effects(texel_access),
        _ => def.traits(effects(row)),
    }
}

#[rustfmt::skip]
fn is_commutative(kind: OpKind) -> bool {
    matches!(kind,
        I_ADD | I_MUL | F_ADD | F_MUL | BITWISE_AND | BITWISE_OR | BITWISE_XOR | DOT | S_DOT | U_DOT
        | I_ADD_CARRY | U_MUL_EXTENDED | S_MUL_EXTENDED | LOGICAL_AND | LOGICAL_OR | LOGICAL_EQUAL | LOGICAL_NOT_EQUAL
        | I_EQUAL | I_NOT_EQUAL | F_ORD_EQUAL | F_ORD_NOT_EQUAL | F_UNORD_EQUAL | F_UNORD_NOT_EQUAL | ORDERED | UNORDERED
        | GL_S_MIN | GL_S_MAX | GL_U_MIN | GL_U_MAX | GL_FMA | FMA_KHR | CL_S_MIN | CL_S_MAX | CL_U_MIN | CL_U_MAX)
}

#[rustfmt::skip]
fn effects(row: &Instruction) -> Traits {
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| row.khronos_name.starts_with(prefix));
    match row.kind {
        UNDEF | POISON_KHR | EXT_CONSTANT_COMPOSITE_REPLICATE | SPEC_CONSTANT_OPERATION | ADDRESS_OF | REFERENCE_OF
        | ARM_GRAPH_CONSTANT | SIZE_OF | KHR_COOPERATIVE_MATRIX_LENGTH | EXPECT_KHR | ACCESS_CHAIN | PTR_ACCESS_CHAIN
        | UNTYPED_ACCESS_CHAIN_KHR | UNTYPED_PTR_ACCESS_CHAIN_KHR | PTR_EQUAL | PTR_NOT_EQUAL | IMAGE
        | SAMPLED_IMAGE | IMAGE_SPARSE_TEXELS_RESIDENT | CONVERT_U_TO_ACCELERATION_STRUCTURE_KHR
        | BRANCH | BRANCH_CONDITIONAL | SWITCH | MERGE | YIELD => Traits::PURE,
        NOP | MLIR_DECORATE | FREEZE_KHR | ARITHMETIC_FENCE_EXT | SELECTION_MERGE | LOOP_MERGE
        | IN_BOUNDS_ACCESS_CHAIN | IN_BOUNDS_PTR_ACCESS_CHAIN | UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR
        | UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN_KHR | IMAGE_TEXEL_POINTER | PTR_DIFF | GENERIC_PTR_MEM_SEMANTICS
        | ARRAY_LENGTH | UNTYPED_ARRAY_LENGTH_KHR | VECTOR_EXTRACT_DYNAMIC | VECTOR_INSERT_DYNAMIC
        | EXTRACT_SUB_ARRAY_QCOM => Traits::NO_EFFECT,
        VARIABLE | UNTYPED_VARIABLE_KHR => Traits::ALLOCATES,
        SELECTION => Traits::RECURSIVE_EFFECTS,
        IMAGE_QUERY_LOD => DERIVATIVE,
        GL_MODF | GL_FREXP | CL_FRACT | CL_FREXP | CL_LGAMMA_R | CL_MODF | CL_REMQUO | CL_SINCOS => Traits::WRITES,
        GL_INTERPOLATE_AT_CENTROID | GL_INTERPOLATE_AT_SAMPLE | GL_INTERPOLATE_AT_OFFSET | IS_HELPER_INVOCATION_EXT
        | GROUP_ALL | GROUP_ANY | GROUP_BROADCAST | GROUP_I_ADD | GROUP_F_ADD | GROUP_F_MIN | GROUP_U_MIN | GROUP_S_MIN
        | GROUP_F_MAX | GROUP_U_MAX | GROUP_S_MAX | KHR_GROUP_I_MUL | KHR_GROUP_F_MUL | KHR_SUBGROUP_BALLOT
        | SUBGROUP_FIRST_INVOCATION_KHR | SUBGROUP_ALL_KHR | SUBGROUP_ANY_KHR | SUBGROUP_ALL_EQUAL_KHR
        | GROUP_NON_UNIFORM_ROTATE_KHR | SUBGROUP_READ_INVOCATION_KHR
        | KHR_COOPERATIVE_MATRIX_MUL_ADD | COOPERATIVE_MATRIX_CONVERT_NV | COOPERATIVE_MATRIX_TRANSPOSE_NV
        | COMPOSITE_CONSTRUCT_COOP_MAT_QCOM | COMPOSITE_EXTRACT_COOP_MAT_QCOM => COLLECTIVE,
        CL_PRINTF | CL_PREFETCH | COOPERATIVE_MATRIX_REDUCE_NV | COMPOSITE_CONSTRUCT_CONTINUED_INTEL => UNKNOWN,
        _ => match (row.set, row.class) {
            (Set::OpenCl, _) if starts_with(&["vload"]) => Traits::READS,
            (Set::OpenCl, _) if starts_with(&["vstore"]) => Traits::WRITES,
            (Set::Glsl | Set::OpenCl, _)
            | (_, Class::Arithmetic | Class::Bit | Class::Composite | Class::Conversion | Class::RelationalAndLogical) => Traits::PURE,
            (_, Class::Derivative) => DERIVATIVE,
            (_, Class::NonUniform) => COLLECTIVE,
            (_, Class::Atomic) => Traits::READS | Traits::WRITES,
            // No shader writes to an image while it is sampled.
            (_, Class::Image) if row.khronos_name.ends_with("ImplicitLod") => DERIVATIVE,
            (_, Class::Image) if row.khronos_name.ends_with("Gather") || row.khronos_name.ends_with("ExplicitLod") => Traits::NO_EFFECT,
            (_, Class::Image) if starts_with(&["OpImageQuery"]) => Traits::NO_EFFECT,
            (_, Class::Other) if starts_with(&["OpRayQueryGet"]) => Traits::READS,
            _ => UNKNOWN,
        },
    }
}

/// A division may be speculated if its divisor is a constant with no 0 and no -1 in it.
fn division(body: &Body, op: OpId) -> Traits {
    let is_safe = |lane: &Datum| lane.as_int().is_some_and(|lane| !lane.is_zero() && !lane.is_all_ones());
    match body.operands(op).get(1).and_then(|&divisor| eval::constant(body, divisor)) {
        Some(Datum::List(lanes)) if lanes.iter().all(is_safe) => Traits::PURE,
        Some(scalar) if is_safe(&scalar) => Traits::PURE,
        _ => Traits::NO_EFFECT,
    }
}

fn memory_access(body: &Body, op: OpId) -> Traits {
    let orders = MemoryAccess::Volatile | MemoryAccess::MakePointerAvailable | MemoryAccess::MakePointerVisible;
    let mask = |name| body.attr(op, name).and_then(|mask| MemoryAccess::of(body.cx(), mask)).map_or(0, |mask| mask.0);
    let is_ordered = || {
        (mask("memory_access") | mask("source_memory_access")) & orders.0 != 0
            || Decoration::Volatile.is_in(body.cx(), body.attrs(op))
    };
    match body.kind(op) {
        _ if body.attrs(op) != Attr::EMPTY_DICT && is_ordered() => UNKNOWN,
        LOAD if is_unshared(body, op) => Traits::READS,
        STORE => Traits::WRITES,
        _ => Traits::READS | Traits::WRITES,
    }
}

/// Other memory, like a storage image, may be declared volatile or coherent at its variable, which cannot be seen from
/// here. Reading it counts as a write, so that only `--spirv-forward-memory` and `--spirv-dead-code`, which look, touch it.
fn is_unshared(body: &Body, load: OpId) -> bool {
    let class = body.operands(load).first().and_then(|&pointer| types::storage_class(body.cx(), body.ty(pointer)));
    matches!(
        class,
        Some(
            StorageClass::Function | StorageClass::Private | StorageClass::UniformConstant | StorageClass::PushConstant
        )
    )
}

fn texel_access(body: &Body, op: OpId) -> Traits {
    let orders = ImageOperands::VolatileTexel | ImageOperands::MakeTexelAvailable | ImageOperands::MakeTexelVisible;
    let mask = body.attr(op, "image_operands").and_then(|mask| ImageOperands::of(body.cx(), mask));
    match body.kind(op) {
        _ if mask.is_some_and(|mask| mask.0 & orders.0 != 0) => UNKNOWN,
        IMAGE_WRITE => Traits::WRITES,
        IMAGE_READ | IMAGE_SPARSE_READ => Traits::READS | Traits::WRITES,
        _ => Traits::NO_EFFECT,
    }
}
