//! Unrolls loops whose number of trips is known. A loop that never comes round again is the case of one trip.
//!
//! The loop becomes a switch that its breaks leave, around one switch for each trip that its continues leave. A break
//! cannot cross the inner switch, so a loop with breaks is unrolled only if the inner switches will dissolve.

use rustc_hash::FxHashSet;
use spirula::{BlockId, Body, Edge, Mapping, OpId, Point, Rewriter, View, eval};
use spirula_spirv::cfg::{self, Constructs};
use spirula_spirv::{
    Capability, LoopControl, PointerType, StorageClass, build, declares, is_access_chain, is_debug_info, keys, ops,
};

use super::dissolve::Spine;
use super::trips::Trip;
use super::{Shape, Steps, entering, source, take_edge};
use crate::hlsl::{Legalizing, Resources, has_variable_offset};

/// The most trips of a loop that asks to be unrolled, or must be.
const ASKED_TRIPS: usize = 1024;
/// The most trips of a loop that does not.
const TRIPS: usize = 32;
/// By default a function may grow to this many instructions, or to [`GROWTH_FACTOR`] times its size if that is more.
const SMALL_FUNCTION: usize = 1000;
const GROWTH_FACTOR: usize = 4;
/// The most instructions of a function whose loop must be unrolled for it to be valid.
const LEGALIZED_FUNCTION: usize = 1 << 20;

/// Unrolls the loops of one function, within one limit on its size however often it is run.
pub(crate) struct Unroller {
    /// The most instructions that the function may grow to. If `None`, it follows from the size at the first run.
    pub size_limit: Option<usize>,
    /// Whether the copies will be folded, so that a loop that then gets smaller needs no room to grow.
    pub folds_afterwards: bool,
}

impl Unroller {
    /// Unrolls the innermost loops that can be, and tells whether there were any.
    pub(crate) fn run(&mut self, rw: &mut Rewriter, shape: Shape) -> bool {
        if shape != Shape::Structured || rw.blocks(rw.root()).all(|block| cfg::continue_target(rw, block).is_none()) {
            return false;
        }
        let constructs = Constructs::new(rw);
        let depths = constructs.depths();
        let mut size: usize = constructs.order().iter().map(|&block| instruction_count(rw, block)).sum();
        let limit = *self.size_limit.get_or_insert(SMALL_FUNCTION.max(GROWTH_FACTOR * size));
        // The place of the last loop that was unrolled. The blocks of a loop around it are no longer known.
        let mut last_unrolled = None;
        for (place, &header) in constructs.order().iter().enumerate().rev() {
            let Some(found) = Loop::at(rw, &constructs, header) else { continue };
            if last_unrolled.is_some_and(|inner| inner < place + found.blocks.len()) {
                continue;
            }
            let is_illegal = rw.view().setting::<Legalizing>().is_some_and(|legalizing| {
                found.any_op(rw, picks_local_handle)
                    || legalizing.checks_offsets && found.any_op(rw, has_variable_offset)
            });
            let Some(plan) = found.plan(rw, &constructs, is_illegal) else { continue };
            // The switch around each trip is one more level.
            if found.blocks.iter().any(|block| depths[block.index()] >= cfg::MAX_NESTING) {
                continue;
            }
            let sizes = found.sizes(rw, &constructs, &plan);
            let shrinks = plan.trips == 1 || sizes.folded <= sizes.rolled;
            let is_free = plan.trips == 1 || shrinks && self.folds_afterwards;
            let growth = if is_free { 0 } else { sizes.copied.saturating_sub(sizes.rolled) };
            let is_needed = is_illegal
                || plan.is_asked
                    && !declares(rw.view(), &[Capability::Addresses])
                    && found.any_op(rw, picks_local_handle);
            let is_chosen = if is_needed {
                size + growth <= LEGALIZED_FUNCTION
            } else {
                // Whether a loop fits depends on unrelated code, which an `Invariant` output must not.
                let feeds_invariant = found.any_op(rw, |body, op| body.attr(op, keys::FEEDS_INVARIANT).is_some());
                (plan.is_asked || shrinks) && (growth == 0 || size + growth <= limit) && !feeds_invariant
            };
            if is_chosen && (!plan.has_breaks || found.form_lcssa(rw)) {
                found.unroll(rw, &plan);
                size += growth;
                last_unrolled = Some(place);
            }
        }
        if last_unrolled.is_some() {
            cfg::remove_unreachable_blocks(rw);
            super::simplify(rw, shape, Steps { merge_blocks: true, ..Steps::default() });
        }
        last_unrolled.is_some()
    }
}

