//! What the loops and the accesses do in the interpreter.

use spirula::eval::{Array, Datum, Flow, Inputs, Step, Stop};
use spirula::{AffineExpr, AffineMap, Attr, Value};

use crate::applied::{Part, parts};
use crate::evaluate::value;
use crate::{Applied, Dimension, VECTOR_LOAD, dimensions, reductions};

pub(crate) const DONE: Result<Flow, Stop> = Ok(Flow::Done(Vec::new()));

/// The results of a map. Poison among them is undefined behaviour.
fn results(step: &Step, map: &AffineMap, operands: &[Value]) -> Result<Vec<i64>, Stop> {
    let inputs = Vec::from_iter(operands.iter().map(|&operand| step.index(operand).ok()));
    let (dims, symbols) = inputs.split_at(map.dims as usize);
    let result =
        |expr: &AffineExpr| value(expr, dims, symbols)?.ok_or(Stop::Undefined("an index or a bound is poison"));
    map.results.iter().map(result).collect()
}

/// The first index of a dimension, and how many it has.
fn range(step: &Step, dimension: &Dimension) -> Result<(i64, i64), Stop> {
    let each = |bound: &Applied| results(step, &bound.map, &bound.operands);
    let lower = each(&dimension.lower)?.into_iter().max().ok_or(Stop::Unknown)?;
    let upper = each(&dimension.upper)?.into_iter().min().ok_or(Stop::Unknown)?;
    match dimension.step {
        _ if lower >= upper => Ok((lower, 0)),
        ..=0 => Err(Stop::Undefined("the step is not positive")),
        by => Ok((lower, upper.abs_diff(lower).div_ceil(by as u64).try_into().unwrap_or(i64::MAX))),
    }
}

/// The state is the number of trips that are left.
pub(crate) fn for_loop(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let region = view.regions(op)[0];
    let (index, trips, carried) = match step.ended() {
        None => {
            let (first, trips) = range(step, dimensions(&view, op).first().ok_or(Stop::Unknown)?)?;
            (first, trips, view.body().operand_group(op, "inits"))
        }
        Some(end) => {
            let last = step.index(view.args(view.entry(region).ok_or(Stop::Unknown)?)[0])?;
            let trips = step.state().pop().and_then(|trips| trips.as_int()?.to_i64()).ok_or(Stop::Unknown)?;
            (last.wrapping_add(view.int_attr(op, "step").ok_or(Stop::Unknown)?), trips, view.body().operands(end))
        }
    };
    let mut carried = step.take_all(carried);
    if trips == 0 {
        return Ok(Flow::Done(carried));
    }
    step.state().push(spirula::num::Int::new(64, trips - 1).into());
    carried.insert(0, step.index_datum(index));
    Ok(Flow::Enter(region, carried))
}

pub(crate) fn branch(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    if let Some(end) = step.ended() {
        return Ok(Flow::Done(step.values(view.operands(end))));
    }
    let set = view.attr(op, "condition").and_then(|set| set.as_set(view.cx())).ok_or(Stop::Unknown)?;
    let sides = results(step, &set.map, view.operands(op))?;
    let holds =
        sides.iter().zip(&set.equalities).all(|(&side, &is_equality)| if is_equality { side == 0 } else { side >= 0 });
    let region = view.regions(op)[usize::from(!holds)];
    if view.entry(region).is_some() { Ok(Flow::Enter(region, Vec::new())) } else { DONE }
}

/// Visits the points in row-major order.
pub(crate) fn parallel(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let (dimensions, reductions) = (dimensions(&view, op), reductions(&view, op).ok_or(Stop::Unknown)?);
    let (firsts, trips): (Vec<i64>, Vec<i64>) =
        dimensions.iter().map(|each| range(step, each)).collect::<Result<_, _>>()?;
    let mut totals = Vec::from_iter(reductions.iter().map(|reduction| reduction.identity.clone()));
    Array::each_index(&trips, |trip| {
        let index =
            |dim: usize| step.index_datum(firsts[dim].wrapping_add(trip[dim].wrapping_mul(dimensions[dim].step)));
        let point = (0..trip.len()).map(index).collect();
        for (result, term) in step.run(view.regions(op)[0], point)?.into_iter().enumerate() {
            let Some(kind) = reductions[result].combiner else {
                totals[result] = term;
                continue;
            };
            let (types, pair) = ([view.ty(view.result(op, result)); 2], [totals[result].clone(), term]);
            let combined = Inputs::new(view.cx(), kind, Attr::EMPTY_DICT, &types, &types[..1], &pair).evaluate()?;
            totals[result] = combined.into_iter().next().ok_or(Stop::Unknown)?;
        }
        Ok(())
    })?;
    Ok(Flow::Done(totals))
}

/// The memref that a map indexes, and the indices into it.
fn place_of(step: &Step, part: &Part) -> Result<(Array, Vec<i64>), Stop> {
    Ok((step.array(*part.before.last().ok_or(Stop::Unknown)?)?, results(step, part.map, part.operands)?))
}

fn place(step: &Step) -> Result<(Array, Vec<i64>), Stop> {
    let (view, op) = step.op();
    place_of(step, &parts(view.body(), op).and_then(|(mut parts, _)| parts.pop()).ok_or(Stop::Unknown)?)
}

/// The copy is done at once. One with a stride is not run.
pub(crate) fn dma_start(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let Some((places, &[count])) = parts(view.body(), op) else { return Err(Stop::Unknown) };
    spirula_memref::copy_run(place_of(step, &places[0])?, place_of(step, &places[1])?, step.index(count)?).and(DONE)
}

pub(crate) fn load(step: &mut Step) -> Result<Flow, Stop> {
    let (memref, indices) = place(step)?;
    Ok(Flow::result(memref.get(&indices)?))
}

pub(crate) fn store(step: &mut Step) -> Result<Flow, Stop> {
    let (mut memref, indices) = place(step)?;
    memref.set(&indices, step.value(step.operands()[0]).clone()).and(DONE)
}

/// The vector lies along the last dimensions of the memref.
pub(crate) fn vector_access(step: &mut Step) -> Result<Flow, Stop> {
    let ((view, op), (mut memref, corner)) = (step.op(), place(step)?);
    let is_load = view.kind(op) == VECTOR_LOAD;
    let vector = if is_load { view.result(op, 0) } else { view.operand(op, 0) };
    let shape = view.ty(vector).shape(view.cx()).ok_or(Stop::Unknown)?;
    let leading = corner.len().checked_sub(shape.len()).ok_or(Stop::Unknown)?;
    let (sizes, steps) = ([&vec![1; leading], shape].concat(), vec![1; corner.len()]);
    if is_load {
        let elements = memref.slice(&corner, &sizes, &steps)?.elements()?;
        return Ok(Flow::result(if let Datum::List(lanes) = elements {
            Datum::list(lanes.to_vec())
        } else {
            elements
        }));
    }
    memref.write(&corner, &sizes, &steps, step.value(vector)).and(DONE)
}
