//! The type rule of each instruction in a function, after the specifications of SPIR-V and GLSL.std.450.
//!
//! `rule!(result => operands; more)` wants those types, and then runs the function `more`. An op may have fewer operands
//! than the list, so that one rule serves a family; those past its end are left to `more`.

use spirula::{OpKind, Result};

use super::want::Want::{self, Any, ElementOf, Named, PointeeOf, PointerTo, Same};
use super::want::{BOOL, FLOAT, INT, NUMERIC, NUMERIC_OR_BOOL, RESULT as R, UNSIGNED};
use super::{Typing, composites, control, images, memory, numbers};
use crate::ops::*;

pub(super) struct Rule {
    pub result: Want,
    pub operands: &'static [Want],
    pub more: Option<fn(&Typing<'_>) -> Result<()>>,
}

macro_rules! rule {
    (@more) => { None };
    (@more $more:expr) => { Some($more) };
    ($result:expr $(=> $($operand:expr),*)? $(; $more:expr)?) => {
        const { &Rule { result: $result, operands: &[$($($operand),*)?], more: rule!(@more $($more)?) } }
    };
}

const SAME: Want = Same(R);
const INT_LIKE: Want = INT.like(R);
pub(super) const TRUTH: Want = BOOL.scalar();
const INDEX: Want = INT.scalar();
const WORD: Want = INT.scalar().bits(32);
const UNSIGNED_WORD: Want = UNSIGNED.scalar().bits(32);
const F32: Want = FLOAT.scalar().bits(32);
const VEC3: Want = FLOAT.lanes(3).bits(32);
const BALLOT: Want = UNSIGNED.lanes(4);
const POINTER: Want = PointerTo(&Any);
const MATRIX: Want = Named("spirv.matrix");
const IMAGE_TYPE: Want = Named("spirv.image");
const SAMPLED: Want = Named("spirv.sampled_image");
const COOPERATIVE: Want = Named("spirv.coopmatrix");
const SCENE: Want = Named("spirv.acceleration_structure_khr");
const QUERY: Want = PointerTo(&Named("spirv.ray_query_khr"));
const PIPE: Want = Named("spirv.pipe");
const RESERVATION: Want = Named("spirv.reserve_id");
const EVENT: Want = Named("spirv.event");
const DEVICE_EVENT: Want = Named("spirv.device_event");
const QUEUE: Want = Named("spirv.queue");
const NAMED_BARRIER: Want = Named("spirv.named_barrier");

/// The rule of an op for which MLIR takes types that the specification refuses. It holds outside a `spirv.module`.
pub(super) fn laxer_in_mlir(kind: OpKind) -> Option<&'static Rule> {
    use crate::grammar::{Class, instruction};
    match kind {
        U_DIV | U_MOD => rule(S_DIV),
        U_CONVERT => rule(S_CONVERT),
        CONVERT_F_TO_U => rule(CONVERT_F_TO_S),
        I_ADD_CARRY | I_SUB_BORROW | U_MUL_EXTENDED => rule(S_MUL_EXTENDED),
        U_DOT | U_DOT_ACC_SAT => rule(S_DOT),
        GL_CROSS => rule(GL_REFLECT),
        CONVERT_PTR_TO_U => Some(rule!(INDEX => POINTER)),
        EXT_EMIT_MESH_TASKS | EXT_SET_MESH_OUTPUTS => Some(rule!(Any => WORD, WORD)),
        _ => matches!(instruction(kind)?.class, Class::Image | Class::Group | Class::NonUniform).then_some(rule!(Any)),
    }
}

