//! Gives each branch, switch and loop its merge, working from the last node to the first.
//!
//! Closing a node structures all that it dominates, and leaves a bundle of the edges that lead out of that. Where a
//! bundle holds every edge to a join, the join is placed next: as the merge if the bundle leads nowhere else, and
//! otherwise behind a flow node that lets the other paths skip it.
//! Invariant: a closed node's bundle has no ready destination.

use std::mem::take;

use super::Style;
use super::bundle::Bundle;
use super::cases::find_cases;
use super::graph::{ENTRY, EdgeId, Goals, Graph, NodeId};
use super::loops::LoopNest;

pub(super) fn close_all(graph: &mut Graph, nest: &LoopNest, style: Style) {
    let count = graph.nodes.len();
    let case_of = if style == Style::Jumps { find_cases(graph, nest) } else { vec![None; count] };
    let forward = |edges: &[EdgeId]| edges.iter().filter(|&&edge| !graph.edges[edge].back).count();
    let mut needed: Vec<usize> = nest.tree.incoming.iter().map(|edges| forward(edges)).collect();
    for (id, node) in graph.nodes.iter().enumerate() {
        if let Some(latch) = node.latch {
            needed[latch] = usize::MAX;
        } else if node.edges.is_empty() && style == Style::Nested {
            needed[id] = usize::MAX;
        }
    }
    let bundles = || std::iter::repeat_with(Bundle::default).take(count).collect();
    let mut closer =
        Closer { graph, nest, style, case_of, needed, closed: bundles(), breaks: bundles(), home: ENTRY, case: None };
    for &node in nest.tree.order.iter().rev() {
        closer.closed[node] = closer.close(node);
    }
    closer.close_function();
}

struct Closer<'a> {
    graph: &'a mut Graph,
    nest: &'a LoopNest,
    style: Style,
    case_of: Vec<Option<NodeId>>,
    /// How many edges a bundle must hold to a node for it to be placed. Latches and the like are placed otherwise.
    needed: Vec<usize>,
    closed: Vec<Bundle>,
    /// By loop header or switch: the edges that break out of it.
    breaks: Vec<Bundle>,
    /// The loop and the case around the node that is being closed.
    home: NodeId,
    case: Option<NodeId>,
}

/// How a destination is reached from the node that is being closed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    /// Straight to the merge of this loop.
    LeaveLoop(NodeId),
    /// Straight to the merge of this switch.
    LeaveSwitch(NodeId),
    /// Straight to the latch, unless every path leads there anyway.
    Continue,
    /// Through the merges of the selections in between.
    Onward,
}

/// One way out of a branch.
struct Arm {
    /// The node that only this edge leads to. Without one, the bundle holds the edge itself, or the edge is a jump.
    entry: Option<NodeId>,
    bundle: Bundle,
}

