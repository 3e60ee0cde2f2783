//! The edges that leave a finished piece of the graph, and the nodes that they must lead to in the end.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{EdgeId, NodeId};

#[derive(Default)]
pub(super) struct Bundle {
    /// Edges whose target is yet to be chosen. They all get the same one.
    pub edges: SmallVec<[EdgeId; 2]>,
    /// The outermost branch that has no merge because one of its own edges is in the bundle.
    pub open_branch: Option<NodeId>,
    /// For each destination, how many of the original edges to it the bundle stands for.
    destinations: FxHashMap<NodeId, usize>,
    /// The destinations that nothing outside the bundle leads to. They can be placed next.
    ready: Vec<NodeId>,
}

impl Bundle {
    pub(super) fn of_edges(edges: &[EdgeId]) -> Self {
        Bundle { edges: edges.into(), ..Bundle::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    /// Records `count` more edges to `destination`, which is ready once it has `needed[destination]`.
    pub(super) fn lead_to(&mut self, destination: NodeId, count: usize, needed: &[usize]) {
        let total = self.destinations.entry(destination).or_default();
        *total += count;
        if *total == needed[destination] {
            self.ready.push(destination);
        }
    }

    /// Moves the smaller bundle into the larger, so that an edge moves O(log edges) times.
    pub(super) fn absorb(&mut self, mut other: Bundle, needed: &[usize]) {
        if self.destinations.len() < other.destinations.len() {
            std::mem::swap(&mut self.destinations, &mut other.destinations);
            std::mem::swap(&mut self.ready, &mut other.ready);
        }
        if self.edges.len() < other.edges.len() {
            std::mem::swap(&mut self.edges, &mut other.edges);
        }
        self.edges.extend_from_slice(&other.edges);
        for (destination, count) in other.take_destinations() {
            self.lead_to(destination, count, needed);
        }
    }

    pub(super) fn destination_count(&self) -> usize {
        self.destinations.len()
    }

    pub(super) fn sole_destination(&self) -> Option<NodeId> {
        if self.destinations.len() == 1 { self.destinations.keys().next().copied() } else { None }
    }

    pub(super) fn ready_count(&self) -> usize {
        self.ready.len()
    }

    pub(super) fn take_ready(&mut self) -> Option<NodeId> {
        let ready = self.ready.pop()?;
        self.destinations.remove(&ready);
        Some(ready)
    }

    /// Removes every destination, and returns them with their counts in a fixed order.
    pub(super) fn take_destinations(&mut self) -> Vec<(NodeId, usize)> {
        let mut destinations: Vec<_> = std::mem::take(&mut self.destinations).into_iter().collect();
        destinations.sort_unstable();
        self.ready.clear();
        destinations
    }
}