#[inline]
#[rustfmt::skip]
pub(super) fn rule(kind: OpKind) -> Option<&'static Rule> {
    Some(match kind {
        // Arithmetic and bits.
        I_ADD | I_SUB | I_MUL | S_DIV | S_NEGATE => rule!(INT.or_matrix() => INT_LIKE, INT_LIKE),
        S_REM | S_MOD | BITWISE_AND | BITWISE_OR | BITWISE_XOR | NOT => rule!(INT => INT_LIKE, INT_LIKE),
        U_DIV => rule!(UNSIGNED.or_matrix() => SAME, SAME),
        U_MOD => rule!(UNSIGNED => SAME, SAME),
        F_ADD | F_SUB | F_MUL | F_DIV | F_NEGATE => rule!(FLOAT.or_matrix() => SAME, SAME),
        F_REM | F_MOD | FMA_KHR | ARITHMETIC_FENCE_EXT => rule!(FLOAT => SAME, SAME, SAME),
        SHIFT_LEFT_LOGICAL | SHIFT_RIGHT_LOGICAL | SHIFT_RIGHT_ARITHMETIC => rule!(INT => INT_LIKE, INT.lanes_as(R)),
        BIT_FIELD_INSERT => rule!(INT => SAME, SAME, INDEX, INDEX),
        BIT_FIELD_S_EXTRACT | BIT_FIELD_U_EXTRACT => rule!(INT => SAME, INDEX, INDEX),
        BIT_REVERSE => rule!(INT => SAME),
        BIT_COUNT => rule!(INT => INT.lanes_as(R)),
        I_ADD_CARRY | I_SUB_BORROW | U_MUL_EXTENDED => rule!(Any => UNSIGNED, Same(0); numbers::pair_of_operand),
        S_MUL_EXTENDED => rule!(Any => INT, Same(0); numbers::pair_of_operand),
        DOT => rule!(FLOAT.scalar() => FLOAT.vector(), Same(0); numbers::dot),
        S_DOT | SU_DOT | S_DOT_ACC_SAT | SU_DOT_ACC_SAT => rule!(INDEX => INT, INT.like(0), SAME; numbers::integer_dot),
        U_DOT | U_DOT_ACC_SAT => rule!(UNSIGNED.scalar() => INT, INT.like(0), SAME; numbers::integer_dot),
        VECTOR_TIMES_SCALAR => rule!(FLOAT.vector() => SAME, ElementOf(R)),
        MATRIX_TIMES_SCALAR => rule!(Any => SAME; numbers::matrix_times_scalar),
        VECTOR_TIMES_MATRIX => rule!(FLOAT.vector() => FLOAT.vector(), MATRIX; numbers::product),
        MATRIX_TIMES_VECTOR => rule!(FLOAT.vector() => MATRIX, FLOAT.vector(); numbers::product),
        MATRIX_TIMES_MATRIX => rule!(MATRIX => MATRIX, MATRIX; numbers::product),
        OUTER_PRODUCT => rule!(MATRIX => FLOAT.vector(), FLOAT.vector(); numbers::product),
        TRANSPOSE => rule!(MATRIX => MATRIX; numbers::transpose),
        D_PDX | D_PDY | FWIDTH | D_PDX_FINE | D_PDY_FINE | FWIDTH_FINE | D_PDX_COARSE | D_PDY_COARSE | FWIDTH_COARSE => rule!(FLOAT => SAME),

        // Comparisons and logic.
        ANY | ALL => rule!(TRUTH => BOOL.vector()),
        IS_NAN | IS_INF | IS_FINITE | IS_NORMAL | SIGN_BIT_SET | LESS_OR_GREATER | ORDERED | UNORDERED
        | F_ORD_EQUAL | F_ORD_NOT_EQUAL | F_ORD_LESS_THAN | F_ORD_LESS_THAN_EQUAL | F_ORD_GREATER_THAN | F_ORD_GREATER_THAN_EQUAL
        | F_UNORD_EQUAL | F_UNORD_NOT_EQUAL | F_UNORD_LESS_THAN | F_UNORD_LESS_THAN_EQUAL | F_UNORD_GREATER_THAN
        | F_UNORD_GREATER_THAN_EQUAL => rule!(BOOL => FLOAT.lanes_as(R), Same(0)),
        I_EQUAL | I_NOT_EQUAL | U_LESS_THAN | U_LESS_THAN_EQUAL | U_GREATER_THAN | U_GREATER_THAN_EQUAL
        | S_LESS_THAN | S_LESS_THAN_EQUAL | S_GREATER_THAN | S_GREATER_THAN_EQUAL => rule!(BOOL => INT.lanes_as(R), INT.like(0)),
        LOGICAL_EQUAL | LOGICAL_NOT_EQUAL | LOGICAL_AND | LOGICAL_OR | LOGICAL_NOT => rule!(BOOL => SAME, SAME),
        SELECT => rule!(Any => BOOL, SAME, SAME; numbers::select),

        // Conversions.
        CONVERT_F_TO_U => rule!(UNSIGNED.or_matrix() => FLOAT.lanes_as(R)),
        CONVERT_F_TO_S => rule!(INT.or_matrix() => FLOAT.lanes_as(R)),
        CONVERT_S_TO_F | CONVERT_U_TO_F => rule!(FLOAT.or_matrix() => INT.lanes_as(R)),
        U_CONVERT => rule!(UNSIGNED.or_matrix() => INT.lanes_as(R); numbers::changes_width),
        S_CONVERT => rule!(INT.or_matrix() => INT.lanes_as(R); numbers::changes_width),
        F_CONVERT => rule!(FLOAT.or_matrix() => FLOAT.lanes_as(R); numbers::changes_width),
        SAT_CONVERT_S_TO_U | SAT_CONVERT_U_TO_S => rule!(INT => INT.lanes_as(R)),
        QUANTIZE_TO_F16 | INTEL_ROUND_F_TO_TF32 => rule!(FLOAT.or_matrix().bits(32) => SAME),
        INTEL_CONVERT_F_TO_BF16 => rule!(INT.or_matrix().bits(16) => FLOAT.lanes_as(R).bits(32)),
        INTEL_CONVERT_BF16_TO_F => rule!(FLOAT.or_matrix().bits(32) => INT.lanes_as(R).bits(16)),
        CONVERT_PTR_TO_U => rule!(UNSIGNED.scalar() => POINTER),
        CONVERT_U_TO_PTR => rule!(POINTER => INDEX),
        PTR_CAST_TO_GENERIC | GENERIC_CAST_TO_PTR | GENERIC_CAST_TO_PTR_EXPLICIT => rule!(POINTER => POINTER; memory::generic_cast),
        BITCAST => rule!(Any; numbers::bitcast),

        // Composites.
        VECTOR_EXTRACT_DYNAMIC => rule!(ElementOf(0) => NUMERIC_OR_BOOL.vector(), INDEX),
        VECTOR_INSERT_DYNAMIC => rule!(NUMERIC_OR_BOOL.vector() => SAME, ElementOf(R), INDEX),
        VECTOR_SHUFFLE => rule!(NUMERIC_OR_BOOL.vector() => NUMERIC_OR_BOOL.vector(), NUMERIC_OR_BOOL.vector(); composites::shuffle),
        COMPOSITE_CONSTRUCT => rule!(Any; composites::construct),
        COMPOSITE_CONSTRUCT_REPLICATE_EXT => rule!(Any => ElementOf(R)),
        COMPOSITE_EXTRACT => rule!(Any; composites::extract),
        COMPOSITE_INSERT => rule!(Any => Any, SAME; composites::insert),
        COPY_OBJECT | FREEZE_KHR => rule!(Any => SAME),
        COPY_LOGICAL => rule!(Any; composites::copy_logical),
        CONSTANT => rule!(Any; composites::constant),
        EXT_CONSTANT_COMPOSITE_REPLICATE => rule!(Any; composites::replicated_constant),
        EXPECT_KHR => rule!(NUMERIC_OR_BOOL => SAME, SAME),

        // Memory.
        VARIABLE => rule!(POINTER => PointeeOf(R); memory::variable),
        LOAD => rule!(PointeeOf(0) => POINTER; memory::access),
        STORE => rule!(Any => POINTER, PointeeOf(0); memory::access),
        COPY_MEMORY => rule!(Any => POINTER, PointerTo(&PointeeOf(0)); memory::access),
        COPY_MEMORY_SIZED => rule!(Any => POINTER, POINTER, INDEX; memory::access),
        ACCESS_CHAIN | IN_BOUNDS_ACCESS_CHAIN | UNTYPED_ACCESS_CHAIN_KHR | UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR => rule!(POINTER => POINTER; |op| memory::chain(op, 1)),
        PTR_ACCESS_CHAIN | IN_BOUNDS_PTR_ACCESS_CHAIN | UNTYPED_PTR_ACCESS_CHAIN_KHR
        | UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN_KHR => rule!(POINTER => POINTER, INDEX; |op| memory::chain(op, 2)),
        ARRAY_LENGTH => rule!(UNSIGNED.scalar() => PointerTo(&Named("spirv.struct")); memory::array_length),
        UNTYPED_ARRAY_LENGTH_KHR => rule!(UNSIGNED.scalar() => POINTER),
        UNTYPED_VARIABLE_KHR => rule!(Named("spirv.untyped_pointer_khr")),
        GENERIC_PTR_MEM_SEMANTICS | SIZE_OF => rule!(WORD => POINTER),
        PTR_EQUAL | PTR_NOT_EQUAL => rule!(TRUTH => POINTER, PointerTo(&PointeeOf(0))),
        PTR_DIFF => rule!(INDEX => POINTER, PointerTo(&PointeeOf(0))),
        LIFETIME_START | LIFETIME_STOP => rule!(Any => POINTER),

        // Atomics and barriers. SPV_NV_shader_atomic_fp16_vector lets some take vectors.
        ATOMIC_LOAD => rule!(NUMERIC.scalar() => PointerTo(&SAME)),
        ATOMIC_STORE => rule!(Any => PointerTo(&Same(1)), NUMERIC.scalar()),
        ATOMIC_EXCHANGE => rule!(NUMERIC => PointerTo(&SAME), SAME),
        ATOMIC_I_INCREMENT | ATOMIC_I_DECREMENT => rule!(INDEX => PointerTo(&SAME)),
        ATOMIC_I_ADD | ATOMIC_I_SUB | ATOMIC_S_MIN | ATOMIC_U_MIN | ATOMIC_S_MAX | ATOMIC_U_MAX | ATOMIC_AND | ATOMIC_OR
        | ATOMIC_XOR => rule!(INDEX => PointerTo(&SAME), SAME),
        ATOMIC_COMPARE_EXCHANGE | ATOMIC_COMPARE_EXCHANGE_WEAK => rule!(INDEX => PointerTo(&SAME), SAME, SAME),
        EXT_ATOMIC_F_ADD | ATOMIC_F_MIN_EXT | ATOMIC_F_MAX_EXT => rule!(FLOAT => PointerTo(&SAME), SAME),
        ATOMIC_FLAG_TEST_AND_SET => rule!(TRUTH => PointerTo(&WORD)),
        ATOMIC_FLAG_CLEAR => rule!(Any => PointerTo(&WORD)),
        CONTROL_BARRIER | MEMORY_BARRIER => rule!(Any => WORD, WORD, WORD),
        NAMED_BARRIER_INITIALIZE => rule!(NAMED_BARRIER => WORD),
        MEMORY_NAMED_BARRIER => rule!(Any => NAMED_BARRIER),

        // Images.
        SAMPLED_IMAGE => rule!(SAMPLED => IMAGE_TYPE, Named("spirv.sampler")),
        IMAGE => rule!(IMAGE_TYPE => SAMPLED; images::image),
        IMAGE_SAMPLE_IMPLICIT_LOD | IMAGE_SAMPLE_PROJ_IMPLICIT_LOD | IMAGE_SAMPLE_PROJ_EXPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_IMPLICIT_LOD | IMAGE_SPARSE_SAMPLE_PROJ_IMPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_PROJ_EXPLICIT_LOD => rule!(Any => SAMPLED, FLOAT; |op| images::access(op, NUMERIC.lanes(4))),
        IMAGE_SAMPLE_EXPLICIT_LOD | IMAGE_SPARSE_SAMPLE_EXPLICIT_LOD => rule!(Any => SAMPLED, NUMERIC; |op| images::access(op, NUMERIC.lanes(4))),
        IMAGE_SAMPLE_DREF_IMPLICIT_LOD | IMAGE_SAMPLE_DREF_EXPLICIT_LOD | IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD
        | IMAGE_SAMPLE_PROJ_DREF_EXPLICIT_LOD | IMAGE_SPARSE_SAMPLE_DREF_IMPLICIT_LOD | IMAGE_SPARSE_SAMPLE_DREF_EXPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_PROJ_DREF_IMPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_PROJ_DREF_EXPLICIT_LOD => rule!(Any => SAMPLED, FLOAT, F32; |op| images::access(op, NUMERIC.scalar())),
        IMAGE_GATHER | IMAGE_SPARSE_GATHER => rule!(Any => SAMPLED, FLOAT, WORD; |op| images::access(op, NUMERIC.lanes(4))),
        IMAGE_DREF_GATHER | IMAGE_SPARSE_DREF_GATHER => rule!(Any => SAMPLED, FLOAT, F32; |op| images::access(op, NUMERIC.lanes(4))),
        IMAGE_FETCH | IMAGE_SPARSE_FETCH => rule!(Any => IMAGE_TYPE, INT; |op| images::access(op, NUMERIC.lanes(4))),
        IMAGE_READ | IMAGE_SPARSE_READ => rule!(Any => IMAGE_TYPE, NUMERIC; |op| images::access(op, NUMERIC)),
        IMAGE_WRITE => rule!(Any => IMAGE_TYPE, NUMERIC; |op| images::access(op, NUMERIC)),
        IMAGE_TEXEL_POINTER => rule!(PointerTo(&NUMERIC) => PointerTo(&IMAGE_TYPE), INT, INDEX),
        IMAGE_QUERY_FORMAT | IMAGE_QUERY_ORDER | IMAGE_QUERY_LEVELS | IMAGE_QUERY_SAMPLES => rule!(INDEX => IMAGE_TYPE),
        IMAGE_QUERY_SIZE | IMAGE_QUERY_SIZE_LOD => rule!(INT => IMAGE_TYPE, INDEX; images::size),
        IMAGE_QUERY_LOD => rule!(FLOAT.lanes(2) => SAMPLED, NUMERIC),
        IMAGE_SPARSE_TEXELS_RESIDENT => rule!(TRUTH => INDEX),

        // Control flow and symbols.
        BRANCH_CONDITIONAL => rule!(Any => TRUTH; control::weights),
        SWITCH => rule!(Any => INDEX; control::cases),
        RETURN | RETURN_VALUE | ARM_GRAPH_OUTPUTS => rule!(Any; control::return_from_function),
        FUNCTION_CALL => rule!(Any; control::call),
        EXT_INST => rule!(Any; control::extended),
        SELECTION | LOOP => rule!(Any; control::construct),
        MERGE | YIELD => rule!(Any; control::leave_region),
        SPEC_CONSTANT_OPERATION => rule!(Any; control::wrapper),
        ADDRESS_OF | REFERENCE_OF => rule!(Any; control::reference),
        KHR_ASSUME_TRUE => rule!(Any => TRUTH),
        IS_HELPER_INVOCATION_EXT | GROUP_NON_UNIFORM_ELECT => rule!(TRUTH),
        EMIT_STREAM_VERTEX | END_STREAM_PRIMITIVE => rule!(Any => INDEX),
        EXT_EMIT_MESH_TASKS => rule!(Any => UNSIGNED_WORD, UNSIGNED_WORD, UNSIGNED_WORD, POINTER),
        EXT_SET_MESH_OUTPUTS => rule!(Any => UNSIGNED_WORD, UNSIGNED_WORD),
        READ_CLOCK_KHR => rule!(UNSIGNED),

        // Groups and subgroups.
        GROUP_ALL | GROUP_ANY | GROUP_NON_UNIFORM_ALL | GROUP_NON_UNIFORM_ANY | SUBGROUP_ALL_KHR | SUBGROUP_ANY_KHR
        | GROUP_NON_UNIFORM_QUAD_ALL_KHR | GROUP_NON_UNIFORM_QUAD_ANY_KHR => rule!(TRUTH => TRUTH),
        GROUP_NON_UNIFORM_ALL_EQUAL | SUBGROUP_ALL_EQUAL_KHR => rule!(TRUTH => NUMERIC_OR_BOOL),
        GROUP_BROADCAST => rule!(NUMERIC_OR_BOOL => SAME, INT),
        GROUP_NON_UNIFORM_BROADCAST | GROUP_NON_UNIFORM_SHUFFLE | GROUP_NON_UNIFORM_SHUFFLE_XOR | GROUP_NON_UNIFORM_SHUFFLE_UP
        | GROUP_NON_UNIFORM_SHUFFLE_DOWN | GROUP_NON_UNIFORM_QUAD_BROADCAST => rule!(NUMERIC_OR_BOOL => SAME, UNSIGNED.scalar()),
        GROUP_NON_UNIFORM_QUAD_SWAP | GROUP_NON_UNIFORM_ROTATE_KHR | GROUP_NON_UNIFORM_BROADCAST_FIRST | SUBGROUP_FIRST_INVOCATION_KHR
        | SUBGROUP_READ_INVOCATION_KHR => rule!(NUMERIC_OR_BOOL => SAME, INDEX, INDEX),
        GROUP_NON_UNIFORM_BALLOT => rule!(BALLOT => TRUTH),
        KHR_SUBGROUP_BALLOT => rule!(INT.lanes(4).bits(32) => TRUTH),
        GROUP_NON_UNIFORM_INVERSE_BALLOT | GROUP_NON_UNIFORM_BALLOT_BIT_EXTRACT => rule!(TRUTH => BALLOT, INDEX),
        GROUP_NON_UNIFORM_BALLOT_BIT_COUNT | GROUP_NON_UNIFORM_BALLOT_FIND_LSB | GROUP_NON_UNIFORM_BALLOT_FIND_MSB => rule!(UNSIGNED.scalar() => BALLOT),
        GROUP_I_ADD | GROUP_S_MIN | GROUP_S_MAX | GROUP_U_MIN | GROUP_U_MAX | KHR_GROUP_I_MUL | GROUP_BITWISE_AND_KHR
        | GROUP_BITWISE_OR_KHR | GROUP_BITWISE_XOR_KHR | GROUP_NON_UNIFORM_I_ADD | GROUP_NON_UNIFORM_I_MUL
        | GROUP_NON_UNIFORM_S_MIN | GROUP_NON_UNIFORM_S_MAX | GROUP_NON_UNIFORM_BITWISE_AND | GROUP_NON_UNIFORM_BITWISE_OR
        | GROUP_NON_UNIFORM_BITWISE_XOR => rule!(INT => SAME, INT),
        GROUP_NON_UNIFORM_U_MIN | GROUP_NON_UNIFORM_U_MAX => rule!(UNSIGNED => SAME, INT),
        GROUP_F_ADD | GROUP_F_MIN | GROUP_F_MAX | KHR_GROUP_F_MUL | GROUP_NON_UNIFORM_F_ADD | GROUP_NON_UNIFORM_F_MUL
        | GROUP_NON_UNIFORM_F_MIN | GROUP_NON_UNIFORM_F_MAX => rule!(FLOAT => SAME, INT),
        GROUP_LOGICAL_AND_KHR | GROUP_LOGICAL_OR_KHR | GROUP_LOGICAL_XOR_KHR | GROUP_NON_UNIFORM_LOGICAL_AND
        | GROUP_NON_UNIFORM_LOGICAL_OR | GROUP_NON_UNIFORM_LOGICAL_XOR => rule!(BOOL => SAME, INT),
        GROUP_ASYNC_COPY => rule!(EVENT => POINTER, POINTER, INDEX, INDEX, EVENT),
        GROUP_WAIT_EVENTS => rule!(Any => WORD, POINTER),
        INTEL_SUBGROUP_BLOCK_READ => rule!(NUMERIC => POINTER),
        INTEL_SUBGROUP_BLOCK_WRITE => rule!(Any => POINTER, NUMERIC),

        // Pipes and device-side enqueue.
        READ_PIPE | WRITE_PIPE => rule!(WORD => PIPE, POINTER, WORD, WORD),
        RESERVED_READ_PIPE | RESERVED_WRITE_PIPE => rule!(WORD => PIPE, RESERVATION, WORD, POINTER, WORD, WORD),
        RESERVE_READ_PIPE_PACKETS | RESERVE_WRITE_PIPE_PACKETS | GROUP_RESERVE_READ_PIPE_PACKETS
        | GROUP_RESERVE_WRITE_PIPE_PACKETS => rule!(RESERVATION => PIPE, WORD, WORD, WORD),
        COMMIT_READ_PIPE | COMMIT_WRITE_PIPE | GROUP_COMMIT_READ_PIPE | GROUP_COMMIT_WRITE_PIPE => rule!(Any => PIPE, RESERVATION, WORD, WORD),
        IS_VALID_RESERVE_ID => rule!(TRUTH => RESERVATION),
        GET_NUM_PIPE_PACKETS | GET_MAX_PIPE_PACKETS => rule!(WORD => PIPE, WORD, WORD),
        CREATE_PIPE_FROM_PIPE_STORAGE => rule!(PIPE => Named("spirv.pipe_storage")),
        ENQUEUE_MARKER => rule!(WORD => QUEUE, WORD, POINTER, POINTER),
        ENQUEUE_KERNEL => rule!(WORD => QUEUE, INDEX, Any, WORD, POINTER, POINTER, Any, POINTER, WORD, WORD),
        GET_KERNEL_N_DRANGE_SUB_GROUP_COUNT | GET_KERNEL_N_DRANGE_MAX_SUB_GROUP_SIZE => rule!(WORD => Any, Any, POINTER, WORD, WORD),
        GET_KERNEL_LOCAL_SIZE_FOR_SUBGROUP_COUNT => rule!(WORD => WORD, Any, POINTER, WORD, WORD),
        GET_KERNEL_WORK_GROUP_SIZE | GET_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE | GET_KERNEL_MAX_NUM_SUBGROUPS => rule!(WORD => Any, POINTER, WORD, WORD),
        RETAIN_EVENT | RELEASE_EVENT | SET_USER_EVENT_STATUS | CAPTURE_EVENT_PROFILING_INFO => rule!(Any => DEVICE_EVENT, WORD, POINTER),
        CREATE_USER_EVENT => rule!(DEVICE_EVENT),
        IS_VALID_EVENT => rule!(TRUTH => DEVICE_EVENT),
        GET_DEFAULT_QUEUE => rule!(QUEUE),
        BUILD_ND_RANGE => rule!(Named("spirv.struct") => Any, Same(0), Same(0)),

        // Cooperative matrices and rays.
        KHR_COOPERATIVE_MATRIX_LOAD => rule!(COOPERATIVE => POINTER, INDEX),
        KHR_COOPERATIVE_MATRIX_STORE => rule!(Any => POINTER, COOPERATIVE, INDEX),
        KHR_COOPERATIVE_MATRIX_MUL_ADD => rule!(COOPERATIVE => COOPERATIVE, COOPERATIVE, COOPERATIVE; numbers::cooperative_product),
        KHR_COOPERATIVE_MATRIX_LENGTH => rule!(UNSIGNED_WORD),
        TRACE_RAY_KHR => rule!(Any => SCENE, WORD, WORD, WORD, WORD, WORD, VEC3, F32, VEC3, F32, POINTER),
        EXECUTE_CALLABLE_KHR => rule!(Any => WORD, POINTER),
        REPORT_INTERSECTION_KHR => rule!(TRUTH => F32, WORD),
        CONVERT_U_TO_ACCELERATION_STRUCTURE_KHR => rule!(SCENE => INT),
        RAY_QUERY_INITIALIZE_KHR => rule!(Any => QUERY, SCENE, WORD, WORD, VEC3, F32, VEC3, F32),
        RAY_QUERY_TERMINATE_KHR | RAY_QUERY_CONFIRM_INTERSECTION_KHR | RAY_QUERY_GENERATE_INTERSECTION_KHR => rule!(Any => QUERY, F32),
        RAY_QUERY_PROCEED_KHR | RAY_QUERY_GET_INTERSECTION_FRONT_FACE_KHR
        | RAY_QUERY_GET_INTERSECTION_CANDIDATE_AABB_OPAQUE_KHR => rule!(TRUTH => QUERY, WORD),
        RAY_QUERY_GET_RAY_T_MIN_KHR | RAY_QUERY_GET_INTERSECTION_TKHR => rule!(F32 => QUERY, WORD),
        RAY_QUERY_GET_RAY_FLAGS_KHR | RAY_QUERY_GET_INTERSECTION_TYPE_KHR | RAY_QUERY_GET_INTERSECTION_INSTANCE_ID_KHR
        | RAY_QUERY_GET_INTERSECTION_INSTANCE_CUSTOM_INDEX_KHR | RAY_QUERY_GET_INTERSECTION_GEOMETRY_INDEX_KHR
        | RAY_QUERY_GET_INTERSECTION_INSTANCE_SHADER_BINDING_TABLE_RECORD_OFFSET_KHR
        | RAY_QUERY_GET_INTERSECTION_PRIMITIVE_INDEX_KHR => rule!(WORD => QUERY, WORD),
        RAY_QUERY_GET_INTERSECTION_BARYCENTRICS_KHR => rule!(FLOAT.lanes(2).bits(32) => QUERY, WORD),
        RAY_QUERY_GET_WORLD_RAY_DIRECTION_KHR | RAY_QUERY_GET_WORLD_RAY_ORIGIN_KHR | RAY_QUERY_GET_INTERSECTION_OBJECT_RAY_ORIGIN_KHR
        | RAY_QUERY_GET_INTERSECTION_OBJECT_RAY_DIRECTION_KHR => rule!(VEC3 => QUERY, WORD),
        RAY_QUERY_GET_INTERSECTION_OBJECT_TO_WORLD_KHR | RAY_QUERY_GET_INTERSECTION_WORLD_TO_OBJECT_KHR => rule!(MATRIX => QUERY, WORD),

        // GLSL.std.450.
        GL_ROUND | GL_ROUND_EVEN | GL_TRUNC | GL_F_ABS | GL_F_SIGN | GL_FLOOR | GL_CEIL | GL_FRACT | GL_SQRT | GL_INVERSE_SQRT
        | GL_F_MIN | GL_F_MAX | GL_F_CLAMP | GL_N_MIN | GL_N_MAX | GL_N_CLAMP | GL_F_MIX | GL_STEP | GL_SMOOTH_STEP | GL_FMA
        | GL_NORMALIZE | GL_FACE_FORWARD | GL_REFLECT => rule!(FLOAT => SAME, SAME, SAME),
        GL_RADIANS | GL_DEGREES | GL_SIN | GL_COS | GL_TAN | GL_ASIN | GL_ACOS | GL_ATAN | GL_SINH | GL_COSH | GL_TANH | GL_ASINH
        | GL_ACOSH | GL_ATANH | GL_ATAN2 | GL_POW | GL_EXP | GL_LOG | GL_EXP2 | GL_LOG2 => rule!(FLOAT.bits_at_most(32) => SAME, SAME),
        GL_S_ABS | GL_S_SIGN | GL_S_MIN | GL_S_MAX | GL_S_CLAMP | GL_U_MIN | GL_U_MAX | GL_U_CLAMP | GL_FIND_I_LSB
        | GL_I_MIX => rule!(INT => INT_LIKE, INT_LIKE, INT_LIKE),
        GL_FIND_S_MSB | GL_FIND_U_MSB => rule!(INT.bits(32) => INT_LIKE),
        GL_DETERMINANT => rule!(FLOAT.scalar() => MATRIX; numbers::square),
        GL_MATRIX_INVERSE => rule!(MATRIX => SAME; numbers::square),
        GL_MODF => rule!(FLOAT => SAME, PointerTo(&SAME)),
        GL_MODF_STRUCT => rule!(Any => FLOAT; numbers::pair_of_operand),
        GL_FREXP => rule!(FLOAT => SAME, PointerTo(&INT.lanes_as(R))),
        GL_FREXP_STRUCT => rule!(Any => FLOAT; |op| numbers::pair(op, INT.lanes_as(0))),
        GL_LDEXP => rule!(FLOAT => SAME, INT.lanes_as(R)),
        GL_PACK_SNORM4X8 | GL_PACK_UNORM4X8 => rule!(WORD => FLOAT.lanes(4).bits(32)),
        GL_PACK_SNORM2X16 | GL_PACK_UNORM2X16 | GL_PACK_HALF2X16 => rule!(WORD => FLOAT.lanes(2).bits(32)),
        GL_PACK_DOUBLE2X32 => rule!(FLOAT.scalar().bits(64) => INT.lanes(2).bits(32)),
        GL_UNPACK_SNORM4X8 | GL_UNPACK_UNORM4X8 => rule!(FLOAT.lanes(4).bits(32) => WORD),
        GL_UNPACK_SNORM2X16 | GL_UNPACK_UNORM2X16 | GL_UNPACK_HALF2X16 => rule!(FLOAT.lanes(2).bits(32) => WORD),
        GL_UNPACK_DOUBLE2X32 => rule!(INT.lanes(2).bits(32) => FLOAT.scalar().bits(64)),
        GL_LENGTH | GL_DISTANCE | CL_LENGTH | CL_DISTANCE | CL_FAST_LENGTH | CL_FAST_DISTANCE => rule!(FLOAT.scalar() => FLOAT, Same(0); numbers::dot),
        GL_CROSS => rule!(FLOAT.lanes(3) => SAME, SAME),
        GL_REFRACT => rule!(FLOAT => SAME, SAME, FLOAT.scalar()),
        GL_INTERPOLATE_AT_CENTROID | GL_INTERPOLATE_AT_SAMPLE => rule!(FLOAT => PointerTo(&SAME), WORD),
        GL_INTERPOLATE_AT_OFFSET => rule!(FLOAT => PointerTo(&SAME), FLOAT.lanes(2)),

        // The functions of OpenCL.std that have one type throughout.
        CL_ACOS | CL_ACOSH | CL_ACOSPI | CL_ASIN | CL_ASINH | CL_ASINPI | CL_ATAN | CL_ATAN2 | CL_ATANH | CL_ATANPI | CL_ATAN2PI
        | CL_CBRT | CL_CEIL | CL_COPYSIGN | CL_COS | CL_COSH | CL_COSPI | CL_ERFC | CL_ERF | CL_EXP | CL_EXP2 | CL_EXP10 | CL_EXPM1
        | CL_FABS | CL_FDIM | CL_FLOOR | CL_FMA | CL_FMAX | CL_FMIN | CL_FMOD | CL_HYPOT | CL_LGAMMA | CL_LOG | CL_LOG2 | CL_LOG10
        | CL_LOG1P | CL_LOGB | CL_MAD | CL_MAXMAG | CL_MINMAG | CL_NEXTAFTER | CL_POW | CL_POWR | CL_REMAINDER | CL_RINT | CL_ROUND
        | CL_RSQRT | CL_SIN | CL_SINH | CL_SINPI | CL_SQRT | CL_TAN | CL_TANH | CL_TANPI | CL_TGAMMA | CL_TRUNC | CL_FCLAMP
        | CL_DEGREES | CL_FMAX_COMMON | CL_FMIN_COMMON | CL_MIX | CL_RADIANS | CL_STEP | CL_SMOOTHSTEP | CL_SIGN | CL_CROSS
        | CL_NORMALIZE => rule!(FLOAT => SAME, SAME, SAME),
        CL_S_ABS | CL_U_ABS | CL_S_ABS_DIFF | CL_U_ABS_DIFF | CL_S_ADD_SAT | CL_U_ADD_SAT | CL_S_SUB_SAT | CL_U_SUB_SAT | CL_S_HADD
        | CL_U_HADD | CL_S_RHADD | CL_U_RHADD | CL_S_CLAMP | CL_U_CLAMP | CL_CLZ | CL_CTZ | CL_S_MAD_HI | CL_U_MAD_HI | CL_S_MAD_SAT
        | CL_U_MAD_SAT | CL_S_MAX | CL_U_MAX | CL_S_MIN | CL_U_MIN | CL_S_MUL_HI | CL_U_MUL_HI | CL_ROTATE
        | CL_POPCOUNT => rule!(INT => SAME, SAME, SAME),
        _ => return None,
    })
}
