//! Simplifies a function's control flow, and keeps it structured if it was.
//!
//! A construct is *dissolved* by dropping its merge instruction, which is allowed once nothing depends on its being a
//! construct. Code never moves across a point of reconvergence unless it is free of convergent ops.

mod arguments;
mod blocks;
mod branches;
mod convergence;
mod dissolve;
mod select;
mod trips;
mod unroll;

use std::cell::OnceCell;

use smallvec::SmallVec;
use spirula::{BlockId, Body, Edge, NewOp, OpId, Rewriter, Traits, Value};
use spirula_spirv::cfg::{self, Constructs};
use spirula_spirv::{SelectionControl, keys, ops};

pub(crate) use arguments::simplify_arguments;
pub(crate) use branches::propagate_conditions;
pub(crate) use unroll::Unroller;

/// What kind of control flow a function has. The passes keep it so.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Shape {
    /// Every choice is the header of a construct, or a break or continue.
    Structured,
    /// Any graph, with no merge instructions, as in a kernel.
    Free,
    /// Something else, which is left as it is.
    Irregular,
}

impl Shape {
    /// Flattens the function, erases its unreachable code, and tells its shape.
    pub(crate) fn settle(body: &mut Body) -> Self {
        spirula_spirv::flatten_regions(body);
        let is_foreign = |op| {
            !body.edges(op).is_empty() && !matches!(body.kind(op), ops::BRANCH | ops::BRANCH_CONDITIONAL | ops::SWITCH)
        };
        let blocks = || body.blocks(body.root());
        let hints_loop = |op| body.prev_op(op).is_some_and(|op| body.kind(op) == ops::LOOP_CONTROL_INTEL);
        if blocks().any(|block| body.terminator(block).is_none_or(|op| is_foreign(op) || hints_loop(op))) {
            return Self::Irregular;
        }
        let has_merges = blocks().any(|block| cfg::merge_op(body, block).is_some());
        if has_merges && spirula_spirv::check_structure(body).is_err() {
            return Self::Irregular;
        }
        cfg::remove_unreachable_blocks(body);
        let is_orderly = |block| {
            let heads_selection = cfg::merge_op(body, block).is_some_and(|op| body.kind(op) == ops::SELECTION_MERGE);
            heads_selection || body.successors(block).filter(|&next| !is_exit(body, next)).count() <= 1
        };
        match has_merges {
            false => Self::Free,
            true if body.blocks(body.root()).all(is_orderly) => Self::Structured,
            true => Self::Irregular,
        }
    }
}

/// Which of the simplifications to make.
#[derive(Clone, Copy, Default)]
pub(crate) struct Steps {
    pub fold_branches: bool,
    pub merge_blocks: bool,
    pub convert_ifs: bool,
}

impl Steps {
    pub(crate) const ALL: Self = Self { fold_branches: true, merge_blocks: true, convert_ifs: true };
}

/// One sweep from the inner constructs to the outer ones.
pub(crate) fn simplify(rw: &mut Rewriter, shape: Shape, steps: Steps) {
    if shape == Shape::Irregular || rw.blocks(rw.root()).nth(1).is_none() {
        return;
    }
    let mut constructs = Constructs::new(rw);
    if steps.fold_branches && branches::fold(rw, &constructs) {
        cfg::remove_unreachable_blocks(rw);
        constructs = Constructs::new(rw);
    }
    let mut sweep =
        Sweep { constructs: &constructs, shape, left_unreachable: false, observes_convergence: OnceCell::new() };
    for &block in constructs.order().iter().rev() {
        if rw.block_region(block).is_none() {
            continue;
        }
        if rw.successors(block).nth(1).is_some() {
            if steps.merge_blocks || steps.convert_ifs {
                let arms: SmallVec<[BlockId; 4]> = rw.successors(block).filter(|&arm| is_arm(rw, arm)).collect();
                arms.into_iter().for_each(|arm| sweep.absorb_successors(rw, arm));
            }
            if steps.merge_blocks {
                sweep.gather_breaks(rw, block);
            }
            if steps.convert_ifs {
                sweep.convert_if(rw, block);
            }
            if steps.merge_blocks {
                sweep.skip_empty_arms(rw, block);
            }
        }
        sweep.dissolve(rw, block);
    }
    if steps.merge_blocks {
        constructs.order().iter().for_each(|&block| sweep.absorb_successors(rw, block));
    }
    if sweep.left_unreachable {
        cfg::remove_unreachable_blocks(rw);
    }
}

/// The state of [`simplify`]. It makes no block, so the order of those that are left holds throughout.
struct Sweep<'a> {
    constructs: &'a Constructs,
    shape: Shape,
    left_unreachable: bool,
    observes_convergence: OnceCell<bool>,
}

/// The edge by which a merge instruction of another block names this one.
fn label(body: &Body, block: BlockId) -> Option<Edge> {
    let mut labels = body.references(block).take_while(|&edge| body.has(body.edge_op(edge), Traits::LABELS));
    labels.find(|&edge| source(body, edge) != Some(block))
}

/// Whether the block is a merge block or a continue target.
fn is_exit(body: &Body, block: BlockId) -> bool {
    label(body, block).is_some()
}

/// Whether one edge leads to the block, and nothing else names it.
fn is_arm(body: &Body, block: BlockId) -> bool {
    let mut edges = body.references(block);
    edges.next().is_some_and(|edge| !body.has(body.edge_op(edge), Traits::LABELS)) && edges.next().is_none()
}

/// The edge of a block that ends in `spirv.Branch`.
fn jump(body: &Body, block: BlockId) -> Option<Edge> {
    body.last_op(block).filter(|&op| body.kind(op) == ops::BRANCH).map(|op| body.edges(op)[0])
}

/// The edges into a block, without the back edge if it is a loop header.
fn entering(body: &Body, constructs: &Constructs, block: BlockId) -> impl Iterator<Item = Edge> {
    let place = constructs.place(block);
    body.incoming(block).filter(move |&edge| source(body, edge).and_then(|from| constructs.place(from)) < place)
}

fn source(body: &Body, edge: Edge) -> Option<BlockId> {
    body.parent_block(body.edge_op(edge))
}

/// Puts a `spirv.Branch` in place of a terminator.
pub(crate) fn branch_instead(rw: &mut Rewriter, old: OpId, target: BlockId, args: &[Value]) {
    let new = NewOp::new(ops::BRANCH).attr(keys::BLOCK_NAMES, rw.attr(old, keys::BLOCK_NAMES));
    let new = new.attr(keys::LINE, rw.attr(old, keys::LINE)).edge(target, args);
    rw.before(old).build(new);
    rw.erase(old);
}

/// Makes a terminator take this edge of its own always.
fn take_edge(rw: &mut Rewriter, edge: Edge) {
    let (old, target, args) =
        (rw.edge_op(edge), rw.target(edge), SmallVec::<[Value; 8]>::from_slice(rw.edge_args(edge)));
    branch_instead(rw, old, target, &args);
}

/// Whether the header's `selection_control` has this bit.
fn asks(body: &Body, header: BlockId, wish: SelectionControl) -> bool {
    let control = cfg::merge_op(body, header).and_then(|op| body.attr(op, "selection_control"));
    control.and_then(|control| SelectionControl::of(body.cx(), control)).is_some_and(|c| c.contains(wish))
}
