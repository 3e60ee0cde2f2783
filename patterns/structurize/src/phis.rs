//! Works out which values the rerouted graph must carry through which nodes, before any of it is built.
//!
//! Phis are made on demand, from each use back to the definitions, as in Braun et al., "Simple and Efficient
//! Construction of Static Single Assignment Form" (2013). A search skips to the next join through the dominator tree.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, Type, Value};

use crate::plan::{DominatorTree, EdgeId, NodeId};
use crate::reroute::Region;

/// How many phis of a node a new one is compared with, in the hope of sharing one.
const SHARING_ATTEMPTS: usize = 16;

/// How many flow nodes a flag may pass through. Beyond that, comparing the goal takes fewer ops.
const FLAG_REACH: usize = 3;

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Value(Value),
    Phi(usize),
    Goal(NodeId),
    Flag(bool),
    /// No path that is really taken reads it.
    Undefined,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    /// The goal's `n`th argument of a type. All goals share these.
    Argument(Type, usize),
    Goal,
    /// Whether this two-way flow node takes its first edge.
    Flag(NodeId),
    /// A value whose definition may no longer dominate its uses.
    Carried(Value),
}

pub(crate) struct Phi {
    pub node: NodeId,
    pub ty: Type,
    /// One for each incoming edge of the node.
    pub operands: Vec<Source>,
    /// The block argument, if there is one yet.
    pub value: Option<Value>,
    pub replacement: Option<Source>,
    variable: Variable,
}

pub(crate) struct Phis<'a> {
    region: &'a Region,
    tree: &'a DominatorTree,
    pub all: Vec<Phi>,
    /// By node, the phis there. A block's own arguments are first.
    pub at: Vec<Vec<usize>>,
    known: FxHashMap<(NodeId, Variable), usize>,
    first_goals: FxHashSet<(NodeId, NodeId)>,
}

impl<'a> Phis<'a> {
    /// Starts with a phi for each argument of the blocks.
    pub(crate) fn new(body: &Body, region: &'a Region, tree: &'a DominatorTree) -> Self {
        let at = vec![Vec::new(); region.graph.nodes.len()];
        let (known, first_goals) = Default::default();
        let mut phis = Phis { region, tree, all: Vec::new(), at, known, first_goals };
        let mut counts = FxHashMap::<Type, usize>::default();
        for &node in tree.order[1..].iter().filter(|&&node| region.graph.is_block(node)) {
            counts.clear();
            for &arg in body.args(region.blocks[node]) {
                let count = counts.entry(body.ty(arg)).or_default();
                let phi = phis.all.len();
                phis.phi(node, Variable::Argument(body.ty(arg), *count), body.ty(arg));
                phis.all[phi].value = Some(arg);
                *count += 1;
            }
        }
        phis
    }

    pub(crate) fn phi(&mut self, node: NodeId, variable: Variable, ty: Type) -> Source {
        Source::Phi(*self.known.entry((node, variable)).or_insert_with(|| {
            self.at[node].push(self.all.len());
            self.all.push(Phi { node, ty, operands: Vec::new(), value: None, replacement: None, variable });
            self.all.len() - 1
        }))
    }

    /// What stands for `value` at the end of `node`.
    pub(crate) fn carried(&mut self, body: &Body, value: Value, node: NodeId) -> Source {
        let tree = self.tree;
        let Some(home) = self.region.defining_node(body, value) else { return Source::Value(value) };
        if tree.dominates(home, node) {
            let phi = body.as_arg(value).and_then(|(_, index)| self.at[home].get(index));
            phi.map_or(Source::Value(value), |&phi| Source::Phi(phi))
        } else if tree.position[node] < tree.position[home] {
            Source::Undefined
        } else {
            let join = tree.climb_while(node, |above| !tree.dominates(above, home));
            self.phi(join, Variable::Carried(value), body.ty(value))
        }
    }

    /// The condition of a two-way flow node, if each edge that leads there settles it.
    pub(crate) fn flag(&mut self, flow: NodeId) -> Option<Source> {
        let graph = &self.region.graph;
        self.first_goals.extend(graph.edges[graph.nodes[flow].edges[0]].goals.iter().map(|&goal| (flow, goal)));
        self.is_settled(flow, flow, &mut { FLAG_REACH }).then(|| self.phi(flow, Variable::Flag(flow), Type::I1))
    }

