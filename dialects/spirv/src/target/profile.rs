//! Reads a target from a Vulkan profile: JSON that lists a device's extensions, features and properties.
//!
//! Vulkan offers most members in two structures, that of an extension and that of the version which adopted it. So a
//! member is looked up by its name alone.

use serde_json::Value as Json;
use spirula::{Error, ErrorKind, Result};

use super::{Device, DeviceKind};
use crate::grammar::vulkan::{self, Enable};
use crate::{Capability, Requirements, TargetEnv, Version};

/// The members that the structure of an extension spells differently from the registry's tables.
const SYNONYMS: [(&str, &str); 1] = [("subgroupSupportedOperations", "supportedOperations")];

/// Vulkan allows each of these capabilities if the device has it for any one kind of memory. A lowering may use it on
/// both of these, so the target lists it only if the device has both.
const NEEDED_TOGETHER: [(Capability, [&str; 2]); 2] = [
    (Capability::Int64Atomics, ["shaderBufferInt64Atomics", "shaderSharedInt64Atomics"]),
    (Capability::AtomicFloat32AddEXT, ["shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd"]),
];

/// The same holds of the modes for floats, which must serve every width that the device computes with.
const FLOAT_MODES: [Capability; 5] = [
    Capability::SignedZeroInfNanPreserve,
    Capability::RoundingModeRTE,
    Capability::RoundingModeRTZ,
    Capability::DenormPreserve,
    Capability::DenormFlushToZero,
];

fn refuse(why: impl std::fmt::Display) -> Error {
    Error::new(why).classify(ErrorKind::Usage)
}

impl TargetEnv {
    /// The target of the device that a Vulkan profile describes, such as the one that `vulkaninfo --json` writes.
    ///
    /// It has only the capabilities that the profile states, and a limit that is left out is the least that Vulkan
    /// allows. A host that asks a live device needs no `profiles`, and may name the structures as it likes.
    ///
    /// ```
    /// use spirula_spirv::{Capability, DeviceKind, TargetEnv, Version};
    ///
    /// let profile = serde_json::json!({"capabilities": {"device": {
    ///     "extensions": {"VK_KHR_shader_float16_int8": 1},
    ///     "features": {"VkPhysicalDeviceFeatures": {"shaderInt64": true, "shaderFloat64": false}},
    ///     "properties": {"VkPhysicalDeviceProperties": {
    ///         "apiVersion": 0x0040_3000,
    ///         "deviceType": "VK_PHYSICAL_DEVICE_TYPE_CPU",
    ///         "limits": {"maxComputeWorkGroupSize": [256, 256, 64]},
    ///     }},
    /// }}});
    /// let target = TargetEnv::from_profile(&profile)?;
    /// assert_eq!(target.version(), Version::V1_6);
    /// assert!(target.allows(Capability::Int64) && !target.allows(Capability::Float64));
    /// assert_eq!(target.device().map(|device| device.kind), Some(DeviceKind::Cpu));
    /// # Ok::<(), spirula::Error>(())
    /// ```
    pub fn from_profile(json: &Json) -> Result<Self> {
        let profile = Profile::new(json)?;
        let enabled = |conditions: &[Enable]| conditions.iter().any(|condition| profile.meets(condition));
        let (mut capabilities, mut lacking) = (Vec::new(), Vec::new());
        for (capability, conditions) in vulkan::capabilities() {
            let has_it = enabled(conditions) && profile.has_for_every_use(capability);
            if has_it { &mut capabilities } else { &mut lacking }.push(capability);
        }
        // A capability declares those that it depends on, as that for dot products of bytes declares Int8.
        capabilities.retain(|&capability| {
            let declared = Requirements::new(Version::V1_0, &[capability], &[]);
            !lacking.iter().any(|&other| declared.has(other))
        });
        let extensions = vulkan::extensions().filter(|(_, conditions)| enabled(conditions));
        let extensions: Vec<&str> = extensions.map(|(name, _)| name).collect();
        let listed = Requirements::new(profile.spirv_version(), &capabilities, &extensions);
        Ok(Self::from(listed).with_device(profile.device()?))
    }

