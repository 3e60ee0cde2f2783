//! Patterns, and the greedy driver that applies them.

mod constants;
mod greedy;
mod pattern;
mod regions;
mod worklist;

pub use greedy::Greedy;
pub(crate) use pattern::{Action, Candidates};
pub use pattern::{Match, Pattern, PatternSet, Refusal};
