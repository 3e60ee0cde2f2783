//! Copies between the host and device memory, through a staging buffer.

use ash::vk;

use crate::Error;
use crate::device::Gpu;
use crate::objects::{Mapped, Objects, full_barrier};

/// Small enough to stay in the CPU's cache, and large enough that a submission costs little beside its copy.
const MAX_STAGING_BYTES: u64 = 4 << 20;

/// A staging buffer and its commands, which live as long as the objects that they were made with.
pub(super) struct Transfer {
    staging: Mapped,
    commands: vk::CommandBuffer,
}

impl Transfer {
    /// `bytes` is the most that one call will copy.
    pub(super) unsafe fn new(objects: &mut Objects, bytes: u64) -> Result<Self, Error> {
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let len = bytes.clamp(4, MAX_STAGING_BYTES) as usize;
        unsafe { Ok(Self { staging: objects.mapped_buffer(len, usage)?, commands: objects.commands()? }) }
    }

    /// Fills the start of each buffer, which must be long enough. Small ones share a submission.
    pub(super) unsafe fn upload<'a>(
        &mut self,
        gpu: &Gpu,
        contents: impl Iterator<Item = (vk::Buffer, &'a [u8])>,
    ) -> Result<(), Error> {
        let mut copies = Vec::new();
        let mut used = 0;
        for (buffer, bytes) in contents {
            for (number, chunk) in bytes.chunks(self.staging.len).enumerate() {
                unsafe {
                    if used + chunk.len() > self.staging.len {
                        self.copy(gpu, &std::mem::take(&mut copies))?;
                        used = 0;
                    }
                    self.staging.bytes.add(used).copy_from_nonoverlapping(chunk.as_ptr(), chunk.len());
                }
                let dst_offset = (number * self.staging.len) as u64;
                let region = vk::BufferCopy { src_offset: used as u64, dst_offset, size: chunk.len() as u64 };
                copies.push((self.staging.buffer, buffer, region));
                used += chunk.len();
            }
        }
        unsafe { self.copy(gpu, &copies) }
    }

    /// The first `len` bytes of a buffer that has at least so many.
    pub(super) unsafe fn download(&mut self, gpu: &Gpu, buffer: vk::Buffer, len: usize) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::with_capacity(len);
        while bytes.len() < len {
            let size = self.staging.len.min(len - bytes.len());
            let region = vk::BufferCopy { src_offset: bytes.len() as u64, dst_offset: 0, size: size as u64 };
            unsafe {
                self.copy(gpu, &[(buffer, self.staging.buffer, region)])?;
                bytes.extend_from_slice(std::slice::from_raw_parts(self.staging.bytes, size));
            }
        }
        Ok(bytes)
    }

    unsafe fn copy(&mut self, gpu: &Gpu, copies: &[(vk::Buffer, vk::Buffer, vk::BufferCopy)]) -> Result<(), Error> {
        if copies.is_empty() {
            return Ok(());
        }
        unsafe {
            gpu.raw.begin_command_buffer(self.commands, &Default::default())?;
            for &(from, to, region) in copies {
                gpu.raw.cmd_copy_buffer(self.commands, from, to, &[region]);
            }
            full_barrier(&gpu.raw, self.commands, &[]);
            gpu.raw.end_command_buffer(self.commands)?;
            gpu.submit(self.commands)
        }
    }
}
