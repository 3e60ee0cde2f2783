//! Patterns, and the greedy driver that applies them.

mod constants;
mod greedy;
mod index;
mod observer;
mod pattern;
mod regions;
mod worklist;

pub(crate) use constants::Constants;
pub use greedy::Greedy;
pub(crate) use index::{Candidates, Need, PatternSet};
pub use observer::Observer;
pub(crate) use observer::{line, operand};
pub(crate) use pattern::Action;
pub use pattern::{Match, Pattern, Refusal};
#[cfg(feature = "saturate")]
pub(crate) use {constants::home as constant_home, observer::heading};
