//! Brings a function's control flow into the form that a binary can hold: flat, with one value for each phi and
//! predecessor, and with each block after its dominators.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spirula::{BlockId, Body, Edge, Mapping, NewOp, OpId, Point, Result, Traits, Use};

use crate::{SelectionControl, Version, check_structure, constant, flatten_regions, ops};

/// A function whose control flow can be written as it is.
pub(super) struct Prepared<'a> {
    pub body: Cow<'a, Body>,
    /// The blocks, each after its dominators.
    pub order: Vec<BlockId>,
    /// The ops that must come first in the binary.
    pub variables: Vec<OpId>,
}

impl<'a> Prepared<'a> {
    /// The body is copied only if it must be mended.
    pub(super) fn new(module: &'a Body, op: OpId, version: Version) -> Result<Self> {
        let body = module.inner(op).ok_or_else(|| module.error(op, "has no body"))?;
        let (mut variables, mut needs_mending) = (Vec::new(), false);
        for op in body.walk() {
            match body.kind(op) {
                ops::VARIABLE | ops::UNTYPED_VARIABLE_KHR => variables.push(op),
                ops::SELECTION | ops::LOOP => needs_mending = true,
                ops::SAMPLED_IMAGE => needs_mending |= far_uses(body, op).next().is_some(),
                _ if body.edges(op).is_empty() => {}
                _ => needs_mending |= is_stray_merge(body, op) || !clashes(body, op, version).is_empty(),
            }
        }
        let body = if needs_mending { Cow::Owned(mended(body, version)) } else { Cow::Borrowed(body) };
        Ok(Self { order: block_order(&body), body, variables })
    }

    pub(super) fn check_structure(&self) -> Result<()> {
        let branches = self.order.iter().any(|&block| self.body.successors(block).next().is_some());
        if branches { check_structure(&self.body) } else { Ok(()) }
    }
}

/// A copy of the body, in which its ops keep their handles.
fn mended(body: &Body, version: Version) -> Body {
    let mut body = body.clone();
    flatten_regions(&mut body);
    for op in body.walk().filter(|&op| is_stray_merge(&body, op)).collect::<Vec<_>>() {
        if let Some(branch) = body.parent_block(op).and_then(|block| body.last_op(block)) {
            body.move_op(op, Point::Before(branch));
        }
    }
    for branch in body.walk().collect::<Vec<_>>() {
        for edges in clashes(&body, branch, version) {
            separate(&mut body, branch, &edges);
        }
    }
    for op in body.walk().collect::<Vec<_>>() {
        far_uses(&body, op).collect::<Vec<_>>().into_iter().for_each(|at| repeat_before(&mut body, op, at));
    }
    body
}

/// The uses of an `OpSampledImage` in other blocks than its own, which SPIR-V forbids.
fn far_uses(body: &Body, op: OpId) -> impl Iterator<Item = Use> {
    let uses = (body.kind(op) == ops::SAMPLED_IMAGE).then(|| body.uses(body.result(op, 0))).into_iter().flatten();
    uses.filter(move |&at| body.as_operand(at).is_some() && body.parent_block(body.user(at)) != body.parent_block(op))
}

fn repeat_before(body: &mut Body, op: OpId, at: Use) {
    let copy = body.clone_op(None, op, Point::Before(body.user(at)), &mut Mapping::default());
    body.set_use(at, body.result(copy, 0));
}

/// Whether this is a merge instruction that other ops have come between and its branch.
fn is_stray_merge(body: &Body, op: OpId) -> bool {
    body.has(op, Traits::LABELS) && body.next_op(op).is_some_and(|next| body.next_op(next).is_some())
}

/// The groups of a branch's edges that reach one block in a way that SPIR-V cannot say, with their positions.
#[inline]
fn clashes(body: &Body, branch: OpId, version: Version) -> Vec<Vec<(usize, Edge)>> {
    let differ = |a: Edge, b: Edge| body.edge_args(a) != body.edge_args(b);
    match (body.kind(branch), body.edges(branch)) {
        // From 1.6 on, the two targets must differ.
        (ops::BRANCH_CONDITIONAL, &[a, b])
            if body.target(a) == body.target(b) && (differ(a, b) || version >= Version::V1_6) =>
        {
            vec![vec![(0, a), (1, b)]]
        }
        (ops::SWITCH, edges) => {
            let mut passing: Vec<_> = edges.iter().copied().enumerate().collect();
            passing.retain(|&(_, edge)| !body.edge_args(edge).is_empty());
            passing.sort_by_key(|&(_, edge)| body.target(edge));
            let groups = passing.chunk_by(|a, b| body.target(a.1) == body.target(b.1));
            groups.filter(|group| group.iter().any(|other| differ(group[0].1, other.1))).map(Vec::from).collect()
        }
        _ => Vec::new(),
    }
}

