//! Loads and stores that `--mem2reg` leaves: of variables that are indexed at run time, and of all that is not local.

mod aggregates;
mod copies;
mod forward;
mod members;
mod places;
mod stores;

pub(crate) use aggregates::split_aggregates;
pub(crate) use copies::propagate_copies;
pub(crate) use forward::forward_memory;
pub(crate) use places::{Memory, Sharing, is_always_readable, is_plain_image, number};
pub(crate) use stores::remove_dead_stores;
