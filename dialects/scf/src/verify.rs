//! Checks that the values which pass between an op and its regions have the types that receive them.

use std::collections::HashSet;

use spirula::eval::{Datum, scalar_constant};
use spirula::{BlockId, DYNAMIC, OpId, OpKind, Result, Traits, Type, Value, View, ensure};

use crate::control::region_args;
use crate::forall::{DYNAMIC_BOUNDS, STATIC_BOUNDS, numbers};
use crate::{CONDITION, FORALL, IN_PARALLEL, REDUCE, REDUCE_RETURN, YIELD, case_values};

const PARALLEL_INSERT_SLICE: OpKind = OpKind::named("tensor.parallel_insert_slice");

/// Checks that `given`, called `from`, can be passed to `wanted`, called `to`.
fn passes(
    view: View,
    op: OpId,
    given: &[Value],
    from: &str,
    wanted: impl ExactSizeIterator<Item = Value>,
    to: &str,
) -> Result<()> {
    let cx = view.cx();
    ensure!(view, op, given.len() == wanted.len(), "has {} {from}, but {} {to}", given.len(), wanted.len());
    for (index, (&given, wanted)) in given.iter().zip(wanted).enumerate() {
        ensure!(
            view,
            op,
            view.ty(given) == view.ty(wanted),
            "has '{}' as #{index} of its {from}, but '{}' as #{index} of its {to}",
            cx.display(view.ty(given)),
            cx.display(view.ty(wanted))
        );
    }
    Ok(())
}

/// The one block of a region, and the op of the kind `end` that ends it.
fn block(view: View, op: OpId, region: usize, end: OpKind) -> Result<(BlockId, OpId)> {
    let Some(block) = view.entry(view.regions(op)[region]) else {
        return Err(view.error(op, format_args!("region #{region} failed to verify constraint: region with 1 blocks")));
    };
    let last = view.last_op(block).filter(|&last| view.kind(last) == end).ok_or_else(|| {
        let name = view.cx().op_def(end).map_or("", |def| def.name());
        view.error(op, format_args!("expects region #{region} to end with '{name}'"))
    })?;
    Ok((block, last))
}

/// Checks a region that takes nothing and yields the op's results.
fn alternative(view: View, op: OpId, region: usize) -> Result<()> {
    let (block, end) = block(view, op, region, YIELD)?;
    ensure!(view, op, view.args(block).is_empty(), "region #{region} should have no arguments");
    passes(view, op, view.operands(end), "yielded values", view.results(op), "results")
}

pub(crate) fn for_loop(view: View, op: OpId) -> Result<()> {
    let (block, end) = block(view, op, 0, YIELD)?;
    let inits = view.operand_group(op, "initArgs");
    let args = view.args(block);
    ensure!(
        view,
        op,
        inits.len() == view.results(op).len(),
        "mismatch in number of loop-carried values and defined values"
    );
    let counts = args.first().is_some_and(|&index| view.ty(index) == view.ty(view.operand(op, 0)));
    ensure!(view, op, counts, "expected induction variable to be same type as bounds and step");
    passes(view, op, inits, "initial values", view.results(op), "results")?;
    passes(view, op, &args[1..], "region iter_args", view.results(op), "results")?;
    passes(view, op, view.operands(end), "yielded values", view.results(op), "results")
}

pub(crate) fn branch(view: View, op: OpId) -> Result<()> {
    let has_else = view.entry(view.regions(op)[1]).is_some();
    ensure!(view, op, has_else || view.results(op).len() == 0, "must have an else block if defining values");
    (0..=usize::from(has_else)).try_for_each(|region| alternative(view, op, region))
}

pub(crate) fn while_loop(view: View, op: OpId) -> Result<()> {
    let ((before, condition), (after, end)) = (block(view, op, 0, CONDITION)?, block(view, op, 1, YIELD)?);
    let carried = || view.args(before).iter().copied();
    passes(view, op, view.operands(op), "initial values", carried(), "'before' arguments")?;
    passes(view, op, view.operands(end), "yielded values", carried(), "'before' arguments")?;
    passes(view, op, view.operand_group(condition, "args"), "forwarded values", view.results(op), "results")?;
    passes(view, op, view.args(after), "'after' arguments", view.results(op), "results")
}

pub(crate) fn switch(view: View, op: OpId) -> Result<()> {
    let (cases, regions) = (case_values(&view, op), view.regions(op).len());
    ensure!(view, op, cases.len() == regions - 1, "has {} case regions but {} case values", regions - 1, cases.len());
    let mut seen = HashSet::new();
    for case in cases {
        ensure!(view, op, seen.insert(case), "has duplicate case value: {case}");
    }
    (0..regions).try_for_each(|region| alternative(view, op, region))
}

pub(crate) fn execute_region(view: View, op: OpId) -> Result<()> {
    let region = view.regions(op)[0];
    ensure!(view, op, view.entry(region).is_some(), "region needs to have at least one block");
    ensure!(view, op, region_args(&view, region).is_empty(), "region cannot have any arguments");
    let mut ends =
        view.blocks(region).filter_map(|block| view.terminator(block)).filter(|&end| view.kind(end) == YIELD);
    ends.try_for_each(|end| passes(view, op, view.operands(end), "yielded values", view.results(op), "results"))
}

