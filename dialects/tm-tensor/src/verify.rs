//! Checks the shapes and the regions of `tm_tensor` ops.

use spirula::shape::{may_agree, shapes_may_agree};
use spirula::{DYNAMIC, OpId, Result, Type, View, ensure};

use crate::YIELD;

/// The shape and the element type of an operand.
type Shaped<'a> = (&'a [i64], Type);

/// The inputs and the outputs, after a check that the results are like the outputs.
fn operands(view: View<'_>, op: OpId) -> Result<[Vec<Shaped<'_>>; 2]> {
    let cx = view.cx();
    let [inputs, outputs] = ["inputs", "outputs"].map(|name| view.types_of(view.operand_group(op, name)));
    let is_memref = |ty: &Type| ty.is_memref(cx);
    let memrefs = inputs.iter().chain(&outputs).filter(|ty| is_memref(ty)).count();
    ensure!(view, op, [0, view.operands(op).len()].contains(&memrefs), "expected only tensors or only memrefs");
    let results = if memrefs == 0 { &outputs[..] } else { &[] };
    ensure!(
        view,
        op,
        view.types_of(view.results(op)) == results,
        "expected a result like each output that is a tensor"
    );
    let shaped = |ty: Type| (ty.shape(cx).unwrap_or_default(), ty.element(cx));
    Ok([inputs, outputs].map(|types| types.into_iter().map(shaped).collect()))
}

fn dimension(view: View, op: OpId, rank: usize) -> Result<usize> {
    let dim = view.int_attr(op, "dimension").and_then(|dim| usize::try_from(dim).ok()).filter(|&dim| dim < rank);
    dim.ok_or_else(|| view.error(op, format_args!("expected 'dimension' to be in the range [0, {rank})")))
}

/// The region takes two of each of `elements`, and yields one value.
fn region(view: View, op: OpId, elements: &[Type], yielded: Type) -> Result<()> {
    let block = view.entry(view.regions(op)[0]).ok_or_else(|| view.error(op, "expected a region with one block"))?;
    let wanted: Vec<Type> = elements.iter().flat_map(|&ty| [ty, ty]).collect();
    ensure!(view, op, view.types_of(view.args(block)) == wanted, "expected two block arguments of each element type");
    let end = view.last_op(block).filter(|&end| view.kind(end) == YIELD);
    let fits = end.is_some_and(|end| view.types_of(view.operands(end)) == [yielded]);
    ensure!(view, op, fits, "expected the block to end with a 'tm_tensor.yield' of '{}'", view.cx().display(yielded));
    Ok(())
}

pub(crate) fn scan(view: View, op: OpId) -> Result<()> {
    let [inputs, outputs] = operands(view, op)?;
    let (&[(input, element)], &[output, accumulator]) = (&inputs[..], &outputs[..]) else {
        return Err(view.error(op, "expected one input and two outputs"));
    };
    let mut reduced = input.to_vec();
    reduced.remove(dimension(view, op, input.len())?);
    ensure!(
        view,
        op,
        output.1 == element && accumulator.1 == element,
        "expected all operands to have one element type"
    );
    ensure!(view, op, shapes_may_agree(input, output.0), "incompatible input/output shapes");
    ensure!(view, op, shapes_may_agree(&reduced, accumulator.0), "incompatible input/accumulator shapes");
    region(view, op, &[element], element)
}

pub(crate) fn sort(view: View, op: OpId) -> Result<()> {
    let [inputs, outputs] = operands(view, op)?;
    ensure!(view, op, inputs.is_empty() && !outputs.is_empty(), "expected no inputs and at least one output");
    dimension(view, op, outputs[0].0.len())?;
    ensure!(view, op, outputs.iter().all(|output| output.0 == outputs[0].0), "expected all outputs to have one shape");
    region(view, op, &outputs.iter().map(|output| output.1).collect::<Vec<_>>(), Type::I1)
}

pub(crate) fn scatter(view: View, op: OpId) -> Result<()> {
    let [inputs, outputs] = operands(view, op)?;
    let (&[(updates, element), (indices, index_type)], &[(original, held)]) = (&inputs[..], &outputs[..]) else {
        return Err(view.error(op, "expected two inputs and one output"));
    };
    let (&[count, depth], Some(_)) = (indices, index_type.int_width(view.cx())) else {
        return Err(view.error(op, "expected indices to be of rank 2 of integer element type"));
    };
    let map = view.attr(op, "dimension_map").and_then(|attr| attr.as_int_array(view.cx()));
    let mut map: Vec<i64> = map.into_iter().flatten().collect();
    ensure!(view, op, map.len() as i64 == depth, "expected an entry of 'dimension_map' for each column of the indices");
    map.sort_unstable();
    let is_valid = map.is_sorted_by(|a, b| a < b) && map.iter().all(|dim| (0..original.len() as i64).contains(dim));
    ensure!(view, op, is_valid, "expected 'dimension_map' to name different dimensions of the output");
    let slice = updates
        .strip_prefix(&[count])
        .ok_or_else(|| view.error(op, "expected an update for each row of the indices"))?;
    let covers = (original.len() - map.len()..=original.len()).contains(&slice.len());
    ensure!(view, op, covers, "expected the indices and the updates to cover the rank of the output");
    let fits = slice.iter().rev().zip(original.iter().rev()).all(|(&size, &limit)| limit == DYNAMIC || size <= limit);
    ensure!(view, op, fits, "expected each update to fit in the output");
    ensure!(view, op, element == held, "expected the updates to have the output's element type");
    region(view, op, &[element], element)
}

pub(crate) fn attention(view: View, op: OpId) -> Result<()> {
    let [inputs, outputs] = operands(view, op)?;
    let has_operands = matches!(inputs.len(), 3 | 4) && outputs.len() == 1;
    ensure!(view, op, has_operands, "expected a query, a key, a value, an optional mask and one output");
    let rank = inputs[0].0.len();
    let has_ranks = rank >= 2 && inputs.iter().chain(&outputs).all(|operand| operand.0.len() == rank);
    ensure!(view, op, has_ranks, "expected all operands to have one rank of at least 2");
    let batch = |operand: &Shaped| shapes_may_agree(&operand.0[..rank - 2], &inputs[0].0[..rank - 2]);
    ensure!(
        view,
        op,
        inputs.iter().chain(&outputs).all(batch),
        "expected all operands to have the same batch dimensions"
    );
    let matrix = |operand: &Shaped| [operand.0[rank - 2], operand.0[rank - 1]];
    let ([queries, head], [keys, key_head], [values, width]) =
        (matrix(&inputs[0]), matrix(&inputs[1]), matrix(&inputs[2]));
    ensure!(view, op, may_agree(head, key_head), "query and key head dimension mismatch");
    ensure!(view, op, may_agree(keys, values), "key and value sequence length dimension mismatch");
    let mask_fits = inputs.get(3).is_none_or(|mask| shapes_may_agree(&matrix(mask), &[queries, keys]));
    ensure!(view, op, mask_fits, "expected the mask to have a row for each query and a column for each key");
    let output_fits = shapes_may_agree(&matrix(&outputs[0]), &[queries, width]);
    ensure!(view, op, output_fits, "expected the output to have a row for each query, as wide as a value");
    Ok(())
}
