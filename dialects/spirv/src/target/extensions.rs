//! What the grammar does not say of extensions: who wrote each, and which version of SPIR-V it builds on.

use crate::Version;

/// The extensions that cannot be used with SPIR-V 1.0, as their specifications say.
const LEAST_VERSIONS: &[(Version, &[&str])] = &[
    (Version::V1_2, &["SPV_KHR_float_controls2"]),
    (
        Version::V1_3,
        &[
            "SPV_EXT_long_vector",
            "SPV_EXT_physical_storage_buffer",
            "SPV_EXT_shader_subgroup_partitioned",
            "SPV_KHR_cooperative_matrix",
            "SPV_KHR_physical_storage_buffer",
            "SPV_KHR_quad_control",
            "SPV_KHR_subgroup_rotate",
            "SPV_KHR_subgroup_uniform_control_flow",
            "SPV_KHR_vulkan_memory_model",
            "SPV_NV_cooperative_matrix",
            "SPV_NV_shader_sm_builtins",
            "SPV_NV_shader_subgroup_partitioned",
            "SPV_QCOM_cooperative_matrix_conversion",
        ],
    ),
    (
        Version::V1_4,
        &[
            "SPV_AMDX_shader_enqueue",
            "SPV_EXT_mesh_shader",
            "SPV_EXT_opacity_micromap",
            "SPV_EXT_shader_invocation_reorder",
            "SPV_KHR_opacity_micromap",
            "SPV_KHR_ray_cull_mask",
            "SPV_KHR_ray_tracing",
            "SPV_KHR_ray_tracing_position_fetch",
            "SPV_KHR_workgroup_memory_explicit_layout",
            "SPV_NV_cluster_acceleration_structure",
            "SPV_NV_displacement_micromap",
            "SPV_NV_linear_swept_spheres",
            "SPV_NV_ray_tracing_motion_blur",
            "SPV_NV_shader_invocation_reorder",
            "SPV_QCOM_image_processing",
            "SPV_QCOM_image_processing2",
            "SPV_QCOM_image_processing3",
            "SPV_QCOM_tile_shading",
        ],
    ),
    (
        Version::V1_6,
        &[
            "SPV_ARM_cooperative_matrix_layouts",
            "SPV_NV_cooperative_matrix2",
            "SPV_NV_cooperative_matrix_decode_vector",
            "SPV_NV_cooperative_vector",
            "SPV_NV_tensor_addressing",
        ],
    ),
];

/// The first version of SPIR-V that the extension may be used with.
pub(super) fn least_version(extension: &str) -> Version {
    let row = LEAST_VERSIONS.iter().find(|(_, extensions)| extensions.contains(&extension));
    row.map_or(Version::V1_0, |&(version, _)| version)
}

/// Who stands behind an extension, from the most widely supported to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Author {
    Khronos,
    SeveralVendors,
    OneVendor,
}

impl Author {
    pub(super) fn of(extension: &str) -> Self {
        if extension.starts_with("SPV_KHR_") {
            Self::Khronos
        } else if extension.starts_with("SPV_EXT_") {
            Self::SeveralVendors
        } else {
            Self::OneVendor
        }
    }
}
