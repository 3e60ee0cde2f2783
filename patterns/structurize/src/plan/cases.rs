//! Decides which targets of each switch become its cases, and which case falls through to which.

use super::graph::{Graph, NodeId};
use super::loops::LoopNest;
use super::tree::Subtree;

/// For each node, the innermost case that holds it with no loop in between. A case holds itself.
/// The switch of a case is its immediate dominator. Also sets each case's `falls_to`.
pub(super) fn find_cases(graph: &mut Graph, nest: &LoopNest) -> Vec<Option<NodeId>> {
    let LoopNest { tree, home, .. } = nest;
    let mut case_of = vec![None; graph.nodes.len()];
    if !graph.nodes.iter().any(|node| node.hints.multiway) {
        return case_of;
    }
    let subtrees = tree.subtrees(graph);
    let mut last_child = vec![0; graph.nodes.len()];
    for &node in &tree.order {
        if home[node] == home[tree.parent[node]] && tree.incoming[node].len() > 1 {
            last_child[tree.parent[node]] = node;
        }
    }
    for &node in &tree.order {
        let mut above = tree.parent[node];
        if case_of[node].is_none() && home[node] != above {
            while home[above] != home[node] {
                above = home[above];
            }
            case_of[node] = case_of[above];
        }
        if graph.nodes[node].hints.multiway {
            mark_cases(graph, nest, &subtrees, node, last_child[node], &mut case_of);
        }
    }
    case_of
}

fn mark_cases(
    graph: &mut Graph,
    LoopNest { tree, home, .. }: &LoopNest,
    subtrees: &[Subtree],
    switch: NodeId,
    last_join: NodeId,
    case_of: &mut [Option<NodeId>],
) {
    let mut targets: Vec<NodeId> = graph.successors(switch).filter(|&target| home[target] == home[switch]).collect();
    targets.sort_unstable_by_key(|&target| tree.position[target]);
    targets.dedup();
    // The last join is best used as the merge, unless other cases run on past it.
    let is_beyond = |node: NodeId| home[node] == home[switch] && !tree.dominates(switch, node);
    let runs_past = |&target: &NodeId| is_beyond(target) || subtrees[target].exits.iter().any(|&exit| is_beyond(exit));
    let merges_elsewhere = targets.iter().filter(|&&target| target != last_join).any(runs_past);

    for target in targets {
        // A phi tells its predecessors apart, but not two edges from one: each entry of a loop needs its own case.
        let has_several_entries = graph.is_block(switch) && graph.nodes[target].goals.len() > 1;
        if tree.parent[target] != switch || graph.nodes[home[switch]].latch == Some(target) || has_several_entries {
            continue;
        }
        let edges = tree.incoming[target].iter().map(|&edge| &graph.edges[edge]);
        let mut siblings = edges
            .filter(|edge| !edge.back && edge.from != switch)
            .map(|edge| tree.climb_while(edge.from, |above| !tree.dominates(above, switch)));
        if let Some(case) = siblings.next() {
            // Invocations that fall through need not meet those that enter the case directly.
            let falls = siblings.all(|sibling| sibling == case)
                && case_of[case] == Some(case)
                && graph.nodes[case].falls_to.is_none()
                && (target != last_join || merges_elsewhere)
                && !subtrees[target].convergent;
            if !falls {
                continue;
            }
            graph.nodes[case].falls_to = Some(target);
        }
        case_of[target] = Some(target);
    }
}