/// The ops of a block that become instructions of the function in a binary.
fn code(body: &Body, block: BlockId) -> impl Iterator<Item = OpId> {
    body.ops(block).filter(|&op| !cfg::is_global(body, op) && !is_debug_info(body, op))
}

/// The label, the phis and the code of a block.
fn instruction_count(body: &Body, block: BlockId) -> usize {
    1 + body.args(block).len() + code(body, block).count()
}

/// Whether the op indexes a local array of images or samplers at run time. Compilers of HLSL write these, but Vulkan
/// has no such variables, and only constant indices let the array be split and promoted.
fn picks_local_handle(body: &Body, op: OpId) -> bool {
    let cx = body.cx();
    let is_local_handle = |pointer: PointerType| {
        pointer.storage_class() == StorageClass::Function && Resources::new(View::new(body)).is_in(pointer.pointee())
    };
    is_access_chain(body, op)
        && body.operands(op).iter().skip(1).any(|&index| eval::scalar_constant(body, index).is_none())
        && PointerType::of(cx, body.ty(body.operand(op, 0))).is_some_and(is_local_handle)
}

/// How many instructions a loop has.
struct Sizes {
    rolled: usize,
    /// Once it is unrolled, at most.
    copied: usize,
    /// Once it is unrolled and what is constant in each trip is folded, roughly.
    folded: usize,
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
    /// Whether an earlier trip may take that edge too, which is then a break.
    may_exit_early: bool,
    has_breaks: bool,
    has_nested_continues: bool,
    /// Whether the loop has the hint `Unroll`.
    is_asked: bool,
}

impl<'a> Loop<'a> {
    fn at(body: &Body, constructs: &'a Constructs, header: BlockId) -> Option<Self> {
        let continue_target = cfg::continue_target(body, header)?;
        let merge = cfg::merge_block(body, header)?;
        let is_back =
            |&edge: &Edge| source(body, edge).and_then(|from| constructs.place(from)) >= constructs.place(header);
        let mut back_edges = body.incoming(header).filter(is_back);
        let back_edge = back_edges.next().filter(|_| back_edges.next().is_none())?;
        Some(Self { header, merge, continue_target, back_edge, blocks: constructs.between(header, merge) })
    }

