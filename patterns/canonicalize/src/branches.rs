//! The patterns of `cf` that edit blocks and edges, and the natives of `cf.rules`.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::interfaces::taken_successor;
use spirula::num::Int;
use spirula::rules::RuleSet;
use spirula::{BlockId, Body, Edge, Match, NewOp, OpId, Pattern, Point, Rewriter, Value, View};
use spirula_cf::{BR, COND_BR, SWITCH, case_values, new_switch};

use crate::values::{int_constant, replace_input, users_within};

pub(crate) fn patterns() -> [Pattern; 7] {
    [
        Pattern::new("merge_blocks", BR, merge_blocks),
        Pattern::new("bypass_block", BR, bypass_block),
        Pattern::new("avoid_unreachable", COND_BR, avoid_unreachable),
        Pattern::new("lead_away_from_unreachable", spirula_ub::UNREACHABLE, lead_away_from_unreachable),
        Pattern::new("switch_on_constant", SWITCH, switch_on_constant),
        Pattern::new("switch_after_switch", SWITCH, switch_after_switch),
        Pattern::new("cases_like_default", SWITCH, cases_like_default),
    ]
}

pub(crate) fn add_natives(rules: &mut RuleSet) {
    rules.native("are_only_edges", are_only_edges);
    rules.native("users_behind", users_behind);
    rules.builder("replace_input", replace_input);
}

/// Whether both edges lead to one block, and no other edge does.
fn are_only_edges(view: View, first: Edge, second: Edge) -> bool {
    let target = view.target(first);
    target == view.target(second) && view.references(target).nth(2).is_none()
}

/// The users of `value` in the edge's target, if control can get there in no other way.
fn users_behind(view: View, value: Value, edge: Edge) -> Vec<OpId> {
    let target = view.target(edge);
    let is_loop = view.parent_block(view.edge_op(edge)) == Some(target);
    if is_loop || only_edge(&view, target).is_none() { Vec::new() } else { users_within(&view, value, target) }
}

/// The one edge that names a block.
fn only_edge(body: &Body, block: BlockId) -> Option<Edge> {
    let mut edges = body.references(block);
    edges.next().filter(|_| edges.next().is_none())
}

/// Replaces a branch by a `cf.br` along one of its edges.
fn take(rw: &mut Rewriter, op: OpId, edge: Edge) -> Match {
    let jump = NewOp::new(BR).edge(rw.target(edge), rw.edge_args(edge));
    rw.build(jump);
    rw.erase(op);
    Ok(())
}

fn merge_blocks(rw: &mut Rewriter, op: OpId) -> Match {
    let edge = rw.edges(op)[0];
    let target = rw.target(edge);
    let args = rw.edge_args(edge).to_vec();
    let block = rw.parent_block(op).filter(|&block| block != target).ok_or("the block branches to itself")?;
    only_edge(rw, target).ok_or("the target has other predecessors")?;
    if args.iter().any(|&arg| rw.defining_block(arg) == Some(target)) {
        return Err("the blocks are in a cycle that nothing reaches".into());
    }
    rw.erase(op);
    rw.inline_block(target, Point::End(block), &args);
    Ok(())
}

/// The edge on which a block passes control on, if that is all that it does and only that edge uses its arguments.
fn onward_edge(body: &Body, block: BlockId) -> Option<Edge> {
    let op = body.first_op(block).filter(|&op| body.kind(op) == BR)?;
    let is_passed_on = |&arg: &Value| body.users(arg).all(|user| user == op);
    Some(body.edges(op)[0]).filter(|&edge| body.target(edge) != block && body.args(block).iter().all(is_passed_on))
}

/// Sends the branches to a block that only branches on straight to its target. A chain of such blocks is bypassed from
/// its far end, so that each edge moves once.
fn bypass_block(rw: &mut Rewriter, op: OpId) -> Match {
    let start = rw.parent_block(op).filter(|&block| onward_edge(rw, block).is_some()).ok_or("the block does more")?;
    let movable = |body: &Body, block| {
        let edges = body.incoming(block).filter(|&edge| matches!(body.kind(body.edge_op(edge)), BR | COND_BR | SWITCH));
        edges.collect::<Vec<Edge>>()
    };
    movable(rw, start).first().ok_or("no branch of `cf` leads to the block")?;
    let mut seen = FxHashSet::default();
    let blocks = std::iter::successors(Some(start), |&block| Some(rw.target(onward_edge(rw, block)?)));
    let chain: Vec<BlockId> = blocks.take_while(|&block| seen.insert(block)).collect();
    for &block in chain.iter().rev() {
        let Some(onward) = onward_edge(rw, block) else { continue };
        let target = rw.target(onward);
        for edge in movable(rw, block) {
            let passed = |&value: &Value| match rw.as_arg(value) {
                Some((owner, index)) if owner == block => rw.edge_args(edge)[index],
                _ => value,
            };
            let args: Vec<Value> = rw.edge_args(onward).iter().map(passed).collect();
            rw.set_edge_args(edge, &args);
            rw.set_target(edge, target);
        }
    }
    Ok(())
}

