//! The validation rules of SPIR-V and Vulkan that a pass could break, and that no single op's types show.

mod sizes;

pub use sizes::check_sizes;
