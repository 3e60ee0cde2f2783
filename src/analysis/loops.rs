//! Natural loops and how they nest.

use super::{Dominators, Graph};

/// The natural loops of a graph, each named by its header. A cycle with several entries is no loop here.
#[derive(Clone, Debug)]
pub(crate) struct LoopNest {
    innermost: Vec<Option<u32>>,
    outer: Vec<Option<u32>>,
}

impl LoopNest {
    /// Finds the loops from the inside out, after Tarjan, "Testing Flow Graph Reducibility" (1974): a finished loop is
    /// merged into its header, so each edge is followed once. O(edges log nodes).
    pub(crate) fn new(graph: &Graph, dominators: &Dominators) -> Self {
        let nodes = graph.nodes();
        let mut nest = Self { innermost: vec![None; nodes], outer: vec![None; nodes] };
        let mut merged_into: Vec<u32> = (0..nodes as u32).collect();
        let mut pending = Vec::new();
        for header in graph.reverse_post_order().into_iter().rev() {
            pending.extend(graph.predecessors(header).iter().filter(|&&from| dominators.dominates(header, from)));
            if !pending.is_empty() {
                nest.innermost[header as usize] = Some(header);
            }
            while let Some(node) = pending.pop() {
                let node = find(&mut merged_into, node);
                if node != header {
                    merged_into[node as usize] = header;
                    let links =
                        if nest.innermost[node as usize].is_some() { &mut nest.outer } else { &mut nest.innermost };
                    links[node as usize] = Some(header);
                    pending.extend(graph.predecessors(node).iter().filter(|&&from| dominators.contains(from)));
                }
            }
        }
        nest
    }

    /// The header of the innermost loop that holds the node.
    pub(crate) fn innermost(&self, node: u32) -> Option<u32> {
        self.innermost[node as usize]
    }

    /// The header of the loop directly around this header's loop.
    pub(crate) fn outer(&self, header: u32) -> Option<u32> {
        self.outer[header as usize]
    }
}

fn find(merged_into: &mut [u32], mut node: u32) -> u32 {
    while merged_into[node as usize] != node {
        merged_into[node as usize] = merged_into[merged_into[node as usize] as usize];
        node = merged_into[node as usize];
    }
    node
}
