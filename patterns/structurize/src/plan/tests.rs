//! Follows random paths through random graphs, before and after they are structured.

use super::{ENTRY, Graph, Hints, NodeId, Style, irreducible, structure};

fn random_graph(seed: u64) -> Graph {
    let mut rng = fastrand::Rng::with_seed(seed);
    let size = [3, 5, 8, 14, 30][rng.usize(..5)];
    let counts: Vec<usize> = (0..size).map(|_| [0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 5][rng.usize(..13)]).collect();
    let hints = counts.iter().map(|&count| Hints {
        multiway: count > 2 || count > 0 && rng.u8(..20) == 0,
        convergent: rng.u8(..30) == 0,
        keeps_merge: count == 2 && rng.u8(..15) == 0,
        loop_merge: Some(rng.usize(..size * 8)).filter(|&merge| merge < size),
    });
    let mut graph = Graph::new(hints.collect::<Vec<_>>());
    let reach_back = [0, 1, 6][rng.usize(..3)];
    for (block, count) in counts.into_iter().enumerate() {
        for _ in 0..count {
            let back = if rng.u8(..3) == 0 { reach_back } else { 0 };
            let lowest = (block + 1).saturating_sub(back * 2).clamp(1, size - 1);
            graph.connect(block, rng.usize(lowest..size.min(block + 6)));
        }
    }
    graph
}

/// The first blocks on the path that takes each block's edges as `seed` says.
fn path(graph: &Graph, seed: u64) -> Vec<NodeId> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut node = ENTRY;
    let mut goal = ENTRY;
    let mut blocks = Vec::new();
    while blocks.len() < 60 {
        let edges = &graph.nodes[node].edges;
        let edge = if graph.is_block(node) {
            assert_eq!(node, goal, "a block was reached on the way to another");
            blocks.push(node);
            let Some(&edge) = rng.choice(edges) else { break };
            goal = graph.edges[edge].goals[0];
            edge
        } else {
            let chosen = edges.iter().find(|&&edge| graph.edges[edge].goals.contains(&goal));
            let edge = *chosen.or(edges.last()).expect("a node without edges is never reached");
            assert!(chosen.is_some() || graph.edges[edge].goals.is_empty(), "flow node {node} lacks goal {goal}");
            edge
        };
        node = graph.edges[edge].to;
    }
    blocks
}

#[test]
fn every_path_visits_the_same_blocks() {
    for seed in 0..1500 {
        let original = random_graph(seed);
        let mut flattened = original.clone();
        irreducible::flatten(&mut flattened);
        for (start, style) in [&original, &flattened].into_iter().flat_map(|g| [(g, Style::Jumps), (g, Style::Nested)])
        {
            let mut graph = start.clone();
            structure(&mut graph, style);
            for choices in 0..8 {
                assert_eq!(path(&graph, choices), path(&original, choices), "seed {seed}, {style:?}");
            }
        }
    }
}
