//! Unrolls loops whose number of trips is known. A loop that never comes round again is the case of one trip.
//!
//! The loop becomes a switch that its breaks leave, around one switch for each trip that its continues leave. A break
//! cannot cross the inner switch, so a loop with breaks is unrolled only if the inner switches will dissolve.

use spirula::{BlockId, Body, Edge, Mapping, OpId, Point, Rewriter};
use spirula_spirv::cfg::{self, Constructs};
use spirula_spirv::{LoopControl, is_debug_info, ops};

use super::dissolve::Spine;
use super::trips::Trip;
use super::{Shape, Steps, entering, source, take_edge};

/// The most trips, and the most instructions in all of them, where the loop asks to be unrolled.
const ASKED_TRIPS: usize = 1024;
const ASKED_SIZE: usize = 1 << 16;
/// The most trips where it does not.
const TRIPS: usize = 32;
/// A function of more ops than this grows no further.
const FUNCTION_SIZE: usize = 1 << 20;

/// Unrolls the innermost loops that can be, and tells whether there were any.
pub(crate) fn unroll_loops(rw: &mut Rewriter, shape: Shape) -> bool {
    if shape != Shape::Structured || rw.blocks(rw.root()).all(|block| cfg::continue_target(rw, block).is_none()) {
        return false;
    }
    let constructs = Constructs::new(rw);
    // The place of the last loop that was unrolled. The blocks of a loop around it are no longer known.
    let mut unrolled = None;
    for (place, &header) in constructs.order().iter().enumerate().rev() {
        let Some(found) = Loop::at(rw, &constructs, header) else { continue };
        if unrolled.is_none_or(|inner| place + found.blocks.len() <= inner)
            && let Some(plan) = found.plan(rw, &constructs)
            && (!plan.has_breaks || cfg::export_values(rw, found.blocks, found.merge))
        {
            found.unroll(rw, &plan);
            unrolled = Some(place);
        }
    }
    if unrolled.is_some() {
        cfg::remove_unreachable_blocks(rw);
        super::simplify(rw, shape, Steps { merge_blocks: true, ..Steps::default() });
    }
    unrolled.is_some()
}

struct Loop<'a> {
    header: BlockId,
    merge: BlockId,
    continue_target: BlockId,
    back_edge: Edge,
    blocks: &'a [BlockId],
}

struct Plan {
    /// How often the header runs.
    trips: usize,
    /// The edge that every trip passes by and the last one takes; none if no trip gets to the back edge.
    exit: Option<Edge>,
    has_breaks: bool,
}

impl<'a> Loop<'a> {
    fn at(body: &Body, constructs: &'a Constructs, header: BlockId) -> Option<Self> {
        let (continue_target, merge) = (cfg::continue_target(body, header)?, cfg::merge_block(body, header)?);
        let is_back =
            |&edge: &Edge| source(body, edge).and_then(|from| constructs.place(from)) >= constructs.place(header);
        let mut back_edges = body.incoming(header).filter(is_back);
        let back_edge = back_edges.next().filter(|_| back_edges.next().is_none())?;
        Some(Self { header, merge, continue_target, back_edge, blocks: constructs.between(header, merge) })
    }

