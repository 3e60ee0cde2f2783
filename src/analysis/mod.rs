//! Analyses of control flow: graphs, dominators, post-dominators and loop nests.

mod dominance;
mod dominators;
mod graph;
mod loops;

pub use dominance::Dominance;
pub use dominators::Dominators;
pub use graph::{Cfg, Graph};
pub use loops::LoopNest;
