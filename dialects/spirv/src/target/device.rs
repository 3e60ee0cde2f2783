//! The kind and the limits of a Vulkan device.

/// What kind of processor runs the shaders.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host's own processor, as with lavapipe or SwiftShader.
    Cpu,
    /// A GPU that shares the host's memory.
    IntegratedGpu,
    /// A GPU with memory of its own.
    DiscreteGpu,
    /// A GPU in a virtual machine.
    VirtualGpu,
    /// Any other, or one that is not told.
    Other,
}

/// What a compiler of compute shaders must know of a device besides its capabilities.
///
/// [`TargetEnv::device`](crate::TargetEnv::device) gives it. The default is what every Vulkan device guarantees.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Device {
    /// The name of the device, or else of its profile.
    pub name: String,
    /// What kind of processor it is.
    pub kind: DeviceKind,
    /// How many invocations a subgroup has by default.
    pub subgroup_size: Option<u32>,
    /// The least size of a subgroup that a pipeline may get.
    pub min_subgroup_size: Option<u32>,
    /// The greatest size of a subgroup that a pipeline may get.
    pub max_subgroup_size: Option<u32>,
    /// The most invocations of a workgroup along each axis.
    pub max_workgroup_size: [u32; 3],
    /// The most invocations of a workgroup in all.
    pub max_workgroup_invocations: u32,
    /// The most bytes of memory that a workgroup may share.
    pub max_workgroup_memory: u32,
    /// The most workgroups of a dispatch along each axis.
    pub max_workgroup_count: [u32; 3],
    /// The most bytes of push constants.
    pub max_push_constant_bytes: u32,
    /// The most bytes that one binding of a storage buffer may span.
    pub max_storage_buffer_range: u32,
    /// The most bytes that one binding of a uniform buffer may span.
    pub max_uniform_buffer_range: u32,
    /// A storage buffer is bound at an offset that is a multiple of this many bytes.
    pub storage_buffer_alignment: u32,
    /// The most storage buffers that one shader may bind.
    pub max_storage_buffers: u32,
    /// The most uniform buffers that one shader may bind.
    pub max_uniform_buffers: u32,
    /// The most descriptor sets that a pipeline may have.
    pub max_descriptor_sets: u32,
    /// The most bytes of one allocation of memory.
    pub max_allocation_bytes: u64,
    /// M, N and K of each product of cooperative matrices that takes `f16` and sums in `f32`.
    pub f16_matrix_sizes: Vec<[u32; 3]>,
}

impl Default for Device {
    fn default() -> Self {
        Self {
            name: String::new(),
            kind: DeviceKind::Other,
            subgroup_size: None,
            min_subgroup_size: None,
            max_subgroup_size: None,
            max_workgroup_size: [128, 128, 64],
            max_workgroup_invocations: 128,
            max_workgroup_memory: 16_384,
            max_workgroup_count: [65_535; 3],
            max_push_constant_bytes: 128,
            max_storage_buffer_range: 1 << 27,
            max_uniform_buffer_range: 16_384,
            storage_buffer_alignment: 256,
            max_storage_buffers: 4,
            max_uniform_buffers: 12,
            max_descriptor_sets: 4,
            max_allocation_bytes: 1 << 30,
            f16_matrix_sizes: Vec::new(),
        }
    }
}
