//! Gives every cycle one header and one latch, and decides which loop each node belongs in.
//!
//! Loops are found as in Havlak, "Nesting of Reducible and Irreducible Loops" (1997). One with several entries gets a
//! dispatch node behind its header, so the graph that leaves this file is reducible.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{ENTRY, EdgeId, Goals, Graph, NodeId};
use super::tree::{DominatorTree, Subtree};
use super::{Style, irreducible};

/// How often edges may enter a loop from the side, for each edge and beyond that, before nests of irreducible loops are flattened.
const SIDE_ENTRIES_PER_EDGE: usize = 2;
const SIDE_ENTRIES: usize = 128;

pub(super) struct LoopNest {
    /// The header of each node's innermost loop, or `ENTRY`. A header counts as outside its own loop.
    pub home: Vec<NodeId>,
    /// By header: whether the loop holds a convergent op, at any depth.
    pub convergent: Vec<bool>,
    pub headers: Vec<NodeId>,
    pub tree: DominatorTree,
}

impl LoopNest {
    pub(super) fn build(graph: &mut Graph, style: Style) -> Self {
        let limit = SIDE_ENTRIES_PER_EDGE * graph.edges.len() + SIDE_ENTRIES;
        let (headers, mut home) = add_headers(graph, limit).unwrap_or_else(|| {
            graph.reset();
            irreducible::flatten(graph);
            add_headers(graph, usize::MAX).expect("there is no limit")
        });
        let mut tree = DominatorTree::new(graph, graph.order(), false);
        if !headers.is_empty() {
            if style == Style::Jumps {
                home = absorb_exit_paths(graph, &tree, &home);
            }
            for &header in &headers {
                add_latch(graph, header, &tree.incoming[header], &mut home, style);
            }
            tree = DominatorTree::new(graph, graph.order(), false);
        }
        let mut convergent = vec![false; graph.nodes.len()];
        for &node in tree.order.iter().rev() {
            convergent[home[node]] |= convergent[node] || graph.nodes[node].hints.convergent;
        }
        LoopNest { home, convergent, headers, tree }
    }
}

/// The blocks in depth-first preorder, and for each the range of its descendants in that order.
fn depth_first(graph: &Graph) -> (Vec<NodeId>, Vec<std::ops::Range<usize>>) {
    let mut preorder = Vec::new();
    let mut span = vec![0..0; graph.nodes.len()];
    let mut stack = vec![(ENTRY, false)];
    while let Some((node, finished)) = stack.pop() {
        if finished {
            span[node].end = preorder.len();
        } else if span[node].is_empty() {
            span[node] = preorder.len()..usize::MAX;
            preorder.push(node);
            stack.push((node, true));
            stack.extend(graph.successors(node).rev().map(|next| (next, false)));
        }
    }
    (preorder, span)
}

/// Puts a new header before each loop, inner loops first. Returns the headers and each node's innermost one.
/// Gives up after `side_entries` times that an edge enters a loop elsewhere than at its first node.
fn add_headers(graph: &mut Graph, mut side_entries: usize) -> Option<(Vec<NodeId>, Vec<NodeId>)> {
    let (preorder, span) = depth_first(graph);
    let mut incoming = graph.incoming(&preorder);
    let mut headers = Vec::new();
    let mut home = vec![ENTRY; graph.nodes.len()];
    // A union-find whose roots are the outermost loops found so far, and the blocks outside them.
    let mut collapsed: Vec<NodeId> = (0..graph.nodes.len()).collect();
    for &first in preorder.iter().rev() {
        let from_inside = |graph: &Graph, edge: EdgeId| span[first].contains(&span[graph.edges[edge].from].start);
        if !incoming[first].iter().any(|&edge| from_inside(graph, edge)) {
            continue;
        }
        let header = graph.add_flow();
        headers.push(header);
        incoming.resize(header + 1, SmallVec::new());
        home.resize(header + 1, ENTRY);
        collapsed.resize(header + 1, header);
        collapsed[first] = header;

        let mut entries: Vec<(NodeId, Goals)> = Vec::new();
        let mut pending = vec![first];
        while let Some(member) = pending.pop() {
            home[member] = header;
            // The back edges may lead to any of the first node's goals.
            let mut goals = if member == first { graph.nodes[first].goals.clone() } else { Goals::new() };
            for edge in std::mem::take(&mut incoming[member]) {
                if !from_inside(graph, edge) {
                    side_entries = side_entries.checked_sub(usize::from(member != first))?;
                    goals.extend_from_slice(&graph.edges[edge].goals);
                    graph.edges[edge].to = header;
                    incoming[header].push(edge);
                    continue;
                }
                if member == first {
                    graph.edges[edge].to = header;
                    graph.edges[edge].back = true;
                }
                let source = find(&mut collapsed, graph.edges[edge].from);
                if source != header {
                    collapsed[source] = header;
                    pending.push(source);
                }
            }
            if !goals.is_empty() {
                goals.sort_unstable();
                goals.dedup();
                entries.push((member, goals));
            }
        }

        let goals: Goals = entries.iter().flat_map(|(_, goals)| goals).copied().collect();
        graph.nodes[header].goals = goals.clone();
        if entries.len() == 1 {
            graph.connect(header, first);
        } else {
            let dispatch = graph.add_flow();
            home.push(header);
            collapsed.push(header);
            graph.nodes[dispatch].hints.multiway = entries.len() > 2;
            graph.nodes[dispatch].goals = goals;
            graph.connect(header, dispatch);
            for (entry, goals) in entries {
                graph.add_edge(dispatch, entry, goals);
            }
        }
    }
    Some((headers, home))
}

