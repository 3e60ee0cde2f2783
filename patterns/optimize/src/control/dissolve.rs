//! Drops the merge instruction of a selection that has only one way in.
//!
//! The *spine* of such a construct is the path of blocks that lie directly in it, stepping over the constructs nested
//! there. An edge to the merge block that leaves from the spine needs at most an `if`; any other needs a switch.

use smallvec::SmallVec;
use spirula::{BlockId, Body, Edge, OpId, Point, Rewriter};
use spirula_spirv::cfg::{self, Constructs};
use spirula_spirv::{SelectionControl, ops};

use super::{Sweep, asks, branch_instead, entering, is_exit, jump, label, source, take_edge};

#[derive(Default)]
pub(super) struct Spine {
    pub blocks: SmallVec<[BlockId; 8]>,
    /// How many edges lead from it to the merge block.
    pub exits: usize,
    /// The first block that chooses between the merge block and more of the spine.
    pub fork: Option<BlockId>,
}

impl Spine {
    /// Follows the spine from the edges of `from` until it ends or leaves.
    pub(super) fn after(body: &Body, constructs: &Constructs, from: BlockId, merge: BlockId) -> Self {
        Self::along(body, constructs, from, body.successors(from).collect(), merge)
    }

    fn along(
        body: &Body,
        constructs: &Constructs,
        mut from: BlockId,
        mut targets: SmallVec<[BlockId; 2]>,
        merge: BlockId,
    ) -> Self {
        let mut spine = Self::default();
        loop {
            let exits = targets.iter().filter(|&&target| target == merge).count();
            spine.exits += exits;
            let is_onward = |&to: &BlockId| constructs.place(to) > constructs.place(from) && !is_exit(body, to);
            let Some(mut block) = targets.iter().copied().find(is_onward) else { return spine };
            spine.fork = spine.fork.or((exits > 0).then_some(from));
            spine.blocks.push(block);
            while let Some(after) = cfg::merge_block(body, block) {
                block = after;
                spine.blocks.push(block);
            }
            (from, targets) = (block, body.successors(block).collect());
        }
    }
}

impl Sweep<'_> {
    pub(super) fn dissolve(&mut self, rw: &mut Rewriter, header: BlockId) {
        let mark = cfg::merge_op(rw, header).filter(|&op| rw.kind(op) == ops::SELECTION_MERGE);
        let (Some(mark), Some(merge), Some(end)) = (mark, cfg::merge_block(rw, header), rw.last_op(header)) else {
            return;
        };
        let leaves = |to| to != merge && is_exit(rw, to);
        match rw.kind(end) {
            ops::BRANCH => {}
            ops::SWITCH if rw.edges(end).len() == 1 => return self.dissolve_switch(rw, header, mark, merge),
            ops::BRANCH_CONDITIONAL if rw.successors(header).any(leaves) && !has_hint(rw, header) => {}
            _ => return,
        }
        let fork = Spine::after(rw, self.constructs, header, merge).fork;
        self.hand_over(rw, mark, fork);
    }

    /// Where every way through a selection breaks from a construct that runs once, leads the breaks through the
    /// selection's own merge block. They so become one break, from further out.
    pub(super) fn gather_breaks(&self, rw: &mut Rewriter, header: BlockId) -> Option<()> {
        let own = cfg::merge_block(rw, header).filter(|_| cfg::continue_target(rw, header).is_none())?;
        let end =
            rw.first_op(own).filter(|&op| rw.kind(op) == ops::UNREACHABLE && rw.incoming(own).next().is_none())?;
        let direct =
            self.constructs.between(header, own).iter().filter(|&&block| self.constructs.around(block) == Some(header));
        let runs_once = |outer| match cfg::continue_target(rw, outer) {
            Some(target) => rw.incoming(target).next().is_none(),
            None => rw.last_op(outer).is_some_and(|op| rw.kind(op) == ops::SWITCH && rw.edges(op).len() == 1),
        };
        let is_break = |&edge: &Edge| {
            let outer = label(rw, rw.target(edge)).and_then(|label| source(rw, label));
            outer.is_some_and(|outer| runs_once(outer) && cfg::merge_block(rw, outer) == Some(rw.target(edge)))
        };
        let jumps = direct.filter(|&&block| cfg::merge_op(rw, block).is_none()).filter_map(|&block| jump(rw, block));
        let mut breaks: Vec<Edge> = jumps.filter(is_break).collect();
        let target = rw.target(*breaks.first()?);
        breaks.retain(|&edge| rw.target(edge) == target);
        rw.retain_args(own, |_| false);
        let params: Vec<_> = rw.args(target).iter().map(|&arg| (rw.ty(arg), rw.value_loc(arg))).collect();
        let args: Vec<_> = params.into_iter().map(|(ty, loc)| rw.add_arg(own, ty, loc)).collect();
        breaks.into_iter().for_each(|edge| rw.set_target(edge, own));
        branch_instead(rw, end, target, &args);
        Some(())
    }

    /// Moves a merge instruction to the fork that still needs one, or erases it.
    fn hand_over(&mut self, rw: &mut Rewriter, mark: OpId, fork: Option<BlockId>) {
        match fork.and_then(|fork| rw.last_op(fork)) {
            Some(branch) => rw.move_op(mark, Point::Before(branch)),
            None => {
                self.left_unreachable |= rw.incoming(rw.target(rw.edges(mark)[0])).next().is_none();
                rw.erase(mark);
            }
        }
    }

    fn dissolve_switch(&mut self, rw: &mut Rewriter, header: BlockId, mark: OpId, merge: BlockId) {
        let spine = Spine::after(rw, self.constructs, header, merge);
        match entering(rw, self.constructs, merge).count().saturating_sub(spine.exits) {
            0 => self.hand_over(rw, mark, spine.fork),
            1 if let Some(label) = self.if_with_break(rw, &spine, merge) => {
                self.left_unreachable |= rw.incoming(rw.target(label)).next().is_none();
                rw.set_target(label, merge);
                rw.erase(mark);
            }
            _ => return,
        }
        if let Some(edge) = rw.last_op(header).map(|op| rw.edges(op)[0]) {
            take_edge(rw, edge);
        }
    }

    /// The label of the `if` that holds the switch's one nested break, if the rest of the switch can become part of its
    /// other arm: `if (c) { a; break; } b;` is `if (c) a; else b;`.
    fn if_with_break(&self, body: &Body, spine: &Spine, merge: BlockId) -> Option<Edge> {
        let before_fork = spine.blocks.iter().take_while(|&&block| Some(block) != spine.fork);
        before_fork.copied().find_map(|header| {
            let mark = cfg::merge_op(body, header)?;
            let end = body.last_op(header)?;
            let own = cfg::merge_block(body, header)?;
            let is_if = body.kind(mark) == ops::SELECTION_MERGE && body.kind(end) == ops::BRANCH_CONDITIONAL;
            let mut ways_on = body.incoming(own).filter_map(|edge| source(body, edge));
            let is_plain_way = |from| from == header || body.successors(from).nth(1).is_none();
            let breaks =
                |arm| Spine::along(body, self.constructs, header, SmallVec::from_elem(arm, 1), merge).exits > 0;
            let goes_on_in_one_way = ways_on.next().is_none_or(is_plain_way) && ways_on.next().is_none();
            let is_found = is_if && goes_on_in_one_way && body.successors(header).any(breaks);
            is_found.then(|| body.edges(mark)[0])
        })
    }
}

fn has_hint(body: &Body, header: BlockId) -> bool {
    asks(body, header, SelectionControl::Flatten) || asks(body, header, SelectionControl::DontFlatten)
}
