//! Builds the IR of a structured graph: the flow nodes' branches, the block arguments and what each edge passes.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirula::{Edge, Loc, NewOp, Point, Rewriter, Type, Value};

use crate::phis::{Phis, Source, Variable};
use crate::plan::{DominatorTree, ENTRY, EdgeId, NodeId};
use crate::reroute::{Region, Stranded, Vocabulary, terminator};

/// The most selects that are worth saving one branch.
const MAX_SELECTS: usize = 2;

/// Returns the nodes whose two-way branch has become a jump, because both its edges led to one place.
pub(crate) fn build<V: Vocabulary>(
    rw: &mut Rewriter,
    region: &Region,
    tree: &DominatorTree,
    stranded: &[Stranded],
) -> Vec<NodeId> {
    let graph = &region.graph;
    let mut phis = Phis::new(rw, region, tree);
    let own_arguments = phis.all.len();
    let repairs: Vec<Source> = stranded.iter().map(|used| phis.carried(rw, used.value, used.node)).collect();
    let mut test = |node: NodeId| {
        let Some(2..) = (!graph.is_block(node)).then_some(graph.nodes[node].edges.len()) else { return None };
        let flag = if graph.nodes[node].hints.multiway { None } else { phis.flag(node) };
        Some(flag.map_or_else(|| (phis.phi(node, Variable::Goal, Type::I32), Type::I32), |flag| (flag, Type::I1)))
    };
    let tests: Vec<Option<(Source, Type)>> = tree.order.iter().map(|&node| test(node)).collect();
    phis.complete(rw);

    let mut edges: Vec<SmallVec<[Edge; 1]>> = region.edges.iter().map(|&edge| smallvec![edge]).collect();
    edges.resize(graph.edges.len(), SmallVec::new());
    let mut builder = Builder { region, tree, phis, edges, constants: FxHashMap::default(), unbuilt: Vec::new() };
    for (used, source) in stranded.iter().zip(repairs) {
        let value = builder.value::<V>(rw, source, rw.ty(used.value));
        rw.set_use(used.at, value);
    }
    for (&node, test) in tree.order.iter().zip(tests) {
        if graph.is_block(node) {
            rw.located(rw.loc(terminator(rw, region.blocks[node])));
        } else {
            let test = test.map(|(source, ty)| builder.value::<V>(rw, source, ty));
            builder.end_flow::<V>(rw, node, test);
        }
    }
    builder.pass_arguments::<V>(rw, own_arguments);
    let collapsed = tree.order.iter().copied().filter(|&node| builder.collapse::<V>(rw, node)).collect();
    let unused = builder.constants.values().filter(|&&constant| !rw.has_uses(constant));
    unused.filter_map(|&constant| rw.defining_op(constant)).collect::<Vec<_>>().into_iter().for_each(|op| rw.erase(op));
    collapsed
}

struct Builder<'a> {
    region: &'a Region,
    tree: &'a DominatorTree,
    phis: Phis<'a>,
    /// The IR's edges for each of the graph's. A switch has one for each goal.
    edges: Vec<SmallVec<[Edge; 1]>>,
    constants: FxHashMap<(Source, Type), Value>,
    /// The phis that have a block argument, and whose operands are yet to be built.
    unbuilt: Vec<usize>,
}

