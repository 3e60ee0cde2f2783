//! The Vulkan host. A [`Model`] runs a compiled program, and a [`Dispatch`] runs one compute shader.
//!
//! The loader is found at run time, so nothing is needed to build. `VK_DRIVER_FILES` picks the driver.

// Every call into Vulkan is unsafe.
#![allow(unsafe_code)]

mod device;
mod dispatch;
mod model;
mod objects;
mod profile;

use ash::vk;
pub use device::{Device, DeviceInfo};
pub use dispatch::*;
pub use model::{Model, Run, Tensor};

/// Why a shader or a model could not be run.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no loader, no driver, or no such device.
    #[error("Vulkan: {0}")]
    NoDevice(String),
    /// The work is past a limit of the device.
    #[error("{0}")]
    Limit(String),
    /// The program does not take these inputs, or one of its assertions failed.
    #[error(transparent)]
    Program(#[from] spirula_program::Error),
    /// A call into the driver failed, or would have.
    #[error("Vulkan: {0}")]
    Vulkan(String),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        Self::Vulkan(format!("{result} ({result:?})"))
    }
}
