//! Counts the trips of `scf.for` and `scf.parallel`, and removes or joins the dimensions of the latter.

use spirula::interfaces::{Induction, inductions};
use spirula::num::{Int, Sign};
use spirula::{Attr, Body, Match, NewOp, OpId, Pattern, Point, Rewriter, Type, Value, View};
use spirula_arith as arith;
use spirula_scf::build::inline_reductions;
use spirula_scf::{PARALLEL, bound_sign};

use super::{Values, block, changed, end, is_from_outside, only_op, run_once, take_region};
use crate::values::{defined_by, int_constant};

pub(super) fn patterns() -> [Pattern; 2] {
    [
        Pattern::new("known_parallel_trips", PARALLEL, known_parallel_trips),
        Pattern::new("nested_parallels", PARALLEL, nested_parallels),
    ]
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trips {
    Zero,
    One,
    AtLeastOne,
}

/// The upper bound minus the lower one, in two more bits than they have, so that it is exact and signed.
fn distance(body: &Body, lower: Value, upper: Value, sign: Sign) -> Option<Int> {
    let exact = |value| int_constant(body, value).map(|int| int.resize(int.width() + 2, sign));
    if let Some(upper) = exact(upper) {
        return Some(upper.wrapping_sub(&exact(lower)?));
    }
    let sum = defined_by(body, upper, arith::ADDI).filter(|&sum| arith::cannot_wrap(body, sum, sign))?;
    exact(body.operand(sum, 1)).filter(|_| body.operand(sum, 0) == lower)
}

fn trips(body: &Body, lower: Value, upper: Value, step: Value, sign: Sign) -> Option<Trips> {
    if lower == upper {
        return Some(Trips::Zero);
    }
    let distance = distance(body, lower, upper, sign)?;
    if distance.is_zero() || distance.is_negative() {
        return Some(Trips::Zero);
    }
    let step = int_constant(body, step).map(|step| step.resize(distance.width(), sign));
    let passes_the_end = step.is_some_and(|step| step.compare(&distance, Sign::Signed).is_ge());
    Some(if passes_the_end { Trips::One } else { Trips::AtLeastOne })
}

/// The trips of an `scf.for`, as a word for the rules.
pub(super) fn loop_trips(view: View, op: OpId, lower: Value, upper: Value, step: Value) -> Option<&'static str> {
    Some(match trips(&view, lower, upper, step, bound_sign(&view, op))? {
        Trips::Zero => "zero",
        Trips::One => "one",
        Trips::AtLeastOne => "at least one",
    })
}

/// Replaces an `scf.parallel` by one with these dimensions, which takes over its body.
fn set_dimensions(rw: &mut Rewriter, op: OpId, dimensions: &[Induction]) {
    let each = |part: fn(&Induction) -> Value| Values::from_iter(dimensions.iter().map(part));
    let new = NewOp::new(PARALLEL)
        .attrs(rw.attrs(op))
        .operand_group(&each(|dimension| dimension.lower))
        .operand_group(&each(|dimension| dimension.upper))
        .operand_group(&each(|dimension| dimension.step))
        .operand_group(rw.operand_group(op, "initVals"))
        .results(&rw.types_of(rw.results(op)))
        .region(take_region(rw, rw.regions(op)[0]));
    let new = rw.before(op).build(new);
    let results: Values = rw.results(new).collect();
    rw.replace(op, &results);
}

fn known_parallel_trips(rw: &mut Rewriter, op: OpId) -> Match {
    let dimensions = inductions(rw, op);
    let inits = Values::from(rw.operand_group(op, "initVals"));
    let counts = Vec::from_iter(dimensions.iter().map(|each| trips(rw, each.lower, each.upper, each.step, each.sign)));
    if counts.contains(&Some(Trips::Zero)) {
        rw.replace(op, &inits);
        return Ok(());
    }
    changed(counts.contains(&Some(Trips::One)), "no dimension is known to have at most one trip")?;
    let mut kept = Vec::new();
    for (dimension, &count) in dimensions.into_iter().zip(&counts) {
        if count == Some(Trips::One) {
            rw.replace_uses(dimension.variable, dimension.lower);
        } else {
            kept.push(dimension);
        }
    }
    let inner = block(rw, op, 0);
    rw.retain_args(inner, |index| counts[index] != Some(Trips::One));
    if kept.is_empty() {
        let results = inline_reductions(rw, end(rw, inner), &inits);
        rw.inline_block(inner, Point::Before(op), &[]);
        rw.replace(op, &results);
    } else {
        set_dimensions(rw, op, &kept);
    }
    Ok(())
}

fn nested_parallels(rw: &mut Rewriter, op: OpId) -> Match {
    let outer = block(rw, op, 0);
    let inner = only_op(rw, outer, PARALLEL).ok_or("it holds more than an `scf.parallel`")?;
    let is_plain =
        |op| rw.results(op).len() == 0 && rw.attrs(op).with(rw.cx(), "operandSegmentSizes", None) == Attr::EMPTY_DICT;
    if !is_plain(op) || !is_plain(inner) || !rw.operands(inner).iter().all(|&bound| is_from_outside(rw, op, bound)) {
        return Err("a loop reduces or has attributes, or the inner bounds vary".into());
    }
    let inner_dimensions = inductions(rw, inner);
    let dimensions = [&inductions(rw, op)[..], &inner_dimensions].concat();
    let loc = rw.loc(inner);
    let indices: Values = inner_dimensions.iter().map(|_| rw.add_arg(outer, Type::INDEX, loc)).collect();
    run_once(rw, inner, &indices);
    set_dimensions(rw, op, &dimensions);
    Ok(())
}
