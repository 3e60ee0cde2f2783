//! Questions about ops and types that many passes ask. Nothing here edits the IR.

mod attributes;
mod capabilities;
pub(crate) mod debug;
pub(crate) mod defaults;
mod memory;
pub(crate) mod natives;

pub use attributes::{has_invariant_output, literals};
pub(crate) use capabilities::is_storage_only;
pub use capabilities::{MergeResources, can_merge, declares, is_resource};
pub use debug::is_debug_info;
pub use memory::{accesses, any_member, is_access_chain, is_plain_access, must_feed_access};
pub(crate) use memory::{addresses_matrix, indexed_types, is_array, stays_within};
