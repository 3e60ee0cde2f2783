//! Analyses: graphs, dominance, dataflow solvers, facts about integers, and aliasing.
//!
//! [`Body::analysis`](crate::Body::analysis) keeps the result of one for as long as it holds.

pub mod dataflow;

mod alias;
mod cache;
mod comparisons;
mod dominance;
mod dominators;
mod graph;
mod integers;
pub(crate) mod known_bits;
mod loops;
mod ranges;
#[cfg(test)]
mod tests;

pub use alias::{Alias, MemoryEffect, alias, may_touch, memory_effects};
pub(crate) use cache::Cache;
pub use cache::{Analysis, Depends};
pub use dominance::Dominance;
pub(crate) use dominators::Dominators;
pub use graph::{Cfg, Graph};
pub use integers::{IntegerAnalysis, IntegerFact, IntegerFacts};
pub use known_bits::Bits;
pub(crate) use loops::LoopNest;
