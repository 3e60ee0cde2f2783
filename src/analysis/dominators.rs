//! The dominator tree of a [`Graph`].

use super::Graph;
use super::graph::Lists;

const NONE: u32 = u32::MAX;

/// A dominator tree, in which "does `a` dominate `b`" is O(1).
#[derive(Clone, Debug)]
pub(crate) struct Dominators {
    parents: Vec<u32>,
    children: Lists,
    /// When a walk of the tree enters and leaves each node; [`NONE`] outside the tree.
    intervals: Vec<(u32, u32)>,
}

impl Dominators {
    /// The dominators from node 0.
    pub(crate) fn new(graph: &Graph) -> Self {
        let (forward, backward, root) = (&graph.forward, &graph.backward, 0);
        let count = forward.nodes();
        let mut parents = vec![NONE; count];
        let mut intervals = vec![(NONE, NONE); count];
        if count == 0 {
            return Self { parents, children: Lists::new(0, std::iter::empty()), intervals };
        }
        let mut post_order = Vec::with_capacity(count);
        for (node, parent) in immediate_dominators(forward, backward, root, &mut post_order) {
            parents[node as usize] = parent;
        }
        let links = post_order.iter().rev().skip(1).map(|&node| (parents[node as usize], node));
        let children = Lists::new(count, links);
        let (clock, cells) = (std::cell::Cell::new(0), std::cell::Cell::from_mut(&mut intervals[..]));
        let cell = |node: u32| &cells.as_slice_of_cells()[node as usize];
        children.search(
            root,
            |node, _| cell(node).set((clock.replace(clock.get() + 1), 0)),
            |node| cell(node).set((cell(node).get().0, clock.get())),
        );
        Self { parents, children, intervals }
    }

    /// Whether the entry reaches the node.
    #[inline]
    pub(crate) fn contains(&self, node: u32) -> bool {
        self.intervals[node as usize].0 != NONE
    }

    /// The node's immediate dominator.
    #[inline]
    pub(crate) fn parent(&self, node: u32) -> Option<u32> {
        Some(self.parents[node as usize]).filter(|&parent| parent != NONE)
    }

    /// The nodes that this one immediately dominates, in reverse post order.
    pub(crate) fn children(&self, node: u32) -> &[u32] {
        self.children.of(node)
    }

    /// Whether both are in the tree, and `a` is `b` or above it.
    #[inline]
    pub(crate) fn dominates(&self, a: u32, b: u32) -> bool {
        let ((enter, leave), (at, _)) = (self.intervals[a as usize], self.intervals[b as usize]);
        enter <= at && at < leave
    }
}

/// Each reached node but the root, with its immediate dominator. After Lengauer and Tarjan, "A Fast Algorithm for
/// Finding Dominators in a Flowgraph" (1979), the simple version: O(edges log nodes), with stacks where it recurses.
fn immediate_dominators(
    forward: &Lists,
    backward: &Lists,
    root: u32,
    post_order: &mut Vec<u32>,
) -> impl Iterator<Item = (u32, u32)> + use<> {
    // From here on a node is its number in the search.
    let mut number = vec![NONE; forward.nodes()];
    let (mut vertex, mut parent) = (Vec::with_capacity(number.len()), Vec::with_capacity(number.len()));
    let enter = |node: u32, from: u32| {
        number[node as usize] = vertex.len() as u32;
        vertex.push(node);
        parent.push(number[from as usize] as usize);
    };
    forward.search(root, enter, |node| post_order.push(node));
    let count = vertex.len();
    let mut forest =
        Forest { ancestor: parent.clone(), best: (0..count).collect(), semi: (0..count).collect(), path: Vec::new() };
    let mut idom = vec![0; count];
    // Each bucket is a list threaded through `next_in_bucket`; 0 ends it, since the root is in none.
    let (mut bucket, mut next_in_bucket) = (vec![0; count], vec![0; count]);
    for w in (0..count).rev() {
        let mut v = bucket[w];
        while v != 0 {
            let best = forest.best_above(v, w);
            idom[v] = if forest.semi[best] < forest.semi[v] { best } else { w };
            v = next_in_bucket[v];
        }
        for from in backward.of(vertex[w]).iter().map(|&from| number[from as usize]).filter(|&n| n != NONE) {
            let best = forest.best_above(from as usize, w);
            forest.semi[w] = forest.semi[w].min(forest.semi[best]);
        }
        next_in_bucket[w] = std::mem::replace(&mut bucket[forest.semi[w]], w);
    }
    for w in 1..count {
        if idom[w] != forest.semi[w] {
            idom[w] = idom[idom[w]];
        }
    }
    (1..count).map(move |w| (vertex[w], vertex[idom[w]]))
}

/// The search tree with paths compressed. Nodes numbered above the one in hand count as linked to their parents.
struct Forest {
    ancestor: Vec<usize>,
    best: Vec<usize>,
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The node of least semidominator on the linked path up from `v`.
    fn best_above(&mut self, v: usize, in_hand: usize) -> usize {
        if v <= in_hand {
            return v;
        }
        let mut top = v;
        while self.ancestor[top] > in_hand {
            self.path.push(top);
            top = self.ancestor[top];
        }
        while let Some(node) = self.path.pop() {
            let above = self.ancestor[node];
            if self.semi[self.best[above]] < self.semi[self.best[node]] {
                self.best[node] = self.best[above];
            }
            self.ancestor[node] = self.ancestor[above];
        }
        self.best[v]
    }
}
