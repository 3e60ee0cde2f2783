//! Removes what no result of the shader depends on.

mod code;
mod globals;
mod lanes;

pub(crate) use code::remove_dead_code;
pub(crate) use globals::remove_dead_globals;
pub(crate) use lanes::remove_dead_lanes;
