//! Brings a function's control flow into the form that a binary can hold: flat, with one value for each phi and
//! predecessor, and with each block after its dominators.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spirula::analysis::Cfg;
use spirula::{BlockId, Body, Edge, NewOp, OpId, Point, Result, Traits};

use crate::cfg::{Constructs, localize_handles};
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
                ops::SAMPLED_IMAGE => needs_mending |= is_used_elsewhere(body, op),
                _ if body.edges(op).is_empty() => {}
                _ => needs_mending |= is_stray_merge(body, op) || !ambiguous_edges(body, op, version).is_empty(),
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
        for edges in ambiguous_edges(&body, branch, version) {
            separate(&mut body, branch, &edges);
        }
    }
    localize_handles(&mut body);
    body
}

/// Whether a `spirv.SampledImage` is used in another block than its own, which SPIR-V forbids.
fn is_used_elsewhere(body: &Body, op: OpId) -> bool {
    body.users(body.result(op, 0)).any(|user| body.parent_block(user) != body.parent_block(op))
}

/// Whether this is a merge instruction that does not stand directly before its branch.
fn is_stray_merge(body: &Body, op: OpId) -> bool {
    body.has(op, Traits::LABELS) && body.next_op(op).is_some_and(|next| body.next_op(next).is_some())
}

/// The groups of a branch's edges that lead to one block with different arguments, each edge with its position. A phi
/// has one value for each predecessor, so it cannot tell such edges apart.
#[inline]
fn ambiguous_edges(body: &Body, branch: OpId, version: Version) -> Vec<Vec<(usize, Edge)>> {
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

/// Splits a group of [`ambiguous_edges`], so that each reaches its target from a block of its own.
fn separate(body: &mut Body, branch: OpId, edges: &[(usize, Edge)]) {
    let (_, first) = edges[0];
    let loc = body.loc(branch);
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

/// The blocks in an order in which each follows its dominators.
///
/// Their own order is kept if it will do. Next best is the structured order, which keeps each construct together. Merge
/// instructions that make no sense can spoil that one, and then plain reverse post order is left.
fn block_order(body: &Body) -> Vec<BlockId> {
    let given: Vec<BlockId> = body.blocks(body.root()).collect();
    if follows_dominators(body, &given) {
        return given;
    }
    let structured = with_unreached_blocks(body, Constructs::new(body).order().to_vec());
    if follows_dominators(body, &structured) {
        return structured;
    }
    let cfg = Cfg::new(body, body.root());
    with_unreached_blocks(body, cfg.graph().reverse_post_order().into_iter().map(|node| cfg.block(node)).collect())
}

/// Appends the blocks that `order` lacks.
fn with_unreached_blocks(body: &Body, mut order: Vec<BlockId>) -> Vec<BlockId> {
    let mut is_listed = vec![false; body.block_bound()];
    for block in &order {
        is_listed[block.index()] = true;
    }
    order.extend(body.blocks(body.root()).filter(|block| !is_listed[block.index()]));
    order
}

/// Whether each reachable block has a reachable predecessor earlier in the order. Then its dominators are earlier too.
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
