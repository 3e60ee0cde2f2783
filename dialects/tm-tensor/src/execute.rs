//! What each op does in the interpreter, on tensors and on memrefs.

use spirula::eval::{Array, Datum, Flow, Step, Stop};
use spirula::num::Float;
use spirula::{Attr, OpDef};

use crate::{ATTENTION, SCAN, SCATTER, SORT};

const SIZES_DIFFER: Stop = Stop::Undefined("the sizes of the operands disagree");

/// Updates the outputs of an op from its inputs.
type Hook = fn(&mut Step, &[Array], &mut [Array]) -> Result<(), Stop>;

/// Gives an op its hook.
pub(crate) fn attach(def: OpDef) -> OpDef {
    let hook: Hook = match def.kind() {
        ATTENTION => attention,
        SCAN => scan,
        SCATTER => scatter,
        SORT => sort,
        _ => return def,
    };
    def.execute(move |step| {
        let (view, op) = step.op();
        let mut arrays = |group| {
            view.operand_group(op, group).iter().map(|&value| step.take_array(value)).collect::<Result<Vec<_>, _>>()
        };
        let (inputs, mut outputs) = (arrays("inputs")?, arrays("outputs")?);
        hook(step, &inputs, &mut outputs)?;
        Ok(Flow::outputs(outputs))
    })
}

/// What the op's region yields.
fn combine(step: &mut Step, args: Vec<Datum>) -> Result<Datum, Stop> {
    let (view, op) = step.op();
    step.run(view.regions(op)[0], args)?.pop().ok_or(Stop::Unknown)
}

fn dimension(step: &Step) -> Result<usize, Stop> {
    let (view, op) = step.op();
    view.int_attr(op, "dimension").map(|dim| dim as usize).ok_or(Stop::Unknown)
}

/// An inclusive scan starts from the first input, and an exclusive one from the accumulator. That gets each combination.
fn scan(step: &mut Step, inputs: &[Array], outputs: &mut [Array]) -> Result<(), Stop> {
    let (view, op) = step.op();
    let ([input], [output, accumulator], dim) = (inputs, outputs, dimension(step)?) else { return Err(Stop::Unknown) };
    let without_dim = |index: &[i64]| [&index[..dim], &index[dim + 1..]].concat();
    if input.sizes() != output.sizes() || without_dim(input.sizes()) != accumulator.sizes() {
        return Err(SIZES_DIFFER);
    }
    let is_inclusive = view.attr(op, "inclusive") == Some(Attr::TRUE);
    Array::each_index(input.sizes(), |index| {
        let row = without_dim(index);
        if index[dim] == 0 {
            return output.set(index, if is_inclusive { input.get(index)? } else { accumulator.get(&row)? });
        }
        let mut before = index.to_vec();
        before[dim] -= 1;
        let next = input.get(if is_inclusive { index } else { &before })?;
        let combined = combine(step, vec![output.get(&before)?, next])?;
        accumulator.set(&row, combined.clone())?;
        output.set(index, combined)
    })
}

fn scatter(step: &mut Step, inputs: &[Array], outputs: &mut [Array]) -> Result<(), Stop> {
    let (view, op) = step.op();
    let ([updates, indices], [output]) = (inputs, outputs) else { return Err(Stop::Unknown) };
    let dims = view.attr(op, "dimension_map").and_then(|dims| dims.as_int_array(view.cx())).ok_or(Stop::Unknown)?;
    if updates.sizes()[0] != indices.sizes()[0] {
        return Err(SIZES_DIFFER);
    }
    let (coordinates, rank) = (indices.to_indices()?, output.sizes().len());
    Array::each_index(updates.sizes(), |index| {
        let mut place = vec![0; rank + 1 - index.len()];
        place.extend(&index[1..]);
        for (dim, &start) in dims.clone().zip(&coordinates[index[0] as usize * dims.len()..]) {
            place[dim as usize] = start.saturating_add(place[dim as usize]);
        }
        let combined = combine(step, vec![updates.get(index)?, output.get(&place)?])?;
        output.set(&place, combined)
    })
}

fn sort(step: &mut Step, _: &[Array], outputs: &mut [Array]) -> Result<(), Stop> {
    let (all, dim) = (outputs[0].sizes().to_vec(), dimension(step)?);
    if outputs.iter().any(|output| output.sizes() != all) {
        return Err(SIZES_DIFFER);
    }
    Array::each_row(&all, dim, |start, sizes, steps| {
        let rows = outputs.iter().map(|output| output.slice(start, sizes, steps)?.elements());
        let rows: Vec<Datum> = rows.collect::<Result<_, _>>()?;
        let order = merge_sort(all[dim] as usize, |a, b| {
            let pairs = rows.iter().flat_map(|row| [row.lane(a).clone(), row.lane(b).clone()]).collect();
            combine(step, pairs)?.as_bool().ok_or(Stop::Undefined("the comparison is poison"))
        })?;
        for (output, row) in outputs.iter_mut().zip(&rows) {
            output.write(
                start,
                sizes,
                steps,
                &Datum::List(order.iter().map(|&from| row.lane(from).clone()).collect()),
            )?;
        }
        Ok(())
    })
}

