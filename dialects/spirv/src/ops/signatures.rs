//! The types of each instruction in a function, after the specifications of SPIR-V and GLSL.std.450.
//!
//! An entry is a [signature](spirula::OpDef#signatures) without the names of the operands, which come from the grammar.
//! It may list more operands than an op has, so that one entry serves a family, or fewer, and the rest then have any
//! type. `constraints` defines the names in it, and `verify` checks what it cannot state.

use spirula::OpKind;

use crate::ops::*;

/// What `LIKE` stands for in an entry: the integer type `T`, or one that differs from it only in signedness.
const LIKE: &str = "like(T) = T";

/// An entry of the table, in its parts.
pub(super) struct Types {
    operands: &'static str,
    result: &'static str,
    /// What follows `where`.
    pub variables: Option<&'static str>,
}

impl Types {
    pub(super) fn of(kind: OpKind) -> Option<Self> {
        let entry = entry(kind)?;
        let (types, variables) = entry.split_once(" where ").map_or((entry, None), |(types, rest)| (types, Some(rest)));
        let (operands, result) = types.split_once("-> ").unwrap_or((types, "any"));
        Some(Self { operands: operands.trim_end(), result, variables })
    }

    pub(super) fn operand(&self, index: usize) -> Option<&'static str> {
        self.operands.split_terminator(", ").nth(index).map(expand)
    }

    pub(super) fn result(&self) -> &'static str {
        expand(self.result)
    }
}

