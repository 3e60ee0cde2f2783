//! One dispatch: creates its Vulkan objects, records and submits it, reads the results and frees the objects.

use std::sync::Arc;

use ash::vk;

use super::{Addressing, Dispatch, Format, Image, Resource, Sampler, Slot};
use crate::Error;
use crate::device::Gpu;
use crate::objects::{Mapped, Objects, create, full_barrier};

/// A resource as the device holds it. An image's texels travel through `mapped`.
#[derive(Clone, Default)]
struct Bound {
    kind: vk::DescriptorType,
    mapped: Option<Mapped>,
    image: Option<(vk::Image, vk::BufferImageCopy)>,
    descriptor: vk::DescriptorImageInfo,
}

const COLOR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;
const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

pub(super) fn run(gpu: &Arc<Gpu>, dispatch: &Dispatch) -> Result<Vec<(Slot, Vec<u8>)>, Error> {
    let mut objects = Objects::new(gpu);
    // SAFETY: each object outlives the submission, which is waited for; the shader's validity is the caller's promise.
    unsafe {
        let mut bound = Vec::new();
        for (slot, resource) in &dispatch.resources {
            bound.push((*slot, objects.bind(resource, slot.0, &bound)?));
        }
        objects.submit(dispatch, &bound)?;
        let contents = |mapped: &Mapped| std::slice::from_raw_parts(mapped.bytes, mapped.len).to_vec();
        Ok(bound.iter().filter_map(|(slot, bound)| Some((*slot, contents(bound.mapped.as_ref()?)))).collect())
    }
}

impl Objects {
    unsafe fn bind(&mut self, resource: &Resource, set: u32, earlier: &[(Slot, Bound)]) -> Result<Bound, Error> {
        use vk::{BufferUsageFlags as BufferUsage, DescriptorType as Kind, ImageUsageFlags as ImageUsage};
        unsafe {
            let mut buffer =
                |kind, bytes, usage| Ok(Bound { kind, mapped: Some(self.buffer(bytes, usage)?), ..Bound::default() });
            match resource {
                Resource::Storage(bytes) => buffer(Kind::STORAGE_BUFFER, bytes, BufferUsage::STORAGE_BUFFER),
                Resource::Alias(binding) => match earlier.iter().find(|(slot, _)| *slot == (set, *binding)) {
                    Some((_, bound)) => Ok(bound.clone()),
                    None => Err(Error::Vulkan(format!("binding {binding} is not bound before its alias"))),
                },
                Resource::Uniform(bytes) => buffer(Kind::UNIFORM_BUFFER, bytes, BufferUsage::UNIFORM_BUFFER),
                Resource::StorageImage(image) => self.image(Kind::STORAGE_IMAGE, image, ImageUsage::STORAGE),
                Resource::SampledImage(image) => self.image(Kind::SAMPLED_IMAGE, image, ImageUsage::SAMPLED),
                Resource::Sampler(sampler) => {
                    self.add_sampler(Bound { kind: Kind::SAMPLER, ..Bound::default() }, sampler)
                }
                Resource::Combined(image, sampler) => {
                    let image = self.image(Kind::COMBINED_IMAGE_SAMPLER, image, ImageUsage::SAMPLED)?;
                    self.add_sampler(image, sampler)
                }
            }
        }
    }

    unsafe fn buffer(&mut self, contents: &[u8], usage: vk::BufferUsageFlags) -> Result<Mapped, Error> {
        if contents.is_empty() {
            return Err(Error::Vulkan("a buffer cannot be empty".into()));
        }
        unsafe {
            let mapped = self.mapped_buffer(contents.len(), usage)?;
            mapped.bytes.copy_from_nonoverlapping(contents.as_ptr(), contents.len());
            Ok(mapped)
        }
    }

