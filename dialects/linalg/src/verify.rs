//! Checks structured ops.

use spirula::{AffineExpr, AffineMap, OpId, Result, Value, View, ensure};

use crate::loops::{Loops, spelled_maps, steps, window_count};
use crate::payload::Payload;
use crate::sizes::{MAX_LOOPS, check_sizes};
use crate::structured::{argument_type, inputs_and_inits, operand_shape, row};
use crate::table::Row;
use crate::{FILL, INDEX, Structured, YIELD};

pub(crate) fn structured(view: View, op: OpId) -> Result<()> {
    let row = row(&view, op).expect("a structured op has its row");
    let (inputs, inits) = inputs_and_inits(&view, op);
    destinations(view, op, inits)?;
    ranks(view, op)?;
    ensure!(view, op, view.entry(view.regions(op)[0]).is_some(), "expects to have 1 region with 1 block");
    if let Some(count) = row.payload.input_count(view.cx(), view.attrs(op)) {
        ensure!(view, op, inputs.len() == count && inits.len() == 1, "expected {count} inputs and one output");
    }
    attributes(view, op, row, inputs, inits)?;
    let structured = Structured::of(&view, op).ok_or_else(|| view.error(op, "has attributes that give no loops"))?;
    maps(view, &structured)?;
    match row.loops {
        Loops::Matmul(loops, operands) => matmul_maps(view, &structured, &spelled_maps(loops, operands, &[], &[]))?,
        Loops::Contraction => contraction_maps(view, &structured)?,
        _ => {}
    }
    check_sizes(&structured.maps, &structured.shapes(&view)).map_err(|flaw| view.error(op, flaw))?;
    block(view, &structured)
}

/// The op is on tensors or on memrefs, and has a result like each of `inits` that is a tensor.
pub(crate) fn destinations(view: View, op: OpId, inits: &[Value]) -> Result<()> {
    let cx = view.cx();
    let types = view.types_of(view.operands(op));
    let is_mixed = types.iter().any(|&ty| ty.is_tensor(cx)) && types.iter().any(|&ty| ty.is_memref(cx));
    ensure!(view, op, !is_mixed, "expected to have pure tensor or buffer semantics");
    let tensors: Vec<_> = view.types_of(inits).into_iter().filter(|&ty| ty.is_tensor(cx)).collect();
    let (wanted, found) = (tensors.len(), view.results(op).len());
    ensure!(
        view,
        op,
        wanted == found,
        "expected {wanted} results, one for each output that is a tensor, but found {found}"
    );
    for (index, (result, ty)) in view.results(op).zip(tensors).enumerate() {
        ensure!(
            view,
            op,
            view.ty(result) == ty,
            "expected result #{index} to have its output's type '{}'",
            cx.display(ty)
        );
    }
    Ok(())
}

pub(crate) fn ranks(view: View, op: OpId) -> Result<()> {
    let is_small =
        view.operands(op).iter().all(|&operand| operand_shape(view.cx(), view.ty(operand)).len() <= MAX_LOOPS);
    ensure!(view, op, is_small, "has an operand whose rank is past the limit of {MAX_LOOPS}");
    Ok(())
}