impl Builder<'_> {
    fn value<V: Vocabulary>(&mut self, rw: &mut Rewriter, source: Source, ty: Type) -> Value {
        let source = self.phis.resolve(source);
        let number = match source {
            Source::Value(value) => return value,
            Source::Phi(index) => {
                let phi = &mut self.phis.all[index];
                return *phi.value.get_or_insert_with(|| {
                    self.unbuilt.push(index);
                    rw.add_arg(self.region.blocks[phi.node], ty, Loc::UNKNOWN)
                });
            }
            Source::Goal(goal) => Some(goal as i64),
            Source::Flag(flag) => Some(flag.into()),
            Source::Undefined => None,
        };
        *self.constants.entry((source, ty)).or_insert_with(|| {
            rw.at(Point::Start(self.region.blocks[ENTRY]));
            match number {
                Some(number) => V::constant(rw, ty, number),
                None => V::undefined(rw, ty),
            }
        })
    }

    /// Gives a flow node its terminator. `test` is a flag or the goal.
    fn end_flow<V: Vocabulary>(&mut self, rw: &mut Rewriter, node: NodeId, test: Option<Value>) {
        let graph = &self.region.graph;
        let end = Point::End(self.region.blocks[node]);
        let goals = |edge: EdgeId| &graph.edges[edge].goals;
        let mut edges: Vec<EdgeId> = graph.nodes[node].edges.to_vec();
        let mut new: NewOp = match test {
            None if edges.is_empty() => V::unreachable(),
            None => V::jump(),
            Some(flag) if rw.ty(flag) == Type::I1 => V::fork(flag),
            Some(goal) if graph.nodes[node].hints.multiway => {
                let default = edges.pop();
                let cases = edges.iter().flat_map(|&edge| goals(edge).iter().map(move |&goal| (edge, goal as i64)));
                let (cases, literals): (Vec<EdgeId>, Vec<i64>) = cases.unzip();
                edges = default.into_iter().chain(cases).collect();
                V::switch(rw, goal, &literals)
            }
            Some(goal) => {
                edges.sort_by_key(|&edge| (goals(edge).is_empty(), goals(edge).len()));
                let mut condition = None;
                for &wanted in goals(edges[0]) {
                    let wanted = self.value::<V>(rw, Source::Goal(wanted), Type::I32);
                    let is_wanted = V::equal(rw.at(end), goal, wanted);
                    condition = Some(condition.map_or(is_wanted, |earlier| V::or(rw, earlier, is_wanted)));
                }
                V::fork(condition.expect("a flow node's first edge has goals"))
            }
        };
        for &edge in &edges {
            new = new.edge(self.region.blocks[graph.edges[edge].to], &[]);
        }
        let op = rw.at(end).build(new);
        for (&edge, &built) in edges.iter().zip(rw.edges(op)) {
            self.edges[edge].push(built);
        }
    }

    /// Reroutes every edge. The first `own_arguments` phis are those that the blocks had before.
    fn pass_arguments<V: Vocabulary>(&mut self, rw: &mut Rewriter, own_arguments: usize) {
        for index in 0..own_arguments {
            let phi = &self.phis.all[index];
            match (phi.value, phi.replacement) {
                (Some(old), Some(replacement)) => {
                    let new = self.value::<V>(rw, replacement, rw.ty(old));
                    rw.replace_uses(old, new);
                }
                _ => self.unbuilt.push(index),
            }
        }
        let mut passed = FxHashMap::<Value, Vec<Value>>::default();
        while let Some(index) = self.unbuilt.pop() {
            let phi = &mut self.phis.all[index];
            let sources = std::mem::take(&mut phi.operands);
            let ty = phi.ty;
            let argument = phi.value;
            let values = sources.into_iter().map(|source| self.value::<V>(rw, source, ty)).collect();
            passed.insert(argument.expect("a phi to build has an argument"), values);
        }
        for &node in &self.tree.order[1..] {
            let block = self.region.blocks[node];
            let columns: Vec<Option<&Vec<Value>>> = rw.args(block).iter().map(|arg| passed.get(arg)).collect();
            rw.retain_args(block, |index| columns[index].is_some());
            for (row, &edge) in self.tree.incoming[node].iter().enumerate() {
                let arguments: SmallVec<[Value; 8]> = columns.iter().flatten().map(|column| column[row]).collect();
                for &built in &self.edges[edge] {
                    rw.set_target(built, block);
                    rw.set_edge_args(built, &arguments);
                }
            }
        }
    }

    /// Turns a branch with both edges to one block into a jump, with selects for the arguments that differ.
    fn collapse<V: Vocabulary>(&self, rw: &mut Rewriter, node: NodeId) -> bool {
        let hints = self.region.graph.nodes[node].hints;
        let branch = terminator(rw, self.region.blocks[node]);
        let &[yes, no] = rw.edges(branch) else { return false };
        if rw.target(yes) != rw.target(no) || hints.multiway || hints.keeps_merge {
            return false;
        }
        let is = |value: Value, source: Source| self.constants.get(&(source, rw.ty(value))) == Some(&value);
        let condition = rw.operand(branch, 0);
        let choose = |(&a, &b): (&Value, &Value)| match () {
            _ if a == b || is(b, Source::Undefined) => Ok(a),
            _ if is(a, Source::Undefined) => Ok(b),
            _ if is(a, Source::Flag(true)) && is(b, Source::Flag(false)) => Ok(condition),
            _ => Err((a, b)),
        };
        let choices: Vec<_> = rw.edge_args(yes).iter().zip(rw.edge_args(no)).map(choose).collect();
        let mut differing = choices.iter().filter_map(|choice| choice.err());
        if differing.clone().count() > MAX_SELECTS || differing.any(|(a, _)| rw.ty(a).bit_width(rw.cx()).is_none()) {
            return false;
        }
        rw.before(branch);
        let select = |choice: Result<Value, _>| choice.unwrap_or_else(|(a, b)| V::select(rw, condition, a, b));
        let arguments: Vec<Value> = choices.into_iter().map(select).collect();
        let jump = V::jump().edge(rw.target(yes), &arguments);
        rw.build(jump);
        rw.erase(branch);
        true
    }
}