    unsafe fn image(
        &mut self,
        kind: vk::DescriptorType,
        source: &Image,
        usage: vk::ImageUsageFlags,
    ) -> Result<Bound, Error> {
        let format = match source.format {
            Format::Rgba32F => vk::Format::R32G32B32A32_SFLOAT,
            Format::Rgba32I => vk::Format::R32G32B32A32_SINT,
            Format::Rgba32U => vk::Format::R32G32B32A32_UINT,
            Format::Rgba8Unorm => vk::Format::R8G8B8A8_UNORM,
            Format::R32F => vk::Format::R32_SFLOAT,
            Format::R32U => vk::Format::R32_UINT,
        };
        let (image_type, view_type) = match source.extent.len() {
            1 => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D),
            2 => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D),
            _ => (vk::ImageType::TYPE_3D, vk::ImageViewType::TYPE_3D),
        };
        let [width, height, depth] = [0, 1, 2].map(|axis| source.extent.get(axis).copied().unwrap_or(1));
        let extent = vk::Extent3D { width, height, depth };
        let info = vk::ImageCreateInfo::default()
            .image_type(image_type)
            .format(format)
            .extent(extent)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        let gpu = self.gpu.clone();
        let device = &gpu.raw;
        unsafe {
            let image = create!(self, create_image, destroy_image, info);
            let memory = self.memory(device.get_image_memory_requirements(image), Default::default())?;
            device.bind_image_memory(image, memory, 0)?;
            let view = vk::ImageViewCreateInfo::default().image(image).view_type(view_type).format(format);
            let view = create!(self, create_image_view, destroy_image_view, view.subresource_range(WHOLE_IMAGE));
            let transfers = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
            let layers = vk::ImageSubresourceLayers::default().aspect_mask(COLOR).layer_count(1);
            Ok(Bound {
                kind,
                mapped: Some(self.buffer(&source.texels, transfers)?),
                image: Some((image, vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent))),
                descriptor: vk::DescriptorImageInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL),
            })
        }
    }

    unsafe fn add_sampler(&mut self, mut bound: Bound, sampler: &Sampler) -> Result<Bound, Error> {
        let filter = if sampler.linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let mode = match sampler.addressing {
            Addressing::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Addressing::ClampToBorder => vk::SamplerAddressMode::CLAMP_TO_BORDER,
            Addressing::Repeat => vk::SamplerAddressMode::REPEAT,
            Addressing::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .address_mode_u(mode)
            .address_mode_v(mode)
            .address_mode_w(mode)
            .unnormalized_coordinates(sampler.unnormalized);
        bound.descriptor.sampler = unsafe { create!(self, create_sampler, destroy_sampler, info) };
        Ok(bound)
    }

    unsafe fn descriptor_sets(
        &mut self,
        bound: &[(Slot, Bound)],
    ) -> Result<(Vec<vk::DescriptorSetLayout>, Vec<vk::DescriptorSet>), Error> {
        let Some(last_set) = bound.iter().map(|((set, _), _)| *set).max() else { return Ok(Default::default()) };
        let gpu = self.gpu.clone();
        let device = &gpu.raw;
        unsafe {
            let mut layouts = Vec::new();
            for set in 0..=last_set {
                let in_set = bound.iter().filter(|((other, _), _)| *other == set);
                layouts.push(self.set_layout(in_set.map(|((_, binding), bound)| (*binding, bound.kind)))?);
            }
            let sizes = Vec::from_iter(
                bound.iter().map(|(_, bound)| vk::DescriptorPoolSize { ty: bound.kind, descriptor_count: 1 }),
            );
            let sets = self.sets(&layouts, &sizes)?;
            for ((set, binding), bound) in bound {
                let write = vk::WriteDescriptorSet::default().dst_set(sets[*set as usize]).dst_binding(*binding);
                let write = write.descriptor_type(bound.kind);
                match (&bound.mapped, bound.image) {
                    (Some(mapped), None) => {
                        let buffer = [vk::DescriptorBufferInfo::default().buffer(mapped.buffer).range(vk::WHOLE_SIZE)];
                        device.update_descriptor_sets(&[write.buffer_info(&buffer)], &[]);
                    }
                    _ => device.update_descriptor_sets(&[write.image_info(&[bound.descriptor])], &[]),
                }
            }
            Ok((layouts, sets))
        }
    }

    unsafe fn specialized_pipeline(
        &mut self,
        dispatch: &Dispatch,
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline, Error> {
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for (id, value) in &dispatch.specializations {
            entries.push(vk::SpecializationMapEntry { constant_id: *id, offset: data.len() as u32, size: value.len() });
            data.extend(value);
        }
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        unsafe {
            let shader = self.shader(dispatch.module)?;
            self.pipeline(shader, dispatch.entry, layout, &specialization, Default::default())
        }
    }

    unsafe fn submit(&mut self, dispatch: &Dispatch, bound: &[(Slot, Bound)]) -> Result<(), Error> {
        const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;
        const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
        let gpu = self.gpu.clone();
        let device = &gpu.raw;
        let mut push_constants = dispatch.push_constants.clone();
        push_constants.resize(push_constants.len().max(1).next_multiple_of(4), 0);
        let images = || bound.iter().filter_map(|(_, bound)| Some((bound.mapped.as_ref()?.buffer, bound.image?)));
        unsafe {
            let (set_layouts, sets) = self.descriptor_sets(bound)?;
            let layout = self.pipeline_layout(&set_layouts, push_constants.len() as u32)?;
            let pipeline = self.specialized_pipeline(dispatch, layout)?;

            let commands = self.commands()?;
            let barrier = |transitions: &[vk::ImageMemoryBarrier]| full_barrier(device, commands, transitions);

            device.begin_command_buffer(commands, &Default::default())?;
            for (buffer, (image, copy)) in images() {
                barrier(&[vk::ImageMemoryBarrier::default()
                    .image(image)
                    .new_layout(GENERAL)
                    .subresource_range(WHOLE_IMAGE)]);
                device.cmd_copy_buffer_to_image(commands, buffer, image, GENERAL, &[copy]);
            }
            barrier(&[]);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            if !sets.is_empty() {
                device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &sets, &[]);
            }
            device.cmd_push_constants(commands, layout, COMPUTE, 0, &push_constants);
            let [x, y, z] = dispatch.groups;
            device.cmd_dispatch(commands, x, y, z);
            barrier(&[]);
            for (buffer, (image, copy)) in images() {
                device.cmd_copy_image_to_buffer(commands, image, GENERAL, buffer, &[copy]);
            }
            barrier(&[]);
            device.end_command_buffer(commands)?;

            gpu.submit(commands)
        }
    }
}
