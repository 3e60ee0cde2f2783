//! The passes that take code from compilers that know nothing of Vulkan: the structurizer, and the OpenCL lowering.

mod opencl;
mod structurize;
