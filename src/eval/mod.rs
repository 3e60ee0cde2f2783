//! What ops compute: values, each op's `evaluate` hook, constants and folding.

mod constants;
mod datum;
mod fold;
mod inputs;
mod memory;

pub use constants::{constant, constant_op, materialize, scalar_constant, value_attr};
pub use datum::{DEFAULT_INDEX_WIDTH, Datum};
pub use fold::fold;
pub use inputs::{Inputs, Stop};
pub use memory::Pointer;