/// What an op asks of its own attributes and operands, before it has loops.
fn attributes(view: View, op: OpId, row: &Row, inputs: &[Value], inits: &[Value]) -> Result<()> {
    let cx = view.cx();
    let shape = |value: Value| operand_shape(cx, view.ty(value));
    let list: Vec<i64> =
        row.list_name().and_then(|name| view.attr(op, name)?.as_int_array(cx)).into_iter().flatten().collect();
    let check_list = |rank: usize| {
        let is_in_range = list.iter().all(|&dim| (0..rank as i64).contains(&dim));
        let mut sorted = list.clone();
        sorted.sort_unstable();
        let name = row.list_name().unwrap_or_default();
        ensure!(view, op, is_in_range, "expected '{name}' to be in the range [0, {rank})");
        ensure!(view, op, sorted.is_sorted_by(|a, b| a < b), "expected '{name}' to have no number twice");
        Ok(())
    };
    let without_list = |shape: &[i64]| -> Vec<i64> {
        (0..).zip(shape).filter(|(dim, _)| !list.contains(dim)).map(|(_, &size)| size).collect()
    };
    match row.loops {
        Loops::Lanewise if row.payload == Payload::Written => {
            let is_alike = inputs.iter().all(|&input| shape(input) == shape(inits[0]));
            ensure!(view, op, is_alike, "expected the shape of each input to match that of the output");
        }
        Loops::Lanewise if view.kind(op) == FILL => {
            let ty = view.ty(inputs[0]);
            ensure!(view, op, argument_type(cx, ty) == ty, "expected op with scalar input");
            let element = view.ty(inits[0]).element(cx);
            ensure!(view, op, ty == element, "expected the value to have the element type '{}'", cx.display(element));
        }
        Loops::Reduce => {
            ensure!(view, op, !inits.is_empty() && inputs.len() == inits.len(), "expected as many inputs as outputs");
            let is_alike = |values: &[Value]| values.iter().all(|&value| shape(value) == shape(values[0]));
            ensure!(view, op, is_alike(inputs), "expects all inputs to have the same shapes");
            ensure!(view, op, is_alike(inits), "expects all outputs to have the same shapes");
            check_list(shape(inputs[0]).len())?;
            ensure!(view, op, list.is_sorted(), "expected 'dimensions' to be in increasing order");
            let fits = without_list(shape(inputs[0])) == shape(inits[0]);
            ensure!(view, op, fits, "expected the output to have the input's shape without the reduced dimensions");
        }
        Loops::Transpose => {
            let (input, init) = (shape(inputs[0]), shape(inits[0]));
            check_list(input.len())?;
            let fits = list.len() == input.len() && list.iter().map(|&dim| &input[dim as usize]).eq(init);
            ensure!(view, op, fits, "expected the output to have the input's shape, permuted");
        }
        Loops::Broadcast => {
            check_list(shape(inits[0]).len())?;
            let fits = without_list(shape(inits[0])) == shape(inputs[0]);
            ensure!(view, op, fits, "expected the input to have the output's shape without the added dimensions");
        }
        Loops::Window(_, operands) => {
            let count = window_count(operands);
            for name in ["strides", "dilations"] {
                let fits = steps(&view, op, name, count).is_some_and(|steps| steps.iter().all(|&step| step > 0));
                ensure!(view, op, fits, "expected '{name}' to be {count} positive numbers of type i64");
            }
        }
        _ => {}
    }
    Ok(())
}

fn maps(view: View, structured: &Structured) -> Result<()> {
    let Structured { op, ref maps, ref iterators, .. } = *structured;
    let (loops, operands) = (iterators.len(), view.operands(op).len());
    ensure!(
        view,
        op,
        maps.len() == operands,
        "expected an indexing map for each of {operands} operands, but found {}",
        maps.len()
    );
    for (index, (operand, map)) in structured.operands().zip(maps).enumerate() {
        let (ty, results) = (view.ty(operand), map.results.len());
        let is_unranked = ty.shape(view.cx()).is_none() && argument_type(view.cx(), ty) != ty;
        let rank = operand_shape(view.cx(), ty).len();
        ensure!(view, op, !is_unranked, "expected operand #{index} to be ranked");
        ensure!(view, op, map.symbols == 0, "unexpected symbols in indexing_map #{index}");
        ensure!(
            view,
            op,
            map.dims as usize == loops,
            "expected indexing_map #{index} to have {loops} dim(s) to match the number of loops"
        );
        ensure!(
            view,
            op,
            rank == results,
            "expected operand #{index} rank ({rank}) to match the result rank of its indexing_map ({results})"
        );
    }
    ensure!(view, op, loops <= MAX_LOOPS, "has more loops than the limit of {MAX_LOOPS}");
    let lost = (0..loops).find(|&index| structured.loop_sources(index).next().is_none());
    lost.map_or(Ok(()), |index| {
        Err(view.error(op, format_args!("has non-invertible indexing maps: no operand gives the size of loop {index}")))
    })
}

