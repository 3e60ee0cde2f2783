//! Runs compute shaders on Vulkan for spirula's tests and examples.
