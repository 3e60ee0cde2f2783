//! What spirula's integration tests share. Every helper panics, with the tool's message, when it fails.

mod peers;

pub use peers::{assert_valid, clang, glslang, mlir_opt, spirv_as, spirv_dis, spirv_val, tool};
pub use spirula_vulkan as vulkan;