/// The order of `count` items. It is stable if equal ones count as in order. Unlike the standard library's sorts, it lets
/// the comparison fail, or be no total order.
fn merge_sort(
    count: usize,
    mut is_in_order: impl FnMut(usize, usize) -> Result<bool, Stop>,
) -> Result<Vec<usize>, Stop> {
    let (mut order, mut width) = (Vec::from_iter(0..count), 1);
    while width < count {
        let mut merged = Vec::with_capacity(count);
        for pair in order.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let (Some(&a), Some(&b)) = (left.first(), right.first()) {
                let run = if is_in_order(a, b)? { &mut left } else { &mut right };
                merged.extend(run.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        (order, width) = (merged, 2 * width);
    }
    Ok(order)
}

/// Computes in `f64`, and rounds each result once. A mask of floats is added to the scores, and one of `i1` says which
/// keys count. As in PyTorch, a query for which none counts gives zeros.
fn attention(step: &mut Step, inputs: &[Array], outputs: &mut [Array]) -> Result<(), Stop> {
    let (view, op) = step.op();
    let ([query, key, value, mask @ ..], [output]) = (inputs, outputs) else { return Err(Stop::Unknown) };
    let cx = view.cx();
    let kind = view.ty(step.operands()[inputs.len()]).element(cx).float_kind(cx).ok_or(Stop::Unknown)?;
    let (batch, &[queries, head]) = query.sizes().split_last_chunk().ok_or(Stop::Unknown)?;
    let (keys, width) = (key.sizes()[batch.len()], value.sizes()[batch.len() + 1]);
    let has = |array: &Array, matrix: [i64; 2]| array.sizes() == [batch, &matrix].concat();
    let fits = has(key, [keys, head]) && has(value, [keys, width]) && has(output, [queries, width]);
    if !fits || !mask.iter().all(|mask| has(mask, [queries, keys])) {
        return Err(SIZES_DIFFER);
    }
    let scale = view.attr(op, "scale").and_then(|scale| Datum::from_attr(cx, scale).as_float());
    let scale = scale.map_or(1.0 / (head as f64).sqrt(), Float::to_f64);
    let numbers = [query, key, value].map(Array::to_floats);
    let [query, key, value] = numbers.map(|numbers| numbers?.ok_or(Stop::Undefined("an input has poison in it")));
    let (query, key, value) = (query?, key?, value?);
    let mask = mask.first().map(Array::elements).transpose()?;
    let [queries, keys, head, width] = [queries, keys, head, width].map(|size| size as usize);
    let mut row = 0;
    let output_sizes = output.sizes().to_vec();
    Array::each_row(&output_sizes, batch.len() + 1, |start, sizes, steps| {
        let first_key = row / queries * keys;
        let score = |index: usize| {
            let products =
                query[row * head..][..head].iter().zip(&key[(first_key + index) * head..]).map(|(a, b)| a * b);
            let bias = match mask.as_ref().map(|mask| mask.lane(row * keys + index)) {
                Some(Datum::Float(bias)) => bias.to_f64(),
                Some(Datum::Int(counts)) if counts.is_zero() => f64::NEG_INFINITY,
                _ => 0.0,
            };
            products.sum::<f64>() * scale + bias
        };
        let weights = weights(Vec::from_iter((0..keys).map(score)));
        let element = |column: usize| {
            let terms =
                weights.iter().enumerate().map(|(index, weight)| weight * value[(first_key + index) * width + column]);
            Float::from_f64(kind, terms.sum()).into()
        };
        let elements = Datum::List((0..width).map(element).collect());
        row += 1;
        output.write(start, sizes, steps, &elements)
    })
}

/// The softmax of the scores, or zeros if all are minus infinity.
fn weights(scores: Vec<f64>) -> Vec<f64> {
    if scores.iter().all(|&score| score == f64::NEG_INFINITY) {
        return vec![0.0; scores.len()];
    }
    let greatest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let sum: f64 = scores.iter().map(|score| libm::exp(score - greatest)).sum();
    scores.iter().map(|score| libm::exp(score - greatest) / sum).collect()
}