    /// Like [`Self::from_profile`], for the text of a profile.
    pub fn from_profile_text(text: &str) -> Result<Self> {
        let json = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        Self::from_profile(&json.map_err(|why| refuse(format_args!("it is no JSON: {why}")))?)
    }
}

struct Profile<'a> {
    name: &'a str,
    /// The `N` of Vulkan 1.N.
    minor: u8,
    /// The objects that each have `extensions`, `features` and `properties`.
    sections: Vec<&'a Json>,
}

impl<'a> Profile<'a> {
    fn new(json: &'a Json) -> Result<Self> {
        let all = json["capabilities"].as_object();
        let all = all.ok_or_else(|| refuse("it has no `capabilities`; `vulkaninfo --json` writes a profile"))?;
        let profiles = Vec::from_iter(json["profiles"].as_object().into_iter().flatten());
        let mut profile = Self { name: "", minor: 0, sections: all.values().collect() };
        let mut stated_minor = None;
        match profiles[..] {
            [] => {}
            [(name, fields)] => {
                // An inner list offers alternatives, none of which is sure to hold.
                let names = fields["capabilities"].as_array().into_iter().flatten().filter_map(Json::as_str);
                let section =
                    |name| all.get(name).ok_or_else(|| refuse(format_args!("it has no capabilities `{name}`")));
                profile.sections = names.map(section).collect::<Result<_>>()?;
                profile.name = name;
                stated_minor = fields["api-version"].as_str().and_then(|text| text.split('.').nth(1)?.parse().ok());
            }
            _ => return Err(refuse(format_args!("it has {} profiles, and a target is one", profiles.len()))),
        }
        let packed_minor =
            || profile.member("apiVersion")?.as_u64().and_then(|word| (word >> 12 & 0x3ff).try_into().ok());
        profile.minor = stated_minor.or_else(packed_minor).ok_or_else(|| refuse("it states no version of Vulkan"))?;
        Ok(profile)
    }

