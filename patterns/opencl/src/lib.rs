//! Lowering of OpenCL kernels to Vulkan compute shaders, for spirula.