fn avoid_unreachable(rw: &mut Rewriter, op: OpId) -> Match {
    let is_dead_end =
        |&edge: &Edge| rw.first_op(rw.target(edge)).is_some_and(|op| rw.kind(op) == spirula_ub::UNREACHABLE);
    let dead_end = rw.edges(op).iter().position(is_dead_end).ok_or("both targets may run")?;
    take(rw, op, rw.edges(op)[1 - dead_end])
}

/// The same from the other end, for a block that has only now become a dead end.
fn lead_away_from_unreachable(rw: &mut Rewriter, op: OpId) -> Match {
    let block = rw.parent_block(op).filter(|_| rw.prev_op(op).is_none()).ok_or("the block does more")?;
    let mut branches: Vec<OpId> =
        rw.incoming(block).map(|edge| rw.edge_op(edge)).filter(|&op| rw.kind(op) == COND_BR).collect();
    branches.sort_unstable_by_key(|branch| branch.index());
    branches.dedup();
    branches.first().ok_or("no conditional branch leads to the block")?;
    branches.into_iter().try_for_each(|branch| avoid_unreachable(rw.before(branch), branch))
}

fn switch_on(rw: &mut Rewriter, op: OpId, flag: Int) -> Match {
    let taken = taken_successor(rw.view(), op, &flag.into()).ok_or("the cases cannot be read")?;
    take(rw, op, rw.edges(op)[taken])
}

fn switch_on_constant(rw: &mut Rewriter, op: OpId) -> Match {
    switch_on(rw, op, int_constant(rw, rw.operand(op, 0)).ok_or("the flag is not constant")?)
}

/// A switch that is reached only from another on the same flag knows the flag, or what it is not.
fn switch_after_switch(rw: &mut Rewriter, op: OpId) -> Match {
    let edge =
        rw.parent_block(op).and_then(|block| only_edge(rw, block)).ok_or("the block has several predecessors")?;
    let earlier = rw.edge_op(edge);
    if !is_on_same_flag(rw, earlier, op) {
        return Err("the predecessor is no switch on the same flag".into());
    }
    let cases = case_values(rw, earlier);
    if rw.edges(earlier)[0] == edge {
        let ruled_out: FxHashSet<Int> = cases.into_iter().collect();
        return drop_cases(rw, op, |_, case, _| ruled_out.contains(case));
    }
    // The switches after all the cases go at once, so that the cases are not read again for each.
    for (case, edge) in cases.into_iter().zip(rw.edges(earlier)[1..].to_vec()) {
        let later = only_edge(rw, rw.target(edge)).and_then(|_| rw.terminator(rw.target(edge)));
        if let Some(later) = later.filter(|&later| is_on_same_flag(rw, earlier, later)) {
            switch_on(rw.before(later), later, case)?;
        }
    }
    Ok(())
}

fn is_on_same_flag(body: &Body, a: OpId, b: OpId) -> bool {
    a != b && [a, b].iter().all(|&op| body.kind(op) == SWITCH) && body.operands(a) == body.operands(b)
}

fn cases_like_default(rw: &mut Rewriter, op: OpId) -> Match {
    let default = rw.edges(op)[0];
    drop_cases(rw, op, |body, _, edge| {
        body.target(edge) == body.target(default) && body.edge_args(edge) == body.edge_args(default)
    })
}

/// Of several cases with one value only the first counts, so the others go too.
fn drop_cases(rw: &mut Rewriter, op: OpId, is_needless: impl Fn(&Body, &Int, Edge) -> bool) -> Match {
    let edges = rw.edges(op);
    let mut first = FxHashMap::default();
    let counts = |(case, edge): &(Int, Edge)| {
        *first.entry(case.clone()).or_insert(*edge) == *edge && !is_needless(rw, case, *edge)
    };
    let (cases, kept): (Vec<Int>, Vec<Edge>) =
        case_values(rw, op).into_iter().zip(edges[1..].iter().copied()).filter(counts).unzip();
    if kept.len() + 1 == edges.len() {
        return Err("every case matters".into());
    }
    let switch = new_switch(rw, rw.operand(op, 0), &cases).attrs(rw.attrs(op).with(rw.cx(), "case_values", None));
    let switch =
        edges[..1].iter().chain(&kept).fold(switch, |new, &edge| new.edge(rw.target(edge), rw.edge_args(edge)));
    rw.build(switch);
    rw.erase(op);
    Ok(())
}
