//! Analyses: control-flow graphs, dominance, loops and known bits.

mod dominance;
mod dominators;
mod graph;
pub(crate) mod known_bits;
mod loops;
#[cfg(test)]
mod tests;

pub use dominance::Dominance;
pub(crate) use dominators::Dominators;
pub use graph::{Cfg, Graph};
pub use known_bits::Bits;
pub(crate) use loops::LoopNest;
