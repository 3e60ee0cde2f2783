//! Dominators and loops of random graphs, against their definitions.

use super::{Dominators, Graph, LoopNest};

fn random_graph(seed: u64) -> Graph {
    let mut rng = fastrand::Rng::with_seed(seed);
    let nodes = rng.u32(1..14);
    let edges = Vec::from_iter((0..rng.u32(0..3 * nodes)).map(|_| (rng.u32(0..nodes), rng.u32(0..nodes))));
    Graph::new(nodes as usize, &edges)
}

/// The nodes that `from` reaches on paths that avoid `without`.
fn reached(graph: &Graph, from: u32, without: Option<u32>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; graph.nodes()], vec![from]);
    while let Some(node) = pending.pop() {
        if Some(node) != without && !std::mem::replace(&mut seen[node as usize], true) {
            pending.extend(graph.successors(node));
        }
    }
    seen
}

fn pairs(graph: &Graph) -> impl Iterator<Item = (u32, u32)> {
    let count = graph.nodes() as u32;
    (0..count).flat_map(move |a| (0..count).map(move |b| (a, b)))
}

#[test]
fn a_dominator_is_on_every_path_from_the_entry() {
    for seed in 0..300 {
        let graph = random_graph(seed);
        let (tree, live) = (Dominators::new(&graph), reached(&graph, 0, None));
        for (a, b) in pairs(&graph) {
            assert_eq!(tree.contains(b), live[b as usize], "seed {seed}");
            if live[a as usize] && live[b as usize] {
                assert_eq!(tree.dominates(a, b), !reached(&graph, 0, Some(a))[b as usize], "seed {seed}: {a}, {b}");
            }
        }
    }
}

#[test]
fn a_loop_holds_what_reaches_its_back_edges() {
    for seed in 0..300 {
        let graph = random_graph(seed);
        let tree = Dominators::new(&graph);
        let nest = LoopNest::new(&graph, &tree);
        for (header, node) in pairs(&graph).filter(|&(a, b)| tree.contains(a) && tree.contains(b)) {
            let latches = graph.predecessors(header).iter();
            let mut latches = latches.filter(|&&latch| tree.contains(latch) && tree.dominates(header, latch));
            let expected = latches.any(|&latch| node == header || reached(&graph, node, Some(header))[latch as usize]);
            let mut around = std::iter::successors(nest.innermost(node), |&inner| nest.outer(inner));
            assert_eq!(around.any(|outer| outer == header), expected, "seed {seed}: {node} in {header}");
        }
    }
}

#[test]
fn a_long_chain_takes_no_stack() {
    let edges = Vec::from_iter((0..200_000).flat_map(|node| [(node, node + 1), (node + 1, node / 2)]));
    assert_eq!(Dominators::new(&Graph::new(200_001, &edges)).parent(200_000), Some(199_999));
}
