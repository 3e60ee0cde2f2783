//! The pattern of `scf.while` that extends its body.

use rustc_hash::FxHashSet;
use spirula::{Body, Match, OpId, Pattern, Point, Rewriter, Value};
use spirula_scf::{IF, WHILE};

use super::{Values, block, end, forward, is_idle, splice, yielded};
use crate::values::{replace_input, users_within};

pub(super) fn patterns() -> [Pattern; 1] {
    [Pattern::new("move_if_into_body", WHILE, move_if_into_body)]
}

/// The loop's condition, and the values that it forwards.
fn condition(body: &Body, op: OpId) -> (Value, Values) {
    let mut operands = yielded(body, op, 0);
    (operands.remove(0), operands)
}

/// An `scf.if` on the loop's own condition, just before the test, runs exactly when the body does.
fn move_if_into_body(rw: &mut Rewriter, op: OpId) -> Match {
    let (before, after) = (block(rw, op, 0), block(rw, op, 1));
    let test = end(rw, before);
    let (condition, forwarded) = condition(rw, op);
    let branch = rw.prev_op(test).filter(|&branch| rw.kind(branch) == IF && rw.operand(branch, 0) == condition);
    let branch = branch
        .filter(|&branch| is_idle(rw, rw.named_region(branch, "elseRegion")))
        .ok_or("no plain `scf.if` comes just before the test")?;
    let then = block(rw, branch, 0);
    let mut seen = FxHashSet::default();
    let inputs = rw.walk_region(rw.regions(branch)[0]).flat_map(|op| rw.inputs(op));
    let captured: Values =
        inputs.filter(|&value| rw.defining_block(value) == Some(before) && seen.insert(value)).collect();
    for &value in &captured {
        let ty = rw.ty(value);
        let loc = rw.value_loc(value);
        let argument = rw.add_arg(after, ty, loc);
        replace_input(rw, users_within(rw, value, then), value, argument);
    }
    let otherwise = yielded(rw, branch, 1);
    let taken = splice(rw, then, Point::Start(after), &[]);
    for (index, &value) in forwarded.iter().enumerate() {
        if let Some((_, result)) = rw.as_result(value).filter(|&(def, _)| def == branch) {
            forward(rw, rw.args(after)[index], taken[result]);
        }
    }
    rw.set_operands(test, &[&[condition], &forwarded[..], &captured].concat());
    rw.replace(branch, &otherwise);
    let types = rw.types_of(rw.args(after));
    let new = rw.with_results(op, &types);
    let results: Values = rw.results(new).take(forwarded.len()).collect();
    rw.replace(op, &results);
    Ok(())
}