/// An operand of a matmul may permute its default dimensions, and an input may drop all but the contracted one.
fn matmul_maps(view: View, structured: &Structured, defaults: &[AffineMap]) -> Result<()> {
    let op = structured.op;
    let contracted = AffineExpr::Dim(structured.iterators.len() as u32 - 1);
    let is_batched = structured.iterators.len() > 3;
    for (index, (map, default)) in structured.maps.iter().zip(defaults).enumerate() {
        ensure!(
            view,
            op,
            map.is_projected_permutation(),
            "expected indexing_map #{index} to be a projected permutation"
        );
        if index == 2 {
            ensure!(view, op, !is_batched || map == default, "expected the output to have its default indexing map");
            continue;
        }
        let is_subset = map.results.iter().all(|expr| default.results.contains(expr));
        ensure!(view, op, is_subset, "has an unexpected dimension in indexing_map #{index}");
        ensure!(
            view,
            op,
            map.results.contains(&contracted),
            "expected indexing_map #{index} to keep the contracted dimension"
        );
        let batch = map.results.iter().position(|expr| is_batched && *expr == AffineExpr::Dim(0));
        ensure!(view, op, batch.unwrap_or(0) == 0, "expected indexing_map #{index} to have the batch dimension first");
    }
    Ok(())
}

fn contraction_maps(view: View, structured: &Structured) -> Result<()> {
    let Structured { op, ref maps, ref iterators, .. } = *structured;
    let are_projections = maps.iter().all(AffineMap::is_projected_permutation);
    ensure!(view, op, are_projections, "expected the indexing maps to be projected permutations");
    for index in 0..iterators.len() {
        let [lhs, rhs, out] = [0, 1, 2].map(|operand| maps[operand].results.contains(&AffineExpr::Dim(index as u32)));
        let fits = out || (lhs && rhs);
        ensure!(view, op, fits, "has a loop {index} that is neither contracted nor parallel");
    }
    ensure!(view, op, !structured.is_parallel(), "has indexing maps without a contracted dimension");
    Ok(())
}

fn block(view: View, structured: &Structured) -> Result<()> {
    let (cx, op, args) = (view.cx(), structured.op, view.args(structured.block));
    ensure!(view, op, args.len() == view.operands(op).len(), "expected as many block arguments as operands");
    for (index, (operand, &arg)) in structured.operands().zip(args).enumerate() {
        let ty = argument_type(cx, view.ty(operand));
        ensure!(view, op, view.ty(arg) == ty, "expected block argument #{index} to have the type '{}'", cx.display(ty));
    }
    let end = view.last_op(structured.block).filter(|&end| view.kind(end) == YIELD);
    let end = end.ok_or_else(|| view.error(op, "expects its region to end with 'linalg.yield'"))?;
    let (wanted, found) = (structured.inits.len(), view.operands(end).len());
    ensure!(view, end, wanted == found, "expected {wanted} values, one for each output, but found {found}");
    for (index, (&value, &arg)) in view.operands(end).iter().zip(&args[structured.inputs.len()..]).enumerate() {
        let ty = view.ty(arg);
        ensure!(
            view,
            end,
            view.ty(value) == ty,
            "expected operand #{index} to have its output's element type '{}'",
            cx.display(ty)
        );
    }
    let loops = structured.iterators.len() as i64;
    for inner in view.ops(structured.block).filter(|&inner| view.kind(inner) == INDEX) {
        let dim = view.int_attr(inner, "dim").unwrap_or_default();
        ensure!(
            view,
            inner,
            (0..loops).contains(&dim),
            "expected dim ({dim}) to be lower than the number of loops ({loops})"
        );
    }
    Ok(())
}