fn expand(ty: &'static str) -> &'static str {
    if ty == "LIKE" { LIKE } else { ty }
}

/// Whether the op's result and its first `count` operands have one type, but perhaps for signedness.
pub(crate) fn has_one_type(kind: OpKind, count: usize) -> bool {
    let Some(types) = Types::of(kind) else { return false };
    let is_the_type = |ty: &str| ty == "T" || ty == LIKE;
    is_the_type(types.result()) && (0..count).all(|index| types.operand(index).is_some_and(is_the_type))
}

#[rustfmt::skip]
fn entry(kind: OpKind) -> Option<&'static str> {
    Some(match kind {
        // Arithmetic and bits.
        I_ADD | I_SUB | I_MUL | S_DIV | S_NEGATE | U_DIV => "T, LIKE -> LIKE where T: ints_or_matrix",
        S_REM | S_MOD | BITWISE_AND | BITWISE_OR | BITWISE_XOR | NOT | U_MOD => "T, LIKE -> LIKE where T: ints",
        F_ADD | F_SUB | F_MUL | F_DIV | F_NEGATE => "T, T -> T where T: floats_or_matrix",
        F_REM | F_MOD | FMA_KHR | ARITHMETIC_FENCE_EXT => "T, T, T -> T where T: floats",
        SHIFT_LEFT_LOGICAL | SHIFT_RIGHT_LOGICAL | SHIFT_RIGHT_ARITHMETIC
            => "T, ints & same_shape(T) -> LIKE where T: ints",
        BIT_FIELD_INSERT => "T, T, int_scalar, int_scalar -> T where T: ints",
        BIT_FIELD_S_EXTRACT | BIT_FIELD_U_EXTRACT => "T, int_scalar, int_scalar -> T where T: ints",
        BIT_REVERSE => "T -> T where T: ints",
        BIT_COUNT => "T -> ints & same_shape(T) = T where T: ints",
        I_ADD_CARRY | I_SUB_BORROW | U_MUL_EXTENDED | S_MUL_EXTENDED => "T, T -> R where T: ints = component(R)",
        DOT => "T, T -> float_scalar = element(T) where T: float_vector",
        S_DOT | SU_DOT | S_DOT_ACC_SAT | SU_DOT_ACC_SAT | U_DOT | U_DOT_ACC_SAT
            => "T, LIKE, R -> R where T: ints, R: int_scalar",
        VECTOR_TIMES_SCALAR => "T, component(T) -> T where T: float_vector",
        MATRIX_TIMES_SCALAR => "T -> T",
        VECTOR_TIMES_MATRIX => "float_vector, matrix -> float_vector",
        MATRIX_TIMES_VECTOR => "M, float_vector -> float_vector = component(M) where M: matrix",
        MATRIX_TIMES_MATRIX => "matrix, matrix -> matrix",
        OUTER_PRODUCT => "float_vector, float_vector -> matrix",
        TRANSPOSE => "matrix -> matrix",
        D_PDX | D_PDY | FWIDTH | D_PDX_FINE | D_PDY_FINE | FWIDTH_FINE | D_PDX_COARSE | D_PDY_COARSE | FWIDTH_COARSE
            => "T -> T where T: floats",

        // Comparisons and logic.
        ANY | ALL => "bool_vector -> i1",
        IS_NAN | IS_INF | IS_FINITE | IS_NORMAL | SIGN_BIT_SET | LESS_OR_GREATER | ORDERED | UNORDERED | F_ORD_EQUAL
        | F_ORD_NOT_EQUAL | F_ORD_LESS_THAN | F_ORD_LESS_THAN_EQUAL | F_ORD_GREATER_THAN | F_ORD_GREATER_THAN_EQUAL
        | F_UNORD_EQUAL | F_UNORD_NOT_EQUAL | F_UNORD_LESS_THAN | F_UNORD_LESS_THAN_EQUAL | F_UNORD_GREATER_THAN
        | F_UNORD_GREATER_THAN_EQUAL => "T, T -> bools & same_shape(T) = bool_like(T) where T: floats",
        I_EQUAL | I_NOT_EQUAL | U_LESS_THAN | U_LESS_THAN_EQUAL | U_GREATER_THAN | U_GREATER_THAN_EQUAL | S_LESS_THAN
        | S_LESS_THAN_EQUAL | S_GREATER_THAN | S_GREATER_THAN_EQUAL
            => "T, LIKE -> bools & same_shape(T) = bool_like(T) where T: ints",
        LOGICAL_EQUAL | LOGICAL_NOT_EQUAL | LOGICAL_AND | LOGICAL_OR | LOGICAL_NOT => "T, T -> T where T: bools",
        SELECT => "bools, T, T -> T",

        // Conversions.
        CONVERT_F_TO_U | CONVERT_F_TO_S => "T -> ints_or_matrix & same_shape(T) where T: floats_or_matrix",
        CONVERT_S_TO_F | CONVERT_U_TO_F => "T -> floats_or_matrix & same_shape(T) where T: ints_or_matrix",
        U_CONVERT | S_CONVERT => "T -> ints_or_matrix & same_shape(T) where T: ints_or_matrix",
        F_CONVERT => "T -> floats_or_matrix & same_shape(T) where T: floats_or_matrix",
        SAT_CONVERT_S_TO_U | SAT_CONVERT_U_TO_S => "T -> ints & same_shape(T) where T: ints",
        QUANTIZE_TO_F16 | INTEL_ROUND_F_TO_TF32 => "T -> T where T: floats_or_matrix & bits32",
        INTEL_CONVERT_F_TO_BF16 => "T -> ints_or_matrix & bits16 & same_shape(T) where T: floats_or_matrix & bits32",
        INTEL_CONVERT_BF16_TO_F => "T -> floats_or_matrix & bits32 & same_shape(T) where T: ints_or_matrix & bits16",
        CONVERT_PTR_TO_U => "P -> ints & same_shape(P) where P: pointers",
        CONVERT_U_TO_PTR => "T -> pointers & same_shape(T) where T: ints",
        PTR_CAST_TO_GENERIC | GENERIC_CAST_TO_PTR => "P -> same_pointee(P) where P: pointer",

        // Composites.
        VECTOR_EXTRACT_DYNAMIC => "T, int_scalar -> component(T) where T: any_vector",
        VECTOR_INSERT_DYNAMIC => "T, component(T), int_scalar -> T where T: any_vector",
        VECTOR_SHUFFLE => "any_vector, any_vector -> any_vector",
        COMPOSITE_CONSTRUCT_REPLICATE_EXT => "component(T) -> T",
        COMPOSITE_INSERT => "any, T -> T",
        COPY_OBJECT | FREEZE_KHR => "T -> T",
        EXPECT_KHR => "T, T -> T where T: numbers_or_bools",

        // Memory.
        VARIABLE => "pointee_of(P) -> P where P: pointer",
        LOAD => "P -> pointee_of(P) = pointee(P) where P: pointer",
        STORE => "P, pointee_of(P) where P: pointer",
        COPY_MEMORY => "P, same_pointee(P) where P: pointer",
        COPY_MEMORY_SIZED => "pointer, pointer, int_scalar",
        ACCESS_CHAIN | IN_BOUNDS_ACCESS_CHAIN | UNTYPED_ACCESS_CHAIN_KHR | UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR
            => "pointer, int_scalar -> pointer",
        PTR_ACCESS_CHAIN | IN_BOUNDS_PTR_ACCESS_CHAIN | UNTYPED_PTR_ACCESS_CHAIN_KHR
        | UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN_KHR => "pointer, int_scalar, int_scalar -> pointer",
        ARRAY_LENGTH => "struct_pointer -> uint_scalar",
        UNTYPED_ARRAY_LENGTH_KHR => "pointer -> uint_scalar",
        UNTYPED_VARIABLE_KHR => "-> untyped_pointer_khr",
        GENERIC_PTR_MEM_SEMANTICS | SIZE_OF => "pointer -> word",
        PTR_EQUAL | PTR_NOT_EQUAL => "P, same_pointee(P) -> i1 where P: pointer",
        PTR_DIFF => "P, same_pointee(P) -> int_scalar where P: pointer",
        LIFETIME_START | LIFETIME_STOP => "pointer",

        // Atomics and barriers. SPV_NV_shader_atomic_fp16_vector lets some take vectors.
        ATOMIC_LOAD => "P -> number_scalar & pointee_of(P) = pointee(P) where P: pointer",
        ATOMIC_STORE => "P, number_scalar & pointee_of(P) = pointee(P) where P: pointer",
        ATOMIC_EXCHANGE => "P, R -> R where P: pointer, R: numbers & pointee_of(P) = pointee(P)",
        ATOMIC_I_INCREMENT | ATOMIC_I_DECREMENT | ATOMIC_I_ADD | ATOMIC_I_SUB | ATOMIC_S_MIN | ATOMIC_U_MIN
        | ATOMIC_S_MAX | ATOMIC_U_MAX | ATOMIC_AND | ATOMIC_OR | ATOMIC_XOR | ATOMIC_COMPARE_EXCHANGE
        | ATOMIC_COMPARE_EXCHANGE_WEAK => "P, R, R -> R where P: pointer, R: int_scalar & pointee_of(P) = pointee(P)",
        EXT_ATOMIC_F_ADD | ATOMIC_F_MIN_EXT | ATOMIC_F_MAX_EXT
            => "P, R -> R where P: pointer, R: floats & pointee_of(P) = pointee(P)",
        ATOMIC_FLAG_TEST_AND_SET => "word_pointer -> i1",
        ATOMIC_FLAG_CLEAR => "word_pointer",
        NAMED_BARRIER_INITIALIZE => "word -> named_barrier",
        MEMORY_NAMED_BARRIER => "named_barrier",

        // Images.
        SAMPLED_IMAGE => "image, sampler -> sampled_image",
        IMAGE => "T -> image_of(T) where T: sampled_image",
        IMAGE_SAMPLE_IMPLICIT_LOD | IMAGE_SAMPLE_PROJ_IMPLICIT_LOD | IMAGE_SAMPLE_PROJ_EXPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_IMPLICIT_LOD | IMAGE_SPARSE_SAMPLE_PROJ_IMPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_PROJ_EXPLICIT_LOD => "sampled_image, floats",
        IMAGE_SAMPLE_EXPLICIT_LOD | IMAGE_SPARSE_SAMPLE_EXPLICIT_LOD => "sampled_image, numbers",
        IMAGE_SAMPLE_DREF_IMPLICIT_LOD | IMAGE_SAMPLE_DREF_EXPLICIT_LOD | IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD
        | IMAGE_SAMPLE_PROJ_DREF_EXPLICIT_LOD | IMAGE_SPARSE_SAMPLE_DREF_IMPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_DREF_EXPLICIT_LOD | IMAGE_SPARSE_SAMPLE_PROJ_DREF_IMPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_PROJ_DREF_EXPLICIT_LOD | IMAGE_DREF_GATHER | IMAGE_SPARSE_DREF_GATHER
            => "sampled_image, floats, f32",
        IMAGE_GATHER | IMAGE_SPARSE_GATHER => "sampled_image, floats, word",
        IMAGE_FETCH | IMAGE_SPARSE_FETCH => "image, ints",
        IMAGE_READ | IMAGE_SPARSE_READ | IMAGE_WRITE => "image, numbers",
        IMAGE_TEXEL_POINTER => "image_pointer, ints, int_scalar -> number_pointer",
        IMAGE_QUERY_FORMAT | IMAGE_QUERY_ORDER | IMAGE_QUERY_LEVELS | IMAGE_QUERY_SAMPLES => "image -> int_scalar",
        IMAGE_QUERY_SIZE | IMAGE_QUERY_SIZE_LOD => "image, int_scalar -> ints",
        IMAGE_QUERY_LOD => "sampled_image, numbers -> float_pair",
        IMAGE_SPARSE_TEXELS_RESIDENT => "int_scalar -> i1",

        // Mesh and geometry shaders, and the like.
        KHR_ASSUME_TRUE => "i1",
        IS_HELPER_INVOCATION_EXT | GROUP_NON_UNIFORM_ELECT => "-> i1",
        EMIT_STREAM_VERTEX | END_STREAM_PRIMITIVE => "int_scalar",
        EXT_EMIT_MESH_TASKS => "word, word, word, pointer",
        EXT_SET_MESH_OUTPUTS => "word, word",
        READ_CLOCK_KHR => "-> uints",

        // Groups and subgroups.
        GROUP_ALL | GROUP_ANY | GROUP_NON_UNIFORM_ALL | GROUP_NON_UNIFORM_ANY | SUBGROUP_ALL_KHR | SUBGROUP_ANY_KHR
        | GROUP_NON_UNIFORM_QUAD_ALL_KHR | GROUP_NON_UNIFORM_QUAD_ANY_KHR => "i1 -> i1",
        GROUP_NON_UNIFORM_ALL_EQUAL | SUBGROUP_ALL_EQUAL_KHR => "numbers_or_bools -> i1",
        GROUP_BROADCAST => "T, ints -> T where T: numbers_or_bools",
        GROUP_NON_UNIFORM_BROADCAST | GROUP_NON_UNIFORM_SHUFFLE | GROUP_NON_UNIFORM_SHUFFLE_XOR
        | GROUP_NON_UNIFORM_SHUFFLE_UP | GROUP_NON_UNIFORM_SHUFFLE_DOWN | GROUP_NON_UNIFORM_QUAD_BROADCAST
            => "T, uint_scalar -> T where T: numbers_or_bools",
        GROUP_NON_UNIFORM_QUAD_SWAP | GROUP_NON_UNIFORM_ROTATE_KHR | GROUP_NON_UNIFORM_BROADCAST_FIRST
        | SUBGROUP_FIRST_INVOCATION_KHR | SUBGROUP_READ_INVOCATION_KHR
            => "T, int_scalar, int_scalar -> T where T: numbers_or_bools",
        GROUP_NON_UNIFORM_BALLOT => "i1 -> ballot",
        KHR_SUBGROUP_BALLOT => "i1 -> ivec4",
        GROUP_NON_UNIFORM_INVERSE_BALLOT | GROUP_NON_UNIFORM_BALLOT_BIT_EXTRACT => "ballot, int_scalar -> i1",
        GROUP_NON_UNIFORM_BALLOT_BIT_COUNT | GROUP_NON_UNIFORM_BALLOT_FIND_LSB | GROUP_NON_UNIFORM_BALLOT_FIND_MSB
            => "ballot -> uint_scalar",
        GROUP_I_ADD | GROUP_S_MIN | GROUP_S_MAX | GROUP_U_MIN | GROUP_U_MAX | KHR_GROUP_I_MUL | GROUP_BITWISE_AND_KHR
        | GROUP_BITWISE_OR_KHR | GROUP_BITWISE_XOR_KHR | GROUP_NON_UNIFORM_I_ADD | GROUP_NON_UNIFORM_I_MUL
        | GROUP_NON_UNIFORM_S_MIN | GROUP_NON_UNIFORM_S_MAX | GROUP_NON_UNIFORM_BITWISE_AND
        | GROUP_NON_UNIFORM_BITWISE_OR | GROUP_NON_UNIFORM_BITWISE_XOR => "T, ints -> T where T: ints",
        GROUP_NON_UNIFORM_U_MIN | GROUP_NON_UNIFORM_U_MAX => "T, ints -> T where T: uints",
        GROUP_F_ADD | GROUP_F_MIN | GROUP_F_MAX | KHR_GROUP_F_MUL | GROUP_NON_UNIFORM_F_ADD | GROUP_NON_UNIFORM_F_MUL
        | GROUP_NON_UNIFORM_F_MIN | GROUP_NON_UNIFORM_F_MAX => "T, ints -> T where T: floats",
        GROUP_LOGICAL_AND_KHR | GROUP_LOGICAL_OR_KHR | GROUP_LOGICAL_XOR_KHR | GROUP_NON_UNIFORM_LOGICAL_AND
        | GROUP_NON_UNIFORM_LOGICAL_OR | GROUP_NON_UNIFORM_LOGICAL_XOR => "T, ints -> T where T: bools",
        GROUP_ASYNC_COPY => "pointer, pointer, int_scalar, int_scalar, event -> event",
        GROUP_WAIT_EVENTS => "word, pointer",
        INTEL_SUBGROUP_BLOCK_READ => "pointer -> numbers",
        INTEL_SUBGROUP_BLOCK_WRITE => "pointer, numbers",

        // Pipes and device-side enqueue.
        READ_PIPE | WRITE_PIPE => "pipe, pointer, word, word -> word",
        RESERVED_READ_PIPE | RESERVED_WRITE_PIPE => "pipe, reserve_id, word, pointer, word, word -> word",
        RESERVE_READ_PIPE_PACKETS | RESERVE_WRITE_PIPE_PACKETS | GROUP_RESERVE_READ_PIPE_PACKETS
        | GROUP_RESERVE_WRITE_PIPE_PACKETS => "pipe, word, word, word -> reserve_id",
        COMMIT_READ_PIPE | COMMIT_WRITE_PIPE | GROUP_COMMIT_READ_PIPE | GROUP_COMMIT_WRITE_PIPE
            => "pipe, reserve_id, word, word",
        IS_VALID_RESERVE_ID => "reserve_id -> i1",
        GET_NUM_PIPE_PACKETS | GET_MAX_PIPE_PACKETS => "pipe, word, word -> word",
        CREATE_PIPE_FROM_PIPE_STORAGE => "pipe_storage -> pipe",
        ENQUEUE_MARKER => "queue, word, pointer, pointer -> word",
        ENQUEUE_KERNEL => "queue, int_scalar, any, word, pointer, pointer, any, pointer, word, word -> word",
        GET_KERNEL_N_DRANGE_SUB_GROUP_COUNT | GET_KERNEL_N_DRANGE_MAX_SUB_GROUP_SIZE
            => "any, any, pointer, word, word -> word",
        GET_KERNEL_LOCAL_SIZE_FOR_SUBGROUP_COUNT => "word, any, pointer, word, word -> word",
        GET_KERNEL_WORK_GROUP_SIZE | GET_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE | GET_KERNEL_MAX_NUM_SUBGROUPS
            => "any, pointer, word, word -> word",
        RETAIN_EVENT | RELEASE_EVENT | SET_USER_EVENT_STATUS | CAPTURE_EVENT_PROFILING_INFO
            => "device_event, word, pointer",
        CREATE_USER_EVENT => "-> device_event",
        IS_VALID_EVENT => "device_event -> i1",
        GET_DEFAULT_QUEUE => "-> queue",
        BUILD_ND_RANGE => "T, T, T -> struct",

        // Cooperative matrices and rays.
        KHR_COOPERATIVE_MATRIX_LOAD => "pointer, int_scalar -> coopmatrix",
        KHR_COOPERATIVE_MATRIX_STORE => "pointer, coopmatrix, int_scalar",
        KHR_COOPERATIVE_MATRIX_MUL_ADD => "coopmatrix, coopmatrix, T -> coopmatrix = T where T: coopmatrix",
        KHR_COOPERATIVE_MATRIX_LENGTH => "-> uint_scalar & bits32 = i32",
        TRACE_RAY_KHR => "acceleration_structure_khr, word, word, word, word, word, vec3, f32, vec3, f32, pointer",
        EXECUTE_CALLABLE_KHR => "word, pointer",
        REPORT_INTERSECTION_KHR => "f32, word -> i1",
        CONVERT_U_TO_ACCELERATION_STRUCTURE_KHR => "ints -> acceleration_structure_khr",
        RAY_QUERY_INITIALIZE_KHR => "query_pointer, acceleration_structure_khr, word, word, vec3, f32, vec3, f32",
        RAY_QUERY_TERMINATE_KHR | RAY_QUERY_CONFIRM_INTERSECTION_KHR | RAY_QUERY_GENERATE_INTERSECTION_KHR
            => "query_pointer, f32",
        RAY_QUERY_PROCEED_KHR | RAY_QUERY_GET_INTERSECTION_FRONT_FACE_KHR
        | RAY_QUERY_GET_INTERSECTION_CANDIDATE_AABB_OPAQUE_KHR => "query_pointer, word -> i1",
        RAY_QUERY_GET_RAY_T_MIN_KHR | RAY_QUERY_GET_INTERSECTION_TKHR => "query_pointer, word -> f32",
        RAY_QUERY_GET_RAY_FLAGS_KHR | RAY_QUERY_GET_INTERSECTION_TYPE_KHR | RAY_QUERY_GET_INTERSECTION_INSTANCE_ID_KHR
        | RAY_QUERY_GET_INTERSECTION_INSTANCE_CUSTOM_INDEX_KHR | RAY_QUERY_GET_INTERSECTION_GEOMETRY_INDEX_KHR
        | RAY_QUERY_GET_INTERSECTION_INSTANCE_SHADER_BINDING_TABLE_RECORD_OFFSET_KHR
        | RAY_QUERY_GET_INTERSECTION_PRIMITIVE_INDEX_KHR => "query_pointer, word -> word",
        RAY_QUERY_GET_INTERSECTION_BARYCENTRICS_KHR => "query_pointer, word -> vec2",
        RAY_QUERY_GET_WORLD_RAY_DIRECTION_KHR | RAY_QUERY_GET_WORLD_RAY_ORIGIN_KHR
        | RAY_QUERY_GET_INTERSECTION_OBJECT_RAY_ORIGIN_KHR | RAY_QUERY_GET_INTERSECTION_OBJECT_RAY_DIRECTION_KHR
            => "query_pointer, word -> vec3",
        RAY_QUERY_GET_INTERSECTION_OBJECT_TO_WORLD_KHR | RAY_QUERY_GET_INTERSECTION_WORLD_TO_OBJECT_KHR
            => "query_pointer, word -> matrix",

        // GLSL.std.450.
        GL_ROUND | GL_ROUND_EVEN | GL_TRUNC | GL_F_ABS | GL_F_SIGN | GL_FLOOR | GL_CEIL | GL_FRACT | GL_SQRT
        | GL_INVERSE_SQRT | GL_F_MIN | GL_F_MAX | GL_F_CLAMP | GL_N_MIN | GL_N_MAX | GL_N_CLAMP | GL_F_MIX | GL_STEP
        | GL_SMOOTH_STEP | GL_FMA | GL_NORMALIZE | GL_FACE_FORWARD | GL_REFLECT => "T, T, T -> T where T: floats",
        GL_RADIANS | GL_DEGREES | GL_SIN | GL_COS | GL_TAN | GL_ASIN | GL_ACOS | GL_ATAN | GL_SINH | GL_COSH | GL_TANH
        | GL_ASINH | GL_ACOSH | GL_ATANH | GL_ATAN2 | GL_POW | GL_EXP | GL_LOG | GL_EXP2 | GL_LOG2
            => "T, T -> T where T: narrow_floats",
        GL_S_ABS | GL_S_SIGN | GL_S_MIN | GL_S_MAX | GL_S_CLAMP | GL_U_MIN | GL_U_MAX | GL_U_CLAMP | GL_FIND_I_LSB
        | GL_I_MIX => "T, LIKE, LIKE -> LIKE where T: ints",
        GL_FIND_S_MSB | GL_FIND_U_MSB => "T -> LIKE where T: ints & bits32",
        GL_DETERMINANT => "matrix -> float_scalar",
        GL_MATRIX_INVERSE => "T -> T where T: matrix",
        GL_MODF => "T, P -> T where T: floats & pointee_of(P), P: pointer",
        GL_MODF_STRUCT | GL_FREXP_STRUCT => "floats",
        GL_FREXP => "T, pointer -> T where T: floats",
        GL_LDEXP => "T, ints & same_shape(T) -> T where T: floats",
        GL_PACK_SNORM4X8 | GL_PACK_UNORM4X8 => "vec4 -> word",
        GL_PACK_SNORM2X16 | GL_PACK_UNORM2X16 | GL_PACK_HALF2X16 => "vec2 -> word",
        GL_PACK_DOUBLE2X32 => "ivec2 -> f64",
        GL_UNPACK_SNORM4X8 | GL_UNPACK_UNORM4X8 => "word -> vec4",
        GL_UNPACK_SNORM2X16 | GL_UNPACK_UNORM2X16 | GL_UNPACK_HALF2X16 => "word -> vec2",
        GL_UNPACK_DOUBLE2X32 => "f64 -> ivec2",
        GL_LENGTH | GL_DISTANCE | CL_LENGTH | CL_DISTANCE | CL_FAST_LENGTH | CL_FAST_DISTANCE
            => "T, T -> float_scalar = element(T) where T: floats",
        GL_CROSS => "T, T -> T where T: floats",
        GL_REFRACT => "T, T, float_scalar -> T where T: floats",
        GL_INTERPOLATE_AT_CENTROID | GL_INTERPOLATE_AT_SAMPLE
            => "P, word -> floats & pointee_of(P) = pointee(P) where P: pointer",
        GL_INTERPOLATE_AT_OFFSET => "P, float_pair -> floats & pointee_of(P) = pointee(P) where P: pointer",

        // The functions of OpenCL.std that have one type throughout.
        CL_ACOS | CL_ACOSH | CL_ACOSPI | CL_ASIN | CL_ASINH | CL_ASINPI | CL_ATAN | CL_ATAN2 | CL_ATANH | CL_ATANPI
        | CL_ATAN2PI | CL_CBRT | CL_CEIL | CL_COPYSIGN | CL_COS | CL_COSH | CL_COSPI | CL_ERFC | CL_ERF | CL_EXP
        | CL_EXP2 | CL_EXP10 | CL_EXPM1 | CL_FABS | CL_FDIM | CL_FLOOR | CL_FMA | CL_FMAX | CL_FMIN | CL_FMOD | CL_HYPOT
        | CL_LGAMMA | CL_LOG | CL_LOG2 | CL_LOG10 | CL_LOG1P | CL_LOGB | CL_MAD | CL_MAXMAG | CL_MINMAG | CL_NEXTAFTER
        | CL_POW | CL_POWR | CL_REMAINDER | CL_RINT | CL_ROUND | CL_RSQRT | CL_SIN | CL_SINH | CL_SINPI | CL_SQRT
        | CL_TAN | CL_TANH | CL_TANPI | CL_TGAMMA | CL_TRUNC | CL_FCLAMP | CL_DEGREES | CL_FMAX_COMMON | CL_FMIN_COMMON
        | CL_MIX | CL_RADIANS | CL_STEP | CL_SMOOTHSTEP | CL_SIGN | CL_CROSS | CL_NORMALIZE
            => "T, T, T -> T where T: floats",
        CL_S_ABS | CL_U_ABS | CL_S_ABS_DIFF | CL_U_ABS_DIFF | CL_S_ADD_SAT | CL_U_ADD_SAT | CL_S_SUB_SAT | CL_U_SUB_SAT
        | CL_S_HADD | CL_U_HADD | CL_S_RHADD | CL_U_RHADD | CL_S_CLAMP | CL_U_CLAMP | CL_CLZ | CL_CTZ | CL_S_MAD_HI
        | CL_U_MAD_HI | CL_S_MAD_SAT | CL_U_MAD_SAT | CL_S_MAX | CL_U_MAX | CL_S_MIN | CL_U_MIN | CL_S_MUL_HI
        | CL_U_MUL_HI | CL_ROTATE | CL_POPCOUNT => "T, T, T -> T where T: ints",
        _ => return None,
    })
}
