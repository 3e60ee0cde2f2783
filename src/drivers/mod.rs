//! The three drivers that apply patterns, and what they share: patterns, their index, and the observer.

pub mod convert;
mod facts;
mod greedy;
mod index;
mod observer;
mod pattern;
mod prefilter;
#[cfg(feature = "saturate")]
mod saturate;
pub(crate) mod trace;

pub(crate) use facts::FactCache;
pub(crate) use greedy::Constants;
pub use greedy::{Greedy, Settled};
pub use observer::Observer;
pub(crate) use pattern::{Action, Attempt, Explain, FactUse, Failure, Family, Member, UNBUILDABLE};
pub use pattern::{Match, Pattern, PatternRoot, Refusal};
pub(crate) use prefilter::{Need, Prefilter, ShapeCheck};
#[cfg(feature = "saturate")]
pub use saturate::Saturation;
