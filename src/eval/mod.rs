//! What ops compute: values, each op's `evaluate` hook, constants, folding and the interpreter.

mod array;
mod buffer;
mod constants;
mod datum;
mod dense;
mod dispatch;
mod elements;
mod fold;
mod indices;
mod inputs;
mod interpreter;
mod last_use;
mod locals;
mod machine;
mod memory;
mod placeholders;
mod roles;
mod step;
mod subgroup;

pub use array::Array;
pub(crate) use constants::materialize;
pub use constants::{constant, constant_op, scalar_constant, value_attr};
pub(crate) use datum::DEFAULT_INDEX_WIDTH;
pub use datum::Datum;
pub use fold::can_fold;
pub(crate) use fold::fold;
pub use inputs::{Inputs, Stop};
pub use interpreter::{Halt, Interpreter};
pub(crate) use machine::run_block;
pub use memory::Pointer;
pub(crate) use placeholders::{is_placeholder, replace_placeholders};
pub use roles::{FloatRole, PortableIndex, SpreadsPoison};
pub(crate) use roles::{is_lanewise, may_be_lanewise};
pub use step::{Flow, Step};
pub use subgroup::{AcrossSubgroup, Place, Subgroup};
