//! The patterns of the ops that run a region at most once: `scf.if`, `scf.index_switch` and `scf.execute_region`.

use rustc_hash::FxHashMap;
use spirula::{Body, Match, NewOp, OpId, Pattern, Point, Rewriter, Traits, Value};
use spirula_scf::{EXECUTE_REGION, IF, INDEX_SWITCH, YIELD, case_values};
use spirula_scf_to_cf::{holds_blocks, lower_execute_region};

use super::{Values, block, changed, end, forward, is_from_outside, is_idle, run_once, splice, try_block, yielded};
use crate::values::{int_constant, negated, propagate_condition, select, substitute};

pub(super) fn patterns() -> [Pattern; 9] {
    [
        Pattern::new("if_on_constant", IF, if_on_constant),
        Pattern::new("idle_else", IF, idle_else),
        Pattern::new("if_knows_condition", IF, if_knows_condition),
        Pattern::new("if_to_select", IF, if_to_select),
        Pattern::new("adjacent_ifs", IF, adjacent_ifs),
        Pattern::new("if_on_negation", IF, if_on_negation),
        Pattern::new("nested_ifs", IF, nested_ifs),
        Pattern::new("index_switch_on_constant", INDEX_SWITCH, index_switch_on_constant),
        Pattern::new("inline_region", EXECUTE_REGION, inline_region),
    ]
}

fn if_on_constant(rw: &mut Rewriter, op: OpId) -> Match {
    let condition = int_constant(rw, rw.operand(op, 0)).ok_or("the condition is not constant")?;
    run_once(rw, op, condition.is_zero().into(), &[]);
    Ok(())
}

fn idle_else(rw: &mut Rewriter, op: OpId) -> Match {
    let otherwise = try_block(rw, op, 1).filter(|_| rw.results(op).len() == 0 && is_idle(rw, op, 1));
    rw.erase_block(otherwise.ok_or("there is no `else` that does nothing")?);
    Ok(())
}

fn if_knows_condition(rw: &mut Rewriter, op: OpId) -> Match {
    propagate_condition(rw, rw.operand(op, 0), [0, 1].map(|region| try_block(rw, op, region)))
}

fn if_to_select(rw: &mut Rewriter, op: OpId) -> Match {
    let mut did_change = false;
    for ((result, yes), no) in rw.results(op).zip(yielded(rw, op, 0)).zip(yielded(rw, op, 1)) {
        if is_from_outside(rw, op, yes) && is_from_outside(rw, op, no) {
            did_change |= forward(rw, result, |rw| select(rw, rw.operand(op, 0), yes, no));
        }
    }
    changed(did_change, "each result is computed inside")
}

fn if_on_negation(rw: &mut Rewriter, op: OpId) -> Match {
    let condition = negated(rw, rw.operand(op, 0)).ok_or("the condition is no negation")?;
    let yes = block(rw, op, 0);
    let no = try_block(rw, op, 1).ok_or("there is no `else`")?;
    let (first, second) = (rw.regions(op)[0], rw.regions(op)[1]);
    rw.move_block(yes, second, None);
    rw.move_block(no, first, None);
    rw.set_operand(op, 0, condition);
    Ok(())
}

/// The condition of an `scf.if` without its negation, and the region that runs when that holds.
fn tested(body: &Body, op: OpId) -> (Value, usize) {
    negated(body, body.operand(op, 0)).map_or((body.operand(op, 0), 0), |condition| (condition, 1))
}

/// Joins a whole run of `scf.if`s on one condition at once, so that no op is moved twice.
fn adjacent_ifs(rw: &mut Rewriter, op: OpId) -> Match {
    let (condition, _) = tested(rw, op);
    if rw.only_use(condition).is_some() && rw.only_use(rw.operand(op, 0)).is_some() {
        return Err("nothing else uses the condition".into());
    }
    let alike = |step: fn(&Body, OpId) -> Option<OpId>| {
        let ops = std::iter::successors(step(rw, op), |&op| step(rw, op)).filter(|&op| !rw.has(op, Traits::CONSTANT));
        Vec::from_iter(ops.take_while(|&op| rw.kind(op) == IF && tested(rw, op).0 == condition))
    };
    let run: Vec<OpId> = alike(Body::prev_op).into_iter().rev().chain([op]).chain(alike(Body::next_op)).collect();
    changed(run.len() > 1, "no `scf.if` next to it has the same condition")?;
    join(rw, condition, &run);
    Ok(())
}

