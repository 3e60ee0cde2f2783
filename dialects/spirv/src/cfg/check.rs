//! Checks a function against the rules for structured control flow, in section 2.11 of the specification.
//!
//! Each block is given its innermost construct in one walk of the structural dominator tree, and then each edge is
//! judged by the constructs at its two ends. Like `spirv-val`, it only looks for cycles in blocks that are not
//! structurally reachable.

use rustc_hash::FxHashMap;
use spirula::{Body, Error, OpId, Result};

use super::graph::{self, Graph};
use super::headers::merge_op;
use crate::ops;

/// Checks that a function's control flow is structured, as a module with the `Shader` capability needs.
/// The function must be flat: see [`flattened`](crate::flattened). The order of its blocks is not checked.
pub fn check_structure(body: &Body) -> Result<()> {
    let Some(entry) = body.entry(body.root()) else { return Ok(()) };
    Function::new(body, &Graph::new(body, entry)).and_then(Function::check).map_err(|(node, fault)| {
        let message = format!("control flow is not structured: {fault}; `--spirv-structurizer` mends this");
        let block = body.blocks(body.root()).find(|&block| graph::node(block) == node);
        let place = block.and_then(|block| body.last_op(block)).map_or(spirula::Loc::UNKNOWN, |op| body.loc(op));
        Error::at(body.cx(), place, message)
    })
}

