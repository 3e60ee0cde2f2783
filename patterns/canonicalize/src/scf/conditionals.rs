//! Joins `scf.if`s, and merges the blocks of an `scf.execute_region` into the region around it.

use rustc_hash::FxHashMap;
use spirula::{Body, Match, NewOp, OpId, Pattern, Point, Rewriter, Traits, Type, Value};
use spirula_arith::SELECT;
use spirula_scf::{EXECUTE_REGION, IF, YIELD};
use spirula_scf_to_cf::{holds_blocks, lower_execute_region};

use super::{Values, block, changed, is_idle, only_op, run_once, splice, try_block, yielded};
use crate::values::{negated, substitute};

pub(super) fn patterns() -> [Pattern; 3] {
    [
        Pattern::new("adjacent_ifs", IF, adjacent_ifs),
        Pattern::new("nested_ifs", IF, nested_ifs),
        Pattern::new("inline_region[blocks]", EXECUTE_REGION, inline_blocks),
    ]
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

/// A rule would copy the inner region, and so all of a deep nest at each level. This moves it.
fn nested_ifs(rw: &mut Rewriter, op: OpId) -> Match {
    let inner = only_op(rw, block(rw, op, 0), IF).ok_or("it holds more than an `scf.if`")?;
    if ![op, inner].iter().all(|&op| is_idle(rw, rw.named_region(op, "elseRegion"))) {
        return Err("an `else` does something".into());
    }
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
    let both = if first == second { first } else { rw.emit(SELECT, &[first, second, first], Type::I1) };
    rw.set_operand(op, 0, both);
    run_once(rw, inner, &[]);
    Ok(())
}

fn inline_blocks(rw: &mut Rewriter, op: OpId) -> Match {
    if rw.attr(op, "no_inline").is_some() {
        return Err("it is marked `no_inline`".into());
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
