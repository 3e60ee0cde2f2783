//! Lowers MLIR's dialects to Vulkan SPIR-V.

#[expect(unused_imports)]
mod library;

pub use library::math_library;