/// A block, and the rule that it breaks.
type Fault = (u32, &'static str);

#[derive(Clone, Copy, Default)]
struct Block {
    is_switch: bool,
    /// Whether its immediate dominator is a switch that leads to it.
    is_case: bool,
    merge: Option<u32>,
    continue_target: Option<u32>,
    /// The header that names it as a merge block.
    merges: Option<u32>,
    /// The block that branches back to it.
    latch: Option<u32>,
    /// The innermost construct that holds it, apart from the one that it heads.
    around: Place,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Construct {
    #[default]
    Function,
    Selection(u32),
    /// The case construct that starts at this block.
    Case(u32),
    Loop(u32),
    /// The continue construct of this loop header.
    Continue(u32),
}

#[derive(Clone, Copy, Default)]
struct Place {
    construct: Construct,
    /// The header of the loop that may be broken or continued from here.
    open_loop: Option<u32>,
    /// The header of the switch that may be broken from here.
    open_switch: Option<u32>,
    in_continue: bool,
}

struct Function<'a> {
    body: &'a Body,
    graph: &'a Graph,
    blocks: Vec<Block>,
}

impl<'a> Function<'a> {
    fn new(body: &'a Body, graph: &'a Graph) -> Result<Self, Fault> {
        let mut blocks = vec![Block::default(); body.block_bound()];
        for block in body.blocks(body.root()) {
            let Some(branch) = body.last_op(block) else { continue };
            let node = graph::node(block);
            if body.kind(branch) == ops::SWITCH {
                blocks[node as usize].is_switch = true;
                for &case in graph.successors(node) {
                    blocks[case as usize].is_case |= graph.parent(case) == Some(node);
                }
            }
            if let Some(declaration) = merge_op(body, block) {
                if !suits(body, declaration, branch) {
                    return Err((node, "this terminator cannot follow its block's merge instruction"));
                }
                let [merge, continue_target] = [0, 1].map(|index| graph.named(node).get(index).copied());
                (blocks[node as usize].merge, blocks[node as usize].continue_target) = (merge, continue_target);
                if merge == continue_target || merge.is_some_and(|m| blocks[m as usize].merges.replace(node).is_some())
                {
                    return Err((node, "its merge block is also another merge block or the continue target"));
                }
            }
        }
        Ok(Function { body, graph, blocks })
    }

    fn block(&self, node: u32) -> &Block {
        &self.blocks[node as usize]
    }

    /// Where the branch that ends `node` stands.
    fn inside(&self, node: u32) -> Place {
        let block = self.block(node);
        let around = block.around;
        match (block.merge, block.continue_target) {
            (None, _) => around,
            (_, Some(_)) => {
                Place { construct: Construct::Loop(node), open_loop: Some(node), open_switch: None, ..around }
            }
            _ if block.is_switch => Place { construct: Construct::Selection(node), open_switch: Some(node), ..around },
            _ => Place { construct: Construct::Selection(node), ..around },
        }
    }

    fn place_blocks(&mut self) -> Result<(), Fault> {
        for &node in &self.graph.order {
            let Block { merge, continue_target, .. } = *self.block(node);
            let declared = merge.into_iter().chain(continue_target.filter(|&target| target != node));
            if declared.into_iter().any(|named| self.graph.parent(named) != Some(node)) {
                return Err((node, "its merge block or continue target can be reached from outside its construct"));
            }
            let Some(parent) = self.graph.parent(node) else { continue };
            let header = self.block(parent);
            self.blocks[node as usize].around = if header.merge == Some(node) {
                header.around
            } else if header.continue_target == Some(node) {
                Place { construct: Construct::Continue(parent), open_loop: None, open_switch: None, in_continue: true }
            } else if self.block(node).is_case {
                Place { construct: Construct::Case(node), ..self.inside(parent) }
            } else {
                self.inside(parent)
            };
        }
        Ok(())
    }

    fn check(mut self) -> Result<(), Fault> {
        self.place_blocks()?;
        let mut falls_to = FxHashMap::default();
        for &node in &self.graph.order {
            let from = self.inside(node);
            if from.in_continue && self.graph.successors(node).is_empty() {
                return Err((node, "a continue construct may only end in its back edge"));
            }
            for &to in self.graph.successors(node) {
                if self.graph.position(to) <= self.graph.position(node) {
                    let is_own_target = to == node && self.block(to).continue_target == Some(to);
                    if !is_own_target && from.construct != Construct::Continue(to) {
                        return Err((node, "it branches back, but not from a continue construct to its loop header"));
                    }
                    if self.blocks[to as usize].latch.replace(node).is_some_and(|other| other != node) {
                        return Err((node, "its loop has another back edge"));
                    }
                } else if let Some(case) = self.check_edge(node, to)?
                    && falls_to.insert(case, to).is_some_and(|other| other != to)
                {
                    return Err((node, "its case falls through to two others"));
                }
            }
        }
        for &node in &self.graph.order {
            if self.block(node).continue_target.is_some() && self.block(node).latch.is_none() {
                return Err((node, "this loop has no back edge"));
            }
            if self.block(node).is_switch {
                self.check_case_order(node, &falls_to)?;
            }
        }
        self.check_unreachable_cycles()?;
        self.check_branches_have_merges()
    }

    /// Peels off the unreachable blocks that nothing leads to. What stays is on a cycle without a loop header.
    fn check_unreachable_cycles(&self) -> Result<(), Fault> {
        if self.graph.order.len() == self.blocks.len() {
            return Ok(());
        }
        let is_judged = |node: u32| !self.graph.is_reached(node) && self.block(node).continue_target.is_none();
        let judged = self.body.blocks(self.body.root()).map(graph::node).filter(|&node| is_judged(node));
        let mut waiting: FxHashMap<u32, usize> = judged.clone().map(|node| (node, 0)).collect();
        for to in judged.clone().flat_map(|node| self.graph.successors(node)) {
            if let Some(count) = waiting.get_mut(to) {
                *count += 1;
            }
        }
        let mut free: Vec<u32> = judged.clone().filter(|node| waiting[node] == 0).collect();
        while let Some(node) = free.pop() {
            for to in self.graph.successors(node) {
                let Some(count) = waiting.get_mut(to) else { continue };
                *count -= 1;
                if *count == 0 {
                    free.push(*to);
                }
            }
        }
        let left = { judged }.find(|node| waiting[node] > 0);
        left.map_or(Ok(()), |node| Err((node, "it is unreachable, and follows a cycle that has no loop header")))
    }

    /// Checks a forward edge. If it falls through, returns the case that it leaves.
    fn check_edge(&self, node: u32, to: u32) -> Result<Option<u32>, Fault> {
        let from = self.inside(node);
        let target = self.block(to);
        let allowed = match (from.construct, target.merges, target.around.construct) {
            _ if self.block(node).is_switch && self.block(node).merge.is_some() => self.graph.parent(to) == Some(node),
            (Construct::Continue(header), Some(merged), _) if merged == header => {
                self.graph.successors(node).contains(&header)
            }
            (construct, Some(header), _) if self.graph.is_reached(header) => {
                construct == Construct::Selection(header) || [from.open_loop, from.open_switch].contains(&Some(header))
            }
            (_, _, Construct::Continue(header)) if self.block(header).continue_target == Some(to) => {
                from.open_loop == Some(header)
            }
            (Construct::Case(case), _, Construct::Case(next)) if next == to => {
                if from.open_switch == target.around.open_switch {
                    return Ok(Some(case));
                }
                false
            }
            (construct, _, around) => construct == around,
        };
        if allowed { Ok(None) } else { Err((node, "it enters or leaves a construct in a way that is not allowed")) }
    }

    /// A case must be listed just before the one that it falls through to, and only one may fall through to each.
    fn check_case_order(&self, switch: u32, falls_to: &FxHashMap<u32, u32>) -> Result<(), Fault> {
        let Some((&default, cases)) = self.graph.successors(switch).split_first() else { return Ok(()) };
        let mut listed = cases.to_vec();
        listed.dedup();
        let unlisted_default = (!listed.contains(&default)).then_some(default);
        let mut falls_from = FxHashMap::default();
        for (index, &case) in listed.iter().chain(&unlisted_default).enumerate() {
            let Some(&target) = falls_to.get(&case) else { continue };
            let next = if Some(target) == unlisted_default { falls_to.get(&target) } else { Some(&target) };
            if falls_from.insert(target, case).is_some_and(|other| other != case) {
                return Err((switch, "two of its cases fall through to one"));
            }
            if index < listed.len() && next.is_some() && next != listed.get(index + 1) {
                return Err((switch, "a case is not listed just before the one that it falls through to"));
            }
        }
        Ok(())
    }

    /// Without a selection merge, at most one target of a branch may be new.
    fn check_branches_have_merges(&self) -> Result<(), Fault> {
        let mut seen = vec![false; self.blocks.len()];
        for &node in &self.graph.order {
            let block = self.block(node);
            for named in block.merge.into_iter().chain(block.continue_target) {
                seen[named as usize] = true;
            }
            let targets = self.graph.successors(node);
            if targets.len() > 1 || block.is_switch {
                let new = targets.iter().filter(|&&to| !std::mem::replace(&mut seen[to as usize], true)).count();
                let has_merge = block.merge.is_some() && block.continue_target.is_none();
                if !has_merge && (block.is_switch || new > 1) {
                    return Err((node, "this branch needs a selection merge"));
                }
            }
        }
        Ok(())
    }
}

fn suits(body: &Body, declaration: OpId, branch: OpId) -> bool {
    let other = if body.kind(declaration) == ops::LOOP_MERGE { ops::BRANCH } else { ops::SWITCH };
    [ops::BRANCH_CONDITIONAL, other].contains(&body.kind(branch))
}