    fn plan(&self, rw: &Rewriter, constructs: &Constructs) -> Option<Plan> {
        let control = cfg::merge_op(rw, self.header).and_then(|op| rw.attr(op, "loop_control"));
        let control = control.and_then(|control| LoopControl::of(rw.cx(), control)).unwrap_or(LoopControl::None);
        let is_asked = control.contains(LoopControl::Unroll) && !control.contains(LoopControl::PartialCount);
        if control.contains(LoopControl::DontUnroll) {
            return None;
        }
        let spine = Spine::after(rw, constructs, self.header, self.continue_target);
        let continues = || entering(rw, constructs, self.continue_target);
        let has_nested_continues = continues().count() > spine.exits;
        let passed = self.passed_by_every_trip(rw, constructs, &spine, has_nested_continues);
        let (trips, exit) = if self.continue_target != self.header && continues().next().is_none() {
            (1, None)
        } else {
            let exits = passed.iter().filter_map(|&block| self.exit_of(rw, block));
            let limit = if is_asked { ASKED_TRIPS } else { TRIPS };
            let counted = exits.filter_map(|exit| Some((self.count_trips(rw, constructs, exit, limit)?, Some(exit))));
            counted.min_by_key(|&(trips, _)| trips)?
        };
        let breaks = || entering(rw, constructs, self.merge).filter(|&edge| Some(edge) != exit);
        let has_breaks = breaks().next().is_some();
        let is_in_switch = |edge| {
            let around = std::iter::successors(source(rw, edge), |&block| constructs.around(block));
            let mut headers = around.take_while(|&block| block != self.header).filter_map(|block| rw.last_op(block));
            headers.any(|op| rw.kind(op) == ops::SWITCH)
        };
        if has_breaks && has_nested_continues || breaks().chain(continues()).any(is_in_switch) {
            return None;
        }
        let plan = Plan { trips, exit, has_breaks };
        let (rolled, unrolled) = self.sizes(rw, constructs, &plan);
        let may_grow = is_asked && unrolled <= ASKED_SIZE && rw.op_count() <= FUNCTION_SIZE;
        (trips == 1 || unrolled <= rolled || may_grow).then_some(plan)
    }

    /// Blocks that control cannot avoid on its way from the header to the back edge.
    fn passed_by_every_trip(
        &self,
        body: &Body,
        constructs: &Constructs,
        spine: &Spine,
        has_nested: bool,
    ) -> Vec<BlockId> {
        let mut passed = vec![self.header];
        if spine.fork != Some(self.header) {
            let may_skip =
                |&block: &BlockId| has_nested && cfg::merge_op(body, block).is_some() || Some(block) == spine.fork;
            passed.extend(spine.blocks.iter().take_while(|block| !may_skip(block)));
        }
        let place = |block| constructs.place(block);
        passed.extend(source(body, self.back_edge).filter(|&latch| place(latch) >= place(self.continue_target)));
        passed.dedup();
        passed
    }

    /// The edge of a conditional branch that leaves the loop, if its other edge does not.
    fn exit_of(&self, body: &Body, block: BlockId) -> Option<Edge> {
        let is_selection = block != self.header && cfg::merge_op(body, block).is_some();
        let branch = body.last_op(block).filter(|&op| body.kind(op) == ops::BRANCH_CONDITIONAL && !is_selection)?;
        let mut exits = body.edges(branch).iter().copied().filter(|&edge| body.target(edge) == self.merge);
        exits.next().filter(|_| exits.next().is_none())
    }