    /// Each value that a structure of features, properties or limits has under this name.
    fn members(&self, name: &str) -> impl Iterator<Item = &'a Json> {
        let groups = self.sections.iter().flat_map(|section| [&section["features"], &section["properties"]]);
        let structures = groups.filter_map(Json::as_object).flat_map(|group| group.values());
        structures.flat_map(|fields| [fields, &fields["limits"]]).filter_map(move |fields| fields.get(name))
    }

    /// Of several sections that state a member, the later ones refine the earlier.
    fn member(&self, name: &str) -> Option<&'a Json> {
        self.members(name).last()
    }

    fn is_true(&self, name: &str) -> bool {
        self.members(name).any(|value| value == true || value == 1)
    }

    fn has_extension(&self, name: &str) -> bool {
        self.sections.iter().any(|section| section["extensions"].get(name).is_some())
    }

    fn meets(&self, condition: &Enable) -> bool {
        match *condition {
            Enable::Version(minor) => self.minor >= minor,
            Enable::Extension(name) => self.has_extension(name),
            Enable::Member(name) => self.is_true(name),
            Enable::Flag(name, flag) => {
                let synonyms = SYNONYMS.iter().filter(|pair| pair.0 == name).map(|pair| pair.1);
                let lists = synonyms.chain([name]).flat_map(|name| self.members(name));
                lists.filter_map(Json::as_array).flatten().any(|listed| listed == flag)
            }
        }
    }

    fn has_for_every_use(&self, capability: Capability) -> bool {
        if FLOAT_MODES.contains(&capability) {
            let widths = [(16, self.is_true("shaderFloat16")), (32, true), (64, self.is_true("shaderFloat64"))];
            let mut in_use = widths.into_iter().filter(|&(_, is_in_use)| is_in_use);
            return in_use.all(|(width, _)| self.is_true(&format!("shader{capability}Float{width}")));
        }
        let features = NEEDED_TOGETHER.iter().filter(|row| row.0 == capability).flat_map(|row| row.1);
        features.into_iter().all(|feature| self.is_true(feature))
    }

    fn spirv_version(&self) -> Version {
        match self.minor {
            0 => Version::V1_0,
            1 if self.has_extension("VK_KHR_spirv_1_4") => Version::V1_4,
            1 => Version::V1_3,
            2 => Version::V1_5,
            _ => Version::V1_6,
        }
    }

    fn number<T: TryFrom<u64>>(&self, name: &str) -> Result<Option<T>> {
        self.member(name).map(|value| positive(name, value)).transpose()
    }

    fn sizes(&self, name: &str) -> Result<Option<[u32; 3]>> {
        self.member(name).map(|value| three_sizes(name, value)).transpose()
    }

    /// Vulkan lists these by a call of its own, which profiles leave out, so the name is ours.
    fn matrix_sizes(&self) -> Result<Vec<[u32; 3]>> {
        const NAME: &str = "float16MatrixSizes";
        self.member(NAME).and_then(Json::as_array).into_iter().flatten().map(|row| three_sizes(NAME, row)).collect()
    }

    /// The most descriptors of a kind that one shader may bind.
    fn descriptors(&self, kind: &str) -> Result<Option<u32>> {
        let in_stage: Option<u32> = self.number(&format!("maxPerStageDescriptor{kind}"))?;
        let in_pipeline = self.number(&format!("maxDescriptorSet{kind}"))?;
        Ok(in_stage.map(|in_stage| in_stage.min(in_pipeline.unwrap_or(in_stage))))
    }

    fn device(&self) -> Result<Device> {
        let least = Device::default();
        let text = |name| self.member(name).and_then(Json::as_str);
        let kind = match text("deviceType").and_then(|kind| kind.strip_prefix("VK_PHYSICAL_DEVICE_TYPE_")) {
            Some("CPU") => DeviceKind::Cpu,
            Some("INTEGRATED_GPU") => DeviceKind::IntegratedGpu,
            Some("DISCRETE_GPU") => DeviceKind::DiscreteGpu,
            Some("VIRTUAL_GPU") => DeviceKind::VirtualGpu,
            _ => DeviceKind::Other,
        };
        let limit = |name, least: u32| self.number(name).map(|stated| stated.unwrap_or(least));
        Ok(Device {
            name: text("deviceName").unwrap_or(self.name).to_owned(),
            kind,
            subgroup_size: self.number("subgroupSize")?,
            min_subgroup_size: self.number("minSubgroupSize")?,
            max_subgroup_size: self.number("maxSubgroupSize")?,
            max_workgroup_size: self.sizes("maxComputeWorkGroupSize")?.unwrap_or(least.max_workgroup_size),
            max_workgroup_invocations: limit("maxComputeWorkGroupInvocations", least.max_workgroup_invocations)?,
            max_workgroup_memory: limit("maxComputeSharedMemorySize", least.max_workgroup_memory)?,
            max_workgroup_count: self.sizes("maxComputeWorkGroupCount")?.unwrap_or(least.max_workgroup_count),
            max_push_constant_bytes: limit("maxPushConstantsSize", least.max_push_constant_bytes)?,
            max_storage_buffer_range: limit("maxStorageBufferRange", least.max_storage_buffer_range)?,
            max_uniform_buffer_range: limit("maxUniformBufferRange", least.max_uniform_buffer_range)?,
            storage_buffer_alignment: limit("minStorageBufferOffsetAlignment", least.storage_buffer_alignment)?,
            max_storage_buffers: self.descriptors("StorageBuffers")?.unwrap_or(least.max_storage_buffers),
            max_uniform_buffers: self.descriptors("UniformBuffers")?.unwrap_or(least.max_uniform_buffers),
            max_descriptor_sets: limit("maxBoundDescriptorSets", least.max_descriptor_sets)?,
            max_allocation_bytes: self.number("maxMemoryAllocationSize")?.unwrap_or(least.max_allocation_bytes),
            f16_matrix_sizes: self.matrix_sizes()?,
        })
    }
}

fn three_sizes(name: &str, value: &Json) -> Result<[u32; 3]> {
    let Some([x, y, z]) = value.as_array().map(Vec::as_slice) else {
        return Err(refuse(format_args!("its `{name}` is {value}, and must be three numbers")));
    };
    Ok([positive(name, x)?, positive(name, y)?, positive(name, z)?])
}

fn positive<T: TryFrom<u64>>(name: &str, value: &Json) -> Result<T> {
    let number = value.as_u64().filter(|&number| number > 0).and_then(|number| T::try_from(number).ok());
    number.ok_or_else(|| refuse(format_args!("its `{name}` has {value}, which is no positive number in range")))
}