    /// Whether each way into `node` settles the flag of `flow`, perhaps before some flow nodes that only pass it on.
    fn is_settled(&self, flow: NodeId, node: NodeId, reach: &mut usize) -> bool {
        let graph = &self.region.graph;
        self.tree.incoming[node].iter().all(|&edge| {
            let from = graph.edges[edge].from;
            let passes_on = !graph.is_block(from) && graph.nodes[from].edges.len() == 1 && *reach > 0;
            self.settled_flag(flow, edge).is_some()
                || passes_on && {
                    *reach -= 1;
                    self.is_settled(flow, from, reach)
                }
        })
    }

    fn settled_flag(&self, flow: NodeId, edge: EdgeId) -> Option<bool> {
        let mut flags =
            self.region.graph.edges[edge].goals.iter().map(|&goal| self.first_goals.contains(&(flow, goal)));
        flags.next().filter(|&first| flags.all(|flag| flag == first))
    }

    fn on_edge(&mut self, body: &Body, edge: EdgeId, variable: Variable, ty: Type) -> Source {
        let graph = &self.region.graph;
        let from = graph.edges[edge].from;
        match (variable, &graph.edges[edge].goals[..]) {
            (Variable::Carried(value), _) => self.carried(body, value, from),
            (Variable::Flag(flow), _) if let Some(flag) = self.settled_flag(flow, edge) => Source::Flag(flag),
            (Variable::Flag(_), _) => self.phi(from, variable, ty),
            (Variable::Goal, &[goal]) => Source::Goal(goal),
            (Variable::Argument(..), &[goal]) => match self.known.get(&(goal, variable)) {
                None => Source::Undefined,
                Some(&phi) if graph.is_block(from) => {
                    let argument = body.edge_args(self.region.edges[edge])[phi - self.at[goal][0]];
                    self.carried(body, argument, from)
                }
                Some(_) => self.phi(from, variable, ty),
            },
            _ => self.phi(from, variable, ty),
        }
    }

    /// Gives every phi its operands, which may call for more phis, and then drops those that are not needed.
    pub(crate) fn complete(&mut self, body: &Body) {
        let mut next = 0;
        while let Some(&Phi { node, variable, ty, .. }) = self.all.get(next) {
            let edges = &self.tree.incoming[node];
            self.all[next].operands = edges.iter().map(|&edge| self.on_edge(body, edge, variable, ty)).collect();
            next += 1;
        }
        for &node in &self.tree.order {
            let mut kept: Vec<usize> = Vec::new();
            for phi in self.at[node].clone() {
                self.all[phi].operands = self.all[phi].operands.iter().map(|&source| self.resolve(source)).collect();
                let replacement = self.trivial_source(body, phi).or_else(|| {
                    kept.iter().copied().take(SHARING_ATTEMPTS).find(|&other| self.share(other, phi)).map(Source::Phi)
                });
                self.all[phi].replacement = replacement;
                kept.extend(replacement.is_none().then_some(phi));
            }
        }
    }

    pub(crate) fn resolve(&self, mut source: Source) -> Source {
        while let Source::Phi(phi) = source
            && let Some(replacement) = self.all[phi].replacement
        {
            source = replacement;
        }
        source
    }

    /// The one source that `phi` chooses, if it has only one and that is available without it.
    fn trivial_source(&self, body: &Body, phi: usize) -> Option<Source> {
        let Phi { node, ref operands, .. } = self.all[phi];
        let mut sources = operands.iter().filter(|&&source| source != Source::Undefined && source != Source::Phi(phi));
        let first = sources.next().copied().unwrap_or(Source::Undefined);
        let home = match first {
            Source::Value(value) => self.region.defining_node(body, value),
            Source::Phi(other) => Some(self.all[other].node),
            _ => None,
        };
        let available = home.is_none_or(|home| home != node && self.tree.dominates(home, node));
        (available && sources.all(|&source| source == first)).then_some(first)
    }

    /// Makes `host` serve for `guest` too, if they agree wherever both are defined.
    fn share(&mut self, host: usize, guest: usize) -> bool {
        let [host, guest] = self.all.get_disjoint_mut([host, guest]).expect("a phi is not shared with itself");
        let agree = |(&a, &b)| a == b || a == Source::Undefined || b == Source::Undefined;
        let fits = host.ty == guest.ty && host.operands.iter().zip(&guest.operands).all(agree);
        if fits {
            for (operand, &other) in host.operands.iter_mut().zip(&guest.operands) {
                if *operand == Source::Undefined {
                    *operand = other;
                }
            }
        }
        fits
    }
}
