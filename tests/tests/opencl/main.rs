//! `--opencl-to-vulkan` on what clang writes, run on Vulkan. Every test needs clang, spirv-val and a device.

mod abi;
mod clvk;
mod conversions;
mod defaults;
mod groups;
mod host;
mod integers;
mod launch;
mod math;
mod pointers;
mod programs;
mod refusals;
mod sharing;
mod source;
