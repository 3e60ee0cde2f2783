//! What passes need to read and edit the flat, structured control flow of a function.

pub(crate) mod check;
mod constructs;
pub(crate) mod flatten;
mod graph;
mod handles;
mod headers;
mod lcssa;
mod unreachable;

pub use constructs::{Constructs, MAX_NESTING};
pub use handles::is_handle;
pub(crate) use handles::localize_handles;
pub use headers::{continue_target, end_of, merge_block, merge_op};
pub use lcssa::{form_lcssa, is_global};
pub use unreachable::remove_unreachable_blocks;
