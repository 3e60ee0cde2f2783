//! The patterns of the counting loops, `scf.for` and `scf.parallel`.

use spirula::num::{Int, Sign};
use spirula::{Attr, Body, Match, NewOp, OpId, Pattern, Point, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_scf::build::inline_reductions;
use spirula_scf::{FOR, PARALLEL, bound_sign};

use super::{Values, block, changed, end, forward, is_from_outside, run_once, take_region, yielded};
use crate::values::{defined_by, int_constant};

pub(super) fn patterns() -> [Pattern; 3] {
    [
        Pattern::new("known_trips", FOR, known_trips),
        Pattern::new("known_parallel_trips", PARALLEL, known_parallel_trips),
        Pattern::new("nested_parallels", PARALLEL, nested_parallels),
    ]
}

/// A lower bound, an upper bound and a step.
type Range = [Value; 3];
/// What both kinds of loop call those operands.
const RANGE: [&str; 3] = ["lowerBound", "upperBound", "step"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trips {
    None,
    One,
    AtLeastOne,
    Unknown,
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

fn trips(body: &Body, [lower, upper, step]: Range, sign: Sign) -> Trips {
    if lower == upper {
        return Trips::None;
    }
    let Some(distance) = distance(body, lower, upper, sign) else { return Trips::Unknown };
    match int_constant(body, step).map(|step| step.resize(distance.width(), sign)) {
        _ if distance.is_zero() || distance.is_negative() => Trips::None,
        Some(step) if step.compare(&distance, Sign::Signed).is_ge() => Trips::One,
        _ => Trips::AtLeastOne,
    }
}

fn known_trips(rw: &mut Rewriter, op: OpId) -> Match {
    let range = RANGE.map(|name| rw.named_operand(op, name));
    let inits = Values::from(rw.operand_group(op, "initArgs"));
    match trips(rw, range, bound_sign(rw, op)) {
        Trips::Unknown => return Err("the number of trips is not known".into()),
        Trips::None => rw.replace(op, &inits),
        Trips::One => run_once(rw, op, 0, &[&range[..1], &inits].concat()),
        Trips::AtLeastOne => {
            let mut did_change = false;
            for (result, last) in rw.results(op).zip(yielded(rw, op, 0)) {
                did_change |= is_from_outside(rw, op, last) && forward(rw, result, |_| last);
            }
            return changed(did_change, "the loop runs several times, and computes each result");
        }
    }
    Ok(())
}

/// The range of each dimension of an `scf.parallel`, and its initial values.
fn grid(body: &Body, op: OpId) -> (Vec<Range>, Values) {
    let groups = RANGE.map(|name| body.operand_group(op, name));
    let ranges = (0..groups[0].len()).map(|dim| groups.map(|group| group[dim]));
    (ranges.collect(), body.operand_group(op, "initVals").into())
}

/// Replaces an `scf.parallel` by one over `ranges`, which takes over its body.
fn set_grid(rw: &mut Rewriter, op: OpId, ranges: &[Range], inits: &[Value]) {
    let group = |index: usize| Vec::from_iter(ranges.iter().map(|range| range[index]));
    let new = NewOp::new(PARALLEL).attrs(rw.attrs(op)).results(&rw.types_of(inits.iter().copied()));
    let new = (0..3).fold(new, |new, index| new.operand_group(&group(index))).operand_group(inits);
    let new = new.region(take_region(rw, rw.regions(op)[0]));
    let new = rw.before(op).build(new);
    let results: Values = rw.results(new).collect();
    rw.replace(op, &results);
}

fn known_parallel_trips(rw: &mut Rewriter, op: OpId) -> Match {
    let (ranges, inits) = grid(rw, op);
    let counts: Vec<Trips> = ranges.iter().map(|&range| trips(rw, range, Sign::Signed)).collect();
    if counts.contains(&Trips::None) {
        rw.replace(op, &inits);
        return Ok(());
    }
    changed(counts.contains(&Trips::One), "no dimension is known to have at most one trip")?;
    let inner = block(rw, op, 0);
    let mut kept = Vec::new();
    for (dim, range) in ranges.into_iter().enumerate() {
        if counts[dim] == Trips::One { _ = forward(rw, rw.args(inner)[dim], |_| range[0]) } else { kept.push(range) }
    }
    rw.retain_args(inner, |dim| counts[dim] != Trips::One);
    if kept.is_empty() {
        let results = inline_reductions(rw, end(rw, inner), &inits);
        rw.inline_block(inner, Point::Before(op), &[]);
        rw.replace(op, &results);
    } else {
        set_grid(rw, op, &kept, &inits);
    }
    Ok(())
}

fn nested_parallels(rw: &mut Rewriter, op: OpId) -> Match {
    let outer = block(rw, op, 0);
    let inner =
        rw.first_op(outer).filter(|&inner| rw.kind(inner) == PARALLEL && rw.next_op(inner) == rw.last_op(outer));
    let inner = inner.ok_or("it holds more than an `scf.parallel`")?;
    let is_plain =
        |op| rw.results(op).len() == 0 && rw.attrs(op).with(rw.cx(), "operandSegmentSizes", None) == Attr::EMPTY_DICT;
    if !is_plain(op) || !is_plain(inner) || !rw.operands(inner).iter().all(|&bound| is_from_outside(rw, op, bound)) {
        return Err("a loop reduces or has attributes, or the inner bounds vary".into());
    }
    let inner_ranges = grid(rw, inner).0;
    let loc = rw.loc(inner);
    let ranges = [grid(rw, op).0, inner_ranges.clone()].concat();
    let indices: Values = inner_ranges.iter().map(|_| rw.add_arg(outer, Type::INDEX, loc)).collect();
    run_once(rw, inner, 0, &indices);
    set_grid(rw, op, &ranges, &[]);
    Ok(())
}
