//! The features that a device is opened with, and their description as Vulkan Profiles JSON.

use std::ffi::CStr;

use ash::vk;
use serde_json::{Map, Value, json};

use crate::DeviceInfo;
use crate::device::offers;

/// The structs of features that compute shaders may need, beyond those of Vulkan 1.0.
#[derive(Default)]
pub(crate) struct Features {
    vulkan11: vk::PhysicalDeviceVulkan11Features<'static>,
    vulkan12: vk::PhysicalDeviceVulkan12Features<'static>,
    vulkan13: vk::PhysicalDeviceVulkan13Features<'static>,
    atomic_float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    atomic_float2: vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'static>,
    shared_layout: vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR<'static>,
    matrices: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    rotate: vk::PhysicalDeviceShaderSubgroupRotateFeaturesKHR<'static>,
}

/// The extensions without features that are turned on where they are offered. Vulkan demands it of the second.
const PLAIN_EXTENSIONS: [&CStr; 2] = [ash::khr::shader_non_semantic_info::NAME, ash::khr::portability_subset::NAME];

impl Features {
    /// Chains the structs that the device knows, and gives the extensions to turn on.
    pub(crate) fn chain(
        &mut self,
        version: u32,
        offered: &[vk::ExtensionProperties],
    ) -> (vk::PhysicalDeviceFeatures2<'_>, Vec<&'static CStr>) {
        let mut chain =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut self.vulkan11).push_next(&mut self.vulkan12);
        if version >= vk::API_VERSION_1_3 {
            chain = chain.push_next(&mut self.vulkan13);
        }
        let mut extensions = Vec::from_iter(PLAIN_EXTENSIONS.into_iter().filter(|name| offers(offered, name)));
        let optional: [(&CStr, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); _] = [
            (ash::ext::shader_atomic_float::NAME, &mut self.atomic_float),
            (ash::ext::shader_atomic_float2::NAME, &mut self.atomic_float2),
            (ash::khr::workgroup_memory_explicit_layout::NAME, &mut self.shared_layout),
            (ash::khr::cooperative_matrix::NAME, &mut self.matrices),
            (ash::khr::shader_subgroup_rotate::NAME, &mut self.rotate),
        ];
        for (name, features) in optional {
            if offers(offered, name) {
                extensions.push(name);
                chain = chain.push_next(features);
            }
        }
        (chain, extensions)
    }

    /// Whether kernels may use cooperative matrices, which also need every lane of a subgroup to run.
    pub(crate) fn has_matrices(&self) -> bool {
        [self.matrices.cooperative_matrix, self.vulkan13.compute_full_subgroups] == [vk::TRUE; 2]
    }
}

/// An object with these `Bool32` members of a struct, under their names in the specification.
macro_rules! flags {
    ($from:expr; $($name:literal: $member:ident),* $(,)?) => {
        json!({ $($name: $from.$member == vk::TRUE),* })
    };
}

type Properties<'a> = (
    &'a vk::PhysicalDeviceVulkan11Properties<'a>,
    &'a vk::PhysicalDeviceVulkan12Properties<'a>,
    &'a vk::PhysicalDeviceVulkan13Properties<'a>,
    &'a [[u32; 3]],
);

/// What the compiler asks of a device, laid out as `vulkaninfo --json` does.
pub(crate) fn profile(
    info: &DeviceInfo,
    extensions: &[&CStr],
    (core, features): (&vk::PhysicalDeviceFeatures, &Features),
    properties: Properties,
) -> Value {
    let extensions = Map::from_iter(extensions.iter().map(|name| (name.to_string_lossy().into_owned(), json!(1))));
    let version = info.properties.api_version.min(vk::API_VERSION_1_3);
    let version_text = format!("{}.{}.0", vk::api_version_major(version), vk::api_version_minor(version));
    json!({
        "capabilities": { "device": {
            "extensions": extensions,
            "features": describe_features(core, features),
            "properties": describe_properties(info, version, properties),
        } },
        "profiles": { "device": { "api-version": version_text, "label": info.name(), "capabilities": ["device"] } },
    })
}

