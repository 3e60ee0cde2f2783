//! Flattens each nest of irreducible loops into one loop. Nested, each of them would need a branch to all its entries,
//! and there can be as many loops, and as many entries to each, as there are blocks.
//!
//! Such a nest is a strongly connected component of the graph without the edges that lead to a dominator. So a loop with
//! one entry is never part of a component inside it. O(edges × log blocks).

use std::ops::Range;

use rustc_hash::FxHashMap;
use spirula::analysis;

use super::graph::{Goals, Graph, NodeId};

/// Gives each component a dispatch node to the blocks that it is entered at or that its cycles lead back to.
/// All edges to those blocks then lead to that node, so that from anywhere each goal is reached in one way.
pub(super) fn flatten(graph: &mut Graph) {
    let pairs: Vec<(u32, u32)> = graph.edges.iter().map(|edge| (edge.from as u32, edge.to as u32)).collect();
    let plain = analysis::Graph::new(graph.nodes.len(), &pairs);
    let order = plain.reverse_post_order();
    let spans = dominated_spans(&plain, &order);
    let counts = |from: u32, to: u32| {
        let from = &spans[from as usize];
        !from.is_empty() && !spans[to as usize].contains(&from.start)
    };

    // Kosaraju's algorithm. A component is called by its first block.
    let (mut component, mut position) = (vec![None; plain.nodes()], vec![0; plain.nodes()]);
    for (place, &first) in order.iter().enumerate() {
        position[first as usize] = place;
        let mut pending = vec![first];
        while let Some(block) = pending.pop() {
            if component[block as usize].is_none() {
                component[block as usize] = Some(first as NodeId);
                pending.extend(plain.predecessors(block).iter().filter(|&&from| counts(from, block)));
            }
        }
    }
    let counted = || pairs.iter().filter(|&&(from, to)| counts(from, to)).map(|&(a, b)| (a as NodeId, b as NodeId));
    let mut dispatches = FxHashMap::default();
    for (_, to) in counted().filter(|&(from, to)| position[to] < position[from]) {
        dispatches.entry(component[to]).or_insert_with(|| graph.add_flow());
    }
    let mut through = vec![None; plain.nodes()];
    for (_, to) in counted().filter(|&(from, to)| position[to] < position[from] || component[from] != component[to]) {
        through[to] = dispatches.get(&component[to]).copied();
    }

    for edge in &mut graph.edges {
        edge.to = through[edge.to].unwrap_or(edge.to);
    }
    for block in order.into_iter().map(|block| block as NodeId) {
        if let Some(dispatch) = through[block] {
            graph.add_edge(dispatch, block, Goals::from_elem(block, 1));
            let node = &mut graph.nodes[dispatch];
            node.goals.push(block);
            node.hints.multiway = node.goals.len() > 2;
        }
    }
}

/// For each node, the places of the nodes that it dominates in a preorder of that tree; none if it is not reached.
fn dominated_spans(graph: &analysis::Graph, order: &[u32]) -> Vec<Range<usize>> {
    let (parents, mut spans) = (graph.immediate_dominators(), vec![0..0; graph.nodes()]);
    let mut sizes = vec![1; graph.nodes()];
    for &node in order.iter().rev() {
        if let Some(parent) = parents[node as usize] {
            sizes[parent as usize] += sizes[node as usize];
        }
    }
    for &node in order {
        // Each child takes the end of what is left of its parent's span.
        let size = sizes[node as usize];
        let start = parents[node as usize].map_or(0, |parent| {
            sizes[parent as usize] -= size;
            spans[parent as usize].start + sizes[parent as usize]
        });
        spans[node as usize] = start..start + size;
    }
    spans
}