fn find(parents: &mut [NodeId], mut node: NodeId) -> NodeId {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}

/// Moves into each loop the code that runs before a `break` or an early return. It is on no cycle, but after the loop
/// it would need a flag.
fn absorb_exit_paths(graph: &Graph, tree: &DominatorTree, natural: &[NodeId]) -> Vec<NodeId> {
    let subtrees = tree.subtrees(graph);
    let mut exits = vec![Vec::new(); graph.nodes.len()];
    for &node in &tree.order {
        let header = natural[node];
        let leaves = |&to: &NodeId| natural[to] != header && to != header && natural[to] != node;
        exits[header].extend(graph.successors(node).filter(leaves));
    }
    let mut absorbed = vec![false; graph.nodes.len()];
    for (header, exits) in exits.iter().enumerate().filter(|(_, exits)| !exits.is_empty()) {
        for exit in paths_to_absorb(graph, tree, &subtrees, natural, exits, header) {
            absorbed[exit] = true;
        }
    }

    let mut home = natural.to_vec();
    let mut has_left_by_merge = false;
    for &node in &tree.order[1..] {
        let mut above = tree.parent[node];
        if natural[node] == above {
            continue;
        }
        // A loop's declared merge block stays outside it, even if only absorbed code leads there. So must a block that
        // is reached both from absorbed code and by way of that merge block.
        while home[above] != ENTRY && natural[node] != home[above] {
            let header = home[above];
            let is_merge = declared_merge(graph, header) == Some(graph.nodes[node].goals[0]);
            let comes_from_outside = |&edge: &EdgeId| {
                let mut loops =
                    std::iter::successors(Some(graph.edges[edge].from), |&at| (at != ENTRY).then(|| home[at]));
                !graph.edges[edge].back && !loops.any(|at| at == header)
            };
            let is_reentered =
                has_left_by_merge && absorbed[above] && tree.incoming[node].iter().any(comes_from_outside);
            if !is_merge && !is_reentered {
                break;
            }
            has_left_by_merge |= absorbed[above];
            above = header;
        }
        // A node that follows a loop is placed like that loop's header.
        while !absorbed[node] && !absorbed[above] && natural[above] != natural[node] {
            above = natural[above];
        }
        absorbed[node] |= absorbed[above];
        home[node] = home[above];
    }
    home
}

/// The merge block that the input gave the loop of this header.
fn declared_merge(graph: &Graph, header: NodeId) -> Option<NodeId> {
    graph.nodes[graph.nodes[header].goals[0]].hints.loop_merge
}

