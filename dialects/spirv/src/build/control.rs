//! Builds selections and loops as region ops. A closure fills each part, and building then goes on after the op.

use std::ops::Range;

use spirula::{BlockId, Body, NewOp, Point, RegionId, Rewriter, Type, Value};

use super::{binary, compare, undef};
use crate::{LoopControl, SelectionControl, attrs, ops};

/// Builds a region op, lets `fill` build its blocks, and gives its results.
fn region_op(rw: &mut Rewriter, new: NewOp, fill: impl FnOnce(&mut Rewriter, RegionId)) -> Vec<Value> {
    let region = rw.new_region();
    let op = rw.build(new.region(region));
    let after = rw.point().expect("an op was just built");
    fill(rw, region);
    rw.at(after);
    rw.results(op).collect()
}

/// A selection. `arm` is called twice, with `true` and then with `false`, to build the code for that value of
/// `condition`. Each time it returns values of the types `results`, and those of the arm that runs are the result.
pub fn if_else(
    rw: &mut Rewriter,
    condition: Value,
    results: &[Type],
    mut arm: impl FnMut(&mut Rewriter, bool) -> Vec<Value>,
) -> Vec<Value> {
    let control = SelectionControl::None.attr(rw.cx());
    let new = NewOp::new(ops::SELECTION).attr("selection_control", control).results(results);
    region_op(rw, new, |rw, region| {
        let [header, if_true, if_false] = [(); 3].map(|()| rw.append_block(region, &[]));
        let merge = rw.append_block(region, results);
        let branch = NewOp::new(ops::BRANCH_CONDITIONAL).operands(&[condition]);
        rw.at(Point::End(header)).build(branch.edge(if_true, &[]).edge(if_false, &[]));
        for (block, is_true) in [(if_true, true), (if_false, false)] {
            let values = arm(rw.at(Point::End(block)), is_true);
            rw.build(NewOp::new(ops::BRANCH).edge(merge, &values));
        }
        let end = NewOp::new(ops::MERGE).operands(rw.args(merge));
        rw.at(Point::End(merge)).build(end);
    })
}

/// Chooses one of `cases` at run time by binary search, and gives the value of type `ty` that `build` makes for it.
///
/// `precedes` builds the test of whether the wanted case comes before the one that it is given. With no cases the
/// value is undefined.
pub fn dispatch<Case>(
    rw: &mut Rewriter,
    cases: &[Case],
    ty: Option<Type>,
    precedes: &impl Fn(&mut Rewriter, &Case) -> Value,
    build: &mut dyn FnMut(&mut Rewriter, &Case) -> Option<Value>,
) -> Option<Value> {
    let (early, late) = match cases {
        [] => return ty.map(|ty| undef(rw, ty)),
        [only] => return build(rw, only),
        _ => cases.split_at(cases.len() / 2),
    };
    let is_early = precedes(rw, &late[0]);
    let results = if_else(rw, is_early, ty.as_slice(), |rw, is_early| {
        let half = if is_early { early } else { late };
        Vec::from_iter(dispatch(rw, half, ty, precedes, build))
    });
    results.first().copied()
}

/// A loop that runs `body` for as long as `condition` holds.
///
/// Both closures are given the loop-carried values, which start as `initial`. `body` returns their next values. The
/// result is their values once the condition fails.
pub fn while_loop(
    rw: &mut Rewriter,
    initial: &[Value],
    condition: impl FnOnce(&mut Rewriter, &[Value]) -> Value,
    body: impl FnOnce(&mut Rewriter, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let types: Vec<Type> = initial.iter().map(|&value| rw.ty(value)).collect();
    let new = NewOp::new(ops::LOOP).attr("loop_control", LoopControl::None.attr(rw.cx())).results(&types);
    region_op(rw, new, |rw, region| {
        let entry = rw.append_block(region, &[]);
        let header = rw.append_block(region, &types);
        let [work, latch, merge] = [(); 3].map(|()| rw.append_block(region, &[]));
        let carried = rw.args(header).to_vec();

        rw.at(Point::End(entry)).build(NewOp::new(ops::BRANCH).edge(header, initial));
        let goes_on = condition(rw.at(Point::End(header)), &carried);
        rw.build(NewOp::new(ops::BRANCH_CONDITIONAL).operands(&[goes_on]).edge(work, &[]).edge(merge, &[]));
        let next = body(rw.at(Point::End(work)), &carried);
        rw.build(NewOp::new(ops::BRANCH).edge(latch, &[]));
        rw.at(Point::End(latch)).build(NewOp::new(ops::BRANCH).edge(header, &next));
        rw.at(Point::End(merge)).build(NewOp::new(ops::MERGE).operands(&carried));
    })
}

/// A loop that runs `body` for each index of an unsigned `range`, in steps of `step`.
///
/// `body` is given the index and the loop-carried values, which start as `initial`, and returns their next values. The
/// result is their values after the last iteration.
pub fn for_loop(
    rw: &mut Rewriter,
    range: Range<Value>,
    step: Value,
    initial: &[Value],
    body: impl FnOnce(&mut Rewriter, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    // The index is carried as the first value.
    let initial = [&[range.start], initial].concat();
    let is_in_range = |rw: &mut Rewriter, carried: &[Value]| compare(rw, ops::U_LESS_THAN, carried[0], range.end);
    let mut results = while_loop(rw, &initial, is_in_range, |rw, carried| {
        let index = carried[0];
        let mut next = body(rw, index, &carried[1..]);
        next.insert(0, binary(rw, ops::I_ADD, index, step));
        next
    });
    results.remove(0);
    results
}

/// Ends the block `header` with a switch that always goes to `code`. The blocks from there on may then break to `merge`
/// from any depth of selections, which is how structured control flow skips ahead.
pub fn single_case_switch(body: &mut Body, header: BlockId, code: BlockId, merge: BlockId) {
    let selector = super::constant_at_entry(body, Type::I32, attrs::word(body.cx(), 0));
    let control = SelectionControl::None.attr(body.cx());
    let end = Point::End(header);
    body.create(end, NewOp::new(ops::SELECTION_MERGE).attr("selection_control", control).edge(merge, &[]));
    body.create(end, NewOp::new(ops::SWITCH).operands(&[selector]).edge(code, &[]));
}
