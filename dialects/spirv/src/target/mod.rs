//! The environment that a module is meant for, and what a module needs of it.
//!
//! `collect` lists a module's needs, and `resolve` chooses the version, capabilities and extensions that meet them
//! within a [`TargetEnv`].

pub(crate) mod requirements;

mod collect;
mod device;
mod env;
mod extensions;
mod need;
mod operands;
mod profile;
mod resolve;
mod versions;

pub use device::{Device, DeviceKind};
pub(crate) use env::ATTRIBUTE;
pub use env::{TargetEnv, has_physical_addressing};
pub(crate) use operands::is_constant;
