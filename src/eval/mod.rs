//! What ops compute: values, each op's `evaluate` hook, constants, folding and the interpreter.

mod constants;
mod datum;
mod fold;
mod inputs;
mod interpreter;
mod machine;
mod memory;
mod step;

pub use constants::{constant, constant_op, materialize, scalar_constant, value_attr};
pub use datum::{DEFAULT_INDEX_WIDTH, Datum};
pub use fold::fold;
pub use inputs::{Inputs, Stop};
pub use interpreter::{Halt, Interpreter};
pub use memory::Pointer;
pub use step::{Flow, Step};