pub(crate) fn parallel(view: View, op: OpId) -> Result<()> {
    let (block, reduce) = block(view, op, 0, REDUCE)?;
    let [lower, upper, steps, inits] =
        ["lowerBound", "upperBound", "step", "initVals"].map(|name| view.operand_group(op, name));
    ensure!(view, op, !steps.is_empty(), "needs at least one tuple element for lowerBound, upperBound and step");
    passes(view, op, lower, "lower bounds", steps.iter().copied(), "steps")?;
    passes(view, op, upper, "upper bounds", steps.iter().copied(), "steps")?;
    passes(view, op, view.args(block), "induction variables", steps.iter().copied(), "steps")?;
    let stalls = |&step: &Value| matches!(scalar_constant(&view, step), Some(Datum::Int(by)) if by.is_zero() || by.is_negative());
    ensure!(view, op, !steps.iter().any(stalls), "constant step operand must be positive");
    passes(view, op, inits, "initial values", view.results(op), "results")?;
    passes(view, op, view.operands(reduce), "reductions", view.results(op), "results")
}

pub(crate) fn reduce(view: View, op: OpId) -> Result<()> {
    let (operands, regions) = (view.operands(op), view.regions(op).len());
    ensure!(view, op, operands.len() == regions, "has {} operands, but {regions} reduction regions", operands.len());
    for (index, &operand) in operands.iter().enumerate() {
        let (block, end) = block(view, op, index, REDUCE_RETURN)?;
        let fits = |&value: &Value| view.ty(value) == view.ty(operand);
        ensure!(
            view,
            op,
            view.args(block).len() == 2 && view.args(block).iter().all(fits),
            "expected two block arguments with type '{}' in the {index}-th reduction region",
            view.cx().display(view.ty(operand))
        );
        let ty = || view.cx().display(view.ty(operand));
        ensure!(
            view,
            end,
            view.operands(end).iter().all(fits),
            "must have type '{}' (the type of the reduction inputs)",
            ty()
        );
    }
    Ok(())
}

pub(crate) fn forall(view: View, op: OpId) -> Result<()> {
    let (cx, (block, end)) = (view.cx(), block(view, op, 0, IN_PARALLEL)?);
    let (rank, outputs) = (numbers(&view, op, STATIC_BOUNDS[1]).len(), view.operand_group(op, "outputs"));
    for (attr, group) in STATIC_BOUNDS.into_iter().zip(DYNAMIC_BOUNDS) {
        let numbers = numbers(&view, op, attr);
        ensure!(view, op, numbers.len() == rank, "expected {rank} values in '{attr}', got {}", numbers.len());
        let dynamic = numbers.iter().filter(|&&number| number == DYNAMIC).count();
        ensure!(view, op, view.operand_group(op, group).len() == dynamic, "expected {dynamic} values in '{group}'");
    }
    ensure!(
        view,
        op,
        outputs.iter().all(|&output| view.ty(output).shape(cx).is_some()),
        "outputs must be ranked tensors"
    );
    passes(view, op, outputs, "outputs", view.results(op), "results")?;
    ensure!(
        view,
        op,
        view.args(block).len() == rank + outputs.len(),
        "region expects {} arguments",
        rank + outputs.len()
    );
    let (indices, shared) = view.args(block).split_at(rank);
    ensure!(
        view,
        op,
        indices.iter().all(|&index| view.ty(index) == Type::INDEX),
        "expects each induction variable to be an index"
    );
    passes(view, op, shared, "shared outputs", view.results(op), "results")?;
    let mapping = view.attr(op, "mapping").and_then(|mapping| mapping.as_array(cx)).unwrap_or_default();
    // A mask says which of the processors take part, and stands for no dimension.
    let mapped = mapping.iter().filter(|&&entry| !cx.display(entry).starts_with("#gpu.mask")).count();
    ensure!(view, op, mapping.is_empty() || mapped == rank, "mapping attribute size must match op rank");
    in_parallel(view, end)
}

pub(crate) fn in_parallel(view: View, op: OpId) -> Result<()> {
    let block =
        view.regions(op).first().and_then(|&region| view.entry(region)).filter(|&block| view.args(block).is_empty());
    let block = block.ok_or_else(|| view.error(op, "expects a region of one block with no arguments"))?;
    let is_in_forall = view.parent_op(op).is_some_and(|parent| view.kind(parent) == FORALL);
    for inner in view.ops(block).filter(|&inner| is_in_forall && !view.has(inner, Traits::UNREGISTERED)) {
        let is_insertion = view.kind(inner) == PARALLEL_INSERT_SLICE;
        ensure!(view, op, is_insertion, "expected only 'tensor.parallel_insert_slice' ops");
        let home = view.operands(inner).get(1).and_then(|&dest| view.as_arg(dest)).map(|(home, _)| home);
        ensure!(view, inner, home == view.parent_block(op), "may only insert into an output block argument");
    }
    Ok(())
}
