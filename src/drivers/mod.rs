//! The three drivers that apply patterns, and what they share: patterns, their index, and the observer.

pub mod convert;
mod greedy;
mod index;
mod observer;
mod pattern;
#[cfg(feature = "saturate")]
mod saturate;

pub(crate) use greedy::Constants;
pub use greedy::Greedy;
pub(crate) use index::{Candidates, Need, PatternSet};
pub use observer::Observer;
pub(crate) use observer::{line, operand};
pub(crate) use pattern::Action;
pub use pattern::{Match, Pattern, Refusal};
#[cfg(feature = "saturate")]
pub use saturate::Saturation;
#[cfg(feature = "saturate")]
pub(crate) use {greedy::constant_home, observer::heading};
