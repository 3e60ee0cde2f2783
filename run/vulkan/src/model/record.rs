//! Turns the launches of a plan into Vulkan commands, within the device's limits.

use ash::vk;
use spirula_program::{Error as ProgramError, Launch, Sizes};

use super::{Loaded, check_limit};
use crate::Error;
use crate::objects::{Objects, full_barrier};

/// A buffer of the plan, and its size.
pub(super) type SizedBuffer = (vk::Buffer, u64);

/// A launch with its numbers worked out and its buffers bound.
pub(super) struct Bound {
    set: vk::DescriptorSet,
    groups: [u32; 2],
    push_constants: Vec<u8>,
}

pub(super) unsafe fn bind_launches(
    objects: &mut Objects,
    model: &Loaded,
    sizes: &Sizes,
    buffers: &[SizedBuffer],
) -> Result<Vec<Bound>, Error> {
    let launches = &model.plan.launches;
    let layouts = Vec::from_iter(launches.iter().map(|launch| model.pipelines[launch.kernel].set_layout));
    let descriptor_count = launches.iter().map(|launch| launch.bindings.len() as u32).sum::<u32>().max(1);
    let pool = [vk::DescriptorPoolSize { ty: vk::DescriptorType::STORAGE_BUFFER, descriptor_count }];
    unsafe {
        let sets = objects.sets(&layouts, &pool)?;
        launches.iter().zip(sets).map(|(launch, set)| bind(model, launch, set, sizes, buffers)).collect()
    }
}

unsafe fn bind(
    model: &Loaded,
    launch: &Launch,
    set: vk::DescriptorSet,
    sizes: &Sizes,
    buffers: &[SizedBuffer],
) -> Result<Bound, Error> {
    let gpu = &model.objects.gpu;
    let limits = gpu.limits();
    let what = || format!("the kernel for {}", launch.source.last().unwrap_or(&model.plan.kernels[launch.kernel].name));
    for (number, binding) in (0..).zip(&launch.bindings) {
        let (buffer, buffer_bytes) = buffers[binding.buffer];
        let range = sizes.count(binding.bytes)?;
        check_limit(what, range, "maxStorageBufferRange", limits.max_storage_buffer_range)?;
        let is_inside = range > 0 && binding.offset.checked_add(range).is_some_and(|end| end <= buffer_bytes);
        if !is_inside || !binding.offset.is_multiple_of(limits.min_storage_buffer_offset_alignment) {
            return Err(ProgramError::Damaged("a binding does not fit its buffer".into()).into());
        }
        let info = [vk::DescriptorBufferInfo { buffer, offset: binding.offset, range }];
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(number).buffer_info(&info);
        unsafe { gpu.raw.update_descriptor_sets(&[write.descriptor_type(vk::DescriptorType::STORAGE_BUFFER)], &[]) };
    }
    let mut groups = [0; 2];
    for (axis, &size) in launch.groups.iter().enumerate() {
        let count = sizes.count(size)?;
        check_limit(what, count, "maxComputeWorkGroupCount", limits.max_compute_work_group_count[axis])?;
        groups[axis] = count as u32;
    }
    let iterations = sizes.get(launch.iterations).max(0) as u64;
    if let Some(limit) = gpu.max_iterations.filter(|&limit| iterations > limit) {
        let message = format!("{} loops {iterations} times in one invocation, and the driver stops at {limit}", what());
        return Err(Error::Limit(message));
    }
    let mut push_constants = Vec::new();
    for &size in &launch.push_constants {
        let value = sizes.get(size);
        let too_large = |_| Error::Limit(format!("{} counts to {value}, and kernels count in 32 bits", what()));
        push_constants.extend(i32::try_from(value).map_err(too_large)?.to_ne_bytes());
    }
    Ok(Bound { set, groups, push_constants })
}

/// What one run does.
pub(super) struct Recording<'a> {
    pub(super) model: &'a Loaded,
    pub(super) launches: &'a [Bound],
    pub(super) buffers: &'a [SizedBuffer],
    /// Gets a word for each assertion.
    pub(super) flags: vk::Buffer,
    /// If there is one, the launches run one at a time, with a timestamp before the first and after each.
    pub(super) timestamps: Option<vk::QueryPool>,
}

impl Recording<'_> {
    pub(super) unsafe fn record(&self, commands: vk::CommandBuffer) -> Result<(), Error> {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let device = &self.model.objects.gpu.raw;
        let plan = &self.model.plan;
        unsafe {
            let timestamp = |query: usize| {
                if let Some(pool) = self.timestamps {
                    full_barrier(device, commands, &[]);
                    device.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, pool, query as u32);
                }
            };
            device.begin_command_buffer(commands, &Default::default())?;
            if let Some(pool) = self.timestamps {
                device.cmd_reset_query_pool(commands, pool, 0, plan.launches.len() as u32 + 1);
            }
            for assertion in &plan.assertions {
                device.cmd_fill_buffer(commands, self.buffers[assertion.buffer].0, 4 * u64::from(assertion.word), 4, 0);
            }
            full_barrier(device, commands, &[]);
            timestamp(0);
            for (number, (launch, bound)) in plan.launches.iter().zip(self.launches).enumerate() {
                if launch.barrier {
                    compute_barrier(device, commands);
                }
                let pipeline = &self.model.pipelines[launch.kernel];
                let [x, y] = bound.groups;
                if x > 0 && y > 0 {
                    device.cmd_bind_pipeline(commands, COMPUTE, pipeline.pipeline);
                    device.cmd_bind_descriptor_sets(commands, COMPUTE, pipeline.layout, 0, &[bound.set], &[]);
                    if !bound.push_constants.is_empty() {
                        let stage = vk::ShaderStageFlags::COMPUTE;
                        device.cmd_push_constants(commands, pipeline.layout, stage, 0, &bound.push_constants);
                    }
                    device.cmd_dispatch(commands, x, y, 1);
                }
                timestamp(number + 1);
            }
            full_barrier(device, commands, &[]);
            for (number, assertion) in (0..).zip(&plan.assertions) {
                let word =
                    vk::BufferCopy { src_offset: 4 * u64::from(assertion.word), dst_offset: 4 * number, size: 4 };
                device.cmd_copy_buffer(commands, self.buffers[assertion.buffer].0, self.flags, &[word]);
            }
            full_barrier(device, commands, &[]);
            Ok(device.end_command_buffer(commands)?)
        }
    }
}

unsafe fn compute_barrier(device: &ash::Device, commands: vk::CommandBuffer) {
    let stage = vk::PipelineStageFlags::COMPUTE_SHADER;
    let after = vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE;
    let memory = vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::SHADER_WRITE).dst_access_mask(after);
    unsafe { device.cmd_pipeline_barrier(commands, stage, stage, Default::default(), &[memory], &[], &[]) }
}