fn describe_features(core: &vk::PhysicalDeviceFeatures, features: &Features) -> Value {
    json!({
        "VkPhysicalDeviceFeatures":
            flags!(core; "shaderFloat64": shader_float64, "shaderInt64": shader_int64, "shaderInt16": shader_int16),
        "VkPhysicalDeviceVulkan11Features": flags!(features.vulkan11;
            "storageBuffer16BitAccess": storage_buffer16_bit_access,
            "uniformAndStorageBuffer16BitAccess": uniform_and_storage_buffer16_bit_access,
            "storagePushConstant16": storage_push_constant16,
            "variablePointersStorageBuffer": variable_pointers_storage_buffer,
            "variablePointers": variable_pointers,
        ),
        "VkPhysicalDeviceVulkan12Features": flags!(features.vulkan12;
            "storageBuffer8BitAccess": storage_buffer8_bit_access,
            "uniformAndStorageBuffer8BitAccess": uniform_and_storage_buffer8_bit_access,
            "storagePushConstant8": storage_push_constant8,
            "shaderBufferInt64Atomics": shader_buffer_int64_atomics,
            "shaderSharedInt64Atomics": shader_shared_int64_atomics,
            "shaderFloat16": shader_float16,
            "shaderInt8": shader_int8,
            "shaderSubgroupExtendedTypes": shader_subgroup_extended_types,
            "scalarBlockLayout": scalar_block_layout,
            "vulkanMemoryModel": vulkan_memory_model,
            "vulkanMemoryModelDeviceScope": vulkan_memory_model_device_scope,
        ),
        "VkPhysicalDeviceVulkan13Features": flags!(features.vulkan13;
            "shaderIntegerDotProduct": shader_integer_dot_product,
            "maintenance4": maintenance4,
        ),
        "VkPhysicalDeviceShaderAtomicFloatFeaturesEXT": flags!(features.atomic_float;
            "shaderBufferFloat32AtomicAdd": shader_buffer_float32_atomic_add,
            "shaderSharedFloat32AtomicAdd": shader_shared_float32_atomic_add,
        ),
        "VkPhysicalDeviceCooperativeMatrixFeaturesKHR": flags!(features.matrices; "cooperativeMatrix": cooperative_matrix),
        "VkPhysicalDeviceShaderSubgroupRotateFeaturesKHR":
            flags!(features.rotate; "shaderSubgroupRotate": shader_subgroup_rotate),
    })
}

/// The names in the specification of the flags that `Debug` writes as `A | B`.
fn flag_names(prefix: &str, flags: impl std::fmt::Debug) -> Vec<String> {
    let text = format!("{flags:?}");
    text.split(" | ").filter(|name| !name.is_empty()).map(|name| format!("{prefix}_{name}_BIT")).collect()
}

fn describe_properties(
    info: &DeviceInfo,
    version: u32,
    (vulkan11, vulkan12, vulkan13, matrix_sizes): Properties,
) -> Value {
    let limits = &info.properties.limits;
    let mut properties = json!({
        "VkPhysicalDeviceProperties": {
            "apiVersion": version,
            "deviceName": info.name(),
            "deviceType": format!("VK_PHYSICAL_DEVICE_TYPE_{:?}", info.properties.device_type),
            "limits": {
                "maxComputeSharedMemorySize": limits.max_compute_shared_memory_size,
                "maxComputeWorkGroupCount": limits.max_compute_work_group_count,
                "maxComputeWorkGroupInvocations": limits.max_compute_work_group_invocations,
                "maxComputeWorkGroupSize": limits.max_compute_work_group_size,
                "maxPerStageDescriptorStorageBuffers": limits.max_per_stage_descriptor_storage_buffers,
                "maxPushConstantsSize": limits.max_push_constants_size,
                "maxStorageBufferRange": limits.max_storage_buffer_range,
                "minStorageBufferOffsetAlignment": limits.min_storage_buffer_offset_alignment,
            },
        },
        "VkPhysicalDeviceVulkan11Properties": {
            "subgroupSize": vulkan11.subgroup_size,
            "subgroupSupportedStages": flag_names("VK_SHADER_STAGE", vulkan11.subgroup_supported_stages),
            "subgroupSupportedOperations": flag_names("VK_SUBGROUP_FEATURE", vulkan11.subgroup_supported_operations),
        },
        "VkCooperativeMatrixPropertiesKHR": { "float16MatrixSizes": matrix_sizes },
        "VkPhysicalDeviceVulkan12Properties": flags!(vulkan12;
            "shaderSignedZeroInfNanPreserveFloat16": shader_signed_zero_inf_nan_preserve_float16,
            "shaderSignedZeroInfNanPreserveFloat32": shader_signed_zero_inf_nan_preserve_float32,
            "shaderSignedZeroInfNanPreserveFloat64": shader_signed_zero_inf_nan_preserve_float64,
            "shaderDenormPreserveFloat16": shader_denorm_preserve_float16,
            "shaderDenormPreserveFloat32": shader_denorm_preserve_float32,
            "shaderDenormPreserveFloat64": shader_denorm_preserve_float64,
            "shaderRoundingModeRTEFloat16": shader_rounding_mode_rte_float16,
            "shaderRoundingModeRTEFloat32": shader_rounding_mode_rte_float32,
            "shaderRoundingModeRTEFloat64": shader_rounding_mode_rte_float64,
        ),
    });
    if version >= vk::API_VERSION_1_3 {
        properties["VkPhysicalDeviceVulkan13Properties"] =
            json!({ "minSubgroupSize": vulkan13.min_subgroup_size, "maxSubgroupSize": vulkan13.max_subgroup_size });
    }
    properties
}
