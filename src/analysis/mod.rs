//! Analyses of control flow: graphs and dominance.

mod dominance;
mod dominators;
mod graph;
mod loops;
#[cfg(test)]
mod tests;

pub use dominance::Dominance;
pub(crate) use dominators::Dominators;
pub use graph::{Cfg, Graph};
pub(crate) use loops::LoopNest;