/// Those of a loop's `exits` that are better placed inside it. Convergent code stays outside, where invocations that
/// leave in different iterations have met again, unless the loop is declared to merge elsewhere.
fn paths_to_absorb(
    graph: &Graph,
    tree: &DominatorTree,
    subtrees: &[Subtree],
    natural: &[NodeId],
    exits: &[NodeId],
    header: NodeId,
) -> Vec<NodeId> {
    let forward_edges = |exit: NodeId| tree.incoming[exit].iter().filter(|&&edge| !graph.edges[edge].back).take(2);
    let is_private = |exit: NodeId| {
        let mut edges = forward_edges(exit);
        // An outer loop's header has one forward edge too, but that one does not leave this loop.
        matches!((edges.next(), edges.next()), (Some(_), None)) && !tree.dominates(exit, header)
    };
    if let Some(merge) = declared_merge(graph, header) {
        let stays_out = |exit: NodeId| graph.nodes[exit].goals[0] == merge;
        let leaves_this_loop = |&edge: &EdgeId| graph.edges[edge].back || natural[graph.edges[edge].from] == header;
        // Several branches of the loop may share the code before a break.
        let is_shared_break =
            |exit: NodeId| natural[tree.parent[exit]] == header && tree.incoming[exit].iter().all(leaves_this_loop);
        let mut paths = exits.to_vec();
        paths.sort_unstable();
        paths.dedup();
        paths.retain(|&exit| !stays_out(exit) && (is_private(exit) || is_shared_break(exit)));
        return paths;
    }
    let is_movable = |exit: NodeId| is_private(exit) && !subtrees[exit].convergent;
    let mut arrivals = FxHashMap::<NodeId, usize>::default();
    for &exit in exits {
        let arrival = match subtrees[exit].exits[..] {
            [next] if is_movable(exit) => next,
            _ => exit,
        };
        *arrivals.entry(arrival).or_default() += 1;
    }
    let pays = |exit: NodeId| match subtrees[exit].exits[..] {
        [] => true,
        [next] => arrivals[&next] > 1,
        _ => false,
    };
    let mut paths: Vec<NodeId> = exits.iter().copied().filter(|&exit| is_movable(exit) && pays(exit)).collect();
    if paths.len() == exits.len() && paths.iter().all(|&exit| subtrees[exit].exits.is_empty()) {
        let longest = paths.iter().copied().max_by_key(|&exit| tree.size[exit]);
        paths.retain(|&exit| Some(exit) != longest);
    }
    paths
}

/// Picks the block that branches back to `header` as its latch, or adds a node if there is no single such block.
fn add_latch(graph: &mut Graph, header: NodeId, incoming: &[EdgeId], home: &mut Vec<NodeId>, style: Style) {
    let back_edges: Vec<EdgeId> = incoming.iter().copied().filter(|&edge| graph.edges[edge].back).collect();
    let source = graph.edges[back_edges[0]].from;
    let hints = graph.nodes[source].hints;
    let suits = back_edges.len() == 1
        && home[source] == header
        && !hints.multiway
        && !hints.keeps_merge
        && graph.successors(source).all(|next| home[next] != header);
    let latch = if suits && style == Style::Jumps {
        source
    } else {
        let latch = graph.add_flow();
        home.push(header);
        let mut goals: Goals = back_edges.iter().flat_map(|&edge| &graph.edges[edge].goals).copied().collect();
        goals.sort_unstable();
        goals.dedup();
        graph.nodes[latch].goals = goals;
        for edge in back_edges {
            graph.edges[edge].to = latch;
            graph.edges[edge].back = false;
        }
        let back = graph.add_edge(latch, header, graph.nodes[latch].goals.clone());
        graph.edges[back].back = true;
        latch
    };
    graph.nodes[header].latch = Some(latch);
}

/// Lets a loop's first node be its header, unless that node needs its one merge instruction for a selection.
pub(super) fn fuse_headers(graph: &mut Graph, headers: &[NodeId]) {
    let mut renamed: Vec<NodeId> = (0..graph.nodes.len()).collect();
    for &header in headers {
        let first = graph.edges[graph.nodes[header].edges[0]].to;
        if graph.nodes[first].merge.is_none() {
            renamed[header] = first;
            graph.nodes[first].latch = graph.nodes[header].latch;
            graph.nodes[first].merge = graph.nodes[header].merge;
            graph.nodes[first].falls_to = graph.nodes[header].falls_to;
            graph.nodes[first].goals = std::mem::take(&mut graph.nodes[header]).goals;
        }
    }
    for edge in &mut graph.edges {
        edge.to = renamed[edge.to];
    }
    for node in &mut graph.nodes {
        node.merge = node.merge.map(|merge| renamed[merge]);
        node.falls_to = node.falls_to.map(|case| renamed[case]);
    }
}