    fn first_trip<'v>(&self, rw: &'v Rewriter, constructs: &Constructs) -> Trip<'v> {
        Trip::first(rw.view(), &entering(rw, constructs, self.header).collect::<Vec<_>>(), self.header)
    }

    fn count_trips(&self, rw: &Rewriter, constructs: &Constructs, exit: Edge, limit: usize) -> Option<usize> {
        let (branch, mut trip) = (rw.edge_op(exit), self.first_trip(rw, constructs));
        for count in 1..=limit + 1 {
            if trip.value(rw.operand(branch, 0))?.as_bool()? == (rw.edges(branch)[0] == exit) {
                return Some(count);
            }
            trip.advance(self.back_edge);
        }
        None
    }

    /// The instructions of the loop, and about how many are left of its trips once they are folded.
    fn sizes(&self, rw: &Rewriter, constructs: &Constructs, plan: &Plan) -> (usize, usize) {
        let mut trip = self.first_trip(rw, constructs);
        trip.advance(self.back_edge);
        let test = plan.exit.and_then(|exit| source(rw, exit));
        let (mut rolled, mut each, mut last) = (0, 0, 0);
        for &block in self.blocks {
            let is_code = |&op: &OpId| !cfg::is_global(rw, op) && !is_debug_info(rw, op);
            let stays = |&op: &OpId| rw.results(op).next().is_none_or(|value| trip.value(value).is_none());
            let (frame, code) = (1 + rw.args(block).len(), || rw.ops(block).filter(is_code));
            rolled += frame + code().count();
            each += frame + code().filter(stays).count();
            // What joins the header, the body, the continue construct and the next trip goes.
            each -= match block {
                _ if block == self.header => frame + 2,
                _ if block == self.continue_target && rw.incoming(block).nth(1).is_none() => frame + 1,
                _ => 0,
            };
            if Some(block) == test {
                last = each;
            }
        }
        let passes_test = test.is_some_and(|test| {
            Some(test) != source(rw, self.back_edge) && rw.successors(test).all(|to| to != self.continue_target)
        });
        let each = each.saturating_sub(if passes_test { 2 } else { 0 });
        let around = if plan.has_breaks { 3 + rw.args(self.merge).len() } else { 0 };
        (rolled + 2 + rw.args(self.merge).len(), (plan.trips - 1) * each + last.min(each) + around)
    }

    fn unroll(&self, rw: &mut Rewriter, plan: &Plan) {
        let (blocks, mut link) = self.open(rw);
        let (root, first) = (rw.root(), blocks[0]);
        let place_of = |rw: &Rewriter, edge| {
            (source(rw, edge), rw.edges(rw.edge_op(edge)).iter().position(|&other| other == edge))
        };
        let (back_edge, exit) = (place_of(rw, self.back_edge), plan.exit.map(|exit| place_of(rw, exit)));
        for _ in 1..plan.trips {
            let mut mapping = Mapping::default();
            rw.clone_blocks(None, &blocks, root, Some(first), &mut mapping);
            let edge_at = |rw: &Rewriter, (block, index): (Option<BlockId>, Option<usize>)| {
                rw.edges(rw.last_op(mapping.block(block?))?).get(index?).copied()
            };
            let staying = exit.and_then(|(block, index)| edge_at(rw, (block, Some(1 - index?))));
            staying.into_iter().for_each(|edge| take_edge(rw, edge));
            let back_edge =
                if exit.is_some_and(|exit| exit.0 == back_edge.0) { (back_edge.0, Some(0)) } else { back_edge };
            rw.set_target(link, mapping.block(first));
            link = edge_at(rw, back_edge).expect("a copy of a loop has its back edge");
        }
        rw.set_target(link, first);
        plan.exit.into_iter().for_each(|exit| take_edge(rw, exit));
    }

    /// Makes the header the outer switch. Gives the blocks of one trip, the first of which the back edge now leads to,
    /// and the edge into them.
    fn open(&self, rw: &mut Rewriter) -> (Vec<BlockId>, Edge) {
        let (header, root) = (self.header, rw.root());
        let entry = rw.entry(root).expect("a function with a loop has a block");
        let code = self.blocks.iter().flat_map(|&block| rw.ops(block));
        for op in code.filter(|&op| cfg::is_global(rw, op)).collect::<Vec<_>>() {
            rw.move_op(op, Point::Start(entry));
        }
        cfg::merge_op(rw, header).into_iter().for_each(|op| rw.erase(op));
        let first_op = rw.first_op(header).expect("a block has a terminator");
        let (mut blocks, outer_args) = (vec![rw.split_block(first_op)], rw.args(header).to_vec());
        if self.continue_target != header {
            let inner = rw.new_block();
            rw.move_block(inner, root, Some(blocks[0]));
            cfg::open_breakable(rw, inner, blocks[0], self.continue_target);
            blocks.insert(0, inner);
        }
        for &arg in &outer_args {
            let (ty, loc) = (rw.ty(arg), rw.value_loc(arg));
            let carried = rw.add_arg(blocks[0], ty, loc);
            rw.replace_uses(arg, carried);
        }
        rw.set_target(self.back_edge, blocks[0]);
        cfg::open_breakable(rw, header, blocks[0], self.merge);
        let link = rw.edges(rw.last_op(header).expect("a switch was just built"))[0];
        rw.set_edge_args(link, &outer_args);
        blocks.extend(&self.blocks[1..]);
        (blocks, link)
    }
}
