//! Creates Vulkan objects, and destroys them together.

use std::ffi::CString;
use std::sync::Arc;

use ash::vk;

use crate::Error;
use crate::device::Gpu;

type Destructor = Box<dyn FnOnce(&ash::Device) + Send + Sync>;

/// Objects that are destroyed in reverse order of creation. No submission may still use them by then.
pub(crate) struct Objects {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) destructors: Vec<Destructor>,
}

impl Drop for Objects {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy(&self.gpu.raw));
    }
}

/// Calls `create` on the device, and has `destroy` called when the objects are dropped.
macro_rules! create {
    ($objects:expr, $create:ident, $destroy:ident, $info:expr) => {{
        let handle = $objects.gpu.raw.$create(&$info, None)?;
        $objects.destructors.push(Box::new(move |device| device.$destroy(handle, None)));
        handle
    }};
}
pub(crate) use create;

/// A buffer that the host can see, for as long as its objects live.
#[derive(Clone, Copy)]
pub(crate) struct Mapped {
    pub(crate) buffer: vk::Buffer,
    pub(crate) bytes: *mut u8,
    pub(crate) len: usize,
}

// SAFETY: a mapping belongs to the process and not to a thread.
unsafe impl Send for Mapped {}

impl Objects {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), destructors: Vec::new() }
    }

    pub(crate) unsafe fn memory(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory, Error> {
        if needs.size > self.gpu.max_allocation {
            let (size, limit) = (needs.size, self.gpu.max_allocation);
            return Err(Error::Limit(format!("a buffer takes {size} bytes, and the device allocates at most {limit}")));
        }
        let kind = self.gpu.memory_type(needs.memory_type_bits, flags)?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
        unsafe { Ok(create!(self, allocate_memory, free_memory, info)) }
    }

    /// A buffer of `len` bytes, which is not zero, in memory that the host shares.
    pub(crate) unsafe fn mapped_buffer(&mut self, len: usize, usage: vk::BufferUsageFlags) -> Result<Mapped, Error> {
        use vk::MemoryPropertyFlags as Memory;
        let gpu = self.gpu.clone();
        unsafe {
            let info = vk::BufferCreateInfo::default().size(len as u64).usage(usage);
            let buffer = create!(self, create_buffer, destroy_buffer, info);
            let needs = gpu.raw.get_buffer_memory_requirements(buffer);
            // Every device has coherent memory, but reading it is slow unless it is also cached.
            let coherent = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
            let cached = coherent | Memory::HOST_CACHED;
            let has_cached = gpu.memory_type(needs.memory_type_bits, cached).is_ok();
            let memory = self.memory(needs, if has_cached { cached } else { coherent })?;
            gpu.raw.bind_buffer_memory(buffer, memory, 0)?;
            let bytes = gpu.raw.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
            Ok(Mapped { buffer, bytes, len })
        }
    }

    /// Storage buffers in device memory. They share allocations, since a device may allow only 4,096.
    pub(crate) unsafe fn device_buffers(&mut self, sizes: &[u64]) -> Result<Vec<vk::Buffer>, Error> {
        use vk::BufferUsageFlags as Usage;
        const BLOCK_BYTES: u64 = 256 << 20;
        let gpu = self.gpu.clone();
        let mut buffers = Vec::new();
        let mut blocks: Vec<(vk::MemoryRequirements, Vec<(vk::Buffer, u64)>)> = Vec::new();
        unsafe {
            for &size in sizes {
                if size > gpu.max_allocation {
                    let limit = gpu.max_allocation;
                    return Err(Error::Limit(format!(
                        "a tensor takes {size} bytes, and the device allocates at most {limit}"
                    )));
                }
                let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
                let info = vk::BufferCreateInfo::default().size(size.max(4)).usage(usage);
                let buffer = create!(self, create_buffer, destroy_buffer, info);
                buffers.push(buffer);
                let needs = gpu.raw.get_buffer_memory_requirements(buffer);
                match blocks.last_mut() {
                    Some((block, members)) if block.size + needs.size <= BLOCK_BYTES => {
                        let offset = block.size.next_multiple_of(needs.alignment);
                        members.push((buffer, offset));
                        block.size = offset + needs.size;
                    }
                    _ => blocks.push((needs, vec![(buffer, 0)])),
                }
            }
            for (needs, members) in blocks {
                let memory = self.memory(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
                for (buffer, offset) in members {
                    gpu.raw.bind_buffer_memory(buffer, memory, offset)?;
                }
            }
        }
        Ok(buffers)
    }

    /// The module of a SPIR-V binary, which must be valid.
    pub(crate) unsafe fn shader(&mut self, binary: &[u8]) -> Result<vk::ShaderModule, Error> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(binary));
        let words = words.map_err(|error| Error::Vulkan(format!("not a SPIR-V binary: {error}")))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        unsafe { Ok(create!(self, create_shader_module, destroy_shader_module, info)) }
    }

    /// The layout of a set with one descriptor of each of these bindings and kinds.
    pub(crate) unsafe fn set_layout(
        &mut self,
        bindings: impl Iterator<Item = (u32, vk::DescriptorType)>,
    ) -> Result<vk::DescriptorSetLayout, Error> {
        let bindings = Vec::from_iter(bindings.map(|(binding, kind)| {
            let entry = vk::DescriptorSetLayoutBinding::default().binding(binding).descriptor_type(kind);
            entry.descriptor_count(1).stage_flags(vk::ShaderStageFlags::COMPUTE)
        }));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        unsafe { Ok(create!(self, create_descriptor_set_layout, destroy_descriptor_set_layout, info)) }
    }

    /// A set for each layout, from a pool with room for these descriptors.
    pub(crate) unsafe fn sets(
        &mut self,
        layouts: &[vk::DescriptorSetLayout],
        descriptors: &[vk::DescriptorPoolSize],
    ) -> Result<Vec<vk::DescriptorSet>, Error> {
        if layouts.is_empty() {
            return Ok(Vec::new());
        }
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(descriptors);
        unsafe {
            let pool = create!(self, create_descriptor_pool, destroy_descriptor_pool, info);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(layouts);
            Ok(self.gpu.raw.allocate_descriptor_sets(&info)?)
        }
    }

    pub(crate) unsafe fn pipeline_layout(
        &mut self,
        sets: &[vk::DescriptorSetLayout],
        push_constant_bytes: u32,
    ) -> Result<vk::PipelineLayout, Error> {
        let range =
            vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::COMPUTE).size(push_constant_bytes);
        let ranges = if push_constant_bytes == 0 { &[][..] } else { &[range] };
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(sets).push_constant_ranges(ranges);
        unsafe { Ok(create!(self, create_pipeline_layout, destroy_pipeline_layout, info)) }
    }

    pub(crate) unsafe fn pipeline(
        &mut self,
        shader: vk::ShaderModule,
        entry: &str,
        layout: vk::PipelineLayout,
        specialization: &vk::SpecializationInfo,
        flags: vk::PipelineShaderStageCreateFlags,
    ) -> Result<vk::Pipeline, Error> {
        let name = CString::new(entry).map_err(|_| Error::Vulkan("the entry point's name holds a NUL".into()))?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .flags(flags)
            .module(shader)
            .name(&name)
            .specialization_info(specialization);
        let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout)];
        unsafe {
            let pipelines = self.gpu.raw.create_compute_pipelines(vk::PipelineCache::null(), &info, None);
            let pipeline =
                pipelines.map_err(|(_, error)| Error::Vulkan(format!("no pipeline for `{entry}`: {error:?}")))?[0];
            self.destructors.push(Box::new(move |device| device.destroy_pipeline(pipeline, None)));
            Ok(pipeline)
        }
    }

    /// A command buffer, which beginning it again empties.
    pub(crate) unsafe fn commands(&mut self) -> Result<vk::CommandBuffer, Error> {
        let info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(self.gpu.queue_family())
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        unsafe {
            let pool = create!(self, create_command_pool, destroy_command_pool, info);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            Ok(self.gpu.raw.allocate_command_buffers(&info)?[0])
        }
    }
}

/// Makes all later commands, and the host, wait for all earlier ones and see what they wrote.
pub(crate) unsafe fn full_barrier(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    transitions: &[vk::ImageMemoryBarrier],
) {
    let (all, host) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
    let after = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | vk::AccessFlags::HOST_READ;
    let memory = vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(after);
    unsafe { device.cmd_pipeline_barrier(commands, all, all | host, Default::default(), &[memory], &[], transitions) }
}