/// The ops of the first stay in their blocks, so that to add one more to a long run costs little.
fn join(rw: &mut Rewriter, condition: Value, run: &[OpId]) {
    let old_results: Vec<Value> = run.iter().flat_map(|&op| rw.results(op)).collect();
    let sides = [0, 1].map(|side| {
        let region = rw.new_region();
        let part = |body: &Body, op| try_block(body, op, side ^ tested(body, op).1);
        let target = part(rw, run[0]).unwrap_or_else(|| rw.new_block());
        rw.move_block(target, region, None);
        let mut values = Values::new();
        if let Some(terminator) = rw.last_op(target) {
            values.extend_from_slice(rw.operands(terminator));
            rw.erase(terminator);
        }
        let mut known: FxHashMap<Value, Value> = old_results.iter().copied().zip(values.iter().copied()).collect();
        for &op in &run[1..] {
            let Some(part) = part(rw, op) else { continue };
            let users: Vec<OpId> = rw.ops(part).flat_map(|op| rw.walk_op(op)).collect();
            users.into_iter().for_each(|user| substitute(rw, user, |value| known.get(&value).copied()));
            let results = splice(rw, part, Point::End(target), &[]);
            known.extend(rw.results(op).zip(results.iter().copied()));
            values.extend(results);
        }
        (region, target, values)
    });
    let kept: Vec<usize> = (0..old_results.len()).filter(|&index| rw.has_uses(old_results[index])).collect();
    let mut joined =
        NewOp::new(IF).operands(&[condition]).results(&rw.types_of(kept.iter().map(|&index| old_results[index])));
    for (region, target, values) in sides {
        rw.at(Point::End(target))
            .build(NewOp::new(YIELD).operands(&Values::from_iter(kept.iter().map(|&index| values[index]))));
        joined = joined.region(region);
    }
    let joined = rw.before(run[run.len() - 1]).build(joined);
    kept.into_iter().zip(rw.results(joined)).for_each(|(index, new)| rw.replace_uses(old_results[index], new));
    run.iter().for_each(|&op| rw.erase(op));
}

fn nested_ifs(rw: &mut Rewriter, op: OpId) -> Match {
    let then = block(rw, op, 0);
    let inner = rw.first_op(then).filter(|&inner| rw.kind(inner) == IF && rw.next_op(inner) == rw.last_op(then));
    let inner =
        inner.filter(|&inner| is_idle(rw, op, 1) && is_idle(rw, inner, 1)).ok_or("it holds more than an `scf.if`")?;
    let inner_otherwise = yielded(rw, inner, 1);
    let agrees = |(then, otherwise): (Value, Value)| {
        rw.as_result(then).is_some_and(|(def, index)| def == inner && inner_otherwise[index] == otherwise)
    };
    if !yielded(rw, op, 0).into_iter().zip(yielded(rw, op, 1)).all(agrees) {
        return Err("the two ways to fail give different results".into());
    }
    let (first, second) = (rw.operand(op, 0), rw.operand(inner, 0));
    // The outer test may be what keeps a poison inner condition from being branched on. `arith.andi` would pass the
    // poison on, but a select does not.
    let both = select(rw, first, second, first);
    rw.set_operand(op, 0, both);
    run_once(rw, inner, 0, &[]);
    Ok(())
}

fn index_switch_on_constant(rw: &mut Rewriter, op: OpId) -> Match {
    let arg = int_constant(rw, rw.operand(op, 0)).and_then(|arg| arg.to_i64());
    if arg.is_none() && rw.regions(op).len() > 1 {
        return Err("the operand is not constant".into());
    }
    let case = case_values(rw, op).into_iter().position(|case| Some(case) == arg);
    run_once(rw, op, case.map_or(0, |index| index + 1), &[]);
    Ok(())
}

fn inline_region(rw: &mut Rewriter, op: OpId) -> Match {
    if rw.attr(op, "no_inline").is_some() {
        return Err("it is marked `no_inline`".into());
    }
    let first = block(rw, op, 0);
    if rw.next_block(first).is_none() && rw.kind(end(rw, first)) == YIELD {
        run_once(rw, op, 0, &[]);
        return Ok(());
    }
    let is_registered = rw.view().parent(op).is_some_and(|(outer, parent)| !outer.has(parent, Traits::UNREGISTERED));
    if !is_registered || !holds_blocks(rw.view(), op) || rw.cx().dialect("cf").is_none() {
        return Err("the region around it cannot have more blocks".into());
    }
    // Each splits the block, which costs as much as the ops after it. So all go at once, from the last.
    let may_inline = |&op: &OpId| rw.kind(op) == EXECUTE_REGION && rw.attr(op, "no_inline").is_none();
    let rest = Vec::from_iter(std::iter::successors(Some(op), |&op| rw.next_op(op)).filter(may_inline));
    rest.into_iter().rev().for_each(|op| lower_execute_region(rw, op));
    Ok(())
}
