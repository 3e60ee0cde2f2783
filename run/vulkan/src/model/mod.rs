//! A program on a device: its pipelines, and its weights in device memory.

mod record;
mod run;
mod transfer;

use std::borrow::Cow;
use std::sync::Arc;

use ash::vk;
pub use run::Run;
use spirula_program::{Element, Kernel, Matrices, Plan, Program, Size};
use transfer::Transfer;

use crate::device::Gpu;
use crate::objects::Objects;
use crate::{Device, Error};

/// A tensor on the host, in row-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor<'a> {
    /// The type of its elements.
    pub element: Element,
    /// Its sizes.
    pub shape: Vec<u64>,
    /// Its little-endian elements.
    pub bytes: Cow<'a, [u8]>,
}

/// A loaded program. Clones share it, and any number of threads may each have a [`Run`] of it.
#[derive(Clone)]
pub struct Model(Arc<Loaded>);

struct Loaded {
    plan: Plan,
    pipelines: Vec<Pipeline>,
    /// For each buffer of the plan that is constant.
    weights: Vec<Option<vk::Buffer>>,
    objects: Objects,
}

struct Pipeline {
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

/// An error if `needed` is past the device's limit of this name.
fn check_limit(what: impl FnOnce() -> String, needed: u64, name: &str, limit: u32) -> Result<(), Error> {
    if needed <= u64::from(limit) {
        return Ok(());
    }
    Err(Error::Limit(format!("{} needs a {name} of {needed}, and the device has {limit}", what())))
}

fn check_kernel(kernel: &Kernel, gpu: &Gpu) -> Result<(), Error> {
    let (limits, what) = (gpu.limits(), || format!("the kernel `{}`", kernel.name));
    if let Some(Matrices { sizes, max_subgroup_size }) = kernel.matrices
        && (!gpu.matrix_sizes.contains(&sizes) || gpu.max_subgroup_size > max_subgroup_size)
    {
        let needed = format!("cooperative matrices of {sizes:?} in subgroups of at most {max_subgroup_size}");
        return Err(Error::Limit(format!("{} needs {needed}, which the device lacks", what())));
    }
    let checks = [
        (kernel.workgroup_size, "maxComputeWorkGroupInvocations", limits.max_compute_work_group_invocations),
        (kernel.workgroup_size, "maxComputeWorkGroupSize", limits.max_compute_work_group_size[0]),
        (kernel.shared_bytes, "maxComputeSharedMemorySize", limits.max_compute_shared_memory_size),
        (kernel.bindings, "maxPerStageDescriptorStorageBuffers", limits.max_per_stage_descriptor_storage_buffers),
        (kernel.push_constants.saturating_mul(4), "maxPushConstantsSize", limits.max_push_constants_size),
    ];
    checks.into_iter().try_for_each(|(needed, name, limit)| check_limit(what, needed.into(), name, limit))
}

impl Model {
    /// Makes the pipelines and copies the weights to the device.
    ///
    /// The SPIR-V must be valid and need no feature that the device lacks, for drivers do not check.
    /// `spirula_run::load` sees to both.
    pub fn load(device: &Device, program: &Program) -> Result<Self, Error> {
        let plan = program.plan().clone();
        plan.kernels.iter().try_for_each(|kernel| check_kernel(kernel, &device.0))?;
        let mut objects = Objects::new(&device.0);
        // SAFETY: the plan is valid, and each submission is waited for.
        unsafe {
            let pipelines = make_pipelines(&mut objects, program)?;
            let weights = upload_weights(&mut objects, program)?;
            Ok(Self(Arc::new(Loaded { plan, pipelines, weights, objects })))
        }
    }

    /// What the model takes, runs and gives.
    pub fn plan(&self) -> &Plan {
        &self.0.plan
    }

    /// Runs the model once. To run it often on inputs of one shape, keep a [`Run`].
    pub fn call(&self, inputs: &[Tensor]) -> Result<Vec<Tensor<'static>>, Error> {
        let mut run = Run::new(self, inputs)?;
        run.execute()?;
        run.outputs()
    }
}

unsafe fn make_pipelines(objects: &mut Objects, program: &Program) -> Result<Vec<Pipeline>, Error> {
    unsafe {
        let make = |kernel: &Kernel| {
            let shader = objects.shader(program.spirv(kernel))?;
            let bindings = (0..kernel.bindings).map(|binding| (binding, vk::DescriptorType::STORAGE_BUFFER));
            let set_layout = objects.set_layout(bindings)?;
            let layout = objects.pipeline_layout(&[set_layout], 4 * kernel.push_constants)?;
            let flags = kernel.matrices.map(|_| vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS);
            let pipeline =
                objects.pipeline(shader, &kernel.name, layout, &Default::default(), flags.unwrap_or_default())?;
            Ok(Pipeline { set_layout, layout, pipeline })
        };
        program.plan().kernels.iter().map(make).collect()
    }
}

unsafe fn upload_weights(objects: &mut Objects, program: &Program) -> Result<Vec<Option<vk::Buffer>>, Error> {
    let contents = Vec::from_iter(program.plan().buffers.iter().map(|buffer| match (buffer.weights, buffer.bytes) {
        (Some(start), Size::Fixed(bytes)) => Some(&program.weights()[start as usize..][..bytes as usize]),
        _ => None,
    }));
    let sizes = Vec::from_iter(contents.iter().flatten().map(|bytes| bytes.len() as u64));
    let mut temporary = Objects::new(&objects.gpu);
    unsafe {
        let buffers = objects.device_buffers(&sizes)?;
        let mut transfer = Transfer::new(&mut temporary, sizes.iter().sum())?;
        transfer.upload(&objects.gpu, buffers.iter().copied().zip(contents.iter().flatten().copied()))?;
        let mut buffers = buffers.into_iter();
        Ok(contents.iter().map(|content| content.and_then(|_| buffers.next())).collect())
    }
}