fn separate(body: &mut Body, branch: OpId, edges: &[(usize, Edge)]) {
    let (first, loc) = (edges[0].1, body.loc(branch));
    let jump = |target, args: &[_]| NewOp::new(ops::BRANCH).edge(target, args).loc(loc);
    let is_switch = body.kind(branch) == ops::SWITCH;
    if !is_switch && body.prev_op(branch).is_some_and(|merge| body.kind(merge) == ops::SELECTION_MERGE) {
        let landing = body.append_block(body.root(), &[]);
        body.create(Point::End(landing), jump(body.target(first), body.edge_args(first)));
        return retarget(body, first, landing);
    }
    if edges.iter().any(|&(_, edge)| body.edge_args(edge) != body.edge_args(first)) {
        let chooser = choose_arguments(body, branch, edges);
        edges.iter().for_each(|&(_, edge)| retarget(body, edge, chooser));
    }
    if !is_switch {
        body.create(Point::Before(branch), jump(body.target(first), body.edge_args(first)));
        body.erase(branch);
    }
}

fn retarget(body: &mut Body, edge: Edge, block: BlockId) {
    body.set_target(edge, block);
    body.set_edge_args(edge, &[]);
}

/// Builds a selection that repeats the branch's choice among `edges`, and then takes their one way to the target.
/// It is closed in itself, so the constructs around it stay valid. Returns its header.
fn choose_arguments(body: &mut Body, branch: OpId, edges: &[(usize, Edge)]) -> BlockId {
    let (cx, loc, target) = (&body.cx().clone(), body.loc(branch), body.target(edges[0].1));
    let types: Vec<_> = body.args(target).iter().map(|&arg| body.ty(arg)).collect();
    let (header, join) = (body.append_block(body.root(), &[]), body.append_block(body.root(), &types));
    body.create(Point::End(join), NewOp::new(ops::BRANCH).edge(target, body.args(join)).loc(loc));

    let mut choice = NewOp::new(body.kind(branch)).attrs(body.attrs(branch)).operands(body.operands(branch)).loc(loc);
    let mut landings = FxHashMap::default();
    for &(_, edge) in edges {
        let landing = *landings.entry(body.edge_args(edge).to_vec()).or_insert_with_key(|args| {
            let landing = body.append_block(body.root(), &[]);
            body.create(Point::End(landing), NewOp::new(ops::BRANCH).edge(join, args).loc(loc));
            landing
        });
        choice = choice.edge(landing, &[]);
    }
    // The first edge becomes the default, and the others keep their literals.
    if let Some((literals, ty)) = body.attr(branch, "literals").and_then(|literals| Some((literals, literals.ty(cx)?)))
    {
        let kept: Vec<_> =
            edges[1..].iter().filter_map(|edge| constant::element(cx, literals, ty, edge.0 - 1)).collect();
        let ty = cx.vector_type(&[kept.len() as i64], ty.element(cx));
        choice = choice.attr("literals", constant::composite(cx, ty, &kept));
    }
    let merge = NewOp::new(ops::SELECTION_MERGE).attr("selection_control", SelectionControl::None.attr(cx));
    body.create(Point::End(header), merge.edge(join, &[]).loc(loc));
    body.create(Point::End(header), choice);
    header
}

/// The blocks in an order in which each follows its dominators: their own order, if that is one.
fn block_order(body: &Body) -> Vec<BlockId> {
    let mut order: Vec<BlockId> = body.blocks(body.root()).collect();
    for follow_merges in [true, false] {
        if follows_dominators(body, &order) {
            break;
        }
        order = reverse_post_order(body, follow_merges);
    }
    order
}

/// If every reachable block has a reachable predecessor before it, then so are all its dominators.
fn follows_dominators(body: &Body, order: &[BlockId]) -> bool {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Ahead,
        Reached,
        PassedOver,
    }
    let mut states = vec![State::Ahead; body.block_bound()];
    for (position, &block) in order.iter().enumerate() {
        if position > 0 && states[block.index()] != State::Reached {
            states[block.index()] = State::PassedOver;
            continue;
        }
        for next in body.successors(block) {
            if std::mem::replace(&mut states[next.index()], State::Reached) == State::PassedOver {
                return false;
            }
        }
    }
    true
}

/// With `follow_merges`, each construct is kept together, before its merge block. What is not reached comes last.
fn reverse_post_order(body: &Body, follow_merges: bool) -> Vec<BlockId> {
    let (mut order, mut seen) = (Vec::new(), vec![false; body.block_bound()]);
    let mut pending = Vec::from_iter(body.entry(body.root()).map(|entry| (entry, false)));
    while let Some((block, is_finished)) = pending.pop() {
        if is_finished {
            order.push(block);
        } else if !std::mem::replace(&mut seen[block.index()], true) {
            pending.push((block, true));
            let merge = body.last_op(block).and_then(|branch| body.prev_op(branch)).filter(|_| follow_merges);
            let named =
                merge.into_iter().flat_map(|merge| body.edges(merge).iter().rev()).map(|&edge| body.target(edge));
            pending.extend(body.successors(block).chain(named).map(|next| (next, false)));
        }
    }
    order.reverse();
    order.extend(body.blocks(body.root()).filter(|block| !seen[block.index()]));
    order
}
