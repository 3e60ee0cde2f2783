//! Lowerings from MLIR's dialects to Vulkan SPIR-V, for spirula.
