//! `--opencl-to-vulkan` on what clang writes, run on Vulkan. Every test needs clang, spirv-val and a device.

mod abi;
mod defaults;
mod host;
mod integers;
mod math;
mod pointers;
mod programs;
mod refusals;
mod sharing;