impl Closer<'_> {
    fn close(&mut self, node: NodeId) -> Bundle {
        (self.home, self.case) = (self.nest.home[node], self.case_of[node]);
        if self.graph.nodes[node].latch.is_some() {
            return self.close_loop(node);
        }
        if self.graph.nodes[node].hints.multiway {
            return self.close_switch(node);
        }
        let mut edges = self.graph.nodes[node].edges.clone();
        edges.retain(|edge| !self.graph.edges[*edge].back);
        match edges[..] {
            [] => Bundle::default(),
            [edge] => self.arm(edge).bundle,
            [first, second] => {
                let arms = [self.arm(first), self.arm(second)];
                let (header, bundle) = self.fork(node, arms);
                self.settle(header, bundle)
            }
            _ => unreachable!("a node with three edges is multiway"),
        }
    }

    fn latch(&self) -> Option<NodeId> {
        self.graph.nodes[self.home].latch
    }

    fn route(&self, destination: NodeId) -> Route {
        let tree = &self.nest.tree;
        let leaves =
            |case: NodeId| !tree.dominates(case, destination) && self.graph.nodes[case].falls_to != Some(destination);
        let is_latch = self.latch() == Some(destination);
        match self.case {
            _ if self.style == Style::Nested => Route::Onward,
            _ if self.nest.home[destination] != self.home => Route::LeaveLoop(self.home),
            // Only a merge is sure to bring invocations together, so a loop with convergent ops has no `continue`.
            _ if is_latch && !self.nest.convergent[self.home] => Route::Continue,
            Some(case) if is_latch || leaves(case) => Route::LeaveSwitch(tree.parent[case]),
            _ => Route::Onward,
        }
    }

    /// Adds a destination to `bundle`. In the nested style, the way out of a loop is through its latch.
    fn lead_to(&mut self, bundle: &mut Bundle, mut destination: NodeId, count: usize) {
        if let Some(latch) = self.latch().filter(|_| self.nest.home[destination] != self.home) {
            self.breaks[self.home].lead_to(destination, count, &self.needed);
            destination = latch;
        }
        bundle.lead_to(destination, count, &self.needed);
    }

    /// Sends `edge` on its way to `destinations`, which share a route. Returns what is left to do for it.
    fn send(&mut self, edge: EdgeId, route: Route, destinations: &[(NodeId, usize)]) -> Bundle {
        if let Route::LeaveLoop(header) | Route::LeaveSwitch(header) = route {
            self.breaks[header].edges.push(edge);
            for &(destination, count) in destinations {
                self.breaks[header].lead_to(destination, count, &self.needed);
            }
            return Bundle::default();
        }
        let mut bundle = Bundle::of_edges(&[edge]);
        for &(destination, count) in destinations {
            self.lead_to(&mut bundle, destination, count);
        }
        bundle
    }

    fn arm(&mut self, edge: EdgeId) -> Arm {
        let destination = self.graph.edges[edge].to;
        let bundle = self.send(edge, self.route(destination), &[(destination, 1)]);
        self.enter_if_ready(bundle)
    }

    /// Places the destination of `bundle`, if it is ready and the only one.
    fn enter_if_ready(&mut self, mut bundle: Bundle) -> Arm {
        match bundle.sole_destination().and_then(|_| bundle.take_ready()) {
            Some(entry) => {
                self.graph.point(&bundle.edges, entry);
                Arm { entry: Some(entry), bundle: take(&mut self.closed[entry]) }
            }
            None => Arm { entry: None, bundle },
        }
    }

    fn only_continues(&self, bundle: &Bundle) -> bool {
        bundle.sole_destination().is_some_and(|destination| self.route(destination) == Route::Continue)
    }

    /// Turns the bundles that only lead to the latch into jumps, if another leads elsewhere. That saves a flag.
    fn jump_to_latch<'b>(&mut self, bundles: impl IntoIterator<Item = &'b mut Bundle>) {
        let (continuing, others): (Vec<_>, Vec<_>) = bundles.into_iter().partition(|b| self.only_continues(b));
        if let Some(latch) = self.latch().filter(|_| others.iter().any(|bundle| !bundle.is_empty())) {
            for bundle in continuing {
                self.graph.point(&take(bundle).edges, latch);
            }
        }
    }

    /// Joins the arms of a two-way branch. Also returns the branch, if it still needs a merge.
    fn fork(&mut self, branch: NodeId, mut arms: [Arm; 2]) -> (Option<NodeId>, Bundle) {
        self.jump_to_latch(arms.iter_mut().map(|arm| &mut arm.bundle));
        let needs_merge = self.style == Style::Nested || self.graph.nodes[branch].hints.keeps_merge;
        arms.sort_by_key(|arm| (!arm.bundle.is_empty(), arm.entry.map(|entry| self.nest.tree.size[entry])));
        let [short, long] = arms;
        let ends = short.bundle.is_empty();
        let has_own_edge = short.entry.is_none() || long.entry.is_none();
        let mut bundle = long.bundle;
        bundle.absorb(short.bundle, &self.needed);
        if ends && short.entry.is_none() && !needs_merge {
            (None, bundle)
        } else if ends && long.entry.is_some() {
            // Nothing comes back from the short arm, so the long one follows the selection and does not nest in it.
            self.graph.nodes[branch].merge = long.entry;
            (None, bundle)
        } else if has_own_edge && !needs_merge && bundle.ready_count() == 0 {
            // One edge goes straight to the merge of an enclosing selection, as in `a && b`.
            bundle.open_branch = Some(branch);
            (None, bundle)
        } else {
            (Some(branch), bundle)
        }
    }

    /// Leads the edges of `bundle` to a new flow node, which becomes the merge of `header`.
    fn gather(&mut self, header: Option<NodeId>, bundle: &mut Bundle) -> NodeId {
        let flow = self.graph.add_flow();
        self.graph.point(&take(&mut bundle.edges), flow);
        bundle.open_branch = None;
        if let Some(header) = header {
            self.graph.nodes[header].merge = Some(flow);
        }
        flow
    }

    /// Gives `flow` an edge for all the destinations of `bundle`.
    fn pass_on(&mut self, flow: NodeId, bundle: &mut Bundle) {
        let stands_for_exits = |destination| self.style == Style::Nested && self.latch() == Some(destination);
        let sole = bundle.sole_destination().filter(|&destination| !stands_for_exits(destination));
        let goals = sole.map_or_else(Goals::new, |destination| self.graph.nodes[destination].goals.clone());
        bundle.edges.push(self.graph.dangle(flow, goals));
    }

    /// Gives `header` its merge, and places every destination of `bundle` that is or becomes ready.
    fn settle(&mut self, mut header: Option<NodeId>, mut bundle: Bundle) -> Bundle {
        while header.is_some() || bundle.ready_count() > 0 {
            let arm = self.enter_if_ready(bundle);
            bundle = arm.bundle;
            if arm.entry.is_some() {
                if let Some(header) = header {
                    self.graph.nodes[header].merge = arm.entry;
                }
                break;
            }
            let is_reached = !bundle.is_empty();
            let flow = self.gather(header, &mut bundle);
            if bundle.ready_count() == 0 {
                if is_reached {
                    self.pass_on(flow, &mut bundle);
                }
                break;
            }
            (header, bundle) = self.dispatch(flow, bundle);
        }
        bundle
    }

    /// Makes `flow` choose between ready destinations of `bundle` and the rest.
    fn dispatch(&mut self, flow: NodeId, mut rest: Bundle) -> (Option<NodeId>, Bundle) {
        // A switch here would catch the breaks that are meant for the switch around it.
        let multiway = rest.ready_count() > 1 && rest.destination_count() > 2 && self.case.is_none();
        let mut arms = Vec::new();
        while let Some(entry) = rest.take_ready() {
            self.graph.connect(flow, entry);
            arms.push(Arm { entry: Some(entry), bundle: take(&mut self.closed[entry]) });
            if !multiway {
                break;
            }
        }
        if rest.destination_count() > 0 {
            self.pass_on(flow, &mut rest);
            arms.push(self.enter_if_ready(rest));
        }
        match <[Arm; 2]>::try_from(arms) {
            Ok(arms) => self.fork(flow, arms),
            Err(arms) => {
                self.graph.nodes[flow].hints.multiway = true;
                (Some(flow), self.join(arms.into_iter().map(|arm| arm.bundle).collect()))
            }
        }
    }

    fn join(&mut self, mut bundles: Vec<Bundle>) -> Bundle {
        self.jump_to_latch(&mut bundles);
        let mut joined = Bundle::default();
        for bundle in bundles {
            joined.absorb(bundle, &self.needed);
        }
        joined
    }

    /// Leads the edges of `bundle` to `to`, its only destination, after they have met at a merge.
    fn finish(&mut self, bundle: Bundle, to: NodeId) {
        let bundle = self.settle(bundle.open_branch, bundle);
        self.graph.point(&bundle.edges, to);
    }

    fn close_switch(&mut self, switch: NodeId) -> Bundle {
        let mut edges = self.graph.nodes[switch].edges.to_vec();
        let goal = |&edge: &EdgeId| self.graph.edges[edge].goals[0];
        edges.sort_by_key(goal);
        let groups: Vec<&[EdgeId]> = edges.chunk_by(|a, b| goal(a) == goal(b)).collect();
        let mut bundles = vec![take(&mut self.breaks[switch])];
        let mut skips = Vec::new();
        for group in groups {
            let target = self.graph.edges[group[0]].to;
            let is_case = match self.style {
                Style::Jumps => self.case_of[target] == Some(target) && self.nest.tree.parent[target] == switch,
                Style::Nested => self.needed[target] == group.len() && self.nest.home[target] == self.home,
            };
            if !is_case {
                skips.push((group, target));
                continue;
            }
            let bundle = take(&mut self.closed[target]);
            match self.graph.nodes[target].falls_to {
                Some(next) => self.finish(bundle, next),
                None => bundles.push(bundle),
            }
        }

        // One target may be the merge. Each of the others needs a case of its own, which jumps or sets the goal.
        let all_continue = bundles.iter().all(|bundle| bundle.is_empty() || self.only_continues(bundle));
        let staying = skips.iter().filter(|&&(_, target)| !matches!(self.route(target), Route::LeaveLoop(_))).count();
        let direct = skips.iter().position(|&(_, target)| match self.route(target) {
            Route::LeaveLoop(_) => false,
            Route::Continue => all_continue && staying == 1,
            Route::LeaveSwitch(_) | Route::Onward => true,
        });
        for (index, (group, target)) in skips.into_iter().enumerate() {
            let destination = [(target, group.len())];
            if direct == Some(index) {
                let mut bundle = Bundle::of_edges(group);
                self.lead_to(&mut bundle, target, group.len());
                bundles.push(bundle);
                continue;
            }
            let case = self.graph.add_flow();
            self.graph.point(group, case);
            let edge = self.graph.dangle(case, self.graph.edges[group[0]].goals.clone());
            let route = Some(self.route(target)).filter(|route| matches!(route, Route::LeaveLoop(_)));
            bundles.push(self.send(edge, route.unwrap_or(Route::Onward), &destination));
        }
        let bundle = self.join(bundles);
        self.leave(switch, bundle)
    }

    fn close_loop(&mut self, header: NodeId) -> Bundle {
        let latch = self.graph.nodes[header].latch.expect("a loop header has a latch");
        (self.home, self.case) = (header, None);
        let body = self.arm(self.graph.nodes[header].edges[0]).bundle;
        self.finish(body, latch);
        (self.home, self.case) = (self.nest.home[header], self.case_of[header]);
        let mut exits = take(&mut self.breaks[header]);
        if self.style == Style::Jumps {
            return self.leave(header, exits);
        }
        let mut bundle = Bundle::of_edges(&[self.graph.dangle(latch, Goals::new())]);
        let merge = self.gather(Some(header), &mut bundle);
        for (destination, count) in exits.take_destinations() {
            self.lead_to(&mut bundle, destination, count);
        }
        self.pass_on(merge, &mut bundle);
        self.settle(None, bundle)
    }

    /// Gives a loop or switch its merge. From there, the paths that leave the next construct too jump again.
    fn leave(&mut self, header: NodeId, mut bundle: Bundle) -> Bundle {
        let mut routes: Vec<(Route, Vec<(NodeId, usize)>)> = Vec::new();
        for destination in bundle.take_destinations() {
            let route = self.route(destination.0);
            match routes.iter_mut().find(|(known, _)| *known == route) {
                Some((_, destinations)) => destinations.push(destination),
                None => routes.push((route, vec![destination])),
            }
        }
        routes.sort_by_key(|(route, _)| (*route == Route::Onward, *route == Route::Continue));
        if let [] | [(Route::Onward, _)] = routes[..] {
            for (destination, count) in routes.into_iter().flat_map(|(_, destinations)| destinations) {
                self.lead_to(&mut bundle, destination, count);
            }
            return self.settle(Some(header), bundle);
        }

        let mut flow = self.gather(Some(header), &mut bundle);
        for (index, (route, destinations)) in routes.iter().enumerate() {
            let remaining = routes.len() - index;
            if index > 0 && remaining > 1 {
                let mut others = Bundle::of_edges(&[self.graph.dangle(flow, Goals::new())]);
                flow = self.gather(None, &mut others);
            }
            let goals = destinations.iter().flat_map(|&(node, _)| &self.graph.nodes[node].goals).copied().collect();
            let edge = self.graph.dangle(flow, goals);
            bundle = self.send(edge, *route, destinations);
            if *route == Route::Continue && remaining > 1 {
                self.graph.point(&bundle.edges, destinations[0].0);
            }
        }
        self.settle(None, bundle)
    }

    /// In the nested style, leads to the nodes that end the function.
    fn close_function(&mut self) {
        let mut bundle = take(&mut self.closed[ENTRY]);
        if let Some(end) = bundle.sole_destination() {
            self.graph.point(&bundle.edges, end);
        } else if !bundle.is_empty() {
            let flow = self.gather(None, &mut bundle);
            self.graph.nodes[flow].hints.multiway = bundle.destination_count() > 2;
            for (end, _) in bundle.take_destinations() {
                self.graph.connect(flow, end);
            }
        }
    }
}
