//! Finds what each entry point uses, directly or not. Many may share a large call graph, so one walk over it serves a
//! group of them, with a bit of a word for each.

use spirula::analysis::Graph;
use spirula::{Body, OpId};

const GROUP: usize = u64::BITS as usize;

/// For each list in `starts`, those of the module's ops in `wanted` that it holds or that `uses` lead to from it. They
/// keep their order.
pub(super) fn reached(module: &Body, uses: &[(OpId, OpId)], starts: &[&[OpId]], wanted: &[OpId]) -> Vec<Vec<OpId>> {
    // Node 0 leads to all starts.
    let node = |op: &OpId| op.index() as u32 + 1;
    let from_root = starts.iter().copied().flatten().map(|op| (0, node(op)));
    let edges = Vec::from_iter(from_root.chain(uses.iter().map(|(user, used)| (node(user), node(used)))));
    let graph = Graph::new(module.op_bound() + 1, &edges);
    let order = graph.reverse_post_order();

    let mut found = vec![Vec::new(); starts.len()];
    for (starts, found) in starts.chunks(GROUP).zip(found.chunks_mut(GROUP)) {
        let mut users = vec![0; graph.nodes()];
        for (bit, start) in starts.iter().enumerate() {
            start.iter().for_each(|op| users[node(op) as usize] |= 1 << bit);
        }
        while spread(&graph, &order, &mut users) {}
        for op in wanted {
            let mut bits = users[node(op) as usize];
            while bits != 0 {
                found[bits.trailing_zeros() as usize].push(*op);
                bits &= bits - 1;
            }
        }
    }
    found
}

/// Passes the bits of each node on to its successors, and tells whether any got new ones. Without recursion, one
/// sweep in reverse post-order does it all.
fn spread(graph: &Graph, order: &[u32], bits: &mut [u64]) -> bool {
    let mut has_changed = false;
    for &from in order {
        for &to in graph.successors(from) {
            has_changed |= bits[from as usize] & !bits[to as usize] != 0;
            bits[to as usize] |= bits[from as usize];
        }
    }
    has_changed
}