    /// `is_illegal` says that the module is invalid as long as the loop stays, which outweighs its hints.
    fn plan(&self, rw: &Rewriter, constructs: &Constructs, is_illegal: bool) -> Option<Plan> {
        let control = cfg::merge_op(rw, self.header).and_then(|op| rw.attr(op, "loop_control"));
        let control = control.and_then(|control| LoopControl::of(rw.cx(), control)).unwrap_or(LoopControl::None);
        let is_asked = control.contains(LoopControl::Unroll) && !control.contains(LoopControl::PartialCount);
        if control.contains(LoopControl::DontUnroll) && !is_illegal {
            return None;
        }
        let spine = Spine::after(rw, constructs, self.header, self.continue_target);
        let continues = || entering(rw, constructs, self.continue_target);
        let has_nested_continues = continues().count() > spine.exits;
        let passed = self.passed_by_every_trip(rw, constructs, &spine, has_nested_continues);
        let ((trips, may_exit_early), exit) = if self.continue_target != self.header && continues().next().is_none() {
            ((1, false), None)
        } else {
            let exits = passed.iter().filter_map(|&block| self.exit_of(rw, block));
            let limit = if is_asked || is_illegal { ASKED_TRIPS } else { TRIPS };
            let count = |exit| self.count_trips(rw, constructs, exit, limit, is_illegal);
            let counted = exits.filter_map(|exit| Some((count(exit)?, Some(exit))));
            counted.min_by_key(|&(trips, _)| trips)?
        };
        let breaks = || entering(rw, constructs, self.merge).filter(|&edge| may_exit_early || Some(edge) != exit);
        let has_breaks = breaks().next().is_some();
        let is_in_switch = |edge| {
            let around = std::iter::successors(source(rw, edge), |&block| constructs.around(block));
            let mut headers = around.take_while(|&block| block != self.header).filter_map(|block| rw.last_op(block));
            headers.any(|op| rw.kind(op) == ops::SWITCH)
        };
        if has_breaks && has_nested_continues || breaks().chain(continues()).any(is_in_switch) {
            return None;
        }
        Some(Plan { trips, exit, may_exit_early, has_breaks, has_nested_continues, is_asked })
    }

    /// The copies of the breaks will all lead to the merge block, so it must take the loop's values as arguments.
    fn form_lcssa(&self, rw: &mut Rewriter) -> bool {
        let inside: FxHashSet<BlockId> = self.blocks.iter().copied().collect();
        cfg::form_lcssa(rw, self.blocks, self.merge, |block| inside.contains(&block))
    }

