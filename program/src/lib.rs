//! A compiled model: a SPIR-V module for each kernel, the weights, and a [`Plan`] that says how to run them.
//!
//! `docs/programs.md` specifies the file. This crate reads and writes it, and needs neither the compiler nor Vulkan.

mod file;
mod plan;
mod sizes;
mod validate;

pub use file::{Program, VERSION, WEIGHT_ALIGNMENT};
pub use plan::{
    Assertion, Binding, Buffer, Check, Element, Input, Kernel, Launch, Matrices, Output, Plan, are_indices,
};
pub use sizes::{Formula, Operator, Size, Sizes};

/// Why a program cannot be read, or cannot be run on some inputs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as a program does.
    #[error("this is not a spirula program")]
    NotAProgram,
    /// A later release wrote the program.
    #[error("the program has version {0}, and this release reads only up to version {VERSION}")]
    Version(u32),
    /// The program was cut short or changed.
    #[error("the program is damaged: {0}")]
    Damaged(String),
    /// The inputs are not what the model takes.
    #[error("{0}")]
    Input(String),
    /// A `cf.assert` of the model failed.
    #[error("{place}: assertion failed: {message}")]
    Assertion {
        /// The file, line and column of the assertion.
        place: String,
        /// Its message.
        message: String,
    },
}
