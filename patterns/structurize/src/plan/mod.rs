//! Structures an abstract control-flow graph. Nothing here knows the IR.
//!
//! No block is copied. Edges are rerouted through *flow nodes*, which hold no code: a flow node with several edges
//! chooses by the *goal*, the block that the last original edge led to. Routing branches by a predicate follows Bahmann
//! et al., "Perfect Reconstructability of Control Flow from Demand Dependence Graphs" (2015). Placing each join after
//! its immediate dominator follows Ramsey, "Beyond Relooper" (2022), and avoids that paper's quadratic cost.
//! O(edges × log blocks), plus the number of loops and switches that each branch leaves at once.

mod branches;
mod bundle;
mod cases;
mod graph;
mod irreducible;
mod loops;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use graph::{ENTRY, EdgeId, Graph, Hints, NodeId};
pub(crate) use tree::DominatorTree;

/// What the structured graph may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// SPIR-V's rules: a branch may break, continue, fall through or end the function from any depth.
    Jumps,
    /// Regions with one entry and one exit, as in `scf`. A loop is left only from its latch, and the nodes that end the
    /// function come last, behind a branch without a merge if there are several.
    Nested,
}

/// Gives `graph` its merges and latches, and returns the reachable nodes in an order that SPIR-V allows.
pub(crate) fn structure(graph: &mut Graph, style: Style) -> Vec<NodeId> {
    let nest = loops::LoopNest::build(graph, style);
    branches::close_all(graph, &nest, style);
    if style == Style::Jumps {
        loops::fuse_headers(graph, &nest.headers);
    }
    graph.order()
}