    fn any_op(&self, body: &Body, test: fn(&Body, OpId) -> bool) -> bool {
        self.blocks.iter().flat_map(|&block| body.ops(block)).any(|op| test(body, op))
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

    /// The first trip that is known to take `exit`, and whether one before it may. Only `allows_doubt` lets that be so.
    fn count_trips(
        &self,
        rw: &Rewriter,
        constructs: &Constructs,
        exit: Edge,
        limit: usize,
        allows_doubt: bool,
    ) -> Option<(usize, bool)> {
        let branch = rw.edge_op(exit);
        let mut trip = self.first_trip(rw, constructs);
        trip.follow_only(rw.operand(branch, 0), self.back_edge);
        let mut may_exit_early = false;
        for count in 1..=limit + 1 {
            match trip.value(rw.operand(branch, 0)).and_then(|condition| condition.as_bool()) {
                Some(holds) if holds == (rw.edges(branch)[0] == exit) => return Some((count, may_exit_early)),
                Some(_) => {}
                None if allows_doubt => may_exit_early = true,
                None => return None,
            }
            trip.advance(self.back_edge);
        }
        None
    }

    fn sizes(&self, rw: &Rewriter, constructs: &Constructs, plan: &Plan) -> Sizes {
        let mut trip = self.first_trip(rw, constructs);
        trip.advance(self.back_edge);
        let test = plan.exit.and_then(|exit| source(rw, exit));
        // The instructions of the loop, of one copy, of one folded copy, and of the last copy, which ends at the test.
        let (mut rolled, mut copy, mut folded, mut last) = (0, 0, 0, 0);
        for &block in self.blocks {
            let count = instruction_count(rw, block);
            let is_constant = |&op: &OpId| rw.results(op).next().is_some_and(|value| trip.value(value).is_some());
            let constants = code(rw, block).filter(is_constant).count();
            // What joins the header, the body, the continue construct and the next trip goes.
            let label_and_phis = 1 + rw.args(block).len();
            let joints = if block == self.header {
                label_and_phis + 2
            } else if block == self.continue_target && rw.incoming(block).nth(1).is_none() {
                label_and_phis + 1
            } else {
                0
            };
            rolled += count;
            copy += count - joints;
            folded += count - joints - constants;
            if Some(block) == test {
                last = folded;
            }
        }
        // A test that is always passed loses its branch, and the label after it.
        let passes_test = test.is_some_and(|test| {
            Some(test) != source(rw, self.back_edge) && rw.successors(test).all(|to| to != self.continue_target)
        });
        let folded = folded.saturating_sub(if passes_test { 2 } else { 0 });
        // A switch that stays has a merge instruction, the switch itself and a label.
        let merge_phis = rw.args(self.merge).len();
        let outer_switch = if plan.has_breaks { 3 + merge_phis } else { 0 };
        let inner_switch = if plan.has_nested_continues { 3 } else { 0 };
        Sizes {
            rolled: rolled + 2 + merge_phis,
            copied: plan.trips * (copy + inner_switch) + outer_switch,
            folded: (plan.trips - 1) * folded + last.min(folded) + outer_switch,
        }
    }

    /// Chains a copy of the loop's blocks for each trip but the last, which runs the blocks themselves.
    fn unroll(&self, rw: &mut Rewriter, plan: &Plan) {
        let (blocks, mut link) = self.open(rw);
        let root = rw.root();
        let first = blocks[0];
        let holder = |edge| source(rw, edge).expect("an edge of a loop is in a block");
        let latch = holder(self.back_edge);
        // The block of the exit test, and which of its edges stays in the loop.
        let settled_exit = plan.exit.filter(|_| !plan.may_exit_early);
        let test = settled_exit.map(|exit| (holder(exit), usize::from(rw.edges(rw.edge_op(exit))[0] == exit)));
        for _ in 1..plan.trips {
            let mut mapping = Mapping::default();
            rw.clone_blocks(None, &blocks, root, Some(first), &mut mapping);
            let copied_end = |rw: &Rewriter, block| rw.last_op(mapping.block(block)).expect("a block has a terminator");
            if let Some((test, staying)) = test {
                take_edge(rw, rw.edges(copied_end(rw, test))[staying]);
            }
            rw.set_target(link, mapping.block(first));
            let is_back = |&edge: &Edge| rw.target(edge) == mapping.block(first);
            link = rw.edges(copied_end(rw, latch)).iter().copied().find(is_back).expect("a copy has its back edge");
        }
        rw.set_target(link, first);
        if let Some(exit) = plan.exit {
            take_edge(rw, exit);
        }
    }

    /// Makes the header the outer switch. Gives the blocks of one trip, the first of which the back edge now leads to,
    /// and the edge into them.
    fn open(&self, rw: &mut Rewriter) -> (Vec<BlockId>, Edge) {
        let header = self.header;
        let root = rw.root();
        let entry = rw.entry(root).expect("a function with a loop has a block");
        let code = self.blocks.iter().flat_map(|&block| rw.ops(block));
        for op in code.filter(|&op| cfg::is_global(rw, op)).collect::<Vec<_>>() {
            rw.move_op(op, Point::Start(entry));
        }
        if let Some(op) = cfg::merge_op(rw, header) {
            rw.erase(op);
        }
        let first_op = rw.first_op(header).expect("a block has a terminator");
        let mut blocks = vec![rw.split_block(first_op)];
        let outer_args = rw.args(header).to_vec();
        if self.continue_target != header {
            let inner = rw.new_block();
            rw.move_block(inner, root, Some(blocks[0]));
            build::single_case_switch(rw, inner, blocks[0], self.continue_target);
            blocks.insert(0, inner);
        }
        for &arg in &outer_args {
            let ty = rw.ty(arg);
            let loc = rw.value_loc(arg);
            let carried = rw.add_arg(blocks[0], ty, loc);
            rw.replace_uses(arg, carried);
        }
        rw.set_target(self.back_edge, blocks[0]);
        build::single_case_switch(rw, header, blocks[0], self.merge);
        let link = rw.edges(rw.last_op(header).expect("a switch was just built"))[0];
        rw.set_edge_args(link, &outer_args);
        blocks.extend(&self.blocks[1..]);
        (blocks, link)
    }
}
