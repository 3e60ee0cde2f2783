//! Removes what no result of the shader depends on.

mod code;
mod globals;
mod lanes;
mod members;

pub(crate) use code::remove_dead_code;
pub use globals::Preserve;
pub(crate) use globals::{forget_symbols, remove_dead_globals, remove_unused_interface};
pub(crate) use lanes::remove_dead_lanes;
pub(crate) use members::remove_dead_members;
